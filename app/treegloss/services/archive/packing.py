"""Writing a project's archive."""

from collections.abc import Iterator
from importlib.metadata import version
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sqlalchemy import Select, Table, func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.services import blind, jobs, outputs
from treegloss.services.archive import layout, references
from treegloss.services.permissions import Access, Permission
from treegloss.store import blobs, walk
from treegloss.store.columns import now
from treegloss.store.status import CONFIDENTIAL
from treegloss.store.tables import Item, Job, Json, Project, User
from treegloss.wording import counted

KIND = "archive"
BATCH = 500


def submit(access: Access) -> int:
    """Return the id of the job that will write the archive."""
    check(access)
    with access.site.db.write() as session:
        return access.site.jobs.add(session, KIND, access.project.id, access.user_id).id


def run(access: Access, job: Job, progress: Progress) -> Json:
    with TemporaryFile(dir=access.site.scratch()) as file:
        rows = write(access, file, progress)
        name = access.project.name + layout.EXTENSION
        size = outputs.keep(access, job, file, progress, latest=1)
    events = rows.get("events", 0)
    return {"message": f"{name} is ready: {size}, with {counted(events, 'event')}.", "name": name}


def check(access: Access) -> None:
    """An archive has everybody's blind work, so it is not for somebody who has a part in that."""
    access.require(Permission.MANAGE)
    if access.project.parent_id:
        raise UserError("This is part of a study. Archive the project that the study belongs to.")
    shared = select(Item.id).where(Item.project_id == access.project.id, Item.status.in_(CONFIDENTIAL))
    with access.site.db.read() as session:
        if session.scalar(
            shared.where(blind.withholds(access, Item), blind.takes_part(access, Item)).limit(1)
        ):
            raise blind.Locked(
                "You take part in blind work, and the archive would show you other people's answers. "
                "Ask a manager who does not, or wait until that work is done."
            )


def write(
    access: Access, file: IO[bytes], progress: Progress = lambda stage, fraction: None
) -> dict[str, int]:
    """The project as it is at one moment. Returns how many rows each table has."""
    check(access)
    with access.site.db.read() as session, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        family = [
            access.project.id,
            *session.scalars(select(Project.id).filter_by(parent_id=access.project.id)),
        ]
        queries = {table: _rows(table, family) for table in layout.tables()}
        counts = {
            table.name: session.scalar(select(func.count()).select_from(query.subquery())) or 0
            for table, query in queries.items()
        }
        manifest = layout.Manifest(
            format="treegloss-archive",
            version=layout.VERSION,
            release=version("treegloss"),
            created_at=now(),
            project=access.project.id,
            name=access.project.name,
            rows={name: count for name, count in counts.items() if count},
        )
        archive.writestr(layout.MANIFEST, manifest.model_dump_json(indent=1))
        named: dict[str, set] = {"users": set(), "blobs": set()}
        done, total = 0, sum(counts.values())
        for table in (table for table in queries if counts[table.name]):
            with archive.open(layout.path(table), "w", force_zip64=True) as member:
                for lines in _lines(session, table, queries[table], named):
                    member.write(b"\n".join(lines) + b"\n")
                    done += len(lines)
                    progress("Writing the archive", done / total)
        people = session.scalars(select(User).where(User.id.in_(named["users"] - {None})).order_by(User.id))
        accounts = (layout.Account(id=one.id, name=one.name, is_active=one.is_active) for one in people)
        archive.writestr(layout.ACCOUNTS, "".join(f"{one.model_dump_json()}\n" for one in accounts))
        for done, blob_id in enumerate(files := sorted(named["blobs"] - {None})):
            progress("Adding recordings and other files", done / len(files))
            with archive.open(ZipInfo(layout.blob_path(blob_id)), "w", force_zip64=True) as member:
                blobs.copy(session, blob_id, member)
    return manifest.rows


def _rows(table: Table, family: list[int]) -> Select:
    query = select(table).where(walk.rows_of(table, family))
    if table.name == "jobs":
        kinds = [
            name for name, kind in jobs.KINDS.items() if not kind.routine and name not in layout.OWN_JOBS
        ]
        return query.where(table.c.kind.in_(kinds))
    return query


def _lines(session: Session, table: Table, query: Select, named: dict[str, set]) -> Iterator[list[bytes]]:
    """The rows in batches. The accounts and the files that they name are added to ``named``."""

    def note(name: str, id: int) -> int:
        named.get(name, set()).add(id)
        return id

    noted = {link.column: named[link.numbering] for link in layout.links(table) if link.numbering in named}
    dump, inner = layout.row_type(table).dump_json, references.COLUMNS.get(table.name, {})
    found = session.connection().execute(
        query.order_by(*table.primary_key).execution_options(yield_per=BATCH)
    )
    names = list(found.keys())
    for batch in found.partitions():
        rows = [dict(zip(names, values, strict=True)) for values in batch]
        for name, ids in noted.items():
            ids.update(row[name] for row in rows)
        for name, keys in inner.items():
            for row in rows:
                references.renumbered(row[name], keys(row), note)
        yield [dump(row, warnings=False) for row in rows]

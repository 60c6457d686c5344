"""Writing a project's archive."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sqlalchemy import Select, Table, func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.progress import Progress, quietly
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import CONFIDENTIAL, Item
from treegloss.server.platform import Access, Cache, Json, Permission, features, jobs, now
from treegloss.server.platform.database import blobs, walk
from treegloss.server.platform.tables import Job, Project, User
from treegloss.server.transfer import departures, outputs
from treegloss.server.transfer.archive import layout, references
from treegloss.wording import counted

KIND = "archive"
BATCH = 500


def submit(access: Access) -> Job:
    """Ask for the job that writes the archive."""
    check(access)
    return jobs.submit(access, KIND)


def run(access: Access, cache: Cache, job: Job, progress: Progress) -> Json:
    with cache.file() as file:
        rows = write(access, file, progress)
        name = access.project.name + layout.EXTENSION
        size = outputs.keep(access, job, file, progress, latest=1)
    events = rows.get("events", 0)
    return {"message": f"{name} is ready: {size}, with {counted(events, 'event')}.", "name": name}


def check(access: Access) -> None:
    """Refuse somebody who has a part in blind work, because an archive has everybody's."""
    access.require(Permission.MANAGE)
    if access.project.parent_id:
        raise UserError("This is a part of another project. Archive that one.")
    shared = select(Item.id).where(Item.project_id == access.project.id, Item.status.in_(CONFIDENTIAL))
    if access.db.scalar(shared.where(blind.withholds(access, Item), blind.takes_part(access, Item)).limit(1)):
        raise blind.Locked(
            "You take part in blind work, and the archive would show you other people's answers. "
            "Ask a manager who does not, or wait until that work is done."
        )


def write(access: Access, file: IO[bytes], progress: Progress = quietly) -> dict[str, int]:
    """Write the project as it is at one moment, and return how many rows each table has."""
    check(access)
    departures.record(access, now(), is_archive=True)
    with access.read() as session, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        parts = session.scalars(select(Project.id).filter_by(parent_id=access.project.id))
        family = [access.project.id, *parts]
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
            name for name, kind in features.KINDS.items() if not kind.routine and name not in layout.OWN_JOBS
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

"""Importing a file, all or nothing.

Its sentences are written in many short transactions under a hidden document, which one more shows.
"""

import hashlib
import random
from collections.abc import Iterable, Mapping
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from sqlalchemy import delete, func, insert, literal, select, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.services import encodings, events, items, lessons
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import Choice, Imported, task_named
from treegloss.store import blobs, queries
from treegloss.store.columns import Packed, now
from treegloss.store.queries import NotFound
from treegloss.store.tables import Document, Item, Job, Json, Revision

BATCH = 250
MAX_SENTENCES = 1_000_000
MAX_WARNINGS = 50


class AlreadyImported(UserError):
    """The project has a file with the same content."""


def purposes(access: Access) -> Mapping[str, Choice]:
    return task_named(access.project.task).profile.purposes


def submit(access: Access, file: IO[bytes], name: str, purpose: str, format: str | None = None) -> int:
    """Keep an upload, and return the id of the job that will import it."""
    _check(access, purpose)
    blob_id = blobs.put(access.site.db, file)
    params = {"name": name, "purpose": purpose, "format": format}
    with access.site.db.write() as session:
        return access.site.jobs.add(session, "import", access.project.id, access.user_id, params, blob_id).id


def run(access: Access, job: Job, progress: Progress) -> Json:
    with access.site.db.read() as session:
        begun = session.scalar(select(Document).filter_by(job_id=job.id))
    if begun and begun.is_visible:
        return {"message": f"Imported {begun.name}.", "warnings": []}
    if begun:
        _remove(access, begun)
    with TemporaryFile(dir=access.site.scratch()) as file:
        with access.site.db.read() as session:
            blobs.copy(session, job.input_id or "", file)
        return load(access, file, progress=progress, job_id=job.id, **job.params)


def load(
    access: Access,
    file: IO[bytes],
    name: str,
    purpose: str,
    format: str | None = None,
    progress: Progress = lambda stage, fraction: None,
    job_id: int | None = None,
) -> Json:
    """Import a file now. The result has a ``message``, the number of ``sentences`` and ``warnings``."""
    _check(access, purpose)
    file.seek(0)
    checksum = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    progress("Reading the file", 0.0)
    task = task_named(access.project.task)
    reading = task.read(access.project, file, name, format, analysed=purpose != "sentences")
    earlier = _count_earlier(access, purpose)
    document = Document(project_id=access.project.id, name=name, purpose=purpose, format=reading.format)
    document.checksum, document.job_id = checksum, job_id
    with access.site.db.write() as session:
        _refuse_twin(session, access, document)
        session.add(document)
    try:
        count = 0
        while batch := list(islice(reading.sentences, BATCH)):
            if count + len(batch) > MAX_SENTENCES:
                raise UserError(
                    f"{name} has more than {MAX_SENTENCES:,} sentences. Split it into several files."
                )
            _store(access, document, batch, count, earlier)
            count += len(batch)
            progress("Importing sentences", reading.fraction())
        if not count:
            raise UserError(f"{name} has no sentences.")
        with access.site.db.write() as session:
            _refuse_twin(session, access, document)
            session.get_one(Document, document.id).is_visible = True
            _announce(session, access, document)
            data = {"document": document.id, "name": name, "purpose": purpose, "sentences": count}
            events.record(session, access, "import", data=data)
    except BaseException:
        _remove(access, document)
        raise
    warnings = reading.warnings()
    if len(warnings) > MAX_WARNINGS:
        warnings = [*warnings[:MAX_WARNINGS], f"And {len(warnings) - MAX_WARNINGS:,} more warnings."]
    noun = ("sentence" if purpose == "sentences" else task.profile.unit) + "s" * (count > 1)
    return {"message": f"Imported {count:,} {noun} from {name}.", "sentences": count, "warnings": warnings}


def set_archived(access: Access, document_id: int, archived: bool) -> Document:
    """Take a file out of the queue, the model and the downloads, or put it back. Nothing is deleted."""
    access.require(Permission.MANAGE)
    with access.site.db.write() as session:
        document = session.get(Document, document_id)
        if (
            not document
            or document.project_id != access.project.id
            or not (document.is_visible or document.archived_at)
        ):
            raise NotFound("This project has no such file.")
        if archived == document.is_visible:
            if not archived:
                _refuse_twin(session, access, document)
            document.is_visible, document.archived_at = not archived, now() if archived else None
            _announce(session, access, document)
            events.record(session, access, "archive", data={"document": document.id, "archived": archived})
        return document


def _check(access: Access, purpose: str) -> None:
    access.require(Permission.MANAGE)
    if purpose not in purposes(access):
        raise UserError(f"Say what the file is for: {', '.join(purposes(access))}.")


def _refuse_twin(session: Session, access: Access, document: Document) -> None:
    same = select(Document).filter_by(
        project_id=document.project_id, checksum=document.checksum, is_visible=True
    )
    if twin := session.scalar(same):
        used_as = purposes(access)[twin.purpose].title.lower()
        raise AlreadyImported(
            f"This file is in the project already, as {twin.name} ({used_as}). "
            "To import it anew, archive that one first."
        )


def _count_earlier(access: Access, purpose: str) -> int:
    """Sentences without ids are numbered on from earlier files: seeds in one series, the rest in another."""
    alike = queries.visible_documents(access.project.id).where(
        (Document.purpose == "seed") == (purpose == "seed")
    )
    with access.site.db.read() as session:
        return session.scalar(select(func.count(Item.id)).where(Item.document_id.in_(alike))) or 0


def _store(access: Access, document: Document, batch: Iterable[Imported], offset: int, earlier: int) -> None:
    is_seed = document.purpose == "seed"
    rows = []
    for number, sentence in enumerate(batch, offset + 1):
        name = sentence.name or str(earlier + number)
        try:
            text = items.text_columns(name, sentence.words, sentence.caption)
        except UserError as error:
            raise UserError(f"{document.name}: {error}") from error
        rows.append(
            {
                **text,
                "project_id": document.project_id,
                "document_id": document.id,
                "position": document.id * MAX_SENTENCES + number - 1,
                "name": name,
                "status": "accepted" if is_seed else "open",
                "is_flagged": sentence.is_doubtful,
                "shuffle": random.random(),
                "is_analysed": document.purpose != "sentences",
                "source": Packed.of(sentence.analysis),
            }
        )
    with access.site.db.write_batch() as session:
        connection = session.connection()
        connection.execute(insert(Item), rows)
        if is_seed:
            these = (Item.document_id == document.id) & (Item.position >= rows[0]["position"])
            sources = select(Item.id, Item.source, literal("import")).where(these).order_by(Item.position)
            connection.execute(insert(Revision).from_select(["item_id", "analysis", "kind"], sources))
            revision = select(Revision.id).where(Revision.item_id == Item.id).scalar_subquery()
            connection.execute(update(Item).where(these).values(revision_id=revision))


def _announce(session: Session, access: Access, document: Document) -> None:
    """Tell the model that a document has come or gone."""
    is_gone = document.archived_at is not None
    accepted = select(Item.revision_id).filter_by(document_id=document.id, status="accepted")
    keys = session.scalars(accepted.order_by(Item.position).limit(lessons.MAX_LESSONS + 1)).all()
    if len(keys) > lessons.MAX_LESSONS:
        lessons.retrain(session, access, is_outdated=is_gone)
    else:
        lessons.teach(session, access, [(key, None) if is_gone else (None, key) for key in keys])
    encodings.request(session, access)


def _remove(access: Access, document: Document) -> None:
    some = select(Item.id).filter_by(document_id=document.id).limit(10 * BATCH)
    while True:
        with access.site.db.write_batch() as session:
            if session.get_one(Document, document.id).is_visible:
                return
            ids = session.scalars(some).all()
            session.execute(delete(Revision).where(Revision.item_id.in_(ids)))
            session.execute(delete(Item).where(Item.id.in_(ids)))
            if not ids:
                session.execute(delete(Document).filter_by(id=document.id))
                return

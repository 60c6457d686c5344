"""A newer version of a document's file becomes the one into which downloads put their edits."""

from collections import Counter
from typing import NamedTuple

from more_itertools import chunked
from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from treegloss.progress import quietly
from treegloss.server.corpus import originals, queries
from treegloss.server.corpus.tables import Document, Item, KeptOriginal, Status
from treegloss.server.transfer.imports.intake import BATCH, Intake, Part


class Candidate(NamedTuple):
    document_id: int
    kept: originals.Kept
    digests: set[str]
    names: set[str]


def _sentences(document_id: int) -> Select:
    return (
        select(Item.digest, Item.name)
        .filter_by(document_id=document_id)
        .where(Item.status != Status.REPLACED)
    )


def _document_of(intake: Intake, part: Part) -> int | None:
    """The document in the same format that has most of a file's sentences, and little else."""
    ours = queries.present_documents(intake.access.project.id).filter_by(format=part.format)
    alike = select(Item.document_id, Item.digest).where(
        Item.document_id.in_(ours.with_only_columns(Document.id))
    )
    with intake.access.read() as session:
        queried = (alike.where(Item.digest.in_(some)).distinct() for some in chunked(part.digests, BATCH))
        counts = Counter(row[0] for query in queried for row in session.execute(query))
        for document_id, count in counts.most_common(1):
            size = len(set(session.scalars(_sentences(document_id))))
            return document_id if 2 * count >= max(len(part.digests), size) else None
    return None


def candidates(intake: Intake) -> list[Candidate]:
    """Store the files that may stand for whole documents."""
    found, ours = [], queries.present_documents(intake.access.project.id)
    alike = intake.access.db.scalars(ours.filter_by(format=intake.reading.format.name).limit(1))
    if alike and not intake.is_over_glosses:
        intake.read(quietly)
    for part in intake.parts:
        if not part.has_notes and (id := _document_of(intake, part)) and (kept := intake.keep(part)):
            names = {row.name for batch in intake.batches(part) for row in batch}
            found.append(Candidate(id, kept, part.digests, names))
    return found


def adopt(session: Session, job_id: int, found: list[Candidate]) -> None:
    """Take the files that have every sentence which their documents have now."""
    for document_id, kept, digests, names in found:
        if all(
            digest in digests or name in names for digest, name in session.execute(_sentences(document_id))
        ):
            session.add(KeptOriginal(document_id=document_id, job_id=job_id, **kept._asdict()))


def give_up(session: Session, job_id: int) -> None:
    """After an undoing, the earlier files count again."""
    session.execute(delete(KeptOriginal).filter_by(job_id=job_id))

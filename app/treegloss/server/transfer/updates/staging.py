"""An update's new sentences: stored unseen beforehand, and put in their places by its transaction."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from more_itertools import map_reduce, sliced
from sqlalchemy import bindparam, exists, insert, select, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.changes.interface import Applying
from treegloss.server.changes.tables import Proposal
from treegloss.server.corpus import deletion, items
from treegloss.server.corpus.tables import Document, Item, Origin, Revision, Status
from treegloss.server.platform import Access, Database, Json, jobs
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.tables import Job
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer.imports.intake import BATCH, MAX_SENTENCES

PURPOSE = "staging"
"""That of the document, never visible, in which they wait."""


class Staged(NamedTuple):
    id: int
    digest: str
    extra: Json


def stage(access: Access, applying: Applying) -> list[Staged]:
    """Store the new sentences that are ticked. They count as removed until they are moved."""
    remove_left_over(access.db, applying.job.id)
    new = select(Proposal.id).filter_by(preview_id=applying.preview.id, item_id=None, is_ticked=True)
    if not (ids := access.db.scalars(new.order_by(Proposal.id))):
        return []
    shelf = Document(
        project_id=access.project.id, name="", purpose=PURPOSE, checksum="", job_id=applying.job.id
    )
    with access.write() as session:
        session.add(shelf)
    staged: list[Staged] = []
    for some in sliced(ids, BATCH):
        applying.progress("Storing the new sentences", len(staged) / len(ids))
        proposals = access.db.scalars(select(Proposal).where(Proposal.id.in_(some)).order_by(Proposal.id))
        staged += _store(access, shelf, proposals)
    return staged


def _store(access: Access, shelf: Document, proposals: Sequence[Proposal]) -> list[Staged]:
    task, rows, revisions = task_named(access.project.task), list[Json](), {}
    for number, proposal in enumerate(proposals):
        source, extra = proposal.analysis or {}, proposal.extra
        columns = items.text_columns(proposal.name, task.words(source), task.caption(source))
        if extra["finishes"]:  # The analysis is somebody's work, and nothing for others to start from.
            revisions[number] = {"analysis": Packed.from_value(source), "user_id": extra["author"]}
            source = task.bare(source) | {"meta": source.get("meta", [])}
        columns |= {"name": proposal.name, "is_flagged": extra["is_flagged"], "shuffle": random.random()}
        columns |= {"source": Packed.from_value(source), "is_analysed": task.is_analysed(source)}
        columns |= {"status": Status.REPLACED, "position": 0}
        rows.append(columns | {"project_id": shelf.project_id, "document_id": shelf.id})
    with access.write_batch() as session:
        connection, new = session.connection(), insert(Item)
        ids = connection.scalars(new.returning(Item.id, sort_by_parameter_order=True), rows).all()
        if revisions:
            made = [{"item_id": ids[number], "kind": "import", **one} for number, one in revisions.items()]
            connection.execute(insert(Revision), made)
            revision = select(Revision.id).where(Revision.item_id == Item.id).scalar_subquery()
            connection.execute(update(Item).where(Item.id.in_(ids)).values(revision_id=revision))
    return [Staged(id, row["digest"], one.extra) for id, row, one in zip(ids, rows, proposals, strict=True)]


def place(session: Session, access: Access, staged: Sequence[Staged]) -> list[int]:
    """Put them beside their neighbours or into new documents, and return the ids of those documents."""
    if not staged:
        return []
    shelves = select(Document.id).filter_by(project_id=access.project.id, purpose=PURPOSE)
    others = select(Item.id, Item.document_id, Item.position).filter_by(project_id=access.project.id)
    rows = session.connection().execute(others.where(Item.document_id.not_in(shelves)))
    places = {id: (document_id, position) for id, document_id, position in rows}
    successors = _last_parts(session, access.project.id)
    taken, moved, made = sorted(position for _, position in places.values()), list[Json](), []
    for (anchor, is_after, *_), run in map_reduce(staged, partial(_place, successors)).items():
        if anchor in places:
            document_id, here = places[anchor]
            if (document := session.get_one(Document, document_id)).deleted_at:
                raise UserError(f"{document.name} has been deleted since the preview. Upload the file again.")
            at = bisect_right(taken, here) if is_after else bisect_left(taken, here) - 1
            # Half of the room is left to those that come from the other side.
            room = abs(taken[at] - here) / 2 if 0 <= at < len(taken) else len(run)
            step = min(1, room / (len(run) + 1))
            start = here + step if is_after else here - step * len(run)
        else:
            made.append(document_id := _document(session, access, run))
            last = max([0, *taken[-1:], *(one["place"] for one in moved)])
            start, step = max(document_id, int(last) // MAX_SENTENCES + 1) * MAX_SENTENCES, 1
        moved += [
            {"item": one.id, "document": document_id, "place": start + n * step} for n, one in enumerate(run)
        ]
    values: Json = {"document_id": bindparam("document"), "position": bindparam("place")}
    session.connection().execute(update(Item).where(Item.id == bindparam("item")).values(values), moved)
    return made


def _last_parts(session: Session, project_id: int) -> dict[int, int]:
    """For each sentence that was split or joined, the last of those that came of it."""
    ours = select(Item.id).filter_by(project_id=project_id).order_by(Item.id)
    further, replaced = (
        session.execute(ours.add_columns(column).where(column.is_not(None))).all()
        for column in (Item.first_part_id, Item.replaced_by)
    )
    last = {first: id for id, first in further}
    return {id: last.get(first, first) for id, first in replaced}


def _place(successors: dict[int, int], one: Staged) -> tuple:
    anchor, is_after = one.extra["anchor"], one.extra["is_after"]
    while is_after and anchor in successors:
        anchor = successors[anchor]
    return anchor, is_after, None if anchor else one.extra["document"][0]


def _document(session: Session, access: Access, run: Sequence[Staged]) -> int:
    _, name, format = run[0].extra["document"]
    purpose = "finished" if any(one.extra["finishes"] for one in run) else "sentences"
    document = Document(project_id=access.project.id, name=name, format=format, purpose=purpose, checksum="")
    session.add(document)
    session.flush()
    session.add(
        Origin(document_id=document.id, fingerprint="-", header=run[0].extra.get("header", {}), media=[])
    )
    return document.id


def remove_left_over(db: Database, job_id: int | None = None) -> None:
    """Remove what updates have stored and not used, if they have ended or this one begins again."""
    is_needed = exists().where(
        Job.id == Document.job_id, Job.state.in_(jobs.UNFINISHED), Job.id != (job_id or 0)
    )
    for document_id in db.scalars(select(Document.id).where(Document.purpose == PURPOSE, ~is_needed)):
        deletion.purge_document(db, document_id)

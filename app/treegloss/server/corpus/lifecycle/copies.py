"""Copies: one person's private go at a sentence, with revisions, drafts, comments and a lease of its own."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus import items, revisions
from treegloss.server.corpus.tables import (
    SHARED,
    TO_ADJUDICATE,
    Document,
    Draft,
    Item,
    Lease,
    Revision,
    Status,
)
from treegloss.server.platform import Access, Json, Policy, now, unindexed
from treegloss.server.platform.tables import referrers
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import FINISHED_PURPOSES, task_named
from treegloss.tiers import stored
from treegloss.tiers.cells import Attributes, values_in
from treegloss.tiers.editing import Edit

SHELF = "copies"
"""The purpose of the document in which a project's copies stand."""


class Version(NamedTuple):
    """A finished copy."""

    copy: Item
    revision: Revision


class Start(NamedTuple):
    """What blind work on a sentence starts from. It is nobody's answer."""

    source: Json
    is_analysed: bool
    revision: Revision | None = None


def original(session: Session, row: Item) -> Item:
    return session.get_one(Item, row.original_id) if row.original_id else row


def find(session: Session, sentence: Item, user_id: int | None) -> Item | None:
    own = select(Item).filter_by(original_id=sentence.id, owner_id=user_id)
    return session.scalar(own) if user_id else None


def own(session: Session, access: Access, item_ids: Collection[int]) -> dict[int, Item]:
    """This person's copies of those of these sentences that are not settled, by the sentence's id."""
    sentence = aliased(Item)
    mine = select(Item).join(sentence, sentence.id == Item.original_id).where(sentence.id.in_(item_ids))
    mine = mine.where(unindexed(Item.owner_id) == (access.user_id or 0))
    return {
        one.address: one
        for one in session.scalars(mine.where(sentence.status.in_((*SHARED, Status.REFERENCE))))
    }


def versions(session: Session, sentence: Item) -> list[Version]:
    """A sentence's versions, in the order in which they were begun. ``blind`` says who may see them."""
    found = select(Item, Revision).join(Revision, Revision.id == Item.revision_id)
    found = found.where(Item.original_id == sentence.id, Item.kind == "blind", Item.status == Status.ACCEPTED)
    return [Version(*row) for row in session.execute(found.order_by(Item.id))]


def takes_place(copy: Any) -> ColumnElement[bool]:
    """The condition that a copy is finished, kept for its author, or in somebody's hands."""
    in_hand = exists().where(Lease.item_id == copy.id, Lease.expires_at > now())
    return copy.status.in_((Status.ACCEPTED, Status.RETURNED)) | in_hand


def places_taken(session: Session, sentence: Item) -> tuple[int, int]:
    """How many places finished copies take, and how many the others do."""
    counted = select(Item.status, func.count()).where(Item.original_id == sentence.id, takes_place(Item))
    counts = dict(session.execute(counted.group_by(Item.status)).all())
    return counts.pop(Status.ACCEPTED, 0), sum(counts.values())


@Policy
def respelled(session: Session, access: Access, sentence: Item, since: int, value: Any) -> Any:
    """An analysis that a sentence had up to this revision, in the spelling that the sentence has now."""
    return value


def start(session: Session, access: Access, sentence: Item) -> Start:
    """Changes since then have not reached it: it gets today's spelling, text's values and tiers."""
    (found, since), task = _nobodys(session, access, sentence), task_named(access.project.task)
    given = found.revision.analysis if found.revision else found.source
    if not sentence.revision_id or given == (latest := revisions.analysis(session, sentence)):
        return found
    declared = tiers.declared(access.project)
    new = respelled(session, access, sentence, since, old := task.value(given))
    kept = {tier.key for tier in (*declared, *stored.tiers_in([latest]))}
    for tier in stored.tiers_in([given]):
        new = new if tier.key in kept else Edit(tier, "clear").applied(task.tiered, new)
    was, is_now = (tuple((c.name, c.value) for c in stored.sentence_cells(one)) for one in (given, latest))
    for tier in declared:
        if tier.level == "text" and (values := values_in(is_now, tier.name)) != values_in(was, tier.name):
            new = task.tiered.filled(new, tier, {"": values})
    return found if new is old else Start(source := task.stored(new), task.is_analysed(source))


def _nobodys(session: Session, access: Access, sentence: Item) -> tuple[Start, int]:
    """With the id of the revision that it is made of, or 0 for what the file gave."""
    # Among plain sentences, an analysis to start from was somebody's before a split or a join.
    is_answer = sentence.document.purpose in (*FINISHED_PURPOSES, "reference", "sentences")
    if is_answer and (sentence.is_analysed or sentence.status == Status.REFERENCE):
        return Start(task_named(access.project.task).bare(sentence.source), False), 0
    # A change to the whole corpus may have revised what the file gave.
    nobodys = select(Revision).filter_by(item_id=sentence.id).order_by(Revision.id)
    revision = None
    for one in session.scalars(nobodys) if sentence.revision_id else ():
        if one.user_id is not None or one.kind in revisions.BY_PEOPLE:
            break
        revision = one
    task = task_named(access.project.task)
    if is_answer and revision and task.is_analysed(revision.analysis):  # An update brought somebody's.
        return Start(task.bare(revision.analysis), False), revision.id
    return Start(sentence.source, sentence.is_analysed, revision), revision.id if revision else 0


def unseen(session: Session, access: Access, row: Item) -> Attributes:
    """Of a sentence to be adjudicated: the metadata that none of its versions began with.

    A standing analysis has them, so that the adjudicator decides about them.
    """
    if row.status not in TO_ADJUDICATE or row.is_standing:
        return ()
    source, _, revision = start(session, access, row)
    hidden = _names(row.source) - _names(revision.analysis if revision else source)
    return tuple(pair for pair in revisions.analysis(session, row).get("meta", ()) if pair[0] in hidden)


def completed(analysis: Json, meta: Attributes) -> Json:
    """The analysis with those of these metadata that it lacks."""
    lacking = [pair for pair in meta if pair[0] not in _names(analysis)]
    return analysis | {"meta": [*lacking, *analysis.get("meta", ())]} if lacking else analysis


def _names(analysis: Json) -> set[str]:
    return {name for name, _ in analysis.get("meta", ())}


def make(session: Session, access: Access, sentence: Item, user_id: int | None, kind: str = "blind") -> Item:
    """Make somebody's copy of a sentence. Their draft of it moves there."""
    task, (source, is_analysed, revision) = task_named(access.project.task), start(session, access, sentence)
    shown = revision.analysis if revision else source
    made = Item(
        project_id=sentence.project_id,
        document=_shelf(session, sentence.project_id),
        original_id=sentence.id,
        owner_id=user_id,
        kind=kind,
        status=Status.OPEN,
        name=sentence.name,
        position=sentence.position,
        shuffle=sentence.shuffle,
        source=source,
        is_analysed=is_analysed,
        revision_id=revision and revision.id,
        **items.text_columns(sentence.name, task.words(shown), task.caption(shown)),
    )
    session.add(made)
    session.flush()
    session.execute(update(Draft).filter_by(item_id=sentence.id, user_id=user_id).values(item_id=made.id))
    return made


def take_up(session: Session, access: Access, copy: Item, revision: Revision) -> None:
    """Let a copy go on from a revision of its sentence."""
    copy.revision_id = revision.id
    revisions.copy_words(session, access, copy, revision.analysis)


def dissolve(session: Session, copy: Item) -> None:
    """Remove a copy that holds no finished work of its own. All that refers to it goes to its sentence."""
    session.execute(delete(Lease).filter_by(item_id=copy.id))
    drafted = select(Draft.user_id).filter_by(item_id=copy.id).scalar_subquery()
    session.execute(delete(Draft).where(Draft.item_id == copy.original_id, Draft.user_id.in_(drafted)))
    # Any revision of its own is a change to the whole corpus, made to what it started from.
    session.execute(delete(Revision).filter_by(item_id=copy.id))
    for column in referrers("items"):
        if column.foreign_keys:
            session.execute(update(column.table).where(column == copy.id).values({column: copy.original_id}))
    session.delete(copy)


def _shelf(session: Session, project_id: int) -> Document:
    found = session.scalar(select(Document).filter_by(project_id=project_id, purpose=SHELF))
    return found or Document(project_id=project_id, name="", purpose=SHELF, checksum="")

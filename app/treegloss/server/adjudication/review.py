"""Adjudicating one sentence: its versions and their disputes, taking a side, and sending it back."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, SerializeAsAny
from sqlalchemy import delete
from sqlalchemy.orm import Session

from treegloss.comparison import Merger, Standing
from treegloss.errors import UserError
from treegloss.server.adjudication import comparisons, review_queue
from treegloss.server.adjudication.agreement import NOBODY
from treegloss.server.corpus import browser_events, revisions
from treegloss.server.corpus.lifecycle import blind, copies, knowledge, leases, transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged, Overtaken, Stored
from treegloss.server.corpus.tables import TO_ADJUDICATE, Draft, Item, Revision, Status
from treegloss.server.discussion import comments
from treegloss.server.learning import personal, updates
from treegloss.server.learning.interface import Models, Opened, View, learning_task
from treegloss.server.platform import Access, Json, Permission, events, permissions
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId, Stamp
from treegloss.server.projects import tiers

MAX_LISTED = 5000


class MergedDraft(BaseModel):
    draft: Json = Field(description="As GET …/versions or an earlier answer gave it, with any edits")
    versions: list[RowId] | None = Field(
        default=None, max_length=MAX_LISTED, description="Their ids. If they have changed, the answer is 409."
    )


class Take(MergedDraft):
    disputes: list[int] = Field(min_length=1, max_length=MAX_LISTED, description="Their numbers, from 0")
    version: int | None = Field(description="Its number, from 0, or null to keep what the draft has")
    complete: bool = Field(default=True, description="Let the parser predict again what is still open")


class VersionOut(revisions.RevisionOut):
    user: str
    user_id: int | None
    can_go_back: bool
    analysis: Json


class SideOut(Answer):
    text: str
    marks: list[str]
    excerpt: Json
    excerpt_marks: list[str]
    like: int = Field(description="The first version that has the same there")


class DisputeOut(Answer):
    title: str
    subject: str
    sides: list[SideOut]


class ReviewOut(Answer):
    versions: list[VersionOut]
    disputes: list[DisputeOut]
    waiting: int


class ReviewWithDraft(ReviewOut):
    draft: Json


class Taken(Answer):
    draft: Json
    view: SerializeAsAny[View]


class Review(NamedTuple):
    """A sentence's versions. ``merger`` compares them, so make it outside a transaction."""

    sentence: Item
    versions: list[Revision]

    def merger(self, access: Access) -> Merger:
        analyses = [version.analysis for version in self.versions]
        return learning_task(access.project.task).merger(analyses, tiers.declared(access.project))


def find(session: Session, access: Access, item: Item) -> Review | None:
    """A row's versions, or None if it has none that this person may see."""
    if not (
        item.wanted and item.status in (*TO_ADJUDICATE, Status.ACCEPTED) and access.can(Permission.MONITOR)
    ):
        return None
    found = [version.revision for version in copies.versions(session, item)]
    found += filter(None, [comparisons.rival(session, item)] if found else [])
    return Review(item, found) if found and not blind.is_withheld(session, access, item) else None


def _alike(merger: Merger, count: int) -> list[list[int]]:
    """For each version and dispute, the first version that has the same there."""
    if count < 3:
        return [[n] * len(merger.disputes) for n in range(count)]
    return [[min([n, *one.follows]) for one in merger.standings(merger.draft_of(n))] for n in range(count)]


def describe(access: Access, review: Review, merger: Merger) -> ReviewOut:
    with access.read() as session:
        present = permissions.annotators(session, access.project.id)
        rival = comparisons.rival(session, review.sentence)
    alike, rival_id = _alike(merger, len(review.versions)), rival.id if rival else None

    def called(one: Revision) -> str:
        return (one.user.name if one.user else NOBODY) + " (accepted now)" * (one.id == rival_id)

    versions = [
        VersionOut(
            **revisions.describe(one).model_dump(exclude={"user"}),
            user=called(one),
            user_id=one.user_id,
            can_go_back=one.user_id in present and one.id != rival_id,
            analysis=one.analysis,
        )
        for one in review.versions
    ]
    disputes = []
    for k, (title, subject, sides) in enumerate(merger.disputes):
        shown = [SideOut(**side._asdict(), like=alike[n][k]) for n, side in enumerate(sides)]
        disputes.append(DisputeOut(title=title, subject=subject, sides=shown))
    return ReviewOut(versions=versions, disputes=disputes, waiting=review_queue.count(access))


def conflict(session: Session, access: Access, item: Item, seen: Sequence[int] | None) -> Overtaken | None:
    """Why work cannot go on whose versions have come, changed or been sent back since they were ``seen``."""
    review = None if seen is None else find(session, access, item)
    if seen is None or list(seen) == [one.id for one in (review.versions if review else ())]:
        return None
    return Overtaken("The versions of this sentence have changed since you opened it. Reload the page.")


def _named(access: Access, item_id: int, seen: Sequence[int] | None = None) -> Review:
    with access.read(Permission.MONITOR) as session:
        review = find(session, access, item := blind.item(session, access, item_id))
        session.refresh(item, ["source"])
        if error := conflict(session, access, item, seen):
            raise error
    if review is None:
        raise UserError("This sentence has no finished versions to compare.")
    return review


def show(access: Access, item_id: int) -> ReviewWithDraft:
    """The versions and their disputes, with the draft of what all agree on."""
    review = _named(access, item_id)
    merger = review.merger(access)
    return ReviewWithDraft(**dict(describe(access, review, merger)), draft=merger.common())


def standings(access: Access, item_id: int, seen: Sequence[int] | None, draft: Json) -> list[Standing]:
    return _named(access, item_id, seen).merger(access).standings(draft)


def take(access: Access, models: Models, item_id: int, sent: Take) -> Taken:
    """The draft with these disputes settled, and its view with the rest completed by the model.

    Nothing is stored.
    """
    review, draft, version = _named(access, item_id, sent.versions), sent.draft, sent.version
    merger, task = review.merger(access), learning_task(access.project.task)
    if version is not None and not 0 <= version < len(review.versions):
        raise UserError(f"The versions are numbered from 0 to {len(review.versions) - 1}.")
    if not all(0 <= number < len(merger.disputes) for number in sent.disputes):
        raise UserError(f"This sentence has {len(merger.disputes)} disputes, which are numbered from 0.")
    for number in dict.fromkeys(sent.disputes):
        draft = merger.take(draft, number, version)
    words = task.words(task.shown({"draft": draft}))
    opened = Opened(item_id, words, review.sentence.source, None, draft, is_partial=sent.complete)
    with personal.model(access, models, words) as model:
        checked = task.present(access, opened, model)
    return Taken(draft=draft, view=checked())


def lease_next(access: Access, sent: Sequence[Any] = (), after: int | None = None) -> int | None:
    """Lease a sentence that no other adjudicator has, and return its id."""
    with access.write() as session:
        browser_events.receive(session, access, sent)
        item = review_queue.hand_out(session, access, session.get(Item, after) if after else None)
    return item.id if item else None


def send_back(
    access: Access, item_id: int, stamp: Stamp, user_ids: Collection[int] | None, text: str
) -> None:
    """Open the sentence again for these of its authors, or for all, and tell them why."""
    access.require(Permission.ADJUDICATE)
    if not text.strip():
        raise UserError("Say why the sentence goes back: its author sees nothing but your comment.")
    with access.write() as session:
        sentence = copies.original(session, blind.item(session, access, item_id))
        if events.find(session, access, stamp, "comment", sentence.id):
            return
        if holder := leases.holder(session, access, sentence):
            raise UserError(f"{holder.name} is adjudicating this sentence now.")
        chosen, taught = _to_send_back(session, access, sentence, user_ids), list[knowledge.Change]()
        if sentence.wanted:
            sentence.was_seen = True
            # Adjudicators' drafts were made of versions that are no more.
            session.execute(delete(Draft).filter_by(item_id=sentence.id))
        for row, old in chosen:
            stored, logged = Stored(old.analysis, access.user_id), Logged({"user": old.user_id})
            transitions.move(session, access, row, Action.RETURN, stored, logged, taught)
            leases.give(session, row, old.user_id, leases.RESERVATION)
            comments.post(session, access, row, "returned", text.strip(), to=old.user_id)
        blind.unblind(session, access.user_id, Item.id == sentence.id)
        updates.record(session, access, taught)
        events.record(
            session, access, "comment", sentence.id, {"text": text.strip(), "returned": True}, stamp
        )


def _to_send_back(
    session: Session, access: Access, sentence: Item, user_ids: Collection[int] | None
) -> list[copies.Version]:
    """The versions to send back. Nothing goes to somebody who could not correct it."""
    current, given = revisions.newest(session, sentence), []
    if sentence.status in TO_ADJUDICATE and not blind.is_withheld(session, access, sentence):
        given = copies.versions(session, sentence)
    elif current and sentence.status == Status.ACCEPTED and not sentence.wanted:
        given = [copies.Version(sentence, current)]
    asked = [
        one
        for one in given
        if one.revision.user_id and (user_ids is None or one.revision.user_id in user_ids)
    ]
    if not asked:
        raise UserError("This sentence has no annotation by these people that could be sent back.")
    present = permissions.annotators(session, access.project.id)
    gone = [one.revision.user for one in asked if one.revision.user_id not in present]
    if gone and gone[0] and (user_ids is not None or len(gone) == len(asked)):
        raise UserError(f"{gone[0].name} no longer annotates here, so nothing can be sent back to them.")
    return [one for one in asked if one.revision.user_id in present]

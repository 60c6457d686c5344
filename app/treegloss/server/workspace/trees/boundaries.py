"""Splitting and joining a project's sentences. The old ones keep their history, and new ones are opened."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import select

from treegloss.comparison import columns
from treegloss.errors import UserError
from treegloss.server.corpus import browser_events, drafts, revisions
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import Draft as StoredDraft
from treegloss.server.learning.interface import Models, Opened
from treegloss.server.platform import Access, Json, Permission, events
from treegloss.server.platform.events import RowId, Stamp
from treegloss.server.workspace import hints, replacing
from treegloss.server.workspace.trees import drafting
from treegloss.trees.editing import boundaries
from treegloss.trees.editing.drafts import Draft


class WithDraft(BaseModel):
    draft: Json = Field(description="A tree with its locks, and what is required and blocked")

    def checked(self) -> Draft:
        return Draft.from_json(self.draft)


class Replacement(drafts.Finishing, WithDraft):
    confirmed: bool = Field(default=False, description="Needed if an accepted analysis would be open again")


class Join(Replacement):
    following: RowId | None = Field(default=None, description="The sentence that was seen after it")


class Split(Replacement):
    position: int = Field(description="The token that opens the second sentence")


class _Sentence(NamedTuple):
    """An item as it was read, with the user's work on it and the drafts of others."""

    item_id: int
    base: int | None
    draft: Draft
    has_tree: bool
    others: dict[int, Draft]
    outdated: set[int]
    """The people whose drafts started from an earlier revision."""


def split(access: Access, models: Models, item_id: int, sent: Split) -> list[int]:
    """Replace a sentence by two, and return their ids."""
    draft, position = sent.checked(), sent.position

    def halves(one: Sequence[Draft]) -> Sequence[Draft]:
        places = {mine.start: theirs.start for mine, theirs in columns(draft.tree.words, one[0].tree.words)}
        return boundaries.split(one[0], places.get(position, 0))

    access.require(Permission.ANNOTATE)
    own = _read(access, models, item_id, draft)._replace(base=sent.base)
    return _done(access, item_id, sent.stamp) or _replace(access, sent, [own], halves)


def join(access: Access, models: Models, item_id: int, sent: Join) -> list[int]:
    """Join a sentence with the next one of its text, as the user would find that on opening it."""
    access.require(Permission.ANNOTATE)
    if done := _done(access, item_id, sent.stamp):
        return done
    with access.read() as session:
        item = blind.item(session, access, item_id)
        if error := revisions.conflict(session, item, sent.base):
            raise error
        following = replacing.following(session, access, item, sent.following)
    own = _read(access, models, item_id, sent.checked())._replace(base=sent.base)
    return _replace(
        access, sent, [own, _read(access, models, following.id)], lambda two: [boundaries.join(*two)]
    )


def _done(access: Access, item_id: int, stamp: Stamp) -> list[int]:
    """The items that an earlier sending of the same request made."""
    with access.read() as session:
        earlier = events.find(session, access, stamp, "replace", item_id)
    return earlier.data["new"] if earlier else []


def _read(access: Access, models: Models, item_id: int, draft: Draft | None = None) -> _Sentence:
    with access.read() as session:
        item = blind.item(session, access, item_id)
        revision = revisions.newest(session, item)
        source = item.source
        analysis = revision.analysis if revision else source if item.is_analysed else None
        if revision and revisions.is_bare(access, item, revision):
            source, analysis = revision.analysis, None
        rows = session.scalars(select(StoredDraft).filter_by(item_id=item.id)).all()
        stored = {row.user_id: row.data for row in rows if row.base_id == item.revision_id}
        outdated = {row.user_id for row in rows} - {*stored, access.user_id if draft else None}
        opened = Opened(item.id, item.words, source, analysis, stored.pop(access.user_id or 0, None))
    if draft is None:
        with models.use(access.project.id, opened.words) as live:
            draft = drafting.start(access, opened, live).draft
    others = {
        user: theirs for user, data in stored.items() if (theirs := drafts.readable(Draft.from_json, data))
    }
    return _Sentence(item.id, item.revision_id, draft, analysis is not None, others, outdated)


def _replace(
    access: Access,
    sent: Replacement,
    old: Sequence[_Sentence],
    change: Callable[[Sequence[Draft]], Sequence[Draft]],
) -> list[int]:
    """Replace sentences by their ``change``. Accepted or imported trees are there for all who open them."""
    new = change([sentence.draft for sentence in old])
    has_tree = any(sentence.has_tree for sentence in old)
    # What the parser guessed for a sentence without a tree stays in the draft, and out of the source.
    given = change([one.draft if one.has_tree else Draft(one.draft.sentence()) for one in old])
    carried, drafters = {access.user_id: new}, {user for sentence in old for user in sentence.others}
    for user in drafters:
        with suppress(UserError):
            carried[user] = change([sentence.others.get(user, sentence.draft) for sentence in old])
    parts = []
    for number, source in enumerate(given):
        data = {user: theirs[number].to_json() for user, theirs in carried.items()}
        tree = hints.marked(access, [sentence.item_id for sentence in old], source.tree.to_json())
        parts.append(replacing.Part(tree, data, new[number].tree.id, has_tree))
    with access.write() as session:
        browser_events.receive(session, access, sent.events)
        rows = [blind.item(session, access, sentence.item_id) for sentence in old]
        for item, sentence in zip(rows, old, strict=True):
            if error := revisions.conflict(session, item, sentence.base):
                raise error
        if len(rows) > 1:  # Somebody may have arranged the text since it was read.
            replacing.following(session, access, rows[0], rows[1].address)
        if other := drafts.conflict(session, access, rows[0], sent.serial, sent.tab):
            raise other
        stranded = (drafters - carried.keys()).union(*(sentence.outdated for sentence in old))
        made = replacing.replace(session, access, rows, parts, sent.stamp, sent.confirmed, stranded)
        for item, sentence in zip(rows, old, strict=True):
            if access.user_id not in sentence.outdated:
                drafts.remove(session, access, item)
    return [item.id for item in made]

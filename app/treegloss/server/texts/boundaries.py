"""Splitting and joining the sentences of a text as they are stored, with people's drafts of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.glosses.sentence import seconds
from treegloss.server.corpus import revisions, sound
from treegloss.server.corpus.lifecycle import leases
from treegloss.server.corpus.tables import Draft, Item, Revision, Status
from treegloss.server.platform import Access, Json, Permission, events
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.projects.tasks import task_named
from treegloss.server.texts import inheriting, texts
from treegloss.server.texts.arranging import Seen
from treegloss.server.texts.kinds import kind_of
from treegloss.server.tiers.declarations import Text
from treegloss.server.workspace import replacing
from treegloss.tiers.cells import GIVEN_FOR, Attributes, with_values
from treegloss.tiers.declaration import MAX_TIERS
from treegloss.tiers.naming import declared, is_translation


class Splitting(Seen):
    position: int = Field(description="The word that opens the second sentence, from 0")
    second_start: float | None = Field(
        default=None,
        allow_inf_nan=False,
        description="In seconds. By default, the time is shared out by letters",
    )
    translations: dict[Text, tuple[LongText, LongText]] = Field(
        default={}, max_length=MAX_TIERS, description="Those of the two sentences, by the tier's name"
    )


class JoiningNext(Seen):
    following: RowId | None = Field(default=None, description="The sentence that was seen after it")


def split(access: Access, item_id: int, sent: Splitting) -> list[int]:
    """Replace a sentence by two, and return their ids."""
    task, kind = task_named(access.project.task), kind_of(access.project)
    with access.write(Permission.ANNOTATE) as session:
        if earlier := events.find(session, access, sent.stamp, "replace", item_id):
            return earlier.data["new"]
        item = _free(session, access, item_id, sent)
        analysis = revisions.analysis(session, item)
        words, before = task.words(analysis), texts.sentence_values(analysis)
        if not all(is_translation(name) and name in before for name in sent.translations):
            raise UserError("The translations of this sentence have changed. Reload the page.")

        def halves(works: Sequence[Json]) -> list[Json]:
            if task.words(whole := kind.analysis(works[0])) != words:
                raise UserError("This draft has other words.")
            own, parts = texts.sentence_values(whole), kind.split(works[0], sent.position)
            time = _boundary(whole.get("meta", ()), words, sent)

            def finished(value: Any, side: int) -> Any:
                meta = inheriting.of_second_half(value.meta) if side else value.meta
                value = value._replace(
                    meta=with_values(meta, ("end", "start")[side], [time]) if time else meta
                )
                for name, two in sent.translations.items():
                    if own.get(name) == before[name]:
                        typed = " ".join(two[side].split())
                        if two[side].split() != before[name].split():  # It is no longer stale.
                            value = value._replace(meta=with_values(value.meta, GIVEN_FOR + name, ()))
                        value = task.tiered.filled(
                            value, declared("sentence", name), {"": [typed] * bool(typed)}
                        )
                return value

            return [
                task.redrafted(parts[0], lambda v: finished(v, 0)),
                task.redrafted(parts[1], lambda v: finished(v, 1)),
            ]

        return _replace(session, access, [item], halves, sent)


def join(access: Access, item_id: int, sent: JoiningNext) -> list[int]:
    """Replace a sentence and the next of its text by one, and return the id of that."""
    kind = kind_of(access.project)
    with access.write(Permission.ANNOTATE) as session:
        if earlier := events.find(session, access, sent.stamp, "replace", item_id):
            return earlier.data["new"]
        item = _free(session, access, item_id, sent)
        following = replacing.following(session, access, item, sent.following)
        replacing.check_free(session, access, following)
        _check_one_utterance(session, texts.having(session, access, item), item, following)
        return _replace(session, access, [item, following], lambda two: [kind.join(two[0], two[1])], sent)


def _free(session: Session, access: Access, item_id: int, sent: Seen) -> Item:
    item = texts.current(session, access, item_id)
    replacing.check_free(session, access, item)
    if error := revisions.conflict(session, item, sent.base):
        raise error
    return item


def _boundary(meta: Attributes, words: Sequence[str], sent: Splitting) -> str:
    """The time at which a sentence is split, if it has times."""
    start, end = (seconds(dict(meta).get(name, "")) for name in ("start", "end"))
    if start is None or end is None:
        return ""
    if sent.second_start is None:
        return f"{start + (end - start) * len(''.join(words[: sent.position])) / len(''.join(words)):.3f}"
    if not start < round(sent.second_start, 3) < end:
        raise UserError(f"The second sentence must begin between {start:.3f} and {end:.3f} seconds.")
    return f"{sent.second_start:.3f}"


def _check_one_utterance(session: Session, text: texts.Text, first: Item, second: Item) -> None:
    """Refuse to join what would then overlap another sentence of its speaker, which ELAN does not allow."""
    facts = {one.id: one.facts for one in text.sentences}
    one, two = facts.pop(first.id), facts.pop(second.id)
    if one.speaker != two.speaker and one.speaker and two.speaker:
        raise UserError("These sentences have different speakers, so they cannot be joined.")
    if len({sound.media_name(revisions.analysis(session, item)) for item in (first, second)} - {""}) > 1:
        raise UserError("These sentences have different recordings, so they cannot be joined.")
    if one.times and two.times:
        others = [other.times for other in facts.values() if other.times and other.speaker == one.speaker]
        if two.times < one.times or any(one.times[1] <= start < two.times[0] for start, _ in others):
            raise UserError(
                "These sentences do not follow each other in the recording, so they cannot be joined."
            )


def _replace(
    session: Session,
    access: Access,
    old: Sequence[Item],
    change: Callable[[Sequence[Json]], list[Json]],
    sent: Seen,
) -> list[int]:
    task, kind = task_named(access.project.task), kind_of(access.project)
    stored = {item.id: kind.work(revisions.analysis(session, item)) for item in old}
    new, newest = change([*stored.values()]), {item.id: item.revision_id for item in old}
    drafts = session.scalars(select(Draft).where(Draft.item_id.in_(stored))).all()
    stranded = {draft.user_id for draft in drafts if draft.base_id != newest[draft.item_id]}
    carried: dict[int | None, list[Json]] = {}
    for user_id in {draft.user_id for draft in drafts} - stranded:
        theirs = {draft.item_id: draft.data for draft in drafts if draft.user_id == user_id}
        with suppress(UserError):
            if all(isinstance(data, dict) for data in theirs.values()):
                carried[user_id] = change([*(stored | theirs).values()])
        stranded |= {user_id} - carried.keys()
    stays_accepted = (
        kind.stays_accepted
        and all(one.status == Status.ACCEPTED and not one.wanted for one in old)
        and len({session.get_one(Revision, one.revision_id).user_id for one in old}) == 1
    )
    parts = []
    for number, analysis in enumerate(map(kind.analysis, new)):
        own = {user_id: theirs[number] for user_id, theirs in carried.items()}
        parts.append(replacing.Part(analysis, own, analysis.get("id", ""), task.is_analysed(analysis)))
    made = replacing.replace(
        session, access, old, parts, sent.stamp, sent.confirmed, stranded, stays_accepted
    )
    for item in made:  # Nobody has it open in an editor.
        leases.release(session, item)
    for draft in drafts:
        if draft.user_id in carried:
            session.delete(draft)
    return [item.id for item in made]

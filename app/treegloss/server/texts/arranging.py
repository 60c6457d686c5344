"""Adding, moving and deleting the sentences of a text, and bringing a deleted one back."""

import random
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import Unconfirmed, UserError
from treegloss.formats import TREES
from treegloss.formats.glosses import eaf
from treegloss.formats.glosses.eaf import segments
from treegloss.server.corpus import items, positions, queries, revisions, stories
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.corpus.lifecycle import deleted, knowledge, transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.platform import Access, Permission, events, names
from treegloss.server.platform.events import RowId, Stamp
from treegloss.server.platform.tables import Job
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.texts import inheriting, metadata, texts, writing
from treegloss.server.texts.kinds import kind_of
from treegloss.server.workspace import replacing
from treegloss.tiers.stored import tiers_in


class Adding(Stamped, writing.TypedText):
    before: bool = Field(default=False, description="Put them before the sentence, and not after it")
    speaker: str | None = Field(default=None, max_length=1024, description="By default, that of the sentence")


class Moving(Stamped):
    after: RowId | None = Field(
        default=None, description="The sentence that it is to follow. None makes it first"
    )
    number: RowId | None = Field(
        default=None, description="In place of that, its new place in the text, from 1"
    )


class Seen(Stamped):
    """An action that would overwrite whatever has happened to the sentence since it was seen."""

    base: RowId | None = Field(default=None, description="The revision that was seen")
    confirmed: bool = Field(default=False, description="Needed if accepted work would leave the downloads")


def add(access: Access, item_id: int, sent: Adding) -> list[int]:
    """Put typed sentences beside this one, and return their ids."""
    access.require(Permission.MANAGE)
    typed, task = writing.sentences(access, sent), task_named(access.project.task)
    with access.write() as session:
        if earlier := events.find(session, access, sent.stamp, "add"):
            return earlier.data["items"]
        item = texts.current(session, access, item_id)
        meta = task.value(revisions.analysis(session, item)).meta
        if sent.before:
            _check_no_opening(session, item)
        of_text = [tier.name for tier in texts.tiers_of(access)]
        speaker = dict(meta).get("speaker", "") if sent.speaker is None else sent.speaker.strip()
        meta = inheriting.of_text(meta, of_text)
        if speaker and "speaker" not in of_text:
            meta += (("speaker", names.checked(speaker)),)
        values = [one._replace(meta=one.meta + meta) for one in typed]
        made = insert(
            session,
            access,
            item.document,
            values,
            positions.beside(session, item, len(values), not sent.before),
        )
        events.record(session, access, "add", made[0], {"items": made}, sent.stamp)
        return made


def insert(
    session: Session, access: Access, document: Document, values: Sequence[Any], places: Sequence[float]
) -> list[int]:
    """Store new sentences to annotate. Those without ids are numbered on, as an import would."""
    task, made = task_named(access.project.task), []
    taken = set(session.scalars(select(Item.name).filter_by(document_id=document.id)))
    counted = queries.visible_documents(access.project.id).where(Document.purpose != "seed")
    total = session.scalar(select(func.count(Item.id)).where(Item.document_id.in_(counted))) or 0
    free = (name for name in map(str, count(total + 1)) if name not in taken)
    for value, position in zip(values, places, strict=True):
        source, name = task.stored(value.check()), value.id or next(free)
        made.append(
            Item(
                project_id=document.project_id,
                document=document,
                name=name,
                status=Status.OPEN,
                position=position,
                shuffle=random.random(),
                source=source,
                is_analysed=False,
                **items.text_columns(name, task.words(source), task.caption(source)),
            )
        )
    session.add_all(made)
    session.flush()
    tiers.add(session, access.project.id, tiers_in(item.source for item in made))
    knowledge.reworded(session, access)
    return [item.id for item in made]


def move(access: Access, item_id: int, sent: Moving) -> None:
    """Put a sentence elsewhere in its text. Nothing else changes, so anybody may be working on it."""
    with access.write(Permission.MANAGE) as session:
        if events.find(session, access, sent.stamp, "move", item_id):
            return
        item = texts.current(session, access, item_id)
        ids = texts.having(session, access, item).ids
        others = [None, *(id for id in ids if id != item.id)]
        after = others[min(sent.number, len(others)) - 1] if sent.number else sent.after
        anchor = texts.current(session, access, after or ids[0])
        if anchor.id not in ids:
            raise UserError("A sentence can only move within its text.")
        if anchor is not item:
            for one in (item,) if after else (item, anchor):
                _check_no_opening(session, one)
            positions.put(session, item, *positions.beside(session, anchor, 1, bool(after)))
        events.record(session, access, "move", item.id, {"item": after}, sent.stamp)


def delete(access: Access, item_id: int, sent: Seen) -> int:
    """Take a sentence out of its text, and return the id of its neighbour. It keeps all that it had."""
    with access.write(Permission.MANAGE) as session:
        if earlier := events.find(session, access, sent.stamp, "delete", item_id):
            return earlier.data["item"]
        item = texts.current(session, access, item_id)
        if error := revisions.conflict(session, item, sent.base):
            raise error
        replacing.check_free(session, access, item, "deleted")
        _check_no_opening(session, item)
        ids = texts.having(session, access, item).ids
        if len(ids) == 1:
            raise UserError("This is the only sentence of its text. Remove the whole text instead.")
        if item.is_accepted and not sent.confirmed:
            model = task_named(access.project.task).profile.model
            raise Unconfirmed(
                f"Sentence {stories.called(session, access, item)} is accepted, and will leave the downloads "
                f"and the {model}. You can bring it back."
            )
        place = ids.index(item.id)
        beside = ids[place - 1 if place else 1]
        logged = Logged({"status": item.status, "item": beside}, sent.stamp)
        transitions.move(session, access, item, Action.DELETE, logged=logged)
        return beside


def undelete(access: Access, item_id: int, sent: Stamped) -> Job | None:
    """Bring a sentence back to its place. If its text has other values by now, a job gives it those."""
    with access.write(Permission.MANAGE) as session:
        if events.find(session, access, sent.stamp, "undelete", item_id):
            return None
        item = texts.sentence(session, access, item_id)
        if not (deletion := deleted.among(session, Item.id == item.id).get(item.id)):
            raise UserError("This sentence is not among the deleted ones.")
        neighbour = texts.present(session, item)
        check_times_free(session, access, [item])
        restore(session, access, item, deletion, sent.stamp)
        knowledge.reworded(session, access)
        return metadata.follow(session, access, item, neighbour)


def restore(
    session: Session,
    access: Access,
    item: Item,
    deletion: deleted.Deletion,
    stamp: Stamp | None,
    taught: list[knowledge.Change] | None = None,
) -> None:
    """Give a deleted sentence the state that it had."""
    # The erasure of its author may have taken the analysis away.
    last = next((one for one in revisions.chain(session, item) if one.kind in revisions.BY_PEOPLE), None)
    is_accepted = deletion.status == Status.ACCEPTED and last and last.kind != "withdraw"
    if item.wanted and not is_accepted:
        raise UserError(
            f"The person who adjudicated sentence {item.name} has been erased. Add it anew instead."
        )
    action = Action.REACCEPT if is_accepted else Action.REOPEN
    transitions.move(session, access, item, action, logged=Logged(None, stamp), taught=taught)


def deleted_from(access: Access, item_id: int) -> list[items.ItemName]:
    """The deleted sentences of this one's text."""
    with access.read(Permission.MANAGE) as session:
        item = texts.present(session, texts.sentence(session, access, item_id))
        gone, found = deleted.among(session, Item.document_id == item.document_id), []
        gone = {id: deletion for id, deletion in gone.items() if not deletion.is_whole}
        ids = set(texts.having(session, access, item).ids) if gone else set()
        for one in (session.get_one(Item, id) for id in gone):
            with suppress(texts.Removed):
                found += [items.ItemName.model_validate(one)] * (texts.present(session, one).id in ids)
        return found


def check_times_free(session: Session, access: Access, sentences: Sequence[Item]) -> None:
    """Two sentences of a document cannot overlap on a tier of ELAN's."""
    kind, document = kind_of(access.project), sentences[0].document
    own = [kind.stretch(revisions.analysis(session, item).get("meta", ())) for item in sentences]
    if any(own) and (access.project.task != TREES or document.format == eaf.NAME):
        others = (one for text in texts.of_document(session, access, document) for one in text.sentences)
        if not all(segments.are_free([*filter(None, own)], (one.facts.stretch for one in others))):
            raise UserError(
                "Another sentence has taken this one's time in the recording. Delete or split that first."
            )


def _check_no_opening(session: Session, item: Item) -> None:
    if inheriting.NEW_DOCUMENT in dict(revisions.analysis(session, item).get("meta", ())):
        raise UserError(
            "The first sentence marks where its text begins, and must stay first. "
            "Move its value “Document that begins here” to another sentence in the editor."
        )

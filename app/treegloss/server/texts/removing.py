"""Removing one text of a document whole, and bringing it back. Its sentences are deleted together."""

from more_itertools import map_reduce
from pydantic import Field
from sqlalchemy import select

from treegloss.errors import Unconfirmed, UserError
from treegloss.server.corpus import queries, stories
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.corpus.lifecycle import deleted, knowledge, transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access, Permission, events
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.projects.tasks import task_named
from treegloss.server.texts import arranging, texts
from treegloss.server.workspace import replacing
from treegloss.wording import counted

MAX_SENTENCES = 1000
"""They go in one transaction, for which other writers wait."""


class Removal(Stamped):
    confirmed: bool = Field(default=False, description="Needed if accepted work would leave the downloads")


class RemovedText(Answer):
    id: int = Field(description="That of its first sentence")
    title: str
    document: Named
    sentences: int


def has_others(access: Access, item_id: int) -> bool:
    """Whether this sentence's document has another text. If not, it is the document that is archived."""
    with access.read() as session:
        return len(texts.of_document(session, access, texts.sentence(session, access, item_id).document)) > 1


def remove(access: Access, item_id: int, sent: Removal) -> None:
    """Delete all sentences of this one's text, or none."""
    with access.write(Permission.MANAGE) as session:
        if events.find(session, access, sent.stamp, "delete", item_id):
            return
        asked = texts.current(session, access, item_id)
        if len(texts.of_document(session, access, asked.document)) == 1:
            raise UserError("This is the only text of its document. Archive or delete the document instead.")
        if len(ids := texts.having(session, access, asked).ids) > MAX_SENTENCES:
            raise UserError(
                f"A text of over {MAX_SENTENCES:,} sentences cannot be removed. Archive its document instead."
            )
        sentences = session.scalars(select(Item).where(Item.id.in_(ids))).all()
        for item in sentences:
            replacing.check_free(session, access, item, "deleted")
        if (accepted := sum(item.is_accepted for item in sentences)) and not sent.confirmed:
            raise Unconfirmed(
                f"{counted(accepted, 'accepted sentence')} will leave the downloads and the "
                f"{task_named(access.project.task).profile.model}. You can bring the text back."
            )
        taught: list[knowledge.Change] = []
        for item in sentences:
            data = {"status": item.status, "item": ids[0], "whole": True}
            logged = Logged(data, sent.stamp if item is asked else None)
            transitions.move(session, access, item, Action.DELETE, logged=logged, taught=taught)
        knowledge.changed(session, access, taught)


def bring_back(access: Access, item_id: int, sent: Stamped) -> None:
    """Bring back the removed text of this sentence, but for what an update has dealt with."""
    with access.write(Permission.MANAGE) as session:
        if events.find(session, access, sent.stamp, "undelete", item_id):
            return
        asked = texts.sentence(session, access, item_id)
        gone = deleted.among(session, Item.document_id == asked.document_id)
        if not (ids := next((ids for ids in _by_text(gone) if asked.id in ids), [])):
            raise UserError("This text is not among the removed ones.")
        sentences = [session.get_one(Item, id) for id in ids]
        arranging.check_times_free(session, access, sentences)
        taught: list[knowledge.Change] = []
        for item in sentences:
            arranging.restore(
                session, access, item, gone[item.id], sent.stamp if item is asked else None, taught
            )
        knowledge.changed(session, access, taught)
        knowledge.reworded(session, access)


def listed(access: Access) -> list[RemovedText]:
    with access.read(Permission.MANAGE) as session:
        gone = deleted.among(session, queries.in_project(access.project.id))
        firsts = [(session.get_one(Item, ids[0]), len(ids)) for ids in _by_text(gone)]
        return [
            RemovedText(
                id=first.id,
                title=stories.title(session, first),
                document=Named.model_validate(first.document),
                sentences=size,
            )
            for first, size in firsts
        ]


def _by_text(gone: dict[int, deleted.Deletion]) -> list[list[int]]:
    """The ids of those sentences of each removed text that are still away."""
    return [*map_reduce((id for id in gone if gone[id].is_whole), lambda id: gone[id].beside).values()]

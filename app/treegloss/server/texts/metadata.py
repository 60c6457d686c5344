"""Changing the values of a text. Each of its sentences holds them, so that is a change to many."""

from collections.abc import Mapping

from pydantic import Field
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.changes import applying
from treegloss.server.corpus import documents, revisions
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Job
from treegloss.server.projects import tiers
from treegloss.server.texts import texts
from treegloss.server.texts.texts import Text
from treegloss.server.tiers import changes
from treegloss.tiers.declaration import Tier
from treegloss.tiers.editing import Edit
from treegloss.tiers.naming import declared

CHANGED = "The values of this text have changed since you opened the page. Reload it."


class TextValuesOut(Answer):
    values: dict[str, str] = Field(description="By the tiers' names")
    sentences: int
    first: str = Field(description="The name of its first sentence")
    words: list[str] = Field(description="Those of its first sentence")


def fields(access: Access) -> list[Tier]:
    """The tiers of a text, with the title and the speaker whether or not the project has those yet."""
    known = {tier.key: tier for tier in tiers.declared(access.project)}
    usual = [declared("sentence", name, True) for name in ("title", "speaker")]
    first = [known.get(tier.key, tier) for tier in usual]
    return first + [tier for tier in texts.tiers_of(access) if tier not in first]


def listed(access: Access, document_id: int) -> list[TextValuesOut]:
    """A document's texts, in reading order."""
    with access.read(Permission.MANAGE) as session:
        own = texts.of_document(session, access, documents.get(session, access, document_id))
        found = texts.describe(session, access, own)
        return [
            TextValuesOut(values=one.values, sentences=one.counts.total, first=first.name, words=first.words)
            for one in found
            for first in [session.get_one(Item, one.id)]
        ]


def shown(access: Access, item_id: int) -> tuple[texts.TextSummary, dict[str, str]]:
    """The text of a sentence, and what it has in the ``fields`` on which all its sentences agree."""
    with access.read(Permission.MANAGE) as session:
        return _shown(session, access, _text(session, access, item_id))


def save(access: Access, item_id: int, old: Mapping[str, str], new: Mapping[str, str]) -> Job | None:
    """Have the text of this sentence given other values. ``old`` are those that the person saw."""
    with access.read(Permission.MANAGE) as session:
        text = _text(session, access, item_id)
        described, now = _shown(session, access, text)
    edits = _edits([tier for tier in fields(access) if tier.name in now], old, new)
    if any(now[name] not in (old.get(name), new[name]) for name in (one["tier"]["name"] for one in edits)):
        raise UserError(CHANGED)
    if not edits:
        return None
    with access.write() as session:
        tiers.add(session, access.project.id, [tier for tier in fields(access) if new.get(tier.name)])
    kept_to = {"text": described.values, "between": [text.ids[0], text.ids[-1]]}
    params = {"edits": edits, **kept_to, **changes.within(access, text.document.id)}
    return applying.submit(access, changes.KIND, params)


def save_alike(access: Access, document_id: int, old: Mapping[str, str], new: Mapping[str, str]) -> Job:
    """Have other values given to a document's texts that have these now. With none, that is all of them."""
    access.require(Permission.MANAGE)
    if not (edits := _edits(texts.tiers_of(access), old, new)):
        raise UserError("These are the values that the text has already.")
    params = {"edits": edits, "text": dict(old), **changes.within(access, document_id)}
    if old and not any(old.items() <= one.values.items() for one in listed(access, document_id)):
        raise UserError(CHANGED)
    return applying.submit(access, changes.KIND, params)


def follow(session: Session, access: Access, item: Item, neighbour: Item) -> Job | None:
    """Have a sentence given the values of its neighbour's text, if it has others."""
    known = texts.tiers_of(access)
    old, new = (
        changes.text_of(revisions.analysis(session, one), [tier.name for tier in known])
        for one in (item, neighbour)
    )
    if not (edits := _edits([tier._replace(values=()) for tier in known], old, new)):
        return None
    kept_to = {"document": item.document_id, "document_name": item.document.name, "between": [item.id] * 2}
    params = {"edits": edits, "text": old, **kept_to}
    return jobs.request(session, changes.KIND, access.project.id, access.user_id, params)


def _text(session: Session, access: Access, item_id: int) -> Text:
    return texts.having(session, access, texts.present(session, texts.sentence(session, access, item_id)))


def _shown(session: Session, access: Access, text: Text) -> tuple[texts.TextSummary, dict[str, str]]:
    (described,) = texts.describe(session, access, [text])
    values = {"title": ""} | described.values
    if len({one.facts.speaker for one in text.sentences}) == 1:
        values["speaker"] = "".join(described.speakers)
    return described, values


def _edits(known: list[Tier], old: Mapping[str, str], new: Mapping[str, str]) -> list[Json]:
    own = {tier.name: tier for tier in known}
    if unknown := (new.keys() | old.keys()) - own.keys():
        raise UserError(f"Texts have no tier “{min(unknown)}” in this project. Reload the page.")
    return [
        changes.checked(Edit(own[name], "set" if value.strip() else "clear", value.strip()))
        for name, value in new.items()
        if name not in old or value.split() != old[name].split()
    ]

"""The texts of a document, and their tiers. Each sentence holds its text's values, so all change at once."""

from collections.abc import Mapping

from pydantic import Field
from sqlalchemy import func, select

from treegloss.errors import UserError
from treegloss.server.changes import applying
from treegloss.server.corpus import documents, queries
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Job
from treegloss.server.projects import tiers
from treegloss.server.tiers import changes
from treegloss.tiers.declaration import Tier
from treegloss.tiers.editing import Edit


class TextValuesOut(Answer):
    """The sentences of a document that have the same values on all tiers of the text."""

    values: dict[str, str] = Field(description="By the tiers' names")
    sentences: int
    first: str = Field(description="The name of its first sentence")
    words: list[str] = Field(description="Those of its first sentence")


def tiers_of(access: Access) -> list[Tier]:
    return [tier for tier in tiers.declared(access.project) if tier.level == "text"]


def listed(access: Access, document_id: int) -> list[TextValuesOut]:
    """A document's texts, in reading order."""
    names, found = [tier.name for tier in tiers_of(access)], dict[tuple[str, ...], TextValuesOut]()
    own = select(Item.name, Item.words, func.coalesce(Revision.analysis, Item.source)).select_from(Item)
    own = own.outerjoin(Revision, Revision.id == Item.revision_id).order_by(*queries.READING_ORDER)
    own = own.where(Item.document_id == document_id, Item.status != Status.REPLACED)
    with access.read(Permission.MANAGE) as session:
        documents.get(session, access, document_id)
        for name, words, analysis in session.execute(own.execution_options(yield_per=500)) if names else ():
            values = changes.text_of(analysis, names)
            if (key := tuple(values.values())) not in found:
                found[key] = TextValuesOut(values=values, sentences=0, first=name, words=words)
            found[key].sentences += 1
    return list(found.values())


def save(access: Access, document_id: int, text: Mapping[str, str], values: Mapping[str, str]) -> Job:
    """Have other values given to the text that has these now. With none, that is the whole document."""
    access.require(Permission.MANAGE)
    own = {tier.name: tier for tier in tiers_of(access)}
    if unknown := (values.keys() | text.keys()) - own.keys():
        raise UserError(f"Texts have no tier “{min(unknown)}” in this project. Reload the page.")
    edits = [
        changes.checked(Edit(own[name], "set" if value.strip() else "clear", value.strip()))
        for name, value in values.items()
        if name not in text or value.split() != text[name].split()
    ]
    if not edits:
        raise UserError("These are the values that the text has already.")
    params = {"edits": edits, "text": dict(text), **changes.within(access, document_id)}
    if text and not any(text.items() <= one.values.items() for one in listed(access, document_id)):
        raise UserError("The values of this text have changed since you opened the page. Reload it.")
    return applying.submit(access, changes.KIND, params)

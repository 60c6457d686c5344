"""The entries of a glossing project's lexicon: reading, editing, splitting and merging them."""

from datetime import datetime

from pydantic import Field

from treegloss.server.changes import proposals
from treegloss.server.lexicon import browsing
from treegloss.server.lexicon.concordance import LineOut
from treegloss.server.lexicon.entry import editing, regroupings
from treegloss.server.lexicon.entry.editing import EntryFields
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body, Paged

api = Api("entries", task="glosses")


class EntrySearch(browsing.Search, Paged):
    pass


class EntryOut(Answer):
    id: int
    entry: EntryFields
    uses: list[int] = Field(description="Of each sense")

    @classmethod
    def fields_of(cls, one: browsing.Listed | browsing.Whole) -> dict:
        uses = [one.uses[at] for at in range(len(one.entry.senses))]
        return {"id": one.id, "entry": EntryFields.from_value(one.entry), "uses": uses}


class EntryPage(Answer):
    entries: list[EntryOut]
    total: int
    outdated: bool = Field(description="Whether this is from before a change to many sentences. Ask again")


class EntryStep(Answer):
    time: datetime
    user: str | None
    source: str = Field(description="The file that brought it, if any")
    change: int | None
    entry: list[str] = Field(description="What it did to the entry as a whole")
    senses: list[list[str]] = Field(description="What it did to each of the present senses")


class WholeEntry(EntryOut):
    examples: list[list[LineOut]] = Field(
        description="A few of each sense, or 25 of the one that is asked for"
    )
    history: list[EntryStep]


class SenseExamples(Paged):
    sense: int | None = Field(default=None, ge=0, lt=editing.MAX_SENSES)


class EntryEdit(Body):
    base: EntryFields = Field(description="The entry as it was read. Only what differs from it is changed")
    entry: EntryFields
    overwrite: bool = Field(default=False, description="Replace what somebody else has changed meanwhile")


class SavedEntry(Answer):
    id: int
    preview: int | None = Field(
        default=None, description="If sentences change too, nothing is saved until this preview is applied"
    )


class EntrySplit(Body):
    senses: list[int] = Field(max_length=editing.MAX_SENSES, description="The numbers of those that leave")
    by_occurrence: bool = Field(
        default=False, description="Both entries get these senses, and the preview's ticks say what leaves"
    )


class EntryMerge(Body):
    into: RowId
    sense: int | None = Field(default=None, description="To make it an allomorph: the sense that it takes")


class Letters(Body):
    letters: str = Field(max_length=10_000, description="In order, with spaces between: `a/á b ch d`")


@api.get("/lexicon/entries", Permission.VIEW)
def search(access: Access, query: EntrySearch) -> EntryPage:
    """Entries in the language's alphabetical order, fifty a page."""
    outdated, found = browsing.is_behind(access), browsing.search(access, query, query.page, False)
    listed = [EntryOut(**EntryOut.fields_of(one)) for one in found.rows]
    return EntryPage(entries=listed, total=found.total, outdated=outdated)


@api.post("/lexicon/entries", Permission.ANNOTATE)
def add(access: Access, body: EntryFields) -> SavedEntry:
    """Write a new entry."""
    return SavedEntry(id=editing.add(access, body))


@api.get("/lexicon/entries/<int:entry_id>", Permission.VIEW)
def read(access: Access, entry_id: int, query: SenseExamples) -> WholeEntry:
    """An entry with its senses' examples and its history."""
    whole = browsing.whole(access, entry_id, query.sense, query.page)
    senses = range(len(whole.entry.senses))
    lines = (whole.examples[at].lines if at in whole.examples else [] for at in senses)
    history = [
        EntryStep(
            **step._asdict(), entry=step.done.get(None, []), senses=[step.done.get(at, []) for at in senses]
        )
        for step in whole.history
    ]
    examples = [[line.describe() for line in some] for some in lines]
    return WholeEntry(**EntryOut.fields_of(whole), examples=examples, history=history)


@api.put("/lexicon/entries/<int:entry_id>", Permission.ANNOTATE)
def edit(access: Access, cache: Cache, entry_id: int, body: EntryEdit) -> SavedEntry:
    """Edit an entry. The answer is 409 if somebody else has changed one of the same fields meanwhile."""
    saved = editing.edit(access, cache, entry_id, body.base, body.entry, body.overwrite)
    return SavedEntry(id=entry_id, preview=saved.preview.id if saved.preview else None)


@api.delete("/lexicon/entries/<int:entry_id>", Permission.MANAGE)
def remove(access: Access, entry_id: int) -> None:
    """Remove an entry that no sentence has."""
    editing.remove(access, entry_id)


@api.post("/lexicon/entries/<int:entry_id>/split", Permission.MANAGE)
def split(access: Access, cache: Cache, entry_id: int, body: EntrySplit) -> proposals.PreviewPage:
    """Begin the preview of making some senses an entry of their own."""
    preview = regroupings.split(access, cache, entry_id, body.senses, body.by_occurrence)
    return proposals.page(access, preview.id)


@api.post("/lexicon/entries/<int:entry_id>/merge", Permission.MANAGE)
def merge(access: Access, cache: Cache, entry_id: int, body: EntryMerge) -> proposals.PreviewPage:
    """Begin the preview of merging an entry into another, or of making it an allomorph."""
    return proposals.page(access, regroupings.join(access, cache, entry_id, body.into, body.sense).id)


@api.get("/lexicon/alphabet", Permission.VIEW)
def alphabet(access: Access) -> Letters:
    """The letters by which entries are ordered."""
    return Letters(letters=editing.alphabet(access))


@api.put("/lexicon/alphabet", Permission.MANAGE)
def set_alphabet(access: Access, body: Letters) -> None:
    """Say how the language orders its letters."""
    editing.set_alphabet(access, body.letters)

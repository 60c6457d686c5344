"""Looking words up in the lexicon, with examples from the sentences that a reader may see."""

from pydantic import BaseModel, Field
from sqlalchemy import select

from treegloss.errors import NotFound
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon.usage import typed_form, usages_in
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import folded
from treegloss.server.corpus.tables import Item
from treegloss.server.lexicon import public, rows
from treegloss.server.lexicon.browsing import LINES, PAGE, Short
from treegloss.server.lexicon.tables import EntryRow, Occurrence, UsageRow
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Answer
from treegloss.server.readers.shelf import OpenSentence, Shelf
from treegloss.server.texts import texts


class EntryQuery(BaseModel):
    text: Short = Field(default="", description="A part of a headword, allomorph, gloss or definition")
    letter: Short = Field(default="", description="The letter with which headwords begin")
    page: int = Field(default=1, ge=1, lt=2**31)


class OpenSense(Answer):
    pos: str
    glosses: list[str]
    definitions: list[str]


class OpenEntry(Answer):
    id: int
    marked: str = Field(description="The headword, with its affix marks")
    homograph: int
    allomorphs: list[str]
    senses: list[OpenSense]

    def lines(self) -> list[str]:
        """All that it can be found by, folded."""
        meanings = (text for sense in self.senses for text in (*sense.glosses, *sense.definitions))
        return [folded(text) for text in (typed_form(self.marked)[0], *self.allomorphs, *meanings)]


class OpenEntries(Answer):
    entries: list[OpenEntry]
    total: int
    letters: list[str] = Field(description="Those with which any headword begins")


class EntryWithExamples(Answer):
    entry: OpenEntry
    sentences: list[OpenSentence]
    total: int = Field(description="How many sentences have it")


def search(access: Access, query: EntryQuery) -> OpenEntries:
    """A page of entries. Those that have the very text come first."""
    project_id, text = access.project.id, folded(typed_form(query.text.strip())[0])
    with access.read() as session:
        changed = public.changed(session, project_id, Shelf(session, access).restricted)
        alphabet = rows.alphabet(session, project_id)
        present = rows.present(project_id).with_only_columns(EntryRow.id, EntryRow.sort_key)
        keys = {id: key for id, key in session.execute(present) if id not in changed}
        keys |= {id: rows.sort_key(entry, alphabet) for id, entry in changed.items() if entry}
        letters = [*filter(None, map(alphabet.initial, sorted({key[:3] for key in keys.values()})))]
        initial = alphabet.key(query.letter)[:3] if query.letter else b""
        ids = sorted((id for id in keys if keys[id].startswith(initial)), key=keys.__getitem__)

        def load(some: list[int]) -> list[OpenEntry]:
            stored = rows.load(session, project_id, some)
            return [_describe(id, changed.get(id) or stored[id].value) for id in some]

        if not text:
            shown = load(ids[(query.page - 1) * PAGE :][:PAGE])
            return OpenEntries(entries=shown, total=len(ids), letters=letters)
        having = set(session.scalars(present.where(EntryRow.search_text.contains(text, autoescape=True))))
        found = [one for one in load([id for id in ids if id in having]) if text in "\n".join(one.lines())]
    found.sort(key=lambda one: text not in one.lines())
    return OpenEntries(entries=found[(query.page - 1) * PAGE :][:PAGE], total=len(found), letters=letters)


def show(access: Access, entry_id: int, page: int) -> EntryWithExamples:
    with access.read() as session:
        shelf, stored = Shelf(session, access), rows.load(session, access.project.id, [entry_id])
        entries = {id: one.value for id, one in stored.items()}
        if not (
            entry := (entries | public.changed(session, access.project.id, shelf.restricted)).get(entry_id)
        ):
            raise NotFound("The lexicon has no such entry.")
        having = select(Occurrence.revision_id).join(UsageRow).where(UsageRow.entry_id == entry_id)
        using = select(Item.id).where(Item.revision_id.in_(having)).order_by(Item.position, Item.id)
        ids = [id for id in session.scalars(using) if id in shelf.ids]
        sentences = shelf.sentences(ids[(page - 1) * LINES :][:LINES])
        analyses = dict(texts.analyses(session, [one.id for one in sentences]))
        wanted = {one.usage for one in rows.usages_of(session, [entry_id])[entry_id]}
    for one in sentences:
        one.hits = [
            word for word, _, usage in usages_in(Sentence.from_json(analyses[one.id])) if usage in wanted
        ]
    return EntryWithExamples(entry=_describe(entry_id, entry), sentences=sentences, total=len(ids))


def _describe(entry_id: int, entry: LexicalEntry) -> OpenEntry:
    """An entry without its notes, its history and the further fields of its dictionary."""
    senses = [
        OpenSense(
            pos=sense.pos,
            glosses=[text for _, text in sense.glosses],
            definitions=[text for _, text in sense.definitions],
        )
        for sense in entry.senses
    ]
    allomorphs = list(entry.allomorphs)
    return OpenEntry(
        id=entry_id, marked=entry.marked, homograph=entry.homograph, allomorphs=allomorphs, senses=senses
    )

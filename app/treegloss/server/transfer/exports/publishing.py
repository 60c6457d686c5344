"""What goes into a file for people to read: no restricted text, and titles, sound and the lexicon."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.formats import Format, Loss
from treegloss.formats.base import ABOUT, DICTIONARIES
from treegloss.formats.dictionaries import write_dictionary
from treegloss.formats.printed.publication import About, Clip, placed
from treegloss.formats.table import PRINTED
from treegloss.formats.writing import Ready
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.usage import Usage, usages_in
from treegloss.server.corpus import restrictions, stories
from treegloss.server.corpus.clips import Clips
from treegloss.server.corpus.tables import Document, Item, Recording, Status
from treegloss.server.lexicon import abbreviations, dictionaries, index, public
from treegloss.server.lexicon import rows as lexicon_rows
from treegloss.server.platform import Access, Permission
from treegloss.server.projects.languages import languages_of
from treegloss.server.transfer.exports.omissions import Kind, Omission
from treegloss.server.transfer.exports.selections import ExportRow
from treegloss.server.transfer.exports.sources import Corpus, Source
from treegloss.tiers.declaration import MAX_TIERS

WithTexts = Literal["used", "whole", "none"]
LEXICON = {"used": "The entries of these sentences", "whole": "The whole lexicon", "none": "None"}
ALONE = "alone"
KEPT = "Take care who gets this file: it has restricted texts"
BEHIND = Loss("The lexicon is still being updated, and may lack entries. Ask again in a moment", (), ())
Files = list[tuple[str, list[ExportRow]]]


class PrintOptions(BaseModel):
    """They count only in the formats for people to read."""

    title: str = Field(default="", max_length=300, description="By default, the text's or the project's")
    tiers: list[str] = Field(
        default=[], max_length=MAX_TIERS, description="The tiers to publish besides those that are shown"
    )
    lexicon: Literal[WithTexts, "alone"] = Field(
        default="used", description="Which entries go with the texts. “alone” is a dictionary with no texts"
    )
    sound: bool = Field(default=True, description="Whether a web site has the recordings")


class Place(NamedTuple):
    """Where a sentence stands in the corpus."""

    document: int
    text: int
    title: str
    number: int

    @property
    def key(self) -> str:
        return f"{self.document}.{self.text}"


class Publisher:
    """Keeps restricted texts out of the files for people to read, and tells of them in all others."""

    def __init__(self, access: Access, source: Source, format: Format, chosen: PrintOptions) -> None:
        self._access, self._source, self._format, self._chosen = access, source, format, chosen
        self.omissions: list[Omission] = []
        self.losses: list[Loss] = []
        self._is_current = isinstance(source, Corpus)
        """A release keeps its own order, and its sentences are counted as they come."""
        self._places: dict[int, Place] = {}
        self._in_corpus: dict[int, int] = {}
        with access.read() as session:
            self._by_document = restrictions.by_document(session, access)
            self._sentences = set[int]().union(*self._by_document.values())
            self._restricted = source.restricted(session, access, self._sentences)

    def screened(self, files: Files) -> Files:
        """The files as they are to be written. In those for people, each text stands in one piece."""
        entries = [entry for _, some in files for entry in some]
        restricted = [entry for entry in entries if entry.sentence_id in self._restricted]
        names = [entry.name for entry in restricted]
        if not self._format.for_print:
            self.losses += [Loss(KEPT, (), tuple(names))] * bool(names)
            return files
        if len(restricted) == len(entries):
            raise UserError("There is nothing to write: all these sentences are of restricted texts.")
        self._in_corpus = self._source.in_corpus(entries)
        self._locate(entries)
        if restricted:
            titles = dict.fromkeys(self._places[entry.item_id].title for entry in restricted)
            self.omissions.append(Omission(Kind.RESTRICTED, names, list(titles)))
        kept = ((name, self._open(some)) for name, some in files)
        return [(name, some) for name, some in kept if some]

    def published(self, entries: Sequence[ExportRow], values: Iterable[Any]) -> tuple[Iterator[Any], About]:
        """One file's sentences in their texts, and all else. That is complete once they have been read."""
        chosen, lexicon = self._chosen, list[LexicalEntry]()
        has_lexicon = chosen.lexicon != "none" and index.has_lexicon(self._access.project)

        def in_texts() -> Iterator[Any]:
            used = set[Usage]()
            for entry, value in zip(entries, values, strict=True):
                place = self._places[entry.item_id]
                used.update(usage for _, _, usage in (usages_in(value.confirmed()) if has_lexicon else ()))
                yield placed(value, place.key, place.title, place.number)
            lexicon.extend(self._entries(used) if has_lexicon else ())

        titles = {self._places[entry.item_id][:3] for entry in entries}
        title = titles.pop()[2] if len(titles) == 1 else self._access.project.name
        with self._access.read() as session:
            about = _about(session, self._access, chosen, title)
        return in_texts(), about._replace(entries=lexicon, sound=self._sound(entries))

    def _locate(self, entries: Sequence[ExportRow]) -> None:
        """Find each row's text. One that has been purged is in its document's."""
        known, wanted = dict[int, Place](), set(self._in_corpus.values())
        with self._access.read() as session:
            homes = select(Item.id, Item.document_id).filter_by(project_id=self._access.project.id)
            for document_id in {home for id, home in session.execute(homes) if id in wanted}:
                known |= _places(session, self._access, session.get_one(Document, document_id))
        for entry in entries:
            name = PurePosixPath(self._source.documents[entry.document_id].name).stem
            place = known.get(self._in_corpus.get(entry.item_id, 0)) or Place(0, entry.document_id, name, 0)
            self._places[entry.item_id] = place if self._is_current else place._replace(number=0)

    def _open(self, entries: Sequence[ExportRow]) -> list[ExportRow]:
        """The rows that are not restricted, text by text."""
        found = defaultdict(list)
        for entry in entries:
            if entry.sentence_id not in self._restricted:
                found[self._is_current and self._places[entry.item_id].key].append(entry)
        return [entry for some in found.values() for entry in some]

    def _entries(self, used: set[Usage]) -> list[LexicalEntry]:
        with self._access.read() as session:
            entries, withheld = public.listed(session, self._access.project.id, self._sentences)
            if index.is_behind(session, self._access.project.id) and BEHIND not in self.losses:
                self.losses.append(BEHIND)
        if self._chosen.lexicon == "whole":
            if withheld and (omission := Omission(Kind.ENTRIES, withheld)) not in self.omissions:
                self.omissions.append(omission)
            return entries
        links = map(Linker(dict(enumerate(entries))).link, used)
        return [entries[at] for at in sorted({link[0] for link in links if link})]

    def _sound(self, entries: Sequence[ExportRow]) -> Callable[[str, Any], Clip | None]:
        published = {self._in_corpus.get(entry.item_id, 0) for entry in entries}
        clips = Clips(self._access.db, published, self._by_document)
        recorded = select(Document).join(Recording).where(Document.project_id == self._access.project.id)
        documents = {one.id: one for one in self._access.db.scalars(recorded)} if self._chosen.sound else {}

        def clip(text: str, sentence: Any) -> Clip | None:
            if not (document := documents.get(int(text.partition(".")[0]))):
                return None
            with self._access.read() as session:
                return clips.of_analysis(session, document, sentence.to_json())

        return clip


class PrintedLexicon(Ready):
    """The lexicon alone, as a dictionary for people to read."""

    def __init__(self, access: Access, name: str, chosen: PrintOptions) -> None:
        self.format = dictionary_format(access, name)
        with access.read(Permission.EXPORT) as session:
            restricted = restrictions.sentences(session, access)
            self._entries, withheld = public.listed(session, access.project.id, restricted)
            behind = [BEHIND] if index.is_behind(session, access.project.id) else []
            self._header = dictionaries.header(session, access.project, self.format.name)
            self._header[ABOUT] = _about(session, access, chosen, access.project.name)
        if not self._entries:
            raise UserError("There is nothing to write: the lexicon has no entry that may be published.")
        self.count = len(self._entries)
        self.losses = [Loss(what, (), ()) for what in self.format.omissions(self._entries, self._header)]
        self.losses += behind
        self.omissions = [Omission(Kind.ENTRIES, withheld)] if withheld else []

    def chunks(self) -> Iterator[bytes]:
        yield write_dictionary(self._entries, self.format.name, self._header)

    def close(self) -> None:
        pass


def dictionary_formats() -> list[Format]:
    return [format for format in PRINTED if format.kind == DICTIONARIES]


def dictionary_format(access: Access, name: str) -> Format:
    if not index.has_lexicon(access.project):
        raise UserError("Only a glossing project has a lexicon.")
    formats = {format.name: format for format in dictionary_formats()}
    if name not in formats:
        raise UserError(
            f"The lexicon alone is written as {', '.join(formats)}. "
            "Its data formats are under Lexicon → Import and download."
        )
    return formats[name]


def _about(session: Session, access: Access, chosen: PrintOptions, title: str) -> About:
    return About(
        chosen.title.strip() or title,
        languages_of(access.project),
        alphabet=lexicon_rows.alphabet(session, access.project.id),
        abbreviations=abbreviations.meanings(access.project) if index.has_lexicon(access.project) else {},
        asked=chosen.tiers,
        has_word_list=False,
    )


def _places(session: Session, access: Access, document: Document) -> dict[int, Place]:
    """Those of its sentences. A former one is where its successor is, or else with those of its values."""
    known: dict[int, Place] = {}
    for ids in stories.in_document(session, access, document):
        title = stories.heading(session, ids[0])
        known |= {id: Place(document.id, ids[0], title, number) for number, id in enumerate(ids, 1)}
    former = select(Item.id, Item.replaced_by).filter_by(document_id=document.id, status=Status.REPLACED)
    successors = session.execute(former.order_by(Item.id.desc())).all()
    known.update((id, known[successor]) for id, successor in successors if successor in known)
    for ids in stories.with_former(session, access, document) if successors else ():
        place = next(filter(None, map(known.get, ids)), None)
        place = place or Place(document.id, ids[0], stories.heading(session, ids[0]), 0)
        known |= {id: place for id in ids if id not in known}
    return known

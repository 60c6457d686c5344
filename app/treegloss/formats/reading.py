"""The corpus reader: from a file, a folder or an archive to checked trees or glossed sentences."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from treegloss.formats import foreign, table
from treegloss.formats.base import (
    MAX_SENTENCE_PARTS,
    MAX_SENTENCE_TOKENS,
    MAX_TOKEN_LENGTH,
    TREES,
    Format,
    FormatError,
    Header,
    Malformed,
    Warn,
)
from treegloss.formats.glosses import eaf
from treegloss.formats.glosses.eaf import segments
from treegloss.formats.io.markup import root_name
from treegloss.formats.io.packs import Data, Pack, whole
from treegloss.formats.io.questions import Question
from treegloss.formats.io.source import Field, Notes, Source
from treegloss.formats.verbatim.edition import Original
from treegloss.glosses.scheme.leipzig import KINDS, problems
from treegloss.glosses.sentence import InvalidSentence, Sentence
from treegloss.tiers.languages import Languages
from treegloss.trees import flaws
from treegloss.trees.tree import InvalidTree, Tree
from treegloss.wording import counted

_ABOUT = re.compile(r"(?i)(?:readme|licen[cs]e|copying|changelog|changes|citation)\b[^/]*$")
_NO_DATA = "A file that has no sentences in a known format was left out."
_DICTIONARY = "A dictionary was left out. It belongs in a glossing project's lexicon."


def _check_size(tokens: Sequence[str], offset: int) -> None:
    if len(tokens) > MAX_SENTENCE_TOKENS:
        raise Malformed(
            offset, f"The sentence is over the limit of {MAX_SENTENCE_TOKENS:,} tokens. Split it up."
        )
    if max(map(len, tokens), default=0) > MAX_TOKEN_LENGTH:
        raise Malformed(offset, f"A token has over {MAX_TOKEN_LENGTH:,} characters. Split it up.")


def _admit_tree(tree: Tree, offset: int, warn: Warn) -> bool:
    """Whether a tree has tokens. One with a flaw is kept as it is, with a warning."""
    _check_size(tree.words, offset)
    if len(tree.nodes) + len(tree.gaps) + len(tree.secondary) > MAX_SENTENCE_PARTS:
        raise Malformed(offset, f"The tree has over {MAX_SENTENCE_PARTS:,} parts. Split it up.")
    for kind in dict.fromkeys(flaw.kind for flaw in flaws.flaws(tree)):
        warn(offset, flaws.KINDS[kind])
    return bool(tree.tokens)


def _admit_glossed(sentence: Sentence, offset: int, warn: Warn) -> bool:
    """Whether a sentence has content. One that breaks the Leipzig rules is kept, with a warning."""
    _check_size(sentence.forms, offset)
    if sum(len(word.morphemes) for word in sentence.words) > MAX_SENTENCE_PARTS:
        raise Malformed(offset, f"The sentence has over {MAX_SENTENCE_PARTS:,} morphemes. Split it up.")
    if sentence.empty:
        return False
    for kind in dict.fromkeys(problem.kind for problem in problems(sentence)):
        warn(offset, KINDS[kind])
    return True


class Reading:
    """A corpus reader: it yields the sentences of some files, and raises ``FormatError`` at any fault.

    ``data`` is bytes, text, an open binary file, the path of a file or folder, or a list of pairs of a name
    and one of those. A file of another ``kind`` is refused; with None, any will do. ``mapping`` overrides the
    roles of fields. ``progress`` runs from 0 to 1, and ``warnings`` and ``header`` are complete at the end.
    """

    def __init__(
        self,
        data: Data,
        name: str,
        format: str | None = None,
        kind: str | None = TREES,
        mapping: Mapping[str, str] | None = None,
    ) -> None:
        self.name = self.file = name
        self.progress = 0.0
        self.header: Header = {}
        self.headers: dict[str, Header] = {}
        self.dictionaries: dict[str, None] | None = None
        """If it is set to a dict, it gets the names of those among the files, which then cause no warning."""
        self._chosen = table.named(format, kind) if format else None
        self._notes = Notes(mapping, bool(format))
        self._pack = Pack(data, name)
        self._has_begun = self._has_marks = False
        self._first: Source | None = None
        self._suffix = ""
        self.finished: dict[str, tuple[Format, dict[str, str]]] = {}
        """The files that have been read to their end, each with its format and the roles of its fields."""
        self.counts: Counter[str] = Counter()
        """How many sentences each file has given."""
        self._datasets: dict[str, Source] = {}
        self.files = self._without_companions() if self._pack.is_set else list(self._pack.members)
        self.format = self.file_format = self._recognise(kind)
        self.kind = self.format.kind
        """The kind of the values that it yields."""

    def expect(self, languages: Languages) -> None:
        """From the next file on, tokenise by these, and keep other languages off the Gloss line."""
        self._notes.languages = languages

    def repeat(self, roles: Mapping[str, str]) -> None:
        """Give the fields the roles that they had in an earlier reading, for ``located``."""
        self._notes.choices = dict(roles)

    @property
    def is_set(self) -> bool:
        return self._pack.is_set

    def members(self) -> Iterator[tuple[str, Callable[[], bytes]]]:
        """All the files, read or not, each with a function that loads it."""
        return ((name, partial(self._data, name)) for name in self._pack.members)

    def _data(self, file: str) -> bytes:
        return self._source(file).data

    def original(self, file: str) -> Original:
        """One of those in ``finished``, as it came."""
        format, roles = self.finished[file]
        if source := self._datasets.get(file):
            return Original(*whole(source, self._pack, True), format.name, roles)
        return Original(PurePosixPath(file).name, self._data(file), format.name, roles)

    @property
    def warnings(self) -> list[str]:
        return [*self.questions, *self._notes.warnings]

    @property
    def questions(self) -> dict[str, Question]:
        """The doubts about roles so far, each under a message that says what to put in ``mapping``."""
        return self._notes.questions

    @property
    def mapping(self) -> list[Field]:
        """The tiers, markers, columns and options, with their roles. It is there even if reading fails."""
        if not self._has_begun:
            try:
                next(iter(self), None)
            except FormatError:
                if not self._notes.fields:
                    raise
        return list(self._notes.fields.values())

    def _source(self, name: str) -> Source:
        return Source(self._pack.members[name].load(), name, self._notes, self._pack)

    def _without_companions(self) -> list[str]:
        """The files to read. Of a dataset, such as CLDF's, that is only the one that describes it."""
        owners = [format for format in table.GLOSS_FORMATS.values() if format.owns_folder]
        described = (name for name in self._pack.members if name.lower().endswith(".json"))
        kept = [name for name in described if any(f.recognises(self._source(name)) for f in owners)]
        folders = tuple("".join(name.rpartition("/")[:2]) for name in kept)
        return [name for name in self._pack.members if name in kept or not name.startswith(folders)]

    @property
    def empty_segments(self) -> int:
        """How many the ELAN files have that were read so far."""
        return sum(len(segments.kept(header.get(eaf.NAME, {}))) for header in self.headers.values())

    def _recognise(self, kind: str | None) -> Format:
        if not self._pack.is_set:
            self._first = self._source(self.files[0])
            table.refuse_dictionary(self._first, kind)
            if self._chosen and not (self._first.is_text or self._chosen.binary):
                table.recognise(self._first, None)  # No choice of a format helps with a Word document.
            return self._chosen or table.recognise(self._first, kind)
        plain = dictionary = None
        has_sentences = False
        for name in (name for name in self.files if not _ABOUT.match(PurePosixPath(name).name)):
            source = self._source(name)
            if table.is_only_dictionary(source):
                dictionary = dictionary or source
                continue
            if format := table.identify(source, kind):
                self._has_marks, self._suffix = True, PurePosixPath(name).suffix
                return self._chosen or table.of_kind(format, kind, name)
            if not has_sentences:
                has_sentences = self._is_plain(source)
                plain = source if has_sentences or not plain else plain
        if dictionary:
            table.refuse_dictionary(dictionary, kind)
        if plain is None:
            raise FormatError("There is no file with sentences in it.", self.name)
        return self._chosen or table.recognise(plain, kind)

    def _is_plain(self, source: Source) -> bool:
        """Whether a file with no marks is sentences. If the format was named, less evidence will do."""
        if self._chosen:
            return source.is_text and not (foreign.declared(source) or foreign.other_xml(source))
        return source.is_text and not table.refusal(source)

    def _format_of(self, source: Source) -> Format | None:
        """A file's format. Among files with marks, one without is left out, unless named like them."""
        if not self._pack.is_set:
            return self.format
        path = PurePosixPath(source.name)
        if _ABOUT.match(path.name) or table.is_only_dictionary(source):
            return None
        if not self._has_marks:
            return self.format if self._is_plain(source) else None
        if format := table.identify(source, self.format.kind):
            return self._chosen or table.of_kind(format, self.format.kind, source.name)
        is_other = root_name(source) or foreign.declared(source)
        return self.format if path.suffix == self._suffix and not is_other else None

    def located(self) -> Iterator[tuple[Source, int, Any]]:
        """The sentences as the readers give them, unchecked, each with its file and place."""
        notes, members = self._notes, self._pack.members
        self._has_begun = True
        notes.counts.clear()
        total, done = sum(members[name].size for name in self.files) or 1, 0
        for name in self.files:
            source, self._first, self.file = self._first or self._source(name), None, name
            try:
                if (format := self._format_of(source)) is None:
                    self._pass_over(source)
                self.file_format = format or self.file_format
                for place, value in format.read(source) if format else ():
                    current = source.current or source
                    self.progress = (done + members[name].size * current.fraction(place)) / total
                    self._note_header(source)
                    yield current, place, value
            except Malformed as error:
                raise (source.current or source).error(error.offset, str(error)) from None
            self._note_header(source)
            if format:
                self.finished[name] = format, source.roles
                self._datasets |= {name: source} if format.owns_folder else {}
            done += members[name].size

    def _pass_over(self, source: Source) -> None:
        if not table.is_only_dictionary(source):
            is_about = _ABOUT.match(PurePosixPath(source.name).name)
            cause = "" if is_about else table.refusal(source, self.format.kind)
            source.warn(-1, f"A file was left out. {cause}" if cause else _NO_DATA)
        elif self.dictionaries is None:
            source.warn(-1, _DICTIONARY)
        else:
            self.dictionaries[source.name] = None

    def _note_header(self, source: Source) -> None:
        if source.header:
            self.headers[source.name] = source.header
            if next(iter(self.headers)) == source.name:
                self.header.update(source.header)

    def __iter__(self) -> Iterator[Any]:
        admit: Any = _admit_tree if self.kind == TREES else _admit_glossed
        ids: set[tuple[str, str]] = set()
        whole = Source("", self.name, self._notes)
        sentences = self.located()
        self.counts.clear()
        try:
            for source, place, value in sentences:
                try:
                    if not admit(value, place, source.warn):
                        source.warn(place, "An entry with no words was left out.")
                        continue
                    value.check()
                except (Malformed, InvalidTree, InvalidSentence) as error:
                    raise source.error(place, str(error)) from None
                # Each text of a file may number its sentences from 1, and each annotator has a version.
                id = value.id, next((text for name, text in value.meta if name in ("title", "annotator")), "")
                if value.id and id in ids:
                    source.warn(place, "A sentence has the same id as an earlier one.")
                if not ids and not self._pack.is_set:
                    self._notes.check_choices(self.format.title, self.name)
                ids.add(id)
                self.counts[self.file] += 1
                yield value
        except (InvalidTree, InvalidSentence) as error:
            raise FormatError(str(error), self.file) from None
        self._notes.check_choices(self.format.title, self.name)
        if not ids:
            empty = self.empty_segments
            only = f" yet, but {counted(empty, 'empty segment')} to transcribe" if empty else ""
            whole.warn(-1, f"The file has no sentences{only}.")
        self.progress = 1.0


def read_file(
    path: Path | str,
    format: str | None = None,
    kind: str | None = TREES,
    mapping: Mapping[str, str] | None = None,
) -> Reading:
    """A reader of a file, a folder or an archive."""
    return Reading(Path(path), Path(path).as_posix(), format, kind, mapping)

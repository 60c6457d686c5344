"""From a file, a folder or an archive to a dictionary's checked entries."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from treegloss.formats import foreign, table
from treegloss.formats.base import DICTIONARIES, Format, FormatError, Header, IsDictionary, Malformed
from treegloss.formats.dictionaries import cldf, originals, wordlist
from treegloss.formats.dictionaries.fields import (
    GLOSS_LANGUAGE,
    MAX_CELL,
    MAX_ENTRIES,
    MAX_FIELDS,
    OBJECT_LANGUAGE,
    chosen_language,
)
from treegloss.formats.io.csvw import is_metadata
from treegloss.formats.io.markup import root_name
from treegloss.formats.io.packs import Data, Pack, whole
from treegloss.formats.io.source import Notes, Source
from treegloss.formats.reading import Reading
from treegloss.glosses.dictionary import LexicalEntry


class Dictionary(NamedTuple):
    entries: list[LexicalEntry]
    header: Header
    """What the file says outside its entries, as JSON. Its own format needs that to come back whole."""
    warnings: list[str]
    format: str
    """A name in ``DICTIONARY_FORMATS``."""


def _sources(pack: Pack, notes: Notes) -> Iterator[Source]:
    return (Source(member.load(), name, notes, pack) for name, member in pack.members.items())


def is_dictionary(data: Data, name: str) -> bool:
    """Whether some files hold a dictionary, and no texts or trees. A word list has no marks to know it by."""
    try:
        Reading(data, name, kind=None)
    except FormatError as error:
        return isinstance(error, IsDictionary)
    return False


def lone_word_list(data: Data, name: str) -> Source | None:
    """The one file, if it is more likely a word list than a text."""
    pack = Pack(data, name)
    if len(pack.members) != 1:
        return None
    source = next(_sources(pack, Notes(None, False)))
    other = table.identify(source, None)
    is_table = other.is_unmarked or not other.analysed if other else source.is_text
    return source if is_table and wordlist.is_word_list(source) else None


def _find(pack: Pack, notes: Notes, chosen: Format | None) -> tuple[Source, Format]:
    found = [
        (source, format) for source in _sources(pack, notes) if (format := table.dictionary_format(source))
    ]
    # The metadata of a dataset speak for its tables.
    found = [pair for pair in found if is_metadata(pair[0])] or found
    if len(found) > 1:
        names = ", ".join(source.name.rpartition("/")[2] for source, _ in found[:5])
        raise FormatError(f"There are several dictionaries in it ({names}). Give one at a time.", pack.name)
    if found:
        if chosen and chosen is not found[0][1]:
            raise FormatError(f"This is {found[0][1].title}, not {chosen.title}.", found[0][0].name)
        return found[0]
    titles = ", ".join(format.title for format in table.DICTIONARY_FORMATS.values())
    if len(pack.members) != 1:
        raise FormatError(f"There is no dictionary in it. Give one in {titles}.", pack.name)
    source = next(_sources(pack, notes))
    if not source.data.strip():
        raise FormatError(f"The file is empty. Give a dictionary in {titles}.", source.name)
    if chosen and not root_name(source):
        return source, chosen
    if (other := table.identify(source, None)) and not other.is_unmarked and other.analysed:
        table.of_kind(other, DICTIONARIES, source.name)
    if seems := foreign.declared(source) or foreign.other_xml(source):
        raise FormatError(f"This looks like {seems.what}. Give a dictionary in {titles}.", source.name)
    return source, wordlist.FORMAT


def _check(entry: LexicalEntry, place: int) -> None:
    if len(entry.senses) + len(entry.allomorphs) > MAX_FIELDS:
        raise Malformed(place, f"The entry has over {MAX_FIELDS:,} senses and allomorphs. Split it up.")
    labels = (text for sense in entry.senses for text in (sense.pos, *dict(sense.glosses).values()))
    if max(map(len, (*entry.forms, entry.morph_type, *labels))) > MAX_CELL:
        raise Malformed(
            place, f"A form, gloss or part of speech has over {MAX_CELL:,} characters. Shorten it."
        )


def _main_first(entries: Sequence[LexicalEntry], header: Header) -> list[LexicalEntry]:
    """The entries, with their texts in the language that the file uses most first."""
    senses = [sense for entry in entries for sense in entry.senses]
    counts = Counter(code for sense in senses for code, _ in sense.glosses or sense.definitions if code)
    if counts:
        header[GLOSS_LANGUAGE] = counts.most_common(1)[0][0]
    if len(counts) < 2:
        return list(entries)

    def ordered(texts: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        return tuple(sorted(texts, key=lambda text: text[0] != header[GLOSS_LANGUAGE]))

    return [
        entry._replace(
            senses=tuple(
                s._replace(glosses=ordered(s.glosses), definitions=ordered(s.definitions))
                for s in entry.senses
            )
        )
        for entry in entries
    ]


def read_dictionary(
    data: Data,
    name: str,
    format: str | None = None,
    mapping: Mapping[str, str] | None = None,
    keeps: bool = False,
) -> Dictionary:
    """All the entries of a dictionary or a word list. It raises ``FormatError`` at any fault.

    ``data`` is what ``Reading`` takes. Texts that are beside the dictionary are passed over. If it ``keeps``
    the file, in the header, the entries go back to their own format in its layout.
    """
    notes = Notes(mapping, bool(format))
    source, found = _find(
        pack := Pack(data, name), notes, table.named(format, DICTIONARIES) if format else None
    )
    entries: list[LexicalEntry] = []
    try:
        for place, entry in found.read(source):
            _check(entry, place)
            entries.append(entry)
            if len(entries) > MAX_ENTRIES:
                raise Malformed(place, f"The dictionary has over {MAX_ENTRIES:,} entries. Split it up.")
    except Malformed as error:
        raise (source.current or source).error(error.offset, str(error)) from None
    if language := chosen_language(source, OBJECT_LANGUAGE, source.header.get(OBJECT_LANGUAGE, "")):
        source.header[OBJECT_LANGUAGE] = language
    notes.check_choices(found.title, name)
    if not entries:
        source.warn(-1, "The file has no entries.")
    entries = _main_first(entries, source.header)
    if keeps:
        source.header |= originals.kept(*whole(source, pack, found is cldf.FORMAT), found.name, entries)
    return Dictionary(entries, source.header, notes.warnings, found.name)

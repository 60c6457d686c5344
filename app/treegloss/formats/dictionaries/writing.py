"""Writing a dictionary, and finding what a format loses by reading it back."""

from collections.abc import Collection, Iterator

from treegloss.formats import table
from treegloss.formats.base import DICTIONARIES, Header
from treegloss.formats.dictionaries import cldf, fields, lift, originals, wordlist
from treegloss.formats.dictionaries.cldf import revising as cldf_revising
from treegloss.formats.dictionaries.lift import revising as lift_revising
from treegloss.formats.dictionaries.reading import read_dictionary
from treegloss.formats.io.packs import encoded
from treegloss.formats.io.source import Source
from treegloss.formats.trees.losses import listed
from treegloss.glosses.dictionary import LexicalEntry


def write_dictionary(entries: Collection[LexicalEntry], format: str, header: Header | None = None) -> bytes:
    """A file in one of ``DICTIONARY_FORMATS``.

    ``header`` is that of the file that the entries came from, in any format. For entries that were made here,
    it should have ``OBJECT_LANGUAGE`` and ``GLOSS_LANGUAGE``.
    """
    header, write = header or {}, table.named(format, DICTIONARIES).write
    assert write

    def written(values: Collection[LexicalEntry]) -> bytes:
        return b"".join(encoded(write(values, header)))

    if not (original := originals.original_of(header, format)):
        return written(entries)
    if originals.is_unedited(entries, header, format):
        return original.data
    source = Source(original.data, original.name)
    if format == wordlist.FORMAT.name:
        return wordlist.revised(source, entries) or written(entries)
    data = written(entries)
    if format == lift.FORMAT.name:
        return lift_revising.relaid(source, data) or data
    if format == cldf.FORMAT.name:
        unedited = written(read_dictionary(original.data, original.name, format).entries)
        return cldf_revising.relaid(original.data, unedited, data) or data
    return data  # The entries of MDF carry their own lines.


def _facts(entry: LexicalEntry) -> Iterator[tuple[str, str]]:
    """All that an entry says, each with the name of its field."""
    yield "homograph number", str(entry.homograph or "")
    yield "morph type", "" if entry.morph_type == fields.usual_type(entry.headword) else entry.morph_type
    yield from (("allomorph", form) for form in entry.allomorphs)
    yield fields.NOTE, entry.note
    further = fields.further(entry.extra)
    for sense in entry.senses:
        yield "part of speech", sense.pos
        yield from (("gloss", text) for _, text in sense.glosses)
        yield from (("definition", text) for _, text in sense.definitions)
        yield from (("reversal", text) for _, text in sense.reversals)
        further += fields.further(sense.extra)
    yield from ((name, part) for name, text in further for part in text.split(fields.JOINT))


def _plain(name: str, text: str) -> tuple[str, str]:
    """A fact, however a format spells the field's name and wraps its lines."""
    return "".join(filter(str.isalnum, name.lower())), " ".join(text.split())


def dictionary_losses(entries: Collection[LexicalEntry], written: bytes, format: str) -> list[str]:
    """A sentence for each field that does not come back from what ``write_dictionary`` gave."""
    back: dict[str, set[tuple[str, str]]] = {}
    for entry in read_dictionary(written, "the output", format).entries:
        back.setdefault(entry.headword, set()).update(_plain(*fact) for fact in _facts(entry))
    caution = table.named(format, DICTIONARIES).caution
    lost: dict[str, list[str]] = {}
    for entry in entries:
        if (found := back.get(entry.headword)) is None:
            names = ["headword"]
        else:
            names = [name for name, text in _facts(entry) if text and _plain(name, text) not in found]
        for what in dict.fromkeys([*(f"“{name}” is left out or changed" for name in names), caution(entry)]):
            lost.setdefault(what, []).append(entry.marked)
    return [
        f"{what}, in {len(where):,} {'entry' if len(where) == 1 else 'entries'}: {listed(where)}"
        for what, where in lost.items()
        if what
    ]

"""Writing a dictionary, and finding what a format loses by reading it back."""

from collections.abc import Collection, Iterator

from treegloss.formats import table
from treegloss.formats.base import DICTIONARIES, Header
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.reading import read_dictionary
from treegloss.formats.io.packs import encoded
from treegloss.formats.trees.losses import listed
from treegloss.glosses.dictionary import LexicalEntry


def write_dictionary(entries: Collection[LexicalEntry], format: str, header: Header | None = None) -> bytes:
    """A file in one of ``DICTIONARY_FORMATS``.

    ``header`` is that of the file that the entries came from, in any format. For entries that were made here,
    it should have ``OBJECT_LANGUAGE`` and ``GLOSS_LANGUAGE``.
    """
    write = table.named(format, DICTIONARIES).write
    assert write
    return b"".join(encoded(write(entries, header or {})))


def _facts(entry: LexicalEntry) -> Iterator[tuple[str, str]]:
    """All that an entry says, each with the name of its field."""
    yield from (("homograph number", str(entry.homograph or "")), ("morph type", entry.morph_type))
    yield from (("allomorph", form) for form in entry.allomorphs)
    yield fields.NOTE, entry.note
    further = fields.further(entry.extra)
    for sense in entry.senses:
        yield "part of speech", sense.pos
        yield from ((f"gloss ({code})", text) for code, text in sense.glosses)
        yield from ((f"definition ({code})", text) for code, text in sense.definitions)
        yield from ((f"reversal ({code})", text) for code, text in sense.reversals)
        further += fields.further(sense.extra)
    yield from ((name, part) for name, text in further for part in text.split(fields.JOINT))


def dictionary_losses(
    entries: Collection[LexicalEntry], written: bytes, format: str, header: Header | None = None
) -> list[str]:
    """A sentence for each field that does not come back from what ``write_dictionary`` gave."""
    language = fields.gloss_language(header or {})
    back: dict[str, set[tuple[str, str]]] = {}
    for entry in read_dictionary(written, "the output", format).entries:
        facts = _facts(fields.in_languages(entry, language))
        back.setdefault(entry.headword, set()).update((name, " ".join(text.split())) for name, text in facts)
    lost: dict[str, dict[int, str]] = {}
    for number, entry in enumerate(entries):
        found = back.get(entry.headword)
        if found is None:
            lost.setdefault("headword", {})[number] = entry.marked
            continue
        for name, text in _facts(fields.in_languages(entry, language)):
            if (
                text
                and (name, " ".join(text.split())) not in found
                and (name, text) != ("morph type", "stem")
            ):
                lost.setdefault(name, {})[number] = entry.marked
    return [
        f"“{name}” is left out or changed, in {len(where):,} {'entry' if len(where) == 1 else 'entries'}: "
        + listed(list(where.values()))
        for name, where in lost.items()
    ]

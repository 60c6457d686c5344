"""Reading glossed text where trees are wanted: as sentences to annotate, with their glosses as tiers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from treegloss.combining.leaves import LEAVES, WORDS, leaves
from treegloss.formats import table
from treegloss.formats.base import GLOSSES, NOTES, STYLE, TREES, Format, Header, OtherKind
from treegloss.formats.io.packs import Data
from treegloss.formats.io.source import Source
from treegloss.formats.plain.sentences import XLSX_FORMAT
from treegloss.formats.reading import Reading

OPTION = "leaves"


class GlossedLeaves(Reading):
    """A reader of glossed files that yields trees without phrases. Its option ``leaves`` says of what."""

    def __init__(
        self, data: Data, name: str, format: str | None, mapping: Mapping[str, str] | None, usual: str
    ) -> None:
        super().__init__(data, name, format, GLOSSES, mapping)
        self.leaves = Source("", name, self._notes).option(OPTION, usual, LEAVES)
        self.kind = TREES

    def located(self) -> Iterator[tuple[Source, int, Any]]:
        for source, place, sentence in super().located():
            if sentence.has_guesses:
                source.warn(place, "Values marked as guesses were left out.")
            tree = leaves(sentence, self.leaves)
            yield source, place, tree._replace(meta=tuple(p for p in tree.meta if p[0] not in NOTES))

    def _note_header(self, source: Source) -> None:
        """No format of trees can hold a glossed file's header."""
        self.header[STYLE] = {OPTION: self.leaves}
        self.headers[source.name] = self.header


def chosen_leaves(header: Header | None) -> str:
    """What the leaves were of the reading that had this header."""
    style = (header or {}).get(STYLE)
    return next((kind for kind in LEAVES if isinstance(style, dict) and style.get(OPTION) == kind), WORDS)


def is_glossed(format: str) -> bool:
    return format in table.GLOSS_FORMATS


def glossed_formats() -> list[Format]:
    """The formats that a treebank reads besides its own."""
    read = (format for format in table.GLOSS_FORMATS.values() if format.analysed)
    return [format._replace(title=f"Glossed text: {format.title}", write=None) for format in read]


def for_treebank(
    data: Data,
    name: str,
    format: str | None = None,
    mapping: Mapping[str, str] | None = None,
    usual: str = WORDS,
) -> Reading:
    """A reader of trees, of sentences, or of glossed text. ``usual`` are the leaves if none are chosen."""
    if format and not is_glossed(format.lower()):
        return Reading(data, name, format, TREES, mapping)
    if not format:
        with suppress(OtherKind):
            reading = Reading(data, name, None, TREES, mapping)
            # Any workbook passes for a list of sentences.
            if reading.format is not XLSX_FORMAT or not Reading(data, name, None, None).format.analysed:
                return reading
    return GlossedLeaves(data, name, format, mapping, usual)

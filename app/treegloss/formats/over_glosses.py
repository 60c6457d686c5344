"""Reading glossed text where trees are wanted: as sentences to annotate, with their glosses as tiers."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from treegloss.combining.leaves import LEAVES, WORDS, leaves, redeclared
from treegloss.errors import UserError
from treegloss.formats import table
from treegloss.formats.base import GLOSSES, NOTES, STYLE, TREES, Format, Header, OtherKind, with_language
from treegloss.formats.glosses import eaf
from treegloss.formats.io.packs import Data
from treegloss.formats.io.source import Source
from treegloss.formats.plain.sentences import XLSX_FORMAT
from treegloss.formats.reading import Reading
from treegloss.tiers.declaration import Tier
from treegloss.tiers.stored import tiers_in

OPTION = "leaves"
DECLARED = "declared"
"""The part of a header that has the declarations of the glossing project from which the sentences come."""


class GlossedLeaves(Reading):
    """A reader of glossed files that yields trees without phrases. Its option ``leaves`` says of what."""

    def __init__(
        self, data: Data, name: str, format: str | None, mapping: Mapping[str, str] | None, usual: str
    ) -> None:
        super().__init__(data, name, format, GLOSSES, mapping)
        self.leaves = Source("", name, self._notes).option(OPTION, usual, LEAVES)
        self.kind = TREES
        self._declared: dict[tuple[str, str], Tier] = {}

    def declaration(self, tier: Tier) -> Tier:
        """A tier of the trees that have been read, with the title, level and list of the glossed text."""
        return redeclared(tier, self._declared, self.leaves)

    def located(self) -> Iterator[tuple[Source, int, Any]]:
        for source, place, sentence in super().located():
            self._declared.update(_sound(source.header.pop(DECLARED, ())))
            for tier in tiers_in([sentence.to_json(compact=True)]):
                if tier.key not in self._declared:
                    self._declared[tier.key] = with_language(source.header, tier)
            if sentence.has_guesses:
                source.warn(place, "Values marked as guesses were left out.")
            tree = leaves(sentence, self.leaves)
            yield source, place, tree._replace(meta=tuple(p for p in tree.meta if p[0] not in NOTES))

    def _note_header(self, source: Source) -> None:
        """No format of trees can hold a glossed file's header, so only ELAN's empty segments are kept."""
        self.header[STYLE] = {OPTION: self.leaves}
        empty = source.header.get(eaf.NAME, {}).get("segments")
        self.headers[source.name] = self.header | ({eaf.NAME: {"segments": empty}} if empty else {})


def _sound(declared: Any) -> dict[tuple[str, str], Tier]:
    """A header may hold anything."""
    with suppress(UserError, TypeError, ValueError, AttributeError):
        if declared:
            given = TypeAdapter(list[Tier]).validate_python([*map(Tier.from_json, declared)])
            return {tier.key: tier.checked() for tier in given}
    return {}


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

"""The tiers in analyses as they are stored. Reading the JSON is many times quicker than making values."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from treegloss.tiers.cells import Cell, cells_in
from treegloss.tiers.declaration import Holder, Tier
from treegloss.tiers.naming import found_in, translation_name

_LISTS: dict[str, tuple[Holder, str]] = {
    "tokens": ("word", "t"),
    "nodes": ("node", "n"),
    "gaps": ("word", "g"),
    "words": ("word", "w"),
}
_FLEX_TEXT, _FLEX_ITEM = "_flextext_text", re.compile(r'"=":"keep:([^"\\]+)"')
"""Where a sentence from FLEx remembers the items of its text, and the name of one there."""


def sentence_cells(analysis: Mapping[str, Any]) -> Iterator[Cell]:
    lines = [(translation_name(language), text) for language, text in analysis.get("translations", ())]
    lines += [("note", note) for note in analysis.get("notes", ())]
    yield from cells_in((*lines, *analysis.get("tiers", ())), "sentence", "")
    yield from cells_in(analysis.get("meta") or (), "sentence", "", is_metadata=True)


def cells(analysis: Mapping[str, Any]) -> Iterator[Cell]:
    """Those of a tree or of a glossed sentence."""
    yield from sentence_cells(analysis)
    for key, (holder, letter) in _LISTS.items():
        for number, part in enumerate(analysis.get(key, ())):
            if pairs := part.get("extra"):
                yield from cells_in(pairs, holder, f"{letter}{part.get('id', number)}")
            for at, morpheme in enumerate(part.get("morphemes", ())):
                if pairs := morpheme.get("extra"):
                    yield from cells_in(pairs, "morpheme", f"w{number}.{at}")


def tiers_in(analyses: Iterable[Mapping[str, Any]]) -> list[Tier]:
    """The first declarations of their tiers. One that only some repeat is there twice."""
    return list({tier: None for analysis in analyses for tier in _declarations(analysis)})


def _declarations(analysis: Mapping[str, Any]) -> Iterator[Tier]:
    of_text = _FLEX_ITEM.findall(dict(analysis.get("meta") or ()).get(_FLEX_TEXT, ""))
    for tier in found_in(cells(analysis)):
        yield tier._replace(level="text") if tier.is_metadata and tier.name in of_text else tier

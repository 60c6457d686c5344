"""A project's declared tiers in the search: as fields, as things to count by, and by their titles."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

import numpy as np

from treegloss.search.conditions import OF, TIER, Is, Pattern
from treegloss.search.quoting import quoted
from treegloss.search.table import Array, Table
from treegloss.search.values import Field, Searchable
from treegloss.tiers.cells import SEPARATOR
from treegloss.tiers.declaration import Tier

_LINES = re.compile(r"morphemes|morpheme tags|(word )?gloss|(morpheme )?gls(-.+)?")
"""The names of the tiers that are written as glossed text is."""


class Use(NamedTuple):
    """Where a tier has values in a table."""

    sentences: Array
    """For each value, its sentence's place among the keys."""
    codes: Array
    """For each value, its place in the table's list of pairs of a name and a value."""


def attribute(tier: Tier) -> str:
    return f"{TIER}{normalize('NFC', tier.name)}{OF}{tier.holder}"


def in_pattern(tier: Tier) -> str:
    """How people write it in a pattern."""
    return TIER + (tier.name if re.fullmatch(r"\w+", tier.name) else quoted(tier.name))


def with_tiers(searchable: Searchable, tiers: Sequence[Tier]) -> Searchable:
    """What can be searched in a project with these tiers. Their fields and counts go by their ids."""
    fields = {tier.id: Field(tier.title, attribute(tier), _kind(tier)) for tier in tiers}
    countable = {tier.id: f"{tier.level} tier “{tier.title}”" for tier in tiers}
    return searchable._replace(
        fields={**searchable.fields, **fields},
        countable={**searchable.countable, **countable},
        tiers=tuple(tiers),
    )


def _kind(tier: Tier) -> Literal["whole", "line", "text"]:
    if tier.values:
        return "whole"
    if tier.holder == "sentence" or tier.name == "note":
        return "text"
    return "line" if _LINES.fullmatch(tier.name) else "whole"


def resolved(pattern: Pattern, tiers: Sequence[Tier]) -> Pattern:
    """The pattern with the tiers that it calls by their titles, in any case. A name comes before a title."""
    meant = {}
    for written in pattern.attributes:
        if own := titled(written, tiers):
            is_on_several_levels = sum(tier.name == own[0].name for tier in own) > 1
            meant[written] = TIER + own[0].name if is_on_several_levels else attribute(own[0])
    if not meant:
        return pattern

    def renamed(test: Any) -> Any:
        if isinstance(test, Is):
            return test._replace(attribute=meant.get(test.attribute, test.attribute))
        return getattr(test, "_make", tuple)(map(renamed, test)) if isinstance(test, tuple) else test

    attributes = pattern.attributes | {*meant.values(), "word", "gap"}
    return pattern._replace(test=renamed(pattern.test), attributes=attributes)


def asked_for(pattern: Pattern, tiers: Sequence[Tier]) -> list[Tier]:
    """The tiers that a resolved pattern looks at."""
    return [
        tier for tier in tiers if {attribute(tier), TIER + normalize("NFC", tier.name)} & pattern.attributes
    ]


def titled(written: str, tiers: Sequence[Tier]) -> list[Tier]:
    """The tiers that an attribute calls by their title. There are none if it has the name of one."""
    title = written.removeprefix(TIER)
    if title == written or any(normalize("NFC", tier.name) == title for tier in tiers):
        return []
    return [tier for tier in tiers if _folded(tier.title) == _folded(title)]


def _folded(title: str) -> str:
    return normalize("NFC", title).casefold()


def texts(table: Table, parts: Array, tier: Tier) -> list[str]:
    """Each part's values on a tier, or those of the nearest part above it that is of the tier's kind."""
    parts = parts.copy()
    # The leaf below a tag is of no kind, and a leaf has no category.
    is_leaf = (table.ends[parts] == parts + 1) & (tier.holder == "node") & (table.parents[parts] >= 0)
    parts[is_leaf & (parts >= 0)] = table.parents[parts[is_leaf & (parts >= 0)]]
    while (is_other := (parts >= 0) & ~table.are(tier.holder, parts)).any():
        parts[is_other] = table.parents[parts[is_other]]
    values, codes, holders = table.column(attribute(tier))
    assert holders is not None
    starts, ends = (np.searchsorted(holders, parts, side).tolist() for side in ("left", "right"))
    return [SEPARATOR.join(values[n] for n in codes[a:b]) for a, b in zip(starts, ends, strict=True)]


def uses(table: Table, tiers: Sequence[Tier]) -> Iterator[tuple[Tier, Use]]:
    parts, codes = table.tiers.T
    numbers: dict[str, int] = {}
    named = np.array([numbers.setdefault(name, len(numbers)) for name, _ in table.values("tiers")], int)[
        codes
    ]
    sentences = table.sentences(parts)
    kinds = {holder: table.are(holder, parts) for holder in {tier.holder for tier in tiers}}
    for tier in tiers:
        is_own = kinds[tier.holder] & (named == numbers.get(normalize("NFC", tier.name), -1))
        yield tier, Use(sentences[is_own], codes[is_own])

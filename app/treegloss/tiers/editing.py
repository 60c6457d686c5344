"""Setting, replacing and clearing the values of a tier on many parts of an analysis."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from more_itertools import map_reduce

from treegloss.tiers.cells import GIVEN_FOR, SEPARATOR, Tiered
from treegloss.tiers.declaration import Tier

Action = Literal["set", "fill", "replace", "substitute", "clear"]
"""``fill`` sets only what is empty. ``replace`` takes a whole value, and ``substitute`` any piece of one."""


class Edit(NamedTuple):
    tier: Tier
    action: Action
    value: str = ""
    old: str = ""

    @property
    def given(self) -> list[str]:
        """Its value, which is several if the tier can have them."""
        values = self.value.split(SEPARATOR.strip()) if self.tier.is_repeated else [self.value]
        return [one for value in values if (one := value.strip())]

    def values(self, present: list[str]) -> list[str]:
        """What it makes of one part's values.

        >>> Edit(Tier("word", "a", "A"), "substitute", "o", "a").values(["cat", "cup"])
        ['cot', 'cup']
        """
        if self.action in ("replace", "substitute"):
            return [new for value in present for new in self._replaced(value)]
        if self.action == "fill" and any(present):
            return present
        return [] if self.action == "clear" else self.given

    def _replaced(self, value: str) -> list[str]:
        composed, old = normalize("NFC", value), normalize("NFC", self.old)
        if self.action == "replace":
            return self.given if composed == old else [value]
        if old not in composed:
            return [value]
        return [new] if (new := composed.replace(old, self.value).strip()) else []

    def applied(self, tiered: Tiered, analysis: Any, refs: Collection[str] | None = None) -> Any:
        """The analysis with the edit on these parts, or on all. It is the same object if nothing changes."""
        own = (cell for cell in tiered.cells(analysis) if (cell.holder, cell.name) == self.tier.key)
        present = map_reduce(own, lambda cell: cell.ref, lambda cell: cell.value)
        wanted = (ref for ref in tiered.refs(analysis, self.tier.holder) if refs is None or ref in refs)
        new = {ref: now for ref in wanted if (now := self.values(was := present.get(ref, []))) != was}
        if not new:
            return analysis
        analysis = tiered.filled(analysis, self.tier, new)
        if self.tier.holder == "sentence" or self.action in ("replace", "substitute"):
            return analysis
        # What the old values were given for says nothing of the new ones.
        basis = self.tier._replace(name=GIVEN_FOR + self.tier.name)
        return tiered.filled(analysis, basis, dict.fromkeys(new, ()))

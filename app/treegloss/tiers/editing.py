"""Setting, replacing and clearing the values of a tier on many parts of an analysis."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from more_itertools import map_reduce

from treegloss.tiers import arcs
from treegloss.tiers.cells import GIVEN_FOR, SEPARATOR, Tiered, values_in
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
        present = self._present(tiered, analysis)
        wanted = (ref for ref in tiered.refs(analysis, self.tier.holder) if refs is None or ref in refs)
        new = {ref: now for ref in wanted if (now := self.values(was := present.get(ref, []))) != was}
        if not new:
            return analysis
        analysis = self._filled(tiered, analysis, new)
        if self.action in ("replace", "substitute"):
            return analysis
        # What the old values were given for says nothing of the new ones.
        return tiered.filled(analysis, self._notes, dict.fromkeys(new, ()))

    def reverted(self, tiered: Tiered, before: Any, after: Any, current: Any) -> Any:
        """The current analysis with the old values back, on each part that is still as the edit left it."""
        old, new, now = (self._present(tiered, one) for one in (before, after, current))
        was, stands = ({p.ref: p for p in tiered.bases(one, self.tier.holder)} for one in (before, current))
        back = {
            ref: old.get(ref, [])
            for ref in tiered.refs(current, self.tier.holder)
            if old.get(ref) != new.get(ref) == now.get(ref)
            and (ref == "" or (ref in was and was[ref].form) == (ref in stands and stands[ref].form))
        }
        notes = {ref: values_in(was[ref].pairs, self._notes.name) for ref in back if ref in was}
        return tiered.filled(self._filled(tiered, current, back), self._notes, notes)

    def _filled(self, tiered: Tiered, analysis: Any, values: dict[str, list[str]]) -> Any:
        new = tiered.filled(analysis, self.tier, values)
        is_of_arcs = self.tier.key in (("word", arcs.HEAD), ("word", arcs.RELATION))
        return arcs.in_step(tiered, analysis, new) if is_of_arcs and self.action != "clear" else new

    @property
    def _notes(self) -> Tier:
        return self.tier._replace(name=GIVEN_FOR + self.tier.name)

    def _present(self, tiered: Tiered, analysis: Any) -> dict[str, list[str]]:
        own = (cell for cell in tiered.cells(analysis) if (cell.holder, cell.name) == self.tier.key)
        return map_reduce(own, lambda cell: cell.ref, lambda cell: cell.value)

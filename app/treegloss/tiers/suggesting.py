"""What accepted work has on the tiers for each form and gloss, and what follows from that for a new part."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from unicodedata import normalize

from treegloss.tiers.cells import GIVEN_FOR, Basis, Tiered, values_in
from treegloss.tiers.declaration import Holder, Tier
from treegloss.tiers.naming import WORD_GLOSS
from treegloss.tiers.pieces import Cut, cut_of, pieces, shape
from treegloss.tiers.staleness import Bases, following, plain

Key = tuple[Holder, str]
Values = tuple[str, ...]
Use = tuple[str, str, Values | None]
"""A form, its gloss, and its values. Those are None if the tier is empty in all of its sentence."""
_LONGEST_CUT = 100


def _add(rows: dict[str, dict[Any, int]], key: str, value: Any, change: int) -> int:
    """Change a count, and return 1 if it is new, -1 if it is gone, and otherwise 0."""
    row = rows.setdefault(key, {})
    before = row.pop(value, 0)
    if before + change > 0:
        row[value] = before + change
    elif not row:
        del rows[key]
    return (before + change > 0) - (before > 0)


class _Uses:
    """The uses of one tier, each counted once a sentence."""

    def __init__(self, since: int) -> None:
        self.since = since
        """From this key on the tier was in use, so that a sentence without it says something."""
        self.by_form: dict[str, dict[Use, int]] = {}
        self.by_gloss: dict[str, dict[tuple[str, Values], int]] = {}
        self.by_shape: dict[str, dict[Cut | None, int]] = {}
        self._lead = 0
        """How many more parts have a value than lack one, in the sentences that have the tier."""

    def add(self, use: Use, change: int) -> None:
        form, gloss, values = use
        is_new = _add(self.by_form, plain(form), use, change)
        if is_new and len(form) <= _LONGEST_CUT and (marks := shape(form)):
            _add(self.by_shape, marks, cut_of(form, values or ()), is_new)
        if values is not None:
            self._lead += change if values else -change
            if gloss and is_new:
                _add(self.by_gloss, gloss, (plain(form), values), is_new)

    def suggest(self, tier: Tier, form: str, gloss: str) -> Values:
        # Where most parts have a value, a sentence without any was simply not done on this tier.
        uses = {
            use: count
            for use, count in self.by_form.get(plain(form), {}).items()
            if (tier.follows == "form" or use[1] == gloss) and (use[2] is not None or self._lead <= 0)
        }
        if tier.follows == "form":
            uses = {use: count for use, count in uses.items() if use[0] == form} or uses
        votes = Counter[Values]()
        for (seen, _, values), count in uses.items():
            votes[_recut(values or (), seen, form)] += count
        if votes:
            return min(votes, key=lambda values: (-votes[values], bool(values) == (self._lead <= 0), values))
        if tier.follows == "gloss":
            return self._by_gloss_alone(tier, gloss)
        return self._by_shape(form) if tier.is_repeated else ()

    def _by_shape(self, form: str) -> Values:
        """The pieces of a new word, if two or more words of its shape, and two thirds, are cut alike."""
        cuts = self.by_shape.get(shape(form), {})
        best = max(cuts, key=cuts.__getitem__, default=None)
        return pieces(form, best) if best and 3 * cuts[best] >= max(2 * sum(cuts.values()), 6) else ()

    def _by_gloss_alone(self, tier: Tier, gloss: str) -> Values:
        """What all forms with this gloss have. One form is enough to translate a gloss, but not otherwise."""
        forms = self.by_gloss.get(gloss, {})
        values = next(iter(forms), ("", ()))[1]
        is_enough = len(forms) > 1 or bool(tier.language) or tier.name == WORD_GLOSS
        return values if is_enough and all(other == values for _, other in forms) else ()


def _recut(values: Values, seen: str, form: str) -> Values:
    """Values that spell one form, as they spell another that differs from it in case.

    >>> _recut(("do", "n't"), "don't", "DON'T"), _recut(("the",), "teh", "Teh")
    (('DO', "N'T"), ('the',))
    """
    is_spelled = len(values) > 1 and seen != form and seen.lower() == form.lower()
    return pieces(form, cut) if is_spelled and (cut := cut_of(seen, values)) else values


def _composed(part: Basis) -> tuple[str, str]:
    return normalize("NFC", part.form), normalize("NFC", part.gloss)


class TierMemory:
    """The values in a project's accepted analyses. A stale value is not learned.

    It counts all tiers but those that followed nothing when it was made, so a new tier needs no training.
    """

    def __init__(self, tiered: Tiered, tiers: Iterable[Tier] | None = ()) -> None:
        """Without ``tiers`` it counts nothing, and serves no tier."""
        self._tiered, self._uses, self._next = tiered, dict[Key, _Uses](), 0
        self._ignored: set[Key] | None = None
        if tiers is not None:
            self._ignored = {tier.key for tier in tiers if not following([tier])}

    def serves(self, tiers: Iterable[Tier]) -> bool:
        """Whether it has counted all of these that follow anything."""
        return all(self._is_counted(tier.key) for tier in following(tiers))

    def _is_counted(self, key: Key) -> bool:
        return self._ignored is not None and key not in self._ignored

    def learn(self, key: int, analysis: Any) -> None:
        self._count(key, analysis, 1)
        self._next = max(self._next, key + 1)

    def forget(self, key: int, analysis: Any) -> None:
        self._count(key, analysis, -1)

    @contextmanager
    def counting(self, analyses: Sequence[Any]) -> Iterator[None]:
        """Meanwhile it knows these too. It is exactly as before afterwards."""
        known = set(self._uses)
        for analysis in analyses:
            self._count(-1, analysis, 1)
        try:
            yield
        finally:
            for analysis in analyses:
                self._count(-1, analysis, -1)
            self._uses = {key: uses for key, uses in self._uses.items() if key in known}

    def _count(self, key: int, analysis: Any, change: int) -> None:
        used = {(cell.holder, cell.name) for cell in self._tiered.cells(analysis) if cell.value}
        for new in filter(self._is_counted, sorted(used - self._uses.keys())):
            self._uses[new] = _Uses(self._next)
        bases = Bases(self._tiered, analysis)
        for (holder, name), uses in self._uses.items():
            is_used, is_due, found = (holder, name) in used, key >= uses.since, set[Use]()
            for part in bases[holder] if is_used or is_due else ():
                values = tuple(filter(None, values_in(part.pairs, name))) if part.pairs else ()
                is_noted = bool(part.pairs and values_in(part.pairs, GIVEN_FOR + name))
                if not (values and is_noted):
                    found.add((*_composed(part), values if is_used or is_noted else None))
            filled = {use[:2] for use in found if use[2]}
            for use in found:
                if use[2] or use[:2] not in filled:
                    uses.add(use, change)

    def suggest(self, tier: Tier, part: Basis) -> Values:
        """The values that such a part has most often, unless it usually has none."""
        uses = self._uses.get(tier.key)
        values = uses.suggest(tier, *_composed(part)) if uses else ()
        return values if not tier.values or set(values) <= set(tier.values) else ()

    def to_bytes(self) -> bytes:
        tiers = [
            (*key, uses.since, [(*use, n) for row in uses.by_form.values() for use, n in row.items()])
            for key, uses in self._uses.items()
        ]
        ignored = None if self._ignored is None else sorted(self._ignored)
        return json.dumps({"ignored": ignored, "next": self._next, "tiers": tiers}).encode()

    @classmethod
    def from_bytes(cls, tiered: Tiered, stored: bytes) -> "TierMemory":
        memory = cls(tiered, None)
        data: Mapping[str, Any] = json.loads(stored)
        if data["ignored"] is not None:
            memory._ignored, memory._next = {(holder, name) for holder, name in data["ignored"]}, data["next"]
            for holder, name, since, rows in data["tiers"]:
                uses = memory._uses[holder, name] = _Uses(since)
                for form, gloss, values, count in rows:
                    uses.add((form, gloss, None if values is None else tuple(values)), count)
        return memory

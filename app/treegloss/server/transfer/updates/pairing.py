"""Which of a project's sentences each sentence of a file is."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from more_itertools import map_reduce

from treegloss.server.transfer.imports.matching import alike

TELLING = 25
"""A sentence of so many letters does not recur by chance."""
MANY = 5
"""So many sentences of a document do not have the ids and nearly the letters of a file's by chance."""
REACH = 8
"""A sentence without an id whose letters have changed is compared with so many of those at its place."""


class Known(NamedTuple):
    """One of the project's sentences."""

    document: int
    name: str
    texts: Sequence[str]
    """Its letters, now and in earlier revisions."""
    length: int = 0
    is_current: bool = True
    """If not, it is archived, removed or replaced, and gives way to an equal one that is."""


class Given(NamedTuple):
    """One of the file's sentences."""

    part: int
    name: str
    text: str
    length: int = 0


def paired(known: Sequence[Known], given: Sequence[Given]) -> dict[int, int]:
    """By the place of a given sentence, that of the known one. Both are in reading order.

    >>> known = [Known(1, "", [text]) for text in ("yes", "thecatsleeps", "yes", "adogbarks")]
    >>> given = [Given(0, "", text) for text in ("thecatsleeps", "no", "yes", "adogbarked")]
    >>> sorted(paired(known, given).items())
    [(0, 1), (2, 2), (3, 3)]
    """
    pairing = _Pairing(known, given)
    pairing.by_letters(lambda name, text: name and (name, text), is_telling=True)
    pairing.by_letters(lambda name, text: text, is_telling=False)
    pairing.by_id()
    pairing.by_place()
    pairing.by_length()
    return pairing.pairs


def certain(known: Sequence[Known], given: Sequence[Given]) -> dict[int, int]:
    """The pairs that no further sentence of the file can part: an id that is alone here, and equal letters.

    >>> known = [Known(1, name, ["yes"]) for name in "1223"]
    >>> certain(known, [Given(0, *one) for one in (("1", "yes"), ("1", "yes"), ("2", "yes"), ("3", "no"))])
    {0: 0}
    """
    places, pairs = map_reduce(range(len(known)), lambda place: known[place].name), {}
    for number, one in enumerate(given):
        some = places.pop(one.name, [])
        if one.name and len(some) == 1 and known[some[0]].texts[0] == one.text:
            pairs[number] = some[0]
    return pairs


class _Pairing:
    def __init__(self, known: Sequence[Known], given: Sequence[Given]) -> None:
        self._known, self._given = known, given
        self.pairs: dict[int, int] = {}
        self._taken: set[int] = set()

    def _pair(self, number: int, place: int) -> None:
        self.pairs[number] = place
        self._taken.add(place)

    def _index(self, keys: Callable[[Known], Iterable[Hashable]]) -> dict[Hashable, list[int]]:
        """The places of the free sentences by their keys."""
        found: dict[Hashable, list[int]] = {}
        for place, one in enumerate(self._known):
            for key in () if place in self._taken else set(keys(one)):
                found.setdefault(key, []).append(place)
        return found

    def _gaps(self) -> list[tuple[int | None, list[int], int | None]]:
        """Each run of given sentences that have no partner, between the partners of its neighbours."""
        found = []
        for _, some in groupby(range(len(self._given)), lambda number: self._given[number].part):
            numbers = list(some)
            for is_paired, group in groupby(numbers, self.pairs.__contains__):
                if not is_paired:
                    run = list(group)
                    before = self.pairs[run[0] - 1] if run[0] != numbers[0] else None
                    found.append((before, run, self.pairs[run[-1] + 1] if run[-1] != numbers[-1] else None))
        return found

    def by_letters(self, key: Callable[[str, str], Hashable], is_telling: bool) -> None:
        """First those that are alone of their kind on both sides, and then the others between them."""
        known, given = self._known, self._given
        index = self._index(lambda one: (key(one.name, text) for text in one.texts))
        keys = {n: key(one.name, one.text) for n, one in enumerate(given) if n not in self.pairs}
        keys = {number: one for number, one in keys.items() if one and one in index}
        wanted, sizes = Counter(keys.values()), Counter(one.document for one in known)
        shared = Counter(known[place].document for one in wanted for place in index[one])
        shared.update(known[place].document for place in self._taken)
        related = {id for id, count in shared.items() if 2 * count >= min(sizes[id], len(given))}
        related |= {known[place].document for place in self._taken}
        for one, times in wanted.items():
            if len(current := [place for place in index[one] if known[place].is_current]) >= times:
                index[one] = current

        def is_likely(number: int, place: int) -> bool:
            return is_telling or len(given[number].text) >= TELLING or known[place].document in related

        for number, one in keys.items():
            first, *others = index[one] if wanted[one] == 1 else (None, None)
            if first is not None and not others and first not in self._taken and is_likely(number, first):
                self._pair(number, first)
        self._between(keys, index)
        related |= {known[place].document for place in self._taken}
        # What is left has moved. Of equal sentences in several documents, the likeliest comes first.
        for one, numbers in map_reduce((n for n in keys if n not in self.pairs), keys.__getitem__).items():
            free = [p for p in index[one] if p not in self._taken and is_likely(numbers[0], p)]
            free.sort(key=lambda place: -shared[known[place].document])
            for number, place in zip(numbers, free, strict=False):
                if place not in self._taken:
                    self._pair(number, place)

    def _between(self, keys: dict[int, Hashable], index: dict[Hashable, list[int]]) -> None:
        for before, run, after in self._gaps():
            low, high = self._bounds(before, after)
            for number in (number for number in run if number in keys):
                places = index[keys[number]]
                for place in places[(start := bisect_right(places, low)) : start + REACH]:
                    if place < high and place not in self._taken:
                        self._pair(number, low := place)
                        break

    def _bounds(self, before: int | None, after: int | None) -> tuple[int, int]:
        """The places between which a run's partners stand. At a file's end, that is its document's."""
        known = self._known
        if before is not None and after is not None and before < after:
            return before, after
        if (anchor := before if before is not None else after) is None:
            return 0, 0
        end, step = anchor, 1 if before is not None else -1
        while 0 <= end < len(known) and known[end].document == known[anchor].document:
            end += step
            if end in self._taken:
                break
        return min(anchor, end), max(anchor, end)

    def by_id(self) -> None:
        """Sentences whose letters have changed. Two sides may have given one number to two new sentences."""
        known, index = self._known, self._index(lambda one: [one.name])
        related = {known[place].document for place in self._taken}
        candidates: dict[int, list[int]] = {}
        for before, run, after in self._gaps():
            near = {known[place].document for place in (before, after) if place is not None}
            for number in run:
                _, name, text, _ = self._given[number]
                places = index.get(name, []) if name else []
                close = [place for place in places if known[place].document in near]
                for some in (close, places):
                    if found := [place for place in some if alike(known[place].texts[0], text)]:
                        candidates[number] = found
                        break
        shared = Counter(known[place].document for places in candidates.values() for place in places)
        related |= {id for id, count in shared.items() if count >= MANY or not self._taken}
        for number, places in candidates.items():
            free = [p for p in places if p not in self._taken and known[p].document in related]
            if free:
                self._pair(number, max(free, key=lambda p: (known[p].is_current, shared[known[p].document])))

    def by_place(self) -> None:
        """Sentences between the same neighbours that have nearly the same letters, or the same id."""
        known = self._known
        for before, run, after in self._gaps():
            low, high = self._bounds(before, after)
            # At the start of a file, the last of the run stands next to the sentence that is known.
            step = -1 if before is None else 1
            numbers, near = run[::step], range(low + 1, high)[::step][: REACH * (len(run) + REACH)]
            free = [place for place in near if place not in self._taken and known[place].is_current]
            start, documents = 0, {known[place].document for place in (before, after) if place is not None}
            for number in numbers:
                _, name, text, _ = self._given[number]
                for at in range(start, min(start + REACH, len(free))):
                    other = known[free[at]]
                    is_another = name and name != other.name and not (name + other.name).isdecimal()
                    is_named = name == other.name and other.document in documents
                    if is_named or (not is_another and alike(other.texts[0], text)):
                        self._pair(number, free[at])
                        start = at + 1
                        break

    def by_length(self) -> None:
        """A text in another script: all its sentences with the same ids have as many words as here."""
        index = self._index(lambda one: [one.name] * one.is_current)
        free = ((n, one) for n, one in enumerate(self._given) if n not in self.pairs)
        named = ((number, place) for number, one in free for place in index.get(one.name, ()))
        for pairs in map_reduce(
            named, lambda p: (self._given[p[0]].part, self._known[p[1]].document)
        ).values():
            if len(pairs) >= MANY and all(self._given[n].length == self._known[p].length for n, p in pairs):
                for number, place in pairs:
                    if number not in self.pairs and place not in self._taken:
                        self._pair(number, place)

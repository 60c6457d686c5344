"""What comparing two analyses of a sentence gives, for trees and glosses alike."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple, Protocol

Column = tuple[range, ...]
"""The positions, in each version, of tokens that stand for the same stretch of text."""


class Measure(NamedTuple):
    title: str
    description: str


class Difference(NamedTuple):
    kind: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    """The places on each side, by the references of the task. A side that lacks the part has none."""
    description: str

    @property
    def is_of_tier(self) -> bool:
        """Whether its kind is the id of a declared tier."""
        return is_tier(self.kind)


class LabelPair(NamedTuple):
    """What each side calls one part; None if it lacks the part."""

    tier: str
    first: str | None
    second: str | None
    places: tuple[str, str]


class Comparison(NamedTuple):
    counts: Counter[str]
    differences: list[Difference]
    """The differences; none if and only if the analyses are the same."""
    labels: list[LabelPair]

    @property
    def corrections(self) -> int:
        return self.counts["corrections"]

    @property
    def edits(self) -> int:
        """The corrections, and the values of tiers on which two people's versions must be adjudicated."""
        return self.corrections + self.counts["tier edits"]

    def keeping(self, tier_ids: Collection[str] = ()) -> "Comparison":
        """The comparison without the differences on any tiers but these."""
        return self._replace(
            differences=[d for d in self.differences if not d.is_of_tier or d.kind in tier_ids]
        )

    def marks(self, side: int) -> list[str]:
        """The differing places of the first (0) or the second (1) analysis."""
        return list(dict.fromkeys(place for d in self.differences for place in (d.first, d.second)[side]))


class Side(NamedTuple):
    """What one version has where the versions differ."""

    text: str
    marks: list[str]
    """Its places that differ."""
    excerpt: dict[str, Any]
    """An analysis of just enough of the sentence to show them."""
    excerpt_marks: list[str]


class Dispute(NamedTuple):
    """Differences between versions that are decided together, and apart from all others."""

    title: str
    subject: str
    sides: list[Side]


class Standing(NamedTuple):
    """How a draft stands in a dispute."""

    follows: list[int]
    """The versions that it agrees with there."""
    places: list[str]
    """Where the draft has it. The place of a tier's value ends in a colon and the tier's id."""


class Merger(Protocol):
    """Several versions of a sentence, to be made into one. A draft is what the task's workspace stores."""

    @property
    def disputes(self) -> list[Dispute]:
        """The disputes, from left to right. There are none if the versions are the same."""

    def common(self) -> dict[str, Any]:
        """A draft in which what all agree on is settled, and the rest is open."""

    def draft_of(self, version: int) -> dict[str, Any]: ...

    def take(self, draft: Mapping[str, Any], dispute: int, version: int | None) -> dict[str, Any]:
        """The draft with a dispute settled as in a version or, with None, as the draft has it."""

    def standings(self, draft: Mapping[str, Any]) -> list[Standing]: ...


def is_tier(name: str) -> bool:
    """Whether a kind of difference or a measure is that of a declared tier, such as ``word:subt``."""
    return ":" in name


def tally(counts: Counter[str], measure: str, hit: int, all: int = 1) -> None:
    if all:
        counts[f"{measure}.hit"] += hit
        counts[f"{measure}.all"] += all


def tally_bags(counts: Counter[str], measure: str, first: Iterable, second: Iterable) -> None:
    """Count towards an F1."""
    a, b = Counter(first), Counter(second)
    tally(counts, measure, 2 * (a & b).total(), a.total() + b.total())


def tally_labels(counts: Counter[str], measure: str, first: str, second: str) -> None:
    """Count a part that both sides have. If neither has labelled it, they agree."""
    if first or second:
        tally(counts, measure, first == second)
    else:
        counts[f"{measure}.blank"] += 1


def scores(counts: Mapping[str, float]) -> dict[str, float]:
    """The measures of summed counts in percent, and the corrections a sentence.

    A measure is absent if it has nothing to count, or only parts without labels. Nothing is rounded here, so
    that whoever shows a figure rounds it once.
    """
    found = {"sentences": counts.get("sentences", 0)}
    if found["sentences"]:
        found["corrections"] = counts.get("corrections", 0) / found["sentences"]
    for key, total in counts.items():
        name = key.removesuffix(".all")
        if name != key and total:
            blank = counts.get(f"{name}.blank", 0)
            found[name] = 100 * (counts.get(f"{name}.hit", 0) + blank) / (total + blank)
    return found


def change(before: str, after: str) -> str:
    return f"{before or 'none'} → {after or 'none'}"


def shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    """The length of the common beginning."""
    length = 0
    for x, y in zip(a, b, strict=False):
        if x != y:
            break
        length += 1
    return length


def columns(*versions: Sequence[str]) -> list[Column]:
    """Tokenisations of one text, cut wherever all of them can be.

    >>> [tuple(map(len, column)) for column in columns(["in spite", "of", "it"], "in spite of it .".split())]
    [(1, 2), (1, 1), (1, 1), (0, 1)]
    """
    meetings: list[dict[int, list[int]]] = []
    for other in versions[1:]:
        meetings.append({})
        for own, theirs in _cuts(versions[0], other):
            meetings[-1].setdefault(own, []).append(theirs)
    cuts = dict.fromkeys(
        (position, *(met[position][end] for met in meetings))
        for position in range(len(versions[0]) + 1)
        if all(position in met for met in meetings)
        for end in (0, -1)
    )
    return [tuple(map(range, start, end)) for start, end in pairwise(cuts)]


def heirs(old: Sequence[str], new: Sequence[str], known: Mapping[int, int]) -> list[list[int]]:
    """For each new token, the old ones that live on in it. ``known`` has the new places of some.

    Any other that was joined or split goes to the token that has most of its letters.

    >>> heirs(["in", "spite", "don't"], ["inspite", "do", "n't"], {})
    [[0, 1], [], [2]]
    """
    places = dict(known)
    for before, after in columns(old, new):
        spelled = _letters(old[before.start : before.stop]), _letters(new[after.start : after.stop])
        if after and spelled[0] == spelled[1]:
            owners = (at for at in after for _ in _letters([new[at]]))
            for source in before:
                shares = Counter(islice(owners, len(_letters([old[source]]))))
                places.setdefault(source, max(shares, key=shares.__getitem__, default=after.start))
    found: list[list[int]] = [[] for _ in new]
    for source in sorted(places):
        found[places[source]].append(source)
    return found


def is_single(column: Column) -> bool:
    """Whether every version has just one token there."""
    return all(len(positions) == 1 for positions in column)


def _cuts(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The pairs of positions at which two tokenisations meet, in order."""
    yield 0, 0
    if len(a) == len(b) and tuple(a) == tuple(b):
        yield from ((n, n) for n in range(1, len(a) + 1))
        return
    if _letters(a) == _letters(b):
        yield from _shared_ends(a, b, 0, 0)
        return
    for _, i, end_i, j, end_j in SequenceMatcher(None, a, b).get_opcodes():
        if _letters(a[i:end_i]) == _letters(b[j:end_j]):
            yield from _shared_ends(a[i:end_i], b[j:end_j], i, j)
        elif end_i - i == end_j - j:
            yield from zip(range(i + 1, end_i + 1), range(j + 1, end_j + 1), strict=True)
        else:
            yield end_i, end_j


def _letters(tokens: Iterable[str]) -> str:
    return "".join("".join(tokens).split())


def _shared_ends(a: Sequence[str], b: Sequence[str], i: int, j: int) -> Iterator[tuple[int, int]]:
    ends_a, ends_b = (
        {end: n for n, end in enumerate(accumulate(len(_letters([token])) for token in tokens), 1)}
        for tokens in (a, b)
    )
    yield from ((i + n, j + ends_b[end]) for end, n in ends_a.items() if end in ends_b)
    yield i + len(a), j + len(b)

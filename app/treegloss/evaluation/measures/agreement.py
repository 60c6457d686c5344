"""Agreement between annotators, from comparisons of their versions.

A comparison is kept as counts of numbered *terms*, so that many add up in one pass over an array.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from treegloss.comparison import Comparison, LabelPair, scores

COUNT = "count"
MAX_LABEL = 200

TERM_COUNT = np.dtype([("term", "<i4"), ("count", "<i4"), ("partners", "<i4")])
"""A packed count. ``partners`` is how many others labelled the same part, or 0 if it is no pair of labels."""


class Term(NamedTuple):
    """Two labels given to one part, in alphabetical order, or under the tier ``COUNT`` one of the counts."""

    tier: str
    first: str
    second: str | None = None
    """The other label; None if only one of the two has the part."""

    @classmethod
    def from_labels(cls, tier: str, *labels: str | None) -> "Term":
        return cls(tier, *sorted(label[:MAX_LABEL] for label in labels if label is not None))


class Compared(NamedTuple):
    """Two of a sentence's versions, by their numbers."""

    first: int
    second: int
    corrections: int
    terms: Counter[tuple[Term, int]]
    """The count of each term with its number of partners."""

    def packed(self, numbers: Mapping[Term, int]) -> bytes:
        entries = [(numbers[term], count, partners) for (term, partners), count in self.terms.items()]
        return np.array(entries, TERM_COUNT).tobytes()


def compare_all(versions: Sequence[Any], compare: Callable[[Any, Any], Comparison]) -> Iterator[Compared]:
    pairs = {(i, j): compare(versions[i], versions[j]) for i, j in combinations(range(len(versions)), 2)}

    def parts(sides: tuple[int, int], pair: LabelPair) -> list[tuple[int, str, str]]:
        given = zip(sides, pair.places, strict=True) if pair.first and pair.second else ()
        return [(side, place, pair.tier) for side, place in given]

    partners = Counter(part for sides, c in pairs.items() for pair in c.labels for part in parts(sides, pair))
    for sides, comparison in pairs.items():
        counts = {**comparison.counts, "corrections": comparison.edits}
        terms = Counter({(Term(COUNT, name), 0): count for name, count in counts.items() if count})
        for pair in comparison.labels:
            terms[
                Term.from_labels(*pair[:3]), max((partners[part] for part in parts(sides, pair)), default=0)
            ] += 1
        yield Compared(*sides, comparison.edits, terms)


def _numbered(pairs: Iterable[Sequence[Hashable]]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array(
        [numbers.setdefault(label, len(numbers)) for pair in pairs for label in pair], int
    ).reshape(-1, 2)


def alpha(labels: np.ndarray, weights: np.ndarray) -> float | None:
    """Krippendorff's alpha for nominal labels, from how often two coders gave each pair of labels.

    Where a unit has m coders, each of its pairs counts 1 / (m - 1). None if there is only one label.

    >>> round(alpha(np.array([(0, 0), (0, 1), (1, 1)]), np.array([3, 1, 2])), 4)
    0.6857
    """
    uses = np.bincount(labels.ravel(), np.repeat(weights, 2))
    if np.count_nonzero(uses) < 2:
        return None
    total = uses.sum()
    observed = 2 * weights[labels[:, 0] != labels[:, 1]].sum()
    return float(1 - observed * (total - 1) / (total**2 - (uses**2).sum()))


class Sums:
    """An adder of packed comparisons. A term's number is its place in ``terms``."""

    def __init__(self, terms: Sequence[Term], tiers: Iterable[str]) -> None:
        self.terms = terms
        self.counted = [(n, term.first) for n, term in enumerate(terms) if term.tier == COUNT]
        self.labels = _numbered(term[1:] for term in terms)
        self.paired = {
            tier: np.array([t.tier == tier and bool(t.first and t.second) for t in terms], bool)
            for tier in tiers
        }

    def totals(self, packed: Iterable[bytes], is_one_pair: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Each term's count, and its weight for alpha."""
        entries = np.frombuffer(b"".join(packed), TERM_COUNT)
        counts = np.bincount(entries["term"], entries["count"], len(self.terms))
        if is_one_pair:
            return counts, counts
        shares = entries["count"] / np.maximum(entries["partners"], 1)
        return counts, np.bincount(entries["term"], shares, len(self.terms))

    def scores(self, counts: np.ndarray, weights: np.ndarray) -> dict[str, float]:
        found = scores({name: int(counts[n]) for n, name in self.counted})
        used = np.flatnonzero(weights)
        for tier, is_paired in self.paired.items():
            chosen = used[is_paired[used]]
            if (value := alpha(self.labels[chosen], weights[chosen])) is not None:
                found[f"alpha_{tier}"] = value
        return found

    def report(
        self, by_pair: Mapping[tuple[Any, Any], Sequence[bytes]], most: int | None = None
    ) -> dict[str, Any]:
        """Scores of all together and of each pair, agreement on each label, and the confusions.

        Of the pairs, only the ``most`` with the most sentences are scored, and these come first.
        """
        largest = sorted(by_pair.items(), key=lambda pair: -len(pair[1]))[:most]
        counts, weights = self.totals(
            (one for packed in by_pair.values() for one in packed), len(by_pair) == 1
        )
        uses: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])
        confusions = []
        for term, count in zip(self.terms, counts.astype(int).tolist(), strict=True):
            if count and term.tier != COUNT:
                for label in filter(None, term[1:]):
                    uses[term.tier, label][0] += count
                    uses[term.tier, label][1] += count * (term.first == term.second)
                if term.first != term.second:
                    confusions.append((count, term))
        confusions.sort(key=lambda one: (-one[0], one[1][:2], one[1].second or ""))
        return {
            "overall": self.scores(counts, weights),
            "pairs": [
                {"first": first, "second": second, "scores": self.scores(*self.totals(packed, True))}
                for (first, second), packed in largest
            ],
            "pair_count": len(by_pair),
            "labels": [
                {
                    "tier": tier,
                    "label": label,
                    "uses": used,
                    "agreed": agreed,
                    "agreement": 100 * agreed / used,
                }
                for (tier, label), (used, agreed) in sorted(
                    uses.items(), key=lambda one: (-one[1][0], one[0])
                )
            ],
            "confusions": [{**term._asdict(), "count": count} for count, term in confusions],
        }


def scores_of(packed: bytes, terms: Sequence[Term]) -> dict[str, float]:
    """The scores of one comparison."""
    entries = np.frombuffer(packed, TERM_COUNT).tolist()
    return scores({terms[n].first: count for n, count, _ in entries if terms[n].tier == COUNT})


def having(packed: Sequence[bytes], numbers: Sequence[int]) -> list[int]:
    """The places in ``packed`` of the comparisons that have any of these terms."""
    ends = np.cumsum([len(one) // TERM_COUNT.itemsize for one in packed])
    hits = np.flatnonzero(np.isin(np.frombuffer(b"".join(packed), TERM_COUNT)["term"], numbers))
    return np.unique(np.searchsorted(ends, hits, "right")).tolist()


def report(
    sentences: Iterable[Mapping[str, Any]], compare: Callable[[Any, Any], Comparison], tiers: Iterable[str]
) -> dict[str, Any]:
    """The report of sentences that are each given as analyses by the names of their annotators."""
    numbers: dict[Term, int] = defaultdict(lambda: len(numbers))
    by_pair = defaultdict(list)
    count = 0
    for versions in sentences:
        names = list(versions)
        count += len(names) > 1
        for compared in compare_all(list(versions.values()), compare):
            by_pair[names[compared.first], names[compared.second]].append(compared.packed(numbers))
    found = Sums(list(numbers), tiers).report(by_pair)
    found["overall"]["sentences"] = count
    return found

"""From a span model's scores to the labelled spans that may enter the chart.

A *unit* is a set of words that may be a child of some node: each word, and each proposed span. An *option*
is one way to label a unit, with a tag or a chain of categories. Constraints act here, before any pruning.
"""

from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel, mix
from treegloss.parser.chart.locks import Locks
from treegloss.parser.grammar.labels import DISCONTINUOUS, ROOT_CATEGORY, TAG
from treegloss.parser.grammar.outline import stretches

FIRST, LAST, SIZE, HOME, REQUIRED, START, STOP = range(7)
"""Columns of the units. HOME is ``Locks.home``, and START:STOP are the unit's options."""

UNIT, SYMBOL, CATEGORY, LABEL, CODE, FUNCTION = range(6)
"""Columns of the options. CATEGORY is the lowest of the chain, or -1 for a tag. LABEL numbers the chain or
the tag, and CODE is the chain as rules name it. FUNCTION is a locked one, or -1."""

SPAN_ODDS, CHAIN_SCORE, IS_NODE, IS_DISCONTINUOUS, TAG_SCORE = range(5)
"""Columns of the evidence for each option."""

MAX_STRETCHES = 3
"""The most stretches of a node that a span model proposes. A required node may have any number."""


class SpanScores:
    """The scores that a span model (the coarse PCFG or a network) gives the words and spans of a sentence.

    ``tags`` has log P(tag) for each word; ``whole[i, j]`` the log odds that words i to j - 1 are a node;
    ``discontinuous`` the bounds of discontinuous spans, as start, end, start, end ... padded with 0.
    This base scores no span, which gives a flat tree.
    """

    def __init__(self, tags: Array) -> None:
        self.tags = tags
        self.whole = np.zeros((0, 0))
        self.discontinuous = np.zeros((0, 2 * MAX_STRETCHES), np.int64)
        self.discontinuous_odds = np.zeros(0)

    def chains(self, bounds: Array) -> Array:
        """log P(chain | there is a node), for each row of bounds."""
        return np.zeros((len(bounds), 0))

    def functions(self, arcs: Array, starts: Array) -> Array | None:
        """log P(function), up to a constant a row, from these two fields of ``functions.Contexts``."""
        return None

    def morphologies(self, position: int, tag: int) -> dict[str, float]:
        """The scores of a token's morphologies, given its tag."""
        return {}


class Pruning(NamedTuple):
    spans: float = 3.5  # continuous spans a word
    discontinuous: float = 0.6  # discontinuous spans a word
    floor: float = -5.5  # the least log odds of a labelled span
    labels: int = 4  # chains a span, and tags a word
    spread: float = 5.0  # how far their log probability may be from that of the best
    bonus: float = 1.5  # for each node, while searching by the span model alone
    beam: float = 6.0  # how far the best tree through an edge may be from the best of all, by the span model
    edges: int = 2500  # a word, past which the beam narrows
    lead: float = 1.0  # 0 for a span model that prunes and does not weigh
    posterior: float = 1e-4  # of an edge under the back-off grammar, to be tried with fragments


class Options(NamedTuple):
    bounds: Array  # of the units, smallest first
    bits: Array  # of the units, 64 words a column
    units: Array
    table: Array  # the last option is the root
    gains: Array  # the span model's worth of each option, for pruning
    evidence: Array
    odds: Array  # the span model's, that each unit is a node

    def by_mask(self) -> dict[int, int]:
        """The number of the unit over each set of words."""
        return {int.from_bytes(row.tobytes(), "little"): unit for unit, row in enumerate(self.bits)}


def mask_of(bounds: list[int]) -> int:
    mask = 0
    for bound in bounds:  # Each bound flips all the bits below it.
        mask ^= (1 << bound) - 1
    return mask


def bounds_of(masks: list[int]) -> Array:
    rows = [[bound for stretch in stretches(mask) for bound in stretch] for mask in masks]
    width = max([2 * MAX_STRETCHES, *map(len, rows)])
    return np.array([row + [0] * (width - len(row)) for row in rows], np.int64).reshape(-1, width)


def choose(span_scores: SpanScores, locks: Locks, pruning: Pruning) -> Options:
    n = len(locks.content)
    # Whole numbers would make Numba compile the kernels again.
    floor, spread, bonus = float(pruning.floor), float(pruning.spread), float(pruning.bonus)
    bounds, odds = _ranked(
        span_scores.whole, span_scores.discontinuous, span_scores.discontinuous_odds, n, floor
    )
    quota = np.array([pruning.spans * n, pruning.discontinuous * n], float)
    home, required = np.full(len(bounds), n), np.zeros(len(bounds), np.int64)
    if locks.patterns:
        masks, odds = _admitted(bounds, odds, quota, locks)
        bounds, home = bounds_of(masks), np.array([locks.home(mask) for mask in masks])
        required = np.array([int(mask in locks.required) for mask in masks])
        quota = np.full(2, np.inf)
    rows = _smallest_first(bounds, quota, n)
    bounds = bounds[rows]
    chains = span_scores.chains(bounds).astype(np.float64)
    if locks.patterns:
        chains = locks.restrict_chains(chains, [masks[row] for row in rows])
    tags = locks.restrict_tags(span_scores.tags, locks.content)
    bits, units, table, gains, evidence = _label(
        bounds, odds[rows], home[rows], required[rows], tags, chains, locks.labels.chain_table(),
        floor, pruning.labels, spread, bonus,
    )  # fmt: skip
    for word, function in locks.word_functions():
        table[(table[:, UNIT] == word) & (table[:, CATEGORY] < 0), FUNCTION] = function
    for unit in np.flatnonzero(units[:, REQUIRED]) if locks.required else ():
        table[(table[:, UNIT] == unit) & (table[:, CATEGORY] >= 0), FUNCTION] = locks.function(
            masks[rows[unit]]
        )
    return Options(bounds, bits, units, table, gains, evidence, odds[rows])


def _admitted(bounds: Array, odds: Array, quota: Array, locks: Locks) -> tuple[list[int], Array]:
    """The words, the required spans, and the best of the other spans that the locks admit."""
    n, left = len(locks.content), quota.tolist()
    chosen = {1 << i: odds[i] if locks.admits(1 << i) else -np.inf for i in range(n)}
    for row, value in zip(bounds[n:].tolist(), odds[n:].tolist(), strict=True):
        discontinuous = row[2] > 0
        if left[discontinuous] > 0 and (mask := mask_of(row)) not in locks.required and locks.admits(mask):
            chosen[mask] = value
            left[discontinuous] -= 1
    chosen |= dict.fromkeys(locks.required, 0.0)
    return list(chosen), np.array(list(chosen.values()))


@kernel
def _ranked(
    whole: Array, discontinuous: Array, discontinuous_odds: Array, n: int, floor: float
) -> tuple[Array, Array]:
    """The bounds and odds of the words in order, and then of the spans above the floor, best first."""
    room = n + len(discontinuous) + len(whole) ** 2 // 2
    bounds, odds = np.zeros((room, discontinuous.shape[1]), np.int64), np.full(room, -np.inf)
    count = n
    for i in range(n):
        bounds[i, 0], bounds[i, 1] = i, i + 1
        for j in range(i + 1, len(whole)):
            if j == i + 1:
                odds[i] = whole[i, j]
            elif whole[i, j] > floor:
                bounds[count, 0], bounds[count, 1], odds[count] = i, j, whole[i, j]
                count += 1
    for row in range(len(discontinuous)):
        if discontinuous_odds[row] > floor:
            for column in range(discontinuous.shape[1]):
                bounds[count, column] = discontinuous[row, column]
            odds[count] = discontinuous_odds[row]
            count += 1
    keys = -odds[:count]
    for i in range(n):
        keys[i] = i - 1e9
    order = np.argsort(keys)
    return bounds[order], odds[order]


@kernel
def _smallest_first(bounds: Array, quota: Array, n: int) -> Array:
    """The rows that fit the quotas of whole and of discontinuous spans, by size."""
    keys, rows, count = np.empty(len(bounds)), np.empty(len(bounds), np.int64), 0
    taken = np.zeros(2)
    for row in range(len(bounds)):
        discontinuous = int(bounds[row, 2] > 0)
        if row < n or taken[discontinuous] < quota[discontinuous]:
            taken[discontinuous] += row >= n
            keys[count], rows[count] = row / len(bounds), row
            for column in range(0, bounds.shape[1], 2):
                keys[count] += bounds[row, column + 1] - bounds[row, column]
            count += 1
    return rows[np.argsort(keys[:count])]


@kernel
def _label(
    bounds: Array, odds: Array, home: Array, required: Array, tags: Array, chains: Array, chain_table: Array,
    floor: float, most: int, spread: float, bonus: float,
) -> tuple[Array, Array, Array, Array, Array]:  # fmt: skip
    n, size = len(tags), len(bounds)
    bits, units = np.zeros((size, (n + 63) >> 6), np.int64), np.zeros((size, 7), np.int64)
    room = (n + size) * most + 1
    table, gains, evidence = np.full((room, 6), -1, np.int64), np.zeros(room), np.zeros((room, 5))
    count = 0
    for u in range(size):
        for column in range(0, bounds.shape[1], 2):
            for word in range(bounds[u, column], bounds[u, column + 1]):
                bits[u, word >> 6] |= 1 << (word & 63)
                units[u, LAST] = word
                units[u, SIZE] += 1
        units[u, FIRST] = bounds[u, 0]
        units[u, HOME] = home[u]
        units[u, REQUIRED] = required[u]
        units[u, START] = count
        discontinuous = bounds[u, 2] > 0
        for is_node in range(0 if u < n else 1, 2):
            scores = chains[u].copy() if is_node else tags[u].copy()
            peak = -np.inf
            for _ in range(min(most, len(scores))):
                label = np.argmax(scores)
                score, scores[label] = scores[label], -np.inf
                peak = max(peak, score)
                if score == -np.inf or score < peak - spread:
                    break
                if is_node and not required[u] and odds[u] + score < floor:
                    break
                table[count, UNIT], table[count, LABEL] = u, label
                if is_node:
                    code = 0
                    for level in range(chain_table.shape[1] - 1, -1, -1):
                        if chain_table[label, level] >= 0:
                            code = mix(code, chain_table[label, level])
                            if table[count, CATEGORY] < 0:
                                table[count, CATEGORY] = chain_table[label, level]
                    table[count, SYMBOL] = 4 * chain_table[label, 0] + DISCONTINUOUS * discontinuous
                    table[count, CODE] = code
                    gains[count] = odds[u] + score + bonus
                    evidence[count, SPAN_ODDS], evidence[count, CHAIN_SCORE] = odds[u], score
                    evidence[count, IS_NODE], evidence[count, IS_DISCONTINUOUS] = 1, discontinuous
                else:
                    table[count, SYMBOL] = 4 * label + TAG
                    gains[count], evidence[count, TAG_SCORE] = score - peak, score
                count += 1
        units[u, STOP] = count
    table[count, SYMBOL], table[count, CATEGORY] = 4 * ROOT_CATEGORY, ROOT_CATEGORY
    table[count, CODE] = mix(0, ROOT_CATEGORY)
    return bits, units, table[: count + 1], gains[: count + 1], evidence[: count + 1]

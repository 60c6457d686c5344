"""The span model of the plain parser: a treebank PCFG that prunes the chart and adds no weight of its own.

A discontinuous node is split into one marked node for each stretch (Boyd 2007; van Cranenburgh 2012). The
children of a node follow each other as a Markov chain, and all that stands over one span is one symbol.
"""

from collections.abc import Mapping
from itertools import pairwise
from math import isqrt

import numpy as np

from treegloss.numerics.kernels import Array, helper, kernel, vector_kernel
from treegloss.parser.chart.locks import Locks, match, widened
from treegloss.parser.chart.options import SpanScores, bounds_of
from treegloss.parser.grammar.labels import Vocabulary
from treegloss.parser.grammar.outline import Outline, stretches

WHOLE, FIRST_PART, MIDDLE_PART, LAST_PART, WORD = range(5)
"""The kinds of layer. A layer of a symbol is 5 * the number of a tag or a chain + its kind."""

_ROOT = -1
_END = -1
_CELLS = 6_000_000  # spans times states; a longer sentence is read in pieces
_LEAST = 1e-4


class Coarse:
    def __init__(self, data: Mapping[str, list] | None = None) -> None:
        self.symbols: Vocabulary[tuple[int, ...]] = Vocabulary(map(tuple, data["symbols"] if data else ()))
        self.states: Vocabulary[tuple[int, int]] = Vocabulary(map(tuple, data["states"] if data else ()))
        """The lowest layer of a parent, and the symbol of one child."""
        self.counts: dict[tuple[int, int], int] = {(a, b): n for a, b, n in (data["counts"] if data else ())}
        """How often each state follows each other. Either may be _END: the edge of the parent."""
        self._compiled: tuple[Array, ...] | None = None

    def to_json(self) -> dict[str, list]:
        counts = [(*pair, count) for pair, count in self.counts.items()]
        return {"symbols": self.symbols.names, "states": self.states.names, "counts": counts}

    def copy(self) -> "Coarse":
        other = Coarse()
        other.symbols, other.states = Vocabulary(self.symbols.names), Vocabulary(self.states.names)
        other.counts = self.counts.copy()
        return other

    def count(self, tree: Outline, change: int) -> None:
        n, self._compiled = len(tree.content), None
        layers: dict[tuple[int, int], list[int]] = {}
        for mask, chain in tree.constituents:
            parts = stretches(mask)
            kinds = [FIRST_PART, *[MIDDLE_PART] * (len(parts) - 2), LAST_PART] if parts[1:] else [WHOLE]
            for (start, end), kind in zip(parts, kinds, strict=True):
                layers.setdefault((start, -end), []).append(5 * chain + kind)
        for word, tag in enumerate(tree.labels[:n].tolist()):
            layers.setdefault((word, -word - 1), []).append(5 * tag + WORD)
            self.states.add((_ROOT, self.symbols.add((5 * tag + WORD,))))
        parents = [(n, _ROOT, [_END])]
        rows = [parents[0][2]]
        for (start, end), stack in sorted(layers.items()):
            while parents[-1][0] <= start:
                parents.pop()
            symbol = self.symbols.add(tuple(stack))
            self.states.add((_ROOT, symbol))
            parents[-1][2].append(self.states.add((parents[-1][1], symbol)))
            if stack[-1] % 5 != WORD:
                parents.append((-end, stack[-1], [_END]))
                rows.append(parents[-1][2])
        for row in rows:
            for pair in pairwise([*row, _END]):
                self.counts[pair] = self.counts.get(pair, 0) + change

    def compiled(self) -> tuple[Array, ...]:
        if self._compiled is None:
            lowest = Vocabulary([_ROOT])
            bottoms = np.array([lowest.add(symbol[-1]) for symbol in self.symbols.names])
            parents = np.array([lowest.add(parent) for parent, _ in self.states.names])
            children = np.array([symbol for _, symbol in self.states.names])
            tags = np.array(
                [layer // 5 if layer >= 0 and layer % 5 == WORD else -1 for layer in lowest.names]
            )
            pairs = np.array(list(self.counts)).reshape(-1, 2)
            counts = np.array(list(self.counts.values()), np.float64)
            self._compiled = bottoms, tags, parents, children, *_estimate(pairs, counts, parents, len(tags))
        return self._compiled

    def score(self, lexical: Array, tags: Array, locks: Locks) -> SpanScores:
        """The span scores, from log P(word | tag) in ``lexical`` and log P(tag | word) in ``tags``."""
        if not any(self.counts.values()):
            return SpanScores(tags)
        n = len(tags)
        allowed = locks.restrict_tags(tags, locks.content)
        lexical = widened(lexical, allowed.shape[1])
        lexical[allowed < allowed.max(axis=1, keepdims=True) - 9] = -np.inf
        emissions = np.exp(lexical - lexical.max(axis=1, keepdims=True)) + 1e-12
        pieces = -(-n // min(70, max(8, isqrt(2 * _CELLS // len(self.states)))))
        found = []
        for start, end in pairwise(n * piece // pieces for piece in range(pieces + 1)):
            posteriors = _posteriors(emissions[start:end], self._mask(start, end, locks), *self.compiled())
            where = np.argwhere(posteriors > _LEAST)
            values = posteriors[tuple(where.T)].tolist()
            found += [
                (i + start, j + start, s, p) for (i, j, s), p in zip(where.tolist(), values, strict=True)
            ]
        return _CoarseScores(found, self.symbols.names, tags, len(locks.labels.chains))

    def _mask(self, start: int, end: int, locks: Locks) -> Array:
        """Which symbols the constraints leave over each span of a piece."""
        n, chains = end - start, locks.labels.chains.names
        mask = np.ones((n + 1, n + 1, len(self.symbols)), np.bool_)
        wholes = [
            next((layer // 5 for layer in s if layer % 5 == WHOLE), -1)
            for s in self.symbols.names
            if locks.patterns
        ]
        for span, pattern in locks.patterns.items():
            parts = [
                (max(i - start, 0), min(j - start, n)) for i, j in stretches(span) if start < j and i < end
            ]
            for i, j in parts if pattern.required else ():
                mask[:i, i + 1 : j] = mask[i + 1 : j, j + 1 :] = False
            if len(parts) == 1 and parts[0][1] - parts[0][0] == span.bit_count():
                fits = np.array([*(match(pattern, chain) is not None for chain in chains), True])
                mask[parts[0]] = fits[wholes]
        return mask


class _CoarseScores(SpanScores):
    def __init__(self, found: list, symbols: list[tuple[int, ...]], tags: Array, chains: int) -> None:
        n, self._width = len(tags), chains
        tagged, whole = 1e-4 * np.exp(tags), np.full((n + 1, n + 1), 1e-12)
        self._spans: dict[int, dict[int, float]] = {}
        parts: dict[tuple[int, int], dict[tuple[int, int], float]] = {}
        for i, j, symbol, p in found:
            for number, kind in (divmod(layer, 5) for layer in symbols[symbol]):
                if kind == WORD:
                    tagged[i, number] += p
                elif kind == WHOLE:
                    whole[i, j] += p
                    row = self._spans.setdefault((1 << j) - (1 << i), {})
                    row[number] = row.get(number, 0) + p
                else:
                    spans = parts.setdefault((number, kind), {})
                    spans[i, j] = spans.get((i, j), 0) + p
        super().__init__(np.log(tagged))
        masks = self._pair_up(parts)
        self.whole = _odds(whole)
        self.discontinuous = bounds_of(masks)
        self.discontinuous_odds = _odds(np.array([sum(self._spans[mask].values()) for mask in masks]))

    def _pair_up(self, parts: dict[tuple[int, int], dict[tuple[int, int], float]]) -> list[int]:
        """Join stretches of the same category. A joined span is as likely as its least likely stretch."""
        masks = {}
        for chain in {chain for chain, _ in parts}:
            firsts, middles, lasts = (
                sorted(parts.get((chain, kind), {}).items(), key=lambda pair: -pair[1])[:most]
                for kind, most in ((FIRST_PART, 12), (MIDDLE_PART, 3), (LAST_PART, 12))
            )
            for (a, b), p in firsts:
                for (e, f), r in lasts:
                    ends = (1 << b) - (1 << a) + (1 << f) - (1 << e)
                    joined = [(ends, 1.0)] if b < e else []
                    joined += [(ends + (1 << d) - (1 << c), q) for (c, d), q in middles if b < c and d < e]
                    for mask, q in joined:
                        self._spans.setdefault(mask, {})[chain] = min(p, q, r) * max(p, r) ** 0.5
                        masks[mask] = True
        return list(masks)

    def chains(self, bounds: Array) -> Array:
        scores = np.full((len(bounds), self._width), 1e-9)
        for row, (a, b, c, d, e, f, *_) in zip(scores, bounds.tolist(), strict=True):
            mask = (1 << b) - (1 << a) + (1 << d) - (1 << c) + (1 << f) - (1 << e)
            for chain, p in self._spans.get(mask, {}).items():
                row[chain] += p
        return np.log(scores / scores.sum(axis=1, keepdims=True))


def _odds(p: Array) -> Array:
    p = np.minimum(p, 0.9)
    return np.log(p / (1 - p))


@kernel
def _estimate(pairs: Array, counts: Array, parents: Array, categories: int) -> tuple[Array, ...]:
    """Witten-Bell estimates: each state passes a share to the overall frequencies under its parent.

    Returns the rules and their weights; for each state its share, frequency, and probability of beginning
    and of ending the parent. The root takes any sequence of symbols, so partial parses cover a sentence.
    """
    size = len(parents)
    leaving, kinds, frequency = np.zeros(size), np.zeros(size), np.zeros(size)
    begins, ends = np.zeros(size), np.zeros(size)
    phrases, steps = np.zeros(categories), np.zeros(categories)
    for row in range(len(pairs)):
        a, b, count = pairs[row, 0], pairs[row, 1], counts[row]
        if a == _END:
            begins[b] += count
            phrases[parents[b]] += count
        else:
            leaving[a], kinds[a] = leaving[a] + count, kinds[a] + (count > 0)
            frequency[a], steps[parents[a]] = frequency[a] + count, steps[parents[a]] + count
            ends[a] += count * (b == _END)
    shares = np.empty(size)
    for s in range(size):
        x = parents[s]
        frequency[s] = (frequency[s] + 0.02 * (x == 0)) / (steps[x] + 1)
        shares[s] = (0.5 * kinds[s] + 0.01) / (leaving[s] + 0.5 * kinds[s] + 0.01)
        begins[s] = (begins[s] + frequency[s]) / (phrases[x] + 1)
        ends[s] = (1 - shares[s]) * ends[s] / max(leaving[s], 1) + shares[s] * phrases[x] / (steps[x] + 1)
    rules, weights, count = np.empty((len(pairs), 2), np.int64), np.empty(len(pairs)), 0
    for row in range(len(pairs)):
        a, b = pairs[row, 0], pairs[row, 1]
        if a != _END and b != _END and counts[row] > 0:
            rules[count, 0] = a
            rules[count, 1] = b
            weights[count] = (1 - shares[a]) * counts[row] / leaving[a]
            count += 1
    return rules[:count], weights[:count], shares, frequency, begins, ends


@vector_kernel
def _posteriors(
    emissions: Array, mask: Array, bottoms: Array, tags: Array, parents: Array, children: Array,
    rules: Array, weights: Array, shares: Array, frequency: Array, begins: Array, ends: Array,
) -> Array:  # fmt: skip
    """The inside-outside algorithm. Returns the probability of each symbol over each span (start, end)."""
    n, size = len(emissions), len(parents)
    cells = n * (n + 1) // 2
    # For each span and state: the state's child covers it; what follows the state's child covers it.
    child, following = np.empty((cells, size)), np.empty((cells, size))
    symbols = np.zeros((n + 1, n + 1, len(bottoms)))
    run, phrase, mixed = np.empty(size), np.empty(len(tags)), np.empty(len(tags))
    total = 0.0
    for width in range(1, n + 1):
        for i in range(n - width + 1):
            j, cell = i + width, _cell(i, i + width)
            run[:], phrase[:], mixed[:] = 0, 0, 0
            for k in range(i + 1, j):
                left, right = child[_cell(i, k)], following[_cell(k, j)]
                for s in range(size):
                    run[s] += left[s] * right[s]
            for s in range(size):
                phrase[parents[s]] += begins[s] * run[s]
            for x in range(len(tags) if width == 1 else 0):
                phrase[x] = emissions[i, tags[x]] if tags[x] >= 0 else 0
            for symbol in range(len(bottoms)):
                symbols[i, j, symbol] = phrase[bottoms[symbol]] * mask[i, j, symbol]
            for s in range(size):
                child[cell, s] = symbols[i, j, children[s]]
                run[s] += child[cell, s] * ends[s]
                mixed[parents[s]] += frequency[s] * run[s]
                if width == n and parents[s] == 0:
                    total += begins[s] * run[s]
            for s in range(size):
                following[cell, s] = shares[s] * mixed[parents[s]]
            for r in range(len(rules)):
                following[cell, rules[r, 0]] += weights[r] * run[rules[r, 1]]
    if total == 0:
        return 0 * symbols
    # The outside pass is the gradient of the total, with the steps above in reverse.
    run_outside = np.empty((cells, size))
    child_outside, following_outside, symbol_outside = np.empty(size), np.empty(size), np.empty(len(bottoms))
    for width in range(n, 0, -1):
        for i in range(n - width + 1):
            j, run = i + width, run_outside[_cell(i, i + width)]
            child_outside[:], following_outside[:], symbol_outside[:], phrase[:], mixed[:] = 0, 0, 0, 0, 0
            for k in range(j + 1, n + 1):
                above, right = run_outside[_cell(i, k)], following[_cell(j, k)]
                for s in range(size):
                    child_outside[s] += above[s] * right[s]
            for k in range(i):
                above, left = run_outside[_cell(k, j)], child[_cell(k, i)]
                for s in range(size):
                    following_outside[s] += above[s] * left[s]
            for s in range(size):
                mixed[parents[s]] += shares[s] * following_outside[s]
            for s in range(size):
                run[s] = frequency[s] * mixed[parents[s]]
                if width == n and parents[s] == 0:
                    run[s] += begins[s] / total
            for r in range(len(rules)):
                run[rules[r, 1]] += weights[r] * following_outside[rules[r, 0]]
            for s in range(size):
                symbol_outside[children[s]] += child_outside[s] + run[s] * ends[s]
            for symbol in range(len(bottoms)):
                phrase[bottoms[symbol]] += symbol_outside[symbol] * mask[i, j, symbol]
                symbols[i, j, symbol] *= symbol_outside[symbol]
            for s in range(size):
                run[s] += begins[s] * phrase[parents[s]]
    return symbols


@helper
def _cell(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start

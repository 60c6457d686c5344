"""Scores for every span of words, and for every set of up to three spans.

Each span has one score as a whole node. A discontinuous node scores the sum of its first, middle and last
stretches, its gaps and its hull, so that all such nodes can be summed over in cubic time (after Corro 2020).
The exponential of that sum is trained to be the expected number of nodes over these words.
"""

import numpy as np

from treegloss.numerics.kernels import Array, helper, kernel
from treegloss.parser.chart.options import MAX_STRETCHES

WHOLE, FIRST, GAP, MIDDLE, LAST, HULL = range(6)
CHANNELS = 6
DISTANCES = 16

_OFFSET = -2.0  # of every score, since most spans are nothing


@helper
def distance_class(distance: int) -> int:
    return distance if distance < 8 else min(DISTANCES - 1, int(3 * np.log2(distance)) - 1)


@kernel
def span_pairs(fences: Array, starts: Array) -> Array:
    """The fence posts around each span, and its length. ``fences`` has the post before each word."""
    sizes = starts[1:] - starts[:-1]
    pairs, count = np.empty(((sizes * (sizes + 1) // 2).sum(), 3), np.int64), 0
    classes = np.array([distance_class(distance) for distance in range(sizes.max())])
    for s in range(len(sizes)):
        for i in range(starts[s], starts[s + 1]):
            for j in range(i, starts[s + 1]):
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = fences[i], fences[j] + 1, classes[j - i]
                count += 1
    return pairs


@kernel
def as_charts(scores: Array, n: int) -> Array:
    """[channel, start, end] for one sentence, and -inf where there is no span."""
    charts, row = np.full((CHANNELS, n + 1, n + 1), -np.inf), 0
    for i in range(n):
        for j in range(i + 1, n + 1):
            for channel in range(CHANNELS):
                charts[channel, i, j] = scores[row, channel] + _OFFSET
            row += 1
    return charts


@kernel
def span_gradient(scores: Array, starts: Array, bounds: Array, bound_starts: Array) -> Array:
    """The gradient of the loss: logistic for whole nodes, and a negative multinomial for the others.

    ``bounds`` are those of the true nodes, within their sentences.
    """
    gradient, row = np.empty_like(scores), 0
    for s in range(len(starts) - 1):
        n = starts[s + 1] - starts[s]
        x = np.zeros((CHANNELS, n + 1, n + 1))
        at = row
        for i in range(n):
            for j in range(i + 1, n + 1):
                for channel in range(CHANNELS):
                    x[channel, i, j] = np.exp(min(scores[at, channel], np.float32(40)) + np.float32(_OFFSET))
                at += 1
        opened = x[FIRST] @ x[GAP]
        middle = opened @ x[MIDDLE]
        waiting = opened + middle @ x[GAP]
        by_waiting = x[HULL] @ x[LAST].T
        by_middle = by_waiting @ x[GAP].T
        by_opened = by_waiting + by_middle @ x[MIDDLE].T
        outside = (
            x[WHOLE], by_opened @ x[GAP].T, middle.T @ by_waiting + x[FIRST].T @ by_opened,
            opened.T @ by_middle, waiting.T @ x[HULL], waiting @ x[LAST],
        )  # fmt: skip
        true, discontinuous = np.zeros((CHANNELS, n + 1, n + 1)), 0
        for node in bounds[bound_starts[s] : bound_starts[s + 1]]:
            if node[2] == 0:
                true[WHOLE, node[0], node[1]] = 1
                continue
            last = 4 if node[4] else 2
            for part in range(last + 1):
                channel = GAP if part % 2 else FIRST if part == 0 else LAST if part == last else MIDDLE
                true[channel, node[part], node[part + 1]] += 1
            true[HULL, node[0], node[last + 1]] += 1
            discontinuous += 1
        scale = (discontinuous + 1) / (1 + (x[HULL] * outside[HULL]).sum())
        for i in range(n):
            for j in range(i + 1, n + 1):
                gradient[row, WHOLE] = x[WHOLE, i, j] / (1 + x[WHOLE, i, j]) - true[WHOLE, i, j]
                for channel in range(FIRST, CHANNELS):
                    gradient[row, channel] = (
                        scale * x[channel, i, j] * outside[channel][i, j] - true[channel, i, j]
                    )
                row += 1
    return gradient


@kernel
def best_discontinuous(charts: Array, floor: float, most: int) -> tuple[Array, Array]:
    """The bounds and scores of up to ``most`` sets of two or three stretches that score above the floor."""
    n = charts.shape[1] - 1
    # The most that the stretch before a gap, or after it, can add with its hull.
    before, after = np.full(n + 1, -np.inf), np.full(n + 1, -np.inf)
    for i in range(n):
        widest = charts[HULL, i, min(i + 3, n) :].max()
        for j in range(i + 1, n + 1):
            before[j] = max(before[j], charts[FIRST, i, j] + widest)
            after[i] = max(after[i], charts[LAST, i, j])
    hopes = np.empty((n + 1) ** 2)
    for b in range(n + 1):
        for c in range(n + 1):
            hopes[b * (n + 1) + c] = -(before[b] + charts[GAP, b, c] + after[c])
    gaps = np.flatnonzero(hopes < -floor)
    gaps = gaps[np.argsort(hopes[gaps])][: 2 * n]
    room = 16 * most
    bounds, scores, count = np.zeros((room, 2 * MAX_STRETCHES), np.int64), np.empty(room), 0
    for one in range(len(gaps)):
        b, c = divmod(gaps[one], n + 1)
        for two in range(-1, min(len(gaps), n) if one < n else 0):
            d, e = (0, c) if two < 0 else divmod(gaps[two], n + 1)
            inner = charts[GAP, b, c] + (0.0 if two < 0 else charts[MIDDLE, c, d] + charts[GAP, d, e])
            if before[b] + inner + after[e] < floor:
                continue
            for a in range(b):
                for f in range(e + 1, n + 1):
                    score = inner + charts[FIRST, a, b] + charts[LAST, e, f] + charts[HULL, a, f]
                    if score > floor:
                        if count == room:
                            kept = np.argsort(-scores)[:most]
                            bounds[:most], scores[:most], count = bounds[kept], scores[kept], most
                            floor = scores[most - 1]
                        row = (a, b, c, f, 0, 0) if two < 0 else (a, b, c, d, e, f)
                        for column in range(6):
                            bounds[count, column] = row[column]
                        scores[count], count = score, count + 1
    kept = np.argsort(-scores[:count])[:most]
    return bounds[kept], scores[kept]

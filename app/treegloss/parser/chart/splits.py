"""The sets of words that the chart will visit, found from the span scores alone.

Head-outward binarisation takes a phrase apart by peeling off the unit that has its first or its last word.
That reaches any set of words, with or without gaps, and never crosses a required span. A first pass finds
the best score within each set, and a second one, from the top down, keeps the splits within the beam.
"""

from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, claim, helper, int64, kernel, mix, new_table
from treegloss.parser.chart.options import CATEGORY, FIRST, HOME, LAST, REQUIRED, SIZE, START, STOP
from treegloss.parser.grammar.rules import FROM_LEFT, FROM_RIGHT, interleaving

KEY, NEXT, BEGIN, END = 3, 4, 5, 6
"""Columns of the sets, after FIRST, LAST and SIZE. The first sets are the units. BEGIN:END are its splits."""

PEELED, REMAINDER, SIDE, WEAVE = range(4)
"""Columns of the splits."""


class Skeleton(NamedTuple):
    order: Array  # the sets in use, smallest first; the last is the whole sentence
    sets: Array
    splits: Array
    categories: Array  # that the options have, the root first
    outside: Array  # [set, category]: the best score around a partial phrase
    unit_outside: Array  # the best score around each unit
    best: float  # the score of the best tree


@kernel
def skeleton(
    unit_bits: Array, units: Array, options: Array, gains: Array, n: int, beam: float, room: int
) -> tuple[Array, Array, Array, Array, Array, Array, float]:
    """The fields of a ``Skeleton``. The order is empty if sets or splits do not fit in ``room``."""
    count = len(units)
    sets, bits = np.empty((room, 7), np.int64), np.empty((room, unit_bits.shape[1]), np.int64)
    index = new_table(room)
    several = np.full(room, np.nan)  # the best score of a set as two units or more
    worth = np.full(count, -np.inf)  # the best score of a unit
    # The usable units by their first and by their last word, as linked lists, smallest first.
    heads, links = np.full((2, n), -1, np.int64), np.full((2, count), -1, np.int64)
    for u in range(count - 1, -1, -1):
        for option in range(units[u, START], units[u, STOP]):
            if options[option, CATEGORY] >= 0 or not units[u, REQUIRED]:
                worth[u] = max(worth[u], gains[option])
        if worth[u] > -np.inf:
            for end in range(2):
                links[end, u], heads[end, units[u, end]] = heads[end, units[u, end]], u
    for u in range(count + 1):
        for block in range(bits.shape[1]):
            bits[u, block] = (
                unit_bits[u, block] if u < count else -1 if n >= 64 * (block + 1) else (1 << (n & 63)) - 1
            )
        _measure(sets, bits, u, int64(0), n - 1)
        sets[u, KEY] = 0
        for word in range(sets[u, FIRST], sets[u, LAST] + 1):
            sets[u, KEY] ^= mix(0, word) * (bits[u, word >> 6] >> (word & 63) & 1)
        row = claim(index, sets[u, KEY])
        if index[row, 1] == 0:
            index[row, 1] = u + 1
    sentence = index[claim(index, sets[count, KEY]), 1] - 1
    index[-1, 1] = count + 1
    stack = np.empty(room, np.int64)

    local = np.full(options[:, CATEGORY].max() + 2, -1, np.int64)
    categories = np.empty(len(options), np.int64)
    width = 0
    for option in range(len(options) - 1, -1, -1):
        category = options[option, CATEGORY]
        if category >= 0 and local[category] < 0:
            local[category], categories[width], width = width, category, width + 1
    outside, unit_outside = np.empty((room, width)), np.full(count, -np.inf)
    splits, order = np.empty((room, 4), np.int64), np.empty(room, np.int64)
    failure = order[:0], sets, splits, categories, outside, unit_outside, 0.0

    for u in range(count):
        if u < n:
            several[u] = -np.inf
        elif worth[u] > -np.inf:
            if not _solve(u, sets, bits, index, several, worth, units, heads, links, stack):
                return failure
            worth[u] += several[u]
    if not _solve(sentence, sets, bits, index, several, worth, units, heads, links, stack):
        return failure
    best = _as_remainder(sentence, several, worth, units)
    floor = best - beam - 1e-6

    by_size = np.full(n + 1, -1, np.int64)
    _reach(sentence, sets, outside, by_size)
    outside[sentence, 0] = 0
    used = visited = 0
    for size in range(n, 0, -1):
        t = by_size[size]
        while t >= 0:
            order[visited], sets[t, BEGIN] = t, used
            visited += 1
            if t < count:
                for x in range(width):
                    unit_outside[t] = max(unit_outside[t], outside[t, x])
                    if units[t, REQUIRED]:
                        outside[t, x] = -np.inf
                for option in range(units[t, START], units[t, STOP]):
                    if options[option, CATEGORY] >= 0:
                        x = local[options[option, CATEGORY]]
                        outside[t, x] = max(outside[t, x], unit_outside[t] + gains[option])
            for end in range(2):
                around = -np.inf
                for x in range(end, width):  # the root is headed by its last child
                    around = max(around, outside[t, x])
                u = heads[end, sets[t, end]] if around + several[t] >= floor else -1
                while u >= 0 and units[u, SIZE] < size:
                    if _fits(u, t, sets, bits, units) and not (end and units[u, FIRST] == sets[t, FIRST]):
                        r = _remainder(t, u, sets, bits, index)
                        if r < 0 or used == room:
                            return failure
                        if not _solve(r, sets, bits, index, several, worth, units, heads, links, stack):
                            return failure
                        rest = _as_remainder(r, several, worth, units)
                        if around + worth[u] + rest >= floor:
                            _reach(u, sets, outside, by_size)
                            _reach(r, sets, outside, by_size)
                            unit_outside[u] = max(unit_outside[u], around + rest)
                            for x in range(end, width):
                                outside[r, x] = max(outside[r, x], outside[t, x] + worth[u])
                            splits[used, PEELED], splits[used, REMAINDER] = u, r
                            splits[used, SIDE] = FROM_RIGHT if end else FROM_LEFT
                            splits[used, WEAVE] = interleaving(bits, u, r, sets[t, FIRST], sets[t, LAST])
                            used += 1
                    u = links[end, u]
            sets[t, END] = used
            t = sets[t, NEXT]
    return order[:visited][::-1].copy(), sets, splits, categories[:width], outside, unit_outside, best


@helper
def _solve(
    goal: int, sets: Array, bits: Array, index: Array, several: Array, worth: Array, units: Array,
    heads: Array, links: Array, stack: Array,
) -> bool:  # fmt: skip
    """Fill in ``several`` for a set and for all that peeling from the left leaves of it."""
    stack[0], depth = goal, 1
    while depth:
        t, waiting, best = stack[depth - 1], depth, -np.inf
        u = heads[0, sets[t, FIRST]] if np.isnan(several[t]) else -1
        while u >= 0 and units[u, SIZE] < sets[t, SIZE]:
            if _fits(u, t, sets, bits, units):
                r = _remainder(t, u, sets, bits, index)
                if r < 0 or depth == len(stack):
                    return False
                if np.isnan(several[r]):
                    stack[depth] = r
                    depth += 1
                else:
                    best = max(best, worth[u] + _as_remainder(r, several, worth, units))
            u = links[0, u]
        if depth == waiting:
            depth -= 1
            if np.isnan(several[t]):
                several[t] = best
    return True


@helper
def _as_remainder(t: int, several: Array, worth: Array, units: Array) -> float:
    if t >= len(units):
        return several[t]
    return worth[t] if units[t, REQUIRED] else max(worth[t], several[t])


@helper
def _fits(u: int, t: int, sets: Array, bits: Array, units: Array) -> bool:
    """Is the unit within the set, and does peeling it off leave every required span whole?"""
    outside = 0
    for block in range(bits.shape[1]):
        outside |= bits[u, block] & ~bits[t, block]
    return outside == 0 and sets[t, SIZE] <= units[u, HOME]


@helper
def _remainder(t: int, u: int, sets: Array, bits: Array, index: Array) -> int:
    """The set t without the unit u, or -1 if there is no room for it."""
    key, r = sets[t, KEY] ^ sets[u, KEY], index[-1, 1]
    if r == len(sets):
        return -1
    row = claim(index, key)
    if index[row, 1] == 0:
        index[row, 1], sets[r, KEY] = r + 1, key
        for block in range(bits.shape[1]):
            bits[r, block] = bits[t, block] & ~bits[u, block]
        _measure(sets, bits, r, sets[t, FIRST], sets[t, LAST])
    return index[row, 1] - 1


@helper
def _measure(sets: Array, bits: Array, t: int, first: int, last: int) -> None:
    sets[t, SIZE], sets[t, BEGIN] = 0, -1
    for word in range(first, last + 1):
        if bits[t, word >> 6] >> (word & 63) & 1:
            if sets[t, SIZE] == 0:
                sets[t, FIRST] = word
            sets[t, LAST] = word
            sets[t, SIZE] += 1


@helper
def _reach(t: int, sets: Array, outside: Array, by_size: Array) -> None:
    if sets[t, BEGIN] < 0:
        sets[t, BEGIN], sets[t, NEXT], by_size[sets[t, SIZE]] = 0, by_size[sets[t, SIZE]], t
        for x in range(outside.shape[1]):
            outside[t, x] = -np.inf

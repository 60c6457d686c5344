"""The chart: every way to build the sentence from the options, by the rules of the back-off grammar.

An item is a symbol over a set of words: a tag, a partial phrase or a whole one. A sibling joins a phrase
only if the head rules would pass it over, so each tree has exactly one derivation here.
"""

from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, helper, inlined, int64, kernel, mix
from treegloss.parser.chart.forest import Forest, put_edge
from treegloss.parser.chart.options import (
    CATEGORY,
    CODE,
    FIRST,
    FUNCTION,
    LABEL,
    LAST,
    REQUIRED,
    SIZE,
    START,
    STOP,
    SYMBOL,
    Options,
    Pruning,
)
from treegloss.parser.chart.splits import BEGIN, END, PEELED, REMAINDER, SIDE, WEAVE, Skeleton, skeleton
from treegloss.parser.grammar.heads import head_rank
from treegloss.parser.grammar.rules import (
    AT_HEAD,
    FROM_LEFT,
    FROM_RIGHT,
    function_rule,
    head_rule,
    link_rule,
    partial_symbol,
    rule_code,
    top_rule,
)

_X, _HEAD, _STEP, _RANK, _FUNCTION = range(5)
"""Columns of the items. The first four describe a partial phrase; X indexes ``Skeleton.categories``."""

_PARTIAL, _COMPLETE, _CHILDREN, _STOP = range(4)
"""Where the items of a set begin: partial phrases, then tags and whole phrases, and of those the ones
that may be children of a larger set. A word under a required node of its own may not."""

_SLOTS = 4096
_COMMON, _RARITY = 4.0, 0.15  # a log probability below -4 costs 0.15 times the excess
_BOND = 3.0  # the weight of a locked function's log probability


class _Chart(NamedTuple):
    used: Array  # the numbers of items and of edges
    items: Array
    symbols: Array
    within: Array  # the best score of each item, by the span model
    ranges: Array  # of the items of each set
    edges: Array
    weights: Array
    bonds: Array
    slots: Array  # a hash table of the partial phrases of the current set
    rules: Array  # a cache of rules
    rule_weights: Array
    rule_costs: Array


def fill(
    options: Options, words: Array, lexical: Array, backoff: Array, ranks: Array, pruning: Pruning
) -> Forest:
    """The forest, from word hashes and log P(word | tag). The beam narrows until the chart fits."""
    n, beam = len(words), float(pruning.beam)
    sets, edges = len(options.units) + 100 * n + 2 * n * min(n, 250), pruning.edges * (n + 4)
    while True:
        found = Skeleton(*skeleton(options.bits, options.units, options.table, options.gains, n, beam, sets))
        if len(found.order):
            given = options.units, options.table, options.gains, words, lexical
            forest = Forest(*_fill(found, found.best - beam - 1e-6, *given, backoff, ranks, edges))
            if len(forest.edges):
                return forest
        else:
            sets *= 4
        beam *= 0.8
        if beam < 2:
            edges *= 2


@kernel
def _fill(
    found: Skeleton, floor: float, units: Array, options: Array, gains: Array, words: Array, lexical: Array,
    backoff: Array, ranks: Array, room: int,
) -> tuple[Array, Array, Array, Array]:  # fmt: skip
    """The fields of the forest, with no edges if there is no room."""
    chart = _Chart(
        np.zeros(2, np.int64), np.empty((room, 5), np.int64), np.empty(room, np.int64), np.empty(room),
        np.empty((len(found.sets), 4), np.int64),
        np.empty((room, 5), np.int64), np.empty(room), np.empty(room),
        np.full(_SLOTS, -1, np.int64), np.zeros(_SLOTS, np.int64), np.empty(_SLOTS), np.empty(_SLOTS),
    )  # fmt: skip
    used, ranges, fits = chart.used, chart.ranges, True
    for t in found.order:
        ranges[t, _PARTIAL] = used[0]
        fits = fits and _link(chart, found, t, floor, units, backoff, ranks)
        ranges[t, _COMPLETE] = ranges[t, _CHILDREN] = tags_end = used[0]
        for option in range(units[t, START], units[t, STOP]) if t < len(units) else range(0):
            if not fits or used[1] == room:
                fits = False
            elif options[option, CATEGORY] < 0:
                symbol = options[option, SYMBOL]
                item = _new_item(chart, symbol, options[option, FUNCTION])
                chart.within[item], tags_end = gains[option], used[0]
                nothing, weight = int64(-1), lexical[t, options[option, LABEL]]
                _add_edge(chart, item, nothing, nothing, option, mix(symbol, words[t]), weight, 0.0)
                if units[t, REQUIRED]:
                    ranges[t, _CHILDREN] = tags_end
            else:
                needed = floor - found.unit_outside[t]
                fits = _close(
                    chart, found, t, option, ranges[t, _PARTIAL], tags_end, needed, options, gains, backoff
                )
        ranges[t, _STOP] = used[0]
    t = found.order[-1]
    low = ranges[t, _CHILDREN if t < len(units) and units[t, REQUIRED] else _PARTIAL]
    if not (fits and _close(chart, found, t, len(options) - 1, low, used[0], floor, options, gains, backoff)):
        used[1] = 0
    return chart.symbols[: used[0]], chart.edges[: used[1]], chart.weights[: used[1]], chart.bonds[: used[1]]


@helper
def _link(
    chart: _Chart, found: Skeleton, t: int, floor: float, units: Array, backoff: Array, ranks: Array
) -> bool:
    """Make the partial phrases over a set, each from a sibling and a head or smaller partial phrase.

    A rare head or rule uses up some of the beam, except on the best-scored tree, which must get through.
    """
    items, symbols, within, ranges = chart.items, chart.symbols, chart.within, chart.ranges
    sets, splits, start, beam = found.sets, found.splits, chart.used[0], found.best - floor
    discontinuous = int64(sets[t, LAST] - sets[t, FIRST] >= sets[t, SIZE])
    around = -np.inf
    for x in range(len(found.categories)):
        around = max(around, found.outside[t, x])
    for split in range(sets[t, BEGIN], sets[t, END]):
        u, r = splits[split, PEELED], splits[split, REMAINDER]
        side, weave = splits[split, SIDE], splits[split, WEAVE]
        is_required = r < len(units) and units[r, REQUIRED] > 0
        best_sibling = -np.inf
        for sibling in range(ranges[u, _CHILDREN], ranges[u, _STOP]):
            best_sibling = max(best_sibling, within[sibling])
        for rest in range(ranges[r, _CHILDREN if is_required else _PARTIAL], ranges[r, _STOP]):
            if best_sibling < floor - around - within[rest]:
                continue
            is_head = rest >= ranges[r, _COMPLETE]
            head = symbols[rest] if is_head else items[rest, _HEAD]
            step = 4 * head + AT_HEAD if is_head else items[rest, _STEP]
            if side == FROM_RIGHT and step & 3 == FROM_LEFT:
                continue
            low = 0 if is_head else items[rest, _X]
            for x in range(low, len(found.categories) if is_head else low + 1):
                needed, category = floor - found.outside[t, x] - within[rest], found.categories[x]
                if best_sibling < needed:
                    continue
                own = head_rank(ranks, category, head) if is_head else items[rest, _RANK]
                for sibling in range(ranges[u, _CHILDREN], ranges[u, _STOP]):
                    slack = within[sibling] - needed
                    if slack < 0:
                        continue
                    other = head_rank(ranks, category, symbols[sibling])
                    if other < own or (other == own and (own & 1 == 1) != (side == FROM_LEFT)):
                        continue
                    joined = 4 * symbols[sibling] + side
                    symbol = partial_symbol(category, head, joined, discontinuous)
                    rule = rule_code(symbol, weave, head, step)
                    slot = rule & (_SLOTS - 1)
                    if chart.rules[slot] != rule:
                        p = link_rule(backoff, int64(0), category, head, joined, discontinuous, weave, step)
                        chart.rules[slot], chart.rule_weights[slot] = rule, (weight := np.log(p))
                        if is_head:
                            weight = np.log(p * head_rule(backoff, int64(0), category, discontinuous, head))
                        chart.rule_costs[slot] = _RARITY * max(-weight - _COMMON, 0)
                    cost = chart.rule_costs[slot] if slack < beam - 1e-9 else 0
                    if slack < cost:
                        continue
                    if chart.used[1] == len(chart.edges) or 2 * (chart.used[0] - start) > _SLOTS:
                        return False
                    item = _partial(chart, symbol, start)
                    items[item, _X], items[item, _HEAD] = x, head
                    items[item, _STEP], items[item, _RANK] = joined, own
                    within[item] = max(within[item], within[sibling] + within[rest] - cost)
                    bond = 0.0
                    if max(items[sibling, _FUNCTION], items[rest, _FUNCTION]) >= 0:
                        bond = _bond(chart, sibling, category, backoff)
                        bond += _bond(chart, rest, category, backoff)
                    _add_edge(chart, item, sibling, rest, int64(-1), rule, chart.rule_weights[slot], bond)
    return True


@inlined
def _partial(chart: _Chart, symbol: int, start: int) -> int:
    """The item with this symbol among those from ``start`` on, made if there is none."""
    slots, slot = chart.slots, symbol & (_SLOTS - 1)
    while slots[slot] >= start and chart.symbols[slots[slot]] != symbol:
        slot = (slot + 1) & (_SLOTS - 1)
    if slots[slot] < start:
        slots[slot] = _new_item(chart, symbol, int64(-1))
    return slots[slot]


@helper
def _close(
    chart: _Chart, found: Skeleton, t: int, option: int, low: int, high: int, needed: float,
    options: Array, gains: Array, backoff: Array,
) -> bool:  # fmt: skip
    """Make a whole phrase of an option, from each of the items low:high that can be all its children."""
    items, symbols, within = chart.items, chart.symbols, chart.within
    symbol = options[option, SYMBOL]
    category = options[option, CATEGORY]
    chain = options[option, CODE]
    item = high
    while item < chart.used[0] and symbols[item] != symbol:
        item += 1
    for rest in range(low, high):
        is_head = rest >= chart.ranges[t, _COMPLETE]
        if gains[option] + within[rest] < needed or not (
            is_head or found.categories[items[rest, _X]] == category
        ):
            continue
        if chart.used[1] == len(chart.edges):
            return False
        if item == chart.used[0]:
            _new_item(chart, symbol, options[option, FUNCTION])
        within[item] = max(within[item], gains[option] + within[rest])
        head = symbols[rest] if is_head else items[rest, _HEAD]
        step = 4 * head + AT_HEAD if is_head else items[rest, _STEP]
        rule = rule_code(symbol, chain, head, step)
        slot = rule & (_SLOTS - 1)
        if chart.rules[slot] != rule:
            p = top_rule(backoff, int64(0), symbol, chain, category, head, step)
            chart.rules[slot], chart.rule_weights[slot] = rule, np.log(p)
        bond = _bond(chart, rest, category, backoff)
        _add_edge(chart, item, int64(-1), rest, option, rule, chart.rule_weights[slot], bond)
    return True


@helper
def _bond(chart: _Chart, item: int, category: int, backoff: Array) -> float:
    function = chart.items[item, _FUNCTION]
    if function < 0:
        return 0.0
    return _BOND * np.log(function_rule(backoff, int64(0), category, chart.symbols[item], function))


@inlined
def _new_item(chart: _Chart, symbol: int, function: int) -> int:
    item = chart.used[0]
    chart.symbols[item], chart.within[item], chart.items[item, _FUNCTION] = symbol, -np.inf, function
    chart.used[0] += 1
    return item


@inlined
def _add_edge(
    chart: _Chart, item: int, sibling: int, rest: int, option: int, rule: int, weight: float, bond: float
) -> None:
    row = chart.used[1]
    put_edge(chart.edges, row, item, sibling, rest, option, rule)
    chart.weights[row], chart.bonds[row] = weight, bond
    chart.used[1] += 1

"""The chart: every way to build the sentence from the options, by the rules of the back-off grammar.

An item is a symbol over a set of words. A sibling joins only if the head rules would pass it over,
so each tree has exactly one derivation here.
"""

import numpy as np

from treegloss.parser.forest import Forest, put_edge
from treegloss.parser.heads import head_rank
from treegloss.parser.kernels import Array, kernel, mix
from treegloss.parser.options import (
    CATEGORY,
    CODE,
    FIRST,
    HELD,
    LABEL,
    LAST,
    SIZE,
    START,
    STOP,
    SYMBOL,
    Options,
    Pruning,
)
from treegloss.parser.rules import (
    AT_HEAD,
    FROM_LEFT,
    FROM_RIGHT,
    link_rule,
    partial_symbol,
    rule_code,
    top_rule,
)
from treegloss.parser.splits import BEGIN, END, PEELED, REMAINDER, SIDE, WEAVE, Skeleton, skeleton

_X, _HEAD, _STEP, _RANK = range(4)
_SLOTS = 4096


def fill(
    options: Options, words: Array, lexical: Array, backoff: Array, ranks: Array, pruning: Pruning
) -> Forest:
    """``words`` are hashes, and ``lexical`` has log P(word | tag). The beam narrows until the chart fits."""
    n, beam = len(words), pruning.beam
    room, edges = len(options.units) + 300 * n + 2 * n * min(n, 250), pruning.edges * (n + 4)
    while True:
        found = Skeleton(*skeleton(options.bits, options.units, options.table, options.gains, n, beam, room))
        if len(found.order):
            forest = Forest(
                *_fill(
                    *found,
                    beam,
                    options.units,
                    options.table,
                    options.gains,
                    words,
                    lexical,
                    backoff,
                    ranks,
                    edges,
                )
            )
            if len(forest.edges):
                return forest
        else:
            room *= 2
        beam *= 0.8
        if beam < 2:
            edges *= 2


@kernel
def _fill(
    order: Array, sets: Array, splits: Array, categories: Array, outside: Array, unit_outside: Array,
    best: float, beam: float, units: Array, options: Array, gains: Array, words: Array, lexical: Array,
    backoff: Array, ranks: Array, room: int,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """Returns no edges if there is no room."""
    floor, estimate = best - beam - 1e-6, np.int64(0)
    edges, weights, count = np.empty((room, 5), np.int64), np.empty(room), 0
    items, symbols, within = np.empty((room, 4), np.int64), np.empty(room, np.int64), np.empty(room)
    failure = symbols[:0], edges[:0], weights[:0]
    # The partial phrases of a set are ranges[0:1]; its tags and whole phrases, as children, are ranges[2:3].
    ranges, size = np.empty((len(sets), 4), np.int64), 0
    slots = np.full(_SLOTS, -1, np.int64)
    known_rules, known_weights = np.zeros(_SLOTS, np.int64), np.empty(_SLOTS)
    open_categories = np.empty(len(categories), np.int64)
    for t in order:
        start, broken = size, np.int64(sets[t, LAST] - sets[t, FIRST] >= sets[t, SIZE])
        opened = 0
        for x in range(len(categories)):
            if outside[t, x] > -np.inf:
                open_categories[opened], opened = x, opened + 1
        for split in range(sets[t, BEGIN], sets[t, END]):
            u, r, side = splits[split, PEELED], splits[split, REMAINDER], splits[split, SIDE]
            held, weave = r < len(units) and units[r, HELD] > 0, splits[split, WEAVE]
            for rest in range(ranges[r, 2 if held else 0], ranges[r, 3]):
                is_head = rest >= ranges[r, 1]
                for place in range(opened if is_head else 1):
                    if is_head:
                        x, head, step = open_categories[place], symbols[rest], 4 * symbols[rest] + AT_HEAD
                    else:
                        x, head, step = items[rest, _X], items[rest, _HEAD], items[rest, _STEP]
                    if side == FROM_RIGHT and step & 3 == FROM_LEFT:
                        continue
                    needed, category = floor - outside[t, x] - within[rest], categories[x]
                    for sibling in range(ranges[u, 2], ranges[u, 3]):
                        if within[sibling] < needed:
                            continue
                        own = head_rank(ranks, category, head) if is_head else items[rest, _RANK]
                        other = head_rank(ranks, category, symbols[sibling])
                        if other < own or (other == own and (own & 1 == 1) != (side == FROM_LEFT)):
                            continue
                        if count == room or 2 * (size - start) > _SLOTS:
                            return failure
                        joined = 4 * symbols[sibling] + side
                        symbol = partial_symbol(category, head, joined, broken)
                        slot = symbol & (_SLOTS - 1)
                        while slots[slot] >= start and symbols[slots[slot]] != symbol:
                            slot = (slot + 1) & (_SLOTS - 1)
                        if slots[slot] < start:
                            slots[slot], symbols[size], within[size] = size, symbol, -np.inf
                            items[size, _X], items[size, _HEAD] = x, head
                            items[size, _STEP], items[size, _RANK] = joined, own
                            size += 1
                        item, rule = slots[slot], rule_code(symbol, weave, head, step)
                        within[item] = max(within[item], within[sibling] + within[rest])
                        slot = rule & (_SLOTS - 1)
                        if known_rules[slot] != rule:
                            p = link_rule(backoff, estimate, category, head, joined, broken, weave, step)
                            known_rules[slot], known_weights[slot] = rule, np.log(p)
                        put_edge(edges, count, item, sibling, rest, -1, rule)
                        weights[count] = known_weights[slot]
                        count += 1
        ranges[t, 0], ranges[t, 1], ranges[t, 2], ranges[t, 3] = start, size, size, size
        is_unit, tags_end = t < len(units), size
        first, stop = (units[t, START], units[t, STOP]) if is_unit else (0, 0)
        # The root comes after the options of the last set, and may have any of its items below it.
        for place in range(first, stop + (t == order[-1])):
            option, low, high, around = place, start, tags_end, unit_outside[t] if is_unit else 0.0
            if place == stop:
                option, low, high, around = len(options) - 1, start, size, 0.0
                if is_unit and units[t, HELD]:
                    low = ranges[t, 2]
            symbol, category = options[option, SYMBOL], options[option, CATEGORY]
            if count + high - low + 1 >= room:
                return failure
            if category < 0:
                put_edge(edges, count, size, -1, -1, option, mix(symbol, words[t]))
                symbols[size], within[size] = symbol, gains[option]
                weights[count] = lexical[t, options[option, LABEL]]
                size, count, tags_end = size + 1, count + 1, size + 1
                ranges[t, 3] = size
                if units[t, HELD]:
                    ranges[t, 2] = size
                continue
            item = size if place == stop else tags_end
            while item < size and symbols[item] != symbol:
                item += 1
            for rest in range(low, high):
                if rest < ranges[t, 1]:
                    head, step = items[rest, _HEAD], items[rest, _STEP]
                    if categories[items[rest, _X]] != category:
                        continue
                else:
                    head, step = symbols[rest], 4 * symbols[rest] + AT_HEAD
                if around + gains[option] + within[rest] < floor:
                    continue
                if item == size:
                    symbols[size], within[size], size = symbol, -np.inf, size + 1
                within[item] = max(within[item], gains[option] + within[rest])
                chain = options[option, CODE]
                rule = rule_code(symbol, chain, head, step)
                slot = rule & (_SLOTS - 1)
                if known_rules[slot] != rule:
                    p = top_rule(backoff, estimate, symbol, chain, category, head, step)
                    known_rules[slot], known_weights[slot] = rule, np.log(p)
                put_edge(edges, count, item, -1, rest, option, rule)
                weights[count] = known_weights[slot]
                count += 1
            ranges[t, 3] = size
    return symbols[:size], edges[:count], weights[:count]

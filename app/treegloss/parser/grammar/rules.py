"""The binary rules of the grammar, and the back-off model that gives any rule a probability.

A phrase X with head H is binarised from the head outward (Collins 1999; Klein and Manning 2003):
right siblings join the head first, then left ones. A partial phrase has the symbol (X, H, Z, side),
where Z is the sibling that joined last. For ``(NP de oude man)``::

    NP              → (NP, n, lid, left)          a top rule, which also names the unary chain
    (NP, n, lid, left) → lid  (NP, n, adj, left)  a link rule
    (NP, n, adj, left) → adj  n

As in any LCFRS, a link rule includes the way in which the words of its two parts interleave.
"""

import numpy as np

from treegloss.numerics.kernels import Array, helper, int64, kernel, mix, typed_helper, witten_bell
from treegloss.parser.grammar.outline import CHILD, FIRST, HEAD, LAST, NEXT, SIZE, SYMBOL

AT_HEAD, FROM_LEFT, FROM_RIGHT, AT_TOP = range(4)
"""The sides of a step, which is 4 * symbol + side for the child that joined a partial phrase last."""

RULE, PARENT_SYMBOL, SIBLING, REST = range(4)
"""Columns of a binarised tree. SIBLING and REST are the rows of the children, or -1."""

_UNSEEN = 0.01


@typed_helper("int64(int64, int64, int64, int64)")
def partial_symbol(category: int, head: int, step: int, discontinuous: int) -> int:
    return mix(mix(category, head), 2 * step + discontinuous)


@typed_helper("int64(int64, int64, int64, int64)")
def rule_code(symbol: int, detail: int, head: int, step: int) -> int:
    """A rule by its left side, its chain or interleaving, and the head and step of the rest."""
    return mix(mix(symbol, detail), mix(head, step))


@helper
def _step(table: Array, change: int, category: int, head: int, previous: int, step: int) -> float:
    if step & 3 == AT_HEAD:
        step = AT_HEAD
    side = previous & 3
    p = witten_bell(table, change, mix(1, side), step, _UNSEEN)
    p = witten_bell(table, change, mix(mix(2, side), category), step, p)
    by_sibling = witten_bell(table, change, mix(mix(3, previous), category), step, p)
    by_head = witten_bell(table, change, mix(mix(mix(4, side), category), head), step, p)
    context = mix(mix(mix(5, previous), category), head)
    return witten_bell(table, change, context, step, (by_sibling + by_head) / 2)


@helper
def head_rule(table: Array, change: int, category: int, discontinuous: int, head: int) -> float:
    """P(head | category), a factor of the top rule."""
    p = witten_bell(table, change, mix(7, 0), head, _UNSEEN)
    return witten_bell(table, change, mix(mix(8, discontinuous), category), head, p)


@helper
def top_rule(
    table: Array, change: int, symbol: int, chain: int, category: int, head: int, step: int
) -> float:
    """The probability of a top rule; given a change, it is counted instead."""
    p = witten_bell(table, change, mix(6, symbol), chain, _UNSEEN)
    p *= head_rule(table, change, category, symbol & 1, head)
    return p * _step(table, change, category, head, AT_TOP + 4 * (symbol & 1), step)


@helper
def link_rule(
    table: Array,
    change: int,
    category: int,
    head: int,
    previous: int,
    discontinuous: int,
    weave: int,
    step: int,
) -> float:
    """The probability of a link rule; given a change, it is counted instead."""
    p = witten_bell(table, change, mix(mix(9, discontinuous), previous & 7), weave, _UNSEEN)
    return p * _step(table, change, category, head, previous, step)


@helper
def function_rule(table: Array, change: int, category: int, symbol: int, function: int) -> float:
    """P(function | a child's symbol and its parent's category). It weighs only where a function is locked."""
    p = witten_bell(table, change, mix(10, category), function, _UNSEEN)
    return witten_bell(table, change, mix(mix(11, category), symbol >> 1), function, p)


@helper
def interleaving(bits: Array, sibling: int, rest: int, first: int, last: int) -> int:
    """A code for the order of the stretches of two bit sets, and of the gaps between them."""
    code, previous = 0, -1
    for word in range(first, last + 1):
        block, bit = word >> 6, word & 63
        owner = (bits[sibling, block] >> bit & 1) + 2 * (bits[rest, block] >> bit & 1)
        if owner != previous:
            code, previous = mix(code, owner), owner
    return code


@kernel
def binarise(
    labels: Array, parents: Array, functions: Array, info: Array, words: Array, table: Array, change: int
) -> Array:
    """The rules of an outline, children before parents, which are also counted in the back-off table.

    Derivations are turned back into outlines by ``derivations.unfold``.
    """
    n, size = len(words), len(labels)
    rows = np.full((2 * n + size, 4), -1, np.int64)
    row_of = np.arange(size)
    bits = np.zeros((size + 1, (n + 63) >> 6), np.int64)  # the last row is the growing phrase
    for word in range(n):
        rows[word, RULE] = mix(info[word, SYMBOL], words[word])
        rows[word, PARENT_SYMBOL] = info[word, SYMBOL]
        element = word
        while element >= 0:
            bits[element, word >> 6] |= 1 << (word & 63)
            element = parents[element]
    for child in range(size):
        if child != n:
            function_rule(table, change, labels[parents[child]], info[child, SYMBOL], functions[child])
    count = n
    siblings = np.empty(n, np.int64)
    for bottom in range(size - 1, n - 1, -1):
        head = info[bottom, HEAD]
        if bottom > n and head > n and info[bottom, CHILD] == head and info[head, NEXT] < 0:
            continue  # it belongs to the chain of its only child
        category, head_symbol = labels[bottom], info[head, SYMBOL]
        rest, step, first, last = row_of[head], 4 * head_symbol + AT_HEAD, info[head, FIRST], info[head, LAST]
        words_covered = info[head, SIZE]
        for block in range(bits.shape[1]):
            bits[size, block] = bits[head, block]
        for place in range(_head_outward(info, bottom, siblings)):
            child = siblings[place]
            side = FROM_LEFT if info[child, FIRST] < info[head, FIRST] else FROM_RIGHT
            first, last = min(first, info[child, FIRST]), max(last, info[child, LAST])
            words_covered += info[child, SIZE]
            discontinuous, joined = int64(last - first >= words_covered), 4 * info[child, SYMBOL] + side
            weave = interleaving(bits, child, size, first, last)
            link_rule(table, change, category, head_symbol, joined, discontinuous, weave, step)
            symbol = partial_symbol(category, head_symbol, joined, discontinuous)
            rows[count, RULE] = rule_code(symbol, weave, head_symbol, step)
            rows[count, PARENT_SYMBOL] = symbol
            rows[count, SIBLING], rows[count, REST] = row_of[child], rest
            rest, step, count = count, joined, count + 1
            for block in range(bits.shape[1]):
                bits[size, block] |= bits[child, block]
        top, chain = bottom, mix(0, category)
        while parents[top] > n and info[parents[top], CHILD] == top and info[top, NEXT] < 0:
            top = parents[top]
            chain = mix(chain, labels[top])
        symbol = info[top, SYMBOL]
        top_rule(table, change, symbol, chain, category, head_symbol, step)
        rows[count, RULE], rows[count, PARENT_SYMBOL] = rule_code(symbol, chain, head_symbol, step), symbol
        rows[count, REST], row_of[top] = rest, count
        count += 1
    return rows[:count]


@helper
def _head_outward(info: Array, parent: int, siblings: Array) -> int:
    """Fill in the siblings of the head: right ones by their last words, then left ones from the inside."""
    head, count = info[parent, HEAD], 0
    child = info[head, NEXT]
    while child >= 0:
        place = count
        while place > 0 and info[siblings[place - 1], LAST] > info[child, LAST]:
            siblings[place] = siblings[place - 1]
            place -= 1
        siblings[place], count, child = child, count + 1, info[child, NEXT]
    right, child = count, info[parent, CHILD]
    while child != head:
        for place in range(count, right, -1):
            siblings[place] = siblings[place - 1]
        siblings[right], count, child = child, count + 1, info[child, NEXT]
    return count

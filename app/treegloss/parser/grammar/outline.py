"""A tree as the parser holds it: two arrays, without punctuation and empty elements.

For n words, elements 0 to n - 1 are the words, element n is the root, and the nodes follow, every
parent before its children. ``labels`` has the number of each element's tag or category, and
``parents`` the element above it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel
from treegloss.parser.grammar.heads import head_rank
from treegloss.parser.grammar.labels import DISCONTINUOUS, ROOT_CATEGORY, TAG, Labels
from treegloss.parser.grammar.words import describe
from treegloss.trees.tree import ROOT, Tree

FIRST, LAST, SIZE, SYMBOL, HEAD, HEAD_WORD, CHILD, NEXT = range(8)
"""Columns of a survey. CHILD is the first child and NEXT the next sibling, or -1."""


class Constituent(NamedTuple):
    mask: int  # bit i is set where it covers word i
    chain: int


class Outline(NamedTuple):
    words: Array  # described tokens, punctuation included
    tags: Array  # of all tokens
    content: Array  # the position of each word among the tokens
    labels: Array
    parents: Array
    functions: Array
    chains: Array  # the number of the chain that an element is the top of, or -1
    elements: dict[int, int]  # by node id; a node over no word has none
    constituents: list[Constituent]  # parents before their children


def outline(tree: Tree, labels: Labels, content: Sequence[int]) -> Outline:
    """The outline over the tokens at the positions ``content``. Adds the tree's labels to ``labels``."""
    tags = [labels.tags.add(token.pos) for token in tree.tokens]
    tokens = [tree.tokens[i] for i in content]
    nodes = tree.top_down()
    masks = dict.fromkeys([ROOT, *(node.id for node in nodes)], 0)
    for i, token in enumerate(tokens):
        masks[token.parent] |= 1 << i
    for node in reversed(nodes):
        masks[node.parent] |= masks[node.id]
    nodes = [node for node in nodes if masks[node.id]]
    elements = {ROOT: len(tokens)} | {node.id: e for e, node in enumerate(nodes, len(tokens) + 1)}
    categories = [labels.categories.add(node.category) for node in nodes]
    chains: dict[int, tuple[int, ...]] = {}
    for node, category in zip(nodes, categories, strict=True):
        chains[masks[node.id]] = (*chains.get(masks[node.id], ()), category)
    numbers = {mask: labels.chains.add(chain) for mask, chain in chains.items()}
    constituents, function = [Constituent(*pair) for pair in numbers.items()], labels.functions.add
    return Outline(
        describe(tree.words),
        np.array(tags),
        np.array(content),
        np.array([tags[i] for i in content] + [ROOT_CATEGORY] + categories),
        np.array([elements[t.parent] for t in tokens] + [-1] + [elements[n.parent] for n in nodes]),
        np.array([function(t.function) for t in tokens] + [0] + [function(n.function) for n in nodes]),
        np.array([-1] * (len(tokens) + 1) + [numbers.pop(masks[node.id], -1) for node in nodes]),
        elements,
        constituents,
    )


def stretches(mask: int) -> list[tuple[int, int]]:
    """The runs of set bits as (start, end), end exclusive.

    >>> stretches(0b10011)
    [(0, 2), (4, 5)]
    """
    found = []
    while mask:
        lowest = mask & -mask
        carried = mask + lowest
        found.append((lowest.bit_length() - 1, (carried & -carried).bit_length() - 1))
        mask &= carried
    return found


@kernel
def survey(labels: Array, parents: Array, n: int, ranks: Array) -> Array:
    """The extent, head and children of each element. Children are in the order of their first words."""
    info = np.full((len(labels), 8), -1, np.int64)
    info[:, SIZE] = 0
    youngest = np.full(len(labels), -1, np.int64)
    for word in range(n):
        element = word
        while element >= 0:
            parent = parents[element]
            if info[element, FIRST] < 0:
                info[element, FIRST] = word
                if parent >= 0:
                    if youngest[parent] < 0:
                        info[parent, CHILD] = element
                    else:
                        info[youngest[parent], NEXT] = element
                    youngest[parent] = element
            info[element, LAST] = word
            info[element, SIZE] += 1
            element = parent
        info[word, SYMBOL] = 4 * labels[word] + TAG
        info[word, HEAD_WORD] = word
    for element in range(len(labels) - 1, n - 1, -1):
        discontinuous = info[element, LAST] - info[element, FIRST] >= info[element, SIZE]
        info[element, SYMBOL] = 4 * labels[element] + DISCONTINUOUS * discontinuous
        child, best = info[element, CHILD], 1 << 30
        while child >= 0:
            rank = head_rank(ranks, labels[element], info[child, SYMBOL])
            if rank < best or (rank == best and rank & 1):
                info[element, HEAD], info[element, HEAD_WORD], best = child, info[child, HEAD_WORD], rank
            child = info[child, NEXT]
    return info

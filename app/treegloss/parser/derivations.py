"""From derivations in a forest back to outlines, and to their exact probabilities."""

from typing import NamedTuple

import numpy as np

from treegloss.parser.forest import CODE, HEAD, OPTION, REST, SIBLING, put_edge
from treegloss.parser.kernels import Array, claim, kernel, mix, new_table
from treegloss.parser.labels import ROOT_CATEGORY
from treegloss.parser.options import CATEGORY, LABEL, UNIT


class Outlines(NamedTuple):
    """Several outlines over the same words, one a row, each with ``sizes[row]`` elements."""

    labels: Array
    parents: Array
    ids: Array  # of the nodes: 1 + option * (longest chain) + level; 0 for the root and for words
    sizes: Array


@kernel
def unfold(derivations: Array, edges: Array, options: Array, chains: Array, n: int) -> tuple[Array, ...]:
    """The inverse of ``rules.binarise``: the fields of ``Outlines``."""
    shape = len(derivations), n + 1 + 2 * n * chains.shape[1]
    labels, parents, ids = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    sizes, stack = np.empty(len(derivations), np.int64), np.empty(n + 1, np.int64)
    for row in range(len(derivations)):
        labels[row, n], parents[row, n] = ROOT_CATEGORY, -1
        size, stack[0], depth = n + 1, n, 1
        for e in derivations[row, 1:]:
            if e < 0:
                break
            depth -= 1
            parent, option = stack[depth], edges[e, OPTION]
            if option >= 0 and options[option, CATEGORY] < 0:
                word = options[option, UNIT]
                labels[row, word], parents[row, word] = options[option, LABEL], parent
            elif option >= 0:
                for level in range(chains.shape[1]):
                    if chains[options[option, LABEL], level] >= 0:
                        labels[row, size], parents[row, size] = chains[options[option, LABEL], level], parent
                        ids[row, size] = 1 + option * chains.shape[1] + level
                        parent, size = size, size + 1
            for side in range(SIBLING, REST + 1):
                if edges[e, side] >= 0:
                    stack[depth] = parent
                    depth += 1
        sizes[row] = size
    width = sizes.max()
    return labels[:, :width].copy(), parents[:, :width].copy(), ids[:, :width].copy(), sizes


@kernel
def separate(derivations: Array, symbols: Array, edges: Array, weights: Array) -> tuple[Array, ...]:
    """A forest in which each node has one edge, so that it holds just these trees, sharing equal subtrees.

    Returns the fields of the forest and the top node of each tree.
    """
    room = derivations.size
    new_symbols, new_edges, new_weights = (
        np.empty(room, np.int64),
        np.empty((room, 5), np.int64),
        np.empty(room),
    )
    index, count = new_table(room), 0
    goals, stack = np.empty(len(derivations), np.int64), np.empty(derivations.shape[1], np.int64)
    for row in range(len(derivations)):
        depth = 0
        for e in derivations[row, ::-1]:
            if e < 0:
                continue
            sibling = rest = -1
            if edges[e, SIBLING] >= 0:
                sibling, depth = stack[depth - 1], depth - 1
            if edges[e, REST] >= 0:
                rest, depth = stack[depth - 1], depth - 1
            entry = claim(index, mix(mix(e, sibling), rest))
            if index[entry, 1] == 0:
                put_edge(new_edges, count, count, sibling, rest, edges[e, OPTION], edges[e, CODE])
                new_symbols[count], new_weights[count] = symbols[edges[e, HEAD]], weights[e]
                count += 1
                index[entry, 1] = count
            stack[depth], depth = index[entry, 1] - 1, depth + 1
        goals[row] = stack[0]
    return new_symbols[:count], new_edges[:count], new_weights[:count], goals

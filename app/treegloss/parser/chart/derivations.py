"""From derivations in a forest back to outlines."""

from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel
from treegloss.parser.chart.forest import OPTION, REST, SIBLING
from treegloss.parser.chart.options import CATEGORY, LABEL, UNIT
from treegloss.parser.grammar.labels import ROOT_CATEGORY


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

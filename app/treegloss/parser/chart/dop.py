"""Expand a forest of rules into the forest of all its derivations from fragments.

Each node keeps its number and becomes a substitution site. Beside it stand the states of the fragments
that match there. A site is filled by a fragment, by relative frequency, or by one rule of the back-off
grammar, so that a tree never has probability 0.
"""

from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import HIGH, LOW, Array, kernel, lookup, mix
from treegloss.parser.chart.forest import CODE, HEAD, OPTION, REST, SIBLING, Forest, put_edge
from treegloss.parser.grammar.fragments import total

BACK_OFF = 0.3
"""The least share of the back-off grammar at a site. It grows where few fragments have been seen."""


class Expansion(NamedTuple):
    """All derivations. CODE is the forest's edge or, where a state fills its site, minus its count."""

    nodes: int
    edges: Array
    weights: Array


def expand(forest: Forest, table: Array) -> Expansion:
    """The expansion of a forest. The forest's edges are sorted by node, and their CODE is their rule."""
    room = 16 * len(forest.edges) + 64
    while True:
        nodes, edges, weights = _expand(*forest[:3], table, BACK_OFF, room)
        if nodes:
            return Expansion(nodes, edges, weights)
        room *= 4


@kernel
def _expand(
    symbols: Array, edges: Array, weights: Array, table: Array, least: float, room: int
) -> tuple[int, Array, Array]:
    """The fields of an ``Expansion``, with 0 nodes if there is no room."""
    out, out_weights, count = np.empty((room, 5), np.int64), np.empty(room), 0
    # The states that larger fragments can use, with each site first as the state 0. Entry 0 is "no tail".
    offered, offered_nodes = np.empty(room, np.int64), np.empty(room, np.int64)
    offered[0], offered_nodes[0], offers = 0, -1, 1
    ranges = np.empty((len(symbols) + 1, 2), np.int64)
    ranges[-1, 0], ranges[-1, 1] = 0, 1
    states, values = np.empty(room, np.int64), np.empty(room, np.int64)
    nodes, e = len(symbols), 0
    for site in range(len(symbols)):
        seen = total(table, symbols[site])
        share = least + (1 - least) * 3 / (seen + 3)
        log_share, found = np.log(share), 0
        while e < len(edges) and edges[e, HEAD] == site:
            sibling, rest = edges[e, SIBLING], edges[e, REST]
            if count + found + 2 >= room:
                return 0, out, out_weights
            put_edge(out, count, site, sibling, rest, edges[e, OPTION], e)
            out_weights[count] = log_share + weights[e]
            count += 1
            for r in range(ranges[rest, 0], ranges[rest, 1]):
                half = mix(edges[e, CODE], offered[r])
                if not lookup(table, half):
                    if offered[r] == 0:
                        break  # the rule itself is unknown
                    continue
                for s in range(ranges[sibling, 0], ranges[sibling, 1]):
                    state = mix(half, offered[s])
                    value = lookup(table, state)
                    if value:
                        if count + found + 3 >= room:
                            return 0, out, out_weights
                        i = 0
                        while i < found and states[i] != state:
                            i += 1
                        if i == found:
                            states[i], values[i], found = state, value, found + 1
                        put_edge(
                            out, count, nodes + i, offered_nodes[s], offered_nodes[r], edges[e, OPTION], e
                        )
                        out_weights[count] = 0
                        count += 1
            e += 1
        ranges[site, 0], offered[offers], offered_nodes[offers] = offers, 0, site
        offers += 1
        for i in range(found):
            if values[i] & LOW:
                put_edge(out, count, site, -1, nodes + i, -1, -(values[i] & LOW))
                out_weights[count] = np.log((1 - share) * (values[i] & LOW) / seen)
                count += 1
            if values[i] >= HIGH:
                offered[offers], offered_nodes[offers] = states[i], nodes + i
                offers += 1
        ranges[site, 1], nodes = offers, nodes + found
    return nodes, out[:count], out_weights[:count]

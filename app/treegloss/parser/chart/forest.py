"""Algorithms on a parse forest, a hypergraph with at most two tails to an edge.

Edges are rows of an array, and all edges into a node come before any edge out of it. Weights are
logarithms. A derivation is the list of its edges in preorder, padded with -1.
"""

import heapq
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel, typed_helper

HEAD, SIBLING, REST, OPTION, CODE = range(5)
"""Columns of the edges. A missing tail is -1, and so is the OPTION of an edge that builds no label."""


class Forest(NamedTuple):
    symbols: Array  # of the nodes; the last node is the goal
    edges: Array
    weights: Array  # from the back-off grammar
    bonds: Array  # from the locked functions of the children that an edge attaches


@typed_helper("void(int64[:, ::1], int64, int64, int64, int64, int64, int64)")
def put_edge(edges: Array, row: int, head: int, sibling: int, rest: int, option: int, code: int) -> None:
    edges[row, HEAD], edges[row, SIBLING], edges[row, REST] = head, sibling, rest
    edges[row, OPTION], edges[row, CODE] = option, code


@kernel
def inside(edges: Array, weights: Array, nodes: int) -> tuple[Array, Array]:
    """The summed weight of the derivations of each node, and of those that begin with each edge."""
    peak, mass = np.full(nodes, -np.inf), np.ones(nodes)
    scores = np.empty(len(edges))
    for e in range(len(edges)):
        score = weights[e]
        for side in range(SIBLING, REST + 1):
            tail = edges[e, side]
            if tail >= 0:
                if mass[tail] != 1:
                    peak[tail], mass[tail] = peak[tail] + np.log(mass[tail]), 1
                score += peak[tail]
        head, scores[e] = edges[e, HEAD], score
        if peak[head] == -np.inf:
            peak[head] = score
        elif score > peak[head]:
            peak[head], mass[head] = score, mass[head] * np.exp(peak[head] - score) + 1
        else:
            mass[head] += np.exp(score - peak[head])
    for node in range(nodes):
        if mass[node] != 1:
            peak[node] += np.log(mass[node])
    return peak, scores


@kernel
def posteriors(edges: Array, weights: Array, nodes: int, goal: int) -> tuple[Array, float]:
    """The probability that a derivation of the goal uses each edge, and the summed weight of them all."""
    totals, scores = inside(edges, weights, nodes)
    reached, used = np.zeros(nodes), np.zeros(len(edges))
    reached[goal] = 1
    for e in range(len(edges) - 1, -1, -1):
        head = edges[e, HEAD]
        if reached[head] > 0:
            used[e] = reached[head] * np.exp(scores[e] - totals[head])
            for side in range(SIBLING, REST + 1):
                if edges[e, side] >= 0:
                    reached[edges[e, side]] += used[e]
    return used, totals[goal]


@kernel
def prune(symbols: Array, edges: Array, used: Array, threshold: float) -> tuple[Array, Array, Array]:
    """Keep probable edges, and the best edge of every node that they need, sorted by node.

    Returns the new symbols and edges, and the former row of each edge.
    """
    best = np.full(len(symbols), -1, np.int64)
    for e in range(len(edges)):
        head = edges[e, HEAD]
        if best[head] < 0 or used[e] > used[best[head]]:
            best[head] = e
    needed, kept = np.zeros(len(symbols), np.bool_), np.zeros(len(edges), np.bool_)
    starts, needed[-1] = np.zeros(len(symbols), np.int64), True
    for e in range(len(edges) - 1, -1, -1):
        head = edges[e, HEAD]
        if needed[head] and (used[e] >= threshold or best[head] == e):
            kept[e] = True
            starts[head] += 1
            for side in range(SIBLING, REST + 1):
                if edges[e, side] >= 0:
                    needed[edges[e, side]] = True
    number, new_symbols = np.full(len(symbols) + 1, -1, np.int64), np.empty_like(symbols)
    nodes = count = 0
    for node in range(len(symbols)):
        if needed[node]:
            number[node], new_symbols[nodes] = nodes, symbols[node]
            starts[node], count, nodes = count, count + starts[node], nodes + 1
    new_edges, rows = np.empty((count, 5), np.int64), np.empty(count, np.int64)
    for e in range(len(edges)):
        if kept[e]:
            row = starts[edges[e, HEAD]]
            starts[edges[e, HEAD]] += 1
            for column in range(5):
                new_edges[row, column] = number[edges[e, column]] if column <= REST else edges[e, column]
            rows[row] = e
    return new_symbols[:nodes], new_edges, rows


@kernel
def best_derivations(edges: Array, weights: Array, nodes: int, goal: int, k: int, length: int) -> Array:
    """Up to k derivations of at most ``length`` edges, the heaviest first.

    Each is an earlier one in which one edge, no further left than that one's own change, gives way to the
    next best edge of its node (Lawler 1972).
    """
    best = np.full(nodes + 1, -np.inf)
    best[-1] = 0
    first, following = np.full(nodes, -1, np.int64), np.full(len(edges), -1, np.int64)
    scores = np.empty(len(edges))
    for e in range(len(edges)):
        head = edges[e, HEAD]
        scores[e] = weights[e] + best[edges[e, SIBLING]] + best[edges[e, REST]]
        if first[head] < 0 or scores[e] > best[head]:
            following[e], first[head], best[head] = first[head], e, scores[e]
        elif k > 1:
            before = first[head]
            while following[before] >= 0 and scores[following[before]] >= scores[e]:
                before = following[before]
            following[e], following[before] = following[before], e
    found, count = np.full((k, length), -1, np.int64), 0
    stack = np.empty(length, np.int64)
    agenda = [(0.0, 0, 0, first[goal])]
    while agenda and count < k:
        loss, source, changed, edge = heapq.heappop(agenda)
        stack[0], depth, place = goal, 1, 0
        while depth:
            depth -= 1
            e = found[source, place] if place < changed else edge if place == changed else first[stack[depth]]
            found[count, place] = e
            if place >= changed and following[e] >= 0 and count + 1 < k:
                heapq.heappush(agenda, (loss + scores[e] - scores[following[e]], count, place, following[e]))
            for side in range(REST, SIBLING - 1, -1):
                if edges[e, side] >= 0:
                    stack[depth] = edges[e, side]
                    depth += 1
            place += 1
        count += 1
    return found[:count]

"""Secondary edges: a log-linear classifier over pairs of a child and a further parent.

The edges of a tree are chosen from the top down, and each sees those that are there by then. So a shared
subject is handed down a chain of verbs, a node gets no second subject, and a correction bears on the others.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.numerics.tallies import add
from treegloss.parser.completion.edge_features import BITS, Pair, features, hashes
from treegloss.parser.completion.empty_parts import Part, link_up
from treegloss.parser.neural.layers import rows_sum
from treegloss.trees.tree import SecondaryEdge, Tree

MAX_UP, MAX_DOWN = 2, 5
"""The most steps from the child's parent up to the node where the way turns, and from there down."""
MAX_APART = 8
"""The most sisters that the way passes where it turns, or a long list would give pairs by its square."""
NO_EDGE, SAME = range(2)
"""The first columns of weights; the functions' follow. ``SAME`` is added to that which the child has."""
EVEN = 0.5
LISTED = 0.02
"""The least probability of an edge that is left out, and still rated."""

_RATE = 0.08
_DROPOUT = 0.15
_BATCH = 32
_AHEAD = 0.15
"""The chance that training shows a pair an edge further down, as a person may have given one."""

Ends = tuple[str, str]


class Example(NamedTuple):
    """A pair's rows of weights, the function in which its child acts, and the right column."""

    rows: Array
    acting: str
    column: int


class Guesses(NamedTuple):
    """Edges with their probabilities."""

    chosen: dict[SecondaryEdge, float]
    others: dict[SecondaryEdge, float]


def _steps(pair: Pair) -> list[str]:
    """What must have been seen on the way of some edge, for a pair to be tried."""
    first = pair.down[0].role if pair.down else ""
    start, end = f"U{pair.up}\t{pair.child.role}\t{first}", f"P{pair.child.role}\t{pair.parent.category}"
    return [start, *(f"D{node.role}" for node in pair.down), end]


def _pair(child: Part, parent: Part) -> Pair | None:
    above, down = list(child.ancestors()), [parent, *parent.ancestors()]
    turn = next(node for node in above if node in down)
    pair = Pair(child, parent, above.index(turn), tuple(down[: down.index(turn)][::-1]))
    is_tried = pair.up <= MAX_UP and len(pair.down) <= MAX_DOWN and parent.ref > 0
    return pair if is_tried and child not in down and parent is not child.parent else None


def _levels(pairs: list[Pair]) -> list[list[int]]:
    """The pairs' numbers, by the steps that their ways go down."""
    levels: list[list[int]] = [[] for _ in range(MAX_DOWN + 1)]
    for number, pair in enumerate(pairs):
        levels[len(pair.down)].append(number)
    return [level for level in levels if level]


def _closes_circle(pair: Pair, further: Mapping[str, list[Part]]) -> bool:
    """Whether the child is above the parent already, by way of the parts' ``further`` parents."""
    seen, waiting = set[Part](), [pair.parent]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting += [node.parent or node, *further.get(node.name, ())]
    return pair.child in seen


class SecondaryEdgeModel:
    """While no edge is known, this neither learns nor guesses, and so costs nothing."""

    def __init__(self, state: Mapping[str, Any] | None = None, arrays: Mapping[str, Array] = {}) -> None:
        state = state or {}
        self._steps: dict[str, int] = dict(state.get("steps", {}))
        self._columns: dict[str, int] = dict(state.get("columns", {}))
        self._heads: Counter[str] = Counter(state.get("heads", {}))
        self._weights = arrays.get("weights", np.zeros((0, 2), np.float32))
        self._squares = arrays.get("squares", np.zeros(0, np.float32))

    def to_json(self) -> dict[str, Any]:
        return {"steps": dict(self._steps), "columns": dict(self._columns), "heads": dict(self._heads)}

    def arrays(self) -> dict[str, Array]:
        return {"weights": self._weights, "squares": self._squares} if len(self._squares) else {}

    def learn(self, trees: Sequence[Tree], seed: int = 0) -> None:
        linked = [(tree, link_up(tree)) for tree in trees if tree.secondary]
        for tree, hosts in linked:
            self._count(tree, hosts, 1)
        if not self._steps:
            return
        if not len(self._squares):
            self._weights = np.zeros((1 << BITS, 2), np.float32)
            self._squares = np.full(1 << BITS, 0.1, np.float32)
        linked += [(tree, link_up(tree)) for tree in trees if not tree.secondary]
        for _, hosts in linked:
            for host in hosts:
                self._heads.update(
                    {f"{host.category}\t{word.role}": 1 for word in host.overt if word.ref < 0}
                )
        for tree in trees:
            for edge in tree.secondary:
                self._columns.setdefault(edge.function, SAME + 1 + len(self._columns))
        if missing := 2 + len(self._columns) - self._weights.shape[1]:
            self._weights = np.pad(self._weights, ((0, 0), (0, missing)))
        random = np.random.default_rng(seed)
        examples = [example for tree, hosts in linked for example in self._examples(tree, hosts, random)]
        for _ in range(3 if len(trees) == 1 or len(trees) > 2000 else 12):
            order = random.permutation(len(examples)).tolist()
            for start in range(0, len(order), _BATCH):
                self._step([examples[number] for number in order[start : start + _BATCH]], random)

    def forget(self, tree: Tree) -> None:
        """Take back a tree's ways. Its trace in the heads and the weights goes at the next training."""
        if tree.secondary:
            self._count(tree, link_up(tree), -1)

    def _count(self, tree: Tree, hosts: list[Part], change: int) -> None:
        table = {part.name: part for host in hosts for part in host.children}
        vars(self).pop("_leaving", None)
        for child, parent, _ in tree.secondary:
            if child in table and parent in table and (pair := _pair(table[child], table[parent])):
                for step in _steps(pair):
                    add(self._steps, step, change)

    def _examples(self, tree: Tree, hosts: list[Part], random: np.random.Generator) -> Iterator[Example]:
        """Each pair sees the edges of the levels above its own, half of its level's and a few others."""
        pairs, by_ends = list(self._pairs(hosts)), {edge[:2]: edge for edge in tree.secondary}
        fixed = hashes(pairs, self._find_heads(hosts))
        found = (by_ends.get((pair.child.name, pair.parent.name)) for pair in pairs)
        edges = {number: edge for number, edge in enumerate(found) if edge}
        chances = dict.fromkeys(edges, _AHEAD)
        for level in _levels(pairs):
            linked = [number for number in level if number in edges]
            chances |= dict.fromkeys(linked, 0.5)
            for group in [number for number in level if number not in edges], *([n] for n in linked):
                shown = [edges[n] for n in edges if [n] != group and random.random() < chances[n]]
                rows, acting = features([pairs[n] for n in group], fixed[group], shown)
                columns = (self._columns[edges[n].function] if n in edges else NO_EDGE for n in group)
                yield from map(Example, rows.astype(np.int32), acting, columns)
            chances |= dict.fromkeys(linked, 1)

    def _edge(self, pair: Pair, column: int) -> SecondaryEdge:
        return SecondaryEdge(pair.child.name, pair.parent.name, list(self._columns)[column - SAME - 1])

    def _chances(self, scores: Array, acting: list[str]) -> tuple[Array, tuple[Array, Array]]:
        """Each pair's probabilities, and the cells of the functions in which the children act."""
        cells = np.arange(len(acting)), np.array([self._columns.get(function, SAME) for function in acting])
        scores[cells] += scores[:, SAME]
        scores[:, SAME] = -np.inf
        return _softmax(scores), cells

    def _step(self, examples: list[Example], random: np.random.Generator) -> None:
        """AdaGrad, with some features dropped."""
        rows, acting = np.array([one.rows for one in examples], np.intp), [one.acting for one in examples]
        kept = (random.random(rows.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        gradient, cells = self._chances((kept[:, None] @ self._weights.take(rows, axis=0))[:, 0], acting)
        gradient[cells[0], [one.column for one in examples]] -= 1
        sizes = (gradient * gradient).sum(axis=1)
        gradient[:, SAME] = gradient[cells]
        for n in np.flatnonzero(sizes > 1e-3):
            active = rows[n, kept[n] > 0]
            self._squares[active] += sizes[n]
            self._weights[active] -= (_RATE / np.sqrt(self._squares[active]))[:, None] * gradient[n]

    def _pairs(self, hosts: list[Part]) -> Iterator[Pair]:
        steps = self._steps
        ways: dict[Part, list[tuple[Part, ...]]] = {}
        passable = {host for host in hosts if host.parent and f"D{host.role}" in steps}
        for host in hosts:
            way: tuple[Part, ...] = (host,)
            while len(way) <= MAX_DOWN and way[0] in passable:
                ways.setdefault(way[0], []).append(way)
                way = (way[0].parent or host, *way)
        onward = {host: [node for node in host.overt if node in ways] for host in hosts}
        places = {part: place for host in hosts for place, part in enumerate(host.overt)}
        for host in hosts:
            below, turn = None, host
            for up in range(MAX_UP + 1):
                for node in onward[turn]:
                    if node is not below and (children := self._leaving.get((up, node.role))):
                        for child in host.overt:
                            if child.role in children and (
                                0 < abs(places[node] - places.get(below or child, 0)) <= MAX_APART
                            ):
                                for way in ways[node]:
                                    if f"P{child.role}\t{way[-1].category}" in steps:
                                        yield Pair(child, way[-1], up, way)
                if not turn.parent:
                    break
                if up and (children := self._leaving.get((up, ""))):
                    for child in host.overt:
                        if child.role in children and f"P{child.role}\t{turn.category}" in steps:
                            yield Pair(child, turn, up, ())
                below, turn = turn, turn.parent

    @cached_property
    def _leaving(self) -> dict[tuple[int, str], set[str]]:
        """The roles of the children whose edges have gone so many steps up, and then down to this role."""
        roles: dict[tuple[int, str], set[str]] = {}
        for step in self._steps:
            if step[0] == "U":
                up, child, first = step[1:].split("\t", 2)
                roles.setdefault((int(up), first), set()).add(child)
        return roles

    def _find_heads(self, hosts: list[Part]) -> dict[Part, Part]:
        """Each node's word with the role that most nodes of its category give to a word."""
        heads = {}
        for host in hosts:
            heads[host], most = host, -1
            for word in host.overt:
                if word.ref < 0 and (count := self._heads.get(f"{host.category}\t{word.role}", 0)) > most:
                    heads[host], most = word, count
        return heads

    @property
    def is_empty(self) -> bool:
        return not self._steps

    def guess(self, hosts: list[Part], given: Sequence[SecondaryEdge], removed: Collection[Ends]) -> Guesses:
        """Edges to add to the given ones, between any but the ``removed`` ends."""
        found, closed = Guesses({}, {}), {*removed, *(edge[:2] for edge in given)}
        pairs = [pair for pair in self._pairs(hosts) if (pair.child.name, pair.parent.name) not in closed]
        if not pairs:
            return found
        fixed, nodes = hashes(pairs, self._find_heads(hosts)), {host.name: host for host in hosts}
        further: dict[str, list[Part]] = {}
        for edge in (edge for edge in given if edge.parent in nodes):
            further.setdefault(edge.child, []).append(nodes[edge.parent])
        while True:
            active, acting = features(pairs, fixed, [*given, *found.chosen])
            chances, _ = self._chances(rows_sum(self._weights, active), acting)
            if not (waiting := self._choose(pairs, chances, further, found)):
                return found
            pairs, fixed = [pairs[row] for row in waiting], fixed[waiting]

    def _choose(
        self, pairs: list[Pair], chances: Array, further: dict[str, list[Part]], found: Guesses
    ) -> list[int]:
        """Decide on pairs in turn. Return those that a decision before them bears on, to be scored again."""
        best = chances[:, 1:].max(axis=1).tolist()
        rows, waiting = [row for row, chance in enumerate(best) if chance > LISTED / 20], []
        children: set[Part] = set()
        parents: set[Part] = set()
        for row in sorted(rows, key=lambda row: (len(pairs[row].down), -best[row])):
            pair = pairs[row]
            if pair.child in children or pair.parent in parents:
                waiting.append(row)
            elif best[row] <= LISTED or _closes_circle(pair, further):
                continue
            else:
                edge = self._edge(pair, 1 + int(chances[row, 1:].argmax()))
                if 1 - chances[row, NO_EDGE] < EVEN or best[row] < EVEN / 2:
                    found.others[edge] = best[row]
                    continue
                found.chosen[edge] = best[row]
                further.setdefault(edge.child, []).append(pair.parent)
            if best[row] > LISTED:
                children.add(pair.child)
                parents.add(pair.parent)
        return waiting


def _softmax(scores: Array) -> Array:
    """SciPy's takes longer to check its arguments than this to run."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)

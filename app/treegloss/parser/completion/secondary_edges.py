"""Secondary edges: a log-linear classifier over pairs of a child and a further parent.

The edges of a tree are chosen surest first, and each sees those that are there by then. So a shared subject
is handed down a chain of verbs, a node gets no second subject, and a correction bears on the other edges.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.numerics.tallies import add
from treegloss.parser.completion.edge_features import BITS, Pair, features, hashes
from treegloss.parser.completion.empty_parts import Part, link_up
from treegloss.trees.tree import SecondaryEdge, Tree

MAX_UP, MAX_DOWN = 2, 5
"""The most steps from the child's parent up to the node where the way turns, and from there down."""
NO_EDGE, SAME = range(2)
"""The first columns of weights; the functions' follow. ``SAME`` is added to that which the child has."""
EVEN = 0.45
LISTED = 0.02
"""The least probability of an edge that is left out, and still rated."""

_RATE = 0.12
_DROPOUT = 0.15

Ends = tuple[str, str]


class Example(NamedTuple):
    pairs: list[Pair]
    fixed: Array
    classes: Array


class Guesses(NamedTuple):
    """Edges with their probabilities."""

    chosen: dict[SecondaryEdge, float]
    others: dict[SecondaryEdge, float]


def _steps(pair: Pair) -> list[str]:
    """What must have been seen on the way of some edge, for a pair to be tried."""
    first = pair.down[0].role if pair.down else ""
    return [f"U{pair.up}\t{pair.child.role}\t{first}", *(f"D{node.role}" for node in pair.down)]


def _pair(child: Part, parent: Part) -> Pair | None:
    above, down = list(child.ancestors()), [parent, *parent.ancestors()]
    turn = next(node for node in above if node in down)
    pair = Pair(child, parent, above.index(turn), tuple(down[: down.index(turn)][::-1]))
    is_tried = pair.up <= MAX_UP and len(pair.down) <= MAX_DOWN and parent.ref > 0
    return pair if is_tried and child not in down and parent is not child.parent else None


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
        examples = [example for tree, hosts in linked if (example := self._example(tree, hosts))]
        if missing := 2 + len(self._columns) - self._weights.shape[1]:
            self._weights = np.pad(self._weights, ((0, 0), (0, missing)))
        random = np.random.default_rng(seed)
        passes = 3 if len(trees) == 1 or len(trees) > 2000 else 16
        for number in random.permutation(passes * len(examples)):
            self._step(examples[number % len(examples)], random)

    def forget(self, tree: Tree) -> None:
        """Take back a tree's ways. Its trace in the heads and the weights goes at the next training."""
        if tree.secondary:
            self._count(tree, link_up(tree), -1)

    def _count(self, tree: Tree, hosts: list[Part], change: int) -> None:
        table = {part.name: part for host in hosts for part in host.children}
        for child, parent, _ in tree.secondary:
            if child in table and parent in table and (pair := _pair(table[child], table[parent])):
                for step in _steps(pair):
                    add(self._steps, step, change)

    def _example(self, tree: Tree, hosts: list[Part]) -> Example | None:
        pairs, numbers = list(self._pairs(hosts)), {e[:2]: self._columns[e.function] for e in tree.secondary}
        classes = np.array([numbers.get((pair.child.name, pair.parent.name), NO_EDGE) for pair in pairs])
        return Example(pairs, hashes(pairs, self._find_heads(hosts)), classes) if pairs else None

    def _edge(self, pair: Pair, column: int) -> SecondaryEdge:
        return SecondaryEdge(pair.child.name, pair.parent.name, list(self._columns)[column - SAME - 1])

    def _chances(self, scores: Array, acting: list[str]) -> tuple[Array, tuple[Array, Array]]:
        """Each pair's probabilities, and the cells of the functions in which the children act."""
        cells = np.arange(len(acting)), np.array([self._columns.get(function, SAME) for function in acting])
        scores[cells] += scores[:, SAME]
        scores[:, SAME] = -np.inf
        return _softmax(scores), cells

    def _step(self, example: Example, random: np.random.Generator) -> None:
        """AdaGrad on a tree's pairs, with some features dropped and some of its edges shown."""
        pairs, fixed, classes = example
        shown = (classes > 0) & (random.random(len(pairs)) < 1.6 * random.random() - 0.3)
        rows, acting = features(
            pairs, fixed, [self._edge(pairs[n], classes[n]) for n in np.flatnonzero(shown)]
        )
        kept = (random.random(rows.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        gradient, cells = self._chances((kept[:, None] @ self._weights.take(rows, axis=0))[:, 0], acting)
        gradient[cells[0], classes] -= 1
        sizes = (gradient * gradient).sum(axis=1)
        gradient[:, SAME] = gradient[cells]
        for n in np.flatnonzero((sizes > 1e-4) & ~shown):
            active = rows[n, kept[n] > 0]
            self._squares[active] += sizes[n]
            self._weights[active] -= (_RATE / np.sqrt(self._squares[active]))[:, None] * gradient[n]

    def _pairs(self, hosts: list[Part]) -> Iterator[Pair]:
        steps, ways = self._steps, dict[Part, list[tuple[Part, ...]]]()
        for host in hosts:
            way: tuple[Part, ...] = (host,)
            while len(way) <= MAX_DOWN and way[0].parent and f"D{way[0].role}" in steps:
                ways.setdefault(way[0], []).append(way)
                way = (way[0].parent, *way)
        onward = {host: [node for node in host.overt if node in ways] for host in hosts}
        for host in hosts:
            below, turn = None, host
            for up in range(MAX_UP + 1):
                for node in onward[turn]:
                    for child in host.overt if node is not below else ():
                        if child is not node and f"U{up}\t{child.role}\t{node.role}" in steps:
                            yield from (Pair(child, way[-1], up, way) for way in ways[node])
                for child in host.overt if up and turn.parent else ():
                    if f"U{up}\t{child.role}\t" in steps:
                        yield Pair(child, turn, up, ())
                if not turn.parent:
                    break
                below, turn = turn, turn.parent

    def _find_heads(self, hosts: list[Part]) -> dict[Part, Part]:
        """Each node's word with the role that most nodes of its category give to a word."""
        heads = {}
        for host in hosts:
            words = [child for child in host.overt if child.ref < 0] or [host]
            heads[host] = max(words, key=lambda word: self._heads[f"{host.category}\t{word.role}"])
        return heads

    @property
    def is_empty(self) -> bool:
        return not self._steps

    def guess(self, hosts: list[Part], given: Sequence[SecondaryEdge], removed: Collection[Ends]) -> Guesses:
        """Edges to add to the given ones, between any but the ``removed`` ends."""
        found, closed = Guesses({}, {}), {*removed, *(edge[:2] for edge in given)}
        pairs = [pair for pair in self._pairs(hosts) if (pair.child.name, pair.parent.name) not in closed]
        fixed = hashes(pairs, self._find_heads(hosts))
        while pairs:
            active, acting = features(pairs, fixed, [*given, *found.chosen])
            chances, _ = self._chances(self._weights.take(active.T, axis=0).sum(axis=0), acting)
            kinds, best = 1 + chances[:, 1:].argmax(axis=1), chances[:, 1:].max(axis=1)
            row = int(best.argmax())
            if 1 - chances[row, NO_EDGE] < EVEN or best[row] < EVEN / 2:
                for row in np.flatnonzero(best > LISTED).tolist():
                    found.others[self._edge(pairs[row], kinds[row])] = float(best[row])
                break
            found.chosen[self._edge(pairs[row], kinds[row])] = float(best[row])
            rows = [n for n in np.flatnonzero(best > LISTED / 20).tolist() if n != row]
            pairs, fixed = [pairs[n] for n in rows], fixed[rows]
        return found


def _softmax(scores: Array) -> Array:
    """SciPy's takes longer to check its arguments than this to run."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)

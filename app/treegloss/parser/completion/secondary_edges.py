"""Secondary edges: a log-linear classifier over pairs of a child and a further parent.

The edges of a tree are chosen surest first, and each sees those that are there by then. So a shared subject
is handed down a chain of verbs, a node gets no second subject, and a correction bears on the other edges.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.numerics.tallies import add
from treegloss.parser.completion.empty_parts import Part, link_up
from treegloss.trees.tree import SecondaryEdge, Tree

MAX_UP, MAX_DOWN = 2, 5
"""The most steps from the child's parent up to the node where the way turns, and from there down."""
NO_EDGE, SAME = range(2)
"""The first two classes. ``SAME`` is the function that the child already has, and the others follow."""
EVEN = 0.45
LISTED = 0.02
"""The least probability of an edge that is left out, and still rated."""

_BITS = 15
_RATE = 0.2
_DROPOUT = 0.2

_ATTRIBUTES = (
    "role label word sisters above "  # of the child; ``above`` is its parent's category
    "category function children head tag governor ruling "  # of the further parent
    "up down way top side has inherited gained elsewhere"
)
_FEATURES = (
    "role",
    "role up down",
    "role up way",
    "role category",
    "role category function",
    "role category children",
    "role up down category children",
    "role up down above sisters",
    "role label category children",
    "role word",
    "role word category",
    "role word children",
    "role word head",
    "role head",
    "role category head",
    "role head children",
    "role governor category",
    "role governor category children",
    "role governor down above",
    "role governor ruling category",
    "role tag children",
    "role label up down side",
    "role up down side has",
    "role up down top",
    "up way side has",
    "up down above has side",
    "category children",
    "category children gained",
    "governor category children",
    "head children",
    "role inherited category",
    "inherited governor category",
    "inherited category children",
    "role gained category",
    "role elsewhere",
    "role elsewhere up down",
)
_FACTORS = np.array(
    [
        [
            (name in feature.split()) * (crc32(f"{name}{feature}".encode()) * 0x9E3779B97F4A7C15 % 2**64 | 1)
            for feature in _FEATURES
        ]
        for name in _ATTRIBUTES.split()
    ],
    np.uint64,
)
"""The hash of a feature is the sum of its attributes' hashes, each times its factor here."""
_LINKED = 3  # the last attributes, which depend on the other edges

Ends = tuple[str, str]


class Pair(NamedTuple):
    child: Part
    parent: Part
    up: int
    down: tuple[Part, ...]


class Example(NamedTuple):
    pairs: list[Pair]
    hashes: Array
    classes: Array


class Guesses(NamedTuple):
    """Edges with their probabilities."""

    chosen: dict[SecondaryEdge, float]
    others: dict[SecondaryEdge, float]


@lru_cache(maxsize=8192)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace")) + 1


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
        self._functions: list[str] = list(state.get("functions", ()))
        self._heads: Counter[str] = Counter(state.get("heads", {}))
        self._weights = arrays.get("weights", np.zeros((0, 2), np.float32))
        self._squares = arrays.get("squares", np.zeros(0, np.float32))

    def to_json(self) -> dict[str, Any]:
        return {"steps": dict(self._steps), "functions": list(self._functions), "heads": dict(self._heads)}

    def arrays(self) -> dict[str, Array]:
        return {"weights": self._weights, "squares": self._squares} if len(self._squares) else {}

    def learn(self, trees: Sequence[Tree], seed: int = 0) -> None:
        linked = [(tree, link_up(tree)) for tree in trees if tree.secondary]
        for tree, hosts in linked:
            self._count(tree, hosts, 1)
        if not self._steps:
            return
        if not len(self._squares):
            self._weights = np.zeros((1 << _BITS, 2), np.float32)
            self._squares = np.full(1 << _BITS, 0.1, np.float32)
        linked += [(tree, link_up(tree)) for tree in trees if not tree.secondary]
        for _, hosts in linked:
            self._heads.update(f"{host.category}\t{role}" for host in hosts for role in _lexical(host))
        examples = [example for tree, hosts in linked if (example := self._example(tree, hosts))]
        if missing := 2 + len(self._functions) - self._weights.shape[1]:
            self._weights = np.pad(self._weights, ((0, 0), (0, missing)))
        random = np.random.default_rng(seed)
        passes = 3 if len(trees) == 1 or len(trees) > 2000 else 8
        for number in random.permutation(passes * len(examples)):
            self._step(examples[number % len(examples)], random)

    def forget(self, tree: Tree) -> None:
        """Take back a tree's ways. Its trace in the weights stays until the model is trained again."""
        if tree.secondary:
            self._count(tree, link_up(tree), -1)

    def _count(self, tree: Tree, hosts: list[Part], change: int) -> None:
        table = {part.name: part for host in hosts for part in host.children}
        for child, parent, _ in tree.secondary:
            if child in table and parent in table and (pair := _pair(table[child], table[parent])):
                for step in _steps(pair):
                    add(self._steps, step, change)

    def _example(self, tree: Tree, hosts: list[Part]) -> Example | None:
        pairs, functions = list(self._pairs(hosts)), {edge[:2]: edge.function for edge in tree.secondary}
        classes = [self._class(p.child, functions.get((p.child.name, p.parent.name))) for p in pairs]
        return Example(pairs, self._hashes(pairs, hosts), np.array(classes)) if pairs else None

    def _class(self, child: Part, function: str | None) -> int:
        if function is None or function == child.function:
            return NO_EDGE if function is None else SAME
        if function not in self._functions:
            self._functions.append(function)
        return 2 + self._functions.index(function)

    def _edge(self, pair: Pair, kind: int) -> SecondaryEdge:
        function = pair.child.function if kind == SAME else self._functions[kind - 2]
        return SecondaryEdge(pair.child.name, pair.parent.name, function)

    def _step(self, example: Example, random: np.random.Generator) -> None:
        """AdaGrad on a tree's pairs, with some features dropped and some of its edges shown."""
        pairs, hashes, classes = example
        shown = (classes > 0) & (random.random(len(pairs)) < 1.6 * random.random() - 0.3)
        known = [self._edge(pairs[row], classes[row]) for row in np.flatnonzero(shown)]
        features = _features(pairs, hashes, known)
        kept = (random.random(features.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        gradient = _softmax((kept[:, None] @ self._weights.take(features, axis=0))[:, 0])
        gradient[np.arange(len(pairs)), classes] -= 1
        sizes = (gradient * gradient).sum(axis=1)
        for row in np.flatnonzero((sizes > 1e-4) & ~shown):
            active = features[row, kept[row] > 0]
            self._squares[active] += sizes[row]
            self._weights[active] -= (_RATE / np.sqrt(self._squares[active]))[:, None] * gradient[row]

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

    def _head(self, part: Part) -> Part:
        """The word with the role that most nodes of this category give to a word."""
        words = [child for child in part.overt if child.ref < 0]
        if len(words) > 1:
            return max(words, key=lambda word: self._heads[f"{part.category}\t{word.role}"])
        return words[0] if words else part

    def _hashes(self, pairs: list[Pair], hosts: list[Part]) -> Array:
        """The features of each pair, as far as they do not depend on other edges."""
        heads = {host: self._head(host) for host in hosts}
        rows: list[str] = []
        for child, parent, up, down in pairs:
            above, head, governor = child.parent or child, heads[parent], parent.parent or parent
            if len(governor.overt) < 3 and heads[governor].first + 1 == head.first and governor.parent:
                governor = governor.parent  # A marker, such as that of an infinitive, governs nothing.
            turn = (down[0].parent if down else parent) or parent
            rows += (
                child.role, child.category, heads.get(child, child).word, above.signature, above.category,
                parent.category, parent.function, parent.signature, head.word, head.category,
                heads[governor].word, governor.signature,
                above.role * up, " ".join([node.role for node in down]),
                " ".join([node.label for node in down]), turn.label,
                f"{child.first < parent.first}{child.first < heads[above].first}",
                f"{child.role in parent.roles}{parent.category == above.category}",
            )  # fmt: skip
        attributes = np.array(list(map(_hash, rows)), np.uint64).reshape(len(pairs), -1)
        return attributes @ _FACTORS[:-_LINKED]

    @property
    def is_empty(self) -> bool:
        return not self._steps

    def guess(self, hosts: list[Part], given: Sequence[SecondaryEdge], removed: Collection[Ends]) -> Guesses:
        """Edges to add to the given ones, between any but the ``removed`` ends."""
        found, closed = Guesses({}, {}), {*removed, *(edge[:2] for edge in given)}
        pairs = [pair for pair in self._pairs(hosts) if (pair.child.name, pair.parent.name) not in closed]
        hashes = self._hashes(pairs, hosts) if pairs else np.zeros(0)
        while pairs:
            features = _features(pairs, hashes, [*given, *found.chosen])
            chances = _softmax(self._weights.take(features, axis=0).sum(axis=1))
            kinds, best = 1 + chances[:, 1:].argmax(axis=1), chances[:, 1:].max(axis=1)
            row = int(best.argmax())
            if 1 - chances[row, NO_EDGE] < EVEN or best[row] < EVEN / 2:
                for row in np.flatnonzero(best > LISTED).tolist():
                    found.others[self._edge(pairs[row], kinds[row])] = float(best[row])
                break
            found.chosen[self._edge(pairs[row], kinds[row])] = float(best[row])
            rows = [n for n in np.flatnonzero(best > LISTED / 20).tolist() if n != row]
            pairs, hashes = [pairs[n] for n in rows], hashes[rows]
        return found


def _lexical(host: Part) -> set[str]:
    return {child.role for child in host.overt if child.ref < 0}


def _features(pairs: list[Pair], hashes: Array, edges: Iterable[SecondaryEdge]) -> Array:
    """The rows of weights for each pair, given these edges."""
    outgoing, incoming = dict[str, dict[str, str]](), dict[str, int]()
    for child, parent, function in edges:
        outgoing.setdefault(child, {})[parent] = function
        incoming[parent] = incoming.get(parent, 0) + _hash(function)
    if outgoing:
        rows = []
        for pair in pairs:
            inherited = elsewhere = 0
            if own := outgoing.get(pair.child.name):
                on_way = [own[node.name] for node in pair.down if node.name in own]
                inherited = _hash(on_way[-1]) if on_way else 0
                elsewhere = sum(map(_hash, set(own.values()))) + bool(on_way)
            rows.append((inherited, incoming.get(pair.parent.name, 0), elsewhere))
        hashes = hashes + np.array(rows, np.uint64) @ _FACTORS[-_LINKED:]
    return (hashes >> np.uint64(64 - _BITS)).astype(np.intp)


def _softmax(scores: Array) -> Array:
    """SciPy's takes longer to check its arguments than this to run."""
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)

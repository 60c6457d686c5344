"""What a collection of trees does with its labels, kept up to date as trees come and go."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from treegloss.trees.parts import label, parts
from treegloss.trees.precedents import Precedents
from treegloss.trees.tree import ROOT, Node, Tree

Fact = tuple[str, ...]
"""A kind of fact and its labels:

- ``categories``, ``functions`` or ``tags``, and a label: one use of it
- ``child``, a category and the category or tag of a child
- ``once`` or ``often``, a category and a function that one, or several, of a node's children have
- ``gap``, the tag and the form of an empty element
- ``stacked``, a category and one that stands below it over the same tokens
"""

_ARRAYS = ("usage-codes", "usage-code-trees", "usage-text", "usage-text-trees")


class Usage:
    def __init__(self, facts: Counter[Fact], precedents: Precedents) -> None:
        self.facts = facts
        self.precedents = precedents

    @classmethod
    def of(cls, trees: Mapping[int, Tree]) -> "Usage":
        return cls(Counter(fact for tree in trees.values() for fact in _facts(tree)), Precedents.of(trees))

    def learn(self, key: int, tree: Tree) -> None:
        self.facts.update(_facts(tree))
        self.precedents.learn(key, tree)

    def forget(self, key: int, tree: Tree) -> None:
        self.facts -= Counter(_facts(tree))
        self.precedents.forget(key)

    def stacked(self, upper: str, lower: str) -> int:
        return self.facts["stacked", upper, lower]

    def arrays(self) -> dict[str, np.ndarray]:
        facts = np.frombuffer(json.dumps(list(self.facts.items())).encode(), np.uint8)
        return {"usage-facts": facts, **dict(zip(_ARRAYS, self.precedents.arrays(), strict=True))}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Usage":
        facts = Counter({tuple(fact): times for fact, times in json.loads(arrays["usage-facts"].tobytes())})
        return cls(facts, Precedents.from_arrays([arrays[name] for name in _ARRAYS]))


def _facts(tree: Tree) -> Iterator[Fact]:
    nodes, spans = {node.id: node for node in tree.nodes}, tree.spans()
    functions: dict[int, Counter[str]] = defaultdict(Counter)
    for part in parts(tree).values():
        if label(part):
            yield "categories" if isinstance(part, Node) else "tags", label(part)
        if part.function:
            yield "functions", part.function
        if part.parent != ROOT:
            yield "child", nodes[part.parent].category, label(part)
            functions[part.parent][part.function] += 1
    for node in tree.nodes:
        for function, times in functions[node.id].items():
            if function:
                yield "once" if times == 1 else "often", node.category, function
        above = nodes.get(node.parent)
        while above and spans[above.id] == spans[node.id]:
            yield "stacked", above.category, node.category
            above = nodes.get(above.parent)
    yield from (("gap", gap.pos, gap.form) for gap in tree.gaps)
    yield from (("functions", edge.function) for edge in tree.secondary if edge.function)

"""What a collection of trees does with its labels, kept up to date as trees come and go."""

import json
from collections import Counter
from collections.abc import Mapping

import numpy as np

from treegloss.trees.scheme import Scheme
from treegloss.trees.scheme.empties import Use
from treegloss.trees.scheme.induction import Fact, facts_of, induced
from treegloss.trees.scheme.precedents import Precedents
from treegloss.trees.tree import Tree

_ARRAYS = ("usage-codes", "usage-code-trees", "usage-text", "usage-text-trees")


class Usage:
    def __init__(self, facts: Counter[Fact], precedents: Precedents) -> None:
        self.facts = facts
        self.precedents = precedents
        self._scheme: Scheme | None = None

    @classmethod
    def from_trees(cls, trees: Mapping[int, Tree]) -> "Usage":
        return cls(
            Counter(fact for tree in trees.values() for fact in facts_of(tree)), Precedents.from_trees(trees)
        )

    def learn(self, key: int, tree: Tree) -> None:
        self.facts.update(facts_of(tree))
        self.precedents.learn(key, tree)
        self._scheme = None

    def forget(self, key: int, tree: Tree) -> None:
        self.facts -= Counter(facts_of(tree))
        self.precedents.forget(key)
        self._scheme = None

    def scheme(self) -> Scheme:
        self._scheme = self._scheme or induced(self.facts)
        return self._scheme

    def stacked(self, upper: str, lower: str) -> int:
        return self.facts["stacked", upper, lower]

    def gaps(self) -> list[tuple[str, str]]:
        """The tags and forms of empty elements, the commonest first."""
        found = Counter({(fact[1], fact[2]): times for fact, times in self.facts.items() if fact[0] == "gap"})
        return [kind for kind, _ in found.most_common()]

    def empties(self) -> Counter[Use]:
        return Counter({Use.from_flat(fact[1:]): n for fact, n in self.facts.items() if fact[0] == "empty"})

    def gap_functions(self, category: str) -> list[tuple[str, float]]:
        """The share of each function among the gaps under this category, largest first."""
        seen = Counter(
            {name: self.facts["gap role", category, name] for name in ("", *self.scheme().functions)}
        )
        return [(name, times / seen.total()) for name, times in seen.most_common() if times]

    def arrays(self) -> dict[str, np.ndarray]:
        facts = np.frombuffer(json.dumps(list(self.facts.items())).encode(), np.uint8)
        return {"usage-facts": facts, **dict(zip(_ARRAYS, self.precedents.arrays(), strict=True))}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Usage":
        facts = Counter({tuple(fact): times for fact, times in json.loads(arrays["usage-facts"].tobytes())})
        return cls(facts, Precedents.from_arrays([arrays[name] for name in _ARRAYS]))

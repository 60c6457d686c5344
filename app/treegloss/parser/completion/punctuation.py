"""Punctuation stays out of the chart, and is hung back in by the convention that the treebank shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treegloss.numerics.kernels import Array, helper, kernel
from treegloss.parser.grammar.labels import Labels
from treegloss.parser.grammar.outline import outline
from treegloss.parser.grammar.words import looks_like_punctuation
from treegloss.trees.tree import Tree

AT_ROOT, BETWEEN, BY_PREVIOUS, BY_NEXT, ENDS_PHRASE, BEGINS_PHRASE = WAYS = range(6)
"""The ways to attach a mark: under the root; under the lowest node over both neighbours; as a sibling of
either; under either child of that lowest node."""

WAY, LEFT, RIGHT, HOLDER, PINNED = range(5)
"""Columns of the marks. LEFT and RIGHT are the neighbouring words or -1. HOLDER is the lowest required
node that has the mark, as its place among the required ones, or -1. A pinned mark is its child."""


@dataclass
class Punctuation:
    tags: frozenset[str] = frozenset()
    ways: dict[str, int] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, trees: Sequence[Tree]) -> "Punctuation":
        balance: Counter[str] = Counter()
        for (form, tag), count in Counter(token[:2] for tree in trees for token in tree.tokens).items():
            balance[tag] += count if looks_like_punctuation(form) else -count
        # The empty tag of unlabelled tokens says nothing about them.
        self = cls(frozenset(tag for tag, surplus in balance.items() if surplus > 0 and tag))
        right: dict[str, Array] = defaultdict(lambda: np.zeros(len(WAYS)))
        functions: dict[str, Counter[str]] = defaultdict(Counter)
        labels = Labels()
        for tree in trees:
            content = self.content(tree)
            shape = outline(tree, labels, content)
            for position, left, after in neighbours(content, len(tree.tokens)):
                token = tree.tokens[position]
                found = [_anchor(shape.parents, len(content), way, left, after) for way in WAYS]
                for key in _keys(token.form, left, after):
                    right[key] += np.equal(found, shape.elements.get(token.parent, -1))
                    functions[key][token.function] += 1
        overall = right[""] / (right[""].sum() + 1)
        self.ways = {key: int(np.argmax(hits + overall)) for key, hits in right.items()}
        self.functions = {key: counts.most_common(1)[0][0] for key, counts in functions.items()}
        return self

    def content(self, tree: Tree) -> list[int]:
        """The positions of the words. In a sentence of nothing but punctuation, that counts as words."""
        words = [position for position, token in enumerate(tree.tokens) if token.pos not in self.tags]
        return words or list(range(len(tree.tokens)))

    def convention(self, form: str, left: int, right: int) -> tuple[int, str]:
        """The way in which a mark is attached, and its function."""
        key = next((key for key in _keys(form, left, right) if key in self.ways), "")
        return self.ways.get(key, AT_ROOT), self.functions.get(key, "")

    def to_json(self) -> list[Any]:
        return [sorted(self.tags), self.ways, self.functions]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Punctuation":
        return cls(frozenset(data[0]), *data[1:])


def neighbours(content: Sequence[int], tokens: int) -> list[tuple[int, int, int]]:
    """The position of each mark, with the words to its left and right or -1."""
    bounds = enumerate(zip([-1, *content], [*content, tokens], strict=True))
    return [
        (position, word - 1, word if word < len(content) else -1)
        for word, (before, after) in bounds
        for position in range(before + 1, after)
    ]


def _keys(form: str, left: int, right: int) -> tuple[str, ...]:
    place = "first" if left < 0 else "last" if right < 0 else "inner"
    return f"{place} {form}", place, ""


@helper
def _anchor(parents: Array, n: int, way: int, left: int, right: int) -> int:
    if way == AT_ROOT:
        return n
    if way in (BY_PREVIOUS, BY_NEXT):
        return parents[left if right < 0 or (way == BY_PREVIOUS and left >= 0) else right]
    if left < 0 or right < 0:
        top = max(left, right)
        while parents[top] != n:
            top = parents[top]
        return max(top, n)
    # Parents come before their children, so the later of two nodes is never above the other.
    while parents[left] != parents[right]:
        if parents[left] > parents[right]:
            left = parents[left]
        else:
            right = parents[right]
    below = left if way == ENDS_PHRASE else right
    return parents[left] if way == BETWEEN or below < n else below


@kernel
def attach(parents: Array, required: Array, n: int, marks: Array) -> Array:
    """The parent element of each mark in each outline: by convention, as far as the required nodes allow.

    ``required`` has the place of each element among the required nodes, or -1.
    """
    found = np.empty((len(parents), len(marks)), np.int64)
    for tree in range(len(parents)):
        for m in range(len(marks)):
            holder = n
            while marks[m, HOLDER] >= 0 and required[tree, holder] != marks[m, HOLDER]:
                holder += 1
            target = element = _anchor(parents[tree], n, marks[m, WAY], marks[m, LEFT], marks[m, RIGHT])
            while element > holder:
                if required[tree, element] >= 0:
                    target = parents[tree, element]
                element = parents[tree, element]
            found[tree, m] = target if element == holder and not marks[m, PINNED] else holder
    return found

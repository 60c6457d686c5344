"""Numbers for labels, and the symbols that the grammar makes of them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from treegloss.numerics.kernels import Array

Name = TypeVar("Name", bound=Hashable)
Chain = tuple[int, ...]
"""The categories of the nodes over one span, from the top down. Most chains have one."""

ROOT_CATEGORY = 0
"""The implicit root. It has no name, so an inner node may be called anything."""

# A symbol is 4 * number + kind. The number is that of a tag or of a category.
DISCONTINUOUS = 1  # a phrase whose words are interrupted
TAG = 2


class Vocabulary(Generic[Name]):
    """Numbers for names, in the order of their first use."""

    def __init__(self, names: Iterable[Name] = ()) -> None:
        self.names = list(names)
        self.numbers = {name: number for number, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def add(self, name: Name) -> int:
        number = self.numbers.setdefault(name, len(self.names))
        if number == len(self.names):
            self.names.append(name)
        return number


@dataclass
class Labels:
    categories: Vocabulary[Any] = field(default_factory=lambda: Vocabulary([None]))
    tags: Vocabulary[str] = field(default_factory=Vocabulary)
    functions: Vocabulary[str] = field(default_factory=lambda: Vocabulary([""]))
    chains: Vocabulary[Chain] = field(default_factory=Vocabulary)
    _table: Array = field(default_factory=lambda: np.zeros((0, 1), np.int64), compare=False)

    def copy(self) -> "Labels":
        """Labels that one parse may add to, since suggesting changes nothing in the model."""
        parts = self.categories, self.tags, self.functions, self.chains
        categories, tags, functions, chains = (Vocabulary(part.names) for part in parts)
        return Labels(categories, tags, functions, chains, self.chain_table())  # type: ignore[arg-type]

    def chain_table(self) -> Array:
        """The chains as rows, padded with -1."""
        if len(self._table) < len(self.chains):
            width = max(map(len, self.chains.names))
            self._table = np.array([chain + (-1,) * (width - len(chain)) for chain in self.chains.names])
        return self._table

    def to_json(self) -> list[list[Any]]:
        return [self.categories.names, self.tags.names, self.functions.names, self.chains.names]

    @classmethod
    def from_json(cls, data: list[list[Any]]) -> "Labels":
        categories, tags, functions, chains = data
        return cls(
            Vocabulary(categories), Vocabulary(tags), Vocabulary(functions), Vocabulary(map(tuple, chains))
        )

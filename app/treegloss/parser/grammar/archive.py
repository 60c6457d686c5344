"""The trees that a parser has learned, packed so that a snapshot maps them instead of loading them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Token, Tree


class StoredTree(NamedTuple):
    sentence: int  # a hash of the words
    start: int  # where its text begins and ends
    end: int
    row: int  # where its rules are among the fragments' nodes
    rules: int


class Archive:
    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self._stored = arrays["text"] if arrays else np.zeros(0, np.uint8)
        self._added = bytearray()
        self.entries = {key: StoredTree(*row) for key, *row in (arrays["entries"].tolist() if arrays else ())}
        self._keys: dict[int, list[int]] = {}
        for key, entry in self.entries.items():
            self._keys.setdefault(entry.sentence, []).append(key)

    def arrays(self) -> dict[str, Array]:
        entries = np.array([(key, *entry) for key, entry in self.entries.items()], np.int64)
        return {
            "text": np.concatenate([self._stored, np.frombuffer(self._added, np.uint8)]),
            "entries": entries,
        }

    def __iter__(self) -> Iterator[int]:
        return iter(self.entries)

    def add(self, key: int, tree: Tree, row: int, rules: int) -> None:
        start = len(self._stored) + len(self._added)
        self._added += json.dumps(tree[:4], separators=(",", ":")).encode()
        self.entries[key] = StoredTree(
            _hash(tree.words), start, len(self._stored) + len(self._added), row, rules
        )
        self._keys.setdefault(self.entries[key].sentence, []).append(key)

    def remove(self, key: int) -> StoredTree:
        entry = self.entries.pop(key)
        self._keys[entry.sentence].remove(key)
        return entry

    def __getitem__(self, key: int) -> Tree:
        """The analysis, without the id and metadata of the sentence."""
        _, start, end, *_ = self.entries[key]
        shift = len(self._stored)
        text = (
            self._stored[start:end].tobytes() if start < shift else self._added[start - shift : end - shift]
        )
        tokens, nodes, gaps, edges = json.loads(text)
        secondary = tuple(SecondaryEdge(*row) for row in edges)
        return Tree(_parts(Token, tokens), _parts(Node, nodes), _parts(Gap, gaps), secondary)

    def latest(self, words: Sequence[str]) -> Tree | None:
        keys = self._keys.get(_hash(words))
        return self[keys[-1]] if keys else None


def _parts(kind: Any, rows: list[list[Any]]) -> tuple[Any, ...]:
    return tuple(kind(*row[:-1], tuple(map(tuple, row[-1]))) for row in rows)


def _hash(words: Sequence[str]) -> int:
    return int.from_bytes(blake2b(json.dumps(list(words)).encode(), digest_size=8).digest(), signed=True)

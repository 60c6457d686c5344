"""The earlier training examples that a network goes over again whenever it learns a new one."""

from collections.abc import Mapping

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.neural.examples import SOURCE, TrainingExample

_PARTS = "tokens", "elements", "encodings"
_RECENT = 40
_TOKENS = 40  # rehearsed with each new example


class Rehearsal:
    SIZE = 500

    def __init__(self, arrays: Mapping[str, Array] | None = None) -> None:
        self._kept: dict[int, tuple[Array, ...]] = {}
        if arrays:
            keys, tokens, elements = arrays["sizes"].T
            ends = tokens.cumsum(), elements.cumsum(), tokens.cumsum()
            parts = (np.split(arrays[name], end)[:-1] for name, end in zip(_PARTS, ends, strict=True))
            self._kept = dict(zip(keys.tolist(), zip(*parts, strict=True), strict=True))

    def arrays(self) -> dict[str, Array]:
        if not self._kept:
            return {}
        sizes = np.array([(key, len(parts[0]), len(parts[1])) for key, parts in self._kept.items()])
        columns = zip(*self._kept.values(), strict=True)
        return {"sizes": sizes} | {name: np.concatenate(c) for name, c in zip(_PARTS, columns, strict=True)}

    def add(self, key: int, example: TrainingExample, encoding: Array, random: np.random.Generator) -> None:
        if len(self._kept) >= self.SIZE:
            del self._kept[list(self._kept)[random.integers(self.SIZE - _RECENT)]]
        self._kept[key] = *example, encoding

    def remove(self, key: int) -> None:
        self._kept.pop(key, None)

    def with_others(self, key: int, random: np.random.Generator) -> tuple[list[TrainingExample], Array]:
        """An example, repeated if it is short, with some recent and some old ones; and their dense inputs."""
        kept, size = [parts for other, parts in self._kept.items() if other != key], 0
        chosen = [self._kept[key]] * min(1 + 16 // len(self._kept[key][0]), 4)
        while kept and size < _TOKENS:
            pool = kept[-_RECENT:] if random.random() < 1 / 3 else kept
            chosen.append(pool[random.integers(len(pool))])
            size += len(chosen[-1][0])
        examples, source = [], 0
        for tokens, elements, _ in chosen:
            examples.append(TrainingExample(tokens.copy(), elements))
            examples[-1].tokens[:, SOURCE] = range(source, source + len(tokens))
            source += len(tokens)
        return examples, np.concatenate([parts[2] for parts in chosen])

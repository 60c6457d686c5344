"""A snapshot is one flat mapping of arrays. The arrays of a part have its name and a dot before theirs."""

from collections.abc import Mapping

import numpy as np

from treegloss.numerics.kernels import Array


def nest(parts: Mapping[str, Mapping[str, Array]]) -> dict[str, Array]:
    return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}


def unnest(arrays: Mapping[str, Array]) -> dict[str, dict[str, Array]]:
    parts: dict[str, dict[str, Array]] = {}
    for path, array in arrays.items():
        part, _, name = path.partition(".")
        parts.setdefault(part, {})[name] = np.asarray(array)
    return parts

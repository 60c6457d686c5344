"""The other autograd primitives of the network: losses, sums of table rows, and scores for pairs of rows."""

from collections.abc import Callable

import numpy as np
from autograd.extend import defvjp, primitive

from treegloss.numerics.kernels import Array, vector_kernel

_ZERO = np.float32(0)


@primitive
def watched(origin: float, array: Array, gradients: dict[str, Array], name: str) -> Array:
    """The array, as if it depended on ``origin``. Its gradient is left in ``gradients``.

    Autograd's own containers would allocate and add up a zero for every weight at every step.
    """
    return array


def _keep_gradient(_: Array, origin: float, array: Array, gradients: dict[str, Array], name: str) -> Callable:
    def gradient(change: Array) -> float:
        gradients[name] = change
        return 0.0

    return gradient


defvjp(watched, _keep_gradient)


@primitive
def loss(scores: Array, gradient: Callable[[Array], Array]) -> float:
    """A loss that is known by its gradient. Training never needs its value, which is given as 0."""
    return 0.0


defvjp(loss, lambda _, scores, gradient: lambda share: np.float32(share) * gradient(scores))


@primitive
def rows_sum(table: Array, rows: Array) -> Array:
    """For each row of ``rows``, the sum of the table's rows that it names; -1 names none."""
    return _gather(table, rows)


defvjp(
    rows_sum, lambda _, table, rows: lambda change: scatter(np.ascontiguousarray(change), rows, len(table))
)


@primitive
def relu(x: Array, keep: Array | np.float32) -> Array:
    """The rectifier, with ``keep`` as a dropout mask."""
    return np.maximum(x, _ZERO) * keep


defvjp(relu, lambda out, _, keep: lambda change: change * keep * (out > 0))


@primitive
def pair_scores(sides: Array, weights: Array, pairs: Array, channels: int, tape: dict[str, tuple]) -> Array:
    """A hidden layer and ``channels`` scores for each pair (left row, right row, distance).

    The hidden layer is relu(a[left] + b[right] + c[left] * d[right] + weights[channels + distance]), where
    a row of ``sides`` is a, c, b, d. The first rows of ``weights`` make the scores.
    """
    return _score(sides, weights, pairs, channels)


def _pair_gradient(argument: int) -> Callable:
    def make(_: Array, sides: Array, weights: Array, pairs: Array, channels: int, tape: dict) -> Callable:
        def gradient(change: Array) -> Array:
            if not tape:
                tape["both"] = _unscore(np.ascontiguousarray(change), sides, weights, pairs)
            return tape["both"][argument]

        return gradient

    return make


defvjp(pair_scores, _pair_gradient(0), _pair_gradient(1))


@vector_kernel
def _gather(table: Array, rows: Array) -> Array:
    out = np.zeros((len(rows), table.shape[1]), np.float32)
    for i in range(len(rows)):
        for row in rows[i]:
            if row >= 0:
                for k in range(table.shape[1]):
                    out[i, k] += table[row, k]
    return out


@vector_kernel
def scatter(change: Array, rows: Array, size: int) -> Array:
    out = np.zeros((size, change.shape[1]), np.float32)
    for i in range(len(rows)):
        for row in rows[i]:
            if row >= 0:
                for k in range(change.shape[1]):
                    out[row, k] += change[i, k]
    return out


@vector_kernel
def _hidden(out: Array, left: Array, right: Array, distance: Array) -> None:
    width = len(out)
    c, b, d = left[width:], right[2 * width :], right[3 * width :]
    for k in range(width):
        out[k] = max(left[k] + b[k] + c[k] * d[k] + distance[k], _ZERO)


@vector_kernel
def _score(sides: Array, weights: Array, pairs: Array, channels: int) -> Array:
    out, hidden = np.empty((len(pairs), channels), np.float32), np.empty(weights.shape[1], np.float32)
    for p in range(len(pairs)):
        _hidden(hidden, sides[pairs[p, 0]], sides[pairs[p, 1]], weights[channels + pairs[p, 2]])
        for channel in range(channels):
            total = _ZERO
            for k in range(len(hidden)):
                total += hidden[k] * weights[channel, k]
            out[p, channel] = total
    return out


@vector_kernel
def _unscore(change: Array, sides: Array, weights: Array, pairs: Array) -> tuple[Array, Array]:
    channels, width = change.shape[1], weights.shape[1]
    by_side, by_weight = np.zeros_like(sides), np.zeros_like(weights)
    hidden, back = np.empty(width, np.float32), np.empty(width, np.float32)
    for p in range(len(pairs)):
        largest = _ZERO
        for channel in range(channels):
            largest = max(largest, abs(change[p, channel]))
        if largest < 1e-4:
            continue
        left, right, distance = pairs[p, 0], pairs[p, 1], channels + pairs[p, 2]
        _hidden(hidden, sides[left], sides[right], weights[distance])
        back[:] = 0
        for channel in range(channels):
            amount = change[p, channel]
            if abs(amount) >= 1e-5:
                for k in range(width):
                    back[k] += amount * weights[channel, k]
                    by_weight[channel, k] += amount * hidden[k]
        for k in range(width):
            back[k] = back[k] if hidden[k] > 0 else _ZERO
            by_weight[distance, k] += back[k]
        c, d = sides[left, width:], sides[right, 3 * width :]
        da = by_side[left]
        dc = by_side[left, width:]
        db = by_side[right, 2 * width :]
        dd = by_side[right, 3 * width :]
        for k in range(width):
            da[k] += back[k]
            dc[k] += back[k] * d[k]
        for k in range(width):
            db[k] += back[k]
            dd[k] += back[k] * c[k]
    return by_side, by_weight

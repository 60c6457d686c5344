"""A bidirectional LSTM as an autograd primitive, over sentences that are concatenated, the longest first."""

from collections.abc import Callable

import numpy as np
from autograd.extend import defvjp, primitive

from treegloss.numerics.kernels import Array, vector_kernel

_HALF, _ONE = np.float32(0.5), np.float32(1)


@primitive
def bilstm(gates: Array, recurrent: Array, starts: Array, tape: dict[str, Array]) -> Array:
    """The states. ``gates`` (tokens, 8 * width) is the inputs' share for both ways, and is overwritten.

    ``recurrent`` is (2, width, 4 * width); ``starts`` has the first token of each sentence and the total.
    Returns (tokens, 2 * width). ``tape`` is an empty dict, in which the gradient finds what it needs.
    """
    out, tape["cells"] = _forward(gates, recurrent, starts)
    return out


def _gates_gradient(out: Array, gates: Array, recurrent: Array, starts: Array, tape: dict) -> Callable:
    def gradient(change: Array) -> Array:
        if "gates" not in tape:
            turned = np.ascontiguousarray(recurrent.transpose(0, 2, 1))
            change = np.ascontiguousarray(change)
            tape["gates"], tape["before"] = _backward(change, out, gates, tape["cells"], turned, starts)
        return tape["gates"]

    return gradient


def _recurrent_gradient(out: Array, gates: Array, recurrent: Array, starts: Array, tape: dict) -> Callable:
    def gradient(change: Array) -> Array:
        by_gate = _gates_gradient(out, gates, recurrent, starts, tape)(change).reshape(len(out), 2, -1)
        return tape["before"].transpose(0, 2, 1) @ by_gate.transpose(1, 0, 2)

    return gradient


defvjp(bilstm, _gates_gradient, _recurrent_gradient)


@vector_kernel
def _tanh(x: np.float32) -> np.float32:
    """A Padé approximant, within 0.0001, that vector instructions can compute."""
    x = min(max(x, np.float32(-4.97)), np.float32(4.97))
    s = x * x
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    return (
        x
        * above
        / (np.float32(135135) + s * (np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))))
    )


@vector_kernel
def _multiply(x: Array, w: Array, out: Array, rows: int) -> None:
    """out[:rows] = x[:rows] @ w. BLAS would repack w at every step, which costs more than so few rows do."""
    out[:rows] = 0
    for r in range(0, rows - 3, 4):
        o0, o1, o2, o3 = out[r], out[r + 1], out[r + 2], out[r + 3]
        for k in range(0, len(w), 4):
            a0, a1, a2, a3 = x[r, k], x[r, k + 1], x[r, k + 2], x[r, k + 3]
            b0, b1, b2, b3 = x[r + 1, k], x[r + 1, k + 1], x[r + 1, k + 2], x[r + 1, k + 3]
            c0, c1, c2, c3 = x[r + 2, k], x[r + 2, k + 1], x[r + 2, k + 2], x[r + 2, k + 3]
            d0, d1, d2, d3 = x[r + 3, k], x[r + 3, k + 1], x[r + 3, k + 2], x[r + 3, k + 3]
            for j in range(w.shape[1]):
                w0, w1, w2, w3 = w[k, j], w[k + 1, j], w[k + 2, j], w[k + 3, j]
                o0[j] += a0 * w0 + a1 * w1 + a2 * w2 + a3 * w3
                o1[j] += b0 * w0 + b1 * w1 + b2 * w2 + b3 * w3
                o2[j] += c0 * w0 + c1 * w1 + c2 * w2 + c3 * w3
                o3[j] += d0 * w0 + d1 * w1 + d2 * w2 + d3 * w3
    for r in range(rows - rows % 4, rows):
        for k in range(0, len(w), 4):
            a0, a1, a2, a3 = x[r, k], x[r, k + 1], x[r, k + 2], x[r, k + 3]
            for j in range(w.shape[1]):
                out[r, j] += a0 * w[k, j] + a1 * w[k + 1, j] + a2 * w[k + 2, j] + a3 * w[k + 3, j]


@vector_kernel
def _running(starts: Array, step: int) -> int:
    """How many sentences are longer than this."""
    count = 0
    while count + 1 < len(starts) and starts[count + 1] - starts[count] > step:
        count += 1
    return count


@vector_kernel
def _forward(gates: Array, recurrent: Array, starts: Array) -> tuple[Array, Array]:
    """The states and cells. ``gates`` is left with the input, forget and output gates and the candidate."""
    width, sentences = recurrent.shape[1], len(starts) - 1
    out, cells = np.empty((len(gates), 2 * width), np.float32), np.empty((len(gates), 2 * width), np.float32)
    fed_back = np.empty((sentences, 4 * width), np.float32)
    for way in range(2):
        hidden, memory = np.zeros((sentences, width), np.float32), np.zeros((sentences, width), np.float32)
        for step in range(starts[1]):
            running = _running(starts, step)
            _multiply(hidden, recurrent[way], fed_back, running)
            for s in range(running):
                token = starts[s + 1] - 1 - step if way else starts[s] + step
                z, back = gates[token, 4 * width * way :], fed_back[s]
                i = z[:width]
                f = z[width : 2 * width]
                o = z[2 * width : 3 * width]
                g = z[3 * width : 4 * width]
                h, c, last = hidden[s], memory[s], back[3 * width :]
                for k in range(3 * width):
                    z[k] = _HALF + _HALF * _tanh(_HALF * (z[k] + back[k]))
                for k in range(width):
                    g[k] = _tanh(g[k] + last[k])
                for k in range(width):
                    c[k] = f[k] * c[k] + i[k] * g[k]
                    h[k] = o[k] * _tanh(c[k])
                kept, shown = cells[token, width * way :], out[token, width * way :]
                for k in range(width):
                    kept[k], shown[k] = c[k], h[k]
    return out, cells


@vector_kernel
def _backward(
    change: Array, out: Array, gates: Array, cells: Array, turned: Array, starts: Array
) -> tuple[Array, Array]:
    """The gradient of the gates' inputs, and for each direction the state before each token."""
    width, sentences = turned.shape[2], len(starts) - 1
    by_gate, before = np.empty_like(gates), np.zeros((2, len(gates), width), np.float32)
    current, nothing = np.empty((sentences, 4 * width), np.float32), np.zeros(width, np.float32)
    for way in range(2):
        hidden, memory = np.zeros((sentences, width), np.float32), np.zeros((sentences, width), np.float32)
        for step in range(starts[1] - 1, -1, -1):
            running = _running(starts, step)
            for s in range(running):
                token = starts[s + 1] - 1 - step if way else starts[s] + step
                previous = token + 1 if way else token - 1
                z, d, h, m = gates[token, 4 * width * way :], current[s], hidden[s], memory[s]
                i = z[:width]
                f = z[width : 2 * width]
                o = z[2 * width : 3 * width]
                g = z[3 * width : 4 * width]
                di, df, do, dg = d[:width], d[width : 2 * width], d[2 * width : 3 * width], d[3 * width :]
                c, given = cells[token, width * way :], change[token, width * way :]
                old = cells[previous, width * way :] if step else nothing
                for k in range(width):
                    squashed, total = _tanh(c[k]), h[k] + given[k]
                    do[k] = total * squashed * o[k] * (_ONE - o[k])
                    m[k] += total * o[k] * (_ONE - squashed * squashed)
                for k in range(width):
                    di[k] = m[k] * g[k] * i[k] * (_ONE - i[k])
                    dg[k] = m[k] * i[k] * (_ONE - g[k] * g[k])
                for k in range(width):
                    df[k] = m[k] * old[k] * f[k] * (_ONE - f[k])
                    m[k] *= f[k]
                target, state = by_gate[token, 4 * width * way :], before[way, token]
                for k in range(4 * width):
                    target[k] = d[k]
                source = out[previous, width * way :] if step else nothing
                for k in range(width):
                    state[k] = source[k]
            _multiply(current, turned[way], hidden, running)
    return by_gate, before

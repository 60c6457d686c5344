"""The modified Michaelis-Menten model of a learning curve, OCA and OPER (Baldridge and Palmer 2009).

The curve Vm (A + cost) / (K + cost) is a weighted mean of where it starts, Vm A / K, and of its asymptote Vm,
with the weight cost / (K + cost). Given K it is linear in those two, which are held between 0 and 100.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

MIN_COSTS = 3
_HALFWAYS = np.geomspace(1e-4, 1e3, 240)  # values of K, in units of the highest cost


class Fit(NamedTuple):
    vm: float = float("nan")
    k: float = float("nan")
    a: float = float("nan")
    error: float = float("nan")
    """The root of the mean squared residual."""
    failure: str = ""
    """Why there is no curve, if there is none."""

    def at(self, cost: ArrayLike) -> Floats:
        return self.vm * (self.a + np.asarray(cost, float)) / (self.k + np.asarray(cost, float))


def oper(oca: Any, baseline: Any) -> Any:
    """Overall percentage error reduction, from two OCAs in percent.

    >>> oper(85, 80)
    25.0
    """
    return 100 * (oca - baseline) / (100 - baseline)


def fit(costs: ArrayLike, accuracies: ArrayLike) -> Fit:
    """The curve that fits by least squares."""
    from scipy.optimize import least_squares

    x, y = np.asarray(costs, float), np.asarray(accuracies, float)
    if (found := len(np.unique(x))) < MIN_COSTS:
        return Fit(failure=f"it needs measurements at {MIN_COSTS} different costs, and there are {found}")
    scale = x.max()

    def residuals(parameters: Floats) -> Floats:
        first, last, log_k = parameters
        return first + (last - first) * x / (scale * np.exp(log_k) + x) - y

    (first,), (last,), (k,) = _search(x, y[None])
    bounds = (0, 0, np.log(_HALFWAYS[0]) - 1e-9), (100, 100, np.log(_HALFWAYS[-1]) + 1e-9)
    best = least_squares(residuals, (first, last, np.log(k / scale)), bounds=bounds, max_nfev=2000)
    first, last, k = best.x[0], best.x[1], scale * np.exp(best.x[2])
    if not best.success:
        return Fit(failure="it did not converge")
    if (last - first) * scale / (k + scale) < 1e-3:
        return Fit(failure="accuracy does not rise with the cost")
    return Fit(float(last), float(k), float(k * first / last), float(np.sqrt(np.mean(best.fun**2))))


def ocas(costs: Floats, accuracies: Floats, end: float) -> Floats:
    """Overall curve accuracy: the mean height, up to a cost, of a fit to each row. These may also fall."""
    first, last, k = _search(costs, accuracies)
    return last - (last - first) * k * np.log1p(end / k) / end


def _search(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """For each row, the start, asymptote and K of the best curve, by trying a fine grid of K."""
    halfways = _HALFWAYS * x.max()
    v = x[:, None] / (halfways + x[:, None])
    u = 1 - v
    uu, uv, vv = (product.sum(axis=0) + 1e-30 for product in (u * u, u * v, v * v))
    uy, vy = y @ u, y @ v
    # The least of a convex function over a square lies inside it or on one of its sides.
    free = np.clip((uu * vy - uv * uy) / np.maximum(uu * vv - uv**2, 1e-30), 0, 100)
    lasts = np.clip([free, vy / vv, (vy - 100 * uv) / vv, 0 * free, 0 * free + 100], 0, 100)
    firsts = np.clip((uy - lasts * uv) / uu, 0, 100)
    losses = firsts * (firsts * uu + 2 * lasts * uv - 2 * uy) + lasts * (lasts * vv - 2 * vy)
    sides, rows = losses.argmin(axis=0)[None], np.arange(len(y))
    losses, firsts, lasts = (np.take_along_axis(x, sides, 0)[0] for x in (losses, firsts, lasts))
    # A parabola through the best K and its neighbours tells how far between them the least lies.
    best = losses.argmin(axis=1)
    before, after = np.maximum(best - 1, 0), np.minimum(best + 1, len(halfways) - 1)
    left, right = losses[rows, before] - losses[rows, best], losses[rows, after] - losses[rows, best]
    other = np.where(left < right, before, after)
    share = np.abs(left - right) / (2 * (left + right) + 1e-30)
    first, last, k = (
        (1 - share) * x[rows, best] + share * x[rows, other]
        for x in (firsts, lasts, np.broadcast_to(halfways, losses.shape))
    )
    return np.clip(first, 0, 100), np.clip(last, 0, 100), k

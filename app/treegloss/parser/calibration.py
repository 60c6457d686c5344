"""From a node's posterior to the chance that it is right, fitted on the latest suggestions."""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit

from treegloss.numerics.kernels import Array

REMEMBERED = 1000
"""How many outcomes a network keeps, so that its calibration follows a change of domain.

An *outcome* is a row for a suggested node: its posterior, the span model's log odds, and 1 if it was right.
"""

_DEFAULT, _SPREAD = np.array([0.4, 0.3, 0.15]), np.array([0.1, 0.1, 0.2])
_WORTH = 1 / 3  # of an outcome, since the nodes of one sentence are right or wrong together


def calibrated(posteriors: Array, odds: Array, weights: Iterable[float]) -> Array:
    """The chance that each node is right. Its own log odds still speak where pruning left no rival."""
    return expit(_features(posteriors, odds) @ list(weights))


def fit(outcomes: Array) -> list[float]:
    """The weights of ``calibrated``, by logistic regression with a normal prior around the default."""
    features, weights, precision = _features(*outcomes.T[:2]), _DEFAULT.copy(), 2 / _SPREAD**2
    for _ in range(5):  # steps of Newton's method, kept short
        p = expit(features @ weights)
        slope = _WORTH * (p - outcomes[:, 2]) @ features + precision * (weights - _DEFAULT)
        curvature = _WORTH * (features.T * p * (1 - p)) @ features + np.diag(precision)
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, np.abs(step / _SPREAD).max() / 3)
    return weights.tolist()


def _features(posteriors: Array, odds: Array) -> Array:
    return np.column_stack([logit(np.clip(posteriors, 1e-4, 0.995)), odds, np.ones(len(odds))])

import numpy as np
from pytest import approx

from treegloss.parser import calibration


def test_the_fit_finds_the_weights_that_made_the_outcomes():
    random, weights = np.random.default_rng(0), [0.8, 0.1, -0.7]
    posteriors, odds = random.random(50_000), random.normal(0, 2, 50_000)
    right = random.random(50_000) < calibration.calibrated(posteriors, odds, weights)
    assert calibration.fit(np.column_stack([posteriors, odds, right])) == approx(weights, abs=0.05)


def test_no_outcomes_or_only_wrong_ones_give_usable_weights():
    sure = np.array([0.99]), np.array([5.0])
    assert calibration.calibrated(*sure, calibration.fit(np.zeros((0, 3)))) > 0.9
    assert calibration.calibrated(*sure, calibration.fit(np.tile([0.99, 5.0, 0.0], (1000, 1)))) < 0.1

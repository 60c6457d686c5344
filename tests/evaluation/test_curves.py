"""Fits, OCA and OPER against closed forms, and intervals against known truth."""

from math import log

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import curve_fit

from treegloss.evaluation.reports import fitting
from treegloss.evaluation.reports.curves import Analysis, Point
from treegloss.evaluation.simulation.marks import Marks

COSTS = np.arange(0, 2001, 50)


def curve(cost, vm, k, a):
    return vm * (a + cost) / (k + cost)


def mean_height(vm, k, a, end, start=0):
    return vm * (1 + (a - k) * log((k + end) / (k + start)) / (end - start))


def run(costs, accuracies):
    """Every block of the test set has the same accuracy."""
    marks = (Marks.from_rows([(round(10_000 * y), 1_000_000, 0, 0)] * 20) for y in accuracies)
    return [Point({"seconds": float(x)}, one) for x, one in zip(costs, marks, strict=True)]


@pytest.mark.parametrize("truth", [(85, 200, 60), (99, 3, 0), (60, 5000, 2500)])
def test_the_fit_recovers_a_curve_and_its_integral(truth):
    fit = fitting.fit(COSTS, curve(COSTS, *truth))
    assert fit[:3] == pytest.approx(truth, rel=1e-2, abs=1e-2)
    (oca,) = fitting.ocas(COSTS.astype(float), curve(COSTS, *truth)[None], 400)
    assert oca == pytest.approx(mean_height(*truth, 400), abs=2e-2) == quad(fit.at, 0, 400)[0] / 400


def test_both_fits_agree_with_plain_least_squares_on_noise():
    random = np.random.default_rng(0)
    rows = curve(COSTS, 85, 200, 60) + random.normal(0, 1.5, (10, len(COSTS)))
    quick = fitting.ocas(COSTS.astype(float), rows, 400)
    for row, oca in zip(rows, quick, strict=True):
        wanted = mean_height(*curve_fit(curve, COSTS, row, (80, 100, 10))[0], 400)
        assert mean_height(*fitting.fit(COSTS, row)[:3], 400) == pytest.approx(wanted, abs=1e-3)
        assert oca == pytest.approx(wanted, abs=0.02)


def test_oper_matches_the_closed_form_up_to_the_least_total():
    a, b = (90, 150, 50), (85, 400, 100)
    arms = {"a": [run(COSTS, curve(COSTS, *a))], "b": [run(COSTS[:21], curve(COSTS[:21], *b))], "idle": [[]]}
    for limits, end in ((None, 1000), ({"seconds": 300}, 300), ({"seconds": 5000}, 1000)):
        analysis, ours, theirs = Analysis(arms, limits), mean_height(*a, end), mean_height(*b, end)
        found = analysis.oper("a", "b", "seconds")
        assert analysis.limits == {"seconds": end}
        assert found.value == pytest.approx(100 * (ours - theirs) / (100 - theirs), abs=5e-2)
        assert found.low is found.high is None, "one run cannot show the luck of its draw"


@pytest.mark.parametrize(
    ("costs", "accuracies", "cause"),
    [
        ([], [], "there are 0"),
        ([0, 10, 10], [50, 60, 61], "there are 2"),
        ([0, 10, 20, 30], [70, 70, 70, 70], "does not rise"),
        ([0, 10, 20, 30], [100, 100, 100, 100], "does not rise"),
        ([0, 10, 20, 30], [70, 60, 55, 52], "does not rise"),
    ],
)
def test_a_fit_that_fails_says_why_and_only_too_few_measurements_have_no_oper(costs, accuracies, cause):
    analysis = Analysis({"bad": [run(costs, accuracies)], "good": [run(COSTS, curve(COSTS, 85, 200, 60))]})
    assert cause in analysis.fit("bad", "seconds").failure
    assert (analysis.oper("bad", "good", "seconds") is None) == cause.startswith("there are")


def test_a_straight_line_gets_a_curve_that_stays_below_100():
    fit = fitting.fit(COSTS, 40 + COSTS / 200)
    assert fit.vm <= 100
    assert quad(fit.at, 0, 2000)[0] / 2000 == pytest.approx(45, abs=0.05)


@pytest.mark.parametrize("runs", [3, 5])
def test_intervals_mostly_hold_the_truth(runs):
    random, costs, held = np.random.default_rng(1), COSTS[::2], 0
    for _ in range(15):
        arm = [run(costs, curve(costs, 85, 200, 60) + random.normal(0, 1, len(costs))) for _ in range(runs)]
        found = Analysis({"a": arm}).oca("a", "seconds")
        held += found.low <= mean_height(85, 200, 60, 2000) <= found.high
        assert found.high - found.low < 3
    assert held >= 12


def test_a_smaller_test_set_gives_a_wider_interval():
    def width(sentences):
        hardness = np.random.default_rng(0).uniform(0, 100, sentences)
        points = [
            Point({"seconds": x}, Marks.from_rows([(h < curve(x, 85, 200, 60), 1, 0, 0) for h in hardness]))
            for x in range(0, 2000, 200)
        ]
        found = Analysis({"a": [points, points]}).oca("a", "seconds")
        return found.high - found.low

    assert width(40) > 3 * width(2000)

"""Intervals against SciPy's, and how often they are wrong where the truth is known."""

import numpy as np
import pytest
from scipy import stats

from treegloss.evaluation.design import Design
from treegloss.evaluation.reports import curves, factors, inference
from treegloss.evaluation.reports.curves import Analysis, Point
from treegloss.evaluation.reports.inference import Estimate
from treegloss.evaluation.simulation.marks import BLOCKS, Marks


def units(values, first=0):
    return {number: np.array([value]) for number, value in enumerate(values, first)}


def test_without_a_test_set_the_intervals_are_students_and_welchs():
    a, b = np.random.default_rng(0).normal(size=(2, 7)) * [[1], [3]]
    for found, wanted in (
        (inference.difference(units(a), units(b)), stats.ttest_rel(a, b).confidence_interval()),
        (inference.difference(units(a), units(b), 5), stats.ttest_rel(a, b).confidence_interval(0.99)),
        (
            inference.difference(units(a), units(b[:4], 9)),
            stats.ttest_ind(a, b[:4], equal_var=False).confidence_interval(),
        ),
    ):
        assert (found.low, found.high) == pytest.approx(wanted)
    assert inference.difference(units([3]), units([1])) == Estimate(2)
    assert inference.difference(units([3]), {}) is None


def test_the_smallest_effect_is_found_four_times_in_five():
    draws = np.random.default_rng(0).normal(inference.detectable(2, [8]), 2, (4000, 8))
    assert np.mean(stats.ttest_1samp(draws, 0, axis=1).pvalue < 0.05) == pytest.approx(0.8, abs=0.03)


def compared(random, rounds, people, saved=0.0):
    """Two conditions. A batch's luck lasts, and each suits the blocks of one test set in its own way."""
    suits, arms = random.normal(0, 1, (2, BLOCKS)) + random.normal(0, 5, BLOCKS), {}
    for person in range(people):
        seed, pace = random.normal(10, 2), random.lognormal(0, 0.4)
        for condition in (0, 1):
            known = seed + np.r_[0, random.gamma(8, 10 / 8, rounds).cumsum()]
            right = (
                90 * (known / (known + 30))[:, None]
                + suits[condition]
                + random.normal(10, 1, (rounds + 1, BLOCKS))
            )
            seconds = pace * np.r_[0, random.gamma(20, 1, rounds).cumsum()] * (1 - saved * condition)
            counts = np.broadcast_to(
                np.stack([100 * right, 0 * right + 10_000], 1)[:, None], (rounds + 1, 2, 2, BLOCKS)
            )
            arms[f"{person} {condition}"] = [
                [Point({"s": x}, Marks(y)) for x, y in zip(seconds, counts, strict=True)]
            ]
    analysis = Analysis(arms, owners={arm: arm.split()[0] for arm in arms})
    return curves.oper(*({p: analysis.heights(f"{p} {c}", "s")[0] for p in range(people)} for c in (1, 0)))


@pytest.mark.slow
@pytest.mark.parametrize(("rounds", "people"), [(2, 2), (10, 2), (56, 2)])
def test_identical_conditions_seldom_differ_and_a_planted_effect_is_found(rounds, people):
    random = np.random.default_rng(rounds)
    assert sum(compared(random, rounds, people).sign != 0 for _ in range(200)) <= 14
    assert sum(compared(random, rounds, 8, saved=0.7).sign == 1 for _ in range(5)) >= 4


def test_a_straggler_changes_nobody_elses_figures():
    def run(rounds):
        return [
            [
                Point({"s": 10.0 * n}, Marks.from_rows([(90 * n // (n + 2), 100, 0, 0)]))
                for n in range(rounds + 1)
            ]
        ]

    alone = Analysis({"A x": run(9), "A y": run(8)})
    beside = Analysis(
        {"A x": run(9), "A y": run(8), "B x": run(1)}, owners={"A x": "A", "A y": "A", "B x": "B"}
    )
    assert (beside.limit("A x", "s"), beside.oca("A x", "s"), beside.oca("B x", "s")) == (
        80,
        alone.oca("A x", "s"),
        None,
    )


def test_a_block_may_have_brackets_under_one_model_and_none_under_another():
    def run(gain):
        rows = ([(n + gain, 9, 0, 0), (n, 7, 0, 0), (0, n % 2, 0, 0)] for n in range(4))
        return [Point({"s": float(n)}, Marks.from_rows(marked)) for n, marked in enumerate(rows)]

    found = Analysis({"x": [run(2), run(3)], "y": [run(0), run(0)]}).oper("x", "y", "s")
    assert found.low < 0 < found.value < found.high


@pytest.mark.parametrize("between", [[], ["suggestions"]])
def test_each_factor_gets_a_sentence_and_too_little_data_no_verdict(between):
    design, random = Design(selections=["random", "novelty"], between=between), np.random.default_rng(0)

    def answers(people):
        arms = [(str(n), condition) for n in range(people) for condition in design.conditions(n)]
        times = {arm: np.log([random.normal(6 if arm[1].suggestions else 10, 0.05)]) for arm in arms}
        level = {
            arm: np.array([80.0 + int(arm[0]) // 2 % 2 * (-1) ** (arm[1].selection == "random")])
            for arm in arms
        }
        return list(factors.answers(design, times, level, level))

    time, accuracy, selection = answers(4)
    assert [one.effects[0].verdict for one in (time, accuracy, selection)] == ["lower", "unclear", "unclear"]
    assert time.effects[0].estimate.value == pytest.approx(-40, abs=1)
    assert (
        "% less time, across 4 participants" in time.sentence and "no clear difference" in selection.sentence
    )
    assert all(one.sentence.startswith("There is too little data") and not one.svg for one in answers(1))

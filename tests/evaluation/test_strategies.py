"""The table of strategies, and the cost model."""

from collections import Counter

import numpy as np
import pytest

from treegloss.evaluation.selection import costs, strategies
from treegloss.evaluation.selection.costs import Annotator, CostModel
from treegloss.evaluation.selection.strategies import STRATEGIES, Assessment, Pool


def chosen(name, assessments, count=1, **more):
    found = strategies.choose(
        name, Pool.from_assessments(assessments), count, np.random.default_rng(0), **more
    )
    return [place for place, _ in found]


def having(keys, seen=0):
    return Assessment(len(keys), 1, 1, dict.fromkeys(keys, seen))


@pytest.mark.parametrize("name", STRATEGIES)
def test_every_strategy_hands_out_each_sentence_once(name):
    pool = [Assessment(n % 4, n % 3, n % 5, {n % 2: 0}) for n in range(12)]
    assert sorted(chosen(name, pool, 99)) == list(range(12))
    assert chosen(name, []) == []


def test_a_pool_is_random_except_in_reading_order():
    random = np.random.default_rng(0)
    assert strategies.sample("sequential", 5000, random).tolist() == list(range(1000))
    assert len(strategies.sample("uncertainty", 5000, random, 0)) == 5000
    pool = strategies.sample("uncertainty-pool", 5000, random, 0)
    assert (len(set(pool)), pool.max() > 4900) == (1000, True)


def test_novelty_passes_over_outliers_what_is_known_and_near_duplicates():
    outlier, known = having([90, 91, 92]), [having([70, 71, 72], seen=9)] * 5
    twins, others = [having([1, 2, 3]), having([1, 2, 3]), having([1, 2, 3, 4])], [having([5, 6, 7])] * 2
    pool = [outlier, *known, *twins, *others]
    assert chosen("novelty", pool, 2) == [6, 9]
    assert chosen("novelty", pool, 99)[-1] == 0
    assert chosen("novelty", pool, under_way=[[1, 2, 3]]) == [9]


def test_a_batch_by_novelty_is_that_of_brute_force():
    random = np.random.default_rng(2)
    pool = Pool.from_assessments(
        [
            Assessment(random.uniform(3, 9), 1, 1, {k: k % 3 for k in random.integers(0, 60, 6).tolist()})
            for _ in range(40)
        ]
    )
    had, wanted = Counter(), []
    for _ in range(15):
        scores = {
            n: sum(value * strategies.REPEATED ** had[key] for key, value in worths.items()) / pool.size[n]
            for n, worths in enumerate(pool.worths)
            if n not in wanted
        }
        wanted.append(max(scores, key=scores.get))
        had.update(pool.worths[wanted[-1]].keys())
    assert [place for place, _ in strategies.choose("novelty", pool, 15, random)] == wanted


def test_the_best_buy_depends_on_the_annotator():
    pool = [Assessment(3, 3, 1, {}), Assessment(30, 12, 0.4, {})]
    assert chosen("cost", pool, annotator=Annotator(CostModel(30, 0.1, 1))) == [1]
    assert chosen("cost", pool, annotator=Annotator(CostModel(1, 3, 1))) == [0]


def test_adaptive_eases_off_with_the_lag():
    pool = [Assessment(5, n, n, {}) for n in range(101)]
    found = [chosen("adaptive", pool, annotator=Annotator(lag=lag))[0] for lag in (0, 0.5, 1)]
    assert found == [100, 57, 15]


def test_the_cost_model_recovers_known_times_despite_an_interruption():
    random, truth = np.random.default_rng(0), CostModel(10, 0.5, 6)
    sizes, bits = random.integers(2, 40, 200), random.uniform(0, 20, 200)
    seconds = truth.seconds(sizes, bits) * random.normal(1, 0.1, 200)
    seconds[0] = 5000
    found = CostModel.fit(sizes, bits, seconds)
    assert found.seconds(sizes, bits) == pytest.approx(truth.seconds(sizes, bits), rel=0.25)
    assert CostModel.fit([], [], [], truth) == truth
    assert CostModel.fit([10], [5], [90], truth) == pytest.approx([2 * x for x in truth])


def test_only_falling_behind_others_is_a_lag():
    assert costs.lag(9.0, [], 10.0, []) == costs.lag(0.5, [1.0], 99.0, [90.0]) == 0
    assert costs.lag(3.0, [1.0, 1.2], None, []) == 1
    assert costs.lag(None, [1.0], 81.0, [90.0]) == 0.5

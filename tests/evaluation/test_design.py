"""Conditions and their order."""

from collections import Counter
from itertools import pairwise, permutations

import pytest

from treegloss.evaluation.design import PAPER, Design, balanced_square


def test_the_papers_design():
    design = Design(**PAPER)
    names = [condition.name for condition in design.conditions()]
    assert names == ["seq-ns", "rand-ns", "unc-ns", "seq-ds", "rand-ds", "unc-ds"]
    assert (design.rounds, design.batch_size, design.batches) == (56, 10, 336)


def test_aids_are_crossed_only_with_suggestions():
    both = [True, False]
    design = Design(selections=["random"], suggestions=both, navigation=both, reprediction=both)
    assert {condition.name: condition[2:5] for condition in design.conditions()} == {
        "rand-ns": (False, False, False),
        "rand-ds": (True, True, True),
        "rand-ds-norep": (True, True, False),
        "rand-ds-nonav": (True, False, True),
        "rand-ds-nonav-norep": (True, False, False),
    }


@pytest.mark.parametrize("size", range(2, 12))
def test_places_and_successions_are_balanced(size):
    rows = balanced_square(size)
    assert all(sorted(row) == list(range(size)) for row in rows)
    places = Counter(place for row in rows for place in enumerate(row))
    successions = Counter(pair for row in rows for pair in pairwise(row))
    assert len(places) == size**2 and len(set(places.values())) == 1
    assert set(successions) == set(permutations(range(size), 2)) and len(set(successions.values())) == 1


@pytest.mark.parametrize("order", ["counterbalanced", "random", "fixed"])
def test_each_round_has_each_condition_once(order):
    design = Design(order=order, rounds=4)
    steps = [[design.step(participant, done) for done in range(design.batches)] for participant in (0, 1)]
    wanted = {(round, condition) for round in (1, 2, 3, 4) for condition in design.conditions()}
    assert set(steps[0]) == set(steps[1]) == wanted
    assert [round for round, _ in steps[0]] == sorted(round for round, _ in wanted)
    assert (steps[0] == steps[1]) == (order == "fixed")

"""Which sentences each condition can get."""

from collections import Counter

import pytest

from treegloss.evaluation.allotment import Allotment, needed
from treegloss.evaluation.design import Design


@pytest.mark.parametrize("selections", [["sequential"], ["random"], ["sequential", "random", "uncertainty"]])
@pytest.mark.parametrize("spare", [0, 57])
def test_separate_material_repeats_only_the_overlap_and_never_in_one_round(selections, spare):
    design = Design(selections=selections, material="separate", rounds=6, overlap=20, practice=3)
    size, seeds = needed(design, True) + spare, set()
    for participant in range(3):
        allotted, names = (
            Allotment(design, participant, [True] * size, True),
            [c.name for c in design.conditions()],
        )
        own = [number for name in names for number in allotted.own[name].tolist()]
        rounds = [[n for name in names for n in allotted.fixed(name, round)] for round in range(2, 8)]
        common = Counter(number for given in rounds for number in given)
        assert list(common.values()) == [len(names)] * 12 and all(
            len({*given}) == len(given) for given in rounds
        )
        assert len({*own, *common, *allotted.seed}) == len(own) + 12 + len(allotted.seed)
        assert all(
            len(allotted.own[name]) >= 3 + 60 - 12 == 48 + len(allotted.fixed(name, 1)) for name in names
        )
        seeds.add(tuple(allotted.seed))
    assert sorted(map(len, seeds)) == [0, 10, 10]


def test_shared_material_is_read_from_different_places_and_a_stored_design_from_the_start():
    def starts(material):
        allotted = Allotment(Design(selections=["sequential"], material=material), 0, [True] * 1200, True)
        return sorted(own[0] for own in allotted.own.values())

    assert (starts("shared"), starts("")) == ([0, 600], [0, 0])


def test_groups_get_their_own_conditions_in_a_balanced_order():
    design = Design(selections=["random", "novelty"], between=["selection"], rounds=1)
    firsts = [design.step(participant, 0)[1].name for participant in range(40)]
    assert (sorted(firsts[:4]), design.batches) == (["novelty-ds", "novelty-ns", "rand-ds", "rand-ns"], 2)
    assert len(set(firsts[::4])) == 2, "a place in the list does not decide the group"

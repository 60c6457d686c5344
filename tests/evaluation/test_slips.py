from collections import Counter
from math import prod
from random import Random

import pytest
from tests.support.drafts import built

from treegloss.evaluation import slips
from treegloss.trees.searching import excerpt, occurrences


def clause(number, category="NP", function="su"):
    words = f"a{number}/D/det b{number}/N/hd c{number}/V/hd in/P/hd d{number}/N/obj"
    return built(words, ("S", range(5)), (f"{function}:{category}", [0, 1]), ("mod:PP", [3, 4]))


def test_a_label_that_does_not_suit_its_surroundings_is_found_whatever_the_words():
    judged = {1: clause(1), 2: clause(2, "PP"), 3: clause(3, function="det")}
    found = slips.unsuited(judged.items(), map(clause, range(4, 60)))
    assert {key: min(labels)[1:] for key, labels in found.items()} == {
        2: ("n2", "a2 b2: PP, where the corpus suggests NP"),
        3: ("n2", "The function of a3 b3: det, where the corpus suggests su"),
    }
    assert slips.unsuited([(1, built("one"))], []) == {}


def test_each_label_is_judged_as_by_counting_all_the_others(monkeypatch):
    random, tally = Random(0), slips._Tally()
    uses = [
        slips.Use("", random.choice("ABC"), "", "", [(q, random.randrange(9)) for q in "xyz"[: 1 + n % 3]])
        for n in range(60)
    ]
    for use in uses:
        tally.add(use)
    prior = Counter(use.label for use in uses)
    monkeypatch.setattr(slips, "_CELLS", 40)
    for use, (probability, _) in zip(uses[:50], tally.judge(50), strict=True):
        seen = [(other.label, clue) for other in uses if other is not use for clue in other.clues]

        def evidence(label, clue, seen=seen):
            anywhere = [one for _, one in seen if one[0] == clue[0]]
            here = [one for name, one in seen if one[0] == clue[0] and name == label]
            usual, kinds = (anywhere.count(clue) or 1) / len(anywhere), len(set(here)) or 1
            return (here.count(clue) + kinds * usual) / (len(here) + kinds) / usual

        weight = len(use.clues) ** -slips.OVERLAP
        fits = {label: prod(evidence(label, clue) for clue in use.clues) ** weight for label in prior}
        slip = slips.SLIP_RATE * sum(fits[label] * times / len(uses) for label, times in prior.items())
        assert probability == pytest.approx(1 - slip / (slip + (1 - slips.SLIP_RATE) * fits[use.label]), 1e-4)


def test_an_excerpt_has_the_phrase_alone():
    assert excerpt(clause(1), "n3").canonical() == built("in/P/hd d1/N/obj", ("PP", [0, 1])).canonical()
    assert excerpt(clause(1), "t2") == built("b1/N c1/V in/P")


def test_a_phrase_does_not_vary_from_the_one_around_it_that_only_adds_punctuation():
    tree = built("is it ?", ("CP", [0, 1, 2]), ("IP", [0, 1]))
    assert [one.refs for one in occurrences(tree) if one.words == "is it"] == [("n1",)]

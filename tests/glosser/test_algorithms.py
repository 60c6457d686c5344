"""The alignment, the search and the scorer, against slow references."""

import random
from functools import cache
from itertools import combinations_with_replacement, pairwise
from math import log

import numpy as np
import pytest
from tests.support.glossed import demo_sentences

from treegloss.glosser import Glosser, morphology
from treegloss.glosser.alignment import align
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.kernels import GIVEN
from treegloss.glosser.morphology import END, NEW, START, Morphology
from treegloss.glosser.scorer import Design, Options, Question, Scorer, hashed
from treegloss.glosser.wordlist import NO_LIST


@cache
def distance(a, b):
    if not a or not b:
        return 2 * len(a + b)
    return min(distance(a[1:], b) + 2, distance(a, b[1:]) + 2, distance(a[1:], b[1:]) + 3 * (a[0] != b[0]))


def test_alignment_is_the_cheapest_of_all_cuts():
    dice = random.Random(0)
    for _ in range(300):
        word, *forms = ("".join(dice.choices("abc", k=dice.randint(1, n))) for n in (6, 3, 3, 2))
        pieces = align(word, forms)
        every = combinations_with_replacement(range(len(word) + 1), 2)
        cheapest = min(sum(map(distance, (word[:i], word[i:j], word[j:]), forms)) for i, j in every)
        assert ("".join(pieces), sum(map(distance, pieces, forms))) == (word, cheapest)


def test_a_wide_search_finds_the_best_of_all_paths(monkeypatch):
    for name in ("_BEAM", "_MARGIN", "_NEW_STEMS"):
        monkeypatch.setattr(morphology, name, 10_000)
    model = Morphology()
    for segmentation in ("ab-c", "ab-ca", "a-bc-a", "cab", "b-a"):
        model.count(segmentation.replace("-", ""), segmentation, 1)

    def best(word, at, last):
        if at == len(word):
            return model._transition(last, END)
        begin, reach, end = model._spellings(word)
        scores = [-np.inf]
        for stop in range(at + 1, len(word) + 1):
            edges = [
                (unit, score) for to, unit, _, score in model._lattice(word, NO_LIST, 1)[at] if to == stop
            ]
            edges += [(NEW, begin[at] + reach[stop - 1] - reach[at] + end[stop - 1])] * (stop - at > 1)
            scores += [
                model._transition(last, unit) + score + best(word, stop, unit) for unit, score in edges
            ]
        return max(scores)

    dice = random.Random(0)
    for _ in range(30):
        word = "".join(dice.choices("abcd", k=dice.randint(2, 6)))
        assert model.search(word, 1)[0].score == pytest.approx(best(word, 0, START))


def test_counts_in_context_equal_a_recount():
    glosser = Glosser.train(dict(enumerate(demo_sentences())))
    tagger, examples = (
        glosser.taggers["gloss"],
        [TrainingExample.from_sentence(sentence) for sentence in demo_sentences()],
    )
    pairs = [
        pair for example in examples for pair in zip(example.forms, example.labels["gloss"], strict=True)
    ]
    for example in examples[:10]:
        question = tagger.question(example, (), example.labels["gloss"], False)
        dense = tagger.scorer.exercise(question, example.labels["gloss"]).dense
        for form, (first, last) in zip(example.forms, pairwise(question.bounds), strict=True):
            seen = [gloss for other, gloss in pairs if other == form]
            shares = [seen.count(name) / (len(seen) + 0.5) for name in question.names[first:last]]
            assert dense[first:last, GIVEN + 3 + 3 * 5] == pytest.approx(
                shares
            )  # The sixth context is the form.


def choice(rows):
    options = Options()
    for name, row in zip("ab", rows, strict=False):
        options.add(name, (hashed(name), 0), list(row))
    options.close((0, 0), list(rows[2]))
    return Question(np.zeros((1, 1), np.int64), options)


def test_a_step_follows_the_numerical_gradient():
    scorer = Scorer(Design([()], hidden=4, rates=(0.0, 1.0)))
    question = choice(np.random.default_rng(0).normal(size=(3, GIVEN)))
    start = scorer.network[0].copy()

    def loss(weights):
        scorer.network[0] = weights
        return -log(dict(scorer.rank(question, [""])[0])["b"])

    direction = np.random.default_rng(1).normal(size=start.shape) * 1e-4
    numerical = (loss(start + direction) - loss(start - direction)) / 2
    scorer.network[0], scorer.network[1] = start, 1e4
    scorer.practise(scorer.exercise(question, ["b"]), np.random.default_rng(0))
    assert np.sum((start - scorer.network[0]) * 100 * direction) == pytest.approx(numerical, rel=0.02)


def test_probabilities_come_near_the_true_shares():
    scorer, dice = Scorer(Design([()], rates=(0.3, 0.0))), np.random.default_rng(0)
    question = choice(np.zeros((3, GIVEN)))
    for answer in dice.choice(["a", "b", "unlisted"], 1500, p=[0.6, 0.3, 0.1]):
        scorer.calibrate(question, [answer])
        scorer.practise(scorer.exercise(question, [answer]), dice)
    assert dict(scorer.rank(question, [""])[0]) == pytest.approx({"a": 0.6, "b": 0.3}, abs=0.05)

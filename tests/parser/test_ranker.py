"""The ranker, against a model that spells out its features."""

from collections import defaultdict
from math import exp, sqrt
from random import Random

import pytest

from treegloss.numerics.ranker import Question, Ranker, Templates


def test_the_ranker_learns_what_a_plain_log_linear_model_does():
    ranker, random = Ranker(Templates("a b", "c", "c * + a", "part+b"), None, bits=20), Random(0)
    weights, squares = defaultdict(float), defaultdict(float)
    for _ in range(40):
        a, b = random.choices(["x", "é", ""], k=2)
        options = [
            random.choices(["p", "q", "𐀀"], k=random.randint(1, 4)) for _ in range(random.randint(1, 3))
        ]
        features = [[(0, c), (1, c, a), *((2, part, b) for part in parts)] for c, *parts in options]
        priors, right = [random.random() for _ in options], [random.random() < 0.4 for _ in options]
        odds = [
            exp(prior + sum(weights[f] for f in own)) for prior, own in zip(priors, features, strict=True)
        ]
        shares = [one / (1 + sum(odds)) for one in odds]
        question = Question(f"{a}\t{b}", ["\t".join(option) for option in options], priors)
        assert ranker.probabilities([question, question]) == 2 * [pytest.approx(shares, abs=1e-3)]
        ranker.learn([(question, right)], 1, 0.5)
        good = sum(share for share, is_right in zip(shares, right, strict=True) if is_right)
        for share, is_right, own in zip(shares, right, features, strict=True):
            gradient = share - (share / good if is_right else 0)
            for feature in own:
                squares[feature] += gradient**2
                weights[feature] -= 0.5 * gradient / sqrt(1 + squares[feature])

from itertools import combinations, pairwise
from random import Random

import numpy as np
import pytest
from autograd import grad
from pytest import approx
from scipy.special import expit
from tests.support.small_trees import brackets

from treegloss.parser import Parser
from treegloss.parser.neural import spans
from treegloss.parser.neural.examples import IS_WORD, LABEL, PARENT, TAG, Exchange, TrainingExample, batch
from treegloss.parser.neural.layers import pair_scores, relu, rows_sum
from treegloss.parser.neural.lstm import bilstm
from treegloss.trees.comparison.scoring import score

STARTS = np.array([0, 5, 9, 12, 15, 16])


def floats(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def test_the_lstm_equals_the_textbook_one():
    gates, recurrent = floats(0, 16, 32), 0.5 * floats(1, 2, 4, 16)
    wanted = np.zeros((16, 2, 4))
    for start, end in pairwise(STARTS):
        for way in 0, 1:
            hidden = cell = np.zeros(4)
            for token in range(start, end)[:: -1 if way else 1]:
                i, f, o, g = (gates[token].reshape(2, -1)[way] + hidden @ recurrent[way]).reshape(4, 4)
                cell = expit(f) * cell + expit(i) * np.tanh(g)
                hidden = wanted[token, way] = expit(o) * np.tanh(cell)
    assert bilstm(gates, recurrent, STARTS, {}) == approx(wanted.reshape(16, 8), abs=1e-3)


PAIRS = np.array([[0, 1, 0], [0, 2, 1], [2, 1, 1], [1, 1, 0]])
LAYERS = {
    "lstm": (lambda a, b: bilstm(a + np.float32(0), b, STARTS, {}), (16, 32), (2, 4, 16)),
    "pairs": (lambda a, b: pair_scores(a, b, PAIRS, 3, {}), (3, 16), (5, 4)),
    "rows": (lambda a, b: relu(rows_sum(a, PAIRS - 1) + b, np.float32(2)), (3, 4), (4, 4)),
}


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("argument", [0, 1])
def test_gradients_match_finite_differences(name, argument):
    layer, *shapes = LAYERS[name]
    inputs = [0.7 * floats(seed, *shape) for seed, shape in enumerate(shapes)]
    probe = floats(9, *layer(*inputs).shape)

    def loss(x):
        return (layer(*inputs[:argument], x, *inputs[argument + 1 :]) * probe).sum()

    x = inputs[argument]
    for seed in range(3):
        step = np.float32(1e-3) * floats(20 + seed, *x.shape)
        assert (grad(loss)(x) * step).sum() == approx(
            (loss(x + step) - loss(x - step)) / 2, rel=0.03, abs=2e-5
        )


def discontinuous_scores(charts):
    """Every set of two or three stretches, by its padded bounds."""
    found = {}
    for size in 4, 6:
        channels = [spans.FIRST, spans.GAP, *([spans.MIDDLE, spans.GAP] if size == 6 else []), spans.LAST]
        for bounds in combinations(range(charts.shape[1]), size):
            parts = sum(charts[channel, *bounds[i : i + 2]] for i, channel in enumerate(channels))
            found[(*bounds, 0, 0)[:6]] = parts + charts[spans.HULL, bounds[0], bounds[-1]]
    return found


def test_the_span_gradient_is_that_of_the_enumerated_loss():
    n, true = 7, np.array([[0, 7, 0, 0, 0, 0], [0, 1, 3, 5, 0, 0], [0, 2, 3, 5, 6, 7]])
    scores = floats(0, n * (n + 1) // 2, spans.CHANNELS) + np.float32(1)

    def loss(scores):
        charts = spans.as_charts(scores, n)
        discontinuous = discontinuous_scores(charts)
        whole = np.logaddexp(0, charts[spans.WHOLE]).sum() - charts[spans.WHOLE, 0, 7]
        return (
            whole
            + 3 * np.log1p(np.exp(list(discontinuous.values())).sum())
            - sum(discontinuous[tuple(b)] for b in true[1:])
        )

    gradient = spans.span_gradient(scores, np.array([0, n]), true, np.array([0, 3]))
    for seed in range(1, 4):
        step = np.float32(0.01) * floats(seed, *scores.shape)
        assert (gradient * step).sum() == approx((loss(scores + step) - loss(scores - step)) / 2, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_discontinuous_spans_are_those_of_an_enumeration(seed):
    charts = spans.as_charts(2 * floats(seed, 21, spans.CHANNELS), 6)
    wanted = sorted(discontinuous_scores(charts).items(), key=lambda pair: -pair[1])[:3]
    bounds, scores = spans.best_discontinuous(charts, -30.0, 3)
    assert list(map(tuple, bounds)) == [found for found, _ in wanted]
    assert scores == approx([value for _, value in wanted])


def test_exchanged_subtrees_make_new_trees_from_known_parts(trained, demo_trees):
    parser, random = trained("guided"), np.random.default_rng(0)
    examples = [
        TrainingExample(*parts[:2]) for parts in parser._networks["built-in"].rehearsal._kept.values()
    ]
    ranks = parser.grammar.ranks

    def arcs(some):
        found = batch(some, ranks)
        return {
            (own >> 1, parent >> 1, f)
            for (own, parent), f in zip(found.arcs[:, 3:5], found.functions, strict=True)
        }

    exchange = Exchange(examples, ranks)
    varied = [exchange.vary(exchange.vary(example, random), random) for example in examples]
    assert arcs(varied) <= arcs(examples)
    assert (
        sum(len(a.tokens) != len(b.tokens) for a, b in zip(varied, examples, strict=True)) > len(examples) / 3
    )
    for tokens, elements in varied:
        n = tokens[:, IS_WORD].sum()
        assert (elements[:n, LABEL] == tokens[tokens[:, IS_WORD] > 0, TAG]).all()
        assert (elements[n + 1 :, PARENT] < np.arange(n + 1, len(elements))).all()
        assert set(elements[:, PARENT]) == {-1, *range(n, len(elements))}


def test_training_reports_progress_and_can_be_stopped(trained, unseen_trees):
    def stop(stage, done):
        assert stage == "Training the built-in network" and 0 <= done <= 1
        raise InterruptedError

    parser = trained("plain")
    before = parser.parse(unseen_trees[0].words).nbest(5)
    with pytest.raises(InterruptedError):
        parser.train_guide(stop)
    assert parser.networks == ()
    assert parser.parse(unseen_trees[0].words).nbest(5) == before


def test_an_encoding_is_used_where_there_is_one_that_fits(demo_trees):
    """These encodings give the tags away, and the words are made meaningless."""
    random, tags = Random(0), sorted({token.pos for tree in demo_trees for token in tree.tokens})
    trees = [
        tree._replace(tokens=tuple(t._replace(form=str(random.random())) for t in tree.tokens if t.parent))
        for tree in demo_trees[::2]
    ]
    encodings = [
        np.array([[t.pos == tag for tag in tags] for t in tree.tokens], np.float16) for tree in trees
    ]
    parser = Parser.train(dict(enumerate(trees[:60])))
    parser.train_guide(encodings=dict(enumerate(encodings)))
    parser.learn(60, trees[60], encodings[60])
    assert parser.networks == ("encoder",)
    found = [parser.parse(t.words, encoding=e).tree for t, e in zip(trees[61:], encodings[61:], strict=True)]
    without = [parser.parse(tree.words).tree for tree in trees[61:]]
    assert score(trees[61:], found)["pos"] > 85 > 60 > score(trees[61:], without)["pos"]
    stale = parser.parse(trees[61].words, encoding=encodings[61][1:]).tree
    assert brackets(stale) == brackets(without[0])

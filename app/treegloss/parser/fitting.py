"""Fit the mixing weights, the threshold and the calibration on sentences that the model has not learned.

Each is drawn toward its default, so that a handful of sentences cannot do much harm.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from treegloss.numerics.kernels import Array
from treegloss.parser import calibration
from treegloss.parser.assembly import Assembler
from treegloss.parser.chart.forest import OPTION
from treegloss.parser.chart.locks import widened
from treegloss.parser.chart.options import (
    CATEGORY,
    LABEL,
    MAX_STRETCHES,
    UNIT,
    SpanScores,
    bounds_of,
    mask_of,
)
from treegloss.parser.completion.functions import FunctionTagger, contexts_of
from treegloss.parser.grammar.outline import Outline, outline, stretches
from treegloss.parser.inference import Mixing
from treegloss.parser.neural.span_scores import Temperatures
from treegloss.parser.ratings import categories_over, node_odds
from treegloss.trees.tree import Tree

WITH_NETWORK = Mixing(fragments=0.4, coherence=0.2, functions=0.5, network_functions=0.3)


class Trial:
    """A parsed sentence beside its true tree."""

    def __init__(self, assembler: Assembler, tree: Tree) -> None:
        self.assembler, self.inference, self.tree = assembler, assembler.inference, tree
        del self.inference.expansion  # Hundreds of trials are held at once, and this is most of each.
        labels = assembler.sentence.labels
        self.gold = outline(tree, labels, assembler.sentence.locks.content)
        chains = {mask: labels.chains.names[chain] for mask, chain in self.gold.constituents}
        self.nodes = sum(map(len, chains.values()))
        self.categories = np.zeros((len(self.inference.options.units), len(labels.categories)), np.bool_)
        for row, bounds in zip(self.categories, self.inference.options.bounds.tolist(), strict=True):
            row[list(chains.get(mask_of(bounds), ()))] = True
        # Only what the forest has can be weighed.
        self._nodes, self._tags = (
            np.flatnonzero(p) for p in (self.inference.categories, self.inference.tags)
        )
        is_tag = self.gold.tags[self.gold.content, None] == np.arange(self.inference.tags.shape[1])
        is_node = self.categories[:, : self.inference.categories.shape[1]]
        self.truth = np.concatenate([is_node.ravel()[self._nodes], is_tag.ravel()[self._tags]])

    def posteriors(self, mixing: Mixing) -> Array:
        """The posteriors of the nodes and tags that ``truth`` judges."""
        self.inference.weigh(mixing)
        return np.concatenate(
            [self.inference.categories.ravel()[self._nodes], self.inference.tags.ravel()[self._tags]]
        )


def outcomes(assembler: Assembler, tree: Tree) -> Array:
    """The outcomes of the suggested nodes, as ``calibration`` takes them, given the true tree."""
    inference, labels, spans = assembler.inference, assembler.sentence.labels, tree.spans()
    true = {(assembler.sentence.locks.mask(spans[node.id]), node.category) for node in tree.nodes}
    best = inference.best()
    options = inference.options.table[inference.forest.edges[best[best >= 0], OPTION]]
    pairs = options[options[:, CATEGORY] > 0][:, [UNIT, LABEL]].tolist()
    nodes = [(unit, category) for unit, chain in pairs for category in labels.chains.names[chain]]
    units, categories = np.array(nodes, np.int64).reshape(-1, 2).T
    masks = list(map(mask_of, inference.options.bounds[units].tolist()))
    posterior, guessed, present = categories_over(assembler, masks, len(labels.categories))
    chosen = np.arange(len(nodes)), categories
    right = [(mask, labels.categories.names[c]) in true for mask, c in zip(masks, categories, strict=True)]
    return np.column_stack([posterior[chosen], node_odds(present, guessed[chosen]), right])


class _Functions(NamedTuple):
    classifier: Array
    network: Array
    truth: Array


def fit_temperatures(scored: Iterable[tuple[SpanScores, Outline]]) -> Temperatures:
    """The temperatures that fit span scores at temperature 1, each with its true tree."""
    whole, discontinuous, tags, chains = [], [], [], []
    for span_scores, gold in scored:
        true = {mask: chain for mask, chain in gold.constituents if len(stretches(mask)) <= MAX_STRETCHES}
        bounds, is_node = bounds_of(list(true)), np.zeros(span_scores.whole.shape, np.bool_)
        is_node[tuple(bounds[bounds[:, 2] == 0, :2].T)] = True
        is_span = np.isfinite(span_scores.whole)
        whole.append((span_scores.whole[is_span], is_node[is_span]))
        discontinuous.append(
            (
                span_scores.discontinuous_odds,
                np.array([mask_of(b) in true for b in span_scores.discontinuous.tolist()], bool),
            )
        )
        tags.append((span_scores.tags, gold.tags[gold.content]))
        chains.append((span_scores.chains(bounds), np.array(list(true.values()), int)))

    def logistic(pairs: list[tuple[Array, Array]]) -> list[float]:
        odds, truth = map(np.concatenate, zip(*pairs, strict=True))
        sign = np.where(truth, -1, 1)
        return _minimise(
            lambda w: np.logaddexp(0, sign * (w[0] * odds + w[1])).sum(), [0.6, 0], [0.15, 0.7], 40
        )

    def multinomial(pairs: list[tuple[Array, Array]]) -> list[float]:
        scores, truth = map(np.concatenate, zip(*pairs, strict=True))
        return _minimise(lambda w: _cross_entropy(w[0] * scores, truth), [0.6], [0.15], 15)

    fitted = Temperatures(
        *logistic(whole), *logistic(discontinuous), *multinomial(tags), *multinomial(chains)
    )
    return fitted._replace(
        **{name: max(getattr(fitted, name), 0.2) for name in ("whole", "discontinuous", "tags", "chains")}
    )


def fit_plain(trials: Sequence[Trial]) -> Mixing:
    structure = _fit_structure(trials, Mixing(fragments=0.6), spread=[0.2, 0.15])
    return _calibrate(trials, Mixing(*structure))[0]


def fit_with_network(trials: Sequence[Trial], tagger: FunctionTagger) -> tuple[Mixing, Array]:
    """The mixing for a network, and the outcomes under it. ``tagger`` has not learned the trials either."""
    structure = _fit_structure(trials, WITH_NETWORK, spread=[0.1, 0.1, 0.1, 0.1, 0.3, 0.3, 0.1])
    classifier, network, right = (
        np.concatenate(parts) for parts in zip(*(_functions(trial, tagger) for trial in trials), strict=True)
    )

    def function_loss(weights: Array) -> float:
        return _cross_entropy(weights[0] * classifier + weights[1] * network, right)

    functions = _minimise(
        function_loss, [WITH_NETWORK.functions, WITH_NETWORK.network_functions], spread=[0.2, 0.2], calls=25
    )
    return _calibrate(
        trials, Mixing(*structure)._replace(functions=functions[0], network_functions=functions[1])
    )


def _fit_structure(trials: Sequence[Trial], default: Mixing, spread: list[float]) -> list[float]:
    """The first weights of a mixing, one for each spread, that give the best posteriors of nodes and tags."""

    def loss(weights: Array) -> float:
        # The squared error cares less than the log loss about the few mistakes that nothing could avoid.
        return sum(np.square(trial.posteriors(Mixing(*weights)) - trial.truth).sum() for trial in trials)

    return _minimise(loss, default[: len(spread)], spread, calls=7 * len(spread))


def _calibrate(trials: Sequence[Trial], mixing: Mixing) -> tuple[Mixing, Array]:
    """Add a calibration, and a threshold of half the F1, which maximises it (Lipton et al. 2014)."""
    mixing = mixing._replace(coherence=WITH_NETWORK.coherence)
    for trial in trials:
        trial.inference.weigh(mixing)
    found = np.concatenate([np.zeros((0, 3)), *(outcomes(trial.assembler, trial.tree) for trial in trials)])
    f1 = 2 * found[:, 2].sum() / max(len(found) + sum(trial.nodes for trial in trials), 1)
    return Mixing(*mixing[:-3], *calibration.fit(found))._replace(threshold=max(f1 / 2, 0.3)), found


def _functions(trial: Trial, tagger: FunctionTagger) -> _Functions:
    labellers, width = trial.assembler.labellers, len(trial.assembler.sentence.labels.functions)
    rows = contexts_of(trial.gold, trial.gold.functions, labellers.ranks)
    _, scores = tagger.decode(rows._replace(given=np.full(len(rows.given), -1)), None, 1.0)
    prior = trial.assembler.span_scores.functions(rows.arcs, rows.starts)
    assert prior is not None
    return _Functions(widened(scores, width), widened(log_softmax(prior, axis=1), width), rows.given)


def _cross_entropy(scores: Array, truth: Array) -> float:
    return -log_softmax(scores, axis=1)[np.arange(len(truth)), truth].sum()


def _minimise(
    loss: Callable[[Array], float], default: Sequence[float], spread: Sequence[float], calls: int
) -> list[float]:
    """The weights of least loss, with a normal prior of this spread around the default."""
    centre, scale = np.array(default, float), np.array(spread)
    found = minimize(
        lambda z: loss(centre + scale * z) + z @ z,
        np.zeros(len(centre)),
        method="COBYLA",
        options={"maxiter": calls, "rhobeg": 0.7, "tol": 0.03},
    )
    return (centre + scale * found.x).tolist()

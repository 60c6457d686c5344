"""The span scores of a sentence with arcs: a weighted mean of the projector's and another span model's."""

from collections.abc import Callable, Container, Hashable, Sequence
from typing import Any

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.chart.locks import widened
from treegloss.parser.chart.options import SpanScores, bounds_of, mask_of
from treegloss.parser.given.dependencies import HEAD_FUNCTION, dependencies
from treegloss.parser.given.projector import CHAINS, FUNCTIONS, IMPLIED, TAGS, Projector
from treegloss.parser.grammar.labels import Labels
from treegloss.parser.inference import Mixing
from treegloss.parser.neural.span_scores import log_softmax
from treegloss.parser.sentence import Sentence

EQUAL = 0.5
"""The projector's share beside a network that reads the tiers too."""

_LIMIT = 8.0  # of either model's log odds and log probabilities, so that neither can forbid anything
_FEW_TREES = 15
_TANGLED = 7  # projections may lie around the same word, if none contains another
_NO_PROJECTION = -5.0  # the projector's log odds of any other span


def by_arcs(trees: int) -> Mixing:
    """The weights where none were fitted with arcs. The grammar counts for more as it learns more trees.

    With no tree at all, each node is a guess at what the project wants, and is rated as uncertain.
    """
    return Mixing(
        fragments=0.3 * trees / (trees + 50), span=1, chain=1, tag=1,
        threshold=0.4, coherence=0.2 + 10 / (trees + 10),
        functions=0.4, network_functions=0.8, slope=0.4, odds_slope=0.1, offset=0 if trees else -1,
    )  # fmt: skip


class ArcScores(SpanScores):
    """``trees`` is how many the other model has learned, if it reads no arcs.

    ``known`` are the project's labels. The implied labels that are on offer join those of the sentence.
    """

    def __init__(
        self,
        other: SpanScores,
        projector: Projector,
        sentence: Sentence,
        known: Labels,
        trees: int | None = None,
    ) -> None:
        self._other, self._projector = other, projector
        self._share = EQUAL if trees is None else projector.share(trees)
        self._labels, self._known, labels = sentence.labels, known, sentence.labels
        self._arcs = arcs = dependencies(
            sentence.given, tuple(sentence.forms), tuple(sentence.content.tolist())
        )

        def numbering(kind: int, name: str) -> Callable[[Any], int]:
            """A label that the project lacks is on offer if it has none, or has mostly kept such labels."""
            vocabulary = getattr(labels, name)
            if projector.kept[kind] > 0 or not len(known.tags if kind == TAGS else known.chains):
                return vocabulary.add
            return lambda label: vocabulary.numbers.get(label, -1)

        def numbered(names: Sequence[str], number: Callable[[Hashable], int]) -> dict[str, int]:
            return {name: number(name) for name in dict.fromkeys(names)}

        tag, chain = numbering(TAGS, "tags"), numbering(CHAINS, "chains")
        chains = numbered(arcs.categories, lambda name: chain((labels.categories.add(name),)))
        self._chains = np.array([chains[name] for name in arcs.categories])
        relations = ["", HEAD_FUNCTION, *(word.deprel for word in arcs.words)]
        self._functions = numbered(relations, numbering(FUNCTIONS, "functions"))
        implied = np.array(
            [tag(word.upos) if word.upos or not len(known.tags) else -1 for word in arcs.words]
        )
        tags = projector.label_shares(arcs.tag_features, implied, len(known.tags), len(labels.tags))
        super().__init__(self._mean(tags, other.tags))
        self._weigh_spans(len(sentence.content), trees)

    def _weigh_spans(self, n: int, trees: int | None) -> None:
        """Set the odds of the projections, and of the other spans that the other model proposes."""
        other, arcs = self._other, self._arcs
        share = EQUAL if trees is None else self._projector.share(trees, is_implied=False)
        whole = other.whole.clip(-_LIMIT, _LIMIT) if other.whole.size else np.full((n + 1, n + 1), -_LIMIT)
        split = dict(zip(map(mask_of, other.discontinuous.tolist()), other.discontinuous_odds, strict=True))
        masks = list(arcs.rows | split)
        bounds, count = bounds_of(masks), len(arcs.rows)
        is_whole = bounds[:, 2] == 0
        theirs = np.where(is_whole, whole[bounds[:, 0], bounds[:, 1]], [split.get(m, -_LIMIT) for m in masks])
        theirs = theirs.clip(-_LIMIT, _LIMIT)
        own = np.full(len(masks), _NO_PROJECTION)
        own[:count] = self._projector.node_odds(arcs).clip(-_LIMIT, _LIMIT)
        shares, doubts = np.full(len(masks), float(share)), np.zeros(len(masks))
        if trees is not None:
            # The other model has not seen the arcs. With few trees, it cannot speak against what they imply.
            implied = np.flatnonzero(arcs.is_implied)
            shares[implied] = self._share
            theirs[implied] = np.maximum(theirs[implied], -trees / _FEW_TREES) + IMPLIED
            theirs[count:] -= IMPLIED
            whole = whole - IMPLIED
            # Nor is such a node less likely because its label is uncertain.
            doubts[implied] = -self.chains(bounds[implied]).max(axis=1, initial=-_LIMIT)
        odds = shares * own + (1 - shares) * theirs + doubts
        self.whole = share * _NO_PROJECTION + (1 - share) * whole
        self.whole[bounds[is_whole, 0], bounds[is_whole, 1]] = odds[is_whole]
        ranked = np.argsort(-odds, kind="stable")
        rows = _untangled(masks, ranked[~is_whole[ranked]].tolist(), split)
        self.discontinuous, self.discontinuous_odds = bounds[rows], odds[rows]

    def _mean(self, shares: Array, other: Array, weights: Array | None = None) -> Array:
        """The log probabilities of labels, from the projector's probabilities and the other's logs."""
        if not shares.shape[1]:
            return shares
        own, share = np.log(shares + np.exp(-_LIMIT)), self._share if weights is None else weights
        return log_softmax(share * own + (1 - share) * np.maximum(widened(other, shares.shape[1]), -_LIMIT))

    def chains(self, bounds: Array) -> Array:
        rows = np.array([self._arcs.rows.get(mask_of(row), -1) for row in bounds.tolist()], np.int64)
        known, width = len(self._known.chains), len(self._labels.chains)
        shares = self._projector.label_shares(
            self._arcs.span_features[1][rows], self._chains[rows], known, width
        )
        return self._mean(shares, self._other.chains(bounds), self._share * (rows >= 0)[:, None])

    def functions(self, arcs: Array, starts: Array) -> Array:
        features, names = self._arcs.function_features(arcs, starts)
        implied = np.array([self._functions[name] for name in names])
        known, width = len(self._known.functions), max(self._functions.values()) + 1
        shares = self._projector.label_shares(features, implied, known, max(known, width))
        other = self._other.functions(arcs, starts)
        return self._mean(shares, shares[:, :0] if other is None else log_softmax(other))

    def morphologies(self, position: int, tag: int) -> dict[str, float]:
        return self._other.morphologies(position, tag)


def _untangled(masks: list[int], rows: list[int], exempt: Container[int]) -> list[int]:
    """The rows whose spans share a gap with few earlier ones. Each can double the work of the chart."""
    kept, earlier = [], list[tuple[int, int]]()
    for row in rows:
        mask = masks[row]
        if mask not in exempt:
            gaps = (1 << mask.bit_length()) - (mask & -mask) - mask
            tangled = sum(1 for other, holes in earlier if gaps & holes and mask & other not in (mask, other))
            if tangled >= _TANGLED:
                continue
            earlier.append((mask, gaps))
        kept.append(row)
    return kept

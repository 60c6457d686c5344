"""The span scores of a network: the mean of those of its members."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, distinct, one_thread
from treegloss.parser.chart.options import Pruning, SpanScores
from treegloss.parser.neural import network
from treegloss.parser.neural.layers import rows_sum
from treegloss.parser.neural.member import Member
from treegloss.parser.neural.network import Layout, Rows, States, Weights
from treegloss.parser.neural.spans import WHOLE, as_charts, best_discontinuous

Morphologies = Mapping[int, tuple[Sequence[str], Array]]
"""For each tag, its morphologies and the outputs of the networks that stand for them."""

PRUNING = Pruning(floor=-3.5, spread=3.5, beam=4.5, posterior=1e-3)
"""For a network's first suggestion. Under constraints its best guesses are worth less, and more is kept."""


class Temperatures(NamedTuple):
    """Factors and offsets that correct a network's scores before anything is pruned. Networks are too sure of
    themselves, the more so the fewer trees they saw."""

    whole: float = 1.0
    whole_offset: float = 0.0
    discontinuous: float = 1.0
    discontinuous_offset: float = 0.0
    tags: float = 1.0
    chains: float = 1.0


_DISCONTINUOUS_FLOOR = -14.0


def log_softmax(scores: Array) -> Array:
    scores = scores - scores.max(axis=1, keepdims=True, initial=-1e9)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def _average(scores: Iterable[Array]) -> Array:
    first, *others = scores
    return sum(others, first) / np.float32(1 + len(others))


class NetworkScores(SpanScores):
    def __init__(
        self,
        members: Sequence[Member],
        rows: Array,
        dense: Array,
        content: Array,
        morphologies: Morphologies,
        temperatures: Temperatures,
    ) -> None:
        n, self._morphologies, self._temperatures = len(content), morphologies, temperatures
        self._word_starts = np.array([0, n])
        self._layout = layout = Layout.for_sentences(np.array([0, len(rows)]), content, self._word_starts)
        with one_thread():  # The products of the label heads, later, are too small for BLAS to share out.
            self._parts = [
                (m.weights, network.encode(m.weights, rows_sum(m.embeddings, rows), dense, layout))
                for m in members
            ]
            self._sides = [network.label_sides(*part) for part in self._parts]
            tags = self._mean(lambda weights, states: network.linear(weights, "tags", states.tokens))
            self._fine = self._mean(
                lambda weights, states: network.linear(weights, "fine_tags", states.tokens)
            )
            spans = self._mean(lambda weights, states: network.span_scores(weights, states, layout))
        super().__init__(log_softmax(temperatures.tags * tags[content]).astype(np.float64))
        charts = as_charts(spans, n)
        self.whole = temperatures.whole * charts[WHOLE] + temperatures.whole_offset
        self.discontinuous, scores = best_discontinuous(charts, _DISCONTINUOUS_FLOOR, 2 * n)
        self.discontinuous_odds = temperatures.discontinuous * scores + temperatures.discontinuous_offset

    def _mean(self, head: Callable[[Weights, States], Array]) -> Array:
        return _average(head(weights, states) for weights, states in self._parts)

    def _labels(self, name: str, rows: Rows) -> Array:
        pairs = zip(self._parts, self._sides, strict=True)
        return _average(network.label_scores(weights, name, sides, rows) for (weights, _), sides in pairs)

    def chains(self, bounds: Array) -> Array:
        rows = network.chain_rows(bounds, np.array([0, len(bounds)]), self._word_starts, self._layout.fences)
        return log_softmax(self._temperatures.chains * self._labels("chains", rows))

    def functions(self, arcs: Array, starts: Array) -> Array:
        arcs, places = distinct(arcs)
        rows = network.arc_rows(arcs, len(self._parts[0][0]["arc_symbols"]))
        return self._labels("functions", rows).take(places, axis=0)

    def morphologies(self, position: int, tag: int) -> dict[str, float]:
        if tag not in self._morphologies:
            return {}
        morphs, outputs = self._morphologies[tag]
        return dict(zip(morphs, self._fine[position][outputs].tolist(), strict=False))

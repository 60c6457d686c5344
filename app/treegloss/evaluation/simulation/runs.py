"""One run of a simulation: a corpus plays the annotator, under one strategy."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treegloss.evaluation.reports import corpora
from treegloss.evaluation.reports.curves import Point
from treegloss.evaluation.selection import strategies
from treegloss.evaluation.selection.costs import Annotator, CostModel
from treegloss.evaluation.selection.strategies import STRATEGIES, Pool
from treegloss.evaluation.simulation.corpus_learner import CorpusLearner
from treegloss.evaluation.simulation.learners import GlossLearner, Learner, TreeLearner
from treegloss.evaluation.simulation.protocol import PARSERS, Protocol

MIN_ROUNDS = 8
GROWTH = 1.3
"""The factor by which a slow model grows between tests. A quick one is tested after every round."""
_RECALLED = 200  # sentences, to which the cost model is fitted

Encodings = Mapping[tuple[str, ...], np.ndarray]
"""An encoder's vectors by a sentence's words."""


def new_learner(protocol: Protocol) -> Learner:
    if protocol.model in PARSERS:
        return TreeLearner(model=protocol.model)
    return GlossLearner(model=str(protocol.model), labelling=str(protocol.labels))


class Runner:
    def __init__(
        self,
        corpus: Sequence[Any],
        test: Sequence[Any],
        protocol: Protocol,
        encodings: Encodings | None = None,
    ) -> None:
        self.corpus, self.test, self.protocol, self._encodings = corpus, test, protocol, encodings or {}
        self._tagger = None
        if protocol.is_quick:
            self._tagger = CorpusLearner([*corpus, *test], str(protocol.model), str(protocol.labels))

    def run(self, strategy: str, number: int, progress: Callable[[float], None]) -> list[Point]:
        """One run's curve. Runs of the same number start from the same seed, whatever their strategy."""
        protocol, corpus, learner = self.protocol, self.corpus, self._learner()
        random = np.random.default_rng([protocol.random_seed, number])
        is_waiting = np.ones(len(corpus), bool)
        seed = np.sort(random.choice(len(corpus), protocol.seed_size, replace=False))
        is_waiting[seed] = False
        learner.learn([corpus[n] for n in seed])
        sizes = np.array(list(map(corpora.size, corpus)))
        share = max(protocol.until or (100 if protocol.is_quick else 0), protocol.share) / 100
        goal = share * np.array([len(corpus), sizes.sum()])
        spent, chooser = np.zeros(3, int), _Chooser(strategy, learner, corpus, protocol.pool, random)
        # One stretch of the corpus may be lucky, so later runs read it from another place, and around.
        start = int(np.random.default_rng([protocol.random_seed, number, 1]).integers(len(corpus)))
        order = np.roll(np.arange(len(corpus)), -start if number else 0)
        points: list[Point] = []
        tested_at, round = 0, 0
        while True:
            done = min(*(spent[:2] / goal), round / MIN_ROUNDS) if is_waiting.any() else 1
            known = len(seed) + spent[0]
            if protocol.is_quick or known >= GROWTH * tested_at or done >= 1:
                costs = dict(zip(("sentences", learner.unit, "corrections"), spent.tolist(), strict=True))
                points.append(Point(costs, learner.evaluate(self.test)))
                tested_at = known
            progress(min(done, 1))
            if done >= 1:
                return points
            chosen = chooser.choose(order[is_waiting[order]], protocol.batch_size(round))
            batch = [corpus[n] for n in chosen]
            mistakes = learner.mistakes(batch)
            chooser.took(mistakes)
            spent += len(chosen), sizes[chosen].sum(), sum(mistakes)
            is_waiting[chosen] = False
            learner.learn(batch)
            round += 1

    def online(self, progress: Callable[[float], None]) -> tuple[list[float], list[float]]:
        """Each test sentence's score by a model of the whole corpus, and by one that learns them too."""
        learner = self._learner()
        learner.learn(self.corpus)
        frozen, rows = learner.marked(self.test), []
        for done, sentence in enumerate(self.test):
            progress(done / len(self.test))
            rows.append(learner.marked([sentence])[0])
            learner.learn([sentence])
        before, after = (
            [100 * row[0] / row[1] if row[1] else 100 for row in side] for side in (frozen, rows)
        )
        return before, after

    def _learner(self) -> Learner:
        if self._tagger is not None:
            self._tagger.forget()
            return self._tagger
        if isinstance(learner := new_learner(self.protocol), TreeLearner):
            learner.encoding = self._encodings.get
        return learner


@dataclass
class _Chooser:
    """A queue that, like a project's, remembers the pieces of what waits and the times of what was done."""

    name: str
    learner: Learner
    corpus: Sequence[Any]
    pool_size: int
    random: np.random.Generator
    pieces: dict[int, list[int]] = field(default_factory=dict)
    wanted: Counter[int] = field(default_factory=Counter)
    shapes: list[tuple[float, float]] = field(default_factory=list)
    seconds: list[int] = field(default_factory=list)

    def choose(self, waiting: np.ndarray, count: int) -> list[int]:
        strategy, size = STRATEGIES[self.name], self.pool_size and max(self.pool_size, count)
        offered = waiting[strategies.sample(self.name, len(waiting), self.random, size)].tolist()
        pool, annotator = Pool.unassessed(len(offered)), Annotator()
        if strategy.needs_model:
            assessments = self.learner.assess([self.corpus[n] for n in offered], strategy.needs_pieces)
            for number, one in zip(offered, assessments, strict=True) if strategy.needs_pieces else ():
                if (pieces := list(one.pieces)) != self.pieces.get(number):
                    self.wanted.subtract(self.pieces.get(number, ()))
                    self.wanted.update(pieces)
                    self.pieces[number] = pieces
            pool = Pool.from_assessments(assessments, self.wanted)
        if strategy.personal and self.seconds:
            sizes, bits = np.transpose(self.shapes[-_RECALLED:])
            annotator = Annotator(CostModel.fit(sizes, bits, self.seconds[-_RECALLED:]))
        places = [place for place, _ in strategies.choose(self.name, pool, count, self.random, annotator)]
        for place in places:
            self.wanted.subtract(self.pieces.pop(offered[place], ()))
            self.shapes.append((pool.size[place], pool.bits[place]))
        return [offered[place] for place in places]

    def took(self, mistakes: Sequence[int]) -> None:
        """Note a batch's times. A corpus has no clock, so each correction and accept is a second."""
        self.seconds += [count + 1 for count in mistakes]

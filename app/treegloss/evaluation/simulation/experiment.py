"""Simulated active learning: all the runs of a protocol, on all cores, and their report."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, combinations
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from treegloss.errors import UserError
from treegloss.evaluation.reports import corpora, figures, online, report, verdicts
from treegloss.evaluation.reports.curves import Analysis, Point, Run
from treegloss.evaluation.reports.inference import Estimate
from treegloss.evaluation.reports.verdicts import Answer, Contrast
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.evaluation.simulation.outcome import Outcome
from treegloss.evaluation.simulation.protocol import Protocol
from treegloss.evaluation.simulation.runs import Encodings, Runner, new_learner
from treegloss.glosses.scheme.labelling import LABELLINGS, fitted
from treegloss.glosses.sentence import Sentence, Word
from treegloss.numerics.kernels import one_thread
from treegloss.parser.encoder import DEFAULT_ENCODER, Encoder
from treegloss.progress import Progress, quietly
from treegloss.trees.tree import Tree


@dataclass(frozen=True)
class Simulation:
    corpus: Sequence[Any]
    test: Sequence[Any]
    protocol: Protocol
    warnings: Sequence[str]
    encodings: Encodings = field(default_factory=dict)

    @classmethod
    def prepare(cls, corpus: Sequence[Any], test: Sequence[Any] | None, protocol: Protocol) -> "Simulation":
        """A simulation of trees or glossed sentences in reading order, unless they cannot serve for one."""
        if not corpus:
            raise UserError("The corpus has no annotated sentences.")
        protocol, given = protocol.settled(isinstance(corpus[0], Tree)), len(corpus) + len(test or ())
        corpus = _usable(corpus, protocol, "corpus")
        if test is None:
            cut = len(corpus) - protocol.held_out(len(corpus))
            corpus, test = corpus[:cut], corpus[cut:]
        else:
            test = _usable(test, protocol, "test set")
        protocol.check_size(len(corpus))
        warnings = []
        if left_out := given - len(corpus) - len(test):
            warnings.append(f"Sentences without labels were left out: {left_out}.")
        texts = set(map(_text, corpus))
        if 2 * (shared := sum(_text(sentence) in texts for sentence in test)) > len(test):
            warnings.append(
                f"The corpus also has {shared} of the {len(test)} test sentences, which flatters it."
            )
        return cls(corpus, test, protocol, warnings)

    def run(
        self, progress: Progress = quietly, cores: int | None = None, encoder: str = DEFAULT_ENCODER
    ) -> Outcome:
        """The outcome, which does not depend on the number of cores. Only one model reads the ``encoder``."""
        protocol = self.protocol
        ready = self._encoded(encoder, progress) if protocol.model == "encoder" else self
        # The slowest come first, so that no core is left alone with one at the end.
        tasks = [(name, number) for name in reversed(protocol.strategies) for number in range(protocol.runs)]
        cores = min(cores or _cores(), len(tasks))
        runs = _in_parallel(ready, tasks, cores, progress) if cores > 1 else _in_turn(ready, tasks, progress)
        further = []
        if protocol.online:
            with one_thread():
                further.append(
                    online.gains(*ready.runner().online(partial(progress, "Learning online"))).answer
                )
        progress("Fitting curves", 1)
        found = list(zip(tasks, runs, strict=True))
        arms = {name: [run for task, run in found if task[0] == name] for name in protocol.strategies}
        return self._outcome(arms, further)

    def runner(self) -> Runner:
        return Runner(self.corpus, self.test, self.protocol, self.encodings)

    def _encoded(self, encoder: str, progress: Progress) -> "Simulation":
        """Each sentence is encoded once, for all the runs."""
        texts = list(dict.fromkeys(tree.words for tree in (*self.corpus, *self.test)))
        vectors = Encoder(encoder, progress, chain.from_iterable(texts)).encode(texts, progress)
        return replace(self, encodings=dict(zip(texts, vectors, strict=True)))

    def _outcome(self, arms: Mapping[str, Sequence[Run]], further: Sequence[Answer]) -> Outcome:
        learner, share = new_learner(self.protocol), self.protocol.share / 100
        units = share * sum(map(corpora.size, self.corpus))
        # A corpus has no number of corrections: the limit is what the same share of it takes at random.
        typical = [
            np.interp(units, [p.costs[learner.unit] for p in run], [p.costs["corrections"] for p in run])
            for run in arms.get("random") or next(iter(arms.values()))
        ]
        limits = {
            "sentences": share * len(self.corpus),
            learner.unit: units,
            "corrections": float(np.mean(typical)),
        }
        analysis = Analysis(arms, limits)
        pairs = [(arm, baseline) for baseline, arm in combinations(arms, 2)]
        opers = {cost: {f"{a}/{b}": analysis.oper(a, b, cost) for a, b in pairs} for cost in limits}
        shown = [(arm, baseline) for arm, baseline in pairs if not STRATEGIES[baseline].needs_model] or pairs
        styles = {name: (number, 0) for number, name in enumerate(STRATEGIES) if name in arms}
        drawn = figures.overview(analysis, report.measured(analysis, learner.measures), styles)
        answers = [*_answers(analysis, learner.unit), *further]
        parts, design = {"Corpus": self.corpus, "Test set": self.test}, self.protocol.model_dump()
        tables = [corpora.table(parts, learner.unit, str(self.protocol.labels))]
        return Outcome(
            protocol=self.protocol,
            corpus=len(self.corpus),
            test=len(self.test),
            oper={
                cost: {k: round(x.value, 2) if x else None for k, x in row.items()}
                for cost, row in opers.items()
            },
            intervals={
                cost: {pair: _ends(found) for pair, found in row.items()} for cost, row in opers.items()
            },
            accuracy={
                name: round(float(np.mean([run[-1].marks.accuracy() or 0 for run in runs])), 2)
                for name, runs in arms.items()
            },
            report=report.build(
                analysis,
                learner.measures,
                tables,
                self.warnings,
                len(self.test),
                shown,
                drawn,
                answers,
                design,
            ),
        )


def _ends(found: Estimate | None) -> list[float] | None:
    if found is None or found.low is None or found.high is None:
        return None
    return [round(found.low, 2), round(found.high, 2)]


def _answers(analysis: Analysis, unit: str) -> Iterator[Answer]:
    """Each strategy against random selection, or else against the first."""
    baseline = "random" if "random" in analysis.arms else next(iter(analysis.arms))
    for cost in ("corrections", unit) if len(analysis.arms) > 1 else ():
        theirs = analysis.heights(baseline, cost)
        others = (arm for arm in analysis.arms if arm != baseline)
        contrasts = [Contrast(STRATEGIES[arm].title, analysis.heights(arm, cost), theirs) for arm in others]
        question = f"For the same number of {cost}, did any order beat “{STRATEGIES[baseline].title}”?"
        yield verdicts.answer(f"selection-by-{cost}", question, verdicts.ERRORS, contrasts, "run", "two runs")


def _usable(analyses: Sequence[Any], protocol: Protocol, role: str) -> list[Any]:
    if protocol.labels == "trees":
        usable = [tree for tree in analyses if any(token.pos for token in tree.tokens)]
    else:
        labelling = str(protocol.labels)
        sentences = (_tagged(one) if isinstance(one, Tree) else fitted(one, labelling) for one in analyses)
        usable = [s for s in sentences if any(m.known(LABELLINGS[labelling].main) for m in s.morphemes())]
    if not usable:
        wanted = {"trees": "trees", "pos": "POS tags"}.get(str(protocol.labels), "glossed morphemes")
        raise UserError(f"The {role} has no {wanted}.")
    return usable


def _tagged(tree: Tree) -> Sentence:
    words = (Word.plain(token.form)._replace(pos=token.pos) for token in tree.tokens)
    return fitted(Sentence(tuple(words)), "pos")


def _text(analysis: Tree | Sentence) -> tuple[str, ...]:
    return analysis.words if isinstance(analysis, Tree) else analysis.forms


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


Task = tuple[str, int]


def _in_turn(simulation: Simulation, tasks: Sequence[Task], progress: Progress) -> list[list[Point]]:
    def tell(number: int, done: float) -> None:
        progress("Simulating", (number + done) / len(tasks))

    with one_thread():
        runner = simulation.runner()
        return [runner.run(*task, partial(tell, number)) for number, task in enumerate(tasks)]


def _in_parallel(
    simulation: Simulation, tasks: Sequence[Task], cores: int, progress: Progress
) -> list[list[Point]]:
    context = multiprocessing.get_context("spawn")  # a server's threads would not survive a fork
    done, (lifeline, held) = context.RawArray("d", len(tasks)), context.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(cores, context, _start, (done, lifeline, simulation)) as pool, held:
        try:
            futures = [pool.submit(_work, number, task) for number, task in enumerate(tasks)]
            while True:
                progress("Simulating", sum(done) / len(tasks))
                finished, unfinished = wait(futures, timeout=0.25)
                for future in finished:
                    future.result()
                if not unfinished:
                    pool.shutdown()
                    return [future.result() for future in futures]
        except BrokenExecutor as error:
            raise UserError("A process of the simulation died. There may be too little memory.") from error


_worker: dict[str, Any] = {}


def _start(done: Any, lifeline: Connection, simulation: Simulation) -> None:
    """Start a worker. It ends as soon as the pipe closes: when its parent gives up, or dies."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    _worker.update(done=done, runner=simulation.runner())


def _work(number: int, task: Task) -> list[Point]:
    with one_thread():
        return _worker["runner"].run(*task, partial(_worker["done"].__setitem__, number))

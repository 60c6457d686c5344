"""The training schedule of an ensemble's members, each on a thread of its own."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, one_thread
from treegloss.parser.neural.examples import Batch, Exchange, TrainingExample, batch
from treegloss.parser.neural.member import Member

DEEP = 30_000  # tokens, from which a second layer pays
_LARGE = 300_000  # tokens, from which there are so many steps and so few passes that training is gentler


class Plan(NamedTuple):
    """How a network is trained."""

    width: int
    work: float  # tokens that each member is shown
    vigour: float  # the share of the usual learning rate and dropout


def workload(tokens: int) -> int:
    """How many tokens a network is shown: 25 passes over 10,000, 13 over 100,000, at most 4.5 million."""
    return int(min(40 * tokens, 400 * tokens**0.7, 4_500_000))


def plan(tokens: int, reads_encoder: bool, reads_tiers: bool) -> Plan:
    """The plan for a treebank of this size. The built-in network is kept narrow, for speed."""
    work, vigour = workload(tokens), min(1, (_LARGE / tokens) ** 0.5)
    if reads_encoder:
        vigour = min(vigour, 0.65)
        return Plan(128, work, vigour) if tokens > DEEP else Plan(160, 1.25 * work, vigour)
    width = 128 if reads_tiers or tokens > _LARGE else 96 if tokens > DEEP else 80
    return Plan(width, work * 128 / width, vigour)  # a narrow network sees more in the same time


def train(
    members: Sequence[Member],
    examples: Sequence[TrainingExample],
    work: int,
    peak: float,
    ranks: Array,
    step: Callable[[Member, Batch, float, np.random.Generator], None],
    progress: Callable[[float], None],
) -> None:
    """Show each member ``work`` tokens, at a pace that rises to ``peak`` and falls to 0.

    The result does not depend on the number of threads.
    """
    done, stop, exchange = [0.0] * len(members), Event(), Exchange(examples, ranks)

    def run(number: int) -> None:
        random = np.random.default_rng((number, work))
        for group, done[number] in _groups(examples, work, exchange, random):
            if stop.is_set():
                return
            pace = peak * min((done[number] + 0.002) / 0.04, 1, (1 - done[number]) / 0.7)
            step(members[number], batch(group, ranks), pace, random)

    with one_thread(), ThreadPoolExecutor(min(len(members), os.cpu_count() or 1)) as pool:
        jobs = [pool.submit(run, number) for number in range(len(members))]
        try:
            while wait(jobs, timeout=0.5).not_done:
                progress(sum(done) / len(done))
        finally:
            stop.set()
        for job in jobs:
            job.result()


def _groups(
    examples: Sequence[TrainingExample], total: int, exchange: Exchange, random: np.random.Generator
) -> Iterator[tuple[list[TrainingExample], float]]:
    """The examples of each step, with the share of the work that is done before it."""
    tokens, seen = sum(len(example.tokens) for example in examples), 0
    wanted = min(max(220 * (tokens / 10_000) ** 0.25, 60), 600)
    # Exchanges for each token. New trees help where the old ones are seen many times over.
    variety = min(workload(tokens) / tokens / 25, 1) / 10
    group: list[TrainingExample] = []
    size = 0
    while True:
        for number in random.permutation(len(examples)).tolist():
            example = examples[number]
            for _ in range(random.poisson(variety * min(len(example.tokens), 60))):
                example = exchange.vary(example, random)
            group.append(example)
            size += len(example.tokens)
            if size >= wanted:
                yield group, seen / total
                group, seen, size = [], seen + size, 0
                if seen >= total:
                    return

"""How often the intervals of a study exclude zero between identical conditions, and find a planted effect.

    python benchmarks/evaluation/intervals.py SHARED [--comparisons N]

A faultless annotator glosses Uspanteko at random, and the maximum entropy tagger learns from that. Its times
are random. In the planted effect, one condition's sentences take 30% less time.
"""

import argparse
import json
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

from treegloss.evaluation.reports import corpora, curves
from treegloss.evaluation.reports.curves import Analysis, Point
from treegloss.evaluation.simulation.corpus_learner import CorpusLearner
from treegloss.evaluation.simulation.marks import Marks
from treegloss.formats import read_file
from treegloss.glosses.scheme.labelling import fitted
from treegloss.numerics.kernels import one_thread

ROUNDS, PARTICIPANTS, BATCH = (2, 10, 56), (2, 8), 10
TEST, TEST_SHARE = 1200, 400
PEOPLE, ARMS = 24, 5
"""So many seeds are made once, each with so many draws. A comparison takes some of them."""
SAVED = 0.3


def arms(shared: Path, random: np.random.Generator) -> dict[tuple[int, int], tuple[np.ndarray, np.ndarray]]:
    """By person and arm, the seconds spent and the marks of each test sentence after each round."""
    read = read_file(shared / "data/glosses/usp-train.txt", None, "glosses")
    sentences = [fitted(sentence, "combined") for sentence in read]
    pool, test = sentences[:-TEST], sentences[-TEST:]
    learner, sizes, found = (
        CorpusLearner(sentences, "maxent", "combined"),
        np.array([*map(corpora.size, pool)]),
        {},
    )
    for person in range(PEOPLE):
        seed, pace = random.choice(len(pool), BATCH, replace=False), random.lognormal(1.5, 0.4)
        for arm in range(ARMS):
            drawn = random.choice(np.setdiff1d(range(len(pool)), seed), (max(ROUNDS), BATCH), replace=False)
            seconds = (pace * sizes[drawn] * random.lognormal(0, 0.5, drawn.shape)).sum(axis=1).cumsum()
            learner.forget()
            marks = []
            for batch in (seed, *drawn):
                learner.learn([pool[number] for number in batch])
                marks.append(learner.marked(test).astype(np.int16))
            found[person, arm] = np.r_[0, seconds], np.array(marks)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--comparisons", type=int, default=200)
    options, random = parser.parse_args(), np.random.default_rng(0)
    made = arms(options.shared, random)
    for rounds, count in product(ROUNDS, PARTICIPANTS):
        signs = Counter[tuple[str, int]]()
        for _ in range(options.comparisons):
            start, runs = random.integers(TEST - TEST_SHARE), {}
            for person in random.choice(PEOPLE, count, replace=False).tolist():
                for condition, arm in zip("ab", random.choice(ARMS, 2, replace=False), strict=True):
                    seconds, rows = made[person, arm]
                    marks = [Marks.from_rows(row[start : start + TEST_SHARE]) for row in rows[: rounds + 1]]
                    runs[person, condition] = list(zip(seconds, marks, strict=False))
            for name, share in (("identical", 1), ("planted", 1 - SAVED)):
                timed = {
                    f"{person} {condition}": [
                        [Point({"seconds": x * (share if condition == "a" else 1)}, y) for x, y in run]
                    ]
                    for (person, condition), run in runs.items()
                }
                analysis = Analysis(timed, owners={arm: arm.split()[0] for arm in timed})
                ours, theirs = (
                    {p: analysis.heights(f"{p} {c}", "seconds")[0] for p, _ in runs} for c in "ab"
                )
                signs[name, curves.oper(ours, theirs).sign] += 1
        shares = {"false": signs["identical", 1] + signs["identical", -1], "found": signs["planted", 1]}
        shares = {name: round(100 * hits / options.comparisons, 1) for name, hits in shares.items()}
        print(json.dumps({"rounds": rounds, "participants": count} | shares), flush=True)


if __name__ == "__main__":
    with one_thread():
        main()

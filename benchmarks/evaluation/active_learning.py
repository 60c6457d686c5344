"""The simulations of docs/active-learning.md.

    python benchmarks/evaluation/active_learning.py SHARED EXPERIMENT [-o DIR] [--cores N]

Prints a line of JSON for each corpus, and writes its report and figures to a folder in DIR.
"""

import argparse
import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from treegloss.evaluation.reports.online import gains
from treegloss.evaluation.simulation.corpus_learner import CorpusLearner
from treegloss.evaluation.simulation.experiment import Simulation
from treegloss.evaluation.simulation.protocol import Protocol
from treegloss.formats import Reading, read_file
from treegloss.parser import Parser
from treegloss.trees.comparison.scoring import compare, score

CLAUSES = 7423  # the paper's pool
DISTINCT = ["sequential", "random", "uncertainty", "novelty", "cost"]
"""With a pool and a faultless annotator, the other two strategies are the same as uncertainty."""

Result = tuple[str, dict[str, Any], dict[str, bytes]]


def simulated(name: str, corpus: list, test: list | None, cores: int | None, **options: Any) -> Result:
    simulation = Simulation.prepare(corpus, test, Protocol(**options))
    outcome = simulation.run(cores=cores)
    figures = outcome.model_dump(exclude={"report", "protocol"})
    figures |= {"limits": outcome.report.limits, "warnings": outcome.report.warnings}
    for model in ("unigram", "maxent") if simulation.protocol.is_quick else ():
        tagger = CorpusLearner([*simulation.corpus, *simulation.test], model, simulation.protocol.labels)
        tagger.learn(simulation.corpus)
        figures[model] = round(tagger.evaluate(simulation.test).accuracy(), 2)
    return name, figures, outcome.report.files()


def glossed(data: Path, language: str) -> list:
    return list(read_file(data / f"glosses/{language}-train.txt", None, "glosses"))


def uspanteko(data: Path, cores: int | None) -> Iterator[Result]:
    clauses = glossed(data, "usp")
    yield simulated("uspanteko", clauses[:CLAUSES], clauses[CLAUSES:], cores)


def icepahc(data: Path, cores: int | None) -> Iterator[Result]:
    """Every tenth sentence, by the year of its text; those halfway between them, every other one, test."""
    trees = []
    with tarfile.open(data / "treebanks/icepahc.tar.xz") as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.name.endswith(".psd")}
    for name in sorted(files):
        trees += Reading(files[name], name)
    yield simulated("icepahc", trees[::10], trees[5::20], cores, labels="pos")


def glosses(data: Path, cores: int | None) -> Iterator[Result]:
    """Whole glosses, in each language that has a few hundred sentences."""
    for language in ("usp", "ddo", "lez", "ntu", "nyb"):
        options = {"strategies": DISTINCT, "labels": "gloss", "until": 20}
        yield simulated(f"glosses-{language}", glossed(data, language), None, cores, **options)


def trees(data: Path, cores: int | None) -> Iterator[Result]:
    corpus = list(read_file(data / "treebanks/alpino-train.export"))[:2000]
    test = list(read_file(data / "treebanks/alpino-dev.export"))[:500]
    yield simulated("trees", corpus, test, cores, strategies=DISTINCT, batch=20, doubling=0, pool=200, runs=3)


def network(data: Path, cores: int | None) -> Iterator[Result]:
    """The parser that projects use, on a treebank in reading order."""
    corpus = list(read_file(data / "treebanks/alpino-novel.export"))
    options = {"strategies": ["sequential", "random", "novelty"], "seed_size": 30, "batch": 15, "doubling": 0}
    yield simulated("network", corpus, None, cores, model="guided", pool=100, share=25, runs=4, **options)


def online(data: Path, cores: int | None) -> Iterator[Result]:
    """Each sentence's F1 with online learning, less its F1 without, under the plain parser."""
    seed = dict(enumerate(read_file(data / "treebanks/alpino-train.export")))
    trained = Parser.train(seed).arrays()
    for name in ("dev", "novel"):
        gold, found = list(read_file(data / f"treebanks/alpino-{name}.export")), []
        parser = Parser.from_arrays({key: array.copy() for key, array in trained.items()})
        frozen = [parser.parse(tree.words).tree for tree in gold]
        for tree in gold:
            found.append(parser.parse(tree.words).tree)
            parser.learn(len(parser), tree)
        before, after = (
            [200 * c["f1.hit"] / c["f1.all"] if c["f1.all"] else 100 for c in map(compare, gold, side)]
            for side in (frozen, found)
        )
        figures, answer = gains(before, after)
        figures |= {"frozen": score(gold, frozen)["f1"], "online": score(gold, found)["f1"]}
        yield f"online-{name}", figures, {"gains.svg": answer.svg.encode()}


EXPERIMENTS = {run.__name__: run for run in (uspanteko, icepahc, glosses, trees, network, online)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    start = perf_counter()
    for name, figures, files in EXPERIMENTS[options.experiment](options.shared / "data", options.cores):
        times = {"seconds": round(perf_counter() - start, 1), "main_cpu_seconds": round(process_time(), 1)}
        print(json.dumps({"name": name} | figures | times), flush=True)
        for file, content in files.items() if options.output else ():
            (options.output / name).mkdir(parents=True, exist_ok=True)
            (options.output / name / file).write_bytes(content)


if __name__ == "__main__":
    main()

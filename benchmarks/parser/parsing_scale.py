"""The guided parser on other treebanks: IcePaHC for size, CGELBank by cross-validation, and long sentences.

python benchmarks/parser/parsing_scale.py SHARED icepahc 7000
python benchmarks/parser/parsing_scale.py SHARED cgel 5
python benchmarks/parser/parsing_scale.py SHARED long 200
"""

import argparse
import json
import resource
import tarfile
from collections import Counter
from pathlib import Path
from random import Random
from time import perf_counter, process_time
from typing import Any

from treegloss.evaluation.measures.figures import times
from treegloss.evaluation.measures.interactive import correct
from treegloss.evaluation.measures.parsing import System, evaluate
from treegloss.formats import Reading, read_file
from treegloss.trees.comparison.scoring import compare, summarise


def icepahc(data: Path, size: int) -> dict[str, Any]:
    """The trees are shuffled, and the last 500 are the test."""
    trees = []
    with tarfile.open(data / "icepahc.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".psd") and (file := archive.extractfile(member)):
                trees += Reading(file.read(), member.name)
    Random(0).shuffle(trees)
    test, trees = trees[-500:], trees[:size]
    system = System(trees)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report, start = evaluate(system, test), process_time()
    for tree in test:
        system.parser.parse(tree.words).nbest()
    report["nbest_cpu_ms"] = round(1000 * (process_time() - start) / len(test), 2)
    return report | {
        "peak_gb": round(peak, 2),
        "learn_ms": evaluate(system, test[:100], online=True)["learn_ms"],
    }


def cgel(data: Path, folds: int) -> dict[str, Any]:
    trees, counts, corrections = list(read_file(data / "cgel-train.cgel")), Counter[str](), []
    for fold in range(folds):
        parser = System([tree for number, tree in enumerate(trees) if number % folds != fold]).parser
        for tree in trees[fold::folds]:
            counts.update(compare(tree, parser.parse(tree.words).tree))
            corrections.append(correct(parser, tree))
    actions, reached = (sum(column) / len(trees) for column in list(zip(*corrections, strict=True))[:2])
    return summarise(counts) | {"actions": round(actions, 2), "reached": round(100 * reached, 2)}


def long(data: Path, length: int) -> dict[str, Any]:
    """Stretches of running text, parsed as one sentence each."""
    seed = list(read_file(data / "alpino-train500.export"))
    text = [word for tree in read_file(data / "alpino-dev.export") for word in tree.words]
    report = {}
    for name in "plain", "built-in":
        parser, milliseconds = System(seed, plain=name == "plain").parser, []
        for position in range(0, 20 * length, length):
            start = perf_counter()
            parse = parser.parse(text[position : position + length])
            parse.nbest(), parse.tree
            milliseconds.append(1000 * (perf_counter() - start))
        report[name] = times(milliseconds)
    return report


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("shared", type=Path)
    options.add_argument("part", choices=["icepahc", "cgel", "long"])
    options.add_argument("size", type=int, help="trees, folds or tokens")
    args = options.parse_args()
    print(json.dumps(globals()[args.part](args.shared / "data/treebanks", args.size)))

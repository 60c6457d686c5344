"""The guided parser on other treebanks: IcePaHC for size, CGELBank by cross-validation, and long sentences.

python benchmarks/parser/parsing_scale.py SHARED icepahc 7000
python benchmarks/parser/parsing_scale.py SHARED cgel 5 [--encoder]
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

from treegloss.evaluation.measures.figures import effort, times, whole_effort
from treegloss.evaluation.measures.interactive import correct
from treegloss.evaluation.measures.link_marks import count_marks, marked_shares
from treegloss.evaluation.measures.parsing import System, evaluate
from treegloss.formats import Reading, read_file
from treegloss.parser.encoder import DEFAULT_ENCODER
from treegloss.trees.comparison.scoring import compare, summarise
from treegloss.trees.tree import Tree


def icepahc(data: Path, size: int, encoder: str | None) -> dict[str, Any]:
    """The trees are shuffled, and the last 3,000 are the test."""
    trees = []
    with tarfile.open(data / "icepahc.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".psd") and (file := archive.extractfile(member)):
                trees += Reading(file.read(), member.name)
    Random(0).shuffle(trees)
    test, trees = trees[-3000:], trees[:-3000][:size]
    system = System(trees, encoder=encoder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report, encodings, start = evaluate(system, test), system.encode(test), process_time()
    for tree, encoding in zip(test, encodings, strict=True):
        system.parser.parse(tree.words, encoding=encoding).nbest()
    report["nbest_cpu_ms"] = round(1000 * (process_time() - start) / len(test), 2)
    return report | {
        "peak_gb": round(peak, 2),
        "learn_ms": evaluate(system, test[:100], online=True)["learn_ms"],
    }


def cgel(data: Path, folds: int, encoder: str | None) -> dict[str, Any]:
    trees = list(read_file(data / "cgel-train.cgel"))
    counts, marks, corrections = Counter[str](), Counter[str](), []
    for fold in range(folds):
        system = System(
            [tree for number, tree in enumerate(trees) if number % folds != fold], encoder=encoder
        )
        for tree, encoding in zip(test := trees[fold::folds], system.encode(test), strict=True):
            parse = system.parser.parse(tree.words, encoding=encoding)
            counts.update(compare(tree, parse.tree))
            marks.update(count_marks(tree, parse.tree, parse.ratings(parse.tree).links))
            corrections.append(correct(system.parser, tree, encoding))
    report = summarise(counts) | effort(corrections) | whole_effort(corrections)
    return report | {"link_marks": marked_shares(marks)}


def long(data: Path, length: int, encoder: str | None) -> dict[str, Any]:
    """Stretches of running text, parsed as one sentence each."""
    seed = list(read_file(data / "alpino-train500.export"))
    text = [word for tree in read_file(data / "alpino-dev.export") for word in tree.words]
    report = {}
    stretches = [Tree.flat(text[position : position + length]) for position in range(0, 20 * length, length)]
    for name in ["encoder"] if encoder else ["plain", "built-in"]:
        system, milliseconds = System(seed, name == "plain", encoder), []
        for stretch, encoding in zip(stretches, system.encode(stretches), strict=True):
            start = perf_counter()
            parse = system.parser.parse(stretch.words, encoding=encoding)
            parse.nbest(), parse.tree
            milliseconds.append(1000 * (perf_counter() - start))
        report[name] = times(milliseconds)
    return report


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("shared", type=Path)
    options.add_argument("part", choices=["icepahc", "cgel", "long"])
    options.add_argument("size", type=int, help="trees, folds or tokens")
    options.add_argument(
        "--encoder", nargs="?", const=DEFAULT_ENCODER, help="a name or folder, or the default"
    )
    args = options.parse_args()
    print(json.dumps(globals()[args.part](args.shared / "data/treebanks", args.size, args.encoder)))

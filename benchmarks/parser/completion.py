"""Accuracy, marks and speed of empty elements and secondary edges, put back into gold trees.

python benchmarks/parser/completion.py ../shared
"""

import gc
import json
import random
import sys
from collections import Counter
from pathlib import Path
from time import process_time

from treegloss.evaluation.measures.link_marks import count_marks, marked_shares
from treegloss.formats import read_file
from treegloss.parser.completion.linking import Linker
from treegloss.trees.comparison.scoring import compare, summarise
from treegloss.trees.links import NO_LINKS
from treegloss.trees.parts import without_links
from treegloss.trees.tree import Tree

Split = tuple[list[Tree], list[Tree]]
SCORES = ("gap_f1", "linked_gap_f1", "secondary_f1")
MARKS = ("wrong_marked", "marked_wrong", "offers_right", "marks")
STEPS = ("train", "load", "complete")


def folds(trees: list[Tree], count: int = 10) -> list[Split]:
    return [([t for n, t in enumerate(trees) if n % count != k], trees[k::count]) for k in range(count)]


def measure(name: str, splits: list[Split]) -> None:
    counts, marks, spent = Counter[str](), Counter[str](), dict.fromkeys(STEPS, 0.0)
    for seed, test in splits:
        start = process_time()
        linker = Linker.train(seed)
        spent["train"] += (process_time() - start) / len(seed)
        stored, start = json.dumps(linker.to_json()), process_time()
        linker = Linker(json.loads(stored), linker.arrays())
        spent["load"] += process_time() - start
        for gold in test:
            bare, start = without_links(gold), process_time()
            found = linker.complete(bare)
            spent["complete"] += (process_time() - start) / len(test)
            counts.update(compare(gold, found))
            marks.update(count_marks(gold, found, linker.ratings(found, NO_LINKS)))
    figures = summarise(counts) | (marked_shares(marks) or {})
    cells = ["" if figures.get(column) is None else str(figures[column]) for column in (*SCORES, *MARKS)]
    print("|", " | ".join([name, *cells, *(f"{1000 * s / len(splits):.2f}" for s in spent.values())]), "|")


def main(shared: Path) -> None:
    banks = shared / "data/treebanks"
    gc.disable()
    dutch, dev = (list(read_file(banks / f"alpino-{part}.export")) for part in ("train", "dev"))
    masc = [tree for path in sorted(shared.glob("formats/ptb/masc*")) for tree in read_file(path)]
    print("|", " | ".join(["seed", *SCORES, *MARKS, *(f"{step}, ms" for step in STEPS)]), "|")
    for size in (500, 5000):
        measure(f"Alpino, {size:,} trees", [(dutch[:size], dev)])
    measure("CGELBank, 202 trees, 10 folds", folds(list(read_file(banks / "cgel-train.cgel"))))
    measure(f"MASC, {len(masc)} trees, 10 folds", folds(masc))
    icelandic = list(read_file(banks / "icepahc.tar.xz"))
    random.Random(0).shuffle(icelandic)
    for size in (500, 5000):
        measure(f"IcePaHC, {size:,} trees", [(icelandic[:size], icelandic[-2000:])])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

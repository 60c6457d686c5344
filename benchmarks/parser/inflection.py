"""Accuracy, marks and speed of lemmas and morphology, put back into gold trees with no network's help.

python benchmarks/parser/inflection.py ../shared
"""

import gc
import json
import random
import sys
from collections import Counter
from pathlib import Path
from time import process_time

from treegloss.evaluation.measures.values import Outcome, value_marks, value_outcomes
from treegloss.formats import read_file
from treegloss.parser import Rating
from treegloss.parser.completion.inflection import Inflector
from treegloss.trees.comparison.scoring import compare, summarise
from treegloss.trees.tree import Tree

FOLDS = 10
LEARNED = 20  # trees, to time learning


def measure(name: str, *splits: tuple[list[Tree], list[Tree]]) -> None:
    counts, outcomes = Counter[str](), Counter[Outcome]()
    seconds = dict.fromkeys(("train", "load", "predict", "learn"), 0.0)
    for seed, test in splits:
        bare = [t._replace(tokens=tuple(w._replace(lemma="", morph="") for w in t.tokens)) for t in test]
        start = process_time()
        model = Inflector.train(seed)
        seconds["train"] += process_time() - start
        stored, start = json.dumps(model.to_json()), process_time()
        model = Inflector(json.loads(stored), model.arrays())
        seconds["load"] += process_time() - start
        start = process_time()
        found = [model.complete(tree) for tree in bare]
        seconds["predict"] += (process_time() - start) / len(test)
        for gold, tree in zip(test, found, strict=True):
            counts.update(compare(gold, tree))
            outcomes.update(value_outcomes(gold, tree, [Rating(1, [], [], *c) for c in model.chances(tree)]))
        start = process_time()
        for tree in test[:LEARNED]:
            model.practise(tree)
            model.learn(tree)
        seconds["learn"] += (process_time() - start) / LEARNED
    scores = summarise(counts)
    report = {"seed": name, "lemma": scores["lemma"], "morph": scores["morph"]} | value_marks(outcomes)
    print(
        json.dumps(report | {f"{step}_ms": round(1000 * s / len(splits), 2) for step, s in seconds.items()})
    )


def main(shared: Path) -> None:
    banks = shared / "data/treebanks"
    gc.disable()
    english = list(read_file(banks / "cgel-train.cgel"))
    Inflector.train(english[:10])  # loads the kernels
    folds = (([t for n, t in enumerate(english) if n % FOLDS != k], english[k::FOLDS]) for k in range(FOLDS))
    measure(f"CGELBank, {FOLDS} folds", *folds)
    dutch, dev = (list(read_file(banks / f"alpino-{part}.export")) for part in ("train", "dev"))
    icelandic = list(read_file(banks / "icepahc.tar.xz"))
    random.Random(0).shuffle(icelandic)
    for name, seed, test in ("IcePaHC", icelandic, icelandic[-2000:]), ("Alpino", dutch, dev):
        for size in (500, 5000):
            measure(f"{name}, {size:,}", (seed[:size], test))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

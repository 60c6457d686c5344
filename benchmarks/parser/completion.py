"""Accuracy and speed of lemmas, morphology and gaps, put back into gold trees.

python benchmarks/parser/completion.py ../shared
"""

import gc
import json
import random
import sys
from collections import Counter
from pathlib import Path
from time import process_time

from treegloss.formats import read_file
from treegloss.parser.completion.empty_elements import EmptyElementModel
from treegloss.parser.completion.inflection import Inflector
from treegloss.trees.comparison.scoring import compare, summarise
from treegloss.trees.parts import without_gaps
from treegloss.trees.tree import Tree

Split = tuple[list[Tree], list[Tree]]
COLUMNS = ("lemma", "morph", "gap_f1", "linked_gap_f1")
SURE = 0.7
"""The workspace marks a lemma with a lower chance."""


def folds(trees: list[Tree], count: int = 10) -> list[Split]:
    return [([t for n, t in enumerate(trees) if n % count != k], trees[k::count]) for k in range(count)]


def measure(name: str, splits: list[Split]) -> None:
    counts: Counter[str] = Counter()
    lemmas: Counter[tuple[bool, bool]] = Counter()  # by whether they are uncertain, and whether wrong
    spent: dict[str, float] = dict.fromkeys(("learn", "load", "inflect", "gaps"), 0.0)
    for seed, test in splits:
        start = process_time()
        gaps, inflector = EmptyElementModel.train(seed), Inflector()
        for tree in seed:
            inflector.learn(tree)
        spent["learn"] += (process_time() - start) / len(seed)
        stored = json.dumps([gaps.to_json(), inflector.to_json()])
        start = process_time()
        data = json.loads(stored)
        gaps, inflector = EmptyElementModel.from_json(data[0]), Inflector.from_json(data[1])
        spent["load"] += process_time() - start
        for gold in test:
            bare = without_gaps(gold)
            bare = bare._replace(tokens=tuple(t._replace(lemma="", morph="") for t in bare.tokens))
            start = process_time()
            inflected = inflector.complete(bare)
            middle = process_time()
            found = gaps.complete(inflected)
            spent["gaps"] += (process_time() - middle) / len(test)
            spent["inflect"] += (middle - start) / len(test)
            counts.update(compare(gold, found))
            for token, right in zip(found.tokens, gold.tokens, strict=True):
                chance = inflector.lemmas(token.form, token.pos, token.morph)[token.lemma]
                lemmas[chance < SURE, token.lemma != right.lemma] += bool(token.lemma)
    scores = summarise(counts)
    cells = ["–" if scores[column] is None else f"{scores[column]:.1f}" for column in COLUMNS]
    caught = lemmas[True, True]
    totals = caught + lemmas[True, False], caught + lemmas[False, True]
    cells.append("; ".join(f"{100 * caught / total:.0f}" for total in totals) if all(totals) else "–")
    print("|", " | ".join([name, *cells, *(f"{1000 * s / len(splits):.2f}" for s in spent.values())]), "|")


def main(shared: Path) -> None:
    banks = shared / "data/treebanks"
    gc.disable()
    icelandic = list(read_file(banks / "icepahc.tar.xz"))
    random.Random(0).shuffle(icelandic)
    dutch, dev = (list(read_file(banks / f"alpino-{part}.export")) for part in ("train", "dev"))
    masc = [tree for path in sorted(shared.glob("formats/ptb/masc*")) for tree in read_file(path)]
    times = (f"{step}, ms" for step in ("learn", "load", "inflect", "gaps"))
    print("|", " | ".join(["treebank", *COLUMNS, "uncertain: precision; recall", *times]), "|")
    measure("CGELBank, 202 trees, 10 folds", folds(list(read_file(banks / "cgel-train.cgel"))))
    measure(f"MASC, {len(masc)} trees, 10 folds", folds(masc))
    for size in (500, 5000):
        measure(f"IcePaHC, {size:,} trees", [(icelandic[:size], icelandic[-2000:])])
    for size in (500, 5000):
        measure(f"Alpino, {size:,} trees", [(dutch[:size], dev)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

"""What given tiers gain: the trees of CGELBank that have Universal Dependencies, by cross-validation.

    python benchmarks/parser/given_tiers.py SHARED [--folds 5] [--sizes 1 5 15]

The tiers are added as by ``treegloss convert --tiers-from``, and each fold is scored as by ``treegloss
evaluate``, with the tiers and without. A seed is the first trees of the other folds, or at last all of them.
Prints the means of the folds for each seed, and the exit status says whether the last meets the targets.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import mean
from typing import Any

from treegloss.combining.lending import Lender
from treegloss.evaluation.measures.parsing import System, evaluate
from treegloss.formats import read_file
from treegloss.parser import given_tiers

F1_GAIN, ACTIONS_LEFT = 10, 0.75
MEASURES = "f1", "full_f1", "pos", "corrections", "actions", "reached", "ece"


def means(reports: list[dict[str, Any]]) -> dict[str, float]:
    return {name: round(mean(one[name] for one in reports), 3) for name in MEASURES if name in reports[0]}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("shared", type=Path)
    options.add_argument("--folds", type=int, default=5)
    options.add_argument("--sizes", type=int, nargs="*", default=[1, 5, 15])
    args = options.parse_args()
    own, other = (
        list(read_file(args.shared / f"data/treebanks/cgel-train.{end}")) for end in ("cgel", "conllu")
    )
    pairs = [pair for pair in zip(own, Lender(other).lend(own), strict=True) if given_tiers(pair[1])]
    for size in [*args.sizes, None]:
        without, given = [], []
        for fold in range(args.folds):
            system = System([tree for n, (_, tree) in enumerate(pairs) if n % args.folds != fold][:size])
            bare, tiered = zip(*pairs[fold :: args.folds], strict=True)
            without.append(evaluate(system, bare, interactive=size is None))
            given.append(evaluate(system, tiered, interactive=size is None))
        before, after = means(without), means(given)
        report = {"seed": len(system.parser), "tested": len(pairs), "without": before, "with": after}
        print(json.dumps(report), flush=True)
    sys.exit(after["f1"] < before["f1"] + F1_GAIN or after["actions"] > ACTIONS_LEFT * before["actions"])


if __name__ == "__main__":
    main()

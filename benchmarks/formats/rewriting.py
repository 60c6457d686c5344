"""Speed of rewrite rules on IcePaHC, without reading and writing.

python -m benchmarks.formats.rewriting ../shared [--trees N]
"""

import argparse
import gc
from itertools import islice
from pathlib import Path
from time import process_time

from treegloss.formats import read_file
from treegloss.trees.rewriting.running import rewritten
from treegloss.trees.rewriting.syntax import read_rules

RULES = (
    "NP=n\n\nrelabel n DP",
    "PP < NP=n\n\nrelabel n NP-POB",
    "NP-SBJ=n <: PRO\n\nexcise n n",
    "/^IP/ < /^VB/=v\n\ncreateSubtree VP v",
    "-NONE-=e\n\nprune e",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--trees", type=int, default=10_000)
    arguments = parser.parse_args()
    trees = list(islice(read_file(arguments.shared / "data/treebanks/icepahc.tar.xz"), arguments.trees))
    gc.freeze()
    for text in RULES:
        start = process_time()
        changed = sum(new is not old for old, new in rewritten(read_rules(text), trees))
        seconds = process_time() - start
        print(
            f"{' '.join(text.split())}: {changed:,} of {len(trees):,} trees changed, {seconds:.2f} s of CPU"
        )


if __name__ == "__main__":
    main()

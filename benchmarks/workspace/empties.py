"""Measure the menu of empty elements: where the right one is listed, and whether its antecedent is offered.

    python benchmarks/workspace/empties.py SEED GOLD...

Each empty element of GOLD in turn is taken out with its index, and SEED gives the menu for its place.
"""

import argparse
from collections import Counter
from pathlib import Path

from treegloss.formats import read_file
from treegloss.trees.flaws import mended
from treegloss.trees.parts import index_names, parts, pruned
from treegloss.trees.scheme.empties import offers, uses

ROWS = 8
"""Those of the menu that are in view."""


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("seed", type=Path)
    options.add_argument("gold", type=Path, nargs="+")
    chosen = options.parse_args()
    seen = Counter(use for tree in read_file(chosen.seed) for use in uses(tree))
    counts: Counter[str] = Counter()
    for tree in (tree for path in chosen.gold for tree in read_file(path)):
        table = parts(tree)
        for gap in tree.gaps:
            rest = mended(pruned(tree, {ref: part for ref, part in table.items() if part is not gap}), tree)
            others = tuple(other._replace(pos="CODE") if other is not gap else gap for other in tree.gaps)
            for use in uses(tree._replace(gaps=others)):
                parent = table[f"n{gap.parent}"].parent if use.empty.category else gap.parent
                if parent and f"n{parent}" not in parts(rest):
                    continue
                menu = offers(seen, rest, parent)
                names = [offer.empty for offer in menu]
                counts.update(elements=1, first=use.empty in names[:1], in_view=use.empty in names[:ROWS])
                counts.update(listed=use.empty in names)
                if use.indexed == "gap" and use.empty in names:
                    offer = menu[names.index(use.empty)]
                    offered = index_names(table[offer.antecedent].coindex) if offer.antecedent else []
                    counts.update(traces=1, asked=offer.indexed == "gap", right=gap.coindex in offered)
    for whole, shares in (("elements", ("first", "in_view", "listed")), ("traces", ("asked", "right"))):
        print(
            counts[whole], whole, *(f"{name} {counts[name] / max(counts[whole], 1):.0%}" for name in shares)
        )


if __name__ == "__main__":
    main()

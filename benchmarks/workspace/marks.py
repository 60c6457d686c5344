"""Measure how much is mended by following the tree editor's marks, with re-prediction after each.

    python benchmarks/workspace/marks.py SEED GOLD... [--guide] [--sentences 50] [--tokens 30 60]

At a mark, a simulated annotator agrees with the part or sets its labels. A node over the wrong words gives
way to the missing node that shares most of them, at least half, or else is deleted. The marks are taken from
the top down, or by their gain as in the editor. Lemmas, gaps and punctuation are left out.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from treegloss.evaluation.measures.interactive import Annotator
from treegloss.formats import read_file
from treegloss.parser import Parser, Screen
from treegloss.parser.decisions import gains
from treegloss.trees.comparison.scoring import compare
from treegloss.trees.parts import children, parts, span_of
from treegloss.trees.tree import ROOT, Tree

SURE, MANY, FEW = 0.7, 8, 5
"""As in the editor's marks.js."""
VISITS = (1, 3, 5, 10)


def preorder(below: dict[int, list[str]], node: int = ROOT) -> Iterator[str]:
    for ref in below[node]:
        yield ref
        if ref[0] == "n":
            yield from preorder(below, int(ref[1:]))


def follow(parser: Parser, gold: Tree, by_gain: bool) -> Iterator[tuple[int, int, int]]:
    """The errors, the uncertain parts and the leading ones: at first, and after each visit."""
    annotator, tree = Annotator(gold), None
    while True:
        parse = parser.parse(gold.words, annotator.constraints())
        tree = parse.steady(Screen(tree, annotator.edited)) if tree else parse.tree
        rated = parse.ratings(tree)
        table, spans, locks = parts(tree), tree.spans(), annotator.locks(tree)
        every = {f"n{id}": one for id, one in rated.nodes.items()}
        every |= {f"t{position}": one for position, one in enumerate(rated.tokens)}
        ratings = {r: every[r] for r in preorder(children(tree)) if span_of(r, spans) & annotator.scored}
        marked = []
        for ref, rating in ratings.items():
            held = locks.get(ref, set())
            function = dict(rating.functions).get(table[ref].function, 0) if rating.functions else 1
            is_label_open, is_function_open = not held & {"category", "pos"}, "function" not in held
            if (is_label_open and rating.probability < SURE) or (is_function_open and function < SURE):
                marked.append(ref)
        leads = marked
        if by_gain and len(marked) > MANY:
            leads = sorted(marked, key=gains(tree, ratings, locks).__getitem__, reverse=True)[:FEW]
        yield compare(gold, tree)["corrections"], len(marked), len(leads)
        if leads:
            annotator.check(tree, leads[0])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("seed", type=Path)
    options.add_argument("gold", type=Path, nargs="+")
    options.add_argument("--sentences", type=int, default=50)
    options.add_argument("--tokens", type=int, nargs=2, default=(30, 60), metavar=("FEWEST", "MOST"))
    options.add_argument("--guide", action="store_true", help="train the built-in network first")
    chosen = options.parse_args()
    parser = Parser.train(dict(enumerate(tree for tree in read_file(chosen.seed) if tree.tokens)))
    if chosen.guide:
        parser.train_guide()
    fewest, most = chosen.tokens
    fitting = (tree for path in chosen.gold for tree in read_file(path) if fewest <= len(tree.tokens) <= most)
    gold = list(islice(fitting, chosen.sentences))
    print(f"{len(gold)} sentences\n\n| order | errors | uncertain | leading | % mended by {VISITS} visits |")
    for name, by_gain in (("from the top", False), ("by gain", True)):
        means = np.mean(
            [list(islice(follow(parser, tree, by_gain), VISITS[-1] + 1)) for tree in gold], axis=0
        )
        mended = ", ".join(f"{100 * (1 - means[n, 0] / means[0, 0]):.0f}" for n in VISITS)
        print(f"| {name} |", " | ".join(f"{mean:.1f}" for mean in means[0]), f"| {mended} |")


if __name__ == "__main__":
    main()

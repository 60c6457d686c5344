"""How many planted slips the consistency report lists as uncertain:

python -m benchmarks.server.slips ../shared [SEED [FILE...]]

A FILE is named from the folder ``data`` on.
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks.server.serving import stopwatch
from tests.support import sites

from treegloss.formats import read_file
from treegloss.glosses.sentence import Sentence
from treegloss.server.learning import consistency
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.site import Site
from treegloss.trees.tree import Tree

SIZE, EVERY = 500, 10
FILES = ("treebanks/alpino-train500.export", "glosses/ddo-train.txt")


def spoil_tree(tree: Tree, other: Tree, random: Random) -> Tree:
    """One node gets the category of a node of another tree."""
    if not (tree.nodes and other.nodes):
        return tree
    chosen, category = random.choice(tree.nodes), random.choice(other.nodes).category
    return tree._replace(nodes=tuple(n._replace(category=category) if n is chosen else n for n in tree.nodes))


def spoil_glosses(sentence: Sentence, other: Sentence, random: Random) -> Sentence:
    own, theirs = list(sentence.morphemes()), list(other.morphemes())
    if not (own and theirs):
        return sentence
    chosen, gloss = random.choice(own), random.choice(theirs).gloss
    words = (
        word._replace(morphemes=tuple(m._replace(gloss=gloss) if m is chosen else m for m in word.morphemes))
        for word in sentence.words
    )
    return sentence._replace(words=tuple(words))


def main(shared: str, seed: str = "0", *names: str) -> None:
    for name in names or FILES:
        random, right = (
            Random(int(seed)),
            list(islice(read_file(Path(shared, "data", name), kind=None), SIZE)),
        )
        is_trees = isinstance(right[0], Tree)
        spoil = spoil_tree if is_trees else spoil_glosses
        given = [
            spoil(one, random.choice(right), random) if n % EVERY == 0 else one for n, one in enumerate(right)
        ]
        slips = {n + 1 for n in range(len(right)) if given[n] != right[n]}
        with tempfile.TemporaryDirectory() as folder:
            site = Site.open(Path(folder))
            sites.add_users(site)
            project = (
                sites.make_project(site, given, guide=True) if is_trees else sites.make_glossing(site, given)
            )
            access = permissions.enter(site.db, OPERATOR, project)
            with stopwatch(f"{name}: the report"):
                site.jobs.run(consistency.start(access).id)
            pages = (consistency.page(access, "doubts", number) for number in range(1, 31))
            uncertain = [hit.sentence.id for page in pages if page for *_, hit in page.uncertain]
        for count in (20, 30, len(uncertain)):
            found = len(slips & set(uncertain[:count]))
            print(f"Of {len(slips)} sentences with a slip, {found} are in the first {count}")


if __name__ == "__main__":
    main(*sys.argv[1:])

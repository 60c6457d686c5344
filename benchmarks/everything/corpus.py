"""A team's files at one size: half is a seed, a twelfth is annotated twice, and the rest is still to do."""

import random
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from treegloss.formats import GLOSSES, TREES, Output, read_file
from treegloss.trees.tree import Tree

TEST = 40


def analyses(shared: Path, kind: str, size: int) -> list[Any]:
    """Different sentences in random order: of IcePaHC, or of six languages' glossed texts together."""
    if kind == TREES:
        found = list(islice(read_file(shared / "data/treebanks/icepahc.tar.xz"), 2 * (size + TEST)))
    else:
        files = sorted(shared.glob("data/glosses/*-train.txt"))
        found = [sentence for file in files for sentence in read_file(file, kind=GLOSSES)]
    chosen = random.Random(1).sample(found, size + TEST)
    return [one._replace(id=f"s{number}") for number, one in enumerate(chosen)]


class Corpus:
    def __init__(self, kind: str, supply: list[Any], size: int, folder: Path) -> None:
        self.kind, self.size, self.folder, self.is_trees = kind, size, folder, kind == TREES
        self.format = "jsonl" if self.is_trees else "gloss-jsonl"
        self.test, self.whole = supply[:TEST], supply[TEST : TEST + size]
        self.seed, twice = self.whole[: size // 2], self.whole[size // 2 : size // 2 + size // 12]
        self.label = Counter(label for one in self.seed for label in self._labels(one)).most_common(1)[0][0]
        self.word = Counter(word for one in self.seed for word in self.words(one) if word.isalpha())
        self.word = self.word.most_common(1)[0][0]
        parts = {
            "whole": self.whole,
            "seed": self.seed,
            "test": self.test,
            "first": twice,
            "second": [self._mistaken(one) if number % 2 else one for number, one in enumerate(twice)],
            "open": list(map(self.bare, self.whole[len(self.seed) + len(twice) :])),
        }
        for name, part in parts.items():
            with Output(part, self.format) as output, self.file(name).open("wb") as file:
                output.write(file)

    def file(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def words(self, analysis: Any) -> tuple[str, ...]:
        return analysis.words if self.is_trees else analysis.forms

    def bare(self, analysis: Any) -> Any:
        return Tree.flat(analysis.words, analysis.id) if self.is_trees else analysis.unglossed(False)

    def _labels(self, analysis: Any) -> list[str]:
        if self.is_trees:
            return [node.category for node in analysis.nodes]
        return [morpheme.gloss for morpheme in analysis.morphemes() if morpheme.gloss.isupper()]

    def _mistaken(self, analysis: Any) -> Any:
        if self.is_trees:
            first, *others = analysis.tokens
            return analysis._replace(tokens=(first._replace(pos="X"), *others))
        first, *others = analysis.words
        morphemes = tuple(morpheme._replace(gloss="X") for morpheme in first.morphemes)
        return analysis._replace(words=(first._replace(morphemes=morphemes), *others))

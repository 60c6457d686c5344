"""The parser: suggest under constraints, learn, forget."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from treegloss.errors import UserError
from treegloss.parser import explain
from treegloss.parser.archive import Archive
from treegloss.parser.assembly import Assembler, Labellers
from treegloss.parser.coarse import Coarse
from treegloss.parser.functions import FunctionTagger, contexts_of
from treegloss.parser.gaps import GapModel
from treegloss.parser.grammar import Grammar
from treegloss.parser.heads import induce_rules
from treegloss.parser.inference import Inference, Mixing
from treegloss.parser.inflection import Inflector
from treegloss.parser.kernels import Array
from treegloss.parser.labels import Labels
from treegloss.parser.locks import widened
from treegloss.parser.options import Pruning, Reading, choose
from treegloss.parser.outline import Outline, outline
from treegloss.parser.punctuation import Punctuation
from treegloss.parser.result import Parse
from treegloss.parser.sentence import Sentence
from treegloss.parser.words import WORD
from treegloss.trees.constraints import Constraints
from treegloss.trees.heads import HeadRule, HeadRules
from treegloss.trees.tree import Tree

MAX_TOKENS = 250
"""A longer sentence gets a flat tree."""

Progress = Callable[[str, float], None]
"""Told what is being done, and how far it is from 0 to 1. It may raise to stop the work."""

PLAIN = Pruning(spans=4, broken=0.7, labels=3, beam=8)
FLAT = Pruning(labels=1, beam=0)
_SAMPLE = 5000  # trees are enough to show the conventions of a treebank


def _quietly(stage: str, done: float) -> None:
    pass


class Parser:
    """Not safe to share between threads without a lock."""

    def __init__(self, state: Mapping[str, Any], arrays: Mapping[str, Mapping[str, Array]]) -> None:
        """Use ``train`` or ``from_arrays``."""
        self.labels = Labels.from_json(state["labels"]) if "labels" in state else Labels()
        self.punctuation = Punctuation.from_json(state["punctuation"])
        rules = state["head_rules"]
        head_rules = {name: [HeadRule(frozenset(a), b) for a, b in rules[name]] for name in rules}
        self.grammar = Grammar(self.labels, head_rules, arrays.get("grammar"))
        self.archive = Archive(arrays.get("archive"))
        self.functions = FunctionTagger(arrays["functions"])
        self.coarse = Coarse(state.get("coarse"))
        self.gaps = GapModel.from_json(state["gaps"]) if "gaps" in state else GapModel()
        self.inflector = Inflector.from_json(state["inflector"]) if "inflector" in state else Inflector()
        self._trained, self._changes = state.get("sizes", (0, 0))

    @classmethod
    def train(
        cls, trees: Mapping[int, Tree], head_rules: HeadRules | None = None, progress: Progress = _quietly
    ) -> "Parser":
        """The plain parser. Head rules and the punctuation convention are fixed here; the keys name the trees."""
        seed = list(trees.values())
        sample = seed[:: 1 + len(seed) // (_SAMPLE + 1)]
        punctuation = Punctuation.fit(sample)
        rules = induce_rules(sample, punctuation.tags) | (head_rules or {})
        functions = FunctionTagger.sized_for(sum(len(tree.tokens) for tree in seed))
        state = {"punctuation": punctuation.to_json(), "head_rules": rules, "sizes": (len(seed), 0)}
        self = cls(state, {"functions": functions.arrays()})
        outlines = [self.outline(tree) for tree in seed]
        for done, (key, tree, shape) in enumerate(zip(trees, seed, outlines, strict=True)):
            if done % 200 == 0:
                progress("Counting rules", done / len(seed))
            binarised = self._count(tree, shape, 1)
            self.archive.add(key, tree, self.grammar.fragments.store(binarised), len(binarised))
        self.grammar.fragments.count_all(lambda done: progress("Finding fragments", done))
        progress("Learning functions", 0)
        self.learn_functions(self.functions, outlines)
        return self

    def outline(self, tree: Tree) -> Outline:
        return outline(tree, self.labels, self.punctuation.content(tree))

    def _count(self, tree: Tree, shape: Outline, change: int) -> Array:
        for part in self.gaps, self.inflector:
            part.learn(tree) if change > 0 else part.forget(tree)
        self.coarse.count(shape, change)
        return self.grammar.count(shape, change)

    def learn_functions(self, tagger: FunctionTagger, outlines: Sequence[Outline], seed: int = 0) -> None:
        ranks = self.grammar.ranks
        passes = 2 if len(outlines) == 1 or len(outlines) > 20_000 else 5
        tagger.learn(
            [contexts_of(o, o.functions, ranks) for o in outlines], len(self.labels.functions), passes, seed
        )

    def learn(self, key: int, tree: Tree, encoding: Array | None = None) -> None:
        """Add a tree, in place of any with the same key. The key seeds what is random."""
        shape = self.outline(tree.check())
        self.forget(key)
        binarised = self._count(tree, shape, 1)
        self.archive.add(key, tree, self.grammar.fragments.add(binarised), len(binarised))
        self.learn_functions(self.functions, [shape], abs(key))
        self._changes += 1

    def forget(self, key: int) -> None:
        """Take back a tree's counts, if it is known. Its trace in trained weights goes at the next refit."""
        if key in self:
            tree = self.archive[key]
            self._count(tree, self.outline(tree), -1)
            entry = self.archive.remove(key)
            self.grammar.fragments.remove(entry.row, entry.rules)
            self._changes += 1

    def __contains__(self, key: int) -> bool:
        return key in self.archive.entries

    def __len__(self) -> int:
        return len(self.archive.entries)

    @property
    def guides(self) -> tuple[str, ...]:
        return ()

    def train_guide(
        self, progress: Progress = _quietly, encodings: Mapping[int, Array] | None = None
    ) -> None:
        pass

    @property
    def wants_refit(self) -> bool:
        """True once a fifth of the trees have come or gone since training."""
        return 5 * self._changes > self._trained

    def parse(
        self, words: Sequence[str], constraints: Constraints = Constraints(), encoding: Array | None = None
    ) -> Parse:
        """Raises ``Conflict`` if no tree can meet the constraints."""
        if not words:
            raise UserError("There is nothing to parse: the sentence has no tokens.")
        constraints.check(words)
        sentence = Sentence(words, constraints, self.grammar, self.punctuation)
        tags = sentence.tag_scores[sentence.content]
        if len(words) > MAX_TOKENS:
            assembler = self.analyse(sentence, Reading(tags), Mixing(), FLAT)
        else:
            reading = self.coarse.read(sentence.lexical[sentence.content], tags, sentence.locks)
            assembler = self.analyse(sentence, reading, Mixing(), PLAIN)
        accepted = self.archive.latest(words)
        return Parse(assembler, self.gaps, accepted if accepted and constraints.hold_in(accepted) else None)

    def analyse(self, sentence: Sentence, reading: Reading, mixing: Mixing, pruning: Pruning) -> Assembler:
        options = choose(reading, sentence.locks, pruning)
        words = sentence.words[sentence.content, WORD]
        lexical = widened(sentence.lexical[sentence.content], len(sentence.labels.tags))
        inference = Inference(
            self.grammar, options, words, lexical, sentence.labels.chain_table(), mixing, pruning
        )
        return Assembler(
            sentence, reading, inference, Labellers(self.functions, self.inflector, self.grammar.ranks)
        )

    def fragments(self, tree: Tree) -> list[explain.Fragment]:
        """The fragments of the most probable derivation of a tree, from the top down."""
        spans = tree.spans()
        sentence = Sentence(tree.words, Constraints.fixing(tree), self.grammar, self.punctuation)
        assembler = self.analyse(sentence, Reading(sentence.tag_scores[sentence.content]), Mixing(), FLAT)
        return explain.fragments(assembler, [node.id for node in tree.top_down() if spans[node.id]])

    def arrays(self) -> dict[str, Array]:
        """A snapshot. The arrays are the parser's own: store them before it learns again."""
        rules = self.grammar.head_rules
        state = {
            "labels": self.labels.to_json(),
            "punctuation": self.punctuation.to_json(),
            "head_rules": {name: [(sorted(a), b) for a, b in rules[name]] for name in rules},
            "coarse": self.coarse.to_json(),
            "gaps": self.gaps.to_json(),
            "inflector": self.inflector.to_json(),
            "sizes": (self._trained, self._changes),
        }
        parts = {"grammar": self.grammar, "archive": self.archive, "functions": self.functions}
        arrays = {f"{part}.{name}": a for part, value in parts.items() for name, a in value.arrays().items()}
        return arrays | {"state": np.frombuffer(json.dumps(state).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Parser":
        """The arrays are used in place and must be writable; a copy-on-write memory map will do."""
        parts: dict[str, dict[str, Array]] = {}
        for path, array in arrays.items():
            part, _, name = path.partition(".")
            parts.setdefault(part, {})[name] = np.asarray(array)
        return cls(json.loads(arrays["state"].tobytes()), parts)

"""A treebank project's live model: the parser, and what its trees do with their labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from treegloss.evaluation.selection.strategies import Assessment
from treegloss.evaluation.simulation.learners import TreeLearner
from treegloss.parser import Parser
from treegloss.parser.ratings import Ratings
from treegloss.progress import Progress
from treegloss.search.values import Uncertain, uncertain
from treegloss.server.learning import tiers
from treegloss.server.learning.interface import Example
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.tiers.declaration import Tier
from treegloss.tiers.suggesting import TierMemory
from treegloss.trees.editing.conventions import Conventions
from treegloss.trees.heads import HeadRules
from treegloss.trees.parts import quoted
from treegloss.trees.scheme.usage import Usage
from treegloss.trees.tiers import TIERED
from treegloss.trees.tree import Tree

_PARSER = "parser-"


@dataclass
class TreeModel:
    parser: Parser
    usage: Usage
    tiers: TierMemory = field(default_factory=lambda: TierMemory(TIERED))

    @classmethod
    def train(
        cls,
        examples: Iterable[Example],
        head_rules: HeadRules | None,
        progress: Progress,
        declared: Sequence[Tier],
    ) -> "TreeModel":
        trees = {example.key: Tree.from_json(example.analysis) for example in examples}
        memory = TierMemory(TIERED, declared)
        for key, tree in trees.items():
            memory.learn(key, tree)
        return cls(Parser.train(trees, head_rules, progress), Usage.from_trees(trees), memory)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "TreeModel":
        own = {name.removeprefix(_PARSER): arrays[name] for name in arrays if name.startswith(_PARSER)}
        return cls(Parser.from_arrays(own), Usage.from_arrays(arrays), tiers.loaded(TIERED, arrays))

    def arrays(self) -> dict[str, np.ndarray]:
        own = {_PARSER + name: array for name, array in self.parser.arrays().items()}
        return own | self.usage.arrays() | tiers.arrays(self.tiers)

    @property
    def networks(self) -> tuple[str, ...]:
        return self.parser.networks

    @property
    def wants_refit(self) -> bool:
        return self.parser.wants_refit

    def __contains__(self, key: int) -> bool:
        return key in self.parser

    def train_guide(self, progress: Progress, encodings: Mapping[int, np.ndarray] | None = None) -> None:
        self.parser.train_guide(progress=progress, encodings=encodings)

    def learn(self, example: Example) -> None:
        tree = Tree.from_json(example.analysis)
        self.parser.learn(example.key, tree, example.encoding)
        self.usage.learn(example.key, tree)
        self.tiers.learn(example.key, tree)

    def forget(self, example: Example) -> None:
        self.parser.forget(example.key)
        self.usage.forget(example.key, tree := Tree.from_json(example.analysis))
        self.tiers.forget(example.key, tree)

    def prepare(self) -> None:
        self.parser.prepare()
        self.usage.precedents.prepare()

    def uncertain_labels(self, examples: Sequence[Example]) -> list[list[Uncertain]]:
        rated = zip(examples, self.parser.held_out({one.key: one.encoding for one in examples}), strict=True)
        return [list(_uncertain(Tree.from_json(one.analysis), ratings)) for one, ratings in rated]

    @contextmanager
    def counting(self, analyses: Sequence[Json]) -> Iterator[None]:
        trees = [Tree.from_json(analysis) for analysis in analyses]
        with self.parser.counting(trees), self.tiers.counting(trees):
            yield

    def conventions(self, tree: Tree) -> Conventions:
        inflector = self.parser.inflector
        return Conventions.for_tree(
            tree, inflector.morphologies(), inflector.has_functions(), self.usage.gaps()
        )

    def learner(self, project: Project) -> TreeLearner:
        return self._learner

    def assess(self, project: Project, source: Json, encoding: np.ndarray | None) -> Assessment:
        sentence = Tree.from_json(source)
        self._learner.encoding = lambda words: encoding
        return self._learner.assess([sentence])[0]

    @cached_property
    def _learner(self) -> TreeLearner:
        return TreeLearner(self.parser)


UNLIKELY_NODE = 0.01


def _uncertain(tree: Tree, ratings: Ratings) -> Iterator[Uncertain]:
    spans = tree.spans()
    for node in tree.nodes:
        if span := spans[node.id]:
            rating, ref, words = ratings.nodes[node.id], f"n{node.id}", quoted(tree.words, span)
            stacked = {other.category for other in tree.nodes if spans[other.id] == span} - {node.category}
            rivals = [pair for pair in rating.labels if pair[0] not in stacked]
            found = list(uncertain(ref, words, node.category, rivals))
            if not found and rating.probability < UNLIKELY_NODE:
                found = [
                    Uncertain(rating.probability, ref, f"{words}: the parser sees no {node.category} here")
                ]
            yield from found or uncertain(ref, f"The function of {words}", node.function, rating.functions)
    for position, (token, rating) in enumerate(zip(tree.tokens, ratings.tokens, strict=True)):
        if not any(map(str.isalnum, token.form)):  # Punctuation is set by rule, which is always sure.
            continue
        word = f"“{token.form}”"
        yield from uncertain(f"t{position}", word, token.pos, rating.labels)
        yield from uncertain(f"t{position}", f"The function of {word}", token.function, rating.functions)

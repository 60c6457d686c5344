"""Try a parser on some of its own trees, as if it had not learned them, so that its weights can be fitted."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from treegloss.parser import fitting
from treegloss.parser.chart.options import SpanScores
from treegloss.parser.completion.functions import FunctionTagger
from treegloss.parser.fitting import Trial
from treegloss.parser.given.projector import Projector
from treegloss.parser.given.span_scores import ArcScores
from treegloss.parser.given.tiers import ARCS, tagged_tiers
from treegloss.parser.inference import Mixing
from treegloss.parser.neural.ensemble import Ensemble, TrainingTree
from treegloss.parser.neural.span_scores import PRUNING
from treegloss.parser.sentence import Sentence
from treegloss.trees.constraints import Constraints
from treegloss.trees.tree import Tree

if TYPE_CHECKING:
    from treegloss.parser.model import Parser

_TAGGER_TREES = 5000


def sample(trees: Mapping[int, Tree], most: int, longest: int) -> set[int]:
    """The keys of at most a seventh of the trees that have up to ``longest`` tokens."""
    keys = [key for key, tree in trees.items() if len(tree.tokens) <= longest]
    return set(np.random.default_rng(0).permutation(keys)[: min(len(keys) // 7, most)].tolist())


def fit_plain(parser: "Parser", keys: Collection[int]) -> Mixing:
    with without(parser, keys):
        trees = [parser.archive[key] for key in sorted(keys)]
        return fitting.fit_plain([Trial(parser.parse(tree.words).assembler, tree) for tree in trees])


def fit_network(
    parser: "Parser", unseen: Mapping[int, TrainingTree], reads_tiers: bool, network: Ensemble
) -> None:
    """Set the temperatures and the mixing of a network that has not been trained on these examples."""
    network.mixing = fitting.WITH_NETWORK
    if not unseen:
        return
    network.temperatures = fitting.fit_temperatures(
        (network.score(shape.words, shape.content, inputs), shape) for _, shape, inputs in unseen.values()
    )
    tagger, trials = FunctionTagger.sized_for(20 * min(len(parser), _TAGGER_TREES)), []
    others = [key for key in parser.archive if key not in unseen][:_TAGGER_TREES]
    trees = [parser.archive[key] for key in others]
    outlines, projector = [parser.outline(tree) for tree in trees], Projector()
    parser.learn_functions(outlines, tagger=tagger)
    if reads_tiers:
        projector.learn(zip(trees, outlines, strict=True), parser.grammar)
    with without(parser, unseen):
        for tree, _, inputs in unseen.values():
            given = tagged_tiers(tree) if reads_tiers else None
            sentence = Sentence(tree.words, Constraints(), parser.grammar, parser.punctuation, given)
            span_scores: SpanScores = network.score(sentence.words, sentence.content, inputs)
            if given and ARCS in given.kinds:
                span_scores = ArcScores(span_scores, projector, sentence, parser.labels)
            trials.append(Trial(parser.analyse(sentence, span_scores, network.mixing, PRUNING), tree))
    network.mixing, network.outcomes = fitting.fit_with_network(trials, tagger)


@contextmanager
def without(parser: "Parser", keys: Collection[int]) -> Iterator[None]:
    shapes = [parser.outline(parser.archive[key]) for key in sorted(keys)]
    entries = [parser.archive.entries[key] for key in keys]
    for shape in shapes:
        parser.count_rules(shape, -1)
    try:
        with parser.grammar.fragments.without([(entry.row, entry.rules) for entry in entries]):
            yield
    finally:
        for shape in shapes:
            parser.count_rules(shape, 1)

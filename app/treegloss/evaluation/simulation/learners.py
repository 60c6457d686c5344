"""One interface to the parser and the glosser: learn, assess what waits, and be marked on a test set."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from heapq import nlargest
from typing import Any, Protocol

import numpy as np

from treegloss.evaluation.selection.strategies import Assessment, piece
from treegloss.evaluation.simulation.marks import MEASURES, Marks
from treegloss.glosser import Glosser
from treegloss.glosses.scheme.labelling import LABELLINGS, whole
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import nfc
from treegloss.numerics.kernels import Array
from treegloss.parser import Given, Parse, Parser, given_tiers
from treegloss.parser.given.tiers import tagged_tiers
from treegloss.parser.grammar.words import describe
from treegloss.trees.comparison.scoring import compare, scored_positions
from treegloss.trees.tree import ROOT, Tree

REFIT = 1.2
"""The factor by which a model grows, as in a project, before it is trained afresh."""
REMEMBERED = 10_000
"""How many of the latest trees count in telling whether a fragment is new."""


class Learner(Protocol):
    @property
    def unit(self) -> str:
        """What a sentence's size counts."""

    @property
    def measures(self) -> Mapping[str, str]:
        """The titles of the accuracies in its marks."""

    def read(self, analysis: Mapping[str, Any]) -> Any:
        """The tree or sentence of stored JSON."""

    def learn(self, analyses: Sequence[Any]) -> None: ...

    def assess(self, sentences: Sequence[Any], pieces: bool = True) -> list[Assessment]:
        """What the model makes of sentences, without their labels. Without ``pieces`` it is quicker."""

    def mistakes(self, golds: Sequence[Any]) -> list[int]:
        """The corrections that each suggestion needs."""

    def marked(self, golds: Sequence[Any]) -> Array:
        """A row for each sentence, as ``Marks.from_rows`` takes them."""

    def evaluate(self, test: Sequence[Any]) -> Marks: ...


def fragments(tree: Tree) -> set[int]:
    """A tree's smallest fragments, of which all others are made: a word, and a node with its children."""
    starts = {id: min(span, default=-1) for id, span in tree.spans().items()}
    below: dict[int, list[tuple[int, str]]] = {}
    for position, token in enumerate(tree.tokens):
        below.setdefault(token.parent, []).append((position, token.pos))
    for node in tree.nodes:
        if starts[node.id] >= 0:
            below.setdefault(node.parent, []).append((starts[node.id], node.category))
    categories = {ROOT: ""} | {node.id: node.category for node in tree.nodes}
    rules = ("\t".join([categories[id], *(label for _, label in sorted(row))]) for id, row in below.items())
    return {*map(piece, rules), *(piece(word.lower()) for word in tree.words)}


class TreeLearner:
    """The parser's learner. ``encoding`` finds an encoder's vectors by a sentence's words, if it has any."""

    unit = "tokens"
    measures: Mapping[str, str] = {"all": "Labelled bracket F1", "unknown": "POS accuracy on unknown words"}

    def __init__(self, parser: Parser | None = None, model: str = "plain") -> None:
        self.parser, self.model = Parser.train({}) if parser is None else parser, model
        self.encoding: Callable[[tuple[str, ...]], Array | None] = lambda words: None
        self._counted: dict[int, tuple[int, ...]] = {}
        self._seen, self._trained = Counter[int](), 0

    def read(self, analysis: Mapping[str, Any]) -> Tree:
        return Tree.from_json(analysis)

    def learn(self, analyses: Sequence[Tree]) -> None:
        old = self.parser
        if len(old) + len(analyses) > REFIT * self._trained:
            trees = [*(old.archive[key] for key in sorted(old.archive)), *analyses]
            self.parser, self._trained = Parser.train(dict(enumerate(trees))), len(trees)
            if self.model == "guided":
                self.parser.train_guide()
            elif self.model == "encoder":
                found = enumerate(self.encoding(tree.words) for tree in trees)
                self.parser.train_guide(encodings={key: one for key, one in found if one is not None})
        else:
            for tree in analyses:
                old.learn(len(old), tree, self.encoding(tree.words))

    def assess(self, sentences: Sequence[Tree], pieces: bool = True) -> list[Assessment]:
        seen, assessments = self._fragments_seen() if pieces else Counter(), []
        for sentence in sentences:
            parse = self._parse(sentence, given_tiers if sentence.nodes else tagged_tiers)
            found = {key: seen[key] for key in fragments(parse.tree)} if pieces else {}
            bits = max(0.0, float(parse.entropy))
            assessments.append(Assessment(len(sentence.tokens), bits, bits, found))
        return assessments

    def mistakes(self, golds: Sequence[Tree]) -> list[int]:
        return [compare(gold, self._parse(gold).tree)["corrections"] for gold in golds]

    def evaluate(self, test: Sequence[Tree]) -> Marks:
        return Marks.from_rows(self.marked(test))

    def marked(self, golds: Sequence[Tree]) -> Array:
        rows = []
        for gold in golds:
            tree, words = self._parse(gold).tree, describe(gold.words)
            counts = compare(gold, tree)
            new = [n for n in scored_positions(gold) if not self.parser.grammar.lexicon.knows(words[n])]
            tagged = sum(gold.tokens[n].pos == tree.tokens[n].pos for n in new)
            rows.append((2 * counts["f1.hit"], counts["f1.all"], tagged, len(new)))
        return np.array(rows).reshape(-1, 4)

    def _parse(self, sentence: Tree, tiers: Callable[[Tree], Given | None] = given_tiers) -> Parse:
        encoding = self.encoding(sentence.words)
        return self.parser.parse(sentence.words, encoding=encoding, given=tiers(sentence))

    def _fragments_seen(self) -> Counter[int]:
        keys = set(nlargest(REMEMBERED, self.parser.archive))
        for key in self._counted.keys() - keys:
            self._seen.subtract(self._counted.pop(key))
        for key in keys - self._counted.keys():
            self._counted[key] = tuple(fragments(self.parser.archive[key]))
            self._seen.update(self._counted[key])
        return self._seen


class Labeller:
    """What the learners of glosses and of tags share. They are marked with the segmentation given."""

    def __init__(self, labelling: str) -> None:
        self.tier, self.segmenting = LABELLINGS[labelling].main, LABELLINGS[labelling].segmenting
        self.unit = "morphemes" if self.segmenting else "words"
        self.measures = {name: f"Accuracy on {name} {self.unit}" for name in MEASURES}

    def read(self, analysis: Mapping[str, Any]) -> Sentence:
        return Sentence.from_json(analysis)

    def marked(self, golds: Sequence[Sentence]) -> Array:
        raise NotImplementedError

    def mistakes(self, golds: Sequence[Sentence]) -> list[int]:
        return [asked - right for right, asked, _, _ in self.marked(golds).tolist()]

    def evaluate(self, test: Sequence[Sentence]) -> Marks:
        return Marks.from_rows(self.marked(test))

    def shown(self, sentence: Sentence) -> Sentence:
        bare = sentence.confirmed().unglossed()
        return bare if self.segmenting else bare._replace(words=tuple(map(whole, bare.words)))


class GlossLearner(Labeller):
    """The glosser's learner, which takes sentences as ``labelling.fitted`` gives them."""

    def __init__(
        self, glosser: Glosser | None = None, model: str = "ranker", labelling: str = "both"
    ) -> None:
        super().__init__(labelling)
        self.glosser = Glosser.train({}, model) if glosser is None else glosser
        self._sentences: list[Sentence] = []
        self._trained = 0

    def learn(self, analyses: Sequence[Sentence]) -> None:
        self._sentences += analyses
        if len(self._sentences) > REFIT * self._trained:
            self.glosser = Glosser.train(dict(enumerate(self._sentences)), self.glosser.model)
            self._trained = len(self._sentences)
        else:
            for sentence in analyses:
                self.glosser.learn(len(self.glosser), sentence)

    def assess(self, sentences: Sequence[Sentence], pieces: bool = True) -> list[Assessment]:
        assessments = []
        for sentence in sentences:
            suggestion = self.glosser.suggest(self.shown(sentence))
            forms = [nfc(morpheme.form) for morpheme in suggestion.sentence.morphemes()]
            found = {piece(form.lower()): self._seen(form) for form in forms} if pieces else {}
            mean = max(0.0, suggestion.entropy)
            assessments.append(Assessment(len(forms), mean * len(forms), mean, found))
        return assessments

    def marked(self, golds: Sequence[Sentence]) -> Array:
        return np.array([self._marked(gold) for gold in golds]).reshape(-1, 4)

    def _seen(self, form: str) -> int:
        return sum(count for _, count in self.glosser.lexicon.labels(form, self.tier))

    def _marked(self, gold: Sentence) -> tuple[int, int, int, int]:
        found = self.glosser.suggest(self.shown(gold)).sentence
        outcomes = [
            (nfc(getattr(guess, self.tier)) == nfc(wanted.known(self.tier)), not self._seen(nfc(wanted.form)))
            for word, suggested in zip(gold.words, found.words, strict=True)
            for wanted, guess in zip(word.morphemes, suggested.morphemes, strict=False)
            if wanted.known(self.tier)
        ]
        unknown = [right for right, is_new in outcomes if is_new]
        return sum(right for right, _ in outcomes), len(outcomes), sum(unknown), len(unknown)

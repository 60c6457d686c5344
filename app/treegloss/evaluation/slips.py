"""Labels that do not suit their surroundings, by the counts of all other labels.

A parser's weights have seen every accepted tree, slips included. These counts leave out the label that they
judge, and they use what a parser is not given: the accepted labels all around it.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from treegloss.glosses.sentence import LABEL_TIERS, Sentence
from treegloss.glosses.spelling import nfc
from treegloss.search.values import Uncertain
from treegloss.trees.parts import Part, children, label, parts, quoted, span_of
from treegloss.trees.tree import ROOT, Node, Token, Tree

SLIP_RATE = 0.01
"""The share of labels that are taken to be slips, before looking at them."""
OVERLAP = 0.15
"""Clues say partly the same, so each of a label's n clues has the weight n ** -OVERLAP."""
_CELLS = 2**20
"""How many pairs of a clue and a label are weighed at a time."""

Clue = tuple[Hashable, ...]
"""A question and, last, its answer. The question is a name, and anything that it takes as known."""


class Use(NamedTuple):
    """A label in one place. It competes with the other labels of its kind."""

    kind: str
    label: str
    ref: str
    what: str
    clues: list[Clue]


def unsuited(
    judged: Iterable[tuple[int, Tree | Sentence]], others: Iterable[Tree | Sentence]
) -> dict[int, list[Uncertain]]:
    """The labels that are more likely slips than not, by their analyses' keys. Others are only counted."""
    tallies, found = defaultdict[str, _Tally](_Tally), dict[int, list[Uncertain]]()
    places: dict[str, list[tuple[int, Use]]] = defaultdict(list)
    for key, analysis in judged:
        for use in _uses(analysis):
            tallies[use.kind].add(use)
            places[use.kind].append((key, use._replace(clues=[])))
    for use in chain.from_iterable(map(_uses, others)):
        tallies[use.kind].add(use)
    for kind, uses in places.items():
        for (key, use), (probability, rival) in zip(uses, tallies[kind].judge(len(uses)), strict=True):
            if probability < 0.5:
                text = f"{use.what}: {use.label or 'none'}, where the corpus suggests {rival or 'none'}"
                found.setdefault(key, []).append(Uncertain(probability, use.ref, text))
    return found


class _Tally:
    """The uses of one kind of label, in a naive Bayes model with Witten-Bell smoothing."""

    def __init__(self) -> None:
        self.names, self.questions, self.answers = (
            defaultdict[Hashable, int](count().__next__) for _ in "123"
        )
        self.rows, self.starts = array("i"), [0]
        """The label, question and answer of every clue, and where the clues of each use start."""

    def add(self, use: Use) -> None:
        for clue in use.clues:
            self.rows.extend((self.names[use.label], self.questions[clue[:-1]], self.answers[clue]))
        self.starts.append(len(self.rows) // 3)

    def judge(self, first: int) -> Iterator[tuple[float, Hashable]]:
        """For each of the first uses, the probability that it is right, and the label that suits it best."""
        labels, questions, answers = np.array(self.rows).reshape(-1, 3).T
        names, starts, ones = list(self.names), np.array(self.starts), np.ones(len(labels), np.float32)
        answered, asked = (csr_array((ones, (rows, labels))) for rows in (answers, questions))
        question_of = np.zeros(len(self.answers), np.int32)
        question_of[answers] = questions
        seen, seen_with = answered.nonzero()
        variety = csr_array((ones[: len(seen)], (question_of[seen], seen_with)))
        prior = np.bincount(labels[starts[:-1]]) / (len(starts) - 1)
        step = max(1, _CELLS * (len(starts) - 1) // (len(labels) * len(names)))
        for start in range(0, first, step):
            bounds = starts[start : min(start + step, first) + 1]
            some = slice(bounds[0], bounds[-1])
            same, total = answered[answers[some]].toarray(), asked[questions[some]].toarray()
            kinds, own = variety[questions[some]].toarray(), (np.arange(len(same)), labels[some])
            same[own] -= 1
            total[own] -= 1
            kinds[own] -= same[own] == 0
            kinds = kinds.clip(1)
            usual = same.sum(1, keepdims=True).clip(1) / total.sum(1, keepdims=True).clip(1)
            evidence = np.add.reduceat(
                np.log((same / usual + kinds) / (total + kinds)), bounds[:-1] - bounds[0]
            )
            weights = np.diff(bounds) ** -OVERLAP
            posterior, given = (
                softmax(np.log(prior) + weights[:, None] * evidence, axis=1),
                labels[bounds[:-1]],
            )
            # A slip is any label at all, so a rare label is not doubted for being rare.
            fit = (1 - SLIP_RATE) * posterior[np.arange(len(given)), given] / prior[given]
            rivals = (names[at] for at in posterior.argmax(1))
            yield from zip((fit / (fit + SLIP_RATE)).tolist(), rivals, strict=True)


def _uses(analysis: Tree | Sentence) -> Iterator[Use]:
    return _tree_uses(analysis) if isinstance(analysis, Tree) else _gloss_uses(analysis)


def _tree_uses(tree: Tree) -> Iterator[Use]:
    """The categories, tags and functions of all that has words. Punctuation is set by rule."""
    table, below, spans, forms = parts(tree), children(tree), tree.spans(), tree.words
    for id, refs in below.items():
        above = None if id == ROOT else label(table[f"n{id}"])
        row = [(table[ref].function, label(table[ref])) for ref in refs]
        for at, ref in enumerate(refs):
            if not any(map(str.isalnum, words := quoted(forms, span_of(ref, spans)))):
                continue
            part, (function, name), what = table[ref], row[at], words if ref[0] == "n" else f"“{words}”"
            sides = {"before": row[at - 1] if at else (), "after": row[at + 1] if at + 1 < len(row) else ()}
            around: list[Clue] = [("function", function), ("parent", function, above)]
            around += [(side, function, above, sister) for side, sister in sides.items()]
            if isinstance(part, Node):
                yield Use(
                    "category", name, ref, what, around + _inside([table[one] for one in below[part.id]])
                )
            elif isinstance(part, Token):
                word = part.form.casefold()
                around += [("word", word), ("ending", word[-2:]), ("morphology", part.morph)]
                yield Use("pos", name, ref, what, around)
            others = frozenset(other for other, _ in row[:at] + row[at + 1 :])
            around = [("label", name), ("parent", name, above), ("sisters", above, others)]
            around += [(side, above, sister[:1]) for side, sister in sides.items()]
            yield Use("function", function, ref, f"The function of {what}", around)


def _inside(below: list[Part]) -> list[Clue]:
    """What a node's children tell of its category."""
    below = [one for one in below if not isinstance(one, Token) or any(map(str.isalnum, one.form))]
    pairs = [(one.function, label(one)) for one in below]
    clues: list[Clue] = [("functions", frozenset(function for function, _ in pairs)), ("first", *pairs[:1])]
    clues += [("child", *pair) for pair in pairs]
    tokens = (one for one in below if isinstance(one, Token) and one.morph)
    return list(dict.fromkeys(clues + [("morphology", one.function, one.pos, one.morph) for one in tokens]))


def _gloss_uses(sentence: Sentence) -> Iterator[Use]:
    for number, word in enumerate(sentence.words):
        for tier in LABEL_TIERS:
            row = [None, *(nfc(morpheme.known(tier)) for morpheme in word.morphemes), None]
            for at, morpheme in enumerate(word.morphemes):
                before, name, after = row[at : at + 3]
                clues: list[Clue] = [
                    ("form", nfc(morpheme.form).casefold()),
                    ("before", before),
                    ("after", after),
                ]
                if name:
                    yield Use(tier, name, f"w{number}.{at}", f"“{morpheme.form}” in “{word.form}”", clues)

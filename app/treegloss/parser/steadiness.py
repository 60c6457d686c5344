"""The preference of a re-prediction for what is on the screen.

A person who has read a part does not read it again, so a change has to be worth more than a first guess. The
preference acts only on the choice of a tree. Probabilities are the same with it and without.
"""

from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.chart.derivations import Outlines
from treegloss.parser.chart.options import UNIT
from treegloss.parser.completion.functions import Contexts
from treegloss.parser.inference import Inference
from treegloss.parser.sentence import Sentence
from treegloss.trees.tree import Node, Span, Token, Tree


class Screen(NamedTuple):
    """The tree that a person is looking at, and the tokens of the part that they have just edited.

    An edit of no tokens says nothing about the structure, as when a lemma is corrected.
    """

    tree: Tree
    edited: Span = frozenset()
    is_released: bool = False
    """Whether the edit handed those tokens back to the parser. Then they are parsed afresh."""


class Bonus(NamedTuple):
    node: float  # in expected right nodes, as is the next
    tag: float
    function: float  # in log probability


OPEN = Bonus(0.25, 0.2, 3.0)
PASSED = Bonus(0.8, 0.8, 6.0)
"""For what the person has passed over: the nodes above the edit, and its and their sisters before it."""

EDITED = PASSED._replace(function=0.0)
"""For the edited part, whose function may be that of its former place or label."""

CHARGE = 0.2
"""What each node costs besides the threshold, since a new one has to be read. A released one is spared it."""

_PLAUSIBLE = 0.1  # A label that is less probable than this gets that much less of its bonus.


class Steadiness:
    def __init__(self, screen: Screen, sentence: Sentence, inference: Inference) -> None:
        self._inference, labels, mask = inference, sentence.labels, sentence.locks.mask
        self._tags, self._categories = np.zeros_like(inference.tags), np.zeros_like(inference.categories)
        self._functions: dict[tuple[int, int, bool], tuple[int, float]] = {}
        """By unit, label and whether that is a tag: the function on the screen, and its bonus."""
        self._function_count = len(labels.functions)
        tree, edited = screen.tree, mask(screen.edited)
        spans = {id: mask(span) for id, span in tree.spans().items()}
        tokens = [tree.tokens[position] for position in sentence.locks.content]
        shown: list[tuple[int, str, Token | Node, bool]] = [
            *((1 << word, token.pos, token, True) for word, token in enumerate(tokens)),
            *((spans[node.id], node.category, node, False) for node in tree.nodes),
        ]
        units = inference.options.by_mask()
        self._free = [unit for span, unit in units.items() if screen.is_released and span & edited == span]
        for span, name, part, is_tag in shown:
            bonuses, names = (self._tags, labels.tags) if is_tag else (self._categories, labels.categories)
            unit, label = units.get(span, -1), names.numbers.get(name, -1)
            if unit < 0 or unit in self._free or not 0 <= label < bonuses.shape[1]:
                continue
            bonus = _bonus(span, spans[part.parent], edited)
            bonuses[unit, label] = bonus.tag if is_tag else bonus.node
            # A node that a person has made has no function until the parser gives it one.
            is_blank = not part.function and not is_tag and span in sentence.locks.required
            if part.function in labels.functions.numbers and not is_blank:
                self._functions[unit, label, is_tag] = labels.functions.numbers[part.function], bonus.function

    def best(self) -> Array:
        """The derivation that ``Inference.best`` chooses once each label on the screen has its bonus."""
        inference = self._inference
        tags, categories = (
            posteriors + bonuses * np.minimum(1, posteriors / _PLAUSIBLE)
            for posteriors, bonuses in (
                (inference.tags, self._tags),
                (inference.categories, self._categories),
            )
        )
        categories[self._free] += CHARGE
        return inference.best_by(tags, categories, inference.mixing.threshold + CHARGE)

    def functions(self, found: Outlines, rows: Contexts) -> Array:
        """The bonus of each function in each row of the contexts of one outline."""
        n, depth = len(self._tags), self._inference.chains.shape[1]
        units = self._inference.options.table[(found.ids[0] - 1) // depth, UNIT].tolist()
        bonuses = np.zeros((len(rows.given), self._function_count), np.float32)
        for element, label in enumerate(found.labels[0].tolist()):
            key = (element, label, True) if element < n else (units[element], label, False)
            function, bonus = self._functions.get(key, (0, 0.0))
            if element != n:
                bonuses[rows.rows[0, element], function] = bonus
        return bonuses


def _bonus(span: int, parent: int, edited: int) -> Bonus:
    """The bonus of a part, from its words, those of its parent and those of the edit."""
    if span == edited:
        return EDITED
    is_above = span & edited == edited
    is_before = parent & edited == edited and not span & edited and span & -span < edited & -edited
    return PASSED if is_above or is_before else OPEN

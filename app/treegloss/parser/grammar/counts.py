"""Everything that is counted: fragments, back-off rules and words. Counts can be taken back exactly."""

from collections.abc import Mapping

import numpy as np

from treegloss.numerics.kernels import Array, new_table, with_room
from treegloss.parser.grammar.fragments import Fragments
from treegloss.parser.grammar.heads import rank_table
from treegloss.parser.grammar.labels import Labels
from treegloss.parser.grammar.lexicon import Lexicon
from treegloss.parser.grammar.outline import Outline, survey
from treegloss.parser.grammar.rules import binarise
from treegloss.parser.grammar.words import WORD
from treegloss.trees.heads import HeadRules


class Grammar:
    def __init__(
        self, labels: Labels, head_rules: HeadRules, arrays: Mapping[str, Array] | None = None
    ) -> None:
        self.labels, self.head_rules = labels, head_rules
        self.fragments = Fragments(arrays)
        self.lexicon = Lexicon(arrays["lexicon"] if arrays else None)
        self.backoff = arrays["backoff"] if arrays else new_table(0)
        self._ranks, self._ranked = np.zeros((0, 0), np.int64), (0, 0)

    def arrays(self) -> dict[str, Array]:
        return self.fragments.arrays() | {"lexicon": self.lexicon.table, "backoff": self.backoff}

    @property
    def ranks(self) -> Array:
        """The head rules, for the labels known now."""
        known = len(self.labels.categories), len(self.labels.tags)
        if known != self._ranked:
            self._ranks, self._ranked = rank_table(self.head_rules, self.labels), known
        return self._ranks

    def relabel(self, labels: Labels) -> None:
        """Go over to a copy of the labels, or back from one that may have grown."""
        if (len(labels.categories), len(labels.tags)) != self._ranked:
            self._ranked = (0, 0)
        self.labels = labels

    def count(self, tree: Outline, change: int) -> Array:
        """Count a tree's words and rules. Returns it binarised, for ``fragments``."""
        self.lexicon.count(tree.words, tree.tags, change)
        self.backoff = with_room(self.backoff, 40 * len(tree.labels))
        info = survey(tree.labels, tree.parents, len(tree.content), self.ranks)
        return binarise(
            tree.labels,
            tree.parents,
            tree.functions,
            info,
            tree.words[tree.content, WORD],
            self.backoff,
            change,
        )

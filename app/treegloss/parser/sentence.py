"""A sentence made ready for the chart: its words told from its punctuation, under the constraints."""

from collections.abc import Sequence

import numpy as np

from treegloss.parser.chart.locks import Locks
from treegloss.parser.completion.punctuation import Punctuation, neighbours
from treegloss.parser.given.tiers import Given
from treegloss.parser.grammar.counts import Grammar
from treegloss.parser.grammar.words import describe, looks_like_punctuation
from treegloss.trees.constraints import Constraints, TokenLock

MAX_TOKENS = 250
"""The most tokens that are parsed. A longer sentence gets a flat tree."""

_UNLOCKED = TokenLock(-1)


class Sentence:
    def __init__(
        self,
        forms: Sequence[str],
        constraints: Constraints,
        grammar: Grammar,
        punctuation: Punctuation,
        given: Given | None = None,
    ) -> None:
        self.forms, self.constraints, self.given = forms, constraints, given
        self.foreign_tags: dict[int, str] = {}
        """Locked tags that no rule knows, by position. The constraints have stand-ins for them."""
        self.token_locks = {lock.position: lock for lock in constraints.tokens}
        may_grow = constraints or given or not len(grammar.labels.tags)
        self.labels = grammar.labels.copy() if may_grow else grammar.labels
        self.words = describe(forms)
        self.tag_scores, self.lexical = grammar.lexicon.estimate(self.words, len(grammar.labels.tags))
        self.mark_tags = self._find_marks(grammar, punctuation)
        """The tag of each token that is set aside as punctuation."""
        positions = [position for position in range(len(forms)) if position not in self.mark_tags]
        self.content = np.array(positions)
        self.locks = Locks(self.labels, positions, constraints)
        rows, self.mark_functions = [], []
        for position, left, right in neighbours(positions, len(forms)):
            way, function = punctuation.convention(forms[position], left, right)
            rows.append((way, left, right, *self._holder(position)))
            self.mark_functions.append(function)
        self.marks = np.array(rows, np.int64).reshape(-1, 5)

    def _find_marks(self, grammar: Grammar, punctuation: Punctuation) -> dict[int, int]:
        if not punctuation.tags:
            return {}
        names, marks = grammar.labels.tags.names, {}
        likeliest = self.tag_scores.argmax(axis=1).tolist()
        for position, form in enumerate(self.forms):
            lock = self.token_locks.get(position, _UNLOCKED)
            if lock.pos is not None:
                choices = {lock.pos} & punctuation.tags
            elif names[likeliest[position]] in punctuation.tags:
                is_mark = looks_like_punctuation(form) or grammar.lexicon.knows(self.words[position])
                choices = set(punctuation.tags) if is_mark else set()
            elif looks_like_punctuation(form) and not grammar.lexicon.knows(self.words[position]):
                choices = set(punctuation.tags)
            else:
                continue
            if tags := sorted(grammar.labels.tags.numbers[name] for name in choices - lock.blocked_pos):
                marks[position] = max(tags, key=self.tag_scores[position].__getitem__)
        # The chart needs a word in every node, so where there is none, punctuation stands in.
        for tokens in [*(node.tokens for node in self.constraints.required), range(len(self.forms))]:
            if all(position in marks for position in tokens):
                marks = {position: tag for position, tag in marks.items() if position not in tokens}
        return marks

    def _holder(self, position: int) -> tuple[int, bool]:
        """The lowest required node over a mark, and whether the mark is its child."""
        required = self.constraints.required
        around = [
            (len(node.tokens), -place) for place, node in enumerate(required) if position in node.tokens
        ]
        pinned = any(attached.child == {position} for attached in self.constraints.attached)
        return -min(around)[1] if around else -1, pinned

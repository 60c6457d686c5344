"""Constraints as the chart needs them: over bit masks of the words, with punctuation set aside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain as concatenate
from itertools import combinations, count
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.grammar.labels import Chain, Labels, Vocabulary
from treegloss.trees.constraints import Constraints
from treegloss.trees.tree import Span

UNSEEN = -14.0
"""The log probability of a label that a constraint calls for and the span model does not know."""


class Pattern(NamedTuple):
    """What the chain of categories over one span must look like."""

    required: tuple[int | None, ...] = ()
    blocked: frozenset[int] = frozenset()
    nothing_above: bool = False
    nothing_below: bool = False
    nothing_else: bool = False


@lru_cache(maxsize=1 << 16)
def match(pattern: Pattern, chain: Chain) -> tuple[int, ...] | None:
    """The levels of the chain at which the required nodes stand, or None if it does not fit."""
    closed = pattern.nothing_above or pattern.nothing_below
    if (pattern.nothing_else or (closed and not pattern.required)) and len(chain) != len(pattern.required):
        return None
    for levels in combinations(range(len(chain)), len(pattern.required)):
        wanted = dict(zip(levels, pattern.required, strict=True))
        if (pattern.nothing_above and 0 not in wanted) or (
            pattern.nothing_below and len(chain) - 1 not in wanted
        ):
            continue
        if all(
            c not in pattern.blocked if wanted.get(i) is None else c == wanted[i] for i, c in enumerate(chain)
        ):
            return levels
    return None


@dataclass
class Locks:
    labels: Labels
    content: Sequence[int]
    constraints: Constraints
    patterns: dict[int, Pattern] = field(default_factory=dict)
    required: dict[int, list[int]] = field(default_factory=dict)
    """For each span, its places in ``constraints.required``, from the top down."""
    _between: list[tuple[int, int]] = field(default_factory=list)

    def __post_init__(self) -> None:
        constraints, number = self.constraints, self.labels.categories.add
        self.word_at = {position: i for i, position in enumerate(self.content)}
        for place, node in sorted(enumerate(constraints.required), key=lambda pair: -len(pair[1].tokens)):
            span, category = self.mask(node.tokens), None if node.category is None else number(node.category)
            self.required.setdefault(span, []).append(place)
            self._amend(span, required=(*self.patterns.get(span, Pattern()).required, category))
        for tokens, name in constraints.blocked:
            span = self.mask(tokens)
            if name is None:
                self._amend(span, nothing_else=True)
            else:
                self._amend(span, blocked=self.patterns.get(span, Pattern()).blocked | {number(name)})
        for child, parent in constraints.attached:
            if below := self.mask(child):
                above = (1 << len(self.content)) - 1 if parent is None else self.mask(parent)
                if below == above:
                    self._amend(below, nothing_else=True)
                else:
                    self._between.append((below, above))
                    self._amend(below, nothing_above=True)
                    self._amend(above, nothing_below=True)

    def _amend(self, span: int, **changes: object) -> None:
        self.patterns[span] = self.patterns.get(span, Pattern())._replace(**changes)  # type: ignore[arg-type]

    def mask(self, tokens: Span) -> int:
        return sum(1 << self.word_at[position] for position in tokens if position in self.word_at)

    def function(self, span: int) -> int:
        """The locked function of the top required node over a span, or -1."""
        name = self.constraints.required[self.required[span][0]].function
        return -1 if name is None else self.labels.functions.add(name)

    def word_functions(self) -> Iterator[tuple[int, int]]:
        for lock in self.constraints.tokens:
            if lock.function is not None and lock.position in self.word_at:
                yield self.word_at[lock.position], self.labels.functions.add(lock.function)

    def admits(self, span: int) -> bool:
        """May a node that is not required stand over these words?"""
        for other in self.required:
            shared = span & other
            if shared and shared != span and shared != other:
                return False
        return not any(
            below & span == below != span and above & span == span != above for below, above in self._between
        )

    def home(self, span: int) -> int:
        """The size of the smallest required span that has these words and more."""
        around = (other.bit_count() for other in self.required if other & span == span != other)
        return min(around, default=len(self.content))

    def restrict_tags(self, scores: Array, positions: Sequence[int]) -> Array:
        """Scores for the tokens at these positions, with a column for every tag; -inf rules one out."""
        locks = {lock.position: lock for lock in self.constraints.tokens}
        tags, allowed = self.labels.tags, {}
        if not len(tags):
            tags.add("")
        for row, position in enumerate(positions):
            if lock := locks.get(position):
                names = (
                    [lock.pos]
                    if lock.pos is not None
                    else [t for t in tags.names if t not in lock.blocked_pos]
                )
                allowed[row] = [tags.add(name) for name in names] or [_spare(tags, lock.blocked_pos)]
        scores = widened(scores, len(tags))
        for row, columns in allowed.items():
            kept = np.maximum(scores[row, columns], 2 * UNSEEN)
            scores[row] = -np.inf
            scores[row, columns] = kept - np.logaddexp.reduce(kept)
        return scores

    def restrict_chains(self, scores: Array, spans: Sequence[int]) -> Array:
        """Scores for the chains over these spans, as those of tags. A required span always keeps one."""
        chains = self.labels.chains
        rows = [(row, self.patterns[span]) for row, span in enumerate(spans) if span in self.patterns]
        for row, pattern in rows:
            if pattern.required:
                free = self._free_category(scores[row], pattern) if None in pattern.required else 0
                chains.add(tuple(free if category is None else category for category in pattern.required))
        scores = widened(scores, len(chains))
        fits = {
            pattern: np.array([match(pattern, chain) is not None for chain in chains.names])
            for pattern in {pattern for _, pattern in rows}
        }
        if rows:
            places, required = [row for row, _ in rows], [row for row, pattern in rows if pattern.required]
            fitting = [fits[pattern] for _, pattern in rows]
            scores[places] = np.where(fitting, np.maximum(scores[places], 2 * UNSEEN), -np.inf)
            scores[required] -= np.logaddexp.reduce(scores[required], axis=1, keepdims=True)
        return scores

    def _free_category(self, scores: Array, pattern: Pattern) -> int:
        categories = self.labels.categories
        ranked = concatenate.from_iterable(self.labels.chains.names[chain] for chain in np.argsort(-scores))
        best = next((category for category in ranked if category not in pattern.blocked), None)
        return best or _spare(categories, frozenset(categories.names[number] for number in pattern.blocked))


def _spare(vocabulary: Vocabulary[str], blocked: frozenset[str]) -> int:
    """A placeholder, for when the model knows no label that is allowed."""
    names: Iterator[str] = ("?" * length for length in count())
    return vocabulary.add(next(name for name in names if name not in blocked))


def widened(scores: Array, columns: int) -> Array:
    """A copy with columns for labels that came after the scores."""
    wide = np.full((len(scores), columns), UNSEEN)
    wide[:, : scores.shape[1]] = scores
    return wide

"""What an annotator has settled about a sentence, stated over token sets so that it outlives any one tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.trees.tree import Span, runs


class Conflict(UserError):
    """No tree can meet all the constraints. ``spans`` are the token sets at fault."""

    def __init__(self, message: str, *spans: Span) -> None:
        super().__init__(message)
        self.spans = spans


class Required(NamedTuple):
    """A node over exactly these tokens. ``None`` leaves a label to the parser.

    Several over the same tokens are a unary chain, listed from the top down.
    """

    tokens: Span
    category: str | None = None
    function: str | None = None


class Blocked(NamedTuple):
    """No node with this category over these tokens; with ``None``, no node besides the required ones."""

    tokens: Span
    category: str | None = None


class Attached(NamedTuple):
    """No node besides the required ones stands between a child and its parent.

    The child is a token or a required node. The parent is a required node or, with ``None``, the root.
    """

    child: Span
    parent: Span | None


class TokenLock(NamedTuple):
    """The settled values of one token, and tags that it must not get."""

    position: int
    pos: str | None = None
    function: str | None = None
    lemma: str | None = None
    morph: str | None = None
    blocked_pos: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Constraints:
    required: tuple[Required, ...] = ()
    blocked: tuple[Blocked, ...] = ()
    attached: tuple[Attached, ...] = ()
    tokens: tuple[TokenLock, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.required or self.blocked or self.attached or self.tokens)

    def check(self, words: Sequence[str]) -> None:
        """Raise ``Conflict``, quoting the words, unless some tree over them meets every constraint."""
        everything = frozenset(range(len(words)))
        spans = [c.tokens for c in self.required] + [c.tokens for c in self.blocked]
        spans += [c.child for c in self.attached] + [frozenset([lock.position]) for lock in self.tokens]
        if not all(span and span <= everything for span in spans):
            raise Conflict("A constraint refers to tokens that the sentence does not have.")

        def quote(span: Span, category: str | None = None) -> str:
            text = " … ".join(" ".join(words[start:end]) for start, end in runs(span))
            return f"{category} “{text}”" if category else f"“{text}”"

        for a, b in combinations(self.required, 2):
            if not (a.tokens.isdisjoint(b.tokens) or a.tokens <= b.tokens or b.tokens <= a.tokens):
                message = f"{quote(*a[:2])} and {quote(*b[:2])} overlap, but neither contains the other."
                raise Conflict(message, a.tokens, b.tokens)
        labelled = {(node.tokens, node.category) for node in self.required if node.category is not None}
        for block in self.blocked:
            if block in labelled:
                raise Conflict(f"{quote(*block)} is both required and blocked.", block.tokens)
        held = {node.tokens for node in self.required}
        for child, parent in self.attached:
            if (len(child) > 1 and child not in held) or not (parent is None or child <= parent in held):
                raise Conflict(f"{quote(child)} is attached to a node that does not hold it.", child)
        seen: set[int] = set()
        for lock in self.tokens:
            token = frozenset([lock.position])
            if lock.position in seen:
                raise Conflict(f"{quote(token)} is locked twice.", token)
            if lock.pos in lock.blocked_pos:
                raise Conflict(f"{quote(token, lock.pos)} is both required and blocked.", token)
            seen.add(lock.position)

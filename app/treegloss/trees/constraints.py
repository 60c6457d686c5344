"""What an annotator has settled about a sentence, stated over token sets so that it outlives any one tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.trees.links import NO_LINKS, Links
from treegloss.trees.parts import quoted
from treegloss.trees.tree import ROOT, Span, Tree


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
    links: Links = NO_LINKS

    def __bool__(self) -> bool:
        """Whether anything binds the chart, which links do not."""
        return bool(self.required or self.blocked or self.attached or self.tokens)

    @classmethod
    def fixing(cls, tree: Tree) -> "Constraints":
        """The constraints that only this tree meets, gaps and secondary edges aside."""
        spans = tree.spans()
        nodes = [node for node in tree.top_down() if spans[node.id]]
        children = [(spans[node.id], node.parent) for node in nodes]
        children += [(frozenset([position]), token.parent) for position, token in enumerate(tree.tokens)]
        return cls(
            required=tuple(Required(spans[node.id], node.category, node.function) for node in nodes),
            attached=tuple(Attached(span, None if id == ROOT else spans[id]) for span, id in children),
            tokens=tuple(
                TokenLock(i, t.pos, t.function, t.lemma, t.morph) for i, t in enumerate(tree.tokens)
            ),
        )

    def hold_in(self, tree: Tree) -> bool:
        if not self.links.hold_in(tree):
            return False
        spans = tree.spans()
        waiting: dict[Span, list[Required]] = {}
        for wanted in self.required:
            waiting.setdefault(wanted.tokens, []).append(wanted)
        others = []  # the spans of the other nodes, and whether a required one is above or below in the chain
        for node in tree.top_down():
            span, queue = spans[node.id], waiting.get(spans[node.id], [])
            if Blocked(span, node.category) in self.blocked:
                return False
            if queue and _agree(queue[0][1:], (node.category, node.function)):
                queue.pop(0)
            elif span:
                others.append((span, sum(r.tokens == span for r in self.required) > len(queue), bool(queue)))
        for span, has_above, has_below in others:
            if Blocked(span) in self.blocked:
                return False
            for child, parent in self.attached:
                under = parent is None or span < parent or (span == parent and has_above and not has_below)
                if under and (child < span or (child == span and (not has_above or child == parent))):
                    return False
        return not any(waiting.values()) and all(
            _agree(lock[1:5], (token.pos, token.function, token.lemma, token.morph))
            and token.pos not in lock.blocked_pos
            for lock in self.tokens
            for token in [tree.tokens[lock.position]]
        )

    def check(self, words: Sequence[str]) -> None:
        """Raise ``Conflict``, quoting the words, unless some tree over them meets every constraint."""
        everything = frozenset(range(len(words)))
        spans = [c.tokens for c in self.required] + [c.tokens for c in self.blocked]
        spans += [c.child for c in self.attached] + [frozenset([lock.position]) for lock in self.tokens]
        if not all(span and span <= everything for span in spans):
            raise Conflict("A constraint refers to tokens that the sentence does not have.")

        def quote(span: Span, category: str | None = None) -> str:
            text = quoted(words, span)
            return f"{category} “{text}”" if category else f"“{text}”"

        for a, b in combinations(self.required, 2):
            if not (a.tokens.isdisjoint(b.tokens) or a.tokens <= b.tokens or b.tokens <= a.tokens):
                message = f"{quote(*a[:2])} and {quote(*b[:2])} overlap, but neither contains the other."
                raise Conflict(message, a.tokens, b.tokens)
        labelled = {(node.tokens, node.category) for node in self.required if node.category is not None}
        for block in self.blocked:
            if tuple(block) in labelled:
                raise Conflict(f"{quote(*block)} is both required and blocked.", block.tokens)
        nodes = {node.tokens for node in self.required}
        for child, parent in self.attached:
            if (len(child) > 1 and child not in nodes) or not (parent is None or child <= parent in nodes):
                raise Conflict(f"{quote(child)} is attached to a node that does not hold it.", child)
        seen: set[int] = set()
        for lock in self.tokens:
            token = frozenset([lock.position])
            if lock.position in seen:
                raise Conflict(f"{quote(token)} is locked twice.", token)
            if lock.pos in lock.blocked_pos:
                raise Conflict(f"{quote(token, lock.pos)} is both required and blocked.", token)
            seen.add(lock.position)


NO_CONSTRAINTS = Constraints()


def _agree(locked: Sequence[object], actual: Sequence[str]) -> bool:
    return all(a is None or a == b for a, b in zip(locked, actual, strict=True))

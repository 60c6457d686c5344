"""A tree in progress, and which parts of it the annotator has settled."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from treegloss.errors import UserError
from treegloss.trees.flaws import mended
from treegloss.trees.parts import children, descendants, parts
from treegloss.trees.tree import ROOT, SecondaryEdge, Span, Token, Tree

LOCKS: dict[str, tuple[str, ...]] = {
    "n": ("span", "category", "function", "parent", "coindex"),
    "t": ("pos", "function", "lemma", "morph", "parent", "coindex"),
    "g": ("gap",),
}
"""What can be locked on a node, a token and a gap."""
_VALUES = ("pos", "function", "lemma", "morph", "coindex")

MAX_TOKENS, MAX_LETTERS, MAX_PARTS = 2000, 10_000, 5000
MAX_MARKS = 2000


class InvalidDraft(UserError):
    """The data given is not a draft."""


class Mark(NamedTuple):
    """A node, POS tag, gap or secondary edge that is required or blocked, whether or not the tree has it.

    For a tag, ``tokens`` holds its token; for a gap, the position of the gap; for an edge, the tokens of its
    child, and ``parent`` those of its parent. ``None`` is any label.
    """

    tokens: Span
    label: str | None = None
    kind: str = "node"
    parent: Span = frozenset()

    def moved(self, places: Callable[[Span], Iterable[int]]) -> "Mark":
        """The mark with new positions for its tokens."""
        return self._replace(tokens=frozenset(places(self.tokens)), parent=frozenset(places(self.parent)))

    def to_json(self) -> dict[str, Any]:
        data = {"tokens": sorted(self.tokens), "label": self.label, "kind": self.kind}
        return data | {"parent": sorted(self.parent)} if self.parent else data


@dataclass(frozen=True)
class Draft:
    tree: Tree
    locks: Mapping[str, frozenset[str]] = field(default_factory=dict)
    required: tuple[Mark, ...] = ()
    blocked: tuple[Mark, ...] = ()
    guessed: frozenset[tuple[str, str]] = frozenset()
    """The child and parent of each secondary edge that is the parser's. All others are given."""

    @classmethod
    def given(cls, sentence: Tree) -> "Draft":
        """A sentence that has no tree yet, with all that came with it locked.

        Where words have lemmas or morphology, a tagged word that lacks them was given none.
        """
        has_lemmas, has_morphs = (
            any(getattr(t, name) for t in sentence.tokens) for name in ("lemma", "morph")
        )
        filled = {"lemma"} if has_lemmas else set()
        filled |= {"morph"} if has_lemmas or has_morphs else set()
        locks = {f"g{gap.id}": frozenset(LOCKS["g"]) for gap in sentence.gaps}
        for position, token in enumerate(sentence.tokens):
            if given := {name for name in _VALUES if getattr(token, name) or (token.pos and name in filled)}:
                locks[f"t{position}"] = frozenset(given)
        blocked = dict.fromkeys(Mark(frozenset([gap.position]), None, "gap") for gap in sentence.gaps)
        return cls(sentence, locks, (), tuple(blocked))

    def sentence(self) -> Tree:
        """The inverse of ``given``: no nodes, and none of the parser's guesses."""
        tokens = []
        for position, token in enumerate(self.tree.tokens):
            values = {name: getattr(token, name) for name in _VALUES if self.has(f"t{position}", name)}
            tokens.append(Token(token.form, extra=token.extra, **values))
        gaps = tuple(gap for gap in self.tree.gaps if gap.parent == ROOT and self.has(f"g{gap.id}", "gap"))
        return mended(Tree(tuple(tokens), (), gaps, (), self.tree.id, self.tree.meta), self.tree)

    def has(self, ref: str, lock: str) -> bool:
        return lock in self.locks.get(ref, ())

    def settles(self, child: str, parent: str) -> bool:
        """Whether both parts are confirmed, and with them whether an edge leads from one to the other."""
        return self.has(child, "parent") and all(
            self.has(ref, lock) for ref in (child, parent) for lock in LOCKS[ref[0]] if lock != "parent"
        )

    def given_edges(self) -> list[SecondaryEdge]:
        return [e for e in self.tree.secondary if e[:2] not in self.guessed or self.settles(*e[:2])]

    def with_tree(self, tree: Tree) -> "Draft":
        """The draft with another tree, and the locks of the parts that it still has."""
        table, guessed = parts(tree), self.guessed.intersection(edge[:2] for edge in tree.secondary)
        locks = {ref: on for ref, on in self.locks.items() if ref in table}
        return replace(self, tree=tree, locks=locks, guessed=guessed)

    def revised(self, tree: Tree) -> "Draft":
        """The draft with another tree of as many words, which a rule has made.

        What changes in or beside a settled part is settled too. Required and blocked spans go, if they
        are of a kind that has changed and so might contradict it.
        """
        old, locks, kinds = parts(self.tree), dict(self.locks), set()
        below = children(tree)
        for ref, part in parts(tree).items():
            was = old.get(ref)
            if part == was:
                continue
            kinds |= {"g": {"gap"}, "n": {"node"}, "t": {"node", "pos"}}[ref[0]]
            if was is None and any(
                one in self.locks for one in (f"n{part.parent}", *descendants(below, [ref]))
            ):
                locks[ref] = frozenset(LOCKS[ref[0]])
            elif ref in locks:
                locks[ref] |= {
                    on for on in LOCKS[ref[0]] if getattr(part, on, None) != getattr(was, on, None)
                }
        kinds |= {"node"} if len(tree.nodes) != len(self.tree.nodes) else set()
        required, blocked = (
            tuple(m for m in some if m.kind not in kinds) for some in (self.required, self.blocked)
        )
        guessed = self.guessed.intersection(
            edge[:2] for edge in tree.secondary if edge in self.tree.secondary
        )
        return Draft(tree, locks, required, blocked, guessed).with_tree(tree)

    def locked(self, refs: Iterable[str] | None = None) -> "Draft":
        """The draft with every lock on these parts, or on the whole tree."""
        refs = parts(self.tree) if refs is None else refs
        draft = replace(self, locks={**self.locks, **{ref: frozenset(LOCKS[ref[0]]) for ref in refs}})
        return replace(draft, guessed=frozenset(ends for ends in self.guessed if not draft.settles(*ends)))

    def subtree(self, node: int) -> list[str]:
        """A node and all that it dominates; for the root, the whole tree."""
        below = children(self.tree)
        if node not in below:
            raise InvalidDraft(f"The tree has no node {node}.")
        return descendants(below, below[ROOT] if node == ROOT else [f"n{node}"])

    def to_json(self) -> dict[str, Any]:
        guessed = [list(edge[:2]) for edge in self.tree.secondary if edge[:2] in self.guessed]
        return {
            "tree": self.tree.to_json(),
            "locks": {ref: [lock for lock in LOCKS[ref[0]] if lock in on] for ref, on in self.locks.items()},
            "required": [mark.to_json() for mark in self.required],
            "blocked": [mark.to_json() for mark in self.blocked],
        } | ({"guessed": guessed} if guessed else {})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Draft":
        """The inverse of ``to_json``, checked. Other keys, such as an undo history, are left behind."""
        try:
            tree = Tree.from_json(data["tree"])
            locks = {ref: frozenset(on) for ref, on in data.get("locks", {}).items() if on}
            required, blocked = (
                tuple(_mark(row, len(tree.tokens)) for row in data.get(name, ()))
                for name in ("required", "blocked")
            )
            guessed = frozenset((child, parent) for child, parent in data.get("guessed", ()))
        except KeyError as error:
            raise InvalidDraft(f"Not a draft: {error} is missing.") from error
        except (TypeError, AttributeError, ValueError) as error:
            raise InvalidDraft(f"Not a draft: {error}") from error
        check_size(tree)
        if len(required) + len(blocked) > MAX_MARKS:
            raise InvalidDraft(f"A draft can require and block at most {MAX_MARKS} things.")
        if any(mark.kind == "gap" for mark in required):
            raise InvalidDraft("A gap cannot be required; add it to the tree and lock it.")
        if any(mark.kind == "edge" for mark in required):
            raise InvalidDraft("A secondary edge cannot be required; add it to the tree.")
        draft = cls(tree, locks, required, blocked, guessed).with_tree(tree)
        for ref, on in draft.locks.items():
            if not on <= set(LOCKS[ref[0]]):
                raise InvalidDraft(f"The locks of {ref} can be {', '.join(LOCKS[ref[0]])}.")
        return draft


def _mark(row: Mapping[str, Any], length: int) -> Mark:
    mark = Mark(frozenset(row["tokens"]), row.get("label"), row.get("kind", "node"))
    mark = mark._replace(parent=frozenset(row["parent"])) if mark.kind == "edge" else mark
    end = length + (mark.kind == "gap")
    spans = [mark.tokens, mark.parent][: 1 + (mark.kind == "edge")]
    if not all(span and all(type(at) is int and 0 <= at < end for at in span) for span in spans):
        raise InvalidDraft("A required or blocked span refers to tokens that the sentence does not have.")
    if mark.kind not in ("node", "pos", "gap", "edge") or not isinstance(mark.label, str | None):
        raise InvalidDraft(
            "What is required or blocked is a node, pos, gap or edge, with a text as its label."
        )
    if mark.kind == "pos" and (len(mark.tokens) > 1 or mark.label is None):
        raise InvalidDraft("A required or blocked POS tag needs one token and a label.")
    return mark


def check_size(tree: Tree) -> None:
    if len(tree.tokens) > MAX_TOKENS or any(len(word) > MAX_LETTERS for word in tree.words):
        raise InvalidDraft(f"A draft can have at most {MAX_TOKENS:,} tokens of {MAX_LETTERS:,} characters.")
    if len(parts(tree)) > MAX_PARTS or len(tree.secondary) > MAX_PARTS:
        raise InvalidDraft(f"A draft can have at most {MAX_PARTS:,} tokens, nodes and gaps.")

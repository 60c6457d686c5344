"""Bringing later glosses into a tree that was built over earlier ones. Its phrases stay."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from treegloss.combining.alignment import aligned
from treegloss.combining.projection import projected
from treegloss.glosses.spelling import nfc
from treegloss.tiers.cells import GIVEN_FOR, Attributes, values_in, with_values
from treegloss.trees import parts, shape
from treegloss.trees.tree import ROOT, Token, Tree

_MARKS = ("-", "=", "~")


class Updated(NamedTuple):
    tree: Tree
    overwrites: bool
    """Whether it replaces a value or a division into words that was changed in the tree too."""


def updated(ours: Tree, base: Tree, theirs: Tree, held: Container[str] | None = None) -> Updated:
    """Our tree with all that differs between the leaves that it was built over and theirs.

    A tag that differs from the earlier one is part of the tree, and stays. So does a tier that is not among
    the ``held`` ones, which go by names such as ``extra:gloss`` and ``meta:note``.
    """
    own_words, old_words, new_words = ([*map(nfc, tree.words)] for tree in (ours, base, theirs))
    overwrites = False
    if new_words not in (old_words, own_words):
        ours, overwrites = retokenised(ours, theirs.words), own_words != old_words

    def merged(kind: str, own: Attributes, old: Attributes, new: Attributes) -> Attributes:
        nonlocal overwrites
        for name in dict((*new, *old)) if old != new else ():
            has, had, given = ([*map(nfc, values_in(pairs, name))] for pairs in (own, old, new))
            if given not in (had, has) and name[:1] != "_" and (held is None or f"{kind}:{name}" in held):
                overwrites |= has != had
                own = with_values(with_values(own, name, values_in(new, name)), GIVEN_FOR + name, ())
        return own

    tokens = []
    rows = (projected(tree, ours.words).tokens for tree in (base, theirs))
    for own, old, new in zip(ours.tokens, *rows, strict=True):
        for name in ("pos", "lemma", "morph"):
            has, had, given = (getattr(token, name) for token in (own, old, new))
            if given != had and has in (had, "") and (given or not ours.nodes):
                own = own._replace(**{name: given})
        tokens.append(own._replace(extra=merged("extra", own.extra, old.extra, new.extra)))
    meta = merged("meta", ours.meta, base.meta, theirs.meta)
    return Updated(ours._replace(tokens=tuple(tokens), meta=meta), overwrites)


def retokenised(tree: Tree, words: Sequence[str]) -> Tree:
    """The tree over other tokens. A phrase that has no word left is dropped.

    The pieces of a token that was split are sisters, and the largest has its labels.
    """
    alignment = targets, origins = aligned(tree.words, words)
    placed = {position: tree.tokens[origin].parent for position, origin in origins.items()}
    above = {node.id: node.parent for node in tree.nodes}
    tokens: list[Token] = []
    for position, token in enumerate(projected(tree, words, alignment).tokens):
        if (origin := origins.get(position)) is None:
            before = tokens[-1].parent if tokens else None
            after = next((placed[at] for at in range(position, len(words)) if at in placed), None)
            token = token._replace(parent=_between(token.form, before, after, above))
        else:
            old = tree.tokens[origin]
            token = token._replace(parent=old.parent)
            if targets[origin] == position:
                token = token._replace(function=old.function, coindex=old.coindex)
        tokens.append(token)
    gaps = (
        gap._replace(position=min((at for at in origins if origins[at] >= gap.position), default=len(words)))
        for gap in tree.gaps
    )
    refs = {ref: ref for ref in (f"n{ROOT}", *parts.parts(tree)) if ref[0] != "t"}
    refs |= {f"t{old}": f"t{new}" for old, new in targets.items()}
    edges = dict.fromkeys(parts.translated(tree.secondary, refs))
    return shape.pruned(tree._replace(tokens=tuple(tokens), gaps=tuple(gaps), secondary=tuple(edges)))


def _between(form: str, before: int | None, after: int | None, above: dict[int, int]) -> int:
    """The parent of a new token, given its neighbours': an affix's host's, or else the lowest over both."""
    if before is not None and len(form) > 1 and form.startswith((*_MARKS, "<")):
        return before
    if after is not None and len(form) > 1 and form.endswith(_MARKS):
        return after

    def line(id: int) -> list[int]:
        return [] if id == ROOT else [id, *line(above[id])]

    if before is None or after is None:
        return [ROOT, *line(before or after or ROOT)][-1]
    return next((id for id in line(before) if id in line(after)), ROOT)

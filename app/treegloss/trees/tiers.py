"""Where a tree holds its tiers: in its metadata, and in the further attributes of its parts."""

from collections.abc import Iterator, Mapping, Sequence

from treegloss.tiers.cells import (
    Basis,
    Cell,
    Tiered,
    cells_in,
    has_notes,
    values_in,
    with_values,
    without_notes,
)
from treegloss.tiers.declaration import Holder, Tier
from treegloss.tiers.regrouping import regrouped
from treegloss.trees.parts import parts, with_parts
from treegloss.trees.tree import Attributes, Token, Tree


def _holder(ref: str) -> Holder:
    return "node" if ref[0] == "n" else "word"


def cells(tree: Tree) -> Iterator[Cell]:
    yield from cells_in(tree.meta, "sentence", "", is_metadata=True)
    for ref, part in parts(tree).items():
        if part.extra:
            yield from cells_in(part.extra, _holder(ref), ref)


def refs(tree: Tree, holder: Holder) -> list[str]:
    return [""] if holder == "sentence" else [ref for ref in parts(tree) if _holder(ref) == holder]


def bases(tree: Tree, holder: Holder) -> list[Basis]:
    words = [
        Basis(f"t{position}", token.extra, token.form, "".join(values_in(token.extra, "gloss")))
        for position, token in enumerate(tree.tokens)
    ]

    def over(ref: str, pairs: Attributes, inside: Sequence[Basis]) -> Basis:
        glosses = [word.gloss for word in inside if any(map(str.isalnum, word.form))]
        return Basis(ref, pairs, " ".join(word.form for word in inside), " ".join(glosses) * all(glosses))

    if holder == "sentence":
        return [over("", tree.meta, words)]
    if holder == "node":
        spans = tree.spans()
        covering = (node for node in tree.nodes if spans[node.id])
        return [over(f"n{n.id}", n.extra, [words[at] for at in sorted(spans[n.id])]) for n in covering]
    return words if holder == "word" else []


def filled(tree: Tree, tier: Tier, values: Mapping[str, Sequence[str]]) -> Tree:
    if tier.holder == "sentence":
        return tree._replace(meta=with_values(tree.meta, tier.name, values[""])) if values else tree
    table = parts(tree)
    for ref, new in values.items():
        table[ref] = table[ref]._replace(extra=with_values(table[ref].extra, tier.name, new))
    return with_parts(tree, table)


def unnoted(tree: Tree) -> Tree:
    held = (part.extra for kind in (tree.tokens, tree.nodes, tree.gaps) for part in kind if part.extra)
    if not any(map(has_notes, (tree.meta, *held))):
        return tree
    table = {ref: part._replace(extra=without_notes(part.extra)) for ref, part in parts(tree).items()}
    return with_parts(tree, table)._replace(meta=without_notes(tree.meta))


def with_tiers_of(
    old: Sequence[Token], new: Sequence[Token], taken: Sequence[Sequence[int]]
) -> tuple[Token, ...]:
    """The new tokens, each with the tiers of the old ones at some places."""
    pairs = regrouped([token.extra for token in old], taken)
    return tuple(token._replace(extra=extra) for token, extra in zip(new, pairs, strict=True))


TIERED = Tiered(("text", "sentence", "word", "node"), cells, refs, filled, bases, unnoted)

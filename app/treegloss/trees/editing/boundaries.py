"""Splitting a sentence in two and joining two into one, with their analyses and locks."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

from treegloss.errors import UserError
from treegloss.tiers.cells import GIVEN_FOR, values_in
from treegloss.tiers.naming import LITERAL, is_translation
from treegloss.tiers.regrouping import cut_value, in_a_row, joined_id, joined_values
from treegloss.tiers.staleness import watched
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.flaws import mended
from treegloss.trees.parts import (
    Part,
    all_ids,
    children,
    descendants,
    parts,
    pruned,
    reindexed,
    sharing,
    unused_index,
    with_parts,
)
from treegloss.trees.tiers import with_tiers_of
from treegloss.trees.tree import ROOT, Attributes, Gap, Tree


def split(draft: Draft, position: int) -> tuple[Draft, Draft]:
    """The two halves, of which token ``position`` opens the second.

    A node with tokens on both sides stays on both, unlocked, except where it would only wrap one node.
    An index that linked the two sides goes.
    """
    tree = draft.tree
    if not 0 < position < len(tree.tokens):
        raise UserError("A sentence can only be split between two of its tokens.")
    metas = _split_meta(tree, position)
    first, second = _half(draft, 0, position, metas[0]), _half(draft, position, len(tree.tokens), metas[1])
    kept = {*first.tree.secondary, *_shifted(second, position).tree.secondary}
    if any(edge not in kept for edge in draft.given_edges()):
        raise UserError("A secondary edge runs from one of the new sentences to the other. Remove it first.")
    return first, second


def _half(draft: Draft, start: int, end: int, meta: Attributes) -> Draft:
    tree, spans, below = draft.tree, draft.tree.spans(), children(draft.tree)
    inside = frozenset(range(start, end))
    table = {ref: p for ref, p in parts(tree).items() if ref[0] != "t" or int(ref[1:]) in inside}
    for id, refs in below.items():
        for top in refs:
            if spans[id] and top[0] != "t" and not spans.get(int(top[1:])):
                gaps = {ref: p for ref in descendants(below, [top]) if isinstance(p := table[ref], Gap)}
                place = min(gap.position for gap in gaps.values())
                neighbour = min(spans[id], key=lambda token: (abs(token + 0.5 - place), token))
                for ref, gap in gaps.items():
                    del table[ref]
                    if neighbour in inside:
                        table[ref] = gap._replace(position=min(max(gap.position, start), end))
    order = {ref: table[ref] for ref in parts(tree) if ref in table}
    cut = {node.id for node in tree.nodes if spans[node.id] & inside and spans[node.id] - inside}
    table = _unwrapped(tree, order, cut)
    locks = {
        ref: on - {"parent"} if draft_part.parent in cut else on
        for ref, draft_part in parts(tree).items()
        if ref in table and (on := draft.locks.get(ref)) and (ref[0] != "n" or int(ref[1:]) not in cut)
    }

    def marks(old: Sequence[Mark]) -> tuple[Mark, ...]:
        return tuple(m for m in old if m.tokens | m.parent <= (inside | {end} if m.kind == "gap" else inside))

    half = pruned(tree, table)._replace(id=tree.id and f"{tree.id}.{1 + (start > 0)}", meta=meta)
    half = half._replace(tokens=with_tiers_of(tree.tokens, half.tokens, [[at] for at in range(start, end)]))
    locks = {ref: on for ref, on in locks.items() if on}
    moved = _shifted(Draft(half, locks, marks(draft.required), marks(draft.blocked), draft.guessed), -start)
    return moved.with_tree(mended(moved.tree, tree))


def _unwrapped(tree: Tree, table: dict[str, Part], cut: set[int]) -> dict[str, Part]:
    """The parts, less the cut nodes that are left with one node below and carry nothing of their own."""
    alive = {f"n{node.id}" for node in pruned(tree, table).nodes}
    table = {ref: part for ref, part in table.items() if ref[0] != "n" or ref in alive}
    linked = {ref for edge in tree.secondary for ref in edge[:2]}
    for node in reversed(tree.top_down()):
        if node.id in cut and not (node.coindex or node.extra or f"n{node.id}" in linked):
            only, *others = (ref for ref, part in table.items() if part.parent == node.id)
            if only[0] == "n" and not others:
                table[only] = table[only]._replace(parent=node.parent, function=node.function)
                del table[f"n{node.id}"]
    return table


def _noted(tree: Tree, names: Iterable[str]) -> Attributes:
    """The metadata, with a note of the words for which each of these values was given."""
    meta, words = tree.meta, normalize("NFC", " ".join(tree.words))
    for name in names:
        if any(values_in(meta, name)) and not values_in(meta, GIVEN_FOR + name):
            meta = (*meta, (GIVEN_FOR + name, words))
    return meta


def _split_meta(tree: Tree, position: int) -> tuple[Attributes, Attributes]:
    """Both halves' metadata. A value that spells out the sentence is cut with it; others go to both.

    A translation is then stale in both.
    """
    first, second = [], []
    translations = (name for name, _ in tree.meta if is_translation(name) or name == LITERAL)
    for name, value in _noted(tree, translations):
        one, two = cut_value(name, value, tree.words, position) or (value, value)
        first.append((name, one))
        second.append((name, two))
    return tuple(first), tuple(second)


def _shifted(draft: Draft, by: int) -> Draft:
    """The draft with everything that refers to a token position moved along."""
    tree = draft.tree

    def moved(ref: str) -> str:
        return f"t{int(ref[1:]) + by}" if ref[0] == "t" else ref

    def marks(old: Sequence[Mark]) -> tuple[Mark, ...]:
        return tuple(mark.moved(lambda span: (token + by for token in span)) for mark in old)

    tree = tree._replace(
        gaps=tuple(gap._replace(position=gap.position + by) for gap in tree.gaps),
        secondary=tuple(e._replace(child=moved(e.child), parent=moved(e.parent)) for e in tree.secondary),
    )
    locks = {moved(ref): on for ref, on in draft.locks.items()}
    guessed = frozenset((moved(child), moved(parent)) for child, parent in draft.guessed)
    return Draft(tree, locks, marks(draft.required), marks(draft.blocked), guessed)


def join(first: Draft, second: Draft) -> Draft:
    """Both analyses side by side under the root, which does not hold them there."""
    left = first.tree
    offset = max(all_ids(left), default=ROOT)
    right = _reindexed(second.tree, left).renumbered({id: id + offset for id in all_ids(second.tree)})
    locks = {r if r[0] == "t" else f"{r[0]}{int(r[1:]) + offset}": on for r, on in second.locks.items()}
    edges = zip(second.tree.secondary, right.secondary, strict=True)
    guessed = frozenset(new[:2] for old, new in edges if old[:2] in second.guessed)
    moved = _shifted(Draft(right, locks, second.required, second.blocked, guessed), len(left.tokens))
    right = moved.tree
    pairs = in_a_row(*([token.extra for token in half.tokens] for half in (left, right)))
    tree = Tree(
        tuple(
            token._replace(extra=own) for token, own in zip(left.tokens + right.tokens, pairs, strict=True)
        ),
        left.nodes + right.nodes,
        left.gaps + right.gaps,
        left.secondary + right.secondary,
        joined_id(left.id, right.id),
        _joined_meta(left, right),
    )
    table = parts(tree)
    locks = {
        ref: on - {"parent"} if table[ref].parent == ROOT else on
        for ref, on in {**first.locks, **moved.locks}.items()
    }
    locks = {ref: on for ref, on in locks.items() if on}
    marks = first.required + moved.required, first.blocked + moved.blocked
    return Draft(tree, locks, *marks, first.guessed | moved.guessed)


def _reindexed(tree: Tree, other: Tree) -> Tree:
    """The tree with co-indices that ``other`` does not use."""
    table = parts(tree)
    own, theirs, names = sharing(table), sharing(parts(other)), dict[str, str]()
    for index in own:
        if index in theirs:
            names[index] = unused_index(index, [*theirs, *own, *names.values()])
    return with_parts(tree, {r: p._replace(coindex=reindexed(p.coindex, names)) for r, p in table.items()})


def _joined_meta(left: Tree, right: Tree) -> Attributes:
    """The metadata of both. Two different values of one name, such as the two texts, become one."""
    noted = [tier.name for tier in watched((), left.meta + right.meta)]
    return joined_values(_noted(left, noted), _noted(right, noted))

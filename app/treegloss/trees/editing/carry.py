"""Carrying an annotator's work over to a newly predicted tree."""

from dataclasses import replace
from typing import Any

from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.editing.matching import likeness, matched_ids, with_ids
from treegloss.trees.flaws import mended
from treegloss.trees.parts import (
    Part,
    children,
    descendants,
    index_names,
    label,
    parts,
    pruned,
    reindexed,
    sharing,
    span_of,
    unused_index,
)
from treegloss.trees.tree import ROOT, Gap, Node, SecondaryEdge, Tree

_LABELS = ("category", "pos", "function", "lemma", "morph")


def carry(closure: LockClosure, predicted: Tree) -> Draft:
    """The draft with ``predicted`` as its tree, which must meet ``closure.constraints()``.

    Ids, locked values, held gaps and co-indices, given edges, extras and metadata come along.
    """
    old = closure.draft.tree

    def score(before: Node, after: Node) -> int:
        if before.id not in closure.nodes:
            return likeness(before, after)
        fits = closure.category(before) in (None, after.category)
        has_function = closure.value(f"n{before.id}", "function") == after.function
        # A locked function outweighs likeness, and one held node any number of free ones.
        return (8 * len(old.nodes) + 4 * has_function + likeness(before, after)) * fits

    new = _without_blanks(closure, with_ids(old, predicted, matched_ids(old, predicted, score)))
    table = parts(new)
    if lost := [id for id in closure.nodes if f"n{id}" not in table]:
        raise AssertionError(f"The predicted tree lacks the held nodes {lost}.")
    _restore_values(closure, table)
    _restore_parents(closure, new, table)
    _restore_gaps(closure, new, table)
    _restore_indices(closure, table)
    places = {ref: place for place, ref in enumerate(closure.parts)}
    ordered = dict(sorted(table.items(), key=lambda item: places.get(item[0], len(places))))
    guessed = _guessed_edges(closure, new)
    tree = mended(pruned(old._replace(secondary=(*closure.edges, *guessed)), ordered), old)
    return replace(closure.draft, guessed=frozenset(edge[:2] for edge in guessed)).with_tree(tree)


def _guessed_edges(closure: LockClosure, new: Tree) -> list[SecondaryEdge]:
    """The predicted edges that neither repeat nor contradict the annotator's work.

    One to the root or at an empty element comes from an accepted tree of the same words. No mark can block
    it, so only a first suggestion brings it: later, a missing one has been deleted.
    """
    old, spans = closure.draft.tree, new.spans() if new.secondary else {}
    given = {(closure.span(child), closure.span(parent)) for child, parent, _ in closure.edges}
    guessed = []
    for edge in new.secondary:
        ends = span_of(edge.child, spans), span_of(edge.parent, spans)
        may_come = (all(ends) and edge.parent != f"n{ROOT}") or not old.nodes or edge in old.secondary
        if may_come and ends not in given and not closure.draft.settles(edge.child, edge.parent):
            guessed.append(edge)
    return guessed


def _without_blanks(closure: LockClosure, new: Tree) -> Tree:
    """The tree without the blank labels of an empty parser: a part keeps its own, and a new node goes."""
    table, blocked = parts(new), closure.draft.blocked
    for ref in [ref for ref, part in table.items() if not label(part) and ref[0] != "g"]:
        part, field, kind = table[ref], *(("category", "node") if ref[0] == "n" else ("pos", "pos"))
        was = closure.parts.get(ref)
        if was and Mark(closure.span(ref), label(was), kind) not in blocked:
            values: dict[str, Any] = {field: label(was)}
            table[ref] = part._replace(**values)
        elif isinstance(part, Node) and part.id not in closure.nodes:
            table |= {r: p._replace(parent=part.parent) for r, p in table.items() if p.parent == part.id}
    return pruned(new, table)


def _restore_values(closure: LockClosure, table: dict[str, Part]) -> None:
    for ref, was in closure.parts.items():
        if ref in table and not closure.is_empty(ref):
            locks = closure.draft.locks.get(ref, ())
            values: dict[str, Any] = {name: getattr(was, name) for name in _LABELS if name in locks}
            table[ref] = table[ref]._replace(extra=was.extra, **values)


def _restore_parents(closure: LockClosure, new: Tree, table: dict[str, Part]) -> None:
    """Remove the nodes that came between a child and its locked parent.

    Constraints speak of token sets, so they cannot tell the links of a unary chain apart.
    """
    spans = new.spans()
    asked = {mark[:2] for mark in closure.draft.required if mark.kind == "node"}
    for ref, was in closure.parts.items():
        if not closure.draft.has(ref, "parent") or closure.is_empty(ref):
            continue
        while (id := table[ref].parent) != was.parent and id != ROOT and id not in closure.nodes:
            if asked & {(spans[id], label(table[f"n{id}"])), (spans[id], None)}:
                break
            between = table.pop(f"n{id}")
            table.update({r: p._replace(parent=between.parent) for r, p in table.items() if p.parent == id})


def _restore_gaps(closure: LockClosure, new: Tree, table: dict[str, Part]) -> None:
    """Put the held gaps back, and drop the predicted ones that repeat or contradict the annotator's work."""
    spans, below = new.spans(), children(new)
    deleted = {position for mark in closure.draft.blocked if mark.kind == "gap" for position in mark.tokens}
    filled = {(closure.parts[ref].parent, closure.parts[ref].function) for ref in closure.empty}
    held = {gap[1:5] for ref in closure.empty if isinstance(gap := closure.parts[ref], Gap)}
    for top in (ref for id, refs in below.items() if spans[id] for ref in refs):
        if top[0] == "t" or (top[0] == "n" and spans[int(top[1:])]):
            continue
        element = descendants(below, [top])
        gaps = [gap for ref in element if isinstance(gap := table[ref], Gap)]
        parent, function = table[top].parent, table[top].function
        if (
            not closure.empty.isdisjoint(element)
            or any(gap.position in deleted or gap[1:5] in held for gap in gaps)
            or (top not in closure.parts and (parent, function) in filled)
            or (parent in closure.below and closure.is_closed(parent))
        ):
            for ref in element:
                del table[ref]
    table.update((ref, closure.parts[ref]) for ref in closure.empty)


def _restore_indices(closure: LockClosure, table: dict[str, Part]) -> None:
    """Keep the fixed co-indices, and give the predicted ones names that do not clash with them."""
    fixed = {ref: closure.parts[ref].coindex for ref in table if ref in closure.indexed}
    guessed = {ref: part for ref, part in table.items() if part.coindex and ref not in closure.empty}
    names: dict[str, str] = {}
    for index, refs in sharing(guessed).items():
        bound = next((name for ref in refs for name in index_names(fixed.get(ref, ""))), "")
        is_shared = sum(ref not in fixed for ref in refs) > 1
        names[index] = bound or unused_index(index, [*fixed.values(), *names.values()]) * is_shared
    for ref in [*fixed, *guessed]:
        coindex = fixed[ref] if ref in fixed else reindexed(guessed[ref].coindex, names)
        table[ref] = table[ref]._replace(coindex=coindex)

"""Taking over a tree that the annotator has typed as text, which shows only part of a draft."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from treegloss.comparison import heirs, shared_start
from treegloss.trees.editing.conventions import Conventions
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.editing.matching import aligned, gap_likeness, matched_ids, with_ids
from treegloss.trees.parts import Part, label, parts, pruned
from treegloss.trees.tiers import with_tiers_of
from treegloss.trees.tree import Node, Span, Token, Tree

_SHOWN = ("category", "pos", "function", "parent", "coindex")
_HIDDEN = ("lemma", "morph", "extra")


def retyped(draft: Draft, typed: Tree, conventions: Conventions, labels: Collection[str] = ()) -> Draft:
    """The draft with the typed tree, and with the ids and hidden fields of the parts that are still there.

    What the text changed is locked, and what it removed is blocked. ``labels`` are the project's categories
    and tags, which may have hyphens of their own.
    """
    old = draft.tree
    places = dict(_token_places(old, typed))
    typed = with_ids(old, typed, _ids(_only(old, list(places)), _only(typed, list(places.values()))))

    def moved(ref: str) -> str:
        return ref if ref[0] != "t" else f"t{places.get(int(ref[1:]))}"

    before = {moved(ref): part for ref, part in parts(old).items()}
    table = parts(typed)
    locks = {moved(ref): on for ref, on in draft.locks.items()}
    for ref, part in table.items():
        if was := before.get(ref):
            part = part._replace(**{name: getattr(was, name) for name in _HIDDEN if hasattr(was, name)})
        tail = conventions.suffix if isinstance(part, Token) else "function"
        if not was or (label(part), part.function) != (label(was), getattr(was, tail)):
            part = _with_whole_label(part, labels)
        if isinstance(part, Token) and tail == "morph":
            part = part._replace(function="", morph=part.function)
        table[ref], edited = part, _edited(ref, was, part)
        if isinstance(part, Token):
            if tail == "morph":
                is_given = part.morph != getattr(was, "morph", "") or (part.morph and "pos" in edited)
                edited |= {"pos", "morph"} if is_given else set()
            elif isinstance(was, Token) and conventions.outdates(was, part):
                table[ref], locks[ref] = part._replace(morph=""), locks.get(ref, frozenset()) - {"morph"}
        if edited:
            locks[ref] = locks.get(ref, frozenset()) | edited
    order = {ref: table[ref] for ref in before if ref in table and ref[0] == "n"} | table
    edges = tuple(e._replace(child=moved(e.child), parent=moved(e.parent)) for e in old.secondary)
    tree = pruned(old._replace(secondary=edges), order)
    tree = tree._replace(tokens=with_tiers_of(old.tokens, tree.tokens, heirs(old.words, tree.words, places)))

    def marks(given: Sequence[Mark]) -> list[Mark]:
        ends = places | {len(old.tokens): len(tree.tokens)}
        kept = (mark for mark in given if mark.tokens <= ends.keys())
        return [mark.moved(lambda span: (ends[at] for at in span if at in ends)) for mark in kept]

    spans, old_spans = tree.spans(), old.spans()
    gone = [Mark(old_spans[n.id]) for n in old.nodes if old_spans[n.id] and f"n{n.id}" not in table]
    gone += [Mark(frozenset([gap.position]), None, "gap") for gap in old.gaps if f"g{gap.id}" not in table]
    # A block spares only what is locked, so what the text kept in the same place is locked too.
    for mark in (removed := marks(gone)):
        for ref in _at(tree, spans, mark):
            locks[ref] = locks.get(ref, frozenset()) | ({"span", "category"} if ref[0] == "n" else {"gap"})
    required = [mark for mark in marks(draft.required) if _at(tree, spans, mark)]
    blocked = [mark for mark in marks(draft.blocked) if mark.label is None or not _at(tree, spans, mark)]
    guessed = frozenset((moved(child), moved(parent)) for child, parent in draft.guessed)
    blocks = dict.fromkeys(mark for mark in blocked + removed if mark.parent or mark.kind != "edge")
    return Draft(tree, locks, tuple(required), tuple(blocks), guessed).with_tree(tree)


def _with_whole_label(part: Part, labels: Collection[str]) -> Part:
    """The part with the longest of these labels that its own begins with, such as NN-TL for NN and TL."""
    pieces = part.function.split("-") if part.function else []
    for cut in range(len(pieces), 0, -1):
        if (whole := "-".join([label(part), *pieces[:cut]])) in labels:
            part = part._replace(function="-".join(pieces[cut:]))
            return part._replace(category=whole) if isinstance(part, Node) else part._replace(pos=whole)
    return part


def _token_places(old: Tree, new: Tree) -> Iterator[tuple[int, int]]:
    """The old and the new position of each token that is kept or respelt."""
    matcher = SequenceMatcher(None, old.words, new.words, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        before, after = range(start, end), range(new_start, new_end)
        if kind == "equal" or len(before) == len(after) == 1:
            yield from zip(before, after, strict=True)
        else:
            yield from aligned(before, after, lambda a, b: _likeness(old.tokens[a], new.tokens[b]))


def _likeness(old: Token, new: Token) -> int:
    """The evidence that one token respells another: the same tag, and the same start or end."""
    a, b = old.form.casefold(), new.form.casefold()
    shared = shared_start(a, b) + shared_start(a[::-1], b[::-1])
    return (old.pos == new.pos) + 2 * (a == b) + 2 * (2 * shared > max(len(a), len(b)))


def _only(tree: Tree, positions: Sequence[int]) -> Tree:
    """The tree over some of its tokens, to compare spans by. Nodes may be left empty."""
    gaps = tuple(gap._replace(position=bisect_left(positions, gap.position)) for gap in tree.gaps)
    return tree._replace(tokens=tuple(tree.tokens[position] for position in positions), gaps=gaps)


def _ids(old: Tree, new: Tree) -> dict[int, int]:
    """The old id for each new one, also of a gap that moved, and a node that gained or lost tokens."""
    ids = matched_ids(old, new)
    taken = set(ids.values())
    old_gaps, new_gaps = [g for g in old.gaps if g.id not in taken], [g for g in new.gaps if g.id not in ids]
    ids.update((b.id, a.id) for a, b in aligned(old_gaps, new_gaps, lambda a, b: gap_likeness(a, b) == 4))
    old_spans, new_spans = old.spans(), new.spans()
    pairs = [
        (len(old_spans[a.id] ^ new_spans[b.id]), a.id, b.id)
        for a in old.nodes
        if a.id not in taken
        for b in new.nodes
        if b.id not in ids and a.category == b.category and old_spans[a.id] & new_spans[b.id]
    ]
    for _, old_id, new_id in sorted(pairs):
        if old_id not in taken and new_id not in ids:
            ids[new_id] = old_id
            taken.add(old_id)
    return ids


def _edited(ref: str, was: Part | None, part: Part) -> set[str]:
    """The locks that stand for the difference."""
    if ref[0] == "g":
        return set() if part == was else {"gap"}
    shown = (name for name in _SHOWN if hasattr(part, name))
    edited = {name for name in shown if getattr(part, name) != getattr(was, name, "")}
    return edited | {"span"} if edited and ref[0] == "n" else edited


def _at(tree: Tree, spans: Mapping[int, Span], mark: Mark) -> list[str]:
    """The parts that a mark speaks of."""
    if mark.kind == "gap":
        return [f"g{gap.id}" for gap in tree.gaps if gap.position in mark.tokens]
    found: dict[str, Part] = {f"n{node.id}": node for node in tree.nodes if spans[node.id] == mark.tokens}
    if mark.kind == "pos":
        found = {f"t{position}": tree.tokens[position] for position in mark.tokens}
    return [ref for ref, part in found.items() if mark.label in (None, label(part))]

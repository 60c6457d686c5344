"""Making one tree of several people's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from treegloss.comparison import Dispute, Side, Standing
from treegloss.tier_comparison import PROVENANCE, Declared, Values, differs, written
from treegloss.tiers.cells import Attributes, by_name, cells_in, values_in
from treegloss.tiers.declaration import Tier
from treegloss.trees.comparison.disputes import (
    FIELDS,
    LINKS,
    WHOLE,
    Members,
    Named,
    differing,
    disputes,
    fields_of,
)
from treegloss.trees.comparison.excerpts import excerpt, lowest_above
from treegloss.trees.comparison.grafting import Bench
from treegloss.trees.comparison.overlay import Layer, Pairing, overlay
from treegloss.trees.editing.drafts import LOCKS, Draft
from treegloss.trees.parts import label, parts, with_parts
from treegloss.trees.tiers import filled
from treegloss.trees.tree import ROOT, Tree

_TITLES = {
    "t": "Tokens",
    "n": "Structure",
    "g": "Gap",
    "form": "Form",
    "category": "Category",
    "pos": "POS",
    "parent": "Attachment",
    "function": "Function",
    "coindex": "Links",
    "lemma": "Lemma",
    "morph": "Morphology",
    "extra": "Tiers",
}
"""Titles for a dispute, after the first of these that it is about: parts that not all have, or fields."""


class TreeMerger:
    def __init__(self, versions: Sequence[Tree], tiers: Iterable[Tier] = ()) -> None:
        self.versions, self._declared = versions, Declared(tiers)
        self.layers = overlay(*versions)
        self.named = [Named(layer, self.layers) for layer in self.layers]
        self.members = disputes(self.named)
        metadata = (cells_in(tree.meta, "sentence", "", is_metadata=True) for tree in versions)
        self._metadata = [one for one in self._declared.of_sentences(metadata) if differs(one[1])]
        self._lines = [(tier, values) for tier, values, is_work in self._metadata if is_work]
        """The tiers of the sentence that are in dispute. They come after all other disputes."""

    @cached_property
    def disputes(self) -> list[Dispute]:
        return [self._described(sides) for sides in self.members] + [
            Dispute(tier.title, "", [Side(written(side) or "none", [], {}, []) for side in values])
            for tier, values in self._lines
        ]

    def common(self) -> dict[str, Any]:
        tree = self.versions[0]
        for tier, values, is_work in self._metadata:
            if not (is_work or values[0] or tier.name in PROVENANCE):  # Only the others know it.
                tree = filled(tree, tier, {"": next(filter(None, values))})
        locks = {ref: self._agreed(0, ref) for ref in parts(tree)}
        edges = tuple(edge for edge in tree.secondary if "coindex" not in self._open(0, edge.child))
        return Draft(tree._replace(secondary=edges), {ref: on for ref, on in locks.items() if on}).to_json()

    def draft_of(self, version: int) -> dict[str, Any]:
        return Draft(self.versions[version]).to_json()

    def take(self, draft: Mapping[str, Any], dispute: int, version: int | None) -> dict[str, Any]:
        given = Draft.from_json(draft)
        if dispute >= len(self.members):
            tier = self._lines[dispute - len(self.members)][0]
            source = given.tree if version is None else self.versions[version]
            return given.with_tree(
                filled(given.tree, tier, {"": values_in(source.meta, tier.name)})
            ).to_json()
        bench, sides = Bench(given, self.versions), self.members[dispute]
        if version is not None:
            bench = Bench(bench.taken(sides, version), self.versions)
            return Bench(bench.kept(sides), self.versions).tidied().to_json()
        return bench.kept(sides).to_json()

    def standings(self, draft: Mapping[str, Any]) -> list[Standing]:
        bench = Bench(Draft.from_json(draft), self.versions)
        now, metadata = _normal(bench.draft.tree), by_name(bench.draft.tree.meta)
        return [
            Standing(
                [n for n in range(len(self.versions)) if _normal(bench.taken(sides, n).tree) == now],
                [place + tier for place in self._places(bench, sides) for tier in tiers],
            )
            for sides, tiers in zip(self.members, self._place_endings, strict=True)
        ] + [
            Standing(
                [n for n, side in enumerate(values) if side == metadata.get(tier.name, ())],
                [f"n{ROOT}:{tier.id}"],
            )
            for tier, values in self._lines
        ]

    @cached_property
    def _place_endings(self) -> list[list[str]]:
        """For each dispute, what names its tiers in a place, unless it is about more than tiers."""
        marked = ([dict(self._marks(n, members)) for n, members in enumerate(one)] for one in self.members)
        return [
            [f":{tier.id}" for ref in sides[0] for tier, _ in self._tiers(0, ref)] or [""]
            if {name for side in sides for fields in side.values() for name in fields} == {"extra"}
            else [""]
            for sides in marked
        ]

    def _tiers(self, side: int, ref: str) -> list[tuple[Tier, Values]]:
        """The tiers on which the versions of a shared part differ, each with this one's values."""
        if (name := self.named[side].names[ref]) not in self.named[side].shared:
            return []
        pairs = (one.layer.parts[one.shared[name]].extra for one in self.named)
        found = self._declared.of_parts("node" if ref[0] == "n" else "word", pairs)
        return [(tier, values[side]) for tier, values in found if differs(values)]

    def _places(self, bench: Bench, sides: Sequence[Members]) -> list[str]:
        """The draft's parts in a dispute, the widest first. Where it has none, the nearest word."""
        own = bench.own
        if refs := sorted(bench.members(sides), key=lambda ref: -len(own.span(ref))):
            return refs
        start = min(
            layer.start(ref) for layer, members in zip(bench.layers, sides, strict=True) for ref in members
        )
        return [f"t{min(sum(column < start for column in own.column), len(own.column) - 1)}"]

    @cached_property
    def _pairings(self) -> list[list[Pairing]]:
        return [[Pairing(a, b) for b in self.layers if b is not a] for a in self.layers]

    def _open(self, side: int, ref: str) -> set[str]:
        """The fields of a part that are in dispute, and its kind too if not all trees have it."""
        one = self.named[side]
        if one.names[ref] in one.shared:
            return differing(self.named, one.names[ref])
        if ref[0] == "n":  # Chains of different lengths may still have nodes in common.
            node, pairings = one.layer.parts[ref], self._pairings[side]
            others = [pairing.b.parts.get(pairing.forth.get(ref, "")) for pairing in pairings]
            if all(other and label(other) == label(node) for other in others):
                functions = {other.function for other in (node, *others) if other}
                return {"parent", "coindex"} | ({"function"} if len(functions) > 1 else set())
        return {ref[0], *(name for fields in FIELDS.values() for name in fields)}

    def _agreed(self, side: int, ref: str) -> frozenset[str]:
        """The locks for what all trees say of a part. One that holds a disputed part in place is left out."""
        one, fields = self.named[side], self._open(side, ref)
        part = one.layer.parts[ref]
        if one.key(f"n{part.parent}", "")[1] == WHOLE:
            fields.add("parent")
        if any(one.key(other, LINKS)[1] == WHOLE for other in one.linked(ref)):
            fields.add("coindex")
        if ref[0] in fields or (fields and not one.layer.span(ref)):
            return frozenset()
        return frozenset(LOCKS[ref[0]]) - fields

    def _marks(self, side: int, members: Members) -> Iterator[tuple[str, set[str]]]:
        """The members that differ visibly, with their fields that do."""
        for ref, aspects in members.items():
            fields = self._open(side, ref) & {ref[0], *fields_of(aspects)}
            if ref[0] not in fields and any(WHOLE in what for what in members.values()):
                fields -= {"parent"} | ({"coindex"} if WHOLE in aspects else set())
            if fields:
                yield ref, fields

    def _described(self, sides: Sequence[Members]) -> Dispute:
        marked = [dict(self._marks(n, members)) for n, members in enumerate(sides)]
        about = {name for side in marked for fields in side.values() for name in fields}
        kind = next((name for name in _TITLES if name in about), "n")
        layer, ref = max(
            (
                (layer, ref)
                for layer, side in zip(self.layers, marked, strict=True)
                for ref in side
                if kind in side[ref]
            ),
            key=lambda found: len(found[0].span(found[1])),
            default=next(
                (layer, ref) for layer, members in zip(self.layers, sides, strict=True) for ref in members
            ),
        )
        tops = self._tops(sides)
        subject = layer.named(ref) if kind in LOCKS else layer.described(ref)
        tiers = [
            {ref: self._tiers(n, ref) for ref, fields in side.items() if "extra" in fields}
            for n, side in enumerate(marked)
        ]
        titles = list({tier.title for side in tiers for own in side.values() for tier, _ in own})
        is_one_tier = kind == "extra" and len(titles) == 1
        said = [
            {
                ref: [
                    f"{tier.title}: " * (not is_one_tier) + (written(values) or "none")
                    for tier, values in own
                ]
                for ref, own in side.items()
            }
            for side in tiers
        ]
        return Dispute(
            titles[0] if is_one_tier else _TITLES[kind],
            subject.removeprefix("the gap ") if kind == "g" else subject,
            [_side(*one, kind) for one in zip(self.layers, tops, sides, marked, said, strict=True)],
        )

    def _tops(self, sides: Sequence[Members]) -> list[int]:
        """In each tree, the lowest shared node that is above the dispute in all of them."""
        first, above = self.named[0], []
        for one, members in zip(self.named, sides, strict=True):
            if members:
                id = lowest_above(one.layer, members)
                line = [id, *one.layer.ancestors(f"n{id}")] if id != ROOT else [ROOT]
                above.append([name for id in line if (name := one.names[f"n{id}"]) in first.shared])
        top = next(name for name in above[0] if all(name in names for names in above))
        return [int(one.shared[top][1:]) for one in self.named]


def _side(
    layer: Layer,
    top: int,
    members: Members,
    marked: dict[str, set[str]],
    tiers: dict[str, list[str]],
    kind: str,
) -> Side:
    """``tiers`` says what each part has on the tiers that are in dispute."""
    named = {ref for ref, fields in marked.items() if kind == "category" and kind in fields}
    inside = [ref for ref, part in layer.parts.items() if f"n{part.parent}" in named]
    tree, refs = excerpt(layer, top, [*members, *inside])

    def marks(names: Mapping[str, str]) -> list[str]:
        found = [names[ref] for ref, fields in marked.items() if ref in names and fields != {"function"}]
        functions = (ref for ref, fields in marked.items() if "function" in fields and ref[0] not in fields)
        return found + [f"{names[ref]}:function" for ref in functions if ref in names]

    values = [
        _value(layer, ref, fields, tiers.get(ref, []), kind)
        for ref, fields in marked.items()
        if kind in fields
    ]
    text = (" " if kind == "t" else ", ").join(dict.fromkeys(values)) or "none"
    return Side(text, marks({ref: ref for ref in marked}), tree.to_json(), marks(refs))


def _value(layer: Layer, ref: str, fields: set[str], tiers: list[str], kind: str) -> str:
    part = layer.parts[ref]
    if kind == "t":
        return layer.named(ref)
    if kind in LOCKS:
        return layer.described(ref)
    if kind == "parent":
        return f"under {layer.described(f'n{part.parent}')}"
    if kind == "coindex":
        parents = [edge.parent for edge in layer.tree.secondary if edge.child == ref]
        links = [f"{layer.described(ref)} also under {layer.described(parent)}" for parent in parents]
        return ", ".join(links) or (layer.described(ref) if part.coindex else "unlinked")
    names = (name for name in ("form", "category", "pos", "function", "lemma", "morph") if name in fields)
    values = [getattr(part, name) or "none" for name in names]
    return " · ".join([*values, *tiers]) or "none"


def _normal(tree: Tree) -> Tree:
    """The tree with ids and the names of indices that follow from its shape."""
    tree, names = tree.canonical(), {"": ""}
    table = {
        ref: part._replace(
            coindex=names.setdefault(part.coindex, ref), extra=part.extra and _said(part.extra)
        )
        for ref, part in parts(tree).items()
    }
    return with_parts(tree, table)


def _said(pairs: Attributes) -> Attributes:
    """The values of tiers, without bookkeeping and in one order."""
    return tuple((name, value) for name, values in sorted(by_name(pairs).items()) for value in values)

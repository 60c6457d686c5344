"""Settling a dispute in a draft, which may have been edited in any way since the versions were compared."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from treegloss.trees.comparison.disputes import FIELDS, LABELS, LINKS, ROLE, WHOLE, Members, fields_of
from treegloss.trees.comparison.overlay import TOP, Layer, Pairing, overlay
from treegloss.trees.editing.drafts import LOCKS, Draft, Mark
from treegloss.trees.flaws import flaws, mended
from treegloss.trees.parts import Part, all_ids, pruned, reindexed, sharing, span_of, translated, unused_index
from treegloss.trees.tree import ROOT, Gap, Token, Tree


class Bench:
    """A draft laid over the versions."""

    def __init__(self, draft: Draft, versions: Sequence[Tree]) -> None:
        self.draft, self.versions = draft, versions
        *self.layers, self.own = overlay(*versions, draft.tree)
        self.pairings = [Pairing(layer, self.own) for layer in self.layers]

    def unshared(self, sides: Sequence[Members]) -> tuple[set[int], set[str], set[int]]:
        """What is in dispute as a whole: the columns, the draft's nodes and gaps, and the gaps' places."""
        columns, refs, places = set[int](), set[str](), set[int]()
        for layer, members in zip(self.layers, sides, strict=True):
            for ref in (ref for ref, aspects in members.items() if WHOLE in aspects):
                if ref[0] == "t":
                    columns.add(layer.start(ref))
                elif ref[0] == "n":
                    chain = self.own.chains.get(layer.extents[int(ref[1:])], ())
                    refs.update(f"n{node.id}" for node in chain)
                else:
                    places.update(place for place, gaps in layer.gaps.items() if layer.parts[ref] in gaps)
        refs.update(f"g{gap.id}" for place in places for gap in self.own.gaps.get(place, ()))
        return columns, refs, places

    def members(self, sides: Sequence[Members]) -> Members:
        """What the draft has in a dispute, with any nodes of its own above the parts whose role is open."""
        columns, refs, _ = self.unshared(sides)
        refs.update(f"t{position}" for column in columns for position in self.own.ranges[column])
        found = {ref: {WHOLE} for ref in refs}
        for pairing, members in zip(self.pairings, sides, strict=True):
            for ref, aspects in members.items():
                if WHOLE not in aspects and ref in pairing.forth:
                    found.setdefault(pairing.forth[ref], set()).update(aspects)
        for ref in [ref for ref, aspects in found.items() if aspects & {ROLE, WHOLE}]:
            for above in (f"n{id}" for id in self.own.ancestors(ref)):
                if any(above in pairing.back for pairing in self.pairings):
                    break
                found[above] = {WHOLE}
        return {ref: found[ref] for ref in self.own.parts if ref in found}

    def kept(self, sides: Sequence[Members]) -> Draft:
        """The draft with all that it has in a dispute locked, and no link to come where it has none."""
        locks, guessed, blocked = dict(self.draft.locks), self.draft.guessed, list(self.draft.blocked)
        for ref, aspects in self.members(sides).items():
            fields = fields_of(aspects)
            locks[ref] = locks.get(ref, frozenset()) | ({"span", "gap", *fields} & set(LOCKS[ref[0]]))
            if aspects & {LINKS, WHOLE}:
                guessed = frozenset(ends for ends in guessed if ends[0] != ref)
        blocked += self._declined_edges(sides)
        starts = [*(positions.start for positions in self.own.ranges), len(self.own.column)]
        empty = sorted(place for place in self.unshared(sides)[2] if not self.own.gaps.get(place))
        blocked += [Mark(frozenset([starts[place]]), None, "gap") for place in empty]
        return replace(self.draft, locks=locks, blocked=tuple(dict.fromkeys(blocked)), guessed=guessed)

    def _declined_edges(self, sides: Sequence[Members]) -> Iterator[Mark]:
        """The secondary edges that a version has in a dispute, and the draft has not."""
        own = {edge[:2] for edge in self.own.tree.secondary}
        for layer, pairing, members in zip(self.layers, self.pairings, sides, strict=True):
            for edge in translated((e for e in layer.tree.secondary if e.child in members), pairing.forth):
                child, parent = self.own.span(edge.child), self.own.span(edge.parent)
                if child and parent and edge.parent != TOP and edge[:2] not in own:
                    yield Mark(child, None, "edge", parent)

    def tidied(self) -> Draft:
        """The draft without the gaps and edges that nobody put there, which locks would keep for good."""
        own, wanted = self.own, {place for layer in self.layers for place, gaps in layer.gaps.items() if gaps}
        guessed = {f"g{gap.id}" for place, gaps in own.gaps.items() if place not in wanted for gap in gaps}
        kept = {ref: part for ref, part in own.parts.items() if ref not in guessed or ref in self.draft.locks}
        edges = tuple(edge for edge in own.tree.secondary if edge[:2] not in self.draft.guessed)
        return self.draft.with_tree(mended(pruned(own.tree._replace(secondary=edges), kept), own.tree))

    def taken(self, sides: Sequence[Members], version: int) -> Draft:
        """The draft with a version's side of a dispute, not yet locked."""
        return _Graft(self, sides, version).result()


class _Graft:
    def __init__(self, bench: Bench, sides: Sequence[Members], version: int) -> None:
        self.draft, self.own, self.theirs = bench.draft, bench.own, bench.layers[version]
        # A flaw that a version has may be meant, and must stay within the adjudicator's reach.
        self.is_sound = not any(map(flaws, bench.versions))
        columns, self.dropped, _ = bench.unshared(sides)
        forth = bench.pairings[version].forth
        self.members = {ref: set(aspects) for ref, aspects in sides[version].items()}
        self.dropped |= {ref for ref, what in bench.members(sides).items() if ref[0] == "n" and WHOLE in what}
        lost = [ref for ref in self.members if ref not in forth or forth[ref] in self.dropped]
        columns.update(self.theirs.start(ref) for ref in lost if ref[0] == "t")
        replaced = [f"t{position}" for column in columns for position in self.theirs.ranges[column]]
        self.members.update((ref, {WHOLE}) for ref in (*lost, *replaced))
        self._lay_out(columns)
        self.across |= {ref: self.moved[own] for ref, own in forth.items() if own in self.moved}
        ids = count(max(all_ids(self.own.tree), default=ROOT) + 1)
        for ref in self.theirs.parts:
            if ref[0] != "t" and WHOLE in self.members.get(ref, ()):
                self.across[ref] = f"{ref[0]}{next(ids)}"

    def _lay_out(self, replaced: set[int]) -> None:
        """Find the new references of the draft's parts (``moved``) and of the version's (``across``)."""
        self.moved = {ref: ref for ref in (TOP, *self.own.parts) if ref[0] != "t" and ref not in self.dropped}
        self.across: dict[str, str] = {}
        self.starts = [0]
        for column, own in enumerate(self.own.ranges):
            is_new = column in replaced
            positions = self.theirs.ranges[column] if is_new else own
            refs = {f"t{old}": f"t{new}" for new, old in enumerate(positions, self.starts[-1])}
            (self.across if is_new else self.moved).update(refs)
            self.starts.append(self.starts[-1] + len(positions))

    def _position(self, layer: Layer, gap: Gap) -> int:
        column, offset = layer.point(gap.position)
        return min(self.starts[column] + offset, self.starts[min(column + 1, len(self.starts) - 1)])

    def _surviving(self, ids: Iterable[int]) -> int:
        return next(id for id in ids if f"n{id}" in self.moved)

    def _parent(self, ref: str) -> int:
        """A part's parent in the version or, if the draft has lost it, the lowest node over its words."""
        parent = f"n{self.theirs.parts[ref].parent}"
        if parent in self.across:
            return int(self.across[parent][1:])
        wanted = {self.theirs.column[position] for position in self.theirs.span(ref)}
        fitting = [
            node.id
            for node in self.own.tree.top_down()
            if wanted and wanted < {self.own.column[position] for position in self.own.spans[node.id]}
        ]
        return self._surviving([*fitting[::-1], ROOT])

    def _table(self) -> dict[str, Part]:
        table: dict[str, Part] = {}
        for ref, part in self.own.parts.items():
            if ref in self.moved:
                part = part._replace(parent=self._surviving(self.own.ancestors(ref)))
                if isinstance(part, Gap):
                    part = part._replace(position=self._position(self.own, part))
                table[self.moved[ref]] = part
        for ref, part in self.theirs.parts.items():
            if aspects := self.members.get(ref):
                new = self.across[ref]
                part = part._replace(parent=self._parent(ref))
                if not isinstance(part, Token):
                    part = part._replace(id=int(new[1:]))
                if isinstance(part, Gap):
                    part = part._replace(position=self._position(self.theirs, part))
                fields = {name for aspect in aspects - {WHOLE} for name in FIELDS[aspect]}
                fields |= {"position"} if LABELS in aspects else set()
                values = {name: value for name, value in part._asdict().items() if name in fields}
                table[new] = part if WHOLE in aspects else table[new]._replace(**values)
        return table

    def result(self) -> Draft:
        table = self._table()
        relinked = {
            ref: self.across[ref] for ref, aspects in self.members.items() if aspects & {LINKS, WHOLE}
        }
        settled = set(relinked.values())
        taken = {part.coindex for ref, part in table.items() if ref not in settled}
        theirs, names = {ref: self.theirs.parts[ref] for ref in relinked}, dict[str, str]()
        for index in sharing(theirs):
            names[index] = unused_index(index, [*taken, *names.values()])
        for ref, part in theirs.items():
            table[relinked[ref]] = table[relinked[ref]]._replace(coindex=reindexed(part.coindex, names))
        edges = [e for e in translated(self.own.tree.secondary, self.moved) if e.child not in settled]
        edges += [e for e in translated(self.theirs.tree.secondary, self.across) if e.child in settled]
        in_order = {f"t{n}": table[f"t{n}"] for n in range(self.starts[-1])} | table
        tree = pruned(self.own.tree._replace(secondary=tuple(edges)), in_order).check()
        tree = mended(tree, self.own.tree) if self.is_sound else tree
        locks = {self.moved[ref]: on for ref, on in self.draft.locks.items() if ref in self.moved}
        # The later word counts: what was required or blocked here gives way.
        spans = tree.spans()
        touched = {position for ref in self.members for position in span_of(self.across[ref], spans)}
        required, blocked = (
            tuple(mark for mark in marks if tree.words == self.own.tree.words and _stays(mark, tree, touched))
            for marks in (self.draft.required, self.draft.blocked)
        )
        own = translated((e for e in self.own.tree.secondary if e[:2] in self.draft.guessed), self.moved)
        guessed = frozenset(edge[:2] for edge in own if edge.child not in settled)
        return Draft(tree, locks, required, blocked, guessed).with_tree(tree)


def _stays(mark: Mark, tree: Tree, touched: set[int]) -> bool:
    if mark.kind == "gap":
        return all(gap.position not in mark.tokens for gap in tree.gaps)
    return touched.isdisjoint(mark.tokens)

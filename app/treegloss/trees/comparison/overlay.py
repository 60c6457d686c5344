"""Trees of one sentence laid over each other, so that parts can be compared even where tokens differ."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from treegloss.comparison import Column, columns
from treegloss.trees.editing.matching import aligned, gap_likeness, likeness
from treegloss.trees.parts import label, parts, quoted, span_of
from treegloss.trees.shape import PUNCTUATION
from treegloss.trees.tree import ROOT, Gap, Node, Span, Tree

T = TypeVar("T")

Extent = frozenset[Hashable]
"""What a node covers, in terms that all the trees share."""

TOP = f"n{ROOT}"
MAX_QUOTED = 6


class Layer:
    """One tree of an overlay.

    A node's extent is its columns, less those with punctuation and those that some tree lacks. A node with
    nothing else is known by those, or else by its gaps. Of a column that it covers only in part, it has the
    tokens, which no tree with other tokens can match.
    """

    def __init__(self, tree: Tree, side: int, grid: Sequence[Column], ignored: set[int]) -> None:
        self.tree, self.parts, self.spans = tree, parts(tree), tree.spans()
        self.ranges = [column[side] for column in grid]
        self.column = [n for n, positions in enumerate(self.ranges) for _ in positions]
        self.ignored = ignored
        self.gaps: dict[int, list[Gap]] = defaultdict(list)
        """The gaps, by the first column after them that is not ignored."""
        for gap in tree.gaps:
            after = (n for n in self.column[gap.position :] if n not in ignored)
            self.gaps[next(after, len(grid))].append(gap)
        nodes = tree.top_down()
        empty: dict[int, set[Hashable]] = defaultdict(set)
        for place, gaps in self.gaps.items():
            for n, gap in enumerate(gaps):
                empty[gap.parent].add(("gap", place, n))
        for node in reversed(nodes):
            empty[node.parent] |= empty[node.id]
        self.scored: set[int] = set()
        """The nodes over more than punctuation and gaps."""
        self.extents: dict[int, Extent] = {}
        self.chains: dict[Extent, list[Node]] = defaultdict(list)
        """The nodes of each extent, from the top down."""
        for node in nodes:
            span = self.spans[node.id]
            if kept := {position for position in span if self.column[position] not in ignored}:
                self.scored.add(node.id)
            self.extents[node.id] = self._extent(kept or span) or frozenset(empty[node.id])
            self.chains[self.extents[node.id]].append(node)

    def _extent(self, span: set[int] | frozenset[int]) -> Extent:
        found: set[Hashable] = set()
        for position in span:
            n = self.column[position]
            fellows = self.ranges[n]
            is_whole = len(fellows) == 1 or span.issuperset(fellows)
            found.add(n if is_whole else (n, position - fellows.start, self.tree.tokens[position].form))
        return frozenset(found)

    def is_loose(self, ref: str) -> bool:
        """Whether a part adds nothing to extents, so that they do not tell where it hangs."""
        if ref[0] == "t":
            return self.column[int(ref[1:])] in self.ignored
        return ref[0] == "g" or int(ref[1:]) not in self.scored

    def ancestors(self, ref: str) -> list[int]:
        """The nodes above a part, from the parent up to the root."""
        found = [self.parts[ref].parent]
        while found[-1] != ROOT:
            found.append(self.parts[f"n{found[-1]}"].parent)
        return found

    def forms(self, column: int) -> list[str]:
        return [self.tree.tokens[position].form for position in self.ranges[column]]

    def point(self, position: int) -> tuple[int, int]:
        """The column of a token, or of the end, and its place in that column."""
        if position == len(self.column):
            return len(self.ranges), 0
        return self.column[position], position - self.ranges[self.column[position]].start

    def position(self, ref: str) -> int:
        """The position of the token at which, or before which, a part begins."""
        if ref[0] == "t":
            return int(ref[1:])
        if ref[0] == "n" and (span := self.spans[int(ref[1:])]):
            return min(span)
        id = int(ref[1:])
        return next(g.position for g in self.tree.gaps if id in (g.id, *self.ancestors(f"g{g.id}")))

    def start(self, ref: str) -> int:
        return self.point(self.position(ref))[0]

    def span(self, ref: str) -> Span:
        return span_of(ref, self.spans)

    def coindexed(self) -> list[tuple[str, ...]]:
        """The groups of parts that share an index."""
        groups = defaultdict(list)
        for ref, part in self.parts.items():
            if part.coindex:
                groups[part.coindex].append(ref)
        return [tuple(refs) for refs in groups.values()]

    def named(self, ref: str) -> str:
        """A part's words, for a description."""
        if ref == TOP:
            return "the root"
        if span := self.span(ref):
            return f"“{shortened(self.tree.words, span, MAX_QUOTED)}”"
        after = self.tree.words[self.position(ref) :]
        return f"the gap before “{after[0]}”" if after else "the gap at the end"

    def described(self, ref: str) -> str:
        if ref[0] == "n" and ref != TOP:
            return f"{label(self.parts[ref]) or 'a node'} over {self.named(ref)}"
        return self.named(ref)


def shortened(words: Sequence[str], span: Span, most: int) -> str:
    order = sorted(span)
    return quoted(
        words, span if len(order) <= most else frozenset(order[: most // 2] + order[-(most // 2) :])
    )


def overlay(*trees: Tree) -> list[Layer]:
    grid = columns(*(tree.words for tree in trees))
    ignored = {
        n
        for n, column in enumerate(grid)
        for tree, positions in zip(trees, column, strict=True)
        if all(tree.tokens[position].pos in PUNCTUATION for position in positions)
    }
    return [Layer(tree, side, grid, ignored) for side, tree in enumerate(trees)]


class Pairing:
    """Which parts of one layer are which of another."""

    def __init__(self, a: Layer, b: Layer) -> None:
        self.a, self.b = a, b
        self.grid = list(zip(a.ranges, b.ranges, strict=True))
        self.forth = {TOP: TOP}
        for n, (x, y) in enumerate(self.grid):
            if len(x) == len(y) == 1 or a.forms(n) == b.forms(n):
                self.forth.update((f"t{i}", f"t{j}") for i, j in zip(x, y, strict=True))
        for extent in a.chains.keys() & b.chains.keys():
            nodes = _paired(a.chains[extent], b.chains[extent], likeness)
            self.forth.update((f"n{x.id}", f"n{y.id}") for x, y in nodes)
        for place in a.gaps.keys() & b.gaps.keys():
            gaps = _paired(a.gaps[place], b.gaps[place], gap_likeness)
            self.forth.update((f"g{x.id}", f"g{y.id}") for x, y in gaps)
        self.back = {theirs: own for own, theirs in self.forth.items()}

    def pairs(self) -> list[tuple[str, str]]:
        return [(ref, self.forth[ref]) for ref in self.a.parts if ref in self.forth]

    def hangs_alike(self, x: str, y: str) -> bool:
        """Whether two parts have the same nearest ancestor among the nodes that both trees have."""
        above = next(self.forth[f"n{id}"] for id in self.a.ancestors(x) if f"n{id}" in self.forth)
        return above == next(f"n{id}" for id in self.b.ancestors(y) if f"n{id}" in self.back)


def _paired(a: Sequence[T], b: Sequence[T], score: Callable[[T, T], int]) -> Iterable[tuple[T, T]]:
    return zip(a, b, strict=True) if len(a) == len(b) else aligned(a, b, score)

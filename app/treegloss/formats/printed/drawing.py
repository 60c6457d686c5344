"""Where everything goes in the picture of a tree. Its words stand in columns below the picture.

Lengths are in sixteenths of the words' font size, from the top left. A node stands over one continuous
stretch of its words, so no branch runs through a label. Where a branch crosses a bar, the bar has a break.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import accumulate, count, product
from typing import Literal, NamedTuple
from unicodedata import category, east_asian_width

from treegloss.glosses.spelling import is_punctuation
from treegloss.tiers.arcs import RELATION, TOP, heads
from treegloss.tiers.cells import values_in
from treegloss.trees.parts import children, label, leaves, parts
from treegloss.trees.tree import ROOT, Node, Tree

EM = 16
SIZES = {"category": 13, "tag": 12, "function": 11, "link": 11}
"""The font size of each kind of label."""
EMPTY = "–"
"""What stands for an empty element that has no form."""
GUTTER = 10
_LABEL, _FUNCTION, _STEM, _BREAK, _ARC = 16, 12, 6, 3, 20
_SQUARE = 6
_LIFTS = sorted(product((6, 30, 60, 100), repeat=2), key=sum)
"""How far the two ends of a secondary edge may bow upwards."""
_ROOT = f"n{ROOT}"

Point = tuple[float, float]
Curve = tuple[Point, Point, Point, Point]
_Stretch = tuple[int, int]


class Label(NamedTuple):
    x: float
    y: float
    """The middle of its baseline."""
    text: str
    kind: Literal["category", "tag", "function", "link"]
    """A link is the label of an arrow, and covers what is behind it."""
    index: str = ""  # type: ignore[assignment]


class Column(NamedTuple):
    ref: str
    """A token or an empty element."""
    x: float
    width: float


class Arc(NamedTuple):
    """A dependency between two positions. The head of the sentence stands as its own head."""

    head: int
    word: int
    relation: str


class Drawing(NamedTuple):
    width: float
    height: float
    columns: list[Column]
    """In the order of the words. Their ``x`` is their middle."""
    labels: list[Label]
    lines: list[tuple[Point, Point]]
    """Upright or level."""
    arrows: list[Curve]
    """Secondary edges or dependencies, as cubic Bézier curves with the tip at the end."""


@lru_cache(maxsize=2**14)
def text_width(text: str) -> float:
    """A generous guess in ems, since the reader's font is not known.

    >>> text_width("ill") < text_width("man") < text_width("MAN"), text_width("e\u0301") == text_width("e")
    (True, True)
    """

    def of(letter: str) -> float:
        if category(letter) in ("Mn", "Me", "Cf"):
            return 0
        if east_asian_width(letter) in "WF" or letter in "mwMW@%—жшщюфмыЖШЩЮФМЫæœ":
            return 1
        if letter in "iíìjlftrI.,:;!|'’()[]- ":
            return 0.4
        return 0.74 if letter.isupper() or letter > "\u08ff" else 0.6

    return sum(map(of, text))


def _along(curve: Curve, t: float) -> Point:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = curve
    a, b, c, d = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3
    return a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3


def _label_on(curve: Curve, text: str) -> Label:
    x, y = _along(curve, 0.5)
    return Label(x, y + 4, text, "link")


def _squares(one: Label) -> Iterator[Point]:
    """The squares of a coarse grid that a label covers."""
    half = text_width(one.text) * SIZES[one.kind] / 2
    across = range(int((one.x - half) // _SQUARE), int((one.x + half) // _SQUARE) + 1)
    return product(across, range(int((one.y - 8) // _SQUARE), int(one.y // _SQUARE) + 1))


def _collisions(taken: set[Point], text: str, curve: Curve) -> int:
    points = (_along(curve, step / 24) for step in range(1, 24))
    crossed = sum((x // _SQUARE, y // _SQUARE) in taken for x, y in points)
    return crossed + 3 * len(taken.intersection(_squares(_label_on(curve, text))))


def root_joins(tree: Tree, tops: Sequence[str]) -> bool:
    """Whether the root, which has these children, joins anything but one phrase and punctuation."""
    joined = [ref for ref in tops if ref[0] != "t" or not is_punctuation(tree.words[int(ref[1:])])]
    return is_root_linked(tree) or (bool(tree.nodes) and len(joined) > 1)


def is_root_linked(tree: Tree) -> bool:
    return any(_ROOT in edge[:2] for edge in tree.secondary)


def arcs_of(tree: Tree) -> list[Arc]:
    """The arcs of the words whose head is another word or the root."""
    return [
        Arc(word if head == TOP else head, word, " ".join(values_in(tree.tokens[word].extra, RELATION)))
        for word, head in enumerate(heads(token.extra for token in tree.tokens))
        if head is not None
    ]


def draw(tree: Tree, widths: Mapping[str, float], is_reversed: bool = False) -> Drawing:
    """The picture of a tree, or of the dependencies of a sentence that has no phrases.

    ``widths`` are those of what stands under the leaves, by their refs. A reversed tree runs right to left.
    """
    layout = _Layout(tree, widths)
    labels, lines, arrows = list(layout.labels()), list(layout.branches()), []
    for curve, name in [*layout.secondary_edges(labels), *layout.dependencies()]:
        arrows.append(curve)
        labels += [_label_on(curve, name)] * bool(name)
    ends = [y for (_, y), _ in lines] + [_along(curve, n / 8)[1] - 1 for curve in arrows for n in range(9)]
    top = min([*ends, *(one.y - _LABEL + 2 for one in labels)], default=0)
    width = layout.edges[-1]

    def moved(point: Point) -> Point:
        return round(width - point[0] if is_reversed else point[0]), round(point[1] - top)

    return Drawing(
        width,
        round(-top),
        [Column(ref, moved((layout.x[ref], 0))[0], layout.widths[at]) for ref, at in layout.places.items()],
        [Label(*moved((one.x, one.y)), one.text, one.kind, one.index) for one in labels],
        [(moved(start), moved(end)) for start, end in lines],
        [(moved(a), moved(b), moved(c), moved(d)) for a, b, c, d in arrows],
    )


class _Layout:
    """Places on a page whose y is 0 below the tags, and negative above."""

    def __init__(self, tree: Tree, widths: Mapping[str, float]) -> None:
        self.tree, self.parts = tree, parts(tree)
        self.places = {ref: at for at, ref in enumerate(leaves(tree))}
        below = children(tree)
        self.below = {f"n{node.id}": below[node.id] for node in reversed(tree.top_down())}
        """The children of the nodes that are drawn, with every node after its own."""
        if root_joins(tree, below[ROOT]):
            self.below[_ROOT], self.parts[_ROOT] = below[ROOT], Node(ROOT, "ROOT")
        self.arcs = (
            [] if tree.nodes else [(f"t{head}", f"t{word}", name) for head, word, name in arcs_of(tree)]
        )
        self.functions = {ref: part.function for ref, part in self.parts.items() if part.function}
        self.row = _LABEL + 2 * _STEM + _FUNCTION * bool(self.functions)
        self.widths = [max(widths.get(ref, 0), self._width(ref)) + GUTTER for ref in self.places]
        for _, word, relation in self.arcs:
            at = self.places[word]
            self.widths[at] = max(self.widths[at], text_width(relation) * SIZES["link"] + 2 * GUTTER)
        self.homes = self._homes()
        self.widths = [2 * round(width / 2) for width in self.widths]
        self.edges = [0, *accumulate(self.widths)]
        self.x = {ref: self.edges[at] + self.widths[at] / 2 for ref, at in self.places.items()}
        self.y = dict.fromkeys(self.places, 0)
        """The bottom of each label."""
        self._place_nodes()

    def _label_width(self, ref: str) -> float:
        part = self.parts[ref]
        return text_width(label(part) + part.coindex) * SIZES["category" if ref[0] == "n" else "tag"]

    def _width(self, ref: str) -> float:
        return max(self._label_width(ref), text_width(self.parts[ref].function) * SIZES["function"])

    def _homes(self) -> dict[str, _Stretch]:
        """The columns over which each part stands. They are widened where its label needs that."""
        homes = {ref: (at, at + 1) for ref, at in self.places.items()}
        stretches = {ref: [home] for ref, home in homes.items()}
        for ref, below in self.below.items():
            joined: list[_Stretch] = []
            for start, end in sorted(stretch for child in below for stretch in stretches.pop(child)):
                joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
            starts = sorted(homes[child][0] for child in below)
            stretches[ref] = joined
            start, end = homes[ref] = max(
                joined,
                key=lambda one: (bisect_left(starts, one[1]) - bisect_left(starts, one[0]), one[1] - one[0]),
            )
            if (lacking := self._width(ref) + GUTTER - sum(self.widths[start:end])) > 0:
                self.widths[start:end] = [width + lacking / (end - start) for width in self.widths[start:end]]
        return homes

    def _place_nodes(self) -> None:
        """Each node goes into the lowest row above its children in which its bar meets no other."""
        bars: dict[int, list[Point]] = defaultdict(list)
        for ref in sorted(self.below, key=self._sizes().__getitem__):
            across = [self.x[child] for child in self.below[ref]]
            start, end = (self.edges[at] for at in self.homes[ref])
            inside, half = [x for x in across if start < x < end], (self._width(ref) + GUTTER) / 2
            middle = inside[1] if len(inside) == 3 else (min(inside) + max(inside)) / 2
            self.x[ref] = x = round(min(max(middle, start + half), end - half))
            left, right = min(x, *across), max(x, *across)
            rows = count(min(self.y[child] for child in self.below[ref]) - self.row, -self.row)
            self.y[ref] = next(y for y in rows if not any(a <= right and left <= b for a, b in bars[y]))
            bars[self.y[ref]].append((left, right))

    def _sizes(self) -> dict[str, int]:
        sizes = dict.fromkeys(self.places, 1)
        for ref, below in self.below.items():
            sizes[ref] = 1 + sum(sizes[child] for child in below)
        return sizes

    def _top(self, ref: str) -> float:
        return self.y[ref] - _LABEL * bool(label(self.parts[ref])) - _FUNCTION * (ref in self.functions)

    def labels(self) -> Iterator[Label]:
        for ref, part in self.parts.items():
            x, y = self.x[ref], self.y[ref]
            if label(part) or part.coindex:
                yield Label(x, y - 4, label(part), "category" if ref[0] == "n" else "tag", part.coindex)
            if part.function:
                yield Label(x, self._top(ref) + _FUNCTION - 2, part.function, "function")

    def branches(self) -> Iterator[tuple[Point, Point]]:
        upright = sorted(
            (self.x[child], self.y[ref] + _STEM, self._top(child))
            for ref, below in self.below.items()
            for child in below
        )
        yield from (((x, top), (x, bottom)) for x, top, bottom in upright)
        for ref, below in self.below.items():
            y, across = self.y[ref] + _STEM, [self.x[one] for one in (ref, *below)]
            yield (self.x[ref], self.y[ref]), (self.x[ref], y)
            left, right = min(across), max(across)
            for x, top, bottom in upright[bisect_left(upright, (left,)) : bisect_left(upright, (right,))]:
                if top < y < bottom:
                    yield (left, y), (x - _BREAK, y)
                    left = x + _BREAK
            if left < right:
                yield (left, y), (right, y)

    def secondary_edges(self, labels: Sequence[Label]) -> Iterator[tuple[Curve, str]]:
        """Each takes the bow that passes through the fewest labels. Its own label counts most."""
        taken = {square for one in labels for square in _squares(one)} if self.tree.secondary else set()
        for child, parent, function in self.tree.secondary:
            way = 1 if self.x[child] > self.x[parent] else -1
            x0, y0 = self.x[parent] + way * (self._label_width(parent) / 2 + 2), self.y[parent] - _LABEL / 2
            x1, y1 = self.x[child] - way * (self._label_width(child) / 2 + 2), self.y[child] - _LABEL / 2
            reach = way * min(max(abs(x1 - x0) / 3, 2 * GUTTER), 4 * GUTTER)
            bows = [((x0, y0), (x0 + reach, y0 - a), (x1 - reach, y1 - b), (x1, y1)) for a, b in _LIFTS]
            best = min(bows, key=partial(_collisions, taken, function))
            taken.update(_squares(_label_on(best, function)))
            yield best, function

    def dependencies(self) -> Iterator[tuple[Curve, str]]:
        placed: list[tuple[float, float, int]] = []
        floor = min(map(self._top, self.places))
        for head, word, relation in sorted(self.arcs, key=lambda arc: abs(self.x[arc[0]] - self.x[arc[1]])):
            x0, x1 = self.x[head], self.x[word]
            left, right = sorted((x0, x1))
            level = 1 + max((level for a, b, level in placed if a < right and left < b), default=0)
            if head != word:
                placed.append((left, right, level))
                x0, y = x0 + (4 if x0 < x1 else -4), floor - level * _ARC * 4 / 3
                yield ((x0, floor), (x0, y), (x1, y), (x1, floor)), relation
        y = floor - _ARC * (1 + max((level for _, _, level in placed), default=0))
        for x, relation in ((self.x[word], relation) for head, word, relation in self.arcs if head == word):
            yield ((x, y), (x, y), (x, y), (x, floor)), relation

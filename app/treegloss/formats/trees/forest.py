"""A tree in LaTeX for the forest package, with glosses under the words and a translation below.

Forest lays out continuous trees only. So the parts that interrupt a node are placed under a higher node,
and their branches are drawn afterwards.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import NamedTuple

from treegloss.formats.io.latex import ESCAPES, accented, direction, needs
from treegloss.formats.io.scripts import printable
from treegloss.formats.io.xetex import Typesetter
from treegloss.formats.printed.drawing import Arc, arcs_of, is_root_linked, root_joins
from treegloss.formats.printed.interlinear import quoted, small_capitals
from treegloss.formats.printed.publication import GLOSS_TIERS
from treegloss.tiers.cells import values_in
from treegloss.tiers.naming import is_translation
from treegloss.trees.parts import Part, children, label, leaves, parts
from treegloss.trees.tree import ROOT, Node, Tree

LEMMA = "_lemma"
"""The name under which lemmas are asked for as a row."""
_ARC_ROW = 11
_WIDEST_FAN = 4
"""More slanted branches than these from one node would run through the labels below it."""

_SQUARE = "-- ++(0,-4pt) -|"
"""Square branches, which stay clear of the labels where they cross."""

_CLASS = "\\documentclass[border=6pt, multi=forest]{standalone}\n\\usepackage{iftex}\n"
_LATIN = "\\ifPDFTeX \\usepackage[T1]{fontenc} \\usepackage{lmodern} \\fi\n"
COMMANDS = r"""\usetikzlibrary{calc}%
\providecommand{\treefunction}[1]{{\footnotesize\sffamily #1}}%
\providecommand{\treegrammar}[1]{{\footnotesize #1}}% A gloss such as PL. Many fonts have no small capitals.
\providecommand{\treecaption}[1]{\path let \p1=(current bounding box.west), \p2=(current bounding box.east) in
  (current bounding box.south) node[below=4pt, align=flush center, text width={max(\x2-\x1, 20em)}] {#1};}%
"""

Escaping = Callable[[str], str]


class Shown(NamedTuple):
    """What is set besides the tree."""

    rows: Sequence[str] = ()
    """The names of the tiers under the words."""
    captions: Sequence[str] = ()
    """The lines below the tree."""
    suffixes: Mapping[str, str] = {}
    """What follows the labels of some parts, such as a case."""
    arcs: bool = False
    has_bare_root: bool = True
    """Whether the root is drawn where it joins only words, or only punctuation to one phrase."""


def usual(tree: Tree) -> Shown:
    """The lines of a glossed example, and the dependencies of a sentence that has no phrases."""
    is_segmented = any(_cell(token, "morphemes") not in ("", token.form) for token in tree.tokens)
    captions = [quoted(text) for name, text in tree.meta if text and is_translation(name)]
    return Shown(["morphemes"] * is_segmented + ["gloss"], captions, arcs=not tree.nodes)


class _Block(NamedTuple):
    """A laid-out subtree over the leaves from ``start`` to before ``end``."""

    start: int
    end: int
    ref: str
    below: list["_Block"]


def _escaped(text: str) -> str:
    return accented(printable(text).translate(ESCAPES))


def forest(tree: Tree, shown: Shown | None = None, source: str = "") -> str:
    """A document with one tree. It is for XeLaTeX if it has letters that pdfLaTeX cannot set."""
    shown = shown or usual(tree)
    shown = shown._replace(captions=[*shown.captions, *[f"({source})"] * bool(source)])
    body, preamble = environment(tree, shown), _CLASS + _LATIN
    if needs(body).startswith("XeLaTeX"):
        body = environment(tree, shown, typesetter := Typesetter())
        preamble = f"% !TEX program = xelatex\n{_CLASS}\\RequireXeTeX\n{typesetter.preamble()}"
    return f"{preamble}\\usepackage{{forest}}\n{COMMANDS}\\begin{{document}}\n{body}\\end{{document}}\n"


def environment(
    tree: Tree,
    shown: Shown,
    escaped: Escaping = _escaped,
    cells: Mapping[str, Sequence[str]] | None = None,
    is_reversed: bool | None = None,
) -> str:
    """A tree for a document that has ``COMMANDS``. ``cells`` is the LaTeX under each leaf, if given."""
    table, below = parts(tree), children(tree)
    cells = cells or _cells(tree, shown, escaped)
    arcs = arcs_of(tree) if shown.arcs else []
    # A word is as wide as the relation that leads to it, which leaves room for that on the shortest arc.
    room = {f"t{arc.word}": arc.relation for arc in arcs}
    places = {ref: place for place, ref in enumerate(leaves(tree))}
    crossing: list[str] = []
    heights = dict.fromkeys(places, 0)
    taken: dict[int, list[tuple[int, int]]] = defaultdict(list)
    laid = {ref: [_Block(place, place + 1, ref, [])] for ref, place in places.items()}
    for id in [*(node.id for node in reversed(tree.top_down())), ROOT]:
        blocks = sorted(block for ref in below[id] for block in laid[ref])
        # Nodes that interleave stand at different heights, or their branches would run into one another.
        start, end, height = blocks[0].start, blocks[-1].end, 1 + max(heights[ref] for ref in below[id])
        while any(left < end and start < right for left, right in taken[height]):
            height += 1
        taken[height].append((start, end))
        heights[f"n{id}"] = height
        stretches = [[blocks[0]]]
        for block in blocks[1:]:
            if block.start > stretches[-1][-1].end:
                stretches.append([])
            stretches[-1].append(block)
        own = max(stretches, key=lambda stretch: sum(block.ref in below[id] for block in stretch))
        raised = [block for stretch in stretches if stretch is not own for block in stretch]
        laid[f"n{id}"] = [_Block(own[0].start, own[-1].end, f"n{id}", own), *raised]
        crossing += [block.ref for block in raised if block.ref in below[id]]

    is_hidden = not (shown.has_bare_root or root_joins(tree, below[ROOT]))
    heights[f"n{ROOT}"] -= is_hidden
    level = 3.4 if any(part.function for part in table.values()) else 2.4

    def lines(block: _Block, depth: int, above: str) -> list[str]:
        part = table.get(block.ref, Node(ROOT, "ROOT"))
        text = escaped(label(part) + shown.suffixes.get(block.ref, "")) + (
            rf"\textsubscript{{{escaped(part.coindex)}}}" if part.coindex else ""
        )
        if part.function:
            text = rf"\treefunction{{{escaped(part.function)}}}\\{text}"
        options = [f"{{{text}}}", f"name={block.ref}"]
        if is_hidden and block.ref == f"n{ROOT}":
            options = ["", "phantom", "l sep=0pt", "for children={l=0pt}"]
        elif crossing:
            options += [f"l={level * (heights[above] - heights[block.ref]):.1f}em"] + ["no edge"] * (
                block.ref in crossing
            )
        line = f"{'  ' * depth}[{', '.join(options)}"
        if not isinstance(part, Node):
            column = r"\\".join(rf"\strut {cell}" for cell in cells[block.ref])
            wide = f", minimum width={0.55 * len(room[block.ref]) + 1:.1f}em" if block.ref in room else ""
            return [rf"{line} [{{{column}}}, name=w{block.ref}, base=top{wide}, tier=word]]"]
        inner = [line for child in block.below for line in lines(child, depth + 1, block.ref)]
        return [line, *inner[:-1], inner[-1] + "]"]

    (top,) = laid[f"n{ROOT}"]
    if len(top.below) == 1 and not is_root_linked(tree):
        (top,) = top.below
    style = "align=center, base=bottom, parent anchor=south, child anchor=north, s sep=4pt, inner sep=2pt"
    if crossing or not tree.nodes or max(map(len, below.values())) > _WIDEST_FAN:
        style += ", l sep=4pt" * bool(crossing)
        style += rf", edge path'={{(!u.parent anchor) {_SQUARE} (.child anchor)}}"
    if is_reversed is None:
        is_reversed = direction("".join(tree.words)) == "rtl"
    style += ", reversed" * is_reversed
    captions = r"\\".join(rf"\strut {escaped(text)}" for text in shown.captions)
    return "\n".join(
        [
            r"\begin{forest}",
            f"for tree={{{style}}}",
            *lines(top, 0, top.ref),
            *(rf"\draw (n{table[ref].parent}.south) {_SQUARE} ({ref}.north);" for ref in crossing),
            *(
                rf"\draw[dashed, ->] ({edge.parent}) to[bend right=20] node[fill=white, inner sep=1pt] "
                rf"{{\treefunction{{{escaped(edge.function)}}}}} ({edge.child});"
                for edge in tree.secondary
            ),
            *_drawn(arcs, is_reversed, escaped),
            *[rf"\treecaption{{{captions}}}"] * bool(captions),
            r"\end{forest}",
            "",
        ]
    )


def _cells(tree: Tree, shown: Shown, escaped: Escaping) -> dict[str, list[str]]:
    found = {ref: part for ref, part in parts(tree).items() if not isinstance(part, Node)}
    rows = [name for name in shown.rows if any(_cell(leaf, name) for leaf in found.values())]
    return {
        ref: [
            r"\textit{%s}" % (escaped(leaf.form) or r"\textendash{}"),
            *(_set(_cell(leaf, name), name, escaped) for name in rows),
        ]
        for ref, leaf in found.items()
    }


def _cell(part: Part, name: str) -> str:
    if name == LEMMA:
        return getattr(part, "lemma", "")
    return "" if name[:1] == "_" else " | ".join(values_in(part.extra, name))


def _set(text: str, name: str, escaped: Escaping) -> str:
    if not GLOSS_TIERS.fullmatch(name):
        return escaped(text)
    pieces = small_capitals(text)
    return "".join(
        rf"\treegrammar{{{escaped(one)}}}" if is_label else escaped(one) for one, is_label in pieces
    )


def _drawn(arcs: Sequence[Arc], is_reversed: bool, escaped: Escaping) -> list[str]:
    """Each arc hangs below the shorter ones that it overlaps, and is drawn before them."""
    placed: list[tuple[int, float, float, str]] = []
    for head, word, relation in sorted(arcs, key=lambda arc: abs(arc.head - arc.word) or inf):
        first, last = (word - 0.5, word + 0.5) if head == word else sorted((head, word))
        level = 1 + max((level for level, start, end, _ in placed if start < last and first < end), default=0)
        text, depth = rf"{{\treefunction{{{escaped(relation)}}}}}", level * _ARC_ROW
        if head == word:
            path = rf"([yshift=-{depth}pt]wt{word}.south) node[below, inner sep=1pt] {text} --"
        else:
            path = rf"([xshift={3 if (head < word) != is_reversed else -3}pt]wt{head}.south)"
            path += rf" -- ++(0,-{depth}pt) -| node[pos=0.25, fill=white, inner sep=1pt] {text}"
        placed.append((level, first, last, rf"\draw[->, rounded corners=2pt] {path} (wt{word}.south);"))
    return [command for *_, command in sorted(placed, reverse=True)]

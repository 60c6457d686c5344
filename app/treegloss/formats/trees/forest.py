"""Trees as a LaTeX document for the forest package, with glosses under the words and a translation below.

Forest lays out continuous trees only. So the parts that interrupt a node are placed under a higher node,
and their branches are drawn afterwards.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from treegloss.formats.base import GUESSED, Format, Header, Located, Malformed, never, one_line
from treegloss.formats.io.latex import ESCAPES, accented, direction, needs
from treegloss.formats.io.source import Source
from treegloss.formats.printed.interlinear import small_capitals
from treegloss.tiers.arcs import RELATION, TOP, heads
from treegloss.tiers.cells import values_in
from treegloss.tiers.naming import TRANSLATION
from treegloss.trees.parts import Part, children, label, leaves, parts
from treegloss.trees.tree import ROOT, Node, Tree

LEMMA = "_lemma"
"""The name under which lemmas are asked for as a row."""
_GLOSSES = re.compile(r"gloss|word gloss|gls(-.*)?")
_TRANSLATIONS = re.compile(rf"{TRANSLATION}(-.+)?|text_[a-z]{{2,3}}(-.+)?")
_ARC_ROW = 11
_WIDEST = 2_500
"""About as many letters as fit side by side within TeX's greatest length."""

_SQUARE = "-- ++(0,-4pt) -|"
"""Square branches, which stay clear of the labels where they cross."""

_PREAMBLE = r"""% !TEX program = xelatex
\documentclass[border=6pt, multi=forest]{standalone}
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \makeatletter
  \def\UTFviii@undefined@err#1{\fbox{?}\@latex@warning{Use XeLaTeX for the characters shown as ?}}
  \makeatother
\else
  \usepackage{fontspec} % For a script other than Latin, name a font that has it with \setmainfont.
<fonts>\fi
\usepackage{forest}
"""
COMMANDS = r"""\usetikzlibrary{calc}%
\providecommand{\treefunction}[1]{{\footnotesize\sffamily #1}}%
\providecommand{\treegrammar}[1]{{\footnotesize #1}}% A gloss such as PL. Many fonts have no small capitals.
\providecommand{\treecaption}[1]{\path let \p1=(current bounding box.west), \p2=(current bounding box.east) in
  (current bounding box.south) node[below=4pt, align=flush center, text width={max(\x2-\x1, 20em)}] {#1};}%
"""
_FONTS = "".join(
    f"  \\IfFontExistsTF{{{font}}}{{\\setmainfont{{{font}}}\\setsansfont{{{font}}}}}{{}}\n"
    for font in ("Times New Roman", "DejaVu Serif", "Noto Serif", "Charis SIL")
)
"""Common fonts with Cyrillic, Greek and phonetic letters. The last one that is installed counts."""
_BEGIN, _END = "\\begin{document}\n", "\\end{document}\n"
GUESS = "The model has guessed this tree."


class Shown(NamedTuple):
    """What is set besides the tree."""

    rows: Sequence[str] = ()
    """The names of the tiers under the words."""
    captions: Sequence[str] = ()
    """The lines below the tree."""
    suffixes: Mapping[str, str] = {}
    """What follows the labels of some parts, such as a case."""
    arcs: bool = False


def usual(tree: Tree) -> Shown:
    """The lines of a glossed example, and the dependencies of a sentence that has no phrases."""
    is_segmented = any(_cell(token, "morphemes") not in ("", token.form) for token in tree.tokens)
    translations = (text for name, text in tree.meta if text and _TRANSLATIONS.fullmatch(name))
    captions = [
        text if re.fullmatch(r"(?s)[‘“„«\"'`].*[’”“»\"'][.!?]?", text) else f"‘{text}’"
        for text in translations
    ]
    return Shown(["morphemes"] * is_segmented + ["gloss"], captions, arcs=not tree.nodes)


class _Arc(NamedTuple):
    """A dependency between two positions. The head of the sentence stands as its own head."""

    head: int
    word: int
    relation: str


class _Block(NamedTuple):
    """A laid-out subtree over the leaves from ``start`` to before ``end``."""

    start: int
    end: int
    ref: str
    below: list["_Block"]


def forest(tree: Tree, shown: Shown | None = None, source: str = "") -> str:
    """A document with one tree."""
    shown = shown or usual(tree)
    body = environment(tree, shown._replace(captions=[*shown.captions, *[f"({source})"] * bool(source)]))
    return _preamble(needs(body)) + body + _END


def _preamble(needed: str) -> str:
    is_foreign = needed.startswith("XeLaTeX")
    return _PREAMBLE.replace("<fonts>", f"  % This needs {needed}\n{_FONTS}" * is_foreign) + COMMANDS + _BEGIN


def environment(tree: Tree, shown: Shown) -> str:
    table, below = parts(tree), children(tree)
    rows = [name for name in shown.rows if any(_cell(table[ref], name) for ref in leaves(tree))]
    arcs = _arcs(tree) if shown.arcs else []
    # A word is as wide as the relation that leads to it, which leaves room for that on the shortest arc.
    room = {f"t{arc.word}": arc.relation for arc in arcs}
    places = {ref: place for place, ref in enumerate(leaves(tree))}
    crossing: list[str] = []
    heights = dict.fromkeys(places, 0)
    laid = {ref: [_Block(place, place + 1, ref, [])] for ref, place in places.items()}
    for id in [*(node.id for node in reversed(tree.top_down())), ROOT]:
        heights[f"n{id}"] = 1 + max(heights[ref] for ref in below[id])
        blocks = sorted(block for ref in below[id] for block in laid[ref])
        stretches = [[blocks[0]]]
        for block in blocks[1:]:
            if block.start > stretches[-1][-1].end:
                stretches.append([])
            stretches[-1].append(block)
        own = max(stretches, key=lambda stretch: sum(block.ref in below[id] for block in stretch))
        raised = [block for stretch in stretches if stretch is not own for block in stretch]
        laid[f"n{id}"] = [_Block(own[0].start, own[-1].end, f"n{id}", own), *raised]
        crossing += [block.ref for block in raised if block.ref in below[id]]

    def lines(block: _Block, depth: int, above: str) -> list[str]:
        part = table.get(block.ref, Node(ROOT, "ROOT"))
        text = _escaped(label(part) + shown.suffixes.get(block.ref, "")) + (
            rf"\textsubscript{{{_escaped(part.coindex)}}}" if part.coindex else ""
        )
        if part.function:
            text = rf"\treefunction{{{_escaped(part.function)}}}\\{text}"
        options = [f"{{{text}}}", f"name={block.ref}"]
        if crossing:
            options += [f"l={4 * (heights[above] - heights[block.ref])}em"] + ["no edge"] * (
                block.ref in crossing
            )
        line = f"{'  ' * depth}[{', '.join(options)}"
        if not isinstance(part, Node):
            word = _escaped(part.form) or r"\textendash{}"
            cells = [rf"\textit{{{word}}}", *(_set(_cell(part, name), name) for name in rows)]
            column = r"\\".join(rf"\strut {cell}" for cell in cells)
            wide = f", minimum width={0.55 * len(room[block.ref]) + 1:.1f}em" if block.ref in room else ""
            return [rf"{line} [{{{column}}}, name=w{block.ref}, base=top{wide}, tier=word]]"]
        inner = [line for child in block.below for line in lines(child, depth + 1, block.ref)]
        return [line, *inner[:-1], inner[-1] + "]"]

    (top,) = laid[f"n{ROOT}"]
    if len(top.below) == 1 and all(f"n{ROOT}" not in edge[:2] for edge in tree.secondary):
        (top,) = top.below
    style = "align=center, base=bottom, parent anchor=south, child anchor=north, s sep=4pt, inner sep=2pt"
    if crossing or not tree.nodes:
        style += rf", edge path'={{(!u.parent anchor) {_SQUARE} (.child anchor)}}"
    is_reversed = direction("".join(tree.words)) == "rtl"
    style += ", reversed" * is_reversed
    captions = r"\\".join(rf"\strut {_escaped(text)}" for text in shown.captions)
    return "\n".join(
        [
            r"\begin{forest}",
            f"for tree={{{style}}}",
            *lines(top, 0, top.ref),
            *(rf"\draw (n{table[ref].parent}.south) {_SQUARE} ({ref}.north);" for ref in crossing),
            *(
                rf"\draw[dashed, ->] ({edge.parent}) to[bend right=20] node[fill=white, inner sep=1pt] "
                rf"{{\treefunction{{{_escaped(edge.function)}}}}} ({edge.child});"
                for edge in tree.secondary
            ),
            *_drawn(arcs, is_reversed),
            *[rf"\treecaption{{{captions}}}"] * bool(captions),
            r"\end{forest}",
            "",
        ]
    )


def _escaped(text: str) -> str:
    return accented(unicodedata.normalize("NFC", text).translate(ESCAPES))


def _cell(part: Part, name: str) -> str:
    if name == LEMMA:
        return getattr(part, "lemma", "")
    return "" if name[:1] == "_" else " | ".join(values_in(part.extra, name))


def _set(text: str, name: str) -> str:
    if not _GLOSSES.fullmatch(name):
        return _escaped(text)
    pieces = small_capitals(text)
    return "".join(
        rf"\treegrammar{{{_escaped(one)}}}" if is_label else _escaped(one) for one, is_label in pieces
    )


def _arcs(tree: Tree) -> list[_Arc]:
    """The arcs of the words whose head is another word or the root."""
    return [
        _Arc(word if head == TOP else head, word, _cell(tree.tokens[word], RELATION))
        for word, head in enumerate(heads(token.extra for token in tree.tokens))
        if head is not None
    ]


def _drawn(arcs: Sequence[_Arc], is_reversed: bool) -> list[str]:
    """Each arc hangs below the shorter ones that it overlaps, and is drawn before them."""
    placed: list[tuple[int, float, float, str]] = []
    for head, word, relation in sorted(arcs, key=lambda arc: abs(arc.head - arc.word) or inf):
        first, last = (word - 0.5, word + 0.5) if head == word else sorted((head, word))
        level = 1 + max((level for level, start, end, _ in placed if start < last and first < end), default=0)
        text, depth = rf"{{\treefunction{{{_escaped(relation)}}}}}", level * _ARC_ROW
        if head == word:
            path = rf"([yshift=-{depth}pt]wt{word}.south) node[below, inner sep=1pt] {text} --"
        else:
            path = rf"([xshift={3 if (head < word) != is_reversed else -3}pt]wt{head}.south)"
            path += rf" -- ++(0,-{depth}pt) -| node[pos=0.25, fill=white, inner sep=1pt] {text}"
        placed.append((level, first, last, rf"\draw[->, rounded corners=2pt] {path} (wt{word}.south);"))
    return [command for *_, command in sorted(placed, reverse=True)]


def _page(tree: Tree) -> str:
    """A tree with its id, and with a warning if it is no person's work."""
    shown = usual(tree)
    warning = [GUESS] * ("yes" in values_in(tree.meta, GUESSED))
    name = [f"({one_line(tree.id)})"] * bool(tree.id)
    return environment(tree, shown._replace(captions=[*shown.captions, *name, *warning]))


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    letters = {letter for tree in trees for letter in _page(tree)}
    yield _preamble(needs(" ".join(sorted(letters))))
    yield from map(_page, trees)
    yield _END


def read(source: Source) -> Located:
    raise Malformed(0, "LaTeX is written, but not read. Use the file that it was made from.")


def caution(tree: Tree) -> str:
    columns = (max(map(len, (one.form, one.pos, one.function, _cell(one, "gloss")))) for one in tree.tokens)
    return "A tree may be wider than TeX can set" * (sum(width + 2 for width in columns) > _WIDEST)


FORMAT = Format("latex", "LaTeX, for print", (".tex",), never, read, write, caution=caution, for_print=True)

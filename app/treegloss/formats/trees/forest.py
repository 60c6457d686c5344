"""A tree as a LaTeX document for the forest package.

Forest lays out continuous trees only. So the parts that interrupt a node are placed under a higher node,
and their branches are drawn afterwards.
"""

import unicodedata
from typing import NamedTuple

from treegloss.formats.io.latex import ESCAPES, direction
from treegloss.trees.parts import children, label, leaves, parts
from treegloss.trees.tree import ROOT, Node, Tree

_SQUARE = "-- ++(0,-4pt) -|"
"""Square branches, which stay clear of the labels where they cross."""

_PREAMBLE = r"""% !TEX program = xelatex
\documentclass[border=6pt]{standalone}
\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \makeatletter
  \def\UTFviii@undefined@err#1{\fbox{?}\@latex@warning{Use XeLaTeX for the characters shown as ?}}
  \makeatother
\else
  \usepackage{fontspec} % For a script other than Latin, name a font that has it with \setmainfont.
\fi
\usepackage{forest}
\newcommand{\treefunction}[1]{{\footnotesize\sffamily #1}}
\begin{document}"""


class _Block(NamedTuple):
    """A laid-out subtree over the leaves from ``start`` to before ``end``."""

    start: int
    end: int
    ref: str
    below: list["_Block"]


def forest(tree: Tree) -> str:
    table, below = parts(tree), children(tree)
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
        text = _escaped(label(part)) + (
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
            return [rf"{line} [{{{word}}}, font=\itshape, tier=word]]"]
        inner = [line for child in block.below for line in lines(child, depth + 1, block.ref)]
        return [line, *inner[:-1], inner[-1] + "]"]

    (top,) = laid[f"n{ROOT}"]
    if len(top.below) == 1 and all(f"n{ROOT}" not in edge[:2] for edge in tree.secondary):
        (top,) = top.below
    style = "align=center, base=bottom, parent anchor=south, child anchor=north, s sep=4pt, inner sep=2pt"
    if crossing:
        style += rf", edge path'={{(!u.parent anchor) {_SQUARE} (.child anchor)}}"
    if direction("".join(tree.words)) == "rtl":
        style += ", reversed"
    return "\n".join(
        [
            _PREAMBLE,
            r"\begin{forest}",
            f"for tree={{{style}}}",
            *lines(top, 0, top.ref),
            *(rf"\draw (n{table[ref].parent}.south) {_SQUARE} ({ref}.north);" for ref in crossing),
            *(
                rf"\draw[dashed, ->] ({edge.parent}) to[bend right=20] node[fill=white, inner sep=1pt] "
                rf"{{\treefunction{{{_escaped(edge.function)}}}}} ({edge.child});"
                for edge in tree.secondary
            ),
            r"\end{forest}",
            r"\end{document}",
            "",
        ]
    )


def _escaped(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(ESCAPES)

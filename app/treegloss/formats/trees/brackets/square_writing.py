"""Writing square brackets, in the style of the tree that they replace."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial

from treegloss.formats.base import Format, Header, unspaced
from treegloss.formats.glosses.examples import latex_text
from treegloss.formats.io.source import Source
from treegloss.formats.trees.brackets import square
from treegloss.formats.trees.brackets.square import AFTER, DOTTED, FOREST, LOWERED, SPACED, Found
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.patching import Patch, Patchable, patched
from treegloss.trees.labels import EMPTY_ELEMENT, index_suffix, join_label, numbered_indices
from treegloss.trees.shape import Child, children
from treegloss.trees.tree import ROOT, Gap, Node, Tree

_SHAPES = {SPACED: "[{} {}]", LOWERED: "[_{} {}]", DOTTED: "[.{} {} ]", AFTER: "[{1}]{0}", FOREST: "[{} {}]"}
_PIECE = re.compile(r"[\[\]]|(?:\\.|\{(?:[^{}]|\{[^{}]*+\})*+\}|[^\s\[\],])++|,[^\[\]]*+")


def _plain(text: str) -> str:
    return unspaced(text).replace("[", "-LSB-").replace("]", "-RSB-")


def _latex(text: str) -> str:
    written = latex_text(text)
    return f"{{{written}}}" if re.search(r"[,= ]|^[.!]", written) else written


def _drawn(tree: Tree, style: str, is_latex: bool, root: str | None = None, indent: str = "") -> str:
    below, names, escape = children(tree), numbered_indices(tree), _latex if is_latex else _plain

    def bracket(label: str, parts: list[str], space: str = " ") -> str:
        return _SHAPES[style].format(label, space.join(parts))

    def label(category: str, function: str, index: str) -> str:
        if re.fullmatch("[a-z]", index):
            return escape(join_label(category, function)) + (f"$_{index}$" if is_latex else f"_{index}")
        return escape(join_label(category, function, names[index]))

    def word(form: str) -> str:
        return f"[{escape(form)}]" if style == FOREST else escape(form)

    def part(child: Child, margin: str) -> str:
        if isinstance(child, Node):
            is_broken = margin and any(isinstance(one, Node) for one in below[child.id])
            parts = [part(one, margin + "  " * bool(margin)) for one in below[child.id]]
            name = (
                label(child.category, child.function, child.coindex)
                if child.category or style != AFTER
                else ""
            )
            if is_broken and style != AFTER:
                parts[0] = f"\0{margin}  {parts[0]}"
            return bracket(name, parts, f"{margin}  " if is_broken else " ").replace(" \0", "")
        if isinstance(child, Gap):
            if not child.form and child.pos != EMPTY_ELEMENT and style != FOREST:
                return bracket(label(child.pos, child.function, child.coindex), [])
            return bracket(EMPTY_ELEMENT, [word((child.form or "*") + index_suffix(names[child.coindex]))])
        token = tree.tokens[child]
        if not (token.pos or token.function or token.coindex):
            return word(token.form)
        return bracket(label(token.pos, token.function, token.coindex), [word(token.form)])

    parts = [part(child, indent) for child in below[ROOT]]
    is_bare = not any(one.startswith("[") for one in parts) or (
        len(parts) > 1 and (is_latex or style == FOREST)
    )
    return bracket(root or "ROOT", parts) if root or is_bare else " ".join(parts)


def _carried(own: str, old: str, new: str) -> str:
    """The file's tree with what differs between ours, if all three have one shape. Its options stay."""
    pieces, before, after = (
        [m for m in _PIECE.finditer(text) if m[0][0] != "," and not text.startswith("].", m.start() - 1)]
        for text in (own, old, new)
    )
    shapes = {tuple(m[0] * (m[0] in "[]") for m in found) for found in (pieces, before, after)}
    if len(shapes) > 1:
        return new
    parts, at = [], 0
    for piece, was, now in zip(pieces, before, after, strict=True):
        if was[0] != now[0]:
            parts += [own[at : piece.start()], now[0]]
            at = piece.end()
    return "".join([*parts, own[at:]])


def _record(text: str, is_latex: bool, found: Found) -> Patchable:
    start = found.start if is_latex else found.top.start
    own, margin = text[start : found.end], text[text.rfind("\n", 0, start) + 1 : start]
    indent = "\n" + re.sub(r"[^\t]", " ", margin) if "\n" in own else ""
    draw = partial(
        _drawn, style=found.style, is_latex=is_latex, root=square.inner(found.top).label, indent=indent
    )

    def patches(was: Tree, now: Tree) -> Iterator[Patch]:
        yield start, found.end, _carried(own, draw(was), draw(now))

    def fresh(tree: Tree) -> str:
        return _number(tree) * (not is_latex and bool(found.id)) + draw(tree)

    between = "\n\\Tree " if found.style == DOTTED else "\n\\end{forest}\n\\begin{forest}\n"
    return Patchable(found.start, found.end, patches, fresh, between if is_latex else "\n")


def _number(tree: Tree) -> str:
    return f"({tree.id}) " if re.fullmatch(r"\w[\w.-]{0,20}", tree.id) else ""


def _revise(finder: Callable[[Source], Iterator[Found]], edition: Edition) -> bytes | None:
    source, is_latex = edition.scan.source, finder is square.in_latex
    records = [_record(source.text, is_latex, found) for found in finder(source)]
    if is_latex:  # A tree that goes leaves an empty bracket, without which the paper would not compile.
        records = [
            record._replace(remnant="[.{} ]" if "\\Tree" in record.between else "[]") for record in records
        ]
    return patched(edition, [(record.start, record) for record in records])


def _write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    return (f"{_number(tree)}{_drawn(tree, SPACED, False)}\n" for tree in trees)


def _write_latex(trees: Collection[Tree], header: Header) -> Iterator[str]:
    return (f"\\begin{{forest}}\n{_drawn(tree, FOREST, True)}\n\\end{{forest}}\n\n" for tree in trees)


FORMAT = Format(
    "square",
    "Square brackets",
    (".txt",),
    square.recognises,
    partial(square.read, square.in_plain_text),
    _write,
    holds_crossings=False,
    revise=partial(_revise, square.in_plain_text),
    is_offered=False,
    is_unmarked=True,
)
LATEX_FORMAT = Format(
    "latex-trees",
    "Trees in LaTeX",
    (".tex",),
    square.recognises_latex,
    partial(square.read, square.in_latex),
    _write_latex,
    holds_crossings=False,
    revise=partial(_revise, square.in_latex),
    is_offered=False,
)

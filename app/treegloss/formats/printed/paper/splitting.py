"""Cutting a tree that is too wide for the page. A part gives way to its number, and is drawn by itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from string import ascii_lowercase
from typing import NamedTuple

from treegloss.glosses.spelling import is_punctuation
from treegloss.trees.parts import Part, all_ids, children, descendants, label, leaves, parts, translated
from treegloss.trees.tree import ROOT, Gap, Node, Token, Tree

MORE = "…"
"""The tag of a number that stands for several sisters."""
_NUMBER = 3.5
"""About the width of a number, in ems."""
_STAND_IN = "number"


class _Cut(NamedTuple):
    sisters: list[str]
    start: int
    end: int
    """They cover the leaves from ``start`` to before ``end``, but for punctuation at the root."""
    width: float


def split(
    tree: Tree, number: int, widths: Callable[[Tree], Sequence[float]], limit: float
) -> list[tuple[str, Tree]]:
    """The rest of a tree, and then its parts with their numbers. ``widths`` gives those of the leaves.

    Every branch and secondary edge stays whole in one of them, so the rest may still be too wide.
    """
    found: dict[str, Tree] = {}
    while True:
        measured = widths(tree)
        excess = sum(measured) - limit
        if excess <= 0:
            break
        cuts = sorted(_cuts(tree, measured, limit), key=lambda cut: _rank(cut, excess))
        below = children(tree)
        if not (cut := next((one for one in cuts if _can_go(tree, below, one)), None)):
            break
        key = f"({number}\0{len(found)})"
        tree, found[key] = _apart(tree, cut, key)
    return _lettered(tree, found, number)


def _lettered(tree: Tree, found: Mapping[str, Tree], number: int) -> list[tuple[str, Tree]]:
    """The parts get their letters in the order in which a reader meets them."""
    named = [("", tree)]
    for at, (name, part) in enumerate(named):
        tokens = list(part.tokens)
        for position, token in enumerate(tokens):
            if token.form in found:
                rounds, letter = divmod(len(named) - 1, len(ascii_lowercase))
                tokens[position] = token._replace(form=f"({number}{ascii_lowercase[letter] * (1 + rounds)})")
                named.append((tokens[position].form, found[token.form]))
        named[at] = name, part._replace(tokens=tuple(tokens)) if found else part
    return named


def _rank(cut: _Cut, excess: float) -> tuple[bool, bool, float]:
    """The widest is best, but one phrase is better than several sisters that are not much wider."""
    suffices, is_phrase = cut.width - _NUMBER >= excess, len(cut.sisters) == 1
    return not suffices, suffices and not is_phrase, -cut.width * (1.5 if is_phrase else 1)


def _cuts(tree: Tree, widths: Sequence[float], limit: float) -> Iterator[_Cut]:
    below, edges = children(tree), [0, *accumulate(widths)]
    order = leaves(tree)
    marks = {ref for ref in below[ROOT] if ref[0] == "t" and is_punctuation(tree.tokens[int(ref[1:])].form)}
    spans = {ref: (at, at + 1, 1) for at, ref in enumerate(order)}
    loose = [0, *accumulate(ref in marks for ref in order)]
    for id in [*(node.id for node in reversed(tree.top_down())), ROOT]:
        sisters = below[id]
        starts, ends, sizes = zip(*(spans[ref] for ref in sisters), strict=True)
        spans[f"n{id}"] = min(starts), max(ends), sum(sizes)
        for first, start in enumerate(starts):
            end = size = 0
            for last in range(first, len(sisters)):
                end, size = max(end, ends[last]), size + sizes[last]
                if (width := edges[end] - edges[start]) > limit:
                    break
                between = 0 if id == ROOT and first < last else loose[end] - loose[start]
                if size + between == end - start > 1 and width > 3 * _NUMBER:
                    yield _Cut(sisters[first : last + 1], start, end, width)


def _within(tree: Tree, below: Mapping[int, Sequence[str]], cut: _Cut) -> list[str]:
    """Punctuation that hangs from the root goes with the words around it."""
    return [*descendants(below, cut.sisters), *leaves(tree)[cut.start : cut.end]]


def _can_go(tree: Tree, below: Mapping[int, Sequence[str]], cut: _Cut) -> bool:
    """Whether a phrase stays behind, and no secondary edge leaves the part, unless at its single top."""
    inside = set(_within(tree, below, cut))
    if all(f"n{node.id}" in inside for node in tree.nodes):
        return False
    tops = cut.sisters if len(cut.sisters) == 1 else ()
    return all((a in inside) == (b in inside) or a in tops or b in tops for a, b, _ in tree.secondary)


def _apart(tree: Tree, cut: _Cut, name: str) -> tuple[Tree, Tree]:
    table, order = parts(tree), leaves(tree)
    inside = {ref: table[ref] for ref in _within(tree, children(tree), cut)}
    rest = {ref: part for ref, part in table.items() if ref not in inside}
    top, key = table[cut.sisters[0]], _STAND_IN
    if len(cut.sisters) == 1 and isinstance(top, Node):
        (key,) = cut.sisters
        rest[key] = Token(name, top.category, top.function, top.parent, coindex=top.coindex)
        inside[key] = top._replace(parent=ROOT)
    else:
        rest[key] = Token(name, MORE, parent=top.parent)
        mother = table.get(f"n{top.parent}", Node(ROOT, "ROOT"))
        inside[key] = copy = Node(1 + max(all_ids(tree), default=0), f"{label(mother)} {MORE}")
        inside |= {ref: table[ref]._replace(parent=copy.id) for ref in cut.sisters}
    around = [*order[: cut.start], key, *order[cut.end :]]
    return _built(tree, rest, around, f"n{ROOT}"), _built(tree, inside, order[cut.start : cut.end])


def _built(tree: Tree, table: Mapping[str, Part], order: Sequence[str], *also: str) -> Tree:
    """A tree of some parts, with the leaves in this order, and the secondary edges between them."""
    tokens: list[Token] = []
    gaps: list[Gap] = []
    refs = {ref: ref for ref in (*table, *also)}
    for ref in order:
        if isinstance(leaf := table[ref], Gap):
            gaps.append(leaf._replace(position=len(tokens)))
        elif isinstance(leaf, Token):
            refs[ref] = f"t{len(tokens)}"
            tokens.append(leaf)
    nodes = tuple(part for part in table.values() if isinstance(part, Node))
    return Tree(tuple(tokens), nodes, tuple(gaps), tuple(translated(tree.secondary, refs)))

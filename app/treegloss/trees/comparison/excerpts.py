"""Just enough of a tree to show some of its parts."""

from collections.abc import Collection, Sequence

from treegloss.trees.comparison.overlay import Layer, overlay, shortened
from treegloss.trees.parts import children, label, leaves, translated
from treegloss.trees.tree import ROOT, Gap, Token, Tree

FEW_PARTS = 5
"""The most parts of an excerpt that has room for more words of each."""


def lowest_above(layer: Layer, refs: Collection[str]) -> int:
    """The lowest node above all of these parts."""
    lines = [layer.ancestors(ref) for ref in refs] or [[ROOT]]
    return next(id for id in lines[0] if all(id in line for line in lines))


def excerpt(layer: Layer, top: int, shown: Collection[str]) -> tuple[Tree, dict[str, str]]:
    """The tree under ``top``, and the new references of its parts.

    A node with none of ``shown`` below it becomes one token, with its category and a few of its words.
    """
    tree, below = layer.tree, children(layer.tree)
    opened = {top} | {id for ref in shown for id in layer.ancestors(ref) if top in layer.ancestors(ref)}
    opened -= set(layer.ancestors(f"n{top}")) if top != ROOT else set()
    visible = {ref for id in opened for ref in below[id]}
    tokens: list[Token] = []
    gaps: list[Gap] = []
    refs = {f"n{id}": f"n{id}" for id in opened}
    for leaf in leaves(tree):
        line = [leaf, *(f"n{id}" for id in layer.ancestors(leaf))]
        ref = next((ref for ref in line if ref in visible), None)
        if ref is None or ref in refs:
            continue
        part = layer.parts[ref]
        if span := layer.span(ref):
            refs[ref] = f"t{len(tokens)}"
            form = shortened(tree.words, span, 4 if len(visible) <= FEW_PARTS else 2)
            tokens.append(Token(form, label(part), part.function, part.parent, coindex=part.coindex))
        else:
            refs[ref], id, form = f"g{ref[1:]}", int(ref[1:]), getattr(part, "form", "")
            gaps.append(Gap(id, len(tokens), form, label(part), part.function, part.parent, part.coindex))
    nodes = [n._replace(parent=ROOT, function="") if n.id == top else n for n in tree.nodes if n.id in opened]
    edges = translated(tree.secondary, refs)
    return Tree(tuple(tokens), tuple(nodes), tuple(gaps), tuple(edges)), refs


def side_by_side(trees: Sequence[Tree], marks: Sequence[list[str]]) -> list[tuple[Tree, list[str]]]:
    """Excerpts of trees over the same stretch of words, each with its marks in their new references."""
    if not any(marks) or len({tree.words for tree in trees}) > 1:
        return list(zip(trees, marks, strict=True))
    layers = overlay(*trees)
    marked = [
        {ref for mark in own if (ref := mark.partition(":")[0]) in layer.parts}
        for layer, own in zip(layers, marks, strict=True)
    ]
    spans = {
        layer.span(ref) or layer.span(f"n{layer.parts[ref].parent}")
        for layer, own in zip(layers, marked, strict=True)
        for ref in own
    }
    found = []
    for layer, own, given in zip(layers, marked, marks, strict=True):
        # What a marked part covers in any of the trees is shown one level down in all of them.
        inside = {
            ref
            for ref, part in layer.parts.items()
            for span in spans
            if layer.span(ref) and layer.span(ref) <= span and not layer.spans[part.parent] < span
        }
        tree, refs = excerpt(layer, lowest_above(layer, own | inside), own | inside)
        places = (mark.partition(":") for mark in given)
        found.append((tree, [refs[ref] + colon + field for ref, colon, field in places if ref in refs]))
    return found

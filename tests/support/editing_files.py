"""Edits of the sentences of a file, and the file that comes of them."""

import random
from collections.abc import Callable
from typing import Any

from treegloss.formats import Loss, Reading
from treegloss.formats.verbatim.output import Portion, from_originals
from treegloss.formats.writing import Writer
from treegloss.trees.shape import PUNCTUATION, pruned
from treegloss.trees.tree import ROOT, Node, Tree


def written_back(reading: Reading, values: list[Any]) -> tuple[bytes, list[Loss]]:
    """The lone file that has been read, with these sentences. It must keep its layout."""
    (file,) = reading.finished
    output = from_originals([Portion(reading.original(file), values)], Writer(reading.format))
    assert output, "The file would be written anew."
    with output:
        return b"".join(output.chunks()), output.losses


def _at(items: tuple, at: int, **changes: Any) -> tuple:
    return (*items[:at], items[at]._replace(**changes), *items[at + 1 :])


def _word(tree: Tree, rng: random.Random) -> int:
    return rng.choice([n for n, token in enumerate(tree.tokens) if token.pos not in PUNCTUATION] or [0])


def respelt(value: Any, rng: random.Random) -> Any:
    if isinstance(value, Tree):
        return value._replace(tokens=_at(value.tokens, _word(value, rng), form="zyx"))
    language = value.translations[0][0] if value.translations else ""
    return value._replace(translations=((language, "zyx"), *value.translations[1:]))


def relabelled(value: Any, rng: random.Random) -> Any:
    if isinstance(value, Tree):
        if not value.nodes:
            return respelt(value, rng)
        return value._replace(nodes=_at(value.nodes, rng.randrange(len(value.nodes)), category="ZYXWV"))
    if not (
        glossed := [n for n, word in enumerate(value.words) if word.morphemes and word.morphemes[0].gloss]
    ):
        return respelt(value, rng)
    morphemes = _at(value.words[at := rng.choice(glossed)].morphemes, 0, gloss="a.much.longer.gloss")
    return value._replace(words=_at(value.words, at, morphemes=morphemes))


def wrapped(value: Any, rng: random.Random) -> Any:
    """A tree with a new phrase over one of its phrases."""
    if not isinstance(value, Tree) or not (
        inner := [n for n, one in enumerate(value.nodes) if one.parent != ROOT]
    ):
        return relabelled(value, rng)
    node, id = value.nodes[at := rng.choice(inner)], max(one.id for one in (*value.nodes, *value.gaps)) + 1
    nodes = (*_at(value.nodes, at, parent=id), Node(id, "ZYX", node.function, node.parent))
    return value._replace(nodes=nodes).canonical()


def unwrapped(value: Any, rng: random.Random) -> Any:
    """A tree without one of its phrases."""
    if not isinstance(value, Tree) or value.secondary:
        return relabelled(value, rng)
    spans = value.spans()
    if not (
        inner := [one for one in value.nodes if one.parent != ROOT and spans[one.id] and not one.coindex]
    ):
        return relabelled(value, rng)
    gone = rng.choice(inner)
    lifted = [
        tuple(one._replace(parent=gone.parent) if one.parent == gone.id else one for one in some)
        for some in value[:3]
    ]
    return pruned(Tree(*lifted, *value[3:])).canonical()  # type: ignore[arg-type]


EDITS: list[Callable[[Any, random.Random], Any]] = [respelt, relabelled, wrapped, unwrapped]

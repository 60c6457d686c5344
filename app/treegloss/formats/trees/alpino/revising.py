"""Edits to an Alpino file. A node that moves takes along all that stands in it."""

from treegloss.formats.trees.alpino.writing import sentence_text
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.xml.files import File, revise_records
from treegloss.formats.verbatim.xml.matching import Graph, matched_parts
from treegloss.formats.verbatim.xml.merging import Merger
from treegloss.formats.verbatim.xml.tags import Tag, parse
from treegloss.trees.tree import Tree

_KEYS = {"meta": ("name",), "data": ("name",)}
_NUMBERS = ("id", "index", "begin", "end")
"""The attributes that follow from the shape of the whole tree."""


def _written(tree: Tree) -> Tag:
    return parse(sentence_text(tree)).children[0]


def _graph(sentence: Tag) -> Graph:
    """An empty node is told from others by the words of its parent."""
    words = {node: int(node.get("begin")) for node in sentence.all("node") if node.get("word")}
    phrases = {}
    for node in (node for node in sentence.all("node") if node not in words):
        holder = node if node.find("node") else node.parent or node
        phrases[node] = [word for word in holder.all("node") if word in words]
    return Graph(sorted(words, key=words.__getitem__), phrases)


def _kind(node: Tag) -> tuple[bool, bool]:
    return node.get("cat") == "top", node.find("node") is None


def _change(file: File, own: Tag, before: Tree, after: Tree) -> bool:
    old, new = _written(before), _written(after)
    kept = matched_parts(_graph(own), _graph(old), _NUMBERS, _kind)
    earlier = matched_parts(_graph(old), _graph(new), _NUMBERS, _kind)
    if len(kept) < len([*own.all("node")]):
        return False
    shapes = (
        [(*map(node.get, _NUMBERS), len(node.children)) for node in one.all("node")] for one in (old, new)
    )
    is_reshaped = len(set(map(tuple, shapes))) > 1
    merger, later = Merger(file.habits, _KEYS), {was: node for node, was in earlier.items()}
    for node in old.all("node"):
        merger.link(tag := kept.get(node), node, later.get(node))
        for name in _NUMBERS if tag and is_reshaped else ():
            node.set(name, tag.attributes.get(name) if tag else None)
    merger.merge(own, old, new)
    for number, node in enumerate(own.all("node") if is_reshaped else ()):
        node.set("id", str(number))
    return True


def revise(edition: Edition) -> bytes:
    file = File(edition.scan.source, "alpino_ds")
    if file.root.name == "alpino_ds" and len(edition.pieces) > 1:
        if text := file.root.opened().find("sentence"):  # Its id may have been the file's name.
            text.set("sentid", edition.scan.records[0].value.id)
        file.wrap("<treebank>")
    revise_records(edition, file, _written, lambda *given: _change(file, *given))
    return file.encoded()

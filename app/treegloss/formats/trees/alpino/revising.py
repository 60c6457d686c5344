"""Edits to an Alpino file. A node that moves takes along all that stands in it."""

from collections.abc import Iterable
from itertools import count, product
from pathlib import PurePosixPath

from treegloss.formats.io.source import Source
from treegloss.formats.trees.alpino.writing import sentence_text
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.xml.files import File, gathered, revise_records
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


def _shape(sentence: Tag) -> list[tuple[object, ...]]:
    return [(*map(node.get, _NUMBERS), len(node.children)) for node in sentence.all("node")]


def _extents(sentence: Tag) -> dict[Tag, tuple[str, str]]:
    """Those of the phrases, if they count the words that they share with others, as Alpino's do."""
    found = {}
    for node in sentence.all("node"):
        leaves = (one for one in node.all("node") if not one.find("node"))
        if ends := [int(at) for one in leaves for at in map(one.get, ("begin", "end")) if at.isdecimal()]:
            found[node] = str(min(ends)), str(max(ends))
    return found


def _keep_indices(new: Tag, own: dict[Tag, Tag], tree: Tree) -> None:
    """An index that only ties a secondary edge stays the one that the file has."""
    names = {part.coindex: part.coindex for parts in (tree.tokens, tree.nodes, tree.gaps) for part in parts}
    indexed = [node for node in new.all("node") if node.get("index")]
    for node in (node for node in indexed if node in own and (node.get("word") or node.find("node"))):
        if (index := own[node].get("index")) and index not in names.values():
            names.setdefault(node.get("index"), index)
    for node in indexed:
        free = next(str(number) for number in count(1) if str(number) not in names.values())
        node.set("index", names.setdefault(node.get("index"), free))


def _change(file: File, own: Tag, before: Tree, after: Tree) -> bool:
    old, new = _written(before), _written(after)
    kept = matched_parts(_graph(own), _graph(old), _NUMBERS, _kind)
    earlier = matched_parts(_graph(old), _graph(new), _NUMBERS, _kind)
    if len(kept) < len([*own.all("node")]):
        return False
    merger, later = Merger(file.habits, _KEYS), {was: node for node, was in earlier.items()}
    for node in old.all("node"):
        merger.link(kept.get(node), node, later.get(node))
    if _shape(old) == _shape(new):
        merger.merge(own, old, new)
        return True
    counts_shared = all((node.get("begin"), node.get("end")) == ends for node, ends in _extents(own).items())
    _keep_indices(new, {node: kept[was] for node, was in earlier.items() if was in kept}, after)
    for node, name in product(kept, _NUMBERS):
        node.set(name, kept[node].attributes.get(name))
    merger.merge(own, old, new)
    for number, node in enumerate(own.all("node")):
        node.set("id", str(number))
    for node, (begin, end) in _extents(own).items() if counts_shared else ():
        node.set("begin", begin)
        node.set("end", end)
    return True


def _name(sentence: Tag, source: Source) -> None:
    """Write down an id that is only the name of the sentence's file."""
    is_lone = sentence.parent and not sentence.parent.name and not sentence.get("id")
    if is_lone and (text := sentence.opened().find("sentence")) and "sentid" not in text.attributes:
        text.set("sentid", PurePosixPath(source.name).stem)


def join(sources: Iterable[Source]) -> bytes | None:
    return gathered(sources, "alpino_ds", "<treebank>", fit=_name)


def revise(edition: Edition) -> bytes:
    file = File(edition.scan.source, "alpino_ds")
    if file.root.name == "alpino_ds" and len(edition.pieces) > 1:
        _name(file.root, edition.scan.source)
        file.wrap("<treebank>")
    revise_records(edition, file, _written, lambda *given: _change(file, *given))
    return file.encoded()

"""Reading Alpino XML: nested nodes whose words are numbered.

``pt`` is the POS or, failing that, ``pos``, and the features in ``postag`` are the morphology. An empty node
that shares its ``index`` with a full one is a secondary edge. It is a gap only where its parent would
otherwise have no children.
"""

import re
from pathlib import PurePosixPath

from treegloss.formats.base import Located, Malformed, excerpt
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element, line
from treegloss.formats.io.source import Source
from treegloss.formats.trees.alpino.writing import CAPITALS, TYPES, XML, postag
from treegloss.formats.trees.brackets.syntax import in_order
from treegloss.trees.labels import MISSING
from treegloss.trees.tree import ROOT, Attributes, Gap, Node, SecondaryEdge, Token, Tree

_RANKS = {"file": 1, "text": 2, "parser": 3, "comment": 4, XML: 5}


def _typed(element: Element) -> tuple[str, str]:
    name, kind = element.get("name", ""), element.get("type")
    return f"{name}:{kind}" if kind in TYPES else name, element.get("value", "")


def _extra(element: Element, values: dict[str, str]) -> Attributes:
    pairs = [pair for pair in values.items() if pair[0] not in ("id", "begin", "end", "rel", "index")]
    for child in element:
        if child.tag == "data":
            pairs.append((child.get("name", ""), child.text or ""))
        elif child.tag != "node":
            pairs.append((XML, markup.serialised(child)))
    return tuple(sorted(pairs, key=lambda pair: pair[0]))


def _begin(element: Element) -> int:
    if not re.fullmatch("[0-9]{1,9}", begin := element.get("begin", "").strip()):
        cause = f"The word {excerpt(element.get('word'))} has no number. Give its node a begin, such as 0."
        raise Malformed(line(element), cause)
    return int(begin)


def _token(element: Element, function: str, parent: int, index: str) -> Token:
    values = dict(element.attrib)
    word, lemma, morph = (values.pop(name, "") for name in ("word", "lemma", "postag"))
    pos = values.pop("pt", "")
    features = morph.partition("(")[2][:-1].replace(",", ".")
    if pos and morph == postag(pos, features):
        morph = features
    pos = pos or values.pop("pos", "")
    return Token(word, pos, function, parent, lemma, morph, index, _extra(element, values))


def _meta(sentence: Element, top: Element, words: tuple[str, ...]) -> Attributes:
    meta = [_typed(entry) for entry in sentence.iterfind("metadata/meta")]
    meta += [("file", sentence.get("id"))] if sentence.get("id") else []
    if top.get("cat") == "top":
        own = _extra(top, {name: value for name, value in top.attrib.items() if name != "cat"})
        meta += [(f"top {name}", value) for name, value in own]
    for child in sentence:
        if child.tag == "sentence":
            if (child.text or "").split() not in ([], " ".join(words).split()):
                meta.append(("text", child.text))
        elif child.tag == "comments":
            meta += [("comment", comment.text or "") for comment in child]
        elif child.tag != "metadata" and child is not top:
            meta.append(("parser" if child.tag == "parser" else XML, markup.serialised(child)))
    return tuple(sorted(meta, key=lambda pair: _RANKS.get(pair[0], 0)))


def _is_empty(element: Element) -> bool:
    return not element.get("word") and element.find("node") is None


def _tree(sentence: Element, top: Element) -> Tree:
    elements = list(top.iter("node"))
    if len(sentence.findall("node")) > 1:
        raise Malformed(line(sentence), "The sentence has several top nodes. Put one node around them.")
    ids = {element: id for id, element in enumerate(elements, 1)} | {sentence: ROOT}
    if top.get("cat") == "top" and not top.get("word"):
        ids[elements.pop(0)] = ROOT
    full = {e.get("index"): e for e in elements if e.get("index") and not _is_empty(e)}
    empty = [element for element in elements if _is_empty(element)]
    tied = {e for e in empty if e.get("index") in full and e.find("data[@name='gap']") is None}
    anchored = {element.getparent() for element in elements if element not in tied} | {top}
    shared = dict.fromkeys(e for e in empty if e in tied and e.getparent() in anchored)
    # An index that only ties secondary edges together has done its work.
    spent = {e.get("index") for e in shared} - {e.get("index") for e in empty if e not in shared}

    placed, nodes, gaps = [], [], []
    for element in elements:
        if (parent := ids.get(element.getparent())) is None or element.getparent().get("word"):
            raise Malformed(line(element), "A node stands inside a word or another element. Move it out.")
        values = dict(element.attrib)
        function = "" if values.get("rel") == MISSING else values.get("rel", "")
        index = "" if values.get("index") in spent else values.get("index", "")
        if values.get("word"):
            placed.append((_begin(element), _token(element, function, parent, index), line(element)))
        elif not _is_empty(element):
            category = values.pop("cat", "")
            extra = _extra(element, values)
            if (written := dict(extra).get(CAPITALS, "")).lower() == category:
                category = written
            extra = tuple(pair for pair in extra if pair[0] != CAPITALS)
            nodes.append(Node(ids[element], category, function, parent, index, extra))
        elif element not in shared:
            pos, begin = values.pop("pos", ""), values.get("begin", "")
            extra = _extra(element, {name: value for name, value in values.items() if name != "word"})
            form, rest = dict(extra).get("gap", ""), tuple(pair for pair in extra if pair[0] != "gap")
            at = int(begin) if re.fullmatch("[0-9]{1,9}", begin) else len(placed)
            gaps.append(Gap(ids[element], at, form, pos, function, parent, index, rest))

    tokens = in_order(placed)
    first = min((position for position, _, _ in placed), default=0)
    gaps = [gap._replace(position=min(max(gap.position - first, 0), len(tokens))) for gap in gaps]
    edges = []
    for element in shared:
        child = full[element.get("index")]
        ref = f"t{_begin(child) - first}" if child.get("word") else f"n{ids[child]}"
        function = "" if element.get("rel") == MISSING else element.get("rel", "")
        edges.append(SecondaryEdge(ref, f"n{ids[element.getparent()]}", function))
    return Tree(tokens, tuple(nodes), tuple(sorted(gaps, key=lambda gap: gap.position)), tuple(edges))


def read(source: Source) -> Located:
    for sentence in markup.elements(source, "alpino_ds"):
        top, text = sentence.find("node"), sentence.find("sentence")
        if top is None:
            source.warn(line(sentence), "A sentence that has no tree was read as bare words.")
            tree = Tree.flat((sentence.findtext("sentence") or "").split())
            top = sentence.makeelement("node")
        else:
            tree = _tree(sentence, top)
        id = text.get("sentid") if text is not None else None
        if id is None:
            file = sentence.get("id") or (source.name if sentence.getparent() is None else "")
            id = re.sub(r"(?i)\.xml$", "", PurePosixPath(file).name)
        tree = tree._replace(id=id, meta=_meta(sentence, top, tree.words))
        yield line(sentence), tree.canonical() if tree.tokens else tree

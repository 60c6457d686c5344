"""Reading TIGER-XML: the terminals of a sentence in order, and nonterminals with edges to their children.

``writing`` tells where the things are put that the format has no place for.
"""

import re
from typing import Any

from treegloss.formats.base import Located, Malformed, excerpt
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element, line
from treegloss.formats.io.source import Field, Source
from treegloss.formats.jsonl import decode
from treegloss.formats.trees.tiger.writing import FAMILY, FURTHER, OWN_CORPUS, SHIFT
from treegloss.trees.labels import EMPTY_ELEMENT, MISSING, WRAPPERS, with_token_gaps
from treegloss.trees.shape import pruned
from treegloss.trees.tree import ROOT, Attributes, Node, SecondaryEdge, Token, Tree

_ROLES = {"word": "Word", "pos": "POS", "lemma": "Lemma", "morph": "Morphology", "keep": "Keep as it is"}
_NAMES = {
    "word": ("word", "form", "token", "orth"),
    "pos": ("pos", "tag", "upos", "pt"),
    "lemma": ("lemma", "lem"),
    "morph": ("morph", "feats", "msd"),
}
_OWN = ("id", "source_id", "coindex", "gap", FURTHER)


def _roles(source: Source, terminals: list[Element], roles: dict[str, str]) -> None:
    """Add the attributes that are new in this sentence."""
    new = dict.fromkeys(
        name for t in terminals for name in t.attrib if name not in roles and name not in _OWN
    )
    guesses = {}
    for role, names in _NAMES.items():
        if role not in roles.values():
            guesses[next((name for name in names if name in new), "")] = role
    roles |= source.map(
        Field(name, guesses.get(name, "keep"), _ROLES, tuple(t.get(name, "") for t in terminals[:3]))
        for name in new
    )


def _value(text: str | None) -> str:
    return "" if text in (None, MISSING) else text


def _further(element: Element, values: dict[str, str]) -> Attributes:
    if FURTHER not in values:
        return tuple(values.items())
    pairs = decode(values.pop(FURTHER), line(element))
    if not isinstance(pairs, list) or any(
        not isinstance(pair, list) or list(map(type, pair)) != [str, str] for pair in pairs
    ):
        raise Malformed(
            line(element), f"The attribute {FURTHER} must be a list of pairs of texts. Remove it."
        )
    return (*values.items(), *map(tuple, pairs))


class _Graph:
    """The parts of one sentence, by their ids in the file."""

    def __init__(self, sentence: Element, terminals: list[Element]) -> None:
        self.name = sentence.get("id", "")
        self.refs: dict[str, str] = {}
        self.parts: dict[Element, str] = {}
        self.parents: dict[str, tuple[int, str]] = {}
        self.secondary: list[SecondaryEdge] = []
        self.phrases = list(sentence.iter("nt"))
        below = {edge.get("idref") for edge in sentence.iter("edge")}
        tops = (nt for nt in self.phrases if nt.get("id") not in below and nt.get("cat") in WRAPPERS - {""})
        named = {graph.get("root") for graph in sentence.iter("graph")}
        self.top = next((nt for nt in tops if nt.get("cat") == "VROOT" or nt.get("id") in named), None)
        self.phrases = [nt for nt in self.phrases if nt is not self.top]
        numbers = [self.number(nt) - SHIFT for nt in self.phrases]
        self.is_numbered = len(set(numbers)) == len(numbers) and min(numbers, default=1) > 0
        self.ids = numbers if self.is_numbered else list(range(1, len(numbers) + 1))
        for n, terminal in enumerate(terminals):
            self._add(terminal, f"t{n}")
        for id, phrase in zip(self.ids, self.phrases, strict=True):
            self._add(phrase, f"n{id}")
        if self.top is not None:
            self._add(self.top, f"n{ROOT}")
        for element, ref in self.parts.items():
            for edge in element.iterchildren("edge", "secedge"):
                self._link(edge, ref)

    def number(self, element: Element) -> int:
        """The number in an id such as s12_501, which the writer can make again; otherwise 0."""
        name, _, number = element.get("id", "").rpartition("_")
        is_usual = name.rstrip("_") == self.name.rstrip("_") and re.fullmatch("[1-9][0-9]{0,5}", number)
        return int(number) if is_usual else 0

    def _add(self, element: Element, ref: str) -> None:
        id = element.get("id")
        if id in self.refs:
            raise Malformed(line(element), f"The id {excerpt(id)} is used twice in this sentence.")
        self.parts[element] = ref
        if id is not None:
            self.refs[id] = ref

    def _link(self, edge: Element, ref: str) -> None:
        other, label = self.refs.get(edge.get("idref")), _value(edge.get("label"))
        if other is None:
            cause = f"The edge leads to {excerpt(edge.get('idref', ''))}, which is not in this sentence."
            raise Malformed(line(edge), cause)
        if edge.tag == "secedge":
            self.secondary.append(SecondaryEdge(ref, other, label))
        elif other in self.parents or ref[0] == "t":
            self.secondary.append(SecondaryEdge(other, ref, label))
        else:
            self.parents[other] = int(ref[1:]), label

    def common(self, element: Element, values: dict[str, str], is_usual: bool) -> dict[str, Any]:
        """The fields that tokens and nodes share. ``values`` are the attributes not yet used."""
        parent, function = self.parents.get(self.parts[element], (ROOT, ""))
        id = values.pop("id", "")
        id = values.pop("source_id", "" if is_usual else id)
        coindex = values.pop("coindex", "")
        extra = (("id", id),) * bool(id) + _further(element, values)
        return {"parent": parent, "function": function, "coindex": coindex, "extra": extra}


def _tree(source: Source, sentence: Element, roles: dict[str, str]) -> Tree:
    terminals = list(sentence.iter("t"))
    _roles(source, terminals, roles)
    if terminals and "word" not in roles.values():
        raise Malformed(line(terminals[0]), "No attribute of <t> holds the word. Say which one does.")
    graph = _Graph(sentence, terminals)
    tokens: list[Token] = []
    gaps = set()
    for terminal in terminals:
        values = dict(terminal.attrib)
        known = {roles[name]: values.pop(name) for name in list(values) if roles.get(name, "keep") != "keep"}
        mark, word = values.pop("gap", None), known.get("word", "")
        pos, lemma, morph = (_value(known.get(role)) for role in ("pos", "lemma", "morph"))
        lemma = known.get("lemma", "") if word == MISSING else lemma
        common = graph.common(terminal, values, graph.number(terminal) == len(tokens) + 1)
        tokens.append(Token(word, pos, lemma=lemma, morph=morph, **common))
        if mark == "yes" or not word or (pos == EMPTY_ELEMENT and mark != "no"):
            gaps.add(id(tokens[-1]))
    nodes = []
    for number, phrase in zip(graph.ids, graph.phrases, strict=True):
        values = dict(phrase.attrib)
        category = _value(values.pop("cat", ""))
        nodes.append(Node(number, category, **graph.common(phrase, values, graph.is_numbered)))

    top = dict(graph.top.attrib) if graph.top is not None else {}
    name = top.pop("sentence_id", graph.name)
    meta = [("subcorpus", above.get("name", "")) for above in sentence.iterancestors("subcorpus")][::-1]
    meta += [pair for pair in sentence.attrib.items() if pair[0] != "id" and pair[0][0] != "{"]
    meta += _further(graph.top, {k: v for k, v in top.items() if k not in ("id", "cat") and k[0] != "{"})
    edges = sorted(graph.secondary, key=lambda edge: (edge.child[0] == "n", int(edge.child[1:])))
    tree = Tree(tuple(tokens), tuple(nodes), (), tuple(edges), name, tuple(meta))
    if {node.id for node in nodes} - {parent for parent, _ in graph.parents.values()}:
        source.warn(line(sentence), "A nonterminal with no children was left out.")
        tree = pruned(tree)
    return with_token_gaps(tree, lambda token: id(token) in gaps)


def read(source: Source) -> Located:
    roles: dict[str, str] = {}
    root = None
    for element in markup.elements(source, "head", "s"):
        root = element.getroottree().getroot()
        is_own = root.get("id") == OWN_CORPUS
        if root.tag == "corpus" and not is_own:
            source.header.setdefault(FAMILY, {"id": root.get("id", ""), "version": root.get("version", "")})
        if element.tag == "s":
            yield line(element), _tree(source, element, roles)
        elif not is_own:
            source.header.setdefault(FAMILY, {})["head"] = markup.serialised(element)
    if at := re.search(r"<subcorpus\s[^<>]*external\s*=", source.text):
        source.warn(at.start(), "A subcorpus in another file is not loaded from here. Import that file too.")

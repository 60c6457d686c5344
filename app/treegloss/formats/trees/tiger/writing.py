"""Writing TIGER-XML that is valid by its schema.

The schema allows any attribute on terminals and nonterminals, and none but the id on a sentence. So a
sentence's metadata stand on its ``VROOT``, as does its id if that is no XML name with a number in it. A gap
is a terminal with ``gap="yes"``.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

from treegloss.formats.base import Header
from treegloss.formats.io import markup
from treegloss.formats.io.markup import tag
from treegloss.trees.labels import EMPTY_ELEMENT, MISSING
from treegloss.trees.parts import ref_of
from treegloss.trees.shape import children, leaves, part
from treegloss.trees.tree import ROOT, Attributes, Gap, Node, Token, Tree

FAMILY = "tiger"
OWN_CORPUS = "treegloss"
"""The id of a corpus whose head says only what its sentences do."""
FURTHER = "attributes"
"""The attribute that holds, as JSON, those whose names XML does not allow or the format needs."""
SHIFT = 499

_NAME = re.compile(r"(?!(?i:xml))[A-Za-z_][A-Za-z0-9_.-]*")
_COMMON = {"id", "source_id", "coindex", FURTHER}
_RESERVED = {"t": _COMMON | {"word", "lemma", "pos", "morph", "gap"}, "nt": _COMMON | {"cat", "sentence_id"}}
_LONGEST_FEATURE = 20


def _attributes(pairs: Attributes, element: str) -> list[tuple[str, str]]:
    names = {name for name, _ in pairs}
    if len(names) == len(pairs) and names.isdisjoint(_RESERVED[element]) and all(map(_NAME.fullmatch, names)):
        return list(pairs)
    return [(FURTHER, json.dumps(pairs, ensure_ascii=False))]


def _own_id(value: Token | Gap | Node) -> str:
    return value.extra[0][1] if value.extra and value.extra[0][0] == "id" else ""


def _features(value: Token | Gap | Node) -> list[tuple[str, str]]:
    if isinstance(value, Node):
        pairs = [("cat", value.category or MISSING)]
    else:
        lemma, morph = (value.lemma, value.morph) if isinstance(value, Token) else ("", "")
        pairs = [
            ("word", value.form),
            ("lemma", lemma if lemma or value.form == MISSING else MISSING),
            ("pos", value.pos or MISSING),
        ]
        pairs.append(("morph", morph or MISSING))
        if isinstance(value, Gap) or value.pos == EMPTY_ELEMENT:
            pairs.append(("gap", "yes" if isinstance(value, Gap) else "no"))
    if value.coindex:
        pairs.append(("coindex", value.coindex))
    extra = value.extra[bool(_own_id(value)) :]
    return pairs + _attributes(extra, "nt" if isinstance(value, Node) else "t") if extra else pairs


class Ids:
    """The ids of a file, which must all differ. Those of most parts follow from their sentence's."""

    def __init__(self, corpus: str) -> None:
        self._used = {corpus}
        self._stems: set[str] = set()
        self._claimed: set[str] = set()

    def claim(self, id: str) -> bool:
        stem = id.rpartition("_")[0]
        is_usual = re.search(r"_(?:[0-9]+|VROOT)$", id)
        if id in self._used or not _NAME.fullmatch(id) or (is_usual and stem in self._stems):
            return False
        self._used.add(id)
        if is_usual:
            self._claimed.add(stem)
        return True

    def release(self, id: str) -> None:
        self._used.discard(id)

    def sentence(self, id: str, number: int) -> tuple[str, str]:
        """The sentence's id, and the stem of its parts' ids."""
        if not (re.search("[0-9]", id) and self.claim(id)):
            wanted = f"s{id}" if id.isascii() and id.isdigit() else f"s{number}"
            id = next(name for n in count() if self.claim(name := f"{wanted}.{n}" if n else wanted))
        stem = id
        while stem in self._claimed or stem in self._stems:
            stem += "_"
        self._stems.add(stem)
        return id, stem


def sentence_text(tree: Tree, number: int, ids: Ids) -> str:
    name, stem = ids.sentence(tree.id, number)
    order, below = leaves(tree), children(tree)
    numbers = [node.id + SHIFT for node in tree.nodes]
    if not all(len(order) < n < 10**6 for n in numbers):
        numbers = [n + max(SHIFT, len(order)) for n in range(1, len(numbers) + 1)]

    parts: list[int | Gap | Node] = [*order, *tree.nodes]
    names, starts = {f"n{ROOT}": f"{stem}_VROOT"}, {}
    for n, child in zip([*range(1, len(order) + 1), *numbers], parts, strict=True):
        value, key = part(tree, child), ref_of(child)
        own = _own_id(value)
        names[key] = own if own and ids.claim(own) else f"{stem}_{n}"
        source_id = [("source_id", own)] if own and own != names[key] else []
        starts[key] = [("id", names[key]), *source_id, *_features(value)]
    sentence_id = [("sentence_id", tree.id)] if tree.id != name else []
    starts[f"n{ROOT}"] = [("id", names["n0"]), ("cat", "VROOT"), *sentence_id, *_attributes(tree.meta, "nt")]
    inside = defaultdict(list)
    for id, members in below.items():
        for child in members:
            label = part(tree, child).function or MISSING
            inside[f"n{id}"].append(tag("edge", [("label", label), ("idref", names[ref_of(child)])]))
    for edge in tree.secondary:
        label = edge.function or MISSING
        inside[edge.child].append(tag("secedge", [("label", label), ("idref", names[edge.parent])]))

    def element(kind: str, key: str) -> str:
        if key not in inside:
            return f"        {tag(kind, starts[key])}\n"
        edges = "".join([f"          {edge}\n" for edge in inside[key]])
        return f"        {tag(kind, starts[key], '>')}\n{edges}        </{kind}>\n"

    return "".join(
        [
            f'  <s id="{name}">\n    <graph root="{stem}_VROOT">\n      <terminals>\n',
            *(element("t", ref_of(leaf)) for leaf in order),
            "      </terminals>\n      <nonterminals>\n",
            *(element("nt", key) for key in (*map(ref_of, tree.nodes), f"n{ROOT}")),
            "      </nonterminals>\n    </graph>\n  </s>\n",
        ]
    )


def _head(trees: Collection[Tree], original: str) -> str:
    """The original head, if any, with the features and labels that it lacks declared."""
    domains: dict[str, set[str]] = {"word": {"T"}, "cat": {"NT"}}
    values: dict[str, set[str]] = {"pos": set(), "cat": set(), "morph": set()}
    labels: dict[str, set[str]] = {"edgelabel": set(), "secedgelabel": set()}
    for tree in trees:
        labels["secedgelabel"].update(edge.function or MISSING for edge in tree.secondary)
        parts: tuple[Token | Gap | Node, ...] = (*tree.tokens, *tree.gaps, *tree.nodes)
        for value in parts:
            labels["edgelabel"].add(value.function or MISSING)
            for name, text in _features(value):
                domains.setdefault(name, set()).add("NT" if isinstance(value, Node) else "T")
                if name in values:
                    values[name].add(text)
    values["cat"].add("VROOT")

    head = markup.parse(original or "<head/>")
    if head.get("external"):
        return markup.serialised(head)

    def child(parent: markup.Element, name: str, at: int, /, **attributes: str) -> markup.Element:
        parent.insert(at, made := parent.makeelement(name, attributes))
        made.tail = "\n"
        return made

    def declare(element: markup.Element, wanted: set[str]) -> None:
        for name in sorted(set(map(markup.clean, wanted)) - {value.get("name") for value in element}):
            child(element, "value", len(element), name=name)

    if (annotation := head.find("annotation")) is None:
        annotation = child(head, "annotation", len(head))
    features = {feature.get("name"): feature for feature in annotation.iter("feature")}
    for name, kinds in domains.items():
        if name not in features and len(name) <= _LONGEST_FEATURE:
            domain = min(kinds) if len(kinds) == 1 else "FREC"
            features[name] = child(annotation, "feature", len(features), name=name, domain=domain)
            declare(features[name], values.get(name, set()))
        elif name in values and len(features[name]):
            declare(features[name], values[name])
    for at, (name, used) in enumerate(labels.items(), len(features)):
        if used:
            found = annotation.find(name)
            declare(child(annotation, name, at) if found is None else found, used)
    return markup.serialised(head)


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    corpus = header.get(FAMILY, {})
    id = corpus.get("id", OWN_CORPUS)
    id = id if _NAME.fullmatch(id) else "_" + re.sub(r"[^A-Za-z0-9_.-]", "_", id)
    version = [("version", corpus["version"])] if corpus.get("version") else []
    yield markup.DECLARATION + tag("corpus", [("id", id), *version], ">\n")
    if "head" in corpus or not corpus:
        yield _head(trees, corpus.get("head", "")) + "\n"
    yield "<body>\n"
    ids = Ids(id)
    for number, tree in enumerate(trees, 1):
        yield sentence_text(tree, number, ids)
    yield "</body>\n</corpus>\n"

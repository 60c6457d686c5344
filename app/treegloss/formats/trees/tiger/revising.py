"""Edits to a TIGER-XML file. Its parts keep their ids, and its features their names."""

from collections.abc import Iterable, Iterator
from itertools import count

from treegloss.formats.io.markup import tag as spelled
from treegloss.formats.io.source import Source
from treegloss.formats.trees.tiger.writing import OWN_CORPUS, SHIFT, Ids, sentence_text
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.xml.files import File, gathered, revise_records
from treegloss.formats.verbatim.xml.matching import Graph, matched_parts
from treegloss.formats.verbatim.xml.merging import Merger
from treegloss.formats.verbatim.xml.tags import Tag, parse
from treegloss.trees.labels import MISSING, WRAPPERS
from treegloss.trees.tree import Tree

_EDGES = ("edge", "secedge")
_KEYS = dict.fromkeys(_EDGES, ("idref",))
_LINKS = ("id", "idref", "root")
_SUBCORPUS = "subcorpus"
_AROUND = f'<corpus id="{OWN_CORPUS}">', "<body>"


def _top(sentence: Tag) -> Tag | None:
    """The nonterminal that only wraps the others."""
    below, named = {edge.get("idref") for edge in sentence.all("edge")}, _holder(sentence).get("root")
    tops = (nt for nt in sentence.all("nt") if nt.get("id") not in below and nt.get("cat") in WRAPPERS - {""})
    return next((nt for nt in tops if nt.get("cat") == "VROOT" or nt.get("id") == named), None)


def _holder(sentence: Tag) -> Tag:
    return sentence.find("graph") or sentence


def _graph(sentence: Tag) -> Graph:
    parts, top = {part.get("id"): part for part in sentence.all("t", "nt")}, _top(sentence)
    parents = {edge.get("idref"): nt for nt in reversed([*sentence.all("nt")]) for edge in nt.all("edge")}
    graph = Graph([*sentence.all("t")], {nt: [] for nt in sentence.all("nt") if nt is not top})
    for terminal in graph.leaves:
        above = parents.get(terminal.get("id"))
        for _ in parts:
            if above not in graph.phrases:
                break
            graph.phrases[above].append(terminal)
            above = parents.get(above.get("id"))
    return graph


def _rename(sentence: Tag, ids: dict[Tag, str]) -> None:
    names = {part.get("id"): id for part, id in ids.items()}
    for tag in sentence.all():
        for name, value in tag.attributes.items():
            if name in _LINKS and value in names:
                tag.set(name, names[value])
        tag.set("source_id", None)


def _given_id(part: Tag, sentence: Tag) -> str:
    """The id that a written part has of its own, and not from its number."""
    stem = _holder(sentence).get("root").rpartition("_")[0]
    return part.get("source_id") or part.get("id") * (part.get("id").rpartition("_")[0] != stem)


def _said(sentence: Tag) -> Iterator[tuple[str, str, str]]:
    """What a head should declare: the kind of element, a feature or kind of edge, and its value."""
    for tag in sentence.all("t", "nt", *_EDGES):
        if tag.name in _EDGES:
            yield "", f"{tag.name}label", tag.get("label")
        else:
            yield from ((tag.name.upper(), *pair) for pair in tag.attributes.items() if pair[0] != "id")


class _Reviser:
    def __init__(self, edition: Edition) -> None:
        self.file, self.roles = File(edition.scan.source, "s"), edition.original.roles
        self.ids = Ids(self.file.root.get("id"))
        kept = {piece.record for piece in edition.pieces if not piece.is_afresh}
        for number, record in enumerate(self.file.records(edition)):
            if number in kept:
                self.ids.claim(record.get("id"))
        self.has_subcorpora = bool(self.file.document.find(_SUBCORPUS))
        self.old: set[tuple[str, str, str]] = set()
        self.new: set[tuple[str, str, str]] = set()

    def _sentence(self, tree: Tree, ids: Ids, outside: tuple[str, ...]) -> Tag:
        """It has the file's names of features, and not the metadata that stand ``outside`` the graph."""
        tree = tree._replace(meta=tuple(pair for pair in tree.meta if pair[0] not in outside))
        sentence = parse(sentence_text(tree, len(self.file.entries) + 1, ids)).children[0]
        names = {role: name for name, role in self.roles.items()}
        for terminal in sentence.all("t"):
            pairs = (
                (names.get(name, name) if name in ("word", "lemma", "pos", "morph") else name, value)
                for name, value in terminal.attributes.items()
                if name in names or name not in ("lemma", "pos", "morph") or value != MISSING
            )
            terminal.start = spelled("t", dict(pairs).items(), ">" if terminal.end else "/>")
        return sentence

    def written(self, tree: Tree) -> Tag:
        outside = (_SUBCORPUS,) * self.has_subcorpora
        self.new.update(_said(sentence := self._sentence(tree, self.ids, outside)))
        return sentence

    def change(self, own: Tag, before: Tree, after: Tree) -> bool:
        outside = _SUBCORPUS, *(name for name in own.attributes if name != "id" and ":" not in name)
        old, new = (self._sentence(tree, Ids(""), outside) for tree in (before, after))
        old_top, new_top, own_top = _top(old), _top(new), _top(own)
        kept = matched_parts(_graph(own), _graph(old), ("id", "source_id"))
        has_odd_edges = len([*own.all("secedge")]) != len(before.secondary)
        is_matched = len(kept) == len([*old.all("t", "nt")]) - 1
        if not (old_top and new_top and is_matched) or (
            has_odd_edges and before.secondary != after.secondary
        ):
            self.ids.release(own.get("id"))
            return False
        given = {part: _given_id(part, one) for one in (old, new) for part in one.all("t", "nt")}
        earlier = matched_parts(_graph(old), _graph(new), ("id",), given.__getitem__)
        ids = _ids(own, new, {part: kept[was].get("id") for part, was in earlier.items()}, given)
        top_id = own_top.get("id") if own_top else f"{own.get('id')}_VROOT"
        _rename(old, {part: tag.get("id") for part, tag in kept.items()} | {old_top: top_id})
        _rename(new, ids | {new_top: top_id})
        merger, later = (
            Merger(self.file.habits, _KEYS, ("nonterminals", "nt")),
            {was: part for part, was in earlier.items()},
        )
        for part, tag in kept.items():
            merger.link(tag, part, later.get(part))
        for one, top, tree in ((old, old_top, before), (new, new_top, after)):
            one.set("id", tree.id)
            top.set("sentence_id", None)
            for name in outside[1:]:
                one.set(name, dict(tree.meta).get(name))
        if own_top:
            merger.link(own_top, old_top, new_top)
        else:
            _unwrap(own, old_top, new_top)
        self.old.update(_said(own))
        merger.merge(own, old, new)
        _mend(own, after)
        self.new.update(_said(own))
        return True

    def declare(self) -> None:
        """Add to the head the features and values that edits have brought."""
        if not (head := self.file.document.find("annotation")):
            return
        for domain, name, value in sorted(self.new - self.old):
            lists = (tag for tag in head.children if (tag.get("name") if domain else tag.name) == name)
            if known := next(lists, None):
                if known.children and value not in {one.get("name") for one in known.children}:
                    self._insert(known, len(known.children), "value", name=value)
            elif domain and not any(said[1] == name for said in self.old):
                self._insert(head, len([*head.all("feature")]), "feature", name=name, domain=domain)

    def _insert(self, parent: Tag, at: int, kind: str, /, **attributes: str) -> None:
        self.file.habits.insert(parent, at, Tag(kind, spelled(kind, attributes.items())))


def _ids(own: Tag, new: Tag, kept: dict[Tag, str], given: dict[Tag, str]) -> dict[Tag, str]:
    """The ids for the parts of an edited sentence. Terminals that were numbered in order stay so."""
    stem, terminals = own.get("id"), [*new.all("t")]
    ids = dict(kept)
    if all(t.get("id") == f"{stem}_{n}" for n, t in enumerate(own.all("t"), 1)) and len(terminals) <= SHIFT:
        ids |= {terminal: given[terminal] or f"{stem}_{n}" for n, terminal in enumerate(terminals, 1)}
    taken = {*ids.values(), *(part.get("id") for part in own.all("nt"))}
    for part in (part for part in new.all("t", "nt") if part not in ids):
        numbered = (f"{stem}_{n}" for n in count(1 + SHIFT * (part.name == "nt")))
        ids[part] = given[part] or next(id for id in numbered if id not in taken)
        taken.add(ids[part])
    return ids


def _unwrap(own: Tag, old_top: Tag, new_top: Tag) -> None:
    """A file that has no ``VROOT`` gets one only for the labels or metadata that it would hold."""
    graph, edges = _holder(own), [*new_top.all("edge")]
    if old_top.attributes != new_top.attributes or any(edge.get("label") != MISSING for edge in edges):
        graph.set("root", new_top.get("id"))
    else:
        tops, phrases = (
            [edge.get("idref") for edge in edges],
            new_top.parent.children if new_top.parent else [],
        )
        if graph.get("root") not in ("", *tops):
            graph.set("root", next((nt.get("id") for nt in phrases if nt.get("id") in tops), tops[0]))
        new_top.remove()
    old_top.remove()


def _mend(own: Tag, tree: Tree) -> None:
    """Bring up to date what the writer does not write."""
    ids = {part.get("id") for part in own.all("t", "nt")}
    for edge in [edge for edge in own.all(*_EDGES) if edge.get("idref") not in ids]:
        edge.remove()
    if (graph := _holder(own)).get("discontinuous"):
        is_broken = any(span and max(span) - min(span) >= len(span) for span in tree.spans().values())
        graph.set("discontinuous", str(is_broken).lower())


def join(sources: Iterable[Source]) -> bytes | None:
    """Files with the same head, whose sentences have different ids."""
    ids = list[str]()
    data = gathered(sources, "s", *_AROUND, fit=lambda sentence, _: ids.append(sentence.get("id")))
    return data if len(set(ids)) == len(ids) else None


def revise(edition: Edition) -> bytes:
    reviser = _Reviser(edition)
    if (file := reviser.file).root.name == "s" and len(edition.pieces) > 1:
        file.wrap(*_AROUND)

    def subcorpus(at: int) -> tuple[str, ...]:
        return tuple(value for name, value in edition.pieces[at].value.meta if name == _SUBCORPUS)

    revise_records(edition, file, reviser.written, reviser.change, subcorpus)
    reviser.declare()
    return file.encoded()

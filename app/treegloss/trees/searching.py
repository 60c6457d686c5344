"""Trees as the search sees them: as in Tregex, a word is a leaf below its tag."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from treegloss.search.values import (
    INDEXED,
    LABEL,
    NAME,
    Field,
    Occurrence,
    Part,
    Searchable,
    described,
    shown,
    with_arcs,
)
from treegloss.trees.heads import marks_head
from treegloss.trees.labels import join_label
from treegloss.trees.parts import children as child_refs
from treegloss.trees.parts import descendants, index_names, ref_of
from treegloss.trees.shape import children, part, pruned
from treegloss.trees.tree import ROOT, Node, Span, Token, Tree

LONGEST = 12
"""The most tokens of a phrase whose occurrences are compared. Longer ones are seldom said twice."""
_FEATURES = re.compile(r"[=|,.(\s]")


def parts(tree: Tree) -> list[Part]:
    """The parts to index. Punctuation that hangs elsewhere does not make a phrase discontinuous."""
    below, spans = children(tree), tree.spans()
    about = {NAME: "ROOT", "meta": described(tree.id, tree.meta)}
    found = [Part("", -1, 0, len(tree.tokens) - 1, about, tiers=shown(tree.meta))]
    waiting = [(0, child) for child in reversed(below[ROOT])]
    while waiting:
        parent, place = waiting.pop()
        ref, child, number = ref_of(place), part(tree, place), len(found)
        function, index = child.function, child.coindex
        indices, is_discontinuous = tuple(index_names(index)) if index else (), False
        if isinstance(child, Node):
            span = spans[child.id]
            first, last = (min(span), max(span)) if span else (-1, -1)
            is_discontinuous = last - first >= len(span) > 0 and _is_interrupted(tree, span)
            waiting += [(number, one) for one in reversed(below[child.id])]
            values, leaf = _labels(child.category, function, index), None
            values["category"] = child.category
        elif isinstance(child, Token):
            first = last = int(ref[1:])
            values = _labels(child.pos, function or tag_ending(child.morph), index)
            values.update(pos=child.pos, word=child.form, lemma=child.lemma, morph=child.morph)
            leaf = Part(ref, number, first, last, {NAME: child.form})
        else:
            first = last = -1
            values = _labels(child.pos, function, "" if child.form else index)
            values.update(pos=child.pos, gap=child.form or "gap")
            written = _labels(child.form, "", index)
            leaf = Part(ref, number, first, last, written, indices=indices if child.form else ())
        values["function"], values["index"] = function, index
        is_head, tiers = marks_head(function), shown(child.extra)
        found.append(Part(ref, parent, first, last, values, is_discontinuous, is_head, tiers, indices))
        if leaf:
            found.append(leaf)
    if tree.secondary:
        numbers = {one.ref or f"n{ROOT}": number for number, one in reversed(list(enumerate(found)))}
        for edge in tree.secondary:
            one = found[numbers[edge.child]]
            further = (*one.secondary, (numbers[edge.parent], edge.function))
            found[numbers[edge.child]] = one._replace(secondary=further)
    if any(token.extra for token in tree.tokens):
        tags = {one.ref: number for number, one in reversed(list(enumerate(found)))}
        return with_arcs(found, [tags[f"t{position}"] for position in range(len(tree.tokens))])
    return found


def _labels(name: str, ending: str, index: str) -> dict[str, str]:
    """A name, and the longer ways in which brackets write it: ``NP``, ``NP-SBJ`` and ``NP-SBJ-1``."""
    label = join_label(name, ending) if name and ending else ""
    return {NAME: name, LABEL: label, INDEXED: join_label(name, ending, index) if name and index else ""}


def tag_ending(morph: str) -> str:
    """Morphology that can be the end of a tag, as in ``N-D``. A list of features cannot."""
    return morph if morph and not _FEATURES.search(morph) else ""


def _is_interrupted(tree: Tree, span: Span) -> bool:
    words = [n for n in range(min(span), max(span) + 1) if any(map(str.isalnum, tree.tokens[n].form))]
    inside = [place for place, position in enumerate(words) if position in span]
    return bool(inside) and inside[-1] - inside[0] >= len(inside)


def occurrences(tree: Tree) -> Iterator[Occurrence]:
    """Phrases with their inner structure, and the tag of a word between the same two neighbours."""
    below, spans, words = children(tree), tree.spans(), [word.casefold() for word in tree.words]
    texts: dict[int, str] = {}
    for node in reversed(tree.top_down()):
        span = spans[node.id]
        if len(span) > LONGEST:
            continue
        inside = [
            (child.function and f"{child.function}:")
            + (texts[child.id] if isinstance(child, Node) else child.pos or "_")
            for child in (part(tree, place) for place in below[node.id])
            if not isinstance(child, Token) or any(map(str.isalnum, child.form))
        ]
        texts[node.id] = f"({node.category} {' '.join(inside)})"
        said = [words[position] for position in sorted(span) if any(map(str.isalnum, words[position]))]
        beside = "".join(words[position] for position in spans[node.parent] - span)
        if len(said) > 1 and (node.parent == ROOT or any(map(str.isalnum, beside))):
            yield Occurrence(" ".join(said), texts[node.id], (f"n{node.id}",))
    for position, token in enumerate(tree.tokens[1:-1], 1):
        before, word, after = words[position - 1 : position + 2]
        yield Occurrence(f"{before} [{word}] {after}", token.pos, (f"t{position}",))


def excerpt(tree: Tree, ref: str) -> Tree:
    """A phrase, or a word between its neighbours, with only what its occurrences are compared by."""
    if ref[0] == "t":
        position = int(ref[1:])
        return Tree(tuple(Token(t.form.casefold(), t.pos) for t in tree.tokens[position - 1 : position + 2]))
    inside = set(descendants(child_refs(tree), [ref]))
    said = [n for n, form in enumerate(tree.words) if f"t{n}" in inside and any(map(str.isalnum, form))]
    tokens = (Token(t.form.casefold(), t.pos, t.function, t.parent) for t in (tree.tokens[n] for n in said))
    nodes = (
        Node(node.id, node.category) if f"n{node.id}" == ref else node._replace(coindex="", extra=())
        for node in tree.nodes
        if f"n{node.id}" in inside
    )
    gaps = (
        gap._replace(position=bisect_left(said, gap.position), coindex="", extra=())
        for gap in tree.gaps
        if f"g{gap.id}" in inside
    )
    return pruned(Tree(tuple(tokens), tuple(nodes), tuple(gaps)))


SEARCHABLE = Searchable(
    parts,
    occurrences,
    excerpt,
    attributes={
        "category": "of a phrase",
        "function": "of a phrase, word or gap",
        "pos": "a word's tag",
        "word": "its form",
        "lemma": "its lemma",
        "morph": "its morphology",
        "gap": "of an empty element: its form, or gap",
        "index": "a co-index",
        "meta": "of ROOT: lines of name=value",
    },
    fields={
        "words": Field("Words", "word", "row", finds_empty=True),
        "lemmas": Field("Lemmas", "lemma", "row"),
        "pos": Field("POS tags", "pos", "row", is_label=True, finds_empty=True),
        "categories": Field("Categories", "category", is_label=True, finds_empty=True),
        "functions": Field("Functions", "function"),
        "morphology": Field("Morphology", "morph", "text"),
        "metadata": Field("Metadata", "meta", "text"),
    },
    examples={
        "NP < PP": "an NP that has a PP as a child",
        "NP !< DET": "an NP without a determiner",
        "VP << (NP < ADJ)": "a VP that has, at any depth, an NP with an adjective",
        "NP:subj $+ VP": "a subject NP whose next sister is a VP",
        "ADP . DET|PRON": "a preposition just before a determiner or a pronoun",
        "VP < {lemma=have} < NP": "a VP with a form of “have” and an NP",
        "VERB < /ing$/": "a verb that ends in -ing",
        "NP [> PP | > VP]": "an NP in a PP or in a VP",
        "VP < VERB=v ?< NP=o": "a verb and perhaps an NP, named for counting",
        "NP=np << (PP !> =np)": "an NP with a PP inside that is not its child",
        "VERB <%(nsubj) NOUN": "a verb with a noun as its subject, where words have dependency arcs",
        "{discontinuous}": "any phrase that other words interrupt",
        "{gap=*}": "any empty element",
    },
    countable={
        LABEL: "label",
        "category": "category",
        "function": "function",
        "word": "word",
        "lemma": "lemma",
        "pos": "POS tag",
    },
)

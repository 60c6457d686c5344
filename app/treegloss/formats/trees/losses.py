"""What a format loses, found by comparing each tree with the one that is read back from the file."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from treegloss.tiers.arcs import DERIVED_NOTE
from treegloss.tiers.cells import values_in
from treegloss.tiers.declaration import Holder
from treegloss.trees.labels import EMPTY_ELEMENT, coindices
from treegloss.trees.shape import PUNCTUATION
from treegloss.trees.tree import Span, Tree

CROSSING = "Crossing branches are resolved"
STALE = "Stale values are written without their mark"
METADATA, OF_WORDS, OF_NODES = (
    f"{what} are left out" for what in ("Metadata", "Tiers of words", "Tiers of nodes")
)
ALTERED = "Values on tiers of words are changed"
LISTED: dict[str, tuple[Holder, ...]] = {
    STALE: ("word", "morpheme"),
    METADATA: ("sentence",),
    OF_WORDS: ("word",),
    ALTERED: ("word",),
    OF_NODES: ("node",),
}
"""The losses whose example names all the tiers that they concern, with the parts that have those."""
_NO_FUNCTIONS, _AS_RELATIONS = "Functions are left out", "Functions are kept only as the relations of arcs"
_TOKEN_FIELDS = {"form": "Tokens", "pos": "POS tags", "function": "Functions", "lemma": "Lemmas"}
_TOKEN_FIELDS |= {"morph": "Morphological tags"}
_SHOWN = 10


class Loss(NamedTuple):
    """What a format loses. ``sentences`` are positions in what was written, and ``names`` their ids."""

    what: str
    sentences: tuple[int, ...]
    names: tuple[str, ...]
    example: str = ""

    def __str__(self) -> str:
        names = listed(self.names)
        where = f"sentence {names}" if len(self.names) == 1 else f"{len(self.names):,} sentences: {names}"
        what = f"{self.what} ({self.example})" if self.example else self.what
        return f"{what}, in {where}" if self.names else what


def listed(names: Collection[str]) -> str:
    return ", ".join(islice(names, _SHOWN)) + (", …" if len(names) > _SHOWN else "")


def changed(what: str, old: str, new: str) -> tuple[str, str]:
    if not old:
        return f"{what} are added", f"“{new}”"
    return (f"{what} are changed", f"“{old}” becomes “{new}”") if new else (f"{what} are left out", "")


def _structure(tree: Tree, back: Tree, marks: Span) -> Iterator[tuple[str, str]]:
    def chains(tree: Tree) -> tuple[Counter[Span], dict[Span, list[tuple[str, str]]]]:
        spans = tree.spans()
        labels: dict[Span, list[tuple[str, str]]] = {}
        for node in tree.top_down():
            if words := spans[node.id] - marks:
                labels.setdefault(words, []).append((node.category, node.function))
        return Counter(spans[node.id] for node in tree.nodes if spans[node.id]), labels

    (old_spans, old), (new_spans, new) = chains(tree), chains(back)
    kept = [span for span in old if len(old[span]) == len(new.get(span, ()))]
    if tree.nodes and not back.nodes:
        yield "Phrases are left out", ""
    elif not len(kept) == len(old) == len(new):
        yield CROSSING, ""
    elif old_spans != new_spans:
        yield "Punctuation is attached elsewhere", ""
    for span in kept:
        for before, after in zip(old[span], new[span], strict=True):
            for what, a, b in zip(("Categories", "Functions"), before, after, strict=True):
                if a and a != b and b != f"{a}*":
                    yield changed(what, a, b)


def differences(tree: Tree, back: Tree, number: int) -> Iterator[tuple[str, str]]:
    """Each thing that ``back`` lacks or has otherwise, with an example. What it gains is no loss."""
    if len(tree.tokens) != len(back.tokens):
        yield "Tokens that look like the format's own marks are misread", ""
        return
    for old, new in zip(tree.tokens, back.tokens, strict=True):
        if old[:3] != new[:3] or old[4:6] != new[4:6]:
            for name, what in _TOKEN_FIELDS.items():
                if getattr(old, name) not in ("", getattr(new, name)):
                    loss = changed(what, getattr(old, name), getattr(new, name))
                    is_relation = (
                        loss[0] == _NO_FUNCTIONS and values_in(back.meta, DERIVED_NOTE) and not back.nodes
                    )
                    yield (_AS_RELATIONS, "") if is_relation else loss
    marks = frozenset(n for n, token in enumerate(tree.tokens) if token.pos in PUNCTUATION)
    yield from _structure(tree, back, marks)

    def gaps(version: Tree) -> Counter[tuple[int, str, str, str]]:
        words = [0, *accumulate(n not in marks for n in range(len(tree.tokens)))]
        return Counter((words[g.position], g.form, g.pos or EMPTY_ELEMENT, g.function) for g in version.gaps)

    def extras(version: Tree) -> Counter[tuple[str, int, str, str]]:
        """Gaps and nodes have no number that a format keeps."""
        held = [(OF_WORDS, at, token.extra) for at, token in enumerate(version.tokens)]
        held += [(OF_WORDS, -1, gap.extra) for gap in version.gaps]
        held += [(OF_NODES, -1, node.extra) for node in version.nodes]
        return Counter((what, at, *pair) for what, at, pairs in held for pair in pairs if pair[0][:1] != "_")

    if tree.gaps and gaps(tree) - gaps(back):
        yield "Gaps are changed" if back.gaps else "Gaps are left out", ""
    if len(coindices(tree)) > len(coindices(back)):
        yield "Co-indices are left out", ""
    if Counter(edge.function for edge in tree.secondary) - Counter(edge.function for edge in back.secondary):
        yield "Secondary edges are left out", ""
    lost = extras(tree) - extras(back)
    gained = {(at, name) for _, at, name, _ in extras(back) - extras(tree) if at >= 0} if lost else ()
    yield from dict.fromkeys((ALTERED if (at, name) in gained else what, name) for what, at, name, _ in lost)
    if tree.id not in ("", str(number), back.id):
        yield changed("Sentence ids", tree.id, back.id)
    yield from ((METADATA, name) for name, _ in sorted(set(tree.meta) - set(back.meta)) if name[:1] != "_")

"""Scores of predicted trees against gold trees.

As in EVALB, the root and the tokens that the gold tree tags as punctuation are ignored.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable

from treegloss.errors import UserError
from treegloss.trees.shape import COMMENT, PUNCTUATION
from treegloss.trees.tree import Span, Tree

Constituent = tuple[Span, str, str]
"""Tokens, numbered with punctuation left out; category; function."""

_F1 = ("f1", "disc_f1", "full_f1")
_LINK_F1 = ("gap_f1", "linked_gap_f1", "secondary_f1")


def scored_positions(gold: Tree) -> list[int]:
    return [position for position, token in enumerate(gold.tokens) if token.pos not in PUNCTUATION]


def scored_spans(tree: Tree, kept: list[int]) -> dict[int, Span]:
    """The span of each node among the kept tokens, which are numbered anew."""
    rank = {position: n for n, position in enumerate(kept)}
    return {id: frozenset(rank[p] for p in span if p in rank) for id, span in tree.spans().items()}


def _constituents(tree: Tree, spans: dict[int, Span]) -> list[Constituent]:
    return [(spans[node.id], node.category, node.function) for node in tree.nodes if spans[node.id]]


def scored_gaps(tree: Tree, kept: list[int], spans: dict[int, Span]) -> list[tuple[tuple, Span | None]]:
    """Each gap's place and labels, with those of a parent over no words, and its antecedent's tokens."""
    if not tree.gaps:
        return []
    nodes = {node.id: node for node in tree.nodes}
    antecedents = {node.coindex: spans[node.id] for node in tree.nodes}
    antecedents |= {tree.tokens[position].coindex: frozenset([n]) for n, position in enumerate(kept)}
    antecedents.pop("", None)
    found = []
    for gap in tree.gaps:
        if gap.pos != COMMENT:
            above = nodes[gap.parent][1:3] if gap.parent in nodes and not spans[gap.parent] else ()
            place = sum(position < gap.position for position in kept)
            found.append(((place, gap.form, gap.pos, gap.function, above), antecedents.get(gap.coindex)))
    return found


def scored_edges(tree: Tree, kept: list[int], spans: dict[int, Span]) -> list[tuple[tuple, str]]:
    """The two ends of each secondary edge, by their tokens or by a gap's place, and its function."""
    places = {f"g{gap.id}": gap.position for gap in tree.gaps}

    def end(ref: str) -> Span | int:
        if ref[0] == "g":
            return bisect_left(kept, places[ref])
        return spans[int(ref[1:])] if ref[0] == "n" else frozenset([bisect_left(kept, int(ref[1:]))])

    return [((end(child), end(parent)), function) for child, parent, function in tree.secondary]


def _shared(a: Iterable, b: Iterable) -> int:
    return (Counter(a) & Counter(b)).total()


def compare(gold: Tree, found: Tree) -> Counter[str]:
    """The counts of one sentence. Add them up, with ``update``, for ``summarise``.

    ``corrections`` are the nodes to add and delete, and the categories, POS tags and functions to change.
    """
    if len(gold.tokens) != len(found.tokens):
        raise UserError(f"The trees of “{' '.join(gold.words)}” differ in their number of tokens.")
    kept = scored_positions(gold)
    gold_spans, found_spans = scored_spans(gold, kept), scored_spans(found, kept)
    want, got = _constituents(gold, gold_spans), _constituents(found, found_spans)
    gaps = scored_gaps(gold, kept, gold_spans), scored_gaps(found, kept, found_spans)
    bags: dict[str, list[list]] = {
        "f1": [[node[:2] for node in nodes] for nodes in (want, got)],
        "disc_f1": [[n[:2] for n in nodes if max(n[0]) - min(n[0]) >= len(n[0])] for nodes in (want, got)],
        "full_f1": [want, got],
        "gap_f1": [[gap for gap, _ in side] for side in gaps],
        "linked_gap_f1": list(gaps),
        "secondary_f1": [scored_edges(gold, kept, gold_spans), scored_edges(found, kept, found_spans)],
    }
    counts = Counter(sentences=1, tokens=len(kept))
    for name, (a, b) in bags.items():
        counts[f"{name}.hit"] = _shared(a, b)
        counts[f"{name}.all"] = len(a) + len(b)

    pairs = [(gold.tokens[position], found.tokens[position]) for position in kept]
    counts["pos"] = sum(a.pos == b.pos for a, b in pairs)
    counts["lemma.all"] = sum(bool(a.lemma) for a, _ in pairs)
    counts["lemma.hit"] = sum(a.lemma == b.lemma != "" for a, b in pairs)
    counts["morph.given"] = sum(bool(a.morph) for a, _ in pairs)
    counts["morph.hit"] = sum(a.morph == b.morph for a, b in pairs)

    spans = _shared((node[0] for node in want), (node[0] for node in got))
    functions = _shared((node[::2] for node in want), (node[::2] for node in got))
    added_or_deleted = len(want) + len(got) - 2 * spans
    relabelled = (spans - counts["f1.hit"]) + (spans - functions)
    retagged = len(kept) - counts["pos"] + sum(a.function != b.function for a, b in pairs)
    counts["corrections"] = added_or_deleted + relabelled + retagged
    counts["exact"] = int(counts["corrections"] == 0)
    return counts


def summarise(counts: Counter[str]) -> dict[str, float | None]:
    """Percentages, and corrections a sentence. Lemmas, morphology and links are ``None`` without any."""

    def ratio(part: float, whole: int) -> float:
        return round(part / max(whole, 1), 2)

    def f1(name: str) -> float:
        return ratio(200 * counts[f"{name}.hit"], counts[f"{name}.all"])

    return {
        "sentences": counts["sentences"],
        **{name: f1(name) for name in _F1},
        "pos": ratio(100 * counts["pos"], counts["tokens"]),
        "exact": ratio(100 * counts["exact"], counts["sentences"]),
        "corrections": ratio(counts["corrections"], counts["sentences"]),
        "lemma": ratio(100 * counts["lemma.hit"], counts["lemma.all"]) if counts["lemma.all"] else None,
        "morph": ratio(100 * counts["morph.hit"], counts["tokens"]) if counts["morph.given"] else None,
        **{name: f1(name) if counts[f"{name}.all"] else None for name in _LINK_F1},
    }


def score(gold: Iterable[Tree], found: Iterable[Tree]) -> dict[str, float | None]:
    counts: Counter[str] = Counter()
    for pair in zip(gold, found, strict=True):
        counts.update(compare(*pair))
    return summarise(counts)

"""How two trees of a sentence differ, and how far they agree. Neither is taken to be right."""

from collections import Counter
from collections.abc import Iterable, Iterator

from treegloss import tier_comparison
from treegloss.comparison import (
    Column,
    Comparison,
    Difference,
    LabelPair,
    Measure,
    change,
    tally,
    tally_bags,
    tally_labels,
)
from treegloss.tiers.cells import cells_in
from treegloss.tiers.declaration import Tier
from treegloss.trees.comparison.overlay import Extent, Layer, Pairing, overlay
from treegloss.trees.parts import label
from treegloss.trees.shape import COMMENT, PUNCTUATION
from treegloss.trees.tree import Gap, Tree

MEASURES = {
    "f1": Measure("Labelled F1", "Phrases over the same words with the same category."),
    "unlabelled": Measure("Unlabelled F1", "Phrases over the same words."),
    "functions": Measure(
        "Functions", "Of the phrases and words that both have, those with the same function, or none."
    ),
    "pos": Measure("POS", "Of the words that both have, those with the same tag."),
    "gaps": Measure("Gaps", "F1 of gaps with the same place, labels and antecedent."),
    "strict": Measure("Strict F1", "Phrases, words and gaps with the same category and function."),
    "tokens": Measure("Tokens", "F1 of the tokenisation."),
    "identical": Measure("Identical trees", "The same words, phrases, labels, functions and gaps."),
}
LABEL_TIERS = {"category": "Category", "function": "Function", "pos": "POS"}

_FIELDS = {"function": "Function", "lemma": "Lemma", "morph": "Morphology"}
_MINOR = frozenset({"lemma", "morph", "punctuation"})
"""Differences despite which trees count as identical."""


def compare(first: Tree, second: Tree, tiers: Iterable[Tier] = ()) -> Comparison:
    a, b = overlay(first, second)
    pairing = Pairing(a, b)
    found = [*_tokenisations(pairing), *_unpaired(pairing), *_relabelled(pairing), *_relinked(pairing)]
    found.sort(key=lambda d: a.start(d.first[0]) if d.first else b.start(d.second[0]) if d.second else 0)
    counts = Counter(sentences=1, corrections=len(found))
    tally(counts, "identical", all(difference.kind in _MINOR for difference in found))
    for x, y in _scored_pairs(pairing):
        tally_labels(counts, "functions", a.parts[x].function, b.parts[y].function)
        if x[0] == "t":
            tally_labels(counts, "pos", label(a.parts[x]), label(b.parts[y]))
    bags = _bags(a), _bags(b)
    for measure in bags[0]:
        tally_bags(counts, measure, bags[0][measure], bags[1][measure])
    compared = Comparison(counts, found, list(_labels(pairing)))
    _compare_tiers(compared, pairing, tier_comparison.Declared(tiers))
    return compared


def _compare_tiers(found: Comparison, pairing: Pairing, declared: tier_comparison.Declared) -> None:
    a, b = pairing.a, pairing.b
    for x, y in pairing.pairs():
        if any(sides := (a.parts[x].extra, b.parts[y].extra)):
            for tier, values in declared.of_parts("node" if x[0] == "n" else "word", sides):
                subject = b.described(y) if tier_comparison.differs(values) else ""
                tier_comparison.add(found, tier, values, (x, y), subject)
    metadata = (cells_in(layer.tree.meta, "sentence", "", is_metadata=True) for layer in (a, b))
    for tier, values, is_work in declared.of_sentences(metadata):
        tier_comparison.add(found, tier, values, ("", ""), is_work=is_work)


def _is_scored(layer: Layer, ref: str) -> bool:
    if ref[0] == "n":
        return int(ref[1:]) in layer.scored
    return ref[0] == "t" and label(layer.parts[ref]) not in PUNCTUATION


def _scored_pairs(pairing: Pairing) -> list[tuple[str, str]]:
    """The phrases and words that both trees have."""
    return [(x, y) for x, y in pairing.pairs() if _is_scored(pairing.a, x) or _is_scored(pairing.b, y)]


def _labels(pairing: Pairing) -> Iterator[LabelPair]:
    a, b = pairing.a, pairing.b
    for x, y in _scored_pairs(pairing):
        old, new = a.parts[x], b.parts[y]
        if label(old) or label(new):
            yield LabelPair("category" if x[0] == "n" else "pos", label(old), label(new), (x, y))
        if old.function or new.function:
            yield LabelPair("function", old.function, new.function, (x, y))
    for node in a.tree.nodes:
        if node.id in a.scored and (ref := f"n{node.id}") not in pairing.forth:
            yield LabelPair("category", node.category, None, (ref, ""))
    for node in b.tree.nodes:
        if node.id in b.scored and (ref := f"n{node.id}") not in pairing.back:
            yield LabelPair("category", None, node.category, ("", ref))


def _bags(layer: Layer) -> dict[str, list]:
    """For each measure that is an F1, what it counts of a tree."""
    tree = layer.tree
    phrases = [(layer.extents[n.id], n.category, n.function) for n in tree.nodes if n.id in layer.scored]
    tokens = [
        (n, position - layer.ranges[n].start, token)
        for position, (n, token) in enumerate(zip(layer.column, tree.tokens, strict=True))
    ]
    words = [(n, len(layer.ranges[n]) > 1 and t.form, t.pos, t.function) for n, _, t in tokens]
    antecedents: dict[str, Extent] = {t.coindex: frozenset([n]) for n, _, t in tokens if t.coindex}
    antecedents |= {n.coindex: layer.extents[n.id] for n in tree.nodes if n.coindex and n.id in layer.scored}
    gaps = [
        (place, gap.form, gap.pos, gap.function, antecedents.get(gap.coindex))
        for place, here in layer.gaps.items()
        for gap in here
        if gap.pos != COMMENT
    ]
    return {
        "f1": [phrase[:2] for phrase in phrases],
        "unlabelled": [phrase[0] for phrase in phrases],
        "gaps": gaps,
        "strict": [*phrases, *(word for word in words if word[2] not in PUNCTUATION), *gaps],
        "tokens": [(n, offset, token.form) for n, offset, token in tokens],
    }


def _tokens(layer: Layer, positions: range) -> str:
    return " ".join(f"“{layer.tree.tokens[position].form}”" for position in positions)


def _is_punctuation(pairing: Pairing, column: Column) -> bool:
    sides = zip((pairing.a, pairing.b), column, strict=True)
    return all(layer.tree.tokens[n].pos in PUNCTUATION for layer, positions in sides for n in positions)


def _tokenisations(pairing: Pairing) -> Iterator[Difference]:
    old, new = pairing.a.tree.words, pairing.b.tree.words
    for x, y in pairing.grid if old != new else ():
        if old[x.start : x.stop] != new[y.start : y.stop]:
            yield Difference(
                "punctuation" if _is_punctuation(pairing, (x, y)) else "tokens",
                tuple(f"t{position}" for position in x),
                tuple(f"t{position}" for position in y),
                f"Tokens: {change(_tokens(pairing.a, x), _tokens(pairing.b, y))}",
            )


def _unpaired(pairing: Pairing) -> Iterator[Difference]:
    kinds = {"n": "node", "g": "gap"}
    for ref in pairing.a.parts:
        if ref[0] != "t" and ref not in pairing.forth:
            yield Difference(kinds[ref[0]], (ref,), (), f"Removed {pairing.a.described(ref)}")
    for ref in pairing.b.parts:
        if ref[0] != "t" and ref not in pairing.back:
            yield Difference(kinds[ref[0]], (), (ref,), f"Added {pairing.b.described(ref)}")


def _relabelled(pairing: Pairing) -> Iterator[Difference]:
    a, b = pairing.a, pairing.b
    for x, y in pairing.pairs():
        old, new = a.parts[x], b.parts[y]
        said = {}
        if label(old) != label(new):
            if x[0] == "n":
                said["category"] = f"{change(label(old), label(new))} over {b.named(y)}"
            else:
                said["pos"] = f"POS of {b.named(y)}: {change(label(old), label(new))}"
        for name, title in _FIELDS.items():
            if (before := getattr(old, name, "")) != (after := getattr(new, name, "")):
                said[name] = f"{title} of {b.described(y)}: {change(before, after)}"
        if isinstance(old, Gap) and isinstance(new, Gap):
            if old.form != new.form:
                said["gap"] = f"Form of {b.named(y)}: {change(old.form, new.form)}"
            elif _moved(pairing, old, new):
                said["punctuation"] = f"Moved {b.named(y)} past punctuation"
        if (a.is_loose(x) or b.is_loose(y)) and not pairing.hangs_alike(x, y):
            parents = change(a.described(f"n{old.parent}"), b.described(f"n{new.parent}"))
            said["attachment" if x[0] != "t" else "punctuation"] = f"Parent of {b.described(y)}: {parents}"
        yield from (Difference(kind, (x,), (y,), text) for kind, text in said.items())


def _moved(pairing: Pairing, old: Gap, new: Gap) -> bool:
    """Whether a token that both trees have stands between two gaps."""
    return any(x and y and (x.start < old.position) != (y.start < new.position) for x, y in pairing.grid)


def _relinked(pairing: Pairing) -> Iterator[Difference]:
    """Co-indices and secondary edges that only one side has. The names of indices mean nothing."""
    for verb, own, other, across in (
        ("Removed", pairing.a, pairing.b, pairing.forth),
        ("Added", pairing.b, pairing.a, pairing.back),
    ):
        groups, links = {frozenset(refs) for refs in other.coindexed()}, []
        for refs in own.coindexed():
            if frozenset(across.get(ref) for ref in refs) not in groups:
                links.append(
                    ("coindex", refs, f"the index of {' and '.join(own.described(r) for r in refs)}")
                )
        for child, parent, function in own.tree.secondary:
            if (across.get(child), across.get(parent), function) not in other.tree.secondary:
                ends = tuple(ref for ref in (child, parent) if ref != "n0")
                text = f"the secondary edge from {own.described(child)} to {own.described(parent)}"
                links.append(("secondary", ends, text))
        for kind, refs, text in links:
            first, second = (refs, ()) if own is pairing.a else ((), refs)
            yield Difference(kind, first, second, f"{verb} {text}")

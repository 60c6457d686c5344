"""Which lemmas and morphologies are judged, and how well the marks of uncertainty find the wrong ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from treegloss.parser.ratings import SURE_VALUE, Rating
from treegloss.trees.comparison.scoring import scored_positions
from treegloss.trees.tree import Tree

Outcome = tuple[str, bool, bool]
"""A field, whether its value is wrong, and whether it is marked."""


def scored_values(gold: Tree) -> Iterator[tuple[int, str, str]]:
    """Position, field and value. What a gold tree has not been given is not judged."""
    has_morphology = any(token.morph for token in gold.tokens)
    for position in scored_positions(gold):
        token = gold.tokens[position]
        if has_morphology:
            yield position, "morph", token.morph
        if token.lemma:
            yield position, "lemma", token.lemma


def value_outcomes(gold: Tree, tree: Tree, ratings: Sequence[Rating]) -> Iterator[Outcome]:
    for position, field, right in scored_values(gold):
        chance = getattr(ratings[position], field)
        yield (
            field,
            getattr(tree.tokens[position], field) != right,
            chance is not None and chance < SURE_VALUE,
        )


def value_marks(outcomes: Counter[Outcome]) -> dict[str, Any]:
    """For each field that has been judged, the percent of the wrong values that are marked, and of all."""

    def marked(field: str, *kinds: bool) -> float | None:
        hits, misses = (sum(outcomes[field, wrong, mark] for wrong in kinds) for mark in (True, False))
        return round(100 * hits / (hits + misses), 1) if hits + misses else None

    return {
        f"{field}_marks": {"wrong": marked(field, True), "all": marked(field, True, False)}
        for field in sorted({field for field, _, _ in outcomes})
    }

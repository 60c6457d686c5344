"""How well the marks on uncertain links find the wrong empty elements, antecedents and secondary edges."""

from collections import Counter
from collections.abc import Iterable

from treegloss.parser.completion.linking import LinkRating
from treegloss.trees.comparison.scoring import scored_edges, scored_gaps, scored_positions, scored_spans
from treegloss.trees.shape import COMMENT
from treegloss.trees.tree import Tree


def _links(tree: Tree, kept: list[int]) -> list[tuple[tuple, tuple]]:
    """Each link as it is scored, and what its rating is known by."""
    spans = scored_spans(tree, kept)
    edges = zip(scored_edges(tree, kept, spans), tree.secondary, strict=True)
    found: list[tuple[tuple, tuple]] = [(("edge", scored), ("edge", edge)) for scored, edge in edges]
    gaps = (gap for gap in tree.gaps if gap.pos != COMMENT)
    for (scored, antecedent), gap in zip(scored_gaps(tree, kept, spans), gaps, strict=True):
        found.append((("empty", scored), ("empty", f"g{gap.id}")))
        found.append((("antecedent", scored, antecedent), ("antecedent", f"g{gap.id}")))
    return found


def count_marks(gold: Tree, tree: Tree, ratings: Iterable[LinkRating]) -> Counter[str]:
    """The counts of one sentence, for ``marked_shares``. Antecedents are judged on right gaps alone."""
    kept, counts = scored_positions(gold), Counter(sentences=1)
    uncertain = [rating for rating in ratings if rating.is_uncertain]
    marked = {(rating.kind, rating.edge or rating.ref) for rating in uncertain if rating.is_present}
    wanted = {scored for scored, _ in _links(gold, kept)}
    for scored, name in _links(tree, kept):
        if scored[0] != "antecedent" or (
            ("empty", scored[1]) in wanted and (scored[2] or scored not in wanted)
        ):
            is_wrong, is_marked = scored not in wanted, name in marked
            counts.update(links=1, wrong=is_wrong, marked=is_marked, caught=is_wrong and is_marked)
    places = {scored[1][0] for scored in wanted if scored[0] == "empty"}
    for rating in (rating for rating in uncertain if not rating.is_present):
        offered = _links(tree._replace(secondary=(rating.edge,)), kept)[0][0] if rating.edge else None
        place = sum(position < (rating.position or 0) for position in kept)
        counts.update(offered=1, wanted=offered in wanted if offered else place in places)
    return counts


def marked_shares(counts: Counter[str]) -> dict[str, float] | None:
    """Percentages, and marks a sentence. See docs/completion.md."""

    def share(part: str, whole: str) -> float:
        return round(100 * counts[part] / max(counts[whole], 1), 1)

    if not counts["links"]:
        return None
    return {
        "wrong_marked": share("caught", "wrong"),
        "marked_wrong": share("caught", "marked"),
        "offers_right": share("wanted", "offered"),
        "marks": round((counts["marked"] + counts["offered"]) / counts["sentences"], 2),
    }

"""The labels of an accepted tree that the parser would give otherwise, and is sure of it."""

from collections.abc import Iterator

from treegloss.parser.ratings import Ratings
from treegloss.search.values import Uncertain, uncertain
from treegloss.trees.parts import quoted
from treegloss.trees.tree import Tree

UNLIKELY_NODE = 0.01


def of(tree: Tree, ratings: Ratings) -> Iterator[Uncertain]:
    spans = tree.spans()
    for node in tree.nodes:
        if span := spans[node.id]:
            rating, ref, words = ratings.nodes[node.id], f"n{node.id}", quoted(tree.words, span)
            stacked = {other.category for other in tree.nodes if spans[other.id] == span} - {node.category}
            rivals = [pair for pair in rating.labels if pair[0] not in stacked]
            found = list(uncertain(ref, words, node.category, rivals))
            if not found and rating.probability < UNLIKELY_NODE:
                found = [
                    Uncertain(rating.probability, ref, f"{words}: the parser sees no {node.category} here")
                ]
            yield from found or uncertain(ref, f"The function of {words}", node.function, rating.functions)
    for position, (token, rating) in enumerate(zip(tree.tokens, ratings.tokens, strict=True)):
        if not any(map(str.isalnum, token.form)):  # Punctuation is set by rule, which is always sure.
            continue
        word = f"“{token.form}”"
        yield from uncertain(f"t{position}", word, token.pos, rating.labels)
        yield from uncertain(f"t{position}", f"The function of {word}", token.function, rating.functions)

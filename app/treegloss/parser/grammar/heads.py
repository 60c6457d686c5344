"""Which child heads a phrase: by a file of head rules, or by rules drawn from the treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from treegloss.numerics.kernels import Array, typed_helper
from treegloss.parser.grammar.labels import DISCONTINUOUS, ROOT_CATEGORY, Labels
from treegloss.trees.heads import HeadRule, HeadRules
from treegloss.trees.tree import ROOT, Tree

UNRANKED = 10_000
_Child = tuple[str, str, bool]  # label, function, is a token


def _phrases(trees: Iterable[Tree], punctuation: frozenset[str]) -> Iterator[tuple[str, list[_Child]]]:
    for tree in trees:
        nodes = {node.id: node for node in tree.nodes}
        children: dict[int, list[_Child]] = defaultdict(list)
        for token in tree.tokens:
            if token.pos in punctuation:
                continue
            child, id = (token.pos.upper(), token.function, True), token.parent
            while id != ROOT:
                children[id].append(child)
                if len(children[id]) > 1:
                    break
                child, id = (nodes[id].category.upper(), nodes[id].function, False), nodes[id].parent
        yield from ((nodes[id].category.upper(), row) for id, row in children.items())


def induce_rules(trees: Iterable[Tree], punctuation: frozenset[str]) -> HeadRules:
    """Rank the children of each category by how often they are its head.

    The head function is the one that most phrases have exactly once. Where no function is that common,
    or a category goes without it, the label that it most regularly has once leads, words before phrases.
    """
    phrases = list(_phrases(trees, punctuation))
    once = Counter(f for _, row in phrases for f, n in Counter(c[1] for c in row).items() if f and n == 1)
    head = next((function for function, n in once.most_common(1) if 2 * n > len(phrases)), None)
    size = Counter(category for category, _ in phrases)
    present, heading, regular, rightward = (Counter[tuple[str, str]]() for _ in range(4))
    for category, row in phrases:
        for label in {child[0] for child in row}:
            same = [child for child in row if child[0] == label]
            key = category, label
            present[key] += 1
            heading[key] += any(child[1] == head for child in same)
            regular[key] += (len(same) == 1) * (1 + same[0][2])
            rightward[key] += (same[-1][1] == head) - (same[0][1] == head)
    merit = {key: heading[key] / (n + 2) + 0.01 * regular[key] / size[key[0]] for key, n in present.items()}
    rules: HeadRules = {}
    for key in sorted(merit, key=lambda key: (-merit[key], key)):
        rules.setdefault(key[0], []).append(HeadRule(frozenset([key[1]]), rightward[key] > 0))
    return rules


def rank_table(rules: HeadRules, labels: Labels) -> Array:
    """Ranks by parent category and child symbol // 2: twice the rule's place, plus 1 if it picks the last."""
    columns = defaultdict(list)
    for offset, names in enumerate((labels.categories.names, labels.tags.names)):
        for number, name in enumerate(names):
            columns[(name or "").upper()].append(2 * number + offset)
    table = np.full((len(labels.categories), 2 * max(len(labels.categories), len(labels.tags))), UNRANKED)
    for row, category in zip(table[1:], labels.categories.names[1:], strict=True):
        for place, rule in reversed(list(enumerate(rules.get(category.upper(), ())))):
            chosen = [column for label in rule.labels for column in columns[label]]
            row[chosen if rule.labels else slice(None)] = 2 * place + rule.from_right
    return table


@typed_helper("int64(int64[:, ::1], int64, int64)")
def head_rank(ranks: Array, category: int, symbol: int) -> int:
    """A child's rank. The lowest is the head; among equals, the last if the rank is odd, else the first.

    A discontinuous child heads only where all are, so that siblings can be peeled off from both ends.
    """
    if category == ROOT_CATEGORY or symbol & DISCONTINUOUS:
        return UNRANKED + 1
    if category >= ranks.shape[0] or symbol // 2 >= ranks.shape[1]:
        return UNRANKED
    return ranks[category, symbol // 2]

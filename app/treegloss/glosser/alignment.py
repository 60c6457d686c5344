"""Which letters of a word stand for each of its morphemes, whose forms may be underlying ones."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from treegloss.comparison import shared_start
from treegloss.glosses.spelling import folded


def _cost(a: str, b: str) -> int:
    return 0 if a == b else 1 if folded(a) == folded(b) else 3


def align(word: str, forms: Sequence[str]) -> list[str]:
    """The word in pieces, cut where the fewest edits turn them into the forms. A piece may be empty.

    >>> align("kitabı", ["kitap", "ı"]), align("taken", ["take", "en"])
    (['kitab', 'ı'], ['take', 'n'])
    """
    joined, cuts = "".join(forms), [0, *accumulate(map(len, forms))]
    start = shared_start(word, joined)
    if start < len(word) or start < len(joined):
        a, b = joined[start:], word[start:]
        costs = [[2 * j for j in range(len(b) + 1)]]
        for i, x in enumerate(a, 1):
            above, row = costs[-1], [2 * i]
            for j, y in enumerate(b):
                row.append(min(above[j] + _cost(x, y), above[j + 1] + 2, row[j] + 2))
            costs.append(row)
        # Going back from the end, letters are dropped as early as can be, so it is the affixes that change.
        reached, j = [0] * (len(a) + 1), len(b)
        for i in range(len(a), 0, -1):
            while j and costs[i][j] not in (
                costs[i - 1][j] + 2,
                costs[i - 1][j - 1] + _cost(a[i - 1], b[j - 1]),
            ):
                j -= 1
            reached[i] = j
            j -= costs[i][j] != costs[i - 1][j] + 2
        cuts = [cut if cut <= start else start + reached[cut - start] for cut in cuts[:-1]] + [len(word)]
    return [word[first:last] for first, last in pairwise(cuts)]

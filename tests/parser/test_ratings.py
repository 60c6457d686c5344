import numpy as np

from treegloss.parser.ratings import LISTED, _ranked


def test_a_ranking_is_what_a_stable_sort_gives():
    random = np.random.default_rng(0)
    for width in (0, 1, 5, LISTED, 3 * LISTED):
        scores, names = random.integers(0, 4, (20, width)).astype(float), [f"L{n}" for n in range(width)]
        for row, found in zip(scores, _ranked(scores, names), strict=True):
            shares = [(name, score / row.sum()) for name, score in zip(names, row, strict=True) if score]
            assert found == sorted(shares, key=lambda pair: -pair[1])[:LISTED]

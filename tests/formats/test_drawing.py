"""The picture of a tree, checked pair by pair."""

from itertools import combinations, product
from random import Random

from tests.support.small_trees import random_tree

from treegloss.formats.printed.drawing import SIZES, draw, text_width


def box(label):
    half = text_width(label.text) * SIZES[label.kind] / 2
    return label.x - half, label.y - 9, label.x + half, label.y


def meet(a, b):
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def test_no_label_meets_another_or_a_line_and_no_lines_cross():
    random = Random(1)
    for size in [*range(1, 13)] * 5:
        tree = random_tree(random, "a" * size, categories=("A", "LONG-LABEL"), crossing=0.6)
        drawing = draw(tree, {}, is_reversed=size % 2 == 0)
        boxes = list(map(box, drawing.labels))
        lines = [(*min(line), *max(line)) for line in drawing.lines]
        assert sum(label.kind == "category" and label.text != "ROOT" for label in drawing.labels) == len(
            tree.nodes
        )
        assert all(
            0 <= x0 <= x1 <= drawing.width and 0 <= y0 <= y1 <= drawing.height
            for x0, y0, x1, y1 in boxes + lines
        )
        assert not any(meet(*pair) for pair in (*combinations(boxes, 2), *product(boxes, lines)))
        level, upright = ([line for line in lines if line[at] < line[at + 2]] for at in (0, 1))
        assert not any(meet(*pair) for pair in combinations(level, 2))
        assert not any(a[0] < b[0] < a[2] and b[1] < a[1] < b[3] for a, b in product(level, upright))

"""Tree edit distance, by the algorithm of Zhang and Shasha (1989)."""

from treegloss.trees.parts import children, label, parts
from treegloss.trees.shape import PUNCTUATION
from treegloss.trees.tree import ROOT, Tree


def postorder(tree: Tree) -> tuple[list[tuple], list[int]]:
    """Phrases, words and gaps, and last the root: what each is known by, and the number of its first leaf.

    Punctuation is left out. Children stand in the order of their first words.
    """
    table, below = parts(tree), children(tree)
    values: list[tuple] = []
    firsts: list[int] = []

    def visit(value: tuple, refs: list[str]) -> None:
        first = len(values)
        for ref in refs:
            part = table[ref]
            if ref[0] != "t" or label(part) not in PUNCTUATION:
                own = label(part), part.function, getattr(part, "form", "")
                visit(own, below[int(ref[1:])] if ref[0] == "n" else [])
        values.append(value)
        firsts.append(first)

    visit((), below[ROOT])
    return values, firsts


def distance(first: Tree, second: Tree) -> tuple[int, int]:
    """The fewest insertions, deletions and relabellings from one to the other, and the parts of both."""
    (a, first_a), (b, first_b) = postorder(first), postorder(second)
    size = len(a) + len(b) - 2
    if (a, first_a) == (b, first_b):
        return 0, size
    keys_a, keys_b = (sorted({leaf: n for n, leaf in enumerate(f)}.values()) for f in (first_a, first_b))
    subtrees = [[0] * len(b) for _ in a]
    for i in keys_a:
        for j in keys_b:
            start_a, start_b = first_a[i], first_b[j]
            forests = [list(range(j - start_b + 2))]
            for x in range(start_a, i + 1):
                above, row = forests[-1], [x - start_a + 1]
                for n, y in enumerate(range(start_b, j + 1)):
                    best = min(above[n + 1], row[n]) + 1
                    if first_a[x] == start_a and first_b[y] == start_b:
                        subtrees[x][y] = best = min(best, above[n] + (a[x] != b[y]))
                    else:
                        best = min(best, forests[first_a[x] - start_a][first_b[y] - start_b] + subtrees[x][y])
                    row.append(best)
                forests.append(row)
    return subtrees[-1][-1], size

"""Random and exhaustive trees, and fragments found the slow way, to check the parser against."""

from collections import Counter
from itertools import combinations

from treegloss.numerics.kernels import mix
from treegloss.parser.grammar.rules import PARENT_SYMBOL, REST, RULE, SIBLING
from treegloss.trees.tree import ROOT, Node, Token, Tree


def random_tree(random, words, categories="AB", tags="xy", crossing=0.3, functions="fg"):
    """Marks get the tag "." and may hang anywhere."""
    tokens = [Token(w, "." if w in ",." else random.choice(tags), random.choice(functions)) for w in words]
    parts = [("token", position) for position in range(len(words))]
    nodes = {}
    for id in range(1, random.randint(1, len(words) + 1)):
        size = random.randint(1, min(3, len(parts)))
        start = random.randrange(len(parts) - size + 1)
        places = (
            random.sample(range(len(parts)), size)
            if random.random() < crossing
            else range(start, start + size)
        )
        nodes[id] = Node(id, random.choice(categories), random.choice(functions))
        for place in sorted(places, reverse=True):
            kind, child = parts.pop(place)
            table = tokens if kind == "token" else nodes
            table[child] = table[child]._replace(parent=id)
        parts.insert(place, ("node", id))
    return Tree(tuple(tokens), tuple(nodes.values())).check()


def bracketings(size):
    """Every family of sets of two or more positions in which no two cross."""
    sets = [frozenset(c) for k in range(2, size + 1) for c in combinations(range(size), k)]
    families = [[]]
    for new in sets:
        families += [[*f, new] for f in families if all(old <= new or not old & new for old in f)]
    return families


def tree_of(words, tags, labelled):
    """From (span, category) pairs, the smallest span first."""

    def parent(span, after):
        return next((id for id, (other, _) in enumerate(labelled, 1) if id > after and span <= other), ROOT)

    tokens = tuple(
        Token(word, tag, "", parent({i}, 0)) for i, (word, tag) in enumerate(zip(words, tags, strict=True))
    )
    return Tree(
        tokens, tuple(Node(id, name, "", parent(span, id)) for id, (span, name) in enumerate(labelled, 1))
    )


def brackets(tree):
    """What the chart decides: the labelled spans and the tags."""
    spans = tree.spans()
    return frozenset(Counter((spans[n.id], n.category) for n in tree.nodes).items()), tuple(
        t.pos for t in tree.tokens
    )


def nested(rows, row=-1):
    """A binarised tree as (rule, symbol, sibling, rest); () is no child."""
    children = (nested(rows, rows[row, side]) if rows[row, side] >= 0 else () for side in (SIBLING, REST))
    return (int(rows[row, RULE]), int(rows[row, PARENT_SYMBOL]), *children)


def subtrees(node, context=None):
    """Each node, with the rule above it and its side."""
    yield node, context
    for side in (2, 3):
        if node[side]:
            yield from subtrees(node[side], (node[0], side))


def common(a, b):
    """The largest fragment at the top of both; None is an open end."""
    if not a:
        return ()
    return (*a[:2], common(a[2], b[2]), common(a[3], b[3])) if a[0] == b[0] else None


def open_ends(fragment, node):
    """The subtrees of a node that a fragment leaves open, or None if it does not match there."""
    if not fragment:
        return [] if fragment == () else [node]
    if fragment[0] != node[0]:
        return None
    below = [open_ends(fragment[side], node[side]) for side in (2, 3)]
    return None if None in below else below[0] + below[1]


def recurring(treebank):
    """The count of each Double-DOP fragment, by comparing every pair of nodes."""
    nodes = [
        (node, context, number) for number, tree in enumerate(treebank) for node, context in subtrees(tree)
    ]
    found = {(*node[:2], *(None if child else () for child in node[2:])) for node, _, _ in nodes}
    for (a, above_a, tree_a), (b, above_b, tree_b) in combinations(nodes, 2):
        if a[0] == b[0] and tree_a != tree_b and (above_a is None or above_a != above_b):
            found.add(common(a, b))
    return {f: sum(open_ends(f, node) is not None for node, _, _ in nodes) for f in found}


def state(fragment):
    return mix(mix(fragment[0], state(fragment[3])), state(fragment[2])) if fragment else 0

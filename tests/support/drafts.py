"""Small trees written by their spans, and seeded random trees and drafts."""

from treegloss.trees.editing.drafts import LOCKS, Draft
from treegloss.trees.parts import parts, pruned
from treegloss.trees.tree import ROOT, Gap, Node, SecondaryEdge, Token, Tree


def built(words, *nodes, **fields):
    """Words are ``form/tag/function``; nodes are ``(function:category, positions)`` from the top down.

    The nodes get the ids 1, 2, 3 and so on.
    """
    tokens = [Token(*word.split("/")) for word in words.split()]
    made = []
    for id, (name, positions) in enumerate(nodes, 1):
        function, _, category = name.rpartition(":")
        made.append(Node(id, category, function, tokens[positions[0]].parent))
        for position in positions:
            tokens[position] = tokens[position]._replace(parent=id)
    return Tree(tuple(tokens), tuple(made), **fields).check()


def random_tree(rng, words=None, categories="ABC", tags="xyz", functions=("", "f", "g"), links=True):
    """With crossing branches, unary chains, gaps, empty nodes and, with ``links``, secondary edges."""
    words = words or rng.choices(["a", "b", "c", "B", ","], k=rng.randint(1, 8))
    nodes = []
    for id in range(1, rng.randint(1, len(words) + 3)):
        extra = (("note", f"on {id}"),) * (rng.random() < 0.1)
        nodes.append(Node(id, rng.choice(categories), rng.choice(functions), rng.randrange(id), extra=extra))
    parents = range(len(nodes) + 1)
    tokens = [
        Token(word, rng.choice(tags), rng.choice(functions), rng.choice(parents), f"{word}-lemma", "sg")
        for word in words
    ]
    positions = sorted(rng.choices(range(len(words) + 1), k=rng.randrange(3)))
    gaps = [
        Gap(100 + number, position, "*", "GAP", rng.choice(functions), rng.choice(parents))
        for number, position in enumerate(positions)
    ]
    table = parts(Tree(tuple(tokens), tuple(nodes), tuple(gaps)))
    for gap in gaps:
        if rng.random() < 0.6:
            index = rng.choice("12")
            for ref in f"g{gap.id}", rng.choice(list(table)):
                table[ref] = table[ref]._replace(coindex=index)
    edges = [
        SecondaryEdge(rng.choice(list(table)), f"n{rng.choice(parents[1:] or [ROOT])}", "f")
        for _ in range(rng.randrange(2) * links)
    ]
    return pruned(Tree((), secondary=tuple(edges), id="s1", meta=(("by", "x"),)), table).check()


def random_draft(rng, tree):
    rate = rng.choice([0.05, 0.2, 0.6])
    locks = {ref: frozenset(on for on in LOCKS[ref[0]] if rng.random() < rate) for ref in parts(tree)}
    return Draft(tree, {ref: on for ref, on in locks.items() if on})

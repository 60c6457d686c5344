"""Run every kernel once, so that no request waits for the compiler."""

from functools import cache

from treegloss.parser.given.tiers import given_tiers
from treegloss.parser.model import MIN_TREES, Parser
from treegloss.trees.tree import Node, Token, Tree


@cache
def warm_up() -> None:
    """Compile the kernels, which is slow once after installing, or load them from disk."""
    bare = Token("a", "A", "x", 2), Token("b", "B", "y", 1), Token("c", "A", "z", 2), Token("d", "A", "y", 3)
    words = tuple(
        word._replace(lemma="a", extra=(("head", head),)) for word, head in zip(bare, "3022", strict=True)
    )
    stop = Token(".", ".")
    tree = Tree((*words, stop), (Node(1, "S"), Node(2, "P", "x", 1), Node(3, "Q", "z", 1)))
    # One tree with arcs and lemmas runs their kernels, and trains no second network.
    parser = Parser.train(dict.fromkeys(range(1, MIN_TREES), tree._replace(tokens=(*bare, stop))) | {0: tree})
    parser.parse(["a", "b"]).nbest()
    parser.train_guide(effort=0.01)
    parser.learn(MIN_TREES, tree)
    parser.learn(MIN_TREES + 1, tree)  # takes the network's step for the one before
    parser.fragments(tree)
    parser.parse(tree.words, given=given_tiers(tree)).nbest()
    parse = parser.parse(["c", "b", "a", "."])
    parse.nbest()
    parse.ratings(parse.tree)

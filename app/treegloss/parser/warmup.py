"""Run every kernel once, so that no request waits for the compiler."""

from functools import cache

from treegloss.parser.model import MIN_TREES, Parser
from treegloss.trees.tree import Node, Token, Tree


@cache
def warm_up() -> None:
    """Compile the kernels, which is slow once after installing, or load them from disk."""
    words = Token("a", "A", "x", 2), Token("b", "B", "y", 1), Token("c", "A", "z", 2), Token("d", "A", "y", 3)
    tree = Tree((*words, Token(".", ".")), (Node(1, "S"), Node(2, "P", "x", 1), Node(3, "Q", "z", 1)))
    parser = Parser.train(dict.fromkeys(range(MIN_TREES), tree))
    parser.parse(["a", "b"]).nbest()
    parser.train_guide(effort=0.01)
    parser.learn(MIN_TREES, tree)
    parser.fragments(tree)
    parse = parser.parse(["c", "b", "a", "."])
    parse.nbest()
    parse.ratings(parse.tree)

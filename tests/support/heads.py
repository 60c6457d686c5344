"""Head rules as the parser applies them."""

from treegloss.parser.grammar.counts import Grammar
from treegloss.parser.grammar.labels import Labels
from treegloss.parser.grammar.outline import HEAD, outline, survey
from treegloss.trees.tree import Node, Token, Tree


def find_head(rules, category, children):
    """The position of the head among children with these labels."""
    tree = Tree(tuple(Token("word", tag, parent=1) for tag in children), (Node(1, category),))
    grammar = Grammar(Labels(), rules)
    shape = outline(tree, grammar.labels, list(range(len(children))))
    return survey(shape.labels, shape.parents, len(children), grammar.ranks)[len(children) + 1, HEAD]

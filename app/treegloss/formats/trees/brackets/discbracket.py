"""disco-dop's bracket format for crossing branches: ``(S (VP (VB 0=is) (JJ 2=rich)) (NP 1=John))``."""

import re
from collections.abc import Collection, Iterator

from treegloss.formats.base import (
    Format,
    Header,
    Located,
    Malformed,
    end_to_end,
    excerpt,
    one_line,
    unspaced,
)
from treegloss.formats.io.source import Source
from treegloss.formats.trees.brackets import syntax
from treegloss.formats.verbatim.brackets import Brackets
from treegloss.trees.labels import (
    EMPTY_ELEMENT,
    join_label,
    numbered_indices,
    split_label,
    with_token_gaps,
)
from treegloss.trees.shape import children, pruned
from treegloss.trees.tree import Gap, Node, Token, Tree

_LEAF = re.compile(r"([0-9]{1,9})=(.+)", re.DOTALL)
_COMMENT = re.compile(r" *\t([^\n]*)")


def recognises(source: Source) -> bool:
    head = source.head
    words = re.findall(r"\([^\s()]++\s++([^\s()]++)\s*+\)", head)
    is_older = all(map(str.isdecimal, words)) and re.search(r"[0-9]\)+ *\t\S", head)
    is_numbered = 2 * sum(bool(_LEAF.match(word)) for word in words) > len(words)
    return syntax.has_brackets(head) and bool(is_older or is_numbered)


def _escape(text: str) -> str:
    return unspaced(text).replace("(", "#LRB#").replace(")", "#RRB#")


def _unescape(text: str) -> str:
    return text.replace("#LRB#", "(").replace("#RRB#", ")")


def _numbered_only(found: list[syntax.Bracket], sentence: str) -> bool:
    """Whether leaves are numbers and the words follow a tab, as in older disco-dop and in treetools."""
    leaves = [content for _, content, _, _ in found if content is not None]
    return len(leaves) == len(sentence.split()) and all(re.fullmatch("[0-9]{1,9}", leaf) for leaf in leaves)


def read(source: Source) -> Located:
    for found, comment, above in syntax.scan(source, _COMMENT, "ROOT"):
        if comment and _numbered_only(found, comment):
            numbers = sorted(int(content) for _, content, _, _ in found if content)
            words = dict(zip(numbers, comment.split(), strict=True))
            found = [(b[0], b[1] and f"{b[1]}={words[int(b[1])]}", b[2], b[3]) for b in found]
            comment = ""
        root = syntax.wrapper(found)
        nodes, placed = [], []
        for id, (label, content, parent, offset) in enumerate(syntax.below_root(found), 1):
            category, function, index = split_label(_unescape(label))
            parent -= root
            if content is None:
                nodes.append(Node(id, category, function, parent, index))
            elif leaf := _LEAF.fullmatch(content):
                token = Token(_unescape(leaf[2]), category, function, parent, coindex=index)
                placed.append((int(leaf[1]), token, offset))
            else:
                cause = f"{excerpt(f'({label} {content})')} is not a numbered word. Write it as (TAG 0=word)."
                raise Malformed(offset, cause)
        tree = Tree(
            syntax.in_order(placed), tuple(nodes), meta=(("comment", comment),) * bool(comment) + above
        )
        yield found[0][3], with_token_gaps(tree, lambda token: token.pos == EMPTY_ELEMENT)


def _line(tree: Tree, root: str | None) -> str:
    tree = pruned(tree._replace(gaps=(), secondary=()))
    names = numbered_indices(tree)

    def leaf(position: int | Gap) -> str:
        assert isinstance(position, int)
        token = tree.tokens[position]
        label = join_label(token.pos, token.function, names[token.coindex])
        return f"({_escape(label)} {position}={_escape(token.form)})"

    def label(node: Node) -> str:
        return _escape(join_label(node.category, node.function, names[node.coindex]))

    comment = one_line(dict(tree.meta).get("comment", ""))
    return syntax.draw(children(tree), label, leaf, root, None) + (f"\t{comment}\n" if comment else "\n")


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    return (_line(tree, syntax.root_label(header, "ROOT")) for tree in trees)


FORMAT = Format(
    "discbracket",
    "discbracket",
    (".discbracket", ".dbr"),
    recognises,
    read,
    write,
    revise=Brackets.revise,
    join=end_to_end,
)

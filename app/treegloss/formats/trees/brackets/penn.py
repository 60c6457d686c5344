"""Penn Treebank brackets, with function tags, traces and co-indices, in any layout."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from treegloss.formats.base import (
    MAX_SENTENCE_TOKENS,
    Format,
    Header,
    Located,
    Malformed,
    end_to_end,
    excerpt,
    unspaced,
)
from treegloss.formats.io.source import Source
from treegloss.formats.trees.brackets import syntax
from treegloss.formats.verbatim.brackets import Brackets
from treegloss.trees.labels import (
    EMPTY_ELEMENT,
    index_suffix,
    is_empty_element,
    join_label,
    numbered_indices,
    split_index,
    split_label,
)
from treegloss.trees.shape import COMMENT, children
from treegloss.trees.tree import Gap, Node, Token, Tree

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}
_ESCAPES |= {"\\/": "/", "\\*": "*"}
_ESCAPED = re.compile("|".join(map(re.escape, _ESCAPES)))


def escape(text: str) -> str:
    return unspaced(text).replace("(", "-LRB-").replace(")", "-RRB-")


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: _ESCAPES[match[0]], text) if "-" in text or "\\" in text else text


def read_label(label: str) -> tuple[str, str, str]:
    """Category, function and co-index. ``-LRB-`` is a tag in its own right, but ``$-LRB-`` is ``$(``."""
    if "RB-" in label:
        label = label[0] + label[1:].replace("-LRB-", "(").replace("-RRB-", ")")
    return split_label(label)


def no_word(label: str, offset: int) -> Malformed:
    return Malformed(offset, f"The bracket {excerpt(f'({label})')} has no word. Write it as (TAG word).")


def _has_bracketed_words(head: str) -> bool:
    """Whether words stand in brackets of their own, as in ``(PRP (we))``. One alone is a forgotten word."""
    alone = len(re.findall(r"\([^\s()]++\s*+\([^\s()]++\)\s*+\)", head))
    return alone > 1 and 5 * alone > len(re.findall(r"\([^()]++\)", head))


def _unbracketed(found: list[syntax.Bracket]) -> list[syntax.Bracket]:
    """The brackets of such a tree, with each word that is an only child moved into its tag's."""
    sisters = Counter(parent for _, _, parent, _ in found)
    plain: list[syntax.Bracket] = []
    numbers = {0: 0}
    for number, (label, content, parent, offset) in enumerate(found, 1):
        word = " ".join(f"{label} {content}".split())
        if content is None or not parent:
            plain.append((label, content, numbers[parent], offset))
        elif word[:1] == "*" and is_empty_element(word):
            plain.append((EMPTY_ELEMENT, word, numbers[parent], offset))
        elif sisters[parent] == 1:
            tag, _, above, start = plain.pop()
            plain.append((tag, word, above, start))
        else:
            plain.append(("", word, numbers[parent], offset))
        numbers[number] = len(plain)
    return plain


def read(source: Source) -> Located:
    may_be_bracketed = _has_bracketed_words(source.head)
    for found, _, meta in syntax.scan(source):
        # A tree that has been edited stands among the others in the usual way.
        is_bracketed = may_be_bracketed and any(content == "" for _, content, _, _ in found)
        found = _unbracketed(found) if is_bracketed else found
        root = syntax.wrapper(found)
        tokens: list[Token] = []
        nodes, gaps = [], []
        for id, (label, content, parent, offset) in enumerate(syntax.below_root(found), 1):
            category, function, index = read_label(label)
            parent -= root
            if content is None:
                nodes.append(Node(id, category, function, parent, index))
            elif not content:
                raise no_word(label, offset)
            elif label == COMMENT:
                gaps.append(Gap(id, len(tokens), unescape(content), label, "", parent))
            elif label == EMPTY_ELEMENT:
                form, index = split_index(unescape(content))
                gaps.append(Gap(id, len(tokens), form, label, "", parent, index))
            elif not is_bracketed and len(words := content.split(maxsplit=MAX_SENTENCE_TOKENS)) > 1:
                source.warn(offset, "A bracket with several words was read as a phrase of untagged words.")
                nodes.append(Node(id, category, function, parent, index))
                tokens += (Token(unescape(word), parent=id) for word in words)
            else:
                tokens.append(Token(unescape(content), category, function, parent, "", "", index))
        yield found[0][3], Tree(tuple(tokens), tuple(nodes), tuple(gaps), meta=meta)


def draw(tree: Tree, word: Callable[[Token, str], str], root: str | None = "") -> str:
    """The tree in brackets. ``word`` writes a token, given the name of its co-index."""
    names = numbered_indices(tree)

    def leaf(child: int | Gap) -> str:
        if isinstance(child, int):
            return word(tree.tokens[child], names[tree.tokens[child].coindex])
        text = escape(child.form or "*") + index_suffix(names[child.coindex])
        if child.pos == COMMENT:
            return f"({COMMENT} {text})"
        if child.pos in ("", EMPTY_ELEMENT) and not child.function:
            return f"({EMPTY_ELEMENT} {text})"
        return f"({escape(join_label(child.pos, child.function))} ({EMPTY_ELEMENT} {text}))"

    def label(node: Node) -> str:
        return escape(join_label(node.category, node.function, names[node.coindex]))

    return syntax.draw(children(tree), label, leaf, root, "  ")


def _word(token: Token, index: str) -> str:
    form = {"{": "-LCB-", "}": "-RCB-"}.get(token.form) or escape(token.form)
    return f"({escape(join_label(token.pos, token.function, index))} {form})"


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    root = syntax.root_label(header, "")
    for tree in trees:
        yield syntax.comments(dict(tree.meta).get(syntax.ABOVE, "")) + draw(tree, _word, root) + "\n\n"
    yield syntax.ending(header)


FORMAT = Format(
    "penn",
    "Penn brackets",
    (".mrg", ".ptb", ".penn"),
    lambda source: syntax.has_brackets(source.head),
    read,
    write,
    holds_crossings=False,
    revise=Brackets.revise,
    join=end_to_end,
)

"""The bracket syntax that the Penn, CorpusSearch and discbracket formats share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from treegloss.formats.base import MAX_SENTENCE_PARTS, STYLE, Header, Malformed, excerpt
from treegloss.formats.io.source import Source
from treegloss.trees.labels import WRAPPERS
from treegloss.trees.shape import COMMENT, Child
from treegloss.trees.tree import MAX_DEPTH, ROOT, Attributes, Gap, Node, Token

FAMILY = "brackets"
ABOVE = "lines above"
"""The name in a tree's metadata of the comments that stood before it."""

Bracket = tuple[str, str | None, int, int]
"""Label, text (``None`` if it holds brackets), the number of its parent, and its offset.

The brackets of a tree are numbered from 1 in the order in which they open, and 0 is the parent of the
outermost. Text that stands among brackets counts as a bracket with no label.
"""

PIECE = re.compile(r"\(\s*+([^\s()]*+)\s*+(?:((?:\s*+[^\s()]++)*+)\s*+\))?|(\))|([^\s()]++)")
ESCAPING = re.compile(PIECE.pattern.replace(r"[^\s()]", r"(?:\\[()]|[^\s()])"))
"""The same for a file that writes a parenthesis in a word after a backslash."""
_OUTSIDE = re.compile(r"\s*+(?:(/~?\*(?s:.*?)\*~?/|(?:[#%;<*]|//).*)|([^()\s].*))?")
_OPENING = re.compile(
    r"^[ \t]*+\([^\s()]*+\s*+(?:\(\s*+)?\([^\s()]++\s"
    r"|\A\s*+\(\s*+[^\s()]*+\s*+\(\s*+[^\s()]++\s*+\("
    r"|\A\s*+\([A-Z]++ [^()\n]++\([A-Z]",
    re.MULTILINE,
)


def has_brackets(head: str) -> bool:
    """Whether a text has trees, and is not prose in which a line starts with an aside."""
    if not _OPENING.search(head):
        return False
    is_labelled = re.search(r"\([A-Z]++[^\s()a-z]*+\s*+\([A-Z]++[^\s()a-z]*+\s", head)
    return bool(is_labelled) or head.count("(") > 2 * len(re.findall(r"(?m)^\w", head))


def scan_tree(text: str, start: int, piece: re.Pattern[str] = PIECE) -> tuple[list[Bracket], int]:
    """The brackets of the tree that opens at ``start``, and the offset of its end."""
    found: list[Bracket] = []
    above: list[int] = []
    parent = 0
    for match in piece.finditer(text, start):
        label, content, closing, word = match.groups()
        if closing:
            parent = above.pop()
        elif word:
            found.append(("", word, parent, match.start()))
        elif content is not None:
            found.append((label, content, parent, match.start()))
        else:
            if parent and not label:
                if text[match.start() - 1] == "\n":
                    break
                raise Malformed(match.start(), "A bracket has no label. Add one, or remove the bracket.")
            found.append((label, None, parent, match.start()))
            above.append(parent)
            parent = len(found)
            if len(above) > MAX_DEPTH + 1:
                raise Malformed(start, f"The tree is more than {MAX_DEPTH} levels deep, or lacks “)”.")
        if not parent:
            return found, match.end()
        if len(found) > MAX_SENTENCE_PARTS:
            cause = f"The tree that starts here lacks a “)”, or has over {MAX_SENTENCE_PARTS:,} brackets."
            raise Malformed(start, cause)
    culprit = _unclosed(text, found)
    raise Malformed(culprit[3], f"The bracket {excerpt('(' + culprit[0])} is never closed. Add a “)”.")


def _unclosed(text: str, found: list[Bracket]) -> Bracket:
    """The bracket likeliest to lack its end: the first to hold a bare word, or a line indented no deeper."""

    def column(offset: int) -> int:
        return offset - text.rfind("\n", max(offset - 2000, 0), offset)

    for label, _, parent, offset in found[1:]:
        holder = found[parent - 1]
        if not label or column(offset) <= column(holder[3]):
            return holder
    return found[0]


class ScannedTree(NamedTuple):
    brackets: list[Bracket]
    tail: str
    meta: Attributes
    """The comments above the tree, if any."""


def _has_only_comments(found: list[Bracket]) -> bool:
    leaves = (label for label, content, _, _ in found if content is not None)
    return all(label in (COMMENT, "ID") for label in leaves) and any(b[0] == COMMENT for b in found)


def _is_version(found: list[Bracket]) -> bool:
    """Whether an entry is the header by which Annotald says how a file is written."""
    return [label for label, _, _, _ in found[:2]] == ["", "VERSION"] and found[1][1] is None


def is_empty(found: list[Bracket]) -> bool:
    """Whether an entry is what parsers write where they fail, such as ``(ROOT)`` or ``(())``."""
    return all(label in WRAPPERS and not content for label, content, _, _ in found)


def has_escapes(text: str) -> bool:
    """Whether the brackets balance without those after a backslash. In ``(SYM \\)`` that is the word."""
    opening, closing = text.count("\\("), text.count("\\)")
    return bool(opening or closing) and text.count("(") - opening == text.count(")") - closing


def _unescaped(bracket: Bracket) -> Bracket:
    label, content, parent, offset = bracket
    return label, content and content.replace("\\(", "-LRB-").replace("\\)", "-RRB-"), parent, offset


def scan(source: Source, tail: re.Pattern[str] | None = None, usual: str = "") -> Iterator[ScannedTree]:
    """Every tree of a file, in any layout, with the text that ``tail`` captures directly after it.

    Comments go with the next tree, as do ``VERSION`` and entries that have only ``CODE``. The last go in
    the header, and so does the label of the root unless it is the ``usual`` one.
    """
    text, at, is_first = source.text, 0, True
    above: list[str] = []
    piece = ESCAPING if not tail and has_escapes(text) else PIECE
    while (outside := _OUTSIDE.match(text, at)) and (at := outside.end()) <= len(text):
        if stray := outside[2]:
            if stray.startswith(("/*", "/~*")):
                raise Malformed(at, "The comment that starts here is never closed.")
            if stray.count("(") != stray.count(")") or stray.count("(") > 1:
                raise Malformed(at, f"{excerpt(stray)} stands outside the brackets of a tree. Remove it.")
            source.warn(at, "Text outside the brackets of a tree was left out.")
        elif outside[1]:
            above += filter(None, map(str.strip, outside[1].split("\n")))
        elif at == len(text):
            break
        elif text[at] == ")":
            raise Malformed(at, "There is one “)” too many, here or earlier in this tree. Remove it.")
        else:
            start = at
            tree, at = scan_tree(text, at, piece)
            tree = tree if piece is PIECE else list(map(_unescaped, tree))
            if is_comment := _has_only_comments(tree):
                source.warn(start, "An entry that has only CODE is kept as a comment, not as a sentence.")
            if is_comment or _is_version(tree):
                above.append(" ".join(text[start:at].split()))
                continue
            if is_first and not is_empty(tree):
                root = tree[0][0] if wrapper(tree) else None
                source.header.update({STYLE: {"root": root}} if root != usual else {})
                is_first = False
            after = tail.match(text, at) if tail else None
            at = after.end() if after else at
            yield ScannedTree(
                tree, after[1].strip() if after else "", ((ABOVE, "\n".join(above)),) * bool(above)
            )
            above = above if is_empty(tree) else []
    if above:
        source.header[FAMILY] = {"end": "\n".join(above)}


def comments(text: str) -> str:
    """The text as it is written between trees, if ``scan`` would take all of it for comments."""
    if text:
        with suppress(Malformed):
            source = Source(text, "")
            if not any(scan(source)) and source.header == {FAMILY: {"end": text}}:
                return text.replace("\n(", "\n\n(") + "\n\n"
    return ""


def ending(header: Header) -> str:
    return comments(header.get(FAMILY, {}).get("end", ""))


def root_label(header: Header, usual: str) -> str | None:
    """The root's label, as in the original file. None if its trees had no bracket for the root."""
    root = header.get(STYLE, {}).get("root", usual)
    return root if root is None or (root and root in WRAPPERS) else usual


def wrapper(brackets: Sequence[Bracket]) -> int:
    """1 if the outermost bracket stands for the implicit root, and otherwise 0."""
    return int(brackets[0][0] in WRAPPERS and brackets[0][1] is None)


def below_root(brackets: list[Bracket]) -> list[Bracket]:
    """The brackets that are nodes or leaves."""
    return [] if is_empty(brackets) else brackets[wrapper(brackets) :]


def in_order(placed: Sequence[tuple[int, Token, int]]) -> tuple[Token, ...]:
    """Tokens by their stated positions, from (position, token, offset). Positions run from 0 or from 1."""
    ordered = sorted(placed, key=lambda item: (item[0], item[2]))
    first = min(ordered[0][0], 1) if ordered else 0
    for expected, (position, _, offset) in enumerate(ordered, first):
        if position != expected:
            fault = (
                f"Two words have number {position}"
                if position < expected
                else f"No word has number {expected}"
            )
            raise Malformed(offset, f"{fault}. Number the words in order, each number once.")
    return tuple(token for _, token, _ in ordered)


def draw(
    below: dict[int, list[Child]],
    label: Callable[[Node], str],
    leaf: Callable[[int | Gap], str],
    root: str | None,
    indent: str | None,
) -> str:
    """A tree in brackets: on one line or, with ``indent``, with a line for each phrase."""

    def bracket(name: str, id: int, margin: str) -> str:
        nested = indent is not None and any(isinstance(child, Node) for child in below[id])
        inner = margin + (indent or "")
        parts = [bracket(label(c), c.id, inner) if isinstance(c, Node) else leaf(c) for c in below[id]]
        space = f"\n{inner}" if nested else " "
        return f"({name}{space if name else ' '}{space.join(parts)})"

    top, *others = below[ROOT]
    if root is None and not others and isinstance(top, Node) and label(top) not in WRAPPERS:
        return bracket(label(top), top.id, "")
    return bracket("ROOT" if root is None else root, ROOT, "")

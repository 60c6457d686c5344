r"""One tree as brackets that a person can edit.

    (ROOT (S (NP-SBJ@1 (PRP she)) (VP (VBD left) (NP (-NONE-@1 [*T*])))))

A label is a category, then ``-function`` and ``@index`` if it has them. A gap has its form in square
brackets. Where branches cross, every leaf has a number: ``3=word`` is the third token, and ``3=[]`` a gap
before it (``3.1=[]``, ``3.2=[]`` for several). A backslash makes the next character plain. Lemmas,
morphology, secondary edges and further attributes are not shown.

Pasted Penn brackets are understood too: an index as in ``NP-1`` or ``NP=2``, and an empty element as in
``(NP *T*-1)``, ``(C 0)`` or ``(-NONE- *)``. A word or label that only looks like those gets a backslash.
"""

import re

from treegloss.formats.base import MAX_SENTENCE_TOKENS, Malformed
from treegloss.formats.trees.brackets import syntax
from treegloss.trees.labels import EMPTY_ELEMENT, MISSING, is_empty_element, split_index
from treegloss.trees.shape import COMMENT, children, crosses
from treegloss.trees.tree import ROOT, Gap, InvalidTree, Node, Token, Tree

_CHARACTER = r"(?:[^\s()\\]|\\.)"
_PIECE = re.compile(
    rf"\(\s*+({_CHARACTER}*+)\s*+(?:({_CHARACTER}*+)\s*+\))?|(\))|({_CHARACTER}++|\\)", re.DOTALL
)
_LABEL = re.compile(
    r"(?P<category>--|-[A-Z]+-|(?:[^-@\\]|\\.)*+)(?:-(?P<function>(?:[^@\\]|\\.)*+))?(?:@(?P<index>.*))?",
    re.DOTALL,
)
_LEAF = re.compile(
    r"(?:(?P<number>[0-9]{1,9})(?:\.(?P<rank>[0-9]{1,9}))?=(?=.))?(?:\[(?P<gap>.*)\]|(?P<word>.+))", re.DOTALL
)


def _escape(text: str, also: str = "(?!)") -> str:
    return re.sub(rf"[\s()\\]|{also}", r"\\\g<0>", text)


def _unescape(text: str | None) -> str:
    return re.sub(r"\\(.)", r"\1", text or "", flags=re.DOTALL)


def _label(category: str, function: str, index: str) -> str:
    text = category if re.fullmatch("-[A-Z]+-", category) else _escape(category, "[-@]") or MISSING
    text += f"-{_escape(function, '@')}" if function else ""
    if index:
        return f"{text}@{_escape(index)}"
    return f"{text[:-1]}\\{text[-1]}" if split_index(text)[1] else text


def _is_empty(tag: str, leaf: str) -> bool:
    """Whether a leaf without square brackets is an empty element of the Penn corpora."""
    return leaf[0] != "\\" and (tag in (EMPTY_ELEMENT, COMMENT) or is_empty_element(leaf))


def to_text(tree: Tree) -> str:
    numbered = crosses(tree)

    def leaf(child: int | Gap) -> str:
        if isinstance(child, int):
            part: Token | Gap = tree.tokens[child]
            number, text = str(child + 1), _escape(part.form, r"^\[(?=.*\]$)|^(?=[0-9.]+=.).")
            text = "\\" * _is_empty(part.pos, text) + text
        else:
            together = [gap for gap in tree.gaps if gap.position == child.position]
            rank = f".{together.index(child) + 1}" if len(together) > 1 else ""
            part, number, text = child, f"{child.position + 1}{rank}", f"[{_escape(child.form)}]"
        return f"({_label(part.pos, part.function, part.coindex)} {f'{number}=' if numbered else ''}{text})"

    return syntax.draw(
        children(tree), lambda n: _label(n.category, n.function, n.coindex), leaf, "ROOT", "  "
    )


def from_text(text: str) -> Tree:
    """The inverse of ``to_text``, with new ids. Raises ``Malformed``, whose ``offset`` marks the fault."""
    start = len(text) - len(text.lstrip())
    if not text.startswith("(", start):
        raise Malformed(start, "A tree starts with “(”.")
    found, end = syntax.scan_tree(text, start, _PIECE)
    if rest := text[end:].lstrip():
        raise Malformed(len(text) - len(rest), "The tree has ended before this. Remove a “)”, or add a “(”.")
    root = syntax.wrapper(found)
    placed: list[tuple[int, Token, int]] = []
    nodes, gaps = [], []
    places: dict[int, tuple[int, int]] = {}
    numbered = None
    for id, (name, content, parent, offset) in enumerate(found[root:], root + 1):
        label, index = _LABEL.fullmatch(name), ""
        if label and label["index"] is None and not (penn := split_index(name))[0].endswith("\\"):
            label, index = _LABEL.fullmatch(penn[0]), penn[1]
        if not label:
            raise Malformed(
                offset, "Write a label as category, category-function or category-function@index."
            )
        category = "" if label["category"] == MISSING else _unescape(label["category"])
        function, index = _unescape(label["function"]), index or _unescape(label["index"])
        parent = ROOT if parent == root else parent
        if content is None:
            nodes.append(Node(id, category, function, parent, index))
            continue
        leaf = _LEAF.fullmatch(content)
        if not name or not leaf:
            raise Malformed(
                offset, "Write each word with its tag, as in (N word), and a space in it as “\\ ”."
            )
        numbered = bool(leaf["number"]) if numbered is None else numbered
        if numbered != bool(leaf["number"]):
            raise Malformed(offset, "Number every word and gap, as in (N 1=word), or none.")
        position = int(leaf["number"] or len(placed))
        form = _unescape(leaf["word"] or leaf["gap"])
        if leaf["word"] and not _is_empty(category, leaf["word"]):
            placed.append((position, Token(form, category, function, parent, coindex=index), offset))
            continue
        if leaf["word"] and category not in (EMPTY_ELEMENT, COMMENT):
            nodes.append(Node(id, category, function, parent, index))
            id, category, function, parent, index = len(found) + id, EMPTY_ELEMENT, "", id, ""
        if leaf["word"] and category == EMPTY_ELEMENT and not index:
            form, index = split_index(form)
        gaps.append(Gap(id, position, form, category, function, parent, index))
        places[id] = position, int(leaf["rank"] or 0)
    if len(placed) > MAX_SENTENCE_TOKENS:
        raise Malformed(start, f"A sentence can have at most {MAX_SENTENCE_TOKENS:,} tokens.")
    first = min((position for position, _, _ in placed), default=0)
    gaps = sorted(
        (gap._replace(position=gap.position - first) for gap in gaps), key=lambda gap: places[gap.id]
    )
    try:
        return Tree(syntax.in_order(placed), tuple(nodes), tuple(gaps)).check()
    except InvalidTree as error:
        raise Malformed(start, str(error)) from error

"""Labels that hold category, function and co-index in one string, such as ``NP-SBJ-1``.

The index of a gapped clause keeps its sign: ``NP=2`` has the co-index ``=2``, and ``NP-1=2`` has ``1=2``.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count

from treegloss.trees.tree import Gap, SecondaryEdge, Token, Tree

MISSING = "--"
EMPTY_ELEMENT = "-NONE-"
WRAPPERS = frozenset({"", "ROOT", "VROOT", "TOP"})
"""Labels that stand for the implicit root, on the outermost bracket only."""

NUMERIC_INDEX = re.compile(r"[0-9]*(?:=[0-9]+)?")
_INDEX = re.compile(r"(?<=.)(?:-([0-9]{1,9}))?(=[0-9]{1,9})?$")
_CATEGORY = re.compile(r"(--|-[A-Z]+-|.[^-]*)(?:-(.+))?", re.DOTALL)


def split_index(text: str) -> tuple[str, str]:
    """A label or form, and the co-index at its end.

    >>> split_index("*T*-1")
    ('*T*', '1')
    """
    match = _INDEX.search(text)
    return (text[: match.start()], (match[1] or "") + (match[2] or "")) if match else (text, "")


@lru_cache(maxsize=2**14)
def split_label(label: str) -> tuple[str, str, str]:
    """A label's category, function and co-index.

    >>> split_label("NP-SBJ-1"), split_label("DP-Det-Head"), split_label("-NONE-")
    (('NP', 'SBJ', '1'), ('DP', 'Det-Head', ''), ('-NONE-', '', ''))
    """
    rest, index = split_index(label)
    match = _CATEGORY.fullmatch(rest)
    category, function = (match[1], match[2] or "") if match else (rest, "")
    return "" if category == MISSING else category, function, index


def is_empty_element(leaf: str) -> bool:
    """Whether the Penn historical corpora take a leaf for one, such as ``*T*-1`` or ``0``."""
    return leaf[0] == "*" or bool(re.fullmatch(r"0(-[1-9][0-9]*)?", leaf))


def index_suffix(index: str) -> str:
    return index if not index or index[0] == "=" else f"-{index}"


def join_label(category: str, function: str = "", index: str = "") -> str:
    return (category or MISSING) + (f"-{function}" if function else "") + index_suffix(index)


def coindices(tree: Tree) -> list[str]:
    """The co-index of every part that has one."""
    return [part.coindex for parts in (tree.nodes, tree.tokens, tree.gaps) for part in parts if part.coindex]


def renamed_indices(tree: Tree, allowed: re.Pattern[str], supply: Iterator[str]) -> dict[str, str]:
    """A name for each co-index: its own if the format allows it, and otherwise an unused one."""
    used = dict.fromkeys(coindices(tree))
    free = (name for name in supply if name not in used)
    return {"": ""} | {index: index if allowed.fullmatch(index) else next(free) for index in used}


def unused_numbers(tree: Tree) -> Iterator[str]:
    used = set(coindices(tree))
    return (name for name in map(str, count(1)) if name not in used)


def numbered_indices(tree: Tree) -> dict[str, str]:
    return renamed_indices(tree, NUMERIC_INDEX, map(str, count(1)))


def with_token_gaps(tree: Tree, is_gap: Callable[[Token], bool]) -> Tree:
    """Turn into gaps the empty elements of a file that lists them among the words."""
    if not any(map(is_gap, tree.tokens)):
        return tree
    tokens: list[Token] = []
    gaps: list[Gap] = []
    refs = {}
    first = max((node.id for node in tree.nodes), default=0) + 1
    for position, token in enumerate(tree.tokens):
        if is_gap(token):
            form, index = split_index(token.form)
            id = first + len(gaps)
            if token.coindex:
                form, index = token.form, token.coindex
            gaps.append(
                Gap(id, len(tokens), form, token.pos, token.function, token.parent, index, token.extra)
            )
            refs[f"t{position}"] = f"g{id}"
        else:
            refs[f"t{position}"] = f"t{len(tokens)}"
            tokens.append(token)
    edges = (SecondaryEdge(refs.get(a, a), refs.get(b, b), function) for a, b, function in tree.secondary)
    return tree._replace(tokens=tuple(tokens), gaps=tuple(gaps), secondary=tuple(edges))


def with_gaps_as_tokens(tree: Tree) -> Tree:
    """The inverse of ``with_token_gaps``, for a tree without secondary edges."""
    tokens = list(tree.tokens)
    for gap in reversed(tree.gaps):
        token = Token(
            gap.form or "*", gap.pos, gap.function, gap.parent, coindex=gap.coindex, extra=gap.extra
        )
        tokens.insert(gap.position, token)
    return tree._replace(tokens=tuple(tokens), gaps=())

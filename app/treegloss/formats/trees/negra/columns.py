"""The values in a line of NEGRA export format, for its reader and its writer."""

import re
from functools import lru_cache

from treegloss.formats.base import one_line
from treegloss.trees.labels import EMPTY_ELEMENT, MISSING
from treegloss.trees.tree import Attributes, Token

FAMILY = "export"
SHIFT = 499
"""What is added to a node's id, so that node 1 is written #500."""
SUPPLEMENT = "%% treegloss "
REMARK = "remark"
"""The name in a tree's metadata of a comment that has a line of its own."""
HEADER_FIELDS = ("editor", "date", "origin")
_RESERVED = re.compile(r"\\*(?:--|-NONE-|#[0-9]{3,}|(?i:#(?:[BE]O[ST]|FORMAT)).*)")


@lru_cache(maxsize=2**14)
def escape(text: str) -> str:
    text = re.sub(r"%(?=\\*%)", r"%\\", one_line(text))
    return f"\\{text}" if _RESERVED.fullmatch(text) else text or MISSING


def unescape(text: str) -> str:
    if "\\" in text:
        return re.sub(
            r"%\\(?=\\*%)", "%", text[1:] if text[0] == "\\" and _RESERVED.fullmatch(text) else text
        )
    return text


def value_of(text: str) -> str:
    return "" if text == MISSING else unescape(text)


def opening(line: str) -> tuple[str, Attributes]:
    """The id and metadata on a ``#BOS`` line. An id that is no number stands in its comment, as ``id=…``."""
    fields, _, comment = line.partition("%%")
    id, *rest = fields.split()[1:] or [""]
    if own := re.match(r" id=(\S+)(?: %%|$)", comment):
        id, comment = own[1], comment[own.end() :]
    meta = list(zip(HEADER_FIELDS, rest, strict=False))
    return id, tuple([*meta, ("comment", comment.strip())] if comment.strip() else meta)


def is_gap(token: Token) -> bool:
    return token.pos == EMPTY_ELEMENT or (token.form, token.pos) == ("_.", "GAP")

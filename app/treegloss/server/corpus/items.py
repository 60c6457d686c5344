"""What every sentence and copy has besides its analysis: its words and its caption."""

import hashlib
from collections.abc import Sequence

from pydantic_core import to_json

from treegloss.errors import UserError
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Json, names
from treegloss.server.platform.answers import Named

MAX_WORDS = 2000


class ItemName(Named):
    words: list[str]


class ItemSummary(ItemName):
    caption: str
    status: str
    flagged: bool


class Replaced(UserError):
    code = "replaced"

    def __init__(self, item: Item) -> None:
        fate = "split, or joined with another one" if item.replaced_by else "removed from its text"
        super().__init__(f"This sentence has been {fate}.")
        self.detail = {"replaced_by": item.replaced_by}


def text_columns(name: str, words: Sequence[str], caption: str = "") -> Json:
    """The columns of an item that follow from its words and its caption."""
    if len(words) > MAX_WORDS:
        raise UserError(f"Sentence {name} has {len(words):,} tokens, and the limit is {MAX_WORDS:,}.")
    text = names.fold(f"{name}\n{' '.join(words)}\n{caption}")
    return {"words": list(words), "caption": caption, "digest": digest(words), "search_text": text}


def digest(words: Sequence[str]) -> str:
    return hashlib.sha256(to_json(list(words))).hexdigest()[:32]

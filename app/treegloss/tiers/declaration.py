"""The declaration of a tier. Its values stand in the analyses, as pairs of a name and a text."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Holder = Literal["sentence", "word", "morpheme", "node"]
"""The kind of part in which a value is stored. An empty element counts as a word."""
Level = Literal["text", "sentence", "word", "morpheme", "node"]
"""What a tier says something about. Each sentence of a text holds the text's values."""


class Tier(NamedTuple):
    level: Level
    name: str
    """Its name in analyses, files and patterns."""
    title: str
    """Its name on the screen."""
    language: str = ""
    values: tuple[str, ...] = ()
    """The values to choose from, if it has a list."""
    is_shown: bool = False
    """Whether the editor shows it to somebody who has not chosen otherwise."""
    is_repeated: bool = False
    """Whether one part can have several values."""
    is_metadata: bool = False
    """Of a glossed sentence: whether it is written as metadata, and not as a line."""
    follows: Literal["", "form", "gloss"] = ""
    """What its value depends on. It is suggested from that, and is stale once that has changed."""

    @property
    def holder(self) -> Holder:
        return "sentence" if self.level == "text" else self.level

    @property
    def key(self) -> tuple[Holder, str]:
        """What tells it from a project's other tiers."""
        return self.holder, self.name

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Tier":
        return cls(**{**data, "values": tuple(data.get("values", ()))})

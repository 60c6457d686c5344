"""The declaration of a tier. Its values stand in the analyses, as pairs of a name and a text."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple
from unicodedata import category, normalize

from treegloss.errors import UserError

MAX_TIERS = 300
MAX_NAME, MAX_TITLE = 150, 80
MAX_VALUES, MAX_VALUE = 500, 200
"""Of a list of values, and of each one in it."""
LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{1,8}){0,6}")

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

    @property
    def id(self) -> str:
        """Its key as one text, such as ``word:subt``."""
        return f"{self.holder}:{self.name}"

    def checked(self) -> "Tier":
        """The declaration that a person has typed, tidied. Raises ``UserError`` if it is unusable."""
        title, language, *listed = (" ".join(t.split()) for t in (self.title, self.language, *self.values))
        values = tuple(dict.fromkeys(normalize("NFC", value) for value in listed if value))
        if any(map(has_controls, (title, *values))):
            raise UserError("A tier's title and values cannot contain control characters.")
        if not 0 < len(title) <= MAX_TITLE:
            raise UserError(f"Give the tier a title of up to {MAX_TITLE} characters.")
        if language and not LANGUAGE.fullmatch(language):
            raise UserError(f"“{language[:40]}” is no language code. Write one such as en, rus or pt-BR.")
        if len(values) > MAX_VALUES or any(len(value) > MAX_VALUE for value in values):
            raise UserError(f"A list can have at most {MAX_VALUES} values of up to {MAX_VALUE} characters.")
        if self.follows and self.holder not in ("word", "morpheme"):
            raise UserError(f"Only a tier of words or of morphemes can follow the {self.follows}.")
        return self._replace(title=title, language=language, values=values)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Tier":
        return cls(**{**data, "values": tuple(data.get("values", ()))})


def has_controls(text: str) -> bool:
    return any(category(character) in ("Cc", "Cs") for character in text)

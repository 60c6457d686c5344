"""Names that people choose for accounts, projects and documents."""

import unicodedata

from treegloss.errors import UserError

MAX_NAME = 80


def fold(text: str) -> str:
    """The form in which texts are compared, whatever their case and Unicode composition."""
    return unicodedata.normalize("NFKC", text).casefold()


def key(name: str) -> str:
    return fold(" ".join(name.split()))


def checked(name: str, limit: int = MAX_NAME) -> str:
    name = " ".join(name.split())
    if not name:
        raise UserError("Give a name.")
    if len(name) > limit:
        raise UserError(f"A name can have at most {limit} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UserError("A name cannot contain control characters.")
    return name

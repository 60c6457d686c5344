"""A language's own alphabetical order."""

import re
from unicodedata import category, combining, normalize

from treegloss.errors import UserError
from treegloss.glosses.spelling import nfc, straightened

MAX_LETTERS, MAX_LETTER = 500, 8
LONGEST = 60
"""So many letters of a form decide its place."""


def _plain(text: str) -> str:
    return normalize("NFD", straightened(text).lower())


class Alphabet:
    """Letters in order, with spaces or commas between. Those that sort as one are joined by a slash.

    A letter that is not listed sorts as it would without its accents, or else after all that are.

    >>> sorted(["cha", "cu", "Ána", "ab", "da"], key=Alphabet("a b c ch d n u").key)
    ['ab', 'Ána', 'cu', 'cha', 'da']
    """

    def __init__(self, text: str = "") -> None:
        groups = [
            [letter for letter in group.split("/") if letter] for group in re.split(r"[\s,]+", nfc(text))
        ]
        self.letters = [group[0] for group in groups if group]
        self._ranks: dict[str, int] = {}
        for rank, group in enumerate(filter(None, groups), 1):
            for letter in group:
                if len(letter) > MAX_LETTER or rank > MAX_LETTERS:
                    raise UserError(
                        f"An alphabet can have {MAX_LETTERS} letters of up to {MAX_LETTER} characters. "
                        "Put a space between letters."
                    )
                if self._ranks.setdefault(_plain(letter), rank) != rank:
                    raise UserError(f"“{letter}” is in the alphabet twice. Capitals need not be listed.")
        longest_first = sorted(self._ranks, key=len, reverse=True)
        self._letter = re.compile("|".join([*map(re.escape, longest_first), "."]), re.DOTALL)

    def _spelled(self, form: str) -> list[str]:
        """Its letters. Accents, marks and spaces that are not listed are passed over."""
        return [
            letter
            for letter in self._letter.findall(_plain(form[: 4 * LONGEST]))
            if letter in self._ranks or not (combining(letter) or category(letter)[0] in "PZC")
        ]

    def key(self, form: str) -> bytes:
        """Bytes that sort as the forms do. They begin with three for each letter."""
        ranks = (self._ranks.get(one) or MAX_LETTERS + ord(one) for one in self._spelled(form)[:LONGEST])
        return (
            b"".join(rank.to_bytes(3, "big") for rank in ranks) + bytes(3) + _plain(form)[:LONGEST].encode()
        )

    def initial(self, key: bytes) -> str:
        """The letter with which a key begins."""
        rank = int.from_bytes(key[:3], "big")
        return chr(rank - MAX_LETTERS) if rank > MAX_LETTERS else self.letters[rank - 1] if rank else ""

"""Words as the pieces that a model knows."""

from collections.abc import Sequence
from pathlib import Path

TOKENIZER = "tokenizer.json"
_PIECES_A_WORD = 12
_LETTERS_A_WORD = 200


class Pieces:
    """A model's tokenizer. ``opening`` and ``closing`` are the marks that stand round a sentence."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        marked = self._tokenizer.encode("").ids
        if len(marked) != 2:
            raise ValueError("Its tokenizer does not mark the beginning and the end of a sentence.")
        self.opening, self.closing = marked
        unknown = (self._tokenizer.token_to_id(name) for name in ("<unk>", "[UNK]"))
        self._unknown = next((id for id in unknown if id is not None), self.closing)

    def __len__(self) -> int:
        return self._tokenizer.get_vocab_size()

    def split(self, word: str) -> list[int]:
        """At least one piece, and not too many. A word that is spelt like a mark, as ``<s>``, is no mark."""
        found = self._tokenizer.encode(
            f" {word[:_LETTERS_A_WORD]}", add_special_tokens=False, encode_special_tokens=True
        )
        marks = self.opening, self.closing
        return [self._unknown if id in marks else id for id in found.ids[:_PIECES_A_WORD]] or [self._unknown]

    def windows(self, words: Sequence[str], positions: int) -> list[list[list[int]]]:
        """The pieces of each word, in as many runs as a model with so many positions needs."""
        windows: list[list[list[int]]] = []
        room = 0
        for pieces in (self.split(word)[: positions - 2] for word in words):
            if len(pieces) > room:
                windows.append([])
                room = positions - 2
            windows[-1].append(pieces)
            room -= len(pieces)
        return windows

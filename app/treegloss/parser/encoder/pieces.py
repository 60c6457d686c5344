"""Words as the pieces that a model knows."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from treegloss.parser.encoder.sources import Source

TOKENIZER, VOCABULARY, TOKENIZER_CONFIG = "tokenizer.json", "vocab.txt", "tokenizer_config.json"
_PIECES_A_WORD = 12
_LETTERS_A_WORD = 200


def save_tokenizer(source: Source, folder: Path) -> None:
    """Copy a model's tokenizer or, for a BERT that has only its vocabulary, make it."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    if found := source.find(TOKENIZER):
        shutil.copyfile(found, folder / TOKENIZER)
        return
    config = json.loads(found.read_bytes()) if (found := source.find(TOKENIZER_CONFIG)) else {}
    is_bert = config.get("tokenizer_class") in (None, "BertTokenizer", "BertTokenizerFast")
    if not (vocabulary := is_bert and source.find(VOCABULARY)):
        raise ValueError(f"It has no file {TOKENIZER}.")
    ids = {piece: id for id, piece in enumerate(vocabulary.read_text("utf-8").rstrip("\n").split("\n"))}
    if not {"[CLS]", "[SEP]"} <= ids.keys():
        raise ValueError(f"Its {VOCABULARY} lacks [CLS] or [SEP].")
    tokenizer = Tokenizer(models.WordPiece(ids))
    tokenizer.normalizer = normalizers.BertNormalizer(
        lowercase=config.get("do_lower_case", True), strip_accents=config.get("strip_accents")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        [{"ids": [ids["[CLS]"]]}, {"seq": "A"}, {"ids": [ids["[SEP]"]]}]
    )
    tokenizer.save(folder / TOKENIZER)


class Pieces:
    """A model's tokenizer. ``marks`` are the pieces that stand before and after a sentence."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self.marks = list(self._tokenizer.encode("").ids)
        if len(self.marks) != 2:
            raise ValueError("Its tokenizer does not mark the beginning and the end of a sentence.")
        unknown = (self._tokenizer.token_to_id(name) for name in ("<unk>", "[UNK]"))
        self._unknown = next((id for id in unknown if id is not None), self.marks[1])

    def __len__(self) -> int:
        return self._tokenizer.get_vocab_size()

    def split(self, word: str) -> list[int]:
        """At least one piece, and not too many. A word that is spelt like a mark, as ``<s>``, is no mark."""
        text = f" {word[:_LETTERS_A_WORD]}".encode(errors="replace").decode()
        ids = self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
        return [self._unknown if id in self.marks else id for id in ids[:_PIECES_A_WORD]] or [self._unknown]


def windows(words: Sequence[str], split: Callable[[str], list[int]], room: int) -> list[list[list[int]]]:
    """The pieces of each word, in runs that fit a model with room for so many."""
    found: list[list[list[int]]] = []
    left = 0
    for pieces in (split(word)[:room] for word in words):
        if len(pieces) > left:
            found.append([])
            left = room
        found[-1].append(pieces)
        left -= len(pieces)
    return found

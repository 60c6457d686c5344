"""What the models see of a word: hashes of its form, its affixes and its shape."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter
from struct import Struct
from zlib import crc32

import numpy as np

from treegloss.numerics.kernels import Array

WORD, SHAPE, SUFFIX, PREFIX, FEATURES = 0, 1, 2, 7, 11
"""Columns of a described word. There are five suffixes and four prefixes, the shortest first."""

_AFFIXES = itemgetter(*(slice(-size, None) for size in range(1, 6)), *map(slice, range(1, 5)))
_ROW = Struct(f"8s{FEATURES - 1}q")


def describe(words: Sequence[str]) -> Array:
    """One row of hashes for each word."""
    return np.frombuffer(bytearray().join(map(_describe, words)), np.int64).reshape(-1, FEATURES)


@lru_cache(maxsize=1 << 16)
def _describe(word: str) -> bytes:
    word = unicodedata.normalize("NFC", word)
    lower = word.lower()
    shape = "".join(map(itemgetter(0), groupby(map(unicodedata.category, word))))[:8]
    parts = enumerate((shape, *_AFFIXES(lower)), 1)
    hashes = [crc32(part.encode("utf-8", "replace")) << 4 | column for column, part in parts]
    return _ROW.pack(blake2b(lower.encode("utf-8", "replace"), digest_size=8).digest(), *hashes)


@lru_cache(maxsize=1 << 16)
def looks_like_punctuation(word: str) -> bool:
    """Whether a word is all marks. Accents count, because treebanks write quotation marks with them."""
    return all(unicodedata.category(letter)[0] == "P" or letter in "`´" for letter in word)

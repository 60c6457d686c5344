"""The tiers of a sentence that are inputs to the parser, and the vectors in which a network reads them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.grammar.words import looks_like_punctuation
from treegloss.trees.constraints import TokenLock
from treegloss.trees.tree import Token, Tree

NO_HEAD = -1
ARCS, TAGS, GLOSSES = "arcs", "tags", "glosses"
"""The kinds of input. Tags count as a kind only where there are no arcs."""

COLUMNS = 512
"""The length of a token's vector."""

UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_PIECE = re.compile(r"[^-=~<>.:;\\\s]+")


class GivenWord(NamedTuple):
    """One token's values. Each field but the head has the name of its tier."""

    head: int = NO_HEAD  # a position
    deprel: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    gloss: str = ""
    morphemes: str = ""


INPUT_TIERS = GivenWord._fields


class Given(NamedTuple):
    """The inputs of a sentence besides its words. The heads have no cycle."""

    words: tuple[GivenWord, ...]
    kinds: frozenset[str]

    def tagged(self, tokens: Iterable[tuple[int, Token | TokenLock]]) -> "Given":
        """The same with the universal tags of these tokens, which a CoNLL-U sentence has as its own."""
        if ARCS not in self.kinds or any(word.upos for word in self.words):
            return self
        words = list(self.words)
        for position, token in tokens:
            if token.pos in UNIVERSAL_TAGS:
                words[position] = words[position]._replace(upos=token.pos, feats=token.morph or "")
        return self._replace(words=tuple(words))

    def untagged(self) -> "Given":
        return self._replace(words=tuple(word._replace(upos="", feats="") for word in self.words))


def given_tiers(tree: Tree) -> Given | None:
    """What a sentence or a tree brings for the parser, if anything. No part of its analysis is read.

    A kind of input counts if at least half of the words have it.
    """
    if not any(token.extra for token in tree.tokens):
        return None
    rows = [dict(token.extra) for token in tree.tokens]
    wordy = [
        row for row, form in zip(rows, tree.words, strict=True) if not looks_like_punctuation(form)
    ] or rows
    numbers = {str(position + 1): position for position in range(len(rows))} | {"0": NO_HEAD}

    def is_usual(has: Iterable[object]) -> bool:
        return 2 * sum(map(bool, has)) >= len(wordy)

    names: list[str] = []
    kinds = set()
    if is_usual(row.get("head") in numbers for row in wordy):
        kinds, names = {ARCS}, ["deprel", "upos", "xpos", "feats"]
    elif is_usual(row.get("upos") for row in wordy):
        kinds, names = {TAGS}, ["upos", "xpos", "feats"]
    if is_usual(row.get("gloss") for row in wordy):
        kinds, names = kinds | {GLOSSES}, [*names, "gloss", "morphemes"]
    if not kinds:
        return None
    stated = [numbers.get(row.get("head", "")) if ARCS in kinds else NO_HEAD for row in rows]
    words = (
        GivenWord(head, **{name: unicodedata.normalize("NFC", row.get(name, "")) for name in names})
        for head, row in zip(_forest(stated), rows, strict=True)
    )
    return Given(tuple(words), frozenset(kinds))


def tagged_tiers(tree: Tree) -> Given | None:
    """The same with a tree's own tags, which came with its arcs if most are universal. Not for testing.

    Another tag set may share a few names with that one, and to learn from those would be to learn the answer.
    """
    given = given_tiers(tree)
    if given and 2 * sum(token.pos in UNIVERSAL_TAGS for token in tree.tokens) > len(tree.tokens):
        return given.tagged(enumerate(tree.tokens))
    return given


def _forest(stated: list[int | None]) -> list[int]:
    """Heads without a cycle. A lone word with no head goes under the lowest word over its neighbours."""
    heads = [NO_HEAD] * len(stated)

    def line(position: int) -> list[int]:
        found = [position]
        while heads[found[-1]] != NO_HEAD:
            found.append(heads[found[-1]])
        return found

    for position, head in enumerate(stated):
        if head is not None and head != NO_HEAD and position not in line(head):
            heads[position] = head
    governing = set(heads)
    placed = [position for position, head in enumerate(stated) if head is not None or position in governing]
    for position in sorted(set(range(len(stated))) - set(placed)):
        after = int(np.searchsorted(placed, position))
        if 0 < after < len(placed):
            others = set(line(placed[after]))
            heads[position] = next((above for above in line(placed[after - 1]) if above in others), NO_HEAD)
        else:
            heads[position] = line(placed[max(after - 1, 0)])[-1]
    return heads


@lru_cache(maxsize=64)
def vectors(given: Given, kinds: frozenset[str]) -> Array:
    """A row for each token, in which each of its features of these kinds sets two columns."""
    found = np.zeros((len(given.words), COLUMNS), np.float16)
    readers = {ARCS: (_of_tags, _of_arcs), TAGS: (_of_tags,), GLOSSES: (_of_glosses,)}
    for read in (read for kind in kinds for read in readers[kind]):
        for position, feature in read(given.words):
            code = crc32(feature.encode(errors="replace"))
            found[position, code % COLUMNS] = found[position, (code >> 16) % COLUMNS] = 1
    return found


Features = Iterator[tuple[int, str]]


def _of_tags(words: tuple[GivenWord, ...]) -> Features:
    for position, word in enumerate(words):
        yield position, f"upos {word.upos}"
        yield position, f"xpos {word.xpos}"
        yield from ((position, f"feature {pair}") for pair in word.feats.split("|") if pair)


def _of_arcs(words: tuple[GivenWord, ...]) -> Features:
    """A word's relation and head, its dependents' relations, and the subtrees that it begins or ends."""
    firsts, lasts = list(range(len(words))), list(range(len(words)))
    for position, word in enumerate(words):
        above = word.head if word.deprel != "punct" else NO_HEAD
        while above != NO_HEAD:
            firsts[above], lasts[above] = min(firsts[above], position), max(lasts[above], position)
            above = words[above].head
    for position, word in enumerate(words):
        relation = word.deprel.partition(":")[0]
        yield from ((position, f"relation {name}") for name in (word.deprel, relation))
        yield firsts[position], f"begins {relation}"
        yield lasts[position], f"ends {relation}"
        if word.head != NO_HEAD:
            side = "left" if word.head < position else "right"
            yield position, f"head {words[word.head].upos}"
            yield position, f"head {side} {min(abs(word.head - position).bit_length(), 4)}"
            yield word.head, f"governs {relation}"


def _of_glosses(words: tuple[GivenWord, ...]) -> Features:
    """The pieces of a gloss, which of them is last, and the morphemes."""
    for position, word in enumerate(words):
        pieces = _PIECE.findall(word.gloss)
        yield from ((position, f"gloss {piece}") for piece in pieces)
        yield position, f"last gloss {pieces[-1] if pieces and not pieces[-1].islower() else len(pieces) > 0}"
        if len(morphemes := _PIECE.findall(word.morphemes.lower())) > 1:
            yield from ((position, f"morpheme {morpheme}") for morpheme in morphemes)

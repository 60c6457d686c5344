"""What surrounds a morpheme beyond its word: the morphemes near it, and its word's place in the translation.

An affix is seldom in the translation, but what stands around its stem there tells much: "they came" suggests
a plural, and "after coming," a converb.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from treegloss.glosser import kernels
from treegloss.glosser.contexts import COLUMNS, COUNTERPART, FORM, LABEL
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.scorer import Bags, hashes
from treegloss.glosser.translations import Translation, parts
from treegloss.numerics.kernels import Array

_BAG = 80  # words of the translation and forms of the sentence
_MORPHEMES = np.array([*range(-10, 0), *range(1, 11)])
_WORDS = np.array([*range(-5, 0), *range(1, 5)])
"""The offsets of the morphemes that count as near, and of such words of the translation."""
_ALIGNED = 0.2  # the least strength with which a word has a counterpart in the translation


def counterparts(table: Array, translation: Translation, glosses: Sequence[str], sizes: Array) -> Array:
    """For words with these numbers of glosses, the position of each in the translation, or -1.

    A gloss goes with a word that is spelled like it, or that the counts in ``table`` have met with it.
    Of equals, the one at the same part of the sentence wins.
    """
    words = hashes(translation.words)
    strengths = kernels.associations(table, hashes([g if parts(g) else "" for g in glosses]), words)
    for row, (strength, at) in zip(strengths, map(translation.match, glosses), strict=True):
        if strength > 0.5:
            np.maximum(row, 0.7 * strength * (words == words[at]), out=row)
    strengths = np.maximum.reduceat(strengths, sizes.cumsum() - sizes)
    here, there = ((np.arange(size) + 0.5) / size for size in strengths.shape)
    strengths *= 1 - 0.6 * abs(here[:, None] - there)
    return np.where(strengths.max(axis=1) > _ALIGNED, strengths.argmax(axis=1), -1)


def _setting(translation: Translation, at: int) -> list[str]:
    """The attributes from COUNTERPART on, for a word of the translation."""
    if at < 0:
        return [""] * (COLUMNS - COUNTERPART)
    words, marks = [*translation.words, "$", "^", "^"], translation.marks
    first = next((n + 1 for n in range(at - 1, -1, -1) if marks[n]), 0)
    last = next((n for n in range(at, len(marks)) if marks[n]), len(marks) - 1)
    near = [words[at], words[at][-2:], words[at - 1], words[at + 1], words[at - 2], f"{marks[at]} "]
    return [*near, words[first], f"{marks[last]} {last == len(marks) - 1}", words[last + 1]]


def surround(example: TrainingExample, glosses: Sequence[str], table: Array, attributes: Array) -> Bags:
    """Fill the attributes from COUNTERPART on, and return each morpheme's bag, given the likely glosses.

    Adding a small number to a hash makes another feature of it, such as the same form on the other side.
    """
    translation, size = example.translation, len(glosses)
    sizes = np.array([len(token.glosses) for token in example.tokens if token.segmentation])
    word = np.arange(len(sizes)).repeat(sizes)
    whole = hashes([*translation.positions, *(f" {form}" for form in dict.fromkeys(example.forms))][:_BAG])
    features = [np.broadcast_to(whole, (size, len(whole)))]
    values = [np.full(features[0].shape, 1.5 / sqrt(4 + len(whole)))]

    near = np.arange(size)[:, None] + _MORPHEMES
    inside, near = (near >= 0) & (near < size), near % size
    distance = word[near] - word[:, None]
    features += [
        attributes[near, FORM] + np.sign(distance) + 2,
        attributes[near, LABEL] + np.sign(distance) + 5,
    ]
    values += [inside * 0.6 * 0.75 ** np.maximum(abs(distance) - 1, 0)] * 2

    if words := translation.words:
        places = counterparts(table, translation, glosses, sizes)
        settings = hashes([text for at in places.tolist() for text in _setting(translation, at)])
        attributes[:, COUNTERPART:] = settings.reshape(len(sizes), -1)[word]
        near = places[word, None] + _WORDS
        inside = (near >= 0) & (near < len(words)) & (places[word, None] >= 0)
        features.append(hashes(words)[near % len(words)] + np.sign(_WORDS) + 8)
        values.append(inside * 0.85 ** (abs(_WORDS) - 1))
    return Bags.from_rows(np.hstack(features), np.hstack(values))

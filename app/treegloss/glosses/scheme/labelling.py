"""What is labelled: glosses and tags, or one of the two simpler tasks of Baldridge and Palmer (2009)."""

from typing import NamedTuple

from treegloss.glosses.notation import labels, unescaped
from treegloss.glosses.sentence import LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import core


class Labelling(NamedTuple):
    tiers: dict[LabelTier, str]
    """The tiers that are labelled, with their titles. The first is the main one."""
    segmenting: bool = True
    converts: bool = False
    """Whether ``fitted`` changes a glossed sentence."""

    @property
    def main(self) -> LabelTier:
        return next(iter(self.tiers))


LABELLINGS = {
    "both": Labelling({"gloss": "Gloss", "pos": "POS"}),
    "gloss": Labelling({"gloss": "Gloss"}),
    "pos": Labelling({"pos": "POS"}, segmenting=False, converts=True),
    "combined": Labelling({"gloss": "Label"}, converts=True),
}


def whole(word: Word, guessed: bool = False) -> Word:
    """A word that has no morphemes yet, as one morpheme."""
    if word.morphemes or word.punctuation:
        return word
    return word._replace(morphemes=(Morpheme(core(word.form)),), guessed=guessed)


def _tagged(word: Word) -> Word:
    if word.punctuation:
        return word
    tags = [m.pos for m in word.morphemes if m.pos]
    tag = word.pos or (unescaped(labels(word, "pos")) if len(tags) > 1 else "".join(tags))
    return Word(word.form, (Morpheme(core(word.form), pos=tag),), extra=word.extra)


def _combined(word: Word) -> Word:
    morphemes = (m._replace(gloss=m.gloss if m.gloss.isupper() else m.pos, pos="") for m in word.morphemes)
    return word._replace(morphemes=tuple(morphemes))


def fitted(sentence: Sentence, labelling: str) -> Sentence:
    """A sentence's confirmed values, as the labelling has them.

    With ``pos``, each word is one morpheme with a tag. With ``combined``, a morpheme's gloss stays if it is
    in capitals, and gives way to its tag otherwise. A sentence without tags has such labels already.
    """
    sentence = sentence.confirmed()
    if labelling == "pos":
        return sentence._replace(words=tuple(map(_tagged, sentence.words)))
    if labelling == "combined" and any(m.pos for m in sentence.morphemes()):
        return sentence._replace(words=tuple(map(_combined, sentence.words)))
    return sentence

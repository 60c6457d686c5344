r"""The tiers of words and morphemes as lines with one item a word, for formats that have nothing finer.

A line is named ``w_NAME`` or ``m_NAME``, as in Toolbox. In an item, ``-`` stands between morphemes, ``|``
between several values and ``***`` for none. A backslash makes any of them a letter, and ``\s`` is a space.
"""

import re
from collections.abc import Sequence

from treegloss.formats.glosses.interlinear.fields import Value, kept, shown
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import Attributes, Sentence, Word
from treegloss.tiers.cells import values_in
from treegloss.tiers.naming import WORD_GLOSS

OF_WORDS, OF_MORPHEMES = "w_", "m_"
_WORD_GLOSS = f"{OF_WORDS}gloss"
_SPACE = re.compile(r"\s")


def _split(text: str, mark: str) -> list[str]:
    pieces = [""]
    for letter in re.findall(r"\\.|.", text, re.DOTALL):
        if letter == mark:
            pieces.append("")
        else:
            pieces[-1] += letter
    return pieces


def _cell(pairs: Attributes, name: str, marks: str = "") -> str:
    escaped = (re.sub(rf"[\\|{marks}]|^(?=\*\*\*$)", r"\\\g<0>", text) for text in values_in(pairs, name))
    return "|".join(filter(None, escaped)) or MISSING


def item(value: str) -> str:
    """A word's one value, as it stands in a line."""
    return _SPACE.sub(r"\\s", _cell((("", value),), ""))


def _pairs(name: str, cell: str) -> Attributes:
    texts = _split(cell, "|") if cell != MISSING else ()
    return tuple((name, re.sub(r"\\(.)", lambda m: m[1].replace("s", " "), text)) for text in texts if text)


def morpheme_items(word: Word) -> dict[str, str]:
    """A word's item on each tier that its morphemes have."""
    names = dict.fromkeys(name for m in word.morphemes for name, value in shown(m.extra) if value)
    return {name: "-".join(_cell(m.extra, name, "-") for m in word.morphemes) for name in names}


def with_morpheme_item(word: Word, name: str, item: str) -> Word | None:
    """None if the item has more or fewer pieces than the word has morphemes."""
    cells = _split(item, "-") if item != MISSING else [MISSING] * len(word.morphemes)
    if len(cells) != len(word.morphemes):
        return None
    filled = zip(word.morphemes, cells, strict=True)
    return word._replace(morphemes=tuple(m._replace(extra=m.extra + _pairs(name, c)) for m, c in filled))


def _items(word: Word) -> dict[str, str]:
    names = dict.fromkeys(name for name, value in shown(word.extra) if value)
    own = {_WORD_GLOSS if name == WORD_GLOSS else OF_WORDS + name: _cell(word.extra, name) for name in names}
    return own | {OF_MORPHEMES + name: item for name, item in morpheme_items(word).items()}


def lines(sentence: Sentence) -> list[Value]:
    """
    >>> lines(Sentence((Word("ev", extra=(("es", "la casa"),)), Word("."))))
    [(Slot(role='keep', key='w_es'), 'la\\\\scasa ***')]
    """
    items = [_items(word) for word in sentence.words]
    names = dict.fromkeys(name for own in items for name in own)
    return kept(
        tuple((name, " ".join(_SPACE.sub(r"\\s", own.get(name, MISSING)) for own in items)) for name in names)
    )


def _with_line(words: Sequence[Word], key: str, line: str) -> list[Word] | None:
    kind, name, items = key[:2], WORD_GLOSS if key == _WORD_GLOSS else key[2:], line.split()
    if kind not in (OF_WORDS, OF_MORPHEMES) or name[:1] in ("", "_") or len(items) != len(words):
        return None
    pairs = zip(words, items, strict=True)
    if kind == OF_WORDS:
        return [word._replace(extra=word.extra + _pairs(name, item)) for word, item in pairs]
    found = [new for word, item in pairs if (new := with_morpheme_item(word, name, item))]
    return found if len(found) == len(words) else None


def spread(sentence: Sentence) -> Sentence:
    """The inverse of ``lines``. A line that does not match the words stays whole, so that nothing shifts."""
    words, rest = list(sentence.words), []
    for key, line in sentence.tiers:
        if filled := _with_line(words, key, line):
            words = filled
        else:
            rest.append((key, line))
    return sentence._replace(words=tuple(words), tiers=tuple(rest))

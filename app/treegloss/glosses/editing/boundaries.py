"""Splitting a glossed sentence in two, and joining two into one. Every word keeps its analysis."""

from treegloss.errors import UserError
from treegloss.glosses.sentence import Sentence, Word
from treegloss.tiers.cells import Attributes
from treegloss.tiers.regrouping import cut_value, in_a_row, joined_id, joined_values, regrouped


def split(sentence: Sentence, position: int) -> tuple[Sentence, Sentence]:
    """The two halves, of which word ``position`` opens the second.

    A line that spells out the sentence is cut with it. Other lines, translations and notes stay with the
    first half, and both have the metadata.

    >>> [half.line for half in split(Sentence.plain(["a", ",", "b"])._replace(text="a, b"), 2)]
    ['a,', 'b']
    """
    if not 0 < position < len(sentence.words):
        raise UserError("A sentence can only be split between two of its words.")
    _check_aligned(sentence)
    forms, extras, halves = sentence.forms, [word.extra for word in sentence.words], []
    for side, places in enumerate((range(position), range(position, len(forms)))):
        words = _with_extras(
            [sentence.words[at] for at in places], regrouped(extras, [[at] for at in places])
        )
        text, lines, meta = (
            tuple(
                (name, (cut_value(name, value, forms, position) or (value, value * is_shared))[side])
                for name, value in pairs
            )
            for pairs, is_shared in (
                ([("text", sentence.text)], False),
                (sentence.tiers, False),
                (sentence.meta, True),
            )
        )
        half = (Sentence() if side else sentence)._replace(words=words, meta=meta)
        half = half._replace(
            id=sentence.id and f"{sentence.id}.{side + 1}", tiers=tuple(p for p in lines if p[1])
        )
        halves.append(_with_text(half, text[0][1]))
    return halves[0], halves[1]


def join(first: Sentence, second: Sentence) -> Sentence:
    """The words of both, and their translations run together."""
    for one in (first, second):
        _check_aligned(one)
    extras = in_a_row(*([word.extra for word in one.words] for one in (first, second)))
    joined = Sentence(
        _with_extras([*first.words, *second.words], extras),
        joined_values(first.translations, second.translations, repeats=True),
        tuple(dict.fromkeys(first.notes + second.notes)),
        joined_id(first.id, second.id),
        tiers=joined_values(first.tiers, second.tiers),
        meta=joined_values(first.meta, second.meta),
    )
    return _with_text(joined, f"{first.line} {second.line}".strip())


def _with_extras(words: list[Word], extras: list[Attributes]) -> tuple[Word, ...]:
    return tuple(word._replace(extra=own) for word, own in zip(words, extras, strict=True))


def _with_text(sentence: Sentence, text: str) -> Sentence:
    return sentence._replace(text=text * (text != " ".join(sentence.forms)))


def _check_aligned(sentence: Sentence) -> None:
    if sentence.unaligned:
        raise UserError(
            "A line of glosses or tags does not match the words. Put that right in the editor first."
        )

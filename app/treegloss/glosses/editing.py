"""The edits of a sentence that move analyses between its words."""

from collections import defaultdict, deque
from collections.abc import Sequence

from treegloss.errors import UserError
from treegloss.glosses.labelling import whole
from treegloss.glosses.notation import MISSING, parse, surface, with_labels
from treegloss.glosses.sentence import Sentence, Tier, Word
from treegloss.glosses.spelling import core, uncapitalised


def _labelled(word: Word, tier: Tier, text: str) -> Word:
    """A word that is not segmented yet is one morpheme, if its label is one."""
    word = whole(word) if text != MISSING and len(parse(text)) == 1 else word
    word = word._replace(morphemes=tuple(m.labelled(tier, "") for m in word.morphemes))
    word = word._replace(gloss="") if tier == "gloss" else word._replace(pos="")
    return with_labels(word, text, tier)


def align(sentence: Sentence, tier: Tier, line: str) -> Sentence:
    """Spread a line over the words, in place of the unaligned one. It may leave out the punctuation."""
    items, words = line.split(), list(sentence.words)
    places = [at for at, word in enumerate(words) if len(items) == len(words) or not word.punctuation]
    if len(items) != len(places):
        raise UserError(
            f"The line needs one item for each of the {len(places)} words, but has {len(items)}. "
            "Write *** for a missing one."
        )
    for at, item in zip(places, items, strict=True):
        words[at] = _labelled(words[at], tier, item)
    return sentence._replace(
        words=tuple(words), unaligned=tuple(u for u in sentence.unaligned if u[0] != tier)
    )


def _key(form: str) -> str:
    return uncapitalised(core(form))


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    """The length of their common start."""
    shorter = min(len(old), len(new))
    return next((n for n in range(shorter) if old[n] != new[n]), shorter)


def paired(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each new text that is an old one, that one's place: the same start and end, then the rest in order.

    >>> paired("abab", "abcb")
    {0: 0, 1: 1, 3: 3}
    """
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    sources = {n: n for n in range(start)} | {len(new) - n: len(old) - n for n in range(end, 0, -1)}
    spare: dict[str, deque[int]] = defaultdict(deque)
    for source in range(start, len(old) - end):
        spare[old[source]].append(source)
    for target in range(start, len(new) - end):
        if spare[new[target]]:
            sources[target] = spare[new[target]].popleft()
    return sources


def _carried(old: tuple[Word, ...], forms: list[str]) -> list[Word]:
    """Words with these forms. Each keeps the analysis of the old word that it is, in place or moved."""
    keys = list(map(_key, forms))
    sources = paired([_key(word.form) for word in old], keys)
    # A word whose spelling is corrected to what its morphemes say is the same word, too.
    spare = {_key(surface(old[n].morphemes)): n for n in set(range(len(old))) - set(sources.values())}
    for target, key in enumerate(keys):
        if target not in sources and key in spare:
            sources[target] = spare.pop(key)
    return [
        old[sources[n]]._replace(form=form) if n in sources else Word.plain(form)
        for n, form in enumerate(forms)
    ]


def transcribe(sentence: Sentence, text: str) -> Sentence:
    """A new text line."""
    return sentence._replace(words=tuple(_carried(sentence.words, text.split())), text="")


def respell(sentence: Sentence, position: int, text: str) -> Sentence:
    """Other words, or none, in the place of one."""
    if not 0 <= position < len(sentence.words):
        raise UserError(f"The sentence has no word {position + 1}.")
    words = list(sentence.words)
    words[position : position + 1] = _carried((words[position],), text.split())
    return sentence._replace(words=tuple(words), text="")

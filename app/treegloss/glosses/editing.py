"""The edits of a sentence that move analyses between its words."""

from collections import defaultdict, deque
from difflib import SequenceMatcher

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


def _carried(old: tuple[Word, ...], forms: list[str]) -> list[Word]:
    """Words with these forms. Each keeps the analysis of the old word that it is, in place or moved."""
    words = list(map(Word.plain, forms))
    keys, new_keys = [_key(word.form) for word in old], list(map(_key, forms))
    sources: dict[int, int] = {}
    for source, target, size in SequenceMatcher(None, keys, new_keys, autojunk=False).get_matching_blocks():
        sources.update({target + n: source + n for n in range(size)})
    spare: dict[str, deque[int]] = defaultdict(deque)
    for source in sorted(set(range(len(old))) - set(sources.values())):
        spare[keys[source]].append(source)
        # A word whose spelling is corrected to what its morphemes say is the same word, too.
        spare[_key(surface(old[source].confirmed().morphemes))].append(source)
    for target, key in enumerate(new_keys):
        if target not in sources and spare[key]:
            sources[target] = spare[key].popleft()
    for target, source in sources.items():
        words[target] = old[source]._replace(form=forms[target])
    return words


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

"""What FLEx expects of a text that did not come from it: a title, writing systems, and punctuation apart."""

from treegloss.formats.glosses.flextext import items
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.glosses.notation import surface
from treegloss.glosses.sentence import Sentence, Word
from treegloss.glosses.spelling import core, nfc


def titled(sentence: Sentence, title: str, like: Sentence | None) -> Sentence:
    """The sentence with a title, in the writing systems of ``like``, unless it says otherwise itself."""
    if hidden(sentence.meta, items.TEXT_KEY):
        return sentence
    meta = (*sentence.meta, *[("title", title)] * (not hidden(sentence.meta, "title")))
    if like and not hidden(meta, "language") and (memory := items.recalled(like.meta, items.TEXT_KEY)):
        systems = {name: memory[0].get(name, items.UNKNOWN) for name in ("#vernacular", "#analysis")}
        entry = {"type": "title", "lang": systems["#analysis"], "=": "keep:title"}
        meta = (*meta, (items.TEXT_KEY, items.memo([systems, entry])))
    return sentence._replace(meta=meta)


def _apart(word: Word) -> list[Word]:
    before, _, after = nfc(word.form).partition(core(word.form))
    spelt = surface(word.morphemes)
    before, after = before * (not spelt.startswith(before)), after * (not spelt.endswith(after))
    bare = word._replace(form=word.form.removeprefix(before).removesuffix(after))
    return [one for one in (Word.plain(before), bare, Word.plain(after)) if one.form]


def punctuation_apart(sentence: Sentence) -> Sentence:
    """The same line with marks as words, unless a morpheme has them. FLEx would list “slept.” as a word.

    >>> punctuation_apart(Sentence.plain(["«k'aq'!»", "?"])).forms
    ('«', "k'aq'", '!»', '?')
    """
    words = tuple(part for word in sentence.words for part in _apart(word))
    return sentence if words == sentence.words else sentence._replace(words=words, text=sentence.line)

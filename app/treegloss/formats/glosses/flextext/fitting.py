"""What FLEx expects of a text that did not come from it: a title, writing systems, and punctuation apart."""

from treegloss.formats.glosses.flextext import items
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.glosses.notation import surface
from treegloss.glosses.sentence import Attributes, Sentence, Word
from treegloss.glosses.spelling import core, nfc
from treegloss.tiers.languages import Languages, is_named


def writing_systems(meta: Attributes) -> dict[str, str]:
    """Those of the text of a sentence with these metadata, if it came from FLEx."""
    memory = items.recalled(meta, items.TEXT_KEY)
    return {name: memory[0].get(name, items.UNKNOWN) for name in ("#vernacular", "#analysis") if memory}


def named_languages(meta: Attributes) -> Languages:
    """The language of a sentence with these metadata, and the main one of its glosses, if its file told."""
    systems = {"#vernacular": hidden(meta, "language") or ""} | writing_systems(meta)
    vernacular, analysis = (
        code * is_named(code) for code in (systems["#vernacular"], systems.get("#analysis", ""))
    )
    return Languages(vernacular, (analysis,) * bool(analysis))


def with_languages(systems: dict[str, str], languages: Languages) -> dict[str, str]:
    """The writing systems, with a project's languages where it names them."""
    named = {"#vernacular": languages.vernacular, "#analysis": languages.gloss}
    named["#translation"] = languages.translation
    return systems | {name: code for name, code in named.items() if code}


def by_role(systems: dict[str, str]) -> dict[str, str]:
    """The languages of a text's forms and glosses, as far as these writing systems name them."""
    roles = {"text": "#vernacular", "words": "#vernacular", "morphemes": "#vernacular", "gloss": "#analysis"}
    named = {role: systems.get(name, items.UNKNOWN) for role, name in roles.items()}
    return {role: code for role, code in named.items() if code != items.UNKNOWN}


def titled(sentence: Sentence, title: str, systems: dict[str, str]) -> Sentence:
    """The sentence with a title, in these writing systems, unless it says otherwise itself."""
    if hidden(sentence.meta, items.TEXT_KEY):
        return sentence
    meta = (*sentence.meta, *[("title", title)] * (not hidden(sentence.meta, "title")))
    if systems:
        if own := named_languages(meta).vernacular:
            systems = systems | {"#vernacular": own}
        language = systems.get("#translation") or systems.get("#analysis", items.UNKNOWN)
        entry = {"type": "title", "lang": language, "=": "keep:title"}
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

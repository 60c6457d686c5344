"""Texts and a lexicon that match, so that FLEx imports every gloss. docs/flex.md has its importer's rules."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from unicodedata import normalize

from treegloss.formats.base import GUESSED, STATUS, TIERS, Header
from treegloss.formats.dictionaries import GLOSS_LANGUAGE, OBJECT_LANGUAGE, write_dictionary
from treegloss.formats.glosses.flextext import fitting, items, writing
from treegloss.formats.glosses.flextext.items import Memory
from treegloss.formats.glosses.flextext.matching import Lexicon, Morph
from treegloss.formats.glosses.flextext.words import Analysis, WordGlosses, analysis_of
from treegloss.formats.glosses.interlinear.fields import Slot, Value
from treegloss.formats.io.markup import tag
from treegloss.formats.trees.losses import Loss, listed
from treegloss.glosses import tiers as gloss_tiers
from treegloss.glosses.dictionary import MARKS, LexicalEntry
from treegloss.glosses.sentence import Attributes, Sentence, Word
from treegloss.tiers import naming
from treegloss.tiers.declaration import Holder
from treegloss.tiers.staleness import without_stale

USUAL_LANGUAGE = "en"
"""That of glosses, where nobody has named one. Every FLEx project has it."""
STEPS = """How to bring this download into FLEx

1. Back up your FLEx project: File > Project Management > Back up this Project.

2. First the lexicon. In Lexicon, choose File > Import > LIFT Lexicon, and open the .lift file.
   Where data conflict, choose to import them and overwrite the current data. Otherwise FLEx keeps
   its old glosses, and the morphemes that were reglossed find no sense.

3. Then the texts. In Texts & Words, choose File > Import > FLExText Interlinear, and open each .flextext
   file. Agree to add the writing systems that FLEx asks for. If it offers to merge a text, you can.

4. Look at a glossed sentence in the Analyze tab. If it has no morphemes, install a newer FLEx.

FLEx takes the morphemes of a word only if the word has a gloss of its own. A word that had none has got the
glosses of its morphemes as one, such as house-PL.

These files were tested against a model of the rules in FLEx's source code, and not with FLEx itself.
"""

_MORPH_TYPES = {*MARKS, "stem", "root", "particle", "clitic", "circumfix", "phrase", "discontiguous phrase"}
_OF_TEXTS = ("title", "title-abbreviation", "source", "comment")
_OF_PHRASES = ("lit", "reference-label")
_OF_WORDS = ("txt", "pos")
_TAKEN = {
    "word": (*_OF_WORDS, "gls", naming.WORD_GLOSS),
    "morpheme": ("txt", "cf", "hn", "gls", "msa", "variantTypes", "glsAppend", "glsPrepend"),
}
"""The kinds of tier that FLEx takes from a text, or has in its lexicon."""


class Package:
    """Give it all sentences by ``fitted``, and then ``complete`` it. After that, the files can be written."""

    def __init__(self, systems: dict[str, str]) -> None:
        self.vernacular = _named(systems.get("#vernacular", ""), items.UNLISTED)
        self.language = _named(systems.get("#analysis", ""), USUAL_LANGUAGE)
        self.translation = systems.get("#translation", "")
        self.names_languages = all(_named(systems.get(name, ""), "") for name in ("#vernacular", "#analysis"))
        self._analyses: dict[Analysis, None] = {}
        self._lost: dict[str, tuple[dict[str, None], list[str]]] = {}
        self.word_glosses: dict[Analysis, Attributes] = {}
        self.lexicon = Lexicon((), (), self.language)

    def fitted(self, sentence: Sentence, name: str) -> Sentence:
        """The sentence without what would mislead FLEx. ``name`` is what a loss calls it."""
        current, stale = without_stale(gloss_tiers.TIERED, sentence)
        fitted: Sentence = current.confirmed()
        self._lose("Stale values are left out", [naming.declared(*key).title for key in stale], name)
        cells = gloss_tiers.cells(fitted)
        filled = [(holder, tier) for holder, tier, _, value, _ in cells if value and holder in _TAKEN]
        has_guesses = sentence.has_guesses or any(tier.endswith("-guess") for _, tier in filled)
        self._lose("Guesses are left out, since FLEx imports none", [""] * has_guesses, name)
        foreign = [
            naming.declared(holder, tier).title
            for holder, tier in filled
            if tier.partition("-")[0] not in _TAKEN[holder]
        ]
        self._lose("FLEx has no place for some tiers of words or morphemes", foreign, name)
        self._analyses.update(dict.fromkeys(self._analyses_in(fitted)))
        fitted = self._with_one_translation_each(fitted, name)
        return fitted._replace(meta=tuple(pair for pair in fitted.meta if pair[0] not in (STATUS, GUESSED)))

    def complete(self, entries: Iterable[LexicalEntry], originals: Iterable[Sentence]) -> list[Loss]:
        """Match the words with a lexicon, and tell what is lost. ``originals`` came from FLEx."""
        morphs = dict.fromkeys(morph for analysis in self._analyses for morph in analysis.morphs)
        self.lexicon = Lexicon(entries, morphs, self.language)
        known = dict.fromkeys(one for old in originals for one in self._analyses_in(old.confirmed()))
        glosses = WordGlosses(self.lexicon, known)
        self.word_glosses = {analysis: glosses.chosen(analysis) for analysis in self._analyses}
        losses = [Loss(what, (), tuple(names), listed(some)) for what, (some, names) in self._lost.items()]
        if glosses.numbered:
            what = "A word gloss gets a number where FLEx would take it for another analysis of the word"
            losses.append(Loss(what, (), (), listed(glosses.numbered)))
        return losses

    def lift(self, header: Header) -> bytes:
        """The lexicon. ``header`` is that of the dictionary that the project was given."""
        languages = {OBJECT_LANGUAGE: self.vernacular, GLOSS_LANGUAGE: self.language}
        return write_dictionary(self.lexicon.entries, "lift", header | languages)

    def flextext(self, sentences: Collection[Sentence], header: Header) -> Iterator[str]:
        """A format's writer, for sentences that have been fitted."""
        return writing.write(sentences, header, partial(_Text, self))

    def languages(self, sentence: Sentence) -> tuple[str, str, str]:
        """Those of a sentence's words, of its main glosses, and of a translation that names none."""
        systems = next(iter(items.recalled(sentence.meta, items.TEXT_KEY)), {})
        analysis = _named(systems.get("#analysis", ""), self.language)
        vernacular = _named(systems.get("#vernacular", ""), fitting.named_languages(sentence.meta).vernacular)
        return vernacular or self.vernacular, analysis, self.translation or analysis

    def _with_one_translation_each(self, sentence: Sentence, name: str) -> Sentence:
        """In FLEx, a later translation in the same language would replace the first."""
        usual, first, further = self.languages(sentence)[2], dict[str, tuple[str, str]](), list[str]()
        for language, text in (pair for pair in sentence.translations if pair[1]):
            if first.setdefault(language or usual, (language, text))[1] != text:
                further.append(f"Another translation ({language or usual}): {text}")
        what = "FLEx has one translation in each language, so further ones become notes"
        self._lose(what, [""] * len(further), name)
        return sentence._replace(translations=tuple(first.values()), notes=(*sentence.notes, *further))

    def _analyses_in(self, sentence: Sentence) -> Iterator[Analysis]:
        language = self.languages(sentence)[1]
        return (analysis_of(word, language) for word in sentence.words if not word.punctuation)

    def _lose(self, what: str, examples: list[str], name: str) -> None:
        if examples:
            some, names = self._lost.setdefault(what, ({}, []))
            some.update(dict.fromkeys(filter(None, examples)))
            names.append(name)


def _named(language: str, otherwise: str) -> str:
    return otherwise if language in ("", items.UNKNOWN) else language


class _Text(writing.Text):
    """A text with nothing at which FLEx stops, and with words that lead to their senses."""

    def __init__(
        self, package: Package, first: Sentence, described: tuple[Memory, list[Value]], header: Header
    ) -> None:
        super().__init__(first, described, header)
        self.package = package
        self.vernacular, self.analysis, self.translation = package.languages(first)
        self._translated: set[str] = set()
        own = (one for part in self.rest for one in part.iter("language") if one.get("vernacular") == "true")
        self.languages = dict.fromkeys((self.vernacular, *(one.get("lang", "") for one in own)), True)
        self.rest, self.lists_languages = [part for part in self.rest if part.tag != "languages"], True

    def item(self, entry: dict[str, str], value: str) -> str:
        is_form = entry["type"] in ("txt", "punct", "cf", "hn")
        is_translation = entry.get("=", "").partition(":")[0] == "translation"
        usual = self.vernacular if is_form else self.translation if is_translation else self.analysis
        language = _named(entry.get("lang", ""), usual)
        if is_translation:
            if language in self._translated:
                return ""  # The place of a translation that has gone would empty the one that stays.
            self._translated.update([language] * bool(value))
        self.languages.setdefault(language, is_form)
        return super().item(entry | {"lang": language}, value)

    def items(
        self, level: str, memory: Memory, values: Iterable[Value], inner: str = "", statuses: Attributes = ()
    ) -> list[str]:
        """An item of a type that FLEx does not know can end its import, so it becomes a note or a comment."""
        # What stands in a text that FLEx has not made may be of any type.
        is_foreign = not (self.memory and "guid" in self.memory[0])
        known = _OF_TEXTS if level == "text" else (*items.TYPES[level], *_OF_PHRASES)
        memory = [
            entry
            for entry in memory
            if entry.get("type", known[0]) in known
            or not (is_foreign or entry["type"].startswith((items.META, items.UNALIGNED)))
        ]
        remembered = {entry.get("=") for entry in memory}
        kept, remarks = list[Value](), list[str]()
        for where, value in values:
            is_own = where.role == "keep" and where.key in (_OF_TEXTS if level == "text" else _OF_PHRASES)
            if is_own or where.role not in ("keep", "meta", "unaligned") or ":".join(where) in remembered:
                kept.append((where, value))
            elif value:
                remarks.append(f"{self._title('sentence', where.key)}: {value}")
        if level == "phrase":
            kept += [(Slot("note"), remark) for remark in remarks]
        elif remarks:
            comment = Slot("keep", "comment")
            remarks[:0] = [value for where, value in kept if where == comment]
            kept = [*(one for one in kept if one[0] != comment), (comment, "; ".join(remarks))]
        return super().items(level, memory, kept, inner, statuses)

    def phrase(self, sentence: Sentence) -> str:
        self._translated.clear()
        return super().phrase(sentence)

    def _title(self, holder: Holder, name: str) -> str:
        return (self.header.get(TIERS, {}).get((holder, name)) or naming.declared(holder, name)).title

    def word(self, word: Word) -> str:
        """It has no guid, by which a merge would bring back the word's old analysis."""
        spelling = items.language(word.extra, "words", self.vernacular)
        found = self._items([("punct" if word.punctuation else "txt", spelling, word.form)])
        if not word.punctuation:
            analysis = analysis_of(word, self.analysis)
            found += self._items(("txt", *pair) for pair in items.in_languages(word.extra, "txt-"))
            if analysis.morphs:
                parts = "".join(f"\n      {self._morph(morph, spelling)}" for morph in analysis.morphs)
                found += f"<morphemes>{parts}</morphemes>"
            found += self._items(("gls", *pair) for pair in self.package.word_glosses[analysis])
            tags = [(items.language(word.extra, "pos", self.analysis), word.pos)]
            found += self._items(("pos", *pair) for pair in (*tags, *items.in_languages(word.extra, "pos-")))
        return f"\n    <word>{found}</word>"

    def _morph(self, morph: Morph, spelling: str) -> str:
        match = self.package.lexicon.match(morph)
        spelling = (match.language or self.package.vernacular) if match.headword else spelling
        said = [("txt", spelling, match.form), ("cf", spelling, match.headword)]
        said += [("hn", spelling, str(match.homograph or "")), *(("gls", *pair) for pair in match.glosses)]
        said += [("msa", morph.language, match.pos)]
        # FLEx keeps its lexicon decomposed, and compares a morpheme's items with it as they are.
        found = self._items((kind, language, normalize("NFD", value)) for kind, language, value in said)
        own = [("type", match.morph_type)] * (match.morph_type in _MORPH_TYPES)
        return f"{tag('morph', own, '>')}{found}</morph>"

    def _items(self, said: Iterable[tuple[str, str, str]]) -> str:
        return "".join(self.item({"type": kind, "lang": code}, value) for kind, code, value in said if value)

"""A small model of what FLEx does with a LIFT file and a flextext. It uses nothing of Treegloss.

The rules are those of `BIRDInterlinearImporter.cs`, `LinguaLinksImport.cs` and `LiftMerger.cs` in
sillsdev/FieldWorks, as docs/flex.md lists them. Where the source leaves a choice, the model takes the one
that loses more.
"""

import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from unicodedata import normalize

from lxml import etree

MARKS = {"prefix": "{}-", "suffix": "-{}", "infix": "-{}-", "proclitic": "{}=", "enclitic": "={}"}
MARKS |= {"bound root": "*{}", "bound stem": "*{}"}
OF_TEXTS = {"title", "title-abbreviation", "source", "comment"}
OF_PHRASES = {"txt", "segnum", "gls", "lit", "note", "reference-label"}


class Abort(Exception):
    """FLEx's import has ended with an exception."""


def held(text):
    """FLEx holds all its texts decomposed."""
    return normalize("NFD", text or "")


def texts(parent, path):
    return {one.get("lang"): held("".join(one.find("text").itertext())) for one in parent.iterfind(path)}


@dataclass
class Entry:
    number: int = 0
    forms: list = field(default_factory=list)
    """The lexeme form and then the allomorphs, each with its marks, by language."""
    senses: dict = field(default_factory=dict)


@dataclass
class Analysis:
    glosses: dict
    morphs: list = field(default_factory=list)
    """The form of each, and its sense if it has one."""


@dataclass
class Phrase:
    guid: str | None
    words: list
    """The form of each, and its analysis if it has one."""
    notes: list
    translations: dict
    """The last one in each language."""


def marked_forms(element, path):
    kind = element.xpath("string(trait[@name='morph-type']/@value)")
    pattern = MARKS.get(kind, "{}")
    return {
        code: pattern.format(form.strip(pattern.format(""))) for code, form in texts(element, path).items()
    }


class Flex:
    """A FLEx project, which has a custom field of sentences."""

    def __init__(self):
        self.entries, self.analyses, self.by_guid, self.texts = {}, defaultdict(list), {}, {}
        self.languages = set()

    def import_download(self, data):
        files = zipfile.ZipFile(io.BytesIO(data))
        for ending, take in ((".lift", self.import_lift), (".flextext", self.import_texts)):
            for name in files.namelist():
                if name.endswith(ending):
                    take(files.read(name))
        return self

    def import_lift(self, data):
        """Entries and senses are known by their guids, and what the file says overwrites."""
        for element in etree.fromstring(data).iterfind("entry"):
            entry = self.entries.setdefault(element.get("guid"), Entry())
            entry.number = int(element.get("order", 0))
            variants = (marked_forms(variant, "form") for variant in element.iterfind("variant"))
            entry.forms = [marked_forms(element, "lexical-unit/form"), *variants]
            for sense in element.iterfind("sense"):
                own = entry.senses.setdefault(sense.get("id"), {"glosses": {}})
                own["glosses"] |= texts(sense, "gloss")
                own["tag"] = held(sense.xpath("string(grammatical-info/@value)"))

    def import_texts(self, data):
        """A text with a known guid is merged: each paragraph that is found by a phrase is refilled."""
        for text in etree.fromstring(data).iterfind("interlinear-text"):
            self.languages |= set(text.xpath("languages/language/@lang"))
            unknown = set(text.xpath("item/@type")) - OF_TEXTS
            if unknown := unknown | set(text.xpath(".//phrase/item/@type")) - OF_PHRASES:
                raise Abort(*unknown)
            is_merge = text.get("guid") in self.texts
            paragraphs = self.texts.setdefault(text.get("guid") or len(self.texts), [])
            for paragraph in text.iterfind("paragraphs/paragraph"):
                phrases = [self._phrase(phrase, is_merge) for phrase in paragraph.iterfind("phrases/phrase")]
                guids = {phrase.guid for phrase in phrases} - {None}
                found = (old for old in paragraphs if is_merge and guids & {one.guid for one in old})
                if old := next(found, None):
                    old[:] = phrases
                else:
                    paragraphs.append(phrases)
        return self

    def _phrase(self, element, is_merge):
        words = [self._word(word, is_merge) for word in element.iterfind("words/word")]
        translations = {one.get("lang"): held(one.text) for one in element.iterfind("item[@type='gls']")}
        return Phrase(element.get("guid"), words, element.xpath("item[@type='note']/text()"), translations)

    def _word(self, element, is_merge):
        form = held(element.xpath("string(item[@type='txt' or @type='punct'])"))
        if is_merge and (known := self.by_guid.get(element.get("guid"))):
            return form, known
        approved = "[not(starts-with(@analysisStatus, 'guess'))]"
        glosses = {
            i.get("lang"): held(i.text) for i in element.xpath(f"item[@type='gls']{approved}") if i.text
        }
        morphs = [{i.get("type"): i for i in m} for m in element.xpath(f"morphemes{approved}/morph")]
        is_new, own = form not in self.analyses, self.analyses[form]
        if not glosses and (is_new or not morphs):
            return form, None
        forms = [held(morph["txt"].text) for morph in morphs]
        for old in (*own, *self.analyses.get(form.lower(), ())):
            # Forms are compared only if there are as many, and the morphemes' glosses never are.
            is_alike = len(old.morphs) != len(forms) or [one for one, _ in old.morphs] == forms
            if is_alike and old.glosses and glosses.items() <= old.glosses.items():
                return form, old
        own.append(analysis := Analysis(glosses, [*map(self._morph, morphs)]))
        if element.get("guid"):
            self.by_guid[element.get("guid")] = analysis
        return form, analysis

    def _morph(self, items):
        """Only the last item of each type counts, and nothing decomposes it."""
        form, headword, gloss = items["txt"], items.get("cf"), items.get("gls")
        if headword is None:
            return held(form.text), None
        entries = [e for e in self.entries.values() if e.forms[0].get(headword.get("lang")) == headword.text]
        number = items["hn"].text if "hn" in items else "0"
        entries = [entry for entry in entries if str(entry.number) == number] or entries
        senses = [
            (entry, sense)
            for entry in entries
            for sense in entry.senses.values()
            if gloss is not None and sense["glosses"].get(gloss.get("lang")) == gloss.text
        ]
        tagged = [pair for pair in senses if "msa" in items and pair[1]["tag"] == items["msa"].text]
        entry, sense = next(iter(tagged or senses), (entries[0] if entries else None, None))
        if entry and form.text not in (one.get(form.get("lang")) for one in entry.forms):
            return entry.forms[0][headword.get("lang")], sense
        return held(form.text), sense

    @property
    def phrases(self):
        return [phrase for text in self.texts.values() for paragraph in text for phrase in paragraph]

    def shown(self, language):
        """The morphemes of each word of each phrase, each as its form and its gloss in a language."""

        def morphemes(analysis):
            pairs = (
                (form, sense["glosses"].get(language, "") if sense else "") for form, sense in analysis.morphs
            )
            return [tuple(normalize("NFC", text) for text in pair) for pair in pairs]

        return [[morphemes(one) if one else [] for _, one in phrase.words] for phrase in self.phrases]

"""A lexicon in which FLEx finds the glosses of every morpheme.

FLEx reads no gloss from a text. It looks up the entries with a morpheme's ``cf`` and ``hn``, and takes a
sense that has the last ``gls``. So such a sense must exist, and have the morpheme's other glosses too.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.lift import reading as lift
from treegloss.formats.glosses.interlinear.morphs import edges
from treegloss.formats.io import markup
from treegloss.glosses.dictionary import LexicalEntry, Sense, marked
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.usage import Usage, form_key, is_labelled
from treegloss.glosses.sentence import Attributes
from treegloss.glosses.spelling import nfc

_MISSING = -1


class Morph(NamedTuple):
    """A morpheme of a text."""

    usage: Usage
    language: str
    """That of its main gloss."""

    @property
    def glosses(self) -> dict[str, str]:
        main = {self.language: self.usage.gloss} if self.usage.gloss else {}
        return main | {code: gloss for code, gloss in self.usage.glosses if code not in main}


class Match(NamedTuple):
    """What a text says of a morpheme, so that FLEx finds it."""

    form: str
    """With its affix marks, as the headword is."""
    morph_type: str
    headword: str = ""
    homograph: int = 0
    language: str = ""
    """That of the entry's forms, if its file has named it."""
    glosses: Attributes = ()
    """The last one finds the sense."""
    pos: str = ""
    sense: int | None = None
    """Its number among those of all entries with this headword and homograph number."""

    @property
    def identity(self) -> tuple[str, str, int, int | None]:
        """What FLEx stores of it."""
        return self.form, self.headword, self.homograph, self.sense


class Lexicon:
    """A project's entries, with whatever these morphemes need that they lack. ``language`` is for glosses."""

    def __init__(self, entries: Iterable[LexicalEntry], morphs: Collection[Morph], language: str) -> None:
        self._linker = linking.completed(entries, (m.usage for m in morphs if is_labelled(m.usage)))
        self._entries = self._linker.entries
        for morph in morphs:
            # An entry of no type would be a stem in FLEx, whatever its morphemes are.
            if (id := self._linker.home(morph.usage)) is not None and not self._entries[id].morph_type:
                self._entries[id] = self._entries[id]._replace(morph_type=morph.usage.morph_type)
        self._by_headword: dict[str, list[int]] = defaultdict(list)
        for id, entry in self._entries.items():
            self._entries[id] = fields.in_languages(entry, language)
            self._by_headword[nfc(entry.marked)].append(id)
        homes = {morph: self._place(morph) for morph in morphs}
        self._matches = {morph: self._match(morph, id) for morph, id in homes.items()}

    @property
    def entries(self) -> list[LexicalEntry]:
        return list(self._entries.values())

    def match(self, morph: Morph) -> Match:
        """That of any morpheme. If the lexicon was not made for it, it may lack its entry or its sense."""
        return self._matches.get(morph) or self._match(morph, self._linker.home(morph.usage))

    def _place(self, morph: Morph) -> int | None:
        """The entry in which FLEx will find a morpheme. Senses are only added, so earlier ones stay found."""
        if not (is_labelled(morph.usage) or morph.glosses):
            return None
        id, sense = self._linker.home(morph.usage), Sense(tuple(morph.glosses.items()), morph.usage.pos)
        if id is None:
            id = self._begin(linking.begun(morph.usage)._replace(senses=()))
        if morph.glosses and not self._found(morph, id):
            entry = self._entries[id]
            taken = (pair for other in self._senses(id) for pair in _glosses(other).items())
            if not set(sense.glosses) - set(taken):
                # Each gloss would lead to another sense of this entry.
                id = self._begin(LexicalEntry(entry.headword, morph_type=entry.morph_type))
            self._entries[id] = self._entries[id]._replace(senses=(*self._entries[id].senses, sense))
        entry = self._entries[id]
        if form_key(morph.usage.form) not in map(form_key, entry.forms):
            self._entries[id] = entry._replace(allomorphs=(*entry.allomorphs, morph.usage.form))
        return id

    def _begin(self, entry: LexicalEntry) -> int:
        alike = self._by_headword[nfc(entry.marked)]
        number = max((1 + (self._entries[id].homograph or 1) for id in alike), default=0)
        self._linker.put(id := len(self._entries), entry._replace(homograph=number))
        alike.append(id)
        return id

    def _senses(self, id: int) -> list[Sense]:
        """Those among which FLEx looks. Entries with different citation forms can share a number."""
        entry = self._entries[id]
        alike = (self._entries[other] for other in self._by_headword[nfc(entry.marked)])
        return [sense for other in alike if other.homograph == entry.homograph for sense in other.senses]

    def _found(self, morph: Morph, id: int) -> tuple[str, list[int]] | None:
        """A language, and the senses with the morpheme's gloss in it, if the first has all its glosses."""
        wanted, senses = morph.glosses, self._senses(id)
        for code in wanted:
            spellings = (s for s in senses if _has(s, code, wanted[code]))
            for text in dict.fromkeys(_glosses(sense)[code] for sense in spellings):
                alike = [at for at, sense in enumerate(senses) if _glosses(sense).get(code) == text]
                if _suits(senses[alike[0]], morph):
                    return code, alike
        return None

    def _match(self, morph: Morph, id: int | None) -> Match:
        usage = morph.usage
        if id is None:
            plain = Match(marked(usage.form, usage.morph_type), usage.morph_type)
            return plain._replace(sense=_MISSING if morph.glosses else None)
        entry, (language, types) = self._entries[id], _recorded(self._entries[id])
        alike = [form for form in entry.forms if form_key(form) == form_key(usage.form)]
        form = min(alike, key=lambda form: nfc(form) != usage.form, default=usage.form)
        morph_type = (form != entry.headword and types.get(form)) or entry.morph_type
        match = Match(marked(form, morph_type), morph_type, entry.marked, entry.homograph, language)
        if not (found := self._found(morph, id)):
            return match._replace(pos=usage.pos, sense=_MISSING if morph.glosses else None)
        (last, places), senses = found, self._senses(id)
        # Among senses with one gloss FLEx goes by the tag, which must not lead to other further glosses.
        pos = usage.pos * all(_suits(senses[at], morph) for at in places)
        at = min(places, key=lambda at: not pos or senses[at].pos != pos)
        codes = sorted(morph.glosses, key=lambda code: code == last)
        glosses = tuple((code, _glosses(senses[at])[code]) for code in codes)
        return match._replace(glosses=glosses, pos=pos, sense=at)


def _glosses(sense: Sense) -> dict[str, str]:
    return {code: nfc(gloss) for code, gloss in sense.glosses}


def _has(sense: Sense, language: str, gloss: str) -> bool:
    """Whether a sense has a gloss. In FLEx it may have affix marks, which a morpheme's here has not."""
    own = _glosses(sense).get(language, "")
    return gloss in (own, edges(own)[1])


def _suits(sense: Sense, morph: Morph) -> bool:
    return all(_has(sense, *pair) for pair in morph.glosses.items())


def _recorded(entry: LexicalEntry) -> tuple[str, dict[str, str]]:
    """What an entry's LIFT says: the language of its forms, and the types of allomorphs that differ."""
    if not (record := fields.kept(entry.extra, lift.RECORD)):
        return "", {}
    element = markup.parse(record)
    types = {
        lift.allomorph_of(form): lift.type_of(form.getparent()) for form in lift.allomorph_forms(element)
    }
    headword = lift.headword_form(element)
    own = {form: kind for form, kind in types.items() if kind != lift.type_of(element)}
    return "" if headword is None else headword.get("lang", ""), own

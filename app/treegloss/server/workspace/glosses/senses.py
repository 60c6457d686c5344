"""The senses that the morphemes of a sentence can have, and what choosing one gives a morpheme.

They depend on the lexicon alone, which holds no blind work, and never on the glosser.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.usage import HEADWORD, HOMOGRAPH, Usage, form_key, morph_types, side, usages
from treegloss.glosses.sentence import Morpheme, Sentence
from treegloss.server.lexicon import rows
from treegloss.server.platform import Access
from treegloss.server.projects import tiers
from treegloss.server.projects.languages import languages_of
from treegloss.server.workspace.glosses.answers import CellRating, OfferedSense, Option, WordCells
from treegloss.tiers.naming import gloss_name

MAX_SENSES = 40
"""The most that are offered for one morpheme."""
FILLED = "_filled"
"""In a draft, the pairs of this name say which of a morpheme's values its sense gave, and no person."""


def unmarked(sentence: Sentence) -> Sentence:
    """The sentence without a draft's notes on what senses have filled in."""

    def bare(one: Morpheme) -> Morpheme:
        return one._replace(extra=tuple(pair for pair in one.extra if pair[0] != FILLED))

    words = (word._replace(morphemes=tuple(map(bare, word.morphemes))) for word in sentence.words)
    return sentence._replace(words=tuple(words))


class Senses:
    """The entries that have the forms of one sentence's morphemes."""

    def __init__(self, access: Access, sentence: Sentence, is_tagged: bool) -> None:
        project, self._is_tagged = access.project, is_tagged
        self._language = languages_of(project).gloss
        self._tiers = {tier.name: tier for tier in tiers.declared(project) if tier.level == "morpheme"}
        found = [usage for word in sentence.words for usage in usages(word.morphemes)]
        keys = {key for usage in found for key in (usage.key, form_key(usage.form))}
        with access.read() as session:
            self._stored = rows.load(session, project.id, rows.having(session, project.id, keys))
            used = rows.usages_of(session, self._stored)
        self._linker = rows.linker(self._stored)
        self._by_key = defaultdict(list)
        self._tags: dict[tuple[int, int | None], Counter[str]] = defaultdict(Counter)
        for id, entry in self._linker.entries.items():
            for key in linking.keys(entry):
                self._by_key[key].append(id)
            for _, usage, uses in used[id]:
                self._tags[id, linking.sense_of(entry, usage)][usage.pos] += uses

    def added(self, cells: WordCells, morphemes: Sequence[Morpheme]) -> WordCells:
        """A word's cells with their senses. An entry says best on which side its morpheme stands."""
        glosses, prefixes = [], list(cells.prefixes)
        for at, (cell, usage) in enumerate(zip(cells.gloss, usages(morphemes), strict=True)):
            senses = sorted(self._offered(morphemes, at, usage), key=lambda pair: pair[0])[:MAX_SENSES]
            glosses.append(_with_senses(cell, [sense for _, sense in senses]))
            linked = self._linker.link(usage._replace(gloss=morphemes[at].gloss, is_sure=False))
            if linked and (place := side(self._linker.entries[linked[0]].morph_type)) in ("before", "after"):
                prefixes[at] = place == "before"
        return cells.model_copy(update={"gloss": glosses, "prefixes": prefixes})

    def _offered(
        self, morphemes: Sequence[Morpheme], at: int, own: Usage
    ) -> Iterator[tuple[tuple[bool, int], OfferedSense]]:
        """Each with its rank: those that attach on this side come first, and of them the most used."""
        named = self._linker.link(own) if own.headword else None
        ids = dict.fromkeys([*self._by_key[form_key(own.form)], *(named[:1] if named else ())])
        for id in ids:
            entry = self._linker.entries[id]
            alone = linking.Linker({id: entry})
            is_free = len(morphemes) == 1 and entry.morph_type.endswith("clitic")
            for number in range(len(entry.senses)):
                sense = self._sense(id, number)
                chosen = Morpheme(own.form, sense["gloss"], sense["pos"], morphemes[at].boundary)
                usage = usages([*morphemes[:at], chosen, *morphemes[at + 1 :]])[at]
                usage = usage._replace(glosses=entry.senses[number].glosses[1:])
                if alone.link(usage) or is_free or (named and named[0] == id):
                    linked = self._linker.link(usage)
                    sense["needs_name"] = not linked or linked[0] != id
                    is_astray = side(entry.morph_type) not in ("", side(usage.morph_type))
                    yield (is_astray, -sense["count"]), sense

    def _sense(self, id: int, number: int) -> OfferedSense:
        entry, written = self._stored[id]
        sense, tags = entry.senses[number], self._tags[id, number]
        given = written.senses[number] if written and number < len(written.senses) else None
        known = [*([given.pos] if given else ()), *(tag for tag, _ in tags.most_common())]
        known = [*dict.fromkeys(filter(None, known))] * self._is_tagged
        gloss = dict(sense.glosses).get(self._language) or sense.gloss
        return {
            "entry": id,
            "number": number,
            "headword": entry.marked,
            "homograph": entry.homograph,
            "morph_type": entry.morph_type,
            "allomorphs": list(entry.forms[1:]),
            "note": entry.note,
            "gloss": gloss,
            "keys": [*dict.fromkeys(linking.gloss_key(text) for _, text in sense.glosses)],
            "pos": next(iter(known), ""),
            "tags": known,
            "glosses": self._glosses(sense),
            "names": _names(entry),
            "needs_name": False,
            "definition": dict(sense.definitions).get(self._language) or _first(sense.definitions),
            "count": tags.total(),
            "source": "dictionary" if given else "corpus",
        }

    def _glosses(self, sense: Sense) -> dict[str, str]:
        """Its values for the project's tiers of further gloss languages."""
        pairs = ((self._tiers.get(gloss_name(language)), text) for language, text in reversed(sense.glosses))
        return {tier.name: text for tier, text in pairs if tier and text and text in (tier.values or [text])}


def _first(texts: Sequence[tuple[str, str]]) -> str:
    return texts[0][1] if texts else ""


def _names(entry: LexicalEntry) -> dict[str, str]:
    return {HEADWORD: entry.marked, HOMOGRAPH: str(entry.homograph or "")}


def _with_senses(cell: CellRating, senses: list[OfferedSense]) -> CellRating:
    """A cell with an option for each sense that a label has, and then for the senses that it lacks."""
    options: list[Option] = []
    short, listed = 0, set()
    for rank, option in enumerate(cell["options"]):
        key = linking.gloss_key(option["label"])
        own = [at for at, sense in enumerate(senses) if key in sense["keys"]]
        listed.update(own)
        if len(own) > 1:
            options += [{**option, "sense": at} for at in own]
        else:
            options.append({**option, "sense": own[0]} if own else option)
        short = len(options) if rank < cell["short"] else short
    options += [
        {"label": sense["gloss"], "p": None, "count": sense["count"], "sense": at}
        for at, sense in enumerate(senses)
        if at not in listed and sense["gloss"]
    ]
    return {"p": cell["p"], "options": options, "short": short, "senses": senses}


def prefixes(morphemes: Sequence[Morpheme]) -> list[bool]:
    """Whether each morpheme stands before its stem, as far as the word itself shows."""
    return [side(morph_type) == "before" for morph_type, _ in morph_types(morphemes)]

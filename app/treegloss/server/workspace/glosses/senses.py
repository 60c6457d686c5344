"""The senses that the morphemes of a sentence can have, and what choosing one gives a morpheme.

They come from the lexicon, which holds no blind work, and are not ranked by the glosser.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from treegloss.glosser import Lexicon
from treegloss.glosser.wordlist import Listing, in_language, listings
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.usage import HEADWORD, HOMOGRAPH, Usage, form_key, side, usages
from treegloss.glosses.sentence import Morpheme, Sentence
from treegloss.glosses.spelling import is_grammatical
from treegloss.server.lexicon import rows
from treegloss.server.platform import Access
from treegloss.server.projects import tiers
from treegloss.server.projects.languages import languages_of
from treegloss.server.workspace.glosses.answers import CellRating, OfferedSense, Option, WordCells
from treegloss.tiers.naming import gloss_name

MAX_SENSES = 40
"""The most that are offered for one morpheme."""


def corpus_tags(lexicon: Lexicon) -> dict[str, str]:
    """What the corpus writes for those of a dictionary's tags that it does not use, such as n for Noun."""
    pairs = lexicon.agreement.tags.rows.items()
    return {
        tag: max(row, key=row.__getitem__) for tag, row in pairs if tag not in lexicon.tiers["pos"].tokens
    }


class Senses:
    """The entries that have the forms of one sentence's morphemes."""

    def __init__(self, access: Access, sentence: Sentence, written_as: Mapping[str, str] | None) -> None:
        """``written_as`` are the ``corpus_tags``, or None in a project without tags."""
        project, self._written_as = access.project, written_as
        self._languages = languages_of(project).glosses
        self._tiers = {tier.name: tier for tier in tiers.declared(project) if tier.level == "morpheme"}
        found = [usage for word in sentence.words for usage in usages(word.morphemes)]
        keys = {key for usage in found for key in (usage.key, form_key(usage.form))}
        with access.read() as session:
            self._stored = rows.load_having(session, project.id, keys)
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
            labels = [one["label"] for one in cell["options"] if one.get("source") != "translation"]
            ranked = sorted(self._offered(morphemes, at, usage, labels), key=lambda pair: pair[0])
            glosses.append(_with_senses(cell, [sense for _, sense in ranked[:MAX_SENSES]]))
            linked = self._linker.link(usage._replace(gloss=morphemes[at].gloss, is_sure=False))
            if linked and (place := side(self._linker.entries[linked[0]].morph_type)) in ("before", "after"):
                prefixes[at] = place == "before"
        return cells.model_copy(update={"gloss": glosses, "prefixes": prefixes})

    def _offered(
        self, morphemes: Sequence[Morpheme], at: int, own: Usage, labels: Sequence[str]
    ) -> Iterator[tuple[tuple[bool, int], OfferedSense]]:
        """Each with its rank: those that attach on this side come first, and of them the most used."""
        named = self._linker.link(own) if own.headword else None
        ids = dict.fromkeys([*self._by_key[form_key(own.form)], *(named[:1] if named else ())])
        for id in ids:
            entry = _glossed(self._linker.entries[id], labels)
            alone = linking.Linker({id: entry})
            is_free = len(morphemes) == 1 and entry.morph_type.endswith("clitic")
            for number in range(len(entry.senses)):
                sense = self._sense(id, entry, number)
                gloss = sense["gloss"] or entry.senses[number].gloss
                chosen = Morpheme(own.form, gloss, sense["pos"], morphemes[at].boundary)
                usage = usages([*morphemes[:at], chosen, *morphemes[at + 1 :]])[at]
                usage = usage._replace(glosses=entry.senses[number].glosses[1:])
                if alone.link(usage) or is_free or (named and named[0] == id):
                    sense["needs_name"] = self._linker.home(usage) != id
                    is_astray = side(entry.morph_type) not in ("", side(usage.morph_type))
                    yield (is_astray, -sense["count"]), sense

    def _sense(self, id: int, entry: LexicalEntry, number: int) -> OfferedSense:
        written = self._stored[id].written
        sense, tags = entry.senses[number], self._tags[id, number]
        given = written.senses[number] if written and number < len(written.senses) else None
        listed, used = given.pos if given else "", [tag for tag, _ in tags.most_common()]
        other = (self._written_as or {}).get(listed)
        known = [*dict.fromkeys(filter(None, [*used, other, listed] if other else [listed, *used]))]
        known = [] if self._written_as is None else known
        suited = in_language([entry._replace(senses=(sense,))], *self._languages)[0].senses[0]
        return {
            "entry": id,
            "number": number,
            "headword": entry.marked,
            "homograph": entry.homograph,
            "morph_type": entry.morph_type,
            "allomorphs": list(entry.forms[1:]),
            "note": entry.note,
            "gloss": suited.gloss,
            "keys": [*dict.fromkeys(linking.gloss_key(text) for _, text in sense.glosses)],
            "pos": next(iter(known), ""),
            "tags": known,
            "glosses": self._glosses(sense),
            "names": _names(entry),
            "needs_name": False,
            "definition": _first(suited.definitions or sense.definitions),
            "count": tags.total(),
            "source": "dictionary" if given else "corpus",
        }

    def _glosses(self, sense: Sense) -> dict[str, str]:
        """Its values for the project's tiers of further gloss languages."""
        pairs = ((self._tiers.get(gloss_name(language)), text) for language, text in reversed(sense.glosses))
        return {tier.name: text for tier, text in pairs if tier and text and text in (tier.values or [text])}


def _glossed(entry: LexicalEntry, labels: Sequence[str]) -> LexicalEntry:
    """The entry with one of these labels for each sense that has no gloss, but a definition that it suits."""
    if all(sense.glosses for sense in entry.senses):
        return entry
    senses, taken = [], {linking.gloss_key(text) for sense in entry.senses for _, text in sense.glosses}
    for sense, listing in zip(entry.senses, listings([entry]), strict=True):
        free = (label for label in labels if linking.gloss_key(label) not in taken and _suits(label, listing))
        if not sense.glosses and (label := next(free, "")):
            taken.add(linking.gloss_key(label))
            sense = sense._replace(glosses=(("", label),))
        senses.append(sense)
    return entry._replace(senses=tuple(senses))


def _suits(label: str, listing: Listing) -> bool:
    """Whether a label abbreviates a sense's definition, or has only words that are in it.

    >>> sense = Sense(definitions=(("en", "Plural suffix"),))
    >>> [_suits(label, *listings([LexicalEntry("a", senses=(sense,))])) for label in ("PL", "case.suffix")]
    [True, False]
    """
    return all(map(listing.means, [label] if is_grammatical(label) else linking.gloss_key(label).split(".")))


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
        alike: list[Option] = [{**option, "sense": at} for at in own]
        options += alike or [option]
        short = len(options) if rank < cell["short"] else short
    options += [
        {"label": sense["gloss"], "p": None, "count": sense["count"], "sense": at}
        for at, sense in enumerate(senses)
        if at not in listed and sense["gloss"]
    ]
    return {"p": cell["p"], "options": options, "short": short, "senses": senses}

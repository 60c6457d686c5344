"""Which entry and sense a morpheme has, and the entries and senses that glossed morphemes make.

A morpheme's entry is the one that it names by headword and homograph number, or else one that has its form,
on its side of the stem, and a sense with its gloss.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from typing import Generic, TypeVar

from treegloss.glosses.dictionary import LexicalEntry, Sense, unmarked
from treegloss.glosses.lexicon.definitions import abbreviated, clauses
from treegloss.glosses.lexicon.usage import STEM, Usage, form_key, side
from treegloss.glosses.spelling import nfc

Id = TypeVar("Id", bound=Hashable)


@lru_cache(maxsize=2**16)
def gloss_key(gloss: str) -> str:
    """A gloss without affix marks, and however its words are joined.

    >>> gloss_key("=on large_place")
    'on.large.place'
    """
    return re.sub(r"[ _]+", ".", nfc(gloss).strip(" -=") or gloss)


def keys(entry: LexicalEntry) -> set[str]:
    """The keys of its forms. A mark at the edge of one may be an affix's, or part of its spelling."""
    return {form_key(one) for form in entry.forms for one in (form, unmarked(form)[0])}


def homographs(entry: LexicalEntry) -> tuple[str, str]:
    """What entries share that need a homograph number to tell them apart."""
    return nfc(entry.headword), side(entry.morph_type) or STEM


@lru_cache(maxsize=2**14)
def _by_gloss(senses: tuple[Sense, ...]) -> dict[str, list[int]]:
    """The numbers of the senses by the keys of their glosses."""
    numbers = defaultdict(list)
    for at, sense in enumerate(senses):
        for key in set(map(gloss_key, _glosses(sense))):
            numbers[key].append(at)
    return dict(numbers)


def _glosses(sense: Sense) -> list[str]:
    """Its glosses or, if its dictionary gives it none, those that its reversals and definitions suggest."""
    if sense.glosses:
        return [text for _, text in sense.glosses]
    texts = [text for _, text in (*sense.reversals, *sense.definitions)]
    return [*(clause for text in texts for clause in clauses(text)), *filter(None, map(abbreviated, texts))]


def sense_of(entry: LexicalEntry, usage: Usage) -> int | None:
    """The number of the sense that has a morpheme's gloss in any language, and if possible its tag."""
    if usage.gloss:
        found = _by_gloss(entry.senses).get(gloss_key(usage.gloss), [])
        found = found or [at for at, one in enumerate(entry.senses) if _lacks_only_main(one, usage)]
    else:
        found = [at for at, one in enumerate(entry.senses) if usage.pos and one.pos == usage.pos]
    if len(found) < 2:
        return found[0] if found else None
    return min(found, key=lambda at: _distance(entry.senses[at], usage))


def _lacks_only_main(sense: Sense, usage: Usage) -> bool:
    """Whether all the glosses of a sense are those that a morpheme has in further languages."""
    if not (usage.glosses and sense.glosses):
        return False
    further = {code: gloss_key(text) for code, text in usage.glosses}
    return all(further.get(code) == gloss_key(text) for code, text in sense.glosses)


def _distance(sense: Sense, usage: Usage) -> tuple[bool, bool, int]:
    shared = len(set(sense.glosses) & set(usage.glosses))
    return gloss_key(sense.gloss) != gloss_key(usage.gloss), sense.pos != usage.pos, -shared


def begun(usage: Usage) -> LexicalEntry:
    """The entry for a morpheme that has none."""
    return grown(LexicalEntry(usage.headword or usage.form, usage.homograph, usage.morph_type), usage)


def grown(entry: LexicalEntry, usage: Usage) -> LexicalEntry:
    """The entry with what one of its morphemes adds: a form, a sense, or what a sense lacks."""
    if usage.headword and usage.form and form_key(usage.form) not in keys(entry):
        entry = entry._replace(allomorphs=(*entry.allomorphs, usage.form))
    given = (("", usage.gloss.strip("-=") or usage.gloss), *usage.glosses) if usage.gloss else ()
    if (at := sense_of(entry, usage)) is None:
        return (
            entry._replace(senses=(*entry.senses, Sense(given, usage.pos))) if given or usage.pos else entry
        )
    old = entry.senses[at]
    further = (
        tuple(pair for pair in usage.glosses if pair[0] not in dict(old.glosses)) if old.glosses else given
    )
    # A dictionary has tags of its own, such as "Noun" where its texts have "n".
    pos = old.pos if old.pos or entry.extra else usage.pos
    is_main_new = _lacks_only_main(old, usage) and gloss_key(usage.gloss) not in map(gloss_key, _glosses(old))
    main = given[:1] if is_main_new else ()
    if not (main or further) and pos == old.pos:
        return entry
    new = old._replace(glosses=main + old.glosses + further, pos=pos)
    return entry._replace(senses=(*entry.senses[:at], new, *entry.senses[at + 1 :]))


def precedence(usage: Usage) -> tuple[bool, ...]:
    """Sorts first the morphemes that say most of their entries."""
    return not usage.homograph, not usage.headword, not usage.is_sure, usage.form != usage.key


class Linker(Generic[Id]):
    """Entries under any ids. Of two that suit a morpheme equally well, the one given first wins."""

    def __init__(self, entries: Mapping[Id, LexicalEntry]) -> None:
        self.entries: dict[Id, LexicalEntry] = {}
        self._by_key: dict[str, dict[Id, None]] = defaultdict(dict)
        for id, entry in entries.items():
            self.put(id, entry)

    def put(self, id: Id, entry: LexicalEntry) -> None:
        """Add an entry, or replace one by what it has ``grown`` to."""
        self.entries[id] = entry
        for key in keys(entry):
            self._by_key[key][id] = None

    def link(self, usage: Usage) -> tuple[Id, int | None] | None:
        """A morpheme's entry and the number of its sense, which an entry that is named may lack."""
        found = self._named(usage) if usage.headword else self._glossed(usage)
        return None if found is None else (found, sense_of(self.entries[found], usage))

    def home(self, usage: Usage) -> Id | None:
        """Its entry or, if its gloss is new, the only one of its form, side and tag, if there is one."""
        if linked := self.link(usage):
            return linked[0]
        suited = [
            id
            for id, entry in self._having(usage.key)
            if not usage.headword and usage.form in map(nfc, entry.forms) and _attaches(entry, usage)
            if not usage.pos or not entry.senses or any(one.pos in ("", usage.pos) for one in entry.senses)
        ]
        glossed = [id for id in suited if self.entries[id].senses]
        return glossed[0] if len(glossed) == 1 else next((id for id in suited if id not in glossed), None)

    def free_number(self, entry: LexicalEntry, but: Id | None = None) -> int:
        """A homograph number that sets an entry apart from the others, or 0 if it needs none."""
        taken = {
            other.homograph or 1
            for id, other in self._having(form_key(entry.headword))
            if id != but and homographs(other) == homographs(entry)
        }
        return min(set(range(1, len(taken) + 2)) - taken) if taken else 0

    def _having(self, key: str) -> Iterable[tuple[Id, LexicalEntry]]:
        return ((id, self.entries[id]) for id in self._by_key.get(key, ()))

    def _named(self, usage: Usage) -> Id | None:
        ranked = [
            (
                (
                    nfc(entry.headword) != usage.headword,
                    bool(usage.homograph) and entry.homograph != usage.homograph,
                    sense_of(entry, usage) is None,
                    entry.morph_type != usage.morph_type,
                    entry.homograph > 1,
                ),
                id,
            )
            for id, entry in self._having(usage.key)
            if form_key(entry.headword) == usage.key
            if _attaches(entry, usage) or usage.morph_type == "circumfix"
            if usage.homograph in (0, entry.homograph or 1)
        ]
        return min(ranked, key=lambda pair: pair[0], default=((), None))[1]

    def _glossed(self, usage: Usage) -> Id | None:
        ranked = [
            (
                (
                    usage.is_sure and not _attaches(entry, usage),
                    bool(usage.gloss) and not entry.senses[at].glosses,
                    bool(usage.pos) and entry.senses[at].pos != usage.pos,
                    not _attaches(entry, usage),
                ),
                id,
            )
            for id, entry in self._having(usage.key)
            if (at := sense_of(entry, usage)) is not None
        ]
        rank, id = min(ranked, key=lambda pair: pair[0], default=((True,), None))
        return None if rank[0] else id


def _attaches(entry: LexicalEntry, usage: Usage) -> bool:
    return side(entry.morph_type) in ("", side(usage.morph_type))


def completed(entries: Iterable[LexicalEntry], usages: Iterable[Usage]) -> Linker[int]:
    """The entries, by their numbers, with the further ones and the senses that these morphemes make."""
    linker = Linker(dict(enumerate(entries)))
    for usage in sorted(dict.fromkeys(usages), key=precedence):
        if (id := linker.home(usage)) is None:
            entry = begun(usage)
            number = entry.homograph or linker.free_number(entry)
            linker.put(len(linker.entries), entry._replace(homograph=number))
        else:
            linker.put(id, grown(linker.entries[id], usage))
    return linker

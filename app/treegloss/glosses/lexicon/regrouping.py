"""Splitting, joining and editing entries, and what that makes of the morphemes that link to them."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.glosses.dictionary import LexicalEntry, Sense, unmarked
from treegloss.glosses.lexicon.linking import Linker, gloss_key, homographs, sense_of
from treegloss.glosses.lexicon.merging import is_same
from treegloss.glosses.lexicon.usage import (
    GLOSS_IN,
    HEADWORD,
    HOMOGRAPH,
    Usage,
    basis,
    form_key,
    is_labelled,
    typed_form,
    usages,
)
from treegloss.glosses.sentence import Morpheme, Sentence
from treegloss.tiers.cells import GIVEN_FOR, with_values

NEW = 0
"""Stands for the id of an entry that is yet to be made."""
Place = tuple[int, int | None]
"""An entry's id and the number of a sense. None is for the morphemes that only name the entry."""


class Regrouping(NamedTuple):
    entries: dict[int, LexicalEntry | None]
    """What becomes of each entry that it is about."""
    moves: dict[Place, Place]


def name(entry: LexicalEntry) -> str:
    """
    >>> name(LexicalEntry("ry", 2, "suffix"))
    '-ry₂'
    """
    return entry.marked + str(entry.homograph or "").translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def _united(one: Sense, other: Sense) -> Sense:
    definitions = dict(one.definitions)
    for code, text in other.definitions:
        definitions[code] = "; ".join(dict.fromkeys(filter(None, (definitions.get(code), text))))
    further = (pair for pair in other.glosses[bool(one.glosses) :] if pair[0] not in dict(one.glosses))
    return one._replace(
        glosses=(*one.glosses, *further),
        pos=one.pos or other.pos,
        definitions=tuple(definitions.items()),
        reversals=tuple(dict.fromkeys(one.reversals + other.reversals)),
        extra=tuple(dict.fromkeys(one.extra + other.extra)),
    )


def edited(id: int, old: LexicalEntry, new: LexicalEntry, moves: Mapping[int, int]) -> Regrouping:
    """An edit. A sense that is given the gloss of another becomes one with it."""
    regloss = [to for at, to in moves.items() if old.senses[at].gloss != new.senses[to].gloss]
    senses, goals = dict(enumerate(new.senses)), {}
    for at in regloss:
        for twin in [n for n, one in senses.items() if n not in regloss and is_same(one, senses[at])][:1]:
            senses[twin], goals[at] = _united(senses[twin], senses.pop(at)), twin
    places: dict[Place, Place] = {
        (id, at): (id, [*senses].index(goals.get(to, to))) for at, to in moves.items()
    }
    return Regrouping({id: new._replace(senses=tuple(senses.values()))}, places | {(id, None): (id, None)})


def split(known: Linker[int], id: int, leaving: Collection[int], used: Iterable[Usage]) -> Regrouping:
    """Make some senses a homophone of the rest, with the allomorphs in which they are ``used``."""
    entry = known.entries[id]
    parts = {
        id: [at for at in range(len(entry.senses)) if at not in leaving],
        NEW: [at for at in range(len(entry.senses)) if at in leaving],
    }
    if not all(parts.values()):
        raise UserError("Choose some of the entry's senses, and leave it at least one.")
    old, new = (tuple(entry.senses[at] for at in part) for part in parts.values())
    forms = {form_key(usage.form) for usage in used if sense_of(entry, usage) in leaving}
    allomorphs = tuple(form for form in entry.allomorphs if form_key(unmarked(form)[0]) in forms)
    entries: dict[int, LexicalEntry | None] = {
        id: entry._replace(homograph=entry.homograph or 1, senses=old),
        NEW: LexicalEntry(entry.headword, known.free_number(entry), entry.morph_type, allomorphs, new),
    }
    moves: dict[Place, Place] = {(id, at): (to, n) for to, part in parts.items() for n, at in enumerate(part)}
    return Regrouping(entries, moves | {(id, None): (id, None)})


def doubled(known: Linker[int], id: int, shared: Collection[int]) -> Regrouping:
    """Make a homophone that has some senses too. Its number is the last, so it gets only what names it."""
    entry = known.entries[id]
    numbers = [at for at in range(len(entry.senses)) if at in shared]
    if not numbers:
        raise UserError("Tick the sense that both words have.")
    last = max(one.homograph or 1 for one in known.entries.values() if homographs(one) == homographs(entry))
    senses = tuple(Sense(*entry.senses[at][:2]) for at in numbers)
    entries: dict[int, LexicalEntry | None] = {
        id: entry._replace(homograph=entry.homograph or 1),
        NEW: LexicalEntry(entry.headword, last + 1, entry.morph_type, senses=senses),
    }
    return Regrouping(entries, {(id, at): (NEW, n) for n, at in enumerate(numbers)})


def joined(known: Linker[int], id: int, into: int, sense: int | None = None) -> Regrouping:
    """Make an entry's forms allomorphs of another. Its senses go along, or else all become one ``sense``."""
    entry, other = known.entries[id], known.entries[into]
    if id == into or not (sense is None or 0 <= sense < len(other.senses)):
        raise UserError("Choose another entry, or one of its senses.")
    senses = list(other.senses)
    moves: dict[Place, Place] = {(id, None): (into, None)}
    for at, own in enumerate(entry.senses):
        alike = (n for n, one in enumerate(senses) if is_same(one, own))
        to = next(alike, len(senses)) if sense is None else sense
        senses[to : to + 1] = [_united(senses[to], own) if to < len(senses) else own]
        moves[id, at] = into, to
    new = other._replace(
        allomorphs=tuple(dict.fromkeys((*other.forms, *entry.forms)))[1:],
        senses=tuple(senses),
        note="\n".join(dict.fromkeys(filter(None, (other.note, entry.note)))),
        extra=tuple(dict.fromkeys(other.extra + entry.extra)),
    )
    return Regrouping({into: new, id: None}, moves)


class Relinking(NamedTuple):
    """The entries with some forms, before and after a regrouping, and where the senses go."""

    before: Linker[int]
    after: Linker[int]
    moves: Mapping[Place, Place]
    names_all: bool = False
    """Whether a morpheme that moves names its entry even if its form and gloss would lead there."""

    def usage(self, usage: Usage) -> Usage:
        """What a morpheme must say to have its sense afterwards. It names its entry only if it has to."""
        if not is_labelled(usage) or (place := self.before.link(usage)) not in self.moves:
            return usage
        assert place
        to, at = self.moves[place]
        old, new = self.before.entries[place[0]], self.after.entries[to]
        if place[1] is not None and at is not None:
            usage = _relabelled(usage, old.senses[place[1]], new.senses[at])
        is_renamed = usage.headword and (old.marked, old.homograph) != (new.marked, new.homograph)
        if is_renamed or self.names_all or (self.after.link(usage) or (None,))[0] != to:
            morph_type = typed_form(new.marked)[1]
            usage = usage._replace(headword=new.headword, homograph=new.homograph, morph_type=morph_type)
        return usage

    def sentence(self, sentence: Sentence, following: Collection[str] = ()) -> Sentence:
        """``following`` names the tiers whose values would count as stale under another gloss."""
        words = []
        for word in sentence.words:
            pairs = zip(word.morphemes, usages(word.morphemes), strict=True)
            morphemes = tuple(self._morpheme(morpheme, usage, following) for morpheme, usage in pairs)
            words.append(word._replace(morphemes=morphemes))
        return sentence._replace(words=tuple(words))

    def _morpheme(self, morpheme: Morpheme, old: Usage, following: Iterable[str]) -> Morpheme:
        if (new := self.usage(old)) == old:
            return morpheme
        values = {
            GLOSS_IN + code: dict(new.glosses).get(code) for code, _ in set(old.glosses) - set(new.glosses)
        }
        if (old.headword, old.homograph, old.morph_type) != (new.headword, new.homograph, new.morph_type):
            entry = self.after.entries[self.moves[self.before.link(old) or (NEW, None)][0]]
            values |= {HEADWORD: entry.marked, HOMOGRAPH: str(entry.homograph or "")}
        held = dict(morpheme.extra)
        renewed = [tier for tier in values if GIVEN_FOR + tier in held]
        if new.gloss != old.gloss:
            morpheme = morpheme._replace(gloss=new.gloss)
            own = (tier for tier in following if tier in (HEADWORD, HOMOGRAPH) or tier.startswith(GLOSS_IN))
            renewed += [tier for tier in own if tier in held and GIVEN_FOR + tier not in held]
        values |= {GIVEN_FOR + tier: basis(morpheme) for tier in renewed}
        extra = morpheme.extra
        for tier, value in values.items():
            extra = with_values(extra, tier, [value] if value else [])
        return morpheme._replace(pos=new.pos if new.pos != old.pos else morpheme.pos, extra=extra)


def _relabelled(usage: Usage, old: Sense, new: Sense) -> Usage:
    """Labels that were the sense's follow it. Those in which a morpheme differed from it stay."""
    now, gloss = dict(new.glosses), usage.gloss
    codes = [code for code, text in old.glosses if gloss_key(text) == gloss_key(gloss)]
    if codes and gloss_key(gloss) not in map(gloss_key, now.values()):
        gloss = now.get(codes[0]) or new.gloss or gloss
    further = tuple(
        (pair[0], now.get(pair[0], pair[1])) if pair in old.glosses else pair for pair in usage.glosses
    )
    pos = new.pos if usage.pos and usage.pos == old.pos else usage.pos
    return usage._replace(gloss=gloss, pos=pos, glosses=further)

"""Bringing together two people's edits of an entry, and telling what an edit has changed."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.linking import gloss_key
from treegloss.glosses.sentence import Attributes
from treegloss.tiers.cells import values_in

_TITLES = {
    "headword": "headword",
    "homograph": "homograph number",
    "morph_type": "morph type",
    "allomorphs": "allomorphs",
    "note": "note",
    "glosses": "gloss",
    "pos": "part of speech",
    "definitions": "definition",
}
_BY_LANGUAGE = ("glosses", "definitions")


class Difference(NamedTuple):
    field: str
    old: str
    new: str
    sense: int | None = None
    """The number of the sense that it is about, in the newer entry."""

    def __str__(self) -> str:
        return self._worded("Changed", "Added", "Removed")

    @property
    def proposed(self) -> str:
        """As it is told before it is made."""
        return self._worded("Change", "Add", "Remove")

    def _worded(self, change: str, add: str, remove: str) -> str:
        if self.old and self.new:
            return f"{change} the {self.field} from “{self.old}” to “{self.new}”"
        return f"{add if self.new else remove} the {self.field} “{self.new or self.old}”"


class Merged(NamedTuple):
    entry: LexicalEntry
    moves: dict[int, int]
    """The new numbers of the current entry's senses, but for those that are removed."""
    conflicts: list[Difference]
    """What the edit has overwritten without having seen it."""


def paired(old: Sequence[Sense], new: Sequence[Sense]) -> dict[int, int]:
    """The number that each sense has in a later state: by its id, by its gloss, or else by its place."""
    pairs: dict[int, int] = {}
    for key in (
        lambda at, one: one.id,
        lambda at, one: (gloss_key(one.gloss), one.pos),
        lambda at, one: gloss_key(one.gloss),
        lambda at, one: at + 1,
    ):
        free: dict[Any, list[int]] = {}
        for at in sorted({*range(len(new))} - {*pairs.values()}):
            free.setdefault(key(at, new[at]), []).append(at)
        for at, one in enumerate(old):
            if at not in pairs and key(at, one) and free.get(key(at, one)):
                pairs[at] = free[key(at, one)].pop(0)
    return pairs


def _shown(value: Any) -> str:
    return ", ".join(value) if isinstance(value, tuple) else str(value or "")


def _aligned(*states: Attributes) -> list[dict[str, str]]:
    """Texts by language. One that names none is taken to be in the main language of another state."""
    main = next((texts[0][0] for texts in states if texts and texts[0][0]), "")
    return [{code or main * (main not in dict(texts)): text for code, text in texts} for texts in states]


def _titled(name: str, code: str) -> str:
    return _TITLES[name] + f" ({code})" * bool(code)


def _fields(base: Any, edited: Any, current: Any, conflicts: list[Difference]) -> Any:
    """The current entry or sense, with the fields in which the edited one differs from its base."""

    def chosen(title: str, was: Any, mine: Any, theirs: Any) -> Any:
        if title and mine != was and theirs not in (was, mine):
            conflicts.append(Difference(title, _shown(was), _shown(theirs)))
        return theirs if mine == was else mine

    values = {}
    for name, *states in zip(current._fields, base, edited, current, strict=True):
        if name in _BY_LANGUAGE and states[0] != states[1]:
            texts = _aligned(*states)
            codes = dict.fromkeys((*texts[2], *texts[1]))
            found = ((c, chosen(_titled(name, c), *(one.get(c, "") for one in texts))) for c in codes)
            values[name] = tuple(pair for pair in found if pair[1])
        elif name == "allomorphs" and states[0] != states[2]:
            was, mine, theirs = states
            left = (form for form in theirs if form in mine or form not in was)
            values[name] = tuple(dict.fromkeys((*left, *(form for form in mine if form not in was))))
        elif name == "extra" and states[0] not in states[1:]:
            names = dict.fromkeys(key for key, _ in (*states[1], *states[2]))
            own = ((key, chosen("", *(values_in(one, key) for one in states))) for key in names)
            values[name] = tuple((key, text) for key, some in own for text in some)
        elif name != "senses":
            values[name] = chosen(_TITLES.get(name, ""), *states)
    return current._replace(**values)


def merged(
    base: LexicalEntry, edited: LexicalEntry, current: LexicalEntry, kept: Mapping[int, int] | None = None
) -> Merged:
    """Make in the current entry the edit that led from ``base`` to ``edited``.

    ``kept`` has the numbers that the senses of the base have after the edit, if they are known.
    """
    kept = paired(base.senses, edited.senses) if kept is None else kept
    was = {now: at for at, now in paired(base.senses, current.senses).items()}
    conflicts: list[Difference] = []
    senses, moves = list[Sense](), {}
    for now, sense in enumerate(current.senses):
        if now in was and was[now] not in kept:
            conflicts += _changed(base.senses[was[now]], sense, None)
            continue
        moves[now] = len(senses)
        at = was.get(now)
        senses.append(
            sense if at is None else _fields(base.senses[at], edited.senses[kept[at]], sense, conflicts)
        )
    origins = {mine: at for at, mine in kept.items()}
    for mine, sense in enumerate(edited.senses):
        at = origins.get(mine)
        if at is None or (at not in was.values() and sense != base.senses[at]):
            twins = [n for n, one in enumerate(senses) if n in moves.values() and is_same(one, sense)]
            for n in twins[:1]:
                senses[n] = _fields(Sense(), sense, senses[n], conflicts)
            senses += [sense] * (not twins)
    return Merged(_fields(base, edited, current, conflicts)._replace(senses=tuple(senses)), moves, conflicts)


def rebased(base: LexicalEntry, edited: LexicalEntry, current: LexicalEntry) -> LexicalEntry | None:
    """An edit with the notes and definitions that were written meanwhile. None if more than those differ."""

    def linked(entry: LexicalEntry) -> object:
        return entry[:4], [sense[:2] for sense in entry.senses]

    entry, _, conflicts = merged(base, edited, current)
    return (
        entry
        if not conflicts and (linked(current), linked(entry)) == (linked(base), linked(edited))
        else None
    )


def is_same(one: Sense, other: Sense) -> bool:
    """Whether no morpheme could tell two senses apart."""
    is_tagged_alike = one.pos == other.pos or (bool(one.gloss) and not (one.pos and other.pos))
    return bool(one.gloss or one.pos) and gloss_key(one.gloss) == gloss_key(other.gloss) and is_tagged_alike


def _changed(old: Any, new: Any, sense: int | None) -> Iterator[Difference]:
    for name, was, now in zip(new._fields, old, new, strict=True):
        if name in _BY_LANGUAGE:
            before, after = _aligned(was, now)
            for code in after | before:
                if before.get(code) != after.get(code):
                    yield Difference(_titled(name, code), before.get(code, ""), after.get(code, ""), sense)
        elif name in _TITLES and was != now:
            yield Difference(_TITLES[name], _shown(was), _shown(now), sense)


def differences(old: LexicalEntry, new: LexicalEntry) -> list[Difference]:
    found, pairs = [*_changed(old, new, None)], paired(old.senses, new.senses)
    for at, sense in enumerate(old.senses):
        if at in pairs:
            found += _changed(sense, new.senses[pairs[at]], pairs[at])
        else:
            found.append(Difference("sense", sense.gloss or sense.pos or "…", ""))
    added = (at for at in range(len(new.senses)) if at not in pairs.values())
    return found + [
        Difference("sense", "", new.senses[at].gloss or new.senses[at].pos or "…", at) for at in added
    ]

"""Glossed text with one sentence a row: what the columns hold, and how rows and sentences correspond."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from treegloss.formats.glosses.interlinear import part_tiers, roles
from treegloss.formats.glosses.interlinear.fields import NAMED, Slot, fields, numbered, slot, with_fields
from treegloss.formats.glosses.interlinear.lines import ROWS, Row, aligned, needs_morphemes, rows
from treegloss.formats.glosses.interlinear.roles import SINGLE
from treegloss.glosses.notation import parse
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import core, folded

ROLES = roles.titles(*(role for role in roles.TITLES if role != "keep")) | {"keep": "A further tier"}
TITLES = {"id": "ID", "text": "Text", "words": "Words", "morphemes": "Morphemes", "gloss": "Gloss"}
TITLES |= {"pos": "POS", "guesses": "Guesses", "translation": "Translation", "note": "Note"}
_EXPLICIT = re.compile(r"(?is)((?:word |morpheme )?tier|meta): ?(.*)")
_OF_PARTS = {"word tier": part_tiers.OF_WORDS, "morpheme tier": part_tiers.OF_MORPHEMES}
_REPEATED = re.compile(r"(?s)(.+) #[0-9]+")
_MARKERS = re.compile(r"(?i)(?!id|no$|nr|tx|mb|ge|ps|ft)[a-z]{1,2}|not|ort|com|cat|free|number|original")
"""Names that mean something as markers, and may mean anything above a column."""


class Column(NamedTuple):
    name: str
    role: str
    key: str = ""

    @property
    def slot(self) -> Slot:
        return slot(self.role, self.key)

    def with_role(self, role: str) -> "Column":
        return (
            self if role == self.role else Column(self.name, role, self.name if role != "translation" else "")
        )


def named(name: str) -> Column:
    """What a column holds, going by its name."""
    stem = match[1] if (match := _REPEATED.fullmatch(name)) else name
    if explicit := _EXPLICIT.fullmatch(stem):
        kind = explicit[1].lower()
        return Column(name, "meta" if kind == "meta" else "keep", _OF_PARTS.get(kind, "") + explicit[2])
    role, language = roles.guess(stem)
    if not role or _MARKERS.fullmatch(stem):
        return Column(name, "meta", stem.lstrip("_"))
    return Column(name, role, language)


def _parts(items: list[str]) -> list[int]:
    return [len(parse(item[:200])) for item in items]


def _initials(items: list[str]) -> list[str]:
    return [folded(core(item))[:1] for item in items]


class _Survey:
    """The first rows of a table, and what its columns are taken for so far."""

    def __init__(self, names: Sequence[str], sample: Sequence[Sequence[str]]) -> None:
        self.columns = list(map(named, names))
        self.cells = [[row[n].replace("\\t", " ").split()[:200] for row in sample] for n in range(len(names))]

    def having(self, *wanted: str) -> list[int]:
        """The columns with these roles, those with the most usual names first."""
        found = (n for n, column in enumerate(self.columns) if column.role in wanted)
        return sorted(found, key=lambda n: roles.rank(self.columns[n].name))

    def give(self, role: str, best: int | None) -> None:
        for n in self.having(role):
            if n != best and not (role in NAMED and _REPEATED.fullmatch(self.columns[n].name)):
                self.columns[n] = self.columns[n].with_role("meta")
        if best is not None:
            self.columns[best] = self.columns[best].with_role(role)

    def fit(self, n: int, role: str, shape: Callable[[list[str]], object] = len) -> float:
        """How often a column has the shape of the one with a role."""
        others = [self.cells[k] for k in self.having(role)[:1]]
        pairs = [
            shape(a) == shape(b) for other in others for a, b in zip(self.cells[n], other, strict=True) if b
        ]
        return sum(pairs) / max(len(pairs), 1)

    def varies(self, n: int) -> bool:
        return 2 * len(set(map(tuple, self.cells[n]))) > len(self.cells[n])

    def find(self, role: str, like: str, shape: Callable[[list[str]], object]) -> None:
        """Give a role that no name claims to the column that is most like another."""
        fits = {n: self.fit(n, like, shape) for n in self.having("meta")}
        best = max(fits, key=fits.__getitem__, default=None)
        if not self.having(role) and best is not None and fits[best] > 0.6:
            self.give(role, best)


def guessed(names: Sequence[str], sample: Sequence[Sequence[str]]) -> list[Column]:
    """The columns' roles. Where names leave it open, the text has as many words as the glosses."""
    survey = _Survey(names, sample)
    having, cells = survey.having, survey.cells
    survey.give("gloss", max(having("gloss"), key=lambda n: sum(map(bool, cells[n])), default=None))
    survey.give(
        "text",
        max(having("text"), key=lambda n: (survey.fit(n, "gloss") > 0.5, survey.varies(n)), default=None),
    )
    is_cut = any(max(_parts(items), default=0) > 1 for n in having("gloss") for items in cells[n])
    if is_cut and all(survey.fit(n, "gloss", _parts) < 0.6 for n in having("text", "words")):
        survey.find("morphemes", "gloss", _parts)
    if having("morphemes"):
        survey.find("text", "morphemes", _initials)
    elif not having("words"):
        survey.find("text", "gloss", len)
    for role in ("id", "words", "morphemes", "pos", *NAMED):
        survey.give(role, next(iter(having(role)), None))
    columns, seen = survey.columns, set[Slot]()
    for n, column in enumerate(columns):
        if column.slot in seen and not _REPEATED.fullmatch(column.name):
            columns[n] = Column(column.name, "meta" if column.role == "note" else column.role, column.name)
        seen.add(column.slot)
    return columns


def twice(columns: Sequence[Column]) -> str:
    """A complaint, if two columns have a role that only one can have."""
    for role in SINGLE:
        if len(names := [column.name for column in columns if column.role == role]) > 1:
            return f"“{names[0]}” and “{names[1]}” cannot both be “{role}”. Choose “meta” for one."
    if not any(column.role in ("text", "words", "morphemes") for column in columns):
        return "No column holds the text. Call one “text”, or give it that role."
    return ""


def sentence_of(columns: Sequence[Column], cells: Sequence[Row], place: int) -> Sentence:
    pairs = list(zip(columns, cells, strict=True))
    given = {column.role: cell for column, cell in pairs if column.role in ROWS}
    text = next((str(cell) for column, cell in pairs if column.role == "text"), "")
    values = ((column.slot, cell) for column, cell in pairs if isinstance(cell, str))
    return part_tiers.spread(with_fields(aligned(text, **given), values, place))


class Layout:
    """The columns that a file had, and those that its sentences need beyond them."""

    def __init__(
        self,
        columns: Iterable[Column],
        item: Callable[[str], str],
        separator: str = " ",
        is_new: bool = False,
    ) -> None:
        self.columns, self._item, self._separator = list(columns), item, separator
        self._is_new = is_new
        self._places = list(numbered((column.slot, "") for column in self.columns))

    def values(self, sentence: Sentence, number: int) -> dict[tuple[Slot, int], str]:
        """A sentence's values by their columns. One that would need a new column in vain is left out."""
        has = {where.role for where, _ in self._places}
        text, lines = rows(sentence, self._item)
        if "morphemes" not in has and not self._is_new and not needs_morphemes(text, lines):
            lines["morphemes"] = []
        if "text" not in has and "words" in has and not sentence.text:
            text, lines["words"] = "", list(map(self._item, sentence.forms))
        elif "text" not in has and aligned("", **lines) == aligned(text, **lines):
            text = ""
        elif "words" in has and not self._is_new and len(sentence.words) != len(text.split()):
            lines["words"] = list(map(self._item, sentence.forms))
        id = sentence.id if "id" in has or sentence.id != str(number) else ""
        found = [(Slot("id"), id), (Slot("text"), text)]
        found += [(Slot(role), self._separator.join(items)) for role, items in lines.items()]
        found += part_tiers.lines(sentence)
        return numbered(pair for pair in (*found, *fields(sentence)) if pair[1].strip())

    def widen(self, sentences: Iterable[Sentence], title: Callable[[Slot], str]) -> None:
        known, names = set(self._places), {column.name.lower() for column in self.columns}
        added = []
        for number, sentence in enumerate(sentences, 1):
            for place in self.values(sentence, number):
                if place not in known:
                    known.add(place)
                    added.append(place)
        order = [*TITLES, "keep", "meta"]
        for where, number in sorted(added, key=lambda place: order.index(place[0].role)):
            options = (title(where) + f" #{n + 1}" * bool(n) for n in count(number))
            name = next(name for name in options if name.lower() not in names)
            names.add(name.lower())
            self.columns.append(Column(name, *where))
        if self._is_new:
            self.columns.sort(key=lambda column: order.index(column.slot.role))
        self._places = list(numbered((column.slot, "") for column in self.columns))

    def rows(self, sentences: Iterable[Sentence]) -> Iterator[list[str]]:
        for number, sentence in enumerate(sentences, 1):
            values = self.values(sentence, number)
            yield [values.get(place, "") for place in self._places]


def title(where: Slot) -> str:
    """A name from which ``named`` knows the slot again."""
    role, key = where
    key = " ".join(key.split())
    if role == "translation" and key:
        return f"{TITLES[role]} ({key})"
    for kind, prefix in _OF_PARTS.items():
        if role == "keep" and key.startswith(prefix):
            return f"{kind.capitalize()}: {key.removeprefix(prefix)}"
    if role == "meta" and key and named(key).slot == where:
        return key
    return TITLES.get(role) or f"{'Tier' if role == 'keep' else 'Meta'}: {key}".strip()

"""What the columns of a table with a word a row hold, and which of them tells where sentences end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice, pairwise
from math import inf
from typing import NamedTuple

from treegloss.formats.base import Malformed
from treegloss.formats.glosses import gloss_columns
from treegloss.formats.glosses.gloss_columns import Column
from treegloss.formats.glosses.interlinear.fields import NAMED
from treegloss.formats.glosses.interlinear.lines import ROWS
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.glosses.spelling import folded

POSITION = "position"
ROLES = {role: title for role, title in gloss_columns.ROLES.items() if role != "guesses"}
ROLES |= {POSITION: "Number of the word"}
_NAMES = {
    "words": re.compile(r"[gp]word|(?:word|surface)?forms?"),
    POSITION: re.compile(r"(?:g?word|token|tok|w)(?:id|no|nr|num|number|index|idx)|position|index"),
    "id": re.compile(
        r"[us]id|sent|line|(?:sent|sentence|utt|utterance|clause|line|example|ex|phrase)(?:id|no|nr|num|number)"
    ),
}
_TITLE = re.compile(r"(?i)(?:text|title|doc|document|file|story)[-_ ]?(?:id|name|title)?")
_OCCASION = re.compile(r"(?i)date|year|page|session|speaker|consultant|source|recording|file|tone|class")
"""Columns in which a word list has numbers that repeat."""
_SAMPLE = 2_000


class Row(NamedTuple):
    place: int
    cells: list[str]
    is_apart: bool
    """Whether an empty row is above it."""


def named(name: str) -> Column:
    role = next((role for role, names in _NAMES.items() if names.fullmatch(sheets.key(name))), "")
    return Column(name, role) if role else gloss_columns.named(name)


def known(name: str) -> bool:
    return named(name).role != "meta"


def with_gaps(table: sheets.Table, rows: Iterable[sheets.Row]) -> Iterator[Row]:
    """The table's rows, which leave out the empty ones."""
    empty = (place for place, cells in table.raw() if not any(map(str.strip, cells)))
    gap, last = -1.0, None
    for place, cells in rows:
        while table.separator and last is not None and gap < last:
            gap = next(empty, inf)
        is_apart = last is not None and (gap < place if table.separator else place > last + 1)
        yield Row(place, cells, is_apart)
        last = place


def _runs(values: Sequence[str]) -> list[str]:
    """An empty cell goes on with the value above."""
    return [value for value, _ in groupby(filter(None, values))]


def _counts(values: Sequence[str]) -> bool:
    """Whether these are numbers that start again, one by one, as those of words do in each sentence."""
    runs = _runs(values)
    if not runs or not all(re.fullmatch("[0-9]{1,6}", value) for value in runs):
        return False
    steps = [int(b) == int(a) + 1 or (int(b) < int(a) and b == runs[0]) for a, b in pairwise(runs)]
    return all(steps) and runs.count(runs[0]) > 1 and 3 * len(runs) > len(values)


def _is_single(values: Sequence[str], exceptions: int = 0) -> bool:
    """Whether nearly all are one word."""
    several = sum(bool(re.search(r"\s|\\t", value)) for value in values)
    return any(values) and several <= max(len(values) / 10, exceptions)


def guessed(names: Sequence[str], rows: Sequence[Row]) -> list[Column]:
    """The roles. That of the id goes to the finest column that repeats, short of one that numbers words."""
    columns = list(map(named, names))
    values = [[row.cells[n] for row in rows[:_SAMPLE]] for n in range(len(names))]

    def having(*roles: str) -> list[int]:
        return [n for n, column in enumerate(columns) if column.role in roles]

    def give(role: str, best: Iterable[int]) -> None:
        chosen = next(iter(best), None)
        for n in having(role):
            columns[n] = columns[n].with_role("meta") if n != chosen else columns[n]
        if chosen is not None:
            columns[chosen] = columns[chosen].with_role(role)

    changing = (
        n for n in having("text") if _is_single(values[n]) and not any(map(str.isdigit, values[n][:1]))
    )
    give(
        "words", [*having("words"), *(n for n in changing if 5 * len(_runs(values[n])) > 4 * len(values[n]))]
    )
    for role in ("morphemes", "gloss", "pos", *NAMED):
        give(role, having(role))
    forms = [values[n] for n in having("words")] * bool(having("morphemes"))

    def numbers_words(n: int) -> bool:
        pairs = (
            _runs([f"{id}\n{form}" * bool(id) for id, form in zip(values[n], forms[0], strict=True)])
            if forms
            else ()
        )
        repeats = not having("morphemes") and any(a == b != "" for a, b in pairwise(values[n]))
        return (_counts(values[n]) and not repeats) or 1 < len(pairs) == len(_runs(values[n])) < len(
            values[n]
        )

    def is_id(n: int) -> bool:
        runs, role = _runs(values[n]), columns[n].role
        is_numbered = _is_single(runs) and all(re.search("[0-9]", run) for run in runs)
        is_unbroken = len(set(runs)) == len(runs) > 1 and values[n][0] and 3 * len(runs) <= 2 * len(values[n])
        is_counted = is_numbered or 2 * sum(map(str.isdigit, values[n])) > len(values[n])
        is_known = role == "id" or (role == "text" and is_counted)
        is_likely = is_numbered and is_unbroken and not _OCCASION.search(names[n])
        return 0 < len(runs) < len(values[n]) and bool(is_known or is_likely)

    give(POSITION, [*having(POSITION), *filter(numbers_words, having("id", "meta"))])
    ids = filter(is_id, having("id", "text", "meta"))
    give(
        "id",
        sorted(ids, key=lambda n: (columns[n].role == "meta" and bool(having("id")), -len(_runs(values[n])))),
    )
    spoken = next((values[n] for n in having("words", "morphemes")), ())
    give("text", (n for n in having("text") if _has_words(values[n], spoken)))
    return columns


def _has_words(lines: Sequence[str], forms: Sequence[str]) -> bool:
    """Whether a column has the sentences in which the rows' words occur, and not the title of a text."""
    pairs = [(folded(line), folded(form)) for line, form in zip(lines, forms, strict=False) if line]
    found = sum(form.strip("-=").partition("-")[0] in line for line, form in pairs)
    return 3 * found > len(pairs) and not _is_single(_runs(lines))


def _after_stops(rows: Sequence[Row], words: int) -> set[int]:
    """The places of the words that follow a row with a full stop, if such rows outnumber the empty ones."""
    found, is_over = set(), False
    for row in rows:
        if any(map(str.isalnum, form := row.cells[words])):
            found.update([row.place] * is_over)
            is_over = False
        is_over = is_over or form in (".", "?", "!", "。")
    return found if len(found) > 2 * sum(row.is_apart for row in rows) else set()


def sentences(columns: Sequence[Column], rows: Sequence[Row]) -> Iterator[list[Row]]:
    """The rows of each sentence.

    Without ids, one ends at an empty row, at another text or translation, or where words are counted anew.
    Where there is none of these, a row with a full stop ends it.
    """
    at = {column.role: n for n, column in reversed(list(enumerate(columns)))}
    keys = [at[role] for role in ("text", "translation") if role in at]
    if "id" in at:  # Each text may number its sentences from 1.
        keys = [
            at["id"],
            *(n for n, c in enumerate(columns) if c.role == "meta" and _TITLE.fullmatch(c.name)),
        ]
    starts = _after_stops(rows, at["words"]) if "words" in at and not keys and POSITION not in at else ()
    group: list[Row] = []
    seen: dict[int, str] = {}
    last = -1, ""
    for row in rows:
        number, form = (row.cells[at[role]] if role in at else "" for role in (POSITION, "words"))
        word = (int(number), form or last[1]) if re.fullmatch("[0-9]{1,9}", number) else None
        is_first = word and word[0] <= last[0] and not (word == last and "morphemes" in at)
        is_new = any(row.cells[n] and seen.get(n, row.cells[n]) != row.cells[n] for n in keys)
        if group and (is_new or ("id" not in at and (row.is_apart or is_first or row.place in starts))):
            yield group
            group, seen = [], {}
        group.append(row)
        seen |= {n: row.cells[n] for n in keys if row.cells[n]}
        last = word or last
    if group:
        yield group


def with_tiers(columns: Sequence[Column], groups: Sequence[Sequence[Row]]) -> list[Column]:
    """A column that is the same throughout each sentence, or has a value in its first row, is metadata."""

    def varies(n: int) -> bool:
        own = ([row.cells[n] for row in group] for group in groups)
        return any(len(set(cells)) > 1 and any(cells[1:]) for cells in own)

    return [c._replace(role="keep") if c.role == "meta" and varies(n) else c for n, c in enumerate(columns)]


def _has_bare_cells(head: str, separators: str) -> bool:
    """Whether many lines have a cell of one word. It is quicker to tell than where the header is."""
    lines = re.findall(r"\S.*", head[:4_000])
    bare = re.compile(rf"(?:^|[{separators}]) *+[^\s{separators}]++ *+(?:[{separators}]|$)")
    return 3 * sum(bool(bare.search(line)) for line in lines) >= len(lines)


def _shows_sentences(columns: Sequence[Column], groups: Sequence[Sequence[Row]]) -> bool:
    """Whether rows that have no id are more than one-word sentences, of which some lack a translation."""
    at = {column.role: n for n, column in reversed(list(enumerate(columns)))}
    if (
        "text" in at
        or POSITION in at
        or "translation" not in at
        or any(group[0].is_apart for group in groups)
    ):
        return True
    said = [any(" " in row.cells[at["translation"]] for row in group) for group in groups if group[1:]]
    return 2 * sum(said) >= len(said)


def recognises(separators: str, source: Source) -> bool:
    """Whether rows have single words with glosses or tags, and form sentences. A word list's do not."""
    if sheets.is_workbook(source) == bool(separators) or source.head.lstrip()[:1] in ("<", "{", "\\"):
        return False
    if separators and not _has_bare_cells(source.head, separators):
        return False
    table = sheets.find_table(source, known)
    if (
        not table
        or table.separator not in separators
        or table.score < 2
        or len(table.names) > sheets.MAX_COLUMNS
    ):
        return False
    if not any(named(name).role in ("gloss", "pos", "morphemes") for name in table.names):
        return False
    rows: list[Row] = []
    with suppress(Malformed):
        rows += islice(with_gaps(table, table.rows()), _SAMPLE // 20)
    columns = guessed(table.names, rows)
    own = {c.role: [row.cells[n] for row in rows] for n, c in enumerate(columns) if c.role in ROWS}
    forms = [own[role] for role in ("words", "morphemes") if role in own]
    if not forms or len(own) < 2:
        return False
    groups, roles = list(sentences(columns, rows)), {column.role for column in columns}
    is_grouped = len(groups) < len(rows) if "text" in roles else 1 < len(groups) <= 2 * len(rows) / 3
    was = {column.role: named(column.name).role for column in columns}
    if was.get("words") == "text" and was.get("id") not in ("id", "text") and not {"text", POSITION} & roles:
        return False  # The header calls them sentences, and no column says otherwise.
    has_sentences = "id" in roles or (is_grouped and _shows_sentences(columns, groups))
    return has_sentences and all(_is_single(cells, len(rows) > 2) for cells in forms)

"""An example as it stands in a file, the sentence that it is read as, and the cells that an edit changes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from treegloss.formats.base import Malformed, one_line
from treegloss.formats.glosses.interlinear import part_tiers, roles
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.formats.glosses.interlinear.lines import aligned, with_text
from treegloss.formats.io.source import Field, Source
from treegloss.glosses.notation import MISSING, items, segmented, unescaped
from treegloss.glosses.scheme.leipzig import STANDARD
from treegloss.glosses.sentence import LABEL_TIERS, Sentence
from treegloss.glosses.spelling import folded, is_punctuation

_ROLES = roles.titles("text", "morphemes", "gloss", "pos") | {"keep": "A further tier"}
_SAMPLE = 200
_JUDGEMENT = re.compile(r"(?:[*#%]++\?*+|\?++\*?)(?=[^\s?*])")
_CLINGING = re.compile(r"(?s)([“«„¿¡\[]*+)(.*?[^\s.,;!?…”»\]])([.,;!?…”»\]]*+)")
_SOURCE = r"\((?:[^()]|\([^()]*+\))*+\)|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
_QUOTED = re.compile(rf"(?s)\s*+([‘“„‚«'\"`].*?[’”“‘»'\"])([.,;]?\s*+(?:(?:{_SOURCE})[.,;]?\s*+)*+)")
_SEVERAL = re.compile(r"[’”'\"],? (?:\S{1,6} )?[‘“]")
_TAG = re.compile(
    r"(?i)[-=]?(?:[nvapdc]|adj|adv|pro|pro?n|det|art|prep|adp|postp?|[cs]?conj|comp|num|pa?rt|ptc|aux|noun|verb"
    r"|propn|np|pn|nprop|v[it]|dem|int(?:er)?j|[sp]fx|suff?|pref|clit|cop|punct)(?:[-=.:]|$)"
)


class Cell(NamedTuple):
    start: int
    end: int
    text: str
    kept: str = ""
    """Markup inside it that says nothing of its text, such as a footnote, and that an edit must leave."""
    mark: str = ""
    """The judgement or the quotation mark with which it begins, and which its text is without."""


Row = list[Cell]


@dataclass
class Example:
    start: int
    end: int
    blocks: list[list[Row]] = field(default_factory=list)
    """The aligned rows, once for each time that they wrap."""
    line: Cell | None = None
    """The sentence as it is written, where that stands above the rows and is not aligned with them."""
    translations: list[Cell] = field(default_factory=list)
    """Each includes its quotation marks, but its text is without them."""
    id: str = ""
    notes: list[str] = field(default_factory=list)
    meta: dict[str, str] = field(default_factory=dict)
    opener: str = ""
    """The command or the number with which it begins."""
    rows_end: int = 0
    """Where a first translation would go."""

    def row(self, number: int) -> list[str]:
        return [cell.text for block in self.blocks for cell in block[number]]

    @property
    def height(self) -> int:
        return len(self.blocks[0])

    def say(self, name: str, text: str) -> None:
        if text := " ".join(text.split()):
            text = text[1:-1] if re.fullmatch(r"\([^()]+\)", text) else text
            self.meta[name] = f"{self.meta[name]}; {text}" if self.meta.get(name, text) != text else text

    def add(self, block: list[Row]) -> None:
        """Add rows. The first word loses its judgement, and a mark with no gloss gets an empty one."""
        first = block[0]
        if not self.blocks and first and (mark := _JUDGEMENT.match(first[0].text)):
            self.say("judgement", mark[0])
            first[0] = first[0]._replace(text=first[0].text[mark.end() :], mark=mark[0])
        marks = [is_punctuation(cell.text) for cell in first]
        for row in block[1:]:
            if row and len(first) > len(row) == marks.count(False):
                cells, at = iter(row[:]), row[0].start
                row.clear()
                for is_mark in marks:
                    row.append(Cell(at, at, "") if is_mark else next(cells))
                    at = row[-1].end
        if len(set(map(len, block))) == 1:
            filled = [column for column in zip(*block, strict=True) if any(cell.text for cell in column)]
            block = [list(row) for row in zip(*filled, strict=True)] or block
        self.blocks.append(block)


def quoted(text: str) -> tuple[int, int, str] | None:
    """Where a translation in quotation marks starts and ends, and its text. A source may follow it.

    >>> quoted("‘The boys’ (own) house.’ (Ek 2001)")
    (0, 24, 'The boys’ (own) house.')
    """
    if not (match := _QUOTED.fullmatch(text[:5000])) or len(text) > 5000:
        return None
    return *match.span(1), match[1] if _SEVERAL.search(match[1]) else match[1][1:-1].strip()


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(text[:300])))


def resembles(one: str, other: str) -> bool:
    """Whether two lines spell much the same, as a sentence and its morphemes do."""
    one, other = _letters(one), _letters(other)
    return bool(one) and (one == other or SequenceMatcher(None, one, other, autojunk=False).ratio() > 0.7)


@lru_cache(maxsize=2**14)
def has_label(cell: str) -> bool:
    """Whether a cell has a grammatical label, such as ``-PL``, ``3sg`` or ``NEG``."""
    parts = re.split(r"[-=.:~<>\\/\[\]()]", cell[:200])
    if len(filled := [part for part in parts if part]) > 1 and any(
        len(p) > 1 and p.isupper() for p in filled
    ):
        return True
    return any(
        re.fullmatch(r"(?i)[123](?:sg|pl|du)\w*", part) or (len(part) > 1 and part in STANDARD)
        for part in filled
    )


def has_tags(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_TAG.match(cell)) for cell in cells) > len(cells)


def _guessed(rows: Sequence[Sequence[str]]) -> list[str]:
    """The glosses are the first row with many labels, and the morphemes the one above with most marks."""
    found = ["text", *("pos" if len(rows) > 2 and has_tags(row) else "keep" for row in rows[1:])]
    free = [n for n, role in enumerate(found) if role == "keep"] or [len(rows) - 1]
    labels = {n: sum(map(has_label, rows[n])) for n in free}
    gloss = next((n for n in free if 2 * labels[n] > max(labels.values())), free[-1])
    found[gloss] = "gloss"
    marks = {n: sum(bool(re.search("[-=]", cell)) for cell in rows[n]) for n in (0, *free) if n < gloss}
    found[max(reversed(marks), key=marks.__getitem__)] = "morphemes"
    found[0] = "text"
    return [role if role not in found[:n] else "keep" for n, role in enumerate(found)]


def mapped(source: Source, examples: Sequence[Example]) -> dict[int, list[str]]:
    """The roles of the rows, for examples of each height."""
    found = {}
    for height in sorted({example.height for example in examples}):
        sample = [example for example in examples if example.height == height][:_SAMPLE]
        guess = _guessed([[cell for one in sample for cell in one.row(n)] for n in range(height)])
        fields = (
            Field(
                f"line {n + 1} of {height}", role, _ROLES, tuple(" ".join(e.row(n))[:200] for e in sample[:3])
            )
            for n, role in enumerate(guess)
        )
        found[height] = chosen = list(source.map(fields).values())
        if any(chosen.count(role) > 1 for role in _ROLES if role != "keep"):
            raise Malformed(sample[0].start, "Two lines of an example have one role. Choose “keep” for one.")
        if not {"text", "morphemes"} & {*chosen}:
            raise Malformed(sample[0].start, "No line of the example is its text. Give one that role.")
    return found


def _apart(cell: str) -> tuple[str, str, str]:
    """The punctuation before a word, the word, and that after it."""
    match = _CLINGING.fullmatch(cell) if len(cell) < 200 else None
    return (match[1], match[2], match[3]) if match else ("", cell, "")


def _tier(number: int) -> str:
    return f"line {number + 1}"


def sentence_of(example: Example, layout: Mapping[int, Sequence[str]]) -> Sentence:
    own = layout[example.height]
    given = {role: example.row(n) for n, role in enumerate(own)}
    words, cuts = given.get("text", []), given.get("morphemes", [])
    line = example.line.text if example.line else ""
    if line and not cuts:
        words, cuts = [], words
    gloss, pos = (
        [_apart(cell)[1] if cell[-1:] in ",." else cell for cell in given.get(r, ())] for r in LABEL_TIERS
    )
    sentence = aligned(line, words, [_apart(cell)[1] for cell in cuts], gloss, pos)
    further = [
        (part_tiers.OF_WORDS + _tier(n), " ".join(part_tiers.item(cell) for cell in example.row(n)))
        for n, role in enumerate(own)
        if role == "keep"
    ]
    sentence = with_text(sentence, line)._replace(
        id=example.id,
        translations=tuple(("", cell.text) for cell in example.translations if cell.text),
        notes=tuple(example.notes),
        tiers=tuple(further),
        meta=tuple(example.meta.items()),
    )
    return part_tiers.spread(sentence)


def rows_of(sentence: Sentence, own: Sequence[str], has_line: bool = False) -> list[list[str]]:
    """The cells for rows with these roles. Without a row of morphemes, the text shows them."""
    found = []
    for n, role in enumerate(own):
        if role in LABEL_TIERS:
            row = items(sentence, "gloss" if role == "gloss" else "pos")
        elif role == "keep":
            row = [hidden(word.extra, _tier(n)) or "" for word in sentence.words]
        elif role == "text" and "morphemes" in own:
            row = list(sentence.forms)
        else:
            row = []
            for word in sentence.words:
                before, form, after = _apart(word.form)
                cut = segmented(word.morphemes)
                if role == "text" and not has_line:
                    cut = cut and (word.form if cut == form else before + _apart(cut)[1] + after)
                row.append(cut or word.form)
        found.append([one_line(unescaped(cell)) * (cell != MISSING) for cell in row])
    return found


def slots(was: Sequence[str], now: Sequence[str]) -> list[list[int]]:
    """For each old word, the new ones that take its place."""
    found: list[list[int]] = [[] for _ in was]
    for _, start, end, first, last in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        for offset, number in enumerate(range(first, last)):
            found[min(start + offset, max(end - 1, 0))].append(number)
    return found


def changes(
    example: Example, own: Sequence[str], was: Sentence, now: Sentence
) -> Iterator[tuple[int, Cell, list[str]]]:
    """The cells that differ, each with the number of its row and the cells that take its place."""
    places = slots(was.forms, now.forms)
    rows = (rows_of(sentence, own, bool(example.line)) for sentence in (was, now))
    for number, (old, new) in enumerate(zip(*rows, strict=True)):
        cells = [cell for block in example.blocks for cell in block[number]]
        if old == new or not cells:
            continue
        if len(cells) == len(old) == len(places) and len(new) == len(now.words):
            groups = [[new[at] for at in slot] for slot in places]
            changed = [(n, group) for n, group in enumerate(groups) if group != [old[n]]]
        else:
            changed = [(n, new[n : n + 1 if n + 1 < len(cells) else None]) for n in range(len(cells))]
        for n, group in changed:
            if len(group) == 1 and _apart(group[0])[1] == group[0] and len(cells) == len(old):
                before, inner, after = _apart(cells[n].text)  # Punctuation that the reader took off stays.
                group = [before + group[0] + after] if inner == old[n] else group
            yield number, cells[n], [cells[n].mark + text for text in group[:1]] + group[1:]


def translated(example: Example, was: Sentence, now: Sentence) -> Iterator[tuple[Cell | None, str]]:
    """The translations that differ, each with its cell if it has one. An empty one is to go."""
    old, new = ([one_line(text) for _, text in one.translations] for one in (was, now))
    for cell, before, after in zip_longest(example.translations, old, new):
        if before != after:
            yield cell, after or ""


def usual_roles(sentence: Sentence) -> list[str]:
    """The rows that a new example needs."""
    cuts = rows_of(sentence, ["text"])[0]
    has_tags = any(word.pos for word in sentence.words) or any(m.pos for m in sentence.morphemes())
    return ["text", *["morphemes"] * (cuts != list(sentence.forms)), "gloss", *["pos"] * has_tags]

"""Examples as plain lines: a number, two to four aligned rows that may wrap, and a translation."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from treegloss.formats.base import MAX_SENTENCE_TOKENS, Located, Malformed, Warn
from treegloss.formats.glosses.displayed.example import (
    Cell,
    Example,
    Row,
    has_label,
    has_tags,
    mapped,
    quoted,
    resembles,
    sentence_of,
)
from treegloss.formats.glosses.interlinear import roles
from treegloss.formats.io.source import Source
from treegloss.glosses.scheme.leipzig import STANDARD
from treegloss.glosses.spelling import folded, is_punctuation

MAX_ROWS = 5
_NUMBER = re.compile(
    r"[^\S\n]*+(?:(?:\((\d[\w.:'′-]{0,20}|[ivx]{2,5}|[A-Za-z][\w.:-]{0,30}\d)\)|\[(\d{1,5})\]|(\d{1,5}[a-z]?)[.)])(?!\S))?"
    r"[^\S\n]*+(?:(\(?[a-z][.)])(?!\S))?[^\S\n]*+"
)
_WORDS = re.compile(r"\S++")
_WITH_AFFIXES = re.compile(r"\S++(?:(?:(?<=\w[-=])[^\S\n]++|[^\S\n]++(?=[-=]\w))\S++)*+")
_COLUMNS = re.compile(r"\S++(?: \S++)*+")
_TABBED = re.compile(r"\S++(?: ++\S++)*+")
_OPENING = tuple("‘“„‚«'\"`")
_STANDARD = re.compile("|".join(["[123](?:sg|pl)", *(label for label in STANDARD if label[1:])]))
_HINT = re.compile(rf"(?<![A-Za-z])(?:{_STANDARD.pattern})(?![A-Za-z])")
_CODE = re.compile(r"^(?:[#(]?\d+|_|--|\([^)]*|[^(]*\)+)$|[|;]")
_ROW_NAME = re.compile(r"(?i)[a-z]{1,12}:|lex\.(?: .*)?|(?:word )?gloss(?:es)?")
_SHAPES = ((2, 2), (2, 3), (3, 3), (3, 4))
"""The numbers of rows and of lines that each example of a regular file may have."""
_STOPS = tuple(".?!")
_LEFT_OUT = "A line that is no part of a glossed example was left out."


class _Line(NamedTuple):
    start: int
    at: int
    """Where its text starts, after any number."""
    text: str
    number: str
    letter: str
    is_apart: bool
    """Whether an empty line is above it."""

    @property
    def end(self) -> int:
        return self.at + len(self.text)

    @property
    def is_numbered(self) -> bool:
        return bool(self.number or self.letter)

    def cells(self, pattern: re.Pattern[str]) -> Row:
        found = islice(pattern.finditer(self.text), MAX_SENTENCE_TOKENS + 1)
        join = "" if pattern is _WITH_AFFIXES else " "
        return [Cell(self.at + m.start(), self.at + m.end(), join.join(m[0].split())) for m in found]


class _Evidence(IntEnum):
    """What shows that a row glosses the one above."""

    NONE = 0
    SMALL_LETTERS = 1
    SAME_MARKS = 2
    LABELS = 3


class _Block(NamedTuple):
    rows: list[Row]
    evidence: _Evidence
    is_aligned: bool = True


def is_number(id: str) -> bool:
    """Whether an id in parentheses is read as the number of an example."""
    return bool((match := _NUMBER.match(f"({id})")) and match[1])


def _lines(text: str) -> list[_Line]:
    found, end = list[_Line](), 0
    for line in re.finditer(r"(?m)^[^\S\n]*+\S[^\n]*+", text):
        number = _NUMBER.match(text, *line.span())
        assert number
        is_apart = not found or line.start() > end + 1
        name, letter = number[1] or number[2] or number[3] or "", (number[4] or "").strip("(.)")
        start = number.start(4) if name and letter else line.start()
        found.append(
            _Line(start, number.end(), text[number.end() : line.end()].rstrip(), name, letter, is_apart)
        )
        end = line.end()
    return found


def _labels(row: Row) -> int:
    return sum(has_label(cell.text) for cell in row)


def _marks(row: Row) -> list[int]:
    return [cell.text.count("-") + cell.text.count("=") for cell in row]


def _joined(row: Row) -> str:
    return " ".join(cell.text for cell in row)


def _evidence(above: Row, row: Row) -> _Evidence:
    if _labels(row) > 2 * _labels(above):
        return _Evidence.LABELS
    is_parallel = len(row) > 1 and any(_marks(row)) and _marks(row) == _marks(above)
    parts = (part for cell in row for part in re.split("[-=.]", cell.text)[1:] if len(part) > 1)
    is_small = any(part.upper() in STANDARD for part in parts)
    if _labels(above) or not (is_parallel or is_small) or resembles(_joined(above), _joined(row)):
        return _Evidence.NONE
    return _Evidence.SAME_MARKS if is_parallel else _Evidence.SMALL_LETTERS


def _width(row: Row) -> int:
    return sum(not is_punctuation(cell.text) for cell in row)


def _is_heading(line: Row, below: Row) -> bool:
    """Whether a line is neither the row below in another form, nor in another script."""
    is_latin = all(re.search("[a-z]", folded(_joined(row)[:300])) for row in (line, below))
    return is_latin and not resembles(_joined(line), _joined(below))


def _in_words(block: _Block) -> _Block:
    """Where an affix has a column of its own, join it to its stem, and its gloss to the stem's."""
    rows = [list(row) for row in block.rows]
    if len(set(map(len, rows))) > 1:
        return block
    for n in range(len(rows[0]) - 1, 0, -1):
        if mark := re.search(r"(?<=\w)[-=](?= )|(?<= )[-=](?=\w)", _joined(rows[0][n - 1 : n + 1])):
            for row in rows:
                a, b = row[n - 1 : n + 1]
                text = a.text.rstrip("-=") + mark[0] + b.text.lstrip("-=")
                row[n - 1 : n + 1] = [Cell(a.start, b.end, text)]
    return block._replace(rows=rows)


class _Reader:
    def __init__(self, text: str) -> None:
        self.lines = _lines(text)
        self.left_out: list[_Line] = []
        self._quotation = lru_cache(32)(self._find_quotation)
        self._block = lru_cache(32)(self._find_block)

    def _follows(self, n: int) -> bool:
        return n < len(self.lines) and not (self.lines[n].is_apart or self.lines[n].is_numbered)

    def _find_quotation(self, n: int) -> int:
        """How many lines a translation in quotation marks takes from here."""
        if n >= len(self.lines) or self.lines[n].is_numbered or not self.lines[n].text.startswith(_OPENING):
            return 0
        count = 1
        while not quoted(" ".join(line.text for line in self.lines[n : n + count])):
            if count > 10 or not self._follows(n + count):
                return 0
            count += 1
        below = self._follows(n + 1) and _evidence(
            self.lines[n].cells(_WORDS), self.lines[n + 1].cells(_WORDS)
        )
        return 0 if below == _Evidence.LABELS and not self.lines[n + 1].text.startswith(_OPENING) else count

    def _aligned(self, lines: Sequence[_Line], pattern: re.Pattern[str], height: int) -> _Block | None:
        rows = [lines[0].cells(pattern)]
        for row in (line.cells(pattern) for line in lines[1:]):
            if len(row) != len(rows[0]) and not len(row) == _width(row) == _width(rows[0]):
                break
            rows.append(row)
        found = [_Evidence.NONE, *map(_evidence, rows, rows[1:])]
        gloss = next(
            (n for n, one in enumerate(found) if one >= _Evidence.SAME_MARKS), found.index(max(found))
        )
        if not gloss:
            rows = rows[:height] if height else rows
            is_like = _marks(rows[-1]) in map(_marks, rows[:-1]) and not rows[-1][-1].text.endswith(_STOPS)
            return _Block(rows, _Evidence.NONE) if is_like else None
        end = gloss + 1
        while end < len(rows) and (_labels(rows[end]) or has_tags([cell.text for cell in rows[end]])):
            end += 1
        is_headed = gloss > 1 and _is_heading(*rows[:2]) and not has_tags([cell.text for cell in rows[1]])
        return None if is_headed else _Block(rows[: max(end, height)], found[gloss])

    def _find_block(self, n: int, height: int = 0) -> _Block | None:
        """The rows that start here. ``height`` is that of the rows before, which these may continue."""
        end = n + 1
        while end < n + MAX_ROWS and self._follows(end) and not self._quotation(end):
            end += 1
        lines = self.lines[n:end]
        if len(lines) < 2 or not lines[0].text:
            return None
        patterns = [_TABBED] * all("\t" in line.text for line in lines[:2]) + [_WORDS]
        patterns += [_COLUMNS] * all("  " in line.text for line in lines[:2])
        if any(re.search(r"\s[-=]\w|\w[-=]\s", line.text) for line in lines):
            patterns.insert(0, _WITH_AFFIXES)
        blocks = [
            b for pattern in patterns if (b := self._aligned(lines, pattern, height)) and b.rows[0][0].text
        ]
        blocks = [b for b in blocks if " " not in b.rows[0][0].text or len(b.rows[0]) > 1]
        best = max(blocks, key=lambda block: (block.evidence, len(block.rows)), default=None)
        rows = [line.cells(_WORDS) for line in lines[:2]]
        if not best and 4 * _labels(rows[1]) >= len(rows[1]) and _evidence(*rows) == _Evidence.LABELS:
            return _Block(rows, _Evidence.LABELS, False)
        return _in_words(best) if best and patterns[0] is _WITH_AFFIXES else best

    def _translations(self, n: int, example: Example, is_sure: bool) -> int:
        """Read the lines from here that translate the rows, and give the number of the next."""
        while count := self._quotation(n):
            lines = self.lines[n : n + count]
            text = "".join(line.text + " " * (after.at - line.end) for line, after in pairwise(lines))
            text += lines[-1].text
            found = quoted(text)
            if not found or (example.translations and lines[0].is_apart):
                break
            at, said = lines[0].at, " ".join(found[2].split())
            example.translations.append(Cell(at, at + found[1], said, mark=text[0]))
            rest = text[found[1] :].lstrip(".,; ")
            example.say("comment" if re.search("[‘“]", rest) else "source", rest)
            example.end, n = lines[-1].end, n + count
        while self._follows(n) and (is_sure or example.translations) and not self._block(n):
            line = self.lines[n]
            if re.fullmatch(r"[(\[].*[)\]]", line.text):
                example.say("comment" if re.search("[‘“]", line.text) else "source", line.text)
            elif not example.translations:
                example.translations.append(Cell(line.at, line.end, " ".join(line.text.split())))
            elif (last := example.translations[-1]).text[-1:].isalnum() and line.text[0].islower():
                example.translations[-1] = Cell(last.start, line.end, f"{last.text} {line.text}")
            else:
                break
            example.end, n = line.end, n + 1
        return n

    def _wrapped(self, n: int, first: _Block) -> list[_Block]:
        """The first rows, and those after them that have no number of their own."""
        blocks, height = [first], len(first.rows)
        while (
            (n := n + height) < len(self.lines) and not self.lines[n].is_numbered and not self._quotation(n)
        ):
            is_over = self.lines[n].is_apart and blocks[-1].rows[0][-1].text.endswith(_STOPS)
            if is_over or not (block := self._block(n, height)) or len(block.rows) != height:
                break
            if (
                not block.evidence
                and (below := self._follows(n + 1) and self._block(n + 1))
                and below.evidence
            ):
                break
            blocks.append(block)
        return blocks

    def _example(self, head: _Line, blocks: Sequence[_Block]) -> Example:
        example = Example(head.start, blocks[-1].rows[-1][-1].end)
        example.rows_end = example.end
        for block in blocks:
            example.add(block.rows)
        return example

    def _heads(self, n: int) -> list[_Line]:
        """The lines just above, which nothing has claimed: a heading, or the sentence as it is written."""
        heads: list[_Line] = []
        while (
            len(heads) < 3 and self.left_out and self._follows(n) and self.left_out[-1] is self.lines[n - 1]
        ):
            heads.insert(0, self.left_out.pop())
            n -= 1
        is_prose = heads and self._follows(n) and self.left_out and self.left_out[-1] is self.lines[n - 1]
        if is_prose or (heads[1:] and not heads[0].is_numbered and self._block(n)):
            self.left_out += heads  # A paragraph, or rows with no sign of glosses, are no heading.
            return []
        return heads

    def _regular(self, height: int, size: int) -> list[Example]:
        """All lines in groups of one shape, if they are. Those that have labels vouch for the others."""
        found, labelled = [], 0
        for n in range(0, len(self.lines) * (len(self.lines) % size == 0), size):
            lines = self.lines[n : n + size]
            rows = [line.cells(_WORDS) for line in lines]
            if (
                not all(rows)
                or any(line.is_numbered for line in lines[1:])
                or lines[0].is_numbered != self.lines[0].is_numbered
                or any(line.is_apart or quoted(line.text) for line in lines[1:height])
                or (lines[height - 1].text.endswith(_STOPS) and not _labels(rows[height - 1]))
                or len(set(map(_width, rows[:height]))) > 1
                or any(_labels(row) > _labels(rows[height - 1]) for row in rows)
                or (height > 2 and _is_heading(*rows[:2]))
            ):
                return []
            labelled += _evidence(*rows[height - 2 : height]) >= _Evidence.SAME_MARKS
            example = self._example(lines[0], [_in_words(_Block(rows[:height], _Evidence.NONE))])
            example.id = lines[0].number + lines[0].letter
            if size > height:
                last, said = lines[-1], quoted(lines[-1].text)
                is_quoted = said and said[1] == len(last.text)
                text = " ".join((said[2] if said and is_quoted else last.text).split())
                example.translations = [Cell(last.at, last.end, text, mark=last.text[0] * bool(is_quoted))]
                example.end = last.end
            found.append(example)
        # Where there is no line for a translation, every other group could be two of them.
        return found if (4 if size > height else 2) * labelled > len(found) > 1 else []

    def examples(self) -> list[Example]:
        found = list(self._one_by_one())
        is_whole = not self.left_out and all("heading" not in one.meta for one in found)
        for height, size in _SHAPES if found else ():
            if len(self.lines) >= size * (len(found) + is_whole) and (regular := self._regular(height, size)):
                self.left_out = []
                return regular
        return found

    def _one_by_one(self) -> Iterator[Example]:
        n, number, heading = 0, "", ""
        while n < len(self.lines):
            line = self.lines[n]
            if line.number:
                number, heading = line.number, ""
            if not (block := self._block(n)):
                if line.number and not line.letter and n + 1 < len(self.lines) and self.lines[n + 1].letter:
                    heading = line.text
                else:
                    self.left_out.append(line)
                n += 1
                continue
            blocks, heads = self._wrapped(n, block), self._heads(n)
            head, height = (heads or [line])[0], len(block.rows)
            evidence = max(block.evidence for block in blocks)
            is_sure = evidence >= _Evidence.SAME_MARKS
            example = self._example(head, blocks)
            after = self._translations(n + height * len(blocks), example, is_sure)
            is_framed = bool(example.translations) or head.is_numbered
            if not (
                self._quotation(n + height * len(blocks)) or (is_sure and (block.is_aligned or is_framed))
            ):
                self.left_out += [*heads, *self.lines[n : n + height * (len(blocks) - 1) + 1]]
                n += height * (len(blocks) - 1) + 1
                continue
            parts = [example]
            if not is_framed:  # Nothing shows that the rows wrap, so each group is a sentence.
                starts = [head, *self.lines[n + height : after : height]]
                parts = [self._example(start, [block]) for start, block in zip(starts, blocks, strict=False)]
            parts[0].id = (head.number or number * bool(head.letter)) + head.letter
            parts[0].say("heading", heading * bool(head.letter))
            for above in heads:
                if not parts[0].line and resembles(above.text, " ".join(parts[0].row(0))):
                    parts[0].line = Cell(above.at, above.end, " ".join(above.text.split()))
                else:
                    parts[0].say("heading", above.text)
            yield from parts
            n = after


def _has_standard_label(example: Example) -> bool:
    cells = (cell for n in range(1, example.height) for cell in example.row(n))
    return any(has_label(cell) and _STANDARD.search(cell) for cell in cells)


def _is_speech(example: Example) -> bool:
    """Whether the rows have words, and not the numbers, blanks and brackets of a treebank."""
    cells = [cell for n in (0, -1) for cell in example.row(n) if cell]
    return 6 * sum(bool(_CODE.search(cell)) for cell in cells) < len(cells)


def recognises(source: Source) -> bool:
    """Whether most lines are examples or, among prose, several are beyond doubt. A table has a header."""
    head = source.head[: 2**14]
    quotations = len(re.findall(rf"(?m)^[^\S\n]*+[{''.join(_OPENING)}]\S", head))
    if not _HINT.search(head) and 16 * quotations <= head.count("\n"):
        return False
    first = re.split(r"[\t,;|]", head.lstrip().partition("\n")[0])
    if sum(bool(roles.guess(name)[0]) for name in first[:50] if len(name) > 1) > 1:
        return False
    reader = _Reader(head)
    if any(line.text.startswith(("\\", "<", "{")) for line in reader.lines[:3]):
        return False
    found = reader.examples()
    share = 1 - len(reader.left_out) / max(len(reader.lines), 1)
    labelled = [one for one in found if _has_standard_label(one) and (one.translations or one.row(0)[1:])]
    is_translated = any(cell.mark and len(one.row(0)) > 1 for one in found for cell in one.translations)
    if 2 * sum(map(_is_speech, found)) <= len(found):
        return False
    beyond_doubt = sum(bool(one.translations and one.id) for one in labelled)
    return bool((labelled and share > 0.6) or (is_translated and share > 0.8) or beyond_doubt > (share < 0.3))


def found(
    source: Source, warn: Warn = lambda place, message: None
) -> tuple[list[Example], dict[int, list[str]]]:
    """The examples, and the roles of their rows."""
    reader = _Reader(source.text)
    examples = reader.examples()
    named = [one for one in examples if _ROW_NAME.fullmatch(one.row(-1)[0])]
    if 2 * len(named) > len(examples):
        cause = f"These interlinear lines begin with their names, such as “{named[0].row(-1)[0]}”."
        raise Malformed(named[0].start, f"{cause} Take those out, or export the text in another format.")
    for line in reader.left_out:
        if not examples:
            raise Malformed(line.start, "There is no line of words here with a line of glosses under it.")
        warn(line.start, _LEFT_OUT)
    return examples, mapped(source, examples)


def read(source: Source) -> Located:
    examples, layout = found(source, source.warn)
    return ((example.start, sentence_of(example, layout)) for example in examples)

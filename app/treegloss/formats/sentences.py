"""Tokenised sentences, one a line: bare, after an id and a tab, or in a table with a header."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from treegloss.formats.base import Format, Located, Malformed, Warn, lines, one_line, unspaced
from treegloss.formats.labels import with_token_gaps
from treegloss.trees.tree import Token, Tree

_TEXT_COLUMNS = ("sentence", "sentences", "tokens", "text")
_ID_COLUMNS = ("id", "sent_id", "sentence_id", "sentence id", "sentid")
_SAMPLE = 50


def _cells(line: str, separator: str) -> list[str]:
    """A quotation mark that is a token of its own has a space after it, and does not quote a cell."""
    if separator != "\t" or not re.search(r'(^|\t)" ', line):
        try:
            return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, strict=True))]
        except csv.Error:
            pass
    return [cell.strip() for cell in line.split(separator)]


def _header(text: str) -> tuple[int, str, list[str]] | None:
    """The offset, separator and column names of a header among the first lines."""
    for number, (offset, line) in enumerate(islice(lines(text), 5)):
        for separator in "\t,;|":
            names = [cell.lower() for cell in _cells(line, separator)]
            if any(name in _TEXT_COLUMNS for name in names) and (
                any(name in _ID_COLUMNS for name in names)
                or (len(names) > 1 and " " not in line)
                or (len(names) == 1 and number == 0 and not set(line) & set("\t,;|") and names != ["text"])
            ):
                return offset, separator, names
    return None


def _tagged(tree: Tree) -> Tree:
    """Active DOP's ``word/TAG`` items, with ``_./GAP.x`` for a gap."""
    tokens = []
    for form, _, tag in (word.rpartition("/") for word in tree.words):
        pos, index = match.groups() if (match := re.fullmatch(r"(\w+)\.([a-z])", tag)) else (tag, "")
        tokens.append(Token(form, pos, coindex=index))
    return with_token_gaps(tree._replace(tokens=tuple(tokens)), lambda token: token.pos == "GAP")


def _table(text: str, warn: Warn, start: int, separator: str, names: list[str]) -> Located:
    column = next(names.index(name) for name in _TEXT_COLUMNS if name in names)
    if text[:start].strip():
        warn(0, "The lines above the table's header were left out.")
    for match in islice(re.compile(r"[^\n]+").finditer(text, start), 1, None):
        offset, line = match.start(), match[0]
        cells = _cells(line, separator)
        if not any(cells) or [cell.lower() for cell in cells] == names:
            continue
        if any(cells[len(names) :]):
            if column < len(names) - 1:
                cause = f"The row has {len(cells)} cells, but the header has {len(names)}."
                raise Malformed(
                    offset, f"{cause} Put quotation marks around a cell that holds “{separator}”."
                )
            cells[column] = line.split(separator, column)[column]
        row = dict(zip(names, cells, strict=False))
        words = row.pop(names[column], "").split()
        id = next((row.pop(name) for name in _ID_COLUMNS if name in row), "")
        tree = Tree.flat(words, id)._replace(meta=tuple(item for item in row.items() if all(item)))
        tagged = len(words) > 2 and all(re.fullmatch(r".+/[^/a-z0-9][^/]*", word) for word in words)
        yield offset, _tagged(tree) if tagged else tree


def read(text: str, warn: Warn) -> Located:
    if header := _header(text):
        yield from _table(text, warn, *header)
        return
    sample = [line for _, line in islice(lines(text), _SAMPLE)]
    with_id = re.compile(r"([^\s0-9]*+[0-9]\S*+)\t([^\t]+)")
    numbered = all(map(with_id.fullmatch, sample)) and any(" " in line for line in sample)
    for offset, line in lines(text):
        match = with_id.fullmatch(line) if numbered else None
        yield offset, Tree.flat(match[2].split(), match[1]) if match else Tree.flat(line.split())


def write(trees: Sequence[Tree]) -> Iterator[str]:
    """A table if the sentences have ids other than their numbers, and otherwise bare lines."""
    with_ids = any(tree.id not in ("", str(number)) for number, tree in enumerate(trees, 1))
    if with_ids:
        yield "id\tsentence\n"
    for number, tree in enumerate(trees, 1):
        id = f"{one_line(tree.id) or number}\t" if with_ids else ""
        yield id + " ".join(map(unspaced, tree.words)) + "\n"


FORMAT = Format("sentences", "Sentence list", (".txt",), lambda head: True, read, write, holds_trees=False)

"""The layouts of NEGRA export, CGEL, marker lines and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.merging import merged_cells, merged_lines
from treegloss.formats.verbatim.splicing import Cut, Layout, end_above, start_below
from treegloss.trees.labels import EMPTY_ELEMENT, MISSING, join_label, with_gaps_as_tokens
from treegloss.trees.tree import Tree

_BOS = re.compile(r"(?im)^[ \t]*#BOS[ \t]*(\S*)")
_EOS = re.compile(r"(?im)^[ \t]*#EOS(?:[^\S\n].*)?$")
_SUPPLEMENT = re.compile(r"(?m)^%% treegloss ")
_GAP = re.compile(r"\s(?:-NONE-|GAP\S*)\t")
_ROW = re.compile(r"(?m)^(?!%%|#[BE]OS).*\S[\t ]+[0-9]+$")


def _places(tree: Tree) -> dict[tuple[frozenset[int], int], int]:
    """The nodes by their tokens and their rank among the nodes over just those."""
    spans, seen, found = tree.spans(), Counter[frozenset[int]](), {}
    for node in tree.top_down():
        seen[span := spans[node.id]] += 1
        found[span, seen[span]] = node.id
    return found


def _may_list_gaps(tree: Tree) -> bool:
    """Whether its gaps would be read as such among the words, with no comment to tell of anything else."""
    parts: list[Any] = [*tree.tokens, *tree.nodes, *tree.gaps]
    is_plain = all(re.fullmatch("[a-z]?", part.coindex) and not part.extra for part in parts)
    is_known = all(gap.pos == EMPTY_ELEMENT or (gap.form, gap.pos) == ("_.", "GAP") for gap in tree.gaps)
    return is_plain and is_known and not tree.secondary


def _joined(tree: Tree) -> Tree:
    """The tree with labels such as ``NP.x-Subj``, as Active DOP has them."""

    def part(one: Any, name: str) -> Any:
        is_lettered = re.fullmatch("[a-z]", one.coindex)
        label = join_label(getattr(one, name) + f".{one.coindex}" * bool(is_lettered), one.function)
        return one._replace(**{name: label}, function="", coindex="" if is_lettered else one.coindex)

    return tree._replace(
        tokens=tuple(part(token, "pos") for token in tree.tokens),
        nodes=tuple(part(node, "category") for node in tree.nodes),
    )


class Negra(Layout):
    parting = "\n"

    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        text, found = source.text, list[Cut]()
        own = _SUPPLEMENT.search(text, 0, places[0])
        end = own.start() if own else places[0]
        for place in places:
            start = start_below(text, end) if found else end
            end = match.end() if (match := _EOS.search(text, place)) else len(text)
            found.append(Cut(start, end))
        return found

    @cached_property
    def _rows(self) -> list[str]:
        start = self.edition.scan.records[0].place
        return _ROW.findall(self.source.text, start, start + 20_000)

    @cached_property
    def _width(self) -> int:
        """5 columns in version 3, and 6 in version 4."""
        return min(Counter(len(row.split()) for row in self._rows[:200]).most_common(1) or [(6, 0)])[0]

    @cached_property
    def _stops(self) -> list[int]:
        """Where the columns begin, if they are padded."""
        if all(re.fullmatch(r"[^\t]+(?:\t[^\t]+)+|\S+(?: \S+)+", row) for row in self._rows):
            return []
        starts = ([cell.start() for cell in re.finditer(r"\S+", row.expandtabs())] for row in self._rows)
        return [Counter(column).most_common(1)[0][0] for column in zip(*starts, strict=False)]

    def context(self) -> list[Tree]:
        """With numbers that no edited sentence has."""
        return [tree._replace(id=str(10**17 + n)) for n, tree in enumerate(super().context())]

    def write(self, values: Sequence[Tree]) -> bytes:
        """Gaps stand among the words, and functions in the labels, if the file has them so."""
        has_edges = any(row.split()[self._width - 2 :][:1] != [MISSING] for row in self._rows)
        is_joined = not has_edges and any(t.function for tree in self.context() for t in tree.tokens)
        if _GAP.search(self.source.text):
            values = [with_gaps_as_tokens(tree) if _may_list_gaps(tree) else tree for tree in values]
        data = super().write([*map(_joined, values)] if is_joined else values)
        return re.sub(rb'(?m)^%% treegloss {"id": "[^"]*"}\n', b"", data)

    def fitted(self, value: Tree, old: Tree, own: str) -> Tree:
        """While its shape is the same, a tree keeps the numbers of its nodes."""
        new, ids = _places(value), _places(old)
        if new.keys() != ids.keys():
            return value
        gaps = zip((gap.id for gap in value.gaps), count(max(ids.values(), default=0) + 1))
        return value.renumbered({id: ids[place] for place, id in new.items()} | dict(gaps))

    def written(self, values: Sequence[Tree]) -> list[tuple[str, str]] | None:
        found = super().written(values)
        if found and self._width == 5:
            return [("", re.sub(r"(?m)^((?!%%)[^\t\n]*)\t[^\t\n]*", r"\1", record)) for _, record in found]
        return found

    def _padded(self, line: str) -> str:
        if line.startswith(("%%", "#BOS", "#EOS")):
            return line
        (first, *cells), has_tabs = (
            re.split(r"\t+" if "\t" in line else " +", line),
            "\t" in "".join(self._rows[:1]),
        )
        for n, cell in enumerate(cells, 1):
            first += "\t" if has_tabs else " "
            while n < len(self._stops) and len(first.expandtabs()) < self._stops[n]:
                first += first[-1]
            first += cell
        return first

    def _row(self, own: str, old: str, new: str) -> str:
        is_whole = "\t" in new and len(own.split()) == len(old.split())
        return self._padded(new if is_whole else merged_cells(own, old, new))

    def patched(self, own: str, old: str, new: str) -> str:
        return merged_lines(own, old, new, patch=self._row, fresh=self._padded)

    @cached_property
    def _numbers(self) -> Iterator[int]:
        ids = [*_BOS.findall(self.source.text), *(piece.value.id for piece in self.edition.pieces)]
        return count(max((int(id) for id in ids if re.fullmatch("[0-9]{1,18}", id)), default=0) + 1)

    def fresh(self, new: str) -> str:
        """A sentence whose id is no number gets a number that no other has."""
        if re.search(r"(?m)^#BOS .* %% id=", new):
            new = re.sub(r"(?m)^(#[BE]OS) \S+", rf"\1 {next(self._numbers)}", new)
        return "\n".join(map(self._padded, new.split("\n")))

    @staticmethod
    def join(sources: Iterable[Source]) -> list[int] | None:
        """Files that have the same tables, and no number twice, which some programs refuse."""
        starts, heads, numbers = [], set[str](), []
        for text in (source.text for source in sources):
            first = min((m.start() for m in (_BOS.search(text), _SUPPLEMENT.search(text)) if m), default=0)
            starts.append(first if heads else 0)
            heads.add(text[:first].strip())
            numbers += _BOS.findall(text)
        return starts if len(heads) == 1 and len(set(numbers)) == len(numbers) else None


class Conll(Layout):
    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        """The declaration of the columns belongs to the file."""
        first, *others = super().cuts(source, places)
        declared = re.compile(r"# ?global\.columns.*\n").match(source.text, first.start)
        return [first._replace(start=declared.end()) if declared else first, *others]


class Cgel(Layout):
    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        """A tree has the comments above it, and ends at the last bracket before the next one's."""
        text, found, end = source.text, [], 0
        last = re.compile(r"(?m)\)[ \t]*$(?=\s*+(?:^[ \t]*+[^\s:)]|\Z))")
        for place, limit in zip(places, [*places[1:], len(text)], strict=True):
            start = start_below(text, end)
            end = match.end() if (match := last.search(text, place, limit)) else end_above(text, limit)
            found.append(Cut(start, end))
        return found

    def written(self, values: Sequence[Tree]) -> list[tuple[str, str]] | None:
        found = super().written(values)
        step = re.compile(r"\n([ \t]+):").search(self.source.text, self.edition.scan.records[0].place)

        def indented(match: re.Match[str]) -> str:
            return "\n" + step[1] * (len(match[1]) // 4) if step else " "

        return found and [("", re.sub(r"\n( +)(?=:)", indented, record)) for _, record in found]


class MarkerLines(Layout):
    def patched(self, own: str, old: str, new: str) -> str:
        return merged_lines(own, old, new, fresh=self.fresh, line=FIELD)

    def fresh(self, new: str) -> str:
        """With the file's own names for the markers."""
        for ours, theirs in {"t": "tx", "m": "mb", "g": "ge", "p": "ps", "l": "ft", "id": "ref"}.items():
            if re.search(rf"(?m)^\\{theirs}\s", self.source.head):
                new = re.sub(rf"(?m)^\\{ours}(?=\s|$)", rf"\\{theirs}", new)
        return new


FIELD = re.compile(r"(?m)^.+(?:\n(?![ \t]*\\).*\S.*)*")
"""A line with a marker, and those that continue it."""


class JsonLines(Layout):
    parting = "\n"

    def _dumped(self, data: dict[str, Any], like: str) -> str:
        is_spaced = re.match(r'\s*\{\s*"\w+"\s*: ', like)
        separators = (", ", ": ") if is_spaced else (",", ":")
        is_escaped = self.source.text.isascii() and "\\u" in self.source.text
        return json.dumps(data, ensure_ascii=is_escaped, separators=separators)

    def patched(self, own: str, old: str, new: str) -> str:
        ours, before, after = map(json.loads, (own, old, new))
        changed = {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}
        return self._dumped({key: value for key, value in (ours | changed).items() if value is not None}, own)

    def fresh(self, new: str) -> str:
        return self._dumped(json.loads(new), self.source.head)

    def spliced(self) -> bytes | None:
        """The header is on the first line, so it moves to another if that sentence goes."""
        data, header = super().spliced(), self.source.header
        if not (data and header) or any(p.record == 0 and not p.is_afresh for p in self.edition.pieces):
            return data
        source = Source(data, "")
        first = source.text.lstrip().partition("\n")[0]
        with_header = self._dumped(json.loads(first) | {"header": header}, first)
        return data.replace(first.encode(), with_header.encode(), 1)

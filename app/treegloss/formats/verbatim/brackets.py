"""Trees in brackets, with the line breaks and indentation of their file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from treegloss.formats.io.source import Source
from treegloss.formats.trees.brackets import syntax
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.merging import merged
from treegloss.formats.verbatim.splicing import Cut, Layout, start_below
from treegloss.trees.tree import Tree

_ITEM = re.compile(r"(\s*+)(\(\s*+[^\s()]*+|\)|[^\s()]++)")
_ESCAPING = re.compile(_ITEM.pattern.replace(r"[^\s()]", r"(?:\\[()]|[^\s()])"))
_TAIL = re.compile(r"[ \t]*+(?:(?<=\t)[^\n(][^\n]*+|(?:[#%;]|//)[^\n]*+)?(?=\n|\Z)|")
_VERSION = re.compile(r"^\(\s*+\(VERSION\s", re.MULTILINE)
_UP_TO_VERSION = re.compile(rf"(?s)\A.*{_VERSION.pattern}[^\n]*\n?", re.MULTILINE)
_UNNAMED = "[unnamed]"
_SAMPLE = 50


@dataclass
class _Item:
    """An opening bracket with its label, a closing one, or a word."""

    space: str
    text: str
    was: "_Item | None" = None
    """The same item in the file."""
    column: int = 0
    parent: "_Item | None" = None
    children: list["_Item"] = field(default_factory=list)
    before: "_Item | None" = None

    @property
    def kind(self) -> str:
        return self.text[0] if self.text[0] in "()" else "word"

    @property
    def is_leaf(self) -> bool:
        return not self.children or self.children[0].text[0] != "("

    @property
    def setting(self) -> tuple[object, ...]:
        """What a line break before a bracket may depend on, the weightiest first."""
        assert self.parent
        is_top, is_flat = not self.parent.parent, all(one.is_leaf for one in self.parent.children)
        before = (self.before.text[0] == "(", self.before.is_leaf) if self.before else ()
        kinds = self.parent.text == "(", is_flat, self.text == "(ID", self.is_leaf
        return before[:1], *kinds, before, is_top

    @property
    def indentation(self) -> int | None:
        """How far it stands to the right of its parent, or None if it is under the first of its sisters."""
        assert self.parent
        first = self.parent.children[0]
        is_aligned = "\n" not in first.space and first.column == self.column
        return None if is_aligned else self.column - self.parent.column


def _advance(column: int, text: str) -> int:
    _, broken, last = text.rpartition("\n")
    return len((" " * (0 if broken else column) + last).expandtabs())


def _nested(items: list[_Item]) -> list[_Item]:
    parent, column = None, 0
    for item in items:
        item.column = _advance(column, item.space)
        column = _advance(item.column, item.text)
        if item.text == ")":
            parent = parent and parent.parent
            continue
        if parent:
            item.parent, item.before = parent, parent.children[-1] if parent.children else None
            parent.children.append(item)
        parent = item if item.text[0] == "(" else parent
    return items


def _items(tree: str) -> list[_Item]:
    return _nested(
        [_Item(*pair) for pair in (_ESCAPING if syntax.has_escapes(tree) else _ITEM).findall(tree)]
    )


def _piece(text: str) -> re.Pattern[str]:
    return syntax.ESCAPING if syntax.has_escapes(text) else syntax.PIECE


def _split(record: str) -> tuple[str, str, str]:
    """The comments above a tree, the tree with its indentation, and what follows on its last line."""
    place = next(syntax.scan(Source(record, ""))).brackets[0][3]
    start, end = len(record[:place].rstrip(" \t")), syntax.scan_tree(record, place, _piece(record))[1]
    return record[:start], record[start:end], record[end:]


def _without_version(tree: Tree) -> Tree:
    if not any(name == syntax.ABOVE for name, _ in tree.meta):
        return tree
    meta = (
        (name, _UP_TO_VERSION.sub("", text) if name == syntax.ABOVE else text) for name, text in tree.meta
    )
    return tree._replace(meta=tuple(pair for pair in meta if pair != (syntax.ABOVE, "")))


class Brackets(Layout):
    def __init__(self, edition: Edition) -> None:
        super().__init__(edition)
        edition.overlooked = _without_version

    def cuts(self, source: Source, places: Sequence[int]) -> list[Cut]:
        text, found = source.text, []
        piece = syntax.PIECE if self._has_tails else _piece(text)
        version = _VERSION.search(text, 0, places[0])
        end = syntax.scan_tree(text, version.start())[1] if version else 0
        for place in places:
            start = min(start_below(text, end), place)
            end = syntax.scan_tree(text, place, piece)[1]
            tail = _TAIL.match(text, end)
            # A comment belongs to the next tree, unless a tab ties it to this one.
            end = tail.end() if tail and (not tail[0].strip() or self._has_tails) else end
            found.append(Cut(start, end))
        return found

    @property
    def _has_tails(self) -> bool:
        return self.edition.original.format == "discbracket"

    @cached_property
    def _sample(self) -> list[str]:
        text, piece = self.source.text, syntax.PIECE if self._has_tails else _piece(self.source.text)
        places = (record.place for record in self.edition.scan.records[:_SAMPLE])
        return [text[place : syntax.scan_tree(text, place, piece)[1]] for place in places]

    @cached_property
    def _habits(self) -> dict[tuple[object, ...], Counter[str | int | None]]:
        """By each beginning of a setting, how often brackets have which spaces or which indentation."""
        habits: dict[tuple[object, ...], Counter[str | int | None]] = defaultdict(Counter)
        for item in (item for tree in self._sample for item in _items(tree)):
            if item.parent and item.text[0] == "(":
                setting, way = item.setting, item.indentation if "\n" in item.space else item.space
                for length in range(len(setting) + 1):
                    habits[setting[:length]][way] += 1
        return dict(habits)

    def _habit(self, item: _Item) -> str | int | None:
        setting = item.setting
        known = (self._habits.get(setting[:length]) for length in reversed(range(len(setting) + 1)))
        ways = next(filter(None, known), Counter[str | int | None]([" "]))
        breaks = Counter[str | int | None](
            {way: count for way, count in ways.items() if not isinstance(way, str)}
        )
        return (breaks if 2 * breaks.total() > ways.total() else ways - breaks).most_common(1)[0][0]

    def _laid_out(self, items: list[_Item]) -> Iterator[str]:
        column, has_tabs = 0, any("\n\t" in tree for tree in self._sample)
        for item in _nested(items):
            if (parent := item.parent) and item.text[0] == "(":
                was = item.was if item.was and item.was.parent and item.was.setting == item.setting else None
                way = (was.indentation if "\n" in was.space else was.space) if was else self._habit(item)
                if isinstance(way, str):
                    item.space = way
                else:
                    aligned = parent.children[0].column if item.before else parent.column + 2
                    margin = aligned if way is None else max(parent.column + way, 1)
                    tabs, spaces = divmod(margin, 8) if has_tabs else (0, margin)
                    is_unmoved = was and was.column == margin
                    item.space = was.space if was and is_unmoved else "\n" + "\t" * tabs + " " * spaces
            item.column = _advance(column, item.space)
            column = _advance(item.column, item.text)
            yield item.space + item.text

    def fitted(self, value: Tree, old: Tree, own: str) -> Tree:
        """The file's ``VERSION`` stays at its top, and is not written again with the first tree."""
        value = _without_version(value) if own and not _VERSION.search(own) else value
        return value._replace(id=value.id or _UNNAMED)

    def written(self, values: Sequence[Tree]) -> list[tuple[str, str]] | None:
        """A tree gets no number for an id."""
        found = super().written(values)
        return found and [("", record.replace(f"\n  (ID {_UNNAMED})", "")) for _, record in found]

    def patched(self, own: str, old: str, new: str) -> str:
        parts = [_split(record) for record in (own, old, new)]
        above, tail = (parts[0 if parts[1][n] == parts[2][n] else 2][n] for n in (0, 2))
        ours, olds, news = trees = [_items(tree) for _, tree, _ in parts]
        items = []
        for here, before, after in merged(*(["".join(item.text.split()) for item in tree] for tree in trees)):
            was = None if here is None else ours[here]
            is_same = after is None or (before is not None and olds[before].text == news[after].text)
            source = was if was and is_same else news[after or 0]
            was = was if was and was.kind == source.kind else None
            items.append(_Item((was or source).space, source.text, was))
        return above + "".join(self._laid_out(items)) + tail

    def fresh(self, new: str) -> str:
        above, tree, tail = _split(new)
        return above + "".join(self._laid_out([_Item(*pair) for pair in _ITEM.findall(tree)])) + tail

    @property
    def parting(self) -> str:  # type: ignore[override]
        return "\n\n" if "\n" in self._sample[0] else "\n"

"""An XML file whose records are changed, added, moved and left out."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.text import Text
from treegloss.formats.verbatim.xml.habits import Habits
from treegloss.formats.verbatim.xml.matching import rising
from treegloss.formats.verbatim.xml.tags import Tag, parse

UNREAD = "Comments or elements that Treegloss does not read are left out"
_SAMPLE = 30


class File:
    """Its ``entries`` are the outermost elements with one of some names. Their content is still unread."""

    def __init__(self, source: Source, *names: str) -> None:
        self._text = Text(source)
        self.document = parse(self._text.copied(0, len(source.text)), names)
        self.entries = list(self.document.all(*names))
        step = len(self.entries) // _SAMPLE + 1
        samples = (_opened_copy(entry) for entry in self.entries[::step])
        self.habits = Habits(chain(*samples, self.document.all()), self._text.line_end)

    @property
    def root(self) -> Tag:
        return self.document.children[0]

    def records(self, edition: Edition) -> list[Tag]:
        return [self.entries[number] for number in edition.scan.numbers]

    def wrap(self, *starts: str) -> None:
        """Put elements around a root that is itself a record, so that others can stand beside it."""
        root, end = self.root, self._text.line_end
        self.document.children = []
        parent, before, root.before = self.document, root.before, end
        for start in starts:
            name = start[1:-1].split()[0]
            parent.adopt([Tag(name, start, before, rest=end, end=f"</{name}>")])
            parent, before = parent.children[0], end
        parent.adopt([root])

    def arrange(
        self, old: Sequence[Tag], new: Sequence[Tag], group: Callable[[int], Hashable] = lambda at: None
    ) -> None:
        """Have ``new`` records in place of the ``old``, of which as many as can keep their places.

        Any other follows the record before it, unless only the next one is of its ``group``.
        """
        numbers = {tag: number for number, tag in enumerate(old)}
        steady = rising([numbers[tag] for tag in new if tag in numbers])
        places = [at for at, tag in enumerate(new) if numbers.get(tag) in steady]
        slots: dict[Tag, list[Tag]] = {tag: [] for tag in old}
        for last, following in zip([-1, *places], [*places, len(new)], strict=True):
            host = new[last] if last >= 0 else new[following] if places else old[0]
            for at in range(last + 1, min(following + 1, len(new))):
                if at == following or (
                    following < len(new) and group(at) == group(following) != group(max(last, 0))
                ):
                    host = new[following]
                slots[host].append(new[at])
        for host, tags in slots.items():
            for tag in (tag for tag in tags if tag not in numbers):
                tag.before, tag.parent = host.gap, host.parent
                self.habits.lay_out(tag)
        for parent in {tag.parent: None for tag in old if tag.parent}:
            parent.adopt([tag for child in parent.children for tag in slots.get(child, [child])])

    def encoded(self) -> bytes:
        return self._text.encoded(self._text.mark + str(self.document))


def _opened_copy(entry: Tag) -> Iterator[Tag]:
    copy = Tag(entry.name, entry.start, entry.before, [], entry.rest, entry.end, entry.parent).opened()
    return chain([copy], copy.all())


def gathered(
    sources: Iterable[Source], name: str, *starts: str, fit: Callable[[Tag, Source], None] = lambda *_: None
) -> bytes | None:
    """The first file, with the elements of this name from all. None if the others say more than it does.

    ``starts`` are the tags to put around a lone one, and ``fit`` makes one ready to leave its file.
    """
    files = [(File(source, name), source) for source in sources]
    first, frames = files[0][0], set[tuple[Hashable, ...]]()
    for file, source in files:
        others = (tag for tag in file.root.all() if tag.name != name and file.root.name != name)
        frames.add(tuple((tag.name, *tag.attributes.items(), tag.text.strip()) for tag in others))
        for entry in file.entries:
            fit(entry, source)
    if len(frames) > 1 or not first.entries:
        return None
    if first.root.name == name:
        first.wrap(*starts)
    last = first.entries[-1]
    assert last.parent
    added = [entry for file, _ in files[1:] for entry in file.entries]
    for entry in added:
        # The comments above it come along, and an XML declaration does not.
        entry.before = last.gap + re.sub(r"(?s)<\?.*?\?>|<!DOCTYPE[^>]*>", "", entry.before).lstrip()
    at = last.parent.children.index(last) + 1
    last.parent.children[at:at] = added
    return first.encoded()


def note_unread(edition: Edition, at: int, own: Tag, new: Tag) -> None:
    """Tell if a record that is written whole had more in it than the piece with this number has."""
    if "<!--" in str(own) or {tag.name for tag in own.opened().all()} - {tag.name for tag in new.all()}:
        edition.losses.setdefault(UNREAD, []).append(at)


def revise_records(
    edition: Edition,
    file: File,
    written: Callable[[Any], Tag],
    change: Callable[[Tag, Any, Any], bool],
    group: Callable[[int], Hashable] = lambda at: None,
) -> None:
    """For a format with an element a sentence. ``change`` is given that, its old value and the new one.

    A sentence that is new, or that ``change`` declines, is ``written``.
    """
    old, new = file.records(edition), []
    for at, piece in enumerate(edition.pieces):
        if piece.record is None:
            new.append(written(piece.value))
            continue
        own, value = old[piece.record], edition.scan.records[piece.record].value
        if piece.is_edited and (piece.is_afresh or not change(own.opened(), value, piece.value)):
            note_unread(edition, at, own, whole := written(piece.value))
            own.start, own.end, own.rest = whole.start, whole.end, ""
            own.adopt(whole.children)
            file.habits.lay_out(own)
        new.append(own)
    file.arrange(old, new, group)

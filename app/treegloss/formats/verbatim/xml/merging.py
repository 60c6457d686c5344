"""The changes between two versions that a writer made, made in the elements of the file."""

from collections.abc import Collection, Hashable, Iterable, Mapping

from treegloss.formats.verbatim.xml.habits import Habits
from treegloss.formats.verbatim.xml.matching import content, matched, rising
from treegloss.formats.verbatim.xml.tags import Tag


class Merger:
    """An element is the file's ``own``, or written from the ``old`` or the ``new`` value.

    A format may ``link`` elements. All others are matched among the children of those that are, if they agree
    in their names and in the attributes that ``keys`` lists for these. In ``unordered`` ones, none moves.
    """

    def __init__(
        self, habits: Habits, keys: Mapping[str, Iterable[str]], unordered: Collection[str] = ()
    ) -> None:
        self._habits, self._keys, self._unordered = habits, keys, unordered
        self.own: dict[Tag, Tag] = {}
        """By the old one."""
        self.old: dict[Tag, Tag] = {}
        """By the new one."""
        self._taken: set[Tag] = set()
        self._holders: set[Tag] = set()
        """The new elements that have a linked one in them."""

    def link(self, own: Tag | None, old: Tag, new: Tag | None) -> None:
        """Say what an old element is in the file and what has become of it, if anything."""
        self._taken.add(old)
        if own:
            self.own[old] = own
            self._taken.add(own)
        if new:
            self.old[new] = old
        while new and (new := new.parent) and new not in self._holders:
            self._holders.add(new)

    def _kind(self, tag: Tag) -> Hashable:
        return tag.name, *map(tag.get, self._keys.get(tag.name, ()))

    def _match(self, first: Tag, second: Tag, found: dict[Tag, Tag]) -> None:
        free = [child for child in first.children if child not in self._taken]
        wanted = [child for child in second.children if child not in found]
        if found is self.own and [*map(self._kind, free)] == [*map(self._kind, wanted)]:
            pairs = dict(zip(wanted, free, strict=True))
        else:
            pairs = matched(free, wanted, self._kind, whole=None if found is self.own else str)
        found |= pairs
        self._taken.update(pairs.values())

    def merge(self, own: Tag, old: Tag, new: Tag) -> None:
        """Change ``own`` as ``new`` differs from ``old``."""
        if new not in self._holders and str(old) == str(new):
            return
        before, after = old.attributes, new.attributes
        for name in (name for name in before | after if before.get(name) != after.get(name)):
            own.set(name, after.get(name))
        if old.text.strip() or new.text.strip():
            if content(old) != content(new):
                _replace_content(own, new)
        elif old.children or new.children:
            self._match(own, old, self.own)
            self._match(old, new, self.old)
            self._children(own, old, new)

    def _children(self, own: Tag, old: Tag, new: Tag) -> None:
        """Those that stay keep the file's order. Each of the others follows the one before it in ``new``."""
        present, had_any = set(own.children), bool(own.children)
        places = {child: at for at, child in enumerate(old.children) if self.own.get(child) in present}
        order = [places[self.old[child]] for child in new.children if self.old.get(child) in places]
        steady = set(order) if old.name in self._unordered else rising(order)
        staying = {self.own[child] for child, at in places.items() if at in steady}
        own.children = [child for child in own.children if child in staying or child not in self._taken]
        first = next((child for child in own.children if child in staying), None)
        last: Tag | None = None
        for child in new.children:
            earlier = self.old.get(child)
            tag = self.own.get(earlier) if earlier else None
            if tag and earlier and tag in staying:
                self.merge(tag, earlier, child)
            elif tag or not earlier or child in self._holders or content(earlier) != content(child):
                at = own.children.index(last) + 1 if last else own.children.index(first) if first else None
                tag = self._add(own, len(own.children) if at is None else at, child, tag)
            last = tag or last
        if own.children and not had_any:
            own.unfold()
            self._habits.close(own)

    def _add(self, parent: Tag, at: int, new: Tag, moved: Tag | None) -> Tag:
        is_plain = not moved and new not in self._holders
        tag = moved or (new if is_plain else Tag(new.name, new.start, end=new.end))
        comments, margin = tag.before.rstrip() * bool(moved), tag.margin
        tag.before, tag.parent = comments + self._habits.gap(parent, tag.name), parent
        parent.children.insert(at, tag)
        if moved:
            _indent(tag, margin, tag.margin)
            self.merge(tag, self.old[new], new)
        elif is_plain:
            self._habits.lay_out(tag)
        else:
            self._habits.respell(tag)
            self._children(tag, Tag(new.name, ""), new)
        return tag


def _replace_content(own: Tag, new: Tag) -> None:
    if new.children:
        own.adopt(new.children)
        own.rest = new.rest
    else:
        own.set_text(new.text)


def _indent(tag: Tag, old: str, new: str) -> None:
    """Shift the lines within an element that has moved."""
    if old != new and tag.children and not tag.text.strip():
        tag.rest = tag.rest.replace(f"\n{old}", f"\n{new}")
        for child in tag.children:
            child.before = child.before.replace(f"\n{old}", f"\n{new}")
            _indent(child, old, new)

"""How a file lays out its elements, so that new ones look like them."""

from collections import Counter
from collections.abc import Iterable

from treegloss.formats.verbatim.xml.tags import ATTRIBUTE, Tag, gap_of

_PROSE = ("text", "item", "span")
"""The elements of LIFT and FLEx in which spaces between others are a part of the text."""


class Habits:
    def __init__(self, samples: Iterable[Tag], line_end: str) -> None:
        self._line_end = line_end
        self._gaps: dict[tuple[str, str], str] = {}
        """Before a child or, with no name, the end tag: spaces, or a line end and the further indentation."""
        self._models: dict[str, Tag] = {}
        steps, ends = Counter[str](), Counter[str]()
        for tag in samples:
            model = self._models.setdefault(tag.name, tag)
            if tag.start.count("=") > model.start.count("="):
                self._models[tag.name] = tag
            if not tag.end:
                ends[" />" if tag.start.endswith(" />") else "/>"] += 1
            if tag.children and (tag.name, "") not in self._gaps:
                self._gaps[tag.name, ""] = _relative(gap_of(tag.rest), tag)
            if tag.parent and tag.parent.name and (place := (tag.parent.name, tag.name)) not in self._gaps:
                self._gaps[place] = _relative(tag.gap, tag.parent)
                steps[self._gaps[place]] += 1
        self._step = max((step for step in steps if "\n" in step), key=steps.__getitem__, default="")
        self._empty_end = max(ends, key=ends.__getitem__, default="/>")

    def _spelled(self, gap: str, parent: Tag) -> str:
        return self._line_end + parent.margin + gap[1:] if "\n" in gap else gap

    def gap(self, parent: Tag, name: str) -> str:
        """What stands before a new child."""
        if alike := next((one for one in reversed(parent.children) if one.name == name and one.before), None):
            return alike.gap
        if (gap := self._gaps.get((parent.name, name))) is None:
            others = (gap for (above, other), gap in self._gaps.items() if above == parent.name and other)
            gap = next(others, self._step * (name != "text"))
        return self._spelled(gap, parent)

    def close(self, tag: Tag) -> None:
        """Lay out the end tag of an element that has got its first children."""
        usual = "\n" * any("\n" in child.before for child in tag.children)
        tag.rest = tag.rest.rstrip() + self._spelled(self._gaps.get((tag.name, ""), usual), tag)

    def respell(self, tag: Tag) -> None:
        """Give a new element the quotes and the order of attributes that its like have."""
        if model := self._models.get(tag.name):
            attributes, found = tag.attributes, ATTRIBUTE.findall(model.start)
            order = [name for _, name, _ in found]
            is_sorted = len(order) > 1 and order == sorted(order)
            names = sorted(attributes, key=lambda n: n if is_sorted else (*order, n).index(n))
            quote, name = found[0][2][0] if found else '"', model.start[1:].split()[0].rstrip("/>")
            tag.start = (
                f"<{name}{''.join(f' {one}={quote}{quote}' for one in names)}{'>' if tag.end else '/>'}"
            )
            tag.end = tag.end and f"</{name}>"
            for one in names:
                tag.set(one, attributes[one])
        if not tag.end:
            tag.start = tag.start.removesuffix("/>").rstrip() + self._empty_end

    def lay_out(self, tag: Tag) -> None:
        """Respell an element that stands in its place, with all in it."""
        self.respell(tag)
        if tag.children and not tag.text.strip() and tag.name not in _PROSE:
            children, tag.children = tag.children, []
            for child in children:
                child.before = self.gap(tag, child.name)
                tag.children.append(child)
                self.lay_out(child)
            self.close(tag)

    def insert(self, parent: Tag, at: int, tag: Tag) -> None:
        """Add an element from another document."""
        is_first, tag.before, tag.parent = not parent.children, self.gap(parent, tag.name), parent
        parent.children.insert(at, tag)
        self.lay_out(tag)
        if is_first:
            parent.unfold()
            self.close(parent)


def _relative(gap: str, parent: Tag) -> str:
    return "\n" + gap.rpartition("\n")[2].removeprefix(parent.margin) if "\n" in gap else gap

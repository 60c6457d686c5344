"""XML as it is spelled, which lxml forgets: with its spaces, quotes, comments and character references.

The text must be well formed, which ``io.markup`` has checked.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

from treegloss.formats.io.markup import escaped

_OTHER = r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>"
_INSIDE = r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
_TAG = re.compile(rf"{_OTHER}|<(/?)(?:[^\s:/>]++:)?([^\s/>]++){_INSIDE}", re.DOTALL)
ATTRIBUTE = re.compile(r"""(\s++)([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_SPELLED = re.compile(r"<!\[CDATA\[(.*?)\]\]>|&(#?\w+);|(<!--.*?-->|<\?.*?\?>)", re.DOTALL)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}


def _letter(match: re.Match[str]) -> str:
    if not (name := match[2]):
        return match[1] or ""
    return _ENTITIES.get(name) or chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))


def _plain(text: str) -> str:
    text = text.replace("\r\n", "\n")
    return _SPELLED.sub(_letter, text) if "&" in text or "<" in text else text


@lru_cache(maxsize=2**12)
def _attributes(start: str) -> dict[str, str]:
    return {name: _plain(value[1:-1]) for _, name, value in ATTRIBUTE.findall(start)}


@dataclass(slots=True, eq=False)
class Tag:
    """An element. A document is one that has no name and no tags."""

    name: str
    """Without any prefix."""
    start: str
    before: str = ""
    """The spaces, comments and text between it and the tag before."""
    children: list["Tag"] = field(default_factory=list)
    rest: str = ""
    """All after its last child or, until it is ``opened``, all its content."""
    end: str = ""
    parent: "Tag | None" = None

    def __str__(self) -> str:
        inner = "".join([child.before + str(child) for child in self.children])
        return self.start + inner + self.rest + self.end

    @property
    def attributes(self) -> dict[str, str]:
        """They are cached, so change them only by ``set``."""
        return _attributes(self.start)

    def get(self, name: str) -> str:
        return _attributes(self.start).get(name, "")

    def set(self, name: str, value: str | None) -> None:
        """Change an attribute where it stands, add it, or remove it. Sorted ones stay sorted."""
        if self.attributes.get(name) == value:
            return
        found = list(ATTRIBUTE.finditer(self.start))
        own = next((match for match in found if match[2] == name), None)
        quote = (own or found[0])[3][0] if found else '"'
        spelled = quote + escaped(value or "").replace(quote, "&apos;") + quote
        if own:
            start, end, spelled = (*own.span(), "") if value is None else (*own.span(3), spelled)
        else:
            names = [match[2] for match in found]
            later = (
                match for match in found if match[2] > name and len(names) > 2 and names == sorted(names)
            )
            start = end = next((match.start() for match in later), len(self.start.rstrip("/> \t\r\n")))
            spelled = f" {name}={spelled}"
        self.start = self.start[:start] + spelled + self.start[end:]

    @property
    def text(self) -> str:
        """Its own, without that of its children."""
        return _plain("".join([child.before for child in self.children]) + self.rest)

    def set_text(self, text: str) -> None:
        """Replace all its content but comments."""
        comments = "".join(match[3] or "" for match in _SPELLED.finditer(self.rest)) * (not self.children)
        self.children, self.rest = [], comments + escaped(text).replace("&quot;", '"')
        if text:
            self.unfold()

    def unfold(self) -> None:
        """Give it an end tag."""
        if self.name and not self.end:
            self.start = self.start.removesuffix("/>").rstrip() + ">"
            self.end = f"</{self.start[1:-1].split()[0]}>"

    def rename(self, name: str) -> None:
        self.start, self.end = self.start.replace(self.name, name, 1), self.end.replace(self.name, name, 1)
        self.name = name

    def opened(self) -> "Tag":
        """Itself, with the children that ``parse`` has left unread."""
        if not self.children and "<" in self.rest:
            content = parse(self.rest)
            self.adopt(content.children)
            self.rest = content.rest
        return self

    def adopt(self, children: list["Tag"]) -> None:
        self.children = children
        for child in children:
            child.parent = self
        if children:
            self.unfold()

    def remove(self) -> None:
        """Take it out, with the comments that stand before it."""
        if self.parent:
            self.parent.children.remove(self)

    def all(self, *names: str) -> Iterator["Tag"]:
        """The elements below it that have one of the names, or any, in the order of the text."""
        for child in self.children:
            if not names or child.name in names:
                yield child
            if child.children:
                yield from child.all(*names)

    def find(self, *names: str) -> "Tag | None":
        return next(self.all(*names), None)

    @property
    def gap(self) -> str:
        """The line end and the indentation before it, or else the spaces."""
        return gap_of(self.before)

    @property
    def margin(self) -> str:
        """The indentation of the line on which it starts, if it or an element around it starts that."""
        gap = self.gap
        return gap.rpartition("\n")[2] if "\n" in gap else self.parent.margin if self.parent else ""


def gap_of(text: str) -> str:
    spaces = text[len(text.rstrip()) :]
    return spaces[spaces.rindex("\n") - ("\r\n" in spaces) :] if "\n" in spaces else spaces


@cache
def _tags_named(name: str) -> re.Pattern[str]:
    return re.compile(rf"{_OTHER}|<(/?)(?:[^\s:/>]++:)?({re.escape(name)})(?=[\s/>]){_INSIDE}", re.DOTALL)


def _closing(text: str, name: str, at: int) -> int:
    depth = 0
    for match in _tags_named(name).finditer(text, at):
        if match[2] and not match[0].endswith("/>") and (depth := depth + (-1 if match[1] else 1)) < 0:
            return match.start()
    return len(text)


def parse(text: str, unread: Collection[str] = ()) -> Tag:
    """A document. The content of the elements named in ``unread`` stays text, which saves much time.

    >>> document = parse("<a>\\n  <!-- c --><b x='1' /></a>")
    >>> document.find("b").set("x", "it's")
    >>> print(document)
    <a>
      <!-- c --><b x='it&apos;s' /></a>
    """
    document = current = Tag("", "")
    done = at = 0
    while match := _TAG.search(text, at):
        at = match.end()
        if not match[2]:
            continue
        before, done = text[done : match.start()], at
        if match[1]:
            current.rest, current.end = before, match[0]
            current = current.parent or document
            continue
        current.children.append(tag := Tag(match[2], match[0], before, parent=current))
        if not match[0].endswith("/>"):
            current, at = tag, _closing(text, tag.name, at) if tag.name in unread else at
    document.rest = text[done:]
    return document

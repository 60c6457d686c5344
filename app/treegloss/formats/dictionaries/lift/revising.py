"""Written LIFT in the layout of the file that it came from."""

from collections import defaultdict, deque

from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.xml.files import File
from treegloss.formats.verbatim.xml.merging import Merger
from treegloss.formats.verbatim.xml.tags import Tag, parse

_KEYS = {
    "form": ("lang",),
    "gloss": ("lang",),
    "trait": ("name",),
    "field": ("type", "tag"),
    "sense": ("id",),
}


def _name(entry: Tag) -> str:
    attributes = entry.attributes
    return attributes.get("guid") or attributes.get("id") or _spelled(entry)


def _spelled(entry: Tag) -> str:
    """Its content as our writer spells it, in most files."""
    return entry.rest.replace("\r\n", "\n").replace(" />", "/>")


def _change(file: File, own: Tag, new: Tag) -> None:
    if own.attributes != new.attributes or _spelled(own) != new.rest:
        Merger(file.habits, _KEYS).merge(own.opened(), parse(str(own)).children[0], new.opened())


def relaid(source: Source, written: bytes) -> bytes | None:
    file, root = File(source, "entry", "header"), parse(written.decode(), ("entry", "header")).children[0]
    old = [tag for tag in file.entries if tag.name == "entry"]
    waiting: dict[str, deque[Tag]] = defaultdict(deque)
    for entry in old:
        waiting[_name(entry)].append(entry)
    new = []
    for tag in root.children:
        if tag.name == "header" and (header := file.root.find("header")):
            _change(file, header, tag)
        elif tag.name == "header":
            file.habits.insert(file.root, 0, tag.opened())
        elif alike := waiting.get(_name(tag)):
            _change(file, own := alike.popleft(), tag)
            new.append(own)
        else:
            new.append(tag.opened())
    if not old:
        return None
    file.arrange(old, new)
    return file.encoded()

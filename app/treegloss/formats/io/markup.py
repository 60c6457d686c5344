"""XML, read safely: no entities, no DTD, no other files, and a line for every element."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from treegloss.formats.base import Line, Malformed
from treegloss.formats.io.source import Source

Element = Any
"""An element of lxml, which is imported only where XML is read."""

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
MAX_ELEMENTS = 200_000
"""The most elements in one of those that ``elements`` yields, unless the caller allows more."""
MAX_ATTRIBUTES = 1_000

_CHUNK = 2**16
_PROLOG = r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
_ROOT = re.compile(_PROLOG + r"<(?:[\w.-]++:)?([^\W\d][\w.-]*+)(?:\s++[\w:.-]++\s*+=|\s*+/?>)", re.DOTALL)
_DECLARATION = re.compile(r"\s*+<\?xml\s[^>]*+>")
_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPECIAL = re.compile('[\0-\x1f&<>"\ud800-\udfff\ufffe\uffff]')
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)
_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False, "remove_pis": True}


def root_name(source: Source) -> str:
    """The local name of the root element, or nothing if the file is not XML."""
    match = _ROOT.match(source.head)
    return match[1] if match else ""


def line(element: Element) -> Line:
    return Line(element.sourceline or 0)


def _events(text: str) -> Iterator[tuple[str, Element]]:
    from lxml import etree

    if 0 <= text.find("<!DOCTYPE") < (at := text.find("<!ENTITY")):
        raise Malformed(at, "The file declares XML entities, which are not loaded. Write out their text.")
    parser = etree.XMLPullParser(("start", "end"), encoding="utf-8", remove_comments=True, **_SAFE)
    # The text is decoded already, so what the declaration says no longer holds.
    declaration = match[0] if (match := _DECLARATION.match(text)) else ""
    try:
        parser.feed(b"\n" * declaration.count("\n"))
        for start in range(len(declaration), len(text), _CHUNK):
            parser.feed(text[start : start + _CHUNK].encode(errors="replace"))
            for entry in parser.feed_error_log:
                if entry.level >= etree.ErrorLevels.ERROR or "UNDECLARED_ENTITY" in entry.type_name:
                    raise etree.XMLSyntaxError(entry.message, entry.type, entry.line, entry.column)
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except etree.XMLSyntaxError as error:
        detail = re.sub(r",? (?:line \d+, column \d+|(?:use|try) XML_PARSE_HUGE.*)", "", error.msg).strip()
        raise Malformed(Line(error.lineno or 1), f"The XML is not well formed: {detail[:200]}.") from None


def elements(source: Source, *names: str, limit: int = MAX_ELEMENTS) -> Iterator[Element]:
    """Each outermost element with one of these local names, complete. It is freed when the next is asked for.

    Its ancestors, and whatever has none of the names, stay in the document.
    """
    outer = previous = None
    size = 0
    for event, element in _events(source.text):
        if event == "start":
            if len(element.attrib) > MAX_ATTRIBUTES:
                raise Malformed(line(element), f"An element has over {MAX_ATTRIBUTES:,} attributes.")
            if element.tag[0] == "{":
                element.tag = element.tag.rpartition("}")[2]
            if outer is None and element.tag in names:
                outer, size = element, 0
            elif outer is not None and (size := size + 1) > limit:
                raise Malformed(line(outer), f"<{outer.tag}> has over {limit:,} elements. Split it up.")
        elif element is outer:
            # The parser may still be adding to the tail of the latest, so each is removed one turn late.
            if previous is not None and previous.getparent() is not None:
                previous.getparent().remove(previous)
            yield element
            outer, previous = None, element


def check_start(source: Source) -> None:
    """Raise ``FormatError`` if the file's first elements are not well formed."""
    try:
        deque(islice(_events(source.text), 1000), maxlen=0)
    except Malformed as error:
        raise source.error(error.offset, str(error)) from None


def parse(text: str) -> Element:
    """The root of a whole document, or of what ``serialised`` gave."""
    element = None
    for event, element in _events(text):
        if event == "start" and element.tag[0] == "{":
            element.tag = element.tag.rpartition("}")[2]
    return element


def serialised(element: Element) -> str:
    from lxml import etree

    return etree.tostring(element, encoding="unicode", with_tail=False)


def clean(text: str) -> str:
    """The text with U+FFFD for each character that XML cannot hold."""
    return _ILLEGAL.sub("\ufffd", text)


def escaped(text: str) -> str:
    """The text for content or an attribute. Line ends and tabs become references, which a parser keeps."""
    return clean(text).translate(_ESCAPES) if _SPECIAL.search(text) else text


def tag(name: str, attributes: Iterable[tuple[str, str]] = (), end: str = "/>") -> str:
    """A start tag, or an empty element.

    >>> tag("t", [("word", "<b>")])
    '<t word="&lt;b&gt;"/>'
    """
    return "<" + name + "".join([f' {key}="{escaped(value)}"' for key, value in attributes]) + end

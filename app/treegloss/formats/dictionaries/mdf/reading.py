"""Entries from a Toolbox dictionary. A subentry is an entry of its own."""

import codecs
import re
from collections.abc import Iterator

from treegloss.formats.base import STYLE, Header, Located, Malformed
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.mdf import markers, records
from treegloss.formats.dictionaries.mdf.markers import Field
from treegloss.formats.io import source as sources
from treegloss.formats.io.markup import root_name
from treegloss.formats.io.source import Source

NAME = "mdf"
_MARKER = re.compile(r"^[ \t]*+\\(\S++)", re.MULTILINE)
_OF_TEXTS = {"ref", "tx", "mb", "t", "m"}
_MARKS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}


def record_marker(source: Source) -> str:
    """The marker that begins each entry, or nothing if the file is no dictionary."""
    # To give this marker a role is to say that the file has texts.
    if "\\lx" in source.notes.choices or root_name(source):
        return ""
    found = [marker.lower() for marker in _MARKER.findall(source.head) if marker[0] != "_"]
    is_declared = re.match(r"(?i)\s*\\_sh\b.*(?:MDF|dict(?!at)|lexi)", source.head)
    if "lx" in found:
        before = set(found[: found.index("lx")])
        is_opening = not before or (before <= {"id", "co", "nt", "dt"} and not _OF_TEXTS & set(found))
        return "lx" if is_opening or (is_declared and not before & _OF_TEXTS) else ""
    return (found or ["lx"])[0] if is_declared and not _OF_TEXTS & set(found) else ""


def _style(source: Source) -> dict[str, str | bool]:
    marked = next((name for mark, name in _MARKS.items() if source.data.startswith(mark)), "")
    encoding = marked or ("cp1252" if source.encoding == "cp1252" else "utf_8")
    end = re.search(r"\r\n?|\n", source.data[: sources.HEAD].decode(encoding, "replace"))
    return {"encoding": encoding, "mark": bool(marked), "line end": end[0] if end else "\n"}


def _records(text: str, marker: str) -> Iterator[tuple[int, list[Field]]]:
    """The fields of each record. What stands before the first is none."""
    starts = [match.start() for match in _MARKER.finditer(text)]
    place, record = 0, list[Field]()
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        field = Field.parse(text[start:end])
        if field.marker == marker:
            if record:
                yield place, record
            place, record = start, [field]
        elif record:
            record.append(field)
            if len(record) > fields.MAX_FIELDS:
                raise Malformed(place, f"The entry has over {fields.MAX_FIELDS:,} fields. Split it up.")
    if record:
        yield place, record


def read(source: Source) -> Located:
    text, marker = source.text, record_marker(source) or "lx"
    languages = {
        letter: fields.chosen_language(source, markers.OPTIONS[letter], code)
        for letter, code in markers.LANGUAGES.items()
    }
    own: Header = {"marker": marker, "languages": languages, "start": text, STYLE: _style(source)}
    source.header[NAME] = own
    aside: list[tuple[int, str]] = []
    count = 0
    for place, record in _records(text, marker):
        if not (count or aside):
            own["start"] = text[:place]
        if not record[0].value:
            aside.append((count, "".join(field.lines for field in record)))
            own["set aside"] = aside
            source.warn(place, "An entry with no headword is kept only for MDF downloads.")
            continue
        for entry in records.entries_of(record, languages):
            yield place, entry
        count += 1
    if text.strip() and not (count or aside or text.lstrip().startswith("\\_sh")):
        raise Malformed(-1, f"No line begins with \\{marker}, as each entry of MDF does.")

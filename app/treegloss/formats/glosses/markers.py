r"""Glossed text in marker lines, as in SIGMORPHON 2023: ``\t``, ``\m``, ``\p``, ``\g`` and ``\l``."""

import re
from collections.abc import Collection, Iterator

from treegloss.formats.base import (
    GLOSSES,
    Format,
    Header,
    Located,
    Malformed,
    Warn,
    lines,
    one_line,
    unspaced,
)
from treegloss.formats.glosses.interlinear import part_tiers
from treegloss.formats.glosses.interlinear.fields import Slot, fields, with_fields
from treegloss.formats.glosses.interlinear.lines import ROWS, aligned, rows
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.lines import MarkerLines
from treegloss.formats.verbatim.splicing import after_heads
from treegloss.glosses.sentence import Sentence

_LINE = re.compile(r"\\(\S+)\s*(.*)", re.DOTALL)
_ALIGNED = ("t", "words", "m", "g", "p")
_SYNONYMS = {"tx": "t", "mb": "m", "ge": "g", "ps": "p", "ft": "l", "ref": "id"}
_ROLES = dict(zip(_ALIGNED, ("text", *ROWS), strict=True))
_ROLES |= {"l": "translation", "id": "id", "nt": "note", "meta": "meta", "auto": "guesses"}
_MARKERS = {role: marker for marker, role in _ROLES.items()}
_OWN = {*_ROLES, *_SYNONYMS}

Field = tuple[int, str, str]
"""A line's offset, its marker and its text."""


def recognises(source: Source) -> object:
    return re.search(r"^[ \t]*\\(?:t|tx|m|l)(?:\s|$)", source.head, re.MULTILINE | re.IGNORECASE)


def _records(text: str, warn: Warn) -> Iterator[list[Field]]:
    """The records, each ending where a marker comes again after it is complete, or after a blank line.

    So blank lines may be missing between records, or stand between all lines, and nothing changes.
    """
    record: list[Field] = []
    seen: set[str] = set()
    spaced = not re.search(r"^[ \t]*\\.*\n[ \t]*\\", text, re.MULTILINE) and _has_whole_records(text)
    end = 0
    for offset, line in lines(text):
        is_apart = text.count("\n", end, offset) > (2 if spaced else 1)
        end = offset
        if not (match := _LINE.fullmatch(line)):
            if not record or is_apart:
                warn(offset, "A line with no marker that continues no other line was left out.")
            else:
                record.append((offset, "", line))
            continue
        marker = match[1].lower()
        marker = _SYNONYMS.get(marker, marker) if marker in _OWN else re.sub("^L_", "l_", match[1])
        if marker.startswith("_"):  # The header of a Toolbox file.
            continue
        again = marker in seen and marker in (*_ALIGNED, "id")
        opens = marker in ("t", "id") and "l" in seen and not seen.isdisjoint(_ALIGNED)
        if again and marker not in ("t", "id") and not is_apart and "t" in seen:
            raise Malformed(
                offset, f"The sentence has a second \\{match[1]} line. Join them, or add its text line."
            )
        if record and (is_apart or again or opens):
            yield record
            record, seen = [], set()
        record.append((offset, marker, match[2]))
        seen.add(marker)
    if record:
        yield record


def _has_whole_records(text: str) -> bool:
    return bool(re.search(r"^\\t.*\n\n\\[mg]", text, re.MULTILINE | re.IGNORECASE))


def _joined(record: list[Field]) -> list[Field]:
    """The fields of a record, where a line with no marker continues the one before."""
    fields: list[tuple[int, str, list[str]]] = []
    for offset, marker, text in record:
        if marker:
            fields.append((offset, marker, []))
        fields[-1][2].append(text)
    return [(offset, marker, " ".join(texts).strip()) for offset, marker, texts in fields]


def _field(marker: str, value: str) -> tuple[Slot, str]:
    if marker == "meta":
        name, _, value = value.partition("=")
        return Slot("meta", name.strip()), value.strip()
    if marker[:2] == "l_":
        return Slot("translation", marker[2:]), value
    return Slot(_ROLES[marker]) if marker in _ROLES else Slot("keep", marker), value


def read(source: Source) -> Located:
    for record in _records(source.text, source.warn):
        found = [(offset, *_field(marker, value)) for offset, marker, value in _joined(record)]
        given = {where.role: value for _, where, value in found if where.role in ("text", *ROWS)}
        place = next((offset for offset, where, _ in found if where.role == "guesses"), 0)
        sentence = with_fields(aligned(**given), (field[1:] for field in found), place)
        yield record[0][0], part_tiers.spread(sentence)


def _marked(where: Slot, value: str) -> tuple[str, str]:
    name = unspaced(where.key)
    if where.role == "meta":
        return "meta", f"{where.key}={value}"
    if where.role == "keep":
        return f"x-{name}" if name.lower() in _OWN or re.match(r"[lL]?_|$", name) else name, value
    return f"l_{name}" if name else _MARKERS[where.role], value


def write(sentences: Collection[Sentence], header: Header) -> Iterator[str]:
    for number, sentence in enumerate(sentences, 1):
        text, found = rows(sentence)
        if not found["gloss"] and all(word.punctuation for word in sentence.words):
            found["gloss"] = list(map(unspaced, sentence.forms))
        marked = [
            ("id", sentence.id if sentence.id != str(number) else ""),
            ("t", text),
            *((_MARKERS[role], " ".join(found[role])) for role in ("words", "morphemes", "pos", "gloss")),
            *(_marked(*field) for field in (*part_tiers.lines(sentence), *fields(sentence))),
        ]
        # Scorers pair the gloss lines of two files, so every sentence has one.
        written = (f"\\{m} {one_line(value)}".rstrip() + "\n" for m, value in marked if value or m == "g")
        yield "".join(written) + "\n"


FORMAT = Format(
    "markers",
    "Marker lines",
    (".txt",),
    recognises,
    read,
    write,
    kind=GLOSSES,
    revise=MarkerLines.revise,
    join=after_heads(""),
)

"""What the markers of MDF mean, and a field as it stands in a file."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from treegloss.formats.base import one_line
from treegloss.formats.dictionaries import fields

SUBENTRY, HOMOGRAPH, MORPH_TYPE, NOTE, POS, NUMBER = "se", "hm", "mt", "nt", "ps", "sn"
ALLOMORPHS = ("a", "va")
GLOSS, DEFINITION, REVERSAL = "g", "d", "r"
LANGUAGES = {"e": "en", "n": "qaa-x-national", "r": "qaa-x-regional"}
"""The last letters of the markers of texts, and their languages unless others are chosen."""
OPTIONS = {"e": "main", "n": "national", "r": "regional"}

OF_SENSE = {
    "rf": fields.REFERENCE,
    "xv": fields.EXAMPLE,
    "xe": fields.TRANSLATION,
    "sd": fields.DOMAIN,
    "pc": fields.PICTURE,
    "sc": "scientific name",
    "sy": "synonym",
    "an": "antonym",
    "ue": "usage",
    "ee": "encyclopedic note",
    "oe": "restrictions note",
    "na": "anthropology note",
    "nd": "discourse note",
    "ng": "grammar note",
    "np": "phonology note",
    "ns": "sociolinguistics note",
    "so": "source note",
    "bb": "bibliography note",
    "lf": "lexical function",
    "lv": "lexical function form",
    "le": "lexical function gloss",
}
OF_ENTRY = {
    "lc": fields.CITATION,
    "ph": fields.PRONUNCIATION,
    "lt": "literal meaning",
    "et": fields.ETYMOLOGY,
    "eg": "etymology gloss",
    "es": "etymology source",
    "ec": "etymology comment",
    "bw": "borrowed from",
    "cf": "cross-reference",
    "ce": "cross-reference gloss",
    "mn": "main entry",
    "mr": "morphology",
    "ve": "variant comment",
    "pd": "paradigm",
    "pdl": "paradigm label",
    "pdv": "paradigm form",
    "pde": "paradigm gloss",
    "u": "underlying form",
    "st": "status",
    "dt": "date",
}
TITLES = OF_SENSE | OF_ENTRY | {NOTE: fields.NOTE}
"""Our names for the fields that are not edited. Any other is called by its marker."""
UNTITLED_OF_SENSE = re.compile("[xueolw][nr]|[ueod]v|xg|we|pn|is|th|nq")

_SEPARATOR = re.compile(r"(?<= );|;(?![A-Z0-9]+\b)")
"""A semicolon, unless it joins the parts of one gloss, as in ``come;PST``."""
_TEXT = re.compile(r"([gdr])(?:([enr])?|e?_([A-Za-z][\w-]*))")


class Field(NamedTuple):
    """A marker and its value, with the ``lines`` that they came as, up to the next marker."""

    marker: str
    value: str
    lines: str

    @classmethod
    def parse(cls, lines: str) -> "Field":
        marker, *value = lines.split(None, 1)
        name, joint, language = marker[1:].partition("_")
        return cls(
            name.lower() + joint + language,
            one_line(" ".join(filter(None, map(str.strip, "".join(value).split("\n"))))),
            lines,
        )

    @classmethod
    def new(cls, marker: str, value: str) -> "Field":
        return cls.parse(f"\\{marker} {one_line(value)}".rstrip() + "\n")

    def saying(self, value: str) -> "Field":
        """The field with another value, and with the empty lines that follow it."""
        return self.parse(f"{self.lines.split()[0]} {one_line(value)}".rstrip() + "\n" + self.gap)

    @property
    def gap(self) -> str:
        return self.lines[len(self.lines.rstrip()) :].partition("\n")[2]

    @property
    def items(self) -> list[str]:
        """The values in a field that may list several. An asterisk says that there is none."""
        return [item for item in map(str.strip, _SEPARATOR.split(self.value)) if item not in ("", "*")]


def title(marker: str) -> str:
    return TITLES.get(marker, f"\\{marker}")


def text_kind(marker: str, languages: Mapping[str, str]) -> tuple[str, str]:
    """Whether a marker is that of a gloss, a definition or a reversal, and its language; or nothing.

    >>> text_kind("de", LANGUAGES), text_kind("g_tpi", LANGUAGES), text_kind("gv", LANGUAGES)
    (('d', 'en'), ('g', 'tpi'), ('', ''))
    """
    if not (match := _TEXT.fullmatch(marker)) or marker in (DEFINITION, REVERSAL):
        return "", ""
    return match[1], match[3] or languages[match[2] or "e"]


def text_marker(kind: str, language: str, languages: Mapping[str, str]) -> str:
    """The marker of a text. A language that has no letter is named in it."""
    letter = next((letter for letter, code in languages.items() if code == language), "")
    return kind + (letter or "_" + re.sub(r"[^\w-]", "-", language))

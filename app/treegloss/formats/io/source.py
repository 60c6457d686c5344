"""One file as a reader sees it: its text, its neighbours, the user's choices, and messages about it."""

import codecs
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from charset_normalizer import from_bytes

from treegloss.formats.base import MAX_BYTES, FormatError, Header, Line
from treegloss.formats.io.questions import Question
from treegloss.tiers.languages import Languages

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
"""The encodings that are tried, in order. UTF-16 and UTF-32 need their byte order mark."""

HEAD = 2**16
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]{1,30})""")


class Field(NamedTuple):
    """A tier, marker or column of a file, or an option for reading it."""

    name: str
    role: str
    roles: dict[str, str]
    """What it could be, with titles."""
    samples: tuple[str, ...] = ()
    guess: str = ""
    """The role that it has unless the caller gives another."""
    is_option: bool = False


class Folder(Protocol):
    def beside(self, name: str) -> list[str]:
        """The files in the same folder as the one with this name."""

    def neighbour(self, name: str, relative: str) -> tuple[bytes | str, str] | None:
        """The content and name of a file in or below that folder."""


class Notes:
    """What the files of one reading share."""

    def __init__(self, choices: Mapping[str, str] | None = None, is_named: bool = False) -> None:
        self.choices = dict(choices or {})
        self.is_named = is_named
        """Whether the caller named the format."""
        self.languages = Languages()
        """Those of the project for which the files are read."""
        self.fields: dict[str, Field] = {}
        self.questions: dict[str, Question] = {}
        """Those that the choices leave open, by the warning that tells of each."""
        self.counts: dict[str, int] = {}
        self.places: dict[str, tuple[str, int]] = {}

    @property
    def warnings(self) -> list[str]:
        """A warning for each kind, with the place where it first arose."""
        return [
            str(FormatError(text if n == 1 else f"{text} ({n:,} times in the file)", *self.places[text]))
            for text, n in self.counts.items()
        ]

    def check_choices(self, title: str, file: str) -> None:
        """Refuse a choice for a field that the format of this title has not reported."""
        if unknown := [name for name in self.choices if name not in self.fields]:
            known = f"Choose from {', '.join(self.fields)}." if self.fields else f"{title} has none."
            raise FormatError(f"There is no tier, marker, column or option “{unknown[0]}”. {known}", file)


def load(path: Path | str) -> bytes:
    """The content of a file, or enough of it to show that it is too large."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FormatError(f"The file cannot be read: {error.strerror}.", str(path)) from error


def too_large(name: str) -> FormatError:
    return FormatError(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it up.", name)


class Source:
    """A file to read. A *place* in it is an offset into ``text``, a ``Line``, or -1 for all of it."""

    def __init__(
        self, data: bytes | str, name: str, notes: Notes | None = None, folder: Folder | None = None
    ) -> None:
        if len(data) > MAX_BYTES:
            raise too_large(name)
        self._content, self.name, self.notes, self._folder = data, name, notes or Notes(), folder
        self.header: Header = {}
        self.roles: dict[str, str] = {}
        """Those that its fields and options have got."""
        self.consulted: dict[str, Source] = {}
        """The siblings that its reader has opened, by their paths from its folder."""
        self.current: Source | None = None
        """The sibling, if any, into which the places that the reader yields now point."""
        self.tables: dict[object, Any] = {}
        """Those that were found in it, which several formats ask for."""
        self.rows = 0
        """The length of a file that is not text, in the unit of its ``Line`` places."""
        self.encoding = "utf_8"
        """That in which the text was read, once it has been."""
        self._is_guessed = False
        self._stray: int | None = None
        """The first byte that is not UTF-8, in a file that otherwise is."""

    @property
    def data(self) -> bytes:
        content = self._content
        return content.encode(errors="replace") if isinstance(content, str) else content

    @property
    def start(self) -> bytes:
        """The first bytes, which tell the type of a file that is not text."""
        first = self._content[:64]
        return first.encode(errors="replace") if isinstance(first, str) else first

    @cached_property
    def _text(self) -> str | None:
        text = self._content if isinstance(self._content, str) else self._decode(self._content)
        if text is None:
            return None
        # Files that were joined end to end have byte order marks inside them.
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return text.replace("\n\ufeff", "\n")

    @cached_property
    def text(self) -> str:
        if self._text is None:
            cause = "This is not a text file in a known encoding. Save it as plain text in UTF-8."
            at = self.data.find(b"\0")
            raise FormatError(cause, self.name, self.data.count(b"\n", 0, at) + 1 if at > 20 else 0)
        if self._stray is not None:
            before = self.data[: self._stray]
            shown = before.splitlines()[-1][-20:].decode(errors="ignore") if before else ""
            cause = f"The file is UTF-8, but for a character after “{shown}”. Type that one again."
            raise FormatError(cause, self.name, len((before + b".").splitlines()))
        if self._is_guessed:
            message = "The file is not UTF-8 and was read as Windows-1252 (Latin-1). "
            self.warn(-1, message + "If letters look wrong, save it as UTF-8.")
        return self._text

    @cached_property
    def head(self) -> str:
        """The beginning of the text, or nothing if the file is not text."""
        return (self._text or "")[:HEAD]

    @property
    def unchecked_text(self) -> str:
        """All of it, for recognising a file whose marks may come late."""
        return self._text or ""

    @property
    def is_text(self) -> bool:
        return self._text is not None

    def _decode(self, data: bytes) -> str | None:
        if data.startswith((b"PK\3\4", b"SQLite format 3\0")):
            return None
        encodings = list(ENCODINGS)
        if declared := _DECLARED.match(data):
            with suppress(LookupError):
                encodings.insert(-1, codecs.lookup(declared[1].decode()).name.replace("-", "_"))
        for encoding in encodings:
            if encoding == ENCODINGS[-1] and (text := self._mostly_utf8(data)):
                return text
            found = from_bytes(data, cp_isolation=[encoding], threshold=math.inf, preemptive_behaviour=False)
            if (best := found.best()) is not None:
                text = str(best)
                self.encoding = encoding
                self._is_guessed = encoding not in encodings[:-1]
                return None if "\0" in text else text
        return None

    def _mostly_utf8(self, data: bytes) -> str:
        """The text of a UTF-8 file with stray bytes, to recognise it by. Any other encoding garbles it."""
        try:
            data.decode()
        except UnicodeDecodeError as error:
            text = data.decode(errors="replace")
            beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
            if beyond_ascii >= 2 * text.count("\ufffd") and "\0" not in text:
                self._stray = error.start
                return text
        return ""

    def line(self, place: int) -> int:
        if isinstance(place, Line):
            return int(place)
        return self.text.count("\n", 0, place) + 1 if place >= 0 else 0

    def fraction(self, place: int) -> float:
        """How much of the file lies before a place."""
        if isinstance(place, Line):
            self.rows = self.rows or (self._text or "").count("\n")
            return min(place / self.rows, 1.0) if self.rows else 0.0
        return place / len(self.text) if place > 0 else 0.0

    def error(self, place: int, cause: str) -> FormatError:
        return FormatError(cause, self.name, self.line(place))

    def warn(self, place: int, message: str) -> None:
        if message not in self.notes.counts:
            self.notes.places[message] = self.name, self.line(place)
        self.notes.counts[message] = self.notes.counts.get(message, 0) + 1

    def map(self, fields: Iterable[Field]) -> dict[str, str]:
        """Report fields with their guessed roles, and get the roles that hold."""
        roles = {}
        for field in fields:
            role = self.notes.choices.get(field.name, field.role)
            if role != field.role and role not in field.roles:
                cause = f"“{field.name}” cannot be “{role}”. Choose from {', '.join(field.roles)}."
                raise FormatError(cause, self.name)
            self.notes.fields.setdefault(field.name, field._replace(role=role, guess=field.role))
            roles[field.name] = self.roles[field.name] = role
        return roles

    def ask(self, question: Question) -> None:
        """Note a doubt about the roles, unless the caller's choices settle it."""
        is_new = all(question.text != earlier.text for earlier in self.notes.questions.values())
        if is_new and not question.is_answered(self.notes.choices):
            self.notes.questions[str(FormatError(str(question), self.name))] = question

    def option(self, name: str, guess: str, values: dict[str, str]) -> str:
        return self.map([Field(name, guess, values, is_option=True)])[name]

    def siblings(self) -> list[str]:
        return self._folder.beside(self.name) if self._folder else []

    def sibling(self, relative: str) -> "Source | None":
        """A file in or below this one's folder."""
        found = self._folder.neighbour(self.name, relative) if self._folder else None
        if found:
            self.consulted[relative] = Source(*found, self.notes, self._folder)
        return self.consulted.get(relative)

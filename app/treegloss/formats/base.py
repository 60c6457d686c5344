"""What a file format provides, and what its reader may use."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from treegloss.errors import UserError
from treegloss.tiers.declaration import LANGUAGE, Holder, Tier
from treegloss.tiers.languages import is_named
from treegloss.tiers.naming import KNOWN, declared

if TYPE_CHECKING:
    from treegloss.formats.io.source import Source
    from treegloss.formats.verbatim.edition import Edition

MAX_BYTES = 256 * 2**20
MAX_SENTENCE_TOKENS = 2_000
MAX_SENTENCE_PARTS = 20_000
MAX_TOKEN_LENGTH = 10_000
MAX_LINE_LENGTH = 5_000_000

TREES, GLOSSES, DICTIONARIES = "trees", "glosses", "dictionaries"
"""The kinds of format."""

Warn = Callable[[int, str], None]
"""A function that takes an offset into the text and a message. Equal messages are counted, not repeated."""

Located = Iterator[tuple[int, Any]]
"""Trees or glossed sentences, not yet checked, each with the offset or ``Line`` at which it starts."""

Header = dict[str, Any]
"""What a file says outside its sentences, as JSON, under the name of its family of formats."""

GUESSED = "guessed"
"""The metadata by which a file tells that the model analysed a sentence."""
STATUS = "annotation_status"
"""The metadata by which an export tells how far people had come."""
NOTES = frozenset((STATUS, GUESSED, "annotator", "discussion"))
"""The metadata that a download adds. They tell of the work on a sentence, and are no part of it."""

STYLE = "style"
"""The name in a header of how the file was laid out. A format that cannot follow it loses nothing."""
TIERS = "tiers"
"""The name under which a writer of glossed text finds the project's declared tiers in its header."""
LANGUAGES = "languages"
"""The name in a header of the languages that a file gives its tiers, where their names do not tell."""
MAIN_LANGUAGES = "main languages"
"""The name under which a writer finds the languages of the lines that are no tiers, by their roles."""
ABOUT = "about"
"""The name under which a writer for print finds what a publication has besides its sentences."""


class Line(int):
    """A line, or a row of a sheet, counted from 1. It can stand wherever an offset can."""


class FormatError(UserError):
    """A file cannot be read or written. ``line`` counts from 1, and is 0 where no line is at fault."""

    def __init__(self, cause: str, file: str = "", line: int = 0) -> None:
        place = f"{file}, line {line}" if line else file
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause, self.file, self.line = cause, file, line


class OtherKind(FormatError):
    """A file has glossed text where trees are wanted, or the other way round."""


class IsDictionary(FormatError):
    """A file is a dictionary, where sentences are wanted."""


class Malformed(UserError):
    """The text is wrong at ``offset``, counted in characters from 0."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


class Format(NamedTuple):
    name: str
    title: str
    extensions: tuple[str, ...]
    recognises: Callable[["Source"], object]
    read: Callable[["Source"], Located]
    write: Callable[[Collection[Any], Header], Iterable[str | bytes]] | None
    """The writer, which may go through the sentences several times. None if the format is only read."""
    kind: str = TREES
    holds_crossings: bool = True
    analysed: bool = True
    """Whether it holds analyses, and not only sentences that are yet to be annotated."""
    prepare: Callable[[Any], Any] = lambda value: value
    """A function that fits a sentence to the format, before any crossings are resolved."""
    caution: Callable[[Any], str] = lambda value: ""
    """What Treegloss reads back unchanged, but other tools may not."""
    binary: bool = False
    owns_folder: bool = False
    """Whether the other files in the folder of one that it recognises belong to that one."""
    only_on_request: bool = False
    """Whether it is recognised only where its kind is asked for."""
    lossless: bool = False
    """Whether it holds every sentence whole, so that its output need not be read back."""
    is_offered: bool = True
    """Whether it is listed for any output. If not, it is written on request, and for its own files."""
    is_unmarked: bool = False
    """Whether only its shape tells it, so that all formats that have marks are tried first."""
    for_print: bool = False
    """Whether it is for people alone to read. It is only written, and nothing counts as lost in it."""
    omissions: Callable[[Collection[Any], Header], Iterable[str]] = lambda values, header: ()
    """Of a format for print: what it leaves out that people may miss."""
    family: str = ""
    """Its name in a header. Its output is read with any ``roles`` there, and should have any ``files``."""
    revise: Callable[["Edition"], bytes | None] | None = None
    """A function that puts edits into the file from which the sentences came, or gives None if it cannot."""
    join: Callable[[Iterable["Source"]], list[int] | bytes | None] | None = None
    """For several files that suit each other, the offsets from which each is taken, or the file of all."""


def language_of(header: Header, holder: Holder, name: str) -> str:
    """The language of a tier that is being written: as it is declared, or else as it came."""
    tier = header.get(TIERS, {}).get((holder, name))
    return (tier or with_language(header, declared(holder, name))).language


def note_language(header: Header, holder: Holder, name: str, language: str) -> None:
    """Remember the language that a file gives one of its own tiers."""
    tier = declared(holder, name)
    if tier.key not in KNOWN and not tier.language and is_named(language):
        header.setdefault(LANGUAGES, {}).setdefault(tier.id, language)


def with_language(header: Header, tier: Tier) -> Tier:
    """A tier with the language that its file gave it. A header that came in JSON Lines may hold anything."""
    noted = header.get(LANGUAGES)
    language = noted.get(tier.id) if isinstance(noted, dict) else None
    is_sound = isinstance(language, str) and LANGUAGE.fullmatch(language)
    return tier._replace(language=str(language)) if is_sound else tier


def never(source: "Source") -> bool:
    """Recognise nothing, for a format that is only chosen, or fallen back on."""
    return False


def end_to_end(sources: Iterable["Source"]) -> list[int]:
    """The ``join`` of a format in which no sentence is read otherwise for what stands before it."""
    return [0 for _ in sources]


def natural(name: str) -> list[tuple[str, int]]:
    """A key that sorts ``2.xml`` before ``10.xml``."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", name.lower())]


def lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their offsets."""
    for match in re.finditer(r"[^\n]+", text):
        if match.end() - match.start() > MAX_LINE_LENGTH:
            raise Malformed(match.start(), f"The line has over {MAX_LINE_LENGTH:,} characters. Split it up.")
        if line := match[0].strip():
            yield match.start(), line


def spreadsheet_safe(cell: str) -> str:
    """The cell, with an apostrophe if a spreadsheet would take it for a formula, as ``-lar`` or ``=ka``."""
    return f"'{cell}" if re.match(r"'*[-=+@]", cell) else cell


def from_spreadsheet(cell: str) -> str:
    return cell[1:] if re.match(r"'+[-=+@]", cell) else cell


def unspaced(text: str) -> str:
    return re.sub(r"[\s\0\ufeff]", "_", text)


def one_line(text: str) -> str:
    return re.sub(r"[^\S ]|[\0\ufeff]", " ", text).strip()


def excerpt(text: str) -> str:
    """A piece of the input for a message."""
    text = one_line(text[:200])
    return f"“{text}”" if len(text) <= 40 else f"“{text[:39]}…”"

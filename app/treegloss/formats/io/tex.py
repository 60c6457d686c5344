"""Reading LaTeX as the text that it prints, with the place of every piece.

It is no TeX: it knows the usual commands, and those that the file itself defines. Libraries that do this
drop unknown commands in silence, and do not tell where a word stood.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from treegloss.formats.base import Malformed, Warn, excerpt
from treegloss.formats.io.tex_symbols import ACCENTS, LOWERED, RAISED, TIPA, label, symbols
from treegloss.glosses.spelling import nfc

MAX_NESTING = 50
MAX_GROUP = 200_000
"""The most characters between two braces."""
HIDDEN = "\0"
"""What stands in place of each character of a comment or a definition. No text file has it."""

_UNREAD = re.compile(
    r"%[^\n]*+(?:\n[ \t]*+(?=[^\n]))?"
    r"|\\begin\{(verbatim|Verbatim|lstlisting|minted|comment)\*?\}(?s:.*?)(?:\\end\{\1\*?\}|\Z)"
    r"|\\iffalse\b(?s:.*?)(?:\\fi\b|\\else\b|\Z)|\\end\{document\}(?s:.*)|\\verb\*?([^\w\s])[^\n]{0,300}?\2"
    r"|(?P<url>\\url\{[^}\n]{0,2000}\})|(?P<escaped>\\[%\\])"
)
_DEFINITION = re.compile(
    r"\\(?:(?:(?:re)?new|provide|DeclareRobust)command\*?\s*+\{?\\([A-Za-z@]++)\}?\s*+(?:\[(\d)\])?"
    r"(?:\[([^\]\n]{0,99})\])?|[gex]?def\s*+\\([A-Za-z@]++)((?:#\d){0,9})"
    r"|(?:re)?newleipzig(?:\[[^\]\n]{0,200}\])?\{([A-Za-z]++)\})\s*+(?=\{)"
)
_TOKEN = re.compile(r"\\([A-Za-z@]++|.|\Z)|``|''|---?|[^\\{}$~^_`'\"‘’“”„«»()\s\0-]++|\s++|\0++|.", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SPACE = re.compile(r"[ \t\0]*+(?:\n[ \t\0]*+(?!\n))?")
_OPTION = re.compile(r"\[(?:[^\[\]{}]|\{[^{}]{0,500}\}){0,500}+\]")
_LIGATURES = {"``": "“", "''": "”", "`": "‘", "--": "–", "---": "—", "~": " "}
_CITATION = re.compile(r"(?:[a-z]*cite|Cite)[a-z]*")
_SMALL = ("textsc", "gsc", "glossSC")
_STYLE = re.compile(
    r"text(?:it|bf|rm|sf|tt|sl|up|md|normal)?|math(?:rm|it|bf|sf)|emph|[hmf]box|underline|u?uline|ul|smash|[lr]lap"
    r"|ensuremath|url|ipa|i[ls]i|nogloss|gloss|[LR]R|textipa"
)
_DECLARATION = re.compile(
    r"it|bf|rm|sf|tt|sl|em|(?:it|up|sl)shape|(?:bf|md)series|(?:rm|sf|tt)family|normalfont|relax|protect|strut"
    r"|tiny|small|large|Large|(?:script|footnote|normal)size|noindent|indent|xspace|(?:no)?(?:page|line)?break"
    r"|allowbreak|samepage|(?:small|med|big)skip|largerpage|(?:new|clear)page|centering|raggedright|footnotemark"
    r"|unskip|ignorespaces|[-/!@]"
)
_SPACES = frozenset(("\\", " ", "\n", "\t", ",", ";", "quad", "qquad", "hfill", "newline", "par", "endgraf"))
_SILENT = dict.fromkeys(("label", "index", "il", "is", "ia", "ilt", "ist", "iai", "color", "todo"), 1)
_SILENT |= dict.fromkeys(("hspace", "vspace", "phantom", "hphantom", "vphantom", "enlargethispage"), 1)
_SILENT |= dict.fromkeys(("textcolor", "colorbox", "foreignlanguage", "raisebox", "href", "parbox"), 1)
_SILENT |= {"begin": 1, "end": 1, "setlength": 2, "setcounter": 2, "addtocounter": 2}
"""Commands, with the number of their arguments that are not printed."""
_ASIDES = {"footnote": "note", "footnotetext": "note", "ljudge": "judgement", "judge": "judgement"}
_ASIDES |= dict.fromkeys(("jambox", "trailingcitation", "rightcomment", "hfillcite", "source"), "source")


class Atom(NamedTuple):
    """A group, a command with its arguments, a mark, a run of letters, or a space."""

    start: int
    end: int
    text: str
    asides: tuple[tuple[str, str], ...] = ()
    """What it says outside the line: a ``label``, ``note``, ``source``, ``language`` or ``judgement``."""
    is_space: bool = False


class _Mode(NamedTuple):
    capitals: bool
    """Whether small capitals are read as capitals, as they are in glosses."""
    small: bool = False
    tipa: bool = False
    math: bool = False
    depth: int = 0


class _Macro(NamedTuple):
    arguments: int
    default: str | None
    body: str


def has_commands(head: str) -> bool:
    """Whether a file may be LaTeX. XML, JSON and Toolbox may quote some."""
    is_other = head.lstrip().startswith(("<", '{"', "\\_sh"))
    return not is_other and bool(re.search(r"\\(?:[A-Za-z]++\*?[{\[]|\\|gl[al]|Tree\b)", head))


def group_end(text: str, start: int) -> int:
    """The offset after the brace that closes the one at ``start``."""
    depth = 0
    for match in _BRACE.finditer(text, start, start + MAX_GROUP):
        if not (depth := depth + (match[0] == "{") - (match[0] == "}")):
            return match.end()
    raise Malformed(start, f"The brace of {excerpt(text[start : start + 20])} is never closed. Add a “}}”.")


def after_space(text: str, at: int) -> int:
    """The offset after any space that does not end the paragraph."""
    return match.end() if (match := _SPACE.match(text, at)) else at


def after_option(text: str, at: int) -> int:
    return match.end() if (match := _OPTION.match(text, at)) else at


class Document:
    """A file's ``text``, in which all that is never printed is ``HIDDEN``."""

    def __init__(self, text: str) -> None:
        text = _UNREAD.sub(lambda m: m[0] if m["escaped"] or m["url"] else HIDDEN * len(m[0]), text)
        self._unknown: dict[str, int] = {}
        """The commands that were met and are not known, each with its first offset."""
        self._macros: dict[str, _Macro] = {}
        self._steps = 100_000 + 20 * len(text)
        self._at = 0
        self._asides: list[tuple[str, str]] = []
        parts, at = [], 0
        while match := _DEFINITION.search(text, at):
            end = group_end(text, match.end())
            body = text[match.end() + 1 : end - 1]
            if match[6]:
                self._macros[match[6].capitalize()] = _Macro(0, None, rf"\textsc{{{body}}}")
            else:
                count = int(match[2] or len(match[5] or "") // 2)
                self._macros[match[1] or match[4]] = _Macro(count, match[3], body)
            parts += [text[at : match.start()], HIDDEN * (end - match.start())]
            at = end
        self.text = "".join([*parts, text[at:]])

    def atoms(self, start: int, end: int, capitals: bool = False) -> Iterator[Atom]:
        """A declaration such as ``\\sc`` holds to the next space, as it does in a line of glosses."""
        mode = _Mode(capitals)
        while start < end:
            self._at, self._asides = start, []
            is_space = self.text[start].isspace()
            text, after, mode = self._atom(self.text, start, end, _Mode(capitals) if is_space else mode)
            yield Atom(start, after, text, tuple(self._asides), is_space)
            start = after

    def warn(self, warn: Warn) -> None:
        """Tell of the unknown commands that were met so far."""
        if self._unknown:
            names = [f"\\{name[:30]}" for name in self._unknown]
            listed = " ".join(names[:8]) + " …" * bool(names[8:])
            cause = f"Unknown commands were read as their arguments, or as they are written: {listed}."
            warn(min(self._unknown.values()), f"{cause} Paste their definitions into the file.")

    def printed(self, start: int, end: int) -> str:
        return " ".join("".join(atom.text for atom in self.atoms(start, end)).split())

    def _all(self, text: str, mode: _Mode) -> str:
        if mode.depth >= MAX_NESTING:
            raise Malformed(self._at, f"Braces or commands are nested over {MAX_NESTING} levels deep.")
        self._steps -= len(text) + 1
        if self._steps < 0:
            raise Malformed(self._at, "The file's own commands grow too long here. Write out what they mean.")
        found, at, mode = [], 0, mode._replace(depth=mode.depth + 1)
        while at < len(text):
            piece, at, mode = self._atom(text, at, len(text), mode)
            found.append(piece)
        return "".join(found)

    def _argument(self, text: str, at: int, end: int) -> tuple[str, int]:
        start = after_space(text, at)
        if start >= end or text[start] == "}":
            return "", at
        if text[start] == "{":
            after = self._group_end(text, start)
            return text[start + 1 : after - 1], after
        match = _TOKEN.match(text, start, end)
        return (match[0], match.end()) if match and match[1] else (text[start], start + 1)

    def _group_end(self, text: str, start: int) -> int:
        try:
            return group_end(text, start)
        except Malformed as error:
            raise Malformed(self._at, str(error)) from None

    def _atom(self, text: str, at: int, end: int, mode: _Mode) -> tuple[str, int, _Mode]:
        match = _TOKEN.match(text, at, end)
        assert match
        token, after = match[0], match.end()
        if match[1] in ("sc", "scshape"):
            return "", after_space(text, after), mode._replace(small=True)
        if match[1] is not None:
            return *self._command(match[1], text, after, end, mode), mode
        if token == "{":
            after = self._group_end(text, at)
            return self._all(text[at + 1 : after - 1], mode), after, mode
        if token == "$" and (closing := text.find("$", after, min(end, after + 500))) >= 0:
            return self._all(text[after:closing], mode._replace(math=True)), closing + 1, mode
        if token in ("_", "^") and (mode.math or text[after : after + 1] == "{"):
            name = "textsubscript" if token == "_" else "textsuperscript"
            return *self._command(name, text, after, end, mode), mode
        if token[0] in "}\0" or token.isspace():
            return " " * (token.isspace() and not mode.math), after, mode
        token = _LIGATURES.get(token) or (token.translate(TIPA) if mode.tipa else token)
        return token.upper() if mode.small and mode.capitals else token, after, mode

    def _expanded(self, macro: _Macro, text: str, at: int, end: int, mode: _Mode) -> tuple[str, int]:
        given = []
        if macro.default is not None:
            after = after_option(text, at)
            given, at = [text[at + 1 : after - 1] if after > at else macro.default], after
        while len(given) < macro.arguments:
            argument, at = self._argument(text, at, end)
            given.append(argument)
        self._steps -= macro.body.count("#") * max(map(len, given), default=0)
        filled = dict(zip("123456789", given if self._steps > 0 else (), strict=False))
        printed = self._all(re.sub(r"(?<!\\)#(\d)", lambda m: filled.get(m[1], ""), macro.body), mode)
        is_letter = not given and len(printed) == 1 and printed.islower() and "xspace" not in macro.body
        return printed, after_space(text, at) if is_letter else at

    def _command(self, name: str, text: str, at: int, end: int, mode: _Mode) -> tuple[str, int]:
        """What a command prints, and where it ends. A space after a gloss still ends the word."""
        if name in self._macros:
            return self._expanded(self._macros[name], text, at, end, mode)
        if name in _SPACES:
            return " ", after_option(text, at + text.startswith("*", at)) if name == "\\" else at
        if _DECLARATION.fullmatch(name):
            return "", after_space(text, at) if name == "relax" else after_option(text, at)
        if taken := self._with_arguments(name, text, at, end, mode):
            return taken
        if not mode.math and (gloss := label(name)):
            return gloss, at
        if symbol := symbols().get(name):
            return symbol, after_space(text, at) if symbol.isalpha() else at
        self._unknown.setdefault(name, self._at)
        if not text.startswith("{", at) or text.startswith("{}", at):
            return f"\\{name}", at
        argument, at = self._argument(text, at, end)
        return self._all(argument, mode), at

    def _with_arguments(self, name: str, text: str, at: int, end: int, mode: _Mode) -> tuple[str, int] | None:
        def argument(mode: _Mode = mode) -> str:
            nonlocal at
            raw, at = self._argument(text, at, end)
            return self._all(raw, mode)

        aside = _Mode(False, depth=mode.depth)
        if name in ACCENTS:
            base = argument().replace("ı", "i").replace("ȷ", "j")
            at_mark = 1 if ACCENTS[name] == "\u0361" else len(base)
            printed = nfc(base[:at_mark] + ACCENTS[name] + base[at_mark:]) if base else name[0]
        elif name in _SMALL or _STYLE.fullmatch(name):
            printed = argument(
                mode._replace(
                    small=mode.small or name in _SMALL,
                    tipa=mode.tipa or name == "textipa",
                    math=name == "ensuremath",
                )
            )
        elif name in ("textsubscript", "textsuperscript"):
            mark, small = ("_", LOWERED) if name == "textsubscript" else ("^", RAISED)
            low = argument()
            printed = low.translate(small) if all(ord(letter) in small for letter in low) else mark + low
        elif name == "enquote":
            at += text.startswith("*", at)
            printed = f"‘{argument()}’"
        elif name in _SILENT:
            at, printed = after_option(text, at + text.startswith("*", at)), ""
            for _ in range(_SILENT[name]):
                raw, at = self._argument(text, at, end)
            self._asides += [("label", raw.strip())] * (name == "label")
        elif name in _ASIDES:
            at, printed = after_option(text, at + text.startswith("*", at)), ""
            count = len(self._asides)
            self._asides[count:] = [(_ASIDES[name], argument(aside))]
        elif name == "langinfo":
            language, _, source, printed = argument(aside), argument(aside), argument(aside), ""
            self._asides += [("language name", language), ("source", source)]
        elif _CITATION.fullmatch(name) or name in ("ref", "REF", "Cref", "cref", "sectref"):
            at, page = at + text.startswith("*", at), ""
            while (after := after_option(text, at)) > at:
                page, at = self._all(text[at + 1 : after - 1], aside), after
            key, at = self._argument(text, at, end)
            printed = key + f": {page}" * bool(page)
            printed = f"({printed})" if name in ("cite", "citep", "parencite", "autocite") else printed
        else:
            return None
        return printed, at

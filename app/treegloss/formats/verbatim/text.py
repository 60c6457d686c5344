"""A text file's own characters: its encoding, byte order marks and line ends."""

import codecs
import re
from bisect import bisect_left

from treegloss.formats.io.source import Source

BOM = "\ufeff"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
_UNSEEN = re.compile(r"\r(?=\n)|(?<=[\r\n])\ufeff")
_LINE_END = re.compile(r"\r\n?|\n")
_DECLARED = re.compile(r"""\A(\ufeff?\s*<\?xml[^>]*encoding\s*=\s*["'])[\w.-]+""")


class Text:
    """Offsets are those of ``source.text``, which has no byte order mark and ends its lines with LF.

    A new file is ``encoded`` from the ``mark``, stretches that are ``copied``, and ``fresh`` text.
    """

    def __init__(self, source: Source) -> None:
        data, found = source.data, source.encoding if source.is_text else "ascii"
        usual = "utf_8" if found == "ascii" else found
        self.encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), usual)
        raw = data.decode(self.encoding, "surrogateescape")
        self.mark, self._raw = BOM * raw.startswith(BOM), raw.removeprefix(BOM)
        self.line_end = first[0] if (first := _LINE_END.search(self._raw)) else "\n"
        self._unseen = [match.start() - n for n, match in enumerate(_UNSEEN.finditer(self._raw))]

    def copied(self, start: int, end: int) -> str:
        return self._raw[start + bisect_left(self._unseen, start) : end + bisect_left(self._unseen, end)]

    def fresh(self, text: str) -> str:
        return text.replace("\n", self.line_end)

    def encoded(self, text: str) -> bytes:
        """In the file's encoding or, if that lacks a character, in UTF-8."""
        try:
            return text.encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError:
            return _DECLARED.sub(r"\1UTF-8", text).encode(errors="replace")

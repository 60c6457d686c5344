"""The text of a file, and messages that point into it."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from treegloss.formats.base import MAX_BYTES, FormatError

ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
"""In order of preference. UTF-16 and UTF-32 need their byte order mark."""


def load(path: Path | str) -> bytes:
    """The content of a file, or enough of it to show that it is too large."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FormatError(f"The file cannot be read: {error.strerror}.", str(path)) from error


class Source:
    def __init__(self, data: bytes | str, name: str) -> None:
        self.name = name
        self._warnings: dict[str, list[int]] = {}
        if len(data) > MAX_BYTES:
            raise FormatError(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it up.", name)
        text = data if isinstance(data, str) else self._decode(data)
        # Files that were joined end to end have byte order marks inside them.
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.text = text.replace("\n\ufeff", "\n")

    def _decode(self, data: bytes) -> str:
        found = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        best = min(found, key=lambda match: ENCODINGS.index(match.encoding), default=None)
        if best is None or "\0" in str(best):
            cause = (
                "This is not a text file in a known encoding. Unpack it, or save it as plain text in UTF-8."
            )
            raise FormatError(cause, self.name)
        if best.encoding == "cp1252":
            message = "The file is not UTF-8 and was read as Windows-1252 (Latin-1). "
            self.warn(-1, message + "If letters look wrong, save it as UTF-8.")
        return str(best)

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1 if offset >= 0 else 0

    def error(self, offset: int, cause: str) -> FormatError:
        return FormatError(cause, self.name, self.line(offset))

    def warn(self, offset: int, message: str) -> None:
        self._warnings.setdefault(message, [offset, 0])[1] += 1

    @property
    def warnings(self) -> list[str]:
        """One for each kind, with the place where it first arose."""
        return [
            str(self.error(offset, message if count == 1 else f"{message} ({count:,} times in the file)"))
            for message, (offset, count) in self._warnings.items()
        ]

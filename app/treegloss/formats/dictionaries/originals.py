"""The file that a dictionary came as, kept in its header so that it can come back as it was."""

import base64
import hashlib
import zlib
from collections.abc import Iterable
from contextlib import suppress

from treegloss.formats.base import Header
from treegloss.formats.verbatim.edition import Original
from treegloss.glosses.dictionary import LexicalEntry

ORIGINAL = "original"


def _digest(entries: Iterable[LexicalEntry]) -> str:
    digest = hashlib.sha256()
    for entry in entries:
        digest.update(ascii(entry).encode())
    return digest.hexdigest()


def kept(name: str, data: bytes, format: str, entries: Iterable[LexicalEntry] | None = None) -> Header:
    """The part of a header that holds a file, and tells the entries that were read from it."""
    own = {"name": name, "format": format, "data": base64.b64encode(zlib.compress(data, 1)).decode()}
    return {ORIGINAL: own | {"entries": "" if entries is None else _digest(entries)}}


def original_of(header: Header, format: str) -> Original | None:
    """The file, if the header has one in this format."""
    with suppress(LookupError, TypeError, ValueError, zlib.error):
        if (own := header[ORIGINAL])["format"] == format:
            return Original(own["name"], zlib.decompress(base64.b64decode(own["data"])), format, {})
    return None


def is_unedited(entries: Iterable[LexicalEntry], header: Header, format: str) -> bool:
    own = header.get(ORIGINAL, {})
    return own.get("format") == format and own.get("entries") == _digest(entries)

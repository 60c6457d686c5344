"""Removing an erased person's name from the files that are kept as they came."""

import html
import io
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zipfile import ZipFile, is_zipfile

from pydantic_core import from_json, to_json
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import originals
from treegloss.server.corpus.originals import Kept
from treegloss.server.platform import Database
from treegloss.server.platform.database import blobs
from treegloss.server.platform.database.backends import EVERY_PROJECT

_EDITORS = re.compile(r"(?ms)^#BOT EDITOR.*?^#EOT EDITOR")
"""NEGRA's export format has a table of them."""
_ESCAPE = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")
"""A letter as JSON may spell it."""

Change = Callable[[Any], Any]


class Remover:
    """The functions take the name out of any text, a file's header or a piece of it, and an analysis."""

    def __init__(self, db: Database, unname: Change, in_header: Change, in_analyses: Change) -> None:
        self._db, self._unname, self._in_header, self._in_analyses = db, unname, in_header, in_analyses
        self._done: dict[str, Kept | None] = {}

    def _names(self, data: bytes) -> bool:
        """Whether the name stands anywhere in a file that is not text, or in one that is packed in it."""
        if not is_zipfile(file := io.BytesIO(data)):
            return self._unname(text := html.unescape(data.decode(errors="replace"))) != text
        with ZipFile(file) as archive:
            return any(self._names(archive.read(name)) for name in archive.namelist())

    def _file(self, original: Any) -> Any:
        """The file without the name, or None if that would still be read in it."""
        from treegloss.formats.io.source import Source
        from treegloss.formats.table import named
        from treegloss.formats.verbatim.revising import revised, scanned
        from treegloss.formats.verbatim.text import Text
        from treegloss.formats.writing import Writer

        source, format = Source(original.data, original.name), named(original.format, None)
        original = original._replace(name=self._unname(original.name))
        if not source.is_text:
            return None if self._names(original.data) else original
        spelled_out = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), html.unescape(source.text))
        if all(self._unname(one) == one for one in {source.text, spelled_out}):
            return original
        text = Text(source)
        whole = _EDITORS.sub(lambda table: self._unname(table[0]), text.copied(0, len(source.text)))
        original = original._replace(data=text.encoded(text.mark + self._in_header(whole)))
        scan = scanned(original, format.kind)
        stored, header = from_json(
            to_json([[one.value.to_json() for one in scan.records], scan.source.header])
        )
        if self._in_header(header) != header:
            return None
        if (cleared := self._in_analyses(stored)) == stored:
            return original
        values = map(type(scan.records[0].value).from_json, cleared)
        made = revised(original, values, Writer(format))
        return original._replace(data=made.data) if made and not made.changes else None

    def _cleared(self, kept: Kept) -> Kept | None:
        with suppress(UserError):
            old = list(kept.opened(self._db))
            if (new := list(map(self._file, old))) == old:
                return kept
            if None not in new:
                return originals.put(self._db, zip(new, (one.sentences for one in kept.entries), strict=True))
        return None

    def rewrite(self, table: Any, told: Callable[[Session, list[Any]], None] | None = None) -> None:
        """Clear the files of a table's rows. One that cannot be is removed, and is then written anew."""
        for id, *columns in self._db.rows(select(table.id, *(getattr(table, name) for name in Kept._fields))):
            if (old := Kept(*columns)).blob_id not in self._done:  # Releases share a document's files.
                self._done[old.blob_id] = self._cleared(old)
            if (new := self._done[old.blob_id]) and new.blob_id == old.blob_id:
                continue
            with self._db.write(EVERY_PROJECT) as session:
                if told:
                    told(session, [id])
                session.execute(
                    (update(table).values(new._asdict()) if new else delete(table)).filter_by(id=id)
                )
            blobs.release(self._db, old.blob_id)

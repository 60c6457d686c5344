"""Changes to the files of a CLDF dataset."""

import io
import json
import posixpath
import re
import zipfile

from treegloss.formats.io import csvw, sheets
from treegloss.formats.io.csvw import Json
from treegloss.formats.io.packs import zipped
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.cells import changed_table
from treegloss.formats.verbatim.text import Text
from treegloss.formats.verbatim.xml.workbooks import Row


class Dataset:
    """The files of a zip, and its ``metadata``, which may be changed in place."""

    def __init__(self, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self.files = {name: archive.read(name) for name in archive.namelist()}
        sources = (Source(data, name) for name, data in self.files.items() if name.lower().endswith(".json"))
        self._source = next(filter(csvw.is_metadata, sources), None)
        self.metadata: Json = csvw.load(self._source) if self._source else {}

    def path(self, url: object) -> str:
        """The name of the file that has a table. It is empty if there is none, or only a packed one."""
        return next((name for name in self.files if name.lower() == posixpath.normpath(str(url)).lower()), "")

    def table(self, url: object) -> tuple[Source, sheets.Table]:
        source = Source(self.files[self.path(url)], str(url))
        return source, sheets.read_table(source, lambda name: name == "id")._replace(is_guarded=False)

    def recount(self, description: Json, count: int) -> None:
        if "dc:extent" in description:
            description["dc:extent"] = count

    def forget(self, url: str, column: str, gone: set[str]) -> None:
        """Rows that belong to those with these values go too, and other references to them are dropped."""
        for other in csvw.objects(self.metadata.get("tables")) if gone else ():
            for _, own, resource, target in csvw.foreign_keys(other):
                if (resource, target) == (url, column) and self.path(other.get("url")):
                    self._prune(other, own, gone)

    def _prune(self, description: Json, name: str, gone: set[str]) -> None:
        column = next((one for one in csvw.schema(description, "columns") if one.get("name") == name), {})
        source, table = self.table(description["url"])
        if not (found := [table.names.index(one) for one in csvw.column_names(column) if one in table.names]):
            return
        at, mark, own = found[0], str(column.get("separator") or "\0"), dict(table.rows())
        # In a table that is none of CLDF's own, a row with one reference is a part of what that names.
        is_part = column.get("required") or (mark == "\0" and not csvw.term(description, "dc:conformsTo"))
        rows, lost = [], set[str]()
        for place, cells in own.items():
            rest = mark.join(id for id in cells[at].split(mark) if id not in gone)
            if rest != cells[at] and is_part and not rest:
                lost.add(cells[0])
            else:
                rows.append(Row(place, {at: rest} if rest != cells[at] else {}))
        self.files[self.path(description["url"])] = changed_table(source, table, [*own], rows) or b""
        if lost:
            self.recount(description, len(rows))
            self.forget(description["url"], table.names[0], lost)

    def zipped(self) -> bytes:
        if (source := self._source) and self.metadata != csvw.load(source):
            raw, indent = Text(source), re.search(r'\n([ \t]*)"', source.text)
            text = json.dumps(self.metadata, indent=indent and indent[1], ensure_ascii="\\u" in source.text)
            self.files[source.name] = raw.encoded(
                raw.mark + raw.fresh(text + "\n" * (source.text[-1] == "\n"))
            )
        return b"".join(zipped((name, [data]) for name, data in self.files.items()))

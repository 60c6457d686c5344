"""A written dataset in the layout of the one that it came from."""

from treegloss.formats.io import csvw
from treegloss.formats.io.csvw import Json
from treegloss.formats.verbatim.cells import changed_table, differing
from treegloss.formats.verbatim.datasets import Dataset
from treegloss.formats.verbatim.xml.workbooks import Row


def _change(own: Dataset, old: Dataset, new: Dataset, description: Json) -> bool:
    url = description["url"]
    if not own.path(url):
        return False
    (source, table), was, now = own.table(url), old.table(url)[1], new.table(url)[1]
    places, before, width = (
        [place for place, _ in table.rows()],
        [cells for _, cells in was.rows()],
        len(table.names),
    )
    if len(places) != len(before) or now.names[:width] != table.names:
        return False
    key = next((n for n, name in enumerate(now.names) if name.lower() == "id"), 0)
    known = {cells[key]: (place, cells) for place, cells in zip(places, before, strict=True)}
    rows = []
    for _, cells in now.rows():
        place, earlier = known.pop(cells[key], (None, []))
        rows.append(Row(place, differing(earlier[:width], cells)))
    own.files[own.path(url)] = changed_table(source, table, places, rows, now.names[width:]) or b""
    for other in (one for one in csvw.objects(own.metadata.get("tables")) if one.get("url") == url):
        own.recount(other, len(rows))
        if (columns := csvw.schema(other, "columns")) and now.names[width:]:
            other["tableSchema"]["columns"] = [*columns, *csvw.schema(description, "columns")[width:]]
    return True


def relaid(original: bytes, unedited: bytes, written: bytes) -> bytes | None:
    """``unedited`` is what our writer makes of the original's own entries."""
    own, old, new = map(Dataset, (original, unedited, written))
    for table in csvw.objects(new.metadata.get("tables")):
        if old.files.get(url := table["url"]) != new.files[url] and not _change(own, old, new, table):
            return None
    return own.zipped()

"""Changes to one sheet of a workbook. Its styles, its other cells and all other parts stay as they are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

from treegloss.formats.io import markup
from treegloss.formats.io.packs import zipped
from treegloss.formats.io.source import Source
from treegloss.formats.verbatim.xml.tags import Tag, parse

_ANCHORED = re.compile(
    r"<(?:\w+:)?(?:f|mergeCell|hyperlink|drawing|legacyDrawing|tablePart|conditionalFormatting)[\s/>]"
)
"""What refers to cells by their rows, so that those cannot move."""
_COMMENTED = re.compile(r"<(?:\w+:)?legacyDrawing[\s/>]")


class Row(NamedTuple):
    place: int | None
    """Where it stands in the file. None if it is new."""
    cells: dict[int, str]
    """Those that change, by their columns from 0."""


def _parsed(data: bytes, *unread: str) -> Tag:
    return parse(data.decode(), unread)


def _path(parts: dict[str, bytes], name: str | None) -> str:
    """That of the sheet with a name, or of the only one that shows and has any cells."""
    links = _parsed(parts["xl/_rels/workbook.xml.rels"]).all("Relationship")
    targets = {
        link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target"))) for link in links
    }
    for sheet in _parsed(parts["xl/workbook.xml"]).all("sheet"):
        path = next(targets[id] for key, id in sheet.attributes.items() if key.endswith(":id"))[1:]
        is_filled = sheet.get("state") in ("", "visible") and re.search(
            rb"<(?:\w+:)?(?:v|t)[\s>]", parts[path]
        )
        if sheet.get("name") == name or (name is None and is_filled):
            return path
    raise LookupError(name)


def _by_column(row: Tag) -> dict[int, Tag]:
    from openpyxl.utils import column_index_from_string

    found, number = {}, -1
    for cell in (child for child in row.opened().children if child.name == "c"):
        letters = cell.get("r").rstrip("0123456789")
        number = column_index_from_string(letters) - 1 if letters else number + 1
        found[number] = cell
    return found


def _fill(row: Tag, number: int, texts: dict[int, str], model: Tag) -> None:
    """Give a row its number and some texts. A new cell has the style of that in the row ``model``."""
    from openpyxl.utils import get_column_letter

    prefix, cells = model.start[1:].partition("row")[0], _by_column(row)
    styles = {column: cell.get("s") or None for column, cell in _by_column(model).items()} if texts else {}
    for column, text in texts.items():
        if not (cell := cells.get(column)):
            cell = cells[column] = Tag("c", f'<{prefix}c r=""/>')
            cell.set("s", styles.get(column))
        cell.set("t", "inlineStr" if text else None)
        cell.children, cell.rest = [], ""
        if text:
            cell.unfold()
            content = f'<{prefix}t xml:space="preserve">{markup.escaped(text)}</{prefix}t>'
            cell.rest = f"<{prefix}is>{content}</{prefix}is>"
    for column, cell in cells.items():
        cell.set("r", f"{get_column_letter(column + 1)}{number}")
    row.adopt([cells[column] for column in sorted(cells)])
    row.set("r", str(number))
    row.set("spans", None)


def _forget(parts: dict[str, bytes]) -> None:
    """Empty the shared texts that no cell has any longer, and drop the order of calculating."""
    cell = re.compile(rb"""<(?:\w+:)?c\s[^>]*\bt=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")
    used = {int(n) for name, data in parts.items() if name.endswith(".xml") for n in cell.findall(data)}
    for name in (name for name in parts if name.lower().endswith("sharedstrings.xml")):
        strings = _parsed(parts[name], "si")
        for number, text in enumerate(strings.all("si")):
            if number not in used and text.end:
                text.rest = text.start.replace("si", "t").replace(">", "/>")
        parts[name] = str(strings).encode()
    if parts.pop("xl/calcChain.xml", None):
        for name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
            parts[name] = re.sub(rb"<[^<>]*calcChain[^<>]*/>", b"", parts[name])


def changed_workbook(
    source: Source, places: Sequence[int], rows: Sequence[Row], heading: Row
) -> bytes | None:
    """None if rows would have to move, or to leave their comments, in a sheet that refers to them."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    try:
        text = parts[path := _path(parts, source.roles.get("sheet"))].decode()
    except (LookupError, StopIteration, UnicodeError):
        return None
    sheet, old, number = parse(text, ["row"]), dict[int, Tag](), 0
    for tag in sheet.all("row"):
        old[number := int(tag.get("r") or number + 1)] = tag
    kept = [row.place for row in rows if row.place is not None]
    end = max(places[-1], *(number for number, tag in old.items() if re.search(r"[:<][vt][\s>]", tag.rest)))
    numbers = [*places, *range(end + 1, end + 1 + len(rows))]
    if _ANCHORED.search(text):
        is_in_place = [row.place for row in rows[: len(kept)]] == sorted(kept)
        if not is_in_place or (len(kept) < len(places) and _COMMENTED.search(text)):
            return None
        numbers[: len(places)] = kept
    new, model = {number: old[number] for number in old.keys() - set(places)}, old[places[0]]
    for number, row in (
        *[(heading.place or 0, heading)] * bool(heading.cells),
        *zip(numbers, rows, strict=False),
    ):
        start = model.start[1:].split()[0].rstrip("/>")
        new[number] = tag = Tag("row", f'<{start} r=""/>') if row.place is None else old[row.place]
        if row.cells or number != row.place:
            _fill(tag, number, row.cells, model)
    assert model.parent
    model.parent.adopt([new[number] for number in sorted(new)])
    if (extent := sheet.find("dimension")) and (heading.cells or new.keys() != old.keys()):
        extent.remove()
    parts[path] = str(sheet).encode()
    _forget(parts)
    return b"".join(zipped((name, [data]) for name, data in parts.items()))

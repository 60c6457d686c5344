"""The annotations of Active DOP (andreasvc/activedop) and its fork (nschneid/activedop).

``annotate.db`` has a table ``entries`` with a row for each sentence and user: a tree in export format, and
counts of what the user did. The fork adds an id and the tree in CGEL notation, and can also save the table as
text with ``|`` between the cells.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count

from treegloss.errors import UserError
from treegloss.formats.base import MAX_LINE_LENGTH, Format, FormatError, Line, Located, Malformed
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.formats.trees import cgel, negra
from treegloss.trees.tree import Tree

_MAGIC = b"SQLite format 3\0"
_NEEDED = ("sentno", "username", "tree")
_EVERYONE = "(all)"
_MAX_STEPS = 20_000
"""The most steps of SQLite's machine, in ten thousands."""

Row = tuple[int, dict[str, str]]


def recognises(source: Source) -> object:
    if source.is_text:
        return re.match(r"(?:id\|)?sentno\|username\|tree\|", source.head)
    definition = rb"(?i)create table\W+entries\W[^\0]{0,200}sentno"
    return source.data.startswith(_MAGIC) and re.search(definition, source.data)


def _stored(source: Source) -> Iterator[Row]:
    """The rows of a database, which is opened in memory, where it cannot reach any file."""
    steps = count()
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            # These two bytes would ask for a write-ahead log beside the file.
            db.deserialize(source.data[:18] + b"\1\1" + source.data[20:])
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LINE_LENGTH)
            db.set_progress_handler(lambda: next(steps) > _MAX_STEPS, 10_000)
            db.execute("PRAGMA trusted_schema = OFF")
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
            columns = db.execute("PRAGMA table_xinfo(entries)").fetchall() if ("entries",) in tables else []
            names = [str(column[1]).lower() for column in columns]
            if not set(_NEEDED) <= set(names) or any(column[6] for column in columns):
                raise Malformed(-1, "The database has no table “entries” like Active DOP's.")
            source.rows = db.execute("SELECT count(*) FROM entries").fetchone()[0]
            for number, row in enumerate(db.execute("SELECT * FROM entries ORDER BY sentno, username"), 1):
                cells = (v.decode() if isinstance(v, bytes) else "" if v is None else str(v) for v in row)
                yield Line(number), dict(zip(names, cells, strict=True))
    except (sqlite3.Error, UnicodeError, MemoryError) as error:
        raise Malformed(-1, "The database is damaged. Stop Active DOP, and copy it again.") from error


def _entries(source: Source) -> Iterator[Row]:
    if not source.is_text:
        yield from _stored(source)
        return
    table = sheets.read_table(source, lambda name: name in _NEEDED)
    if not set(_NEEDED) <= set(table.names):
        raise Malformed(table.place, f"The table needs the columns {', '.join(_NEEDED)}.")
    for place, cells in table.rows(source.warn):
        yield place, dict(zip(table.names, cells, strict=True))


def _only_tree(text: str, format: Format) -> Tree:
    trees = [tree for _, tree in format.read(Source(text, ""))]
    if len(trees) != 1:
        raise FormatError(f"It should be one tree in {format.title}.")
    return trees[0].check()


def _tree(source: Source, place: int, entry: dict[str, str], prefers_cgel: bool) -> Tree:
    user, number = entry.pop("username"), entry.pop("sentno")
    try:
        tree = _only_tree(entry.pop("tree"), negra.FORMAT)
    except UserError as error:
        raise Malformed(place, f"The tree of sentence {number} by {user} is faulty. {error}") from error
    id = entry.pop("id", "") or tree.id
    if (notation := entry.pop("cgel_tree", "")).startswith(("(", "#")) and prefers_cgel:
        try:
            richer = _only_tree(notation, cgel.FORMAT)
        except UserError:
            richer = None
        if richer and len(richer.tokens) == len(tree.tokens):
            tree = richer
        else:
            source.warn(place, "A CGEL tree is faulty or has other tokens, so the export tree was taken.")
    meta = (("annotator", user), ("sentno", number), *(pair for pair in entry.items() if pair[1]))
    return tree._replace(id=id, meta=meta)


def read(source: Source) -> Located:
    users: dict[str, str] = {}
    has_cgel = False
    for _, entry in _entries(source):
        users[entry["username"]] = entry["username"]
        has_cgel = "cgel_tree" in entry
    wanted = source.option("annotator", _EVERYONE, {_EVERYONE: "Everyone's trees", **users})
    columns = {"cgel": "The CGEL trees, with lemmas and notes", "export": "The trees as the parser had them"}
    prefers_cgel = has_cgel and source.option("trees", "cgel", columns) == "cgel"
    for place, entry in _entries(source):
        if wanted in (_EVERYONE, entry["username"]):
            yield place, _tree(source, place, entry, prefers_cgel)


FORMAT = Format("activedop", "Active DOP database", (".db", ".psv"), recognises, read, None)

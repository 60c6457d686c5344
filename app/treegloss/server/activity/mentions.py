"""Removing an erased person's name from other people's words, and from what files said of their makers.

The language data are left alone, because a name such as May can also be a word, a gloss or a speaker.
"""

import re
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from more_itertools import chunked
from sqlalchemy import LargeBinary, Text, cast, select, tuple_, type_coerce, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from treegloss.glosses.spelling import nfc
from treegloss.server.activity import fields, pseudonyms
from treegloss.server.activity.credits import Remover
from treegloss.server.corpus.tables import (
    Batch,
    Document,
    Draft,
    Item,
    KeptOriginal,
    Origin,
    Recording,
    Revision,
)
from treegloss.server.discussion.tables import Comment, Notice
from treegloss.server.platform import Database, Signal
from treegloss.server.platform.database.backends import EVERY_PROJECT
from treegloss.server.platform.database.columns import PackedJSON
from treegloss.server.platform.tables import Event, Job, Project, User
from treegloss.server.projects.tables import Guideline, Invitation

ERASED = "[erased]"
BATCH = 100

_CREDIT = re.compile(rf"""<editor\b[^>]*>|(?:{fields.MAKER})s?[\s\\=:>,"']+[^"<\n]*""", re.IGNORECASE)
"""Such a field with its value, in a piece of a file that is kept as text."""
_FIELD_LISTS = ("meta", "tiers", "extra")
_NAMES_OF_FILES = ("name", "file_name", "corpus_name", "test_name", "document_name")

ANALYSES: list[InstrumentedAttribute] = [Draft.data, Comment.anchor, Event.data]
"""The columns, besides those of sentences and revisions, in which analyses or parts of them lie."""

Unname = Callable[[str], str]
Changed = Callable[[Session, list[Any]], None]
"""Is told the ids of rows that have changed, in the same transaction."""
Rewrite = Callable[[InstrumentedAttribute, Literal["text", "header", "analysis", "files"], Changed], object]
"""Removes the name from a column that holds such values."""


@Signal
def removed(db: Database, rewrite: Rewrite) -> None:
    """A person's name has left the corpus, and is now to leave any copies of it."""


def remove(db: Database, user: User) -> set[int]:
    """Remove a person's name, and return the ids of the projects in which analyses have changed."""
    unname = pseudonyms.replacer({user.name: ERASED})
    rewrite = partial(_rewrite, db, re.findall(r"\w+", nfc(user.name).casefold()))
    in_analyses, in_texts = partial(_in_analyses, unname=unname), partial(_in_texts, unname=unname)
    texts = Comment.text, Notice.text, Guideline.text, Invitation.note, Job.message
    for column in (*texts, Document.name, Recording.name, Batch.name):
        rewrite(column, unname)
    rewrite(Job.params, lambda params: params | in_texts(_picked(params, *_NAMES_OF_FILES, "notes")))
    rewrite(Job.result, lambda result: result | in_texts(_picked(result, "warnings")))
    in_scheme = partial(pseudonyms.rewritten, person=int, prose=unname)
    rewrite(Project.scheme, in_scheme)
    rewrite(Project.tiers, in_scheme)
    rewrite(Job.params, lambda params: params | in_scheme(_picked(params, "rules")))
    rewrite(Job.result, lambda result: result | in_scheme(_picked(result, "scheme", "declaration")))
    rewrite(Origin.header, in_header := partial(_in_header, unname=unname))
    for holder in ANALYSES:
        rewrite(holder, in_analyses)
    _remove_from_events(db, user, unname)
    items = {key[0] for key in rewrite(Item.source, in_analyses)}
    revisions = [key[0] for key in rewrite(Revision.analysis, in_analyses)]
    changes: dict[str, Callable] = {"text": unname, "header": in_header, "analysis": in_analyses}
    files = Remover(db, unname, in_header, in_analyses)
    files.rewrite(KeptOriginal)

    def in_copies(column: InstrumentedAttribute, content: str, told: Changed) -> None:
        if content == "files":
            files.rewrite(column.class_, told)
        else:
            rewrite(column, changes[content], told=told)

    removed(db, in_copies)
    with db.read() as session:
        for ids in chunked(revisions, 500):
            items.update(session.scalars(select(Revision.item_id).where(Revision.id.in_(ids))))
        projects = (select(Item.project_id).where(Item.id.in_(ids)) for ids in chunked(items, 500))
        return {project_id for query in projects for project_id in session.scalars(query)}


def _remove_from_events(db: Database, user: User, unname: Unname) -> None:
    """Remove a person from events, which name people by their numbers too."""

    def change(data: Any) -> Any:
        return pseudonyms.rewritten(data, lambda user_id: None if user_id == user.id else user_id, unname)

    _rewrite(db, [], Event.data, change, Event.type.in_(pseudonyms.NAMING))


def _rewrite(
    db: Database,
    words: list[str],
    column: InstrumentedAttribute,
    change: Callable[[Any], Any],
    *which: Any,
    told: Changed | None = None,
) -> list[tuple]:
    """Change those of a column's values that hold all these words, and return the keys of their rows.

    Most values are passed over as text, without being parsed.
    """
    table, is_packed = column.class_.__table__, isinstance(column.type, PackedJSON)
    key, raw = list(table.primary_key), type_coerce(column, LargeBinary) if is_packed else cast(column, Text)
    rows = select(raw, *key).where(column.is_not(None), *which).execution_options(yield_per=1000)
    likely = []
    with db.read() as session:
        for value, *ids in session.connection().execute(rows):
            text = nfc(zlib.decompress(value).decode() if is_packed else value).casefold()
            if all(word in text for word in words):
                likely.append(tuple(ids))
    changed: list[tuple] = []
    for batch in chunked(likely, BATCH):
        these = select(column, *key).where(key[0].in_({ids[0] for ids in batch}), tuple_(*key).in_(batch))
        if not any(old and change(old) != old for old in db.scalars(these)):
            continue
        with db.write_batch(EVERY_PROJECT) as session:  # A draft may have changed since it was read.
            start = len(changed)
            for old, *ids in session.execute(these).all():
                if old and (new := change(old)) != old:
                    this = (part == id for part, id in zip(key, ids, strict=True))
                    session.execute(update(table).where(*this).values({column.key: new}))
                    changed.append(tuple(ids))
            if told:
                told(session, [ids[0] for ids in changed[start:]])
    return changed


def _picked(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: data[key] for key in keys if key in data}


def _in_texts(data: Any, unname: Unname) -> Any:
    """The data without the name in any text, however deep it lies."""
    if isinstance(data, dict):
        return {key: _in_texts(value, unname) for key, value in data.items()}
    if isinstance(data, list):
        return [_in_texts(value, unname) for value in data]
    return unname(data) if isinstance(data, str) else data


def _in_analyses(data: Any, unname: Unname, key: str = "") -> Any:
    """The named fields of any analyses, and parts of them, that lie in this JSON."""
    if isinstance(data, dict):
        return {name: _in_analyses(value, unname, name) for name, value in data.items()}
    if not isinstance(data, list):
        return data
    if key in _FIELD_LISTS and _is_field(data):
        name, value = data
        if name.startswith("_"):  # A format's memory of its file.
            return [name, _in_header(value, unname)]
        return [name, unname(value)] if fields.NAMING.search(name) else data
    return [_in_analyses(value, unname, key) for value in data]


def _in_header(data: Any, unname: Unname) -> Any:
    """What a file said outside its sentences. Formats keep that as objects, fields, lines or markup."""
    if isinstance(data, str):
        return _CREDIT.sub(lambda credit: unname(credit[0]), data)
    if isinstance(data, dict):
        return {key: _in_field(key, value, unname) for key, value in data.items()}
    if not isinstance(data, list):
        return data
    if _is_field(data) and re.fullmatch(r"[\w:-]+", data[0]):
        return [data[0], _in_field(data[0], data[1], unname)]
    lines, is_editor = [], False
    for line in data:  # NEGRA's export format has a table of editors.
        lines.append((_in_texts if is_editor else _in_header)(line, unname))
        is_editor = line == "#BOT EDITOR" or (is_editor and line != "#EOT EDITOR")
    return lines


def _in_field(name: str, value: Any, unname: Unname) -> Any:
    return (_in_texts if re.search(fields.MAKER, name, re.IGNORECASE) else _in_header)(value, unname)


def _is_field(data: list) -> bool:
    return len(data) == 2 and all(isinstance(part, str) for part in data)

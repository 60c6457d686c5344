"""Reading the lexicon: pages of entries, and one entry with its examples and its history."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, LargeBinary, case, func, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking, merging
from treegloss.glosses.lexicon.usage import form_key, typed_form, usages_in
from treegloss.glosses.spelling import folded
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import CONFIDENTIAL, Item, Revision
from treegloss.server.lexicon import concordance, entries, index, rows
from treegloss.server.lexicon.concordance import Line
from treegloss.server.lexicon.rows import Used
from treegloss.server.lexicon.tables import EntryEdit, EntryForm, EntryRow, Occurrence, UsageRow, entry_from
from treegloss.server.platform import Access
from treegloss.server.platform.tables import User

PAGE, LINES, FEW_LINES, HISTORY = 50, 25, 3, 100
MAX_SHOWN = 60
"""The most examples on an entry's own page, of all its senses together."""
ORDERS = {"": "Alphabetical", "frequent": "Most frequent first", "rare": "Rarest first", "gloss": "By gloss"}

Short = Annotated[str, Field(max_length=300)]


class Search(BaseModel):
    text: Short = Field(default="", description="A part of a headword, allomorph, gloss, definition or note")
    pos: Short = ""
    letter: Short = Field(default="", description="The letter of the alphabet with which headwords begin")
    order: Short = Field(default="", description="form, gloss, frequent or rare")


class Listed(NamedTuple):
    id: int
    entry: LexicalEntry
    uses: Counter[int | None]
    """By the number of the sense."""
    example: Line | None = None


class Found(NamedTuple):
    rows: list[Listed]
    total: int
    tags: list[str]
    letters: list[str]
    """Those with which any headword begins, in order."""


class Step(NamedTuple):
    """An edit of an entry, with what it did to each sense. Under None is what it did to the whole."""

    time: datetime
    user: str | None
    source: str
    change: int | None
    done: dict[int | None, list[str]]


class Examples(NamedTuple):
    lines: list[Line]
    total: int
    first: Revision | None
    """The oldest of the revisions that they are from."""


class Whole(NamedTuple):
    id: int
    entry: LexicalEntry
    uses: Counter[int | None]
    forms: Counter[str]
    examples: dict[int | None, Examples]
    history: list[Step]
    alike: dict[int, LexicalEntry]
    """The other entries that share a form with it."""


def is_behind(access: Access) -> bool:
    with access.read() as session:
        return index.is_behind(session, access.project.id)


def blind_work(access: Access) -> int:
    """How many sentences somebody has finished that others are still to annotate blind."""
    hidden = select(Item.id).where(Item.project_id == access.project.id, Item.status.in_(CONFIDENTIAL))
    if not access.db.scalar(hidden.limit(1)):
        return 0
    query = queries.annotated(access.project.id).where(queries.copies_of(access.project.id, *CONFIDENTIAL))
    counting = query.with_only_columns(func.count(Item.original_id.distinct())).order_by(None)
    return access.db.scalar(counting) or 0


def search(access: Access, wanted: Search, page: int, with_examples: bool = True) -> Found:
    """A page of entries. Unless an order is asked for, those that have the very text come first."""
    project_id, typed = access.project.id, wanted.text.strip()
    ours = select(EntryRow.id).where(EntryRow.project_id == project_id, EntryRow.is_present)
    initial = func.substr(EntryRow.sort_key, 1, 3, type_=LargeBinary)
    with access.read() as session:
        alphabet, query, order = rows.alphabet(session, project_id), ours, list[Any]()
        if text := folded(typed_form(typed)[0]):
            query = query.where(_has(text))
            has_form = select(EntryForm.entry_id).filter_by(
                project_id=project_id, key=form_key(typed_form(typed)[0])
            )
            ranks = EntryRow.id.in_(has_form), _has(f"\n{text}\n"), _has(f"\n{text}")
            order = [case(*((rank, number) for number, rank in enumerate(ranks)), else_=len(ranks))]
        tag_sets = session.scalars(ours.with_only_columns(EntryRow.tags).distinct()).all()
        if wanted.pos:
            query = query.where(EntryRow.tags.in_([one for one in tag_sets if f"\n{wanted.pos}\n" in one]))
        if wanted.letter:
            query = query.where(initial == alphabet.key(wanted.letter)[:3])
        uses = (
            select(func.coalesce(func.sum(UsageRow.uses), 0))
            .filter_by(entry_id=EntryRow.id)
            .scalar_subquery()
        )
        orders = {
            "form": [],
            "gloss": [EntryRow.search_text],
            "frequent": [*order, uses.desc()],
            "rare": [uses],
        }
        paged = query.order_by(*orders.get(wanted.order, order), EntryRow.sort_key, EntryRow.id)
        ids = session.scalars(paged.limit(PAGE).offset((page - 1) * PAGE)).all()
        stored, used = rows.load(session, project_id, ids), rows.usages_of(session, ids)
        lines = _first_lines(session, used) if with_examples else {}
        found = [
            Listed(id, stored[id].value, rows.by_sense(stored[id].value, used[id]), lines.get(id))
            for id in ids
        ]
        initials = sorted(session.scalars(ours.with_only_columns(initial).distinct()))
        return Found(
            found,
            session.scalar(query.with_only_columns(func.count())) or 0,
            sorted({tag for tags in tag_sets for tag in tags.split("\n")} - {""}),
            [*filter(None, map(alphabet.initial, initials))],
        )


def _has(text: str) -> ColumnElement[bool]:
    return EntryRow.search_text.contains(text, autoescape=True)


def _lines(session: Session, revision_ids: Collection[int]) -> dict[int, Line]:
    """The lines of those revisions that still count, by revision."""
    made = dict(
        session.execute(select(Revision.item_id, Revision.id).where(Revision.id.in_(revision_ids))).all()
    )
    found = concordance.lines(session, made).items()
    return {made[id]: line for id, line in found if line.item.document.is_visible}


def _marked(line: Line, used: Collection[Used]) -> Line:
    wanted = {one.usage for one in used}
    return line._replace(hits=[(word, at) for word, at, usage in usages_in(line.sentence) if usage in wanted])


def _first_lines(session: Session, used: dict[int, list[Used]]) -> dict[int, Line]:
    """An example of the commonest analysis of each entry."""
    commonest = {max(some, key=lambda one: one.uses).id: id for id, some in used.items() if some}
    first = select(func.min(Occurrence.revision_id)).filter_by(usage_id=UsageRow.id).scalar_subquery()
    revisions = dict(session.execute(select(UsageRow.id, first).where(UsageRow.id.in_(commonest))).all())
    lines = _lines(session, revisions.values())
    found = {
        id: _marked(lines[at], used[id]) for one, id in commonest.items() if (at := revisions[one]) in lines
    }
    return {id: line for id, line in found.items() if line.hits}


def _examples(session: Session, used: Collection[Used], offset: int, limit: int) -> Examples:
    having = (
        select(Occurrence.revision_id).where(Occurrence.usage_id.in_([one.id for one in used])).distinct()
    )
    ids = session.scalars(having.order_by(Occurrence.revision_id).offset(offset).limit(limit)).all()
    lines = (_marked(line, used) for line in _lines(session, ids).values())
    total = session.scalar(select(func.count()).select_from(having.subquery())) or 0
    return Examples(
        [line for line in lines if line.hits], total, session.get(Revision, ids[0]) if ids else None
    )


def _by_sense(entry: LexicalEntry, used: Collection[Used]) -> dict[int | None, list[Used]]:
    found: dict[int | None, list[Used]] = {}
    for one in used:
        found.setdefault(linking.sense_of(entry, one.usage), []).append(one)
    return found


def _entry(session: Session, access: Access, entry_id: int) -> LexicalEntry:
    if not (stored := rows.load(session, access.project.id, [entry_id])):
        raise NotFound(entries.GONE)
    return stored[entry_id].value


def entry(access: Access, entry_id: int) -> LexicalEntry:
    with access.read() as session:
        return _entry(session, access, entry_id)


def whole(access: Access, entry_id: int, sense: int | None = None, page: int = 1) -> Whole:
    """An entry with a few examples of each sense, or with a page of those of one."""
    with access.read() as session:
        entry, used = _entry(session, access, entry_id), rows.usages_of(session, [entry_id])[entry_id]
        groups = {} if index.is_behind(session, access.project.id) else _by_sense(entry, used)
        if sense is None:
            few = sorted(groups, key=lambda at: at or 0)[: MAX_SHOWN // FEW_LINES]
            examples = {at: _examples(session, groups[at], 0, FEW_LINES) for at in few}
        else:
            examples = {sense: _examples(session, groups.get(sense, []), (page - 1) * LINES, LINES)}
        forms = Counter[str]()
        for one in used:
            forms[one.usage.form] += one.uses
        alike = entries.look_up(session, access.project.id, entry.forms).entries
        del alike[entry_id]
        history = list(_history(session, entry_id, entry))
    return Whole(entry_id, entry, rows.by_sense(entry, used), forms, examples, history, alike)


def _history(session: Session, entry_id: int, entry: LexicalEntry) -> Iterator[Step]:
    """The latest edits first. Senses are followed back through them, and have their present numbers."""
    edits = select(EntryEdit, User.name).outerjoin(User).where(EntryEdit.entry_id == entry_id)
    later, numbers = entry, {at: at for at in range(len(entry.senses))}

    def followed(earlier: LexicalEntry) -> dict[int, int]:
        pairs = merging.paired(earlier.senses, later.senses)
        return {at: numbers[to] for at, to in pairs.items() if to in numbers}

    for edit, user in session.execute(edits.order_by(EntryEdit.id.desc()).limit(HISTORY)):
        before, after = (data and entry_from(data) for data in (edit.before, edit.after))
        done: dict[int | None, list[str]] = {}
        if after:
            later, numbers = after, followed(after)
        if before and after:
            for one in merging.differences(before, after):
                done.setdefault(numbers.get(-1 if one.sense is None else one.sense), []).append(str(one))
            later, numbers = before, followed(before)
        elif after:
            done = {None: ["Added the entry"], **{at: ["Added the sense"] for at in numbers.values()}}
        else:
            done = {None: ["Removed the entry"]}
        yield Step(edit.created_at, user, edit.source, edit.job_id, done)


def with_form(access: Access, form: str, gloss: str | None) -> list[int]:
    """The entries that have a form: those with a gloss, if there are any."""
    with access.read() as session:
        found = entries.look_up(session, access.project.id, [form]).entries
    wanted = linking.gloss_key(gloss or "")
    glossed = [
        id for id, one in found.items() if any(linking.gloss_key(s.gloss) == wanted for s in one.senses)
    ]
    return glossed if gloss and glossed else list(found)

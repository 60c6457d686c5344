"""Transitions of thousands of items at once, in a few statements."""

from collections.abc import Mapping, Sequence

from more_itertools import sliced
from sqlalchemy import (
    JSON,
    Select,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    literal,
    null,
    select,
    true,
    update,
)
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge, transitions
from treegloss.server.corpus.lifecycle.transitions import TRANSITIONS, Action
from treegloss.server.corpus.tables import TO_DO, Item, Lease, Revision, Status
from treegloss.server.platform import Access, Json, Signal, events, now
from treegloss.server.platform.tables import Event

BATCH = 2000
FEW = 50
"""The versions of so many sentences are compared anew within the transaction."""


@Signal
def many_versions_changed(session: Session, access: Access) -> None:
    """The versions of more sentences have changed than can be looked at now."""


def revise_all(session: Session, access: Access, new: Select, kind: str, job_id: int, data: Json) -> None:
    """Store revisions with their events, and tell the model. Each keeps its state and its author.

    ``new`` has an ``id`` that orders it, an ``item_id``, an ``analysis``, and ``text``, which holds the
    item's new columns if its words or caption change. ``is_partial`` says that the sentence's versions do not
    all change alike, so that agreement goes on with those from before.
    """
    rows = new.subquery()
    texts = session.execute(select(rows.c.item_id, rows.c.text).where(rows.c.text.is_not(None))).all()
    base, withdrawn, informed, version = *(aliased(Revision) for _ in range(3)), aliased(Item)
    newest = session.scalar(select(func.max(Revision.id))) or 0
    # A change reaches the independent versions only if it can reach them all.
    is_informed = exists().where(version.original_id == Item.original_id, informed.id == version.revision_id)
    is_informed = is_informed.where(informed.is_informed.is_(True))
    columns = {
        "item_id": Item.id,
        "base_id": Item.revision_id,
        "user_id": case((base.kind == "withdraw", withdrawn.user_id), else_=base.user_id),
        "kind": literal(kind),
        "job_id": literal(job_id),
        "is_informed": case((Item.original_id.is_not(None) & (rows.c.is_partial | is_informed), true())),
        "created_at": literal(now(), Revision.created_at.type),
        "analysis": rows.c.analysis,
    }
    values = select(*columns.values()).select_from(rows).join(Item, Item.id == rows.c.item_id)
    values = values.outerjoin(base, base.id == Item.revision_id)
    values = values.outerjoin(withdrawn, (base.kind == "withdraw") & (withdrawn.id == base.base_id))
    values = values.where(Item.status.in_(TRANSITIONS[Action.REVISE].leads)).order_by(rows.c.id)
    connection, is_made = session.connection(), (Revision.job_id == job_id) & (Revision.id > newest)
    connection.execute(insert(Revision).from_select(list(columns), values))
    connection.execute(
        update(Item).where(is_made, Revision.item_id == Item.id).values(revision_id=Revision.id)
    )
    # A copy follows the revision of its sentence that it starts from, or that stands as its version.
    standing = select(version.id).filter_by(project_id=access.project.id, is_standing=True)
    follows = (Item.original_id == Revision.item_id) & (Item.revision_id == Revision.base_id)
    following = update(Item).where(is_made, follows, Item.status.in_(TO_DO) | Item.original_id.in_(standing))
    connection.execute(following.values(revision_id=Revision.id))
    if texts:
        own = select(version.revision_id).where(version.id == bindparam("item")).scalar_subquery()
        reworded = [{"item": item_id, **text} for item_id, text in texts]
        connection.execute(update(Item).where(Item.revision_id == own), reworded)
        knowledge.reworded(session, access)
    made = select(func.coalesce(Item.original_id, Item.id), Revision.id).where(is_made).order_by(Revision.id)
    _record(session, access, made.join_from(Revision, Item, Item.id == Revision.item_id), data)
    session.expire_all()
    _tell(session, access, job_id)


def shift_all(
    session: Session, access: Access, moves: Mapping[tuple[Status, Status], Sequence[int]], data: Json
) -> None:
    """Take sentences that one person annotates from one state to another, and tell the log and the model."""
    connection, taught = session.connection(), list[knowledge.Change]()
    for (old, new), ids in moves.items():
        assert {old, new} <= {*TO_DO, Status.ACCEPTED, Status.REPLACED}
        for some in sliced(ids, BATCH):
            these = select(Item.id, Item.revision_id).where(Item.id.in_(some)).order_by(Item.id)
            if Status.ACCEPTED in (old, new):
                for _, known in connection.execute(these.where(queries.visible(access.project.id))):
                    taught.append((None, known) if new == Status.ACCEPTED else (known, None))
            connection.execute(update(Item).where(Item.id.in_(some)).values(status=new))
            connection.execute(delete(Lease).where(Lease.item_id.in_(some)))
            status = "removed" if new == Status.REPLACED else new.listed
            _record(session, access, these.with_only_columns(Item.id, null()), data | {"status": status})
    if moves:
        session.flush()
        session.expire_all()
        transitions.disclose_batches(session, access, taught)
        knowledge.changed(session, access, taught)


def _record(session: Session, access: Access, rows: Select, data: Json) -> None:
    """Log an event for each row, which has a sentence's id and a revision's."""
    given = events.row(access, "revise", None, data, None, None) | {"server_time": now()}
    types = Event.__table__.c
    columns = {name: literal(value, types[name].type) for name, value in given.items() if value is not None}
    columns["data"] = literal(data, JSON)
    names = "item_id", "revision_id", *columns
    session.connection().execute(insert(Event).from_select(names, rows.add_columns(*columns.values())))


def _tell(session: Session, access: Access, job_id: int) -> None:
    """Tell those who follow the versions, and the model."""
    revised = select(func.coalesce(Item.original_id, Item.id)).join(Revision, Revision.item_id == Item.id)
    revised = revised.where(
        Revision.job_id == job_id, Item.original_id.is_not(None) | Item.wanted.is_not(None)
    )
    shared = session.scalars(revised.distinct().limit(FEW + 1)).all()
    if len(shared) > FEW:
        many_versions_changed(session, access)
    else:
        for sentence_id in shared:
            transitions.versions_changed(session, session.get_one(Item, sentence_id))
    made = aliased(Revision)  # Starting from these, the query can stop after the first few.
    is_known = queries.accepted(access.project.id).where(Revision.id == made.id).order_by(None).exists()
    known = select(made.base_id, made.id).where(made.job_id == job_id, is_known)
    known = known.order_by(made.id).limit(knowledge.MAX_UPDATES + 1)
    knowledge.changed(session, access, [(old, new) for old, new in session.execute(known)])

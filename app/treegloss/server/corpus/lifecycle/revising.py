"""The transition ``REVISE`` for thousands of items at once, in a few statements.

Each stays in its state, and its new revision keeps the author of the old one.
"""

from sqlalchemy import JSON, Select, bindparam, case, exists, func, insert, literal, select, true, update
from sqlalchemy.orm import Session, aliased

from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge, transitions
from treegloss.server.corpus.lifecycle.transitions import TRANSITIONS, Action
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Json, Signal, events, now
from treegloss.server.platform.tables import Event

FEW = 50
"""The versions of so many sentences are compared anew within the transaction."""


@Signal
def many_versions_changed(session: Session, access: Access) -> None:
    """The versions of more sentences have changed than can be looked at now."""


def revise_all(session: Session, access: Access, new: Select, kind: str, job_id: int, data: Json) -> None:
    """Store revisions with their events, and tell the model.

    ``new`` has an ``id`` that orders it, an ``item_id``, an ``analysis``, and ``text``, which holds the
    item's new columns if its words or caption change.
    """
    rows = new.subquery()
    texts = session.execute(select(rows.c.item_id, rows.c.text).where(rows.c.text.is_not(None))).all()
    base, version, informed = aliased(Revision), aliased(Item), aliased(Revision)
    # A change reaches the independent versions only if it can reach them all.
    is_informed = exists().where(version.original_id == Item.original_id, informed.id == version.revision_id)
    columns = {
        "item_id": Item.id,
        "base_id": Item.revision_id,
        "user_id": base.user_id,
        "kind": literal(kind),
        "job_id": literal(job_id),
        "is_informed": case((is_informed.where(informed.is_informed.is_(True)), true())),
        "created_at": literal(now(), Revision.created_at.type),
        "analysis": rows.c.analysis,
    }
    values = select(*columns.values()).select_from(rows).join(Item, Item.id == rows.c.item_id)
    values = values.outerjoin(base, base.id == Item.revision_id)
    values = values.where(Item.status.in_(TRANSITIONS[Action.REVISE].leads)).order_by(rows.c.id)
    connection, is_made = session.connection(), Revision.job_id == job_id
    connection.execute(insert(Revision).from_select(list(columns), values))
    connection.execute(
        update(Item).where(is_made, Revision.item_id == Item.id).values(revision_id=Revision.id)
    )
    # A version that is the accepted analysis itself follows that.
    standing = select(version.id).filter_by(project_id=access.project.id, is_standing=True)
    follows = (Item.original_id == Revision.item_id) & (Item.revision_id == Revision.base_id)
    following = update(Item).where(
        is_made, follows, Item.status == Status.ACCEPTED, Item.original_id.in_(standing)
    )
    connection.execute(following.values(revision_id=Revision.id))
    if texts:
        newest = select(version.revision_id).where(version.id == bindparam("item")).scalar_subquery()
        reworded = [{"item": item_id, **text} for item_id, text in texts]
        connection.execute(update(Item).where(Item.revision_id == newest), reworded)
        knowledge.reworded(session, access)
    _record(session, access, job_id, data)
    session.expire_all()
    _tell(session, access, job_id)


def _record(session: Session, access: Access, job_id: int, data: Json) -> None:
    given = events.row(access, "revise", None, data, None, None) | {"server_time": now()}
    types = Event.__table__.c
    columns = {name: literal(value, types[name].type) for name, value in given.items() if value is not None}
    columns["data"] = literal(data, JSON)
    own = {"item_id": func.coalesce(Item.original_id, Item.id), "revision_id": Revision.id}
    values = select(*columns.values(), *own.values()).join_from(Revision, Item, Item.id == Revision.item_id)
    values = values.where(Revision.job_id == job_id).order_by(Revision.id)
    session.connection().execute(insert(Event).from_select([*columns, *own], values))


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
    known = (
        queries.accepted(access.project.id).with_only_columns(Revision.base_id, Revision.id).order_by(None)
    )
    known = known.where(Revision.job_id == job_id).order_by(Revision.id).limit(knowledge.MAX_UPDATES + 1)
    knowledge.changed(session, access, [(old, new) for old, new in session.execute(known)])

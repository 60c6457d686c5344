"""What follows when somebody's role in a project changes, so that no work is left waiting for them."""

from collections import Counter

from sqlalchemy import Select, delete, exists, func, select
from sqlalchemy.orm import Session

from treegloss.server.corpus.lifecycle import blind, knowledge, versions
from treegloss.server.corpus.tables import Assignee, Batch, Item, Lease, Status
from treegloss.server.platform import OPERATOR, Access, Database, Permission, unindexed
from treegloss.server.platform.permissions import ROLES
from treegloss.server.platform.tables import Member, Project, User
from treegloss.wording import counted


def after_role_change(
    session: Session, access: Access, user_id: int, was: str | None, role: str | None
) -> None:

    could, can = (ROLES.get(name or "", set()) for name in (was, role))
    if Permission.ANNOTATE in could - can:
        _hand_back(session, access, user_id)
    if Permission.MONITOR in could and Permission.ANNOTATE not in could:
        blind.unblind(session, user_id, Item.project_id == access.project.id)


def leave_all(db: Database, user: User) -> None:
    """Hand back a person's work in all their projects, before their account is erased."""
    for project in db.scalars(select(Project).join(Member).where(Member.user_id == user.id)):
        with db.write(project.id) as session:
            _hand_back(session, Access(db, OPERATOR, project), user.id)


def stakes(session: Session, access: Access) -> list[tuple[int, str]]:
    """The batches and the corrections that each member would leave."""
    batches = session.scalars(select(Batch).filter_by(project_id=access.project.id).order_by(Batch.id))
    said = [(one.user_id, f"They leave the batch “{b.name}”.") for b in batches for one in b.assignees]
    return said + [
        (user_id, f"{counted(count, 'sentence')} sent back to them will go on without their correction.")
        for user_id, count in Counter(user_id for _, user_id in session.execute(_returned(access))).items()
    ]


def _returned(access: Access) -> Select:
    """The rows that are kept for their authors, and for whom."""
    author = func.coalesce(Item.owner_id, Lease.user_id)
    found = select(Item, author).outerjoin(Lease, Lease.item_id == Item.id)
    return found.where(Item.project_id == access.project.id, Item.status == Status.RETURNED)


def _hand_back(session: Session, access: Access, user_id: int) -> None:
    taught: list[knowledge.Change] = []
    for row, author in session.execute(_returned(access)).all():
        if author == user_id:
            versions.release(session, access, row, taught)
    knowledge.changed(session, access, taught)
    here = exists().where(Item.id == Lease.item_id, unindexed(Item.project_id) == access.project.id)
    session.execute(delete(Lease).where(Lease.user_id == user_id, here))
    batches = select(Batch.id).filter_by(project_id=access.project.id)
    session.execute(delete(Assignee).where(Assignee.user_id == user_id, Assignee.batch_id.in_(batches)))

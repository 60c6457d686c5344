"""What follows when somebody's role in a project changes, so that no work is left waiting for them."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session

from treegloss.services import blind, comments, lessons, versions
from treegloss.services.permissions import ROLES, Access, Permission
from treegloss.store.columns import now, unindexed
from treegloss.store.people import Invitation
from treegloss.store.status import Status
from treegloss.store.tables import Item, Lease, Member, Project, User
from treegloss.store.work import Assignee, Batch
from treegloss.wording import counted

if TYPE_CHECKING:
    from treegloss.services.site import Site


def follow(session: Session, access: Access, user_id: int, was: str | None, role: str | None) -> None:
    """After this member has been given another role or, with None, has been removed."""
    could, can = (ROLES.get(name or "", set()) for name in (was, role))
    if Permission.ANNOTATE in could - can:
        _hand_back(session, access, user_id)
    if Permission.MONITOR in could and Permission.ANNOTATE not in could:
        blind.unblind(session, user_id, Item.project_id == access.project.id)
    if could != can:
        comments.redeliver(session, access)


def pass_on_questions(session: Session, site: "Site", user_id: int) -> None:
    """After an account has been deactivated."""
    for project in session.scalars(select(Project).join(Member).where(Member.user_id == user_id)).all():
        comments.redeliver(session, Access(site, None, project, None))


def leave_all(site: "Site", user: User) -> None:
    """Before an account is erased."""
    with site.db.write() as session:
        for project in session.scalars(select(Project).join(Member).where(Member.user_id == user.id)).all():
            _hand_back(session, Access(site, None, project, None), user.id)


def consequences(access: Access) -> dict[int, str]:
    """By member, what removing them would take away, in words."""
    said: dict[int, list[str]] = defaultdict(list)
    with access.site.db.read() as session:
        for batch in session.scalars(
            select(Batch).filter_by(project_id=access.project.id).order_by(Batch.id)
        ):
            for one in batch.assignees:
                said[one.user_id].append(f"They leave the batch “{batch.name}”.")
        returned = Counter(user_id for _, user_id in session.execute(_returned(access)))
        for user_id, count in returned.items():
            said[user_id].append(
                f"They have {counted(count, 'sentence')} to correct, which will not wait for that."
            )
        links = select(Member.user_id, Invitation.places).join(
            Invitation, Invitation.id == Member.invitation_id
        )
        links = links.where(Member.project_id == access.project.id, Invitation.expires_at > now())
        for user_id, places in session.execute(links.where(Invitation.places > 0)):
            said[user_id].append(
                f"The link by which they joined, with {counted(places, 'place')} left, stops working."
            )
    return {user_id: " ".join(parts) for user_id, parts in said.items()}


def _returned(access: Access) -> Select:
    """The rows that are kept for their authors, and for whom."""
    author = func.coalesce(Item.owner_id, Lease.user_id)
    found = select(Item, author).outerjoin(Lease, Lease.item_id == Item.id)
    return found.where(Item.project_id == access.project.id, Item.status == Status.RETURNED)


def _hand_back(session: Session, access: Access, user_id: int) -> None:
    taught: list[lessons.Change] = []
    for row, author in session.execute(_returned(access)).all():
        if author == user_id:
            versions.release(session, access, row, taught)
    lessons.teach_many(session, access, taught)
    here = (
        select(Item.id)
        .where(Item.id == Lease.item_id, unindexed(Item.project_id) == access.project.id)
        .exists()
    )
    session.execute(delete(Lease).where(Lease.user_id == user_id, here))
    batches = select(Batch.id).filter_by(project_id=access.project.id)
    session.execute(delete(Assignee).where(Assignee.user_id == user_id, Assignee.batch_id.in_(batches)))

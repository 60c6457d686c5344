"""Who can answer a question on a sentence without spoiling blind work."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.services import copies, permissions, plans
from treegloss.services.permissions import Access, Permission
from treegloss.store.status import CONFIDENTIAL, Status
from treegloss.store.tables import Item, Unblinding, User
from treegloss.store.work import Batch


class Advisers(NamedTuple):
    now: list[User]
    later: list[User]
    """They annotate the sentence too, or may have to, and can read the question once they have finished."""


def of(session: Session, access: Access, row: Item) -> Advisers:
    """The adjudicators and managers or, in a project that has none, the administrators."""
    judges = permissions.members_who_can(session, access.project.id, Permission.ADJUDICATE)
    if not judges and not access.project.parent_id:
        judges = list(session.scalars(select(User).where(User.is_admin, User.is_active).order_by(User.key)))
    judges = [user for user in judges if user.id != access.user_id]
    sentence = copies.original(session, row)
    wanted = plans.people_for(session, access.project, sentence)
    if sentence.status not in CONFIDENTIAL and wanted == 1:
        return Advisers(judges, [])
    unblinded = set(session.scalars(select(Unblinding.user_id).filter_by(item_id=sentence.id)))
    involved = set(session.scalars(select(Item.owner_id).filter_by(original_id=sentence.id)))
    if sentence.batch_id:
        involved |= {one.user_id for one in session.get_one(Batch, sentence.batch_id).assignees}
    outside = [user.id for user in judges if user.id not in involved | unblinded]
    if not sentence.batch_id and sentence.status != Status.SEALED and not sentence.was_seen:
        # Whoever reads a question is never given the sentence, so enough people must be left for it.
        able = permissions.members_who_can(session, access.project.id, Permission.ANNOTATE)
        left = {user.id for user in able if user.id in involved or user.id not in unblinded}
        managers = {
            user.id for user in permissions.members_who_can(session, access.project.id, Permission.MANAGE)
        }
        outside.sort(key=lambda user_id: user_id not in managers)
        outside = outside[: max(len(left) - (sentence.wanted or wanted), 0)]
    now = unblinded.union(outside)
    return Advisers(
        [user for user in judges if user.id in now], [user for user in judges if user.id not in now]
    )

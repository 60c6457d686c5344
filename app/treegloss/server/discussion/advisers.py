"""Who can answer a question on a sentence without spoiling blind work."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.corpus.lifecycle import blind, copies, plans
from treegloss.server.corpus.tables import CONFIDENTIAL, TO_DO, Item, Status, Unblinding
from treegloss.server.platform import Access, Permission, Policy, permissions
from treegloss.server.platform.tables import Project, User


class Advisers(NamedTuple):
    now: list[User]
    later: list[User]
    """They annotate the sentence too, or may have to, and can read the question once they have finished."""


@Policy
def asks_administrators(project: Project) -> bool:
    """Whether the administrators get the questions of a project that has no adjudicator or manager."""
    return True


def find(session: Session, access: Access, row: Item) -> Advisers:
    """The adjudicators and managers or, in a project that has none, the administrators."""
    judges = permissions.members_who_can(session, access.project.id, Permission.ADJUDICATE)
    if not judges and asks_administrators(access.project):
        judges = list(session.scalars(select(User).where(User.is_admin, User.is_active).order_by(User.key)))
    judges = [user for user in judges if user.id != access.user_id]
    sentence = copies.original(session, row)
    wanted = plans.people_for(session, access.project, sentence)
    if sentence.status == Status.REFERENCE:
        tested = select(Item.owner_id).where(Item.original_id == sentence.id, Item.status.in_(TO_DO))
        return _divided(judges, {user.id for user in judges}.difference(session.scalars(tested)))
    if sentence.status not in CONFIDENTIAL and wanted == 1:
        return Advisers(judges, [])
    unblinded = set(session.scalars(select(Unblinding.user_id).filter_by(item_id=sentence.id)))
    involved = blind.involved(session, sentence)
    outside = [user.id for user in judges if user.id not in involved | unblinded]
    if not sentence.batch_id and sentence.status != Status.SEALED and not sentence.was_seen:
        # Whoever reads a question is never given the sentence, so enough people must be left for it.
        able = permissions.members_who_can(session, access.project.id, Permission.ANNOTATE)
        left = {user.id for user in able if user.id in involved or user.id not in unblinded}
        managers = permissions.members_who_can(session, access.project.id, Permission.MANAGE)
        outside.sort(key=lambda user_id: user_id not in {user.id for user in managers})
        outside = outside[: max(len(left) - (sentence.wanted or wanted), 0)]
    return _divided(judges, unblinded.union(outside))


def _divided(judges: list[User], now: set[int]) -> Advisers:
    return Advisers(
        [user for user in judges if user.id in now], [user for user in judges if user.id not in now]
    )

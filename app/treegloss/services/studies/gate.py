"""Where a participant may be while a study runs."""

from typing import NamedTuple

from sqlalchemy import select

from treegloss.services.permissions import Access
from treegloss.services.studies import batches
from treegloss.store.queries import NotFound
from treegloss.store.studies import Arm, Participant, Study
from treegloss.store.tables import Item, Member


class Seat(NamedTuple):
    """A participant in the project of one of their arms."""

    study: Study
    consents: bool
    is_open: bool
    """Whether it has a batch that is begun and not finished, and the item that is asked for is in that."""


def seat(access: Access, item_id: int | None) -> Seat:
    """To anybody but its participant, administrators too, an arm's project does not exist."""
    theirs = (Participant.study_id == Arm.study_id) & (Participant.number == Arm.participant)
    mine = select(Study, Participant.state).join(Arm, Arm.study_id == Study.id).join(Participant, theirs)
    mine = mine.where(Arm.project_id == access.project.id, Participant.user_id == (access.user_id or 0))
    mine = mine.join(
        Member, (Member.project_id == Study.project_id) & (Member.user_id == Participant.user_id)
    )
    with access.site.db.read() as session:
        if (row := session.execute(mine).first()) is None:
            raise NotFound("There is no such project, or you are not a member of it.")
        batch = batches.open_batch(session, access.project.id) if row.state == "consented" else None
        inside = select(Item.document_id).filter_by(id=item_id)
        is_open = batch is not None and (item_id is None or session.scalar(inside) == batch.document_id)
    return Seat(row[0], row.state == "consented", is_open)

"""The sentences that a change has revised, each before and after."""

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from treegloss.server.changes import history, proposals, subjects
from treegloss.server.changes.proposals import ChangedSentence
from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import User


class ChangedSentences(Answer):
    total: int = Field(description="Each version counts as one. Blind work and references are left out")
    sentences: list[ChangedSentence]


def page(access: Access, job_id: int, number: int = 1) -> ChangedSentences:
    """A page of them, as the change found and left them, whatever has been saved since."""
    base, sentence = aliased(Revision), aliased(Item)
    is_shown = subjects.disclosed(access).where(Item.id == Revision.item_id).exists()
    made = select(Revision.id).where(Revision.job_id == job_id, is_shown).order_by(Revision.id)
    before = func.coalesce(base.analysis, Item.source)
    query = select(sentence.id, Item.name, Document, User.name, before, Revision.analysis)
    query = query.select_from(Revision).join(Item, Item.id == Revision.item_id)
    query = query.join(sentence, sentence.id == subjects.ADDRESS)
    query = query.join(Document, Document.id == sentence.document_id)
    query = query.outerjoin(base, base.id == Revision.base_id).outerjoin(User, User.id == Item.owner_id)
    with access.read() as session:
        history.find(session, access, job_id)
        ids = session.scalars(made).all()
        these = ids[(number - 1) * proposals.PAGE : number * proposals.PAGE]
        rows = session.execute(query.where(Revision.id.in_(these)).order_by(Revision.id)).all()
    found = [
        ChangedSentence(
            item=item_id,
            name=name,
            document=document.name,
            archived=bool(document.archived_at),
            owner=owner,
            before=old,
            after=new,
        )
        for item_id, name, document, owner, old, new in rows
    ]
    return ChangedSentences(total=len(ids), sentences=found)

"""Taking a change back. That is a change too, so it can itself be taken back."""

from collections.abc import Iterator

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from treegloss.server.changes import subjects
from treegloss.server.changes.interface import Change, Outcome, Step, Subject, change_of
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Cache, Json
from treegloss.server.platform.tables import Job

BATCH = 400
EDITED = "It has been edited since."


class Undoing(Change):
    """The change of a job that ``undoes`` another. It goes ``back`` unless that other did."""

    def __init__(self, access: Access, job: Job) -> None:
        super().__init__(access, job.params)
        self.change = change_of(access, job.kind, job.params)
        inverse = self.change.inverse()
        self._for_drafts = inverse if job.params["back"] or not inverse else self.change

    @property
    def title(self) -> str:
        return f"{'Undo' if self.params['back'] else 'Redo'}: {self.change.title}"

    @property
    def details(self) -> str:
        details = self.change.details
        return f"What is taken back:\n{details}" if details and self.params["back"] else details

    @property
    def reminders(self) -> list[str]:
        return [] if self.params["back"] else self.change.reminders

    @property
    def original(self) -> Change:
        return self.change

    @property
    def logged(self) -> Json:
        return {"undoes": self.params["undoes"]}

    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        """The cursor is the id of a revision that the change made."""
        made = select(Revision.id).where(
            Revision.job_id == self.params["undoes"], Revision.id > preview.cursor
        )
        ids = self.access.db.scalars(made.order_by(Revision.id))
        for start in range(0, len(ids), BATCH):
            with self.access.read() as session:
                found = list(self._restored(session, some := ids[start : start + BATCH]))
            yield Step(found, some[-1], (start + len(some)) / len(ids))

    def _restored(self, session: Session, revision_ids: list[int]) -> Iterator[tuple[Subject, Outcome]]:
        base = aliased(Revision)
        old = func.coalesce(base.analysis, Item.source)
        query = select(Item.id, subjects.ADDRESS, Item.name, Item.status, Revision.id, old).select_from(Item)
        query = query.where(Revision.id.in_(revision_ids))
        query = query.join(Revision, Revision.item_id == Item.id).outerjoin(base, base.id == Revision.base_id)
        rows = session.execute(query.order_by(Revision.id)).all()
        revised = subjects.revisable(self.access).where(Item.id.in_([row[0] for row in rows]))
        current = subjects.load(session, revised)
        by_id = {subject.item_id: subject._replace(is_hidden=False) for subject in current}
        worked_on = self._worked_on(session, {row[1] for row in rows})
        for item_id, address, name, status, made_id, before in rows:
            if address in worked_on:
                yield Subject(name, item_id, address), Outcome(None, EDITED)
            elif (subject := by_id.get(item_id)) and subject.base_id == made_id:
                yield subject, Outcome(before)
            elif subject and subject.analysis:
                after = session.get_one(Revision, made_id).analysis
                restored, is_whole = self.change.reverted(before, after, subject.analysis)
                yield (
                    subject,
                    Outcome(restored if restored != subject.analysis else None, EDITED * (not is_whole)),
                )
            elif status == Status.REPLACED:
                yield Subject(name, item_id, address), Outcome(None, EDITED)

    def _worked_on(self, session: Session, addresses: set[int]) -> set[int]:
        """Those of these sentences that have versions, and on which somebody has worked since the change."""
        last = select(func.max(Revision.id)).filter_by(job_id=self.params["undoes"]).correlate(None)
        shared = session.scalars(
            select(Item.id).where(Item.id.in_(addresses), Item.wanted.is_not(None))
        ).all()
        later = select(subjects.ADDRESS).join(Revision, Revision.item_id == Item.id)
        later = later.where(Item.id.in_(shared) | Item.original_id.in_(shared), Revision.job_id.is_(None))
        return set(session.scalars(later.where(Revision.id > last.scalar_subquery())))

    def left(self, session: Session, preview: Preview) -> set[int | None]:
        return set(
            session.scalars(select(Proposal.sentence_id).filter_by(preview_id=preview.id, note=EDITED))
        )

    def analysis(self, analysis: Json) -> Json | None:
        return self._for_drafts.analysis(analysis) if self._for_drafts else None

    def draft(self, data: Json) -> Json | None:
        return self._for_drafts.draft(data) if self._for_drafts else None

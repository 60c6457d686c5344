"""Taking a change back. That is a change too, so it can itself be taken back."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased

from treegloss.server.changes import subjects
from treegloss.server.changes.interface import Change, Outcome, Step, Subject, change_of
from treegloss.server.changes.successors import successions
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus.revisions import analysis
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
                if some[-1] == ids[-1]:
                    found += self._in_successors(session)
            yield Step(found, some[-1], (start + len(some)) / len(ids))

    def _restored(self, session: Session, revision_ids: list[int]) -> Iterator[tuple[Subject, Outcome]]:
        base = aliased(Revision)
        old = func.coalesce(base.analysis, Item.source)
        query = select(Item.id, subjects.ADDRESS, Item.name, Item.status, Item.replaced_by, Revision.id, old)
        query = query.select_from(Item).where(Revision.id.in_(revision_ids))
        query = query.join(Revision, Revision.item_id == Item.id).outerjoin(base, base.id == Revision.base_id)
        rows = session.execute(query.order_by(Revision.id)).all()
        revised = subjects.revisable(self.access).where(Item.id.in_([row[0] for row in rows]))
        current = subjects.load(session, revised)
        by_id = {subject.item_id: subject._replace(is_hidden=False) for subject in current}
        worked_on = self._worked_on(session, {row[1] for row in rows})
        for item_id, address, name, status, heir, made_id, before in rows:
            if address in worked_on and not heir:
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
            elif status == Status.REPLACED and not heir:
                yield Subject(name, item_id, address), Outcome(None, EDITED)

    def _in_successors(self, session: Session) -> Iterator[tuple[Subject, Outcome]]:
        """Take the change back in what its sentences have been split or joined into."""
        base = aliased(Revision)
        query = select(Item.id, Item.name, func.coalesce(base.analysis, Item.source), Revision.analysis)
        query = query.select_from(Revision).join(Item, Item.id == Revision.item_id)
        query = query.outerjoin(base, base.id == Revision.base_id).where(Item.replaced_by.is_not(None))
        made: dict[int, list[Any]] = {
            id: rest for id, *rest in session.execute(query.where(Revision.job_id == self.params["undoes"]))
        }
        for old, new in successions(session, self.access.project.id, made) if made else ():
            free = subjects.revisable(self.access).where(Item.id.in_(new), Item.wanted.is_(None))
            by_id = {one.item_id: one for one in subjects.load(session, free)}
            current = [by_id[id] for id in new if id in by_id]
            before, after = zip(
                *(
                    made[id][1:] if id in made else [analysis(session, session.get_one(Item, id))] * 2
                    for id in old
                ),
                strict=True,
            )
            restored, is_whole = self.change.reverted_parts(
                before, after, [one.analysis or {} for one in current]
            )
            for subject, one in zip(current, restored, strict=True):
                if one != subject.analysis:
                    yield subject._replace(is_hidden=False), Outcome(one)
            for id in old:
                if id in made and not is_whole:
                    yield Subject(made[id][0], id, id), Outcome(None, EDITED)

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

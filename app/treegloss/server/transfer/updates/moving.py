"""The changes of state that an update makes: sentences are finished, added, removed and brought back.

Its job's result lists them as ``moves``, so that an undoing can make each in reverse.
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from more_itertools import sliced
from sqlalchemy import Row, Select, bindparam, case, exists, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from treegloss.server.changes.interface import Applying
from treegloss.server.changes.tables import Proposal
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge, revising
from treegloss.server.corpus.revisions import BY_PEOPLE
from treegloss.server.corpus.tables import TO_DO, Document, Draft, Item, Revision, Status
from treegloss.server.platform import Access, Json, now
from treegloss.server.platform.tables import Event
from treegloss.server.transfer.updates import histories, staging
from treegloss.server.transfer.updates.judging import MISSING, REMOVED
from treegloss.server.transfer.updates.staging import Staged
from treegloss.wording import counted, enumerated

BATCH = 2000
AT_HAND = (*TO_DO, Status.ACCEPTED)
"""The states in which an update reaches a sentence."""


class Moving:
    """``start`` comes before the revisions of the transaction, and ``finish`` after them."""

    def __init__(self, session: Session, access: Access, applying: Applying) -> None:
        self._session, self._access, self._job = session, access, applying.job
        self._preview, self._undone = applying.preview, applying.undone
        self._moves: dict[tuple[Status, Status], list[int]] = {}
        self._authors: dict[int, int | None] = {}
        self._documents: list[int] = []
        self._left: set[int | None] = set()
        self._repeats = 0

    def start(self, due: Select, staged: Sequence[Staged]) -> set[int | None]:
        """Decide on the moves, and return the sentences that are left alone.

        ``due`` are the ids of the proposals that are about to become revisions.
        """
        if self._undone:
            revised = set(self._session.scalars(select(Proposal.item_id).where(Proposal.id.in_(due))))
            self._reverse(self._undone.result or {}, revised)
        else:
            self._follow_ticks(due)
            self._add(staged)
        self._shift(is_accepting=False)  # So the model forgets a sentence as it knew it.
        return self._left

    def finish(self) -> Json:
        self._credit()
        self._shift(is_accepting=True)
        moves = [{"was": was, "now": new, "items": ids} for (was, new), ids in self._moves.items()]
        result = {"moves": moves, "documents": self._documents, "time": now().isoformat()}
        return result | ({"more": more} if (more := self._said()) else {})

    def _move(self, item_id: int, was: Status, new: Status) -> None:
        new = Status.OPEN if new == Status.RETURNED else new  # It is kept for its author no longer.
        self._moves.setdefault((was, new), []).append(item_id)

    def _follow_ticks(self, due: Select) -> None:
        session, joined = (
            self._session,
            select(Item.id, Item.status).join(Proposal, Proposal.item_id == Item.id),
        )
        for id, status, extra in session.execute(
            joined.add_columns(Proposal.extra).where(Proposal.id.in_(due))
        ):
            if "author" in extra:
                self._authors[id] = extra["author"]
            if extra.get("finishes") and status in TO_DO:
                self._move(id, status, Status.ACCEPTED)
        ticked = joined.where(Proposal.preview_id == self._preview.id, Proposal.is_ticked)
        is_current = Item.revision_id.is_not_distinct_from(Proposal.base_id)
        for id, status, is_same in session.execute(
            ticked.add_columns(is_current).where(Proposal.verdict == MISSING)
        ):
            if is_same and status in AT_HAND:
                self._move(id, status, Status.REPLACED)
            elif status != Status.REPLACED:
                self._left.add(id)
        if wanted := session.scalars(ticked.where(Proposal.verdict == REMOVED)).all():
            removed = histories.Updates(session, self._access.project.id).removed
            self._bring_back({id: removed[id] for id in wanted})

    def _bring_back(self, states: dict[int, Status]) -> None:
        """Return removed sentences to these states. One whose author was erased meanwhile is to do again."""
        last = select(Revision.kind).where(Revision.item_id == Item.id, Revision.kind.in_(BY_PEOPLE))
        last = last.order_by(Revision.id.desc()).limit(1)
        query = select(Item.id, Item.replaced_by, Item.wanted, last.scalar_subquery())
        query = query.where(Item.status == Status.REPLACED)
        for id, replaced_by, wanted, kind in self._rows(query, Item.id, list(states)):
            is_finished = kind not in (None, "withdraw")
            if replaced_by or (wanted and not is_finished):
                self._left.add(id)
            elif states[id] == Status.ACCEPTED and not is_finished:
                self._move(id, Status.REPLACED, Status.OPEN)
            else:
                self._move(id, Status.REPLACED, states[id])

    def _newer(self, than: int) -> set[str]:
        """The digests of the sentences that came after this one, as by another update."""
        ours = select(Item.digest).where(queries.in_project(self._access.project.id), Item.id > than)
        return set(self._session.scalars(ours.where(Item.status != Status.REPLACED)))

    def _add(self, staged: Sequence[Staged]) -> None:
        newer = self._newer(self._preview.last_item) if staged else set()
        new = [one for one in staged if one.digest not in newer]
        self._repeats = len(staged) - len(new)
        self._documents = staging.place(self._session, self._access, new)
        for one in new:
            self._move(one.id, Status.REPLACED, Status.ACCEPTED if one.extra["finishes"] else Status.OPEN)

    def _reverse(self, result: Json, revised: Collection[int | None]) -> None:
        """A sentence is finished or reopened along with its revision. One that was edited since stays."""
        self._restore_documents(result)
        # Only what an update added can have come a second time. What it removed may always have had a twin.
        removed = histories.Updates(self._session, self._access.project.id).removed
        for move in result.get("moves", ()):
            was, new, ids = Status(move["now"]), Status(move["was"]), [id for id in move["items"] if id]
            newer = self._newer(max(ids, default=0)) if was == Status.REPLACED else set()
            time = datetime.fromisoformat(result["time"])
            edited = set(self._edited(ids, time)) if new == Status.REPLACED else set()
            returning = {}
            # SQLite gives the id of a purged sentence to a new one, which has no event from that time.
            is_same = exists().where(Event.item_id == Item.id, Event.server_time <= time)
            moved = select(Item.id, Item.status, Item.digest).where(is_same)
            for id, status, digest in self._rows(moved, Item.id, ids):
                is_as_left = status == was or {status, was} <= {*TO_DO}
                if Status.REPLACED not in (was, new):
                    if is_as_left and id in revised:
                        self._move(id, status, new)
                elif digest in newer and id not in removed:
                    self._repeats += 1
                elif is_as_left and was == Status.REPLACED:
                    returning[id] = new
                elif is_as_left and id not in edited:
                    self._move(id, status, new)
                elif status != new:
                    self._left.add(id)
            self._bring_back(returning)

    def _restore_documents(self, result: Json) -> None:
        """Find the documents that the update made, and bring back those that went with their sentences."""
        made = select(Document).where(Document.id.in_([id for id in result.get("documents", ()) if id]))
        for document in self._session.scalars(made.filter_by(project_id=self._access.project.id)).all():
            # SQLite gives the id of a purged document to a new one.
            if document.created_at <= datetime.fromisoformat(result["time"]):
                self._documents.append(document.id)
                if not self._has_sentences(document):
                    document.deleted_at = None

    def _has_sentences(self, document: Document) -> bool:
        left = select(Item.id).where(Item.document_id == document.id, Item.status != Status.REPLACED)
        return self._session.scalar(left.limit(1)) is not None

    def _rows(self, query: Select, column: InstrumentedAttribute[int], ids: Sequence[int]) -> Iterator[Row]:
        for some in sliced(ids, BATCH):
            yield from self._session.execute(query.where(column.in_(some)))

    def _edited(self, ids: Sequence[int], time: datetime) -> Iterator[int]:
        """The sentences that have a draft, or another analysis than they had at this time."""
        earlier = aliased(Revision)
        then = select(earlier.analysis).where(earlier.item_id == Item.id, earlier.created_at <= time)
        query = select(
            Item.id,
            Revision.analysis,
            then.order_by(earlier.id.desc()).limit(1).scalar_subquery(),
            Item.source,
        )
        query = (
            query.select_from(Item)
            .join(Revision, Revision.id == Item.revision_id)
            .where(Revision.created_at > time)
        )
        yield from (id for id, new, old, source in self._rows(query, Item.id, ids) if new != (old or source))
        yield from (
            id
            for (id,) in self._rows(select(Draft.item_id).where(Draft.updated_at > time), Draft.item_id, ids)
        )

    def _credit(self) -> None:
        """Complete the revisions that were just made: their authors, and which of them finish or reopen."""
        connection = self._session.connection()
        made = update(Revision).where(Revision.job_id == self._job.id)
        if self._undone:
            undone, before, withdrawn = (aliased(Revision) for _ in range(3))
            author = select(case((before.kind == "withdraw", withdrawn.user_id), else_=before.user_id))
            author = author.join_from(undone, before, before.id == undone.base_id)
            author = author.outerjoin(withdrawn, withdrawn.id == before.base_id)
            author = author.where(undone.item_id == Revision.item_id, undone.job_id == self._undone.id)
            connection.execute(made.values(user_id=author.scalar_subquery()))
        newest = select(Item.revision_id).where(Item.id == bindparam("item")).scalar_subquery()
        one = update(Revision).where(Revision.id == newest)
        if credits := [{"item": id, "author": author} for id, author in self._authors.items()]:
            connection.execute(one.values(user_id=bindparam("author")), credits)
        for (was, new), ids in self._moves.items():
            if Status.REPLACED not in (was, new):
                reopened: Json = {"kind": "withdraw", "user_id": None}
                values = {"kind": "import"} if new == Status.ACCEPTED else reopened
                connection.execute(one.values(values), [{"item": id} for id in ids])

    def _shift(self, is_accepting: bool) -> None:
        session, access = self._session, self._access
        if is_accepting:
            self._show_documents()
        moves = {
            states: ids
            for states, ids in self._moves.items()
            if (states[1] == Status.ACCEPTED) == is_accepting
        }
        revising.shift_all(session, access, moves, {"kind": self._job.kind, "job": self._job.id})
        if is_accepting:
            self._show_documents(hides=True)
        if is_accepting and self._moves:
            knowledge.documents_changed(session, access)

    def _show_documents(self, hides: bool = False) -> None:
        """A document that the update made is there for as long as it has sentences, and is then deleted."""
        ours = (
            select(Document)
            .where(Document.id.in_(self._documents))
            .filter_by(archived_at=None, deleted_at=None)
        )
        for document in self._session.scalars(ours).all():
            document.is_visible = not hides or self._has_sentences(document)
            document.deleted_at = None if document.is_visible else now()
        self._session.flush()

    def _said(self) -> str:
        counts = dict.fromkeys(("finished", "reopened", "added", "removed"), 0)
        for (was, new), ids in self._moves.items():
            verb = "finished" if new == Status.ACCEPTED else "reopened"
            counts["added" if was == Status.REPLACED else "removed" if new == Status.REPLACED else verb] += (
                len(ids)
            )
        parts = [f"{verb} {counted(count, 'sentence')}" for verb, count in counts.items() if count]
        said = [f"{enumerated(parts).capitalize()}."] if parts else []
        if self._repeats:
            said.append(
                f"Passed over {counted(self._repeats, 'new sentence')} that the project has got meanwhile."
            )
        return " ".join(said)

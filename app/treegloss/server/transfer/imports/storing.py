"""Storing what has been read: in many short transactions, under hidden documents, which one more shows."""

import random
import zlib
from collections.abc import Iterator
from itertools import islice

from more_itertools import chunked
from pydantic_core import from_json
from sqlalchemy import bindparam, func, insert, literal, select, update
from sqlalchemy.orm import Session

from treegloss.progress import Progress
from treegloss.server.corpus import deletion, documents, items, originals, queries, sound
from treegloss.server.corpus.lifecycle import knowledge, versions
from treegloss.server.corpus.tables import Document, Item, KeptOriginal, Origin, Recording, Revision, Status
from treegloss.server.learning import encodings, updates
from treegloss.server.platform import Access, Json, events, names
from treegloss.server.platform.database import blobs
from treegloss.server.projects import languages, members, tiers
from treegloss.server.projects.tasks import FINISHED_PURPOSES
from treegloss.server.transfer.imports import inherited, matching, media
from treegloss.server.transfer.imports.intake import BATCH, MAX_SENTENCES, Intake, Row, squeezed
from treegloss.server.transfer.imports.matching import Plan

VERSIONS_AT_ONCE = 100
"""So many go in all or not at all. More go in by tens, since everybody's saves wait for each transaction."""
VERSIONS_A_BATCH = 10


class Storing:
    def __init__(self, intake: Intake, plans: list[Plan], job_id: int | None, progress: Progress) -> None:
        self._intake, self._plans, self._job_id, self._progress = intake, plans, job_id, progress
        self._access, self._db, self._choices = intake.access, intake.access.db, intake.choices
        self._members = {member.user.key: member.user_id for member in members.listed(intake.access)}
        self._made: list[tuple[Plan, Document]] = []
        self._recordings: list[Recording] = []
        self._done, self._numbered = 0, self._count_earlier()
        self.notes: list[str] = []
        self.sentences = self.versions = 0

    @property
    def documents(self) -> list[Document]:
        return [document for _, document in self._made]

    def run(self) -> None:
        try:
            for plan in self._plans:
                if plan.is_document:
                    self._store(plan)
            self._store_recordings()
            self._publish()
        except BaseException:
            for document in self.documents:
                remove(self._intake.access, document.id)
            for recording in self._recordings:
                blobs.release(self._db, recording.blob_id)
            raise

    def _count_earlier(self) -> int:
        """The count from which sentences without ids are numbered. Seeds have a series of their own."""
        alike = queries.visible_documents(self._access.project.id).where(
            (Document.purpose == "seed") == (self._choices.purpose == "seed")
        )
        return self._db.scalar(select(func.count(Item.id)).where(Item.document_id.in_(alike))) or 0

    def _rows(self, plan: Plan) -> Iterator[tuple[int, Row]]:
        return enumerate(row for batch in self._intake.batches(plan.part) for row in batch)

    def _author(self, row: Row) -> int | None:
        if self._choices.purpose != "finished":
            return None
        return self._choices.annotator or self._members.get(names.key(row.annotator))

    def _store(self, plan: Plan) -> None:
        part, total = plan.part, sum(plan.new for plan in self._plans)
        document = Document(project_id=self._access.project.id, name=part.name, format=part.format)
        document.purpose, document.checksum = self._choices.purpose, part.checksum
        document.job_id = self._job_id
        origin = Origin(fingerprint=part.fingerprint, header=part.header, media=list(part.media))
        with self._access.write() as session:
            session.add(document)
            session.flush()
            origin.document_id, origin.annotator_id = document.id, self._choices.annotator
            session.add(origin)
        self._made.append((plan, document))
        second = self._second_versions(plan)
        passed = plan.versions.keys() | plan.repeats | second.keys()
        rows, start = ((number, row) for number, row in self._rows(plan) if number not in passed), None
        fingerprint = originals.Fingerprint()
        for batch in chunked(rows, BATCH):
            start = self._insert(document, batch, start, fingerprint)
            self._done += len(batch)
            self._progress("Storing sentences", self._done / total)
        self.sentences += part.count - len(passed)
        # A file with versions of other sentences holds blind work that is not this document's.
        if not passed and (kept := self._intake.keep(part, str(fingerprint))):
            with self._access.write() as session:
                session.add(KeptOriginal(document_id=document.id, **kept._asdict()))
        if not second:
            return
        later = ((second[number], row) for number, row in self._rows(plan) if number in second)
        for batch in chunked(later, VERSIONS_A_BATCH):
            with self._access.write_batch() as session:
                for first, row in batch:
                    here = select(Item).filter_by(document_id=document.id, position=(start or 0) + first)
                    self._add_version(session, session.scalars(here).one(), row, [])

    def _second_versions(self, plan: Plan) -> dict[int, int]:
        """Where a file has several members' annotations of a sentence: for each later one, the first."""
        if self._choices.purpose != "finished" or self._choices.annotator:
            return {}
        found: dict[int, int] = {}
        firsts: dict[str, tuple[int, set[int]]] = {}
        for number, row in self._rows(plan):
            if row.name and not row.is_unfinished and (author := self._author(row)):
                first, authors = firsts.setdefault(f"{row.name} {squeezed(row.words)}", (number, set()))
                if authors and author not in authors:
                    found[number] = first
                authors.add(author)
        return found

    def _insert(
        self,
        document: Document,
        batch: list[tuple[int, Row]],
        start: int | None,
        fingerprint: originals.Fingerprint,
    ) -> int:
        """Store a batch, and return the position of the document's first sentence, after all others."""
        rows = [self._columns(document, row) for _, row in batch]
        for columns in rows:
            fingerprint.add(columns["name"], columns["source"])
        with self._access.write_batch() as session:
            connection = session.connection()
            if start is None:
                last = session.scalar(
                    select(func.max(Item.position)).filter_by(project_id=document.project_id)
                )
                start = max(document.id, int(last or 0) // MAX_SENTENCES + 1) * MAX_SENTENCES
            for columns, (number, _) in zip(rows, batch, strict=True):
                columns["position"] = start + number
            connection.execute(insert(Item), rows)
            if document.purpose not in FINISHED_PURPOSES:
                return start
            these = (Item.document_id == document.id) & (Item.position >= rows[0]["position"])
            these &= Item.status.concat("") == Status.ACCEPTED
            author = literal(self._choices.annotator, Revision.user_id.type)
            sources = (
                select(Item.id, Item.source, literal("import"), author).where(these).order_by(Item.position)
            )
            connection.execute(
                insert(Revision).from_select(["item_id", "analysis", "kind", "user_id"], sources)
            )
            revision = select(Revision.id).where(Revision.item_id == Item.id).scalar_subquery()
            connection.execute(update(Item).where(these).values(revision_id=revision))
            named = (
                (start + number, self._author(row)) for number, row in batch if not self._choices.annotator
            )
            if credits := [{"place": place, "author": author} for place, author in named if author]:
                one = select(Item.revision_id).filter_by(document_id=document.id, position=bindparam("place"))
                credit = update(Revision).where(Revision.id == one.scalar_subquery())
                connection.execute(credit.values(user_id=bindparam("author")), credits)
        return start

    def _columns(self, document: Document, row: Row) -> Json:
        self._numbered += 1
        name = row.name or f"{'seed-' * (document.purpose == 'seed')}{self._numbered}"
        is_accepted = document.purpose in FINISHED_PURPOSES and not row.is_unfinished
        status = Status.ACCEPTED if is_accepted else Status.OPEN
        return {
            **items.text_columns(name, row.words, row.caption),
            "project_id": document.project_id,
            "document_id": document.id,
            "name": name,
            "status": Status.REFERENCE if document.purpose == "reference" else status,
            "is_flagged": row.is_flagged,
            "shuffle": random.random(),
            "is_analysed": row.is_analysed,
            "source": row.source,
        }

    def _store_recordings(self) -> None:
        parts = [plan.part for plan, _ in self._made]
        places = media.distributed(self._intake.recordings, [(part.name, list(part.media)) for part in parts])
        for done, (found, owners) in enumerate(places):
            self._progress("Storing recordings", done / len(places))
            if not owners:
                self.notes.append(media.left_out(found))
                continue
            with found.open() as file:
                stored = sound.store(self._access, file, found.name)
            for number, key in owners:
                facts = {name: getattr(stored, name) for name in ("name", "media_type", "size", "blob_id")}
                self._recordings.append(Recording(document_id=self.documents[number].id, key=key, **facts))

    def _publish(self) -> None:
        """Show the documents, after the versions of known sentences, which go in when no refusal is left.

        Many take several transactions. If those are cut off, the same import adds the rest.
        """
        waiting = (
            (plan.versions[number], row)
            for plan in self._plans
            if plan.versions
            for number, row in self._rows(plan)
            if number in plan.versions and not row.is_unfinished
        )
        done, total = 0, sum(len(plan.versions) for plan in self._plans)
        size = VERSIONS_AT_ONCE if total <= VERSIONS_AT_ONCE else VERSIONS_A_BATCH
        batch = list(islice(waiting, size))
        while True:
            following = list(islice(waiting, size))
            with self._access.write_batch() as session:
                self._refuse_twins(session)
                taught: list[knowledge.Change] = []
                for item_id, row in batch:
                    self._add_version(session, session.get_one(Item, item_id), row, taught)
                updates.record(session, self._access, taught, is_bulk=total > size)
                if not following:
                    self._show(session)
                    return
            done, batch = done + len(batch), following
            self._progress("Adding versions", done / total)

    def _add_version(
        self, session: Session, sentence: Item, row: Row, taught: list[knowledge.Change]
    ) -> None:
        """Add a row as its author's version, unless they have made one since the file was read."""
        if user_id := self._author(row):
            analysis = from_json(zlib.decompress(row.source))
            self.versions += versions.add(session, self._access, sentence, user_id, analysis, taught)

    def _refuse_twins(self, session: Session) -> None:
        """Refuse the files if another import has brought them meanwhile."""
        for plan, _ in self._made:
            if twin := matching.twin(
                session, self._access, self._choices, plan.part.checksum, plan.part.fingerprint
            ):
                raise matching.refusal(twin)

    def _show(self, session: Session) -> None:
        access, purpose = self._access, self._choices.purpose
        is_many = (
            purpose in FINISHED_PURPOSES and self.sentences > knowledge.MAX_UPDATES and len(self._made) > 1
        )
        session.add_all(self._recordings)
        tiers.add(session, access.project.id, self._intake.tiers)
        is_first = not session.scalar(queries.present_documents(access.project.id).limit(1))
        languages.adopt(session, access.project.id, self._intake.languages, self._intake.tiers, is_first)
        credit = {"user": self._choices.annotator} if self._choices.annotator else {}

        def record(document_id: int | None, name: str, purpose: str, sentences: int) -> None:
            data = {"document": document_id, "name": name, "purpose": purpose, "sentences": sentences}
            events.record(session, access, "import", data=data | credit)

        for plan, made in self._made:
            document = session.get_one(Document, made.id)
            document.is_visible = True
            if not is_many:
                documents.announce(session, access, document)
            record(document.id, document.name, purpose, plan.new)
        if self._intake.is_over_glosses:
            inherited.mark(session, access)
        if is_many:
            updates.retrain(session, access)
            encodings.request(session, access)
        if self.versions:
            record(None, self._intake.name, "versions", self.versions)


def remove(access: Access, document_id: int) -> None:
    """Take away the document of an import that has not ended."""
    is_shown = access.db.scalar(documents.imported(access.project.id).where(Document.id == document_id))
    if not is_shown:
        deletion.purge_document(access.db, document_id)

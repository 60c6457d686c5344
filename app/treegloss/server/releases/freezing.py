"""Making a release: in many short transactions, under a hidden row, which one more shows."""

import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from more_itertools import chunked
from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlalchemy import insert, select, update

from treegloss.errors import UserError
from treegloss.progress import Progress, quietly
from treegloss.server.platform import Access, Cache, Json, Permission, jobs, names
from treegloss.server.platform.database.columns import Packed
from treegloss.server.platform.tables import Job
from treegloss.server.projects.tasks import task_named
from treegloss.server.releases import contents, deletion, releases, splits
from treegloss.server.releases.contents import Released
from treegloss.server.releases.reading import Accepted, Moment
from treegloss.server.releases.statistics import Tally
from treegloss.server.releases.tables import (
    Difference,
    Placement,
    Release,
    ReleaseAnalysis,
    ReleaseDifference,
    ReleaseDocument,
    ReleaseOriginal,
    ReleaseSentence,
)
from treegloss.server.transfer.exports.sources import BATCH
from treegloss.wording import counted

USUAL_SHARE = 10.0


class NewRelease(BaseModel):
    """What is not given is as in the last release. At first, that is the seed too, and 10% each."""

    name: str
    notes: str = ""
    dev: float | None = Field(default=None, description="In percent of the sentences")
    test: float | None = Field(default=None, description="Likewise. Train has the rest")
    seed: bool | None = Field(default=None, description="Whether the seed is released too")


def completed(access: Access, plan: NewRelease) -> NewRelease:
    """The plan with what it leaves open."""
    last = access.db.scalar(releases.available(access.project.id).limit(1))
    dev, test, seed = (last.dev, last.test, last.has_seed) if last else (USUAL_SHARE, USUAL_SHARE, True)
    usual = {"dev": dev, "test": test, "seed": seed}
    return plan.model_copy(update={name: one for name, one in usual.items() if getattr(plan, name) is None})


def _checked(access: Access, plan: NewRelease) -> NewRelease:
    access.require(Permission.MANAGE)
    if access.project.parent_id:
        raise UserError("This is a part of another project. Release that one.")
    plan = completed(access, plan)
    shares = plan.dev or 0, plan.test or 0
    if not (min(shares) >= 0 and sum(shares) <= 100):
        raise UserError("The shares of dev and test are percentages from 0, and at most 100 together.")
    with access.read() as session:
        plan.name = releases.check_name(session, access.project.id, plan.name)
    plan.notes = releases.check_notes(plan.notes)
    return plan


def submit(access: Access, plan: NewRelease) -> Job:
    """Ask for the job that makes the release."""
    plan = _checked(access, plan)
    with access.write() as session:
        waiting = select(Job.params).filter_by(project_id=access.project.id, kind=releases.KIND)
        for params in session.scalars(waiting.where(Job.state.in_(jobs.UNFINISHED))).all():
            if names.key(params["name"]) == names.key(plan.name):
                raise UserError(f"A release named “{plan.name}” is being made already.")
        return jobs.request(session, releases.KIND, access.project.id, access.user_id, plan.model_dump())


def run(access: Access, cache: Cache, job: Job, progress: Progress) -> Json:
    """The job. If it is cut off, it starts again, unless its release is whole."""
    made = access.db.scalar(select(Release).filter_by(project_id=job.project_id, job_id=job.id, state="made"))
    return _result(made or _make(access, cache, NewRelease(**job.params), progress, job.id))


def make(access: Access, cache: Cache, plan: NewRelease, progress: Progress = quietly) -> Json:
    """Make the release now, once it is the turn of such a job. The result is that of the job."""
    with jobs.turn(access.db, releases.KIND, access.project.id):
        return _result(_make(access, cache, plan, progress))


def _result(release: Release) -> Json:
    sizes = {split: counts["sentence"] for split, counts in release.counts.items()}
    aside = counted(sizes.get(splits.ASIDE, 0), "sentence")
    warning = f"Set aside, since their words would otherwise be in two splits: {aside}."
    return {
        "message": f"Release {release.name} is made, with {counted(sum(sizes.values()), 'sentence')}.",
        "release": release.id,
        "warnings": [warning] * (splits.ASIDE in sizes),
    }


def _make(
    access: Access, cache: Cache, plan: NewRelease, progress: Progress, job_id: int | None = None
) -> Release:
    """The caller has the turn, so any other release that is not whole was cut off."""
    plan = _checked(access, plan)
    deletion.remove_unfinished(access.db, access.project.id)
    release = Release(project_id=access.project.id, state="making", job_id=job_id, has_seed=plan.seed)
    with access.write() as session:  # Before anything is read, so that an erasure can stop it.
        for name in ("name", "notes", "dev", "test"):
            setattr(release, name, getattr(plan, name))
        session.add(release)
    try:
        with cache.file() as spool:
            moment = Moment(access, release.has_seed, spool, progress)
            return _Writer(access, release, moment).write(progress)
    except BaseException:
        deletion.remove_unfinished(access.db, access.project.id)
        raise


def _counterparts(sentences: Sequence[Accepted], earlier: Sequence[Released]) -> dict[int, Released]:
    """What each sentence was in the previous release. One that was imported again is known by its words."""
    found: dict[int, Released] = {}
    keys: Any = (
        (lambda new: new.id, lambda old: old.sentence_id),
        (lambda one: (one.name, one.wording),) * 2,
        (lambda one: one.wording,) * 2,
    )
    for new_key, old_key in keys:
        taken, waiting = {old.id for old in found.values()}, defaultdict[Any, deque](deque)
        for old in earlier:
            if old.id not in taken:
                waiting[old_key(old)].append(old)
        for new in sentences:
            if new.id not in found and (alike := waiting.get(new_key(new))):
                found[new.id] = alike.popleft()
    return found


class _Writer:
    def __init__(self, access: Access, release: Release, moment: Moment) -> None:
        self._access, self._release, self._moment = access, release, moment
        self._task, self._tally = task_named(access.project.task), Tally()
        wordings = {sentence.id: sentence.wording for sentence in moment.sentences}
        self._splits = moment.ledger.place(wordings, release.dev, release.test)
        self._earlier = _counterparts(moment.sentences, moment.previous.sentences if moment.previous else ())
        self._document_ids: dict[int, int] = {}
        self._differences = Counter[Difference]()

    def write(self, progress: Progress) -> Release:
        for some in chunked(self._moment.documents.values(), 20):
            documents = [ReleaseDocument(release_id=self._release.id, **columns) for columns in some]
            with self._access.write_batch() as session:
                session.add_all(documents)
                session.flush()
                for one in documents:
                    if kept := self._moment.originals[one.source_id or 0]:
                        session.add(ReleaseOriginal(document_id=one.id, **kept._asdict()))
            self._document_ids |= {one.source_id or 0: one.id for one in documents}
        done = 0
        for batch in self._moment.batches():
            self._write_sentences(batch)
            done += len(batch)
            progress("Storing the release", done / len(self._moment.sentences))
        self._write_removed()
        for ids in chunked(self._document_ids.items(), BATCH):
            counts = [{"id": own, "counts": self._tally.of_document(source)} for source, own in ids]
            with self._access.write_batch() as session:
                session.execute(update(ReleaseDocument), counts)
        return self._publish()

    def _write_sentences(self, batch: list[tuple[Accepted, Packed]]) -> None:
        earlier = {one.id: self._earlier[one.id] for one, _ in batch if one.id in self._earlier}
        with self._access.read() as session:
            stored = contents.analyses(session, (old.analysis_id for old in earlier.values()))
        ids: dict[int, int] = {}
        copies, placements, differences = [], [], {}
        for sentence, packed in batch:
            analysis, split = from_json(zlib.decompress(packed)), self._splits[sentence.id]
            self._tally.add(sentence.document_id, split, self._task.census(analysis))
            own = {"sentence_id": sentence.id, "wording": sentence.wording}
            if split != splits.ASIDE and self._moment.ledger.lacks(sentence.id, sentence.wording):
                placements.append(own | {"release_id": self._release.id, "split": split})
            old = earlier.get(sentence.id)
            if old and old.sentence_id == sentence.id and stored[old.analysis_id] == analysis:
                ids[sentence.id] = old.analysis_id
            else:
                own |= {"project_id": self._release.project_id, "user_id": sentence.user_id}
                copies.append(own | {"analysis": packed})
            is_same = old and (old.name, old.split) == (sentence.name, split)
            if self._moment.previous and not (
                old and is_same and self._same(stored[old.analysis_id], analysis)
            ):
                document = self._moment.documents[sentence.document_id]["name"]
                place = {"document": document, "name": sentence.name, "split": split}
                differences[sentence.id] = self._difference("changed" if old else "new", old) | place
        with self._access.write_batch() as session:
            connection = session.connection()
            if copies:
                adding = insert(ReleaseAnalysis).returning(ReleaseAnalysis.sentence_id, ReleaseAnalysis.id)
                ids |= {row[0] or 0: row[1] for row in connection.execute(adding, copies)}
            sentences = [
                {"document_id": self._document_ids[one.document_id], "analysis_id": ids[one.id]}
                | {"name": one.name, "split": self._splits[one.id]}
                for one, _ in batch
            ]
            listed = [row | {"after_id": ids[id]} for id, row in differences.items()]
            for table, rows in (
                (ReleaseSentence, sentences),
                (Placement, placements),
                (ReleaseDifference, listed),
            ):
                if rows:
                    connection.execute(insert(table), rows)

    def _same(self, before: Json, after: Json) -> bool:
        """Analyses can be stored differently and say the same, as trees whose nodes have other numbers."""
        return before == after or self._task.canonical(before) == self._task.canonical(after)

    def _difference(self, kind: Difference, old: Released | None) -> Json:
        self._differences[kind] += 1
        before = (old.analysis_id, old.name, old.split) if old else (None,) * 3
        columns = dict(zip(("before_id", "old_name", "old_split"), before, strict=True))
        return {"release_id": self._release.id, "kind": kind, **columns}

    def _write_removed(self) -> None:
        if not (previous := self._moment.previous):
            return
        kept = {old.id for old in self._earlier.values()}
        for some in chunked((old for old in previous.sentences if old.id not in kept), BATCH):
            rows = [
                self._difference("removed", old)
                | {"document": previous.documents[old.document_id].name, "name": old.name, "split": old.split}
                for old in some
            ]
            with self._access.write_batch() as session:
                session.connection().execute(insert(ReleaseDifference), rows)

    def _publish(self) -> Release:
        moment, labels = self._moment, Packed.from_value(self._tally.labels())
        with self._access.write() as session:
            release = session.get_one(Release, self._release.id)
            if release.state != "making":
                raise UserError("A person was erased while the release was being made. Make it again.")
            releases.check_name(session, release.project_id, release.name)
            release.state, release.created_at, release.previous_id = "made", moment.time, moment.previous_id
            release.omissions, release.writing_systems = moment.omissions, moment.writing_systems
            release.counts, release.differences = self._tally.totals(), dict(self._differences)
            session.execute(update(Release).filter_by(id=release.id).values(labels=labels))
            releases.record(session, self._access, release, "make")
            return release

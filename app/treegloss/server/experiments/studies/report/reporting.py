"""A study's report. It takes seconds to build, so it is kept, for each clock, until its data change."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from importlib.metadata import version
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.evaluation.reports import corpora, factors, report
from treegloss.evaluation.reports.report import Report, Table
from treegloss.progress import Progress, quietly
from treegloss.server.activity.tables import Summary
from treegloss.server.experiments.studies import management, material, plans
from treegloss.server.experiments.studies.report import people
from treegloss.server.experiments.studies.report import record as records
from treegloss.server.experiments.studies.report.effort import Effort
from treegloss.server.experiments.studies.report.quality import Quality
from treegloss.server.experiments.studies.report.record import Record, letter
from treegloss.server.experiments.studies.work import Clock
from treegloss.server.experiments.tables import Arm, Participant, Study, StudyBatch, StudyReport
from treegloss.server.platform import Access, Permission, jobs, now
from treegloss.server.platform.tables import Job

KIND = "study report"
_PARTS = {"seed": "Seed", "pool": "Pool", "test": "Test set"}


class Kept(NamedTuple):
    report: Report | None
    built_at: datetime | None
    is_current: bool
    job: Job | None
    """The job that is building a new one, or has failed to."""


def kept(access: Access, study_id: int, clock: Clock) -> Kept:
    with access.read(Permission.RESEARCH) as session:
        study = management.find(session, access, study_id)
        row, digest = session.get(StudyReport, study.id), _digest(session, study)
        job = management.latest_job(session, KIND, study, clock=clock)
    job = job if job and job.state != "done" else None
    if row is None or clock not in row.report:
        return Kept(None, None, False, job)
    return Kept(Report.model_validate(row.report[clock]), row.built_at, row.digest == digest, job)


def request(access: Access, study_id: int, clock: Clock) -> Kept:
    """Return the report that is kept and, if that is out of date, ask for a job that builds a new one."""
    found = kept(access, study_id, clock)
    if found.is_current or (found.job and found.job.state in jobs.UNFINISHED):
        return found
    with access.write() as session:
        session.query(Job).filter_by(project_id=access.project.id, kind=KIND, state="done").delete()
        job = jobs.request(session, KIND, access.project.id, params={"study": study_id, "clock": clock})
    return found._replace(job=job)


def run(access: Access, job: Job, progress: Progress) -> None:
    bring_up_to_date(access, job.params["study"], job.params.get("clock", "active"), progress)


def bring_up_to_date(
    access: Access, study_id: int, clock: Clock = "active", progress: Progress = quietly
) -> Report:
    found = kept(access, study_id, clock)
    if found.report and found.is_current:
        return found.report
    progress("Reading the annotations", 0.0)
    with access.read() as session:
        study = management.find(session, access, study_id)
        if not study.started_at:
            raise UserError("This study has not started, so there is nothing to report.")
        digest, everyone = _digest(session, study), management.participants(session, study)
        record = records.read(session, access, study, everyone)
        parts = {_PARTS[part]: material.analyses(session, study.id, part).values() for part in plans.PARTS}
    values = {name: list(map(record.task.value, analyses)) for name, analyses in parts.items()}
    sizes = corpora.table(values, record.unit, record.design.labels)
    built = _build(record, clock, list(_cautions(everyone, record)), sizes, len(values["Test set"]), progress)
    with access.write() as session:
        # Somebody may have been erased meanwhile.
        now_there = management.participants(session, management.find(session, access, study_id))
        if [one.state for one in now_there] == [one.state for one in everyone]:
            old = session.get(StudyReport, study.id)
            reports = (old.report if old and old.digest == digest else {}) | {
                clock: built.model_dump(mode="json")
            }
            session.merge(StudyReport(study_id=study.id, digest=digest, built_at=now(), report=reports))
    return built


def zipped(access: Access, study_id: int, clock: Clock) -> bytes:
    """The report's files, and the annotations."""
    files = bring_up_to_date(access, study_id, clock).files()
    with access.read() as session:
        study = management.find(session, access, study_id)
        record = records.read(session, access, study, management.participants(session, study))
    return report.zipped(files | {"annotations.jsonl": "".join(record.annotations()).encode()})


def _digest(session: Session, study: Study) -> str:
    arms = select(Arm.project_id).filter_by(study_id=study.id)
    facts = (
        select(Participant.state, Participant.user_id, Participant.attributes, Participant.answers)
        .filter_by(study_id=study.id)
        .order_by(Participant.number),
        select(func.count(StudyBatch.evaluated_at)).where(StudyBatch.project_id.in_(arms)),
        select(
            func.count(), func.max(Summary.updated_at), func.round(func.sum(Summary.active_seconds))
        ).where(Summary.project_id.in_(arms), Summary.outcome == "accepted"),
    )
    return sha256(
        repr([version("treegloss"), *(session.execute(query).all() for query in facts)]).encode()
    ).hexdigest()


def _build(
    record: Record, clock: Clock, cautions: list[str], sizes: Table, test_size: int, progress: Progress
) -> Report:
    design, effort = record.design, Effort(record, clock)
    progress("Comparing the annotations", 0.1)
    quality = Quality(record)
    progress("Fitting the curves", 0.4)
    titles: dict[str, str] = next(
        (one["measures"] for row in record.scores.values() for one in row if one), {}
    )
    measures, times, accuracies = (
        report.measured(effort.analysis, titles),
        effort.times(),
        quality.accuracies(),
    )
    heights = effort.heights("seconds", is_between="selection" in design.between)
    answers = [*factors.answers(design, times, accuracies, heights)]
    answers += factors.by_attributes(people.attributes(record), times, accuracies)
    tables = [*effort.tables(measures), *quality.tables(), *people.tables(record), sizes]
    progress("Drawing the curves", 0.7)
    about = design.model_dump() | {"clock": clock, "seeds": record.seeds}
    figures = list(effort.figures(measures))
    return report.build(effort.analysis, measures, tables, cautions, test_size, None, figures, answers, about)


def _cautions(everyone: Sequence[Participant], record: Record) -> Iterator[str]:
    if left := [letter(one.number) for one in everyone if one.state == "withdrawn"]:
        yield f"The work of those who have withdrawn is left out: {', '.join(left)}."
    if not record.people:
        yield "Nobody has agreed to take part yet."
    if not record.design.material:
        yield (
            "This study began under an earlier version, which gave everybody the same seed and the same "
            "stretch of text. The intervals leave out the luck of those, so the findings hold for them alone."
        )
    if waiting := sum(score is None for row in record.scores.values() for score in row):
        yield f"The curves lack {waiting:,} of their points, because those models are still to be evaluated."
    if untimed := sum(not one.seconds for done in record.work.values() for one in done):
        yield f"{untimed:,} of the sentences came without times, and count as 0 seconds in the curves."

"""A study's report. It takes seconds to build, so the last one is kept until its data change."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from itertools import takewhile
from string import ascii_uppercase
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.evaluation.design import Design
from treegloss.evaluation.reports import report
from treegloss.evaluation.reports.curves import Analysis, Point
from treegloss.evaluation.reports.report import Report
from treegloss.evaluation.simulation.marks import Marks
from treegloss.progress import Progress, quietly
from treegloss.server.activity import pseudonyms
from treegloss.server.activity.tables import Summary
from treegloss.server.experiments.studies import labels, management, material, work
from treegloss.server.experiments.studies.findings import Findings, arm_name
from treegloss.server.experiments.tables import Arm, Participant, Study, StudyBatch, StudyReport
from treegloss.server.platform import Access, Json, Permission, jobs, now
from treegloss.server.platform.tables import Job
from treegloss.server.projects.tasks import task_named

KIND = "study report"


class Kept(NamedTuple):
    report: Report | None
    built_at: datetime | None
    is_current: bool
    job: Job | None
    """The job that is building a new one, or has failed to."""


def letter(number: int) -> str:
    """What the report calls a participant: A to Z, then AA."""
    before, last = divmod(number, len(ascii_uppercase))
    return (letter(before - 1) if before else "") + ascii_uppercase[last]


def kept(access: Access, study_id: int) -> Kept:
    with access.read(Permission.RESEARCH) as session:
        study = management.find(session, access, study_id)
        row, digest = session.get(StudyReport, study.id), _digest(session, study)
        job = management.latest_job(session, study, KIND)
    job = job if job and job.state != "done" else None
    if row is None:
        return Kept(None, None, False, job)
    return Kept(Report.model_validate(row.report), row.built_at, row.digest == digest, job)


def request(access: Access, study_id: int) -> Kept:
    """Return the report that is kept and, if that is out of date, ask for a job that builds a new one."""
    found = kept(access, study_id)
    if found.is_current or (found.job and found.job.state in jobs.UNFINISHED):
        return found
    with access.write() as session:
        session.query(Job).filter_by(project_id=access.project.id, kind=KIND, state="done").delete()
        job = jobs.request(session, KIND, access.project.id, params={"study": study_id})
    return found._replace(job=job)


def run(access: Access, job: Job, progress: Progress) -> None:
    bring_up_to_date(access, job.params["study"], progress)


def bring_up_to_date(access: Access, study_id: int, progress: Progress = quietly) -> Report:
    found = kept(access, study_id)
    if found.report and found.is_current:
        return found.report
    progress("Reading the annotations", 0.0)
    with access.read() as session:
        study = management.find(session, access, study_id)
        if not study.started_at:
            raise UserError("This study has not started, so there is nothing to report.")
        digest, everyone = _digest(session, study), management.participants(session, study)
        findings = _read(session, access, study, everyone)
        test_size = material.sizes(session, study.id)["test"]
    built = _build(findings, list(_cautions(everyone, findings)), test_size, study, progress)
    with access.write() as session:
        # Somebody may have been erased meanwhile.
        now_there = management.participants(session, management.find(session, access, study_id))
        if [one.state for one in now_there] == [one.state for one in everyone]:
            row = StudyReport(
                study_id=study.id, digest=digest, built_at=now(), report=built.model_dump(mode="json")
            )
            session.merge(row)
    return built


def _digest(session: Session, study: Study) -> str:
    arms = select(Arm.project_id).filter_by(study_id=study.id)
    facts = (
        select(Participant.state, Participant.user_id)
        .filter_by(study_id=study.id)
        .order_by(Participant.number),
        select(func.count(StudyBatch.evaluated_at)).where(StudyBatch.project_id.in_(arms)),
        select(func.count(), func.max(Summary.updated_at)).where(
            Summary.project_id.in_(arms), Summary.outcome == "accepted"
        ),
    )
    return sha256(repr([session.execute(query).all() for query in facts]).encode()).hexdigest()


def _read(session: Session, access: Access, study: Study, everyone: Sequence[Participant]) -> Findings:
    """The work of those who consent, and the scores after each of their finished rounds."""
    design, pseudonym = Design(**study.design), pseudonyms.Pseudonyms(access.db, access.project).pseudonym
    people = {one.number: one.user_id for one in everyone if one.state == "consented" and one.user_id}
    conditions = [condition.name for condition in design.conditions()]
    ids = {
        (arm.participant, arm.condition): arm.project_id
        for arm in session.scalars(select(Arm).filter_by(study_id=study.id))
    }
    arms = {(letter(number), name): ids[number, name] for number in people for name in conditions}
    done = work.by_arm(session, list(arms.values()))
    numbers = {one.sentence for works in done.values() for one in works}
    scored = select(StudyBatch.scores).where(StudyBatch.finished_at.is_not(None)).order_by(StudyBatch.round)
    return Findings(
        task_named(labels.task_of(design.labels)),
        labels.unit(design.labels),
        {letter(number): pseudonym(user_id) for number, user_id in people.items()},
        conditions,
        {key: done[id] for key, id in arms.items()},
        {key: list(session.scalars(scored.filter_by(project_id=id))) for key, id in arms.items()},
        material.analyses(session, study.id, "pool", numbers, references=True),
    )


def _curve(done: list[work.Work], scores: list[Json | None], unit: str) -> list[Point]:
    points = []
    for round, score in enumerate(takewhile(lambda score: score is not None, scores)):
        assert score
        so_far = [one for one in done if one.round <= round]
        costs = {name: sum(getattr(one, name) for one in so_far) for name in ("seconds", unit, "actions")}
        points.append(Point(costs | {"sentences": len(so_far)}, Marks.from_json(score["marks"])))
    return points


def _build(
    findings: Findings, cautions: list[str], test_size: int, study: Study, progress: Progress
) -> Report:
    scores = findings.scores
    curves = {
        arm_name(*key): [_curve(done, scores[key], findings.unit)] for key, done in findings.work.items()
    }
    analysis = Analysis(curves, seed=study.design["random_seed"])
    progress("Fitting the curves", 0.1)
    opers = [findings.oper(analysis, cost) for cost in analysis.limits if len(curves) > 1]
    progress("Comparing the annotations", 0.4)
    tables = [findings.pace(), findings.pace_by_condition(), *opers]
    tables += [findings.accuracy(), findings.consistency(), findings.agreement()]
    progress("Drawing the curves", 0.7)
    measures: dict[str, str] = next((one["measures"] for row in scores.values() for one in row if one), {})
    people, conditions = list(findings.people), findings.conditions
    styles = {arm_name(p, c): (conditions.index(c), people.index(p)) for p, c in findings.work}
    return report.build(analysis, measures, tables, cautions, test_size, styles=styles)


def _cautions(everyone: Sequence[Participant], findings: Findings) -> Iterator[str]:
    if left := [letter(one.number) for one in everyone if one.state == "withdrawn"]:
        yield f"The work of those who have withdrawn is left out: {', '.join(left)}."
    if not findings.people:
        yield "Nobody has agreed to take part yet."
    if waiting := sum(score is None for row in findings.scores.values() for score in row):
        yield f"The curves lack {waiting:,} of their points, because those models are still to be evaluated."
    if untimed := sum(not one.seconds for done in findings.work.values() for one in done):
        yield f"{untimed:,} of the sentences came without times, and count as 0 seconds."

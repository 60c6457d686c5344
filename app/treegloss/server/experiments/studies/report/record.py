"""All that a study's report is made from: the work of those who consent, and their models' scores."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from more_itertools import sliced
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.evaluation.design import Condition, Design
from treegloss.server.activity import pseudonyms, summaries
from treegloss.server.experiments.studies import labels, material, work
from treegloss.server.experiments.studies.work import CLOCKS, Work
from treegloss.server.experiments.tables import Arm, Participant, Study, StudyBatch
from treegloss.server.platform import Access, Json
from treegloss.server.platform.tables import Event
from treegloss.server.projects.tasks import Task, task_named

ArmKey = tuple[str, Condition]
"""A participant's letter, and a condition."""


def letter(number: int) -> str:
    """What the report calls a participant: A to Z, then AA."""
    before, last = divmod(number, len(ascii_uppercase))
    return (letter(before - 1) if before else "") + ascii_uppercase[last]


def arm_name(key: ArmKey) -> str:
    return f"{key[0]} {key[1].name}"


@dataclass(frozen=True)
class Record:
    """Practice is left out, and rounds count from the one after it."""

    design: Design
    people: dict[str, Participant]
    pseudonyms: dict[str, str]
    work: dict[ArmKey, list[Work]]
    scores: dict[ArmKey, list[Json | None]]
    """Those of the seed's model and of that after each finished round, or None until it is evaluated."""
    references: dict[int, Json]
    suggestions: dict[int, Json]
    """By the ids of their events."""
    seeds: dict[str, list[str]]
    """The ids of each participant's seed sentences."""
    pool: dict[int, str]
    """The ids of the pool's sentences."""

    @property
    def task(self) -> Task:
        return task_named(labels.task_of(self.design.labels))

    @property
    def unit(self) -> str:
        return labels.unit(self.design.labels)

    def annotations(self) -> Iterator[str]:
        """A line of JSON for each accepted sentence."""
        for (person, condition), done in self.work.items():
            for one in done:
                line: dict[str, Any] = {"annotator": person, "condition": condition.name, "round": one.round}
                line["sentence"] = self.pool[one.sentence]
                line["seconds"] = {clock: round(one.on(clock), 3) for clock in CLOCKS} | {
                    "waiting": one.waiting
                }
                line |= {"analysis": one.analysis, "suggestion": self.suggestions.get(one.suggestion_id or 0)}
                yield (
                    json.dumps(line | {"reference": self.references.get(one.sentence)}, ensure_ascii=False)
                    + "\n"
                )


def read(session: Session, access: Access, study: Study, everyone: Sequence[Participant]) -> Record:
    design, pseudonym = Design(**study.design), pseudonyms.Pseudonyms(access.db, access.project).pseudonym
    people = {letter(one.number): one for one in everyone if one.state == "consented" and one.user_id}
    ids = {
        (a.participant, a.condition): a.project_id
        for a in session.scalars(select(Arm).filter_by(study_id=study.id))
    }
    arms = {
        (person, condition): ids[one.number, condition.name]
        for person, one in people.items()
        for condition in design.conditions(one.number)
    }
    accepted = work.by_arm(session, list(arms.values()), design.practice_rounds)
    done = {key: accepted[id] for key, id in arms.items()}
    scored = select(StudyBatch.scores).where(StudyBatch.finished_at.is_not(None)).order_by(StudyBatch.round)
    scored = scored.where(~StudyBatch.round.between(1, design.practice_rounds))
    names = {part: material.names(session, study.id, part) for part in ("seed", "pool")}
    seeds = {person: material.seed(session, study, one.number) for person, one in people.items()}
    numbers = {one.sentence for works in done.values() for one in works}
    events = [one.suggestion_id for (_, c), works in done.items() for one in works if c.suggestions]
    return Record(
        design,
        people,
        {person: pseudonym(one.user_id or 0) for person, one in people.items()},
        done,
        {key: list(session.scalars(scored.filter_by(project_id=id))) for key, id in arms.items()},
        material.analyses(session, study.id, "pool", numbers, references=True),
        _suggestions(session, task_named(labels.task_of(design.labels)), events),
        {person: [names[part][n] for n in own or names[part]] for person, (part, own) in seeds.items()},
        names["pool"],
    )


def _suggestions(session: Session, task: Task, event_ids: Sequence[int | None]) -> dict[int, Json]:
    found = {}
    for some in sliced(event_ids, material.BATCH):
        for id, type, data in session.execute(
            select(Event.id, Event.type, Event.data).where(Event.id.in_(some))
        ):
            with suppress(*summaries.MALFORMED):
                task.value(analysis := summaries.suggested(task, type, data))
                found[id] = analysis
    return found

"""Making the hidden project of each of a participant's conditions, and giving it sentences."""

import secrets
from collections.abc import Sequence
from random import SystemRandom

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.evaluation.design import Condition, Design
from treegloss.progress import Progress
from treegloss.server.corpus import items
from treegloss.server.corpus.tables import Document, Item, Revision, Status
from treegloss.server.experiments.studies import batches, labels, material
from treegloss.server.experiments.tables import Arm, Participant, Study, StudyBatch
from treegloss.server.learning.tables import Model
from treegloss.server.platform import Access, Json, now
from treegloss.server.platform.tables import Member, Project
from treegloss.server.projects.assistance import Assistance
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer.imports.intake import MAX_SENTENCES

SEED_BATCH = 250


def create(session: Session, access: Access, study: Study, participant: Participant) -> None:
    design, made = Design(**study.design), {}
    conditions = design.conditions(participant.number)
    # The ids are in the participant's address bar, and their order must not tell the condition.
    for condition in SystemRandom().sample(conditions, len(conditions)):
        child = _child(access.project, study, condition)
        session.add(child)
        session.flush()
        session.add(Model(project_id=child.id))
        session.add(Member(project_id=child.id, user_id=participant.user_id, role="annotator"))
        session.add(
            Arm(
                project_id=child.id,
                study_id=study.id,
                participant=participant.number,
                condition=condition.name,
            )
        )
        made[condition] = child.id
    batches.ask_for_training(session, design, made[design.step(participant.number, 0)[1]])


def prepare_next(session: Session, design: Design, arm: Arm) -> None:
    """Ask for the first round of a participant's next arm. One at a time, so that participants take turns."""
    order = [design.step(arm.participant, done)[1].name for done in range(len(design.conditions(0)))]
    if later := order[order.index(arm.condition) + 1 :]:
        theirs = select(Arm.project_id).filter_by(study_id=arm.study_id, participant=arm.participant)
        child_id = session.scalars(theirs.filter_by(condition=later[0])).one()
        if not session.get(StudyBatch, (child_id, 1)):
            batches.ask_for_training(session, design, child_id)


def sow(access: Access, study: Study, arm: Arm, progress: Progress) -> None:
    """Store the seed as round 0. After an interruption, this goes on where it was."""
    db, child = access.db, access.project
    with db.read() as session:
        seed = list(
            material.analyses(session, study.id, *material.seed(session, study, arm.participant)).values()
        )
    with access.write() as session:
        if (batch := session.get(StudyBatch, (child.id, 0))) is None:
            batch = StudyBatch(
                project_id=child.id, round=0, document_id=add_document(session, child, "Seed").id
            )
            session.add(batch)
        stored = session.scalar(select(func.count(Item.id)).filter_by(document_id=batch.document_id)) or 0
    for start in range(stored, len(seed), SEED_BATCH):
        progress("Storing the seed", start / len(seed))
        with access.write_batch() as session:
            made = add_items(
                session, child, batch.document_id, seed[start : start + SEED_BATCH], start, Status.ACCEPTED
            )
            revisions = [Revision(item_id=item.id, kind="import", analysis=item.source) for item in made]
            session.add_all(revisions)
            session.flush()
            for item, revision in zip(made, revisions, strict=True):
                item.is_analysed, item.revision_id = True, revision.id
    with access.write() as session:
        session.get_one(Document, batch.document_id).purpose = "seed"
        session.get_one(StudyBatch, (child.id, 0)).finished_at = now()


def add_document(session: Session, child: Project, name: str) -> Document:
    made = Document(project_id=child.id, name=name, purpose="sentences", checksum="", is_visible=True)
    session.add(made)
    session.flush()
    return made


def add_items(
    session: Session,
    child: Project,
    document_id: int,
    sources: Sequence[Json],
    first: int = 0,
    status: Status = Status.OPEN,
) -> list[Item]:
    """Add sentences to an arm. Each is named by its place in the document, and by nothing of the pool's."""
    task = task_named(child.task)
    made = [
        Item(
            project_id=child.id,
            document_id=document_id,
            position=document_id * MAX_SENTENCES + number,
            name=str(number + 1),
            status=status,
            shuffle=0.0,
            is_analysed=False,
            source=source,
            **items.text_columns(str(number + 1), task.words(source), task.caption(source)),
        )
        for number, source in enumerate(sources, first)
    ]
    session.add_all(made)
    session.flush()
    return made


def _child(parent: Project, study: Study, condition: Condition) -> Project:
    design = Design(**study.design)
    task = labels.task_of(design.labels)
    settings = labels.settings(parent, design).model_dump() | {
        "order": "sequential",
        "learning": "online" if condition.learning else "rounds",
        "condition": condition.name,
        "selected_by": condition.selection,
        "aids": Assistance(condition.suggestions, condition.navigation, condition.reprediction)._asdict(),
    }
    return Project(
        name=study.name,
        key=f"\nstudy {secrets.token_hex(12)}",  # No name has such a key.
        task=task,
        settings=settings,
        scheme=labels.scheme(parent) if task == parent.task else None,
        tiers=parent.tiers if task == parent.task else None,
        parent_id=parent.id,
    )

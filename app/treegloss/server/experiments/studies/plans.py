"""What a researcher decides about a study, and whether it can be carried out."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import Field
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.evaluation import allotment
from treegloss.evaluation.design import MAX_CONDITIONS, PAPER, Design
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.server.corpus.queries import DOCUMENT_ORDER
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.experiments.studies import labels
from treegloss.server.learning import encodings
from treegloss.server.platform import Access, Permission, names
from treegloss.server.platform.events import RowId
from treegloss.server.platform.tables import Member, Project, User
from treegloss.server.projects.settings import GlossSettings

PARTS = ("seed", "pool", "test")
MAX_PARTICIPANTS = 100
MAX_CONSENT = 20_000
IS_USABLE = Item.status != Status.REPLACED
"""The condition on a document's items. Blind work is in copies, which stand in no visible document."""

Documents = Annotated[list[RowId], Field(max_length=10_000)]
Names = Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=MAX_PARTICIPANTS)]


class StudyPlan(Design):
    name: str = Field(max_length=200)
    consent: str = Field(max_length=MAX_CONSENT, description="What participants read and agree to")
    participants: Names = Field(description="Names of the project's annotators")
    pool: Documents = Field(description="The documents whose sentences are annotated")
    seed: Documents = Field(default=[], description="What every model knows from the start")
    test: Documents = Field(default=[], description="What every model is evaluated on")
    preset: Literal["paper"] | None = Field(
        default=None, description="Fills in what is not given, as in the paper"
    )

    @property
    def design(self) -> Design:
        return Design(**self.model_dump(include=set(Design.model_fields)))


class Source(NamedTuple):
    """A document that a study can use."""

    id: int
    name: str
    purpose: str
    sentences: int
    analysed: int


class Candidate(NamedTuple):
    user: User
    obstacle: str


def paper(project: Project) -> dict[str, object]:
    """The paper's design, with its labels and its model where the project allows them."""
    if project.task == "trees":
        return dict(PAPER)
    labels = GlossSettings.from_project(project).labels
    combined = {"labels": "combined"} if labels in ("both", "combined") else {}
    return PAPER | combined | {"model": "maxent"}


def sources(session: Session, access: Access) -> list[Source]:
    analysed = case((Item.is_accepted | (Document.purpose != "sentences"), Item.id))
    query = select(Document.id, Document.name, Document.purpose, func.count(Item.id), func.count(analysed))
    query = query.outerjoin(Item, (Item.document_id == Document.id) & IS_USABLE)
    query = query.where(Document.project_id == access.project.id, Document.is_visible)
    return [Source(*row) for row in session.execute(query.group_by(Document.id).order_by(*DOCUMENT_ORDER))]


def candidates(session: Session, access: Access) -> list[Candidate]:
    """The project's members. Whoever runs studies has seen the answers, and cannot take part."""
    found = []
    for member in session.scalars(select(Member).filter_by(project_id=access.project.id)):
        theirs = Access(access.db, member.user, access.project, member.role)
        if not member.user.is_active:
            obstacle = "has an account that is switched off"
        elif theirs.can(Permission.RESEARCH):
            obstacle = "can run studies, and so see their answers and conditions"
        else:
            obstacle = "" if theirs.can(Permission.ANNOTATE) else "may not annotate"
        found.append(Candidate(member.user, obstacle))
    return sorted(found, key=lambda one: (bool(one.obstacle), one.user.key))


def options(access: Access) -> tuple[list[Source], list[Candidate]]:
    """What the form offers."""
    with access.read(Permission.RESEARCH) as session:
        return sources(session, access), candidates(session, access)


def people(session: Session, access: Access, wanted: Sequence[str]) -> list[User]:
    known, found = {one.user.key: one for one in candidates(session, access)}, {}
    for name in wanted:
        if (member := known.get(names.key(name))) is None:
            raise UserError(
                f"“{name}” is not a member of this project. A manager can add them as an annotator."
            )
        if member.obstacle:
            raise UserError(f"{member.user.name} cannot take part: this person {member.obstacle}.")
        found[member.user.id] = member.user
    if not found:
        raise UserError("Choose at least one participant.")
    return list(found.values())


def checked(session: Session, access: Access, plan: StudyPlan) -> StudyPlan:
    """The plan with its gaps filled in."""
    project = access.project
    if plan.preset:
        plan = plan.model_copy(
            update={k: v for k, v in paper(project).items() if k not in plan.model_fields_set}
        )
    plan = plan.model_copy(update={"name": names.checked(plan.name), "consent": plan.consent.strip()})
    if "\0" in "".join(text for one in plan.questions for text in (one.text, *one.choices)):
        raise UserError("A question cannot contain a null character.")
    plan.labels = _one_of("kind of annotation", plan.labels, list(labels.choices(project).choices))
    plan.model = _one_of("model", plan.model, list(labels.models(plan.labels).choices))
    if plan.model == "encoder":
        encodings.required(project)
    if not plan.consent:
        raise UserError("Write the text that participants are asked to agree to.")
    if "\0" in plan.consent:
        raise UserError("The consent text cannot contain a null character.")
    check_conditions(plan)
    _check_documents(plan, {source.id: source for source in sources(session, access)})
    people(session, access, plan.participants)
    return plan


def sizes(design: Design, pool: int, seed: int | None, test: int | None) -> dict[str, int]:
    """The sentences in each part. One that has no documents of its own is taken out of the pool."""
    held_out = max(1, round(pool * design.test_share / 100)) if test is None else 0
    drawn = design.seed_size if seed is None else 0
    return {"seed": seed or drawn, "pool": pool - held_out - drawn, "test": test or held_out}


def expected(design: Design, documents: Mapping[str, list[int]], known: Sequence[Source]) -> dict[str, int]:
    """The ``sizes`` before the sentences have been read."""
    total = {part: sum(one.sentences for one in known if one.id in documents[part]) for part in PARTS}
    return sizes(design, total["pool"], total["seed"] or None, total["test"] or None)


def check_pool(design: Design, size: int, draws_seed: bool) -> None:
    if size < (wanted := allotment.needed(design, draws_seed)):
        is_separate = design.material == "separate"
        raise UserError(
            f"{wanted:,} sentences are needed for {'separate material' if is_separate else 'each condition'}"
            f", and the pool has {max(size, 0):,} besides the seed and the test set. Choose fewer rounds, "
            f"smaller batches{', shared material' * is_separate} or more documents."
        )


def _one_of(what: str, given: str, choices: list[str]) -> str:
    if given and given not in choices:
        raise UserError(f"“{given[:80]}” is no {what} for this study. Choose from {', '.join(choices)}.")
    return given or choices[0]


def check_conditions(plan: StudyPlan) -> None:
    if not plan.selections or not plan.suggestions:
        raise UserError("Choose at least one way of selecting sentences, and with or without suggestions.")
    plan.selections = [
        _one_of("selection", name, list(STRATEGIES)) for name in dict.fromkeys(plan.selections)
    ]
    if plan.labels != "trees" or True not in plan.suggestions:
        plan.navigation = plan.reprediction = [True]
    if True not in plan.suggestions:
        plan.learning = [False]
    if not (plan.navigation and plan.reprediction and plan.learning):
        raise UserError("Choose with, without or both, for each of the aids to suggestions.")
    plan.between = [factor for factor in dict.fromkeys(plan.between) if len(plan.levels(factor)) > 1]
    if len({len(plan.conditions(group)) for group in range(len(plan.groups()))}) > 1:
        raise UserError(
            "Those with suggestions would have more conditions than those without. "
            "Vary suggestions within participants, or their aids between participants too."
        )
    if (count := len(plan.conditions())) > MAX_CONDITIONS:
        raise UserError(f"This makes {count} conditions, and a study can have at most {MAX_CONDITIONS}.")


def _check_documents(plan: StudyPlan, known: dict[int, Source]) -> None:
    used: dict[int, str] = {}
    for part in PARTS:
        for document_id in getattr(plan, part):
            if document_id not in known:
                raise UserError(f"This project has no document {document_id}, or no longer.")
            if used.setdefault(document_id, part) != part:
                raise UserError(f"{known[document_id].name} can be only one of seed, pool and test set.")
            if part != "pool" and not known[document_id].analysed:
                raise UserError(f"{known[document_id].name} has no analyses, so it can only be in the pool.")
    if not plan.pool:
        raise UserError("Choose at least one document for the pool.")
    if not plan.test and not any(known[document_id].analysed for document_id in plan.pool):
        raise UserError(
            "The pool has no analyses, so no test set can be held out of it. "
            "Upload the annotated file as a seed or a reference, and choose that."
        )
    size = expected(plan, {part: getattr(plan, part) for part in PARTS}, list(known.values()))["pool"]
    if not plan.material:
        separate = plan.model_copy(update={"material": "separate"})
        plan.material = "separate" if size >= allotment.needed(separate, not plan.seed) else "shared"
    check_pool(plan, size, not plan.seed)

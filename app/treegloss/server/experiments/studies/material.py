"""A study's sentences. They are copied when it starts, and divided into seed, pool and test set."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from more_itertools import sliced
from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.evaluation.allotment import Allotment
from treegloss.evaluation.design import Design
from treegloss.progress import Progress, in_batches
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.experiments.studies import labels, plans
from treegloss.server.experiments.tables import Study, StudyDocument, StudySentence
from treegloss.server.platform import Access, Json
from treegloss.server.platform.database.columns import Packed

BATCH = 1000


class _Copy(NamedTuple):
    name: str
    is_reference: bool
    analysis: Packed


def documents(session: Session, study_id: int) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {part: [] for part in plans.PARTS}
    for row in session.scalars(select(StudyDocument).filter_by(study_id=study_id)):
        found[row.part].append(row.document_id)
    return found


def sizes(session: Session, study_id: int) -> dict[str, int]:
    counts = (
        select(StudySentence.part, func.count()).filter_by(study_id=study_id).group_by(StudySentence.part)
    )
    return dict.fromkeys(plans.PARTS, 0) | dict(session.execute(counts).all())


def analyses(
    session: Session,
    study_id: int,
    part: str,
    numbers: Collection[int] | None = None,
    references: bool = False,
) -> dict[int, Json]:
    """A part's analyses by number, in reading order."""
    query = select(StudySentence.number, StudySentence.analysis).filter_by(study_id=study_id, part=part)
    query = query.where(StudySentence.is_reference) if references else query
    if numbers is None:
        return dict(session.execute(query.order_by(StudySentence.number)).all())
    found, wanted = dict[int, Json](), sorted(numbers)
    for batch in sliced(wanted, BATCH):
        some = query.where(StudySentence.number.in_(batch))
        found |= dict(session.execute(some.order_by(StudySentence.number)).all())
    return found


def allotted(session: Session, study: Study, participant: int) -> Allotment:
    pool = select(StudySentence.is_reference).filter_by(study_id=study.id, part="pool")
    is_reference = session.scalars(pool.order_by(StudySentence.number)).all()
    return Allotment(
        Design(**study.design), participant, is_reference, not documents(session, study.id)["seed"]
    )


def seed(session: Session, study: Study, participant: int) -> tuple[str, list[int] | None]:
    """The part that a participant's seed is in, and its numbers unless it is the whole part."""
    own = allotted(session, study, participant).seed
    return ("pool", own) if own else ("seed", None)


def names(session: Session, study_id: int, part: str) -> dict[int, str]:
    """The ids that a part's sentences have in their files."""
    named = select(StudySentence.number, StudySentence.name).filter_by(study_id=study_id, part=part)
    return dict(session.execute(named.order_by(StudySentence.number)).all())


def copy(access: Access, study: Study, progress: Progress) -> None:
    design, db = Design(**study.design), access.db
    with db.read() as session:
        chosen = documents(session, study.id)
        parts = {part: list(_read(session, access, design, ids, progress)) for part, ids in chosen.items()}
    parts = _divided(design, parts, chosen)
    with access.write() as session:
        session.execute(delete(StudySentence).filter_by(study_id=study.id))
    rows = [
        {"study_id": study.id, "part": part, "number": number, **sentence._asdict()}
        for part, sentences in parts.items()
        for number, sentence in enumerate(sentences)
    ]
    for some in in_batches(rows, BATCH, "Setting the sentences aside", progress):
        with access.write_batch() as session:
            session.connection().execute(insert(StudySentence), some)


def _read(
    session: Session, access: Access, design: Design, document_ids: list[int], progress: Progress
) -> Iterator[_Copy]:
    these = Item.document_id.in_(document_ids) & plans.IS_USABLE
    total = session.scalar(select(func.count(Item.id)).where(these)) or 1
    current = (Revision.id == Item.revision_id) & Item.is_accepted
    query = select(Item.name, func.coalesce(Revision.analysis, Item.source)).outerjoin(Revision, current)
    rows = session.execute(
        query.where(these).order_by(*queries.READING_ORDER).execution_options(yield_per=BATCH)
    )
    for done, (name, stored) in enumerate(rows):
        progress("Reading the sentences", done / total)
        analysis = labels.converted(access.project, design.labels, stored)
        if analysis.get("words") or analysis.get("tokens"):
            yield _Copy(name, labels.is_annotated(design.labels, analysis), Packed.from_value(analysis))


def _divided(
    design: Design, parts: dict[str, list[_Copy]], chosen: dict[str, list[int]]
) -> dict[str, list[_Copy]]:
    """The three parts. As in the paper, the test set is the corpus's end, and the seed is drawn at random."""
    pool = parts["pool"]
    seed, test = ([one for one in parts[part] if one.is_reference] for part in ("seed", "test"))
    wanted = plans.sizes(design, len(pool), *(len(parts[p]) if chosen[p] else None for p in ("seed", "test")))
    annotated = [at for at, one in enumerate(pool) if one.is_reference]
    held_out = [] if chosen["test"] else annotated[-wanted["test"] :]
    annotated = annotated[: len(annotated) - len(held_out)]
    test += [pool[at] for at in held_out]
    if not test:
        raise UserError(
            "The test set has none of the annotation that this study asks for. "
            "Choose other documents, or another kind of annotation."
        )
    drawn: list[int] = []
    if not chosen["seed"]:
        if len(annotated) < design.seed_size:
            raise UserError(
                f"A seed of {design.seed_size:,} is to be drawn from the pool, which has only "
                f"{len(annotated):,} annotated sentences. Choose a smaller seed, or a document for it."
            )
        drawn = sorted(design.random("seed").permutation(annotated)[: design.seed_size].tolist())
    taken = {*held_out, *drawn}
    rest = [one for at, one in enumerate(pool) if at not in taken]
    plans.check_pool(design, len(rest), not chosen["seed"])
    return {"seed": seed + [pool[at] for at in drawn], "pool": rest, "test": test}

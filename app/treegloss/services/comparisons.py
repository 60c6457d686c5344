"""Keeping the stored comparisons of a sentence's versions up to date."""

import json
from collections.abc import Collection, Sequence
from itertools import combinations, count

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from treegloss.services.tasks import task_named
from treegloss.store.comparisons import AgreementTerm, VersionPair
from treegloss.store.tables import Item, Project, Revision
from treegloss.studies.agreement import Term, compare_all

EDITS_APART = (
    select(func.max(VersionPair.corrections)).where(VersionPair.item_id == Item.id).scalar_subquery()
)
"""Of an item: the most corrections between any two of its versions, or null if it has no two."""
IS_IDENTICAL = func.coalesce(EDITS_APART, 1) == 0
"""Of an item: it has several versions, and all are the same."""


def refresh(session: Session, sentence: Item) -> None:
    """After any change to a sentence that several annotate. Nothing is kept of blind work under way."""
    is_finished = (Item.kind == "blind") & (Item.status == "accepted")
    current = select(Item.revision_id).where(Item.original_id == sentence.id, is_finished).order_by(Item.id)
    ids = [] if sentence.status == "blind" else session.scalars(current).all()
    stored = select(VersionPair.first_revision_id, VersionPair.second_revision_id).filter_by(
        item_id=sentence.id
    )
    if {tuple(row) for row in session.execute(stored)} == set(combinations(ids, 2)):
        return
    session.execute(delete(VersionPair).filter_by(item_id=sentence.id))
    if len(ids) > 1:
        _store(session, sentence, [session.get_one(Revision, id) for id in ids])


def _store(session: Session, sentence: Item, revisions: Sequence[Revision]) -> None:
    task = task_named(session.get_one(Project, sentence.project_id).task)
    compared = list(compare_all([revision.analysis for revision in revisions], task.compare))
    numbers = _numbers(session, sentence.project_id, {term for one in compared for term, _ in one.terms})
    rows = [
        {
            "project_id": sentence.project_id,
            "document_id": sentence.document_id,
            "item_id": sentence.id,
            "first_revision_id": revisions[one.first].id,
            "second_revision_id": revisions[one.second].id,
            "first_user_id": revisions[one.first].user_id,
            "second_user_id": revisions[one.second].user_id,
            "corrections": one.corrections,
            "terms": one.packed(numbers),
        }
        for one in compared
    ]
    session.execute(insert(VersionPair), rows)


def _numbers(session: Session, project_id: int, wanted: Collection[Term]) -> dict[Term, int]:
    """Terms that the project has not had yet get the next numbers."""
    keys = {json.dumps(term, ensure_ascii=False): term for term in wanted}
    own = AgreementTerm.project_id == project_id
    known = select(AgreementTerm.key, AgreementTerm.number).where(own, AgreementTerm.key.in_(keys))
    numbers = {key: number for key, number in session.execute(known)}  # noqa: C416
    if missing := sorted(keys.keys() - numbers.keys()):
        start = session.scalar(select(func.coalesce(func.max(AgreementTerm.number) + 1, 0)).where(own)) or 0
        numbers.update(zip(missing, count(start)))
        rows = [{"project_id": project_id, "key": key, "number": numbers[key]} for key in missing]
        session.execute(insert(AgreementTerm), rows)
    return {term: numbers[key] for key, term in keys.items()}


def terms(session: Session, project_id: int) -> list[Term]:
    """In the order of their numbers."""
    keys = select(AgreementTerm.key).filter_by(project_id=project_id).order_by(AgreementTerm.number)
    return [Term(*term) for term in json.loads(f"[{','.join(session.scalars(keys))}]")]

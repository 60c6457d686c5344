"""The stored comparisons of a sentence's versions, each as it was before its author could see another."""

import json
from collections.abc import Collection, Sequence
from itertools import combinations, count

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from treegloss.evaluation.measures.agreement import Term, compare_all
from treegloss.progress import Progress, in_batches
from treegloss.server.adjudication.tables import AgreementTerm, VersionPair
from treegloss.server.corpus import revisions
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, jobs
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers

BATCH = 10

_INDEPENDENT_EDITS = (
    select(func.max(VersionPair.corrections)).where(VersionPair.item_id == Item.id).scalar_subquery()
)
EDITS_APART = func.coalesce(Item.edits_now, _INDEPENDENT_EDITS)
"""Of an item: the most corrections between any two of its versions, or null if it has no two."""
IS_IDENTICAL = Item.edits_now.is_(None) & (func.coalesce(_INDEPENDENT_EDITS, 1) == 0)
"""Of an item: it has several versions, which were the same when they were made apart, and still are."""


def refresh(session: Session, sentence: Item) -> None:
    """Compare a sentence's versions anew, after any change. Nothing is kept of blind work under way."""
    is_over = sentence.status != Status.BLIND or sentence.was_seen
    blind_copies = select(Item).filter_by(original_id=sentence.id, kind="blind").order_by(Item.id)
    rows = session.scalars(blind_copies).all() if is_over else []
    independent = {row.id: found for row in rows if (found := _independent(session, row))}
    stored = select(VersionPair.first_revision_id, VersionPair.second_revision_id)
    pairs = set(combinations((revision.id for revision in independent.values()), 2))
    if {tuple(row) for row in session.execute(stored.filter_by(item_id=sentence.id))} != pairs:
        session.execute(delete(VersionPair).filter_by(item_id=sentence.id))
        if pairs:
            _store(session, sentence, list(independent.values()))
    current = {
        row.id: session.get_one(Revision, row.revision_id).analysis
        for row in rows
        if row.status == Status.ACCEPTED and row.revision_id
    }
    if (other := rival(session, sentence)) and current:
        current[sentence.id] = other.analysis
    sentence.edits_now = None
    if len(current) > 1 and current != {id: revision.analysis for id, revision in independent.items()}:
        compare = tiers.comparer(session.get_one(Project, sentence.project_id))
        sentence.edits_now = max(compare(*two).edits for two in combinations(current.values(), 2))


def request(session: Session, access: Access) -> None:
    jobs.request(session, "compare", access.project.id)


def run(access: Access, progress: Progress) -> None:
    """Make a project's comparisons anew: many versions have changed, or another release counted otherwise."""
    compared = select(VersionPair.item_id).filter_by(project_id=access.project.id).distinct()
    for ids in in_batches(access.db.scalars(compared), BATCH, "Comparing versions", progress):
        with access.write_batch() as session:
            session.execute(delete(VersionPair).where(VersionPair.item_id.in_(ids)))
            for sentence in session.scalars(select(Item).where(Item.id.in_(ids))).all():
                refresh(session, sentence)


def rival(session: Session, sentence: Item) -> Revision | None:
    """The accepted analysis that an adjudication would replace, if it is not among the versions."""
    standing = revisions.newest(session, sentence) if sentence.is_standing else None
    given = (version.revision.analysis for version in copies.versions(session, sentence))
    return standing if standing and standing.analysis not in given else None


def _independent(session: Session, copy: Item) -> Revision | None:
    """A copy's version as it was before its author could see another, if it had one then."""
    found = next((one for one in revisions.chain(session, copy) if not one.is_informed), None)
    if found and found.id == copy.revision_id:
        return found if copy.status == Status.ACCEPTED else None
    return found if found and found.kind != "withdraw" and found.user_id == copy.owner_id else None


def _store(session: Session, sentence: Item, given: Sequence[Revision]) -> None:
    compare = tiers.comparer(session.get_one(Project, sentence.project_id))
    compared = list(compare_all([revision.analysis for revision in given], compare))
    numbers = _numbers(session, sentence.project_id, {term for one in compared for term, _ in one.terms})
    rows = [
        {
            "project_id": sentence.project_id,
            "document_id": sentence.document_id,
            "item_id": sentence.id,
            "first_revision_id": given[one.first].id,
            "second_revision_id": given[one.second].id,
            "first_user_id": given[one.first].user_id,
            "second_user_id": given[one.second].user_id,
            "corrections": one.corrections,
            "terms": one.packed(numbers),
        }
        for one in compared
    ]
    session.execute(insert(VersionPair), rows)


def _numbers(session: Session, project_id: int, wanted: Collection[Term]) -> dict[Term, int]:
    """The numbers of these terms. Those that the project has not had yet get the next ones."""
    keys = {json.dumps(term, ensure_ascii=False): term for term in wanted}
    own = AgreementTerm.project_id == project_id
    known = select(AgreementTerm.key, AgreementTerm.number).where(own, AgreementTerm.key.in_(keys))
    numbers = dict(session.execute(known).all())
    if missing := sorted(keys.keys() - numbers.keys()):
        start = session.scalar(select(func.coalesce(func.max(AgreementTerm.number) + 1, 0)).where(own)) or 0
        numbers.update(zip(missing, count(start)))
        rows = [{"project_id": project_id, "key": key, "number": numbers[key]} for key in missing]
        session.execute(insert(AgreementTerm), rows)
    return {term: numbers[key] for key, term in keys.items()}


def terms(session: Session, project_id: int) -> list[Term]:
    """A project's terms, in the order of their numbers."""
    keys = select(AgreementTerm.key).filter_by(project_id=project_id).order_by(AgreementTerm.number)
    return [Term(*term) for term in json.loads(f"[{','.join(session.scalars(keys))}]")]

"""How far a project's annotators agree, and the sentences in which they do not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from treegloss import tier_comparison
from treegloss.comparison import Difference, Measure, is_tier
from treegloss.errors import UserError
from treegloss.evaluation.measures.agreement import Sums, Term, having, scores_of
from treegloss.server.adjudication import comparisons
from treegloss.server.adjudication.tables import VersionPair
from treegloss.server.corpus import queries
from treegloss.server.corpus.items import ItemName
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.platform.events import RowId
from treegloss.server.platform.tables import User
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named

PAGE = 25
NOBODY = "Imported"
"""Stands for the author of an annotation that came with no name."""


class PairFilter(BaseModel):
    document: RowId | None = None
    annotator: RowId | None = Field(default=None, description="Only the pairs of this account")
    other: RowId | None = Field(default=None, description="With annotator, one pair")


class Labels(NamedTuple):
    """Disagreements on a label: all of them or, with ``rival`` or ``unmatched``, one confusion."""

    tier: str
    label: str
    rival: str | None = None
    unmatched: bool = False

    @property
    def is_whole_tier(self) -> bool:
        """Whether all disagreements on a declared tier are meant."""
        return is_tier(self.tier) and not self.label and self.rival is None

    def covers(self, term: Term) -> bool:
        if self.unmatched or self.rival is not None:
            return term == Term.from_labels(self.tier, self.label, None if self.unmatched else self.rival)
        return term.tier == self.tier and term.first != term.second and self.label in term[1:]


class DisputedItem(ItemName):
    status: str


class Author(Answer):
    revision: int
    user: str


class Disagreement(Answer):
    item: DisputedItem
    versions: list[Author]
    differences: list[Keyed[Difference]]


def pairs(access: Access, wanted: PairFilter, *columns: Any) -> Select:
    query = select(*columns).where(
        VersionPair.project_id == access.project.id,
        VersionPair.document_id.in_(queries.visible_documents(access.project.id)),
        VersionPair.item_id.not_in(blind.withheld(access)),
    )
    if wanted.document:
        query = query.where(VersionPair.document_id == wanted.document)
    for user_id in filter(None, (wanted.annotator, wanted.other)):
        query = query.where((VersionPair.first_user_id == user_id) | (VersionPair.second_user_id == user_id))
    return query


def names(session: Session) -> dict[int | None, str]:
    return {None: NOBODY} | dict(session.execute(select(User.id, User.name)).all())


def label_tiers(access: Access) -> dict[str, str]:
    """The titles of the kinds of label: the task's own, and the declared tiers that have a list of values."""
    listed = {tier.id: tier.title for tier in tiers.declared(access.project) if tier.values}
    return {**task_named(access.project.task).label_tiers, **listed}


def tier_measures(access: Access, scores: Mapping[str, float]) -> dict[str, Measure]:
    """What the scores of declared tiers are."""
    return {
        tier.id: Measure(
            tier.title, f"Of the {tier.holder}s with a value in either version, those with the same."
        )
        for tier in tier_comparison.scored(scores, tiers.declared(access.project))
    }


def report(access: Access, wanted: PairFilter, most_pairs: int | None = None) -> Json:
    """Scores overall and by pair, agreement by label, and confusions, the most frequent first."""
    columns = VersionPair.first_user_id, VersionPair.second_user_id, VersionPair.item_id, VersionPair.terms
    with access.read(Permission.MONITOR) as session:
        rows = session.connection().execute(pairs(access, wanted, *columns)).all()
        sums = Sums(comparisons.terms(session, access.project.id), label_tiers(access))
        called = names(session)
    by_pair = defaultdict(list)
    for first, second, _, terms in rows:
        by_pair[(first, second) if called[first] <= called[second] else (second, first)].append(terms)
    found = sums.report(
        dict(sorted(by_pair.items(), key=lambda pair: [called[id] for id in pair[0]])), most_pairs
    )
    found["overall"]["sentences"] = len({row[2] for row in rows})
    for pair in found["pairs"]:
        pair.update({side: {"id": pair[side], "name": called[pair[side]]} for side in ("first", "second")})
    return found


def choices(access: Access) -> dict[str, list[tuple[int, str]]]:
    """The documents and the people that have any sentence in common with another."""
    columns = VersionPair.document_id, VersionPair.first_user_id, VersionPair.second_user_id
    with access.read(Permission.MONITOR) as session:
        rows = session.execute(pairs(access, PairFilter(), *columns).distinct()).all()
        documents = select(Document.id, Document.name).filter_by(project_id=access.project.id)
        used, called = {row[0] for row in rows}, names(session)
        listed = [(id, name) for id, name in session.execute(documents.order_by(Document.id)) if id in used]
    people = {(id, called[id]) for row in rows for id in row[1:] if id}
    return {"documents": listed, "people": sorted(people, key=lambda person: person[1])}


def disagreements(
    access: Access, wanted: PairFilter, labels: Labels | None, page: int
) -> tuple[list[Disagreement], int]:
    """One page of the pairs of versions that differ, or differ on a label, and how many there are."""
    if labels and labels.tier not in (known := label_tiers(access)) and not is_tier(labels.tier):
        raise UserError(f"There are no labels “{labels.tier[:80]}”. Choose from {', '.join(known)}.")
    columns = VersionPair.first_revision_id, VersionPair.second_revision_id, VersionPair.item_id
    differing = pairs(access, wanted, *columns, VersionPair.terms).where(VersionPair.corrections > 0)
    with access.read(Permission.MONITOR) as session:
        rows: Sequence[Any] = session.connection().execute(differing).all()
        if labels and labels.is_whole_tier:
            terms = comparisons.terms(session, access.project.id)
            rows = [row for row in rows if scores_of(row[3], terms).get(labels.tier, 100) < 100]
        elif labels:
            terms = comparisons.terms(session, access.project.id)
            numbers = [n for n, term in enumerate(terms) if labels.covers(term)]
            rows = [rows[n] for n in having([row[3] for row in rows], numbers)]
        shown = sorted(rows, key=lambda row: (row[2], row[0], row[1]))[(page - 1) * PAGE : page * PAGE]
        return [_disagreement(session, access, row[:3], labels) for row in shown], len(rows)


def _disagreement(
    session: Session, access: Access, ids: Sequence[int], labels: Labels | None
) -> Disagreement:
    sides, item = [session.get_one(Revision, id) for id in ids[:2]], session.get_one(Item, ids[2])
    comparison = tiers.comparer(access.project)(*(side.analysis for side in sides))
    found = comparison.differences
    if labels and labels.is_whole_tier:
        found = [one for one in found if one.kind == labels.tier]
    elif labels:
        meant = [pair.places for pair in comparison.labels if labels.covers(Term.from_labels(*pair[:3]))]
        kinds = (labels.tier, "node") if labels.tier == "category" else (labels.tier,)
        found = [d for d in found if d.kind in kinds and ("".join(d.first), "".join(d.second)) in meant]
    return Disagreement(
        item=DisputedItem(id=item.id, name=item.name, words=item.words, status=item.status.listed),
        versions=[Author(revision=side.id, user=side.user.name if side.user else NOBODY) for side in sides],
        differences=found,
    )


def by_sentence(access: Access, wanted: PairFilter) -> Iterator[Json]:
    """The scores of each pair of versions."""
    columns = Document.name, Item.name, Item.id, VersionPair.first_user_id, VersionPair.second_user_id
    query = pairs(access, wanted, *columns, VersionPair.terms).select_from(VersionPair)
    query = query.join(Item, Item.id == VersionPair.item_id).join(Document, Document.id == Item.document_id)
    with access.read(Permission.MONITOR) as session:
        rows = session.execute(query.order_by(*queries.READING_ORDER, VersionPair.first_revision_id)).all()
        terms, called = comparisons.terms(session, access.project.id), names(session)
    for document, name, id, first, second, packed in rows:
        place = {"document": document, "sentence": name, "item": id}
        yield {**place, "first": called[first], "second": called[second], **scores_of(packed, terms)}


def table(access: Access, wanted: PairFilter, name: str) -> tuple[list[str], list[Json]]:
    """The fields and the rows of a download."""
    task = task_named(access.project.task)
    if name == "sentences":
        rows = list(by_sentence(access, wanted))
        measures = [*task.measures, *tier_measures(access, {key: 0 for row in rows for key in row})]
        return ["document", "sentence", "item", "first", "second", "corrections", *measures], rows
    found = report(access, wanted)
    if name == "labels":
        return ["tier", "label", "uses", "agreed", "agreement"], found[name]
    if name == "confusions":
        rows = [row | {"unmatched": int(row["second"] is None)} for row in found[name]]
        return ["tier", "first", "second", "unmatched", "count"], rows
    rows = [
        {side: pair[side]["name"] for side in ("first", "second")} | pair["scores"] for pair in found["pairs"]
    ]
    alphas = [f"alpha_{tier}" for tier in label_tiers(access)]
    measures = [*task.measures, *tier_measures(access, found["overall"])]
    return ["first", "second", "sentences", "corrections", *measures, *alphas], [*rows, found["overall"]]

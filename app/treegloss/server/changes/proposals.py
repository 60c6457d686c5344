"""Reading a preview page by page, and ticking its proposals."""

from collections import Counter
from collections.abc import Mapping, Sequence

from more_itertools import sliced
from pydantic import Field
from sqlalchemy import ColumnElement, Select, case, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.server.changes import previews, subjects
from treegloss.server.changes.interface import Change, change_of
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.corpus.drafts import readable
from treegloss.server.corpus.tables import CONFIDENTIAL, TO_DO, Document, Draft, Item, Revision
from treegloss.server.platform import Access, Json, unindexed
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import User

PAGE = 20
MAX_NOTES = 5
BEFORE = func.coalesce(Revision.analysis, Item.source)

_sentence = aliased(Item)


class Tick(Answer):
    key: str
    title: str = Field(description="Of a place. It is empty if the tick is for the whole sentence")
    ticked: bool


class ChangedSentence(Answer):
    item: int | None = Field(description="The sentence, unless it is new")
    name: str
    document: str | None
    archived: bool
    owner: str | None = Field(description="Whose version it is, if the sentence waits for an adjudicator")
    before: Json | None
    after: Json | None


class ProposalOut(ChangedSentence):
    verdict: str
    note: str
    edited: bool = Field(description="Whether the sentence has been saved since the preview")
    places: list[str] = Field(description="The keys of what was found, if a sentence can have several")
    ticks: list[Tick]


class Group(Answer):
    verdict: str
    title: str
    sentences: int = Field(description="Each version counts as one")
    ticked: int


class PreviewOut(Answer):
    id: int
    kind: str
    title: str
    details: str
    cautions: list[str]
    complete: bool
    fraction: float
    problem: str | None
    job: int | None = Field(description="The change that has applied it")
    hidden: bool | None = Field(description="Whether drafts, blind work and references change too")
    can_apply: bool = Field(description="Whether it is complete, and what is ticked would change anything")
    groups: list[Group]
    notes: dict[str, int] = Field(description="The commonest notes, and how many sentences have each")


class PreviewPage(PreviewOut):
    verdict: str = Field(description="The group that this page is of")
    pages: int
    proposals: list[ProposalOut]


def shown(preview: Preview) -> ColumnElement[bool]:
    return (Proposal.preview_id == preview.id) & ~Proposal.is_hidden


def is_wanted(preview: Preview) -> ColumnElement[bool]:
    """A hidden proposal goes with the one that is shown of its sentence, if there is any."""
    other = aliased(Proposal)
    beside = exists().where(other.preview_id == preview.id, other.sentence_id == Proposal.sentence_id)
    beside = beside.where(~other.is_hidden, other.can_tick)
    follows = (
        beside.where(other.is_ticked) | ~beside if preview.with_hidden else beside.where(other.is_ticked)
    )
    return (Proposal.preview_id == preview.id) & Proposal.is_ticked & (~Proposal.is_hidden | follows)


def with_before(query: Select) -> Select:
    """Join to proposals what ``BEFORE`` needs."""
    joined = query.select_from(Proposal).outerjoin(Item, Item.id == Proposal.item_id)
    return joined.outerjoin(Revision, Revision.id == Proposal.base_id)


def summary(session: Session, access: Access, preview: Preview) -> PreviewOut:
    change = change_of(access, preview.kind, preview.params)
    counted = select(Proposal.verdict, Proposal.note, func.count(), func.count(case((Proposal.is_ticked, 1))))
    sentences, ticked, notes = Counter[str](), Counter[str](), Counter[str]()
    for verdict, note, count, ticks in session.execute(
        counted.where(shown(preview)).group_by(Proposal.verdict, Proposal.note)
    ):
        sentences[verdict] += count
        ticked[verdict] += ticks
        notes[note] += count
    del notes[""]
    return PreviewOut(
        id=preview.id,
        kind=preview.kind,
        title=change.title,
        details=change.details,
        cautions=change.cautions + change.reminders,
        complete=preview.is_complete,
        fraction=preview.fraction,
        problem=preview.problem,
        job=preview.job_id if previews.job_of(session, preview) else None,
        hidden=preview.with_hidden if change.has_hidden else None,
        can_apply=preview.is_complete and (ticked.total() > 0 or _changes_unseen(session, change, preview)),
        groups=[
            Group(verdict=verdict, title=title, sentences=sentences[verdict], ticked=ticked[verdict])
            for verdict, title in change.verdicts.items()
            if sentences[verdict]
        ],
        notes=dict(notes.most_common(MAX_NOTES if change.sums_notes else 0)),
    )


def _changes_unseen(session: Session, change: Change, preview: Preview) -> bool:
    """Whether anything changes that a preview does not show."""
    return (change.has_hidden and preview.with_hidden) and (
        change.reaches_further
        or bool(session.scalar(select(Proposal.id).where(is_wanted(preview)).limit(1)))
        or _altered_drafts(session, change) > 0
    )


def _altered_drafts(session: Session, change: Change) -> int:
    ours = select(Draft.data).join(Item).where(unindexed(Item.project_id) == change.access.project.id)
    ours = ours.where(subjects.in_document(change.document_id))
    given = (data for data in session.scalars(ours) if isinstance(data, dict))
    return sum(readable(change.draft, data) not in (None, data) for data in given)


def page(access: Access, preview_id: int, number: int = 1, verdict: str = "") -> PreviewPage:
    """A page of one group of a preview, by default of its first."""
    with access.read() as session:
        preview = previews.find(session, access, preview_id)
        whole = summary(session, access, preview)
        sizes = {group.verdict: group.sentences for group in whole.groups}
        verdict = verdict if verdict in sizes else next(iter(sizes), "")
        ids = select(Proposal.id).where(shown(preview), Proposal.verdict == verdict).order_by(Proposal.id)
        query = select(Proposal, BEFORE, Item.revision_id, Document, User.name, _sentence.status)
        query = with_before(query).outerjoin(_sentence, _sentence.id == Proposal.sentence_id)
        query = query.outerjoin(Document, Document.id == _sentence.document_id)
        query = query.outerjoin(User, User.id == Item.owner_id)
        these = session.scalars(ids.offset((number - 1) * PAGE).limit(PAGE)).all()
        rows = session.execute(query.where(Proposal.id.in_(these)).order_by(Proposal.id)).all()
    proposals = [
        ProposalOut(
            item=proposal.sentence_id,
            name=proposal.name,
            document=document.name if document else None,
            archived=bool(document and document.archived_at),
            owner=owner,
            verdict=proposal.verdict,
            note=proposal.note,
            edited=revision_id != proposal.base_id,
            places=list(proposal.places),
            ticks=_ticks(proposal),
            # It may have been given out for blind work since the preview was made.
            before=None if status in CONFIDENTIAL else before,
            after=None if status in CONFIDENTIAL else proposal.analysis,
        )
        for proposal, before, revision_id, document, owner, status in rows
    ]
    pages = max(1, -(-sizes.get(verdict, 0) // PAGE))
    return PreviewPage(**dict(whole), verdict=verdict, pages=pages, proposals=proposals)


def unfinished(access: Access, preview: Preview) -> tuple[int, int]:
    """How many drafts a change would alter, and how many analyses that wait to be corrected."""
    change = change_of(access, preview.kind, preview.params)
    waiting = with_before(select(func.count())).where(shown(preview), Item.status.in_(TO_DO))
    with access.read() as session:
        return _altered_drafts(session, change), session.scalar(waiting) or 0


def _ticks(proposal: Proposal) -> list[Tick]:
    if not proposal.can_tick:
        return []
    if len(proposal.tickable) < 2:
        return [Tick(key=str(proposal.id), title="", ticked=proposal.is_ticked)]
    return [
        Tick(
            key=f"{proposal.id}:{key}", title=title, ticked=proposal.is_ticked and key not in proposal.spared
        )
        for key, title in proposal.places.items()
        if title
    ]


def tick(
    access: Access,
    preview_id: int,
    ticks: Mapping[str, bool],
    groups: Mapping[str, bool] = {},
    hidden: bool | None = None,
) -> PreviewOut:
    """Set the ticks of whole groups, by their verdicts, and then single ones, by their keys."""
    by_id: dict[int, dict[str, bool]] = {}
    for key, is_ticked in ticks.items():
        id, _, place = key.partition(":")
        if id.isdecimal() and len(id) < 10:
            by_id.setdefault(int(id), {})[place] = is_ticked
    with access.write() as session:
        preview = previews.find(session, access, preview_id)
        if previews.job_of(session, preview):
            raise UserError("This change has been applied, so its ticks stay as they are.")
        if groups and not preview.is_complete:
            raise UserError("Wait until the preview is complete.")
        preview.with_hidden = preview.with_hidden if hidden is None else hidden
        for verdict, is_ticked in groups.items():
            group = Proposal.can_tick & (Proposal.verdict == verdict)
            partial = select(Proposal.id).where(
                shown(preview), group, func.json_array_length(Proposal.spared) > 0
            )
            _tick_each(session, access, preview, {id: {"": is_ticked} for id in session.scalars(partial)})
            session.execute(update(Proposal).where(shown(preview), group).values(is_ticked=is_ticked))
        _tick_each(session, access, preview, by_id)
        return summary(session, access, preview)


def _tick_each(session: Session, access: Access, preview: Preview, ticks: dict[int, dict[str, bool]]) -> None:
    """Tick proposals by id. The place without a name is the whole sentence."""
    change = change_of(access, preview.kind, preview.params)
    query = with_before(select(Proposal, BEFORE)).where(shown(preview), Proposal.can_tick)
    for ids in sliced(list(ticks), 500):
        for proposal, before in session.execute(query.where(Proposal.id.in_(ids))).all():
            given, places = ticks[proposal.id], proposal.tickable or [""]
            was = {key: proposal.is_ticked and key not in proposal.spared for key in places}
            spared: Sequence[str] = [key for key in places if not given.get(key, given.get("", was[key]))]
            proposal.is_ticked = len(spared) < len(places)
            # One that is not ticked at all shows the whole change.
            if (spared := sorted(spared) if proposal.is_ticked else []) != proposal.spared and before:
                columns = previews.stored(change, proposal.name, before, change.sparing(before, spared))
                proposal.spared = spared
                proposal.analysis, proposal.text = columns["analysis"], columns["text"]

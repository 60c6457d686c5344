"""A project's sentences with all that they have been, as an update needs them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from more_itertools import sliced
from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import deleted
from treegloss.server.corpus.revisions import BY_PEOPLE
from treegloss.server.corpus.tables import Document, Draft, Item, Revision, Status
from treegloss.server.platform import Access, Json
from treegloss.server.platform.tables import Job
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer.imports.intake import squeezed
from treegloss.server.transfer.updates.pairing import Known

KIND = "update"
BATCH = 500
HAS_DRAFT = (
    exists().where(Draft.item_id == Item.id, Draft.base_id.is_not_distinct_from(Item.revision_id))
).correlate(Item)


class Sentence(NamedTuple):
    id: int
    document_id: int
    name: str
    status: Status
    revision_id: int | None
    replaced_by: int | None
    has_draft: bool
    """Whether somebody has begun to change its newest analysis."""


class State(NamedTuple):
    """An analysis that a sentence has had."""

    analysis: Json
    time: float = 0
    kind: str = ""
    """Of its revision. The source has none."""
    job: int | None = None


class Updates:
    """What the earlier updates of a project have done."""

    def __init__(self, session: Session, project_id: int) -> None:
        done = select(Job).filter_by(project_id=project_id, kind=KIND, state="done").order_by(Job.id)
        self.jobs: set[int | None] = set()
        self.undoings: set[int | None] = set()
        self.added: dict[int, int] = {}
        """By sentence, the job that brought it."""
        self.removed: dict[int, Status] = {}
        """By sentence, the state from which it was last removed, by an update or by hand."""
        self.firsts: dict[int | None, int] = {}
        """By job, the update that it is, undoes or redoes."""
        for job in session.scalars(done):
            self.firsts[job.id] = self.firsts.get(job.params.get("undoes"), job.id)
            (self.undoings if job.params.get("back") else self.jobs).add(job.id)
            for move in (job.result or {}).get("moves", ()) if "undoes" not in job.params else ():
                if move["now"] == Status.REPLACED:
                    self.removed |= dict.fromkeys(move["items"], Status(move["was"]))
                elif move["was"] == Status.REPLACED:
                    self.added |= {id: job.id for id in move["items"] if id not in self.removed}
        by_hand = deleted.among(session, Item.project_id == project_id)
        self.removed |= {id: deletion.status for id, deletion in by_hand.items()}


def sentences(
    session: Session, access: Access, updates: Updates, names: Collection[str] | None = None
) -> tuple[list[Sentence], list[Known]]:
    """The sentences that a file may have, in reading order. Those of an update that was undone never were."""
    documents = queries.present_documents(access.project.id).where(Document.purpose != "reference")
    is_visible = {document.id: document.is_visible for document in session.scalars(documents)}
    columns = *(getattr(Item, name) for name in Sentence._fields[:-1]), HAS_DRAFT, Item.words
    ours = select(*columns).where(Item.document_id.in_(is_visible)).order_by(*queries.READING_ORDER)
    if names is not None:
        ours = ours.where(Item.name.in_(names))
    found, known = [], []
    for *values, words in session.connection().execute(ours):
        one = Sentence(*values)
        if one.status != Status.REPLACED or one.replaced_by or one.id in updates.removed:
            is_current = is_visible[one.document_id] and one.status != Status.REPLACED
            found.append(one)
            known.append(Known(one.document_id, one.name, [squeezed(words)], len(words), is_current))
    return found, known


def with_earlier_texts(
    access: Access, found: Sequence[Sentence], known: Sequence[Known], but: Collection[str]
) -> list[Known]:
    """Add the letters that sentences once had, unless those that they have now are among these."""
    task, known = task_named(access.project.task), list(known)
    places = [n for n, one in enumerate(found) if one.revision_id and known[n].texts[0] not in but]
    for some in sliced(places, BATCH):
        with access.read() as session:
            stored = states(session, [found[place] for place in some])
        for place in some:
            texts = {squeezed(task.words(state.analysis)) for state in stored.get(found[place].id, ())}
            known[place] = known[place]._replace(texts=[*known[place].texts, *texts])
    return known


def states(session: Session, some: Sequence[Sentence]) -> dict[int, list[State]]:
    """By sentence, its source and its revisions up to the one that it names."""
    newest = {one.id: one.revision_id or 0 for one in some}
    sources = select(Item.id, Item.source).where(Item.id.in_(newest))
    found = {id: [State(source)] for id, source in session.connection().execute(sources)}
    columns = Revision.item_id, Revision.id, Revision.analysis, Revision.created_at, Revision.kind
    revised = select(*columns, Revision.job_id).where(Revision.item_id.in_(newest)).order_by(Revision.id)
    for item_id, id, analysis, time, kind, job in session.connection().execute(revised):
        if id <= newest[item_id]:
            found[item_id].append(State(analysis, time.timestamp(), kind, job))
    return found


def confirmation(stored: Sequence[State]) -> float:
    """When a sentence was first finished, if a person here did that and not a file. Otherwise 0."""
    first = next((state for state in stored if state.kind in BY_PEOPLE), None)
    return first.time if first and first.kind != "import" else 0


def standing(item_id: int, stored: Sequence[State], updates: Updates) -> list[State]:
    """A sentence's states without the updates that were undone, whose files may well come again."""
    found: list[State] = []
    for state in stored:
        if state.job in updates.undoings and len(found) > 1 and found[-2].analysis == state.analysis:
            found.pop()
        elif state.kind == "import" and state.job is None and len(found) == 1 and item_id in updates.added:
            found = [state._replace(job=updates.added[item_id])]
        elif state.job in updates.jobs:
            found.append(state._replace(job=updates.firsts[state.job]))
        else:
            found.append(state)
    return found

"""Simulations on a project's own annotations, as background jobs."""

import io
from time import monotonic

from pydantic import Field
from sqlalchemy import Select, func, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.evaluation.simulation.outcome import Outcome
from treegloss.evaluation.simulation.protocol import LABELS, Protocol
from treegloss.progress import Progress
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document, Item, Revision, Status
from treegloss.server.learning import encodings
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.database import blobs
from treegloss.server.platform.events import RowId
from treegloss.server.platform.tables import Job
from treegloss.server.projects.settings import GlossSettings
from treegloss.server.projects.tasks import task_named

KIND = "simulation"
MAX_WAITING, MAX_KEPT = 3, 100


class SimulationRequest(Protocol):
    """The defaults are the protocol of Baldridge and Palmer (2009)."""

    document: RowId | None = Field(None, description="The corpus. By default, all annotated sentences.")
    test_document: RowId | None = Field(None, description="By default, the last quarter of the corpus.")


def defaults(access: Access) -> SimulationRequest:
    """A project that labels one tier alone is simulated on that."""
    labels = GlossSettings.from_project(access.project).labels
    return SimulationRequest.model_validate({"labels": labels if labels in LABELS else None})


def sources(access: Access) -> list[tuple[Document, int]]:
    """The documents that have analyses, each with their number."""
    access.require(Permission.RESEARCH)
    count = select(func.count()).where(
        Item.document_id == Document.id, Item.is_accepted | (Item.status == Status.REFERENCE)
    )
    query = select(Document, count.scalar_subquery()).filter_by(project_id=access.project.id, is_visible=True)
    return [(document, n) for document, n in access.db.rows(query.order_by(Document.id)) if n]


def submit(access: Access, request: SimulationRequest) -> Job:
    access.require(Permission.RESEARCH)
    labels = request.labels or defaults(access).labels
    request = request.model_copy(update={"labels": labels}).settled(access.project.task == "trees")
    if request.model == "encoder":
        encodings.required(access.project)
    sizes = {document.id: (document, count) for document, count in sources(access)}
    if not {request.document, request.test_document} <= {None, *sizes}:
        raise NotFound("This project has no such document with annotated sentences.")
    if request.document and request.document == request.test_document:
        raise UserError("The test set must be another document than the corpus.")
    usual = [
        id for id, (one, _) in sizes.items() if one.purpose != "reference" and id != request.test_document
    ]
    size = sum(sizes[id][1] for id in ([request.document] if request.document else usual))
    request.check_size(size if request.test_document else size - request.held_out(size))
    names = {
        "corpus_name": sizes[request.document][0].name if request.document else "",
        "test_name": sizes[request.test_document][0].name if request.test_document else "",
    }
    with access.write() as session:
        states = session.scalars(select(Job.state).filter_by(project_id=access.project.id, kind=KIND)).all()
        if sum(state in jobs.UNFINISHED for state in states) >= MAX_WAITING:
            raise UserError(f"{MAX_WAITING} simulations are under way. Wait for one to end, or stop it.")
        if len(states) >= MAX_KEPT:
            raise UserError(f"A project keeps {MAX_KEPT} simulations. Delete one first.")
        params = request.model_dump() | names
        return jobs.request(session, KIND, access.project.id, access.user_id, params)


def run(access: Access, job: Job, progress: Progress) -> Json:
    from treegloss.evaluation.simulation.experiment import Simulation

    looked_at = monotonic()

    def tell(stage: str, fraction: float) -> None:
        nonlocal looked_at
        if monotonic() - looked_at > 1:
            looked_at = monotonic()
            get(access, job.id)  # raises once the job is deleted
        progress(stage, fraction)

    progress("Collecting sentences", 0)
    document, test_document = job.params["document"], job.params["test_document"]
    read = task_named(access.project.task).value
    with access.read() as session:
        wanted = _analyses(session, access, document).where(Item.document_id != (test_document or 0))
        corpus = list(map(read, session.scalars(wanted)))
        test = (
            list(map(read, session.scalars(_analyses(session, access, test_document))))
            if test_document
            else None
        )
    protocol = Protocol(**{name: job.params[name] for name in Protocol.model_fields})
    encoder = encodings.required(access.project) if protocol.model == "encoder" else ""
    outcome = Simulation.prepare(corpus, test, protocol).run(tell, encoder=encoder)
    blob_id = blobs.put(access.db, io.BytesIO(outcome.model_dump_json().encode()))
    with access.write() as session:
        session.execute(update(Job).filter_by(id=job.id).values(output_id=blob_id))
    return {"corpus": outcome.corpus, "test": outcome.test}


def recent(access: Access) -> list[Job]:
    access.require(Permission.RESEARCH)
    return jobs.recent(access, KIND, MAX_KEPT)


def get(access: Access, job_id: int) -> Job:
    access.require(Permission.RESEARCH)
    return jobs.get(access, KIND, job_id)


def outcome(access: Access, job_id: int) -> Outcome:
    job = get(access, job_id)
    if job.state != "done" or not job.output_id:
        raise NotFound("This simulation has no report" + (" yet." if job.state in jobs.UNFINISHED else "."))
    return Outcome.model_validate_json(b"".join(blobs.stream(access.db, job.output_id)))


def delete(access: Access, job_id: int) -> None:
    """Delete a simulation. One that is running stops."""
    job = get(access, job_id)
    with access.write() as session:
        session.query(Job).filter_by(id=job.id).delete()
    if job.output_id:
        blobs.remove(access.db, job.output_id)


def _analyses(session: Session, access: Access, document_id: int | None) -> Select:
    """The analyses in reading order. A sentence awaiting adjudication has no right one, and is left out."""
    if document_id in session.scalars(queries.reference_documents(access.project.id)).all():
        answers = select(func.coalesce(Revision.analysis, Item.source)).select_from(Item)
        answers = answers.outerjoin(Revision, Revision.id == Item.revision_id)
        return answers.where(Item.document_id == document_id).order_by(*queries.READING_ORDER)
    query = queries.accepted(access.project.id).with_only_columns(Revision.analysis)
    return query.where(Item.document_id == document_id if document_id else Item.original_id.is_(None))

"""Writing a project's sentences to a file. For the browser it is a job, so that losses can show first."""

import io
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from sqlalchemy import Select, func, select, update

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.services import jobs
from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import FileFormat, task_named
from treegloss.store import blobs, queries
from treegloss.store.queries import NotFound
from treegloss.store.tables import Item, Job, Json, Revision

KEPT = 10
"""How many finished files of a project stay available."""

SELECTIONS = {
    "accepted": "Accepted",
    "all": "Accepted and seed",
    "skipped": "Skipped",
    "open": "Still to do",
}


def format_named(access: Access, name: str | None, path: str = "") -> FileFormat:
    """The format with this name or, without one, with this path's extension."""
    formats = task_named(access.project.task).formats()
    for format in formats:
        if format.name == name or (not name and PurePath(path).suffix.lower() in format.extensions):
            return format
    fault = f"There is no format “{name}”" if name else f"The name “{path}” does not tell a format"
    raise UserError(f"{fault}. Choose from {', '.join(f'{f.name} ({f.extensions[0]})' for f in formats)}.")


def render(
    access: Access,
    format: str,
    selection: str = "accepted",
    document: int | None = None,
    options: Json | None = None,
    progress: Progress = lambda stage, fraction: None,
) -> tuple[str, int, list[str]]:
    """The text of the file, how many sentences it has, and what it could not hold."""
    access.require(Permission.EXPORT)
    query, names = _selected(access, selection, document), Counter[str]()
    with access.site.db.read() as session:
        total = session.scalar(query.with_only_columns(func.count(Item.id)).order_by(None)) or 0
        if not total:
            raise UserError(f"There is nothing to write: no sentence is among “{SELECTIONS[selection]}”.")

        def sentences() -> Iterator[tuple[str, Json]]:
            for done, (name, analysis) in enumerate(session.execute(query.execution_options(yield_per=500))):
                progress("Collecting sentences", done / total)
                names[name] += 1
                yield name, analysis
            session.close()
            progress("Writing the file and checking it", 0.0)

        text, losses = task_named(access.project.task).write(sentences(), format, options or {})
    if len(names) < total:
        losses.append(
            f"Sentences share an id, such as {names.most_common(1)[0][0]}. Some programs refuse that"
        )
    return text, total, losses


def submit(access: Access, format: str, selection: str, document: int | None, options: Json) -> int:
    """Return the id of the job that will write the file."""
    access.require(Permission.EXPORT)
    _selected(access, selection, document)
    format = format_named(access, format).name
    params = {"format": format, "selection": selection, "document": document, "options": options}
    with access.site.db.write() as session:
        return access.site.jobs.add(session, "export", access.project.id, access.user_id, params).id


def run(access: Access, job: Job, progress: Progress) -> Json:
    text, count, losses = render(access, progress=progress, **job.params)
    blob_id = blobs.put(access.site.db, io.BytesIO(text.encode()))
    finished = select(Job).where(Job.project_id == job.project_id, Job.output_id.is_not(None))
    with access.site.db.write() as session:
        old = session.scalars(finished.order_by(Job.id.desc()).offset(KEPT - 1)).all()
        for other in old:
            session.delete(other)
        session.execute(update(Job).filter_by(id=job.id).values(output_id=blob_id))
    for other in old:
        blobs.remove(access.site.db, other.output_id or "")
    name = access.project.name + format_named(access, job.params["format"]).extensions[0]
    message = f"{name} is ready, with {count:,} sentence{'s' * (count > 1)}."
    return {"message": message, "name": name, "sentences": count, "warnings": losses}


def download(access: Access, job_id: int) -> tuple[str, Iterator[bytes]]:
    """The name and the content of a finished file."""
    access.require(Permission.EXPORT)
    job = jobs.get(access, "export", job_id)
    if not (job.output_id and job.result):
        raise NotFound("This file is not ready.")
    return job.result["name"], blobs.stream(access.site.db, job.output_id)


def _selected(access: Access, selection: str, document: int | None) -> Select:
    if selection not in SELECTIONS:
        raise UserError(f"There is no selection “{selection}”. Choose from {', '.join(SELECTIONS)}.")
    if selection in ("accepted", "all"):
        query = queries.accepted(access.project.id).with_only_columns(Item.name, Revision.analysis)
    else:
        query = select(Item.name, Item.source).where(
            queries.in_project(access.project.id), Item.status == selection
        )
        query = query.order_by(*queries.READING_ORDER)
    if selection == "accepted":
        query = query.where(~queries.IS_SEED)
    return query.where(Item.document_id == document) if document else query

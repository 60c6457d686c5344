"""Files in and out. Both directions are jobs: ask for one, then ask how it is doing."""

from collections.abc import Iterable
from urllib.parse import quote

from apiflask import APIBlueprint
from flask import Response, url_for
from pydantic import BaseModel, Field
from werkzeug.utils import secure_filename

from treegloss.services import exports, imports, jobs, outputs, uploads
from treegloss.services.events import RowId, ShortText
from treegloss.services.exports import selections
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Job, Json
from treegloss.web.guard import requires
from treegloss.web.transfers import FILE, JobState, job_state, multipart, sent_choices, sent_files

bp = APIBlueprint("files", __name__, url_prefix="/api/projects/<int:project_id>")


class FormatOut(BaseModel):
    name: str
    title: str
    extensions: list[str]
    is_written: bool
    holds_crossings: bool


class Formats(BaseModel):
    formats: list[FormatOut]
    purposes: list[str]


class Uploads(BaseModel):
    uploads: list[RowId] = Field(min_length=1, max_length=10_000)


class Import(imports.Choices, Uploads):
    pass


class PreviewQuestion(Import):
    purpose: ShortText = Field(default="", description="By default, the likeliest")


class Preview(BaseModel):
    problem: str | None = Field(description="Why the import would be refused")
    warnings: list[str]
    purpose: str | None = None
    format: str | None = None
    title: str | None = None
    is_analysed: bool = False
    mapping: list[Json] = Field(description="Each field's name, role, guess, roles, samples and is_option")
    sentences: list[Json] = Field(description="The first few, each with its name and analysis")
    counts: dict[str, int] = {}
    fraction: float = Field(default=0, description="How much of the files the counts and warnings cover")
    documents: list[Json] = Field(description="Each new document's name, sentences and recordings")
    versions: int = Field(default=0, description="Annotations of sentences that the project has")


class ImportState(JobState):
    documents: list[int]


class LossOut(BaseModel):
    what: str
    example: str
    count: int
    sentences: list[str]


class OmissionOut(BaseModel):
    what: str
    count: int
    sentences: list[str]


class ExportState(JobState):
    omissions: list[OmissionOut] = Field(description="What the file leaves out of the project")
    losses: list[LossOut] = Field(description="What the format cannot hold, and in which sentences")


class Counts(BaseModel):
    counts: dict[str, int]


def attachment(content: Iterable[str] | Iterable[bytes], name: str, mimetype: str) -> Response:
    response = Response(content, mimetype=mimetype)
    name = name.replace("/", "-").replace("\\", "-")
    plain = {"filename": secure_filename(name), "filename*": f"UTF-8''{quote(name, safe='')}"}
    response.headers.set("Content-Disposition", "attachment", **plain)
    return response


def _import_state(access: Access, job_id: int) -> Json:
    job = jobs.get(access, imports.KIND, job_id)
    url = url_for(".import_job", project_id=job.project_id, job_id=job.id)
    return job_state(job, url) | {"documents": (job.result or {}).get("documents", [])}


def _export_state(job: Job) -> Json:
    place: Json = {"project_id": job.project_id, "job_id": job.id}
    state = job_state(job, url_for(".export_job", **place), url_for(".download", **place))
    return state | {name: (job.result or {}).get(name, []) for name in ("losses", "omissions")}


@bp.get("/formats")
@requires(Permission.VIEW)
@bp.output(Formats)
def list_formats(access: Access) -> Json:
    """The formats that this project reads and writes, and what a file can be imported as."""
    listed = [
        {"name": f.name, "title": f.title, "extensions": f.extensions}
        | {"is_written": f.write is not None, "holds_crossings": f.holds_crossings}
        for f in imports.readable(access)
    ]
    return {"formats": listed, "purposes": list(imports.purposes(access))}


@bp.post("/uploads")
@multipart("file", file=FILE)
@requires(Permission.MANAGE)
@bp.output(Uploads)
def upload(access: Access) -> Json:
    """Keep one or more files for a day, to be previewed and imported."""
    return {"uploads": [uploads.add(access, file, name).id for file, name in sent_files()]}


@bp.post("/uploads/preview")
@requires(Permission.MANAGE)
@bp.input(PreviewQuestion)
@bp.output(Preview)
def preview(access: Access, json_data: PreviewQuestion) -> Json:
    """What importing these files would give. It changes nothing."""
    return imports.preview(access, uploads.opened(access, json_data.uploads), json_data)


@bp.post("/uploads/import")
@requires(Permission.MANAGE)
@bp.input(Import)
@bp.output(ImportState)
def import_uploads(access: Access, json_data: Import) -> Json:
    """Import these files together, all or nothing."""
    return _import_state(access, imports.submit_uploads(access, json_data.uploads, json_data))


@bp.post("/uploads/discard")
@requires(Permission.MANAGE)
@bp.input(Uploads)
@bp.output(Uploads)
def discard(access: Access, json_data: Uploads) -> Json:
    """Remove files that are not to be imported."""
    uploads.remove(access, json_data.uploads)
    return {"uploads": json_data.uploads}


@bp.post("/imports")
@multipart(
    "file",
    "purpose",
    file=FILE,
    **imports.Choices.model_json_schema()["properties"]
    | {"mapping": {"type": "string", "description": "A JSON object of names and roles"}},
)
@requires(Permission.MANAGE)
@bp.output(ImportState)
def start_import(access: Access) -> Json:
    """Upload one or more files and import them at once, all or nothing."""
    choices, files = sent_choices(imports.Choices, "mapping", purpose=""), sent_files()
    if len(files) == 1:
        return _import_state(access, imports.submit(access, *files[0], **choices.model_dump()))
    upload_ids = [uploads.add(access, file, name).id for file, name in files]
    return _import_state(access, imports.submit_uploads(access, upload_ids, choices))


@bp.get("/imports/<int:job_id>")
@requires(Permission.MANAGE)
@bp.output(ImportState)
def import_job(access: Access, job_id: int) -> Json:
    """How an import is doing."""
    return _import_state(access, job_id)


@bp.get("/exports/counts")
@requires(Permission.EXPORT)
@bp.input(selections.Filter, location="query")
@bp.output(Counts)
def count(access: Access, query_data: selections.Filter) -> Json:
    """How many sentences each selection has."""
    return {"counts": selections.counts(access, query_data)}


@bp.post("/exports")
@requires(Permission.EXPORT)
@bp.input(exports.Request)
@bp.output(ExportState)
def start_export(access: Access, json_data: exports.Request) -> Json:
    """Have a file written."""
    return _export_state(outputs.own(access, exports.KINDS, exports.submit(access, **json_data.model_dump())))


@bp.get("/exports/<int:job_id>")
@requires(Permission.EXPORT)
@bp.output(ExportState)
def export_job(access: Access, job_id: int) -> Json:
    """How an export is doing, what it leaves out, and what its format cannot hold."""
    return _export_state(outputs.own(access, exports.KINDS, job_id))


@bp.get("/exports/<int:job_id>/file")
@requires(Permission.EXPORT)
@bp.output(FILE, content_type="application/octet-stream")
def download(access: Access, job_id: int) -> Response:
    """The file of a finished export, for the person who asked for it."""
    name, content = outputs.content(access, exports.KINDS, job_id)
    return attachment(content, name, "application/octet-stream")

"""Files in and out. Both directions are jobs: ask for one, then ask how it is doing."""

from flask import Response, url_for
from pydantic import BaseModel, Field

from treegloss.server.platform import Access, Cache, Json, Permission, jobs
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, files, forms
from treegloss.server.platform.web.files import multipart, sent_files
from treegloss.server.platform.web.schemas import JobState, job_state
from treegloss.server.transfer import exports, imports, outputs, uploads
from treegloss.server.transfer.exports import selections
from treegloss.server.transfer.imports import intake

api = Api("transfer")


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


class Import(intake.Choices, Uploads):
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


def _import_state(job: Job) -> Json:
    url = url_for("transfer_api.import_job", job_id=job.id)
    return job_state(job, url) | {"documents": (job.result or {}).get("documents", [])}


def _export_state(job: Job) -> Json:
    state = job_state(
        job,
        url_for("transfer_api.export_job", job_id=job.id),
        url_for("transfer_api.download", job_id=job.id),
    )
    return state | {name: (job.result or {}).get(name, []) for name in ("losses", "omissions")}


@api.get("/formats", Permission.VIEW, Formats)
def list_formats(access: Access) -> Json:
    """The formats that this project reads and writes, and what a file can be imported as."""
    listed = [
        {"name": f.name, "title": f.title, "extensions": f.extensions}
        | {"is_written": f.write is not None, "holds_crossings": f.holds_crossings}
        for f in imports.readable(access)
    ]
    return {"formats": listed, "purposes": list(imports.purposes(access))}


@api.post("/uploads", Permission.MANAGE, Uploads, upload=multipart("file"))
def upload(access: Access) -> Json:
    """Keep one or more files for a day, to be previewed and imported."""
    return {"uploads": [uploads.add(access, file, name).id for file, name in sent_files()]}


@api.post("/uploads/preview", Permission.MANAGE, Preview)
def preview(access: Access, cache: Cache, body: PreviewQuestion) -> Json:
    """What importing these files would give. It changes nothing."""
    return imports.preview(access, cache, uploads.opened(access, body.uploads), body)


@api.post("/uploads/import", Permission.MANAGE, ImportState)
def import_uploads(access: Access, body: Import) -> Json:
    """Import these files together, all or nothing."""
    return _import_state(imports.submit_uploads(access, body.uploads, body))


@api.post("/uploads/discard", Permission.MANAGE, Uploads)
def discard(access: Access, body: Uploads) -> Json:
    """Remove files that are not to be imported."""
    uploads.remove(access, body.uploads)
    return {"uploads": body.uploads}


@api.post(
    "/imports",
    Permission.MANAGE,
    ImportState,
    upload=multipart(
        "file",
        "purpose",
        **intake.Choices.model_json_schema()["properties"]
        | {"mapping": {"type": "string", "description": "A JSON object of names and roles"}},
    ),
)
def start_import(access: Access) -> Json:
    """Upload one or more files and import them at once, all or nothing."""
    choices, files = forms.sent_choices(intake.Choices, "mapping", purpose=""), sent_files()
    if len(files) == 1:
        return _import_state(imports.submit(access, *files[0], **choices.model_dump()))
    upload_ids = [uploads.add(access, file, name).id for file, name in files]
    return _import_state(imports.submit_uploads(access, upload_ids, choices))


@api.get("/imports/<int:job_id>", Permission.MANAGE, ImportState)
def import_job(access: Access, job_id: int) -> Json:
    """How an import is doing."""
    return _import_state(jobs.get(access, imports.KIND, job_id))


@api.get("/exports/counts", Permission.EXPORT, Counts)
def count(access: Access, query: selections.ExportFilter) -> Json:
    """How many sentences each selection has."""
    return {"counts": selections.counts(access, query)}


@api.post("/exports", Permission.EXPORT, ExportState)
def start_export(access: Access, body: exports.Request) -> Json:
    """Have a file written."""
    return _export_state(exports.submit(access, body))


@api.get("/exports/<int:job_id>", Permission.EXPORT, ExportState)
def export_job(access: Access, job_id: int) -> Json:
    """How an export is doing, what it leaves out, and what its format cannot hold."""
    return _export_state(outputs.own(access, exports.KINDS, job_id))


@api.get("/exports/<int:job_id>/file", Permission.EXPORT, file="application/octet-stream")
def download(access: Access, job_id: int) -> Response:
    """The file of a finished export, for the person who asked for it."""
    name, content = outputs.content(access, exports.KINDS, job_id)
    return files.attachment(content, name, "application/octet-stream")

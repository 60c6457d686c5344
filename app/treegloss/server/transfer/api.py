"""Files in and out. Both directions are jobs: ask for one, then ask how it is doing."""

from flask import Response
from pydantic import Field

from treegloss.server.changes import proposals
from treegloss.server.platform import Access, Cache, Permission, jobs
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import RowId, ShortText
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Body, files, forms
from treegloss.server.platform.web.files import multipart, sent_files
from treegloss.server.platform.web.schemas import JobState
from treegloss.server.transfer import exports, glossing_projects, imports, outputs, updates, uploads
from treegloss.server.transfer.exports import selections
from treegloss.server.transfer.imports import intake

api = Api("transfer")


class FormatOut(Answer):
    name: str
    title: str
    extensions: list[str]
    is_written: bool
    holds_crossings: bool


class Formats(Answer):
    formats: list[FormatOut]
    purposes: list[str]


class Uploads(Body):
    uploads: list[RowId] = Field(min_length=1, max_length=10_000)


class GlossingProject(Body):
    project: RowId


class Import(intake.Choices, Uploads):
    pass


class UpdateFromFiles(updates.Choices, Uploads):
    pass


class PreviewQuestion(Import):
    purpose: ShortText = Field(default="", description="By default, the likeliest")


class ImportState(JobState):
    documents: list[int] = []


class OmissionOut(Answer):
    what: str
    count: int
    sentences: list[str]


class LossOut(OmissionOut):
    example: str


class ExportState(JobState):
    omissions: list[OmissionOut] = Field(default=[], description="What the file leaves out of the project")
    losses: list[LossOut] = Field(
        default=[], description="What the format cannot hold, and in which sentences"
    )


def _import_state(job: Job) -> ImportState:
    return ImportState.from_job(job, "transfer_api.import_job")


def _export_state(job: Job) -> ExportState:
    return ExportState.from_job(job, "transfer_api.export_job", "transfer_api.download")


@api.get("/formats", Permission.VIEW)
def list_formats(access: Access) -> Formats:
    """The formats that this project reads and writes, and what a file can be imported as."""
    listed = [FormatOut(**f._asdict(), is_written=f.write is not None) for f in imports.readable(access)]
    return Formats(formats=listed, purposes=list(imports.purposes(access)))


@api.post("/uploads", Permission.MANAGE, upload=multipart("file"))
def upload(access: Access) -> Uploads:
    """Keep one or more files for a day, to be previewed and imported."""
    return Uploads(uploads=[uploads.add(access, file, name).id for file, name in sent_files()])


@api.post("/uploads/glosses", Permission.MANAGE)
def take_glosses(access: Access, cache: Cache, body: GlossingProject) -> Uploads:
    """Keep a glossing project's accepted sentences as an upload, for a treebank to import or update from."""
    return Uploads(uploads=[glossing_projects.take(access, cache, body.project).id])


@api.post("/uploads/preview", Permission.MANAGE)
def preview(access: Access, cache: Cache, body: PreviewQuestion) -> imports.ImportPreview:
    """What importing these files would give. It changes nothing."""
    return imports.preview(access, cache, uploads.opened(access, body.uploads), body)


@api.post("/uploads/import", Permission.MANAGE)
def import_uploads(access: Access, body: Import) -> ImportState:
    """Import these files together, all or nothing."""
    return _import_state(imports.submit_uploads(access, body.uploads, body))


@api.post("/uploads/update", Permission.MANAGE)
def update(access: Access, cache: Cache, body: UpdateFromFiles) -> proposals.PreviewPage:
    """Begin the preview of an update from these files. It is ticked and applied as any change is."""
    return proposals.page(access, updates.begin(access, cache, body.uploads, body).id)


@api.post("/uploads/discard", Permission.MANAGE)
def discard(access: Access, body: Uploads) -> Uploads:
    """Remove files that are not to be imported."""
    uploads.remove(access, body.uploads)
    return body


@api.post(
    "/imports",
    Permission.MANAGE,
    upload=multipart(
        "file",
        "purpose",
        **intake.Choices.model_json_schema()["properties"]
        | {"mapping": {"type": "string", "description": "A JSON object of names and roles"}},
    ),
)
def start_import(access: Access) -> ImportState:
    """Upload one or more files and import them at once, all or nothing."""
    choices, files = forms.sent_choices(intake.Choices, "mapping", purpose=""), sent_files()
    if len(files) == 1:
        return _import_state(imports.submit(access, *files[0], **choices.model_dump()))
    upload_ids = [uploads.add(access, file, name).id for file, name in files]
    return _import_state(imports.submit_uploads(access, upload_ids, choices))


@api.get("/imports/<int:job_id>", Permission.MANAGE)
def import_job(access: Access, job_id: int) -> ImportState:
    """How an import is doing."""
    return _import_state(jobs.get(access, imports.KIND, job_id))


@api.get("/exports/counts", Permission.EXPORT, key="counts")
def count(access: Access, query: selections.ExportFilter) -> dict[str, int]:
    """How many sentences each selection has."""
    return selections.counts(access, query)


@api.post("/exports", Permission.EXPORT)
def start_export(access: Access, body: exports.Request) -> ExportState:
    """Have a file written."""
    return _export_state(exports.submit(access, body))


@api.get("/exports/<int:job_id>", Permission.EXPORT)
def export_job(access: Access, job_id: int) -> ExportState:
    """How an export is doing, what it leaves out, and what its format cannot hold."""
    return _export_state(outputs.own(access, exports.KINDS, job_id))


@api.get("/exports/<int:job_id>/file", Permission.EXPORT, file="application/octet-stream")
def download(access: Access, job_id: int) -> Response:
    """The file of a finished export, for the person who asked for it."""
    name, content = outputs.content(access, exports.KINDS, job_id)
    return files.attachment(content, name, "application/octet-stream")

"""A whole project as one file, out of this server or into it. Both directions are jobs."""

from apiflask import APIBlueprint
from flask import Response, request, url_for
from pydantic import Field

from treegloss.services import outputs
from treegloss.services.archive import packing, unpacking
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Job, Json
from treegloss.web import guard
from treegloss.web.api.files import attachment
from treegloss.web.guard import requires
from treegloss.web.pages.forms import number_in
from treegloss.web.transfers import FILE, JobState, job_state, multipart, sent_choices, sent_files

bp = APIBlueprint("archives", __name__, url_prefix="/api")


class Arrival(JobState):
    project: int | None = Field(description="The new project, once it is there")
    page: str | None = Field(description="Its overview")


class KeptArchive(unpacking.Preview):
    upload: int


def _packing(job: Job) -> Json:
    place: Json = {"project_id": job.project_id, "job_id": job.id}
    return job_state(job, url_for(".packing_job", **place), url_for(".download", **place))


def _unpacking(job: Job) -> Json:
    project = job.project_id if job.state == "done" else None
    page = project and url_for("projects.overview", project_id=project)
    return job_state(job, url_for(".unpacking_job", job_id=job.id)) | {"project": project, "page": page}


@bp.post("/projects/<int:project_id>/archives")
@requires(Permission.MANAGE)
@bp.output(JobState)
def pack(access: Access) -> Json:
    """Have the project's archive written."""
    return _packing(outputs.own(access, [packing.KIND], packing.submit(access)))


@bp.get("/projects/<int:project_id>/archives/<int:job_id>")
@requires(Permission.MANAGE)
@bp.output(JobState)
def packing_job(access: Access, job_id: int) -> Json:
    """How the writing of an archive is doing."""
    return _packing(outputs.own(access, [packing.KIND], job_id))


@bp.get("/projects/<int:project_id>/archives/<int:job_id>/file")
@requires(Permission.MANAGE)
@bp.output(FILE, content_type="application/zip")
def download(access: Access, job_id: int) -> Response:
    """A finished archive."""
    name, content = outputs.content(access, [packing.KIND], job_id)
    return attachment(content, name, "application/zip")


@bp.post("/archives/preview")
@multipart("file", file=FILE)
@requires(Permission.ADMINISTER)
@bp.output(KeptArchive)
def preview() -> Json:
    """Who is in an archive. It is kept for a day, to be imported by its `upload`."""
    site, user, sent = guard.site(), guard.user(), sent_files()[0]
    found = unpacking.preview(site, user, *sent)
    return found.model_dump() | {"upload": unpacking.keep(site, user, *sent).id}


@bp.post("/archives")
@multipart(
    file=FILE,
    upload={"type": "integer", "description": "From a preview, in place of the file"},
    **unpacking.Choices.model_json_schema()["properties"]
    | {"people": {"type": "string", "description": "A JSON object of people's names and their accounts'"}},
)
@requires(Permission.ADMINISTER)
@bp.output(Arrival)
def unpack() -> Json:
    """Make a project from an archive, all or nothing. People who are not mapped get new accounts."""
    site, user, choices = guard.site(), guard.user(), sent_choices(unpacking.Choices, "people")
    if upload_id := number_in(request.form, "upload"):
        return _unpacking(unpacking.submit_upload(site, user, upload_id, choices))
    return _unpacking(unpacking.submit(site, user, *sent_files()[0], choices))


@bp.get("/archives/<int:job_id>")
@requires(Permission.ADMINISTER)
@bp.output(Arrival)
def unpacking_job(job_id: int) -> Json:
    """How the import of an archive is doing. Its warnings say which accounts were mapped or made."""
    return _unpacking(unpacking.job(guard.site(), guard.user(), job_id))

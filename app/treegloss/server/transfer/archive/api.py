"""A whole project as one file, out of this server or into it. Both directions are jobs."""

from flask import Response, request, url_for
from pydantic import Field

from treegloss.server.platform import Access, Database, Permission
from treegloss.server.platform.tables import Job, User
from treegloss.server.platform.web import Api, forms
from treegloss.server.platform.web.files import attachment, multipart, sent_files
from treegloss.server.platform.web.schemas import JobState
from treegloss.server.transfer import outputs
from treegloss.server.transfer.archive import packing, unpacking

api = Api("archive")


class Arrival(JobState):
    project: int | None = Field(description="The new project, once it is there")
    page: str | None = Field(description="Its overview")


class KeptArchive(unpacking.Preview):
    upload: int


def _packing(job: Job) -> JobState:
    return JobState.from_job(job, "archive_api.packing_job", "archive_api.download")


def _unpacking(job: Job) -> Arrival:
    project = job.project_id if job.state == "done" else None
    page = project and url_for("activity.overview", project_id=project)
    return Arrival.from_job(job, "archive_api.unpacking_job", project=project, page=page)


@api.post("/archives", Permission.MANAGE)
def pack(access: Access) -> JobState:
    """Have the project's archive written."""
    return _packing(packing.submit(access))


@api.get("/archives/<int:job_id>", Permission.MANAGE)
def packing_job(access: Access, job_id: int) -> JobState:
    """How the writing of an archive is doing."""
    return _packing(outputs.own(access, [packing.KIND], job_id))


@api.get("/archives/<int:job_id>/file", Permission.MANAGE, file="application/zip")
def download(access: Access, job_id: int) -> Response:
    """A finished archive."""
    name, content = outputs.content(access, [packing.KIND], job_id)
    return attachment(content, name, "application/zip")


@api.post("/archives/preview", Permission.ADMINISTER, upload=multipart("file"))
def preview(db: Database, user: User) -> KeptArchive:
    """Who is in an archive. It is kept for a day, to be imported by its `upload`."""
    sent = sent_files()[0]
    found = unpacking.preview(db, user, *sent)
    return KeptArchive(**dict(found), upload=unpacking.keep(db, user, *sent).id)


@api.post(
    "/archives",
    Permission.ADMINISTER,
    upload=multipart(
        upload={"type": "integer", "description": "From a preview, in place of the file"},
        **unpacking.Choices.model_json_schema()["properties"]
        | {
            "people": {"type": "string", "description": "A JSON object of people's names and their accounts'"}
        },
    ),
)
def unpack(db: Database, user: User) -> Arrival:
    """Make a project from an archive, all or nothing. People who are not mapped get new accounts."""
    choices = forms.sent_choices(unpacking.Choices, "people")
    if upload_id := forms.number_in(request.form, "upload"):
        return _unpacking(unpacking.submit_upload(db, user, upload_id, choices))
    return _unpacking(unpacking.submit(db, user, *sent_files()[0], choices))


@api.get("/archives/<int:job_id>", Permission.ADMINISTER)
def unpacking_job(db: Database, user: User, job_id: int) -> Arrival:
    """How the import of an archive is doing. Its warnings say which accounts were mapped or made."""
    return _unpacking(unpacking.job(db, user, job_id))

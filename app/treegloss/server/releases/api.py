"""Releases. Making one and writing its files are jobs: ask for one, then ask how it is doing."""

from flask import Response
from pydantic import Field

from treegloss.server.platform import Access, Permission, jobs
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Job
from treegloss.server.platform.web import Api, Body, Paged, files
from treegloss.server.platform.web.schemas import Confirmation, JobState
from treegloss.server.projects.api import Deleted, as_deleted
from treegloss.server.releases import deletion, differences, downloads, freezing, releases, report, statistics
from treegloss.server.releases.releases import ReleaseOut
from treegloss.server.releases.tables import Difference
from treegloss.server.transfer import outputs
from treegloss.server.transfer.api import ExportState

api = Api("releases")


class Releases(Answer):
    releases: list[ReleaseOut]
    deleted: list[Deleted] = Field(description="Those that I can bring back")


class ReleaseState(JobState):
    release: int | None = Field(default=None, description="The release, once it is made")


class ReleaseNotes(Body):
    notes: str


class DifferenceQuery(Paged):
    kind: Difference | None = None


def _release_state(job: Job) -> ReleaseState:
    return ReleaseState.from_job(job, "releases_api.release_job")


def _export_state(job: Job) -> ExportState:
    return ExportState.from_job(job, "releases_api.export_job", "releases_api.download")


@api.get("/releases", Permission.EXPORT)
def list_releases(access: Access) -> Releases:
    """The releases, the newest first."""
    deleted = deletion.deleted(access) if access.can(Permission.MANAGE) else []
    return Releases(releases=releases.listed(access), deleted=[*map(as_deleted, deleted)])


@api.post("/releases", Permission.MANAGE)
def start_release(access: Access, body: freezing.NewRelease) -> ReleaseState:
    """Have the accepted sentences frozen under a name."""
    return _release_state(freezing.submit(access, body))


@api.get("/release-jobs/<int:job_id>", Permission.MANAGE)
def release_job(access: Access, job_id: int) -> ReleaseState:
    """How the making of a release is doing."""
    return _release_state(jobs.get(access, releases.KIND, job_id))


@api.get("/releases/<int:release_id>", Permission.EXPORT)
def show(access: Access, release_id: int) -> statistics.Statistics:
    """A release, with its statistics by split, document and label."""
    return statistics.of_release(access, release_id)


@api.patch("/releases/<int:release_id>", Permission.MANAGE)
def change_notes(access: Access, release_id: int, body: ReleaseNotes) -> ReleaseOut:
    """Replace a release's notes."""
    return releases.change_notes(access, release_id, body.notes)


@api.delete("/releases/<int:release_id>", Permission.MANAGE)
def delete(access: Access, release_id: int, query: Confirmation) -> Deleted:
    """Delete a release. That can be undone until the time in the answer."""
    return as_deleted(deletion.delete(access, release_id, query.name))


@api.post("/deleted-releases/<int:release_id>/undo", Permission.MANAGE)
def undelete(access: Access, release_id: int) -> ReleaseOut:
    """Bring back a deleted release."""
    return deletion.undelete(access, release_id)


@api.delete("/release-splits", Permission.MANAGE)
def forget_splits(access: Access) -> None:
    """Once all releases are deleted, remove them for good, so that the next one draws its splits anew."""
    deletion.forget_splits(access)


@api.get("/releases/<int:release_id>/changes", Permission.EXPORT)
def list_changes(access: Access, release_id: int, query: DifferenceQuery) -> differences.DifferingSentences:
    """The sentences that are new, changed or removed since the previous release, 20 a page."""
    return differences.listed(access, release_id, query.kind, query.page)


@api.get("/releases/<int:release_id>/report", Permission.EXPORT, file="text/plain")
def download_report(access: Access, release_id: int) -> Response:
    """The notes, statistics and changes of a release, as a text to ship with it."""
    name = f"{access.project.name} {releases.described(access, release_id).name} {report.NAME}"
    return files.attachment(report.written(access, release_id), name, "text/plain")


@api.post("/releases/<int:release_id>/exports", Permission.EXPORT)
def start_export(access: Access, release_id: int, body: downloads.ReleaseRequest) -> ExportState:
    """Have a file written of a release, or of one of its splits."""
    return _export_state(downloads.submit(access, release_id, body))


@api.get("/release-exports/<int:job_id>", Permission.EXPORT)
def export_job(access: Access, job_id: int) -> ExportState:
    """How the export of a release is doing, and what its format cannot hold."""
    return _export_state(outputs.own(access, [releases.EXPORT_KIND], job_id))


@api.get("/release-exports/<int:job_id>/file", Permission.EXPORT, file="application/octet-stream")
def download(access: Access, job_id: int) -> Response:
    """The file of a finished export of a release, for the person who asked for it."""
    with access.read() as session:  # A deleted release has no files.
        releases.get(session, access, outputs.own(access, [releases.EXPORT_KIND], job_id).params["release"])
    name, content = outputs.content(access, [releases.EXPORT_KIND], job_id)
    return files.attachment(content, name, "application/octet-stream")

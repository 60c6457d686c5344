"""The list of releases, the page of each, and its changes."""

from functools import partial

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.changes import pictures
from treegloss.server.platform import Access, Database, Permission, jobs
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects.deletion import DAYS
from treegloss.server.releases import deletion, differences, freezing, keeping, releases, report, statistics
from treegloss.server.releases.api import DifferenceQuery
from treegloss.server.releases.splits import ASIDE, TITLES
from treegloss.server.transfer import outputs
from treegloss.server.transfer.exports import selections

pages = Pages("releases")

DOCUMENTS_A_PAGE = 50
LISTED_LABELS = 200


@pages.get("/releases", Permission.EXPORT)
def index(access: Access) -> str:
    is_manager, listed = access.can(Permission.MANAGE), releases.listed(access)
    has_aside = any(ASIDE in release.counts for release in listed)
    return render_template(
        "releases/index.html",
        releases=listed,
        titles={split: title for split, title in TITLES.items() if split != ASIDE or has_aside},
        usual=freezing.completed(access, freezing.NewRelease(name="")),
        counts=selections.counts(access, selections.ExportFilter()),
        jobs=[job for job in jobs.recent(access, releases.KIND) if job.state in jobs.UNFINISHED],
        deleted=deletion.deleted(access) if is_manager else [],
        can_forget=is_manager and deletion.can_forget(access),
        max_notes=releases.MAX_NOTES,
    )


@pages.post("/releases", Permission.MANAGE)
def make(access: Access) -> ResponseReturnValue:
    plan = forms.filled(freezing.NewRelease, seed="seed" in request.form)
    return go_to("releases.making", job_id=freezing.submit(access, plan).id)


@pages.get("/releases/jobs/<int:job_id>", Permission.MANAGE)
def making(access: Access, job_id: int) -> str:
    template = "releases/making_state.html" if "only" in request.args else "releases/making.html"
    return render_template(template, job=jobs.get(access, releases.KIND, job_id))


@pages.get("/releases/<int:release_id>", Permission.EXPORT)
def show(access: Access, release_id: int) -> str:
    release, asked = (
        statistics.of_release(access, release_id),
        outputs.recent(access, [releases.EXPORT_KIND], 3),
    )
    return render_template(
        "releases/show.html",
        release=release,
        titles=TITLES,
        about_aside=report.ABOUT_ASIDE,
        jobs=[job for job in asked if job.params["release"] == release_id and job.state in jobs.UNFINISHED],
        listed_labels=LISTED_LABELS,
        max_notes=releases.MAX_NOTES,
        days=DAYS,
        **forms.one_page(release.documents, DOCUMENTS_A_PAGE),
    )


@pages.get("/releases/<int:release_id>/changes", Permission.EXPORT)
def list_changes(access: Access, release_id: int) -> str:
    query = forms.asked(DifferenceQuery, leniently=True)
    found = differences.listed(access, release_id, query.kind, query.page)
    return render_template(
        "releases/changes.html",
        release=releases.described(access, release_id),
        kind=query.kind,
        kinds=differences.KINDS,
        titles=TITLES,
        sentences=found.sentences,
        side_by_side=partial(pictures.side_by_side, access.project),
        **forms.paging(found.total, differences.PAGE),
    )


@pages.post("/releases/<int:release_id>/notes", Permission.MANAGE)
def change_notes(access: Access, release_id: int) -> ResponseReturnValue:
    releases.change_notes(access, release_id, request.form.get("notes", ""))
    return go_to("releases.show", "Saved the notes.", release_id=release_id)


@pages.post("/releases/<int:release_id>/delete", Permission.MANAGE)
def delete(access: Access, release_id: int) -> ResponseReturnValue:
    name = deletion.delete(access, release_id, request.form.get("name", "")).name
    return go_to(
        "releases.index", f"Deleted release {name}. For {DAYS} days you can undo that, on this page."
    )


@pages.post("/releases/<int:release_id>/undelete", Permission.MANAGE)
def undelete(access: Access, release_id: int) -> ResponseReturnValue:
    return go_to("releases.index", f"Release {deletion.undelete(access, release_id).name} is back.")


@pages.post("/releases/forget", Permission.MANAGE)
def forget_splits(access: Access) -> ResponseReturnValue:
    deletion.forget_splits(access)
    return go_to("releases.index", "The next release draws its splits anew.")


@pages.template_global
def released_of_document(access: Access, document_id: int) -> str:
    return keeping.of_document(access, document_id)


@pages.template_global
def released_of_person(db: Database, user_id: int) -> str:
    return keeping.of_person(db, user_id)

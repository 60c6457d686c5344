"""The pages of all changes: a preview with its ticks, a change under way, and the list."""

from functools import partial

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.server.changes import applying, history, pictures, previews, proposals, sentences
from treegloss.server.changes.interface import BEGINNINGS, change_of
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.web import Pages, forms, go_to

pages = Pages("changes")


@pages.get("/changes", Permission.VIEW)
def index(access: Access) -> str:
    changes, total = history.listed(access, forms.page_number())
    if "only" in request.args:
        return render_template("changes/list.html", changes=changes)
    kept = previews.listed(access) if access.can(Permission.MANAGE) else ()
    titles = {one.id: change_of(access, one.kind, one.params).title for one in kept}
    paging = forms.paging(total, history.PAGE)
    links = [link for task, link in BEGINNINGS if task in (None, access.project.task)]
    return render_template("changes/index.html", changes=changes, previews=titles, beginnings=links, **paging)


@pages.get("/changes/<int:job_id>", Permission.VIEW)
def change(access: Access, job_id: int) -> str:
    done = history.get(access, job_id)
    if "only" in request.args:
        return render_template("changes/state.html", change=done)
    shown = sentences.page(access, job_id, forms.page_number())
    return render_template(
        "changes/change.html",
        change=done,
        sentences=shown,
        reminders=history.reminders(access, done),
        pictures=partial(pictures.draw, access.project, is_applied=True),
        **forms.paging(shown.total, proposals.PAGE),
    )


@pages.post("/changes/<int:job_id>/undo", Permission.MANAGE)
def undo(access: Access, job_id: int) -> ResponseReturnValue:
    done = history.get(access, job_id)
    if not done.undone_by:
        forms.confirm(f"{'Make again' if done.back else 'Undo'} “{done.title.removeprefix('Undo: ')}”?")
    return go_to("changes.change", job_id=history.undo(access, job_id).id)


@pages.get("/changes/previews/<int:preview_id>", Permission.MANAGE)
def preview(access: Access, preview_id: int) -> ResponseReturnValue:
    stored = previews.get(access, preview_id)
    number, change = forms.page_number(), change_of(access, stored.kind, stored.params)
    shown = proposals.page(access, preview_id, number, request.args.get("verdict", ""))
    if shown.job:
        return go_to("changes.change", job_id=shown.job)
    link = (form := change.form) and (form.title, url_for(form.endpoint, **form.values))
    drawn = [pictures.draw(access.project, one, change.marks(one.places)) for one in shown.proposals]
    return render_template("changes/preview.html", preview=shown, page=number, link=link, pictures=drawn)


@pages.post("/changes/previews/<int:preview_id>", Permission.MANAGE)
def apply(access: Access, preview_id: int) -> ResponseReturnValue:
    """Ticks are stored as they are set, and the page waits for that before it comes here."""
    if "discard" in request.form:
        previews.discard(access, preview_id)
        return go_to("changes.index", "Nothing was changed.")
    seen = request.form.get("ticked", 0, type=int), "hidden" in request.form
    return go_to("changes.change", job_id=applying.start(access, preview_id, seen).id)

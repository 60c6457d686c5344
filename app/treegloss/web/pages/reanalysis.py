"""Changing an analysis throughout a glossing project."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.glosses.editing.reanalysis import Change
from treegloss.services.glosses import lexicon, reanalyses
from treegloss.services.permissions import Access, Permission
from treegloss.web.guard import only_for, requires
from treegloss.web.pages.forms import page_count, page_number, showing_errors
from treegloss.web.pages.lexicon import render
from treegloss.wording import counted

bp = APIBlueprint(
    "reanalysis", __name__, url_prefix="/projects/<int:project_id>/lexicon", enable_openapi=False
)
only_for("glosses", bp)

MAX_FIELD = 300


def _to_history(access: Access) -> ResponseReturnValue:
    return redirect(url_for("reanalysis.history", project_id=access.project.id))


def _to_inconsistencies(access: Access) -> ResponseReturnValue:
    kind = request.form.get("kind")
    return redirect(url_for("lexicon.inconsistencies", project_id=access.project.id, kind=kind))


@bp.route("/reanalyse", methods=["GET", "POST"])
@requires(Permission.MANAGE)
def page(access: Access) -> ResponseReturnValue:
    """Show what would change, and only then start. ``mend`` names the changes of ticked inconsistencies."""
    change = Change(*(request.args.get(name, "")[:MAX_FIELD] for name in Change._fields))
    mend, changes = request.args.get("mend", ""), [change] * any(change)
    chosen = {"mend": mend} if mend else {name: value for name, value in change._asdict().items() if value}
    if mend:
        changes = []
        with showing_errors():
            changes = lexicon.named_changes(access, mend.split(".")[: lexicon.PAGE])
        if not changes:
            return _to_inconsistencies(access)
    preview, form = None, request.form
    if request.method == "POST":
        ticked, newest = set(form.getlist("ticked")), form.get("newest", 0, type=int)
        only = None if "all" in form else ticked
        but = set(form.getlist("shown")) - ticked
        reanalyses.start(access, changes or [change], newest, only, but, "blind" in form)
        return _to_history(access)
    if changes:
        with showing_errors():
            preview = reanalyses.preview(access, changes, page_number())
    return render(
        access,
        "reanalyse",
        change=change,
        mending=len(changes) if mend else 0,
        chosen=chosen,
        preview=preview,
        limit=MAX_FIELD,
        page=page_number(),
        pages=page_count(preview.total if preview else 0, reanalyses.PAGE),
    )


@bp.post("/inconsistencies/mend")
@requires(Permission.MANAGE)
def mend(access: Access) -> ResponseReturnValue:
    """Lead to the preview of giving the ticked inconsistencies their usual analysis."""
    names, homophones = lexicon.mending(access, set(request.form.getlist("ticked")))
    if homophones:
        flash(f"Left out {counted(homophones, 'row')} whose words may be homophones.", "warn")
    if names:
        return redirect(url_for("reanalysis.page", project_id=access.project.id, mend=".".join(names)))
    if not homophones:
        flash("Tick at least one row.", "warn")
    return _to_inconsistencies(access)


@bp.get("/changes")
@requires(Permission.VIEW)
def history(access: Access) -> str:
    done = reanalyses.history(access)
    if "only" in request.args:
        return render_template("lexicon/changes_list.html", done=done, is_behind=lexicon.is_behind(access))
    return render(access, "changes", done=done)


@bp.post("/changes/<int:job_id>/undo")
@requires(Permission.MANAGE)
def undo(access: Access, job_id: int) -> ResponseReturnValue:
    reanalyses.undo(access, job_id)
    return _to_history(access)

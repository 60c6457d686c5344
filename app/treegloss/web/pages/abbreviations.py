"""A glossing project's abbreviations: every member reads them, and managers edit them."""

from apiflask import APIBlueprint
from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.services.glosses import abbreviations
from treegloss.services.permissions import Access, Permission
from treegloss.web.guard import only_for, requires
from treegloss.web.pages.forms import showing_errors
from treegloss.web.pages.lexicon import render

bp = APIBlueprint(
    "abbreviations", __name__, url_prefix="/projects/<int:project_id>/abbreviations", enable_openapi=False
)
only_for("glosses", bp)


@bp.get("")
@requires(Permission.VIEW)
def page(access: Access) -> str:
    return render(access, "abbreviations", rows=abbreviations.usage(access), limits=abbreviations)


@bp.post("")
@requires(Permission.MANAGE)
def save(access: Access) -> ResponseReturnValue:
    """The new label is saved apart, so that a fault in it does not cost the other edits."""
    form = request.form
    rows = dict(zip(form.getlist("label"), form.getlist("meaning"), strict=False))
    listed = set(rows) if "all" in form else set(form.getlist("listed"))
    with showing_errors():
        abbreviations.edit(access, {label: rows[label] for label in listed & set(rows)}, set(rows) - listed)
        flash("Saved the list.", "ok")
        if form.get("new_label", "").strip() or form.get("new_meaning", "").strip():
            abbreviations.edit(access, {form.get("new_label", ""): form.get("new_meaning", "")}, ())
    return redirect(url_for("abbreviations.page", project_id=access.project.id))

"""A glossing project's abbreviations: every member reads them, and managers edit them."""

from apiflask import APIBlueprint
from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.glosses.spelling import nfc
from treegloss.services.glosses import abbreviations
from treegloss.services.permissions import Access, Permission
from treegloss.web.guard import only_for, requires
from treegloss.web.pages.forms import confirm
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
    form = request.form
    rows = dict(zip(form.getlist("label"), form.getlist("meaning"), strict=False))
    listed = set(rows) if "all" in form else set(form.getlist("listed"))
    new, meaning = nfc(form.get("new_label", "").strip()), form.get("new_meaning", "").strip()
    if new or meaning:
        known = rows.get(new, abbreviations.of(access).get(new, ""))
        if known and meaning not in ("", known):
            confirm(f"{new} means “{known}” in the list. Replace that with “{meaning}”?")
        rows[new] = meaning or known
        listed.add(new)
    abbreviations.edit(access, {label: rows[label] for label in listed & set(rows)}, set(rows) - listed)
    flash("Saved the list.", "ok")
    return redirect(url_for("abbreviations.page", project_id=access.project.id))

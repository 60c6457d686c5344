"""The page with a sentence's revisions and threads."""

import secrets

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.services import history
from treegloss.services.events import Stamp
from treegloss.services.permissions import Access, Permission
from treegloss.web.guard import requires
from treegloss.web.pages.forms import number_in, number_in_address, page_count, page_number

bp = APIBlueprint(
    "history", __name__, url_prefix="/projects/<int:project_id>/sentences/<int:item_id>", enable_openapi=False
)


@bp.get("/history")
@requires(Permission.VIEW)
def item(access: Access, item_id: int) -> str:
    page, first, second = page_number(), number_in_address("first"), number_in_address("second")
    sentence = history.of_item(access, item_id, page)
    return render_template(
        "people/history.html",
        sentence=sentence,
        compared=first and second and history.difference(access, item_id, first, second),
        newest=sentence["total"] - (page - 1) * history.PAGE,
        page=page,
        pages=page_count(sentence["total"], history.PAGE),
        stamp=secrets.token_hex(12),
    )


@bp.post("/restore")
@requires(Permission.ANNOTATE)
def restore(access: Access, item_id: int) -> ResponseReturnValue:
    form = request.form
    stamp = Stamp(form.get("id", "")[:64] or secrets.token_hex(12))
    history.restore(access, item_id, number_in(form, "revision") or 0, stamp, number_in(form, "base"))
    flash("Restored it, as the newest revision.", "ok")
    return redirect(url_for("history.item", project_id=access.project.id, item_id=item_id))

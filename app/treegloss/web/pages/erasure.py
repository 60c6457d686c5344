"""Erasing a person from the server."""

from typing import Any

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for

from treegloss.services import erasure, holdings
from treegloss.services.permissions import Permission
from treegloss.web import guard

bp = APIBlueprint("erasure", __name__, enable_openapi=False)


@bp.route("/accounts/<int:user_id>/erase", methods=["GET", "POST"])
@guard.requires(Permission.ADMINISTER)
def confirm(user_id: int) -> Any:
    user = erasure.account(guard.site(), guard.user(), user_id)
    if request.method == "POST":
        keep = request.form.get("annotations") == "keep"
        rest = erasure.from_server(guard.site(), guard.user(), user_id, request.form.get("name", ""), keep)
        flash(f"The person has been erased. {rest}", "ok")
        return redirect(url_for("accounts.index"))
    annotations, traces = holdings.of_person(guard.site(), user.id)
    return render_template("log/erase.html", account=user, annotations=annotations, traces=traces)

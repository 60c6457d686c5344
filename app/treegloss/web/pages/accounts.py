"""The administrator's list of accounts."""

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.services import accounts, api_tokens, projects
from treegloss.services.permissions import Permission
from treegloss.web import guard
from treegloss.web.links import password_link
from treegloss.web.pages.forms import confirm
from treegloss.wording import amounts

bp = APIBlueprint("accounts", __name__, url_prefix="/accounts", enable_openapi=False)

CHANGES = {
    "promote": ({"admin": True}, "is now an administrator"),
    "demote": ({"admin": False}, "is no longer an administrator"),
    "activate": ({"active": True}, "can sign in again"),
    "deactivate": ({"active": False}, "is signed out and can no longer sign in"),
}


def _page(invited: int | None = None) -> str:
    site = guard.site()
    link = invited and password_link(accounts.make_link(site, guard.user(), invited))
    users, memberships = accounts.everyone(site), projects.memberships(site)
    return render_template("accounts.html", users=users, memberships=memberships, invited=invited, link=link)


@bp.route("", methods=["GET", "POST"])
@guard.requires(Permission.ADMINISTER)
def index() -> ResponseReturnValue:
    if request.method == "GET":
        return _page()
    name, password = request.form.get("name", ""), request.form.get("password") or None
    user = accounts.create(guard.site(), guard.user(), name, password, "admin" in request.form)
    flash(f"Made an account for {user.name}. Add it to a project on that project's Members page.", "ok")
    return redirect(url_for("accounts.index")) if password else _page(invited=user.id)


@bp.post("/<int:user_id>")
@guard.requires(Permission.ADMINISTER)
def change(user_id: int) -> ResponseReturnValue:
    action = request.form.get("action")
    if action == "link":
        return _page(invited=user_id)
    if action in ("sign-out", "deactivate"):
        user = accounts.get(guard.site(), user_id)
        tokens = amounts({"API token": len(api_tokens.of(guard.site(), user))})
        confirm(
            f"Sign {user.name} out everywhere{f', and revoke their {tokens} for good' if tokens else ''}?"
        )
    if action == "sign-out":
        user = accounts.end_sign_ins(guard.site(), guard.user(), user_id)
        flash(f"{user.name} is signed out everywhere, and has no API tokens or links left.", "ok")
    if action in CHANGES:
        user = accounts.change(guard.site(), guard.user(), user_id, **CHANGES[action][0])
        flash(f"{user.name} {CHANGES[action][1]}.", "ok")
        if user_id == guard.user().id:
            return redirect(url_for("projects.index"))
    return redirect(url_for("accounts.index"))

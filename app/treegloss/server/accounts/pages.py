"""Signing in and out, one's own password and API tokens, and the administrator's list of accounts."""

import re

from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from treegloss.server.accounts import accounts, api_tokens, cookies
from treegloss.server.accounts.api import password_link
from treegloss.server.platform import Database, Permission
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import PUBLIC, SIGNED_IN, Pages, forms, go_to, guard
from treegloss.wording import amounts

pages = Pages("accounts")
pages.blueprint.record_once(cookies.install)


ENDED = "Your other browsers are signed out, and any API tokens are revoked."


def _onward() -> ResponseReturnValue:
    """Lead to the page that was asked for, if it is one of ours."""
    wanted = request.args.get("next", "")
    return redirect(
        wanted if re.fullmatch(r"/(?![/\\])[^\x00-\x1f\\]*", wanted) else url_for("activity.list_projects")
    )


@pages.form("/sign-in", PUBLIC)
def sign_in(db: Database) -> ResponseReturnValue:
    if request.method == "POST":
        name, password = request.form.get("name", ""), request.form.get("password", "")
        cookies.sign_in(db, accounts.sign_in(db, name, password, guard.address()))
    if current_user.is_authenticated:
        return _onward()
    return render_template("accounts/sign_in.html", is_fresh=not accounts.has_administrator(db))


@pages.post("/sign-out", SIGNED_IN)
def sign_out(db: Database) -> ResponseReturnValue:
    cookies.sign_out(db)
    return go_to("accounts.sign_in")


@pages.get("/enter/<token>", PUBLIC)
def enter(db: Database, token: str) -> ResponseReturnValue:
    """Sign in by a link that the operator opens from the terminal."""
    if accounts.needs_password(db, token):
        return go_to("accounts.welcome", token=token)
    cookies.sign_in(db, accounts.use_link(db, token))
    return _onward()


@pages.form("/welcome/<token>", PUBLIC)
def welcome(db: Database, token: str) -> ResponseReturnValue:
    """The page of a link that is sent to somebody. A mail scanner that opens it does not use it up."""
    owner = accounts.link_owner(db, token)
    if request.method == "POST":
        cookies.sign_in(db, accounts.use_link(db, token, request.form.get("name", ""), forms.new_password()))
        return go_to("activity.list_projects")
    return render_template("accounts/welcome.html", owner=owner)


@pages.form("/password", SIGNED_IN)
def password(db: Database, user: User) -> ResponseReturnValue:
    if request.method == "POST":
        old = request.form.get("old", "")
        cookies.sign_in(db, accounts.change_password(db, user, old, forms.new_password(), guard.address()))
        return go_to("activity.list_projects", f"Your password has been changed. {ENDED}")
    return render_template("accounts/password.html")


@pages.form("/tokens", SIGNED_IN)
def tokens(db: Database, user: User) -> str:
    token = None
    if request.method == "POST":
        token = api_tokens.create(db, user, request.form.get("name", ""))[1]
    return render_template("accounts/tokens.html", tokens=api_tokens.listed(db, user), token=token)


@pages.post("/tokens/<int:token_id>/revoke", SIGNED_IN)
def revoke_token(db: Database, me: User, token_id: int) -> ResponseReturnValue:
    return go_to("accounts.tokens", f"Revoked the token for “{api_tokens.revoke(db, me, token_id).name}”.")


@pages.post("/end-sign-ins", SIGNED_IN)
def end_sign_ins(db: Database, me: User) -> ResponseReturnValue:
    cookies.sign_in(db, accounts.end_sign_ins(db, me, me.id))
    return go_to("accounts.tokens", ENDED)


CHANGES = {
    "promote": ({"admin": True}, "is now an administrator"),
    "demote": ({"admin": False}, "is no longer an administrator"),
    "activate": ({"active": True}, "can sign in again"),
    "deactivate": ({"active": False}, "is signed out and can no longer sign in"),
}


def _accounts_page(db: Database, me: User, invited: int | None = None) -> str:
    link = invited and password_link(accounts.make_link(db, me, invited))
    users, memberships = accounts.everyone(db), accounts.memberships(db)
    return render_template(
        "accounts/index.html", users=users, memberships=memberships, invited=invited, link=link
    )


@pages.form("/accounts", Permission.ADMINISTER)
def list_accounts(db: Database, me: User) -> ResponseReturnValue:
    if request.method == "GET":
        return _accounts_page(db, me)
    name, password = request.form.get("name", ""), request.form.get("password") or None
    user = accounts.create(db, me, name, password, "admin" in request.form)
    flash(f"Made an account for {user.name}. Add it to a project on that project's Members page.", "ok")
    return go_to("accounts.list_accounts") if password else _accounts_page(db, me, invited=user.id)


@pages.post("/accounts/<int:user_id>", Permission.ADMINISTER)
def change(db: Database, me: User, user_id: int) -> ResponseReturnValue:
    action = request.form.get("action")
    if action == "link":
        return _accounts_page(db, me, invited=user_id)
    if action in ("sign-out", "deactivate"):
        user = accounts.get(db, user_id)
        tokens = amounts({"API token": len(api_tokens.listed(db, user))})
        forms.confirm(
            f"Sign {user.name} out everywhere{f', and revoke their {tokens} for good' if tokens else ''}?"
        )
    if action == "sign-out":
        user = accounts.end_sign_ins(db, me, user_id)
        flash(f"{user.name} is signed out everywhere, and has no API tokens or links left.", "ok")
    if action in CHANGES:
        user = accounts.change(db, me, user_id, **CHANGES[action][0])
        flash(f"{user.name} {CHANGES[action][1]}.", "ok")
        if user_id == me.id:
            return go_to("activity.list_projects")
    return go_to("accounts.list_accounts")

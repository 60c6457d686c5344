"""Signing in and out, by password or by a link, and one's own password and API tokens."""

import re

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from treegloss.services import accounts, api_tokens, invitations
from treegloss.web import guard
from treegloss.web.pages.forms import new_password

bp = APIBlueprint("auth", __name__, enable_openapi=False)

ENDED = "Your other browsers are signed out, and any API tokens are revoked."


def _onward() -> ResponseReturnValue:
    """To the page that was asked for, if it is one of ours."""
    wanted = request.args.get("next", "")
    return redirect(
        wanted if re.fullmatch(r"/(?![/\\])[^\x00-\x1f\\]*", wanted) else url_for("projects.index")
    )


@bp.route("/sign-in", methods=["GET", "POST"])
@guard.public
def sign_in() -> ResponseReturnValue:
    if request.method == "POST":
        name, password = request.form.get("name", ""), request.form.get("password", "")
        guard.sign_in(accounts.sign_in(guard.site(), name, password, guard.address()))
    if current_user.is_authenticated:
        return _onward()
    return render_template("sign_in.html", is_fresh=not accounts.has_administrator(guard.site()))


@bp.post("/sign-out")
@guard.signed_in
def sign_out() -> ResponseReturnValue:
    guard.sign_out()
    return redirect(url_for("auth.sign_in"))


@bp.get("/enter/<token>")
@guard.public
def enter(token: str) -> ResponseReturnValue:
    """For links that the operator opens from the terminal."""
    if accounts.needs_password(guard.site(), token):
        return redirect(url_for("auth.welcome", token=token))
    guard.sign_in(accounts.use_link(guard.site(), token))
    return _onward()


@bp.route("/welcome/<token>", methods=["GET", "POST"])
@guard.public
def welcome(token: str) -> ResponseReturnValue:
    """For links that are sent to people: a mail scanner that opens one does not use it up."""
    owner = accounts.link_owner(guard.site(), token)
    if request.method == "POST":
        guard.sign_in(accounts.use_link(guard.site(), token, request.form.get("name", ""), new_password()))
        return redirect(url_for("projects.index"))
    return render_template("welcome.html", owner=owner)


@bp.route("/join/<token>", methods=["GET", "POST"])
@guard.public
def join(token: str) -> ResponseReturnValue:
    site = guard.site()
    invitation = invitations.behind(site, token)
    if request.method == "POST":
        if current_user.is_authenticated:
            joined = invitations.accept(site, token, guard.user())
        else:
            joined = invitations.register(site, token, request.form.get("name", ""), new_password())
            guard.sign_in(joined.user)
        kept = " You were a member already; a manager can change your role." * (
            joined.role != invitation.role
        )
        flash(f"Welcome. Your role here is {joined.role}.{kept}", "ok")
        return redirect(url_for("projects.overview", project_id=joined.project.id))
    return render_template("people/join.html", invitation=invitation)


@bp.route("/password", methods=["GET", "POST"])
@guard.signed_in
def password() -> ResponseReturnValue:
    site, user = guard.site(), guard.user()
    if request.method == "POST":
        old = request.form.get("old", "")
        guard.sign_in(accounts.change_password(site, user, old, new_password(), guard.address()))
        flash(f"Your password has been changed. {ENDED}", "ok")
        return redirect(url_for("projects.index"))
    return render_template("password.html")


@bp.route("/tokens", methods=["GET", "POST"])
@guard.signed_in
def tokens() -> str:
    site, user, token = guard.site(), guard.user(), None
    if request.method == "POST":
        token = api_tokens.create(site, user, request.form.get("name", ""))[1]
    return render_template("people/tokens.html", tokens=api_tokens.of(site, user), token=token)


@bp.post("/tokens/<int:token_id>/revoke")
@guard.signed_in
def revoke_token(token_id: int) -> ResponseReturnValue:
    flash(f"Revoked the token for “{api_tokens.revoke(guard.site(), guard.user(), token_id).name}”.", "ok")
    return redirect(url_for("auth.tokens"))


@bp.post("/end-sign-ins")
@guard.signed_in
def end_sign_ins() -> ResponseReturnValue:
    guard.sign_in(accounts.end_sign_ins(guard.site(), guard.user(), guard.user().id))
    flash(ENDED, "ok")
    return redirect(url_for("auth.tokens"))

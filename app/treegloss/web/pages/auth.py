"""Signing in and out, by password or by a one-time link."""

import re

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user, logout_user

from treegloss.errors import UserError
from treegloss.services import accounts
from treegloss.web import errors, guard
from treegloss.web.pages.forms import new_password, showing_errors

bp = APIBlueprint("auth", __name__, enable_openapi=False)


def _onward() -> ResponseReturnValue:
    """To the page that was asked for, if it is one of ours."""
    wanted = request.args.get("next", "")
    return redirect(
        wanted if re.fullmatch(r"/(?![/\\])[^\x00-\x1f\\]*", wanted) else url_for("projects.index")
    )


@bp.route("/sign-in", methods=["GET", "POST"])
@guard.public
def sign_in() -> ResponseReturnValue:
    status = 200
    if request.method == "POST":
        name, password = request.form.get("name", ""), request.form.get("password", "")
        try:
            guard.sign_in(accounts.sign_in(guard.site(), name, password, request.remote_addr or ""))
            return _onward()
        except UserError as error:
            flash(str(error), "danger")
            status = errors.status_of(error)
    elif current_user.is_authenticated:
        return _onward()
    return render_template("sign_in.html", is_fresh=not accounts.has_administrator(guard.site())), status


@bp.post("/sign-out")
@guard.signed_in
def sign_out() -> ResponseReturnValue:
    logout_user()
    session.clear()
    return redirect(url_for("auth.sign_in"))


@bp.get("/enter/<token>")
@guard.public
def enter(token: str) -> ResponseReturnValue:
    """For links that the operator opens from the terminal."""
    if accounts.link_owner(guard.site(), token) is None:
        return redirect(url_for("auth.welcome", token=token))
    guard.sign_in(accounts.use_link(guard.site(), token))
    return _onward()


@bp.route("/welcome/<token>", methods=["GET", "POST"])
@guard.public
def welcome(token: str) -> ResponseReturnValue:
    """For links that are sent to people: a mail scanner that opens one does not use it up."""
    owner = accounts.link_owner(guard.site(), token)
    if request.method == "POST":
        with showing_errors():
            guard.sign_in(
                accounts.use_link(guard.site(), token, request.form.get("name", ""), new_password())
            )
            return redirect(url_for("projects.index"))
    return render_template("welcome.html", owner=owner), 200 if request.method == "GET" else 422


@bp.route("/password", methods=["GET", "POST"])
@guard.signed_in
def password() -> ResponseReturnValue:
    site, user = guard.site(), guard.user()
    if request.method == "POST":
        with showing_errors():
            chosen = new_password()
            if user.password_hash:
                try:
                    accounts.sign_in(site, user.name, request.form.get("old", ""), request.remote_addr or "")
                except accounts.WrongPassword as error:
                    raise UserError("The current password is wrong.") from error
            guard.sign_in(accounts.set_password(site, user, user.id, chosen))
            flash("Your password has been changed, and your other browsers are signed out.", "ok")
            return redirect(url_for("projects.index"))
    return render_template("password.html"), 200 if request.method == "GET" else 422

"""What happens before any view, in this order: who is it, may they do it, is the request really theirs.

A route that does not declare who may use it is refused to everybody.
"""

import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

from flask import Blueprint, Flask, abort, current_app, g, request, session
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from flask_wtf.csrf import CSRFProtect

from treegloss.errors import UserError
from treegloss.services import accounts, api_tokens, permissions
from treegloss.services.permissions import Permission
from treegloss.services.site import Site
from treegloss.store.tables import User

log = logging.getLogger(__name__)

View = TypeVar("View", bound=Callable[..., Any])

PUBLIC, SIGNED_IN = "public", "signed in"
_LIBRARY_ROUTES = {"static": PUBLIC, "openapi.spec": PUBLIC}


class SignedOut(UserError):
    code = "signed_out"


@dataclass
class Visitor(UserMixin):
    """A signed-in user, as Flask-Login and templates know them."""

    user: User

    def __getattr__(self, name: str) -> Any:
        return getattr(self.user, name)

    def get_id(self) -> str:
        return self.user.session_key


def site() -> Site:
    return current_app.extensions["treegloss"]


def user() -> User:
    return current_user.user


def bearer() -> str | None:
    """The API token that the request names. With one, its cookie counts for nothing."""
    sent = request.authorization
    return (sent.token or "") if sent and sent.type == "bearer" and request.path.startswith("/api/") else None


def address() -> str:
    return request.remote_addr or ""


def sign_in(account: User) -> None:
    """A token is never exchanged for a cookie, which would outlive its revocation."""
    if bearer() is None:
        _end_sign_in()
        session.permanent, session["sign_in"] = True, secrets.token_hex(16)
        login_user(Visitor(account))


def sign_out() -> None:
    _end_sign_in()
    logout_user()
    session.clear()


def _end_sign_in() -> None:
    if current_user.is_authenticated:
        accounts.sign_out(site(), user(), session.get("sign_in", ""))


def public(view: View) -> View:
    view.needs = PUBLIC  # type: ignore[attr-defined]
    return view


def signed_in(view: View) -> View:
    view.needs = SIGNED_IN  # type: ignore[attr-defined]
    return view


def requires(permission: Permission) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The view of a project's route gets ``access`` in place of ``project_id``."""

    def decorate(view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def guarded(project_id: int | None = None, **arguments: Any) -> Any:
            return view(**arguments) if project_id is None else view(access=g.access, **arguments)

        guarded.needs = permission  # type: ignore[attr-defined]
        return guarded

    return decorate


def only_for(task: str, blueprint: Blueprint) -> None:
    """In a project of another kind, the blueprint's routes do not exist."""

    @blueprint.before_request
    def check() -> None:
        if g.access.project.task != task:
            abort(404)


def needs(app: Flask, endpoint: str) -> Permission | str | None:
    return _LIBRARY_ROUTES.get(endpoint) or getattr(app.view_functions[endpoint], "needs", None)


def install(app: Flask) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_SSL_STRICT=False)
    csrf = CSRFProtect(app)
    # Not session protection: it would sign out whoever moves to another network.
    app.config["SESSION_PROTECTION"] = None

    logins = LoginManager(app)

    @logins.user_loader
    def by_cookie(session_key: str) -> Visitor | None:
        sign_in = session.get("sign_in", "")
        account = accounts.signed_in(site(), session_key, sign_in) if bearer() is None else None
        return Visitor(account) if account else None

    @logins.request_loader
    def by_token(_: object) -> Visitor | None:
        account = api_tokens.owner(site(), token) if (token := bearer()) else None
        return Visitor(account) if account else None

    @app.before_request
    def guard() -> None:
        if request.endpoint is None:
            return
        needed = needs(app, request.endpoint)
        if needed is None:
            log.error("The route %s does not say who may use it", request.endpoint)
            abort(403)
        if needed != PUBLIC or bearer() is not None:
            _require_sign_in()
        if isinstance(needed, Permission):
            _authorise(needed)
        # The CSRF check reads a form's body, so only now may a permitted upload be large.
        if limit := getattr(app.view_functions[request.endpoint], "body_limit", None):
            request.max_content_length = current_app.config[limit]
        if bearer() is None:  # No browser sends a token by itself.
            csrf.protect()


def accepts_upload(view: View) -> View:
    view.body_limit = "MAX_UPLOAD_BYTES"  # type: ignore[attr-defined]
    return view


def _require_sign_in() -> None:
    if not current_user.is_authenticated and bearer() is not None:
        raise SignedOut("This API token is wrong, or has been revoked.")
    if not current_user.is_authenticated:
        raise SignedOut("You are signed out. Sign in again to carry on.")
    if request.headers.get("X-User-Id", str(user().id)) != str(user().id):
        raise SignedOut(f"This browser is now signed in as {user().name}. Sign in again to carry on.")


def _authorise(permission: Permission) -> None:
    project_id = (request.view_args or {}).get("project_id")
    if project_id is not None:
        g.access = permissions.enter(site(), user(), project_id)
        g.access.require(permission)
    elif not user().is_admin:
        raise permissions.Forbidden(permission)

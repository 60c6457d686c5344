"""What happens before any view, in this order: who is it, may they do it, is the request really theirs.

A route that does not declare who may use it is refused to everybody.
"""

import logging
from typing import Any

from flask import Flask, abort, g, request
from flask_login import LoginManager, current_user
from flask_wtf.csrf import CSRFProtect

from treegloss.errors import UserError
from treegloss.server.platform import permissions
from treegloss.server.platform.database import Database
from treegloss.server.platform.permissions import Permission
from treegloss.server.platform.tables import User

log = logging.getLogger(__name__)


PUBLIC, SIGNED_IN = "public", "signed in"
_LIBRARY_ROUTES = {"static": PUBLIC, "openapi.spec": PUBLIC}


class SignedOut(UserError):
    code = "signed_out"


def user() -> User:
    return current_user.user


def bearer() -> str | None:
    """The API token that the request names. With one, its cookie counts for nothing."""
    sent = request.authorization
    return (sent.token or "") if sent and sent.type == "bearer" and request.path.startswith("/api/") else None


def address() -> str:
    return request.remote_addr or ""


def needs(app: Flask, endpoint: str) -> Permission | str | None:
    return _LIBRARY_ROUTES.get(endpoint) or getattr(app.view_functions[endpoint], "needs", None)


def install(app: Flask, db: Database) -> None:
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_SSL_STRICT=False)
    csrf = CSRFProtect(app)
    # Not session protection: it would sign out whoever moves to another network.
    app.config["SESSION_PROTECTION"] = None

    LoginManager(app)

    @app.url_defaults
    def stay_in_project(endpoint: str, values: dict[str, Any]) -> None:
        if "access" in g and app.url_map.is_endpoint_expecting(endpoint, "project_id"):
            values.setdefault("project_id", g.access.project.id)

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
            _authorise(db, needed)
        # The CSRF check reads a form's body, so only now may a permitted upload be large.
        if getattr(app.view_functions[request.endpoint], "upload", None):
            request.max_content_length = app.config["MAX_UPLOAD_BYTES"]
        if bearer() is None:  # No browser sends a token by itself.
            csrf.protect()


def _require_sign_in() -> None:
    if not current_user.is_authenticated and bearer() is not None:
        raise SignedOut("This API token is wrong, or has been revoked.")
    if not current_user.is_authenticated:
        raise SignedOut("You are signed out. Sign in again to carry on.")
    if request.headers.get("X-User-Id", str(user().id)) != str(user().id):
        raise SignedOut(f"This browser is now signed in as {user().name}. Sign in again to carry on.")


def _authorise(db: Database, permission: Permission) -> None:
    project_id = (request.view_args or {}).get("project_id")
    if project_id is not None:
        g.access = permissions.enter(db, user(), project_id)
        g.access.require(permission)
    elif not user().is_admin:
        raise permissions.Forbidden(permission)

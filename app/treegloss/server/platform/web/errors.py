"""Errors as answers: JSON with a code and a message for the API and for forms, and otherwise a page."""

import logging
from typing import Any

from apiflask import APIFlask, HTTPError
from flask import jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from treegloss.errors import UserError
from treegloss.server.platform.database import outages

log = logging.getLogger(__name__)

STATUSES = {
    "signed_out": 401,
    "wrong_password": 401,
    "forbidden": 403,
    "not_found": 404,
    "stale": 409,
    "revised": 409,
    "draft_conflict": 409,
    "replaced": 409,
    "batch_closed": 409,
    "overtaken": 409,
    "unconfirmed": 409,
    "rate_limited": 429,
    "stuck": 503,
}
_HTTP_ERRORS = {
    403: ("forbidden", "You are not allowed to do this."),
    404: ("not_found", "There is nothing at this address."),
    500: ("server_error", "Something went wrong on the server. Its log has the details."),
}

SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string"}, "message": {"type": "string"}, "detail": {"type": "object"}},
}


def install(app: APIFlask) -> None:
    app.config.update(HTTP_ERROR_SCHEMA=SCHEMA, VALIDATION_ERROR_SCHEMA=SCHEMA)

    @app.errorhandler(UserError)
    def refused(error: UserError) -> ResponseReturnValue:
        code = getattr(error, "code", "invalid")
        if code == "signed_out" and not _wants_json():
            back = (
                request.script_root + request.full_path.removesuffix("?") if request.method == "GET" else None
            )
            sign_in = app.login_manager.login_view  # type: ignore[attr-defined]
            return redirect(url_for(sign_in, next=back if request.path != "/" else None))
        return _answer(STATUSES.get(code, 422), code, str(error), getattr(error, "detail", None))

    @app.errorhandler(HTTPError)
    def malformed(error: HTTPError) -> ResponseReturnValue:
        places = error.detail.values() if isinstance(error.detail, dict) else ()
        faults = [f"{field}: {messages[0]}" for place in places for field, messages in place.items()]
        return _answer(error.status_code, "invalid", "; ".join(faults) or error.message or "", error.detail)

    @app.errorhandler(CSRFError)
    def forged(error: CSRFError) -> ResponseReturnValue:
        return _answer(400, "csrf", "This page was out of date. Go back, reload it and try again.")

    @app.errorhandler(RequestEntityTooLarge)
    def too_large(error: RequestEntityTooLarge) -> ResponseReturnValue:
        limit = (request.max_content_length or 0) // 2**20
        return _answer(413, "too_large", f"This is too large: the server takes at most {limit} MB here.")

    @app.errorhandler(SQLAlchemyError)
    @app.errorhandler(OSError)
    def unavailable(error: Exception) -> ResponseReturnValue:
        if not (message := outages.describe(error)):
            raise error
        log.error("%s (%s)", message, getattr(error, "orig", error))
        if _wants_json():
            return *_answer(503, "busy", message), {"Retry-After": "5"}
        # Without the frame of the other pages, which needs the database.
        return app.jinja_env.get_template("platform/unavailable.html").render(
            message=message, url_for=url_for
        ), 503

    @app.errorhandler(HTTPException)
    def other(error: HTTPException) -> ResponseReturnValue:
        status = error.code or 500
        code, message = _HTTP_ERRORS.get(status, ("invalid", error.description or error.name))
        headers = [header for header in error.get_headers() if header[0] == "Allow"]
        return *_answer(status, code, message), headers


def is_sent_form() -> bool:
    """Whether the request is a page's form, which ``static/platform/forms.js`` has sent."""
    return request.headers.get("X-Requested-With") == "form"


def _wants_json() -> bool:
    return request.path.startswith(("/api/", "/healthz")) or is_sent_form()


def _answer(status: int, code: str, message: str, detail: Any = None) -> tuple[Any, int]:
    if _wants_json():
        return jsonify(code=code, message=message, detail=detail or {}), status
    return render_template("platform/error.html", status=status, message=message), status

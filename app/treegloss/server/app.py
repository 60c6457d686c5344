"""The application factory."""

from datetime import timedelta
from hashlib import sha256
from importlib import import_module
from importlib.metadata import version
from typing import Any

from apiflask import APIFlask
from flask import Response, g, request
from flask.json.provider import JSONProvider
from pydantic_core import from_json, to_json
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import IntegerConverter

from treegloss.resources import STATIC, TEMPLATES
from treegloss.server.platform import Permission
from treegloss.server.platform.features import ROUTES
from treegloss.server.platform.web import (
    errors,
    filters,
    forms,
    guard,
    logs,
    navigation,
    openapi,
    throttle,
)
from treegloss.server.projects.tasks import task_named
from treegloss.server.site import Site

MAX_BODY_MB = 8
SIGN_IN_LASTS = timedelta(days=30)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


class StrictJSON(JSONProvider):
    """Quick, and refuses NaN, lone surrogates and deep nesting, none of which could be stored."""

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return to_json(obj, inf_nan_mode="null").decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return from_json(s, allow_inf_nan=False)


class IdConverter(IntegerConverter):
    """A number too large for the database names nothing."""

    regex = "[0-9]{1,9}"


def create_app(site: Site) -> APIFlask:
    app = APIFlask(
        "treegloss",
        title="Treegloss",
        version=version("treegloss"),
        docs_path=None,
        json_errors=False,
        static_folder=str(STATIC),
        template_folder=str(TEMPLATES),
    )
    app.extensions["treegloss"] = site.services
    app.json = StrictJSON(app)
    app.url_map.converters["int"] = IdConverter
    app.config.update(
        SECRET_KEY=site.secret,
        # Browsers share cookies between the ports of a host.
        SESSION_COOKIE_NAME=f"treegloss-{sha256(site.secret.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=site.settings.behind_proxy,
        # Otherwise an answer that was under way could bring back a cookie after signing out.
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SIGN_IN_LASTS,
        MAX_CONTENT_LENGTH=MAX_BODY_MB * 2**20,
        MAX_UPLOAD_BYTES=site.settings.max_upload_mb * 2**20,
    )
    if site.settings.behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1, x_prefix=1)  # type: ignore[method-assign]
    logs.install(app)
    throttle.install(app, site.settings.requests_a_minute)
    guard.install(app, site.db)
    errors.install(app)
    forms.install(app)
    filters.install(app)
    app.add_template_global(navigation.menu)
    for module in ROUTES:
        app.register_blueprint(getattr(import_module(module), module.rpartition(".")[2]).blueprint)
    app.spec_processor(openapi.describe)

    @app.context_processor
    def project_context() -> dict[str, Any]:
        context: dict[str, Any] = {"Permission": Permission}
        if "access" in g:
            project = g.access.project
            context.update(project=project, can=g.access.can, profile=task_named(project.task).profile)
        return context

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        if request.endpoint != "static":
            response.headers["Cache-Control"] = "no-store"
        return response

    return app

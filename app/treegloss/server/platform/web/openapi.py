"""What the OpenAPI document says of every route: who may call it, how they prove that, and the refusals."""

import re
from typing import Any

from flask import current_app

from treegloss.server.platform.permissions import Permission, roles_with
from treegloss.server.platform.web import errors, guard

INTRODUCTION = (
    "Scripts send a personal API token as `Authorization: Bearer TOKEN`. Browsers sign in with "
    "POST /api/session, keep the cookie, and send the CSRF token as X-CSRFToken with every change."
)
REFUSALS = {
    "400": "The body is not JSON, or a browser's CSRF token is missing or out of date",
    "401": "Not signed in, or the token or the password is wrong",
    "403": "The account does not have the permission",
    "404": "There is no such thing, or it is in a project of which the account is not a member",
    "409": "Somebody has changed it meanwhile",
    "413": "The body is too large",
    "422": "The request cannot be carried out; the message says why",
    "429": "Too many requests or attempts",
    "503": "The database cannot do this at the moment; try again",
}
_ERROR = {"$ref": "#/components/schemas/Error"}
_OF_CHANGES = ("400", "413")


def describe(spec: Any) -> Any:
    spec["info"]["description"] = INTRODUCTION
    components = spec.setdefault("components", {})
    components["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer", "description": "A personal API token"},
        "cookie": {"type": "apiKey", "in": "cookie", "name": current_app.config["SESSION_COOKIE_NAME"]},
        "csrf": {"type": "apiKey", "in": "header", "name": "X-CSRFToken"},
    }
    components["schemas"]["Error"] = errors.SCHEMA | {"required": ["code", "message", "detail"]}
    for name in ("HTTPError", "ValidationError"):
        components["schemas"].pop(name, None)
    content = {"application/json": {"schema": _ERROR}}
    components["responses"] = {
        f"Error{status}": {"description": text, "content": content} for status, text in REFUSALS.items()
    }
    for rule in current_app.url_map.iter_rules():
        for method, operation in (
            spec["paths"].get(re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule), {}).items()
        ):
            if method.upper() in (rule.methods or ()) and rule.rule.startswith("/api/"):
                _describe_operation(operation, guard.needs(current_app, rule.endpoint), method != "get")
                if form := getattr(current_app.view_functions[rule.endpoint], "upload", None):
                    content = {"multipart/form-data": {"schema": form}}
                    operation["requestBody"] = {"required": True, "content": content}
    return spec


def _describe_operation(operation: Any, needed: Permission | str | None, is_change: bool) -> None:
    csrf: dict[str, list[str]] = {"csrf": []} if is_change else {}
    operation["security"] = [{"token": []}, csrf if needed == guard.PUBLIC else {"cookie": [], **csrf}]
    if isinstance(needed, Permission):
        who = ", ".join([*roles_with(needed), "administrator"])
        operation["x-permission"] = needed.name
        operation["description"] = f"{operation.get('description', '')}\n\nOpen to: {who}.".lstrip()
    for response in operation["responses"].values():
        for media in response.get("content", {}).values():
            if media.get("schema") == {"$ref": "#/components/schemas/HTTPError"}:
                media["schema"] = _ERROR
    for status in REFUSALS:
        if is_change or status not in _OF_CHANGES:
            operation["responses"][status] = {"$ref": f"#/components/responses/Error{status}"}

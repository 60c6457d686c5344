"""What the OpenAPI document says of every route: its models, who may call it and how, and the refusals."""

import re
from inspect import signature
from typing import Any

from flask import current_app
from pydantic.json_schema import models_json_schema

from treegloss.server.platform.answers import Answer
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
_SCHEMAS = "#/components/schemas/"
_ERROR = {"$ref": f"{_SCHEMAS}Error"}
_OF_CHANGES = ("400", "413")


def describe(spec: Any) -> Any:
    spec["info"]["description"] = INTRODUCTION
    components = spec.setdefault("components", {})
    components["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer", "description": "A personal API token"},
        "cookie": {"type": "apiKey", "in": "cookie", "name": current_app.config["SESSION_COOKIE_NAME"]},
        "csrf": {"type": "apiKey", "in": "header", "name": "X-CSRFToken"},
    }
    references, components["schemas"] = _schemas()
    components["schemas"]["Error"] = errors.SCHEMA | {"required": ["code", "message", "detail"]}
    content = {"application/json": {"schema": _ERROR}}
    components["responses"] = {
        f"Error{status}": {"description": text, "content": content} for status, text in REFUSALS.items()
    }
    for rule in current_app.url_map.iter_rules():
        view: Any = current_app.view_functions[rule.endpoint]
        operations = spec["paths"].get(re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule), {})
        for method in {method.lower() for method in rule.methods or ()} & operations.keys():
            _describe_bodies(operations[method], view, references)
            if rule.rule.startswith("/api/"):
                _describe_operation(operations[method], view.needs, method != "get")
    return spec


def _models(view: Any) -> list[Any]:
    """The models of a route's JSON body and of its answer, each with its use. Either may be None."""
    body = signature(view).parameters.get("body")
    return [(body and body.annotation, "validation"), (getattr(view, "answer", None), "serialization")]


def _schemas() -> tuple[Any, Any]:
    """Each model's reference, and the schemas. APIFlask's would repeat a model wherever it is nested."""
    used = [use for view in current_app.view_functions.values() for use in _models(view) if use[0]]
    references, found = models_json_schema(used, ref_template=_SCHEMAS + "{model}")
    for base in Answer.__subclasses__():
        if not base.model_fields and (kinds := base.__subclasses__()):  # It stands for any of these.
            found["$defs"][base.__name__]["anyOf"] = [references[kind, "serialization"] for kind in kinds]
    return references, found["$defs"]


def _describe_bodies(operation: Any, view: Any, references: Any) -> None:
    body, answer = map(references.get, _models(view))
    if schema := body or view.upload:
        media = "application/json" if body else "multipart/form-data"
        operation["requestBody"] = {"required": True, "content": {media: {"schema": schema}}}
    if answer:
        operation["responses"][str(view.success)].setdefault("content", {})["application/json"] = {
            "schema": answer
        }


def _describe_operation(operation: Any, needed: Permission | str | None, is_change: bool) -> None:
    csrf: dict[str, list[str]] = {"csrf": []} if is_change else {}
    operation["security"] = [{"token": []}, csrf if needed == guard.PUBLIC else {"cookie": [], **csrf}]
    if isinstance(needed, Permission):
        who = ", ".join([*roles_with(needed), "administrator"])
        operation["x-permission"] = needed.name
        operation["description"] = f"{operation.get('description', '')}\n\nOpen to: {who}.".lstrip()
    for status in REFUSALS:
        if is_change or status not in _OF_CHANGES:
            operation["responses"][status] = {"$ref": f"#/components/responses/Error{status}"}

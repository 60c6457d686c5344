"""What the pages' forms share.

``static/platform/forms.js`` sends every form that posts, and leaves the page only once the form has been
taken. So a view that takes a form simply raises its refusal, and no template fills in again what was typed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import Flask, Response, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from werkzeug.datastructures import MultiDict

from treegloss.errors import Unconfirmed, UserError
from treegloss.server.platform.permissions import Forbidden
from treegloss.server.platform.tables import Json
from treegloss.server.platform.web.errors import is_sent_form
from treegloss.server.platform.web.schemas import MAX_PAGE

Model = TypeVar("Model", bound=BaseModel)


def install(app: Flask) -> None:
    @app.after_request
    def name_next_page(response: Response) -> Response:
        """A script cannot read where a redirect leads, and following it would use up the page's messages."""
        if is_sent_form() and response.location:
            return Response(status=204, headers={"Location": response.location})
        return response


def go_to(endpoint: str, message: str = "", /, **values: Any) -> ResponseReturnValue:
    """Lead to a page, which tells with the message what has been done."""
    if message:
        flash(message, "ok")
    return redirect(url_for(endpoint, **values))


def confirm(question: str) -> None:
    """Have the browser ask this, and go on only when the form comes again with a yes to these very words.

    It is for a question whose figures depend on the form, or must be those of this moment. Any other can
    stand in the attribute ``data-confirm`` of the form or its button.
    """
    if is_sent_form() and request.form.get("confirmed", "").split() != question.split():
        raise Unconfirmed(question)


@contextmanager
def showing_errors() -> Iterator[None]:
    """The refusal of a query in the address ends the block, and appears on the page with that query."""
    try:
        yield
    except UserError as error:
        if isinstance(error, Forbidden) or request.method == "POST":
            raise
        flash(str(error), "danger")


def filled(model: type[Model], /, **fields: Any) -> Model:
    """The request's form, checked as the API would check it. An empty field takes its default."""
    sent = request.args if request.method in ("GET", "HEAD") else request.form
    given = {name: value for name, value in sent.items() if value and name in model.model_fields}
    try:
        return model.model_validate(given | fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{str(fault['loc'][0]).replace('_', ' ').capitalize()}: {fault['msg']}.") from error


def number_in(fields: MultiDict[str, str], name: str) -> int | None:
    """An id or a count, if the field holds one."""
    number = fields.get(name, 0, type=int)
    return number if 0 < number < 2**31 else None


def page_number() -> int:
    return min(number_in(request.args, "page") or 1, MAX_PAGE)


def page_count(total: int, size: int) -> int:
    return max(1, -(-total // size))


def paging(total: int, size: int) -> Json:
    """What a template needs for its pager."""
    return {"page": page_number(), "pages": page_count(total, size)}


def one_page(rows: Sequence[Any], size: int) -> Json:
    """The same, with the ``rows`` of the page that is asked for, or of the last, and their ``offset``."""
    pages = page_count(len(rows), size)
    page = min(page_number(), pages)
    offset = (page - 1) * size
    return {"page": page, "pages": pages, "rows": rows[offset : offset + size], "offset": offset}


def new_password() -> str:
    if request.form.get("password") != request.form.get("again"):
        raise UserError("The two passwords differ.")
    return request.form.get("password", "")


def asked(model: type[Model], leniently: bool = False) -> Model:
    """The query string as a model. An empty field takes its default and, ``leniently``, a wrong one too.

    Unlike APIFlask, this takes every value of a repeated parameter.
    """
    given: dict[str, Any] = {}
    for name, field in model.model_fields.items():
        if values := [value for value in request.args.getlist(name) if value]:
            given[name] = values if isinstance(field.default, list) else values[0]
    try:
        return model.model_validate(given)
    except ValidationError as error:
        wrong = [fault["loc"][0] for fault in error.errors()]
        if leniently:
            return model.model_validate({name: value for name, value in given.items() if name not in wrong})
        raise UserError(f"This address has an unusable “{wrong[0]}”.") from error


def filter_form(wanted: BaseModel) -> Json:
    """What a template needs to show a filter, and to keep it in its links."""
    return {"wanted": wanted, "chosen": wanted.model_dump(mode="json", exclude_defaults=True)}


def sent_choices(model: type[Model], nested: str, **defaults: Any) -> Model:
    """The fields that come with a request's files. The one named ``nested`` holds a JSON object."""
    given = defaults | {name: value for name, value in request.form.items() if value}
    try:
        return model.model_validate(given | {nested: from_json(given.get(nested, "{}"))})
    except ValidationError as error:
        raise UserError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from error
    except ValueError as error:
        raise UserError(f"{nested}: This is not JSON ({error}).") from error

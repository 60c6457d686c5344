"""What the pages' forms share.

``static/js/forms.js`` sends every form that posts, and leaves the page only once the form has been taken. So
a view that takes a form simply raises its refusal, and no template fills in again what was typed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import Flask, Response, flash, request
from pydantic import BaseModel, ValidationError
from werkzeug.datastructures import MultiDict

from treegloss.errors import Unconfirmed, UserError
from treegloss.services.permissions import Forbidden
from treegloss.web.errors import is_sent_form
from treegloss.web.schemas import MAX_PAGE

Model = TypeVar("Model", bound=BaseModel)


def install(app: Flask) -> None:
    @app.after_request
    def name_next_page(response: Response) -> Response:
        """A script cannot read where a redirect leads, and following it would use up the page's messages."""
        if is_sent_form() and response.location:
            return Response(status=204, headers={"Location": response.location})
        return response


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


def number_in_address(name: str) -> int | None:
    return number_in(request.args, name)


def page_number() -> int:
    return min(number_in_address("page") or 1, MAX_PAGE)


def page_count(total: int, size: int) -> int:
    return max(1, -(-total // size))


def new_password() -> str:
    if request.form.get("password") != request.form.get("again"):
        raise UserError("The two passwords differ.")
    return request.form.get("password", "")

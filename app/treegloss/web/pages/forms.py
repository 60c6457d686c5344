"""What the pages' forms share."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import flash, request

from treegloss.errors import UserError
from treegloss.services.permissions import Forbidden


@contextmanager
def showing_errors() -> Iterator[None]:
    """A refusal ends the block and appears on the next page rendered."""
    try:
        yield
    except Forbidden:
        raise
    except UserError as error:
        flash(str(error), "danger")


def page_number() -> int:
    number = request.args.get("page", 1, type=int)
    return number if 0 < number < 2**31 else 1


def page_count(total: int, size: int) -> int:
    return max(1, -(-total // size))


def new_password() -> str:
    if request.form.get("password") != request.form.get("again"):
        raise UserError("The two passwords differ.")
    return request.form.get("password", "")

"""What the routes that take and give files share."""

import re
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import IO, Any, Literal, TypeVar

from flask import current_app, request
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from treegloss.errors import UserError
from treegloss.store.tables import Job, Json
from treegloss.web.guard import View, accepts_upload

Model = TypeVar("Model", bound=BaseModel)

MAX_NAME = 200
FILE: Json = {"type": "string", "format": "binary"}


class JobState(BaseModel):
    id: int
    state: Literal["queued", "running", "done", "failed"]
    stage: str
    fraction: float
    message: str
    warnings: list[str]
    url: str = Field(description="Where to ask again")
    download: str | None = Field(default=None, description="The file, once it is ready")


def job_state(job: Job, url: str, download: str | None = None) -> Json:
    return {name: getattr(job, name) for name in ("id", "state", "stage", "fraction", "message")} | {
        "warnings": (job.result or {}).get("warnings", []),
        "url": url,
        "download": download if job.output_id and job.result else None,
    }


def multipart(*required: str, **fields: Json) -> Callable[[View], View]:
    """A route that takes files. APIFlask's own check of a form would read them into a model, for nothing."""
    schema = {"type": "object", "properties": fields} | ({"required": required} if required else {})

    def decorate(view: View) -> View:
        view.form = schema  # type: ignore[attr-defined]
        return accepts_upload(view)

    return decorate


def describe_upload(spec: Any) -> Any:
    for rule in current_app.url_map.iter_rules():
        if form := getattr(current_app.view_functions[rule.endpoint], "form", None):
            operation = spec["paths"][re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)]["post"]
            operation["requestBody"] = {
                "required": True,
                "content": {"multipart/form-data": {"schema": form}},
            }
    return spec


def sent_choices(model: type[Model], nested: str, **defaults: Any) -> Model:
    """The fields that come with a request's files. The one named ``nested`` holds a JSON object."""
    given = defaults | {name: value for name, value in request.form.items() if value}
    try:
        return model.model_validate(given | {nested: from_json(given.get(nested, "{}"))})
    except ValidationError as error:
        raise UserError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from error
    except ValueError as error:
        raise UserError(f"{nested}: This is not JSON ({error}).") from error


def sent_files() -> list[tuple[IO[bytes], str]]:
    """The request's files, at least one, with their names."""
    files = [file for file in request.files.getlist("file") if file]
    if not files:
        raise UserError("Choose a file.")
    names = (re.sub(r"[\0-\x1f]", "", PureWindowsPath(file.filename or "").name) for file in files)
    return [(file.stream, name[-MAX_NAME:] or "upload") for file, name in zip(files, names, strict=True)]

"""What the routes that take and give files share."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import IO
from urllib.parse import quote

from flask import Response, request
from werkzeug.utils import secure_filename

from treegloss.errors import UserError
from treegloss.server.platform.tables import Json

MAX_NAME = 200
FILE: Json = {"type": "string", "format": "binary"}


def multipart(*required: str, **fields: Json) -> Json:
    """The schema of a form with files. APIFlask's own check would read them into a model, for nothing."""
    return {"type": "object", "properties": {"file": FILE, **fields}} | (
        {"required": required} if required else {}
    )


def sent_files() -> list[tuple[IO[bytes], str]]:
    """The request's files, at least one, with their names."""
    files = [file for file in request.files.getlist("file") if file]
    if not files:
        raise UserError("Choose a file.")
    names = (re.sub(r"[\0-\x1f]", "", PureWindowsPath(file.filename or "").name) for file in files)
    return [(file.stream, name[-MAX_NAME:] or "upload") for file, name in zip(files, names, strict=True)]


def attachment(content: Iterable[str] | Iterable[bytes], name: str, mimetype: str) -> Response:
    response = Response(content, mimetype=mimetype)
    name = name.replace("/", "-").replace("\\", "-")
    plain = {"filename": secure_filename(name), "filename*": f"UTF-8''{quote(name, safe='')}"}
    response.headers.set("Content-Disposition", "attachment", **plain)
    return response

"""Prints the schemas of the OpenAPI document, from which ``make types`` makes the browser's types."""

import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from treegloss.server.app import create_app
from treegloss.server.site import Site

PROJECT = "/api/projects/{project_id}"


def untitled(part):
    """Schemas without their titles, each of which would become a comment that repeats a name."""
    if not isinstance(part, dict):
        return part
    return {key: untitled(value) for key, value in part.items() if key != "title" or isinstance(value, dict)}


def abridged(spec):
    """The document with one more schema in place of its paths: the answer to each call in a project."""
    answers = {
        f"{method.upper()} {path.removeprefix(PROJECT)}": media["schema"]
        for path, operations in sorted(spec["paths"].items())
        if path.startswith(f"{PROJECT}/")
        for method, operation in sorted(operations.items())
        if (media := operation["responses"].get("200", {}).get("content", {}).get("application/json"))
    }
    schemas = spec["components"]["schemas"] | {"Answers": {"properties": answers, "required": list(answers)}}
    return spec | {"paths": {}, "components": {"schemas": untitled(schemas)}}


if __name__ == "__main__":
    with TemporaryDirectory() as folder, closing(Site(Path(folder))) as site:
        app = create_app(site)
        with app.app_context():
            print(json.dumps(abridged(app.spec)))

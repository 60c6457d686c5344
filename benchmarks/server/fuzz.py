"""schemathesis against a real server on loopback:

python -m benchmarks.server.fuzz [--postgresql] [--examples N]

It needs the ``fuzz`` extra, and fails on any answer of 500 or any traceback in the server's log.
schemathesis imports this module for its hooks, which put real ids and analyses into most requests.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from typing import Any

import schemathesis

FOLDER = "TREEGLOSS_FUZZ_FOLDER"
KINDS = {"trees": "/tree/|/scheme", "glosses": "/glosses/|/lexicon"}
SPOILING = r"^DELETE|^PATCH.*/documents/|/(split|join|withdraw|send-back)$"
"""These go to spare projects, so that the others keep their sentences."""
ODD = (None, True, -1, 0, 1, 2**31, 2**70, 1.5, "", "\0", "n1", "-", [], [[]], [0, 0], [99], {}, {"a": None})

_random = random.Random(0)


@cache
def _projects() -> list[dict[str, Any]]:
    return json.loads(Path(os.environ[FOLDER], "projects.json").read_text())


def damaged(value: Any) -> Any:
    """With one part, at any depth, replaced by something odd."""
    if not (isinstance(value, dict | list) and value) or _random.random() < 0.1:
        return deepcopy(_random.choice(ODD))
    key = _random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = damaged(value[key])
    return value


@schemathesis.hook
def before_call(context: Any, case: Any, kwargs: Any) -> None:
    route = f"{case.method} {case.path}"
    kinds = [kind for kind, paths in KINDS.items() if re.search(paths, route)] or list(KINDS)
    is_spare = bool(re.search(SPOILING, route))
    project = _random.choice(
        [one for one in _projects() if one["kind"] in kinds and one["spare"] == is_spare]
    )
    for name in case.path_parameters or ():
        if name in project["ids"] and (name == "project_id" or _random.random() < 0.9):
            case.path_parameters[name] = _random.choice(project["ids"][name])
    for part in (case.query, case.body):
        for name in sorted(part.keys() & project["fields"].keys()) if isinstance(part, dict) else ():
            if (chance := _random.random()) < 0.8:
                real = deepcopy(project["fields"][name])
                part[name] = damaged(real) if chance < 0.4 and isinstance(real, dict) else real
    if isinstance(case.body, dict) and isinstance(case.body.get("id"), str) and _random.random() < 0.8:
        case.body["id"] = _random.randbytes(8).hex()


@schemathesis.hook
def after_call(context: Any, case: Any, response: Any) -> None:
    with Path(os.environ[FOLDER], "answers").open("a") as file:
        print(response.status_code, case.operation.label, file=file)


def prepare(site: Any) -> list[dict[str, Any]]:
    from tests.support import PASSWORD, sites
    from tests.support.furnishing import analysis, fields, furnish

    from treegloss.server.app import create_app

    app = create_app(site)

    @cache
    def client(name: str) -> Any:
        made = app.test_client()
        made.environ_base["HTTP_X_CSRFTOKEN"] = made.get("/api/session").json["csrf"]
        made.post("/api/session", json={"name": name, "password": PASSWORD})
        return made

    def project(kind: str, spare: bool) -> dict[str, Any]:
        ids, given = furnish(site, client, kind, f"word{spare:d}"), analysis(kind, f"word{spare:d}").to_json()
        ids |= {"name": ["people", "days", "sentences", "pace", "doubts"], "part": ["tags"], "number": [0]}
        real = fields(ids) | dict.fromkeys(("analysis", "tree", "sentence"), given)
        real |= {"draft": {"tree" if kind == "trees" else "sentence": given}, "base": None, "node": 1}
        real |= {
            "format": "jsonl" if kind == "trees" else "gloss-jsonl",
            "purpose": "seed",
            "selection": "all",
        }
        real |= {"participants": ["ann"], "role": "annotator", "form": "blam", "ref": "n1", "disputes": [0]}
        return {"kind": kind, "spare": spare, "ids": ids, "fields": real}

    sites.add_users(site)
    return [*map(partial(project, spare=False), KINDS), *map(partial(project, spare=True), KINDS)]


def main() -> None:
    from tests.support import programs
    from tests.support.server import Server

    from treegloss.server.accounts import accounts, api_tokens

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--examples", type=int, default=10, help="Random requests for each operation")
    parser.add_argument("--phases", default="coverage,fuzzing")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--paths", default="^/", help="A regular expression")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(programs.PostgreSQL()).create() if options.postgresql else ""
        server = Server(folder, database_url=url, requests_a_minute=10**6, workers=1)
        (folder / "projects.json").write_text(json.dumps(prepare(server.site)))
        token = api_tokens.create(server.site.db, accounts.named(server.site.db, "meg"), "Fuzzing")[1]
        stack.callback(server.start().stop)
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {token}", "--checks", "not_a_server_error"),
            *("--phases", options.phases, "--max-examples", options.examples, "--seed", options.seed),
            *(
                "--include-path-regex",
                options.paths,
                "--exclude-path",
                "/api/me/sign-ins",
            ),  # It ends the token.
            *("--suppress-health-check", "all", "--warnings", "off", "--no-shrink", "--continue-on-failure"),
        ]
        settings = {
            FOLDER: str(folder),
            "SCHEMATHESIS_HOOKS": "benchmarks.server.fuzz",
            "NO_PROXY": "127.0.0.1",
        }
        settings["PYTHONPATH"] = str(Path(__file__).parents[2])
        code = subprocess.run([*map(str, command)], cwd=folder, env=os.environ | settings).returncode
        answers = [line.split(" ", 1) for line in (folder / "answers").read_text().splitlines()]
        lines = (json.loads(line) for line in server.log.read_text().splitlines() if '"traceback"' in line)
        faults = {line["traceback"][-900:]: line["message"] for line in lines}
    for traceback, message in faults.items():
        print(f"\n{message}\n{traceback}")
    served, asked = {route for status, route in answers if status < "300"}, {route for _, route in answers}
    print(f"{len(answers):,} requests: {dict(sorted(Counter(status for status, _ in answers).items()))}")
    print(f"{len(served)} of {len(asked)} operations succeeded at least once. {len(faults)} tracebacks.")
    sys.exit(code or bool(faults))


if __name__ == "__main__":
    main()

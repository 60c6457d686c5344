"""The OpenAPI document, and the example in docs/api.md."""

import json
import re

from tests.support import manual, seed_trees

from treegloss.server.accounts import accounts, api_tokens


def test_every_operation_says_who_may_call_it_and_how_it_fails(app):
    spec = app.test_client().get("/openapi.json").json
    for reference in set(re.findall(r'"\$ref": "#/components/([^"]*)"', json.dumps(spec))):
        kind, name = reference.split("/")
        assert name in spec["components"][kind], reference
    for path, operations in spec["paths"].items():
        for method, operation in operations.items() if path.startswith("/api/") else ():
            assert operation["summary"] and {"401", "403", "422"} <= operation["responses"].keys()
            token, cookie = operation["security"]
            assert {*token, *cookie} <= spec["components"]["securitySchemes"].keys()
            assert ("csrf" in cookie) == (method != "get") and "csrf" not in token
    assert spec["paths"]["/api/projects/{project_id}/members"]["get"]["x-permission"] == "MANAGE"


def test_the_example_runs(server, tmp_path, monkeypatch, capsys):
    server.make_project(seed=seed_trees(3), sentences=["a b", "c d"], name="Fables", order="sequential")
    token = api_tokens.create(server.site.db, accounts.named(server.site.db, "meg"), "example")[1]
    for name, value in {"SERVER": server.url, "TOKEN": token, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    manual.run_python("docs/api.md")
    printed = capsys.readouterr().out
    assert f"{server.url}/join/" in printed and "0 of 2 accepted" in printed
    assert len((tmp_path / "fables.jsonl").read_text().splitlines()) == 3

"""A project is closed to the manager of another, and what its people write stays text."""

import csv
import io
import re
from functools import cache

import pytest
from sqlalchemy import select
from tests.support import action, crawling, studies, teams
from tests.support.furnishing import analysis, fields, furnish

from treegloss.errors import UserError
from treegloss.evaluation.reports import plots
from treegloss.server.accounts import accounts
from treegloss.server.platform import permissions
from treegloss.server.platform.database import walk
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.transfer.archive import packing, unpacking

SECRET = "zyzzyva"
MARKUP = f"@\"'><{SECRET}>"
SHOWN = r"^(?!/api/)|\.csv$|/log|/data/|/plots/doubts"
"""Pages, tables, and the plot that has names."""


def rows(site, project):
    with site.db.read() as session:
        return {
            table.name: session.execute(select(table).where(walk.rows_of(table, [project]))).all()
            for table in walk.tables()
        }


def taken(spec, rule, method):
    """The names in a route's query, and those in its body. Pages do not say."""
    path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule)
    operation = spec["paths"].get(path, {}).get(method.lower(), {})
    sent = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    body = spec["components"]["schemas"].get(sent.get("$ref", "").rpartition("/")[2], sent)
    query = {one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"}
    return query, set(body.get("properties", ()))


def intrude(app, site, intruder, kind, own, theirs):
    """Yields the answers to requests that are right but for one id, in the path, the query or the body."""
    foreign, spec, given = fields(theirs), intruder.get("/openapi.json").json, analysis(kind, "own").to_json()
    needed = ("first", "second", "revision", "uploads", "users")
    usual = studies.plan(site, own["project_id"][0], pool=own["document_id"][:1], seed_size=1, batch=1)
    usual |= {name: fields(own)[name] for name in needed} | {"analysis": given, "draft": {"tree": given}}
    usual |= {"base": None, "text": "x", "q": "blam", "data": {}, "purpose": "seed", "format": "jsonl"}
    values = {name: [*own[name][:1], *theirs[name][: None if name == "job_id" else 1]] for name in own}
    for rule, method, arguments, path in crawling.routes(app, values):
        strange = [name for name, id in arguments.items() if name != "user_id" and id in theirs.get(name, ())]
        if len(strange) > 1 or not (
            strange or "project_id" in arguments or rule.endpoint == "discussion_api.mark"
        ):
            continue
        if kind == "glosses" and not re.search(
            "/glosses/|/lexicon", path
        ):  # The others are the same for both.
            continue
        query, body = taken(spec, rule, method)
        changes = [{name: foreign[name]} for name in sorted((query | body) & foreign.keys())]
        for change in [{}] if strange else changes:
            sent = action(**usual) | change
            where = {"query_string": query, "json": body}
            parts = {
                part: {name: sent[name] for name in names & sent.keys()} for part, names in where.items()
            }
            answer = intruder.open(path, method=method, buffered=True, **parts)
            if (
                strange and path.startswith("/api/") and rule.endpoint != "trees_api.latex"
            ):  # It reads no item.
                assert answer.status_code >= 400, (method, path)
            yield (method, path, change), answer
        if method == "GET" and not strange and not path.startswith("/api/"):
            yield (method, path), intruder.get(path, query_string=foreign, buffered=True)


def check_isolation(app, site, client, kind, theirs):
    """The manager of another project learns nothing, and changes nothing."""
    (project,), own, intruder = theirs["project_id"], furnish(site, client, kind, "own"), client("out")
    teams.give_role(site, own["project_id"][0], "out", "manager")
    before, exports = rows(site, project), []
    for request, answer in intrude(app, site, intruder, kind, own, theirs):
        assert answer.status_code < 500 and SECRET.encode() not in answer.data, request
        if request[0] == "POST" and request[1].endswith("/exports") and answer.status_code == 200:
            exports.append(answer.json["url"])
    site.jobs.drain(("quick",))
    assert exports or kind == "glosses"
    assert not any(SECRET.encode() in intruder.get(f"{url}/file").data for url in exports)
    assert rows(site, project) == before


def check_markup(app, site, client, ids):
    """No page has it unescaped, and no cell of a table is a formula."""
    with site.db.write() as session:
        session.merge(accounts.named(site.db, "ann")).name = MARKUP
    client("admin").post("/api/me/tokens", json={"name": MARKUP})
    values = ids | {
        "item_id": ids["item_id"][:3:2],
        "document_id": ids["document_id"][1:2],
        "name": ["documents", "people", "doubts"],
    }
    query = dict.fromkeys(("q", "text", "form", "label", "old", "new", "next", "purpose"), MARKUP)
    answers = crawling.read(app, client("admin"), values, query | {"format": "csv", "names": "true"}, SHOWN)
    pages = {
        path: one.text for path, one in answers.items() if one.mimetype in ("text/html", "image/svg+xml")
    }
    pages["/inbox"] = client("meg").get("/inbox").text
    assert [path for path, page in pages.items() if f"<{SECRET}" in page] == []
    assert sum(f"&lt;{SECRET}" in page for page in pages.values()) > 40
    tables = (csv.reader(io.StringIO(one.text)) for one in answers.values() if one.mimetype == "text/csv")
    starts = {cell[0] for table in tables for row in table for cell in row if MARKUP in cell}
    assert "'" in starts and "@" not in starts


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_a_project_is_closed_to_others_and_its_text_stays_text(app, site, client, kind):
    client = cache(client)
    ids = furnish(site, client, kind, MARKUP)
    check_isolation(app, site, client, kind, ids)
    check_markup(app, site, client, ids)


def test_a_stored_plot_keeps_only_its_shapes():
    drawn = plots.lines([plots.Series(MARKUP, [1, 2], [3, 4], "both")], "x", "y")
    assert plots.inert(drawn) == plots.inert(drawn.replace("<g", '<g onload="x()"', 1)) == drawn
    assert plots.inert(drawn.replace("</svg>", "<foreignObject/></svg>")) == plots.inert("<form>") == ""


def test_a_new_encoder_takes_an_administrator(site, access, make_project, tmp_path):
    project, other, name = make_project(), make_project(), str(tmp_path / "encoder")
    with pytest.raises(UserError, match="Only an administrator"):
        projects.configure(access("meg", project), {"encoder": name})
    projects.configure(access("admin", other), {"encoder": name})
    projects.configure(access("meg", project), {"encoder": name})
    packing.write(access("meg", project), archive := io.BytesIO())
    for one in (project, other):
        projects.configure(access("meg", one), {"encoder": ""})
    arrived = unpacking.load(site.db, site.cache, archive, "archive.zip", unpacking.Choices(name="Copy"))
    assert name in arrived["warnings"][-1]
    assert permissions.enter(site.db, OPERATOR, arrived["project"]).project.settings["encoder"] == ""

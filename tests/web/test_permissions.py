"""Every route against every kind of user."""

import pytest
from tests.support.sites import ROLES as MEMBERS

from treegloss.services.permissions import ROLES, Permission
from treegloss.web import guard

PUBLIC_ROUTES = {
    "static",
    "openapi.spec",
    "health.check",
    "session.current",
    "session.sign_in",
    "auth.sign_in",
    "auth.enter",
    "auth.welcome",
}
OPEN_TO_ANY_ACCOUNT = {"projects.index", "auth.password", "auth.sign_out"}


def routes(app, project_id):
    """Other ids name nothing, so that no request that is let through changes anything."""
    urls = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        values = dict.fromkeys(rule.arguments, 987654) | {"project_id": project_id}
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            url = urls.build(rule.endpoint, {name: values[name] for name in rule.arguments}, method)
            yield rule, method, url, guard.needs(app, rule.endpoint)


def test_the_table_of_roles():
    assert {role: {p.name for p in granted} for role, granted in ROLES.items()} == {
        "annotator": {"VIEW", "ANNOTATE"},
        "researcher": {"VIEW", "EXPORT"},
        "manager": {"VIEW", "ANNOTATE", "EXPORT", "MANAGE"},
    }


def test_only_the_listed_routes_need_no_permission(app):
    needs = {endpoint: guard.needs(app, endpoint) for endpoint in app.view_functions}
    assert {endpoint for endpoint in needs if needs[endpoint] == guard.PUBLIC} == PUBLIC_ROUTES
    others = {endpoint for endpoint in needs if not isinstance(needs[endpoint], Permission)}
    assert others == PUBLIC_ROUTES | OPEN_TO_ANY_ACCOUNT
    for rule in app.url_map.iter_rules():
        in_project = needs[rule.endpoint] in set(Permission) - {Permission.ADMINISTER}
        assert in_project == ("project_id" in rule.arguments), rule


def test_a_route_that_declares_nothing_is_denied(app, client):
    app.add_url_rule("/forgotten", "forgotten", lambda: "secret")
    assert client("admin").get("/forgotten").status_code == 403


def test_signed_out_visitors_reach_only_public_routes(app, client, make_project):
    visitor = client()
    for _, method, url, needed in routes(app, make_project()):
        if needed != guard.PUBLIC:
            response = visitor.open(url, method=method)
            if url.startswith("/api/"):
                assert (response.status_code, response.json["code"]) == (401, "signed_out"), url
            else:
                assert response.status_code == 302 and response.location.startswith("/sign-in"), url


@pytest.mark.parametrize("name", ["admin", "ann", "res", "meg", "out"])
def test_every_route_follows_the_table(app, client, make_project, make_glossing, name):
    granted = set(Permission) if name == "admin" else ROLES.get(MEMBERS.get(name), set())
    user = client(name)
    for rule, method, url, needed in (*routes(app, make_project()), *routes(app, make_glossing())):
        if isinstance(needed, Permission):
            response = user.open(url, method=method, json={})
            if needed in granted:
                assert response.status_code in (200, 302, 400, 404, 422), (method, url)
                assert b"not a member" not in response.data
            elif name == "out" and "project_id" in rule.arguments:
                assert response.status_code == 404 and b"not a member" in response.data, (method, url)
            else:
                assert response.status_code == 403, (method, url)


def test_every_write_needs_the_csrf_token(app, client, make_project):
    admin = client("admin")
    for _, method, url, _ in routes(app, make_project()):
        if method != "GET":
            response = admin.open(url, method=method, json={}, environ_overrides={"HTTP_X_CSRFTOKEN": "old"})
            assert response.status_code == 400 and b"out of date" in response.data, url


def test_a_sentence_is_reached_only_through_its_project(app, make_project, editor):
    theirs, mine = make_project(sentences=["a secret ."]), make_project(sentences=["b ."])
    item = editor("ann", theirs).next()
    bob = editor("bob", mine)
    bob.get(f"/items/{item['id']}", 404)
    bob.get(f"/items/{item['id']}/revisions", 404)
    bob.accept(item, status=404)
    bob.draft(item, {}, 404)
    bob.act("skip", item, 404)
    bob.act("comments", item, 404, text="x")
    event = {"id": "e", "type": "open", "time": 1, "item": item["id"]}
    assert bob.call("POST", "/events", {"events": [event]})["stored"] == 0

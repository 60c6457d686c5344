"""Every route against every kind of user."""

import re
from html import unescape
from itertools import cycle

from tests.support import teams

from treegloss.server.accounts import accounts, api_tokens
from treegloss.server.platform.permissions import ROLES, Permission
from treegloss.server.platform.web import guard

PUBLIC_ROUTES = {
    "static",
    "openapi.spec",
    "platform_api.check_health",
    "accounts_api.show_session",
    "accounts_api.sign_in",
    "accounts.sign_in",
    "accounts.enter",
    "accounts.welcome",
    "projects.join",
    "accounts_api.use_link",
    "projects_api.join",
}
OPEN_TO_ANY_ACCOUNT = {
    *("activity.list_projects", "projects.undelete", "projects_api.list_projects", "projects_api.undelete"),
    *(
        "accounts.password",
        "accounts.sign_out",
        "accounts.tokens",
        "accounts.revoke_token",
        "accounts.end_sign_ins",
    ),
    *("accounts_api.my_account", "accounts_api.change_password", "accounts_api.end_my_sign_ins"),
    *("accounts_api.list_tokens", "accounts_api.create_token", "accounts_api.revoke_token"),
    *(
        "discussion.show_inbox",
        "discussion.follow",
        "discussion_api.notices",
        "discussion_api.unread",
        "discussion_api.mark",
    ),
}
POSTED_BY_VIEWERS = {
    *(
        "workspace_api.log_events",
        "workspace_api.next_hit",
        "studies.act_as_participant",
        "studies_api.answer",
        "studies_api.leave",
    ),
    *(
        "glosses_api.analyse",
        "glosses_api.write_example",
        "trees_api.analyse",
        "trees_api.nbest",
        "trees_api.pick",
    ),
    "trees_api.find_dash_tags",
    "trees_api.find_empties",
    *("trees_api.fragments", "trees_api.find_precedents", "trees_api.parse_text", "trees_api.latex"),
}
"""They only ask the model or the search, or concern the caller's own log or part in a study."""


def routes(app, project_id):
    """Other ids name nothing, so that no request that is let through changes anything."""
    urls = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        values = dict.fromkeys(rule.arguments, 987654) | {"project_id": project_id}
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            url = urls.build(rule.endpoint, {name: values[name] for name in rule.arguments}, method)
            yield rule, method, url, guard.needs(app, rule.endpoint)


def test_the_manual_has_the_table_of_roles(pytestconfig):
    manual = (pytestconfig.rootpath / "docs/administration.md").read_text()
    rows = re.findall(r"^\| (?:permission|`[A-Z]+`) \|.*", manual, re.M)
    (_, _, *roles), *rows = ([cell.strip(" `") for cell in row.strip("|").split("|")] for row in rows)
    told = {role: {Permission[row[0]] for row in rows if row[n]} for n, role in enumerate(roles, 2)}
    assert told == ROLES | {"administrator": set(Permission)}


def test_whoever_may_only_look_can_change_nothing(app):
    posted = (rule.endpoint for rule in app.url_map.iter_rules() if rule.methods - {"GET", "HEAD", "OPTIONS"})
    assert {
        endpoint for endpoint in posted if guard.needs(app, endpoint) == Permission.VIEW
    } == POSTED_BY_VIEWERS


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


def test_every_route_follows_the_table(app, site, client, make_project, make_glossing):
    """The guard comes before a route asks for its kind of project, so one kind a role tests every route."""
    ways = cycle([(make_project(), False), (make_glossing(), True)])
    for role, (project, by_token) in zip((*ROLES, "administrator", "outsider"), ways, strict=False):
        name = {"outsider": "out", "administrator": "admin"}.get(role, "ann")
        granted = set(Permission) if name == "admin" else ROLES.get(role, set())
        token = api_tokens.create(site.db, accounts.named(site.db, name), role)[1]
        user, headers = client(name), {"Authorization": f"Bearer {token}"} if by_token else {}
        if role in ROLES:
            teams.give_role(site, project, name, role)
        for rule, method, url, needed in routes(app, project):
            if not isinstance(needed, Permission):
                continue
            response = user.open(url, method=method, json={}, headers=headers)
            if needed in granted and response.status_code == 403:  # Somebody else's data can need more.
                assert any(p.value in unescape(response.text) for p in set(Permission) - granted), (
                    role,
                    url,
                )
            elif needed in granted:
                assert response.status_code in (200, 202, 204, 302, 400, 404, 422), (role, method, url)
                assert b"not a member" not in response.data
                assert "sign-in" not in (response.location or "")
            elif name == "out" and "project_id" in rule.arguments:
                assert response.status_code == 404 and b"not a member" in response.data, (method, url)
            else:
                assert response.status_code == 403, (role, method, url)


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
    bob.get(f"/items/{item['id']}/history", 404)
    bob.get(f"/items/{item['id']}/comments", 404)
    bob.accept(item, status=404)
    bob.draft(item, {}, 404)
    bob.act("skip", item, 404)
    bob.act("comments", item, 404, text="x")
    event = {"id": "e", "type": "open", "time": 1, "item": item["id"]}
    assert bob.call("POST", "/events", {"events": [event]})["stored"] == 0

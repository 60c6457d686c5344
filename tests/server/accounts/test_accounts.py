"""Invitations, password links, API tokens and ending sign-ins."""

import re
from html import unescape

import pytest
from sqlalchemy import select, update
from tests.support import PASSWORD, teams
from tests.support.editor import Editor

from treegloss.server.accounts.tables import ApiToken
from treegloss.server.platform.database.columns import now
from treegloss.server.projects.tables import Invitation

CHOSEN = {"password": "a new password", "again": "a new password"}


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def meg(editor, project):
    return editor("meg", project)


def who(client):
    return (client.get("/api/session").json.get("user") or {}).get("name")


def roles(manager):
    return {member["name"]: member["role"] for member in manager.get("/members")["members"]}


def invite(manager, **fields):
    return manager.call("POST", "/invitations", {"role": "annotator", **fields})


def secret(response):
    return unescape(re.search(r'id="secret"[^>]* value="([^"]*)"', response.text)[1])


def with_token(app, token):
    script = app.test_client()
    script.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return script


def test_a_new_person_joins_with_a_name_and_password_of_their_own(site, client, meg, project):
    form = {"role": "adjudicator", "note": "<b>", "places": "1", "days": "3"}
    link = secret(meg.client.post(f"/projects/{project}/members/invitations", data=form))
    visitor = client()
    assert "as an adjudicator" in visitor.get(link).text
    assert "already an account" in visitor.post(link, data={"name": "ANN", **CHOSEN}).text
    assert "at least 8" in visitor.post(link, data={"name": "new", "password": "a", "again": "a"}).text
    assert visitor.post(link, data={"name": "new", **CHOSEN}).location == f"/projects/{project}"
    assert (who(visitor), roles(meg)["new"]) == ("new", "adjudicator")
    assert not visitor.get("/api/me").json["is_admin"]
    assert client().post(link, data={"name": "late", **CHOSEN}).status_code == 404
    with site.db.read() as session:
        assert link.rpartition("/")[2] not in session.scalar(select(Invitation.token_hash))


def test_accounts_join_until_the_places_are_gone_and_members_keep_their_role(client, meg):
    token = invite(meg, role="manager", places=2)["link"].rpartition("/")[2]
    assert client().post("/api/join", json={"token": token}).status_code == 422
    assert client("ann").post("/api/join", json={"token": token}).json["role"] == "annotator"
    assert client("out").post(f"/join/{token}").status_code == 302
    assert [one["places"] for one in meg.get("/invitations")["invitations"]] == [1]
    newcomer = client()
    assert newcomer.post("/api/join", json={"token": token, "name": "new", "password": PASSWORD}).json
    assert who(newcomer) == "new" and meg.get("/invitations") == {"invitations": []}
    assert [roles(meg)[name] for name in ("ann", "out", "new")] == ["annotator", "manager", "manager"]


def test_an_invitation_ends_by_revoking_by_time_and_with_its_makers_rights(
    site, client, editor, meg, make_project, project
):
    revoked, expired, orphaned = (invite(meg) for _ in range(3))
    editor("meg", make_project()).call("DELETE", f"/invitations/{revoked['id']}", status=404)
    meg.call("DELETE", f"/invitations/{revoked['id']}", status=204)
    with site.db.write() as session:
        session.execute(update(Invitation).filter_by(id=expired["id"]).values(expires_at=now()))
    visitor = client()
    assert [visitor.get(one["link"]).status_code for one in (revoked, expired, orphaned)] == [404, 404, 200]
    teams.give_role(site, project, "meg", "annotator")
    assert visitor.get(orphaned["link"]).status_code == 404


def test_a_manager_replaces_a_members_forgotten_password(app, site, client, meg, project):
    old = client("ann")
    script = with_token(app, old.post("/api/me/tokens", json={"name": "x"}).json["token"])
    path = f"/projects/{project}/members/{teams.user_id(site, 'ann')}/password-link"
    link, visitor = secret(meg.client.post(path)), client()
    assert visitor.get(link.replace("welcome", "enter")).location in link and who(visitor) is None
    assert visitor.post(link, data=CHOSEN).status_code == 302
    assert (who(visitor), who(old), script.get("/api/me").status_code) == ("ann", None, 401)
    assert visitor.get(link).status_code == 404


def test_a_manager_cannot_take_over_an_account_with_other_rights(site, client, meg, make_project, project):
    def link(name, status=403):
        return meg.call("POST", f"/members/{teams.user_id(site, name)}/password-link", status=status)

    link("out", 404)
    for name in ("out", "admin"):
        meg.call("POST", "/members", {"name": name, "role": "annotator"})
    assert "has not worked here" in link("out")["message"]
    assert "is an administrator" in link("admin")["message"]
    teams.give_role(site, project, "bob", "manager")
    assert "is a manager" in link("bob")["message"]
    accomplice = client("bob").post(f"{meg.base}/members/{teams.user_id(site, 'out')}/password-link")
    assert "has not worked here" in accomplice.json["message"]

    other = make_project()
    token = link("ann", 200)["link"].rpartition("/")[2]
    teams.give_role(site, other, "meg", "researcher")
    assert "project that you do not manage" in link("ann")["message"]
    assert client().post("/api/password-link", json={"token": token, "password": PASSWORD}).status_code == 404


def test_a_token_needs_no_cookie_or_csrf_and_is_stored_as_a_hash(app, site, client, project):
    browser = client("meg")
    token = secret(browser.post("/tokens", data={"name": "Nightly"}))
    assert token not in browser.get("/tokens").text + browser.get("/api/me/tokens").text
    with site.db.read() as session:
        assert token[-20:] not in session.scalar(select(ApiToken.token_hash))
    script = with_token(app, token)
    assert Editor(script, project).call("PATCH", "", {"description": "New"})["description"] == "New"
    assert script.get("/tokens").location.startswith("/sign-in")
    (listed,) = browser.get("/api/me/tokens").json["tokens"]
    assert listed["used_at"]
    assert client("admin").delete(f"/api/me/tokens/{listed['id']}").status_code == 404
    browser.post(f"/tokens/{listed['id']}/revoke")
    assert "revoked" in script.get("/api/me").json["message"]


def test_a_wrong_token_does_not_lift_the_csrf_check_from_a_cookie(client):
    browser = client("ann")
    for header in ("Bearer wrong", "Bearer"):
        for path in ("/api/me/tokens", "/api/session"):
            assert (
                browser.post(path, json={"name": "x"}, headers={"Authorization": header}).status_code == 401
            )
    stale = {"Authorization": "Bearer wrong"}
    assert (
        browser.post("/tokens", headers=stale, environ_overrides={"HTTP_X_CSRFTOKEN": ""}).status_code == 400
    )
    assert browser.get("/api/me", auth=("of the", "proxy")).json["name"] == "ann"


@pytest.mark.parametrize("how", ["own", "administrator", "deactivation", "password"])
def test_ending_sign_ins(app, site, client, how):
    here, there, ann = client("ann"), client("ann"), teams.user_id(site, "ann")
    script = with_token(app, here.post("/api/me/tokens", json={"name": "x"}).json["token"])
    if how == "own":
        here.post("/end-sign-ins")
    elif how == "password":
        assert here.put("/api/me/password", json={"old": "wrong", "new": PASSWORD}).status_code == 422
        here.put("/api/me/password", json={"old": PASSWORD, "new": PASSWORD})
    elif how == "administrator":
        client("admin").post(f"/accounts/{ann}", data={"action": "sign-out"})
    else:
        for is_active in (False, True):
            client("admin").patch(f"/api/accounts/{ann}", json={"is_active": is_active})
    assert (who(there), script.get("/api/me").status_code) == (None, 401)
    assert who(here) == ("ann" if how in ("own", "password") else None)
    assert who(client("ann")) == "ann"


def test_an_administrator_sets_up_an_account_and_a_project_through_the_api(client):
    admin = client("admin")
    account = admin.post("/api/accounts", json={"name": "new"}).json
    assert account in admin.get("/api/accounts").json["accounts"] and "password_hash" not in account
    token = admin.post(f"/api/accounts/{account['id']}/password-link").json["link"].rpartition("/")[2]
    new = client()
    assert new.post("/api/password-link", json={"token": token, "password": PASSWORD}).json == account

    wanted = {"name": "Fables", "settings": {"order": "random", "encoder": ""}}
    manager = Editor(admin, admin.post("/api/projects", json=wanted).json["id"])
    for wrong in (
        {"order": "upward"},
        {"order": []},
        {"encoder": None},
        {"head_rules": "x"},
        {"colour": "red"},
    ):
        manager.call("PATCH", "", {"settings": wrong}, 422)
    rules = {"name": "np.rules", "text": "NP right N"}
    manager.call("PATCH", "", {"settings": {"head_rules": rules}})
    manager.call("POST", "/members", {"name": "NEW", "role": "researcher"})
    (mine,) = new.get("/api/projects").json["projects"]
    assert (mine["settings"]["order"], mine["settings"]["head_rules"]) == ("random", rules)
    assert "EXPORT" in mine["permissions"] and "ANNOTATE" not in mine["permissions"]
    manager.call("DELETE", f"/members/{account['id']}")
    assert new.get("/api/projects").json["projects"] == []

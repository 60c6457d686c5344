import re
from datetime import timedelta

import pytest
from sqlalchemy import update
from tests.support import PASSWORD

from treegloss.errors import UserError
from treegloss.server.accounts import accounts
from treegloss.server.accounts.tables import SignInAttempt, SignInLink
from treegloss.server.app import create_app
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.site import Site


def attempt(client, name="ann", password=PASSWORD, address="127.0.0.1"):
    body = {"name": name, "password": password}
    return client.post("/api/session", json=body, environ_overrides={"REMOTE_ADDR": address})


def who(client):
    return (client.get("/api/session").json["user"] or {}).get("name")


def test_names_match_whatever_their_case_and_passwords_are_hashed(site, client):
    assert attempt(client(), " ANN ").json["user"]["name"] == "ann"
    assert accounts.named(site.db, "ann").password_hash.startswith("$argon2id$")
    with pytest.raises(UserError, match="already an account named “ann”"):
        accounts.create(site.db, OPERATOR, "Ann", PASSWORD)


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(client):
    answers = [attempt(client(), "nobody"), attempt(client(), password="wrong")]
    assert [answer.status_code for answer in answers] == [401, 401]
    assert answers[0].json == answers[1].json


def test_failed_attempts_are_limited_for_a_while_without_locking_out_other_places(site, client):
    visitor = client()
    assert {attempt(visitor, password="wrong").status_code for _ in range(10)} == {401}
    assert attempt(visitor).status_code == 429
    assert attempt(visitor, "bob").status_code == 200
    assert attempt(visitor, address="127.0.0.2").status_code == 200
    with site.db.write() as session:
        session.execute(update(SignInAttempt).values(created_at=now() - timedelta(minutes=11)))
    assert attempt(visitor).status_code == 200


@pytest.mark.parametrize(
    "wanted", ["//example.org", "https://example.org", "/\\example.org", "/\t/example.org"]
)
def test_sign_in_leads_only_to_our_own_pages(client, wanted):
    form = {"name": "ann", "password": PASSWORD}
    assert client().post("/sign-in", query_string={"next": wanted}, data=form).location == "/"


def test_sign_in_returns_to_the_page_that_was_asked_for(client):
    visitor = client()
    form_url = visitor.get("/projects/1/sentences?status=open").location
    answer = visitor.post(form_url, data={"name": "ann", "password": PASSWORD})
    assert answer.location == "/projects/1/sentences?status=open"


def test_an_editor_recovers_from_an_expired_sign_in(app, make_project, editor):
    ann = editor("ann", make_project(sentences=["a b"]))
    item = ann.next()
    ann.client.delete_cookie(app.config["SESSION_COOKIE_NAME"])
    assert ann.draft(item, {"work": 1}, 401)["code"] == "signed_out"
    assert attempt(ann.client).json["code"] == "csrf"
    ann.client.environ_base["HTTP_X_CSRFTOKEN"] = ann.client.get("/api/session").json["csrf"]
    assert attempt(ann.client).status_code == 200
    assert ann.draft(item, {"work": 1}) == {"serial": 1}


def test_work_is_not_saved_under_whoever_signed_in_meanwhile(site, make_project, editor):
    bob = editor("bob", make_project(sentences=["a b"]))
    bob.client.environ_base["HTTP_X_USER_ID"] = str(accounts.named(site.db, "ann").id)
    assert "signed in as bob" in bob.call("POST", "/next", {}, 401)["message"]


def test_changing_a_password_signs_the_other_browsers_out(client):
    here, there = client("ann"), client("ann")
    form = {"old": "wrong", "password": "a new password", "again": "a new password"}
    assert b"current password is wrong" in here.post("/password", data=form).data
    assert b"passwords differ" in here.post("/password", data=form | {"old": PASSWORD, "again": "x"}).data
    assert here.post("/password", data=form | {"old": PASSWORD}).status_code == 302
    assert (who(here), who(there)) == ("ann", None)
    assert attempt(client(), password="a new password").status_code == 200


def test_deactivating_ends_sign_ins_and_spares_the_last_administrator(site, client):
    ann = client("ann")
    accounts.change(site.db, OPERATOR, accounts.named(site.db, "ann").id, active=False)
    assert who(ann) is None
    assert "deactivated" in attempt(client()).json["message"]
    with pytest.raises(UserError, match="only administrator"):
        accounts.change(site.db, OPERATOR, accounts.named(site.db, "admin").id, admin=False)
    assert accounts.named(site.db, "admin").is_admin


def test_a_link_works_once_and_expires(site, client):
    ann = accounts.named(site.db, "ann").id
    first, second, token = client(), client(), accounts.make_link(site.db, OPERATOR, ann)
    assert first.get(f"/enter/{token}").status_code == 302
    assert second.get(f"/enter/{token}").status_code == 404
    assert (who(first), who(second)) == ("ann", None)
    token = accounts.make_link(site.db, OPERATOR, ann)
    with site.db.write() as session:
        session.execute(update(SignInLink).values(expires_at=now()))
    assert second.get(f"/welcome/{token}").status_code == 404


def test_a_set_up_link_is_void_once_there_is_an_administrator(tmp_path):
    site = Site.open(tmp_path / "fresh")
    token = accounts.make_link(site.db, OPERATOR, None)
    assert accounts.link_owner(site.db, token) is None
    accounts.create(site.db, OPERATOR, "first", PASSWORD, admin=True)
    with pytest.raises(UserError, match="used or has expired"):
        accounts.use_link(site.db, token, "second", PASSWORD)


def test_headers_and_cookie(app):
    response = app.test_client().get("/sign-in")
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy
    assert re.search("HttpOnly.*SameSite=Lax", response.headers["Set-Cookie"])
    assert response.headers["Cache-Control"] == "no-store"


def test_behind_a_proxy_cookies_are_secure_and_links_keep_its_prefix(site):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/trees"}
    visitor = create_app(Site(site.folder, behind_proxy=True)).test_client()
    assert visitor.get("/accounts", headers=headers).location == "/trees/sign-in?next=/trees/accounts"
    assert "Secure" in visitor.get("/sign-in", headers=headers).headers["Set-Cookie"]


def test_the_api_is_described(app):
    paths = app.test_client().get("/openapi.json").json["paths"]
    ours = {re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule) for rule in app.url_map.iter_rules()}
    assert set(paths) == {path for path in ours if path.startswith("/api/")} | {"/healthz"}
    assert "requestBody" in paths["/api/projects/{project_id}/items/{item_id}/accept"]["post"]

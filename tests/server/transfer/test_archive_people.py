"""Who gets the roles and the work in an archive."""

import io
import json
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select
from tests.support import downloads

from treegloss.server.accounts import accounts
from treegloss.server.corpus.tables import Revision
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Blob, User
from treegloss.server.projects import members, projects
from treegloss.server.transfer import uploads

ARCHIVE = Path(__file__).parents[2] / "releases/version-1.treegloss.zip"
"""Written by release 0.2.1. Its people are namesakes of the site's accounts; ann and bob have annotated."""


@pytest.fixture
def send(client):
    admin = client("admin")

    def send(path="", status=200, **fields):
        file = {} if "upload" in fields else {"file": (io.BytesIO(ARCHIVE.read_bytes()), "busy.zip")}
        answer = admin.post(f"/api/archives{path}", data=file | fields)
        assert answer.status_code == status, answer.text
        return answer.json

    return send


def imported(site):
    """The members' roles, and the authors."""
    site.jobs.drain(("quick",))
    access = projects.named(site.db, "Busy")
    with site.db.read() as session:
        authors = set(session.scalars(select(User.name).join(Revision)))
    return {member.user.name: member.role for member in members.listed(access)}, authors


@pytest.mark.both_databases
def test_a_namesake_gets_nothing_by_default(site, send):
    accounts.create(site.db, OPERATOR, "ANN (busy)", None)
    send()
    roles, authors = imported(site)
    assert (roles["meg (Busy)"], roles["ann (Busy 2)"]) == ("manager", "annotator")
    assert {"ann (Busy 2)", "bob (Busy)"} <= authors and authors.isdisjoint(("ann", "bob", "meg"))
    assert not any(projects.open_to(site.db, accounts.named(site.db, name)) for name in ("ann", "meg"))
    assert downloads.render(site, projects.named(site.db, "Busy"), "jsonl", "versions")[1] == 2


def test_the_people_are_shown_first_and_each_can_be_mapped(site, send, client):
    preview = send("/preview")
    meg = {"name": "meg", "role": "manager", "namesake": "meg", "new_name": "meg (Busy)"}
    assert meg in preview["people"] and not projects.open_to(site.db, accounts.named(site.db, "admin"))
    for people, cause in (
        ({"zed": "ann"}, "nobody named “zed”"),
        ({"ann": "zed"}, "no such account"),
        ({"ann": "out", "bob": "OUT"}, "ann and bob cannot both become out"),
    ):
        assert cause in send(status=422, upload=preview["upload"], people=json.dumps(people))["message"]
    assert client("meg").post("/api/archives", data={"upload": preview["upload"]}).status_code == 403
    send(upload=preview["upload"], people=json.dumps({"ann": "out", "res": ""}), match_names="true")
    roles, authors = imported(site)
    assert roles == {"out": "annotator", "bob": "annotator", "meg": "manager", "res (Busy)": "researcher"}
    assert {"out", "bob"} <= authors and "ann" not in authors
    send(status=404, upload=preview["upload"], name="Twice")


def test_an_archive_that_is_not_imported_goes_after_a_day(site, send, monkeypatch):
    upload = send("/preview")["upload"]
    for kept, left in ((uploads.KEPT, 1), (timedelta(), 0)):
        monkeypatch.setattr(uploads, "KEPT", kept)
        uploads.remove_old(site.db)
        with site.db.read() as session:
            assert session.scalar(select(func.count(Blob.id))) == left
    send(status=404, upload=upload)

"""Threads, the inbox and a sentence's history."""

import pytest
from tests.support import PASSWORD, teams
from tests.support.editor import base, phrase, suggested
from tests.support.glosses import glossed

from treegloss.server.accounts import accounts
from treegloss.server.platform.permissions import OPERATOR

WORDS = ["blim", "blam"]


@pytest.fixture
def project(make_project):
    return make_project(sentences=["blim blam", "blim blam"], order="sequential")


@pytest.fixture
def team(site, editor, project):
    teams.give_role(site, project, "res", "adjudicator")
    return [editor(name, project) for name in ("ann", "bob", "meg", "res")]


def inbox(person):
    answer = person.client.get("/api/inbox").json
    unread = [(one["kind"], one["user"], one["text"]) for one in answer["notices"] if not one["read"]]
    assert answer["unread"] == len(unread)
    return unread


def last(answer):
    return answer["comments"][-1]["id"]


def test_a_thread_is_answered_resolved_and_reopened(team):
    ann, bob, meg, judge = team
    item = ann.next()
    doubt = last(ann.act("flag", item, flagged=True, text="XP?", anchor={"tokens": [0], "text": "X"}))
    assert inbox(meg) == inbox(judge) == [("doubt", "ann", "XP?")] and inbox(ann) == inbox(bob) == []
    for _ in "twice":
        answer = bob.act("comments", item, id="same", parent=doubt, text="Yes")
    assert inbox(ann) == [("reply", "bob", "Yes")]
    resolved = judge.act("comments", item, parent=last(answer), resolved=True, text="Agreed")
    assert [(one["kind"], one["parent"]) for one in resolved["comments"]][1:] == [
        ("comment", doubt),
        ("resolved", doubt),
    ]
    assert resolved["comments"][0]["resolved"] and not resolved["flagged"]
    assert inbox(meg) == [] and inbox(bob) == [("resolved", "res", "Agreed")]
    assert ann.act("comments", item, parent=doubt, resolved=False)["flagged"]
    other = bob.next()
    bob.act("comments", other, 404, parent=doubt, text="Elsewhere")
    bob.act("comments", item, 422, parent=doubt, text=" ")


def test_a_sentence_is_flagged_until_its_last_doubt_is_resolved(team):
    ann, bob, *_ = team
    item = ann.next()
    doubts = [last(person.act("flag", item, flagged=True)) for person in (ann, bob)]
    assert [ann.act("comments", item, parent=one, resolved=True)["flagged"] for one in doubts] == [
        True,
        False,
    ]


def test_mentions_find_whole_names_of_members(site, editor, project, team):
    ann, bob, meg, _ = team
    accounts.create(site.db, OPERATOR, "Bob Two", PASSWORD)
    teams.give_role(site, project, "Bob Two", "annotator")
    item, text = ann.next(), "@bob two, ask (@MEG). Not me@bob.org, @bobby, @out or @ann"
    ann.act("comments", item, text=text)
    assert inbox(editor("Bob Two", project)) == inbox(meg) == [("mention", "ann", text)]
    assert inbox(bob) == inbox(ann) == inbox(editor("out", project)) == []
    assert "out" not in ann.get("/people")["names"]


def test_a_notice_leads_to_its_thread_and_goes_with_the_membership(site, project, team):
    ann, bob, meg, _ = team
    item = ann.next()
    ann.accept(item)
    comment = last(bob.act("comments", item, text="<b>Why?</b>"))
    assert inbox(ann) == [("comment", "bob", "<b>Why?</b>")]
    assert "<b>" not in ann.client.get("/inbox").text and "<span>1</span>" in ann.client.get("/").text
    path = f"/inbox/{ann.client.get('/api/inbox').json['notices'][0]['id']}"
    assert bob.client.get(path).status_code == 404
    assert ann.client.get(path).location.endswith(f"/{item['id']}/history#comment-{comment}")
    assert inbox(ann) == [] and ann.client.post("/api/inbox/read", json={"read": False}).json == {"unread": 1}
    meg.call("DELETE", f"/members/{teams.user_id(site, 'ann')}")
    assert ann.client.get("/api/inbox").json["total"] == 0


def test_talk_about_blind_work_reaches_an_adjudicator_at_once_and_a_colleague_at_the_end(site, project, team):
    ann, bob, _, judge = team
    teams.plan(site, project, share=100)
    item = ann.next()
    assert item["is_blind"] and item["readers"] == {"now": ["meg", "res"], "later": []}
    doubt = last(ann.act("flag", item, flagged=True, text="@bob XP?"))
    first = ann.accept(item, phrase(WORDS, "XP"), next=False)["revision"]
    assert inbox(judge) == [("doubt", "ann", "@bob XP?")]
    assert judge.next()["id"] != item["id"], "whoever has read it is not asked to annotate it"
    assert bob.next()["id"] == item["id"]
    bob.client.post("/inbox")
    assert inbox(bob) == [] and bob.get(f"/items/{item['id']}/comments")["comments"] == []
    assert bob.get(f"/items/{item['id']}/history")["revisions"] == []
    bob.get(f"/items/{item['id']}/difference?first={first}&second={first}", 404)
    bob.act("comments", item, 404, parent=doubt, text="Guessed")
    bob.act("restore", item, 404, revision=first, base=None)
    second = bob.accept(item, phrase(WORDS, "YP"), next=False)["revision"]
    assert inbox(bob) == [("mention", "ann", "@bob XP?")]
    assert "somebody else's" in bob.act("restore", item, 422, revision=first, base=second)["message"]

    judge.client.post("/inbox")
    judge.act("send-back", item, users=[teams.user_id(site, "bob")], text="See the guide")
    assert inbox(bob) == [("returned", "res", "See the guide")]
    bob.act("comments", item, parent=last(bob.open(item)), text="Where?")
    assert inbox(judge) == [("reply", "bob", "Where?")]
    assert [one["text"] for one in ann.open(item)["comments"]] == ["@bob XP?"]


def test_history_shows_each_change_and_restores_it_to_the_model(project, team):
    """Accept by mistake, reopen, correct: both revisions are kept, and either can be the model's."""
    ann, bob, *_ = team
    item = ann.next()
    accepted = ann.accept(item, phrase(WORDS, "XP"))
    bob.accept(bob.open(item), phrase(WORDS, "YP"), next=False)
    newest, oldest = ann.get(f"/items/{item['id']}/history")["revisions"]
    assert (newest["user"], newest["is_current"], oldest["can_restore"]) == ("bob", True, True)
    assert [one["description"] for one in newest["differences"]] == ["XP → YP over “blim blam”"]
    assert oldest["before"] is None and "XP" not in suggested(ann.open(accepted["item"]))

    assert ann.act("restore", item, 409, revision=oldest["id"], base=oldest["id"])["code"] == "stale"
    ann.draft(ann.open(item), {"unfinished": True})
    page = f"/projects/{project}/sentences/{item['id']}"
    for _ in "twice":
        ann.client.post(
            f"{page}/restore", data={"id": "same", "revision": oldest["id"], "base": newest["id"]}
        )
    restored, *earlier = ann.get(f"/items/{item['id']}/history")["revisions"]
    assert (restored["kind"], restored["analysis"], len(earlier)) == ("restore", oldest["analysis"], 2)
    assert "XP" in suggested(ann.open(accepted["item"])) and ann.open(item)["draft"]["stale"]
    compared = ann.client.get(f"{page}/history?first={oldest['id']}&second={restored['id']}")
    assert "0 differences" in compared.text
    ann.act("restore", accepted["item"], 404, revision=oldest["id"], base=None)


def test_a_correction_of_glosses_is_shown_against_the_file(make_glossing, editor):
    ann = editor("ann", make_glossing(glosses=[glossed("ev-ler", "house-PL")]))
    item = ann.next()
    ann.act("accept", item, base=base(item), analysis=glossed("ev-ler", "house-3PL").to_json())
    (revision,) = ann.get(f"/items/{item['id']}/history")["revisions"]
    assert revision["before"]["id"] is None and [one["second"] for one in revision["differences"]] == [
        ["w0.1"]
    ]

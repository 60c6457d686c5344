import csv
import html
import io
import re

import pytest
from tests.support import seed_trees
from tests.support.changes import Changer
from tests.support.editor import phrase
from tests.support.reviews import add_versions

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.server.accounts import accounts
from treegloss.server.adjudication import review_queue
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import revising
from treegloss.server.projects import members
from treegloss.trees.comparison.differences import compare
from treegloss.trees.tree import Tree


def tree(text):
    return from_text(f"(ROOT {text})")


HIGH = tree("(S (NP-subj (N we)) (VP-head (V saw) (NP-obj (N owls)) (PP-mod (P with) (N lamps))))")
LOW = tree("(S (NP-subj (PRO we)) (VP-head (V saw) (NP-obj (N owls) (PP-mod (P with) (N lamps)))))")
SAME = tree("(S (NP-subj (N owls)) (VP-head (V hunt)))")
JOINED = tree("(S (NP-subj (N barn-owls)) (VP-head (V hunt)))")
SPLIT = tree("(S (NP (N barn) (N owls)) (VP-head (V hunt)))")


@pytest.fixture
def reviewed(site, make_project, editor):
    """The manager's editor, and the ids of three sentences that ann and bob have finished."""
    project = make_project(seed=seed_trees(8), sentences=[" ".join(t.words) for t in (HIGH, SAME, JOINED)])
    split = SPLIT._replace(
        nodes=tuple(n._replace(function="=cmd") if n.category == "NP" else n for n in SPLIT.nodes)
    )
    ids = add_versions(site, project, ann=[HIGH, SAME, JOINED], bob=[LOW, SAME, split])
    return editor("meg", project), [{"id": id} for id in ids]


def project_of(editor):
    return int(editor.base.rpartition("/")[2])


def page(editor, path):
    response = editor.client.get(
        path if path.startswith("/projects") else editor.base.removeprefix("/api") + path
    )
    assert response.status_code == 200
    return response.text


def known(site, editor):
    with site.db.read() as session:
        return [Tree.from_json(row[2]) for row in session.execute(queries.accepted(project_of(editor)))][8:]


def take(editor, item, draft, dispute, version, status=200, **fields):
    body = {"draft": draft, "disputes": [dispute], "version": version, **fields}
    answer = editor.call("POST", f"/items/{item['id']}/versions/take", body, status)
    return answer["view"]["draft"] if status == 200 else answer


def test_the_download_page_tells_of_sentences_that_wait(reviewed):
    meg, _ = reviewed
    assert "yet to settle 3 sentences" in page(meg, "/download")


def test_sides_can_be_mixed_and_the_result_replaces_the_versions(site, reviewed):
    meg, items = reviewed
    item = meg.call("POST", "/review/next", {})["item"]
    disputes, draft = item["review"]["disputes"], item["view"]["draft"]
    assert [(d["title"], d["subject"]) for d in disputes] == [
        ("POS", "“we”"),
        ("Structure", "“owls with lamps”"),
    ]
    assert [side["text"] for side in disputes[0]["sides"]] == ["N", "PRO"]
    assert "pos" in draft["locks"]["t1"]
    assert "pos" not in draft["locks"]["t0"]
    assert meg.open(item)["draft"] is None

    draft = take(meg, item, take(meg, item, draft, 0, 1), 1, 0)
    standings = meg.call("POST", f"/items/{item['id']}/versions/compare", {"draft": draft})["standings"]
    assert [standing["follows"] for standing in standings] == [[1], [0]]
    result = Tree.from_json(draft["tree"])
    assert [d.description for d in compare(HIGH, result).differences] == ["POS of “we”: N → PRO"]

    assert len(known(site, meg)) == 6
    assert meg.accept(item, result, next="review")["item"]["id"] == items[2]["id"]
    assert [one.tokens for one in known(site, meg) if one.words == HIGH.words] == [result.tokens]
    assert meg.open(item)["revision"]["kind"] == "adjudicate"
    assert meg.get("/agreement")["overall"]["sentences"] == 3


def test_identical_versions_come_last(reviewed):
    meg, items = reviewed
    item, served = meg.call("POST", "/review/next", {})["item"], []
    while item:
        served.append(item["id"])
        item = meg.accept(item, Tree.from_json(item["review"]["versions"][0]["analysis"]), next="review")[
            "item"
        ]
    assert served == [items[n]["id"] for n in (0, 2, 1)]


def test_a_search_counts_the_versions_of_a_sentence_as_one_sentence(reviewed):
    meg, items = reviewed
    found = meg.get("/search?q=lamps")
    assert (found["hits"], found["items"], found["searched"]) == (2, [items[0]["id"]], 8 + 3)


def test_two_adjudicators_get_different_sentences(site, access, editor, reviewed):
    meg, items = reviewed
    members.set_role(access("meg", project_of(meg)), accounts.named(site.db, "out").id, "adjudicator")
    other = editor("out", project_of(meg))
    assert [one.call("POST", "/review/next", {})["item"]["id"] for one in (meg, other)] == [
        i["id"] for i in items[::2]
    ]
    assert other.accept(other.open(items[2]), JOINED, next="review")["item"]["id"] == items[1]["id"]
    assert "meg is adjudicating" in other.act("send-back", items[0], 422, text="Why?")["message"]
    assert meg.call("POST", "/review/identical", {})["accepted"] == 0
    job = other.call("POST", "/review/identical", {})
    assert other.client.get(job["url"]).json["accepted"] == job["accepted"] == 1


def test_an_annotator_sees_no_versions(editor, reviewed):
    meg, items = reviewed
    ann = editor("ann", project_of(meg))
    assert ann.open(items[0])["review"] is None
    ann.get(f"/items/{items[0]['id']}/versions", 403)
    assert len(editor("res", project_of(meg)).open(items[0])["review"]["versions"]) == 2


def test_sending_back_to_one_author(editor, reviewed):
    meg, items = reviewed
    ann, bob = (editor(name, project_of(meg)) for name in ("ann", "bob"))
    item = meg.open(items[0])
    seen = [version["id"] for version in item["review"]["versions"]]
    meg.draft(item, item["view"]["draft"])
    meg.act("send-back", item, 422, text=" ")
    fields = {
        "id": "sent-twice",
        "text": "Who has the lamps?",
        "users": [item["review"]["versions"][1]["user_id"]],
    }
    for _ in range(2):
        assert meg.act("send-back", item, next=True, **fields)["item"]["id"] == items[2]["id"]
    assert meg.get("/agreement")["overall"]["sentences"] == 3
    assert meg.accept(item, HIGH, 409, versions=seen)["code"] == "overtaken"
    take(meg, item, item["view"]["draft"], 0, 0, 409, versions=seen)
    assert ann.next() is None

    returned = bob.next()
    assert [comment["text"] for comment in returned["comments"]] == ["Who has the lamps?"]
    assert not compare(LOW, Tree.from_json(returned["analysis"])).differences
    bob.accept(returned, HIGH)
    again = meg.open(item)
    assert (again["review"]["disputes"], again["draft"]) == ([], None)
    listed = meg.get("/review")
    assert (listed["items"][0]["differences"], listed["items"][0]["is_revised"]) == (0, True)
    assert listed["counts"]["identical"] == 1 and meg.get("/agreement")["overall"]["identical"] == 100 / 3


def test_a_sentence_with_one_annotator_can_be_sent_back(make_project, editor):
    project = make_project(sentences=["owls hunt"])
    ann = editor("ann", project)
    ann.accept(item := ann.next(), SAME)
    editor("meg", project).act("send-back", item, text="Look again.")
    assert [comment["text"] for comment in ann.next()["comments"]] == ["Look again."]


def test_bad_requests_are_refused(reviewed):
    meg, items = reviewed
    draft = meg.get(f"/items/{items[0]['id']}/versions")["draft"]
    for given, dispute, version in (
        (draft, 2, 0),
        (draft, -1, 0),
        (draft, 0, 2),
        ({}, 0, 0),
        ({"tree": 1}, 0, None),
    ):
        take(meg, items[0], given, dispute, version, 422)
    other = {"tree": phrase(["quite", "different"], "X").to_json()}
    assert take(meg, items[0], other, 1, 1)["tree"]["tokens"]


def test_many_identical_versions_are_accepted_by_a_job(site, make_project, editor):
    given = [phrase([f"word{n}", "too"], "X") for n in range(review_queue.BATCH + 5)]
    project = make_project(sentences=[" ".join(one.words) for one in given])
    add_versions(site, project, ann=given, bob=[phrase(given[0].words, "Y"), *given[1:]])
    meg = editor("meg", project)
    assert meg.client.post(f"/projects/{project}/review/identical").status_code == 302
    assert "Accepting the sentences" in page(meg, "/review")
    site.jobs.drain(("quick",))
    listed = meg.get("/review")
    assert [(row["differences"], row["annotators"]) for row in listed["items"]] == [(1, ["ann", "bob"])]
    assert listed["counts"]["adjudicated"] == len(given) - 1
    assert meg.get("/progress")["model"]["size"] >= len(given)


def test_confusions_link_to_their_sentences(reviewed):
    meg, items = reviewed
    report = meg.get("/agreement")
    assert (report["overall"]["identical"], report["pairs"][0]["second"]["name"]) == (100 / 3, "bob")
    assert {"tier": "pos", "label": "N", "uses": 7, "agreed": 6, "agreement": 600 / 7} in report["labels"]
    for tier, expected in (("pos", "POS of “we”: N → PRO"), ("category", "Added NP over “owls with lamps”")):
        links = re.findall(r'href="([^"]+)" title="Show the sentences"', page(meg, f"/agreement?tier={tier}"))
        listed = page(meg, html.unescape(links[0]))
        assert expected in listed
        assert set(re.findall(r"/adjudicate/(\d+)#", listed)) == {str(items[0]["id"])}
    assert meg.get("/agreement/sentences")["total"] == 2
    assert meg.get("/agreement?annotator=1")["pairs"] == []


def test_downloads_keep_labels_as_text(reviewed):
    meg, _ = reviewed

    def rows(table):
        return list(csv.DictReader(io.StringIO(meg.get(f"/agreement.csv?table={table}").decode("utf-8-sig"))))

    assert [float(row["identical"]) for row in rows("sentences")] == [0, 100, 0]
    assert [(row["first"], row["sentences"]) for row in rows("pairs")] == [("ann", "3"), ("", "3")]
    for table, field in (("labels", "label"), ("confusions", "first")):
        (label,) = (row[field] for row in rows(table) if "cmd" in row[field])
        assert not label.startswith("=")


@pytest.mark.parametrize("few", [50, 0], ids=["at once", "by a job"])
def test_agreement_follows_a_bulk_change(site, reviewed, monkeypatch, few):
    monkeypatch.setattr(revising, "FEW", few)
    meg = Changer(site, reviewed[0].client, project_of(reviewed[0]))
    before = meg.get("/agreement")["overall"]["pos"]
    meg.apply(meg.rename("PRO", "N", "tags"))
    site.jobs.drain(turns=() if not few else ("none",))
    assert before < meg.get("/agreement")["overall"]["pos"] == 100

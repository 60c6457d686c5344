"""Going through a search's hits, counting them, saving it, and giving its hits to somebody."""

import io
import re
from html import unescape
from urllib.parse import urlencode

import openpyxl
import pytest
from sqlalchemy import select
from tests.support import downloads, teams
from tests.support.editor import phrase
from tests.support.glosses import glossed

from treegloss.formats.trees.brackets.textview import from_text
from treegloss.server.activity import erasure
from treegloss.server.corpus.search import finding
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Event
from treegloss.server.transfer.archive import packing, unpacking

BAD = {"field": "pattern", "q": "BAD"}
TREES = [
    from_text(f"(ROOT {text})")
    for text in (
        "(S (BAD (N a)) (BAD (N b)))",
        "(S (N c))",
        "(BAD (N d))",
        "(BAD (N e))",
        "(BAD (N f))",
    )
]


@pytest.fixture
def project(make_project):
    return make_project(seed=TREES)


def step(editor, followed, after=None):
    return editor.call("POST", "/hits/next", {"list": followed, "after": after})


def where(answer):
    return answer["item"] and answer["item"]["words"][0], answer["place"]["left"], answer["place"]["total"]


def give(meg, site, name, status=200, **order):
    order = {"name": f"For {name}", "user": teams.user_id(site, name), "query": BAD, **order}
    return meg.call("POST", "/hit-batches", order, status)


def test_accepting_and_skipping_lead_through_the_hits_as_they_go(project, editor, monkeypatch):
    ann = editor("ann", project)
    first = step(ann, BAD)
    nodes = first["item"]["view"]["draft"]["tree"]["nodes"]
    assert first["place"]["hits"] == [[f"n{node['id']}"] for node in nodes if node["category"] == "BAD"]
    assert where(first) == ("a", 3, 4)
    second = ann.accept(first["item"], phrase("ab", "GOOD"), next=BAD)
    assert where(second) == ("d", 2, 3)
    mended = ann.get(f"/items/{first['item']['id']}/hits?{urlencode(BAD)}")
    assert (mended["hits"], mended["left"]) == ([], 3)
    third = ann.act("skip", second["item"], next=BAD)
    assert where(third) == ("e", 1, 3) and ann.open(second["item"])["status"] == "accepted"
    assert where(step(editor("res", project), BAD, third["item"]["id"])) == ("f", 0, 3)
    assert step(ann, {"q": "a b"})["place"]["hits"] == [["t0", "t1"]]

    monkeypatch.setattr(finding, "SECONDS", -1)
    stuck = ann.accept(third["item"], phrase("e", "GOOD"), next=BAD)
    assert stuck["item"]["revision"]["id"] == stuck["revision"] and "too long" in stuck["place"]["problem"]
    monkeypatch.undo()
    assert where(ann.accept(step(ann, BAD, third["item"]["id"])["item"], next=BAD)) == (None, 0, 2)


def test_what_a_person_cannot_change_is_passed_over(site, make_project, editor):
    project = make_project(sentences=[f"{word} x" for word in "abcde"])
    ann, bob, meg = (editor(name, project) for name in ("ann", "bob", "meg"))
    teams.plan(site, project, share=100)
    for one, label in ((ann, "A"), (bob, "B")):
        one.accept(one.next(), phrase("ax", label), next=False)
    teams.plan(site, project, share=0)
    meg.call("POST", "/batches", {"name": "Own", "users": [teams.user_id(site, "meg")], "size": 1})
    assert bob.next()["words"][0] == "c"
    served = step(ann, {"q": "x"})
    assert (where(served), served["place"]["passed"]) == (("d", 1, 5), 3)
    assert bob.open(served["item"])["held_by"] == "ann"
    assert where(step(meg, {"q": "x"}))[0] == "a"


def test_a_sentence_that_was_only_looked_at_is_free_again(make_project, editor):
    project = make_project(sentences=["a x", "b x", "c x"])
    ann, bob, items = editor("ann", project), editor("bob", project), []
    for _ in range(3):
        items.append(step(ann, {"q": "x"}, items[-1]["id"] if items else None)["item"])
        if len(items) == 2:
            ann.draft(items[-1], {"tree": phrase("bx", "S").to_json()})
    assert [bob.open(item)["held_by"] for item in items] == [None, "ann", "ann"]


def test_a_batch_of_hits_tells_nothing_of_an_answer_that_is_hidden(site, make_project, editor):
    project = make_project(sentences=["a"])
    ann, bob, meg = (editor(name, project) for name in ("ann", "bob", "meg"))
    bob.accept(bob.next(), phrase("a", "BAD"), next=False)
    batch = give(meg, site, "ann")
    meg.call("POST", "/batches", {"name": "Again", "users": [teams.user_id(site, "ann")], "again": True})
    site.jobs.drain()
    assert ann.next()["analysis"] is None
    assert (batch["total"], ann.get("/hit-batches")["batches"][0]["total"]) == (1, 0)
    assert step(ann, {"batch": batch["id"]})["item"] is None


@pytest.mark.both_databases
def test_a_batch_of_hits_gives_work_and_takes_nothing_away(site, project, editor, access):
    ann, bob, meg = (editor(name, project) for name in ("ann", "bob", "meg"))
    ann.accept(step(ann, BAD)["item"], next=False)
    before = downloads.render(site, access("meg", project), "jsonl")[0]
    batch = give(meg, site, "ann", size=3)
    assert (batch["done"], batch["total"], give(meg, site, "bob")["total"]) == (0, 3, 1)
    assert "No sentence" in give(meg, site, "meg", 422)["message"]
    assert "may annotate" in give(meg, site, "res", 422)["message"]
    assert downloads.render(site, access("meg", project), "jsonl")[0] == before

    (notice,) = ann.client.get("/api/inbox").json["notices"]
    led = ann.client.get(f"/inbox/{notice['id']}", follow_redirects=True).request
    assert led.full_path == f"/projects/{project}/annotate?batch={batch['id']}"
    followed = {"batch": batch["id"]}
    assert "somebody else's" in step(bob, followed)["place"]["problem"]
    put_off = step(ann, followed)
    second = step(ann, followed, put_off["item"]["id"])
    assert (where(put_off), where(second)) == (("a", 3, 3), ("d", 3, 3)) and second["place"]["hits"]
    third = ann.accept(second["item"], phrase("d", "GOOD"), next=followed)
    again = ann.act("skip", third["item"], next=followed)
    assert (where(third), where(again)) == (("e", 2, 3), ("a", 1, 3))
    assert where(ann.accept(again["item"], next=followed)) == (None, 0, 3)
    (own,) = ann.get("/hit-batches")["batches"]
    assert (own["done"], own["skipped"]) == (3, 1)
    assert ann.client.get(f"/projects/{project}/annotate").status_code == 200
    assert "3 of 3" in meg.client.get(f"/projects/{project}/assignment").text

    meg.call("DELETE", f"/members/{teams.user_id(site, 'bob')}")
    teams.give_role(site, project, "bob", "annotator")
    meg.call("DELETE", f"/hit-batches/{batch['id']}", status=204)
    assert meg.get("/hit-batches")["batches"] == []
    assert give(meg, site, "ann")["id"] > batch["id"] + 1


def test_a_table_of_counts_leads_to_its_hits_and_its_text_stays_text(make_glossing, editor):
    seed = [glossed("ev-ler ev-ler", "1.3-PL 1.3-PL"), glossed("at-lar", "@SUM-PL"), glossed("su", "water")]
    project = make_glossing(seed=seed)
    ann, meg = editor("ann", project), editor("meg", project)
    query = urlencode({"field": "pattern", "q": "WORD < (__=stem $+ PL)", "node": "stem", "by": "gloss"})
    table = ann.get(f"/search/counts?{query}")
    assert (table["hits"], table["nodes"]) == (3, ["stem"])
    assert table["rows"][0] == {"value": "1.3", "hits": 2, "sentences": 1}

    page = ann.client.get(f"/projects/{project}/search/counts?{query}").text
    row = ann.client.get(unescape(re.findall(r'href="([^"]*value=[^"]*)"', page)[1])).text
    assert "1 hit in 1 sentence" in row and "gloss of stem is" in row
    item, followed = re.search(r'annotate/(\d+)\?([^"]*)">Edit', row).groups()
    place = ann.get(f"/items/{item}/hits?{unescape(followed)}")
    assert (place["hits"], place["total"]) == ([["w0"]], 1)

    ann.get(f"/search/counts/file?{query}", 403)
    sheet = openpyxl.load_workbook(io.BytesIO(meg.get(f"/search/counts/file?{query}"))).active
    assert [*sheet.values] == [("Gloss of stem", "Hits", "Sentences"), ("1.3", 2, 1), ("@SUM", 1, 1)]
    assert meg.get(f"/search/counts/file?{query}&format=csv").decode().splitlines()[2] == "'@SUM,1,1"


def test_saved_searches_are_shared_and_follow_archives_and_erasure(site, project, editor, access):
    ann, bob, meg = (editor(name, project) for name in ("ann", "bob", "meg"))
    (document,) = meg.get("/documents")["documents"]
    query = BAD | {"document": document["id"]}
    page = ann.client.post(f"/projects/{project}/search/saved", data=query | {"name": "What ann found"})
    assert "Saved as" in bob.client.get(page.location).text
    (search,) = bob.get("/searches")["searches"]
    assert (search["query"], search["user"], search["removable"]) == (query, "ann", False)
    assert step(bob, query)["place"]["name"] == "What ann found"
    bob.call("DELETE", f"/searches/{search['id']}", status=422)
    bob.call("POST", "/searches", {"name": "what ANN found", "query": BAD}, 422)
    bob.call("POST", "/searches", {"name": "Broken", "query": BAD | {"q": "NP <"}}, 422)
    bob.call("POST", "/searches", {"name": "Hers", "query": BAD | {"annotator": teams.user_id(site, "ann")}})
    batch = give(meg, site, "ann", query=query)
    ann.accept(step(ann, {"batch": batch["id"]})["item"], next=False)

    packing.write(access("meg", project), file := io.BytesIO())
    choices = unpacking.Choices(name="Copy", match_names=True)
    copy = editor("ann", unpacking.load(site.db, site.cache, file, "a.zip", choices)["project"])
    assert where(step(copy, {"batch": batch["id"]})) == ("d", 3, 4)
    assert where(step(copy, copy.get("/searches")["searches"][1]["query"])) == ("a", 3, 4)

    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    left = [(one["name"], one["user"]) for one in meg.get("/searches")["searches"]]
    assert left == [("What [erased] found", None)] and meg.get("/hit-batches")["batches"] == []
    meg.call("DELETE", f"/searches/{search['id']}", status=204)
    assert "None yet" in bob.client.get(f"/projects/{project}/search/lists").text


def test_erasure_reaches_searches_of_metadata_and_the_messages_of_checks(site, project, editor):
    meg = editor("meg", project)
    meg.call("POST", "/searches", {"name": "Signed", "query": {"field": "metadata", "q": "annotator=Ann"}})
    meg.call("PUT", "/checks", {"checks": [{"pattern": "BAD", "message": "Ask Ann."}]})
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    assert meg.get("/searches")["searches"][0]["query"]["q"] == "annotator=[erased]"
    assert meg.get("/checks")["checks"][0]["message"] == "Ask [erased]."
    assert "Ann" not in str(site.db.scalars(select(Event.data)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ROOT{tier.annotator=Bob|Ann} << Ann", 'ROOT{tier.annotator=Bob|"[erased]"} << Ann'),
        (
            'ROOT{tier."checked by"!="Ann" tier.speaker=Ann}',
            'ROOT{tier."checked by"!="[erased]" tier.speaker=Ann}',
        ),
        (r"ROOT{meta=/[Aa]uthor=\bann\b/i}", r"ROOT{meta=/[Aa]uthor=\b\[erased\]\b/i}"),
    ],
)
def test_erasure_reaches_patterns_but_not_their_words(site, project, editor, old, new):
    meg, rules = editor("meg", project), "% For {}\n{} < S=s\n\nrelabel s X\n"
    meg.call("POST", "/searches", {"name": "Signed", "query": BAD | {"q": old}})
    meg.call("PUT", "/checks", {"checks": [{"pattern": old, "message": "No."}]})
    meg.call("POST", "/rewriting/rules", {"name": "Rule", "rules": rules.format("Ann", old)})
    erasure.erase(site.db, site.cache, OPERATOR, teams.user_id(site, "ann"))
    assert meg.get("/searches")["searches"][0]["query"]["q"] == new
    assert meg.get("/rewriting/rules")["saved"][0]["rules"] == rules.format("[erased]", new)
    check = meg.get("/rules")["rules"][0]
    assert (check["pattern"], check["violations"]["problem"]) == (new, None)
    assert repr(old) not in str(site.db.scalars(select(Event.data)))


def test_a_search_in_a_document_that_is_gone_finds_nothing_after_an_archive(site, project, editor, access):
    editor("meg", project).call("POST", "/searches", {"name": "Gone", "query": BAD | {"document": 999}})
    packing.write(access("meg", project), file := io.BytesIO())
    choices = unpacking.Choices(name="Copy", match_names=True)
    copy = editor("meg", unpacking.load(site.db, site.cache, file, "a.zip", choices)["project"])
    assert step(copy, copy.get("/searches")["searches"][0]["query"])["item"] is None

"""Adding, moving, deleting, splitting and joining the sentences of a text."""

import random
import re

import pytest
from lxml import etree
from tests.support import action, downloads, releasing, teams
from tests.support.changes import keys
from tests.support.editor import phrase
from tests.support.glosses import glossed
from tests.support.interlinear import read

from treegloss.formats import render
from treegloss.glosses.sentence import Sentence
from treegloss.server.corpus import positions


def timed(forms, glosses, start, end, speaker="A"):
    meta = ("speaker", speaker), ("start", f"{start:.3f}"), ("end", f"{end:.3f}")
    return glossed(forms, glosses, translation=f"of {forms}")._replace(meta=meta)


@pytest.mark.both_databases
def test_any_arrangement_gives_what_it_gives_in_a_list(either, monkeypatch):
    monkeypatch.setattr(positions, "LEAST_STEP", 1e-7)  # So that room soon runs out.
    id, chance, lines = either.write("a b\nc d\ne f", layout="lines"), random.Random(1), ["a b", "c d", "e f"]
    other = either.write("x y", "Another")
    for step, verb in enumerate(["add", "split", "move", "join", "delete"] * 3):
        ids = [one["id"] for one in either.read(id)]
        at, to = chance.randrange(len(ids) - (verb == "join")), chance.randrange(len(ids))
        if verb == "add":
            either.do(verb, ids[at], text=f"n{step} m\no p", layout="lines", before=step == 5)
            lines[at + (step != 5) : at + (step != 5)] = [f"n{step} m", "o p"]
        elif verb == "split":
            at = next(n for n, line in enumerate(lines) if " " in line)
            either.do(verb, ids[at], position=1)
            lines[at : at + 1] = lines[at].split(" ", 1)
        elif verb == "join":
            either.do(verb, ids[at])
            lines[at : at + 2] = [" ".join(lines[at : at + 2])]
        elif verb == "move":
            either.do(verb, ids[at], 204, number=to + 1)
            lines.insert(to, lines.pop(at))
        else:
            either.do(verb, ids[at], 204)
            del lines[at]
        assert either.lines(id) == lines
    listed = [" ".join(one["item"]["words"]) for one in either.get("/sentences")["sentences"]]
    assert listed == [*lines, "x y"] and len(either.texts()) == 2
    assert "within its text" in either.do("move", other, 422, after=either.read(id)[0]["id"])["message"]
    assert "only sentence" in either.do("delete", other, 422)["message"]


def test_glosses_stay_accepted_with_their_comments_and_drafts(site, writer, make_glossing):
    project = make_glossing()
    meg, ann = writer(project), writer(project, "ann")
    given = [
        glossed("ev-ler yan-dı", "house-PL burn-PST", translation="Houses. They burnt"),
        glossed("su", "water"),
    ]
    meg.add(given, "finished", format="gloss-jsonl")
    item = ann.open(meg.texts()[0])
    blanks = ["0:1:pos", "1:0:pos"]
    ann.act("comments", item, text="Is it plural?")
    ann.draft(item, {"sentence": glossed("ev-ler yan-dı", "house-PL glow-PST").to_json(), "blanks": blanks})
    first, second = meg.do(
        "split", item["id"], position=1, translations={"translation": ["Houses", "They burnt"]}
    )["items"]
    assert [(one.line, one.translations[:1]) for one in read(meg.text("gloss-jsonl", "all"))] == [
        ("evler", (("", "Houses"),)),
        ("yandı", (("", "They burnt"),)),
        ("su", ()),
    ]
    assert "Is it plural?" in str(ann.open({"id": first})["comments"])
    draft = ann.open({"id": second})["draft"]
    assert "glow" in str(draft) and not draft["stale"] and draft["data"]["blanks"] == ["0:0:pos"]
    assert meg.get(f"/items/{second}/history")["replaces"][0]["id"] == item["id"]
    assert ann.draft(item, {"sentence": item["analysis"]}, 409)["code"] == "replaced"
    (joined,) = meg.do("join", second)["items"]
    assert meg.lines(joined, "gloss") == ["house-PL", "burn-PST water"]
    assert meg.get("/search?q=water&field=glosses")["hits"] == 1
    keys = [one["revision"]["id"] for one in (item, meg.open({"id": first}), meg.open({"id": joined}))]
    with site.models.use(project) as live:
        assert [key in live.model for key in keys] == [False, True, True]


def test_a_join_keeps_the_cells_that_a_draft_leaves_blank(writer, make_glossing):
    meg = writer(make_glossing(sentences=["a b", "c"]))
    first = meg.texts()[0]["id"]
    for item in (meg.open({"id": first}), meg.open({"id": first + 1})):
        meg.draft(item, {"sentence": Sentence.plain(item["words"]).to_json(), "blanks": ["0:0:gloss"]})
    (joined,) = meg.do("join", first)["items"]
    assert meg.open({"id": joined})["draft"]["data"]["blanks"] == ["0:0:gloss", "2:0:gloss"]


def test_glosses_stay_the_work_of_their_author(writer, make_glossing):
    project = make_glossing(sentences=["a b", "c"])
    meg, ann, bob = (writer(project, name) for name in ("meg", "ann", "bob"))
    first = meg.texts()[0]["id"]
    for person, id, forms in ((ann, first, "a b"), (bob, first + 1, "c")):
        analysis = glossed(forms, forms.upper()).to_json()
        person.act("accept", person.open({"id": id}), base=None, analysis=analysis, next=False)
    halves = meg.do("split", first, position=1)["items"]
    assert "2 (by ann) and 3 (by bob) are accepted" in meg.do("join", halves[1], 409)["message"]
    assert [meg.open({"id": id})["revision"]["user"] for id in halves] == ["ann", "ann"]


def test_a_tree_that_is_split_is_to_be_accepted_again(writer, make_project):
    meg = writer(make_project())
    meg.add([phrase(["a", "b"], "XP")._replace(id="s")], "finished")
    id = meg.item("s").id
    assert "will leave the downloads" in meg.do("split", id, 409, position=1)["message"]
    halves = [meg.open({"id": one}) for one in meg.do("split", id, position=1, confirmed=True)["items"]]
    assert [(one["name"], one["status"], "XP" in str(one["analysis"])) for one in halves] == [
        ("s.1", "open", True),
        ("s.2", "open", True),
    ]


def test_nothing_is_taken_from_under_somebody_else(site, writer, make_glossing):
    project = make_glossing(sentences=["a b", "c d", "e f"])
    meg, ann = writer(project), writer(project, "ann")
    item = ann.next()
    for verb in ("delete", "split", "join"):
        assert "ann is working" in meg.do(verb, item["id"], 422, position=1)["message"]
    meg.do("move", item["id"], 204, number=2)
    assert "ann is working" in meg.do("join", item["id"] + 1, 422)["message"]
    ann.act("accept", item, base=None, analysis=glossed("a b", "A B").to_json(), next=False)
    assert meg.do("delete", item["id"], 409, base=None, confirmed=True)["code"] == "stale"
    teams.plan(site, project, share=100)
    assert "Several people" in meg.do("delete", ann.next()["id"], 422)["message"]


def test_a_deleted_sentence_comes_back_whole_and_no_old_file_brings_it(
    site, access, writer, make_glossing, flex
):
    meg = writer(project := make_glossing())
    meg.load(flex([["a"]], [["b", "c"], ["d"]]), "two.flextext", "finished")
    id, before = meg.texts()[1]["id"], meg.text("flextext")
    release = releasing.release(site, access("meg", project), "one")
    assert meg.do("delete", id, 409)["code"] == "unconfirmed"
    meg.do("delete", id, 204, confirmed=True)
    assert [one.line for one in read(meg.text("flextext"))] == ["a", "c", "d"]
    assert len(read(releasing.written(site, access("meg", project), release, "gloss-jsonl")[0])) == 4
    assert meg.get("/search?q=B&field=glosses")["hits"] == 0
    assert [
        (one["verdict"], one["ticked"])
        for one in meg.update(before)["groups"]
        if one["verdict"] != "unchanged"
    ] == [("removed", 0)]
    assert [len(meg.get(f"/texts/{one['id']}/deleted")["sentences"]) for one in meg.texts()] == [0, 1]
    meg.do("undelete", id, 204)
    assert meg.text("flextext") == before and meg.get("/search?q=B&field=glosses")["hits"] == 1

    meg.do("delete", id, 204, confirmed=True)
    meg.client.post(f"{meg.url}/texts/{id}/edit", data={"text": '{"title": ""}', "value:title": "Renamed"})
    site.jobs.drain(("quick",))
    meg.do("undelete", id, 204)
    site.jobs.drain(("quick",))
    assert [(one["title"], one["counts"]["accepted"]) for one in meg.texts()][1:] == [("Renamed", 3)]


def test_flex_gets_its_texts_back_with_no_guid_twice(writer, make_glossing, flex):
    meg = writer(make_glossing())
    meg.load(flex([["a b", "c"], ["d"]], [["e"]]), "two.flextext", "finished")
    id = meg.texts()[0]["id"]
    assert "came from FLEx" in meg.client.get(f"{meg.url}/texts/{id}/arrange").text
    meg.do("add", id + 1, text="new")
    assert 'guid="t-0"' in meg.text("flextext")
    meg.do("split", id, position=1)
    *_, warnings = downloads.render(meg.site, meg.access, "flextext", "everything")
    (warning,) = (one for one in warnings if "as new" in one)
    assert "were split" in warning and "Every sentence" not in warning
    root = etree.fromstring(meg.text("flextext").encode())
    shape = [[len(paragraph[0]) for paragraph in text.iter("paragraph")] for text in root]
    guids = root.xpath("//@guid")
    assert shape == [[4, 1], [1]] and len(guids) == len(set(guids))


def test_toolbox_gets_one_head_for_a_text_whose_first_sentence_has_changed(writer, make_glossing):
    meg = writer(make_glossing())
    records = "".join(f"\\ref {n}\n\\tx a{n}\n\\mb a{n}\n\\ge A\n\\ft one\n\n" for n in (1, 2))
    meg.load(f"\\_sh v3.0 400 Text\n\n\\id Fox\n\n{records}", "fox.txt", "finished")
    id = meg.texts()[0]["id"]
    meg.do("add", id, text="new", before=True)
    meg.do("move", id, 204, number=3)
    assert re.findall(r"\\(?:id|tx) (.*)", meg.text("toolbox")) == ["Fox", "new", "a2", "a1"]


def test_elan_gets_split_and_joined_sentences_on_their_own_tiers(writer, make_glossing):
    meg = writer(make_glossing())
    given = [
        timed("a b", "A B", 0, 2),
        timed("c", "C", 3, 4),
        timed("d", "D", 4, 5),
        timed("e", "E", 5, 6, "B"),
    ]
    file = render(given, "eaf").text
    meg.load(file, "talk.eaf", "finished")
    id = meg.texts()[0]["id"]
    assert "different speakers" in meg.do("join", id + 2, 422)["message"]
    meg.do("move", id + 1, 204, number=4)
    assert "do not follow" in meg.do("join", id, 422)["message"]
    meg.do("move", id + 1, 204, number=2)
    assert "between 0.000 and 2.000" in meg.do("split", id, 422, position=1, second_start=3)["message"]
    meg.do("join", meg.do("split", id, position=1, second_start=0.5)["items"][1])
    written = meg.text("eaf")
    assert [(one.line, one.times()) for one in read(written)] == [
        ("a", (0, 0.5)),
        ("b c", (0.5, 4)),
        ("d", (4, 5)),
        ("e", (5, 6)),
    ]
    assert re.findall('TIER_ID="(.*?)"', written) == re.findall('TIER_ID="(.*?)"', file)
    ids = re.findall('ANNOTATION_ID="(.*?)"', written)
    assert len(ids) == len(set(ids))


def test_a_form_that_is_sent_twice_counts_once(either):
    id = either.write("a")
    for text in ("b", "b", "c"):
        assert either.client.post(f"{either.url}/texts/{id}/add", data={"token": "t", "text": text}).location
    sent = action(text="d")
    assert either.call("POST", f"/items/{id}/add", sent) == either.call("POST", f"/items/{id}/add", sent)
    assert either.lines(id) == ["a", "d", "c", "b"]


def test_a_story_is_removed_whole_and_brought_back(writer, make_glossing, flex):
    project = make_glossing()
    meg, ann = writer(project), writer(project, "ann")
    meg.load(flex([["ev", "su", "el"]], [["göz", "kuş"]]), "two.flextext", "finished")
    first, second = ([one["id"] for one in meg.read(text["id"])] for text in meg.texts())
    meg.do("delete", first[2], 204, confirmed=True)
    before, path, sent = meg.text("flextext"), f"/texts/{first[1]}/remove", action(confirmed=True)
    assert "2 accepted sentences will leave" in meg.call("POST", path, action(), 409)["message"]
    ann.call("POST", path, sent, 403)
    for _ in range(2):
        meg.call("POST", path, sent, 204)
    assert [text["id"] for text in meg.texts()] == second[:1] and ">ev<" not in meg.text("flextext")
    assert meg.get(f"/texts/{second[0]}/deleted")["sentences"] == []
    assert "has been removed" in meg.do("undelete", first[2], 404)["message"]
    assert "only text" in meg.call("POST", f"/texts/{second[0]}/remove", action(), 422)["message"]
    (removed,) = meg.get("/texts/removed")["texts"]
    assert removed["sentences"] == 2 and "Removed texts" in meg.client.get(f"{meg.url}/texts").text
    meg.call("POST", f"/texts/{removed['id']}/bring-back", action(), 204)
    assert meg.text("flextext") == before and meg.get("/texts/removed")["texts"] == []
    assert "Remove the text" in meg.client.get(f"{meg.url}/texts/{first[0]}/edit").text
    meg.do("undelete", first[2], 204)


def test_the_rest_of_a_removed_story_comes_back_after_an_update_has_brought_its_first_sentence(
    writer, make_glossing
):
    meg, titles = writer(make_glossing()), {"ev": "One", "su": "One", "el": "One", "at": "Two"}
    values = [
        glossed(word, "x")._replace(id=word, meta=(("title", title),)) for word, title in titles.items()
    ]
    meg.add(values, "sentences", format="gloss-jsonl")
    older, id = meg.text("gloss-jsonl"), meg.item("ev").id
    meg.call("POST", f"/texts/{id}/remove", action(), 204)
    preview = meg.update(older, "older.jsonl")
    (verdict,) = meg.verdicts(preview)
    meg.tick(preview, ticks={keys(meg.group(preview, verdict))[0]: True})
    meg.apply(preview)
    (removed,) = meg.get("/texts/removed")["texts"]
    assert (meg.lines(id), removed["title"], removed["sentences"]) == (["ev"], "One", 2)
    meg.call("POST", f"/texts/{removed['id']}/bring-back", action(), 204)
    assert meg.lines(id) == ["ev", "su", "el"]

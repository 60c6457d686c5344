"""Listing, typing and reading texts, and editing their values."""

import io
import json
import re
import zipfile

import pytest
from tests.server.transfer.test_exporting import written
from tests.support import teams
from tests.support.glosses import glossed

from treegloss.server.corpus import stories
from treegloss.server.texts import reading, texts, writing

STORY = "Kedi geldi, <b>uyudu</b>. Sonra gitti!\r\nev yok"


def save(meg, id, old, **values):
    form = {"text": json.dumps(old), **{f"value:{name}": value for name, value in values.items()}}
    answer = meg.client.post(f"{meg.url}/texts/{id}/edit", data=form)
    meg.site.jobs.drain(("quick",))
    return answer


def test_a_pasted_story_is_cut_into_sentences_and_made_once(either):
    id = either.write(STORY, "Mr. Fox / 1", speaker="Ayşe")
    assert either.write(STORY, "Mr. Fox / 1", speaker="Ayşe") == id
    (text,) = either.texts()
    assert (text["title"], text["speakers"], text["counts"]["open"]) == ("Mr. Fox / 1", ["Ayşe"], 3)
    assert either.lines(id) == ["Kedi geldi , <b>uyudu</b> .", "Sonra gitti !", "ev yok"]
    assert "<b>" not in either.client.get(f"{either.url}/texts/{id}").text
    assert either.lines(either.write(STORY, "By lines", layout="lines"))[1:] == ["ev yok"]
    for title, wrong, said in [
        ("By lines", "Another", "already"),
        (" ", "Another", "title"),
        ("New", " \n", "at least one"),
        ("New", "a " * writing.MAX_CHARACTERS, "Upload"),
        ("New", "\\t evler\n\\g house-PL", "markers"),
        ("New", "a " * 5000, "tokens"),
    ]:
        assert said in either.call("POST", "/texts", {"title": title, "text": wrong}, 422)["message"]
    assert len(either.texts()) == 2


def test_a_pasted_translation_is_no_sentence(either):
    id = either.write("Geldi. Uyudu!\tIt came. It slept!\r\n\nev yok\tno house\nsu")
    assert [(one["line"], one["values"].get("translation")) for one in either.read(id)] == [
        ("Geldi. Uyudu!", "It came. It slept!"),
        ("ev yok", "no house"),
        ("su", None),
    ]
    assert either.lines(either.write("\tBir. İki.\n\tÜç.", "Indented")) == ["Bir .", "İki .", "Üç ."]


def test_each_story_of_a_file_is_a_text_with_values_of_its_own(writer, make_glossing, flex):
    meg = writer(make_glossing())
    meg.load(flex([["a b", "c"]], [["d"], ["e"], ["f"]]), "two.flextext", "glosses")
    first, second = meg.texts()
    assert [(one["title"], one["counts"]["total"]) for one in (first, second)] == [
        ("two.flextext", 2),
        ("two.flextext", 3),
    ]
    other = meg.open(first)
    meg.draft(other, {"sentence": other["analysis"]})
    saved = save(meg, second["id"], {"title": "", "speaker": ""}, title="The fox", speaker="Ali")
    assert meg.client.get(saved.location).location.endswith(f"/texts/{second['id']}")
    assert [(one["title"], one["speakers"]) for one in meg.texts()] == [
        ("two.flextext", []),
        ("The fox", ["Ali"]),
    ]
    assert "The fox" not in str(meg.open(first)["draft"])
    assert meg.text("flextext").count("The fox") == 1
    assert "have changed since" in save(meg, second["id"], {"title": ""}, title="The hen").text
    meg.undo(meg.get("/changes")["changes"][0])
    assert [(one["title"], one["speakers"]) for one in meg.texts()] == [("two.flextext", [])] * 2


def test_conllu_marks_only_the_first_sentence_of_a_story(writer, make_project):
    meg, token = writer(make_project()), "1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n"
    meg.load(f"# newdoc id = one\n{token}{token}# newdoc id = two\n{token}", "both.conllu")
    assert [(one["title"], one["counts"]["total"]) for one in meg.texts()] == [("one", 2), ("two", 1)]


def test_filters_and_pages_follow_the_work(writer, make_glossing, monkeypatch):
    monkeypatch.setattr(reading, "PAGE", 2)
    meg = writer(make_glossing())
    id = meg.write("ev\nkedi-ler geldi\nsu\nyol", layout="lines")
    meg.act(
        "accept",
        meg.open({"id": id}),
        base=None,
        analysis=glossed("ev", "house", "", "A house").to_json(True),
    )
    meg.act(
        "accept",
        meg.open({"id": id + 1}),
        base=None,
        analysis=glossed("kedi-ler geldi", "cat-PL ***").to_json(True),
    )
    found = meg.get(f"/texts/{id + 2}")
    assert (found["page"], found["pages"]) == (2, 2)
    assert found["found"] == {"": 4, "unanalysed": 3, "unaccepted": 2, "untranslated": 3}
    assert [one["number"] for one in meg.read(id, "only=unanalysed")] == [2, 3]
    page = f"{meg.url}/texts/{id}"
    assert "house" in meg.client.get(f"{page}?show=gloss").text and "‘A house’" in meg.client.get(page).text
    assert "house" not in meg.client.get(f"{page}?show=morphemes").text


def test_neither_blind_work_nor_a_reference_is_read(site, writer, make_glossing):
    project = make_glossing(sentences=["ev"])
    teams.plan(site, project, share=100)
    meg, ann, bob = (writer(project, name) for name in ("meg", "ann", "bob"))
    item = ann.next()
    ann.act("accept", item, base=None, analysis=glossed("ev", "secret", "", "secret").to_json(True))
    for reader in (meg, ann, bob):
        (one,) = reader.read(item["id"])
        assert (one["status"], one["is_accepted"], "secret" in str(one)) == ("blind", False, False)
    meg.add([glossed("su", "water")._replace(id="known")], "reference", format="gloss-jsonl")
    assert len(meg.texts()) == 1
    meg.get(f"/texts/{meg.item('known').id}", 404)


def test_the_editor_messages_and_flex_number_a_sentence_within_its_story(site, writer, make_glossing, flex):
    project = make_glossing()
    meg, ann = writer(project), writer(project, "ann")
    (document,) = meg.load(flex([["ev su", "el"]], [["göz", "kuş", "at"]]), "two.flextext")["documents"]
    first, second = ([one["id"] for one in meg.read(text["id"])] for text in meg.texts())
    meg.do("delete", second[0], 204)
    opened = ann.get(f"/items/{second[1]}")
    assert (opened["name"], opened["place"]["number"], opened["context"]["before"]) == ("4", 1, [])
    passage = ann.get(f"/glosses/texts/{document}?around={second[1]}")
    assert ([line["item"] for line in passage["lines"]], passage["offset"]) == (second[1:], 0)
    assert ann.do("skip", first[1], next="text")["item"] is None
    assert ann.do("skip", second[1], next="text")["item"]["id"] == second[2]
    assert "ann is working on sentence 2." in meg.do("delete", second[2], 422)["message"]
    files = zipfile.ZipFile(io.BytesIO(written(site, meg.access, "flex", selection="everything")[0]))
    text = files.read(next(name for name in files.namelist() if name.endswith(".flextext"))).decode()
    assert re.findall(r'type="segnum"[^>]*>([^<]*)', text) == ["1", "2", "1", "2"]


@pytest.mark.parametrize("longest", [stories.MAX_NUMBERED, 3])
def test_the_tree_editor_keeps_to_a_story_in_a_document_of_any_size(
    writer, make_project, monkeypatch, longest
):
    monkeypatch.setattr(stories, "MAX_NUMBERED", longest)
    meg, told = writer(make_project()), {"a": "one", "b": "", "c": "two", "d": ""}
    lines = (
        f"# newdoc id = {story}\n" * bool(story) + f"1\t{word}" + "\t_" * 8 for word, story in told.items()
    )
    meg.load("\n\n".join(lines) + "\n\n", "two.conllu")
    (a, b), (c, d) = ([one["id"] for one in meg.read(text["id"])] for text in meg.texts())

    def join(id, status=200, **fields):
        return meg.do("tree/join", id, status, draft=meg.get(f"/items/{id}")["view"]["draft"], **fields)

    opened = meg.get(f"/items/{b}")
    assert ([one["id"] for one in opened["context"]["before"]], opened["context"]["after"]) == ([a], [])
    assert bool(opened["place"]) == (longest > 3)
    assert "last sentence of its text" in join(b, 422)["message"]
    assert meg.do("skip", b, next="text")["item"] is None
    meg.do("add", c, text="e")
    assert "Another sentence follows" in join(c, 422, following=d)["message"]
    assert meg.lines(join(a, following=b)["items"][0]) == ["a b"]


def test_a_long_document_is_glossed_as_one_text_without_reading_all_of_it(
    writer, make_glossing, flex, monkeypatch
):
    monkeypatch.setattr(stories, "MAX_NUMBERED", 3)
    monkeypatch.setattr(stories, "REACH", 1)
    meg, read = writer(make_glossing()), set()
    (document,) = meg.load(flex([["ev", "su", "el"]], [["göz", "kuş"]]), "two.flextext")["documents"]
    first, second = (meg.item(name).id for name in "12")
    analyses = texts.analyses
    monkeypatch.setattr(texts, "analyses", lambda session, ids: read.update(ids) or analyses(session, ids))
    assert meg.get(f"/glosses/texts/{document}?around={first}")["total"] == 5
    assert meg.do("skip", first, next="text")["item"]["id"] == second
    assert len(read) == 3

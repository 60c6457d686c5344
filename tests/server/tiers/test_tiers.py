"""Declaring tiers, searching them, and changing their values."""

import io
import json
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from unicodedata import normalize

import pytest
from tests.server.platform.test_database import DATABASE_FILE, RELEASES, unpacked
from tests.server.transfer.test_archive import packed
from tests.support import teams
from tests.support.changes import keys
from tests.support.glosses import glossed
from tests.support.reviews import add_versions
from tests.support.tiers import TREES, Manager, tree

from treegloss.formats import Reading, render
from treegloss.glosses.sentence import Sentence
from treegloss.search.checks import Check
from treegloss.server.corpus import documents
from treegloss.server.projects import projects, tiers
from treegloss.server.scheme.rules import checks
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.server.transfer.archive import unpacking
from treegloss.tiers.declaration import Tier
from treegloss.tiers.stored import tiers_in
from treegloss.trees.tiers import filled
from treegloss.trees.tree import Tree


@pytest.fixture
def meg(site, client, make_project):
    return Manager(site, client("meg"), make_project(trees=TREES, name="Trees"))


def test_tiers_are_declared_altered_ordered_and_searched(meg):
    assert meg.titles() == ["Speaker", "Subtokens", "Note", "Note"]
    role = {"level": "node", "title": " Semantic  role", "values": ["agent", "", "agent", "theme"]}
    made = meg.call("POST", "/tiers", role)
    assert (made["id"], made["tier"]["values"]) == ("node:semantic_role", ["agent", "theme"])
    second = meg.call("POST", "/tiers", {"level": "sentence", "title": "Translation", "language": "de"})
    assert (second["id"], second["tier"]["title"]) == ("sentence:translation-de", "Translation (de)")
    for wrong, reason in (
        (role, "has the name"),
        (role | {"name": "other"}, "has the title"),
        (role | {"name": "_hidden"}, "begins with a letter"),
        (role | {"level": "morpheme"}, "is of a text"),
        (role | {"follows": "form"}, "Only a tier of words"),
        (role | {"language": "not a code"}, "no language code"),
        (role | {"values": [*map(str, range(501))]}, "at most 500"),
        ({"level": "word", "title": "Lemma"}, "already"),
    ):
        assert reason in meg.call("POST", "/tiers", wrong, 422)["message"]
    meg.call("PATCH", "/tiers", {"tier": "word:subt", "level": "node"}, 422)
    meg.call("PATCH", "/tiers", {"tier": "word:none", "title": "None"}, 404)
    meg.call("PATCH", "/tiers", {"tier": "node:note", "title": "Remark"})
    meg.client.post(f"{meg.url}/tiers/order", data={"move": "1:word:note"})
    assert meg.titles()[:4] == ["Speaker", "Note", "Remark", "Subtokens"]

    counts = meg.get("/tiers/usage")
    assert (counts["total"], [*counts["sentences"].values()]) == (3, [2, 1, 1, 1, 0, 0])
    assert [meg.hits(f"{{tier.{name}=*}}") for name in ("note", "remark", '"Subtokens"')] == [2, 1, 1]
    assert (meg.hits("verb", "word:note"), meg.hits("verb", "node:note")) == (1, 0)
    assert "Ayşe" in meg.html("/search/counts", q="go", by="sentence:speaker")
    assert "can | not" in meg.html("/search", q="S < {tier.Subtokens=can}", field="pattern")
    assert "Remark" in meg.html("/search") and "Ayşe" in meg.html("/tiers")

    form = {
        "tier": "sentence:speaker",
        "level": "text",
        "title": "Narrator",
        "values": "Cy",
        "list_used": "1",
    }
    meg.client.post(f"{meg.url}/tiers/edit", data=form)
    assert meg.get("/tiers")["tiers"][0]["values"] == ["Cy", "Ayşe", "Bo"]
    assert "2 values in use" in meg.html("/tiers/edit", tier="sentence:speaker")
    assert "Add it there first" in meg.change("sentence:speaker", "set", 422, value="Di")


def test_values_change_in_bulk_and_a_removed_tier_comes_back(meg):
    draft = {"tree": TREES[0].to_json(), "locks": {"t0": ["pos"]}}
    meg.draft(item := meg.next(), draft)
    preview = meg.change("word:subt", "replace", old="not", value="no | t")
    assert "Subtokens of “cannot”: “can | not” → “can | no | t”" in meg.page(preview)
    assert meg.apply(preview)["message"] == "Changed 1 sentence and 1 draft."
    assert meg.open(item)["draft"]["data"]["locks"] == {"t0": ["pos"]}
    assert "Tier changed" in (page := meg.html(f"/sentences/{item['id']}/history")) and "no | t" in page

    meg.apply(meg.change("word:note", "fill", value="new", q="S < (__ < home)"))
    assert (meg.hits("{tier.note=new}"), meg.hits('{tier.note="a verb"}')) == (3, 1)
    preview = meg.change("word:note", "set", value="moves", q="go", field="words")
    assert "_for:note" not in json.dumps([one["after"] for one in preview["proposals"]])
    assert len(meg.change("node:note", "set", value="x", q="stay", field="words")["proposals"]) == 1

    before = meg.get("/tiers")
    preview = meg.change("sentence:speaker", "remove")
    meg.tick(preview, ticks={keys(preview)[0]: False})
    partly = meg.apply(preview)
    assert meg.get("/tiers") == before and meg.hits("{tier.speaker=*}") == 1
    meg.undo(partly)
    removal = meg.apply(meg.change("sentence:speaker", "remove"))
    assert "Speaker" not in meg.titles() and meg.hits("{tier.speaker=*}") == 0
    undoing = meg.undo(removal)
    assert meg.get("/tiers") == before and meg.hits("{tier.speaker=*}") == 2
    meg.undo(undoing)
    meg.accept(item := meg.open(item), next=False)
    assert "Speaker" not in meg.titles()


def test_no_change_leaves_values_without_their_tier(meg):
    before, preview = meg.get("/tiers"), meg.change("sentence:speaker", "remove")
    meg.tick(preview, hidden=False)  # Drafts and blind work keep theirs.
    partly = meg.apply(preview)
    assert meg.get("/tiers") == before
    meg.undo(partly)
    cleared = meg.apply(meg.change("word:subt", "clear"))
    meg.apply(meg.change("word:subt", "remove"))
    meg.undo(cleared)
    assert meg.hits("can", "word:subt") == 1

    meg.call("POST", "/tiers", {"level": "word", "title": "Part", "name": "role"})
    removal = meg.change("word:role", "remove")
    waiting = meg.change("word:role", "set", value="S", q="stay", field="words")
    meg.apply(removal)
    meg.apply(waiting)
    assert meg.titles()[-1] == "Part"

    back = meg.undo(meg.apply(meg.change("word:role", "remove")))
    meg.accept(meg.next(), tree("cannot go", go=[("role", "V")]), next=False)
    meg.undo(back)
    assert (meg.hits("S", "word:role"), meg.hits("V", "word:role")) == (0, 1)


def test_a_listed_value_is_known_in_either_unicode_form(meg):
    decomposed = normalize("NFD", "Ayşe")
    meg.call("PATCH", "/tiers", {"tier": "sentence:speaker", "values": [decomposed, "Ayşe", "Bo"]})
    assert meg.get("/tiers")["tiers"][0]["values"] == ["Ayşe", "Bo"]
    assert len(meg.change("sentence:speaker", "set", value=decomposed)["proposals"]) == 2


def test_whatever_brings_a_field_declares_it(meg):
    meg.accept(meg.next(), tree("cannot go", go=[("correct", "goo")]), next=False)
    meg.apply(meg.rewrite("S=s << stay\n\nrelabel s {tier.mood=imperative tier.Note=x}"))
    assert meg.hits("S{tier.note=x}") == 1
    file = render([tree("go home", [("text_en", "Go home")])._replace(id="2")], "jsonl").text.encode()
    sent = meg.client.post(f"{meg.base}/uploads", data={"file": (io.BytesIO(file), "trees.jsonl")}).json
    meg.apply(meg.preview(meg.call("POST", "/uploads/update", sent)["id"]))
    assert meg.titles()[4:] == ["Corrected form", "Mood", "Translation (en)"]


def test_what_asks_for_a_tier_is_not_left_behind_unsaid(site, access, editor, meg):
    project = int(meg.url.rpartition("/")[2])
    checks.save(access("meg", project), "", Check(pattern="{tier.SUBTOKENS=not}", message="No"))
    assert (
        "Write tier.subt there"
        in meg.call("PATCH", "/tiers", {"tier": "word:subt", "title": "X"}, 422)["message"]
    )
    (caution,) = meg.change("word:subt", "replace", old="not", value="nt")["cautions"]
    assert "The check “No”" in caution and "“nt” in place of “not”" in caution
    assert not meg.change("word:subt", "replace", old="can", value="ca")["cautions"]

    query = {"q": "Bo", "field": "sentence:speaker"}
    order = {"name": "Bo's", "user": teams.user_id(site, "ann"), "query": query}
    batch, removal = meg.call("POST", "/hit-batches", order), meg.change("sentence:speaker", "remove")
    assert "The batch of hits “Bo's” asks for the tier “Speaker”" in removal["cautions"][-1]
    meg.apply(removal)
    served = editor("ann", project).call("POST", "/hits/next", {"list": {"batch": batch["id"]}})
    assert served["item"]["words"] == ["go", "home"]


def test_a_text_is_edited_once_even_if_it_is_not_glossed(site, client, access, make_glossing):
    told = [Sentence.plain([f"word{n}"])._replace(meta=(("title", title),)) for n, title in enumerate("AAB")]
    meg = Manager(site, client("meg"), project := make_glossing(sentences=told))
    other = io.BytesIO(render([told[0]._replace(id="x")], "gloss-jsonl").text.encode())
    imports.load(access("meg", project), site.cache, other, "other.jsonl", "sentences", "gloss-jsonl")
    first, second = (f"/documents/{id}/texts" for id in documents.listed(access("meg", project)))
    meg.call("POST", "/tiers", {"level": "text", "title": "Genre"})
    assert [(text["values"]["title"], text["sentences"]) for text in meg.get(first)["texts"]] == [
        ("A", 2),
        ("B", 1),
    ]
    sent = {"text": {"title": "A", "genre": ""}, "values": {"title": "A tale", "genre": "myth"}}
    change = meg.finished(meg.call("POST", first, sent))
    assert meg.get(first)["texts"][0]["values"] == {"title": "A tale", "genre": "myth"}
    assert meg.get(second)["texts"][0]["values"]["title"] == "A"
    assert "have changed since" in meg.call("POST", first, sent, 422)["message"]
    meg.undo(change)
    assert meg.hits("A", "sentence:title") == 3 and meg.hits("myth", "sentence:genre") == 0


def test_the_items_of_a_flex_text_are_tiers_of_the_text():
    flex = """<document><interlinear-text><item type="source" lang="en">A tape</item><paragraphs><paragraph>
    <phrases><phrase><item type="lit" lang="en">Houses</item><words>
    <word><item type="txt" lang="tr">evler</item>
    </word></words></phrase></phrases></paragraph></paragraphs></interlinear-text></document>"""
    found = tiers_in(sentence.to_json() for sentence in Reading(flex.encode(), "tape.flextext", kind=None))
    assert {tier.title: tier.level for tier in found} == {"Source": "text", "Literal translation": "sentence"}


def test_versions_that_differ_on_a_tier_alone_are_adjudicated(site, client, make_glossing):
    def version(role, speaker):
        sentence = glossed("ev-ler", "house-PL")
        word = sentence.words[0]._replace(extra=(("role", role), ("_for:role", speaker)))
        return sentence._replace(words=(word,), meta=(("speaker", speaker), ("annotator", role)))

    meg = Manager(site, client("meg"), project := make_glossing(sentences=["evler"] * 2))
    meg.call("POST", "/tiers", {"level": "word", "title": "Part", "name": "role", "values": ["S", "O"]})
    ann, bob = [version("S", "A"), version("O", "A")], [version("O", "B"), version("O", "A")]
    item, _ = add_versions(site, project, ann=ann, bob=bob)
    review = meg.get(f"/items/{item}/versions")
    assert [(one["title"], [side["text"] for side in one["sides"]]) for one in review["disputes"]] == [
        ("Part", ["S", "O"]),
        ("Speaker", ["A", "B"]),
    ]
    overall = meg.get("/agreement")["overall"]
    assert (overall["f1"], overall["word:role"], overall["sentence:speaker"]) == (100, 50, 50)
    assert (
        overall["corrections"] == 1 and "alpha_word:role" in overall and "sentence:annotator" not in overall
    )
    assert meg.get("/review")["counts"]["identical"] == 1
    assert 'data-measure="word:role"' in meg.html("/agreement")
    assert "Speaker: “A” → “B”" in meg.html("/agreement/sentences", tier="sentence:speaker")
    assert "word:role" in meg.client.get(f"{meg.base}/agreement.csv").text


def test_old_archives_and_databases_get_their_tiers(site, tmp_path):
    with (Path(__file__).parents[2] / "releases/version-3.treegloss.zip").open("rb") as file:
        unpacking.load(site.db, site.cache, file, "old.zip")
    found = tiers.declared((old := projects.named(site.db, "Trees")).project)
    assert [tier.title for tier in found] == ["Translation (en)", "Subtokens", "Note", "Corrected form"]
    unpacking.load(
        site.db, site.cache, io.BytesIO(packed(old).getvalue()), "new.zip", unpacking.Choices(name="Copy")
    )
    assert tiers.declared(projects.named(site.db, "Copy").project) == found

    (release,) = (path for path in RELEASES if path.name.startswith("0004"))
    with (
        closing(sqlite3.connect(path := unpacked(release, tmp_path / "old" / DATABASE_FILE))) as stored,
        stored,
    ):
        analysis = zlib.compress(json.dumps(TREES[0].to_json()).encode())
        stored.execute("UPDATE revisions SET analysis = ? WHERE id = 1", [analysis])
    with closing(Site.open(path.parent)) as upgraded:
        ids = {
            name: [t.id for t in tiers.declared(projects.named(upgraded.db, name).project)]
            for name in ("Trees", "Glosses")
        }
    assert ids["Trees"][:3] == ["sentence:speaker", "word:subt", "node:note"]
    assert "sentence:translation" in ids["Glosses"] and "word:subt" not in ids["Glosses"]


@pytest.mark.parametrize("action", ["set", "remove"])
@pytest.mark.parametrize("is_reloaded", [False, True])
def test_undoing_gives_an_open_editor_its_values_back(
    site, client, make_project, editor, action, is_reloaded
):
    project = make_project(trees=TREES)
    meg, ann = Manager(site, client("meg"), project), editor("ann", project)
    item = ann.open({"id": 3})

    def typed(item, at, *pair):
        draft = item["view"]["draft"]
        draft["tree"]["tokens"][at]["extra"] = [*draft["tree"]["tokens"][at].get("extra", ()), pair]
        return draft

    ann.draft(item, typed(item, 0, "note", "mine"))
    change = meg.apply(meg.change("word:note", action, value="OOPS"))
    item = ann.open(item) if is_reloaded else item
    later = typed(item, 1, "subt", "later")
    ann.draft(item, later, 200 if is_reloaded else 409, change=item["change"], serial=1)
    meg.undo(change)
    if is_reloaded:  # This editor still shows the change.
        assert ann.draft(item, later, 409, change=item["change"], serial=2)["code"] == "revised"
    draft = ann.open(item)["draft"]
    values = [token["extra"] for token in draft["data"]["tree"]["tokens"]]
    assert values == [[["note", "mine"]], [["subt", "later"]]] and not draft["stale"]


def test_a_form_does_not_overwrite_what_was_saved_since_it_was_opened(meg):
    seen = re.search(r'name="seen" value="(\w+)"', meg.html("/tiers/edit", tier="sentence:speaker"))[1]
    form = {"tier": "sentence:speaker", "title": "Speaker", "seen": seen}
    for typed, status in (({"values": "Bo"}, 302), ({"title": "Narrator"}, 422)):
        assert meg.client.post(f"{meg.url}/tiers/edit", data=form | typed).status_code == status
    assert [tier["values"] for tier in meg.get("/tiers")["tiers"] if tier["title"] == "Speaker"] == [["Bo"]]


def test_a_value_for_every_word_spares_punctuation_and_a_gloss_is_found_by_a_piece(
    site, client, make_project
):
    meg = Manager(site, client("meg"), make_project(trees=[tree("men .", men=[("gloss", "man")])]))
    meg.apply(meg.change("word:gloss", "set", value="man-ERG.PL"))
    asked = "ERG", "man", "-ERG", "man-ERG.PL", "*", "ER", "PL-"
    assert [meg.hits(q, "word:gloss") for q in asked] == [1, 1, 1, 1, 1, 0, 0]


def test_text_and_enhanced_arcs_follow_edits_and_a_second_root_is_marked(site, client, make_project):
    def arc(head, relation):
        return [("head", head), ("deprel", relation), ("deps", f"{head}:{relation}")]

    words = {"a": arc("2", "det"), "b": [*arc("3", "obj"), ("before", "2-3\tbac")], "c": arc("0", "root")}
    given = tree(
        "a b c", [("text", "a bac")], **{w: [("id", n), *words[w]] for n, w in zip("123", words, strict=True)}
    )
    meg = Manager(site, client("meg"), make_project(trees=[given]))
    meg.apply(meg.change("word:deprel", "replace", old="obj", value="iobj"))
    item = meg.open({"id": 1})
    edited = Tree.from_json(item["analysis"])
    edited = filled(edited, Tier("word", "head", ""), {"t0": ["0"]})
    respelled = edited.tokens[0]._replace(form="an"), *edited.tokens[1:]
    meg.accept(item, edited._replace(tokens=respelled), next=False)
    item = meg.open(item)
    assert item["analysis"]["meta"] == [["text", "an bac"]] and "ID" not in meg.titles()
    assert [dict(t["extra"])["deps"] for t in item["analysis"]["tokens"]] == ["0:det", "3:iobj", "0:root"]
    assert [one["ref"] for one in item["view"]["violations"] if "one root" in one["message"]] == ["t0", "t2"]

"""A respelling as a change: its form, its preview, drafts, blind work, downloads and undoing."""

import io
import json
from html import unescape

import pytest
from tests.support import lexicon, teams
from tests.support.changes import keys
from tests.support.glosses import glossed
from tests.support.tiers import TREES, Manager

from treegloss.formats import Reading, render
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.sentence import Sentence
from treegloss.server.lexicon import entries
from treegloss.server.transfer import imports


class Respeller(Manager):
    def respell(self, rules="", **more):
        return self.preview(self.call("POST", "/respelling/previews", {"rules": rules, **more})["id"])

    def download(self, format):
        job = self.call("POST", "/exports", {"format": format})
        self.site.jobs.run(job["id"])
        return self.client.get(f"{self.base}/exports/{job['id']}/file").data


def named(sentence, *headwords):
    """The sentence with a headword, and perhaps a number after it, for each morpheme."""
    waiting = (tuple(zip(("cf", "hn"), one.split(), strict=False)) for one in headwords)
    words = (
        word._replace(morphemes=tuple(m._replace(extra=next(waiting)) for m in word.morphemes))
        for word in sentence.words
    )
    return sentence._replace(words=tuple(words))


STORY = named(glossed("xanga-xi nan", "fox-PL run", translation="six run"), "xanga", "-xi", "nan")


@pytest.mark.parametrize("format", ["flextext", "eaf"])
def test_a_download_has_the_new_spelling_until_it_is_undone(site, client, make_glossing, access, format):
    meg = Respeller(site, client("meg"), project := make_glossing())
    file = io.BytesIO(render([STORY._replace(text="Xangaxi, nan!")], format).text.encode())
    imports.load(access("meg", project), site.cache, file, f"story.{format}", "finished")
    before = meg.download(format)
    change = meg.apply(meg.respell("x > sh\nn > ñ", letters="ng"))
    (new,) = Reading(io.BytesIO(meg.download(format)), f"story.{format}", kind="glosses")
    assert (new.line, new.forms, new.translations[0][1]) == (
        "Shangashi, ñañ!",
        ("shangashi", "ñañ"),
        "six run",
    )
    assert [(m.form, m.gloss, dict(m.extra)["cf"]) for m in new.morphemes()] == [
        ("shanga", "fox", "shanga"),
        ("shi", "PL", "-shi"),
        ("ñañ", "run", "ñañ"),
    ]
    assert "_for:" not in json.dumps(meg.get(f"/changes/{change['id']}/sentences"))
    meg.undo(change)
    assert meg.download(format) == before


@pytest.mark.both_databases
def test_a_swap_reaches_each_draft_and_open_editor_once(site, client, make_glossing, editor):
    project = make_glossing(sentences=["pata tap", "tapa", "pat"])
    meg, ann, bob = Respeller(site, client("meg"), project), editor("ann", project), editor("bob", project)
    hers, his = ann.next(), bob.next()
    ann.draft(hers, {"sentence": glossed("pat-a tap", "paw-PL tap").to_json(), "blanks": []})
    preview = meg.respell("p > t\nt > p")
    meg.tick(preview, ticks={keys(preview)[2]: False})
    change = meg.apply(preview)
    assert change["message"] == "Changed 2 sentences and 1 draft."
    assert bob.accept(his, glossed("tap-a", "tap-PL"), 409, change=his["change"])["code"] == "revised"

    def drafted(person, item):
        return Sentence.from_json(person.open(item)["draft"]["data"]["sentence"])

    assert drafted(ann, hers) == glossed("tap-a pat", "paw-PL tap")
    assert [meg.open({"id": hers["id"] + n})["words"] for n in range(3)] == [
        ["tapa", "pat"],
        ["pata"],
        ["pat"],
    ]
    meg.undo(change)
    assert drafted(ann, hers) == glossed("pat-a tap", "paw-PL tap")


def test_later_blind_work_begins_in_the_new_spelling(site, client, make_glossing, editor):
    meg = Respeller(site, client("meg"), project := make_glossing(sentences=["pat tap"]))
    meg.apply(meg.respell("a > o"))
    meg.accept(meg.next(), glossed("pot top", "one two"))
    meg.apply(meg.respell("p > t\nt > p"))
    meg.undo(meg.apply(meg.respell("o > u")))
    users = [teams.user_id(site, name) for name in ("ann", "bob")]
    meg.call(
        "POST",
        "/batches",
        {"name": "Again", "size": 1, "users": users, "people": 2, "share": 100, "again": True},
    )
    site.jobs.drain()
    assert editor("ann", project).next()["words"] == ["top", "pot"]


def test_the_form_respells_one_word_of_one_document(site, client, make_project):
    meg = Respeller(site, client("meg"), make_project(trees=TREES, sentences=["cannot stay"]))
    assert "/changes/respell" in meg.html("/changes")
    document = next(one["id"] for one in meg.get("/documents")["documents"] if one["name"] == "trees.jsonl")
    form = {"by": "word", "word": "cannot", "new_word": "kannot", "rules": "unused", "document": document}
    preview = meg.led_to(meg.client.post(f"{meg.url}/changes/respell", data=form))
    assert preview["title"] == "Respell “cannot” as “kannot” in trees.jsonl"
    assert '<span data-mark="added">kannot</span> go' in meg.page(preview)
    link = unescape(meg.page(preview)).split('">Alter this change')[0].rpartition('"')[2]
    assert 'value="kannot"' in meg.client.get(link).text
    meg.apply(preview)
    assert [meg.hits(word, "words") for word in ("cannot", "kannot")] == [1, 1]
    assert meg.hits("{tier.subt=kan}") == 1
    assert "/changes/respell?word=kannot" in meg.html("/search", q="kannot", field="words")
    for wrong, reason in (
        ({"word": "a"}, "its new spelling"),
        ({"word": "a", "new_word": "b c"}, "spaces"),
        ({"rules": "a > b", "tiers": ["word:note"]}, "not among those"),
    ):
        assert reason in meg.call("POST", "/respelling/previews", wrong, 422)["message"]


def entry(headword, gloss, morph_type="stem", allomorphs=()):
    return LexicalEntry(headword, 0, morph_type, allomorphs, (Sense((("", gloss),)),), "a note")


@pytest.fixture
def with_lexicon(site, client, make_glossing, access):
    seed = [
        named(glossed("xa sa-xa", "fox go-PL"), "xa", "sa", "-xa"),
        glossed("bah bah-i xo so", "dog dog-ACC one two"),
    ]
    project = make_glossing(seed=seed)
    added = [entry("xa", "fox", allomorphs=("xe",)), entry("sa", "go"), entry("xa", "PL", "suffix")]
    with (own := access("meg", project)).write() as session:
        entries.replace(session, own, {}, [*added, entry("bah", "dog"), entry("xux", "unused")])
    site.jobs.drain(("quick",), ("lexicon",))
    return Respeller(site, client("meg"), project), project


@pytest.mark.both_databases
def test_entries_change_with_their_morphemes_and_are_told_apart(site, with_lexicon):
    meg, project = with_lexicon
    before, ids = lexicon.glosses(site, project), lexicon.ids(site, project)
    preview = meg.respell("x > s\nh# >")
    assert "sa → sa1, so → so1, xa → sa2, xo → so2" in preview["details"]
    change = meg.apply(preview)
    after = {"ba": ["dog"], "-i": ["ACC"], "sa1": ["go"], "sa2": ["fox"], "-sa": ["PL"], "sus": ["unused"]}
    after |= {"so1": ["two"], "so2": ["one"]}
    assert lexicon.glosses(site, project) == after
    listed = lexicon.listed(site, project)
    assert [listed[ids[old]].forms for old in ("xa", "bah")] == [("sa", "se"), ("ba", "bah")]
    assert [meg.hits(number, "morpheme:hn") for number in "12"] == [1, 1]
    undoing = meg.undo(change)
    assert (lexicon.glosses(site, project), lexicon.ids(site, project)) == (before, ids)
    meg.undo(undoing)
    assert lexicon.glosses(site, project) == after


def test_a_boundary_mark_moves_no_morpheme_to_another_entry(site, with_lexicon):
    meg, project = with_lexicon
    refusal = meg.call("POST", "/respelling/previews", {"rules": "x > =x"}, 422)
    assert "would become “=" in refusal["message"]
    before = lexicon.glosses(site, project)
    meg.apply(meg.respell("hi > h-i"))
    assert lexicon.glosses(site, project) == before


def test_the_lexicon_stays_for_one_document_and_is_not_numbered_from_an_old_preview(
    site, access, with_lexicon
):
    meg, project = with_lexicon
    preview = meg.respell("u > i")
    assert preview["can_apply"] and not preview["groups"]
    with (own := access("meg", project)).write() as session:
        entries.replace(session, own, {}, [entry("xix", "later")])
    site.jobs.run((job := meg.call("POST", f"/changes/previews/{preview['id']}/apply"))["id"])
    assert "other homographs" in meg.get(f"/changes/{job['id']}")["message"]
    meg.apply(meg.respell("x > z", document=meg.get("/documents")["documents"][0]["id"]))
    assert lexicon.listed(site, project)[lexicon.ids(site, project)["xa"]].forms == ("xa", "xe", "za")


@pytest.mark.both_databases
def test_one_text_of_a_document_is_respelled_with_its_drafts_alone(site, client, make_glossing, editor):
    stories = [Sentence.plain(["xa"])._replace(meta=(("title", title),)) for title in ("Fox", "Owl")]
    meg = Respeller(site, client("meg"), project := make_glossing(sentences=stories))
    items = []
    for name in ("ann", "bob"):
        items.append((person := editor(name, project)).next())
        person.draft(items[-1], {"sentence": glossed("xa", "go").to_json(), "blanks": []})
    assert "Only in Owl" in meg.html("/changes/respell", text=items[1]["id"])
    preview = meg.respell("x > s", text=items[1]["id"])
    assert preview["title"] == "Respell x → s in Owl"
    assert meg.apply(preview)["message"] == "Changed 1 sentence and 1 draft."
    assert [meg.open(item)["words"] for item in items] == [["xa"], ["sa"]]

"""The lexicon's pages: search, inconsistencies, reanalysis, abbreviations and the word list."""

import io
import re
from html import unescape

import pytest
from tests.formats.dictionaries.test_originals import FILES
from tests.support import downloads
from tests.support.changes import Changer, keys
from tests.support.editor import base
from tests.support.glosses import glossed
from tests.support.reviews import add_versions

from treegloss.formats import GLOSSES, Reading, read_word_list
from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.notation import items
from treegloss.glosses.searching import SEARCHABLE
from treegloss.glosses.sentence import Entry, Sentence, Word
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.lexicon import reanalyses

SEED = [
    glossed("ta-mik ev", "go-PST house", translation="We went home."),
    glossed("ye-mik ye-mik", "eat-PST eat-PST", translation="We ate and ate."),
    glossed("év ev-de", "year hoouse-EVID"),
    glossed("ev", "house"),
]


class Pages:
    def __init__(self, site, client, access):
        self.site, self.client, self.access = site, client, access
        self.url, self.api = f"/projects/{access.project.id}", Changer(site, client, access.project.id)

    def get(self, path, **query):
        response = self.client.get(self.url + path, query_string=query, follow_redirects=True)
        assert response.status_code == 200
        return response.text

    def post(self, path, query=None, **data):
        """The page that it leads to, once the jobs are done."""
        response = self.client.post(self.url + path, query_string=query, data=data)
        self.site.jobs.drain()
        return self.client.get(response.location).text if response.location else response.text

    def glosses(self):
        text = downloads.render(self.site, self.access, "markers", "all")[0]
        return [" ".join(items(sentence)) for sentence in Reading(text, "all.txt", kind=GLOSSES)]

    def analyses(self, form):
        return {e["gloss"]: e["count"] for e in self.api.get(f"/glosses/concordance?form={form}")["analyses"]}

    def apply(self, preview):
        message = self.api.apply(preview)["message"]
        self.site.jobs.drain()
        return message

    def undo(self):
        return self.post(re.search(r'action="/projects/\d+(/changes.*?)"', self.get("/changes"))[1])

    def mend(self, ticked, spared=0):
        """Tick inconsistencies, and make the change that is previewed but for the first few occurrences."""
        before = self.glosses()
        preview = self.api.led_to(
            self.client.post(f"{self.url}/lexicon/inconsistencies/mend", data={"ticked": ticked})
        )
        page = self.api.page(preview)
        assert self.glosses() == before
        self.api.tick(preview, ticks=dict.fromkeys(keys(preview)[:spared], False))
        self.apply(preview)
        return page

    def correct(self, number, sentence):
        item = self.api.open({"id": self.api.get("/glosses/texts")["texts"][0]["first"] + number})
        self.api.act("accept", item, base=base(item), analysis=sentence.to_json(), next=False)


@pytest.fixture
def pages(site, client, access, make_glossing):
    def make(**arguments):
        return Pages(site, client("meg"), access("meg", make_glossing(**arguments)))

    return make


def values(page, name):
    return [unescape(value) for value in re.findall(rf'name="{name}" value="(.*?)"', page)]


def listed(page):
    return re.findall(r'<a class="form" href=".*?"><bdi>(.*?)</bdi>', page)


def test_searching(pages):
    meg = pages(seed=[*SEED, glossed("sev", "love")])
    assert listed(meg.get("/lexicon", order="frequent"))[:3] == ["ev", "-mik", "ye"]
    assert listed(meg.get("/lexicon", text="EV")) == ["ev", "év", "-de", "sev"]
    assert listed(meg.get("/lexicon", text="-mik")) == listed(meg.get("/lexicon", text="pst")) == ["-mik"]
    assert listed(meg.get("/lexicon"))[:3] == ["-de", "ev", "év"]
    assert "No entry matches" in meg.get("/lexicon", text="%")
    entry = meg.get("/lexicon/morpheme", form="ev", gloss="house")
    assert "2 examples" in entry and "We went home." in entry


@pytest.mark.parametrize("labels", ["both", "pos", "combined"])
def test_every_page_shows_markup_as_text(pages, labels):
    meg = pages(seed=[glossed(r"\<i> a", r"\<i> X", r"\<i> Y", "<i>")], labels=labels)
    for path in ("", "/morpheme", "/inconsistencies", "/reanalyse", "/word-list"):
        assert not re.search("<i>", meg.get(f"/lexicon{path}", form="<i>" if "morph" in path else r"\<i>"))
    assert "&lt;i&gt;" in meg.get("/lexicon") and "&lt;i&gt;" in meg.get("/sentences", text="<i>")


@pytest.mark.parametrize("updates_at_most", [30, 1], ids=["by updates", "by training again"])
def test_reanalysis_of_chosen_occurrences_and_its_undoing(pages, monkeypatch, updates_at_most):
    monkeypatch.setattr(knowledge, "MAX_UPDATES", updates_at_most)
    meg = pages(seed=SEED, sentences=["tamik"])
    before, change = meg.glosses(), {"form": "mik", "new_form": "mi-k", "new_gloss": "PST-1PL"}
    preview = meg.api.reanalyse(**change)
    assert [len(one["ticks"]) for one in preview["proposals"]] == [1, 2] and meg.glosses() == before
    assert "ye-mik (word 2)" in meg.api.page(preview)
    meg.api.tick(preview, ticks={keys(preview)[1]: False})
    assert meg.apply(preview) == "Changed 2 sentences."
    assert meg.glosses() == ["go-PST-1PL house", "eat-PST eat-PST-1PL", *before[2:]]
    assert (meg.analyses("mik"), meg.analyses("k")) == ({"PST": 1}, {"1PL": 2})
    assert items(Sentence.from_json(meg.api.next()["view"]["sentence"])) == ["go-PST-1PL"]

    meg.correct(0, glossed("ta-mi-k ev", "go-PST-1PL home"))
    assert "Changed 2 sentences." in meg.undo() and "Undone" in meg.get("/changes")
    assert meg.glosses() == ["go-PST home", *before[1:]] and meg.analyses("k") == {}
    meg.undo()
    assert meg.glosses()[:2] == ["go-PST-1PL home", "eat-PST eat-PST-1PL"]


def test_punctuation_stands_close_in_an_example(site, pages):
    made = pages(sentences=["oh , kuşlar !"])
    words = Word(",", punctuation=True), *glossed("kuş-lar", "bird-PL").words, Word("!", punctuation=True)
    sentence = Sentence((Word("oh"), *words))
    add_versions(site, made.access.project.id, ann=[sentence], bob=[sentence])
    assert "oh, <mark>kuş-lar</mark>!</a>" in made.get("/lexicon", text="kuş")


@pytest.fixture
def twice(site, pages):
    """One sentence that waits for an adjudicator, and one that only Ann has finished."""
    made = pages(sentences=["kediler", "kuşlar"])
    first = [glossed("kedi-ler", "cat-COLL"), glossed("kuş-lar", "bird-COLL")]
    add_versions(site, made.access.project.id, ann=first, bob=[glossed("kedi-ler", "kitten-COLL")])
    return made


def stored_glosses(pages):
    with pages.site.db.read() as session:
        rows = session.execute(queries.annotated(pages.access.project.id))
        return {item for *_, analysis in rows for item in items(Sentence.from_json(analysis))}


@pytest.mark.parametrize(("box", "bird"), [(True, "bird-GRP"), (False, "bird-COLL")])
def test_a_box_says_whether_blind_work_changes_with_the_ticked(twice, box, bird):
    preview = twice.api.reanalyse(gloss="COLL", new_gloss="GRP")
    assert preview["hidden"] and [one["owner"] for one in preview["proposals"]] == ["ann", "bob"]
    assert "bird" not in twice.api.page(preview)
    twice.api.tick(preview, hidden=box)
    assert twice.apply(preview) == ("Changed 2 sentences." if box else "Changed 1 sentence.")
    assert {"cat-GRP", "kitten-GRP", bird} <= stored_glosses(twice)
    twice.undo()
    assert {"cat-COLL", "kitten-COLL", "bird-COLL"} <= stored_glosses(twice)


def test_what_only_blind_work_has_can_be_changed(twice):
    preview = twice.api.reanalyse(gloss="bird", new_gloss="fowl")
    assert not preview["groups"] and "kuş" not in twice.api.page(preview)
    twice.apply(preview)
    assert "fowl-COLL" in stored_glosses(twice)


def test_the_lexicon_names_versions_and_says_what_it_leaves_out(twice):
    entry = twice.get("/lexicon/morpheme", form="kedi")
    for page in (entry, twice.api.page(twice.api.reanalyse(form="kedi"))):
        assert re.findall(r"<bdi>(\w+)</bdi>’s version", page) == ["ann", "bob"]
    for page in (entry, twice.get("/lexicon"), twice.get("/lexicon/inconsistencies")):
        assert "1 sentence being annotated blind" in page
    lines = twice.api.get("/glosses/concordance?form=kedi")["lines"]
    assert [line["owner"] for line in lines] == ["ann", "bob"]


def test_versions_that_wait_for_an_adjudicator_are_shown_and_reanalysed(site, make_glossing, editor):
    project = make_glossing(sentences=["kediler"])
    versions = {"ann": [glossed("kedi-ler", "cat-PL")], "bob": [glossed("kedi-ler", "kitten-PL")]}
    (item,) = add_versions(site, project, **versions)
    meg = editor("meg", project)
    assert f"/annotate/{item}" in meg.client.get(f"/projects/{project}/lexicon").text
    preview = meg.get("/lexicon/reanalyses/preview?gloss=PL&new_gloss=COLL")
    shown = [(one["item"], one["new"]["gloss"]) for one in preview["occurrences"]]
    assert shown == [(item, "cat-COLL"), (item, "kitten-COLL")]
    change = {"changes": [{"gloss": "PL", "new_gloss": "COLL"}], "newest": preview["newest"]}
    meg.call("POST", "/lexicon/reanalyses", change | {"only": [preview["occurrences"][1]["key"]]})
    site.jobs.drain()
    (left,) = meg.get("/lexicon/reanalyses/preview?gloss=PL")["occurrences"]
    assert left["old"]["gloss"] == "cat-PL"


def test_a_preview_does_not_wait_for_the_model(pages, site, monkeypatch):
    monkeypatch.setattr(knowledge, "MAX_UPDATES", 1)
    meg = pages(seed=SEED)
    change = Change(form="mik", new_form="mi-k")
    site.jobs.run(reanalyses.start(meg.access, [change], reanalyses.newest_revision(meg.access)).id)
    page = meg.get("/lexicon")
    assert "up to date" in page and not listed(page) and meg.api.get("/lexicon")["outdated"]
    assert meg.api.get("/lexicon/inconsistencies")["outdated"]
    assert meg.api.get("/lexicon/reanalyses/preview?form=mi-k")["total"] == 3


@pytest.mark.parametrize("by_page", [True, False])
def test_what_changed_after_the_preview_is_left_alone(pages, by_page):
    meg, change = pages(seed=SEED), {"gloss": "PST", "new_gloss": "AOR"}
    preview, newest = meg.api.reanalyse(**change), reanalyses.newest_revision(meg.access)
    meg.correct(0, glossed("ev ta-mik", "house walk-PST"))
    if by_page:
        done = meg.api.apply(preview)
    else:
        done = meg.api.finished(
            meg.api.call("POST", "/lexicon/reanalyses", {"changes": [change], "newest": newest})
        )
    assert (
        done["message"] == "Changed 1 sentence. What has been edited since was left as it is, in 1 sentence."
    )
    assert meg.glosses()[:2] == ["house walk-PST", "eat-AOR eat-AOR"]


def test_inconsistencies_are_mended_or_dismissed(pages):
    meg = pages(seed=[*SEED, glossed("yemik", "eat.PST")])
    page = meg.get("/lexicon/inconsistencies")
    (key,) = values(page, "ticked")
    assert "hoouse" in key and not values(
        meg.post("/lexicon/inconsistencies", ticked=key, kind="gloss-spelling"), "ticked"
    )
    assert values(meg.get("/lexicon/inconsistencies", kind="dismissed"), "ticked") == [key]
    meg.post("/lexicon/inconsistencies", ticked=key, restore="yes")
    meg.mend([key, *values(meg.get("/lexicon/inconsistencies", kind="segmentation"), "ticked")])
    assert meg.analyses("ev") == {"house": 3} and meg.glosses()[-1] == "eat-PST"
    assert "Nothing looks inconsistent" in meg.get("/lexicon/inconsistencies")


def test_the_usual_analysis_is_previewed_with_its_own_glosses_and_spares_homophones(pages):
    def word(cut, gloss):
        return Sentence((glossed(cut, gloss).words[0]._replace(form="geldi"),))

    rare = [word("gel-e", "come-DAT")] * 2
    meg = pages(seed=[*[word("gel-di", "come-PST")] * 3, *rare, word("geld-i", "money-ACC")])
    listing = meg.get("/lexicon/inconsistencies", kind="segmentation")
    assert (listing.count("Homophones?"), listing.count("Preview the change")) == (1, 1)
    preview = meg.mend(values(listing, "ticked"), spared=1)
    assert "2 sentences" in preview and "Left out 1 row" in preview
    assert meg.glosses()[3:] == ["come-DAT", "come-PST", "money-ACC"]
    assert "Tick at least one" in meg.post("/lexicon/inconsistencies/mend", ticked="gone")


def test_no_page_shows_the_escapes_of_the_notation(pages):
    def word(cut, gloss):
        return Sentence((glossed(cut, gloss).words[0]._replace(form="az-az"),))

    meg = pages(seed=[*[word(r"az\-az", r"\<Not.Sure>")] * 3, word(r"az\-a-z", r"\<Not.Sure>-ADV")])
    meg.correct(0, word(r"a-z\-az", r"\<Not.Sure>"))
    first = meg.api.get("/glosses/texts")["texts"][0]["first"]
    shown = [
        meg.get("/lexicon"),
        meg.get("/lexicon/morpheme", form="az-az"),
        meg.get("/lexicon/inconsistencies", kind="segmentation"),
        meg.get(f"/sentences/{first}/history"),
    ]
    texts = [unescape(re.sub(r"<[^>]*>", "", page)) for page in shown]
    texts += [problem["message"] for problem in meg.api.open({"id": first})["view"]["problems"]]
    texts += [one.analysis for one in SEARCHABLE.occurrences(word(r"az\-az", "x"))]
    assert len(texts) == 6 and all("az-az" in text and "\\" not in text for text in texts)


def test_abbreviations_follow_the_sentences_until_they_are_edited(pages):
    meg = pages(seed=[*SEED, glossed("a a a a a", "E3S E3S E3S E3S E3S")])
    page = meg.get("/abbreviations")
    assert (
        values(page, "label")[0] == "EVID"
        and 'E3S is listed" checked' in page
        and 'EVID is listed" checked' not in page
    )
    edit = {"label": ["EVID", "PL"], "meaning": ["evidential", "plural"], "listed": "EVID"}
    assert "is no abbreviation" in meg.post("/abbreviations", new_label="pst.x", **edit)
    assert "Saved the list" in meg.post("/abbreviations", **edit)
    known = meg.api.get("/glosses/setup")["abbreviations"]
    assert (known["EVID"], known["E3S"], known["SG"], "PL" in known) == ("evidential", "", "singular", False)
    assert (
        meg.api.call("POST", "/glosses/abbreviations", {"label": "SG", "meaning": "x"})["abbreviations"]
        == known
    )


def test_a_word_list_starts_an_empty_project_and_comes_back_out(pages):
    meg = pages(sentences=["evler"])

    def upload(text, **fields):
        return meg.post("/lexicon/word-list", file=(io.BytesIO(text.encode("utf-16")), "words.csv"), **fields)

    assert "No header was found" in upload("ev;house")
    assert "has 2 entries" in upload("My words\r\nForm;Gloss\r\nev;house\r\n\r\n-ler;PL\r\n")
    assert items(Sentence.from_json(meg.api.next()["view"]["sentence"])) == ["house-PL"]
    meg.api.call(
        "PATCH", "/lexicon/word-list", {"add": [{"form": "ev", "gloss": "house", "note": "=1+1"}]}, 204
    )
    data = meg.client.get(f"{meg.url}/lexicon/file").data
    assert b"'=1+1" in data and b"'-ler" in data
    assert read_word_list(data, "back.csv")[0] == [Entry("ev", "house", note="=1+1"), Entry("-ler", "PL")]
    meg.api.call("PATCH", "/lexicon/word-list", {"remove": [{"form": "-ler", "gloss": "PL"}]}, 204)
    assert listed(meg.get("/lexicon")) == ["ev"]
    upload("form,gloss\nsu,water", replace="yes")
    assert listed(meg.get("/lexicon")) == ["su"]


@pytest.mark.parametrize(("name", "format"), [("a.lift", "lift"), ("a.sfm", "mdf"), ("a.csv", "word-list")])
def test_an_imported_dictionary_comes_back_as_it_came_but_for_what_is_added(pages, name, format):
    meg, given = pages(sentences=["kedi"]), FILES[name][""].encode()
    meg.post("/lexicon/word-list", file=(io.BytesIO(given), name))
    assert f'value="{format}"' in meg.get("/lexicon/word-list")
    assert meg.client.get(f"{meg.url}/lexicon/file?format={format}").data == given
    meg.api.call("PATCH", "/lexicon/word-list", {"add": [{"form": "ev", "gloss": "house"}]}, 204)
    data = meg.client.get(f"{meg.url}/lexicon/file?format={format}").data
    assert data.startswith(given.removesuffix(b"</lift>")) and b"house" in data


def test_a_reanalysis_reaches_a_draft(pages):
    meg = pages(seed=SEED, sentences=["tamik"])
    item = meg.api.next()
    meg.api.draft(item, {"sentence": glossed("ta-mik", "walk-PST").to_json(), "blanks": []})
    assert meg.apply(meg.api.reanalyse(gloss="PST", new_gloss="AOR")) == "Changed 2 sentences and 1 draft."
    assert items(Sentence.from_json(meg.api.open(item)["draft"]["data"]["sentence"])) == ["walk-AOR"]

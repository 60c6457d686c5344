"""Editing, splitting and merging entries, and dictionaries in and out."""

import io
from copy import deepcopy
from pathlib import Path
from zipfile import ZipFile

import pytest
from lxml import etree
from tests.server.transfer.test_exporting import written
from tests.support import downloads, lexicon
from tests.support.changes import Changer, keys
from tests.support.editor import base
from tests.support.glosses import declare, glossed

from treegloss.errors import UserError
from treegloss.formats import GLOSSES, Reading
from treegloss.formats.dictionaries import OBJECT_LANGUAGE, read_dictionary, write_dictionary
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.usage import usages_in
from treegloss.glosses.notation import items
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.lexicon import dictionaries, entries, rows, word_list
from treegloss.server.lexicon.entry import editing
from treegloss.server.platform.tables import Project
from treegloss.server.projects.languages import languages_of
from treegloss.server.transfer import imports
from treegloss.server.transfer.archive import packing, unpacking
from treegloss.server.transfer.imports.intake import Choices
from treegloss.server.transfer.uploads import Given
from treegloss.tiers import naming

SHARED = Path(__file__).parents[4] / "shared/formats"
SENT = {"X-Requested-With": "form"}
MDF = "\\lx ev\n\\ps n\n\\ge house\n\\de a building\n\\zz kept\n\n\\lx su\n\\ps n\n\\ge water\n"


def with_tiers(sentence, **values):
    """The sentence with these values on its first morpheme."""
    (first, *rest), *words = sentence.words[0].morphemes, *sentence.words[1:]
    first = first._replace(extra=tuple((name.replace("_", "-"), value) for name, value in values.items()))
    return sentence._replace(words=(sentence.words[0]._replace(morphemes=(first, *rest)), *words))


SEED = [
    with_tiers(glossed("a ev-ler", "be house-PL", "v n-sfx"), cf="a"),
    with_tiers(glossed("a cha-lar", "say tea-PLUR", "v n-sfx"), cf="a", gls_ru="сказать"),
    glossed("cu a", "water say", "n v"),
]
MADE = {
    "a": ["be", "say"],
    "cha": ["tea"],
    "cu": ["water"],
    "ev": ["house"],
    "-lar": ["PLUR"],
    "-ler": ["PL"],
}


class Lexicographer(Changer):
    def path(self, name):
        return f"/lexicon/entries/{lexicon.ids(self.site, self.project)[name]}"

    def read(self, name):
        return self.get(self.path(name))

    def edit(self, name, base=None, status=200, sense=0, overwrite=False, **fields):
        base = base or self.read(name)["entry"]
        entry = deepcopy(base)
        for field, value in fields.items():
            (entry if field in entry else entry["senses"][sense])[field] = value
        return self.call(
            "PUT", self.path(name), {"base": base, "entry": entry, "overwrite": overwrite}, status
        )

    def made(self, preview):
        change = self.apply(self.preview(preview))
        self.site.jobs.drain(("quick",), ("lexicon",))
        return change

    def undone(self, change):
        change = self.undo(change)
        self.site.jobs.drain(("quick",), ("lexicon",))
        return change

    def glosses(self):
        return lexicon.glosses(self.site, self.project)

    def sentences(self):
        text = downloads.render(self.site, self.access, "gloss-jsonl", "all")[0]
        return list(Reading(text, "all.jsonl", kind=GLOSSES))

    def bring(self, data, name, purpose="seed"):
        result = imports.load(self.access, self.site.cache, io.BytesIO(data), name, purpose)
        self.site.jobs.drain(("quick",), ("lexicon",))
        return result

    def file(self, format):
        return self.client.get(f"{self.url}/lexicon/file?format={format}").data


@pytest.fixture
def person(site, client, access, make_glossing):
    def make(name="meg", project=None, seed=SEED, **settings):
        project = project or make_glossing(seed, **settings)
        made = Lexicographer(site, client(name), project)
        made.project, made.access = project, access(name, project)
        return made

    return make


@pytest.mark.both_databases
def test_browsing_and_searching(person):
    meg = person()

    def found(query=""):
        return [one["entry"]["headword"] for one in meg.get(f"/lexicon/entries?{query}")["entries"]]

    assert found() == ["a", "cha", "cu", "ev", "lar", "ler"]
    meg.call("PUT", "/lexicon/alphabet", {"letters": "e, a, c, ch l r u v"}, 204)
    assert found() == ["ev", "a", "cu", "cha", "ler", "lar"] and found("letter=ch") == ["cha"]
    meg.edit("ev", allomorphs=["öy"], definitions={"": "A Dwelling"})
    assert found("text=OY") == found("text=dwell") == found("text=hous") == ["ev"]
    assert found("text=СКАЗ") == found("pos=v") == found("order=frequent")[:1] == ["a"]
    assert found("text=-lar") == ["lar"] and found("text=%25") == []
    whole = meg.read("a")
    assert whole["uses"] == [1, 2] and [line["hits"] for line in whole["examples"][1]] == [[[0, 0]], [[1, 0]]]


def test_two_people_at_once_lose_nothing(person):
    meg = person()
    ann, base = person("ann", meg.project), meg.read("a")["entry"]
    meg.edit("a", base, note="Irregular", definitions={"": "to exist"})
    ann.edit("a", base, sense=1, definitions={"": "to speak"}, allomorphs=["ah"])
    assert "to exist" in ann.edit("a", base, 409, definitions={"": "to live"})["message"]
    ann.edit("a", base, overwrite=True, definitions={"": "to live"})
    whole = meg.read("a")
    assert (whole["entry"]["note"], whole["entry"]["allomorphs"]) == ("Irregular", ["ah"])
    assert [sense["definitions"][""] for sense in whole["entry"]["senses"]] == ["to live", "to speak"]
    assert [(step["user"], *step["senses"][0]) for step in whole["history"]] == [
        ("ann", "Changed the definition from “to exist” to “to live”"),
        ("ann",),
        ("meg", "Added the definition “to exist”"),
    ]
    assert "only a manager" in ann.edit("a", None, 422, glosses={"": "exist"})["message"]
    assert "is in use" in meg.edit("a", None, 422, senses=[])["message"]


@pytest.mark.parametrize("updates_at_most", [30, 0], ids=["at once", "by the job"])
def test_splitting_a_homophone_and_undoing_it(person, monkeypatch, updates_at_most):
    meg = person()
    monkeypatch.setattr(knowledge, "MAX_UPDATES", updates_at_most)
    before, preview = meg.sentences(), meg.call("POST", f"{meg.path('a')}/split", {"senses": [1]})
    assert meg.glosses() == MADE and "Split ‘say’ from a" in meg.page(preview)
    change, rest = meg.made(preview["id"]), {name: MADE[name] for name in MADE if name != "a"}
    assert meg.glosses() == rest | {"a1": ["be"], "a2": ["say"]} and meg.read("a2")["uses"] == [2]
    assert [dict(one.words[0].morphemes[0].extra).get("hn") for one in meg.sentences()] == ["1", "2", None]
    undoing = meg.undone(change)
    assert meg.glosses() == MADE and meg.sentences() == before and not word_list.lines(meg.access)
    assert "What is taken back" in meg.client.get(f"{meg.url}/changes/{undoing['id']}").text
    redoing = meg.undone(undoing)
    assert meg.glosses() == rest | {"a1": ["be"], "a2": ["say"]}
    meg.undone(redoing)
    assert meg.glosses() == MADE and not word_list.lines(meg.access)


@pytest.mark.parametrize(
    ("sense", "senses", "gloss"), [(None, ["PL", "PLUR"], "tea-PLUR"), (0, ["PL"], "tea-PL")]
)
def test_merging_and_making_an_allomorph(person, sense, senses, gloss):
    meg = person()
    before, into = meg.sentences(), meg.read("-ler")["id"]
    change = meg.made(meg.call("POST", f"{meg.path('-lar')}/merge", {"into": into, "sense": sense})["id"])
    assert meg.glosses()["-ler"] == senses and "-lar" not in meg.glosses()
    assert meg.read("-ler")["entry"]["allomorphs"] == ["lar"] and items(meg.sentences()[1])[1] == gloss
    undoing = meg.undone(change)
    assert meg.glosses() == MADE and meg.sentences() == before and not word_list.lines(meg.access)
    meg.undone(undoing)
    assert meg.glosses()["-ler"] == senses and "-lar" not in meg.glosses()


def test_a_sense_takes_its_glosses_into_the_sentences(site, person):
    meg = person()
    declare(site, meg.project, *(naming.declared("morpheme", name) for name in ("cf", "gls-ru")))
    before = meg.sentences()
    preview = meg.edit("a", sense=1, glosses={"": "speak", "ru": "говорить"}, pos="vt")["preview"]
    assert meg.glosses() == MADE
    change = meg.made(preview)
    named, plain = meg.sentences()[1].words[0].morphemes[0], meg.sentences()[2].words[1].morphemes[0]
    assert (named.gloss, named.pos, dict(named.extra)) == ("speak", "vt", {"cf": "a", "gls-ru": "говорить"})
    assert (plain.gloss, plain.extra) == ("speak", ()) and meg.glosses()["a"] == ["be", "speak"]
    meg.undone(change)
    assert meg.glosses() == MADE and meg.sentences() == before


def test_a_morph_type_that_the_side_belies_is_named_in_the_sentences(person):
    meg = person()
    meg.made(meg.edit("-ler", morph_type="stem")["preview"])
    assert "ler" in meg.glosses() and "-ler" not in meg.glosses() and meg.read("ler")["uses"] == [1]


def test_a_preview_does_not_overwrite_a_later_edit(site, person):
    meg = person()
    preview = meg.call("POST", f"{meg.path('a')}/split", {"senses": [1]})
    meg.edit("a", sense=1, definitions={"": "Later"})
    job = meg.call("POST", f"/changes/previews/{meg.preview(preview['id'])['id']}/apply")
    site.jobs.run(job["id"])
    assert "has changed since the preview" in meg.get(f"/changes/{job['id']}")["message"]
    assert meg.glosses() == MADE and meg.read("a")["entry"]["senses"][1]["definitions"] == {"": "Later"}


def test_a_note_that_is_saved_after_the_preview_of_a_regloss_stays(person):
    meg = person()
    preview = meg.edit("a", sense=1, glosses={"": "speak"})["preview"]
    assert "Change the gloss from “say” to “speak”" in meg.preview(preview)["details"]
    person("ann", meg.project).edit("a", note="Later", definitions={"": "to exist"})
    change = meg.made(preview)
    entry = meg.read("a")["entry"]
    assert meg.glosses()["a"] == ["be", "speak"]
    assert (entry["note"], entry["senses"][0]["definitions"]) == ("Later", {"": "to exist"})
    meg.undone(change)
    assert meg.glosses() == MADE and meg.read("a")["entry"]["note"] == "Later"


def test_homophones_with_one_gloss_are_split_by_occurrence(person):
    meg = person(
        seed=[glossed("ev-i su-i", "house-3 water-3"), glossed("gel-i", "come-3"), glossed("at-i", "horse-3")]
    )
    before, body = meg.sentences(), {"senses": [0], "by_occurrence": True}
    preview = meg.preview(meg.call("POST", f"{meg.path('-i')}/split", body)["id"])
    assert not preview["can_apply"] and "su-i (word 2)" in meg.page(preview)
    meg.tick(preview, ticks=dict.fromkeys(keys(preview)[1:3], True))
    change = meg.made(preview["id"])
    numbers = [dict(m.extra).get("hn") for one in meg.sentences() for m in one.morphemes() if m.form == "i"]
    assert numbers == [None, "2", "2", None] and meg.glosses()["-i2"] == ["3"]
    assert meg.read("-i1")["uses"] == meg.read("-i2")["uses"] == [2]
    meg.undone(change)
    assert meg.sentences() == before and meg.read("-i")["uses"] == [4] and "-i2" not in meg.glosses()


def test_flex_gets_the_homophone_that_the_lexicon_shows_whatever_its_number(site, person):
    meg = person(seed=[glossed("ev-i", "house-3"), glossed("gel-i", "come-3")])
    body = {"senses": [0], "by_occurrence": True}
    preview = meg.preview(meg.call("POST", f"{meg.path('-i')}/split", body)["id"])
    meg.tick(preview, ticks={keys(preview)[1]: True})
    meg.made(preview["id"])
    assert not meg.edit("-i1", homograph=3)["preview"]
    assert meg.read("-i3")["uses"] == meg.read("-i2")["uses"] == [1]
    with ZipFile(io.BytesIO(written(site, meg.access, "flex")[0])) as files:
        text = files.read(next(name for name in files.namelist() if name.endswith(".flextext")))
    assert etree.fromstring(text).xpath("//morph[item='-i']/item[@type='hn']/text()") == ["3", "2"]


@pytest.mark.parametrize("verbs", [["split"], ["join", "split"]])
def test_an_undo_follows_a_sentence_that_was_split_or_joined(person, verbs):
    meg = person(seed=[glossed("a a", "say say"), glossed("a a", "speak say"), glossed("su", "water")])
    item = meg.read("a")["examples"][0][0]["item"]
    change = meg.made(meg.edit("a", glosses={"": "speak"})["preview"])
    for verb in verbs:
        body = {"id": f"{verb}-{item}", "base": base(meg.open({"id": item}))} | (
            {"position": 1} if verb == "split" else {}
        )
        item = meg.call("POST", f"/items/{item}/{verb}", body)["items"][0]
    assert not meg.undone(change)["edited"]
    assert [gloss for one in meg.sentences() for gloss in items(one)] == [
        "say",
        "say",
        "speak",
        "say",
        "water",
    ]
    assert meg.glosses()["a"] == ["say", "speak"]


def test_a_second_entry_with_a_headword_is_asked_about_and_both_are_numbered(person):
    meg = person(seed=())
    form = {"base": '{"headword": ""}', "headword": "tuna", "0:glosses:": "water"}
    meg.client.post(path := f"{meg.url}/lexicon/entries/new", data=form)
    question = meg.client.post(path, data=form, headers=SENT).json["message"]
    assert "has tuna ‘water’ already" in question and meg.glosses() == {"tuna": ["water"]}
    meg.client.post(path, data=form | {"confirmed": question}, headers=SENT)
    assert meg.glosses() == {"tuna1": ["water"], "tuna2": ["water"]}


def test_a_gloss_in_the_main_language_joins_a_sense_that_has_only_a_further_one(person):
    seed = [with_tiers(glossed("ev", gloss, "n"), gls_en="house") for gloss in ("casa", "lar")]
    meg = person(seed=seed, gloss_languages="pt, en")
    meg.bring(MDF.encode(), "words.sfm")
    assert meg.glosses()["ev"] == ["casa", "lar"] and meg.read("ev")["uses"] == [1, 1]
    back = read_dictionary(meg.file("lift"), "back.lift").entries[0].senses[0]
    assert dict(back.glosses) == {"pt": "casa", "en": "house"} and back.definitions


def test_a_split_does_not_take_a_number_that_has_been_given_since(site, person):
    meg = person()
    preview = meg.call("POST", f"{meg.path('a')}/split", {"senses": [1]})
    editing.add(meg.access, editing.EntryFields(headword="a", homograph=2, morph_type="stem"))
    job = meg.call("POST", f"/changes/previews/{meg.preview(preview['id'])['id']}/apply")
    site.jobs.run(job["id"])
    assert "has changed since the preview" in meg.get(f"/changes/{job['id']}")["message"]


@pytest.mark.both_databases
def test_a_dictionary_adds_and_updates_and_keeps_what_was_written_here(person):
    meg = person()
    assert "1 new, 1 updated" in meg.bring(MDF.encode(), "words.sfm")["message"]
    assert meg.glosses() == MADE | {"su": ["water"]} and meg.read("ev")["uses"] == [1]
    meg.edit("ev", definitions={"en": "a home"})
    assert "2 unchanged" in meg.bring(MDF.encode(), "words.sfm")["message"]
    meg.bring(MDF.replace("\\ps n", "\\ps noun").encode(), "words.sfm")
    assert "\\lx ev\n\\ps noun\n\\ge house\n\\de a home\n\\zz kept\n" in meg.file("mdf").decode()
    assert len(read_dictionary(meg.file("lift"), "back.lift").entries) == 7


@pytest.mark.both_databases
def test_an_import_is_undone_and_its_file_can_come_again(site, person):
    meg, later = person(), "\\lx at\n\\ge horse\n\n" + MDF.replace("a building", "a home")
    bare = meg.file("mdf")
    meg.bring(MDF.encode(), "words.sfm")
    first = meg.file("mdf")
    meg.bring(f"\\_sh v3.0  400  Later\n\n{later}".encode(), "words.sfm")
    second, (newer, older) = meg.file("mdf"), meg.get("/changes")["changes"]
    assert (newer["title"], newer["message"]) == (
        "Import words.sfm into the lexicon",
        "Entries: 1 new, 1 updated, 1 unchanged.",
    )
    undoing = meg.undone(newer)
    assert meg.file("mdf") == first
    redoing = meg.undone(undoing)
    assert meg.file("mdf") == second
    meg.undone(redoing)
    assert "1 new, 1 updated" in meg.bring(later.encode(), "words.sfm")["message"]
    meg.undone(meg.get("/changes")["changes"][0])
    meg.undone(older)
    assert meg.file("mdf") == bare and meg.glosses() == MADE and not word_list.lines(meg.access)


def test_undoing_an_import_takes_back_its_languages_until_a_text_has_come(site, person):
    meg, entry = person(seed=()), LexicalEntry("ev", senses=(Sense((("de", "Haus"),)),))

    def languages():
        with site.db.read() as session:
            return languages_of(session.get_one(Project, meg.project))[:2]

    none = languages()
    meg.bring(write_dictionary([entry], "lift", {OBJECT_LANGUAGE: "tr"}), "words.lift")
    assert languages() == ("tr", ("de",)) != none
    undoing = meg.undone(meg.get("/changes")["changes"][0])
    assert languages() == none
    redoing = meg.undone(undoing)
    meg.bring(b"\\t ev\n\\m ev\n\\g Haus\n\\l Haus\n", "text.txt")
    meg.undone(redoing)
    assert languages() == ("tr", ("de",))


def test_undoing_an_import_in_an_archived_copy_spares_what_was_edited_since(site, person):
    meg = person()
    meg.bring(MDF.encode(), "words.sfm")
    meg.edit("su", note="Mine")
    packing.write(meg.access, file := io.BytesIO())
    choices = unpacking.Choices(name="Copy")
    copy = person("admin", unpacking.load(site.db, site.cache, file, "new.zip", choices)["project"])
    assert "Left alone 1 entry" in copy.undone(copy.get("/changes")["changes"][0])["message"]
    assert [line.form for line in word_list.lines(copy.access)] == ["su"] and len(
        word_list.lines(meg.access)
    ) == 2


def test_an_upload_tells_a_word_list_from_a_table_of_glossed_text(site, person):
    meg, table = person(), b"form,gloss,note\nev,house,a note\n-de,LOC,\n"

    def preview(data, **choices):
        return imports.preview(
            meg.access, site.cache, [Given("a.csv", io.BytesIO(data))], Choices(purpose="seed", **choices)
        )

    assert "word list a.csv goes into the lexicon: 1 new, 1 updated" in preview(table).dictionary
    texts = (
        b"form,gloss\nev-de su,house-LOC water\n",
        b"word,gloss\nev,house\n",
        b"form,gloss,speaker\nev,house,A\n",
    )
    assert all(
        one.sentences and not one.dictionary for one in (*map(preview, texts), preview(table, format="csv"))
    )
    assert meg.bring(table, "a.csv")["sentences"] == 0 and meg.glosses() == MADE | {"-de": ["LOC"]}
    meg.undone(meg.get("/changes")["changes"][0])
    assert meg.glosses() == MADE and not word_list.lines(meg.access)


def test_a_merged_entry_does_not_come_back_with_its_dictionary(person):
    meg = person()
    meg.bring(MDF.encode(), "words.sfm")
    change = meg.made(meg.call("POST", f"{meg.path('su')}/merge", {"into": meg.read("cu")["id"]})["id"])
    assert "1 unchanged, 1 merged here already" in meg.bring(MDF.encode(), "words.sfm")["message"]
    assert meg.glosses() == MADE
    meg.undone(change)
    meg.edit("su", glosses={"en": "liquid"})
    assert "2 unchanged" in meg.bring(MDF.encode(), "words.sfm")["message"]
    meg.call("DELETE", meg.path("su"), None, 204)
    assert "1 new" in meg.bring(MDF.encode(), "words.sfm")["message"]


def test_an_import_keeps_an_edit_that_is_made_while_it_is_prepared(person, monkeypatch):
    meg, columns = person(), rows.columns

    def meanwhile(*given):
        monkeypatch.setattr(rows, "columns", columns)
        meg.edit("ev", note="Meanwhile")
        return columns(*given)

    monkeypatch.setattr(rows, "columns", meanwhile)
    meg.bring(MDF.encode(), "words.sfm")
    assert meg.read("ev")["entry"]["note"] == "Meanwhile" and meg.glosses() == MADE | {"su": ["water"]}
    monkeypatch.setattr(dictionaries, "MAX_AT_ONCE", 1)
    with pytest.raises(UserError, match="has over 1 entries"):
        meg.bring(MDF.encode(), "words.sfm")


def test_a_dictionary_among_texts_goes_into_the_lexicon(site, person):
    meg, text = person(seed=()), b"\\t evler\n\\m ev-ler\n\\g house-PL\n\\l houses\n"
    files = [Given("text.txt", io.BytesIO(text)), Given("words.sfm", io.BytesIO(MDF.encode()))]
    shown = imports.preview(meg.access, site.cache, files, Choices(purpose="seed"), None)
    assert shown.sentences and "2 new. It begins ev ‘house’" in shown.dictionary and not shown.warnings
    assert not imports.preview(meg.access, site.cache, files, Choices(purpose="reference"), None).dictionary
    result = imports.load_all(meg.access, site.cache, files, Choices(purpose="seed"))
    site.jobs.drain(("quick",), ("lexicon",))
    assert result["sentences"] == 1 and "2 entries from words.sfm" in result["message"]
    assert meg.glosses() == {"ev": ["house"], "-ler": ["PL"], "su": ["water"]}


def test_a_download_first_says_what_its_format_loses(person):
    meg = person()
    assert f"{meg.url}/lexicon/word-list" in meg.client.get(f"{meg.url}/download").text
    assert meg.file("lift&check=yes") == meg.file("lift")
    meg.edit("ev", morph_type="root", definitions={"": "<b>"}, allomorphs=["öy"])
    page = meg.file("word-list&check=yes").decode()
    assert "left out or changed, in 1 entry: ev" in page and 'aria-current="page">Import and download' in page


@pytest.mark.parametrize(
    ("table", "lines", "size"),
    [
        ("ev,house,", ["ev house n"], 3),
        ("ev,house,Noun\nev,home,Noun", ["ev house n", "ev home n"], 3),
        ("ev,house,v", ["ev house n", "ev house v"], 4),
        ("ev,house,adj\nev,house,n", ["ev house n", "ev house adj"], 4),
        ("ol,be,aux", ["ol be aux"], 3),
    ],
)
def test_a_word_list_does_not_double_the_senses_that_are_there(person, table, lines, size):
    meg = person(seed=())
    meg.bring(b"\\lx ev\n\\ps n\n\\ge house\n\n\\lx gel\n\\ps v\n\\ge come\n\n\\lx ol\n\\ge be\n", "a.sfm")
    meg.bring(f"form,gloss,pos\n{table}\n".encode(), "a.csv")
    found = [" ".join(line[:3]) for line in word_list.lines(meg.access) if line.form == table[:2]]
    assert (found, word_list.size(meg.access)) == (lines, size)


def test_a_word_list_keeps_its_marks(person):
    meg, forms = person(seed=()), ["<um>", "ta~", "*ev", "-ler"]
    meg.call("PATCH", "/lexicon/word-list", {"add": [{"form": form, "gloss": "X"} for form in forms]}, 204)
    meg.call("PATCH", "/lexicon/word-list", {"remove": [{"form": "<um>", "gloss": "X"}]}, 204)
    assert [line["form"] for line in meg.get("/lexicon/word-list")["entries"]] == forms[1:]


def test_a_stale_headword_names_no_entry_until_a_change_renews_it(site, person, editor):
    meg = person()
    declare(site, meg.project, *(naming.declared("morpheme", name) for name in ("cf", "hn")))
    item = (writer := editor("meg", meg.project)).open({"id": meg.read("ev")["examples"][0][0]["item"]})
    reglossed = with_tiers(glossed("a ev-ler", "ERG house-PL", "post n-sfx"), cf="a")
    writer.act("accept", item, base=base(item), analysis=reglossed.to_json(), next=False)
    rest = {name: MADE[name] for name in MADE if name != "a"}
    assert meg.glosses() == rest | {"a1": ["say"], "a2": ["ERG"]}
    assert "<sub>1</sub>" in meg.client.get(f"{meg.url}{meg.path('a2')}/merge").text
    meg.made(meg.edit("a2", morph_type="prefix")["preview"])
    assert meg.glosses() == rest | {"a": ["say"], "a-2": ["ERG"]}


def test_the_upload_page_recognises_a_dictionary(person, make_project):
    def preview(project):
        meg = person(project=project)
        sent = meg.client.post(f"/api{meg.url}/uploads", data={"file": (io.BytesIO(MDF.encode()), "a.txt")})
        return meg.call("POST", "/uploads/preview", sent.json)

    assert "2 new" in preview(person(seed=()).project)["dictionary"]
    assert "a.txt is a dictionary" in preview(make_project())["problem"]


@pytest.mark.skipif(not SHARED.exists(), reason="Needs other people's data")
@pytest.mark.parametrize("order", [1, -1], ids=["dictionary first", "texts first"])
def test_the_files_of_a_flex_project_link_up(site, person, order):
    meg, lift = person(seed=()), SHARED / "lift/apalai.lift"
    for path in (lift, SHARED / "flextext/apalai.flextext")[::order]:
        meg.bring(path.read_bytes(), path.name)
    lexicon.check(site, meg.project)
    given = {entry.id: entry for entry in read_dictionary(lift.read_bytes(), lift.name).entries}
    named = [usage for one in meg.sentences() for *_, usage in usages_in(one) if usage.headword]
    with site.db.read() as session:
        known = entries.look_up(session, meg.project, [usage.headword for usage in named])
    assert len(named) == 158 and all(known.entries[known.link(usage)[0]].id in given for usage in named)
    assert set(read_dictionary(meg.file("lift"), "back.lift").entries) >= set(given.values())

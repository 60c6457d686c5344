"""A project's languages: typed or taken from a file, with their tiers, and in downloads."""

import csv
import io
import zipfile

import pytest
from lxml import etree
from tests.server.transfer.test_exporting import written
from tests.server.transfer.test_flex_download import LIFT
from tests.support import action, downloads
from tests.support.updating import Manager

from treegloss.errors import UserError
from treegloss.formats.dictionaries import read_dictionary
from treegloss.server.lexicon import dictionaries
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.projects import projects, tiers
from treegloss.server.projects.languages import languages_of
from treegloss.server.transfer import imports

MARKERS = "\\t evler\n\\m ev-ler\n\\g house-PL\n\\l casas\n"
FLEX = """<document><interlinear-text><paragraphs><paragraph><phrases><phrase><words><word>
<item type="txt" lang="tr">ev</item><morphemes><morph><item type="txt" lang="tr">ev</item>
<item type="gls" lang="en">house</item><item type="gls" lang="ru">дом</item>
</morph></morphemes></word></words>
<item type="gls" lang="de">Haus</item><item type="gls" lang="en">house</item>
</phrase></phrases></paragraph></paragraphs></interlinear-text></document>"""


def made(site, *texts, **settings):
    access = projects.create(site.db, OPERATOR, "Texts", settings=settings, task="glosses")
    for number, text in enumerate(texts):
        imports.load(access, site.cache, io.BytesIO(text.encode()), f"file {number}", "finished")
    return afresh(access)


def afresh(access):
    return permissions.enter(access.db, OPERATOR, access.project.id)


def names(access):
    return [tier.name for tier in tiers.declared(access.project)]


def test_further_languages_get_tiers_which_outlast_them(site):
    access = made(site, language="Turkish", gloss_languages="en, russian", translation_languages="es; German")
    assert languages_of(access.project) == ("tr", ("en", "ru"), ("es", "de"))
    assert access.project.settings["gloss_languages"] == "English (en), Russian (ru)"
    assert names(access) == ["gls-ru", "translation", "translation-de"]
    with pytest.raises(UserError, match="has the tier “Gloss \\(ru\\)”"):
        projects.configure(access, {"gloss_languages": "ru, en"})
    projects.configure(access, {"gloss_languages": "en, fr"})
    assert names(afresh(access)) == ["gls-ru", "translation", "translation-de", "gls-fr"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("Elvish", "No code is known"), ("tr, az", "Name one language"), ("Mono", "Several languages")],
)
def test_a_language_without_one_code_is_refused(site, typed, message):
    with pytest.raises(UserError, match=message):
        made(site, language=typed)


def test_a_file_fills_what_was_left_empty(site):
    assert languages_of(made(site, FLEX, language="Ours (qaa)").project) == (
        "qaa",
        ("en", "ru"),
        ("en", "de"),
    )


def test_a_lift_lexicon_tells_them_too(site):
    dictionaries.load(access := made(site), read_dictionary(LIFT, "a.lift"), "a.lift")
    assert languages_of(afresh(access).project) == ("tr", ("en",), ())


def test_a_translation_without_a_language_is_not_given_that_of_a_later_file(site):
    assert languages_of(made(site, MARKERS, FLEX).project).translations == ()


def test_the_first_language_has_one_line_of_translation(site):
    assert names(made(site, FLEX, translation_languages="en, de"))[:2] == ["translation-en", "translation-de"]


def test_downloads_for_flex_and_elan_have_the_languages(site):
    access = made(site, MARKERS, language="tr", gloss_languages="en", translation_languages="es")
    root = etree.fromstring(downloads.render(site, access, "flextext", "everything")[0].encode())
    found = {item.text: item.get("lang") for item in root.iter("item")}
    assert (found["evler"], found["PL"], found["casas"]) == ("tr", "en", "es")
    text, _, warnings = downloads.render(site, access, "eaf", "everything")
    tiers = etree.fromstring(text.encode()).iter("TIER")
    found = {tier.findtext(".//ANNOTATION_VALUE"): tier.get("LANG_REF") for tier in tiers}
    assert (found["evler"], found["house"], warnings) == ("tr", "en", [])


def test_a_cldf_download_has_the_language_and_comes_back_unchanged(site, client, access, make_glossing):
    meg = access("meg", project := make_glossing(language="az"))
    for text in (MARKERS, FLEX):
        imports.load(meg, site.cache, io.BytesIO(text.encode()), "file", "finished")
    data, _ = written(site, meg, "cldf")
    rows = csv.DictReader(io.StringIO(zipfile.ZipFile(io.BytesIO(data)).read("examples.csv").decode()))
    assert [row["Language_ID"] for row in rows] == ["az", "tr"]
    manager = Manager(site, client("meg"), project)
    assert manager.verdicts(manager.update(data, "examples.zip")) == {}


def test_the_glosser_takes_a_dictionarys_glosses_in_the_projects_language(site):
    access = made(site, MARKERS, gloss_languages="de")
    dictionaries.load(access, read_dictionary(LIFT, "a.lift"), "a.lift")
    imports.load(access, site.cache, io.BytesIO("yüz".encode()), "new.txt", "sentences", "sentences")
    site.jobs.drain()
    assert "Gesicht" in downloads.render(site, afresh(access), "markers", guess=True)[0]


def items_of(data):
    if data.startswith(b"PK"):
        files = zipfile.ZipFile(io.BytesIO(data))
        data = files.read(next(name for name in files.namelist() if name.endswith(".flextext")))
    return {(item.get("lang"), item.text) for item in etree.fromstring(data).iter("item")}


@pytest.mark.parametrize("purpose", ["finished", "sentences"])
def test_glosses_in_another_language_stay_off_the_gloss_line(site, client, access, make_glossing, purpose):
    project = make_glossing(gloss_languages="pt")
    loaded = imports.load(
        access("meg", project), site.cache, io.BytesIO(FLEX.encode()), "a.flextext", purpose
    )
    assert "no glosses in Portuguese" in loaded["warnings"][0]
    meg = Manager(site, client("meg"), project)
    id = meg.get("/texts")["texts"][0]["id"]
    item = meg.get(f"/items/{id}")
    analysis = item["analysis"] or {**item["view"]["sentence"]}
    (word,) = analysis["words"]
    assert "house" not in [one.get("gloss") for one in word["morphemes"]]
    kept = word["morphemes"][0].get("extra", []) if purpose == "finished" else []
    word |= {"morphemes": [{"form": "ev", "gloss": "casa", "extra": kept}], "guessed": False}
    sent = action(analysis=analysis, base=item["revision"] and item["revision"]["id"], next=False)
    meg.call("POST", f"/items/{id}/accept", sent)
    site.jobs.drain()
    for format in ("flex", "flextext"):
        data, _ = written(site, access("meg", project), format)
        found = items_of(data)
        assert {code for code, text in found if text == "casa"} == {"pt"}
        assert {code for code, text in found if text == "house"} == {"en"}
        assert (("ru", "дом") in found) == (purpose == "finished")
    assert meg.verdicts(meg.update(data, "a.flextext")) == {}


def test_a_title_goes_to_flex_in_the_language_of_the_translations(site):
    access = made(site, MARKERS, gloss_languages="en", translation_languages="pt")
    for format in ("flex", "flextext"):
        assert ("pt", "file 0") in items_of(written(site, access, format)[0])

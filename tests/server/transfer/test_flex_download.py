"""The download for FLEx, as a model of its importer takes it."""

import io
import zipfile

import pytest
from click.testing import CliRunner
from lxml import etree
from tests.server.transfer.test_exporting import back, written
from tests.support import action
from tests.support.flex import Abort, Flex
from tests.support.glossed import glossed
from tests.support.releasing import release
from tests.support.shared import shared

from treegloss.cli import main
from treegloss.formats.dictionaries import read_dictionary
from treegloss.glosses.spelling import nfc
from treegloss.server.lexicon import dictionaries
from treegloss.server.transfer import imports
from treegloss.server.workspace import annotation

LIFT = """<lift version="0.13"><entry guid="e" order="2"><lexical-unit><form lang="tr"><text>yüz</text></form>
</lexical-unit><sense id="s"><gloss lang="en"><text>face</text></gloss><gloss lang="de"><text>Gesicht</text>
</gloss></sense></entry></lift>""".encode()
TEXT = """<document version="2"><interlinear-text guid="t"><paragraphs><paragraph><phrases><phrase guid="p">
<words><word guid="w"><item type="txt" lang="tr">yüz</item><morphemes><morph type="stem">
<item type="txt" lang="tr">yüz</item><item type="cf" lang="tr">yüz</item><item type="hn" lang="tr">2</item>
<item type="gls" lang="en">face</item><item type="gls" lang="de">Gesicht</item></morph></morphemes>
<item type="gls" lang="en">a face</item></word></words></phrase></phrases></paragraph></paragraphs>
</interlinear-text></document>""".encode()


def bring(site, access, text, lift, purpose):
    if lift:
        dictionaries.load(access, read_dictionary(lift, "lexicon.lift"), "lexicon.lift")
    imports.load(access, site.cache, io.BytesIO(text), "story.flextext", purpose)


def test_marker_text_arrives_with_its_glosses_in_its_languages(site, access, make_glossing):
    first = glossed("kedi-ler gel-di", "cat-PL come-PST", "Vinieron.", text="Kediler geldi.")
    first = first._replace(meta=(("genre", "fable"),), tiers=(("tone", "HL"),))
    languages = {"language": "tr", "gloss_languages": "en", "translation_languages": "es"}
    meg = access("meg", make_glossing([first, glossed("göz", "eye")], ["su"], name="Cats", **languages))
    data, export = written(site, meg, "flex", selection="everything")
    flex = Flex().import_download(data)
    assert flex.shown("en") == [
        [[("kedi", "cat"), ("-ler", "PL")], [("gel", "come"), ("-di", "PST")], []],
        [[("göz", "eye")]],
        [[]],
    ]
    assert [form for form, _ in flex.phrases[0].words] == ["Kediler", "geldi", "."]
    assert flex.phrases[0].notes == ["Tone: HL", "Genre: fable"]
    assert (flex.languages, export.name, export.warnings) == ({"tr", "en", "es"}, "Cats.zip", [])
    assert zipfile.ZipFile(io.BytesIO(data)).namelist() == ["README.txt", "Cats.lift", "Cats.flextext"]

    data, export = written(site, meg, "flextext")
    assert "it would drop the new glosses, in 2 sentences" in export.warnings[0]
    with pytest.raises(Abort):
        Flex().import_texts(data)


@pytest.mark.parametrize("is_confirmed", [False, True], ids=["stale", "word gloss confirmed"])
def test_a_reglossed_morpheme_replaces_the_old_analysis(site, access, make_glossing, is_confirmed):
    flex = Flex()
    flex.import_lift(LIFT)
    flex.import_texts(TEXT.replace("yüz".encode(), "yu\u0308z".encode()))
    bring(site, access("meg", project := make_glossing()), TEXT, LIFT, "glosses")
    meg = access("meg", project)
    item = annotation.open_item(meg, site.models, annotation.lease_next(meg))
    (word,) = (old := back(site, meg, selection="everything")[0]).words
    word = word._replace(morphemes=(word.morphemes[0].labelled("gloss", "swim"),))
    word = word._replace(extra=(*word.extra, *[("_for:word gloss", "yüz ‘swim’")] * is_confirmed))
    new = old._replace(words=(word,)).to_json()
    annotation.accept(
        meg, site.models, item.id, annotation.Accept(**action(), base=None, analysis=new, next=False)
    )
    data, export = written(site, meg, "flex")
    flex.import_download(data)
    assert (flex.shown("en"), flex.shown("de")) == ([[[("yüz", "swim")]]], [[[("yüz", "")]]])
    assert flex.phrases[0].words[0][1].glosses == {"en": "a face (2)" if is_confirmed else "swim"}
    assert export.warnings[0].startswith("Stale values are left out (")
    assert len(export.warnings) == 1 + is_confirmed


def test_a_second_translation_in_one_language_becomes_a_note(site, access, make_glossing):
    said = [("en", "A face."), ("en", "A hundred."), ("und", "Una cara."), ("es", "Cien.")]
    translations = "".join(f'<item type="gls" lang="{code}">{text}</item>' for code, text in said)
    text = TEXT.replace(b"</words>", f"</words>{translations}".encode())
    bring(site, meg := access("meg", make_glossing(translation_languages="es")), text, LIFT, "finished")
    data, export = written(site, meg, "flex")
    (phrase,) = Flex().import_download(data).phrases
    assert phrase.translations == {"en": "A face.", "es": "Una cara."}
    assert phrase.notes == ["Another translation (en): A hundred.", "Another translation (es): Cien."]
    assert [warning.partition(",")[0] for warning in export.warnings] == [
        "FLEx has one translation in each language"
    ]


def test_guesses_stay_behind_and_are_named(site, access, make_glossing):
    meg = access("meg", make_glossing([glossed("ev-ler", "house-PL")], ["evler"]))
    bring(site, meg, TEXT.replace(b'lang="de"', b'lang="de" analysisStatus="guess"'), LIFT, "finished")
    site.jobs.drain()
    data, export = written(site, meg, "flex", guess=True)
    assert Flex().import_download(data).shown("en")[1] == [[]]
    assert export.summary == "3 sentences"
    assert export.warnings[0].startswith("Guesses are left out, since FLEx imports none, in 2 sentences")


def test_a_slash_in_the_projects_name_makes_no_folder(site, access, make_glossing):
    meg = access("meg", make_glossing([glossed("ev", "house")], name="../Texts 1.2"))
    names = zipfile.ZipFile(io.BytesIO(written(site, meg, "flex")[0])).namelist()
    assert names == ["README.txt", "-Texts 1.2.lift", "-Texts 1.2.flextext"]


def test_a_text_that_names_no_language_gets_the_projects(site, access, make_glossing):
    text = TEXT.replace(b' lang="tr"', b' lang="und"')
    bring(site, meg := access("meg", make_glossing(language="tr")), text, b"", "finished")
    assert Flex().import_download(written(site, meg, "flex")[0]).languages == {"tr", "en", "de"}


@pytest.mark.parametrize(
    ("name", "lexicon", "language"),
    [("apalai.flextext", "apalai.lift", "en"), ("zilo_test.flextext", None, "ru")],
)
def test_a_sample_arrives_in_an_empty_flex_project(site, access, make_glossing, name, lexicon, language):
    meg = access("meg", make_glossing())
    lift = shared(f"formats/lift/{lexicon}").read_bytes() if lexicon else b""
    bring(site, meg, shared(f"formats/flextext/{name}").read_bytes(), lift, "finished")
    data = written(site, meg, "flex")[0]
    shown = Flex().import_download(data).shown(language)
    assert [[[gloss.strip("-=") for _, gloss in word] for word in words] for words in shown] == [
        [[nfc(m.gloss) for m in word.morphemes] for word in one.confirmed().words] for one in back(site, meg)
    ]
    files = zipfile.ZipFile(io.BytesIO(data))
    schema = etree.RelaxNG(etree.parse(shared("formats/lift/lift-0.13.rng")))
    schema.assertValid(root := etree.fromstring(files.read(files.namelist()[1])))
    assert (root.find("header/ranges") is not None) == bool(lexicon)


def test_a_release_goes_to_flex_from_the_command_line(site, access, make_glossing, tmp_path):
    release(site, access("meg", make_glossing([glossed("ev-ler", "house-PL")], name="Houses")), "one")
    arguments = ["release", "export", "Houses", "one", "--to", "flex", "-o", str(tmp_path / "one.zip")]
    result = CliRunner().invoke(main, [*arguments, "--data", str(site.folder)])
    assert "the texts go to FLEx as qaa, and the glosses as en" in result.stderr
    flex = Flex().import_download((tmp_path / "one.zip").read_bytes())
    assert flex.shown("en") == [[[("ev", "house"), ("-ler", "PL")]]]

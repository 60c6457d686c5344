"""The web site as files: where its links lead, and what it gives away."""

import io
import posixpath
import zipfile
from contextlib import nullcontext

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from lxml import html
from tests.support.sounds import timed

from treegloss.cli import main
from treegloss.formats import GLOSSES, TREES, Output, format_for
from treegloss.formats.printed.publication import About, Clip, Recording, placed
from treegloss.formats.printed.site import lexicon, pages
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.notation import parse, with_labels
from treegloss.glosses.sentence import Morpheme, Sentence, Word
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Token, Tree

HOUSES = Sentence((with_labels(Word("evler", parse("ev-ler")), "house-PL"),), (("", "houses"),))
MARKUP = "</script><b id='x' \">{{7*7}}<!-- pages -->"


def site(values, kind=GLOSSES, **about):
    """The files, and the warnings."""
    with Output(values, format_for("", "html", kind), about=About(**about)) as output:
        archive = zipfile.ZipFile(io.BytesIO(b"".join(output.chunks())))
    return {name: archive.read(name) for name in archive.namelist()}, [*map(str, output.losses)]


def page(values, kind=GLOSSES, **about):
    with Output(values, format_for("a.html", kind=kind), about=About(**about)) as output:
        return html.fromstring(b"".join(output.chunks()).decode())


def tone(seconds, rate=8000):
    file = io.BytesIO()
    soundfile.write(file, 0.5 * np.sin(np.arange(seconds * rate) * 2000 / rate), rate, format="WAV")
    return file.getvalue()


def test_every_link_leads_to_a_place_in_the_site(monkeypatch):
    monkeypatch.setattr(pages, "PAGE_WORDS", 10)
    monkeypatch.setattr(lexicon, "PAGE_ENTRIES", 1)
    files, _ = site([placed(HOUSES, text, "../same") for text in "aaaaab"])
    parsed = {name: html.fromstring(data) for name, data in files.items() if name.endswith(".html")}
    assert {"pages/text-1-3.html", "pages/text-2.html", "pages/dictionary-2.html"} <= parsed.keys()
    for name, root in parsed.items():
        for address in {*root.xpath("//@href | //@src")} - {"data:,"}:
            path, _, id = address.partition("#")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) if path else name
            assert target in files
            assert not id or parsed[target].get_element_by_id(id.partition(":")[0], None) is not None
    (link,) = parsed["pages/text-2.html"].xpath("//a[.='ler']/@href")
    entry = parsed["pages/dictionary-2.html"].get_element_by_id(link.partition("#")[2])
    assert entry.text_content().split()[:2] == ["-ler", "PL"] and "All 6 sentences" in entry.text_content()


def test_text_stays_text_wherever_it_stands():
    pairs = ((MARKUP, MARKUP),)
    word = Word(MARKUP, (Morpheme(MARKUP, MARKUP, MARKUP, extra=pairs),), extra=pairs)
    meta = ("speaker", MARKUP), ("title", MARKUP)
    sentence = Sentence((word,), pairs, tiers=pairs, meta=meta)
    entry = LexicalEntry(MARKUP, senses=(Sense(pairs, MARKUP, pairs, extra=pairs),), extra=pairs)
    tree = Tree(
        (Token(MARKUP, MARKUP, MARKUP, 1, MARKUP, MARKUP, MARKUP, pairs),),
        (Node(1, MARKUP, MARKUP, extra=pairs),),
        (Gap(2, 0, MARKUP, parent=1),),
        (SecondaryEdge("t0", "n0", MARKUP),),
        meta=meta,
    )
    for kind, value in (GLOSSES, sentence), (TREES, tree):
        root = page([value], kind, title=MARKUP, entries=[entry], asked=[MARKUP])
        assert not root.xpath("//*[@id='x'] | //comment()") and len(root.xpath("//script")) == 3
        assert root.findtext(".//h1") == MARKUP
    assert [*root.xpath("//svg/text/text()")].count(MARKUP) == 5


def test_nothing_internal_is_in_any_file():
    meta = [(name, "secret") for name in ("annotator", "discussion", "media", "_kept", "checked by")]
    word = HOUSES.words[0]._replace(extra=(("note", "secret"),))
    entry = LexicalEntry("ev", note="secret", id="secret", extra=(("date", "secret"), ("picture", "secret")))
    sentence = HOUSES._replace(words=(word,), notes=("secret",), meta=tuple(meta), id="secret")
    files, warnings = site([placed(sentence, "/secret/a.eaf", "A")], entries=[entry])
    assert [name for name, data in files.items() if b"secret" in data + name.encode()] == []
    assert warnings[0].endswith("left out: Note, Checked by, note, date, picture")


def test_a_morpheme_is_linked_by_its_entry_s_stem_and_however_its_accents_are_encoded():
    word = with_labels(Word("mane\u0301e", parse("mane\u0301-e")), "say-3SG")
    extra = ("morphology", "mané-"), ("cross-reference", "ba 2")
    entries = [LexicalEntry("manáanu", senses=(Sense((("", "say"),)),), extra=extra), LexicalEntry("ba", 2)]
    root = page([Sentence((word,))], entries=entries)
    links = {link.text: link.get("href") for link in root.xpath("//a[@href='#e0' or @href='#e1']")}
    assert links == {"mané": "#e1", "ba 2": "#e0"}


def test_a_guess_is_marked_and_makes_no_entry():
    root = page([Sentence((Word("ev", (Morpheme("ev", "house", gloss_guessed=True),)),))])
    assert root.xpath("//article//span/text()") == ["ev", "house?"] and root.find_class("guessed")
    assert not root.find_class("entry")


def test_the_word_list_can_be_left_out():
    assert [len(page([HOUSES], has_word_list=has).find_class("entry")) for has in (True, False)] == [2, 0]


@pytest.mark.parametrize("rate", [8000, 6000])
def test_only_a_sentence_s_own_stretch_of_sound_is_published(rate):
    recording = Recording("a", lambda: nullcontext(io.BytesIO(tone(4, rate))), silenced=[(1.5, 3)])
    video = Recording("b", lambda: nullcontext(io.BytesIO(b"\0\0\0\0ftypmp42")), is_public=True)
    clips = {"1": Clip(recording, 1, 2), "2": Clip(recording), "3": Clip(recording, 9, 10), "4": Clip(video)}
    files, warnings = site([placed(HOUSES, key) for key in clips], sound=lambda key, _: clips[key])
    (data,) = (data for name, data in files.items() if "sound/" in name)
    samples, rate = soundfile.read(io.BytesIO(data))
    assert len(samples) == rate
    assert abs(samples[: rate // 3]).max() > 0.4 and abs(samples[-rate // 3 :]).max() < 0.01
    assert len(warnings) == 3


def test_convert_takes_sound_from_beside_the_file_and_from_nowhere_else(tmp_path):
    (tmp_path / "texts").mkdir()
    for name in ("texts/a.wav", "private.wav"):
        (tmp_path / name).write_bytes(tone(2))
    source = tmp_path / "texts/story.jsonl"
    source.write_bytes(timed(("bir", "C:\\old\\a.mp4", 0, 1), ("iki", str(tmp_path / "private.wav"), 0, 1)))

    def convert(*arguments):
        assert CliRunner().invoke(main, ["convert", *map(str, arguments)]).exit_code == 0

    convert(source, "--to", "html", "-o", tmp_path / "site")
    assert [path.name for path in tmp_path.glob("site/pages/sound/*")] == ["s1.1.mp3"]
    convert(source, "--to", "html", "-o", tmp_path / "a.html")
    convert(source, "--no-sound", "-o", tmp_path / "b.html")
    assert [(tmp_path / name).read_text("utf-8").count("data:audio") for name in ("a.html", "b.html")] == [
        1,
        0,
    ]
    refused = CliRunner().invoke(
        main, ["convert", str(source), "--title", "A", "-o", str(tmp_path / "a.zip")]
    )
    assert "Choose one with --to" in refused.output
    (tmp_path / "a.sfm").write_text("\\lx ev\n\\ps n\n\\ge house\n\n\\lx su\n\\ps n\n\\ge water\n")
    convert(tmp_path / "a.sfm", "-o", tmp_path / "c.html")
    assert len(html.parse(tmp_path / "c.html").getroot().find_class("entry")) == 2

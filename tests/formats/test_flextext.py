"""FLEx's interlinear XML, and Xigt."""

import pytest
from lxml import etree
from tests.support.glossed import glossed
from tests.support.interlinear import edited, read, round_trip, sample, visible, written
from tests.support.shared import shared

from treegloss.formats import GLOSSES, FormatError, Reading
from treegloss.glosses.notation import items, segmented

TEXT = """<document version="2"><interlinear-text guid="t"><item type="title" lang="en">Letters</item>
<paragraphs><paragraph guid="p0"><phrases/></paragraph><paragraph guid="p1"><phrases>
<phrase guid="s" speaker="A" begin-time-offset="1500" end-time-offset="2000" media-file="m">
<item type="txt" lang="tl">Sumulat ka.</item><item type="segnum" lang="en">1</item><words>
<word guid="w1"><item type="txt" lang="tl">Sumulat</item><morphemes>
<morph type="infix"><item type="txt" lang="tl">-um-</item><item type="gls" lang="en">AV</item>
<item type="gls" lang="de">AKT</item></morph>
<morph type="bound root"><item type="txt" lang="tl">*sulat</item><item type="gls" lang="en">write</item>
<item type="gls" lang="de">schreib</item></morph></morphemes><item type="gls" lang="en">wrote</item></word>
<word guid="w2"><item type="txt" lang="tl">ka</item><morphemes analysisStatus="guess">
<morph type="stem"><item type="txt" lang="tl">ka</item><item type="gls" lang="en">2SG</item></morph>
</morphemes><item type="gls" lang="en" analysisStatus="guess">you</item></word>
<word><item type="punct" lang="tl">.</item></word></words>
<item type="gls" lang="en"><run lang="en">You </run><run lang="en" style="Strong">wrote.</run></item>
<item type="lit" lang="en">Wrote you.</item></phrase>
<phrase><item type="txt" lang="tl">Oo nga</item><words/></phrase></phrases></paragraph></paragraphs>
<languages><language lang="tl" vernacular="true"/><language lang="en"/></languages>
<media-files offset-type=""><media guid="m" location="a.wav"/></media-files></interlinear-text>
<interlinear-text guid="empty"><paragraphs/></interlinear-text></document>"""


def elements(data):
    root = etree.fromstring(data)
    return [(e.tag, dict(e.attrib), (e.text or "").strip()) for e in root.iter()]


def test_times_infixes_guesses_and_runs():
    reading = Reading(TEXT, "file", kind=GLOSSES)
    first, second = reading
    assert (segmented(first.words[0].morphemes), items(first)) == ("s<um>ulat", ["<AV>write", "2SG", "."])
    assert (first.times(), first.text, second.forms) == ((1.5, 2), "Sumulat ka.", ("Oo", "nga"))
    assert {("speaker", "A"), ("media", "a.wav"), ("title", "Letters")} <= set(first.meta)
    assert items(first.confirmed()) == ["<AV>write", "***", "."]
    marked = TEXT.replace('lang="en">2SG', 'lang="en" analysisStatus="guess">2SG')
    data, losses = written([first, second], "flextext", reading.header)
    assert (elements(data), losses) == (elements(marked), [])


def test_the_user_can_choose_the_language_of_the_glosses():
    mapping = {"morph gls (en)": "keep", "morph gls (de)": "gloss"}
    reading = Reading(TEXT, "file", kind=GLOSSES, mapping=mapping)
    found = list(reading)
    assert items(found[0])[0] == "<AKT>schreib"
    data, losses = written([edited(found[0], 1), found[1]], "flextext", reading.header)
    glosses = etree.fromstring(data).iterfind(".//morph[@type='infix']/item[@type='gls']")
    assert ([(item.get("lang"), item.text) for item in glosses], losses) == ([("en", "AV"), ("de", "G")], [])


@pytest.mark.parametrize("name", ["apalai", "zilo_test", "pepper_sample"])
def test_every_element_of_a_sample_comes_back(name):
    found, _, header = sample(f"flextext/{name}.flextext")
    original = shared(f"formats/flextext/{name}.flextext").read_bytes()
    assert elements(written(found, "flextext", header)[0]) == elements(original)


@pytest.mark.parametrize("format", ["flextext", "eaf", "toolbox"])
@pytest.mark.parametrize(
    "memory", ["", "7", "[1]", '[{"a b":"<","<":"<x"},{"=":"words"}]', "0:a1 9:b", "* +"]
)
def test_forged_bookkeeping_does_no_harm(format, memory):
    reading = Reading(written(read(TEXT), format)[0], "file", kind=GLOSSES)

    def forged(pairs):
        return tuple(
            (name, memory if name[0] == "_" and name != "_eaf_file" else value) for name, value in pairs
        )

    first, _ = reading
    words = tuple(word._replace(extra=forged(word.extra)) for word in first.words)
    for sentence in (first._replace(meta=forged(first.meta)), first._replace(words=words)):
        (back,), _ = round_trip([sentence], format, reading.header)
        assert items(back) == items(first)


XIGT = """<xigt-corpus><igt id="i1">
<tier type="phrases" id="p"><item id="p1">evler gel=di</item></tier>
<tier type="words" id="w" segmentation="p"><item id="w1" segmentation="p1[0:5]"/>
<item id="w2" segmentation="p1[6:12]"/></tier>
<tier type="morphemes" id="m" segmentation="w"><item id="m1" segmentation="w1[0:1+1:2]"/>
<item id="m2" segmentation="w1[2:5]"/><item id="m3" segmentation="w2[0:3]"/>
<item id="m4" segmentation="w2[4:6]"/>
</tier><tier type="glosses" id="g" alignment="m"><item id="g1" alignment="m1">house</item>
<item id="g3" alignment="m3">come</item><item id="g4" alignment="m4">PST</item>
<item id="g5" alignment="m4">3</item>
</tier></igt></xigt-corpus>"""


def test_xigt_takes_text_by_reference():
    (sentence,) = read(XIGT)
    assert [segmented(word.morphemes) for word in sentence.words] == ["ev-ler", "gel=di"]
    assert items(sentence) == ["house-***", "come=PST.3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XIGT.replace("p1[0:5]", "p9[0:5]"), "line 3: The item refers to “p9”"),
        (XIGT.replace("p1[0:5]", "m1"), "go round in a circle"),
        (TEXT.replace("<phrases>", "").replace("</phrases>", ""), "line 1: A <phrase> stands outside"),
        (TEXT.replace("</words>", "", 1), "line 15: The XML is not well formed"),
        (
            '<!DOCTYPE document [<!ENTITY a SYSTEM "other.txt">]>\n' + TEXT,
            "line 1: The file declares XML entities",
        ),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(FormatError, match=message):
        read(text)


def flex(phrase):
    frame = "<document><interlinear-text><paragraphs><paragraph><phrases><phrase>{}</phrase></phrases>"
    return frame.format(phrase) + "</paragraph></paragraphs></interlinear-text></document>"


def item(kind, text):
    return f'<item type="{kind}" lang="x">{text}</item>'


MORPH = f"<morphemes><morph>{item('txt', 'su')}{item('gls', 'water')}</morph></morphemes>"


@pytest.mark.parametrize(
    ("phrase", "kept"),
    [
        (f"<words><word>{MORPH}</word><word/></words>", "water"),
        (
            f'<words><scrMilestone chapter="3" verse="7"/><word>{item("txt", "su")}</word></words>',
            'verse="7"',
        ),
        (item("txt", "su") + item("gls", "Water."), "Water."),
    ],
)
def test_a_phrase_that_lacks_a_usual_part_goes_back_whole(phrase, kept):
    reading = Reading(flex(phrase), "file", kind=GLOSSES)
    (sentence,) = reading
    data, losses = written([sentence], "flextext", reading.header)
    assert (sentence.forms, kept in data.decode(), losses) == (("su",), True, [])
    assert visible(read(data)[0]) == visible(sentence)


def test_a_tier_that_is_named_like_one_of_flex_is_not_taken_for_it():
    (back,), losses = round_trip(
        [glossed("su", "water")._replace(tiers=(("gls", "no translation"),))], "flextext"
    )
    assert (back.translations, back.tiers) == ((), (("x-gls", "no translation"),))
    assert [loss.example for loss in losses] == ["“gls” becomes “x-gls”"]


def xigt(*tiers):
    """Each tier is its type, its id and its items, each an id, a text and attributes."""
    body = "".join(
        f'<tier type="{kind}" id="{id}">'
        + "".join(f'<item id="{name}" {rest}>{text}</item>' for name, text, rest in rows)
        + "</tier>"
        for kind, id, rows in tiers
    )
    return f'<xigt-corpus><igt id="i">{body}</igt></xigt-corpus>'


def test_xigt_words_without_morphemes_keep_their_glosses_and_further_tiers():
    (sentence,) = read(
        xigt(
            ("words", "w", [("w1", "su", ""), ("w2", "var", "")]),
            ("glosses", "g", [("g1", "water", 'alignment="w1"'), ("g2", "exist", 'alignment="w2"')]),
            ("tones", "x", [("x1", "H", 'alignment="w2"')]),
        )
    )
    assert (items(sentence), sentence.words[1].extra) == (["water", "exist"], (("tones-x", "H"),))


def test_xigt_morphemes_without_words_are_grouped_by_their_marks():
    glosses = [(f"g{n}", gloss, f'alignment="m{n}"') for n, gloss in enumerate(["house", "PL", "exist"])]
    morphemes = [(f"m{n}", form, "") for n, form in enumerate(["ev", "-ler", "var"])]
    (sentence,) = read(xigt(("morphemes", "m", morphemes), ("glosses", "g", glosses)))
    assert (sentence.forms, items(sentence)) == (("evler", "var"), ["house-PL", "exist"])

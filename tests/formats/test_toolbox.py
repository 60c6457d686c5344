"""Toolbox files as people have them."""

import pytest
from nltk.toolbox import StandardFormat
from tests.support.interlinear import read, round_trip, sample, written
from tests.support.shared import shared

from treegloss.formats import GLOSSES, FormatError, Reading
from treegloss.glosses.notation import items, segmented

ROWS = [["çöğü", "evler", "", "şu"], ["çöğ", "ev", "-ler", "şu"], ["most", "big house", "-PL", "that"]]


def bundle(markers, width=len, rows=ROWS, margin=0):
    widths = [max(map(width, column)) + 2 for column in zip(*rows, strict=True)]
    lines = ("".join(c + " " * (w - width(c)) for c, w in zip(row, widths, strict=True)) for row in rows)
    return "".join(f"\\{marker:{margin}} {line}\n" for marker, line in zip(markers, lines, strict=True))


def lines(sentence):
    return [segmented(word.morphemes) for word in sentence.words], items(sentence)


@pytest.mark.parametrize("width", [len, lambda text: len(text.encode())])
@pytest.mark.parametrize(
    ("markers", "margin"), [("ref tx mb ge ft", 0), ("ref t morph gl f", 6), ("nummer aa bb cc dd", 0)]
)
def test_any_markers_and_any_alignment(markers, margin, width):
    id, *aligned, translation = markers.split()
    record = f"\\{id} N\n{bundle(aligned, width, margin=margin)}\n{bundle(aligned, width, margin=margin)}"
    record += f"\n\\{translation} Most of those\nbig houses, twice over.\n\n"
    reading = Reading(record.replace("N", "1") + record.replace("N", "2"), "file", kind=GLOSSES)
    first, second = reading
    assert lines(first) == (["çöğ", "ev-ler", "şu"] * 2, ["most", "big house-PL", "that"] * 2)
    assert (second.id, second.translations) == ("2", (("", "Most of those big houses, twice over."),))
    assert round_trip([first, second], "toolbox", reading.header) == ([first, second], [])


def test_empty_columns_shift_nothing():
    rows = [["aaa", "bb", "cc", "", "d"], ["", "bb", "c", "-c", ""], ["", "", "go", "-PST", ""]]
    (sentence,) = read("\\ref 1\n" + bundle(["tx", "mb", "ge"], rows=rows))
    assert lines(sentence) == (["", "bb", "c-c", ""], ["***", "***", "go-PST", "***"])


def test_four_words_and_three_glosses_are_flagged():
    reading = Reading("\\ref 1\n\\tx a b c d\n\\mb a b c d\n\\ge x y z\n", "file", kind=GLOSSES)
    (sentence,) = reading
    assert sentence.unaligned == (("gloss", "x y z"),) and "more or fewer items" in reading.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "\\tx evler geldi\n\\mb ev-ler gel-di\n\\ge house-PL come-PST\n",
        "\\tx ev-ler gel-di\n\\ge house-PL come-PST\n",
        "\\tx evler geldi\n\\mb ev -ler\n\\ge house -PL\n\\mb gel -di\n\\ge come -PST\n",
        "\\tx evler geldi\n\\mb ev - ler gel - di\n\\ge house - PL come - PST\n",
        "\\tx evler       geldi\n\\mb ev    ler   gel  di\n\\ge house PL    come PST\n",
    ],
)
def test_ways_of_dividing_words(text):
    reading = Reading(f"\\_sh v3.0 400 Text\n\\ref 1\n{text}\\ft Houses came.\n", "file", kind=GLOSSES)
    (sentence,) = reading
    assert lines(sentence) == (["ev-ler", "gel-di"], ["house-PL", "come-PST"])
    assert round_trip([sentence], "toolbox", reading.header) == ([sentence], [])


TEXTS = """\\_sh v3.0  621  Text
\\_DateStampHasFourDigitYear

\\id First
\\au Nobody

\\ref 1
\\ELANBegin 00:00:01.500
\\ELANEnd 00:00:02.000
\\ELANParticipant A
\\tx sumulat       ka
\\ph sumu:lat      ka
\\mb -um- sulat    ka
\\ge -AV- write    2SG
\\gn -AV- tulis    2SG

\\ft You wrote.
\\nt
\\dt 01/Jan/2020

\\id Second

\\ref 1
\\sound second.wav 3 4.5
\\tx evler      geldi
\\ph evler      geldi
\\mb ev    -ler gel    -di
\\ge house -PL  come   -PST
\\gn rumah -PL  datang -PST

\\ELANMediaURL file:///first.wav
\\ELANMediaMIME audio/x-wav
"""


def fields(text):
    file = StandardFormat()
    file.open_string(text)
    return [(marker, value.split()) for marker, value in file.fields()]


def test_texts_times_and_other_tiers_come_back_as_nltk_reads_them():
    reading = Reading(TEXTS, "file", kind=GLOSSES)
    first, second = reading
    assert lines(first) == (["s<um>ulat", "ka"], ["<AV>write", "2SG"])
    assert (first.times(), second.times()) == ((1.5, 2), (3, 4.5))
    assert [dict(s.meta)["title"] for s in (first, second)] == ["First", "Second"]
    assert [dict(s.meta)["media"] for s in (first, second)] == ["file:///first.wav", "second.wav"]
    assert (
        dict(first.words[0].extra)["ph"] == "sumu:lat"
        and dict(second.words[0].morphemes[0].extra)["gn"] == "rumah"
    )
    data, losses = written([first, second], "toolbox", reading.header)
    assert (fields(data.decode()), losses) == (fields(TEXTS), [])


def test_the_user_can_say_which_marker_is_the_gloss():
    reading = Reading(TEXTS, "file", kind=GLOSSES, mapping={"\\ge": "morpheme-tier", "\\gn": "gloss"})
    found = list(reading)
    assert items(found[0]) == ["<AV>tulis", "2SG"]
    data, losses = written(found, "toolbox", reading.header)
    assert losses == [] and items(read(data)[0]) == ["<AV>write", "2SG"]


def test_a_file_without_ids():
    text = "\\_sh v3.0 400 Text\n\\tx a b\n\\ft One.\n\n\\tx c\n\n\\tx d\n\\ft Two.\n"
    reading = Reading(text, "file", kind=GLOSSES)
    found = list(reading)
    assert [sentence.forms for sentence in found] == [("a", "b"), ("c", "d")]
    assert round_trip(found, "toolbox", reading.header) == (found, [])


def test_nltk_finds_every_item_of_a_sample_again():
    def cells(text):
        return [
            (m, x)
            for m in ("ref", "tx", "ltr", "ft", "nt")
            for own, found in fields(text)
            for x in found
            if own == m
        ]

    name = "toolbox/017_AxiskaAndasbatir280914NIA_A01.txt"
    found, format, header = sample(name)
    assert cells(written(found, format, header)[0].decode()) == cells(
        shared(f"formats/{name}").read_text("utf-8")
    )


@pytest.mark.parametrize(
    ("text", "mapping", "message"),
    [
        (
            "\\_sh v3.0 400 MDF\n\\lx ev\n\\ge house\n",
            {},
            "This file is a dictionary .MDF., not glossed text",
        ),
        (TEXTS, {"\\gn": "gloss"}, "cannot both be “gloss”"),
        ("\\ref 1\n\\tx a\n\\auto all\n", {}, "line 3: “all” does not name guesses"),
    ],
)
def test_faults_are_named(text, mapping, message):
    with pytest.raises(FormatError, match=message):
        read(text, mapping=mapping)


@pytest.mark.parametrize(
    ("text", "glosses"),
    [
        (
            "\\ref a\n\\tx sumulat      ka\n\\mb <um>  sulat  ka\n\\ge <AV>  write  2SG\n",
            ["<AV>write", "2SG"],
        ),
        (
            "\\ref a\n\\tx evler     var\n\\mb ev-ler    var\n\\ge house-PL  be\n\\wg houses    are\n",
            ["house-PL", "be"],
        ),
        ("\\ref a\n\\tx evler     var\n\\mb ev-ler    var\n\\ge houses    be\n", ["houses", "be"]),
    ],
)
def test_a_rare_bundle_goes_back_cell_for_cell(text, glosses):
    reading = Reading(text, "file", kind=GLOSSES)
    (sentence,) = reading
    data, losses = written([sentence], "toolbox", reading.header)
    assert (items(sentence), losses) == (glosses, [])
    assert data.decode().partition("\n\n")[2].split() == text.split()


def test_a_new_line_takes_no_marker_that_the_file_uses_otherwise():
    reading = Reading(
        "\\ref a\n\\tx su\n\\nt kept\n\\ft Water.\n", "file", kind=GLOSSES, mapping={"\\nt": "keep"}
    )
    (sentence,) = reading
    data, losses = written([sentence._replace(notes=("A note.",))], "toolbox", reading.header)
    (back,) = read(data, mapping={"\\nt": "keep"})
    assert back.tiers == (("nt", "kept"), ("nt2", "A note."))
    assert [loss.what for loss in losses] == ["Notes are left out"]

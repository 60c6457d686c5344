"""ELAN files in the common layouts. pympi reads what Treegloss writes."""

from collections import Counter

import pytest
from lxml import etree
from pympi import Eaf
from tests.support.glossed import glossed
from tests.support.interlinear import edited, read, round_trip, sample, visible, written
from tests.support.shared import shared

from treegloss.formats import GLOSSES, FormatError, Reading
from treegloss.formats.glosses.eaf.writing import MAX_LANES
from treegloss.glosses.editing import rewriting
from treegloss.glosses.notation import items, resegmented, segmented, with_labels

KINDS = {"root": None, "one": "Symbolic_Association", "parts": "Symbolic_Subdivision"}
KINDS |= {"timed": "Time_Subdivision", "within": "Included_In"}


def document(*tiers):
    """Each tier is ``name kind parent`` and its annotations: a value, and its parent's value or its times."""
    slots, body, ids, count = {}, "", {}, 0
    for description, annotations in tiers:
        name, kind, *parent = description.split()
        body += f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}"'
        body += f' PARENT_REF="{parent[0]}">\n' if parent else ">\n"
        last = None
        for value, *link in annotations:
            ids[name, value] = id = f"a{(count := count + 1)}"
            if len(link) == 2:
                start, end = (slots.setdefault(time, f"ts{len(slots) + 1}") for time in link)
                tag, rest = "ALIGNABLE", f'TIME_SLOT_REF1="{start}" TIME_SLOT_REF2="{end}"'
            else:
                tag, rest = "REF", f'ANNOTATION_REF="{ids[parent[0], link[0]]}"'
                rest += f' PREVIOUS_ANNOTATION="a{count - 1}"' * (last == link)
            last = link
            body += f'<ANNOTATION><{tag}_ANNOTATION ANNOTATION_ID="{id}" {rest}>'
            body += f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}_ANNOTATION></ANNOTATION>\n"
        body += "</TIER>\n"
    times = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="{id}"' + (f' TIME_VALUE="{time}"/>' if isinstance(time, int) else "/>")
        for time, id in slots.items()
    )
    types = "".join(
        f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{kind}"' + (f' CONSTRAINTS="{rule}"/>' if rule else "/>")
        for kind, rule in KINDS.items()
    )
    return (
        '<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" VERSION="3.0" FORMAT="3.0"\n'
        ' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><HEADER TIME_UNITS="milliseconds">'
        '<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/></HEADER>\n'
        f"<TIME_ORDER>{times}</TIME_ORDER>\n{body}{types}</ANNOTATION_DOCUMENT>"
    )


def annotations(data):
    """Each with its tier, id, value, and parent or times."""
    root = etree.fromstring(data)
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    return Counter(
        (
            tier.get("TIER_ID"),
            " ".join((a[0].text or "").split()),
            *map(a.get, ("ANNOTATION_ID", "ANNOTATION_REF", "PREVIOUS_ANNOTATION")),
            *(times.get(a.get(f"TIME_SLOT_REF{n}")) for n in (1, 2)),
        )
        for tier in root.iter("TIER")
        for a in tier.iterfind("ANNOTATION/*")
    )


S, T = "evler geldi", "Houses came."
TEXT = "tx root", [(S, 1000, 3000)]
FREE = "ft one tx", [(T, S)]
WORDS = "wd parts tx", [("evler", S), ("geldi", S)]
PARTS = "mb parts wd", [("ev", "evler"), ("-ler", "evler"), ("gel", "geldi"), ("-di", "geldi")]
GLOSSES_ = "ge one mb", [("house", "ev"), ("PL", "-ler"), ("come", "gel"), ("PST", "-di")]
LAYOUTS = {
    "symbolic": [TEXT, WORDS, PARTS, GLOSSES_, FREE],
    "words with open times": [
        TEXT,
        ("wd timed tx", [("evler", 1000, "x"), ("geldi", "x", 3000)]),
        PARTS,
        GLOSSES_,
        FREE,
    ],
    "timed morphemes": [
        TEXT,
        ("wd within tx", [("evler", 1100, 1900), ("geldi", 2000, 2900)]),
        ("mb timed wd", [("ev", 1100, 1500), ("-ler", 1500, 1900), ("gel", 2000, "x"), ("-di", "x", 2900)]),
        GLOSSES_,
        FREE,
    ],
    "independent tiers": [
        TEXT,
        ("wd root", [("evler", 1100, 1900), ("geldi", 2000, 2900)]),
        PARTS,
        GLOSSES_,
        ("Translation root", [(T, 1020, 2990)]),
        ("gesture root", [("nod", 0, 5000)]),
    ],
    "whole lines": [
        TEXT,
        ("mb one tx", [("ev-ler gel-di", S)]),
        ("ge one tx", [("house-PL come-PST", S)]),
        FREE,
    ],
    "whole words": [
        TEXT,
        WORDS,
        ("mb one wd", [("ev-ler", "evler"), ("gel-di", "geldi")]),
        ("ge one wd", [("house-PL", "evler"), ("come-PST", "geldi")]),
        FREE,
    ],
    "no words": [TEXT, ("mb parts tx", [(m, S) for m, _ in PARTS[1]]), GLOSSES_, FREE],
    "glosses beside morphemes": [
        TEXT,
        WORDS,
        PARTS,
        ("ge parts wd", [("house", "evler"), ("-PL", "evler"), ("come", "geldi"), ("-PST", "geldi")]),
        FREE,
    ],
    "names that say nothing": [
        ("Ayşe root", TEXT[1]),
        ("x1 parts Ayşe", WORDS[1]),
        ("x2 parts x1", PARTS[1]),
        ("x3 one x2", GLOSSES_[1]),
        ("English one Ayşe", FREE[1]),
    ],
    "paragraphs": [
        ("paragraph root", [("1", 1000, 4000)]),
        ("tx timed paragraph", [(S, 1000, 3000), ("su", 3000, 4000)]),
        WORDS,
        PARTS,
        GLOSSES_,
        FREE,
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_read_written_again_and_edited(layout):
    text = document(*LAYOUTS[layout])
    reading = Reading(text, "file", kind=GLOSSES)
    first, *rest = reading
    assert (first.forms, [segmented(w.morphemes) for w in first.words]) == (
        ("evler", "geldi"),
        ["ev-ler", "gel-di"],
    )
    assert (items(first), first.translations, first.times()) == (
        ["house-PL", "come-PST"],
        (("", T),),
        (1.5, 3.5),
    )
    assert annotations(written([first, *rest], "eaf", reading.header)[0]) == annotations(text.encode())
    for number in range(5):
        changed = [edited(first, number), *rest]
        back, losses = round_trip(changed, "eaf", reading.header)
        assert (list(map(visible, back)), losses) == (list(map(visible, changed)), []), number


@pytest.mark.parametrize("name", ["gorwaa_test", "mc_persian_g1-f-01", "turkish"])
def test_every_annotation_of_a_sample_comes_back_with_its_id(name):
    found, _, header = sample(f"eaf/{name}.eaf")
    data = written(found, "eaf", header)[0]
    assert annotations(data) == annotations(shared(f"formats/eaf/{name}.eaf").read_bytes())


def spoken(id, speaker, start, end):
    times = (("speaker", speaker), ("start", start), ("end", end), ("media", "talk.wav"))
    return glossed("ev-ler", "house-PL", "Houses.")._replace(id=id, meta=tuple(p for p in times if p[1]))


def test_pympi_reads_speakers_times_and_glosses(tmp_path):
    (tmp_path / "a.eaf").write_bytes(
        written([spoken("a", "A", "1", "2.5"), spoken("b", "B", "2", "3")], "eaf")[0]
    )
    eaf = Eaf(str(tmp_path / "a.eaf"))
    assert eaf.get_annotation_data_for_tier("ref@B") == [(2000, 3000, "b")]
    assert [a[:3] for a in eaf.get_annotation_data_for_tier("ge@A")] == [
        (1000, 2500, "house"),
        (1000, 2500, "-PL"),
    ]
    assert eaf.get_parameters_for_tier("tx@A")["PARTICIPANT"] == "A"
    assert eaf.media_descriptors == [{"MEDIA_URL": "talk.wav", "MIME_TYPE": "audio/x-wav"}]


def test_order_survives_overlaps_and_missing_times():
    given = [spoken("a", "A", "5.000", "7.000"), spoken("b", "A", "6.000", "8.000"), spoken("c", "A", "", "")]
    given += [spoken("d", "B", "1.000", "2.000"), spoken("e", "A", "9.000", "9.000")]
    back, losses = round_trip(given, "eaf")
    assert (list(map(visible, back)), losses) == (list(map(visible, given)), [])
    root = etree.fromstring(written(given, "eaf")[0])
    times = {slot.get("TIME_SLOT_ID"): int(slot.get("TIME_VALUE")) for slot in root.iter("TIME_SLOT")}
    for tier in root.iter("TIER"):
        spans = sorted(
            [times[a.get(f"TIME_SLOT_REF{n}")] for n in (1, 2)] for a in tier.iter("ALIGNABLE_ANNOTATION")
        )
        assert sum(spans, []) == sorted(sum(spans, []))  # noqa: RUF017


def test_sentences_of_two_files_share_one():
    readings = [Reading(document(*LAYOUTS[name]), "file", kind=GLOSSES) for name in ("symbolic", "no words")]
    given = [sentence for reading in readings for sentence in reading]
    back, losses = round_trip([*given, given[0]], "eaf", readings[0].header)
    assert (list(map(visible, back)), losses) == (list(map(visible, [*given, given[0]])), [])


def test_a_transcription_gets_tiers_for_its_glosses():
    reading = Reading(document(("default root", TEXT[1])), "file", kind=GLOSSES)
    (sentence,) = reading
    done = sentence._replace(words=glossed("ev-ler gel-di", "house-PL come-PST").words)
    data, losses = written([done], "eaf", reading.header)
    tiers = [(tier.get("TIER_ID"), tier.get("PARENT_REF")) for tier in etree.fromstring(data).iter("TIER")]
    assert (tiers, losses) == ([("default", None), ("wd", "default"), ("mb", "wd"), ("ge", "mb")], [])


def test_the_user_can_say_which_tier_is_the_gloss():
    text = document(TEXT, WORDS, PARTS, GLOSSES_, ("other one mb", [("Haus", "ev")]))
    reading = Reading(text, "file", kind=GLOSSES, mapping={"ge": "keep", "other": "gloss"})
    (sentence,) = reading
    assert items(sentence) == ["Haus-***", "***"] and ("ge", "house") in sentence.words[0].morphemes[0].extra
    assert round_trip([sentence], "eaf", reading.header) == ([sentence], [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('ANNOTATION_REF="a1"', 'ANNOTATION_REF="a99"', "line 8: The annotation refers to “a99”"),
        ('TIME_SLOT_REF2="ts2"', 'TIME_SLOT_REF2="ts9"', "line 5: The annotation's time slot “ts9”"),
        ('"3000"', '"3 s"', "line 3: The time “3 s”"),
        ('PARENT_REF="tx"', 'PARENT_REF="mb"', "line 7: The tier lies under itself"),
        ('ANNOTATION_ID="a2"', 'ANNOTATION_ID="a1"', "line 8: Two annotations have the id"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(FormatError, match=message):
        read(document(*LAYOUTS["symbolic"]).replace(old, new, 1))


def reread(text, change=lambda sentence: sentence):
    """The sentences of a file, changed; the file that they make; and what is read from that."""
    reading = Reading(text, "file", kind=GLOSSES)
    found = list(map(change, reading))
    data, losses = written(found, "eaf", reading.header)
    back = read(data)
    assert (list(map(visible, back)), losses) == (list(map(visible, found)), [])
    return found, data


RARE = {
    "morphemes and glosses under a punctuation mark": (
        ("tx root", [("su .", 0, 9)]),
        ("wd parts tx", [("su", "su ."), (".", "su .")]),
        ("mb parts wd", [("su", "su"), (".", ".")]),
        ("ge one mb", [("water", "su"), ("***", ".")]),
        ("tone one mb", [("H", "su"), ("fall", ".")]),
    ),
    "a translation of each word": (TEXT, WORDS, ("ft one wd", [("houses", "evler"), ("came", "geldi")])),
    "segmented words called morphemes": (TEXT, ("mb parts tx", [("ev-ler", S), ("gel-di", S)])),
    "a sentence on a tier called words": (("words root", [(S, 0, 9)]), ("ft one words", [(T, S)])),
    "an unnamed text with a translation": (("A root", [(S, 0, 9)]), ("ft one A", [(T, S)])),
    "a translation outside every sentence": (TEXT, ("ft root", [(T, 1000, 3000), ("Later.", 5000, 6000)])),
    "a gloss line and no morphemes": (TEXT, ("ge one tx", [("houses came", S)])),
    "a word that Toolbox could not parse": (
        TEXT,
        WORDS,
        ("mb parts wd", [("evler", "evler"), ("***", "geldi")]),
        ("ge one mb", [("houses", "evler"), ("***", "***")]),
        ("role one ge", [("VERB", "***")]),
    ),
    "a gloss under a morpheme without a form": (
        TEXT,
        WORDS,
        ("mb parts wd", [("evler", "evler"), ("", "geldi")]),
        ("ge one mb", [("houses", "evler"), ("came", "")]),
    ),
    "glosses that divide the sentence beside its morphemes": (
        TEXT,
        ("mb parts tx", [(m, S) for m, _ in PARTS[1]]),
        ("ge parts tx", [(gloss, S) for gloss in ("house", "-PL", "come", "-PST")]),
    ),
    "a gloss line beside words and morphemes": (
        TEXT,
        WORDS,
        PARTS,
        ("ge one tx", [("house-PL come-PST", S)]),
    ),
    "marks as forms and glosses": (
        TEXT,
        WORDS,
        ("mb parts wd", [("ev", "evler"), ("-=", "evler"), ("geldi", "geldi")]),
        ("ge one mb", [("house", "ev"), ("-", "-=")]),
    ),
}


@pytest.mark.parametrize("name", RARE)
def test_a_rare_layout_goes_back_annotation_for_annotation(name):
    text = document(*RARE[name])
    (sentence,), data = reread(text)
    assert len(sentence.words) == 2
    assert annotations(data) == annotations(text.encode())


def values(data, tier):
    path = f"TIER[@TIER_ID='{tier}']/ANNOTATION/*"
    return [(a.get("ANNOTATION_ID"), a[0].text) for a in etree.fromstring(data).iterfind(path)]


def reglossed(sentence, at, cut, gloss):
    words = list(sentence.words)
    words[at] = with_labels(resegmented(words[at], cut), gloss)
    return sentence._replace(words=tuple(words))


def test_changed_glosses_stay_on_their_tier_in_as_many_pieces():
    text = document(*RARE["glosses that divide the sentence beside its morphemes"])
    _, data = reread(text, lambda sentence: reglossed(sentence, 0, "ev-ler", "home-PL"))
    assert values(data, "ge") == [("a6", "home"), ("a7", "-PL"), ("a8", "come"), ("a9", "-PST")]
    assert len(etree.fromstring(data).findall("TIER")) == 3


def test_what_stood_under_an_unparsed_word_goes_to_its_first_morpheme():
    reading = Reading(document(*RARE["a word that Toolbox could not parse"]), "file", kind=GLOSSES)
    data = written([reglossed(*reading, 1, "gel-di", "come-PST")], "eaf", reading.header)[0]
    assert read(data)[0].words[1].morphemes[0].extra[0] == ("role", "VERB")
    assert "not shown, but kept for ELAN: role" in reading.warnings[0]


@pytest.mark.parametrize(
    ("name", "codes"),
    [("x", ["PLAY", "EAT"]), ("x", ["up", "down", "up", "up"]), ("A-gesture", ["points at the door"])],
)
def test_a_tier_of_codes_has_no_sentences(name, codes):
    text = document(("A-abc root", TEXT[1]), (f"{name} root", [(c, n, n + 1) for n, c in enumerate(codes)]))
    found, data = reread(text)
    assert [sentence.line for sentence in found] == [S]
    assert annotations(data) == annotations(text.encode())


def test_segments_that_nobody_has_transcribed_are_told():
    reading = Reading(document(("tx root", [(S, 0, 9), ("", 9, 12), ("", 12, 20)])), "file", kind=GLOSSES)
    assert len(list(reading)) == 1 and "2 empty segments" in reading.warnings[0]


@pytest.mark.parametrize("forms", [["evler", "", "geldi"], [""]])
def test_an_annotation_with_nothing_in_or_under_it_is_no_word(forms):
    (sentence,), _ = reread(document(TEXT, ("wd parts tx", [(form, S) for form in forms])))
    assert sentence.forms == ("evler", "geldi")


@pytest.mark.parametrize("times", [[(0, 4), (4, 9)], [(0, 1), (1, 2)]])
def test_a_new_word_finds_time_among_timed_ones(times):
    words = [(form, *span) for form, span in zip(S.split(), times, strict=True)]
    text = document(("tx root", [(S, 0, times[1][1])]), ("wd within tx", words))
    (sentence,), _ = reread(text, lambda sentence: rewriting.transcribe(sentence, "evler de geldi"))
    assert sentence.forms == ("evler", "de", "geldi")


def test_a_link_goes_with_its_annotation():
    links = '<REF_LINK_SET LINK_SET_ID="s">{}{}</REF_LINK_SET></ANNOTATION_DOCUMENT>'.format(
        '<CROSS_REF_LINK REF_LINK_ID="stays" REF1="a1" REF2="a2"/>',
        '<CROSS_REF_LINK REF_LINK_ID="goes" REF1="a2" REF2="a3"/>',
    )
    text = document(TEXT, WORDS).replace("</ANNOTATION_DOCUMENT>", links)
    _, data = reread(text, lambda sentence: rewriting.respell(sentence, 1, ""))
    assert etree.fromstring(data).xpath("//@REF_LINK_ID") == ["stays"]


def test_more_sentences_at_one_time_than_tiers_keep_their_times():
    meta = ("end", "2.000"), ("speaker", "A"), ("start", "1.000")
    given = [glossed(f"w{n}", "x")._replace(id=f"s{n}", meta=meta) for n in range(MAX_LANES + 2)]
    back, losses = round_trip(given, "eaf")
    assert (list(map(visible, back)), losses) == (given, [])


def test_a_new_speaker_and_damaged_bookkeeping_lose_nothing():
    def changed(sentence):
        return sentence._replace(meta=(("speaker", "B"), ("_eaf_details", "{"), *sentence.meta))

    (sentence,), _ = reread(document(TEXT, WORDS, FREE), changed)
    assert sentence.translations == (("", T),)

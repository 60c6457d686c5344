import re

import pytest
from pympi.Praat import TextGrid
from tests.support.own_files import changed_lines, opened, put_back, reglossed, shown

from treegloss.formats import GLOSSES, TREES, FormatError, Reading, render
from treegloss.formats.over_glosses import for_treebank
from treegloss.glosses.notation import resegmented
from treegloss.glosses.sentence import Sentence

TIERS = {
    "Ayla - text": [(0.5, 2, "İtler hürdü.")],
    "Ayla - words": [(0.5, 1, "itler"), (1, 2, "hürdü")],
    "Ayla - morphemes": [(0.5, 0.8, "it"), (0.8, 1, "ler"), (1, 2, "hür-dü")],
    "Ayla - gloss": [(0.5, 0.8, "dog"), (0.8, 1, "PL"), (1, 2, "bark-PST")],
    "Bora - text": [(1.5, 3, 'su "item [1]:"')],
    "translation": [(0.5, 2, "The dogs barked.")],
    "tones": [(0.7, "H*"), (3.5, "L%")],
}
SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>It rains,\nBo.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nANN: 42\n"
VTT = (
    "WEBVTT\n\nNOTE by hand\n\n1\n00:01.000 --> 00:02.500 line:0\n<i>It rains,\nBo.</i>\n\n"
    "NOTE the next\n\n2\n00:00:03.000 --> 00:00:04.000\n<v ANN>42\n"
)
ASS = (
    "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}It rains,\\NBo.\n"
    "Comment: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,by hand\n"
    "Dialogue: 0,0:00:03.00,0:00:04.00,Default,ANN,0,0,0,,42\n"
)
SUBTITLES = {"srt": SRT, "vtt": VTT, "ass": ASS}


def textgrid(tmp_path, tiers, codec="utf-8", mode="normal"):
    """As another program writes it."""
    grid = TextGrid(xmax=4)
    for name, items in tiers.items():
        tier = grid.add_tier(name, "TextTier" if len(items[0]) == 2 else "IntervalTier")
        for item in items:
            (tier.add_point if len(item) == 2 else tier.add_interval)(*item)
    grid.to_file(tmp_path / "grid", codec, mode)
    return (tmp_path / "grid").read_bytes()


@pytest.mark.parametrize(("codec", "mode"), [("utf-8", "normal"), ("utf-16", "short")])
def test_a_textgrid_has_speakers_words_and_glosses(tmp_path, codec, mode):
    data = textgrid(tmp_path, TIERS, codec, mode)
    (first, second), reading = opened(data, "textgrid")
    assert (first.line, *shown(first)) == (
        "İtler hürdü.",
        "it-ler hür-dü",
        "dog-PL bark-PST",
        "The dogs barked.",
    )
    assert (first.times(), dict(first.meta)["speaker"], first.words[0].extra) == (
        (0.5, 2),
        "Ayla",
        (("tones", "H*"),),
    )
    assert (second.line, second.times(), dict(second.meta)["speaker"]) == ('su "item [1]:"', (1.5, 3), "Bora")
    assert "lies in no sentence" in reading.warnings[0]
    edited, losses = put_back(reading, reglossed([first, second], 0, 0, "cur-PL"))
    assert (edited.decode(codec), losses) == (data.decode(codec).replace('"dog"', '"cur"'), [])
    alone = put_back(reading, [second])[0].decode(codec)
    assert not re.search("hür|dog|H", alone) and "L%" in alone
    assert dict(next(iter(for_treebank(data, "file"))).meta)["start"] == "0.500"


def test_tiers_with_other_names_and_words_alone(tmp_path):
    tiers = {
        "Mary": [(0, 1, "hello there")],
        "John": [(1, 2, "good day")],
        "remarks of mine": [(0, 1, "loud")],
    }
    first, second = opened(textgrid(tmp_path, tiers), "textgrid")[0]
    assert [dict(one.meta)["speaker"] for one in (first, second)] == ["Mary", "John"]
    tiers = {"words": [(0, 1, "su"), (1, 2, "var"), (3, 4, "evet")], "phones": [(0, 0.5, "s"), (0.5, 1, "u")]}
    sentences, reading = opened(textgrid(tmp_path, tiers), "textgrid")
    assert [(one.line, one.times()) for one in sentences] == [("su var", (0, 2)), ("evet", (3, 4))]
    assert sentences[0].words[0].extra == (("phones", "s u"),) and "pauses" in reading.warnings[0]


def test_an_aligners_pauses_are_no_words(tmp_path):
    tiers = {"words": [(0, 1, "sil"), (1, 2, "su"), (2, 3, "sp"), (3, 4, "evet")]}
    assert [one.line for one in opened(textgrid(tmp_path, tiers), "textgrid")[0]] == ["su", "evet"]


def test_a_gloss_stays_under_its_morpheme(tmp_path):
    tiers = {"words": [(0, 2, "itler")], "morphemes": [(0, 1, "it"), (1, 2, "ler")], "gloss": [(1, 2, "PL")]}
    (one,), reading = opened(textgrid(tmp_path, tiers), "textgrid")
    assert [morpheme.known("gloss") or "" for morpheme in one.morphemes()] == ["", "PL"]
    wanted = reglossed([one], 0, 0, "dog-PL")
    assert opened(put_back(reading, wanted)[0], "textgrid")[0] == wanted


def test_the_preview_asks_which_of_two_nameless_tiers_is_the_speech(tmp_path):
    data = textgrid(tmp_path, {"one": [(0, 2, "su var")], "two": [(0, 2, "there is water")]})
    (question,) = opened(data, "textgrid")[1].questions.values()
    answered = Reading(data, "file", kind=GLOSSES, mapping=question.replies[1].mapping)
    assert ([one.line for one in answered], answered.questions) == (["su var"], {})


def test_glosses_of_a_transcription_get_tiers_that_praat_tools_read(tmp_path):
    (one,), reading = opened(textgrid(tmp_path, {"text": [(1, 2, "itler")]}), "textgrid")
    wanted = reglossed([one._replace(words=(resegmented(one.words[0], "it-ler"),))], 0, 0, "dog-PL")
    data, losses = put_back(reading, wanted)
    for written in (data, render(wanted, "textgrid").text.encode()):
        (tmp_path / "new").write_bytes(written)
        assert (1, 2, "dog-PL") in TextGrid(tmp_path / "new").get_tier("gloss").get_intervals()
        assert (opened(written, "textgrid")[0], losses) == (wanted, [])


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [('"itler"', '"itler', 22), ("size = 3", "size = 4", 26), ("xmax = 2", "xmax = 0", 21)],
)
def test_a_fault_in_a_textgrid_has_its_line(tmp_path, old, new, line):
    text = textgrid(tmp_path, {"text": [(1, 2, "itler")]}).decode()
    with pytest.raises(FormatError, match=f"file, line {line}: "):
        opened(text.replace(old, new), "textgrid")


@pytest.mark.parametrize("format", SUBTITLES)
def test_subtitles_are_sentences_for_either_kind_of_project(format):
    text = SUBTITLES[format]
    trees, reading = opened(text, format, kind=TREES)
    assert [tree.words for tree in trees] == [("It", "rains", ",", "Bo", "."), ("42",)]
    assert dict(trees[1].meta) == {"speaker": "ANN", "start": "3.000", "end": "4.000"}
    assert b"rains" not in put_back(reading, trees[1:])[0]
    (first, second), reading = opened(text, f"gloss-{format}", kind=GLOSSES)
    assert first.times() == (1, 2.5)
    data, losses = put_back(reading, [first, second._replace(words=Sentence.plain(["421"]).words)])
    assert (data.decode(), losses) == (text.replace("42", "421"), [])
    assert len(changed_lines(text, data)) == 2
    back = Reading(render([first, second], f"gloss-{format}").text, "copy", kind=GLOSSES)
    assert [(one.line, one.meta) for one in back] == [(one.line, one.meta) for one in (first, second)]


def test_an_empty_subtitle_is_left_out():
    sentences, reading = opened(SRT.replace("ANN: 42", ""), "gloss-srt", kind=GLOSSES)
    assert len(sentences) == 1 and "line 6: An entry with no words" in reading.warnings[0]


def test_a_second_line_can_be_the_translation():
    first, _ = opened(SRT, "gloss-srt", kind=GLOSSES, **{"second line": "translation"})[0]
    assert (first.line, first.translations) == ("It rains,", (("", "Bo."),))


@pytest.mark.parametrize("format", SUBTITLES)
def test_wrong_times_are_refused_with_their_line(format):
    text = SUBTITLES[format].replace(":04", ":x4")
    with pytest.raises(FormatError, match=f"file, line {text[: text.index(':x4')].count(chr(10)) + 1}: "):
        list(Reading(text, "file"))

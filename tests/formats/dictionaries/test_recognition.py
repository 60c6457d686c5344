"""Telling dictionaries and word lists from texts, naming their faults, and the commands that take them."""

import json

import pytest
from tests.support.dictionaries import (
    CLDF,
    LIFT,
    MDF,
    rewritten,
    run,
)

from treegloss.formats import GLOSSES, TREES, FormatError, Reading
from treegloss.formats.dictionaries import is_dictionary, read_dictionary, write_dictionary
from treegloss.formats.over_glosses import for_treebank


def test_a_word_list_has_an_entry_for_each_form():
    entries = read_dictionary("form,gloss,pos\nyüz,swim,v\n-ler,PL,\nyüz,face,n\n", "list.csv").entries
    assert [(e.marked, [s.gloss for s in e.senses]) for e in entries] == [
        ("yüz", ["swim", "face"]),
        ("-ler", ["PL"]),
    ]
    assert read_dictionary(write_dictionary(entries, "word-list"), "list.csv").entries == entries


@pytest.mark.parametrize("format", ["lift", "mdf", CLDF])
def test_a_dictionary_is_never_read_as_sentences(format):
    data = rewritten(read_dictionary(LIFT, "tr.lift"), format=format)
    assert is_dictionary(data, "upload.txt")
    for kind, chosen in [(TREES, None), (GLOSSES, None), (None, None), (GLOSSES, "sentences")]:
        with pytest.raises(FormatError, match=r"This file is a dictionary \((LIFT|MDF|CLDF)"):
            Reading(data, "upload.txt", chosen, kind)
    with pytest.raises(FormatError, match="is a dictionary"):
        for_treebank(data, "upload.txt")


@pytest.mark.parametrize("start", ["\\_sh v3.0 400 Dictation\n\\rf 1\n\\txt", "\\id story\n\\lx"])
def test_a_text_is_not_taken_for_a_dictionary(start):
    glossing = "\\mor ev -ler\n" if "txt" in start else "\\mb ev -ler\n"
    assert not is_dictionary(f"{start} evler\n{glossing}\\ge house -PL\n", "story.txt")


def test_a_table_of_headwords_with_their_own_glosses_is_a_word_list():
    (entry,) = read_dictionary("ID,Language_ID,Headword,Definition\n1,tr,ev,house\n", "list.csv").entries
    assert entry.senses[0].gloss == "house"


def test_texts_beside_a_dictionary_are_read_without_it():
    files = [
        ("lexicon.db", MDF),
        ("texts.db", "\\_sh v3.0 400 Text\n\\ref 1\n\\tx ev\n\\lx ev\n\\ge house\n"),
    ]
    reading = Reading(files, "both", kind=GLOSSES)
    assert len(list(reading)) == 1 and "lexicon.db: A dictionary was left out" in reading.warnings[0]
    assert not is_dictionary(files, "both") and len(read_dictionary(files, "both").entries) == 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LIFT.replace("</citation>", ""), "file, line 19: The XML is not well formed"),
        ('<!DOCTYPE lift [<!ENTITY a "b">]>\n<lift version="0.13"/>', "declares XML entities"),
        (f"\\lx a\n\n\\lx {'b' * 1001}\n", "file, line 3: A form, gloss or part of speech has over 1,000"),
        ("\\lx a\n" + "\\ge b\n" * 10_000, "file, line 1: The entry has over 10,000 fields"),
        ("\\t evler\n\\m ev-ler\n\\g house-PL\n", "has glossed text .*, not a dictionary"),
        ([("a.lift", LIFT), ("b.db", MDF)], r"several dictionaries in it \(a.lift, b.db\)"),
    ],
    ids=range(6),
)
def test_faults_are_named(data, message):
    with pytest.raises(FormatError, match=message):
        read_dictionary(data, "file")


def test_the_commands_take_dictionaries(tmp_path):
    (source := tmp_path / "tr.sfm").write_text(MDF)
    assert run("convert", source, "-o", tmp_path / "same.sfm").exit_code == 0
    assert (tmp_path / "same.sfm").read_text() == MDF
    assert run("convert", source, "-o", tmp_path / "tr.lift", "--map", "language=tr").exit_code == 0
    assert '<form lang="tr"><text>-ler' in (tmp_path / "tr.lift").read_text()
    assert run("convert", source, "-o", tmp_path / "cldf", "--to", CLDF).exit_code == 0
    for name, format in [("tr.sfm", "mdf"), ("tr.lift", "lift"), ("cldf", CLDF)]:
        found = json.loads(run("inspect", tmp_path / name, "--json").stdout)
        assert (found["format"], found["entries"], found["senses"]) == (format, 4, 6)
    assert "no format for a dictionary" in run("convert", source, "-o", tmp_path / "tr.flextext").output
    assert "is a dictionary (MDF)" in run("search", "NP", source).output


def test_a_word_list_gets_the_order_of_senses_and_keeps_its_notes():
    text = "form,gloss,note\nev,house,old\nsu,water,\nev,home,rare\n"
    (ev, su), header, *_ = read_dictionary(text.encode(), "list.csv", keeps=True)

    def with_senses(*senses):
        return write_dictionary([ev._replace(senses=senses), su], "word-list", header).decode()

    house, home = ev.senses
    flat = house._replace(glosses=(("", "flat"),))
    assert with_senses(home, house) == "form,gloss,note\nev,home,rare\nsu,water,\nev,house,old\n"
    assert with_senses(house, home, flat) == text + "ev,flat,\n"
    assert "rare" in with_senses(house)

"""Sentences to annotate: tables, running text and CoNLL-U."""

import io

import openpyxl
import pytest
from tests.support.own_files import opened, put_back

from treegloss.formats import GLOSSES, FormatError, Output, Reading, render
from treegloss.formats.io import sheets
from treegloss.formats.io.source import Source
from treegloss.tiers.languages import Languages
from treegloss.trees.tree import Token, Tree

ROWS = [["ID", "Sentence", "Speaker"], [1, "=ka -lar , b", "A"], [2, 'c " d', None]]
TREES = [
    Tree.flat(["=ka", "-lar", ",", "b"], "1")._replace(meta=(("speaker", "A"),)),
    Tree.flat(["c", '"', "d"], "2"),
]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def lines(data, name="f", **options):
    return [" ".join(tree.words) for tree in Reading(data, name, **options)]


@pytest.mark.parametrize(
    "data",
    [
        'id,sentence,speaker\n1,"=ka -lar , b",A\n2,"c "" d",\n',
        'sep=;\nMy corpus;;\n;;\nID;SENTENCE;SPEAKER\r\n1;\'=ka -lar , b;A\r\n;;\r\n2;"c "" d";\r\n'.encode(
            "utf-16"
        ),
        'id\tsentence\tspeaker\t\n1\t=ka -lar , b\tA\t\nid\tsentence\tspeaker\t\n2\tc " d\n',
        workbook(Data=ROWS),
        workbook(About=[["A corpus"]], Data=[["My corpus"], [], *ROWS[:2], [], ROWS[2]]),
    ],
    ids=["csv", "as Excel saves it", "tsv", "xlsx", "xlsx with titles"],
)
def test_tables_as_people_save_them(data):
    assert list(Reading(data, "f")) == TREES


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx"])
def test_cells_stay_text_and_come_back_unchanged(kind):
    cells = ["=ka", "-lar", "+a", "@b", "'=c", "'", '"a"', '" a', "a\nb", "a,b;c\td", "007", "1e3", "=1+1"]
    data = b"".join(
        c if isinstance(c, bytes) else c.encode()
        for c in sheets.write_table([["id", "form"], *(["x", cell] for cell in cells)], kind)
    )
    table = sheets.read_table(Source(data, "f"), {"id", "form"}.__contains__)
    assert [row[1] for _, row in table.rows()] == cells
    if kind == "xlsx":
        sheet = openpyxl.load_workbook(io.BytesIO(data)).active
        assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(cell, "s") for cell in cells]
    else:
        assert b"'=ka" in data and b"'-lar" in data


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_ids_and_metadata_come_back_out(format):
    with Output(TREES, format) as output:
        assert (list(Reading(b"".join(output.chunks()), "f")), output.losses) == (TREES, [])


def test_a_suffix_that_a_spreadsheet_made_a_formula():
    assert lines(workbook(Data=[["sentence"], ["=-lar"], ["=ka"]])) == ["-lar", "=ka"]


def test_columns_are_guessed_and_can_be_mapped():
    text = "nummer;zin;bron\na1;ik loop;de krant\na2;jij ook;het boek\n"
    reading = Reading(text, "f.csv")
    assert [(f.name, f.role, f.samples) for f in reading.mapping if not f.is_option] == [
        ("nummer", "metadata", ("a1", "a2")),
        ("zin", "sentence", ("ik loop", "jij ook")),
        ("bron", "metadata", ("de krant", "het boek")),
    ]
    mapped = Reading(text, "f.csv", mapping={"nummer": "id", "bron": "sentence", "zin": "ignore"})
    assert list(mapped) == [Tree.flat(["de", "krant"], "a1"), Tree.flat(["het", "boek"], "a2")]
    for mapping, cause in (({"zin": "gloss"}, "Choose from sentence, id"), ({"Zn": "id"}, "no tier, marker")):
        with pytest.raises(FormatError, match=cause):
            list(Reading(text, "f.csv", mapping=mapping))


def test_tables_with_no_header_lose_no_row():
    assert lines('"a , b"\nc d\n', "f.csv") == ["a , b", "c d"]
    assert lines('s1,"a , b"\ns2,c d\n', "f.csv") == ["a , b", "c d"]
    assert lines(workbook(Data=[["a b c"], ["d e"]])) == ["a b c", "d e"]
    assert lines("a , b\nc , d\n", "f.csv") == ["a , b", "c , d"]


def test_the_sheet_can_be_chosen():
    data = workbook(One=[["sentence"], ["a"]], Two=[["sentence"], ["b"]])
    assert (lines(data), lines(data, mapping={"sheet": "Two"})) == (["a"], ["b"])


STORY = 'Dr. Li came home at 3.30 p.m. on Monday. "Where\'s the cat?" she asked. Nobody (not even Bo) knew.'
SPLIT = ["Dr. Li came home at 3.30 p.m. on Monday .", "Nobody ( not even Bo ) knew ."]


def test_running_text_is_recognised_split_and_tokenised():
    reading = Reading(f"A title\n{STORY}\n", "story.txt")
    trees = list(reading)
    found = [" ".join(tree.words) for tree in trees]
    assert (found[0], found[1], found[-1]) == ("A title", *SPLIT)
    assert trees[-1].meta == (("text", "Nobody (not even Bo) knew."),)
    assert "running text" in reading.warnings[0]
    assert lines(STORY.replace(" on ", "\non ").replace(" even", "\neven")) == found[1:]
    assert "Where 's the cat ?" in " ".join(lines(STORY, mapping={"language": "en"}))
    assert lines(STORY, format="sentences") == [STORY]
    assert len(lines(STORY, mapping={"layout": "lines"})) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ka'ri ta=mi' -lar ka:m. 'Ana su~sulat!", ["Ka'ri ta=mi' -lar ka:m .", "'Ana su~sulat !"]),
        ("यह घर है। वह नहीं।", ["यह घर है ।", "वह नहीं ।"]),
        ("你好，朋友。再见。", ["你好 ， 朋友 。", "再见 。"]),
        ("He said ‘no’, and walk(ed) :) to a.org/b...", ["He said ‘ no ’ , and walk(ed) :) to a.org/b ..."]),
    ],
)
def test_tokens_of_any_language_stay_whole(text, expected):
    assert lines(text, format="text") == expected


def tokenised(text, language="", **options):
    reading = Reading(text, "f", **options)
    reading.expect(Languages(language))
    return [" ".join(getattr(one, "forms", None) or one.words) for one in reading]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("", "It rains, he said.\nIt doesn't.", "It rains , he said .|It doesn't ."),
        ("en-GB", "s1\tIt doesn't.\ns2\tWe 're wet .\ns3\tSo?", "It does n't .|We 're wet .|So ?"),
        ("fr", "id,language,sentence\n1,fr,L'eau tombe.\n2,fr,Tu viens ?", "L' eau tombe .|Tu viens ?"),
        ("mam", "'Aj k'a' -lar ta=mi', b'i-x.\n‘Ōlelo !gâi.", "'Aj k'a' -lar ta=mi' , b'i-x .|‘Ōlelo !gâi ."),
        ("cng", "mi: la:-ʁa, qa:.", "mi: la:-ʁa , qa: ."),
        ("zh", "我们喜欢音乐。", "我们 喜欢 音乐 。"),
        ("th", "แมวกินปลา", "แมว กิน ปลา"),
    ],
)
def test_a_list_is_tokenised_by_the_projects_language(language, text, expected):
    assert tokenised(text, language) == expected.split("|")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Dr. Li can't come , e.g. today .\nKim's in the U.S."),
        ("en", "it can't rain\nwe're dry"),
        ("zh", "我们 喜欢音乐 。"),
    ],
)
def test_a_tokenised_list_is_left_alone(language, text):
    assert tokenised(text, language) == text.split("\n")


def test_tokenising_is_told_keeps_the_text_and_can_be_declined():
    reading = Reading(text := "It rains, he said.", "f")
    assert [tree.meta for tree in reading] == [(("text", text),)] and "not tokenised" in reading.warnings[0]
    assert lines(text, mapping={"tokens": "spaces"}) == lines(text, format="sentences") == [text]


def test_sentences_to_gloss_are_tokenised_if_their_language_is_known():
    text = "Su, iç.\tDrink."
    assert (tokenised(text, kind=GLOSSES), tokenised(text, "tr", kind=GLOSSES)) == (
        ["Su, iç."],
        ["Su , iç ."],
    )


@pytest.mark.parametrize("text", ["(1) It rains .\n(3)  Bo left .\n", "1. It rains.\n3. Bo left .\n"])
def test_the_numbers_of_a_list_are_ids(text):
    (first, second), reading = opened(text, "sentences")
    assert (first.id, first.words[0], second.id) == ("1", "It", "3")
    edited = second._replace(tokens=(Token("Al"), *second.tokens[1:]))
    assert put_back(reading, [first, edited]) == (text.replace("Bo", "Al").encode(), [])
    assert opened(text, "sentences", numbers="words")[0][1].words[0] in ("(3)", "3.")
    assert opened("3. Mai war es .\n1. Juni auch .", "sentences")[0][0].words[0] == "3."


def test_lines_of_tagged_words():
    (tree,) = Reading("It/PRP rains/VBZ ./.", "f")
    assert [token[:2] for token in tree.tokens] == [("It", "PRP"), ("rains", "VBZ"), (".", ".")]


CONLLU = """# newdoc id = d
# sent_id = a
# text = Don't go
# a remark
1-2|Don't|_|_|_|_|_|_|_|_
1|Do|do|AUX|VB|Mood=Imp|3|aux|3:aux|Gloss==IMP
2|n't|not|PART|_|_|3|advmod|_|_
3|go on|go|VERB|_|_|0|root|_|_
3.1|_|_|_|_|_|_|_|3:conj|_

""".replace("|", "\t")


def test_conllu_gives_tags_and_keeps_the_rest():
    (tree,) = Reading(CONLLU, "f")
    assert [(t.form, t.lemma, t.pos, t.morph) for t in tree.tokens] == [
        ("Do", "do", "AUX", "Mood=Imp"),
        ("n't", "not", "PART", ""),
        ("go on", "go", "VERB", ""),
    ]
    assert render([tree], "conllu") == (CONLLU, [])
    assert len(list(Reading(CONLLU.strip() + "\n" + CONLLU, "f"))) == 2


def test_conllu_heads_follow_a_change_of_tokens():
    (tree,) = Reading(CONLLU, "f")
    text, losses = render([tree._replace(tokens=(Token("Oh"), *tree.tokens))], "conllu")
    rows = [line.split("\t") for line in text.splitlines() if line[:1].isdigit()]
    assert [(row[0], row[6]) for row in rows] == [("1", "_"), ("2", "4"), ("3", "4"), ("4", "0")]
    assert [loss.what for loss in losses] == [
        "Values on tiers of words are changed",
        "Tiers of words are left out",
    ]


def test_conllu_plus():
    (tree,) = Reading("# global.columns = ID FORM UPOS PARSEME:MWE\n1\tgo\tVERB\t1:VID\n", "f")
    assert tree.tokens == (Token("go", "VERB", extra=(("parseme:mwe", "1:VID"),)),)
    assert list(Reading(render([tree], "conllu").text, "f")) == [tree]


@pytest.mark.parametrize("text", ["It fell by .5 today. ... !", "***", "One. ... Two."])
def test_running_text_loses_no_character(text):
    trees = list(Reading(text, "file", "text"))
    assert "".join(word for tree in trees for word in tree.words) == text.replace(" ", "")

import pytest
from tests.support.own_files import changed_lines, opened, put_back, reglossed, shown

from treegloss.formats import GLOSSES, FormatError, Reading
from treegloss.formats.io import workbooks
from treegloss.formats.over_glosses import for_treebank
from treegloss.glosses.sentence import Sentence

WANTED = [("it-ler hür-dü", "dog-PL bark-PST"), ("su", "water")]
TABLES = {
    "ids": "corpus,text,uid,gword,gloss,role\nc,tale,01,it-ler,dog-PL,s\n"
    "c,tale,01,hür-dü,bark-PST,v\nc,tale,02,su,water,\n",
    "empty rows": "Word,Gloss\nit-ler,dog-PL\nhür-dü,bark-PST\n,\nsu,water\n",
    "ids in first rows": "Sentence,Form,Morphemes,Gloss\n1,itler,it-ler,dog-PL\n"
    ",hürdü,hür-dü,bark-PST\n2,su,su,water\n",
    "numbered words": "ID,Word,Gloss\n1,it-ler,dog-PL\n2,hür-dü,bark-PST\n1,su,water\n",
    "sentences": "text,word,gloss\nİt-ler hürdü.,it-ler,dog-PL\nİt-ler hürdü.,hür-dü,bark-PST\n"
    "Su mu?,su,water\n",
    "morphemes": "ref,morph,gloss\na,it,dog\na,-ler,PL\na,hür,bark\na,-dü,PST\nb,su,water\n",
    "morphemes of words": "ref,word,morph,gloss\na,itler,it,dog\na,itler,ler,PL\n"
    "a,hürdü,hür,bark\na,hürdü,dü,PST\nb,su,su,water\n",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_rows_form_sentences_in_any_kind_of_table(text):
    workbook = b"".join(workbooks.write(line.split(",") for line in text.splitlines()))
    for data, format in ((text, "csv"), (text.replace(",", "\t"), "tsv"), (workbook, "xlsx")):
        assert list(map(shown, opened(data, f"words-{format}")[0])) == WANTED
    assert [len(tree.tokens) for tree in for_treebank(text, "file")] == [2, 1]


def test_other_columns_are_metadata_or_tiers_of_words():
    (first, _), _ = opened(TABLES["ids"], "words-csv")
    assert (first.id, first.meta) == ("01", (("corpus", "c"), ("text", "tale")))
    assert [word.extra for word in first.words] == [(("role", "s"),), (("role", "v"),)]


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_an_edit_changes_its_row(text):
    sentences, reading = opened(text, "words-csv")
    data, losses = put_back(reading, reglossed(sentences, 0, 1, "howl-PST"))
    old, new = changed_lines(text, data)
    assert (old[1:].replace("bark", "howl"), losses) == (new[1:], [])
    (first, second), roles = sentences, {field.name: field.role for field in reading.mapping}
    shorter, longer = first._replace(words=first.words[:1]), second._replace(words=second.words + first.words)
    for wanted in ([shorter, longer], [second], [first], [first, Sentence.plain(["yeni", "söz"]), second]):
        back = Reading(put_back(reading, wanted)[0], "file", "words-csv", GLOSSES, roles)
        assert [shown(one)[1] for one in back] == [shown(one)[1] for one in wanted]


def test_a_workbook_is_edited_in_place():
    lines = TABLES["ids"].splitlines()
    sentences, reading = opened(b"".join(workbooks.write(line.split(",") for line in lines)), "words-xlsx")
    first, second = reglossed(sentences, 0, 1, "howl-PST")
    wanted = [first, second._replace(words=second.words + first.words)]
    data, losses = put_back(reading, wanted)
    assert (opened(data, "words-xlsx")[0], losses) == (wanted, [])


def test_a_table_of_sentences_or_a_word_list_has_no_such_rows():
    opened("id,text,gloss\n1,it-ler,dog-PL\n2,su,water\n", "gloss-csv")
    opened("word,gloss,pos\nit,dog,n\nsu,water,n\ngel,come,v\ngit,go,v\n", "gloss-csv")
    for name in ("text", "word"):
        opened(f"{name},gloss,translation\nitler,dog.PL,dogs\nsu,water,\nkuş,bird,a bird\n", "gloss-csv")
    opened("sentence,gloss,story\nit,dog,T1\nsu,water,T1\ngel,come,T2\ngit,go,T2\n", "gloss-csv")
    opened("word,gloss,page\nit,dog,7\nsu,water,7\ngel,come,9\ngit,go,9\n", "gloss-csv")


def test_each_text_may_number_its_lines_anew():
    rows = "fox,1,a,x\nfox,1,b,x\nfox,2,c,x\nowl,1,d,x\nowl,1,e,x\n"
    assert [one.line for one in opened(f"text,line,word,gloss\n{rows}", "words-csv")[0]] == [
        "a b",
        "c",
        "d e",
    ]


def test_a_gloss_with_no_word_is_refused():
    with pytest.raises(FormatError, match="file, line 3: The row has no word"):
        opened("id,word,gloss\n1,it,dog\n1,,bark\n", "words-csv")


@pytest.mark.parametrize("above", ["", "# Notes\n\nFrom the field.\n\n"])
def test_a_table_in_markdown_is_refused_by_name(above):
    with pytest.raises(FormatError, match="a table in Markdown"):
        Reading(f"{above}| Text | Gloss |\n|---|:--|\n| it-ler | dog-PL |\n", "notes.md", kind=GLOSSES)


def test_rows_with_full_stops_end_sentences_where_nothing_else_does():
    sentences, _ = opened("word,gloss\nit,dog\nhür,bark\n.,\n”,\nsu,water\n?,\n", "words-csv")
    assert [list(one.forms) for one in sentences] == [["it", "hür", ".", "”"], ["su", "?"]]


def test_one_odd_cell_does_not_change_the_layout():
    rows = "1,İt,it,dog\n1,İt,-ler,PL\n2,Su,su,water\n2,su,-yu,ACC\nx,ev,ev,house\n"
    sentences, _ = opened(f"sentence,word,morph,gloss\n{rows}", "words-csv")
    assert [shown(one)[1] for one in sentences] == ["dog-PL", "water-ACC", "house"]

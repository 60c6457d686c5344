import pytest
from tests.support.own_files import changed_lines, opened, put_back, reglossed, shown

from treegloss.formats import GLOSSES, TREES, FormatError, table
from treegloss.formats.io.source import Source
from treegloss.formats.over_glosses import for_treebank
from treegloss.glosses.sentence import Sentence

DOGS = ("it-ler hür-dü", "dog-PL bark-PST", "The dogs barked.")
HANDOUT = """Plurals

They are marked on the noun, and the verb need not agree
with them, as these examples show.

(3) Turkish (Ek 2001)
    a. *it-ler  hür-dü
        dog-PL  bark-PST
        ‘The dogs barked.’ (elicited)
    b.  kuş   uç-tu
        bird  fly-PST

        dün
        yesterday
        ‘The bird flew
        yesterday.’

(4) su     var
    water  exist
    ‘There is water.’
"""


def read(text):
    return opened(text, "interlinear", kind=GLOSSES)


@pytest.mark.parametrize(
    "text",
    [
        "(1) it-ler\thür-dü\ndog-PL\tbark-PST\n‘The dogs barked.’",
        '1.\tit-ler\thür-dü\n\tdog-PL\tbark-PST\n\t"The dogs barked."',
        "it-ler hür-dü\ndog-PL bark-PST\nThe dogs barked.",
        "it-ler hür-dü\ndog-PL bark-PST\nThe dogs\nbarked.",
        "it -ler hür -dü\ndog -PL bark -PST\n'The dogs barked.'",
        "İtler hürdü.\nit-ler hür-dü\ndog-PL bark-PST\n\n“The dogs barked.”",
        "(1) itler hürdü\nit-ler hür-dü\ndog-PL bark-PST\nn-sfx v-sfx\n‘The dogs barked.’",
        "итлер хюрдю\nit-ler hür-dü\nN-sfx V-sfx\ndog-PL bark-PST\n‘The dogs barked.’",
        "(1) Turkish (Ek)\nit-ler hür-dü\ndog-PL bark-PST\n‘The dogs barked.’",
        "(1)\nit-ler\ndog-PL\nhür-dü\nbark-PST\n‘The dogs barked.’",
        "it -ler hür -dü\ndog PL bark PST\n‘The dogs barked.’",
    ],
    ids=range(11),
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_layouts(text, between):
    sentences, _ = read(between.join([text] * 3))
    assert list(map(shown, sentences)) == [DOGS] * 3


def test_pairs_of_lines_are_sentences_and_glosses_need_no_capitals():
    assert len(read("it-ler hür-dü\ndog-PL bark-PST\nkuş uç-tu\nbird fly-PST\n")[0]) == 2
    assert shown(read("wo ai ni\nI love you\n‘I love you.’")[0][0])[1] == "I love you"
    assert shown(read("it-ler hür-dü\ndog-pl bark-pst\n‘Dogs barked.’")[0][0])[1] == "dog-pl bark-pst"


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_an_example_with_no_labels_is_read_like_the_others(size, between):
    wanted = [one[:size] for one in (DOGS, ("su var", "water exist", "There is water"), DOGS)]
    sentences, reading = read(between.join(map("\n".join, wanted)))
    assert ([shown(one)[:size] for one in sentences], reading.warnings) == (wanted, [])


def test_the_names_of_lines_are_no_words():
    with pytest.raises(FormatError, match=r"line 1: .* their names, such as “ge:”"):
        read("mb: it-ler hür-dü\nge: dog-PL bark-PST\nft: The dogs barked.")


def test_a_handout():
    (first, second, third), reading = read(HANDOUT)
    assert (shown(first), first.id, second.id, third.id) == (DOGS, "3a", "3b", "4")
    assert dict(first.meta) == {"judgement": "*", "source": "elicited", "heading": "Turkish (Ek 2001)"}
    assert shown(second) == ("kuş uç-tu dün", "bird fly-PST yesterday", "The bird flew yesterday.")
    assert reading.warnings == [
        "file, line 1: A line that is no part of a glossed example was left out. (3 times in the file)"
    ]
    assert [tree.words for tree in for_treebank(HANDOUT, "file")][2] == ("su", "var")


def test_a_row_that_does_not_align_is_kept_whole():
    (one,), reading = read("(1) it-ler çok hür-dü\ndog-PL bark-PST\n‘The dogs barked.’")
    assert one.unaligned == (("gloss", "dog-PL bark-PST"),) and "more or fewer" in reading.warnings[0]


def test_an_edit_keeps_the_columns_in_line():
    sentences, reading = read(HANDOUT)
    data, losses = put_back(reading, reglossed(sentences, 2, 0, "rainwater"))
    assert [line for line in changed_lines(HANDOUT, data) if line[0] == "+"] == [
        "+ (4) su         var",
        "+     rainwater  exist",
    ]
    assert not losses
    for wanted in (sentences[1:], sentences[:2], [*sentences, Sentence.plain(["yeni", "söz"], "New.")]):
        assert list(map(shown, read(put_back(reading, wanted)[0])[0])) == list(map(shown, wanted))


@pytest.mark.parametrize(
    "text",
    [
        'The dog barks .\nThe cat sleeps .\n" Go , "\n',
        "He left early.\nShe stayed late.\n“Why not?”\n",
        "well-known\nso-called\n",
        "I saw it\nThe BBC did\nWe met NATO\n",
        "it-ler\tdog-PL\nkuş-lar\tbird-PL\n",
        "Text\tGloss\nit-ler\tdog-PL\n",
    ],
    ids=range(6),
)
def test_other_lines_are_not_taken_for_examples(text):
    for kind in (TREES, GLOSSES):
        assert table.identify(Source(text, "file"), kind) is not table.named("interlinear", GLOSSES)

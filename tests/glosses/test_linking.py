"""Which entry and sense a morpheme has, and the alphabetical order of entries."""

import pytest
from tests.support.glosses import glossed

from treegloss.errors import UserError
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon import regrouping
from treegloss.glosses.lexicon.alphabet import Alphabet
from treegloss.glosses.lexicon.linking import Linker, completed
from treegloss.glosses.lexicon.usage import Usage, morph_types, usages_in


def sense(gloss, pos=""):
    return Sense((("en", gloss),), pos)


@pytest.mark.parametrize(
    ("form", "gloss", "types"),
    [
        ("a-ev-ler", "3-house-PL", "prefix stem suffix"),
        ("mu=ev-ler=mi", "DEF=house-PL=Q", "proclitic stem suffix enclitic"),
        ("t<um>akbo", "run<AV>", "stem infix"),
        ("ev-ler", "house-pl", "stem suffix"),
        ("gel-meden", "come-neg.cvb", "stem suffix"),
        ("ben-i", "1SG-ACC", "stem suffix"),
        ("kara-deniz=de", "black-sea=too", "stem stem enclitic"),
    ],
)
def test_morph_types_follow_the_side_of_the_stem(form, gloss, types):
    (word,) = glossed(form, gloss).words
    assert [kind for kind, _ in morph_types(word.morphemes)] == types.split()


def test_a_new_gloss_joins_none_of_several_homographs():
    given = [LexicalEntry("a", n, "suffix", senses=(sense(gloss),)) for n, gloss in ((1, "3SG"), (2, "PL"))]
    usage = Usage("a", "suffix", "MPL")
    assert completed(given, [usage]).link(usage) == (2, 0)
    assert completed(given[:1], [usage]).link(usage) == (0, 1)


def test_a_split_takes_along_only_the_allomorphs_of_its_senses():
    known = completed(
        [LexicalEntry("a", allomorphs=("ah", "ya"), senses=(sense("be"), sense("say")))] * 2, []
    )
    plan = regrouping.split(known, 1, [1], [Usage("ah", gloss="be"), Usage("ya", gloss="say")])
    assert [entry.allomorphs for entry in plan.entries.values()] == [("ah", "ya"), ("ya",)]


def test_one_spelling_can_be_four_entries():
    found = [
        Usage("a", "prefix", "3"),
        Usage("a", "stem", "ERG", "post"),
        Usage("a", "stem", "be", "vi"),
        Usage("a", "stem", "exist", "vi"),
        Usage("a", "stem", "say", "vt"),
    ]
    linker = completed([], found)
    assert [linker.link(usage) for usage in found] == [(0, 0), (1, 0), (2, 0), (2, 1), (3, 0)]
    assert [(e.marked, e.homograph) for e in linker.entries.values()] == [
        ("a-", 0),
        ("a", 0),
        ("a", 2),
        ("a", 3),
    ]


def test_a_named_entry_comes_before_form_and_gloss():
    linker = Linker(
        {
            "one": LexicalEntry("a", 1, "root", ("ya",), (sense("be at"),)),
            "two": LexicalEntry("a", 2, "stem", (), (sense("say"), sense("be at"))),
        }
    )
    assert linker.link(Usage("Ya", "stem", "be.at")) == ("one", 0)
    assert linker.link(Usage("ah", "stem", "be at", headword="a", homograph=2)) == ("two", 1)
    assert linker.link(Usage("a", "stem", "go", headword="a", homograph=2)) == ("two", None)
    assert linker.link(Usage("a", "suffix", "say")) is None
    assert linker.link(Usage("a", "suffix", "say", is_sure=False)) == ("two", 0)


def test_a_sense_that_has_only_a_definition_takes_the_gloss_that_this_suggests():
    senses = tuple(Sense((), "v.tr", (("en", text),)) for text in ("to find", "to look at sth, see (a film)"))
    (entry,) = completed(
        [LexicalEntry("dac", senses=senses)], [Usage("dac", gloss="look.at", pos="v")]
    ).entries.values()
    assert [(one.gloss, one.pos) for one in entry.senses] == [("", "v.tr"), ("look.at", "v.tr")]


def test_a_morpheme_without_labels_has_no_entry():
    sentence = glossed("ev-ler", "house-***")
    assert [(usage.form, usage.gloss) for *_, usage in usages_in(sentence)] == [("ev", "house")]


def test_an_alphabet_has_multigraphs_and_accented_letters():
    order = Alphabet("a/á b n ñ ng o ʼ")
    words = ["Ábo", "an", "nó", "ña", "nga", "o", "'a", "zo"]
    assert sorted(set(words), key=order.key) == words
    assert [order.initial(order.key(word)) for word in ("ábo", "nga", "zo")] == ["a", "ng", "z"]
    with pytest.raises(UserError, match="twice"):
        Alphabet("a b A")

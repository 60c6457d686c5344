"""Tregex's syntax, and labels as files write them."""

from random import Random

import pytest
import regex

from treegloss.formats import Reading, read_head_rules
from treegloss.glosses import searching as glosses
from treegloss.glosses.sentence import Morpheme, Sentence, Word
from treegloss.search import fields, matching, patterns, solving
from treegloss.search.errors import BadPattern, TooManyWays
from treegloss.search.expressions import found_in
from treegloss.trees.searching import SEARCHABLE, parts
from treegloss.trees.tree import Tree

PSD = """( (IP-MAT (NP-SBJ (PRO$ his-he) (N-N dog-dog)
                    (CP-THT (WNP-1 0) (IP-SUB (NP-OB1 *T*-1) (NP-SBJ *pro*) (VBD saw-see))))
           (VBD ran-run) (IP-MAT=2 (NP-SBJ-3 (N-D cats-cat)) (NP *-3))) (ID one))"""
CGEL = """# speaker = Kim
(Clause :Subj (NP :Det-Head (D :t "this"))
        :Head (VP :Head (V_aux :t "won't" :subt "will" :subt "n't") :Comp (x / GAP))
        :Postnucleus (x / N :t "it"))"""
(HISTORICAL,), (MODERN,) = Reading(PSD, "a.psd"), Reading(CGEL, "a.cgel")


def hits(text, tree=HISTORICAL, rules=None):
    """Their labels in full."""
    own, pattern = parts(tree), patterns.parse(text, SEARCHABLE.attributes, rules)
    found = (own[one.part].values for one in matching.matches(pattern, [own], first_only=True)[0])
    return " ".join(next(filter(None, map(values.get, patterns.WRITTEN))) for values in found)


@pytest.mark.parametrize(
    ("tree", "meanings"),
    [
        (
            HISTORICAL,
            {
                "NP": "NP-SBJ NP-OB1 NP-SBJ NP-SBJ-3 NP",
                "WNP<-NONE-": "WNP-1",
                "/^W[[:upper:]]P/": "WNP-1",
                "NP{function!=*}": "NP",
                "NP-SBJ": "NP-SBJ NP-SBJ NP-SBJ-3",
                "NP-SBJ-3|WNP-1|N-D": "WNP-1 NP-SBJ-3 N-D",
                "IP-MAT=2=x": "IP-MAT=2",
                "NP-O*": "NP-OB1",
                "/OB/": "NP-OB1",
                "@/OB/": "",
                "@N|VBD": "N-N VBD VBD N-D",
                "*BJ": "",
                "*B*": "VBD VBD",
                "*T*": "*T*-1",
                "*T*-1|*pro*|*-3": "*T*-1 *pro* *-3",
                "{gap=*T*}": "-NONE-",
                "NP < *T*": "NP-OB1",
                "NP < (-NONE- < *T*)": "NP-OB1",
                r"NP !<: /^\*/": "NP-SBJ NP-SBJ-3",
                "0 > WNP": "0",
                "WNP ^ (*T* > NP-OB1)": "WNP-1",
                "{index=*} !^ __": "IP-MAT=2",
                r"/^W.*-(\d+)$/#1%i $ (IP << /^\*T\*-(\d+)$/#1%i)": "WNP-1",
                "PRO$ $+ N": "PRO$",
                "NP < PRO$=p < (N $-=p)": "NP-SBJ",
                "NP < PRO$=p < (N$=p)": "NP-SBJ",
                "NP % VBD %.. VBD": "NP-SBJ NP-OB1 NP-SBJ",
                "NP <` N": "NP-SBJ-3",
                "NP (< CP | < *-3) !(> ROOT)": "NP-SBJ NP",
                "(CP < WNP) | (NP < N-D)": "CP-THT NP-SBJ-3",
                "WNP=a | PRO$=b": "PRO$ WNP-1",
                "IP=i < VBD : =i > CP": "IP-SUB",
                "IP <... { NP < N; NP }": "IP-MAT=2",
                "_ROOT_ < IP": "ROOT",
            },
        ),
        (
            MODERN,
            {
                "{tier.subt=will tier.subt=/^n/}": "V_aux-Head",
                '{tier."subt"=/(.)$/#1%end} .. /(.)$/#1%end': "V_aux-Head",
                "N|D{tier.subt!=*} >> {tier.speaker=Kim}": "D-Det-Head N-Postnucleus-x",
                "{tier.other=*}": "",
                "GAP ^ N": "GAP-Comp-x",
                "__ ># __ < __": "Clause D-Det-Head VP-Head V_aux-Head",
                "Clause <<# won't": "Clause",
            },
        ),
    ],
)
def test_what_patterns_mean(tree, meanings):
    assert {text: hits(text, tree) for text in meanings} == meanings


def test_head_rules_decide_where_no_function_does():
    rules = read_head_rules("IP left VBD\nNP rightdis N PRO$\nCLAUSE right NP", "rules")
    assert hits("__ ># (IP|NP <2 __)", rules=rules) == "N-N VBD VBD NP-SBJ-3"
    assert hits("__ ># Clause", MODERN, rules) == "VP-Head"


@pytest.mark.parametrize(
    ("text", "field", "count"),
    [("np-sbj", "categories", 3), ("N-*", "pos", 2), ("N-D", "categories", 0), ("*T*", "words", 1)],
)
def test_a_field_takes_labels_as_they_are_written(text, field, count):
    pattern, _ = fields.parse(text, SEARCHABLE.fields[field])
    assert len(matching.matches(pattern, [parts(HISTORICAL)])[0]) == count


def test_glosses_have_tiers_and_no_empty_elements():
    morpheme = Morpheme("bu", "PROX", extra=(("gloss ru", "этот"), ("_marks", "x")))
    word = Word("bu", (morpheme,), extra=(("phonetic", "pu"),))
    index = matching.indexed([glosses.parts(Sentence((word,), tiers=(("source", "tale"),)))])
    found = {
        text: index.hits(patterns.parse(text, glosses.SEARCHABLE.attributes)).tolist()
        for text in (
            "*PRO*",
            '{tier."gloss ru"=этот}',
            "{tier.phonetic=p*} > {tier.source=tale}",
            "{tier._marks=x}",
        )
    }
    assert list(found.values()) == [[2], [2], [1], []]


def test_an_operator_that_there_is_not_is_refused_by_name():
    for operator in ("<<=", "$=", "=", "<<<<", "<0", ".2", "<<+", "$+++", ">*", ".*", ">@", "~", "->", "<#2"):
        with pytest.raises(BadPattern, match=f"no relation {regex.escape(operator)}\\. "):
            patterns.parse(f"NP {operator} VP", ())


def test_names_and_variables_that_can_mean_nothing_are_refused():
    causes = {
        "NP < =x": "No node before “=x”",
        "NP < ~x": "No node before “~x”",
        "NP !< N=x": "must not be there",
        "NP !?< N": "both negated and optional",
        "NP <+(N=x) N": "no name and no variable",
        "/N(P)/#2%x": "no group 2",
        "NP#1%x": "must follow a regular expression",
        "S: NP": "S : NP for two patterns",
        r"NP < \*T\*": "in quotes",
        r"PRO\$": "in quotes",
        "/[A-Z&&[^N]]P/": "&& in a set",
        "NP{subt=x}": "write tier.subt",
    }
    for text, cause in causes.items():
        with pytest.raises(BadPattern, match=cause):
            patterns.parse(text, SEARCHABLE.attributes)


def test_a_pattern_that_fits_in_too_many_ways_is_stopped_and_the_sentence_named(monkeypatch):
    monkeypatch.setattr(solving, "ROOM", 100_000)
    corpus = [parts(Tree.flat("ab")), parts(Tree.flat("a" * 200))]
    pattern = patterns.parse("ROOT << __=a << __=b << __=c << __=d", ())
    assert [len(own) for own in matching.matches(pattern, corpus, first_only=True)] == [1, 1]
    for costly in (pattern, patterns.parse("__ .. __=a ,, __=b", ())):
        with pytest.raises(TooManyWays) as stopped:
            matching.matches(costly, corpus)
        assert stopped.value.sentence == 1


def test_the_short_cuts_of_expressions_miss_no_value():
    random = Random(0)
    pieces = [
        "a",
        "b",
        "-",
        r"\*",
        r"\w",
        "?",
        "*",
        "+",
        "{0,1}",
        "|",
        "(a|b)",
        "[ab]",
        "$",
        "(?#c)",
        r"\x61",
    ]
    values = ["".join(random.choices("abA*-", k=random.randint(1, 4))) for _ in range(40)]
    for _ in range(500):
        source = random.choice(["^", r"\A", "", "(?i)^"]) + "".join(random.choices(pieces, k=3))
        try:
            expression = regex.compile(source)
        except regex.error:
            continue
        wanted = [place for place, value in enumerate(values) if expression.search(value)]
        assert [place for place, _ in found_in(expression, values, float("inf"))] == wanted, source

"""What patterns mean, on trees that show it, and against NLTK's TGrep."""

import time
from random import Random

import nltk
import pytest
from nltk.tgrep import tgrep_positions
from tests.support import seed_trees
from tests.support.glosses import demo_seed
from tests.support.small_trees import random_tree

from treegloss.glosses import searching as glosses
from treegloss.search import patterns
from treegloss.search.errors import BadPattern, TooCostly
from treegloss.search.index import Index
from treegloss.search.table import build
from treegloss.trees.searching import SEARCHABLE, parts
from treegloss.trees.tree import Gap, Node, Token, Tree


def index_of(trees):
    return Index(build(enumerate(map(parts, trees))))


def hits(trees, text):
    found = index_of(trees).find(patterns.parse(text, SEARCHABLE.attributes))
    return [
        (int(sentence), parts(trees[sentence])[number].ref) for sentence, number in zip(*found, strict=True)
    ]


def test_nltk_finds_the_same_in_continuous_trees():
    def converted(nodes, at=0):
        children = [converted(nodes, n) for n, node in enumerate(nodes) if node.parent == at]
        return nltk.ParentedTree(nodes[at].values["name"], children) if children else nodes[at].values["name"]

    random = Random(1)
    trees = [random_tree(random, random.choices("ab", k=random.randint(2, 7)), crossing=0) for _ in range(8)]
    theirs = [converted(parts(tree)) for tree in trees]
    relations = (
        "<",
        ">",
        "<<",
        ">>",
        "<,",
        "<-",
        "<:",
        ">,",
        ">-",
        ">:",
        "$",
        "$.",
        "$,",
        "$..",
        "$,,",
        ".",
        ",",
    )
    for relation in (*relations, "..", ",,"):
        for text in (f"A {relation} B", f"x|B !{relation} A|y", f"B {relation} (A < x)"):
            expected = [n for n, found in enumerate(tgrep_positions(text, theirs)) for _ in found]
            assert [sentence for sentence, _ in hits(trees, text)] == expected, text


TREE = Tree(
    (
        Token("Wie", "vnw", "hd", 2, lemma="wie"),
        Token(",", "$,"),
        Token("zag", "ww", "hd", 1, lemma="zien"),
        Token("(é)", "n", "mod", 2),
    ),
    (Node(1, "S"), Node(2, "NP", "su", 1)),
    (Gap(3, 3, "*T*", "-NONE-", "obj", 1),),
    meta=(("genre", "news"),),
)


@pytest.mark.parametrize(
    ("text", "refs"),
    [
        ("{discontinuous}", ["n2"]),
        ("S{!discontinuous}", ["n1"]),
        ("NP:su", ["n2"]),
        (":hd|mod", ["t0", "t3", "t2"]),
        ("{lemma=zien, function!=su} $ NP", ["t2"]),
        ('"$," . ww', ["t1"]),
        ("n < “(e\u0301)”", ["t3"]),
        ("__ < /^w/i", ["n1", "t0"]),
        ("N* >> {meta=/genre=news/}", ["n2"]),
        ("{gap=*} > S", ["g3"]),
        ("NP [< ww | < n] & !< ww", ["n2"]),
        ("NP < ww | > S", ["n2"]),
        ("!NP > S", ["t2", "g3"]),
    ],
)
def test_labels_functions_and_attributes(text, refs):
    assert [ref for _, ref in hits([TREE], text)] == refs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("NP <", "was expected at the end"),
        ("NP VP", "relation .* before “VP”"),
        ("NP < (VP", r"“\)” was expected"),
        ("NP <<2 VP", "no relation <<2"),
        ("NP{colour=red}", "no attribute “colour”"),
        ("/(/", "no regular expression"),
        ("/(a{999}){999}/", "at most 1,000 times"),
        ("(" * 40 + "A" + ")" * 40, "brackets deep"),
        ("A" + " < A" * 40, "at most 30 nodes"),
    ],
)
def test_a_bad_pattern_is_explained(text, cause):
    with pytest.raises(BadPattern, match=cause):
        patterns.parse(text, SEARCHABLE.attributes)


def test_any_text_is_a_pattern_or_is_refused():
    random, index = Random(2), index_of([TREE])
    pieces = [
        "=x",
        "/(.)/#1%v",
        "<...",
        "<+(",
        *'?@~^#%;+1()[]{}<>|&!$.,:="/\\* -',
        "NP",
        "__",
        "lemma",
        "discontinuous",
        " < ",
        "é",
    ]
    for _ in range(3000):
        try:
            test = patterns.parse(
                "".join(random.choices(pieces, k=random.randint(0, 8))), SEARCHABLE.attributes
            )
        except BadPattern:
            continue
        assert all(0 <= number < index.size for number in index.find(test)[1])


def test_a_costly_expression_is_stopped():
    index = index_of([Tree.flat(["a" * 60 + "!"])])
    with pytest.raises(TooCostly):
        index.find(patterns.parse(r"/^(a|aa|a?)+\1$/", ()), time.monotonic() + 0.1)


@pytest.mark.parametrize(
    ("searchable", "corpus"), [(SEARCHABLE, seed_trees), (glosses.SEARCHABLE, demo_seed)]
)
def test_the_examples_find_something_in_the_demo(searchable, corpus):
    index = Index(build(enumerate(map(searchable.parts, corpus()))))
    empty = [
        text
        for text in searchable.examples
        if not len(index.find(patterns.parse(text, searchable.attributes))[0])
    ]
    assert set(empty) <= {"{gap=*}", "VERB <%(nsubj) NOUN"}, "the demo has no empty elements and no arcs"

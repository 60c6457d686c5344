"""Given tiers as inputs: what arcs imply, how a project's labels take over, and the networks' twins."""

from random import Random

import numpy as np
from tests.support.drafts import built

from treegloss.parser import Parser, given_tiers
from treegloss.parser.given.tiers import NO_HEAD, tagged_tiers
from treegloss.trees.comparison.scoring import score
from treegloss.trees.constraints import Blocked, Constraints, Required, TokenLock
from treegloss.trees.tree import Tree


def with_tiers(tree, **tiers):
    """The tree with a value of each tier on each token, but for None."""
    rows = zip(*tiers.values(), strict=True)
    extras = [tuple((n, str(v)) for n, v in zip(tiers, row, strict=True) if v is not None) for row in rows]
    return tree._replace(tokens=tuple(t._replace(extra=e) for t, e in zip(tree.tokens, extras, strict=True)))


def sentence(text, tree=None):
    forms, tags, heads, relations = zip(*(word.split("/") for word in text.split()), strict=True)
    return with_tiers(tree or Tree.flat(forms), upos=tags, head=heads, deprel=relations)


def suggested(parser, tree, constraints=None, **options):
    return parser.parse(tree.words, constraints or Constraints(), given=given_tiers(tree), **options).tree


def phrases(tree):
    spans = tree.spans()
    return {(node.category, node.function, *sorted(spans[node.id])) for node in tree.nodes}


def random_arcs(random, length):
    """A sentence with any arcs that make a tree, and the subtrees of several words."""
    order, heads = random.sample(range(length), length), [0] * length
    subtrees = [{word} for word in range(length)]
    for place in range(length - 1, 0, -1):
        head = random.choice(order[:place])
        heads[order[place]] = head + 1
        subtrees[head] |= subtrees[order[place]]
    tags = random.choices(["NOUN", "VERB", "ADP"], k=length)
    relations = random.choices(["nsubj", "obj", "case"], k=length)
    tree = with_tiers(Tree.flat(f"w{n}" for n in range(length)), head=heads, upos=tags, deprel=relations)
    return tree, {frozenset(words) for words in subtrees if len(words) > 1}


CROSSED = "a/DET/2/det man/NOUN/3/nsubj came/VERB/0/root from/ADP/5/case town/NOUN/2/nmod"
CLAUSE = "the/DET/2/det dog/NOUN/3/nsubj saw/VERB/0/root the/DET/5/det cat/NOUN/3/obj"
OWN = built(
    "the/d/det dog/n/hd saw/v/hd the/d/det cat/n/hd",
    ("zin", [0, 1, 2, 3, 4]), ("su:np", [0, 1]), ("hd:vp", [2, 3, 4]), ("obj1:np", [3, 4]),
)  # fmt: skip


def test_with_no_trees_the_suggestion_is_what_the_arcs_imply(trained):
    parser, random = trained("empty"), Random(0)
    tree = suggested(parser, sentence(CROSSED))
    assert phrases(tree) == {("S", "", 0, 1, 2, 3, 4), ("NP", "nsubj", 0, 1, 3, 4), ("PP", "nmod", 3, 4)}
    assert [token[1:3] for token in tree.tokens[:3]] == [("DET", "det"), ("NOUN", "head"), ("VERB", "head")]
    for length in [*range(1, 17)] * 2:
        tree, subtrees = random_arcs(random, length)
        found = suggested(parser, tree)
        assert sorted(map(sorted, subtrees)) == sorted(sorted(found.spans()[n.id]) for n in found.nodes)
    tangle = with_tiers(Tree.flat(["w"] * 100), head=[*range(51, 101), *[0] * 50])
    assert 7 <= len(suggested(parser, tangle).nodes) < 15  # of fifty, which all cross each other
    assert not parser.labels.chains.names and not parser.labels.tags.names


def test_a_few_trees_without_arcs_give_their_labels_to_the_implied_phrases():
    tree = suggested(Parser.train(dict.fromkeys(range(3), OWN)), sentence(CROSSED))
    assert {phrase[2:] for phrase in phrases(tree)} >= {(0, 1, 2, 3, 4), (0, 1, 3, 4), (3, 4)}
    assert {node.category for node in tree.nodes} <= {"zin", "np", "vp"}
    assert {token.pos for token in tree.tokens} <= {"d", "n", "v"}


def test_a_few_trees_without_arcs_add_their_own_phrases_to_the_implied_ones():
    tree = suggested(Parser.train(dict.fromkeys(range(8), OWN)), sentence(CLAUSE.replace("dog", "man")))
    assert phrases(tree) == phrases(OWN)


def test_trees_that_count_for_a_while_give_their_labels_too_and_leave_no_trace(trained):
    parser, other = trained("empty"), sentence(CLAUSE.replace("dog", "man"))
    first = suggested(parser, other)
    with parser.counting([OWN] * 8):
        assert {phrase[0] for phrase in phrases(suggested(parser, other))} == {"zin", "np", "vp"}
    with parser.counting([sentence(CLAUSE, OWN)]):
        assert phrases(suggested(parser, other)) == phrases(OWN)
    with parser.counting([sentence(CLAUSE, suggested(parser, sentence(CLAUSE)))]):
        assert ("PP", "nmod", 3, 4) in phrases(suggested(parser, sentence(CROSSED)))
    assert suggested(parser, other) == first


def test_a_first_tree_teaches_its_phrases_wherever_it_has_its_punctuation(trained):
    """Its full stop is in the object, though the arc leads to it from the verb."""
    own = built(
        "the/d/det dog/n/hd saw/v/hd the/d/det cat/n/hd ./p/x",
        ("zin", [0, 1, 2, 3, 4, 5]), ("su:np", [0, 1]), ("hd:vp", [2, 3, 4, 5]), ("obj1:np", [3, 4, 5]),
    )  # fmt: skip
    parser, text = trained("empty"), f"{CLAUSE} ./PUNCT/3/punct"
    parser.learn(0, sentence(text, own))
    found = phrases(suggested(parser, sentence(text.replace("dog", "man"))))
    assert {tuple(part for part in phrase if part != 5) for phrase in found} == phrases(OWN)


def test_the_labels_and_phrases_of_a_project_take_over_unless_it_keeps_the_implied_ones(trained):
    other = sentence("a/DET/2/det girl/NOUN/3/nsubj ate/VERB/0/root some/DET/5/det soup/NOUN/3/obj")
    parser = trained("empty")
    parser.learn(0, sentence(CLAUSE, OWN))
    tree = suggested(parser, other)
    assert phrases(tree) == phrases(OWN) and [t[1:3] for t in tree.tokens] == [t[1:3] for t in OWN.tokens]
    assert {node.category for node in suggested(parser, sentence(CROSSED)).nodes} <= {"zin", "np", "vp"}

    first = suggested(trained("empty"), sentence(CLAUSE))
    tree = suggested(Parser.train({0: sentence(CLAUSE, first)}), sentence(CROSSED))
    assert ("PP", "nmod", 3, 4) in phrases(tree) and tree.tokens[3].pos == "ADP"


def test_any_heads_give_a_tree_that_holds_the_constraints(trained):
    random, parsers = Random(1), [trained(kind) for kind in ("empty", "plain", "guided")]
    for turn in range(60):
        n = random.randint(3, 9)
        heads = random.choices([*range(n + 1), *range(n + 1), n + 5, -1, "²", "", None], k=n)
        words = Tree.flat(random.choices(["the", "dog", "saw", ",", "."], k=n))
        tree = with_tiers(words, head=heads, upos=random.choices(["NOUN", "PUNCT", "", None], k=n))
        constraints = Constraints(
            (Required(frozenset(random.sample(range(n), 2)), random.choice([None, "NP", "new"])),),
            (Blocked(frozenset(range(n)), "S"),),
            tokens=(TokenLock(0, random.choice([None, "VERB", "new"])),),
        )
        parse = parsers[turn % 3].parse(tree.words, constraints, given=given_tiers(tree))
        assert all(constraints.hold_in(one.tree.check()) for one in parse.nbest(3))
        assert all(0 <= rating.probability < 1.001 for rating in parse.ratings(parse.tree).nodes.values())


def test_only_usual_tiers_are_inputs_and_no_part_of_the_analysis_is():
    assert given_tiers(with_tiers(OWN, xpos="abcde", note="abcde")) is None
    assert given_tiers(with_tiers(OWN, gloss=["DEF", None, None, None, None])) is None
    assert given_tiers(sentence(CLAUSE, OWN)) == given_tiers(sentence(CLAUSE))
    for tags, read in ("DET NOUN VERB DET n", "DET NOUN VERB DET"), ("DET n v DET n", ""):
        tokens = (token._replace(pos=tag) for token, tag in zip(OWN.tokens, tags.split(), strict=True))
        tagged = with_tiers(OWN._replace(tokens=tuple(tokens)), head=[2, 3, 0, 5, 3])
        assert not any(word.upos for word in given_tiers(tagged).words)
        assert [word.upos for word in tagged_tiers(tagged).words if word.upos] == read.split()
    patchy = given_tiers(with_tiers(OWN, head=[2, 1, 0, None, 3]))
    assert [word.head for word in patchy.words] == [1, NO_HEAD, NO_HEAD, 2, 2]


def test_a_network_reads_glosses_and_changes_nothing_for_sentences_without_them(demo_trees):
    """The glosses give the tags away, and the words are made meaningless."""
    random = Random(0)
    bare = [
        tree._replace(
            tokens=tuple(t._replace(form=str(random.random()), extra=()) for t in tree.tokens if t.parent)
        )
        for tree in demo_trees[::3][:36]
    ]
    glossed = [with_tiers(tree, gloss=[f"go-{t.pos}" for t in tree.tokens]) for tree in bare]
    parser, plain = (Parser.train(dict(enumerate(trees[:24]))) for trees in (glossed, bare))
    for one, trees in (parser, glossed), (plain, bare):
        one.train_guide(effort=0.4)
        one.learn(24, trees[24])
    assert (parser.networks, plain.networks) == (("built-in", "built-in-with-tiers"), ("built-in",))
    parser = Parser.from_arrays(parser.arrays())
    found, without = ([suggested(parser, tree) for tree in trees[25:]] for trees in (glossed, bare))
    assert score(bare[25:], found)["pos"] > score(bare[25:], without)["pos"] + 20
    assert without == [suggested(plain, tree) for tree in glossed[25:]]


def test_arcs_go_with_an_encoder_and_into_a_snapshot():
    tree, other = sentence(CLAUSE, OWN), sentence(CROSSED)
    encoding = np.random.default_rng(0).random((5, 3)).astype(np.float16)
    parser = Parser.train(dict.fromkeys(range(21), tree))
    parser.train_guide(encodings=dict.fromkeys(range(21), encoding), effort=0.05)
    parser.learn(21, tree, encoding)
    assert parser.networks == ("encoder", "encoder-with-tiers")
    copy = Parser.from_arrays(parser.arrays())
    assert suggested(copy, other, encoding=encoding) == suggested(parser, other, encoding=encoding)

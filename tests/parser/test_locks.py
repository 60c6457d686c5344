from random import Random
from types import SimpleNamespace

import pytest
from tests.support.small_trees import brackets, random_tree

from treegloss.evaluation.measures.interactive import correct
from treegloss.trees.constraints import Blocked, Conflict, Constraints, Required, TokenLock
from treegloss.trees.tree import Node, Token, Tree

KINDS = ["empty", "plain", "guided"]


def strange_tree(random, parser):
    """Mixes known labels with new ones, and crosses more than any treebank does."""
    words = random.choices(["the", "dog", "saw", "her", "zorp", ",", "."], k=random.randint(1, 12))
    categories, tags = (
        [*parser.labels.categories.names[1:4], "ROOT", ""],
        [*parser.labels.tags.names[:3], "new"],
    )
    return random_tree(random, words, categories, tags, crossing=0.5, functions=["", "new", "HD"])


@pytest.mark.parametrize("kind", KINDS)
def test_a_fully_locked_tree_comes_back(trained, kind):
    parser, random = trained(kind), Random(1)
    for _ in range(150):
        tree = strange_tree(random, parser)
        parse = parser.parse(tree.words, Constraints.fixing(tree))
        assert parse.tree.canonical() == tree.canonical()
        assert len(parse.nbest()) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_any_consistent_locks_hold_in_every_candidate(trained, kind):
    parser, random = trained(kind), Random(2)
    before = parser.labels.to_json().__repr__()
    for _ in range(150):
        tree = strange_tree(random, parser)
        spans, everything = tree.spans(), Constraints.fixing(tree)

        def some(*values):
            return [value if random.random() < 0.6 else None for value in values]

        required = [Required(r.tokens, *some(*r[1:])) for r in everything.required if random.random() < 0.5]
        tokens = [TokenLock(t.position, *some(*t[1:5])) for t in everything.tokens if random.random() < 0.4]
        free = parser.parse(tree.words).tree
        wrong = [(span, node) for node in free.nodes if (span := free.spans()[node.id]) not in spans.values()]
        blocked = [Blocked(span, *some(node.category)) for span, node in wrong]
        constraints = Constraints(tuple(required), tuple(blocked), (), tuple(tokens))
        parse = parser.parse(tree.words, constraints)
        for candidate in [parse.tree, *(parse.complete(c.tree) for c in parse.nbest(5))]:
            assert constraints.hold_in(candidate.check()), (tree, constraints, candidate)
    assert parser.labels.to_json().__repr__() == before


@pytest.mark.parametrize("kind", ["plain", "guided"])
def test_constraints_act_before_pruning(trained, unseen_trees, kind):
    """A span that no candidate had is there, and the rest of the tree is still parsed."""
    parser, words = trained(kind), max(unseen_trees, key=lambda tree: len(tree.tokens)).words
    odd = frozenset([0, len(words) - 2])
    assert all(odd not in candidate.tree.spans().values() for candidate in parser.parse(words).nbest(200))
    tree = parser.parse(words, Constraints((Required(odd),))).tree
    assert odd in tree.spans().values()
    assert len(tree.nodes) > 2


def test_a_conflict_is_named(trained):
    crossing = Constraints((Required(frozenset([0, 1]), "NP"), Required(frozenset([1, 2]), "VP")))
    with pytest.raises(Conflict, match="NP “the dog” and VP “dog barks” overlap") as caught:
        trained("plain").parse(["the", "dog", "barks"], crossing)
    assert caught.value.spans == ({0, 1}, {1, 2})


def test_a_locked_function_moves_its_word_to_where_that_function_occurs(trained):
    def sentence(last, function, parent):
        tokens = Token("see", "V", "hd", 1), Token("the", "D", "det", 2), Token("way", "N", "hd", 2)
        return Tree((*tokens, Token(last, "P", function, parent)), (Node(1, "VP"), Node(2, "NP", "obj", 1)))

    parser = trained("empty")
    for key in range(9):
        parser.learn(key, sentence(f"w{key}", *(("mod", 2) if key % 3 else ("particle", 1))))
    words = ["see", "the", "way", "out"]
    assert brackets(parser.parse(words).tree) == brackets(sentence("out", "mod", 2))
    tree = parser.parse(words, Constraints(tokens=(TokenLock(3, function="particle"),))).tree
    assert tree.canonical() == sentence("out", "particle", 1).canonical()


@pytest.mark.parametrize("kind", KINDS)
def test_the_simulated_annotator_reaches_any_tree(trained, kind):
    parser, random = trained(kind), Random(4)
    for _ in range(25):
        correction = correct(parser, strange_tree(random, parser))
        assert correction.reached
        assert len(correction.repredict_ms) == correction.actions


def test_the_simulated_annotator_builds_a_chain_in_which_a_category_repeats(trained):
    names = ["VP", "S", "VP", "VP"]
    nodes = tuple(Node(id, name, f"f{id}", id - 1) for id, name in enumerate(names, 1))
    assert correct(trained("plain"), Tree((Token("go", "VERB", "head", 4),), nodes)).reached


def test_the_simulated_annotator_gives_up_on_a_node_that_comes_back_when_it_is_deleted():
    gold = Tree((Token("a", "X", "", 1), Token("b", "X", "", 1)), (Node(1, "S"),))
    wrong = Tree((Token("a", "X", "", 2), gold.tokens[1]), (*gold.nodes, Node(2, "NP", "", 1)))
    stubborn = SimpleNamespace(parse=lambda *_, **__: SimpleNamespace(tree=wrong, steady=lambda _: wrong))
    correction = correct(stubborn, gold)
    assert (correction.reached, len(correction.repredict_ms), correction.actions) == (False, 1, 2)


def test_actions_count_single_steps(trained, demo_trees):
    parser, tree = trained("plain"), demo_trees[1]
    assert correct(parser, tree).actions == 0
    first, *others = tree.tokens
    assert correct(parser, tree._replace(tokens=(first._replace(function="new"), *others))).actions == 1
    flat = Tree((Token("a", "X", "f", 1), Token("b", "Y", "", 1)), (Node(1, "S", "top"),))
    assert correct(trained("empty"), flat).actions == 5  # a node, two tags and two functions


def test_tags_of_another_tag_set_are_kept_and_do_not_flatten_the_tree(trained, unseen_trees):
    parser = trained("plain")
    for gold in unseen_trees[:5]:
        free = parser.parse(gold.words).tree
        locks = tuple(TokenLock(position, "FOREIGN") for position in range(len(gold.words)))
        tree = parser.parse(gold.words, Constraints(tokens=locks)).tree
        assert {token.pos for token in tree.tokens} == {"FOREIGN"}
        assert sorted(map(sorted, tree.spans().values())) == sorted(map(sorted, free.spans().values()))

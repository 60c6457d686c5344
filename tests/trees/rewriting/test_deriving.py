"""Rules that are derived from corrections."""

import random
from collections import Counter

import pytest
from tests.support import seed_trees
from tests.support.small_trees import random_tree

from treegloss.formats.trees.brackets import textview
from treegloss.trees.parts import all_ids, children, descendants, parts, with_parts
from treegloss.trees.rewriting.deriving import NoRule, derive, essence
from treegloss.trees.rewriting.running import rewrite
from treegloss.trees.rewriting.syntax import read_rules
from treegloss.trees.shape import pruned
from treegloss.trees.tree import ROOT, Gap, Node, SecondaryEdge, Tree

SAW = "(S (NP-SBJ (N Ann)) (VP (V saw) (NP (D a) (N fox)) (PP (P in) (N May))))"


def tree(text):
    return textview.from_text(f"(ROOT {text})")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("(N May)", "(PN May)", "N=n < May :: relabel n PN"),
        ("(PP", "(AP", "PP=pp <, (P $. (N !$. __)) :: relabel pp AP"),
        ("(NP (D", "(NP-OBJ (D", "VP < (NP{function!=*}=np $. PP) :: relabel np :OBJ"),
        (") (PP (P in) (N May))", " (PP (P in) (N May)))", "VP < (NP=np $. PP=pp) :: moveprune pp >-1 np"),
        ("(NP (D a) (N fox))", "(D a) (N fox)", "VP < (NP=np <, (D $. (N !$. __))) :: excise np np"),
        ("(N May)", "(NP (N May))", "PP < N=n :: createSubtree NP n"),
        (
            "(V saw)",
            "(V saw) (NP-OB2 (-NONE- [*pro*]))",
            "VP < V=v !< NP:OB2 :: insert (NP:OB2 (-NONE- *pro*)) $- v",
        ),
    ],
)
def test_the_rule_is_the_one_that_a_linguist_would_write(old, new, rule):
    assert derive(tree(SAW), tree(SAW.replace(old, new))) == rule.replace(" :: ", "\n\n") + "\n"


def test_a_rule_corrects_the_same_thing_twice_in_one_sentence():
    before = tree("(S (X 5%) (X a) (X 5%))")
    rules = read_rules(derive(before, tree("(S (Y 5%) (X a) (X 5%))")))
    assert [token.pos for token in rewrite(rules, [before])[0].tokens] == ["Y", "X", "Y"]


def test_what_is_no_correction_of_a_tree_gives_no_rule():
    with pytest.raises(NoRule, match="as it was"):
        derive(tree(SAW), tree(SAW))
    with pytest.raises(NoRule, match="splitting or merging"):
        derive(tree(SAW), tree(SAW.replace("(N May)", "(N M) (N ay)")))


def edited(chance, old, kind):
    """One of the editor's steps at a random place. It may change nothing."""
    table, below, new = parts(old), children(old), max(all_ids(old), default=0) + 1
    ref = chance.choice(sorted(table))
    part, edges = table[ref], old.secondary
    others = [int(one[1:]) for one in table if one[0] == "n" and one not in descendants(below, [ref])]
    other = chance.choice(others or [ROOT])
    label = chance.choice(["A", "NP", "N-X", "$(", "a%b"])
    if kind == "label":
        table[ref] = part._replace(**{"category" if ref[0] == "n" else "pos": label})
    elif kind == "function":
        table[ref] = part._replace(function=chance.choice(["", "f", "Det-Head"]))
    elif kind == "lemma" and ref[0] == "t":
        table[ref] = part._replace(lemma=label, morph="a=b|c")
    elif kind == "move" and ref[0] != "g":
        table[ref] = part._replace(parent=other)
    elif kind == "group":
        members = [one for one in below[part.parent] if one == ref or chance.random() < 0.4]
        table |= {one: table[one]._replace(parent=new) for one in members}
        table[f"n{new}"] = Node(new, label, "", part.parent)
    elif kind == "remove" and ref[0] == "n" and not part.coindex and not edges:
        table |= {one: table[one]._replace(parent=part.parent) for one in below[part.id]}
    elif kind == "gap" and ref[0] == "t":
        index = "7" if other and not table[f"n{other}"].coindex and chance.random() < 0.5 else ""
        table[f"g{new}"] = Gap(new, int(ref[1:]), "*", chance.choice(["GAP", "NP"]), "f", part.parent, index)
        table |= {f"n{other}": table[f"n{other}"]._replace(coindex=index)} if index else {}
    elif kind == "link" and other != part.parent and not edges:
        edges = (SecondaryEdge(ref, f"n{other}", "g"),)
    return pruned(with_parts(old, table)._replace(secondary=edges)).check()


def test_random_edits_and_their_undoing_give_rules_that_make_them_and_end():
    chance, made, refused = random.Random(3), Counter(), []
    corpus = seed_trees(8)
    for _ in range(24):
        crossing = random_tree(chance, "abcdef", "ABC")
        for kind in ("label", "function", "lemma", "move", "group", "remove", "gap", "link"):
            old = Tree(*chance.choice([crossing, *chance.sample(corpus, 1)])[:4])
            pair = [old, edited(chance, old, kind)]
            before, after = pair if chance.random() < 0.7 else pair[::-1]
            if essence(before) == essence(after):
                continue
            try:
                rules = read_rules(text := derive(before, after))
            except NoRule:
                refused.append((textview.to_text(before), textview.to_text(after)))
                continue
            mine, theirs, *_ = rewrite(rules, [before, after, *corpus])
            assert essence(mine) == essence(theirs) != essence(before), text
            made[kind, essence(mine) == essence(after)] += 1
    assert refused == []
    assert all(made[kind, True] > 2 * made[kind, False] for kind, _ in made) and len(made) >= 8

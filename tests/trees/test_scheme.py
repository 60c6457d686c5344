import pytest
from tests.support.drafts import built

from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.scheme import InvalidScheme, Rule, Scheme
from treegloss.trees.scheme.induction import induced
from treegloss.trees.scheme.renaming import Renaming
from treegloss.trees.scheme.usage import Usage
from treegloss.trees.tree import SecondaryEdge

GOOD = built("the/D/det man/N/hd left/V/hd", ("S", [0, 1, 2]), ("su:NP", [0, 1]))
TWO_HEADS = built("the/D/hd man/N/hd left/V/hd", ("S", [0, 1, 2]), ("su:NP", [0, 1]))
HEADLESS = built("the/D/det left/V/hd man/N/mod", ("S", [0, 1, 2]), ("su:NP", [0, 2]))


@pytest.mark.parametrize(
    ("rule", "tree", "ref", "message"),
    [
        (Rule("exactly_one", ("hd",)), TWO_HEADS, "n2", "NP has 2 children with the function hd."),
        (Rule("exactly_one", ("hd",)), HEADLESS, "n2", "NP has no child with the function hd."),
        (Rule("at_least_one", ("hd", "x")), HEADLESS, "n2", "NP has no child with the function hd or x."),
        (Rule("at_most_one", ("hd", "det")), TWO_HEADS, "n2", "NP has 2 children with the function hd."),
        (
            Rule("functions", ("hd", "det"), ("NP",)),
            HEADLESS,
            "t2",
            "The function mod is not expected in NP.",
        ),
        (Rule("children", ("NP", "V"), ("S",)), built("a/D", ("S", [0])), "t0", "D is not expected as a"),
        (Rule("continuous"), HEADLESS, "n2", "NP is interrupted by other tokens."),
    ],
)
def test_a_rule_marks_the_part_at_fault(rule, tree, ref, message):
    scheme = Scheme(rules=(rule,))
    (violation,) = scheme.violations(tree)
    assert violation.ref == ref and violation.message.startswith(message)
    assert scheme.violations(GOOD) == []


def test_a_fault_that_two_rules_find_shows_once_as_the_graver():
    scheme = Scheme(rules=(Rule("at_most_one", ("hd",)), Rule("exactly_one", ("hd",), severity="error")))
    assert [violation.severity for violation in scheme.violations(TWO_HEADS)] == ["error"]


def test_labels_outside_the_scheme_are_marked_but_an_empty_list_allows_all():
    scheme = Scheme(categories={"S": ""}, tags={"D": "", "N": ""}, rules=(Rule("listed"),))
    found = scheme.violations(built("a/D/f b", ("S", [0, 1]), ("XP", [0])))
    assert {(violation.ref, violation.message) for violation in found} == {
        ("n2", "The category XP is not in the scheme."),
        ("t1", "This token has no POS tag."),
    }


def test_rules_are_drawn_only_from_enough_trees():
    few, many = (induced(Usage.from_trees(dict.fromkeys(range(size), GOOD)).facts) for size in (5, 200))
    assert (list(few.categories), list(few.functions)) == (["NP", "S"], ["hd", "det", "su"])
    assert few.rules == (Rule("listed"),)
    assert many.violations(GOOD) == []
    assert Rule("exactly_one", ("hd",), ("NP", "S")) in many.rules
    assert Rule("children", ("D", "N"), ("NP",)) in many.rules
    assert Scheme.from_json(many.to_json()) == many


def test_no_rule_is_drawn_that_the_trees_often_break():
    scheme = induced(Usage.from_trees(dict(enumerate([GOOD] * 95 + [TWO_HEADS] * 5))).facts)
    assert scheme.violations(TWO_HEADS) == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"categoris": []}, "categoris"),
        ({"tags": [{"description": "noun"}]}, "no 'label'"),
        ({"tags": [{"label": 3}]}, "texts"),
        ({"tags": [{"label": ""}]}, "empty"),
        ({"rules": [{"kind": "one"}]}, "no kind of rule"),
        ({"rules": [{"kind": "children", "labels": "NP"}]}, "list of texts"),
        ({"rules": [{"kind": "children"}]}, "at least one label"),
        ({"rules": [{"kind": "listed", "severity": "fatal"}]}, "no severity"),
        ([], "Not a scheme"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, message):
    with pytest.raises(InvalidScheme, match=message):
        Scheme.from_json(data)


def test_renaming_touches_one_kind_of_label_only():
    tree = built("a/N/N", ("N:N", [0]), secondary=(SecondaryEdge("t0", "n1", "N"),))
    changed = (
        Renaming(kind, "N", "X").stored(tree.to_json()) for kind in ("categories", "tags", "functions")
    )
    assert [repr(one).count("'X'") for one in changed] == [1, 1, 3]
    renamed = Renaming("functions", "N", "X").tree(tree)
    assert renamed == built("a/N/X", ("X:N", [0]), secondary=(SecondaryEdge("t0", "n1", "X"),))
    marks = (Mark(frozenset({0}), "N", "pos"), Mark(frozenset({0}), "N", "node"))
    draft = Renaming("tags", "N", "X").draft(Draft(tree, blocked=marks))
    assert [mark.label for mark in draft.blocked] == ["X", "N"]


def test_renaming_follows_into_rules_and_merges_descriptions():
    scheme = Scheme({"NP": "noun phrase", "DP": ""}, rules=(Rule("children", ("NP", "DP"), ("NP",)),))
    assert Renaming("categories", "NP", "DP").scheme(scheme) == Scheme(
        {"DP": "noun phrase"}, rules=(Rule("children", ("DP",), ("DP",)),)
    )

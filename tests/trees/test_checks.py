"""Checks, the patterns that rules are put as, and the command that applies both to a file."""

import json
from random import Random

import pytest
from click.testing import CliRunner
from tests.support import manual
from tests.support.drafts import built, random_tree
from tests.support.glossed import glossed

from treegloss.cli import main
from treegloss.formats import render
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.search import checks, matching, patterns
from treegloss.search.checks import Check, InvalidScheme
from treegloss.search.index import Index
from treegloss.trees.flaws import flaws
from treegloss.trees.parts import parts, with_parts
from treegloss.trees.scheme import RULE_KINDS, Rule, Scheme, rule_patterns
from treegloss.trees.searching import SEARCHABLE

CGEL, PENN, GLOSSES = manual.blocks("docs/checks.md", "json")

CGEL_RIGHT = """(Clause :Prenucleus (x / NP :Head (Nom :Head (N_pro :t "what"))) :Head (Clause
    :Subj (NP :Det (DP :Head (D :t "the")) :Head (Nom :Mod (AdjP :Head (Adj :t "old")) :Head (N :t "cat")))
    :Head (VP :Head (Coordination :Coordinate (V :t "saw") :Coordinate (V :t "bit")) :Obj (x / GAP))))"""
CGEL_SLIPS = [
    (":Head (Adj ", ":Comp (Adj "),
    (":Mod (AdjP", ":Head (AdjP"),
    (":Head (Nom :Mod", ":Head (AdjP :Mod"),
    ('(Adj :t "old")', '(N :t "old")'),
    (":Obj (x", ":Subj (x"),
    (":Subj (NP", ":Obj (NP"),
    (":Mod (AdjP", ":Det (AdjP"),
    (':Coordinate (V :t "bit")', ':Comp (V :t "bit")'),
    ("(x / NP", "(NP"),
    (":Mod (AdjP", ':Mod (Adj :t "big") :Mod (AdjP'),
]
PENN_RIGHT = """( (IP-MAT (NP-SBJ (N cat) (CP-REL (WNP-1 (WPRO who)) (IP-SUB (NP-SBJ *T*-1) (VBD left))))
    (VBD sat) (PP (P on) (NP (N mats)))))"""
PENN_SLIPS = [
    ("*T*-1", "*T*"),
    ("WNP-1", "NP-1"),
    ("*T*-1", "*pro*"),
    ("(NP (N mats))", "(NP *T*-1)"),
    ("(CP-REL ", "(CP-REL-1 "),
    ("(PP (P on) (NP (N mats)))", "(NP-SBJ (N mats))"),
    ("(NP (N mats))", "(NP-SBJ (N mats))"),
    ("(NP-SBJ (N cat)", "(NP-OB1 (N cat)"),
    ("(P on)", "(ADV on)"),
    ("(NP (N mats))", "(NP (NP (N mats)))"),
]


def check(folder, name, text, scheme, *options):
    (folder / name).write_text(text, encoding="utf-8")
    (folder / "scheme.json").write_text(scheme, encoding="utf-8")
    arguments = ["check", str(folder / name), "--scheme", str(folder / "scheme.json"), *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "scheme", "right", "slips"),
    [("a.cgel", CGEL, CGEL_RIGHT, CGEL_SLIPS), ("a.psd", PENN, PENN_RIGHT, PENN_SLIPS)],
    ids=["CGEL", "Penn"],
)
def test_each_documented_check_catches_its_slip_and_passes_a_right_tree(tmp_path, name, scheme, right, slips):
    text = "\n\n".join([*(right.replace(*slip) for slip in slips), right])
    found = json.loads(check(tmp_path, name, text, scheme, "--json").stdout)
    caught = {(one["number"], one["message"]) for one in found["violations"]}
    expected = {(n, one["message"]) for n, one in enumerate(json.loads(scheme)["checks"], 1)}
    assert len(expected) == 10 and expected <= caught
    assert found["sentences"] == 11 and 11 not in dict(caught)


def test_the_documented_checks_for_glosses(tmp_path):
    lines = ("house-PL-LOC", "In houses."), ("house-DAT-LOC", "?"), ("house-LOC-PL", "")
    text = render([glossed("ev-ler-de", *line) for line in lines], "gloss-jsonl").text
    found = json.loads(check(tmp_path, "a.jsonl", text, GLOSSES, "--json").stdout)["violations"]
    assert [(one["sentence"], one["ref"], one["message"][:12]) for one in found] == [
        ("2", "w0.2", "A word has o"),
        ("3", "w0.2", "The plural c"),
        ("3", "translation", "The sentence"),
    ]
    assert "no attribute “gap”" in check(tmp_path, "a.jsonl", text, PENN).output


def test_the_command_applies_lists_and_built_in_rules_and_can_be_strict(tmp_path):
    text, scheme = "( (S (NP-1 (N cats)) (V sat)) (ID one))", '{"categories": [{"label": "NP"}]}'
    result = check(tmp_path, "a.psd", text, scheme, "--strict")
    assert result.exit_code == 1 and result.stdout.splitlines() == [
        "one: warning: The category S is not in the scheme. [cats sat]",
        "one: warning: No other part has the index 1. [cats]",
        "2 violations in 1 of 1 sentence.",
    ]
    assert check(tmp_path, "a.psd", text, scheme).exit_code == 0


def test_a_check_about_heads_follows_head_rules_and_is_refused_without_any(tmp_path):
    text, scheme = "( (NP (N cats) (A black)))", '{"checks": [{"pattern": "NP <# A", "message": "Odd."}]}'
    assert "needs heads" in check(tmp_path, "a.psd", text, scheme).output
    for head, violations in ("N", 0), ("A", 1):
        (rules := tmp_path / "a.headrules").write_text(f"NP left-to-right {head}")
        assert (
            check(tmp_path, "a.psd", text, scheme, "--head-rules", str(rules)).stdout.count("Odd.")
            == violations
        )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"checks": [{"pattern": "NP"}]}, "Check 1 must have a pattern, a message"),
        ({"checks": [{"pattern": 1, "message": "m"}]}, "must be texts"),
        ({"checks": [{"pattern": "NP", "message": " "}]}, "needs a message"),
        ({"checks": [{"pattern": "NP <", "message": "m"}]}, "The pattern of “m” cannot be read"),
        ({"checks": [{"pattern": "NP", "message": "m", "severity": "fatal"}]}, "no severity"),
        ({"checks": 5}, "Not a scheme"),
        ({"rules": [{"pattern": "NP", "message": "m"}]}, "belongs in the list “checks”"),
    ],
)
def test_a_faulty_check_is_refused(data, message):
    with pytest.raises(InvalidScheme, match=message):
        checks.validate(Scheme.from_json(data).checks, SEARCHABLE)


def test_a_check_that_cannot_finish_warns_and_one_on_the_root_has_its_ref():
    scheme, tree = Scheme(checks=(Check("ROOT !<< V", "No verb.", "error"),)), built("a/N")
    assert scheme.violations(tree) == [("n0", "error", "No verb.")]
    ((late,),) = scheme.violations_in([tree], seconds=-1)
    assert late.severity == "warning" and late.message.startswith("“No verb.” was not checked.")


def test_a_slow_check_leaves_the_others_their_time(monkeypatch):
    clock, find = [0.0], Index.find

    def slow_at_first(index, pattern, deadline):
        clock[0] = clock[0] or deadline
        return find(index, pattern, deadline)

    scheme = Scheme(checks=(Check("/a+/ < /b+/", "Slow."), Check("/N/ < /a/", "A noun.", "error")))
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    monkeypatch.setattr(Index, "find", slow_at_first)
    assert [one.severity for one in scheme.violations(built("a/N"))] == ["error", "warning"]


def test_a_check_about_heads_stops_no_tree_in_which_nothing_tells_them():
    scheme = Scheme(checks=(Check("NP !<# N", "No noun.", "error"),))
    (found,) = scheme.violations(built("a/D b/N", ("NP", [0, 1])))
    assert found.severity == "warning" and "needs heads" in found.message


def test_the_hits_of_a_rules_pattern_are_its_violations():
    random = Random(0)
    lists = {
        "categories": ["A", "B-C", "__", '"'],
        "tags": ["x", "$(", "A", "y*"],
        "functions": ["f", "g.h", "F"],
    }

    def spoilt(tree):
        """With indices of every shape, and parts that lack their label."""
        table = parts(tree)
        for ref in random.choices(list(table), k=3):
            table[ref] = table[ref]._replace(coindex=random.choice(["1", "=1", "2", "1=2", "12", "3=1"]))
        return with_parts(tree, table)

    labels = lists["categories"], [*lists["tags"], ""], [*lists["functions"], ""]
    trees = [spoilt(random_tree(random, None, *labels)) for _ in range(120)]
    unlabelled = from_text("(S (NP (N a)))")
    trees.append(unlabelled._replace(nodes=tuple(node._replace(category="") for node in unlabelled.nodes)))
    indexed = [SEARCHABLE.parts(tree) for tree in trees]
    index = matching.indexed(indexed)

    def hits(pattern):
        places = index.find(patterns.parse(pattern, SEARCHABLE.attributes)) if pattern else ((), ())
        return sorted((int(n), indexed[n][part].ref) for n, part in zip(*places, strict=True))

    for kind, pattern in zip(("index", "category", "edge"), rule_patterns.BUILT_IN.values(), strict=True):
        expected = {(n, one.ref) for n, tree in enumerate(trees) for one in flaws(tree) if one.kind == kind}
        assert hits(pattern) == sorted(expected) != []

    def some(names):
        return tuple(random.sample(names, random.randint(1, len(names))))

    for name, kind in [*RULE_KINDS.items()] * 5:
        taken = [label for part in kind.takes for label in lists[part]]
        rule = Rule(name, taken and some(taken), random.choice([(), some(lists["categories"])]))
        scheme = Scheme(**{part: dict.fromkeys(some(all), "") for part, all in lists.items()}, rules=(rule,))
        expected = {(n, one.ref) for n, found in enumerate(scheme.violations_in(trees[:-1])) for one in found}
        found = hits(rule_patterns.pattern(rule, scheme, rule_patterns.labels_in([(index, index.keys >= 0)])))
        assert [hit for hit in found if hit[0] < len(trees) - 1] == sorted(expected), rule

"""treegloss rewrite."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.support import seed_trees

from treegloss.cli import main
from treegloss.formats import render

PENN = "( (S\n  (NP-SBJ (N Ann))\n  (V left)\n  (PP (P in) (N May))))\n\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mrg").write_text(PENN)

    def run(rules, line, status=0):
        Path("rules").write_text(rules)
        result = CliRunner().invoke(main, ["rewrite", "rules", *line.split()], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


def test_only_what_a_rule_changes_differs_in_the_output(run):
    text = render(seed_trees(20), "export").text
    Path("in.export").write_text(text)
    assert "of 20 trees" in run("PP=p\n\nrelabel p PrepP", "in.export -o out.export")
    assert Path("out.export").read_text() == text.replace("\tPP\t", "\tPrepP\t") != text


@pytest.mark.parametrize(
    ("rules", "message", "option"),
    [
        (
            "PP=p\n\nadjoinF (PP @) p",
            "in.mrg: Sentence 1 (“Ann left in May”): The rule on line 1 would never",
            "",
        ),
        ("PP=p\n\nrelabel q X", "rules, line 3: No node is named", ""),
        ("PP=p !<# P\n\nrelabel p X", "needs heads", ""),
        ("PP=p\n\ndelete p", "would drop “in May”. Add --drop-words", "--drop-words"),
        ("NP=n $ PP=p\n\nmove p >-1 n", "The rules make branches cross", "--crossings raise"),
    ],
)
def test_a_rule_that_is_stopped_writes_nothing(run, rules, message, option):
    assert message in run(rules, "in.mrg -o out.mrg", 1)
    assert not Path("out.mrg").exists()
    if option:
        assert "Changed 1 of 1 trees." in run(rules, f"in.mrg -o out.mrg {option}")

"""inspect, convert, parse and evaluate."""

import json

import pytest
from click.testing import CliRunner
from tests.support import seed_trees
from tests.support.editor import phrase
from tests.support.strategies import HOSTILE

from treegloss.cli import main
from treegloss.evaluation.measures.figures import calibration_error, times
from treegloss.formats import read_file, render
from treegloss.trees.comparison.scoring import score
from treegloss.trees.tree import Token, Tree


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seed.export").write_text(render(seed_trees(60), "export").text)
    (tmp_path / "gold.export").write_text(render(seed_trees()[60:75], "export").text)
    (tmp_path / "empty").touch()
    (tmp_path / "bad.mrg").write_text("(S (N a))\n(S (N b)\n")
    (tmp_path / "list.txt").write_text("a b\n")

    def run(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_inspect(run):
    report = json.loads(run("inspect seed.export --json").stdout)
    tokens = sum(len(tree.tokens) for tree in seed_trees(60))
    assert report.items() >= {"format": "export", "sentences": 60, "tokens": tokens, "warnings": []}.items()
    assert "NEGRA export" in run("inspect seed.export").stdout


def test_convert_tells_what_is_lost(run):
    assert run("convert seed.export -o copy.jsonl").stderr == ""
    assert list(read_file("copy.jsonl")) == seed_trees(60)
    result = run("convert seed.export -o - --to penn --crossings split")
    assert "(VP*" in result.stdout
    assert "Crossing branches are resolved" in result.stderr
    assert "seed-4, seed-6" in result.stderr


def test_a_terminal_shows_work_unless_the_output_goes_there(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "Reading" in run("inspect seed.export").stderr
    told = run("convert seed.export -o copy.mrg").stderr
    assert "Converting" in told and "ConvertingWarning" not in told
    assert "Converting" not in run("convert seed.export -o - --to penn").stderr


def test_parse_and_evaluate_agree_and_see_only_the_words(run, tmp_path):
    gold = seed_trees()[60:75]
    (tmp_path / "words.txt").write_text(render(gold, "sentences").text)
    run("parse gold.export --train seed.export --plain -o a.export")
    run("parse words.txt --train seed.export --plain -o b.export")
    assert (tmp_path / "a.export").read_text() == (tmp_path / "b.export").read_text()
    report = json.loads(run("evaluate gold.export --train seed.export --plain --json").stdout)
    assert report.items() >= score(gold, read_file("a.export")).items()
    assert 60 < report["f1"] < 100
    assert 0 < report["ece"] < 1
    assert report["suggest_ms"].keys() == {"mean", "p50", "p95", "max"}
    assert "learn_ms" not in report


def test_online_learning_from_an_empty_seed(run):
    frozen = json.loads(run("evaluate seed.export --train empty --json").stdout)
    online = json.loads(run("evaluate seed.export --train empty --online --json").stdout)
    assert frozen["f1"] == 0
    assert 40 < online["f1"] < 100
    assert online["learn_ms"]["mean"] > 0


def test_hostile_tokens_come_through_parsing(run, tmp_path):
    (tmp_path / "in.jsonl").write_text(render([Tree.flat(HOSTILE)], "jsonl").text, "utf-8")
    (tmp_path / "heads").write_text("NP right NOUN\n")
    run("parse in.jsonl --train seed.export --plain --head-rules heads -o out.export")
    assert [tree.words for tree in read_file("out.export")] == [tuple(HOSTILE)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("inspect bad.mrg", "bad.mrg, line 2"),
        ("convert bad.mrg -o out.export", "bad.mrg, line 2"),
        ("convert seed.export -o out.odt", "names no format"),
        ("convert seed.export -o missing/out.export", "folder does not exist"),
        ("parse list.txt --train seed.export -o seed.export", "also an input"),
        ("parse list.txt --train list.txt -o out.export", "a treebank is needed"),
        ("evaluate empty --train seed.export", "no trees"),
    ],
)
def test_a_failure_gives_one_message_and_writes_nothing(run, tmp_path, line, message):
    assert message in run(line, status=1).stderr
    assert not list(tmp_path.glob("out.*"))


def test_calibration_error_and_times():
    assert calibration_error([(0.95, True), (0.95, False), (0.1, False), (0.2, True)]) == pytest.approx(0.45)
    assert calibration_error([(1.0, True), (0.5, True), (0.5, False)]) == 0
    assert times(list(range(101))) == {"mean": 50, "p50": 50, "p95": 95, "max": 100}


def test_parse_keeps_given_tags_and_learns_nothing_from_guesses(run, tmp_path):
    tagged = Tree((Token("the", "OWN", lemma="a", morph="x=y"), Token("baker", "OWN")))
    (tmp_path / "tagged.conllu").write_text(render([tagged], "conllu").text)
    guesses = [phrase(["zib", "zub"], "GUESS")._replace(meta=(("guessed", "yes"),))] * 3
    (tmp_path / "mixed.jsonl").write_text(render([*seed_trees(20), *guesses], "jsonl").text)
    (tmp_path / "list.txt").write_text("zib zub\n")
    run("parse tagged.conllu --train seed.export --plain -o out.jsonl")
    (tree,) = read_file("out.jsonl")
    assert tree.nodes and [(t.pos, t.lemma, t.morph) for t in tree.tokens] == [
        ("OWN", "a", "x=y"),
        ("OWN", "", ""),
    ]
    result = run("parse list.txt --train mixed.jsonl --plain -o - --to penn")
    assert "3 are marked as guessed" in result.stderr and "GUESS" not in result.stdout


def test_parse_reads_arcs_and_keeps_them(run, tmp_path):
    rows = "1 a _ DET _ _ 2 det _ _\n2 man _ NOUN _ _ 3 nsubj _ _\n3 came _ VERB _ _ 0 root _ _\n"
    (tmp_path / "ud.conllu").write_text(rows.replace(" ", "\t"))
    run("parse ud.conllu --train empty -o first.jsonl")
    run("parse first.jsonl --train empty -o second.jsonl")
    for name in "first.jsonl", "second.jsonl":
        (tree,) = read_file(tmp_path / name)
        assert sorted(sorted(tree.spans()[node.id]) for node in tree.nodes) == [[0, 1], [0, 1, 2]]
        assert [dict(token.extra)["head"] for token in tree.tokens] == ["2", "3", "0"]
    report = json.loads(run("evaluate first.jsonl --train empty --json").stdout)
    assert report["with_tiers"] == 1

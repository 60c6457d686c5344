"""gloss, and glossed text in evaluate, inspect and convert."""

import json

import pytest
from click.testing import CliRunner
from tests.support.glossed import demo_sentences

from treegloss.cli import main
from treegloss.formats import GLOSSES, read_file, render
from treegloss.glosses.notation import items

GOLD = demo_sentences()[55:]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, sentences in (("seed", demo_sentences()[:55]), ("gold", GOLD)):
        (tmp_path / f"{name}.txt").write_text(render(sentences, "markers").text, "utf-8")
    (tmp_path / "input.txt").write_text(
        "\\t Evde su var\n\\g\n\n\\t ev su\n\\m ev su\n\\g home ***\n\n\\t a b\n\\g x\n", "utf-8"
    )
    (tmp_path / "list.txt").write_text("evler\n")
    (tmp_path / "words.csv").write_text("form,gloss\nev,house\n-ler,PL\n")
    (tmp_path / "words.sfm").write_text("\\lx ev\n\\de a house, home\n\n\\lx -lar\n\\ge PL\n\\va -ler\n")
    (tmp_path / "tree.mrg").write_text("(S (N a))\n")
    (tmp_path / "empty").touch()

    def run(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_gloss_fills_only_what_is_empty_and_marks_it(run):
    run("gloss input.txt --train seed.txt -o out.txt")
    found = list(read_file("out.txt", kind=GLOSSES))
    assert [" ".join(items(sentence)) for sentence in found] == ["house-LOC water EXIST", "home water", "x"]
    assert [sentence.confirmed() for sentence in found] == list(read_file("input.txt", kind=GLOSSES))


@pytest.mark.parametrize("name", ["words.csv", "words.sfm"])
def test_a_word_list_or_a_dictionary_alone_will_do(run, name):
    assert (
        "\\g house-PL\n" in run(f"gloss list.txt --train empty --word-list {name} -o - --to markers").stdout
    )


def test_evaluate(run):
    def report(options=""):
        return json.loads(run(f"evaluate gold.txt --train seed.txt --json {options}").stdout)

    ranker, unigram, full = (
        report(),
        report("--model unigram"),
        report("--unsegmented --online --interactive"),
    )
    assert 100 > ranker["word"] > unigram["word"] > 0
    assert 0 < ranker["mer"] < unigram["mer"] < 1
    assert (ranker["unseen"]["sentences"], ranker["segmentation"], "learn_ms" in ranker) == (15, None, False)
    assert 0 < full["segmentation"] < 100
    assert (full["reached"], list(full["learn_ms"])) == (100, ["mean", "p50", "p95", "max"])


def test_gains_compare_each_sentence_without_and_with_learning(run, tmp_path):
    line = "evaluate gold.txt --train empty --model unigram --gains"
    gains = json.loads(run(f"{line} gains.svg --json").stdout)["gains"]
    assert gains["better"] + gains["same"] == len(GOLD) > gains["better"] > gains["worse"] == 0
    assert gains["low"] < gains["mean"] < gains["high"] and gains["wilcoxon_p"] < 0.05
    assert "<svg" in (tmp_path / "gains.svg").read_text("utf-8")
    assert "no folder" in run(f"{line} nowhere/gains.svg", 2).output


def test_the_model_does_not_see_the_gold_glosses(run):
    report = json.loads(run("evaluate gold.txt --train empty --model unigram --interactive --json").stdout)
    assert report["word"] == round(100 * len(GOLD) / sum(len(sentence.words) for sentence in GOLD), 2)


def test_inspect_and_convert(run):
    run("convert gold.txt -o gold.jsonl")
    run("convert gold.jsonl -o back.txt")
    assert tuple(read_file("back.txt", kind=GLOSSES)) == GOLD
    report = json.loads(run("inspect gold.jsonl --json").stdout)
    words = sum(len(sentence.words) - 1 for sentence in GOLD)
    assert (
        report.items() >= {"format": "gloss-jsonl", "sentences": 15, "tokens": words, "warnings": []}.items()
    )
    assert "Glosses are left out" in run("convert gold.txt -o gold.tsv --to gloss-sentences").stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("convert tree.mrg -o out.flextext", 1, "has trees"),
        ("gloss list.txt --train tree.mrg -o out.txt", 1, "has trees"),
        ("gloss input.txt --train list.txt -o out.txt", 1, "glossed text is needed"),
        ("parse gold.txt --train empty -o out.export", 1, "has glossed text"),
        ("evaluate gold.txt --train seed.txt --plain", 2, "--plain is for trees"),
        ("evaluate tree.mrg --train empty --unsegmented", 2, "--unsegmented is for glosses"),
    ],
)
def test_the_wrong_kind_of_file_is_named(run, line, status, message):
    assert message in run(line, status).stderr

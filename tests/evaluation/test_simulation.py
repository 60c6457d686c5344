"""Learners, runs, and ``treegloss simulate``."""

import json
from collections import Counter
from functools import partialmethod

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import entropy
from tests.support import seed_trees
from tests.support.encoders import save_encoder
from tests.support.glosses import demo_seed, glossed
from tests.support.shared import shared

from treegloss.cli import main
from treegloss.evaluation.simulation.corpus_learner import CorpusLearner
from treegloss.evaluation.simulation.experiment import Simulation
from treegloss.evaluation.simulation.learners import GlossLearner, TreeLearner
from treegloss.evaluation.simulation.protocol import Protocol
from treegloss.formats import GLOSSES, read_file, render
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.result import entropy as listed_entropy
from treegloss.glosses.scheme.labelling import fitted
from treegloss.parser import Parser
from treegloss.trees.comparison.scoring import score


def test_the_default_protocol_is_the_papers():
    protocol = Protocol()
    assert [protocol.batch_size(round) for round in (0, 19, 20, 39, 40)] == [10, 10, 20, 20, 40]
    assert (protocol.seed_size, protocol.pool, protocol.runs, protocol.share) == (10, 1000, 5, 20)


@pytest.mark.parametrize("model", ["maxent", "unigram", "glosser"])
def test_labellers_count_all_and_unknown_morphemes(model):
    seed = [glossed("ev-ler", "house-PL"), glossed("su-ler ev", "water-PL house")] * 3
    test = [glossed("ev-ler at", "house-PL horse"), glossed("su", "drink")]
    learner = GlossLearner() if model == "glosser" else CorpusLearner([*seed, *test], model)
    learner.learn(seed)
    marks = learner.evaluate(test)
    assert (marks.accuracy(), marks.accuracy("unknown"), learner.mistakes(test)) == (50, 0, [1, 1])
    new, known = learner.assess(test)
    assert (new.size, sorted(new.pieces.values())) == (3, [0, 6, 6])
    assert new.bits == pytest.approx(3 * new.uncertainty)
    assert new.bits > known.bits


def test_a_tagger_sees_no_label_that_it_has_not_learned():
    corpus = demo_seed(40)
    hidden = [*corpus[:20], *(sentence.unglossed() for sentence in corpus[20:])]
    found = []
    for sentences in (corpus, hidden):
        tagger = CorpusLearner(sentences)
        tagger.learn(sentences[:20])
        found.append(tagger.assess(sentences[20:]))
    assert found[0] == found[1]


def test_the_unigram_tagger_is_the_commonest_label():
    sentences, counts = demo_seed(), {}
    for morpheme in (m for sentence in sentences[:40] for m in sentence.morphemes()):
        counts.setdefault(morpheme.form, Counter())[morpheme.gloss] += 1
    tagger = CorpusLearner(sentences, "unigram")
    tagger.learn(sentences[:40])
    best = sum(max(labels.values()) for labels in counts.values())
    assert sum(tagger.mistakes(sentences[:40])) == sum(labels.total() for labels in counts.values()) - best


def test_the_simulations_maxent_is_as_good_as_the_glossers():
    sentences = [fitted(s, "combined") for s in read_file(shared("data/glosses/nyb-dev.txt"), kind=GLOSSES)]
    found = []
    for learner in (CorpusLearner(sentences), GlossLearner(model="maxent")):
        learner.learn(sentences[:160])
        found.append(learner.evaluate(sentences[160:]).accuracy())
    assert found[0] == pytest.approx(found[1], abs=3)


@pytest.mark.parametrize("model", ["maxent", "unigram"])
def test_a_tagger_says_the_same_of_a_corpus_as_of_each_sentence(model):
    sentences = demo_seed()
    learner = CorpusLearner(sentences, model)
    learner.learn(sentences[:30])
    learner.learn(sentences[30:33])
    marked, assessed = learner.marked(sentences[33:]), learner.assess(sentences[33:])
    for sentence, marks, assessment in zip(sentences[33:], marked, assessed, strict=True):
        rankings = learner.tagger.rank(TrainingExample.from_sentence(sentence.unglossed()), ())
        assert marks[0] == sum(
            r[0][0] == m.gloss for r, m in zip(rankings, sentence.morphemes(), strict=True)
        )
        shares = [[*(p for _, p in r), 1 - sum(p for _, p in r)] for r in rankings]
        bits = map(listed_entropy, rankings) if model == "unigram" else (entropy(p, base=2) for p in shares)
        assert assessment.bits == pytest.approx(sum(bits), abs=1e-3)


def test_the_tree_learner_scores_as_evaluate_does_and_knows_its_fragments():
    trees, learner = seed_trees(36), TreeLearner()
    learner.learn(trees[:28])
    learner.learn(trees[28:30])
    wanted = score(trees[30:], [learner.parser.parse(tree.words).tree for tree in trees[30:]])
    assert learner.evaluate(trees[30:]).accuracy() == pytest.approx(wanted["f1"], abs=0.01)
    assert np.mean(learner.mistakes(trees[30:])) == pytest.approx(wanted["corrections"], abs=0.01)
    learned, new = learner.assess([trees[29], trees[35]])
    assert min(learned.pieces.values()) > 0 == min(new.pieces.values())


def test_a_simulated_parser_can_read_an_encoder(tmp_path, monkeypatch):
    monkeypatch.setattr(Parser, "train_guide", partialmethod(Parser.train_guide, effort=0.01))
    parse, read = Parser.parse, set()

    def watched(parser, words, *arguments, encoding=None, **options):
        read.add((parser.networks, encoding is not None))
        return parse(parser, words, *arguments, encoding=encoding, **options)

    monkeypatch.setattr(Parser, "parse", watched)
    save_encoder(tmp_path)
    protocol = Protocol(model="encoder", strategies=["sequential"], runs=1, seed_size=32, batch=2)
    outcome = Simulation.prepare(seed_trees(36), seed_trees(39)[36:], protocol).run(encoder=str(tmp_path))
    assert outcome.accuracy["sequential"] > 0 and (("encoder",), True) in read


@pytest.mark.parametrize("strategy", ["sequential", "random", "novelty", "cost", "adaptive"])
def test_a_run_annotates_the_corpus_once_and_can_be_repeated(strategy):
    simulation = Simulation.prepare(
        demo_seed(), None, Protocol(seed_size=0, batch=3, doubling=4, labels="gloss")
    )
    runner = simulation.runner()
    first, again = (runner.run(strategy, 0, lambda done: None) for _ in range(2))
    assert [point.costs["sentences"] for point in first[:7]] == [0, 3, 6, 9, 12, 18, 24]
    assert first[-1].costs["morphemes"] == sum(len(list(s.morphemes())) for s in simulation.corpus)
    assert first[1].costs["corrections"] == first[1].costs["morphemes"]
    assert [(p.costs, p.marks.to_json()) for p in first] == [(p.costs, p.marks.to_json()) for p in again]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "corpus.txt": render(demo_seed()[:55], "markers"),
        "test.txt": render(demo_seed()[55:], "markers"),
        "corpus.export": render(seed_trees(40), "export"),
        "test.export": render(seed_trees(48)[40:], "export"),
    }
    for name, rendered in files.items():
        (tmp_path / name).write_text(rendered.text, "utf-8")
    (tmp_path / "list.txt").write_text("Just some words\n")

    def run(line, status=0):
        result = CliRunner().invoke(main, ["simulate", *line.split()], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_simulate_on_glosses_gives_the_same_on_any_number_of_cores(run, tmp_path):
    result = run("corpus.txt --test test.txt -o a/b --json --cores 2")
    found = json.loads(result.stdout)
    assert list(found["oper"]) == ["sentences", "morphemes", "corrections"]
    assert list(found["oper"]["morphemes"]) == [
        "random/sequential",
        "uncertainty/sequential",
        "uncertainty/random",
    ]
    assert all(isinstance(value, float) for row in found["oper"].values() for value in row.values())
    assert "Simulating" in result.stderr
    assert "test set is small" in result.stderr
    assert {"curves.csv", "oper.csv", *found["plots"]} <= {file.name for file in (tmp_path / "a/b").iterdir()}
    simulation = Simulation.prepare(demo_seed()[:55], demo_seed()[55:], Protocol())
    alone = simulation.runner().run("random", 2, lambda done: None)
    rows = [row for row in found["curves"] if (row["curve"], row["run"]) == ("random", 3)]
    starts = {(row["run"], row["all"]) for row in found["curves"] if row["sentences"] == 0}
    assert len(starts) == 5 == len({row["run"] for row in found["curves"] if row["curve"] == "sequential"})
    assert [row["all"] for row in rows] == [point.marks.accuracy() for point in alone]


def test_simulate_on_trees(run):
    line = (
        "corpus.export --test test.export -o out --strategy random --strategy uncertainty --runs 1 --cores 1"
    )
    verdict, _, learning, header, row, _ = run(f"{line} --online").stdout.splitlines()
    assert "too little data" in verdict and "stayed the same" in learning
    assert "by tokens" in header
    assert row.startswith("uncertainty/random")


def test_a_treebank_serves_for_tagging():
    simulation = Simulation.prepare(seed_trees(40), None, Protocol(labels="pos"))
    assert (simulation.protocol.model, len(simulation.corpus), len(simulation.test)) == ("maxent", 30, 10)
    assert next(simulation.corpus[0].morphemes()).pos == seed_trees(1)[0].tokens[0].pos


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("list.txt", 1, "list of sentences"),
        ("corpus.txt --test test.export", 1, "test.export"),
        ("test.export", 1, "too small"),
        ("corpus.txt --model plain", 1, "cannot learn"),
        ("corpus.export --labels gloss", 1, "do not suit a treebank"),
        ("corpus.txt --batch 0", 2, "--batch"),
        ("corpus.txt --share nan", 2, "--share"),
    ],
)
def test_simulate_refuses_before_it_writes(run, tmp_path, line, status, message):
    assert message in run(f"{line} -o out", status).stderr
    assert not (tmp_path / "out").exists()

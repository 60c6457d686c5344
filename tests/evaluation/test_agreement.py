import json
import random
from collections import Counter
from functools import cache

import krippendorff
import numpy as np
import pytest
from click.testing import CliRunner
from tests.support.glosses import glossed
from tests.support.shared import shared
from tests.support.variants import random_sentence, random_tree, varied_sentence, varied_tree

from treegloss.cli import main
from treegloss.comparison import columns, scores
from treegloss.evaluation.measures import agreement
from treegloss.formats import render
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.glosses.comparison import differences as glosses
from treegloss.trees.comparison import differences as trees
from treegloss.trees.comparison import edit_distance
from treegloss.trees.comparison import scoring as evalb
from treegloss.trees.parts import all_ids, parts, with_parts
from treegloss.trees.shape import PUNCTUATION


def tree(text):
    return from_text(f"(ROOT {text})")


def test_columns_cover_every_version_in_order():
    for seed in range(300):
        rng = random.Random(seed)
        versions = [
            rng.choices(["a", "b", "ab", "a b", "c"], k=rng.randint(0, 6)) for _ in range(rng.randint(2, 4))
        ]
        grid = columns(*versions)
        for side, version in enumerate(versions):
            assert [position for column in grid for position in column[side]] == list(range(len(version)))


def test_with_equal_tokens_the_scores_are_those_of_the_evaluation():
    checked = 0
    for seed in range(200):
        rng = random.Random(seed)
        first = random_tree(rng, rich=False)
        second = varied_tree(rng, first, 3, rich=False)
        if [t.pos in PUNCTUATION for t in first.tokens] == [t.pos in PUNCTUATION for t in second.tokens]:
            own, usual = trees.compare(first, second).counts, evalb.compare(first, second)
            assert (own["f1.hit"], own["f1.all"], own["pos.hit"]) == (
                2 * usual["f1.hit"],
                usual["f1.all"],
                usual["pos"],
            )
            checked += 1
    assert checked > 100


def test_trees_have_no_differences_only_if_they_are_the_same():
    def normal(one):
        one, names = one.canonical(), {"": ""}
        return with_parts(
            one, {r: p._replace(coindex=names.setdefault(p.coindex, r)) for r, p in parts(one).items()}
        )

    outcomes = Counter()
    for seed in range(400):
        rng = random.Random(seed)
        first = random_tree(rng)
        second = varied_tree(rng, first, rng.randint(0, 2))
        second = second.renumbered({id: 100 - id for id in all_ids(second)})
        comparison, is_same = trees.compare(first, second), normal(first) == normal(second)
        assert (not comparison.differences) == (comparison.corrections == 0) == is_same
        assert set(comparison.marks(0)) <= set(parts(first))
        assert set(comparison.marks(1)) <= set(parts(second))
        outcomes[is_same] += 1
    assert min(outcomes.values()) > 100


def test_parts_without_a_function_agree_unless_nobody_uses_functions():
    plain = tree("(S (NP (N a)) (VP (V b)))")
    subject, other = (
        plain._replace(nodes=tuple(n._replace(function=name * (n.category == "NP")) for n in plain.nodes))
        for name in ("SBJ", "OBJ")
    )
    differing, blank = trees.compare(subject, other).counts, trees.compare(plain, plain).counts
    assert (scores(differing)["functions"], scores(differing + blank)["functions"]) == (80, 90)
    assert "functions" not in scores(blank)


def test_a_figure_is_rounded_once():
    for hit in range(1000):
        assert f"{scores({'f1.hit': hit, 'f1.all': 1107})['f1']:.1f}" == f"{100 * hit / 1107:.1f}"


def test_a_difference_in_tokens_costs_no_phrase_above_it():
    first = tree("(S (NP (A well-known) (N cats)) (VP (V sleep)))")
    second = tree("(S (NP (AP (R well) (A known)) (N cats)) (VP (V sleep)) (PUNCT .))")
    comparison = trees.compare(first, second)
    assert [d.description for d in comparison.differences] == [
        "Tokens: “well-known” → “well” “known”",
        "Added AP over “well known”",
        "Tokens: none → “.”",
    ]
    found = scores(comparison.counts)
    assert (found["f1"], found["pos"], found["tokens"], found["identical"]) == (600 / 7, 100, 50, 0)


def test_the_edit_distance_is_that_of_its_definition():
    def forest(values, firsts, start, end):
        if start == end:
            return ()
        last = (values[end - 1], forest(values, firsts, firsts[end - 1], end - 1))
        return (*forest(values, firsts, start, firsts[end - 1]), last)

    @cache
    def slow(a, b):
        ways = [1 + slow(a[:-1] + a[-1][1], b)] if a else []
        ways += [1 + slow(a, b[:-1] + b[-1][1])] if b else []
        if a and b:
            ways.append((a[-1][0] != b[-1][0]) + slow(a[:-1], b[:-1]) + slow(a[-1][1], b[-1][1]))
        return min(ways, default=0)

    for seed in range(40):
        rng = random.Random(seed)
        pair = (first := random_tree(rng)), varied_tree(rng, first, 3)
        orders = [edit_distance.postorder(one) for one in pair]
        assert edit_distance.distance(*pair)[0] == slow(
            *(forest(*order, 0, len(order[0]) - 1) for order in orders)
        )


def test_one_segmentation_shifts_no_later_gloss():
    first = glossed("ev-ler-de otur-du-k", "house-PL-LOC sit-PST-1PL")
    second = glossed("evler-de otur-du-k", "houses-LOC sit-PST-2PL")
    comparison = glosses.compare(first, second)
    assert [(d.first, d.description) for d in comparison.differences] == [
        (("w0",), "Morphemes of “evlerde”: ev-ler-de → evler-de"),
        (("w1.2",), "Gloss of “k” in “oturduk”: 1PL → 2PL"),
    ]
    found = scores(comparison.counts)
    assert (found["segmentation"], found["gloss"], found["word"], found["corrections"]) == (50, 75, 0, 3)
    assert (found["morphemes"], found["f1"]) == (800 / 11, 600 / 11)


def test_composed_and_decomposed_letters_are_the_same():
    assert glosses.compare(glossed("ká-n", "é-PL"), glossed("ka\u0301-n", "e\u0301-PL")).differences == []


@pytest.mark.parametrize("people", [2, 4])
def test_alpha_is_that_of_the_krippendorff_package(people):
    """People skip sentences and divide words differently, so units have any number of values."""
    rng, sentences, units, codes = random.Random(people), [], {}, {"go": 0, "PL": 1, "PST": 2, "n": 3}
    for n in range(60):
        base = random_sentence(rng)
        names = sorted(rng.sample(range(people), rng.randint(2, people)))
        sentences.append({name: varied_sentence(rng, base, 3, rich=False) for name in names})
        for name, version in sentences[-1].items():
            for w, word in enumerate(version.words):
                for m, morpheme in enumerate(word.morphemes):
                    units.setdefault((n, w, m, morpheme.form), [np.nan] * people)[name] = codes[
                        morpheme.gloss
                    ]
    data = np.array(list(units.values())).T
    report = agreement.report(sentences, glosses.compare, ["gloss"])
    assert report["overall"]["alpha_gloss"] == pytest.approx(
        krippendorff.alpha(data, level_of_measurement="nominal"), abs=1e-4
    )
    assert len(report["pairs"]) == people * (people - 1) // 2
    for pair in report["pairs"]:
        expected = krippendorff.alpha(data[[pair["first"], pair["second"]]], level_of_measurement="nominal")
        assert pair["scores"]["alpha_gloss"] == pytest.approx(expected, abs=1e-4)


def test_alpha_is_undefined_for_one_label():
    assert agreement.alpha(np.array([(0, 0)]), np.array([5])) is None
    assert agreement.alpha(np.zeros((0, 2), int), np.zeros(0)) is None


def run(*arguments):
    return CliRunner().invoke(main, ["agreement", *map(str, arguments)])


def test_the_published_pair():
    result = run(*(shared(f"data/agreement/annotator-{n}.cgel") for n in (1, 2)), "--json", "--edits")
    overall = json.loads(result.stdout)["overall"]
    assert (overall["sentences"], overall["identical"]) == (50, 18)
    assert overall["edits"] == pytest.approx(91.6, abs=0.1)
    assert overall["f1"] == pytest.approx(91.6, abs=2.5)


def test_the_command_matches_sentences_by_their_text(tmp_path):
    one, two, three = glossed("a-b c", "x-PL y"), glossed("d-e", "z-PL"), glossed("f", "w")
    files = {
        "first.txt": [one, two],
        "second.txt": [three, glossed("d-e", "z-PST"), one],
        "other.txt": [three],
    }
    for name, sentences in files.items():
        (tmp_path / name).write_text(render(sentences, "markers").text)
    result = run(tmp_path / "first.txt", tmp_path / "second.txt")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"Sentences 2", "Glosses 80.0", "Identical sentences 50.0", "1 Gloss: PL / PST"} <= set(lines)
    assert "second.txt: 1 of its sentences are in no other file" in result.stderr
    assert "no sentence in common" in run(tmp_path / "first.txt", tmp_path / "other.txt").stderr
    assert "two or more" in run(tmp_path / "first.txt").stderr
    (tmp_path / "trees.export").write_text(render([tree("(S (N a))")], "export").text)
    assert "trees.export" in run(tmp_path / "first.txt", tmp_path / "trees.export").stderr

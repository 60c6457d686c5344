"""Tiers in comparisons and in adjudication, and in analyses as they are stored."""

import json
import random

import pytest
from tests.support.variants import random_sentence, random_tree, varied_sentence, varied_tree

from treegloss.glosses import tiers as gloss_tiers
from treegloss.glosses.comparison import differences as of_glosses
from treegloss.glosses.comparison.merging import GlossMerger
from treegloss.glosses.sentence import Sentence
from treegloss.tiers import stored
from treegloss.tiers.declaration import Tier
from treegloss.trees import tiers as tree_tiers
from treegloss.trees.comparison import differences as of_trees
from treegloss.trees.comparison.merging import TreeMerger
from treegloss.trees.tree import Tree

KINDS = {
    "trees": (tree_tiers.TIERED, random_tree, varied_tree, of_trees.compare, TreeMerger),
    "glosses": (gloss_tiers.TIERED, random_sentence, varied_sentence, of_glosses.compare, GlossMerger),
}


def scribbled(rng, tiered, analysis, times):
    for _ in range(times):
        tier = Tier(rng.choice(tiered.levels[1:]), rng.choice(("note", "role", "_for:role")), "")
        if refs := tiered.refs(analysis, tier.holder):
            analysis = tiered.filled(analysis, tier, {rng.choice(refs): rng.sample("abc", rng.randint(0, 2))})
    return analysis


def analysis_of(draft):
    return Tree.from_json(draft["tree"]) if "tree" in draft else Sentence.from_json(draft["sentence"])


@pytest.mark.parametrize("kind", KINDS)
def test_every_difference_on_a_tier_is_found_and_can_be_settled(kind):
    tiered, make, varied, compare, merging = KINDS[kind]
    declared = [Tier("sentence", "role", "Role", is_shown=True)]
    for seed in range(60):
        rng = random.Random(seed)
        base = scribbled(rng, tiered, make(rng), 6)
        versions = [scribbled(rng, tiered, varied(rng, base, 2) if seed % 2 else base, 3) for _ in range(2)]
        assert sorted(stored.cells(json.loads(json.dumps(base.to_json())))) == sorted(tiered.cells(base))
        if not seed % 2:
            sides = [[cell[:4] for cell in tiered.cells(version)] for version in versions]
            cells = {cell[:3] for side in sides for cell in side}
            wanted = [
                c for c in cells if len({tuple(one for one in side if one[:3] == c) for side in sides}) > 1
            ]
            found = compare(*versions, declared)
            assert sorted(d.kind for d in found.differences) == sorted(f"{c[0]}:{c[1]}" for c in wanted), seed
            assert (found.corrections, found.edits) == (0, len(wanted))
        merger = merging(versions, tiers=declared)
        numbers = list(range(len(merger.disputes)))
        assert bool(numbers) == bool(compare(*versions, declared).edits), seed
        draft, chosen = merger.common(), [rng.randrange(2) for _ in numbers]
        for number in rng.sample(numbers, len(numbers)):
            draft = merger.take(draft, number, chosen[number])
        assert all(n in one.follows for n, one in zip(chosen, merger.standings(draft), strict=True)), seed
        for n, version in enumerate(versions):
            for number in rng.sample(numbers, len(numbers)):
                draft = merger.take(draft, number, n)
            assert compare(version, analysis_of(draft), declared).differences == [], seed


def test_metadata_that_an_annotator_never_had_are_kept_and_are_no_dispute():
    bare = Tree.flat(["a", "b"])._replace(meta=(("tree_by", "ann"),))
    imported = bare._replace(meta=(("tree_by", "bob"), ("sent_num", "7")))
    merger = TreeMerger([bare, imported])
    assert not merger.disputes and analysis_of(merger.common()).meta == (
        ("tree_by", "ann"),
        ("sent_num", "7"),
    )
    compared = of_trees.compare(bare, imported)
    assert (len(compared.differences), compared.edits) == (2, 0)

import random

from tests.support.variants import random_sentence, varied_sentence

from treegloss.glosses.comparison.differences import compare
from treegloss.glosses.comparison.merging import GlossMerger
from treegloss.glosses.sentence import Sentence


def test_taking_one_side_throughout_gives_that_version():
    for seed in range(80):
        rng = random.Random(seed)
        base = random_sentence(rng)
        versions = [varied_sentence(rng, base, rng.randint(0, 3)) for _ in range(rng.choice((2, 3)))]
        merger = GlossMerger(versions)
        numbers = list(range(len(merger.disputes)))
        assert bool(numbers) == any(compare(versions[0], other).differences for other in versions)
        draft, chosen = merger.common(), [rng.randrange(len(versions)) for _ in numbers]
        for number in rng.sample(numbers, len(numbers)):
            draft = merger.take(draft, number, chosen[number])
        assert all(n in standing.follows for n, standing in zip(chosen, merger.standings(draft), strict=True))
        for n, version in enumerate(versions):
            for number in rng.sample(numbers, len(numbers)):
                draft = merger.take(draft, number, n)
            assert compare(version, Sentence.from_json(draft["sentence"]).confirmed()).differences == []


def test_a_side_can_be_taken_after_any_edits():
    for seed in range(80):
        rng = random.Random(seed)
        base = random_sentence(rng)
        merger = GlossMerger([varied_sentence(rng, base, 2) for _ in range(2)])
        draft = {"sentence": varied_sentence(rng, base, 3).to_json()}
        for number in range(len(merger.disputes)):
            draft = merger.take(draft, number, 1)
            assert 1 in merger.standings(draft)[number].follows

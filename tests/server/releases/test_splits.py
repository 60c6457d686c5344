"""No sentence moves to another split, and no wording is in two."""

import random
from collections import Counter, defaultdict
from itertools import count

import pytest
from tests.support.releasing import accept, read, release, replace, tree

from treegloss.server.releases import differences, releases
from treegloss.server.releases.splits import Ledger


@pytest.mark.parametrize("seed", range(30))
def test_whatever_happens_to_the_corpus(seed):
    """The test keeps its own account of the splits in which each sentence, or a part of it, has been."""
    chance, ids, words = random.Random(seed), count(), count()
    corpus, origins, placements, been, where = {}, {}, [], defaultdict(set), {}

    def fresh():
        return chance.choice([*corpus.values()]) if corpus and chance.random() < 0.2 else f"w{next(words)}"

    for _ in range(8):
        corpus |= {next(ids): fresh() for _ in range(8)}
        corpus[chance.choice([*corpus])] = fresh()
        del corpus[chance.choice([*corpus])]
        for before, after in chance.choices([(1, 2), (2, 1)], k=2):
            old = chance.sample([*corpus], before)
            corpus = {id: text for id, text in corpus.items() if id not in old}
            for new in [next(ids) for _ in range(after)]:
                corpus[new], origins[new] = f"w{next(words)}", old
                been[new] = set().union(*(been[id] for id in old))
        ledger = Ledger(placements, origins)
        found = ledger.place(corpus, chance.choice([0, 10, 40]), chance.choice([10, 40]))
        assert found.keys() == corpus.keys()
        for id, split in found.items():
            text = corpus[id]
            if split == "aside":
                alike = (been[other] for other in corpus if corpus[other] == text)
                assert len(set().union(*alike, [where[text]] if text in where else [])) > 1
                continue
            assert where.setdefault(text, split) == split
            assert been[id] <= {split}
        for id, split in found.items():
            if split != "aside":
                been[id] = {split}
                placements += [(id, corpus[id], split)] * ledger.lacks(id, corpus[id])


def test_the_shares_are_reached_as_far_as_new_sentences_allow():
    corpus = {id: f"w{id}" for id in range(1000)}
    first = Ledger([], {}).place({id: corpus[id] for id in range(200)}, 2.5, 10)
    assert Counter(first.values()) == {"train": 175, "dev": 5, "test": 20}
    ledger = Ledger([(id, corpus[id], split) for id, split in first.items()], {})
    assert Counter(ledger.place(corpus, 20, 30).values()) == {"train": 500, "dev": 200, "test": 300}
    assert Counter(ledger.place(corpus, 0, 0).values()) == {"train": 975, "dev": 5, "test": 20}


def test_splits_follow_sentences_through_edits_splits_and_joins(site, access, make_project):
    meg = access("meg", make_project(seed=[tree(f"a{n} b{n}") for n in range(12)]))

    def places(name, **plan):
        id = release(site, meg, name, **plan)
        splits = releases.described(meg, id).counts
        return {
            " ".join(one.words): split for split in splits for one in read(site, meg, id, split=split)
        }, id

    first, _ = places("1", dev=0, test=50)
    train, test = ([text for text in first if first[text] == split] for split in ("train", "test"))
    assert len(train) == len(test) == 6
    # From now on, every free sentence would go to dev.
    replace(site, meg, [test[0]], test[0].split())
    replace(site, meg, [test[0].split()[1]], ["part", "of a part"])
    replace(site, meg, train[:2], ["both of train"])
    replace(site, meg, [train[2], test[2]], ["across"])
    accept(site, meg, test[3], tree("other words"))
    accept(site, meg, train[3], tree(test[4].upper()))
    second, id = places("2", dev=100, test=0)
    assert {text: split for text, split in second.items() if first.get(text) != split} == {
        **dict.fromkeys((test[0].split()[0], "part", "of a part", "other words"), "test"),
        **{"both of train": "train", "across": "aside", test[4].upper(): "aside"},
    }
    moved = [one for one in differences.listed(meg, id, "changed", 1).sentences if one.split != one.old_split]
    assert [(one.old_split, one.split) for one in moved] == [("train", "aside")]
    replace(site, meg, ["across"], [train[2], test[2]])
    accept(site, meg, test[4].upper(), tree("mended again"))
    third, _ = places("3")
    assert [third[text] for text in (train[2], test[2], "mended again")] == ["train", "test", "train"]

"""Placing sentences in train, dev and test, so that none ever moves and no wording is in two.

The two rules can contradict each other: a sentence of train may be joined with one of test, or be corrected
until it reads like one. Such a sentence is set aside, in none of the three, for as long as that lasts.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from treegloss.server.platform import names
from treegloss.server.releases.tables import Split

ASIDE: Split = "aside"
TITLES: dict[Split, str] = {"train": "Train", "dev": "Dev", "test": "Test", ASIDE: "Set aside"}


def wording(words: Iterable[str]) -> str:
    """A key that sentences share if they have the same words, whatever their case and tokenisation.

    >>> wording(["Can", "not"]) == wording(["cannot"]) != wording(["can"])
    True
    """
    return hashlib.sha256("".join(names.fold("".join(words)).split()).encode()).hexdigest()[:32]


class Ledger:
    """Where sentences and wordings have been released so far."""

    def __init__(
        self, placements: Iterable[tuple[int | None, str, Split]], origins: Mapping[int, Sequence[int]]
    ) -> None:
        """``origins`` has, for a sentence that was made by splitting or joining, those that it replaced."""
        self._origins = origins
        self._by_sentence: dict[int | None, Split] = {}
        self._by_wording: dict[str, Split] = {}
        for sentence, words, split in placements:
            self._by_sentence[sentence] = self._by_wording[words] = split

    def lacks(self, sentence: int, words: str) -> bool:
        return sentence not in self._by_sentence or words not in self._by_wording

    def place(self, wordings: Mapping[int, str], dev: float, test: float) -> dict[int, Split]:
        """The split of each of these sentences. Those that are free go where the shares are not reached."""
        groups = defaultdict(list)
        for sentence, words in wordings.items():
            groups[words].append(sentence)
        found: dict[int, Split] = {}
        free = []
        for words, group in groups.items():
            homes = [self._homes(sentence) for sentence in group]
            settled = (split for own in homes if len(own) == 1 for split in own)
            if split := self._by_wording.get(words) or next(settled, None):
                for sentence, own in zip(group, homes, strict=True):
                    # One that was joined across splits and is parted again has its old words back.
                    fits = own <= {split} or (split in own and words in self._by_wording)
                    found[sentence] = split if fits else ASIDE
            elif any(homes):
                found |= dict.fromkeys(group, ASIDE)
            else:
                free.append(words)
        asked: dict[Split, float] = {"train": 100 - (dev + test), "dev": dev, "test": test}
        shares, sizes = {split: share for split, share in asked.items() if share > 0}, Counter(found.values())
        for words in sorted(free):  # The keys are hashes, so their order is as good as random.
            group = groups[words]
            _, emptiest = min(((sizes[one] + len(group) / 2) / share, one) for one, share in shares.items())
            sizes[emptiest] += len(group)
            found |= dict.fromkeys(group, emptiest)
        return found

    def _homes(self, sentence: int) -> set[Split]:
        """The split in which it was released or, if it never was, those of the sentences that it replaced."""
        homes, waiting, seen = set(), [sentence], set()
        while waiting:
            if (one := waiting.pop()) in self._by_sentence:
                homes.add(self._by_sentence[one])
            elif one not in seen:
                seen.add(one)
                waiting.extend(self._origins.get(one, ()))
        return homes

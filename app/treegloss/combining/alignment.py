"""Which tokens of one tokenisation are those of another, to judge by their letters."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from treegloss.glosses.spelling import folded

MAX_LETTERS = 400
"""Comparing letters can take cubic time, so longer sentences are first cut at the tokens that they share."""


class Alignment(NamedTuple):
    """A token that was added or removed has no partner. The pieces of one that was split have the same."""

    targets: dict[int, int]
    """For each old token, the new one that has most of it."""
    origins: dict[int, int]
    """For each new token, the old one from which it has most."""


def letters(words: Iterable[str]) -> str:
    """The letters and digits of some tokens, or their marks if they have nothing else."""
    text = folded("".join(words))
    return "".join(filter(str.isalnum, text)) or text


def aligned(old: Sequence[str], new: Sequence[str]) -> Alignment:
    """
    >>> aligned(["I", "do", "n't", "no", "."], ["i", "don't", "really", "know"]).targets
    {0: 0, 1: 1, 2: 1, 3: 3}
    >>> aligned(["ev", "-lerde"], ["ev", "-ler", "-de"])
    Alignment(targets={0: 0, 1: 1}, origins={0: 0, 1: 1, 2: 1})
    """
    first, second = ([letters([word]) for word in side] for side in (old, new))
    shared = Counter(_shared(first, second))
    links = {
        (a, b): size / (len(first[a]) + len(second[b]))
        for (a, b), size in shared.items()
        if 2 * size >= min(len(first[a]), len(second[b]))
    }
    # Between two links, equally many tokens that share no letters have taken each other's places.
    ends = [(-1, -1), *sorted(links), (len(old), len(new))]
    for (a, b), (end_a, end_b) in pairwise(ends):
        if end_a - a == end_b - b:
            pairs = zip(range(a + 1, end_a), range(b + 1, end_b), strict=True)
            links |= {(x, y): 0 for x, y in pairs if first[x].isalnum() == second[y].isalnum()}
    best_last = sorted(links, key=lambda link: (links[link], -link[0], -link[1]))
    return Alignment(
        dict(sorted(dict(best_last).items())), dict(sorted({b: a for a, b in best_last}.items()))
    )


def _shared(first: list[str], second: list[str]) -> Iterator[tuple[int, int]]:
    """For each letter that both have, its token on either side."""
    stretches = [(0, len(first), 0, len(second))]
    if not _is_quick("".join(first), "".join(second)):
        stretches = [opcode[1:] for opcode in SequenceMatcher(None, first, second).get_opcodes()]
    for start, end, other_start, other_end in stretches:
        old = [at for at in range(start, end) for _ in first[at]]
        new = [at for at in range(other_start, other_end) for _ in second[at]]
        texts = "".join(first[start:end]), "".join(second[other_start:other_end])
        if texts[0] == texts[1]:
            yield from zip(old, new, strict=True)
        elif _is_quick(*texts):
            for a, b, size in SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks():
                yield from zip(old[a : a + size], new[b : b + size], strict=True)


def _is_quick(first: str, second: str) -> bool:
    return first == second or max(len(first), len(second)) <= MAX_LETTERS

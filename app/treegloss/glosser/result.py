"""What the glosser says of a sentence."""

from math import log2
from typing import Any, Literal, NamedTuple

from treegloss.glosses.sentence import Sentence
from treegloss.numerics.tallies import ranked

Ranking = list[tuple[str, float]]
"""Values with their probabilities, the best first. What is missing from 1 goes to values not listed."""
SHOWN = 12
"""The most alternatives that are shown for one value."""
Source = Literal["corpus", "dictionary", "translation", ""]
"""Where a guess came from. It is empty where the guess is the morpheme's own form, as for a name."""


class Rating(NamedTuple):
    probability: float
    """The probability of the suggested value: 1 if it is confirmed, and 0 if there is none."""
    labels: Ranking
    sources: tuple[Source, ...] = ()
    """The source of each of the ``labels``, for glosses and tags."""


class WordRating(NamedTuple):
    segmentations: Rating
    glosses: tuple[Rating, ...] = ()
    pos: tuple[Rating, ...] = ()


class Suggestion(NamedTuple):
    sentence: Sentence
    words: tuple[WordRating, ...]
    entropy: float
    """Mean bits a morpheme."""

    def to_json(self) -> dict[str, Any]:
        def rating(rated: Rating) -> dict[str, Any]:
            labels = [[label, round(probability, 4)] for label, probability in rated.labels]
            return {"probability": round(rated.probability, 4), "labels": labels, "sources": rated.sources}

        words = [
            {
                "segmentations": rating(cuts),
                "glosses": list(map(rating, glosses)),
                "pos": list(map(rating, pos)),
            }
            for cuts, glosses, pos in self.words
        ]
        return {"sentence": self.sentence.to_json(), "words": words, "entropy": self.entropy}


def entropy(ranking: Ranking) -> float:
    """The entropy in bits. The probability that is not listed counts as spread over ``SHOWN`` values."""
    rest = 1 - sum(probability for _, probability in ranking)
    bits = -sum(probability * log2(probability) for _, probability in ranking if probability > 0)
    return bits - rest * log2(rest / SHOWN) if rest > 1e-9 else bits


def mixed(first: Ranking, second: Ranking, weight: float, second_weight: float) -> Ranking:
    shares = {label: weight * probability for label, probability in first}
    for label, probability in second:
        shares[label] = shares.get(label, 0) + second_weight * probability
    return ranked(shares)


def shortlist(labels: Ranking) -> Ranking:
    """The best label and all with more than half its probability (Baldridge and Palmer 2009).

    >>> shortlist([("PL", 0.5), ("3PL", 0.3), ("ERG", 0.2)])
    [('PL', 0.5), ('3PL', 0.3)]
    """
    return [(label, probability) for label, probability in labels if 2 * probability > labels[0][1]]

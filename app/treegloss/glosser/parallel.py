"""What a text that is not yet glossed says of its new morphemes.

If a new morpheme stands in five sentences, and all five translations speak of a grouse, that is probably what
it means. One sentence alone cannot show this.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import exp, log

import numpy as np

from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.result import Ranking
from treegloss.glosser.translations import Translation
from treegloss.numerics.tallies import ranked

HIT = 0.5
"""The chance that a translation has the gloss of one of its sentence's stems."""
TRUST = 0.7
"""A discount on the evidence, since the sentences of a text are not independent."""
_WITNESSES = 20  # translations are enough for one morpheme
_LABELS = 20
_EXCLUSIVE, _ROUNDS = 0.9, 2  # how seldom two morphemes stand for one word, and how often each gives way


def shared_out(example: TrainingExample, rankings: Sequence[Ranking], new: Sequence[int]) -> list[Ranking]:
    """The rankings, after the ``new`` morphemes have competed for the words of the translation.

    Each was ranked alone, so several may have taken one word. In turn, each gives way to the others' claims.
    """
    forms, place, result = example.forms, example.translation.place, list(rankings)
    places = {n: [place(label) for label, _ in rankings[n][:_LABELS]] for n in new}
    claims = np.zeros((len(new), len(example.translation.words) + 1))  # The last column is for no word.
    for row, n in enumerate(new):
        np.add.at(claims[row], places[n], [share for _, share in rankings[n][:_LABELS]])
    for row, n in list(enumerate(new)) * _ROUNDS:
        free = (1 - _EXCLUSIVE * claims[[forms[other] != forms[n] for other in new]]).prod(axis=0)
        free[-1] = 1
        old = np.array([share for _, share in rankings[n]])
        shares = old * free[places[n] + [-1] * (len(old) - len(places[n]))]
        shares /= 1 - old.sum() + shares.sum()
        claims[row] = np.bincount(np.array(places[n], int) % len(free), shares[:_LABELS], len(free))
        result[n] = ranked(
            {label: share for (label, _), share in zip(rankings[n], shares.tolist(), strict=True)}
        )
    return result


class ParallelText:
    def __init__(self, examples: Iterable[TrainingExample]) -> None:
        self._witnesses: dict[str, dict[str, Translation]] = {}
        translations: dict[str, Translation] = {}
        for example in examples:
            for form in example.forms if example.text else ():
                witnesses = self._witnesses.setdefault(form, {})
                if len(witnesses) < _WITNESSES:
                    witnesses[example.text] = translations.setdefault(example.text, example.translation)
        self._frequencies = Counter(word for each in translations.values() for word in each.positions)
        self._size = len(translations)

    def weigh(self, example: TrainingExample, form: str, ranking: Ranking) -> Ranking:
        """The ranking, updated by Bayes' rule, with the morpheme's other translations as the evidence."""
        others = [other for text, other in self._witnesses.get(form, {}).items() if text != example.text]
        if not others:
            return ranking
        shares, rest = dict(ranking), max(0.0, 1 - sum(share for _, share in ranking))
        for label, _ in ranking[:_LABELS]:
            strength, at = example.translation.match(label)
            if strength > 0.5:
                chance = (self._frequencies[example.translation.words[at]] + 1) / (self._size + 2)
                hit = HIT + (1 - HIT) * chance
                hits = sum(other.match(label).strength > 0.5 for other in others)
                odds = hits * log(hit / chance) + (len(others) - hits) * log(1 - HIT)
                shares[label] *= exp(TRUST * odds)
        total = rest + sum(shares.values())
        return ranked({label: share / total for label, share in shares.items()})

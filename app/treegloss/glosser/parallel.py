"""What a text that is not yet glossed says of its new morphemes.

If a new morpheme stands in five sentences, and all five translations speak of a grouse, that is probably what
it means. One sentence alone cannot show this.
"""

from collections import Counter
from collections.abc import Iterable
from math import exp, log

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

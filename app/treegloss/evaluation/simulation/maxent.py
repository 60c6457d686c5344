"""The paper's two taggers over a whole corpus at once, for simulations that train a thousand times.

They have the features and the tag dictionary of the glosser's ``maxent`` and ``unigram``. Features are found
once, and each round trains afresh.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from treegloss.evaluation.selection.strategies import Assessment
from treegloss.evaluation.simulation.learners import Labeller
from treegloss.evaluation.simulation.marks import Marks
from treegloss.glosser import contexts
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.taggers import DICTIONARY, OPEN_LABELS
from treegloss.glosses.sentence import Sentence
from treegloss.numerics.kernels import Array, helper, int64, kernel

PASSES = 3
RATE = 0.2

Choices = tuple[Array, Array, Array, Array, Array]
"""The dictionary (where each form begins, labels, counts), how often each form was seen, the open labels."""

_KNOWN = 3.0  # the first weight of "the morpheme has had this label"
_FORM = contexts.MAXENT_TEMPLATES.index(((contexts.FORM, 0),))


def _features(example: TrainingExample) -> Array:
    """A hash for each morpheme and template."""
    size = len(example.forms)
    table = np.zeros((size + 4, contexts.COLUMNS), np.int64)
    if size:
        table[2:-2] = contexts.attributes(example)
    parts = (template[0] if template else (contexts.LABEL, 0) for template in contexts.MAXENT_TEMPLATES)
    return np.stack([table[2 + offset : 2 + offset + size, column] for column, offset in parts], axis=1)


class CorpusTagger(Labeller):
    """Takes only the very sentences that it was made with. It uses no label before it has learned it."""

    def __init__(self, sentences: Sequence[Sentence], model: str = "maxent", labelling: str = "both") -> None:
        super().__init__(labelling)
        self.model, self._sentences = model, sentences
        self._numbers = {id(sentence): number for number, sentence in enumerate(sentences)}
        examples = [TrainingExample.from_sentence(sentence) for sentence in sentences]
        self._starts = np.cumsum([0, *(len(example.forms) for example in examples)])
        numbers = {"": 0}
        self._gold = np.array(
            [numbers.setdefault(label, len(numbers)) for one in examples for label in one.labels[self.tier]],
            np.int64,
        )
        hashes = np.concatenate([_features(example) for example in examples])
        self._forms = np.unique(hashes[:, _FORM], return_inverse=True)[1]
        self._labels = len(numbers)
        self._table = 1 << int(np.clip(np.log2(64 * len(hashes) + 1), 16, 22))
        # A feature's weights for all labels lie side by side, from a place that its hash gives.
        salts = np.random.default_rng(0).integers(2**62, size=hashes.shape[1])
        self._places = (((hashes ^ salts) >> 8) % self._table).astype(np.uint32)
        self.forget()

    def forget(self) -> None:
        """Begin another run."""
        self._learned = np.zeros(0, np.int64)
        self.learn([])

    def learn(self, analyses: Sequence[Sentence]) -> None:
        rows = self._rows(analyses)[0]
        rows = self._learned = np.concatenate([self._learned, rows[self._gold[rows] > 0]])
        pairs, counts = np.unique(self._forms[rows] * self._labels + self._gold[rows], return_counts=True)
        forms, labels = np.divmod(pairs, self._labels)
        self._seen = np.bincount(forms, counts, len(self._forms)).astype(np.int64)
        types = np.bincount(labels, minlength=self._labels)
        opened = np.sort(np.argsort(-types, kind="stable")[: min(OPEN_LABELS, np.count_nonzero(types))])
        self._dictionary = np.searchsorted(forms, np.arange(self._forms.max(initial=0) + 2)), labels, counts
        self._choices = (*self._dictionary, self._seen, opened)
        if self.model == "maxent":
            self._weights = np.zeros((self._table + self._labels + 1, 2), np.float32)
            self._weights[-1, 0] = _KNOWN
            random = np.random.default_rng(len(rows))
            order = np.concatenate([random.permutation(rows) for _ in range(PASSES)])
            _train(self._weights, order, self._places, self._forms, self._gold, self._choices)
            self._fitted = np.ascontiguousarray(self._weights[:, :1])

    def assess(self, sentences: Sequence[Sentence], pieces: bool = True) -> list[Assessment]:
        rows, bounds = self._rows(sentences)
        bits = _by_sentence(self._predict(rows)[1], bounds).tolist()
        forms, seen = self._forms[rows].tolist(), self._seen[self._forms[rows]].tolist()
        return [
            Assessment(
                b - a,
                total,
                total / max(b - a, 1),
                dict(zip(forms[a:b], seen[a:b], strict=True)) if pieces else {},
            )
            for (a, b), total in zip(pairwise(bounds.tolist()), bits, strict=True)
        ]

    def mistakes(self, golds: Sequence[Sentence]) -> list[int]:
        marked = self._marked(golds)
        return (marked[:, 1] - marked[:, 0]).tolist()

    def evaluate(self, test: Sequence[Sentence]) -> Marks:
        return Marks.from_rows(self._marked(test))

    def _rows(self, sentences: Sequence[Sentence]) -> tuple[Array, Array]:
        """The numbers of their morphemes, and where each sentence begins among those."""
        numbers = np.array([self._numbers[id(sentence)] for sentence in sentences], np.int64)
        sizes = self._starts[numbers + 1] - self._starts[numbers]
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        return np.arange(bounds[-1]) + np.repeat(self._starts[numbers] - bounds[:-1], sizes), bounds

    def _marked(self, golds: Sequence[Sentence]) -> Array:
        rows, bounds = self._rows(golds)
        asked, new = self._gold[rows] > 0, self._seen[self._forms[rows]] == 0
        right = asked & (self._predict(rows)[0] == self._gold[rows])
        return _by_sentence(np.stack([right, asked, right & new, asked & new], axis=1), bounds)

    def _predict(self, rows: Array) -> tuple[Array, Array]:
        """The best label of each morpheme, and the entropy of all."""
        if self.model == "maxent":
            return _predict(self._fitted, rows, self._places, self._forms, self._choices)
        overall = np.bincount(self._gold[self._learned], minlength=self._labels)
        return _commonest(self._forms[rows], *self._dictionary, overall)


def _by_sentence(values: Array, bounds: Array) -> Array:
    sums = np.concatenate([np.zeros((1, *values.shape[1:]), np.int64), np.cumsum(values, axis=0)])
    return np.diff(sums[bounds], axis=0)


@helper
def _weigh(
    weights: Array,
    places: Array,
    form: int,
    own: int,
    choices: Choices,
    labels: Array,
    shares: Array,
) -> tuple[int, int]:
    """Fills in the candidates and their probabilities. Returns how many it has had, and how many there are.

    ``own`` is left out of the dictionary once, so that training meets new morphemes. Label 0 is any other.
    """
    starts, entries, counts, seen, opened = choices
    known = 0
    for entry in range(starts[form], starts[form + 1]):
        if counts[entry] > (entries[entry] == own):
            labels[known] = entries[entry]
            known += 1
    size = known
    if seen[form] - (own > 0) < DICTIONARY:
        had = 0
        for label in opened:
            while had < known and labels[had] < label:
                had += 1
            if had == known or labels[had] != label:
                labels[size] = label
                size += 1
    labels[size] = 0
    size += 1
    for n in range(size):
        shares[n] = weights[-1, 0] if n < known else 0
    for place in places:
        for n in range(size):
            shares[n] += weights[np.uint64(place + labels[n]), 0]
    top, total = shares[0], np.float32(0)
    for n in range(size):
        top = max(top, shares[n])
    for n in range(size):
        shares[n] = np.exp(shares[n] - top)
        total += shares[n]
    for n in range(size):
        shares[n] /= total
    return known, size


@helper
def _step(weights: Array, place: int, gradient: float) -> None:
    weights[place, 1] += gradient * gradient
    weights[place, 0] -= np.float32(RATE) * gradient / np.sqrt(weights[place, 1] + np.float32(0.1))


@kernel
def _train(weights: Array, order: Array, places: Array, forms: Array, gold: Array, choices: Choices) -> None:
    """AdaGrad. Each row of ``weights`` is a weight and the sum of its squared gradients."""
    room = len(choices[1]) + OPEN_LABELS + 1
    labels, shares = np.zeros(room, np.int64), np.zeros(room, np.float32)
    for row in order:
        features = places[row]
        known, size = _weigh(weights, features, forms[row], gold[row], choices, labels, shares)
        answer = 0
        while answer < size - 1 and labels[answer] != gold[row]:
            answer += 1
        shares[answer] -= 1
        _step(weights, len(weights) - 1, shares[:known].sum())
        for n in range(size):
            if abs(shares[n]) > 0.005:
                for place in features:
                    _step(weights, place + labels[n], shares[n])


@kernel
def _predict(
    weights: Array, rows: Array, places: Array, forms: Array, choices: Choices
) -> tuple[Array, Array]:
    room = len(choices[1]) + OPEN_LABELS + 1
    labels, shares = np.zeros(room, np.int64), np.zeros(room, np.float32)
    best, bits = np.zeros(len(rows), np.int64), np.zeros(len(rows))
    for n, row in enumerate(rows):
        size = _weigh(weights, places[row], forms[row], int64(0), choices, labels, shares)[1]
        best[n] = labels[shares[: max(size - 1, 1)].argmax()]
        bits[n] = _entropy(shares[:size])
    return best, bits


@kernel
def _commonest(
    forms: Array, starts: Array, labels: Array, counts: Array, overall: Array
) -> tuple[Array, Array]:
    best = np.full(len(forms), overall.argmax())
    bits = np.full(len(forms), _entropy(overall / max(overall.sum(), 1)))
    for n, form in enumerate(forms):
        own = counts[starts[form] : starts[form + 1]]
        if len(own):
            best[n], bits[n] = labels[starts[form] + own.argmax()], _entropy(own / own.sum())
    return best, bits


@helper
def _entropy(shares: Array) -> float:
    bits = 0.0
    for share in shares:
        if share > 1e-6:
            bits -= share * np.log2(share)
    return bits

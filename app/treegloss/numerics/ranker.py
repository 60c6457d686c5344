"""A log-linear model that ranks the options of a question. Its features are hashed conjunctions of texts.

A question and each of its options are lines of fields with tabs between them. Python only has to format
these lines, and a kernel makes the features.
"""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, kernel, mix

PART = "part"
"""In a template, this name stands for each of the fields that an option has beyond the named ones."""

_TAB = 9
_NO_ROWS = np.zeros(0, np.int64)


class Question(NamedTuple):
    line: str
    options: Sequence[str]
    priors: Sequence[float]  # the scores before anything is learned; that of no option being right is 0


Example = tuple[Question, Sequence[bool]]
"""A question, and which of its options are right."""


class Templates:
    """The names of the fields, and their conjunctions.

    ``a+b`` joins two fields, and ``a b * c d`` is short for ``a+c a+d b+c b+d``. A lone + joins nothing.
    """

    def __init__(self, question: str, option: str, *products: str) -> None:
        names = [*question.split(), *option.split(), PART]
        self.sizes = len(question.split()), len(names) - 1
        rows = [
            sorted(names.index(name) for name in "+".join(factors).split("+") if name)
            for text in products
            for factors in product(*map(str.split, text.split("*")))
        ]
        self.table = np.full((len(rows), 1 + max(map(len, rows))), -1)
        """A row for each conjunction: its fields, from the last to the first, and then -1."""
        for row, fields in zip(self.table, rows, strict=True):
            row[: len(fields)] = fields[::-1]


class Ranker:
    def __init__(self, templates: Templates, arrays: Mapping[str, Array] | None, bits: int = 17) -> None:
        self._templates, self._size = templates, 1 << bits
        self.weights = arrays["weights"] if arrays else np.zeros((1, 2), np.float32)
        """Each row is a weight and the sum of its squared gradients. Before any learning, one row will do."""

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights}

    def _encoded(self, questions: Sequence[Question]) -> tuple[Array, Array, Array, Array]:
        lines: list[str] = []
        priors: list[float] = []
        starts = [0]
        for line, options, own in questions:
            lines.append(line)
            lines += options
            priors += own
            starts.append(len(priors))
        text = np.frombuffer("".join(lines).encode("utf-32-le", "surrogatepass"), np.uint32)
        lengths, bounds = np.array([*map(len, lines)], np.int64), np.array(starts, np.int64)
        templates = self._templates
        return (
            *_features(text, lengths, bounds, templates.table, *templates.sizes),
            bounds,
            np.array(priors, float),
        )

    def probabilities(self, questions: Sequence[Question]) -> list[list[float]]:
        """Those of each question's options. What their sum lacks is the probability that none is right."""
        if not questions:
            return []
        _, _, starts, priors = encoded = self._encoded(questions)
        shares = _rank(self.weights, *encoded, priors[:0], np.arange(len(questions)), 0.0).tolist()
        return [shares[start:stop] for start, stop in pairwise(starts.tolist())]

    def learn(self, examples: Sequence[Example], passes: int, rate: float) -> None:
        if not examples:
            return
        if len(self.weights) == 1:
            self.weights = np.zeros((self._size, 2), np.float32)
        right = np.fromiter(chain.from_iterable(marks for _, marks in examples), float)
        order = np.random.default_rng(0).permutation(passes * len(examples)) % len(examples)
        _rank(self.weights, *self._encoded([question for question, _ in examples]), right, order, rate)


@kernel
def _features(
    text: Array, lengths: Array, starts: Array, templates: Array, shared: int, named: int
) -> tuple[Array, Array]:
    """The features of all options, and where each option's begin."""
    fields, bounds = np.zeros(named + 16, np.int64), np.zeros(starts[-1] + 1, np.int64)
    features = np.empty(17 * starts[-1] * len(templates), np.uint32)  # An option has at most 16 parts.
    keys = np.empty(len(templates), np.int64)  # of each template without its first field
    line = place = count = 0
    for question in range(len(starts) - 1):
        for option in range(starts[question] - 1, starts[question + 1]):
            is_option = option >= starts[question]
            last = shared if is_option else 0
            fields[last] = 0
            for at in range(place, place + lengths[line]):
                letter = text[at]
                if letter == _TAB and last + 1 < len(fields):
                    last += 1
                    fields[last] = 0
                else:
                    fields[last] = mix(fields[last], letter)
            place, line = place + lengths[line], line + 1
            for number in range(len(templates)):
                if not is_option or templates[number, 1] >= shared:
                    key, column = number, 1
                    while templates[number, column] >= 0:
                        key, column = mix(key, fields[templates[number, column]]), column + 1
                    keys[number] = key
                first = templates[number, 0]
                for field in range(first, (last if first == named else first) + 1 if is_option else 0):
                    features[count], count = mix(keys[number], fields[field]) & 0xFFFFFFFF, count + 1
            if is_option:
                bounds[option + 1] = count
    return features[:count], bounds


@kernel
def _rank(
    weights: Array, features: Array, bounds: Array, starts: Array, priors: Array,
    right: Array, order: Array, rate: float,
) -> Array:  # fmt: skip
    """The probabilities of the options of the questions in this order; given a rate, with AdaGrad steps."""
    shares, mask = np.zeros(len(priors)), len(weights) - 1
    for question in order:
        options, total, good = range(starts[question], starts[question + 1]), 1.0, 0.0
        for option in options:
            score = priors[option]
            for at in range(bounds[option], bounds[option + 1]):
                score += weights[features[at] & mask, 0]
            shares[option] = np.exp(min(max(score, -100.0), 100.0))
            total += shares[option]
            good += shares[option] * right[option] if rate else 0.0
        for option in options:
            gradient = shares[option] / total - (shares[option] * right[option] / good if good else 0.0)
            shares[option] /= total
            if rate and abs(gradient) > 1e-3:
                for feature in features[bounds[option] : bounds[option + 1]]:
                    weights[feature & mask, 1] += gradient * gradient
                    weights[feature & mask, 0] -= rate * gradient / np.sqrt(1 + weights[feature & mask, 1])
    return shares

"""Compiled loops of the scorer, which chooses for each item one of its candidates.

Items have ``attributes`` (int64 hashes, items x columns); column 0 is the item's label. A template names up
to three (column, offset) pairs, and makes of them a context. The candidates of item i are the rows
``ranges[i, 0]`` to ``ranges[i, 1]`` of ``labels`` (int64) and ``dense`` (float32, WIDTH columns). A row of
``labels`` has the candidate's hash, the hash of its kind, and any number of features of its own; 0 is none.

A score is the sum of hashed weights and of a small network over the dense row. ``weights`` has the shape
(2**k, 2): a weight and AdaGrad's sum of squared gradients. ``network`` has the shape (2, hidden + 2, WIDTH),
with the same two planes; its rows are the hidden units, their output weights, and a direct linear term.
"""

import math

import numpy as np

from treegloss.numerics.kernels import HIGH, LOW, Array, claim, helper, kernel, lookup, mix, vector_kernel

WIDTH = 88
GIVEN = 43
"""The dense columns that the caller fills. The rest come from counts."""
BAG, LEXICAL = 0, 1
"""Two of the given columns: 1 if the label is paired with the item's bag, and 1 if the label is a word."""
KIND_CONTEXTS = 6
"""How many of the first contexts the kind of a candidate is paired with."""
_COUNTS = GIVEN + 3


@helper
def _contexts(attributes: Array, templates: Array, item: int, out: Array) -> None:
    for k in range(len(templates)):
        context = k + 1
        for j in range(templates.shape[1]):
            column, at = templates[k, j, 0], item + templates[k, j, 1]
            if column >= 0:
                context = mix(context, attributes[at, column] if 0 <= at < len(attributes) else j)
        out[k] = context


@kernel
def all_contexts(attributes: Array, templates: Array) -> Array:
    contexts = np.empty((len(attributes), len(templates)), np.int64)
    for item in range(len(attributes)):
        _contexts(attributes, templates, item, contexts[item])
    return contexts


@kernel
def count(
    table: Array, attributes: Array, templates: Array, lexical: Array, words: Array, change: int
) -> None:
    """Count each label in its contexts, and each lexical label with the words of the translation."""
    for item, contexts in enumerate(all_contexts(attributes, templates)):
        if attributes[item, 0]:
            for context in contexts:
                table[claim(table, context), 1] += change
                table[claim(table, mix(context, attributes[item, 0])), 1] += change
    for label in lexical:
        table[claim(table, label), 1] += change
        for word in words:
            table[claim(table, mix(word, label)), 1] += change
    for word in words:
        table[claim(table, word), 1] += change * HIGH


@kernel
def associations(table: Array, labels: Array, words: Array) -> Array:
    """Dice's coefficient of each label and each word of a translation, over the sentences that have them."""
    dice = np.zeros((len(labels), len(words)))
    for column in range(len(words)):
        frequency = lookup(table, words[column]) >> 32
        for row in range(len(labels)):
            if labels[row]:
                together = lookup(table, mix(words[column], labels[row]))
                dice[row, column] = 2 * together / ((lookup(table, labels[row]) & LOW) + frequency + 1)
    return dice


@helper
def _association(table: Array, label: int, words: Array, row: Array) -> None:
    """How well the label goes with the word of the translation that it goes with best."""
    alone = lookup(table, label) & LOW
    for word in words if alone else words[:0]:
        together = lookup(table, mix(word, label))
        if together:
            frequency = lookup(table, word) >> 32
            row[GIVEN] = max(row[GIVEN], 2 * together / (alone + frequency + 1))
            row[GIVEN + 1] = max(row[GIVEN + 1], together / (frequency + 2))
            row[GIVEN + 2] = max(
                row[GIVEN + 2], together * together / ((alone + 1) * (together + 0.1 * frequency))
            )


@helper
def _features(contexts: Array, labels: Array, bag: Array, mask: int, out: Array) -> int:
    """The rows of a candidate's weights. Those of the bag come last; returns where they start."""
    size = 0
    for k in range(len(contexts)):
        if labels[0]:
            out[size] = mix(contexts[k], labels[0]) & mask
            size += 1
        if labels[1] and k < KIND_CONTEXTS:
            out[size] = mix(labels[1], contexts[k]) & mask
            size += 1
    for own in labels[2:]:
        if own:
            out[size] = own & mask
            size += 1
    for k in range(len(bag)):
        out[size + k] = mix(labels[0], bag[k]) & mask
    return size


@vector_kernel
def _forward(network: Array, row: Array, hidden: Array) -> float:
    units = network.shape[1] - 2
    score = np.float32(0)
    for unit in range(units + 1):
        source = unit if unit < units else units + 1
        total = np.float32(0)
        for column in range(WIDTH):
            total += network[0, source, column] * row[column]
        hidden[unit] = max(total, np.float32(0))
        score += hidden[unit] * network[0, units, unit] if unit < units else total
    return float(score)


@helper
def _sparse_score(weights: Array, rows: Array, size: int, values: Array) -> float:
    score = 0.0
    for k in range(size + len(values)):
        score += weights[rows[k], 0] * (1.0 if k < size else values[k - size])
    return score


@kernel
def describe(
    table: Array, weights: Array, network: Array, templates: Array, counted: int, attributes: Array,
    known: Array, ranges: Array, labels: Array, dense: Array, bags: Array, values: Array, bag_ranges: Array,
    words: Array, scored: bool,
) -> tuple[Array, Array]:  # fmt: skip
    """Complete ``dense``, and return the contexts and, if asked for, the scores.

    It goes from left to right. Each item's label becomes the known one or else the best, so that the items
    after it have that as context. The last candidate of an item stands for all that are not listed.
    """
    contexts = np.empty((len(attributes), len(templates)), np.int64)
    scores = np.zeros(len(labels), np.float64)
    rows = np.empty(len(templates) + KIND_CONTEXTS + labels.shape[1] + len(bags), np.int64)
    hidden = np.empty(WIDTH, np.float32)
    for item in range(len(attributes)):
        _contexts(attributes, templates, item, contexts[item])
        first, last = ranges[item, 0], ranges[item, 1]
        for k in range(counted):
            total = lookup(table, contexts[item, k])
            for c in range(first, last) if total else range(0):
                seen = lookup(table, mix(contexts[item, k], labels[c, 0]))
                dense[c, _COUNTS + 3 * k] = seen / (total + 0.5)
                dense[c, _COUNTS + 3 * k + 1] = 0.25 * math.log((seen + 0.1) / (total + 0.1))
                dense[c, _COUNTS + 3 * k + 2] = seen / (seen + 1.0)
        best = -np.inf
        for c in range(first, last):
            if dense[c, LEXICAL]:
                _association(table, labels[c, 0], words, dense[c])
            if scored:
                start, stop = bag_ranges[item, 0], bag_ranges[item, 1 if dense[c, BAG] else 0]
                size = _features(contexts[item], labels[c], bags[start:stop], len(weights) - 1, rows)
                scores[c] = _forward(network, dense[c], hidden)
                scores[c] += _sparse_score(weights, rows, size, values[start:stop])
                if scores[c] > best and c < last - 1:
                    best, attributes[item, 0] = scores[c], labels[c, 0]
        if known[item]:
            attributes[item, 0] = known[item]
    return contexts, scores


@vector_kernel
def best(
    weights: Array, network: Array, contexts: Array, ranges: Array, labels: Array, dense: Array
) -> tuple[Array, Array]:
    """The row of each item's best listed candidate, and the entropy of all of them, in bits.

    It is for items with no bag, counts or features of their own, and is quickest if like ones are adjacent.
    """
    hidden, mask = np.empty(WIDTH, np.float32), len(weights) - 1
    fixed = np.array([_forward(network, row, hidden) for row in dense])
    chosen, bits = np.empty(len(contexts), np.int64), np.empty(len(contexts))
    terms = np.empty(((ranges[:, 1] - ranges[:, 0]).max(), contexts.shape[1]), np.float32)
    for item, (first, last) in enumerate(ranges):
        for k, context in enumerate(contexts[item]):
            if not item or first != ranges[item - 1, 0] or context != contexts[item - 1, k]:
                for c in range(first, last):
                    label, kind = labels[c, 0], labels[c, 1] * (k < KIND_CONTEXTS)
                    terms[c - first, k] = weights[mix(context, label) & mask, 0] if label else 0
                    terms[c - first, k] += weights[mix(kind, context) & mask, 0] if kind else 0
        top, total, weighted, chosen[item] = -1e30, 0.0, 0.0, first
        for c in range(first, last):
            score = fixed[c]
            for k in range(terms.shape[1]):
                score += terms[c - first, k]
            if score > top and c < last - 1:
                top, chosen[item] = score, c
            total, weighted = total + math.exp(score), weighted + math.exp(score) * score
        bits[item] = (math.log(total) - weighted / total) / math.log(2)
    return chosen, bits


@vector_kernel
def _backward(network: Array, row: Array, hidden: Array, error: float, gradient: Array) -> None:
    units = network.shape[1] - 2
    for unit in range(units + 1):
        if unit == units or hidden[unit] > 0:
            target = unit if unit < units else units + 1
            share = np.float32(error * network[0, units, unit] if unit < units else error)
            for column in range(WIDTH):
                gradient[target, column] += share * row[column]
            if unit < units:
                gradient[units, unit] += error * hidden[unit]


@vector_kernel
def _descend(network: Array, gradient: Array, rate: float) -> None:
    for unit in range(network.shape[1]):
        for column in range(WIDTH):
            slope = gradient[unit, column]
            network[1, unit, column] += slope * slope
            network[0, unit, column] -= np.float32(rate) * slope / np.sqrt(network[1, unit, column])
            gradient[unit, column] = 0


@kernel
def train(
    weights: Array, network: Array, order: Array, contexts: Array, ranges: Array, answers: Array,
    labels: Array, dense: Array, bags: Array, values: Array, bag_ranges: Array, rates: Array,
) -> None:  # fmt: skip
    """One step of AdaGrad on the log loss of each item in ``order``. ``answers`` count from its first row.

    ``rates`` are those of the weights and of the network.
    """
    most = longest = 0
    for item in order:
        most = max(most, ranges[item, 1] - ranges[item, 0])
        longest = max(longest, bag_ranges[item, 1] - bag_ranges[item, 0])
    rows = np.empty((most, contexts.shape[1] + KIND_CONTEXTS + labels.shape[1] + longest), np.int64)
    sizes, shares = np.empty((most, 2), np.int64), np.empty(most, np.float64)
    hidden = np.empty((most, WIDTH), np.float32)
    gradient = np.zeros((network.shape[1], WIDTH), np.float32)
    for item in order:
        first, number = ranges[item, 0], ranges[item, 1] - ranges[item, 0]
        start, stop = bag_ranges[item, 0], bag_ranges[item, 1]
        bag, own = bags[start:stop], values[start:stop]
        top, total = -np.inf, 0.0
        for c in range(number):
            row = dense[first + c]
            extra = len(bag) if row[BAG] else 0
            size = _features(contexts[item], labels[first + c], bag[:extra], len(weights) - 1, rows[c])
            sizes[c, 0], sizes[c, 1] = size, extra
            shares[c] = _forward(network, row, hidden[c]) + _sparse_score(weights, rows[c], size, own[:extra])
            top = max(top, shares[c])
        for c in range(number):
            shares[c] = math.exp(shares[c] - top)
            total += shares[c]
        if shares[answers[item]] > 0.999 * total:
            continue
        for c in range(number):
            error = shares[c] / total - (1.0 if c == answers[item] else 0.0)
            if abs(error) > 3e-4:
                _backward(network, dense[first + c], hidden[c], error, gradient)
                for k in range(sizes[c, 0] + sizes[c, 1]):
                    at = rows[c, k]
                    slope = error if k < sizes[c, 0] else error * own[k - sizes[c, 0]]
                    weights[at, 1] += slope * slope
                    weights[at, 0] -= rates[0] * slope / math.sqrt(weights[at, 1])
        _descend(network, gradient, rates[1])

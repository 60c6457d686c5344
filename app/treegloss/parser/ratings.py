"""Probabilities for the parts of a tree and for their alternatives: for colours, pickers and selection."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from treegloss.numerics.kernels import Array, kernel
from treegloss.parser.assembly import Assembler
from treegloss.parser.calibration import calibrated
from treegloss.parser.chart.locks import widened
from treegloss.parser.chart.options import bounds_of
from treegloss.parser.completion.functions import contexts_of
from treegloss.parser.completion.linking import LinkRating
from treegloss.parser.grammar.outline import outline
from treegloss.trees.tree import Tree

LISTED = 30
"""The most alternatives in a list."""

SURE_VALUE = 0.88
"""The workspace marks a lemma or a morphology with a lower probability."""

_LEMMAS_LOST = 0.4  # the share of wrongly tagged words whose lemma is wrong for that
_SPAN_MODEL_SHARE = 0.02  # in a list of labels, so that those that were pruned or locked out are still ranked

Ranking = list[tuple[str, float]]


class Rating(NamedTuple):
    probability: float  # that the node, with its category, or the token's tag is right
    labels: Ranking  # categories given that there is a node, or tags; best first
    functions: Ranking
    lemma: float | None = None  # that a token's lemma is right, if it has one
    morph: float | None = None  # that its morphology is, if it has one or others of its tag do


class Ratings(NamedTuple):
    nodes: dict[int, Rating]  # by id
    tokens: list[Rating]
    links: Sequence[LinkRating] = ()


def rate(assembler: Assembler, tree: Tree, accepted: Tree | None, trust: float, functions: bool) -> Ratings:
    """A tree's ratings. What agrees with ``accepted``, an earlier tree, gets at least ``trust``."""
    sentence, inference = assembler.sentence, assembler.inference
    labels, n = sentence.labels.copy(), len(sentence.content)
    shape = outline(tree, labels, sentence.locks.content)
    function_lists: list[Ranking] = [[]] * len(shape.labels)
    if functions:
        rows = contexts_of(shape, np.full(len(shape.labels), -1), assembler.labellers.ranks)
        shares = softmax(assembler.functions(rows)[1], axis=1)[rows.rows[0]]
        function_lists = _ranked(shares, labels.functions.names)

    spans = tree.spans()
    nodes = [node for node in tree.nodes if node.id in shape.elements]
    masks = [sentence.locks.mask(spans[node.id]) for node in nodes]
    posterior, guessed, present = categories_over(assembler, masks, len(labels.categories))
    chosen = np.arange(len(nodes)), [labels.categories.numbers[node.category] for node in nodes]
    own = calibrated(posterior[chosen], node_odds(present, guessed[chosen]), inference.mixing[-3:])
    own = np.where(
        [mask in sentence.locks.required for mask in masks], np.maximum(own, posterior[chosen]), own
    )
    tags = np.exp(widened(sentence.tag_scores, len(labels.tags)))
    tags[sentence.content] = _SPAN_MODEL_SHARE * np.exp(widened(assembler.span_scores.tags, len(labels.tags)))
    tags[sentence.content, : inference.tags.shape[1]] += (1 - _SPAN_MODEL_SHARE) * inference.tags
    tags /= tags.sum(axis=1, keepdims=True)
    own_tags = tags[np.arange(len(tags)), shape.tags]
    if accepted:
        earlier = accepted.spans()
        had = {(earlier[node.id], node.category) for node in accepted.nodes}
        own = (1 - trust) * own + trust * np.array([(spans[node.id], node.category) in had for node in nodes])
        same = [a.pos == b.pos for a, b in zip(tree.tokens, accepted.tokens, strict=True)]
        own_tags = (1 - trust) * own_tags + trust * np.array(same)

    lists = _ranked((posterior + _SPAN_MODEL_SHARE * guessed)[:, 1:], labels.categories.names[1:])
    rated = {node.id: Rating(1.0, [], []) for node in tree.nodes}  # stays for nodes without tokens
    for node, p, alternatives in zip(nodes, own.tolist(), lists, strict=True):
        rated[node.id] = Rating(p, alternatives, function_lists[shape.elements[node.id]])
    by_position = {p: [(f, 1.0)] for p, f in zip(sentence.mark_tags, sentence.mark_functions, strict=True)}
    by_position |= dict(zip(sentence.locks.content, function_lists[:n], strict=True))
    tag_lists = _ranked(tags, labels.tags.names)
    tokens = [Rating(p, tag_lists[i], by_position[i]) for i, p in enumerate(own_tags.tolist())]
    return Ratings(
        rated, list(map(_with_values, tokens, assembler.value_chances(tree))) if functions else tokens
    )


def _with_values(rating: Rating, chances: tuple[float | None, float | None]) -> Rating:
    """A token's rating with those of its values. A wrong tag takes the morphology along, and some lemmas."""
    (lemma, morph), tag = chances, rating.probability
    return Rating(*rating[:3], lemma and lemma * (1 - _LEMMAS_LOST * (1 - tag)), morph and morph * tag)


def node_odds(present: Array, guessed: Array) -> Array:
    """The span model's log odds of a labelled node."""
    return logit(np.clip(present * guessed, 1e-4, 1 - 1e-4))


def categories_over(assembler: Assembler, masks: list[int], width: int) -> tuple[Array, Array, Array]:
    """Each span's posterior for each category and, by the span scores, its P(category | node) and P(node)."""
    inference = assembler.inference
    units = inference.options.by_mask()
    posterior, odds = np.zeros((len(masks), width)), np.full(len(masks), -np.inf)
    rows = [row for row, mask in enumerate(masks) if mask in units]
    found = [units[masks[row]] for row in rows]
    posterior[rows, : inference.categories.shape[1]] = inference.categories[found]
    odds[rows] = inference.options.odds[found]
    chains = np.exp(assembler.span_scores.chains(bounds_of(masks)))
    members = np.zeros((chains.shape[1], width + 1))  # the last column takes the padding
    members[np.arange(chains.shape[1])[:, None], inference.chains[: chains.shape[1]]] = 1
    return posterior, chains @ members[:, :-1], expit(odds)


def _ranked(scores: Array, names: Sequence[str]) -> list[Ranking]:
    order, shares, counts = _largest(np.ascontiguousarray(scores, np.float64), LISTED)
    pairs = list(zip(np.array(names, object)[order].tolist(), shares.tolist(), strict=True))
    return [pairs[start:stop] for start, stop in pairwise(counts.tolist())]


@kernel
def _largest(scores: Array, most: int) -> tuple[Array, Array, Array]:
    """The columns and the shares of each row's largest scores above 0, and where each row's begin."""
    columns, shares = np.empty(len(scores) * most, np.int64), np.empty(len(scores) * most)
    starts, end = np.zeros(len(scores) + 1, np.int64), 0
    for row in range(len(scores)):
        total, start = 1e-300, end
        for column in range(scores.shape[1]):
            total += scores[row, column]
        for column in range(scores.shape[1]):
            share, is_full = scores[row, column] / total, end - start == most
            if share > (shares[end - 1] if is_full else 0.0):
                end += not is_full
                place = end - 1
                while place > start and shares[place - 1] < share:
                    columns[place], shares[place] = columns[place - 1], shares[place - 1]
                    place -= 1
                columns[place], shares[place] = column, share
        starts[row + 1] = end
    return columns[:end], shares[:end], starts

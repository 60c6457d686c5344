"""From derivations to trees with functions and punctuation.

The trees of an n-best list differ in few places, so each distinct token and node is made once.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, distinct, kernel
from treegloss.parser.chart.derivations import Outlines, unfold
from treegloss.parser.chart.locks import match
from treegloss.parser.chart.options import CATEGORY, LABEL, REQUIRED, START, STOP, SpanScores, mask_of
from treegloss.parser.completion.functions import Contexts, FunctionTagger, contexts
from treegloss.parser.completion.inflection import Inflector
from treegloss.parser.completion.punctuation import attach
from treegloss.parser.inference import Inference
from treegloss.parser.sentence import Sentence
from treegloss.parser.steadiness import Steadiness
from treegloss.trees.tree import Node, Token, Tree


class Labellers(NamedTuple):
    """The parts of a model that label a finished structure."""

    functions: FunctionTagger
    inflector: Inflector
    ranks: Array


class Assembler:
    def __init__(
        self, sentence: Sentence, span_scores: SpanScores, inference: Inference, labellers: Labellers
    ) -> None:
        self.sentence = sentence
        self.span_scores = span_scores
        self.inference = inference
        self.labellers = labellers
        number = sentence.labels.functions.add
        self.required = self._required_by_id()
        wanted = [
            -1 if node.function is None else number(node.function) for node in sentence.constraints.required
        ]
        self._node_functions = np.array([*wanted, -1])[self.required]
        self._token_functions = np.full(len(sentence.forms), -1)
        for lock in sentence.constraints.tokens:
            if lock.function is not None:
                self._token_functions[lock.position] = number(lock.function)

    def _required_by_id(self) -> Array:
        """For each node id, its place among the required nodes, or -1."""
        options, locks, depth = self.inference.options, self.sentence.locks, self.inference.chains.shape[1]
        places = np.full(1 + len(options.table) * depth, -1)
        for unit in np.flatnonzero(options.units[:, REQUIRED]).tolist() if locks.required else ():
            span = mask_of(options.bounds[unit].tolist())
            for option in range(options.units[unit, START], options.units[unit, STOP]):
                if options.table[option, CATEGORY] >= 0:
                    levels = match(
                        locks.patterns[span], locks.labels.chains.names[options.table[option, LABEL]]
                    )
                    for level, place in zip(levels or (), locks.required[span], strict=True):
                        places[1 + option * depth + level] = place
        return places

    def functions(self, rows: Contexts, bonuses: Array | None = None) -> tuple[Array, Array]:
        """The chosen function of each row, and its scores for all."""
        mixing, prior = self.inference.mixing, self.span_scores.functions(rows.arcs, rows.starts)
        prior = None if prior is None else mixing.network_functions * prior
        if bonuses is not None:
            prior = np.zeros((1, self.labellers.functions.weights.shape[1])) if prior is None else prior
            prior = prior + bonuses[:, : prior.shape[1]]
        return self.labellers.functions.decode(rows, prior, mixing.functions)

    def trees(self, derivations: Array, steadiness: Steadiness | None = None) -> list[Tree]:
        """The trees of some derivations, or with ``steadiness`` of one."""
        sentence, inference = self.sentence, self.inference
        content, n = sentence.content, len(sentence.content)
        found = Outlines(
            *unfold(derivations, inference.forest.edges, inference.options.table, inference.chains, n)
        )
        given = self._node_functions[found.ids]
        given[:, :n] = self._token_functions[content]
        rows = contexts(found, given, sentence.words, content, self.labellers.ranks)
        bonuses = steadiness.functions(found, rows) if steadiness else None
        functions = self.functions(rows, bonuses)[0][rows.rows]
        marks = np.array(list(sentence.mark_tags.items()), np.int64).reshape(-1, 2)
        holders = attach(found.parents, self.required[found.ids], n, sentence.marks)
        tokens, nodes = _packed(*found, functions, content, marks, holders, len(sentence.labels.tags))
        sizes = (found.sizes - (n + 1)).tolist()
        return [
            Tree(tuple(token_row), tuple(node_row[:size]))
            for token_row, node_row, size in zip(
                _made(tokens, self._tokens), _made(nodes, self._nodes), sizes, strict=True
            )
        ]

    def _tokens(self, codes: list[int]) -> list[Token]:
        sentence, tokens = self.sentence, []
        tags, functions = sentence.labels.tags.names, sentence.labels.functions.names
        mark_functions = dict(zip(sentence.mark_tags, sentence.mark_functions, strict=True))
        for position, lock in sentence.token_locks.items():
            if position in mark_functions and lock.function is not None:
                mark_functions[position] = lock.function
        for code in codes:
            position, tag = divmod(code >> 37, len(tags))
            pos = sentence.foreign_tags.get(position, tags[tag])
            function = mark_functions.get(position, functions[code >> 22 & 0x7FFF])
            tokens.append(Token(sentence.forms[position], pos, function, code & 0x3FFFFF))
        return tokens

    def _nodes(self, codes: list[int]) -> list[Node | None]:
        """The nodes, and None for what pads the rows of smaller trees."""
        labels, depth = self.sentence.labels, self.inference.chains.shape[1]
        categories, functions, chains = labels.categories.names, labels.functions.names, labels.chains.names
        chosen = self.inference.options.table[:, LABEL].tolist()
        nodes: list[Node | None] = []
        for code in codes:
            if id := code >> 37:
                category = categories[chains[chosen[(id - 1) // depth]][(id - 1) % depth]]
                nodes.append(Node(id, category, functions[code >> 22 & 0x7FFF], code & 0x3FFFFF))
            else:
                nodes.append(None)
        return nodes

    def inflected(self, tree: Tree) -> Tree:
        """The tree with morphology and lemmas where it has none."""
        return self.labellers.inflector.complete(tree, self.sentence.constraints.tokens, self._advice)

    def value_chances(self, tree: Tree) -> list[tuple[float | None, float | None]]:
        """For each token, the probabilities of its lemma and of its morphology, if its POS is right."""
        return self.labellers.inflector.chances(tree, self.sentence.constraints.tokens, self._advice)

    def _advice(self, position: int, pos: str) -> Mapping[str, float]:
        return self.span_scores.morphologies(position, self.sentence.labels.tags.numbers.get(pos, -1))


@kernel
def _packed(
    labels: Array, parents: Array, ids: Array, sizes: Array, functions: Array, content: Array, marks: Array,
    holders: Array, tags: int,
) -> tuple[Array, Array]:  # fmt: skip
    """Each token and node as one number: 22 bits of parent, 15 of function, and what it is itself.

    That is a node's id, or a token's position and tag. ``marks`` has those two for punctuation.
    """
    n = len(content)
    tokens = np.zeros((len(labels), n + len(marks)), np.int64)
    nodes = np.zeros((len(labels), labels.shape[1] - n - 1), np.int64)
    for tree in range(len(labels)):
        for e in range(sizes[tree]):
            attachment = ids[tree, parents[tree, e]] | functions[tree, e] << 22
            if e < n:
                tokens[tree, content[e]] = attachment | (content[e] * tags + labels[tree, e]) << 37
            elif e > n:
                nodes[tree, e - n - 1] = attachment | ids[tree, e] << 37
        for m in range(len(marks)):
            tokens[tree, marks[m, 0]] = ids[tree, holders[tree, m]] | (marks[m, 0] * tags + marks[m, 1]) << 37
    return tokens, nodes


def _made(codes: Array, make: Callable[[list[int]], Sequence[object]]) -> list[list[Any]]:
    """The parts that some rows of codes stand for, each made once."""
    different, places = distinct(codes.reshape(-1, 1))
    parts = np.fromiter(make(different.ravel().tolist()), object)
    return parts[places].reshape(codes.shape).tolist()

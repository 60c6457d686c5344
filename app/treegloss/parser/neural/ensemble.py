"""The parser's network: an ensemble, the vocabulary that its members share, and what they rehearse."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from treegloss.numerics.kernels import Array, claim, kernel, lookup, new_table, one_thread, with_room
from treegloss.numerics.snapshots import nest, unnest
from treegloss.parser import calibration
from treegloss.parser.grammar.counts import Grammar
from treegloss.parser.grammar.outline import Outline
from treegloss.parser.grammar.words import FEATURES
from treegloss.parser.inference import Mixing
from treegloss.parser.neural import training
from treegloss.parser.neural.examples import SOURCE, Batch, TrainingExample, batch
from treegloss.parser.neural.member import Member, Step
from treegloss.parser.neural.network import Sizes
from treegloss.parser.neural.rehearsal import Rehearsal
from treegloss.parser.neural.span_scores import NetworkScores, Temperatures
from treegloss.trees.tree import Tree

MEMBERS = 2
_FINE_TAGS = 300  # the commonest pairs of tag and morphology are outputs; the rest share output 0
_SPARE_ROWS = 4096
_NEW_LABEL_STEPS = 3
_FLAG = 3  # the input for a flag that is set, so that it starts as loud as an embedding


class TrainingTree(NamedTuple):
    tree: Tree
    outline: Outline
    encoding: Array  # a row for each token; its tiers and the encoder's vector, if the network reads those


class Ensemble:
    def __init__(self, grammar: Grammar, arrays: Mapping[str, Array]) -> None:
        self.grammar = grammar
        self.index, self.counts, self.scaling = arrays["index"], arrays["counts"], arrays["scaling"]
        self.trained = arrays["trained"]
        """How many tags, chains and functions there were in training."""
        self.mixing = Mixing(*arrays["mixing"].tolist())
        self.temperatures = Temperatures(*arrays["temperatures"].tolist())
        self.fine_tags = {(tag, morph): n for tag, morph, n in json.loads(arrays["fine_tags"].tobytes())}
        by_tag: dict[int, dict[str, int]] = {}
        for (tag, morph), output in self.fine_tags.items():
            by_tag.setdefault(tag, {})[morph] = output
        self.morphologies = {tag: (list(row), np.array([*row.values()])) for tag, row in by_tag.items()}
        parts = unnest(arrays)
        self.members = [Member(parts[name]) for name in sorted(parts) if name.startswith("member")]
        self.rehearsal = Rehearsal(parts.get("rehearsal"))
        self.outcomes = arrays.get("outcomes", np.zeros((0, 3)))
        self._waiting: list[int] = arrays["waiting"].tolist() if "waiting" in arrays else []
        """The key of the tree whose step has not been taken yet, if there is one."""
        self._prepared: list[Step] = []

    def arrays(self) -> dict[str, Array]:
        own = {"index": self.index, "counts": self.counts, "scaling": self.scaling}
        own |= {
            "trained": self.trained,
            "outcomes": self.outcomes,
            "waiting": np.array(self._waiting, np.int64),
            "mixing": np.array(self.mixing),
            "temperatures": np.array(self.temperatures),
        }
        members = {f"member{number}": member.arrays() for number, member in enumerate(self.members)}
        return (
            own
            | _fine_tag_array(list(self.fine_tags))
            | nest(members | {"rehearsal": self.rehearsal.arrays()})
        )

    @classmethod
    def train(
        cls,
        grammar: Grammar,
        trees: Mapping[int, TrainingTree],
        held_out: Collection[int],
        fit: Callable[["Ensemble"], None],
        progress: Callable[[float], None],
        effort: float = 1,
        flags: int = 0,
    ) -> "Ensemble":
        """Train without the held-out keys, let ``fit`` set the weights that need them, then learn them.

        The first ``flags`` columns of the dense inputs are 0 or 1, and the rest are standardised.
        """
        dense = np.concatenate([given.encoding for given in trees.values()])
        sample = dense[:: 1 + len(dense) // 20_000].astype(np.float32)
        fine = Counter(pair for given in trees.values() for pair in _tags_and_morphs(given))
        arrays = {"index": new_table(0), "counts": np.zeros(0, np.int64)}
        labels = grammar.labels
        arrays["trained"] = np.array([len(labels.tags), len(labels.chains), len(labels.functions)])
        arrays |= {"mixing": np.array(Mixing()), "temperatures": np.array(Temperatures())}
        arrays["scaling"] = np.stack([sample.mean(axis=0), 1 / (sample.std(axis=0) + 1e-3)])
        arrays["scaling"][:, :flags] = [[0], [_FLAG]]
        self = cls(grammar, arrays | _fine_tag_array([pair for pair, _ in fine.most_common(_FINE_TAGS)]))
        examples, source = {}, 0
        for key, given in trees.items():
            examples[key] = self._example(given)
            examples[key].tokens[:, SOURCE] += source
            source += len(given.encoding)
        random = np.random.default_rng(0)
        plan = training.plan(len(dense), dense.shape[1] > flags, flags > 0)
        sizes = self._sizes(plan.width)
        self.members = [Member.fresh(sizes, self.index[-1, 1], random) for _ in range(MEMBERS)]

        def step(member: Member, group: Batch, pace: float, random: np.random.Generator) -> None:
            inputs = self._scaled(dense[group.tokens[:, SOURCE]])
            member.train(group, inputs, self.counts, plan.vigour * pace, plan.vigour, random)

        work = int(effort * plan.work)
        first = [example for key, example in examples.items() if key not in held_out]
        training.train(
            self.members, first, work * 5 // 6, 1, grammar.ranks, step, lambda done: progress(0.8 * done)
        )
        fit(self)
        then = first + 2 * [examples[key] for key in held_out]
        training.train(
            self.members, then, work // 6, 0.5, grammar.ranks, step, lambda done: progress(0.84 + done / 6.25)
        )
        for member in self.members:
            member.grow(self._sizes(), len(self.counts))
        keys = list(trees)
        for number in np.sort(random.permutation(len(keys))[: Rehearsal.SIZE]).tolist():
            self.rehearsal.add(keys[number], examples[keys[number]], trees[keys[number]].encoding, random)
        return self

    def _sizes(self, width: int = 0) -> Sizes:
        """The sizes for today's labels. Once there are members, the width is theirs."""
        labels = self.grammar.labels
        outputs = len(labels.tags), len(self.fine_tags) + 1, len(labels.chains), len(labels.functions)
        symbols = 4 * max(len(labels.tags), len(labels.categories)) + 64
        layers = 1 + int(self.counts.sum() > training.DEEP * FEATURES)
        width = width or self.members[0].embeddings.shape[1]
        return Sizes(self.scaling.shape[1], *outputs, symbols, layers, width)

    def _scaled(self, encoding: Array) -> Array:
        return (encoding.astype(np.float32) - self.scaling[0]) * self.scaling[1]

    def _example(self, given: TrainingTree) -> TrainingExample:
        """The tree as arrays. This also enters and counts its features."""
        shape = given.outline
        self.index = with_room(self.index, shape.words.size)
        rows = _rows(self.index, shape.words, True)
        if self.index[-1, 1] > len(self.counts):
            self.counts = np.pad(self.counts, (0, shape.words.size + _SPARE_ROWS))
        np.add.at(self.counts, rows, 1)
        fine = [self.fine_tags.get(pair, 0) for pair in _tags_and_morphs(given)]
        is_word = np.zeros(len(rows), np.int64)
        is_word[shape.content] = 1
        tokens = np.column_stack([rows, shape.tags, fine, is_word, np.arange(len(rows))])
        return TrainingExample(
            tokens, np.column_stack([shape.labels, shape.parents, shape.functions, shape.chains])
        )

    def learn(self, key: int, given: TrainingTree) -> None:
        """Take the step for the tree before this one, whose own step waits so that it can be prepared.

        A tree with a label that is new since training gets several steps, and at once.
        """
        self._take_step()
        example, shape = self._example(given), given.outline
        self.rehearsal.add(key, example, given.encoding, np.random.default_rng(abs(key)))
        for member in self.members:
            member.grow(self._sizes(), len(self.counts))
        self._waiting = [key]
        if ([shape.tags.max(), shape.chains.max(), shape.functions.max()] >= self.trained).any():
            for turn in range(_NEW_LABEL_STEPS):
                self._waiting = [key]
                self._take_step(turn)

    def prepare(self, turn: int = 0) -> None:
        """Work out the step on the waiting tree, with a few earlier ones so that they are not forgotten."""
        if self._waiting and not self._prepared:
            random, steps = np.random.default_rng((abs(self._waiting[0]), turn)), []
            for member in self.members:
                examples, dense = self.rehearsal.with_others(self._waiting[0], random)
                group = batch(examples, self.grammar.ranks)
                inputs = self._scaled(dense[group.tokens[:, SOURCE]])
                with one_thread():
                    steps.append(member.step(group, inputs, self.counts, random))
            self._prepared = steps

    def _take_step(self, turn: int = 0) -> None:
        self.prepare(turn)
        for member, step in zip(self.members, self._prepared, strict=False):
            member.adapt(step)
        self._waiting, self._prepared = [], []

    def forget(self, key: int) -> None:
        """Rehearse a tree no more. The step that was prepared may have rehearsed it."""
        self.rehearsal.remove(key)
        self._waiting, self._prepared = [other for other in self._waiting if other != key], []

    def calibrate(self, outcomes: Array) -> None:
        """Fit the calibration again, with the outcomes of one more suggestion."""
        self.outcomes = np.concatenate([self.outcomes, outcomes])[-calibration.REMEMBERED :]
        self.mixing = Mixing(*self.mixing[:-3], *calibration.fit(self.outcomes))

    def score(self, words: Array, content: Array, encoding: Array) -> NetworkScores:
        rows = _rows(self.index, words, False)
        return NetworkScores(
            self.members, rows, self._scaled(encoding), content, self.morphologies, self.temperatures
        )


def _tags_and_morphs(given: TrainingTree) -> list[tuple[int, str]]:
    return [(tag, t.morph) for tag, t in zip(given.outline.tags.tolist(), given.tree.tokens, strict=True)]


def _fine_tag_array(pairs: list[tuple[int, str]]) -> dict[str, Array]:
    text = json.dumps([(*pair, output) for output, pair in enumerate(pairs, 1)])
    return {"fine_tags": np.frombuffer(text.encode(), np.uint8)}


@kernel
def _rows(index: Array, words: Array, grow: bool) -> Array:
    """The embedding of each feature of each word, or -1."""
    rows = np.empty_like(words)
    for i in range(len(words)):
        for column in range(FEATURES):
            if grow and not lookup(index, words[i, column]):
                entry = claim(index, words[i, column])
                index[entry, 1] = index[-1, 1]
            rows[i, column] = lookup(index, words[i, column]) - 1
    return rows

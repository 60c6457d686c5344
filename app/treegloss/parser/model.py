"""The parser: suggest under constraints, learn, forget."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np

from treegloss.errors import UserError
from treegloss.numerics.kernels import Array
from treegloss.numerics.snapshots import nest, unnest
from treegloss.parser import explain, fitting, holdout
from treegloss.parser.assembly import Assembler, Labellers
from treegloss.parser.chart.coarse import Coarse
from treegloss.parser.chart.locks import widened
from treegloss.parser.chart.options import Pruning, SpanScores, choose
from treegloss.parser.completion.functions import FunctionTagger, contexts_of
from treegloss.parser.completion.inflection import Inflector
from treegloss.parser.completion.linking import Linker
from treegloss.parser.completion.punctuation import Punctuation
from treegloss.parser.given.projector import Projector
from treegloss.parser.given.span_scores import EQUAL, ArcScores, by_arcs
from treegloss.parser.given.tiers import ARCS, COLUMNS, Given, given_tiers, tagged_tiers, vectors
from treegloss.parser.grammar.archive import Archive
from treegloss.parser.grammar.counts import Grammar
from treegloss.parser.grammar.heads import induce_rules
from treegloss.parser.grammar.labels import Labels
from treegloss.parser.grammar.outline import Outline, outline
from treegloss.parser.grammar.words import WORD
from treegloss.parser.inference import Inference, Mixing
from treegloss.parser.neural.ensemble import Ensemble, TrainingTree
from treegloss.parser.neural.span_scores import PRUNING
from treegloss.parser.ratings import Ratings
from treegloss.parser.result import Parse
from treegloss.parser.sentence import MAX_TOKENS, Sentence
from treegloss.progress import Progress, quietly
from treegloss.trees.constraints import NO_CONSTRAINTS, Constraints
from treegloss.trees.heads import HeadRule, HeadRules
from treegloss.trees.tree import Tree

PLAIN = Pruning(spans=4, discontinuous=0.7, floor=-9, labels=3, spread=7, bonus=1, beam=7, lead=0)
WIDE = Pruning(spans=6, discontinuous=1, floor=-11, labels=5, spread=10, beam=12, posterior=1e-10)
FLAT = Pruning(labels=1, beam=0, lead=0, edges=100)
BUILT_IN, ENCODER = "built-in", "encoder"
WITH_TIERS = "-with-tiers"
"""Added to the name of a network, for its twin that also reads the given tiers."""

BY_ARCS = Pruning(spans=4, discontinuous=1, floor=-4.5, labels=6, lead=2, posterior=1e-8)
MIN_TREES = 20
"""The fewest trees on which a network is trained."""

_CACHED_SCORES = 64  # sentences whose network scores are kept, so that re-prediction runs the chart alone
_CACHED_PROJECTORS = 4  # of 10 MB each, for as many people who work blind at once
_CALIBRATING = 60  # tokens, past which a tree takes too long to parse before it is learned
_SAMPLE = 5000  # trees are enough to show the conventions of a treebank


class Parser:
    """A parser that learns tree by tree. It is not safe to share between threads without a lock."""

    def __init__(self, state: Mapping[str, Any], arrays: Mapping[str, Mapping[str, Array]]) -> None:
        """Set up a parser from its stored parts, for ``train`` and ``from_arrays``."""
        self.labels = Labels.from_json(state["labels"]) if "labels" in state else Labels()
        self.punctuation = Punctuation.from_json(state["punctuation"])
        rules = state["head_rules"]
        head_rules = {name: [HeadRule(frozenset(a), b) for a, b in rules[name]] for name in rules}
        self.grammar = Grammar(self.labels, head_rules, arrays.get("grammar"))
        self.archive = Archive(arrays.get("archive"))
        self.functions = FunctionTagger(arrays["functions"])
        self.coarse = Coarse(state.get("coarse"))
        self.linker = Linker(state.get("links"), arrays.get("links", {}))
        self.inflector = Inflector(state.get("inflector", {}), arrays.get("inflector", {}))
        self.mixing = Mixing(*state.get("mixing", ()))
        self._networks = {
            name: Ensemble(self.grammar, arrays[name])
            for name in arrays
            if name.startswith((BUILT_IN, ENCODER))
        }
        self._kinds = [frozenset(kinds) for kinds in state.get("kinds", ())]
        """The combinations of given tiers that the networks have learned, the richest first."""
        self.projector = Projector(arrays.get("projector"))
        self._span_scores: dict[tuple, SpanScores] = {}
        self._projectors: dict[tuple, Projector] = {}
        self._guests: Sequence[Tree] = ()
        self._trained, self._changes = state.get("sizes", (0, 0))
        self._forgotten: int | None = state.get("forgotten")
        """The checksum of the words that were forgotten last. A correction brings them back."""

    @classmethod
    def train(
        cls, trees: Mapping[int, Tree], head_rules: HeadRules | None = None, progress: Progress = quietly
    ) -> "Parser":
        """The plain parser. Head rules and the punctuation convention are fixed here; keys name trees."""
        seed = list(trees.values())
        sample = seed[:: 1 + len(seed) // (_SAMPLE + 1)]
        punctuation = Punctuation.fit(sample)
        rules = induce_rules(sample, punctuation.tags) | (head_rules or {})
        functions = FunctionTagger.sized_for(sum(len(tree.tokens) for tree in seed))
        state = {"punctuation": punctuation.to_json(), "head_rules": rules, "sizes": (len(seed), 0)}
        self = cls(state, {"functions": functions.arrays()})
        outlines = [self.outline(tree) for tree in seed]
        for done, (key, tree, shape) in enumerate(zip(trees, seed, outlines, strict=True)):
            if done % 200 == 0:
                progress("Counting rules", done / len(seed))
            binarised = self.count_rules(shape, 1)
            self.archive.add(key, tree, self.grammar.fragments.store(binarised), len(binarised))
        self.inflector = Inflector.train(seed)
        self.linker = Linker.train(seed)
        self.grammar.fragments.count_all(lambda done: progress("Finding fragments", done))
        progress("Learning functions", 0)
        self.learn_functions(outlines)
        self.projector.learn(zip(seed, outlines, strict=True), self.grammar)
        progress("Fitting weights", 0)
        self.mixing = holdout.fit_plain(self, holdout.sample(trees, most=60, longest=30))
        return self

    def train_guide(
        self, progress: Progress = quietly, encodings: Mapping[int, Array] | None = None, effort: float = 1
    ) -> None:
        """Add the built-in network or, given the trees' encodings, the encoder's. This is the slow part.

        Where enough trees have given tiers, it gets a twin that reads them.
        ``effort`` is the share of the usual training that it gets.
        """
        name, trees = BUILT_IN if encodings is None else ENCODER, {}
        for key in self.archive:
            tree = self.archive[key]
            if len(tree.tokens) <= MAX_TOKENS and (encodings is None or key in encodings):
                encoding = _no_encoding(tree.words) if encodings is None else encodings[key]
                trees[key] = TrainingTree(tree, self.outline(tree), encoding)
        if len(trees) < MIN_TREES or not len(self.labels.chains):
            return

        def train(name: str, stage: str, testable: Iterable[int], flags: int = 0) -> None:
            held_out = holdout.sample({key: trees[key].tree for key in testable}, most=250, longest=60)
            fit = partial(holdout.fit_network, self, {key: trees[key] for key in held_out}, flags > 0)
            tell = partial(progress, stage)
            self._networks[name] = Ensemble.train(self.grammar, trees, held_out, fit, tell, effort, flags)
            self._span_scores.clear()

        train(name, f"Training the {name} network", trees)
        tiers = {key: given for key in trees if (given := tagged_tiers(trees[key].tree))}
        counts = Counter(given.kinds for given in tiers.values())
        usual = (kinds for kinds, count in counts.items() if count >= max(MIN_TREES, len(trees) / 10))
        self._kinds = self._kinds or sorted(usual, key=lambda kinds: (-len(kinds), sorted(kinds)))
        flags = {key: found for key in tiers if (found := self._flags(tiers[key])) is not None}
        if len(flags) >= MIN_TREES:
            for key, one in trees.items():
                own = flags[key] if key in flags else np.zeros((len(one.encoding), COLUMNS), np.float16)
                trees[key] = one._replace(encoding=np.hstack([own, one.encoding]))
            train(name + WITH_TIERS, f"Training the {name} network on the given tiers", flags, COLUMNS)

    def outline(self, tree: Tree) -> Outline:
        return outline(tree, self.labels, self.punctuation.content(tree))

    def count_rules(self, shape: Outline, change: int) -> Array:
        """Count a tree's rules, and return it binarised, or empty if it is too long for fragments."""
        self.coarse.count(shape, change)
        rules = self.grammar.count(shape, change)
        return rules if len(shape.tags) <= MAX_TOKENS else rules[:0]

    def learn_functions(
        self, outlines: Sequence[Outline], seed: int = 0, tagger: FunctionTagger | None = None
    ) -> None:
        examples = [contexts_of(shape, shape.functions, self.grammar.ranks) for shape in outlines]
        passes = 2 if len(outlines) == 1 or len(outlines) > 20_000 else 5
        (tagger or self.functions).learn(examples, len(self.labels.functions), passes, seed)

    def learn(self, key: int, tree: Tree, encoding: Array | None = None) -> None:
        """Add a tree, in place of any with the same key. The key seeds what is random."""
        self._calibrate(tree.check(), encoding)
        shape = self.outline(tree)
        self.forget(key)
        rules = self.count_rules(shape, 1)
        with ThreadPoolExecutor(1) as pool:
            row = pool.submit(self.grammar.fragments.add, rules)  # its kernel leaves the interpreter to us
            self.linker.learn(tree, abs(key))
            self.inflector.practise(tree)
            self.inflector.learn(tree)
            self.learn_functions([shape], abs(key))
            self.projector.learn([(tree, shape)], self.grammar, abs(key))
            for name, inputs in self._networks_for(tree.words, encoding, tagged_tiers(tree)):
                self._networks[name].learn(key, TrainingTree(tree, shape, inputs))
                self._span_scores.clear()
        self.archive.add(key, tree, row.result(), len(rules))
        self._changes += 1

    def _calibrate(self, tree: Tree, encoding: Array | None) -> None:
        """Tell the network that serves these words how right its suggestion is, unless it has seen them."""
        if self.archive.latest(tree.words) or _checksum(tree.words) == self._forgotten:
            return
        given = tagged_tiers(tree)
        networks = self._networks_for(tree.words, encoding, given)
        if networks and 0 < len(tree.tokens) <= _CALIBRATING:
            network = self._networks[networks[0][0]]
            assembler = self.parse(tree.words, encoding=encoding, given=given).assembler
            if assembler.inference.mixing is network.mixing:  # and not that of the projector
                network.calibrate(fitting.outcomes(assembler, tree))

    def prepare(self) -> None:
        """Do ahead of time most of the work of the next ``learn``. No suggestion depends on it."""
        self.grammar.fragments.reserve(3 * MAX_TOKENS)
        for network in self._networks.values():
            network.prepare()

    def forget(self, key: int) -> None:
        """Take back a tree's counts, if it is known. Its trace in trained weights goes at the next refit."""
        if key in self:
            tree = self.archive[key]
            self.count_rules(self.outline(tree), -1)
            entry = self.archive.remove(key)
            self.grammar.fragments.remove(entry.row, entry.rules)
            self.linker.forget(tree)
            self.inflector.forget(tree)
            for network in self._networks.values():
                network.forget(key)
            self._forgotten = _checksum(tree.words)
            self._changes += 1

    @contextmanager
    def counting(self, trees: Sequence[Tree]) -> Iterator[None]:
        """Parse, for a while, with the words and rules of these trees counted too. No trace of them stays.

        Fragments and trained weights are left alone: they take too long, or cannot be taken back. Only a
        projector that has learned fewer trees than these gives way to a copy that learns them.
        """
        with ExitStack() as undo:
            replaced = {name: getattr(self, name) for name in ("labels", "coarse", "projector", "_guests")}
            undo.callback(vars(self).update, replaced)
            undo.callback(self.grammar.relabel, self.labels)
            self.labels, self._guests = self.labels.copy(), trees
            self.grammar.relabel(self.labels)
            if not self._networks:
                self.coarse = self.coarse.copy()
            outlined = [(tree, self.outline(tree)) for tree in trees]
            for tree, shape in outlined:
                self.grammar.count(shape, 1)
                undo.callback(self.grammar.count, shape, -1)
                for part in (self.linker.empty_elements, self.inflector):
                    part.learn(tree)
                    undo.callback(part.forget, tree)
                if not self._networks:
                    self.coarse.count(shape, 1)
            if self.projector.trees < len(trees):
                self.projector = self._taught(outlined)
            yield

    def _taught(self, outlined: Sequence[tuple[Tree, Outline]]) -> Projector:
        """A copy of the projector that has learned these trees too."""
        key = self._changes, *(tree for tree, _ in outlined)
        if not (projector := self._projectors.pop(key, None)):
            projector = self.projector.copy()
            projector.learn(outlined, self.grammar)
        self._projectors = dict([*self._projectors.items(), (key, projector)][-_CACHED_PROJECTORS:])
        return projector

    def __contains__(self, key: int) -> bool:
        return key in self.archive.entries

    def __len__(self) -> int:
        return len(self.archive.entries)

    @property
    def networks(self) -> tuple[str, ...]:
        return tuple(sorted(self._networks))

    @property
    def wants_refit(self) -> bool:
        """True once a fifth of the trees have come or gone since training."""
        return 5 * self._changes > self._trained

    def _kinds_read(self, given: Given | None) -> frozenset[str]:
        """The richest combination of these tiers that the twins have learned, if any."""
        return next((kinds for kinds in self._kinds if given and kinds <= given.kinds), frozenset())

    def _flags(self, given: Given | None) -> Array | None:
        """The given tiers as a twin reads them."""
        return vectors(given, kinds) if (kinds := self._kinds_read(given)) else None

    def _networks_for(
        self, words: Sequence[str], encoding: Array | None, given: Given | None
    ) -> list[tuple[str, Array]]:
        """The networks that can read these words, the best first, each with its dense inputs."""
        if len(words) > MAX_TOKENS:
            return []
        offers = [
            (name, inputs)
            for name, inputs in ((ENCODER, encoding), (BUILT_IN, _no_encoding(words)))
            if name in self._networks
            and inputs is not None
            and inputs.shape == (len(words), self._networks[name].scaling.shape[1])
        ]
        if (flags := self._flags(given)) is None:
            return offers
        twins = ((name + WITH_TIERS, np.hstack([flags, inputs])) for name, inputs in offers)
        return [twin for twin in twins if twin[0] in self._networks] + offers

    def parse(
        self,
        words: Sequence[str],
        constraints: Constraints = NO_CONSTRAINTS,
        encoding: Array | None = None,
        wide: bool = False,
        given: Given | None = None,
    ) -> Parse:
        """Parse a sentence. Raises ``Conflict`` if no tree can meet the constraints.

        ``wide`` prunes far less, and so finds alternatives where the network is sure of one tree.
        ``given`` is what ``given_tiers`` finds in the sentence.
        """
        if not words:
            raise UserError("There is nothing to parse: the sentence has no tokens.")
        constraints.check(words)
        if given and len(given.words) != len(words):
            raise ValueError("The given tiers are those of another sentence.")
        given = given and given.tagged((lock.position, lock) for lock in constraints.tokens)
        sentence = self._sentence(words, constraints, encoding, given)
        span_scores, mixing, pruning = self._score(sentence, encoding)
        if wide and pruning is not FLAT:
            pruning = WIDE._replace(lead=pruning.lead)
        assembler = self.analyse(sentence, span_scores, mixing, pruning)
        guests = (tree for tree in reversed(self._guests) if tuple(tree.words) == tuple(words))
        accepted = next((Tree(*tree[:4]) for tree in guests), None) or self.archive.latest(words)
        return Parse(assembler, self.linker, accepted if accepted and constraints.hold_in(accepted) else None)

    def _sentence(
        self, words: Sequence[str], constraints: Constraints, encoding: Array | None, given: Given | None
    ) -> Sentence:
        """The sentence for the chart. A locked tag that no rule knows gets the likeliest as its stand-in."""
        known = self.labels.tags.numbers
        foreign = {t.position: t.pos for t in constraints.tokens if known and t.pos and t.pos not in known}

        def tagged(tags: Mapping[int, str | None]) -> Constraints:
            locks = (lock._replace(pos=tags.get(lock.position, lock.pos)) for lock in constraints.tokens)
            return replace(constraints, tokens=tuple(locks))

        if foreign:
            tokens = self.parse(words, tagged(dict.fromkeys(foreign)), encoding, given=given).tree.tokens
            constraints = tagged({position: tokens[position].pos for position in foreign})
        sentence = Sentence(words, constraints, self.grammar, self.punctuation, given)
        sentence.foreign_tags = foreign
        return sentence

    def held_out(self, encodings: Mapping[int, Array | None]) -> list[Ratings]:
        """Ratings of the trees with these keys, without their counts. The network has seen them, though."""
        ratings = []
        with holdout.without(self, encodings):
            for key, encoding in encodings.items():
                tree = self.archive[key]
                parse = self.parse(tree.words, encoding=encoding, given=given_tiers(tree))
                ratings.append(Parse(parse.assembler, self.linker, None).ratings(tree))
        return ratings

    def _score(self, sentence: Sentence, encoding: Array | None) -> tuple[SpanScores, Mixing, Pruning]:
        networks = self._networks_for(sentence.forms, encoding, sentence.given)
        span_scores, mixing, pruning = self._score_words(sentence, networks)
        if not sentence.given or ARCS not in sentence.given.kinds or pruning is FLAT:
            return span_scores, mixing, pruning
        has_twin = bool(networks) and networks[0][0].endswith(WITH_TIERS)
        reads_arcs = has_twin and ARCS in self._kinds_read(sentence.given)
        trees = None if reads_arcs else len(self) + len(self._guests)
        if trees is not None and (not networks or self.projector.share(trees) > EQUAL):
            mixing, pruning = by_arcs(trees), BY_ARCS
        return ArcScores(span_scores, self.projector, sentence, self.labels, trees), mixing, pruning

    def _score_words(
        self, sentence: Sentence, networks: Sequence[tuple[str, Array]]
    ) -> tuple[SpanScores, Mixing, Pruning]:
        for name, inputs in networks:
            network = self._networks[name]
            key = network, tuple(sentence.forms), sentence.content.tobytes(), hash(inputs.tobytes())
            if key not in self._span_scores:
                if len(self._span_scores) >= _CACHED_SCORES:
                    del self._span_scores[next(iter(self._span_scores))]
                self._span_scores[key] = network.score(sentence.words, sentence.content, inputs)
            return self._span_scores[key], network.mixing, Pruning() if sentence.constraints else PRUNING
        tags = sentence.tag_scores[sentence.content]
        if len(sentence.forms) > MAX_TOKENS:
            return SpanScores(tags), self.mixing, FLAT
        return self.coarse.score(sentence.lexical[sentence.content], tags, sentence.locks), self.mixing, PLAIN

    def analyse(
        self, sentence: Sentence, span_scores: SpanScores, mixing: Mixing, pruning: Pruning
    ) -> Assembler:
        options = choose(span_scores, sentence.locks, pruning)
        words = sentence.words[sentence.content, WORD]
        lexical = widened(sentence.lexical[sentence.content], len(sentence.labels.tags))
        inference = Inference(
            self.grammar, options, words, lexical, sentence.labels.chain_table(), mixing, pruning
        )
        return Assembler(
            sentence, span_scores, inference, Labellers(self.functions, self.inflector, self.grammar.ranks)
        )

    def fragments(self, tree: Tree) -> list[explain.Fragment]:
        """The fragments of the most probable derivation of a tree, from the top down."""
        spans = tree.spans()
        sentence = Sentence(tree.words, Constraints.fixing(tree), self.grammar, self.punctuation)
        assembler = self.analyse(sentence, SpanScores(sentence.tag_scores[sentence.content]), Mixing(), FLAT)
        return explain.fragments(assembler, [node.id for node in tree.top_down() if spans[node.id]])

    def arrays(self) -> dict[str, Array]:
        """A snapshot. The arrays are the parser's own: store them before it learns again."""
        rules = self.grammar.head_rules
        state = {
            "labels": self.labels.to_json(),
            "punctuation": self.punctuation.to_json(),
            "head_rules": {name: [(sorted(a), b) for a, b in rules[name]] for name in rules},
            "coarse": self.coarse.to_json(),
            "links": self.linker.to_json(),
            "inflector": self.inflector.to_json(),
            "mixing": self.mixing,
            "kinds": [sorted(kinds) for kinds in self._kinds],
            "sizes": (self._trained, self._changes),
            "forgotten": self._forgotten,
        }
        parts = {"grammar": self.grammar, "archive": self.archive, "functions": self.functions}
        parts |= {
            "projector": self.projector,
            "links": self.linker,
            "inflector": self.inflector,
        } | self._networks
        arrays = nest({name: part.arrays() for name, part in parts.items()})  # type: ignore[attr-defined]
        return arrays | {"state": np.frombuffer(json.dumps(state).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Parser":
        """The parser of a snapshot, whose arrays it writes to in place. A copy-on-write map will do."""
        return cls(json.loads(arrays["state"].tobytes()), unnest(arrays))


def _no_encoding(words: Sequence[str]) -> Array:
    return np.zeros((len(words), 0), np.float16)


def _checksum(words: Sequence[str]) -> int:
    return crc32(json.dumps(list(words)).encode())

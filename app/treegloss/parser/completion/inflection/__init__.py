"""Lemmas and morphology. A lexicon of counts offers candidates, and log-linear models rank them."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from treegloss.numerics.kernels import Array
from treegloss.numerics.ranker import Example
from treegloss.numerics.snapshots import nest, unnest
from treegloss.numerics.tallies import likeliest
from treegloss.parser.completion.inflection.lemmas import Lemmatiser
from treegloss.parser.completion.inflection.lexicon import Lexicon
from treegloss.parser.completion.inflection.morphology import Advice, Morphologist, no_advice
from treegloss.trees.constraints import TokenLock
from treegloss.trees.tree import Token, Tree

_MORPHOLOGY = "morphology"
_TRAINING_TOKENS = 40_000  # are enough for the weights; all trees are counted
_PASSES, _RATE = 6, 0.1
_MEMORY = 50_000


def _has_values(tree: Tree) -> bool:
    return any(token.lemma or token.morph for token in tree.tokens)


class Inflector:
    """``learn`` and ``forget`` change only counts, and undo each other. ``practise`` trains the weights."""

    def __init__(self, data: Mapping[str, Any] = {}, arrays: Mapping[str, Array] = {}) -> None:
        weights = unnest(arrays)
        self._lexicon = Lexicon(data)
        self._lemmas = Lemmatiser(self._lexicon, data.get("particles", ()), weights)
        self._morphs = Morphologist(self._lexicon, data.get("morphs", {}), weights.get(_MORPHOLOGY))
        self._rankers = self._lemmas.rankers | {_MORPHOLOGY: self._morphs.ranker}
        self._functions: int = data.get("functions", 0)

    def to_json(self) -> dict[str, Any]:
        """The counts."""
        counts = {"particles": self._lemmas.particles.triples(), "morphs": self._morphs.counts.to_json()}
        return self._lexicon.to_json() | counts | {"functions": self._functions}

    def arrays(self) -> dict[str, Array]:
        """The weights."""
        return nest({name: ranker.arrays() for name, ranker in self._rankers.items()})

    @classmethod
    def train(cls, trees: Sequence[Tree]) -> "Inflector":
        """Count all trees, and train on some, each as if it had not been counted."""
        self, trees = cls(), list(filter(_has_values, trees))
        for tree in trees:
            self.learn(tree)
        examples: list[tuple[str, Example]] = []
        for tree in trees[:: 1 + sum(len(tree.tokens) for tree in trees) // _TRAINING_TOKENS]:
            self.forget(tree)
            examples += self._examples(tree)
            self.learn(tree)
        self._fit(examples, _PASSES)
        return self

    def practise(self, tree: Tree) -> None:
        """Train the weights on a tree that is about to be learned."""
        if _has_values(tree):
            self._fit(list(self._examples(tree)), 1)

    def _examples(self, tree: Tree) -> Iterator[tuple[str, Example]]:
        yield from self._lemmas.examples(tree)
        yield from ((_MORPHOLOGY, example) for example in self._morphs.examples(tree))

    def _fit(self, examples: Sequence[tuple[str, Example]], passes: int) -> None:
        self._lexicon.memory.clear()
        for name, ranker in self._rankers.items():
            ranker.learn([example for task, example in examples if task == name], passes, _RATE)

    def learn(self, tree: Tree) -> None:
        self._count(tree, 1)

    def forget(self, tree: Tree) -> None:
        self._count(tree, -1)

    def _count(self, tree: Tree, change: int) -> None:
        if _has_values(tree):
            for token, lemma in zip(tree.tokens, self._lemmas.count(tree, change), strict=True):
                self._lexicon.count(token.pos, token.form, lemma, token.morph, change)
                self._morphs.counts.add(token.pos, token.morph, change)
                self._functions += change * bool(token.function)

    def morphologies(self) -> Mapping[str, Mapping[str, int]]:
        """The counts of morphologies, by POS."""
        return dict(self._morphs.counts.rows)

    def has_functions(self) -> bool:
        """Whether any word with a lemma or morphology has had a function."""
        return self._functions > 0

    def morphology(self, form: str, pos: str) -> str:
        """The likeliest morphology of a word by itself."""
        return self._morphs.options(form, pos).morphs[0]

    def _morph_shares(
        self,
        tree: Tree,
        lemmas: Mapping[int, str],
        morphs: Mapping[int, str],
        advice: Advice,
        skipped: Container[int] = (),
    ) -> dict[int, dict[str, float]]:
        """The probabilities of each token's morphologies, in the light of the values that are given."""
        if len(self._lexicon.memory) > _MEMORY:
            self._lexicon.memory.clear()
        found = self._morphs.morphs(tree, morphs, advice, skipped)
        for n, lemma in lemmas.items():
            if lemma and n not in morphs and len(shares := found[n]) > 1:
                fits = self._lemmas.likelihoods(tree.tokens[n]._replace(lemma=lemma), list(shares))
                weights = {morph: shares[morph] * fit for morph, fit in zip(shares, fits, strict=True)}
                scale = sum(shares.values()) / sum(weights.values())
                found[n] = {morph: scale * weight for morph, weight in weights.items()}
        return found

    def complete(self, tree: Tree, locks: Sequence[TokenLock] = (), advice: Advice = no_advice) -> Tree:
        """Fill the lemmas and morphology that are neither there nor locked."""
        if not (self._lexicon.words or locks):
            return tree
        lemmas, morphs = _locked(locks)
        lemmas = {n: token.lemma for n, token in enumerate(tree.tokens) if token.lemma} | lemmas
        morphs = {n: token.morph for n, token in enumerate(tree.tokens) if token.morph} | morphs
        undisputed = self._morphs.undisputed(tree, advice)
        morphs = {n: morph for n, morph in undisputed.items() if n not in lemmas} | morphs
        found = self._morph_shares(tree, lemmas, morphs, advice, skipped=morphs)
        morphs |= {n: likeliest(shares) for n, shares in found.items()}
        tokens = [
            Token(form, pos, function, parent, lemma, morphs[n], coindex, extra)
            for n, (form, pos, function, parent, lemma, _, coindex, extra) in enumerate(tree.tokens)
        ]
        guesses = map(likeliest, self._lemmas.lemmas(Tree(tuple(tokens), tree.nodes)))
        tokens = [
            Token(form, pos, function, parent, lemmas.get(n, guess), morph, coindex, extra)
            for n, ((form, pos, function, parent, _, morph, coindex, extra), guess) in enumerate(
                zip(tokens, guesses, strict=True)
            )
        ]
        return tree._replace(tokens=tuple(tokens))

    def chances(
        self, tree: Tree, locks: Sequence[TokenLock] = (), advice: Advice = no_advice
    ) -> list[tuple[float | None, float | None]]:
        """For each token, the probabilities of its lemma and of its morphology, if its POS is right.

        Where there is nothing to choose, there is no probability.
        """
        if not self._lexicon.words:
            return [(None, None)] * len(tree.tokens)
        morphs = self._morph_shares(tree, *_locked(locks), advice)
        return [
            (
                lemmas.get(token.lemma, 0.0) if token.lemma else None,
                morphs[n].get(token.morph, 0.0) if token.morph or len(morphs[n]) > 1 else None,
            )
            for n, (token, lemmas) in enumerate(zip(tree.tokens, self._lemmas.lemmas(tree), strict=True))
        ]


def _locked(locks: Sequence[TokenLock]) -> tuple[dict[int, str], dict[int, str]]:
    """The lemmas and the morphologies that are locked, by position."""
    return (
        {lock.position: lock.lemma for lock in locks if lock.lemma is not None},
        {lock.position: lock.morph for lock in locks if lock.morph is not None},
    )

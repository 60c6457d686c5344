"""Morphology: a word's own, its analogues' and the usual ones of its POS, ranked by its place in the tree."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from treegloss.numerics.kernels import Array
from treegloss.numerics.ranker import Example, Question, Ranker, Templates
from treegloss.numerics.tallies import Tally, likeliest
from treegloss.parser.completion.inflection.lexicon import Lexicon
from treegloss.trees.tree import Token, Tree

Advice = Callable[[int, str], Mapping[str, float]]
"""For a position and a POS, a network's score for each morphology that it knows."""

COMMON = 6
"""The occurrences from which a word is taken to have shown all of its morphologies."""
_OPTIONS = 8
_ANALOGY, _USUAL = 0.25, 0.05  # how many occurrences a word's analogues count for, and the rest of its POS
_LEAST = 0.002  # the share of all that which makes an option
_SURE = 0.995  # the probability of a morphology that has no rival
OWN_WEIGHT, NETWORK_WEIGHT = 0.75, 0.27

_TEMPLATES = Templates(
    "pos word end1 end2 end3 shape place above sisters left right left_pos right_pos"
    " first_word first_morph last_morph left_morph right_morph aunt_word aunt_morph",
    "morph seen votes",
    "seen votes seen+pos votes+pos votes+shape pos",
    "morph * word pos+place place+above place+sisters place+word pos+end2 pos+end3",
    "morph * left right left_pos+right_pos",
    "part * pos pos+end1 pos+end2 pos+shape place place+above left left_pos right_pos",
    "part * first_word first_morph last_morph left_morph right_morph aunt_word aunt_morph",
)
_NOBODY = Token("")


class Options(NamedTuple):
    """What can be said of a word's morphologies without its sentence. The likeliest is the first."""

    morphs: list[str]
    lines: list[str]
    priors: list[float]


@lru_cache(maxsize=1 << 12)
def _line(morph: str, size: int, count: int, shared: int | None) -> str:
    """The fields of an option: how often the word has had it, or with how many letters an analogue has."""
    parts = "\t".join(re.split(r"[.|,;:\s-]+", morph))
    return f"{morph}\t{size}{min(count, 9).bit_length()}\t{not size}{shared}\t{parts}"


def no_advice(position: int, pos: str) -> Mapping[str, float]:
    return {}


class Morphologist:
    def __init__(
        self, lexicon: Lexicon, counts: Mapping[str, Mapping[str, int]], arrays: Mapping[str, Array] | None
    ) -> None:
        self._lexicon = lexicon
        self.counts: Tally[str, str] = Tally(counts)  # by POS
        self.ranker = Ranker(_TEMPLATES, arrays, 18)

    def options(self, form: str, pos: str) -> Options:
        key, memory = ("morphs", form, pos), self._lexicon.memory
        if key not in memory:
            memory[key] = self._options(form, pos)
        return memory[key]

    def _options(self, form: str, pos: str) -> Options:
        overall, lexicon = self.counts[pos], self._lexicon
        if len(overall) < 2:
            return Options([next(iter(overall), "")], [], [])
        seen: dict[str, int] = {}
        for entry, count in lexicon.entries(form, pos).items():
            seen[entry.morph] = seen.get(entry.morph, 0) + count
        occurrences = sum(seen.values())
        if occurrences >= COMMON and len(seen) == 1:
            return Options(list(seen), [], [])
        scores: dict[str, float] = dict(seen)
        longest: dict[str, int] = {}
        if occurrences < COMMON:
            analogues = lexicon.analogues(form, pos)
            votes = sum([weight for weight, _, _ in analogues])
            for weight, shared, (_, morph, _) in analogues:
                scores[morph] = scores.get(morph, 0) + _ANALOGY * weight / votes
                longest.setdefault(morph, shared)
            for morph, share in lexicon.commonest(overall, _OPTIONS, "usual morphs", pos):
                scores[morph] = scores.get(morph, 0) + _USUAL * share
        total, size = occurrences + _ANALOGY + _USUAL, min(occurrences.bit_length(), 4)
        best = sorted([(-score, morph) for morph, score in scores.items() if score > _LEAST * total])
        best = best[:_OPTIONS] or [(-total, max(sorted(scores), key=scores.__getitem__))]
        morphs = [morph for _, morph in best]
        lines = [_line(morph, size, seen.get(morph, 0), longest.get(morph)) for morph in morphs]
        return Options(morphs, lines, [3 + log(-score / total) / 2 for score, _ in best])

    def undisputed(self, tree: Tree, advice: Advice) -> dict[int, str]:
        """The words that have had one morphology, if they are common or the network prefers it too.

        The ranker next to never overrules that, so it is only asked how probable they are.
        """
        found, entries = {}, self._lexicon.entries
        for n, token in enumerate(tree.tokens):
            if len(seen := entries(token.form, token.pos)) == 1:
                [((_, morph, _), count)] = seen.items()
                if count >= COMMON or ((scores := advice(n, token.pos)) and likeliest(scores) == morph):
                    found[n] = morph
        return found

    def _questions(
        self, tree: Tree, options: Mapping[int, Options], given: Mapping[int, str]
    ) -> dict[int, Question]:
        """A question for each of these that has a choice. Its neighbours have given or likely values."""
        tokens = [*tree.tokens, _NOBODY]
        words = [token.form.lower() for token in tokens]
        morphs = {n: own.morphs[0] for n, own in options.items()} | {**given, -1: "", len(tree.tokens): ""}
        nodes = {node.id: node for node in tree.nodes}
        below: dict[int, list[int]] = {}
        for n, token in enumerate(tree.tokens):
            below.setdefault(token.parent, []).append(n)
        questions = {}
        for n, own in options.items():
            if not own.lines:
                continue
            word, token, left, right = words[n], tokens[n], tokens[n - 1], tokens[n + 1]
            sisters = [other for other in below[token.parent] if other != n] or [-1]
            first, last = sisters[0], sisters[-1]
            parent = nodes.get(token.parent)
            top = nodes.get(parent.parent) if parent else None
            aunt = below.get(top.id, [-1])[0] if top else -1
            line = (
                f"{token.pos}\t{word}\t{word[-1:]}\t{word[-2:]}\t{word[-3:]}\t"
                f"{token.form[0].isupper()}{not n}{word.isalpha()}\t"
                f"{token.pos} {token.function} {parent and parent.category}\t"
                f"{parent and parent.function} {top and top.category}\t"
                f"{tokens[first].pos} {first < n} {last < n}\t"
                f"{words[n - 1]}\t{words[n + 1]}\t{left.pos}\t{right.pos}\t"
                f"{words[first]}\t{morphs[first]}\t{morphs[last]}\t"
                f"{left.parent == token.parent}{morphs[n - 1]}\t"
                f"{right.parent == token.parent}{morphs[n + 1]}\t"
                f"{words[aunt]}\t{morphs[aunt]}"
            )
            questions[n] = Question(line, own.lines, own.priors)
        return questions

    def examples(self, tree: Tree) -> Iterator[Example]:
        """What the ranker can learn from a tree that has not been counted."""
        options = {n: self.options(token.form, token.pos) for n, token in enumerate(tree.tokens)}
        for n, question in self._questions(tree, options, {}).items():
            yield question, [morph == tree.tokens[n].morph for morph in options[n].morphs]

    def morphs(
        self, tree: Tree, given: Mapping[int, str], advice: Advice, skipped: Container[int]
    ) -> dict[int, dict[str, float]]:
        """By position, the probabilities of the likeliest morphologies. Given ones may be skipped."""
        options = {n: self.options(t.form, t.pos) for n, t in enumerate(tree.tokens) if n not in skipped}
        questions = self._questions(tree, options, given)
        found = {n: {own.morphs[0]: _SURE} for n, own in options.items() if not own.lines}
        for n, shares in zip(questions, self.ranker.probabilities(list(questions.values())), strict=True):
            found[n] = _mixed(
                dict(zip(options[n].morphs, shares, strict=True)), advice(n, tree.tokens[n].pos)
            )
        return found


def _mixed(shares: dict[str, float], scores: Mapping[str, float]) -> dict[str, float]:
    """The ranker's probabilities joined with a network's scores. Either may lack some morphologies."""
    if len(scores) < 2:
        return shares
    best = likeliest(scores)
    rest, peak = max(1 - sum(shares.values()), 1e-6), scores[best]
    weights = {
        morph: share**OWN_WEIGHT
        * (exp(NETWORK_WEIGHT * (scores[morph] - peak)) if morph in scores else share**NETWORK_WEIGHT)
        for morph, share in ({best: rest / 2} | shares).items()
    }
    total = sum(weights.values()) + rest ** (OWN_WEIGHT + NETWORK_WEIGHT)
    return {morph: weight / total for morph, weight in weights.items()}

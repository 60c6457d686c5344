"""Lemmas, in four choices: a new word's ending, its joint and its capitals, and any word's particle."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log
from operator import attrgetter
from typing import NamedTuple

from treegloss.numerics.kernels import Array
from treegloss.numerics.ranker import Example, Question, Ranker, Templates
from treegloss.numerics.tallies import Tally, likeliest
from treegloss.parser.completion.inflection.edits import (
    LONGEST,
    Ending,
    Joint,
    Particle,
    edit,
    ending_of,
    lowered,
    recased,
    without_particle,
)
from treegloss.parser.completion.inflection.lexicon import Lexicon
from treegloss.trees.tree import Token, Tree

OTHER_MORPH_WEIGHT = 0.05
"""How much a word's lemma counts if it has another morphology."""
_USUAL_ENDINGS, _USUAL_JOINTS = 7, 5  # how many of each are tried
_RIVAL = 0.04  # the occurrences that a known word is taken to have had with some other lemma
_RAISED = 20  # if more than one stem in so many gets a capital that its form lacks, that is a convention
_SAME = Ending()
_LEMMA = attrgetter("lemma")
_NO_STEM = "\t\t"
_VOWELS = "aeiouyæøœıəɛɔɨʉαεηιουωаеиоуыэюяіє"

_TEMPLATES = {
    "endings": Templates(
        "pos morph form2 form3 sounds is_capital length",
        "ending suffix change known is_piece lemma2 lemma3 lemma4 sounds5 sounds3 usual is_same"
        " stem rests rest",
        "ending * pos morph form2 form3",
        "suffix * morph form3",
        "change * + pos sounds sounds5 known",
        "pos * + lemma2 lemma3 lemma4 sounds5 sounds3 known rest",
        "is_same * is_capital length is_piece",
        "morph known is_piece usual stem rests stem+rests",
    ),
    "joints": Templates(
        "pos morph length is_capital start2 start3 end3 has_hyphen",
        "joint left right left_length right_length modifier stem left3 right3 letters sounds",
        "joint * + pos morph length is_capital start2 start3 end3 has_hyphen left right left3",
        "pos * + left right left_length",
        "left right left+right left+left_length right+right_length left_length right_length",
        "modifier stem left3 right3 letters sounds",
    ),
    "capitals": Templates(
        "pos morph is_first shape known is_compound start",
        "way",
        "way+shape * + pos pos+morph pos+is_first is_first known known+is_first is_compound start",
    ),
    "particles": Templates(
        "pos morph function lemma",
        "way word word_pos word_function steps distance",
        "way * + pos morph lemma word word_pos word_function steps distance",
        "word_function * steps word_pos pos function",
        "word+lemma word_pos+steps",
    ),
}
_CAPITALS: dict[str, Callable[[str, str], str]] = {
    "lower": lambda lemma, form: lemma,
    "kept": recased,
    "first": lambda lemma, form: lemma.capitalize(),
    "upper": lambda lemma, form: lemma.upper(),
}


class Choice(NamedTuple):
    question: Question
    results: Sequence[str]  # of each option

    def example(self, right: str) -> Example:
        return self.question, [result == right for result in self.results]


class _Layout(NamedTuple):
    """What the search for particles needs of a tree."""

    tokens: Sequence[Token]
    places: Mapping[str, Sequence[int]]  # by POS
    above: Mapping[int, int]  # the parent of each node

    @classmethod
    def of(cls, tree: Tree) -> "_Layout":
        places: dict[str, list[int]] = {}
        for n, token in enumerate(tree.tokens):
            places.setdefault(token.pos, []).append(n)
        return cls(tree.tokens, places, {node.id: node.parent for node in tree.nodes})


class _Sounds(dict[int, str]):
    """A table for ``str.translate`` that tells vowels from other letters, as many rules of spelling do."""

    def __missing__(self, code: int) -> str:
        letter = unicodedata.normalize("NFD", chr(code))[0]
        return self.setdefault(code, "V" if letter in _VOWELS else "C" if letter.isalpha() else "9")


_SOUNDS = _Sounds()


@lru_cache(maxsize=1 << 12)
def _fields(ending: Ending) -> str:
    return f"{ending!r}\t{ending[:2]}\t{ending[3:]}"


@lru_cache(maxsize=1 << 13)
def _end_fields(end: str) -> str:
    """The fields of a lemma's last five letters: they themselves, their sounds, and which are repeated."""
    a, b, c, d, e = tuple(end.rjust(5))
    sounds, repeats = end.translate(_SOUNDS), (a == b) + 2 * (b == c) + 4 * (c == d) + 8 * (d == e)
    return f"{d}{e}\t{c}{d}{e}\t{b}{c}{d}{e}\t{sounds}{repeats}\t{sounds[-3:]}{repeats}"


@lru_cache(maxsize=1 << 12)
def _joint_fields(joint: Joint, known_left: int, known_right: int, left: int, right: int) -> str:
    is_initial, old, new = joint
    return f"{is_initial}{old} {new}\t{known_left}\t{known_right}\t{min(left, 7)}\t{min(right, 7)}"


def _known_end(lemma: str, stems: Mapping[str, int]) -> int | None:
    """How many of a lemma's last letters are a known stem, up to 6. If the whole of it is one, 0."""
    for start in range(max(len(lemma) - 2 - LONGEST, 0), len(lemma) - 2):
        if lemma[start:] in stems:
            return start and min(len(lemma) - start, 6)
    return None


class Lemmatiser:
    def __init__(
        self, lexicon: Lexicon, particles: Sequence[Sequence], arrays: Mapping[str, Mapping[str, Array]]
    ) -> None:
        self._lexicon = lexicon
        self.particles: Tally[str, tuple[str, bool, str]] = Tally()
        """By POS, the POS of particles and how they were joined."""
        for pos, way, count in particles:
            self.particles.add(pos, tuple(way), count)
        self.rankers = {name: Ranker(_TEMPLATES[name], arrays.get(name), 16) for name in _TEMPLATES}

    def count(self, tree: Tree, change: int) -> list[str]:
        """Count a tree's particles, and return its lemmas without them."""
        words, lemmas = [lowered(word) for word in tree.words], []
        for token, word in zip(tree.tokens, words, strict=True):
            lemma, particle, way = without_particle(word, token.lemma, words)
            lemmas.append(lemma)
            if way and change:
                places = (n for n, other in enumerate(words) if other == particle)
                nearest = min(places, key=lambda n: tree.tokens[n].parent != token.parent)
                self.particles.add(token.pos, (tree.tokens[nearest].pos, *way), change)
        return lemmas

    def examples(self, tree: Tree) -> Iterator[tuple[str, Example]]:
        """What each ranker can learn from a tree that has not been counted."""
        layout = _Layout.of(tree)
        for position, (token, lemma) in enumerate(zip(tree.tokens, self.count(tree, 0), strict=True)):
            if not lemma:
                continue
            form, lower = token.form, lowered(lemma)
            if not self._known(token):
                word = edit(lowered(form), lower).ending.apply(lowered(form))
                yield "endings", self._ending(token).example(word)
                if joint := self._joint(token, word):
                    yield "joints", joint.example(lower)
            if not self._is_seen(token) and (capitals := self._capitals(token, position, lower)):
                yield "capitals", capitals.example(lemma)
            if particle := self._particle(layout, position, lemma):
                yield "particles", particle.example(token.lemma)

    def lemmas(self, tree: Tree) -> list[dict[str, float]]:
        """For each token, the probabilities of its likeliest lemmas. None at all, if it is to have none."""
        tokens, memory = tree.tokens, self._lexicon.memory
        keys = [("lemmas", token.form, token.pos, token.morph, not n) for n, token in enumerate(tokens)]
        found = {n: self._known(tokens[n]) for n, key in enumerate(keys) if key not in memory}
        new = {n: self._ending(tokens[n]) for n in found if not found[n] and self._wants_lemma(tokens[n])}
        self._choose("endings", found, new)
        self._choose("joints", found, {n: self._joint(tokens[n], likeliest(found[n])) for n in new})
        unseen = [n for n in found if found[n] and (n in new or not self._is_seen(tokens[n]))]
        self._choose(
            "capitals", found, {n: self._capitals(tokens[n], n, lowered(likeliest(found[n]))) for n in unseen}
        )
        for n, shares in found.items():
            memory[keys[n]] = shares
        found = {n: memory[key] for n, key in enumerate(keys)}
        if verbs := [n for n in found if found[n] and tokens[n].pos in self.particles.rows]:
            layout = _Layout.of(tree)
            self._choose(
                "particles", found, {n: self._particle(layout, n, likeliest(found[n])) for n in verbs}
            )
        return list(found.values())

    def likelihoods(self, token: Token, morphs: Sequence[str]) -> list[float]:
        """How probable a token's lemma is with each of these morphologies."""
        seen = [(e.morph, e.lemma == token.lemma) for e in self._lexicon.entries(token.form, token.pos)]
        if any(fits for _, fits in seen):
            return [1 if (m, True) in seen else 0.002 if (m, False) in seen else 0.5 for m in morphs]
        word = lowered(token.form)
        word = edit(word, lowered(token.lemma)).ending.apply(word)
        choices = [self._ending(token._replace(morph=morph)) for morph in morphs]
        return [0.02 + shares.get(word, 0) for shares in self._shares("endings", choices, [1] * len(choices))]

    def _shares(
        self, name: str, choices: Sequence[Choice], scales: Iterable[float]
    ) -> list[dict[str, float]]:
        """The probabilities of each choice's results, times its scale."""
        found, answers = [], self.rankers[name].probabilities([choice.question for choice in choices])
        for (_, results), answer, scale in zip(choices, answers, scales, strict=True):
            shares = dict.fromkeys(results, 0.0)
            for option, result in enumerate(results):
                shares[result] += scale * answer[option]
            found.append(shares)
        return found

    def _choose(
        self, name: str, found: dict[int, dict[str, float]], choices: Mapping[int, Choice | None]
    ) -> None:
        """Replace what has been found for some tokens by the results of a choice about the best of it."""
        if asked := {n: choice for n, choice in choices.items() if choice}:
            so_far = [max(found[n].values()) if found[n] else 1 for n in asked]
            found.update(zip(asked, self._shares(name, list(asked.values()), so_far), strict=True))

    def _is_seen(self, token: Token) -> bool:
        words = self._lexicon.words.get(token.pos)
        return bool(words and any(map(_LEMMA, words[token.form])))

    def _wants_lemma(self, token: Token) -> bool:
        """Whether words of this POS have lemmas. A new POS has them if any has."""
        lexicon = self._lexicon
        return bool(lexicon.stems[token.pos] if token.pos in lexicon.words else lexicon.pieces)

    def _known(self, token: Token) -> dict[str, float]:
        if not (entries := self._lexicon.entries(token.form, token.pos)):
            return {}
        counts: dict[str, float] = {}
        for (lemma, morph, _), count in sorted(entries.items()) if len(entries) > 1 else entries.items():
            if lemma:
                counts[lemma] = counts.get(lemma, 0) + count * (morph == token.morph or OTHER_MORPH_WEIGHT)
        total = sum(counts.values())
        total += _RIVAL * min(total * 4, 1)
        return {lemma: count / total for lemma, count in counts.items()}

    def _ending(self, token: Token) -> Choice:
        """The endings of words that end alike, the usual ones, and the lemmas of words that begin alike."""
        lexicon, form, pos, morph = self._lexicon, token.form, token.pos, token.morph
        word, usual = lowered(form), lexicon.endings[pos, morph]
        votes: dict[Ending, float] = {}
        for weight, _, (lemma, other, how) in lexicon.analogues(form, pos):
            if lemma:
                votes[how.ending] = votes.get(how.ending, 0) + weight * (other == morph or OTHER_MORPH_WEIGHT)
        total = sum(votes.values())
        votes = {ending: 0.7 * vote / total for ending, vote in votes.items()}
        for ending, share in lexicon.commonest(usual, _USUAL_ENDINGS, "endings", pos, morph):
            if word.endswith(ending.old):
                votes[ending] = votes.get(ending, 0) + 0.3 * share
        votes[_SAME] = votes.get(_SAME, 0) + 0.3 * 0.01
        shares: dict[str, float] = {}
        endings: dict[str, Ending] = {}
        stems: dict[str, str] = {}
        for ending, vote in votes.items():
            if lemma := ending.apply(word):
                shares[lemma] = shares.get(lemma, 0) + vote
                endings.setdefault(lemma, ending)
        for same, relative, entry in lexicon.relatives(form, pos):
            if entry.lemma and (lemma := entry.edit.ending.apply(lowered(relative))):
                stems[lemma] = f"{min(same, 6)}\t{len(relative) - same} {len(form) - same}\t{form[same:]}"
                if lemma not in shares:
                    shares[lemma], endings[lemma] = 0.02, ending_of(word, lemma)
        options, priors, known, total = [], [], lexicon.stems[pos], sum(shares.values())
        for lemma, ending in endings.items():
            support = usual.get(ending, 0)
            # A rare ending may be irregular: “thought” and “think” say little of “bought”.
            priors.append(0.7 + log(shares[lemma] / total) / 2 + log(min(1 + support, 8)))
            options.append(
                f"{_fields(ending)}\t{_known_end(lemma, known)}\t{lemma in lexicon.pieces}\t"
                f"{_end_fields(lemma[-5:])}\t{min(support, 32).bit_length()}\t{lemma == word}\t"
                f"{stems.get(lemma, _NO_STEM)}"
            )
        line = f"{pos}\t{morph}\t{word[-2:]}\t{word[-3:]}\t{word[-5:].translate(_SOUNDS)}\t"
        line += f"{form[0].isupper()}\t{min(len(word), 9)}"
        return Choice(Question(line, options, priors), list(shares))

    def _joint(self, token: Token, word: str) -> Choice | None:
        """A word that has its new ending: as it is, or with one of the usual joints at any place."""
        lexicon, pos = self._lexicon, token.pos
        stems, pieces, counts = lexicon.stems[pos], lexicon.pieces, lexicon.joints[pos]
        if not counts or len(word) > LONGEST:
            return None
        options, results = [f"\t\twhole{(word in stems) + (word in pieces)}" + "\t" * 8], [word]
        sounds, modifiers = word.translate(_SOUNDS), lexicon.modifiers
        for joint, _ in lexicon.commonest(counts, _USUAL_JOINTS, "joints", pos):
            is_initial, old, new = joint
            for place in joint.places(word) if old in word and counts[joint] > 1 else ():
                left, right = word[:place], word[(end := place + len(old)) :]
                known_left = (4 if modifiers[left] > 1 else 2) if left in modifiers else int(left in pieces)
                known_right = 1 + (right in stems) if right in pieces else 0  # Each stem is a piece.
                if not (known_left or known_right or old or is_initial):
                    continue  # Nothing points to this place.
                if (place == 2 and not known_left) or (len(right) == 2 and not known_right):
                    continue
                options.append(
                    f"{_joint_fields(joint, known_left, known_right, place, len(right))}\t"
                    f"{left}\t{right}\t{left[-3:]}\t{right[:3]}\t"
                    f"{left[-1:]}{right[0]}\t{sounds[:place][-2:]}{sounds[end : end + 2]}"
                )
                results.append(left + new + right)
        if len(options) == 1:
            return None
        line = f"{pos}\t{token.morph}\t{min(len(word), 14)}\t{token.form[0].isupper():d}\t{word[:2]}\t"
        line += f"{word[:3]}\t{word[-3:]}\t{'-' in word:d}"
        return Choice(Question(line, options, [2] + [-2] * (len(options) - 1)), results)

    def _capitals(self, token: Token, position: int, lemma: str) -> Choice | None:
        """A lemma in each way of writing it, unless its form has no capitals and such forms keep none."""
        lexicon, form, pos = self._lexicon, token.form, token.pos
        if form == lowered(form) and _RAISED * lexicon.raised.get(pos, 0) <= len(lexicon.stems[pos]):
            return None
        known = list(self._known(token))
        lemmas = known or [entry.lemma for _, _, entry in lexicon.analogues(form, pos)]
        is_lower = 2 * sum(map(str.islower, lemmas)) > len(lemmas)
        line = (
            f"{pos}\t{token.morph}\t{not position}\t{form[0].isupper()}{form.isupper()}{form[1:].islower()}\t"
            f"{not known}{is_lower}\t{lemma.isalpha()}{form.isalpha()}\t{form[:4]}"
        )
        question = Question(line, list(_CAPITALS), [3, 1, -2, -2] if is_lower else [1, 3, -2, -2])
        return Choice(question, [way(lemma, form) for way in _CAPITALS.values()])

    def _particle(self, layout: _Layout, position: int, lemma: str) -> Choice | None:
        """A lemma as it is, or with another word of the sentence."""
        tokens, places, above = layout
        token = tokens[position]
        if not (ways := [way for way in self.particles[token.pos] if way[0] in places]):
            return None
        options, results, priors = ["\t" * 5], [lemma], [4]
        near = {token.parent: 0, above.get(token.parent): 1}
        for pos, is_before, mark in sorted(ways):
            way = Particle(is_before, mark)
            for n in places[pos]:
                if n != position:
                    other = tokens[n]
                    steps = near.get(other.parent, 2 + near.get(above.get(other.parent), 2))
                    if steps < 4:
                        word, distance = lowered(other.form), max(-3, min(n - position, 3))
                        options.append(
                            f"{is_before}{mark}\t{word}\t{pos}\t{other.function}\t{steps}\t{distance}"
                        )
                        results.append(way.apply(lemma, word))
                        priors.append(-steps)
        line = f"{token.pos}\t{token.morph}\t{token.function}\t{lemma}"
        return Choice(Question(line, options, priors), results) if len(options) > 1 else None

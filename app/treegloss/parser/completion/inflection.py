"""Lemmas and morphology: from a lexicon, and for new words by analogy with the words that end like them."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from treegloss.comparison import shared_start
from treegloss.numerics.tallies import Tally, add
from treegloss.trees.tree import Token, Tree

NEIGHBOURS = 8
"""How many of the words with the longest shared ending vote on a new word."""
LETTER_WEIGHT = 2.5
"""How much more a vote counts for each further shared letter."""
OTHER_MORPH_WEIGHT = 0.05
OTHER_SHAPE_WEIGHT = 0.05
KNOWN_LEMMA_WEIGHT = 20.0
PRIOR_VOTES, KNOWN_LEMMA_VOTES = 0.5, 3
"""The votes that the best lemma of a new word gets anyway, and for being that of a known word."""
CONTEXT_PRIOR = 3.0
GUESS_WEIGHT = 0.2
"""The share of one occurrence that analogy has in the morphology of a rare word."""
RARE = 3
_CACHE_SIZE = 50_000

Analyses = dict[tuple[str, str], int]
"""Counts of (lemma, morphology)."""


class Edit(NamedTuple):
    """How a form becomes its lemma: perhaps lower its case, drop a prefix, and replace its ending."""

    lower: bool
    prefix: str
    ending: str
    replacement: str

    def apply(self, form: str) -> str:
        """The lemma, or the empty string if the form lacks the prefix or the ending."""
        form = form.lower() if self.lower else form
        end = len(form) - len(self.ending)
        fits = end >= len(self.prefix) and form.startswith(self.prefix) and form.endswith(self.ending)
        return form[len(self.prefix) : end] + self.replacement if fits else ""


@lru_cache(maxsize=_CACHE_SIZE)
def edit(form: str, lemma: str) -> Edit:
    """The edit that turns a form into its lemma.

    >>> edit("Gewerkt", "werken")
    Edit(lower=True, prefix='ge', ending='t', replacement='en')
    """
    lower = lemma == lemma.lower()
    form = form.lower() if lower else form
    start = max(range(min(len(form), 5) or 1), key=lambda n: shared_start(form[n:], lemma))
    stem = shared_start(form[start:], lemma)
    if stem < 2 and start:
        stem, start = shared_start(form, lemma), 0
    return Edit(lower, form[:start], form[start + stem :], lemma[stem:])


def _best(scores: Mapping[str, float]) -> str:
    return max(scores, key=lambda key: (scores[key], key), default="")


def _shares(counts: Mapping[str, float]) -> dict[str, float]:
    total = sum(counts.values())
    return {key: count / total for key, count in counts.items()}


def token_contexts(tree: Tree) -> list[str]:
    """The place of each token: its POS and function, and its parent's labels."""
    labels = {node.id: f"{node.category}\t{node.function}" for node in tree.nodes}
    return [f"{token.pos}\t{token.function}\t{labels.get(token.parent, '')}" for token in tree.tokens]


class Inflector:
    """A lexicon of counts, so the order of learning means nothing and forgetting is exact."""

    def __init__(self) -> None:
        self._lexicon: dict[str, dict[str, Analyses]] = {}
        self._endings: dict[str, list[str]] = {}  # By POS, the forms spelled backwards, in order.
        self._lemmas: dict[str, int] = Counter()  # The number of entries with each lemma.
        self._morphs: Tally[str, str] = Tally()  # By context, and by bare POS.
        self._cache: dict[tuple, Any] = {}

    def learn(self, tree: Tree) -> None:
        self._count(tree, 1)

    def forget(self, tree: Tree) -> None:
        """The inverse of learning this tree."""
        self._count(tree, -1)

    def _count(self, tree: Tree, change: int) -> None:
        if not any(token.lemma or token.morph for token in tree.tokens):
            return
        self._cache.clear()
        for token, context in zip(tree.tokens, token_contexts(tree), strict=True):
            self._enter(token.pos, token.form, token.lemma, token.morph, change)
            for key in (context, token.pos):
                self._morphs.add(key, token.morph, change)

    def _enter(self, pos: str, form: str, lemma: str, morph: str, change: int) -> None:
        words = self._lexicon.setdefault(pos, {})
        if form not in words:
            words[form] = {}
            insort(self._endings.setdefault(pos, []), form[::-1])
        analyses = words[form]
        if add(analyses, (lemma, morph), change) and lemma:
            add(self._lemmas, lemma, change)
        if not analyses:
            del words[form], self._endings[pos][bisect_left(self._endings[pos], form[::-1])]
            if not words:
                del self._lexicon[pos], self._endings[pos]

    def to_json(self) -> dict[str, Any]:
        """The counts. The lexicon is columns of form, lemma, morphology and count for each POS."""
        lexicon = {}
        for pos, words in self._lexicon.items():
            rows = sorted((form, *key, count) for form in words for key, count in words[form].items())
            lexicon[pos] = [list(column) for column in zip(*rows, strict=True)]
        return {"lexicon": lexicon, "morphs": self._morphs.to_json()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Inflector":
        self = cls()
        lemmas: Counter[str] = Counter()
        for pos, columns in data["lexicon"].items():
            words = self._lexicon[pos] = {}
            for form, lemma, morph, count in zip(*columns, strict=True):
                words.setdefault(form, {})[lemma, morph] = count
            self._endings[pos] = sorted(form[::-1] for form in words)
            lemmas.update(filter(None, columns[1]))
        self._lemmas = lemmas
        self._morphs = Tally(data["morphs"])
        return self

    def morphologies(self) -> dict[str, Mapping[str, int]]:
        """The counts of morphologies, by POS."""
        return {pos: self._morphs[pos] for pos in self._lexicon}

    def has_functions(self) -> bool:
        """Whether any word with a lemma or morphology has had a function."""
        if ("functions",) not in self._cache:
            self._remember(("functions",), any(any(key.split("\t")[1:2]) for key in self._morphs.rows))
        return self._cache["functions",]

    def _known(self, form: str, pos: str) -> Analyses:
        words = self._lexicon.get(pos, {})
        return words.get(form) or words.get(form.lower()) or words.get(form.capitalize()) or {}

    def _analogues(self, form: str, pos: str) -> list[tuple[float, str, Analyses]]:
        """The words of this POS that share the longest endings with the form, and their weights."""
        if (form, pos) in self._cache:
            return self._cache[form, pos]
        endings, backwards = self._endings.get(pos, []), form[::-1]
        start = end = bisect_left(endings, backwards)
        found: list[tuple[float, str, Analyses]] = []
        shape = form[0].isupper(), form[0].isdigit()
        for shared in range(min(len(form), 8), -1, -1):
            ending, room = backwards[:shared], 2 * NEIGHBOURS - len(found)
            low = bisect_left(endings, ending, 0, start)
            high = bisect_left(endings, ending + "\U0010ffff", end)
            # Of very many with the same ending, take a sample that is spread evenly.
            stride = (high - end + start - low) // room + 1
            for other in endings[low:start:stride] + endings[end:high:stride]:
                word = other[::-1]
                alike = (word[0].isupper(), word[0].isdigit()) == shape
                weight = LETTER_WEIGHT**shared * (1 if alike else OTHER_SHAPE_WEIGHT)
                found.append((weight, word, self._lexicon[pos][word]))
            start, end = low, high
            if len(found) >= NEIGHBOURS:
                break
        self._cache[form, pos] = found
        return found

    def _morph_shares(self, form: str, pos: str, wide: bool) -> dict[str, float]:
        """A score for each morphology. With ``wide``, a rare word also gets those of its analogues."""
        scores: dict[str, float] = {}
        known = self._known(form, pos)
        if not known or (wide and sum(known.values()) <= RARE):
            for weight, _, analyses in self._analogues(form, pos):
                for _, morph in analyses:
                    scores[morph] = scores.get(morph, 0) + weight / len(analyses)
            scores = {morph: GUESS_WEIGHT * share for morph, share in _shares(scores).items()}
        for (_, morph), count in known.items():
            scores[morph] = scores.get(morph, 0) + count
        return scores

    def morphology(self, form: str, pos: str, context: str = "") -> str:
        overall = self._morphs[pos]
        if len(overall) < 2:
            return next(iter(overall), "")
        key = "morph", form, pos, context
        if key not in self._cache:
            here = self._morphs[context]
            scores = self._morph_shares(form, pos, wide=bool(here))
            if here and len(scores) > 1:
                total = sum(overall.values())
                for morph in scores:
                    scores[morph] *= here.get(morph, 0) * total / overall[morph] + CONTEXT_PRIOR
            self._remember(key, _best(scores))
        return self._cache[key]

    def lemma(self, form: str, pos: str, morph: str = "") -> str:
        return _best(self.lemmas(form, pos, morph))

    def lemmas(self, form: str, pos: str, morph: str = "") -> dict[str, float]:
        """The chance of each lemma. What their sum lacks is that of a lemma that nothing points to."""
        key = "lemma", form, pos, morph
        if key not in self._cache:
            found = self._lemmas and (
                self._seen_lemmas(form, pos, morph) or self._new_lemmas(form, pos, morph)
            )
            self._remember(key, found or {"": 1.0})
        return self._cache[key]

    def _seen_lemmas(self, form: str, pos: str, morph: str) -> dict[str, float]:
        scores: dict[str, float] = {}
        for (lemma, other), count in self._known(form, pos).items():
            if lemma:
                scores[lemma] = scores.get(lemma, 0) + count * (1 if other == morph else OTHER_MORPH_WEIGHT)
        return _shares(scores)

    def _new_lemmas(self, form: str, pos: str, morph: str) -> dict[str, float]:
        """A new word's lemmas. A rare edit may be irregular: “thought” and “think” say little of “bought”."""
        edits: dict[Edit, list[float]] = {}
        analogues = self._analogues(form, pos)
        for weight, word, analyses in analogues:
            for lemma, other in analyses:
                if lemma:
                    share = 1 if other == morph else OTHER_MORPH_WEIGHT
                    edits.setdefault(edit(word, lemma), []).append(weight * share)
        if analogues and not edits:
            return {}
        scores: dict[str, float] = {}
        votes: Counter[str] = Counter()
        for rule, weights in edits.items():
            if lemma := rule.apply(form):
                bonus = KNOWN_LEMMA_WEIGHT if lemma in self._lemmas else 1
                scores[lemma] = scores.get(lemma, 0) + sum(weights) * bonus
                votes[lemma] += len(weights)
        shares = _shares(scores or {form: 1})
        best = _best(shares)
        support = PRIOR_VOTES + votes[best] + KNOWN_LEMMA_VOTES * (best in self._lemmas)
        return {lemma: share * support / (support + 1) for lemma, share in shares.items()}

    def _remember(self, key: tuple, value: Any) -> None:
        if len(self._cache) > _CACHE_SIZE:
            self._cache.clear()
        self._cache[key] = value

    def chances(self, tree: Tree) -> list[tuple[float | None, float | None]]:
        """For each token, the probabilities of its lemma and of its morphology."""
        return [
            (
                self.lemmas(t.form, t.pos, t.morph).get(t.lemma, 0) if t.lemma else None,
                _shares(self._morph_shares(t.form, t.pos, True)).get(t.morph, 0) if t.morph else None,
            )
            for t in tree.tokens
        ]

    def complete(
        self,
        tree: Tree,
        morphs: Mapping[int, str] | None = None,
        lemmas: Mapping[int, str] | None = None,
        advise: Callable[[int, str, str], str] = lambda position, pos, morph: morph,
    ) -> Tree:
        """Fill the empty lemmas and morphology. ``morphs`` and ``lemmas`` settle them by position.

        ``advise`` has the last word on each morphology that is guessed.
        """
        if not (self._lexicon or morphs or lemmas):
            return tree
        morphs, lemmas = morphs or {}, lemmas or {}
        tokens = []
        for n, (token, context) in enumerate(zip(tree.tokens, token_contexts(tree), strict=True)):
            form, pos, function, parent, lemma, morph, coindex, extra = token
            morph = morphs[n] if n in morphs else morph or advise(n, pos, self.morphology(form, pos, context))
            lemma = lemmas[n] if n in lemmas else lemma or self.lemma(form, pos, morph)
            tokens.append(Token(form, pos, function, parent, lemma, morph, coindex, extra))
        return tree._replace(tokens=tuple(tokens))

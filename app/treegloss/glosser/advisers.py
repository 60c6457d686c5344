"""What the word list adds to a tagger's rankings.

The taggers never see the list, so no list can disturb what they learn from the corpus. An adviser chooses
among the labels that the list suggests and the morpheme has not had, and "none of these". The tagger's
ranking shares the probability of the last.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import log, log1p

import numpy as np

from treegloss.glosser.candidates import RARE_COUNT
from treegloss.glosser.contexts import templates
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.lexicon import Lexicon
from treegloss.glosser.result import Ranking, mixed
from treegloss.glosser.scorer import Design, Options, Question, Scorer, hashed
from treegloss.glosser.translations import parts
from treegloss.glosser.wordlist import RESPELLING, Hit, Listing
from treegloss.glosses.lexicon.definitions import MOST_WORDS, abbreviated, clauses
from treegloss.glosses.notation import parse
from treegloss.glosses.sentence import LabelTier
from treegloss.glosses.spelling import uncapitalised
from treegloss.numerics.kernels import Array
from treegloss.numerics.tallies import ranked

(
    ONE, DOUBT, FAMILIAR, ACCOUNTED,  # of the list, and of the morpheme
    RESPELLED, SIMILAR, DISTANCE, WRONG_SIDE, AFFIX, MEANT,  # of the sense
    LATER, MATCH, EXACT, USED, WORDS, SPACED, ODD, AGREED,  # of the label
    REVERSAL, ABBREVIATED, PERSON, FRAGMENT, SIBLING, BESIDE_GLOSS,  # of the way in which it was made
) = range(24)  # fmt: skip
_WRITTEN, _MADE = 2, 2 + REVERSAL
"""Where the columns begin for a label as the list has it, and for one that is made from its other fields."""
_COLUMNS = _MADE + BESIDE_GLOSS + 1  # They may pass the scorer's GIVEN, since nothing is counted in contexts.

_SHARED = {
    DOUBT: -1.5, FAMILIAR: -4.0, ACCOUNTED: -2.0, RESPELLED: -2.0, SIMILAR: -2.5, DISTANCE: -4.0,
    WRONG_SIDE: -3.0, AFFIX: 1.0, MEANT: 1.5, LATER: -0.7, MATCH: 2.0, EXACT: 0.5, USED: 0.5, WORDS: -0.5,
    AGREED: 0.5,
}  # fmt: skip
_PRIORS = {
    _WRITTEN: _SHARED | {ONE: 1.0, ODD: -5.0},
    _MADE: _SHARED | {
        ONE: -1.0, SPACED: -1.0, REVERSAL: 0.3, ABBREVIATED: 0.5, PERSON: 1.5, FRAGMENT: -2.5, SIBLING: 1.0,
        BESIDE_GLOSS: -2.5,
    },
}  # fmt: skip
_DESIGN = Design(
    templates(()),
    priors={start + column: weight for start, priors in _PRIORS.items() for column, weight in priors.items()},
    hidden=0,
    rates=(0.1, 0.25),
)
_BREAK = re.compile(r"[\s=~<>-]+")
_CONTRADICTED = 1e-4  # the weight of a list that the corpus contradicts, which only adds alternatives
_OUTDATED = 0.25  # the weight of the list where the same sentence gives the form a label
_TAGS = 3  # of the corpus, for one of the list
_CLAUSES = 6  # of one definition

Offer = tuple[str, int, dict[int, float]]
"""A label, the start of its columns, and the values of some of them."""


class Adviser:
    def __init__(self, tier: LabelTier, lexicon: Lexicon, arrays: Mapping[str, Array] | None = None) -> None:
        self.tier, self.lexicon, self.labels = tier, lexicon, lexicon.tiers[tier]
        self.scorer = Scorer(_DESIGN, arrays)

    def _glosses(self, listing: Listing, example: TrainingExample) -> Iterator[Offer]:
        odd = 1 if listing.is_complex else listing.is_wordy * self.lexicon.agreement.shortening
        if listing.gloss:
            yield listing.gloss, _WRITTEN, {ODD: odd}
        if listing.is_complex:
            return
        beside = {BESIDE_GLOSS: bool(listing.gloss) * (1 - odd)}
        definitions = [listing.gloss] * bool(_BREAK.search(listing.gloss)) + [*listing.definitions]
        for is_reversal, texts in ((True, listing.reversals), (False, definitions)):
            for place, clause in enumerate([part for text in texts for part in clauses(text)][:_CLAUSES]):
                words, made = _BREAK.split(clause), beside | {REVERSAL: is_reversal, LATER: log1p(place)}
                if len(words) <= MOST_WORDS:
                    yield from ((joint.join(words), _MADE, made) for joint in ". "[: len(words)])
                for word in words if len(words) > 1 else ():
                    if len(word) > 2 and example.translation.match(word).strength > 0.5:
                        yield word, _MADE, made | {FRAGMENT: 1}
        for label in filter(None, map(abbreviated, definitions)):
            yield label, _MADE, beside | {ABBREVIATED: 1, PERSON: label[0].isdigit()}
        for form in listing.forms if len(listing.forms) > 1 else ():
            if label := self.labels.likeliest(form):
                yield label, _MADE, beside | {SIBLING: 1}

    def _offers(self, hit: Hit, example: TrainingExample, gloss: str) -> Iterator[Offer]:
        """The labels that a sense suggests. Its tag is for a morpheme that may have this sense."""
        listing, glosses = hit.listing, self._glosses(hit.listing, example)
        if self.tier == "gloss":
            yield from glosses
        elif listing.pos and (not (gloss and listing.meanings) or any(gloss == one for one, *_ in glosses)):
            tags = self.lexicon.agreement.tags[listing.pos]
            for tag, count in ranked(tags, _TAGS):
                yield tag, _WRITTEN, {MATCH: count / (sum(tags.values()) + 1), DOUBT: 0}
            if listing.pos not in tags:
                yield listing.pos, _WRITTEN, {ODD: bool(tags)}

    def _seen(self, form: str, gloss: str) -> Mapping[str, int]:
        """The labels that a morpheme has had; of tags, those that it has had with this gloss."""
        if self.tier == "gloss":
            return self.lexicon.seen(form)
        pairs = self.lexicon.pairs[self.lexicon.spelled(form)]
        return {tag: count for (other, tag), count in pairs.items() if tag and other == gloss}

    def _rows(
        self, example: TrainingExample, form: str, place: tuple[bool, bool], gloss: str, written: bool
    ) -> dict[str, list[float]]:
        """The candidates of a morpheme, whose ``place`` says whether it begins and ends its word."""
        seen, match = self._seen(form, gloss), example.translation.match
        total = sum(seen.values())
        accounted = max((match(label).strength for label in seen if self.tier == "gloss"), default=0.0)
        doubt = -log(self.lexicon.agreement.share(self.tier))
        found: dict[str, list[tuple[float, int, dict[int, float]]]] = {}
        for hit in self.lexicon.word_list.look_up(form, similar=not total and not example.long):
            if getattr(hit.listing, self.tier) in self._seen(hit.form, hit.listing.gloss):
                continue  # The corpus has this sense, so the tagger knows it.
            fits = hit.listing.fits(*place)
            is_similar = hit.closeness < RESPELLING
            meant = max((match(meaning).strength for meaning in hit.listing.meanings), default=0.0)
            if is_similar and not meant:
                continue
            sense = {
                ONE: 1, DOUBT: doubt, FAMILIAR: log1p(total), ACCOUNTED: accounted, MEANT: meant,
                RESPELLED: hit.closeness == RESPELLING, SIMILAR: is_similar,
                DISTANCE: is_similar * (1 - hit.closeness),
                WRONG_SIDE: not fits, AFFIX: fits and bool(hit.listing.before or hit.listing.after),
            }  # fmt: skip
            for label, start, own in self._offers(hit, example, gloss):
                is_used = label in self.labels.tokens
                if hit.closeness < 1 and not is_used and _BREAK.search(label):
                    continue  # Only the form's own sense is worth a gloss that breaks the Leipzig Rules.
                if label not in seen and (written or start != _WRITTEN):
                    values = sense | own | {USED: is_used, SPACED: " " in label}
                    if self.tier == "gloss":
                        strength = match(label).strength
                        values |= {MATCH: strength, EXACT: strength == 1, WORDS: len(parts(label)) > 1}
                    prior = sum(_PRIORS[start].get(column, 0) * value for column, value in values.items())
                    found.setdefault(label, []).append((prior, start, values))
        rows = {}
        for label, ways in sorted(found.items()):
            _, start, values = max(ways, key=lambda way: way[0])
            row = rows[label] = [0.0] * _COLUMNS
            for column, value in (values | {AGREED: len(ways) > 1}).items():
                row[start + column] = value
        return rows

    def question(
        self, example: TrainingExample, glosses: Sequence[str], to_learn: bool = False, written: bool = True
    ) -> Question | None:
        """The items, or None if the list suggests nothing. Only rare morphemes are worth learning from.

        Without ``written``, labels as the list has them are left out.
        """
        if not self.lexicon.word_list.has[self.tier]:
            return None
        sizes = [len(parse(token.segmentation)) for token in example.tokens if token.segmentation]
        places = [(at == 0, at == size - 1) for size in sizes for at in range(size)]
        options = Options()
        for form, place, gloss in zip(example.forms, places, glosses, strict=True):
            if form and not (to_learn and sum(self._seen(form, gloss).values()) >= RARE_COUNT):
                for label, row in self._rows(example, form, place, gloss, written).items():
                    options.add(label, (hashed(label), 0), row)
            options.close((0, 0), [0.0] * _COLUMNS)
        has_candidates = len(options.names) > len(example.forms)
        return Question(np.zeros((len(example.forms), 1), np.int64), options) if has_candidates else None

    def rank(self, example: TrainingExample, glosses: Sequence[str]) -> list[Ranking]:
        """Each morpheme's listed labels. What is missing from 1 is left to the tagger."""
        question = self.question(example, glosses)
        if not question:
            return [[] for _ in example.forms]
        known = example.labels[self.tier]
        confirmed = {uncapitalised(form) for form, label in zip(example.forms, known, strict=True) if label}
        say = _CONTRADICTED if self.lexicon.agreement.is_contradicted else 1.0
        rankings = []
        for form, own, ranking in zip(example.forms, known, self.scorer.rank(question, known), strict=True):
            weight = say * (_OUTDATED if not own and uncapitalised(form) in confirmed else 1)
            rankings.append([(label, weight * share) for label, share in ranking])
        return rankings


def advised(ranking: Ranking, advice: Ranking) -> Ranking:
    """
    >>> advised([("go", 0.5), ("PL", 0.25)], [("walk", 0.25), ("go", 0.25)])
    [('go', 0.5), ('walk', 0.25), ('PL', 0.125)]
    """
    return mixed(advice, ranking, 1, 1 - sum(share for _, share in advice)) if advice else ranking

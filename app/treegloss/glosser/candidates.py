"""The labels worth considering for each morpheme, with all evidence but their counts in context."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import log, log1p, sqrt

from treegloss.comparison import shared_start
from treegloss.glosser.examples import TrainingExample
from treegloss.glosser.kernels import BAG, GIVEN, LEXICAL
from treegloss.glosser.lexicon import GLOSS_STEM, Lexicon, likenesses
from treegloss.glosser.scorer import Options, hashed
from treegloss.glosser.translations import STEM, parts
from treegloss.glosses.sentence import LabelTier
from treegloss.glosses.spelling import folded, is_grammatical, is_punctuation, uncapitalised
from treegloss.numerics.tallies import ranked

(
    ONE, UNKNOWN, FAMILIARITY, LENGTH, CAPITAL, TRANSLATED,  # of the morpheme
    OTHER, SEEN, SHARE, SPARE, NEARBY, ONLY_NEARBY, RECASED, COPY, ALIKE, ALIKE_SHARE, OPEN,  # of the source
    WORD, INFLECTED, MATCH, EXACT, CLAIMED, DISTANCE, COMMON, RARE, SPELLING,  # of the translation
    AFTER_ANCHOR, BEFORE_ANCHOR,  # its nearness there to what the neighbouring words mean
    FREQUENCY, SPREAD, GRAMMATICAL, NAME, NEW, LABEL_LENGTH, WITH_GLOSS, INVENTED,  # of the label
    IN_ORDER, LATELY, LATEST, LATELY_IN_WORD, CONTINUITY,  # of the sentences glossed just before
) = range(2, 43)  # fmt: skip

PRIORS = {
    OTHER: 1.5, SEEN: 2.5, SHARE: 2.5, NEARBY: 3, ONLY_NEARBY: 5, RECASED: 4.5, COPY: -1.5,
    ALIKE: 2, OPEN: -0.5, MATCH: 1.5, CLAIMED: -2, DISTANCE: -1.5, COMMON: -1.5, SPELLING: 3, WITH_GLOSS: 3,
    INVENTED: -1.5, INFLECTED: 1.5, WORD: 0.5, AFTER_ANCHOR: 0.5, BEFORE_ANCHOR: 0.5, LATELY: 0.5,
}  # fmt: skip

RARE_COUNT = 3
"""The count under which a morpheme may well have a label that it has not had yet."""
_MOST = 16  # labels from any one source
_FUNCTION_WORD = 20  # translations; a commoner word is not offered once another morpheme accounts for it
_FEW_LABELS, _CLASS = 200, 5  # A class has at least this many forms.
_CROWD = 30  # forms under one key are too many to be alike in a way that tells anything
_USES = 6  # of one form, in recent sentences

Rows = dict[str, list[float]]


@lru_cache(maxsize=2**15)
def _pairs(text: str) -> frozenset[str]:
    padded = f" {folded(text)} "
    return frozenset(padded[n : n + 2] for n in range(len(padded) - 1))


def resemblance(a: str, b: str) -> float:
    """Dice's coefficient over pairs of letters."""
    x, y = _pairs(a), _pairs(b)
    return 2 * len(x & y) / (len(x) + len(y))


class Candidates:
    """The candidates for the morphemes of one sentence, on one tier.

    ``nearby`` has the labels that are confirmed in this sentence. With ``ahead`` those of later morphemes
    count too; in training only earlier ones may.
    """

    tier: LabelTier

    def __init__(
        self, lexicon: Lexicon, example: TrainingExample, nearby: Sequence[str], ahead: bool
    ) -> None:
        self.lexicon, self.example, self.labels = lexicon, example, lexicon.tiers[self.tier]
        self.confirmed: dict[str, dict[str, int]] = {}
        for position, (form, label) in enumerate(zip(example.forms, nearby, strict=True)):
            if label:
                self.confirmed.setdefault(uncapitalised(form), {}).setdefault(label, position)
        self.ahead = ahead
        self.likely = [
            (ahead and label) or self.labels.likeliest(form)
            for form, label in zip(example.forms, nearby, strict=True)
        ]
        """What each morpheme is taken to be, while those before it are decided."""
        self.rows: Rows = {}
        self.kinds: dict[str, str] = {}
        self.blank: list[float] = []

    def row(self, label: str, kind: str = "") -> list[float]:
        row = self.rows.get(label)
        if row is None:
            row = self.rows[label] = self.blank.copy()
            self.kinds[label] = kind
            frequency = self.labels.tokens.get(label)
            if frequency:
                row[FREQUENCY], row[SPREAD] = log1p(frequency) / 5, log1p(self.labels.types[label]) / 3
            else:
                row[NEW] = 1
        return row

    def options(self) -> Options:
        options = Options()
        for position, form in enumerate(self.example.forms):
            seen = self.labels.by_form[form]
            total = sum(seen.values())
            self.rows, self.kinds, self.blank = {}, {}, [0.0] * GIVEN
            self.blank[ONE : TRANSLATED + 1] = (
                1, not total, log1p(total) / 4, min(len(form), 10) / 5, form[:1].isupper(),
                bool(self.example.text),
            )  # fmt: skip
            if form:
                self._recall(position, form, seen, total)
                self.propose(position, form, total)
            for label, row in self.rows.items():
                options.add(label, (hashed(label), hashed(self.kinds[label])), row)
            self.blank[OTHER] = 1
            options.close((0, hashed("other")), self.blank)
        return options

    def _recall(self, position: int, form: str, seen: Mapping[str, int], total: int) -> None:
        for label, count in ranked(seen, _MOST):
            row = self.row(label)
            row[SEEN], row[SHARE] = 1, count / total
        plain = uncapitalised(form)
        if total < RARE_COUNT:
            recased = self.labels.by_form[plain if plain != form else form[:1].upper() + form[1:]]
            for label, count in ranked(recased, _MOST) if recased is not seen else ():
                self.row(label)[RECASED] = count / sum(recased.values()) / (1 + total)
        for label, at in self.confirmed.get(plain, {}).items():
            if at < position or (self.ahead and at != position):
                row = self.row(label)
                row[NEARBY], row[ONLY_NEARBY] = 1, not total

    def propose(self, position: int, form: str, total: int) -> None:
        """Add the labels that the morpheme has not had, and complete the rows."""
        raise NotImplementedError


class TagCandidates(Candidates):
    tier: LabelTier = "pos"
    glosses: Sequence[str]

    @cached_property
    def _open(self) -> list[tuple[str, int]]:
        return ranked(self.labels.types, 2 * _MOST)

    def propose(self, position: int, form: str, total: int) -> None:
        gloss = self.glosses[position]
        with_gloss = self.lexicon.tags_by_gloss[gloss if gloss else "\n"]
        for tag, count in ranked(with_gloss, _MOST // 4):
            self.row(tag)[WITH_GLOSS] = count / sum(with_gloss.values())
        if total < RARE_COUNT and sum(with_gloss.values()) < RARE_COUNT:
            for tag, _ in self._open[:1] if self.example.long else self._open:
                self.row(tag)[OPEN] = 1


class GlossCandidates(Candidates):
    tier: LabelTier = "gloss"

    @cached_property
    def places(self) -> list[int]:
        """Where in the translation each morpheme's likely gloss stands; -1 if nowhere."""
        return list(map(self.example.translation.place, self.likely))

    @cached_property
    def _anchors(self) -> list[tuple[int, int]]:
        """The places of the nearest morphemes on either side that have one, or the translation's ends."""

        def latest(last: int, place: int) -> int:
            return last if place < 0 else place

        before = accumulate(self.places[:-1], latest, initial=-1)
        after = accumulate(self.places[:0:-1], latest, initial=len(self.example.translation.words))
        return list(zip(before, reversed(list(after)), strict=True))

    @cached_property
    def _claims(self) -> dict[int, list[str]]:
        """The forms that seem to account for each word of the translation."""
        claims: dict[int, list[str]] = {}
        for form, place in zip(self.example.forms, self.places, strict=True):
            claims.setdefault(place, []).append(form)
        return claims

    @cached_property
    def _open(self) -> list[tuple[str, int]]:
        """The labels that any new morpheme may get. Where labels are few, classes such as ``n`` count too."""
        types = self.labels.types if len(self.labels.types) <= _FEW_LABELS else {}
        classes = {label: n for label, n in types.items() if n >= _CLASS and not is_punctuation(label)}
        return ranked(self.labels.grammatical | classes, _MOST)

    def _inflections(self, word: str) -> list[tuple[str, str, int, float]]:
        """What the word becomes if its ending changes as those of other glosses' words did."""
        shares = {}
        for cut in range(max(STEM, len(word) - 5), len(word)):
            rewritings = self.lexicon.endings[word[cut:]]
            total = sum(rewritings.values()) + 2
            for new, count in rewritings.items():
                if new != word[cut:]:
                    known = self._attested(word[:cut] + new)
                    shares[cut, new] = count / total * (1 if known else 0.5)
        return [
            (word[:cut] + new, f"ending {word[cut:]} {new}", INFLECTED, share)
            for (cut, new), share in ranked(shares, 2)
        ]

    def _attested(self, gloss: str) -> bool:
        return gloss in self.lexicon.translated or gloss in self.labels.tokens

    @cached_property
    def _from_translation(self) -> list[tuple[str, str, int, float]]:
        """Glosses that the translation suggests: each with its kind, and a column with its value."""
        translation, by_stem, found = self.example.translation, self.lexicon.glosses_by_stem, []
        for word, position in translation.positions.items():
            if position in self._claims and self.lexicon.translated.get(word, 0) > _FUNCTION_WORD:
                continue
            kind = f"after {translation.words[position - 1] if position else ''}"
            written = translation.written[position]
            lower = written.lower()
            rewritings = self.lexicon.endings[lower[-2:]]
            unchanged = (rewritings.get(lower[-2:], 0) + 1) / (sum(rewritings.values()) + 1)
            found.append((lower, kind, WORD, unchanged))
            if written != lower:
                found.append((written, f"name {bool(position)}", WORD, 1.0))
            known = by_stem[word[:GLOSS_STEM]] or by_stem[word[:STEM]]
            close = {gloss: translation.match(gloss).strength for gloss in known}
            found += [(gloss, kind, MATCH, strength) for gloss, strength in ranked(close, 2)]
            found += self._inflections(lower)
        return found

    @cached_property
    def _uses(self) -> dict[str | tuple[str, str], list[tuple[int, str]]]:
        """The recent glosses of each form, and of each form in its word, with their ages."""
        uses: dict[str | tuple[str, str], list[tuple[int, str]]] = {}
        wanted = {*self.example.forms, *self.example.in_words}
        for age, habits in enumerate(self.example.recent):
            for key in habits.keys() & wanted:
                uses.setdefault(key, []).append((age, habits[key]))
                if len(uses[key]) == _USES:
                    wanted.remove(key)
        return uses

    @cached_property
    def _continuity(self) -> float:
        """How much more often the sentence's forms were used lately than chance would have it, as a log."""
        share, odds = sum(map(len, self.example.recent)) / 2 / (1 + self.labels.total), 0.0
        for form in dict.fromkeys(self.example.forms):
            expected = min(share * sum(self.labels.by_form[form].values()), _USES)
            odds += log((len(self._uses.get(form, ())) + 0.5) / (expected + 0.5))
        return odds / sqrt(len(self.example.forms))

    def _recency(self, position: int, form: str) -> None:
        """Mark recent glosses: topics last for a while, and so do an annotator's ways of glossing."""
        for row in (self.blank, *self.rows.values()):
            row[IN_ORDER], row[CONTINUITY] = 1, self._continuity
        if len(self.rows) < 2:
            return
        for key, column in ((form, LATELY), (self.example.in_words[position], LATELY_IN_WORD)):
            for number, (age, gloss) in enumerate(self._uses.get(key, ())):
                if gloss in self.rows:
                    row = self.rows[gloss]
                    row[column] += 0.75**number / 2
                    if not number and column == LATELY:
                        row[LATEST] = 2 / sqrt(2 + age)

    def _alike(self, form: str) -> None:
        forms: dict[str, float] = {}
        for key in likenesses(form):
            others = self.lexicon.alike[key]
            for other in others if len(others) <= _CROWD else ():
                if other not in forms and other != form:
                    plain = folded(other)
                    start = 2 * shared_start(plain, folded(form)) / (len(plain) + len(form))
                    forms[other] = (2 * resemblance(form, other) + start) / 3
        for other, closeness in ranked(forms, 6):
            glosses = self.labels.by_form[other]
            for gloss, count in ranked(glosses, 2):
                if is_punctuation(gloss):  # A placeholder such as ??? tells nothing of other forms.
                    continue
                row = self.row(gloss, "alike")
                row[ALIKE] = max(row[ALIKE], closeness**2)
                row[ALIKE_SHARE] += closeness**2 * count / (1 + sum(glosses.values()))

    def propose(self, position: int, form: str, total: int) -> None:
        translation = self.example.translation
        for row in self.rows.values():
            row[BAG] = 1
        if self.example.recent:
            self._recency(position, form)
        rare = total < RARE_COUNT and not self.example.long
        if rare:
            for label in dict.fromkeys((form, form[:1].upper() + form[1:])):
                self.row(label, f"copy {label == form}")[COPY] = 1
            self._alike(form)
            for label, kind, column, value in self._from_translation:
                self.row(label, kind)[column] = value
            for label, _ in self._open if not total else ():
                self.row(label, "grammatical")[OPEN] = 1
        place = (position + 0.5) / len(self.example.forms)
        for label, row in self.rows.items():
            if not parts(label):
                row[GRAMMATICAL] = is_grammatical(label)
                continue
            row[LEXICAL], row[NAME], row[LABEL_LENGTH] = 1, label[0].isupper(), min(len(label), 10) / 5
            strength, at = translation.match(label)
            if strength:
                claims = self._claims.get(at)
                frequency = self.lexicon.translated.get(translation.words[at], 0)
                row[MATCH], row[EXACT] = strength, strength == 1
                row[CLAIMED] = claims is not None and claims.count(form) < len(claims)
                row[DISTANCE] = abs(place - (at + 0.5) / len(translation.words))
                row[COMMON] = log1p(frequency / (1 + self.labels.tokens.get(label, 0))) / 3
                before, after = self._anchors[position]
                row[AFTER_ANCHOR] = 2 / (1 + abs(at - before - 1.5)) if at != before else 0
                row[BEFORE_ANCHOR] = 2 / (1 + abs(after - at - 1.5)) if at != after else 0
                row[RARE] = 1 / (1 + frequency)
                if rare:
                    row[INVENTED] = strength < 1 and not self._attested(label)
                    row[SPELLING] = resemblance(form, label) ** 2

"""Making one glossed sentence of several people's.

A draft is a sentence, which may hold guesses, and its ``blanks``: the cells that are to stay empty.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from treegloss.comparison import Dispute, Side, Standing, columns, is_single
from treegloss.glosses.comparison.differences import LABEL_TIERS as TITLES
from treegloss.glosses.comparison.differences import UNALIGNED, pieces, place_of, unaligned
from treegloss.glosses.filling import owned, unfilled
from treegloss.glosses.notation import labels, segmented, unescaped
from treegloss.glosses.sentence import LABEL_TIERS, InvalidSentence, LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import nfc
from treegloss.glosses.tiers import cells, filled
from treegloss.tier_comparison import PROVENANCE, Declared, Values, differs, written
from treegloss.tiers.cells import GIVEN_FOR, Attributes, by_name, values_in, with_values
from treegloss.tiers.declaration import Holder, Tier

Cell = tuple[int, int, str]
"""Word, morpheme and tier."""


class Spot(NamedTuple):
    """What a dispute is about: some words of each version, the labels of a morpheme, the lines that do not
    match the words, or a declared tier of the sentence, a word or a morpheme.
    """

    kind: str
    positions: tuple[range, ...] = ()
    morpheme: int = 0
    tiers: tuple[LabelTier, ...] = ()
    declared: Tier | None = None


def _label(morpheme: Morpheme, tier: LabelTier) -> tuple[str, str]:
    return nfc(getattr(morpheme, tier)), morpheme.gloss_boundary if tier == "gloss" else ""


def _shape(word: Word) -> tuple:
    """All of a word but the labels of its morphemes."""
    return nfc(word.form), nfc(segmented(word.morphemes)), nfc(word.gloss), nfc(word.pos)


def _content(words: Sequence[Word]) -> list[tuple]:
    def whole(word: Word) -> tuple:
        own = (nfc(word.gloss), nfc(word.pos)) if word.morphemes or word.punctuation else ("", "")
        values = [_label(piece, tier) for piece in pieces(word) for tier in LABEL_TIERS]
        return nfc(word.form), nfc(segmented(pieces(word))), own, values

    return [whole(word) for word in words]


def _at(sentence: Sentence, positions: range) -> tuple[Word, ...]:
    return sentence.words[positions.start : positions.stop]


def _grid(sentences: Sequence[Sentence]) -> list[tuple[range, ...]]:
    return columns(*([nfc(form) for form in sentence.forms] for sentence in sentences))


def _same(values: Iterator) -> bool:
    first = next(values)
    return all(value == first for value in values)


class GlossMerger:
    def __init__(
        self,
        versions: Sequence[Sentence],
        read: Callable[[Any], Sentence] = Sentence.from_json,
        tiers: Iterable[Tier] = (),
    ) -> None:
        """Find the disputes. ``read`` checks the sentence of a draft."""
        self.versions, self._sentence, self._declared = versions, read, Declared(tiers)
        self.spots = [spot for column in _grid(versions) for spot in self._spots(column)]
        self._lines = [one for one in self._declared.of_sentences(map(cells, versions)) if differs(one[1])]
        self.spots += [Spot(place_of(tier), declared=tier) for tier, _, is_work in self._lines if is_work]
        self.spots += [Spot(UNALIGNED)] * (not _same(map(unaligned, versions)))

    def _spots(self, column: tuple[range, ...]) -> Iterator[Spot]:
        sides = [_at(version, positions) for version, positions in zip(self.versions, column, strict=True)]
        if _same(map(_content, sides)):
            yield from self._tier_spots(column, sides)
        elif not is_single(column) or not _same(nfc(side[0].form) for side in sides):
            yield Spot("words", column)
        elif not _same(_shape(side[0]) for side in sides):
            yield Spot("word", column)
        else:
            for n, morphemes in enumerate(zip(*(side[0].morphemes for side in sides), strict=True)):
                if tiers := tuple(
                    tier for tier in LABEL_TIERS if not _same(_label(m, tier) for m in morphemes)
                ):
                    yield Spot("labels", column, n, tiers)
            yield from self._tier_spots(column, sides)

    def _tier_spots(self, column: tuple[range, ...], sides: Sequence[Sequence[Word]]) -> Iterator[Spot]:
        """The disputes on the declared tiers of words that are divided alike. Others are disputed whole."""
        for at, words in enumerate(zip(*sides, strict=True)):
            positions = tuple(own[at : at + 1] for own in column)
            parts: list[tuple[Holder, int, Sequence[Word | Morpheme]]] = [("word", 0, words)]
            parts += [("morpheme", n, alike) for n, alike in enumerate(zip(*map(pieces, words), strict=True))]
            for holder, n, alike in parts:
                for tier, values in self._declared.of_parts(holder, (part.extra for part in alike)):
                    if differs(values):
                        yield Spot("tier", positions, n, declared=tier)

    @cached_property
    def disputes(self) -> list[Dispute]:
        return [self._described(spot) for spot in self.spots]

    def _described(self, spot: Spot) -> Dispute:
        sides = [self._side(spot, n) for n in range(len(self.versions))]
        if not spot.positions:
            return Dispute(spot.declared.title if spot.declared else "Lines", "", sides)
        words = next(filter(None, map(_at, self.versions, spot.positions)))
        subject = f"“{' '.join(word.form for word in words)}”"
        if spot.declared and spot.declared.holder == "word":
            return Dispute(spot.declared.title, subject, sides)
        if spot.kind in ("words", "word"):
            return Dispute("Words" if spot.kind == "words" else "Morphemes", subject, sides)
        if len(words[0].morphemes) > 1:
            subject = f"“{words[0].morphemes[spot.morpheme].form}” in {subject}"
        title = spot.declared.title if spot.declared else " and ".join(TITLES[tier] for tier in spot.tiers)
        return Dispute(title, subject, sides)

    def _side(self, spot: Spot, n: int) -> Side:
        version = self.versions[n]
        if not spot.positions:
            return Side(written(_line(version, spot)) or "none", [spot.kind], {}, [])
        words = _at(version, spot.positions[n])
        if spot.declared:
            text = written(by_name(_pairs(words[0], spot)).get(spot.declared.name, ()))
        elif spot.kind == "labels":
            text = " · ".join(
                getattr(words[0].morphemes[spot.morpheme], tier) or "none" for tier in spot.tiers
            )
        else:
            text = " ".join(f"{segmented(pieces(word)) or word.form} ‘{labels(word)}’" for word in words)
            text = " · ".join([unescaped(text), *self._word_tiers(spot, n)])
        marks = _marks(spot, spot.positions[n]), _marks(spot, range(len(words)))
        return Side(text or "none", marks[0], Sentence(words).to_json(compact=True), marks[1])

    def _word_tiers(self, spot: Spot, n: int) -> list[str]:
        """The tiers of a disputed word that go with its morphemes, where the versions differ on them."""
        if not is_single(spot.positions):
            return []
        words = (one.words[own.start] for one, own in zip(self.versions, spot.positions, strict=True))
        found = self._declared.of_parts("word", (word.extra for word in words))
        return [f"{tier.title}: {written(values[n]) or 'none'}" for tier, values in found if differs(values)]

    def common(self) -> dict[str, Any]:
        first = self.versions[0]
        for tier, values, is_work in self._lines:
            if not (is_work or values[0] or tier.name in PROVENANCE):  # Only the others know it.
                first = filled(first, tier._replace(is_metadata=True), {"": next(filter(None, values))})
        words, blanks = list(first.words), _empty(first.words, 0)
        for spot in self.spots:
            for at in spot.positions[0] if spot.positions and not spot.declared else ():
                word = words[at]
                if spot.kind == "labels":
                    words[at] = _labelled(word, spot, Morpheme(""))
                    blanks -= {(at, spot.morpheme, tier) for tier in spot.tiers}
                else:
                    words[at] = Word(word.form, punctuation=word.punctuation, extra=word.extra)
                    blanks = {cell for cell in blanks if cell[0] != at}
        return _draft(first._replace(words=tuple(words)), blanks)

    def draft_of(self, version: int) -> dict[str, Any]:
        return _draft(self.versions[version], set())

    def take(self, draft: Mapping[str, Any], dispute: int, version: int | None) -> dict[str, Any]:
        sentence, blanks = self._sentence(draft.get("sentence", {})), _blanks(draft)
        spot = self.spots[dispute]
        if not spot.positions:
            source = sentence if version is None else self.versions[version]
            return _draft(_with_line(sentence, spot, source), blanks)
        *stretches, here = _stretches(spot, _grid([*self.versions, sentence]))
        old = _at(sentence, here)
        new = old if version is None else _at(self.versions[version], stretches[version])
        if spot.declared and self._fits(spot, old) and self._fits(spot, new):
            new = (_with_tier(old[0], spot, new[0]),)
        elif self._fits(spot, old) and self._fits(spot, new):
            new = (_labelled(old[0], spot, new[0].morphemes[spot.morpheme]),)
            settled: set[Cell] = {(here.start, spot.morpheme, tier) for tier in spot.tiers}
            blanks = (blanks - settled) | (_empty(new, here.start) & settled)
        else:
            new, by = tuple(word.accepted() for word in new), len(new) - len(old)
            blanks = {(w + by * (w >= here.stop), m, tier) for w, m, tier in blanks if w not in here}
            blanks |= _empty(new, here.start)
        changed = sentence._replace(words=sentence.words[: here.start] + new + sentence.words[here.stop :])
        if changed.forms != sentence.forms:
            changed = changed._replace(
                text=next((v.text for v in self.versions if v.forms == changed.forms), "")
            )
        return _draft(changed, blanks)

    def standings(self, draft: Mapping[str, Any]) -> list[Standing]:
        sentence = self._sentence(draft.get("sentence", {}))
        grid = _grid([*self.versions, sentence])
        return [self._standing(sentence, spot, grid) for spot in self.spots]

    def _standing(self, sentence: Sentence, spot: Spot, grid: Sequence[tuple[range, ...]]) -> Standing:
        everyone = [*self.versions, sentence]
        if not spot.positions:
            readings: list[Any] = [_line(one, spot) for one in everyone]
            places = [spot.kind]
        else:
            stretches = _stretches(spot, grid)
            sides = list(map(_at, everyone, stretches))
            is_fitting = all(self._fits(spot, words) for words in sides)
            if is_fitting and spot.declared:
                readings = [by_name(_pairs(words[0], spot)).get(spot.declared.name) for words in sides]
            elif is_fitting:
                readings = [
                    [_label(w[0].morphemes[spot.morpheme], tier) for tier in spot.tiers] for w in sides
                ]
            else:
                readings, spot = list(map(_content, sides)), Spot("words")
            places = _marks(spot, stretches[-1])
            if spot.declared:
                places = [f"w{stretches[-1].start}.{spot.morpheme}:{spot.declared.id}"]
        return Standing([n for n, reading in enumerate(readings[:-1]) if reading == readings[-1]], places)

    def _fits(self, spot: Spot, words: Sequence[Word]) -> bool:
        """Whether these words are the one, with its morphemes and undivided gloss, whose labels differ."""
        if spot.kind not in ("labels", "tier") or len(words) != 1:
            return False
        original = self.versions[0].words[spot.positions[0].start]
        if spot.declared:
            forms = ([nfc(piece.form) for piece in pieces(word)] for word in (words[0], original))
            return spot.declared.holder == "word" or _same(forms)
        return _shape(words[0])[1:3] == _shape(original)[1:3]


def _stretches(spot: Spot, grid: Sequence[tuple[range, ...]]) -> list[range]:
    """The positions of a dispute in each version and, last, in the draft, whose edits may have widened it."""
    hit = [c for c in grid if any(set(a) & set(b) for a, b in zip(c, spot.positions, strict=False))]
    return [range(first.start, last.stop) for first, last in zip(hit[0], hit[-1], strict=True)]


def _marks(spot: Spot, positions: range) -> list[str]:
    if spot.kind == "labels":
        return [f"w{positions.start}.{spot.morpheme}:{tier}" for tier in spot.tiers]
    if spot.declared and spot.declared.holder == "morpheme":
        return [f"w{positions.start}.{spot.morpheme}:form"]
    return [f"w{position}" for position in positions]


def _line(sentence: Sentence, spot: Spot) -> Values:
    """What a sentence has in a dispute that is about no word."""
    if spot.declared is None:
        return (unaligned(sentence),)
    own = ((cell.name, cell.value) for cell in cells(sentence) if cell.holder == "sentence")
    return by_name(own).get(spot.declared.name, ())


def _with_line(sentence: Sentence, spot: Spot, source: Sentence) -> Sentence:
    if (tier := spot.declared) is None:
        return sentence._replace(unaligned=source.unaligned)
    own = [cell for cell in cells(source) if (cell.holder, cell.name) == tier.key]
    is_metadata = any(cell.is_metadata for cell in own)
    return filled(sentence, tier._replace(is_metadata=is_metadata), {"": [cell.value for cell in own]})


def _pairs(word: Word, spot: Spot) -> Attributes:
    """Those of the word, or of its morpheme, whose tier is in dispute."""
    return (
        word.extra if spot.declared and spot.declared.holder == "word" else pieces(word)[spot.morpheme].extra
    )


def _with_tier(word: Word, spot: Spot, source: Word) -> Word:
    """The word with another's values on a tier, and with what those were given for."""
    assert spot.declared
    pairs = _pairs(word, spot)
    for name in (spot.declared.name, GIVEN_FOR + spot.declared.name):
        pairs = with_values(pairs, name, values_in(_pairs(source, spot), name))
    if spot.declared.holder == "word":
        return word._replace(extra=pairs)
    if not word.morphemes:
        return (
            word._replace(morphemes=source.morphemes, gloss=source.gloss, pos=source.pos) if pairs else word
        )
    morphemes = list(word.morphemes)
    if pairs != (old := morphemes[spot.morpheme]).extra:
        morphemes[spot.morpheme] = owned(old._replace(extra=pairs), spot.declared.name)
    return word._replace(morphemes=tuple(morphemes))


def _labelled(word: Word, spot: Spot, source: Morpheme) -> Word:
    morphemes = list(word.morphemes)
    if "gloss" in spot.tiers and morphemes[spot.morpheme].gloss != source.gloss:
        morphemes[spot.morpheme] = unfilled(morphemes[spot.morpheme])
    elif "pos" in spot.tiers and morphemes[spot.morpheme].pos != source.pos:
        morphemes[spot.morpheme] = owned(morphemes[spot.morpheme], "pos")
    for tier in spot.tiers:
        morphemes[spot.morpheme] = morphemes[spot.morpheme].labelled(tier, getattr(source, tier))
    if "gloss" in spot.tiers:
        morphemes[spot.morpheme] = morphemes[spot.morpheme]._replace(gloss_boundary=source.gloss_boundary)
    return word._replace(morphemes=tuple(morphemes), guessed=False)


def _empty(words: Sequence[Word], start: int) -> set[Cell]:
    return {
        (w, m, tier)
        for w, word in enumerate(words, start)
        for m, morpheme in enumerate(word.morphemes)
        for tier in LABEL_TIERS
        if not getattr(morpheme, tier)
    }


def _blanks(draft: Mapping[str, Any]) -> set[Cell]:
    try:
        keys = (key.split(":") for key in draft.get("blanks", ()))
        return {(int(word), int(morpheme), tier) for word, morpheme, tier in keys}
    except (AttributeError, TypeError, ValueError) as error:
        raise InvalidSentence("The blanks of a draft are a list such as [“0:1:gloss”].") from error


def _draft(sentence: Sentence, blanks: set[Cell]) -> dict[str, Any]:
    return {"sentence": sentence.to_json(), "blanks": [":".join(map(str, cell)) for cell in sorted(blanks)]}

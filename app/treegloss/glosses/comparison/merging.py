"""Making one glossed sentence of several people's.

A draft is a sentence, which may hold guesses, and its ``blanks``: the cells that are to stay empty.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from treegloss.comparison import Dispute, Side, Standing, columns, is_single
from treegloss.glosses.comparison.differences import LABEL_TIERS as TITLES
from treegloss.glosses.comparison.differences import LINES, lines, pieces, written
from treegloss.glosses.notation import labels, segmented, unescaped
from treegloss.glosses.sentence import LABEL_TIERS, InvalidSentence, LabelTier, Morpheme, Sentence, Word
from treegloss.glosses.spelling import nfc

Cell = tuple[int, int, str]
"""Word, morpheme and tier."""


class Spot(NamedTuple):
    """What a dispute is about: a line, some words of each version, or the labels of a morpheme."""

    kind: str
    positions: tuple[range, ...] = ()
    morpheme: int = 0
    tiers: tuple[LabelTier, ...] = ()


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
        self, versions: Sequence[Sentence], read: Callable[[Any], Sentence] = Sentence.from_json
    ) -> None:
        """Find the disputes. ``read`` checks the sentence of a draft."""
        self.versions, self._sentence = versions, read
        self.spots = [spot for column in _grid(versions) for spot in self._spots(column)]
        self.spots += [
            Spot(place) for place in LINES if not _same(written(lines(v, place)) for v in versions)
        ]

    def _spots(self, column: tuple[range, ...]) -> Iterator[Spot]:
        sides = [_at(version, positions) for version, positions in zip(self.versions, column, strict=True)]
        if _same(map(_content, sides)):
            return
        if not is_single(column) or not _same(nfc(side[0].form) for side in sides):
            yield Spot("words", column)
        elif not _same(_shape(side[0]) for side in sides):
            yield Spot("word", column)
        else:
            for n, morphemes in enumerate(zip(*(side[0].morphemes for side in sides), strict=True)):
                if tiers := tuple(
                    tier for tier in LABEL_TIERS if not _same(_label(m, tier) for m in morphemes)
                ):
                    yield Spot("labels", column, n, tiers)

    @cached_property
    def disputes(self) -> list[Dispute]:
        return [self._described(spot) for spot in self.spots]

    def _described(self, spot: Spot) -> Dispute:
        sides = [self._side(spot, n) for n in range(len(self.versions))]
        if spot.kind in LINES:
            return Dispute(spot.kind.capitalize(), "", sides)
        words = next(filter(None, map(_at, self.versions, spot.positions)))
        subject = f"“{' '.join(word.form for word in words)}”"
        if spot.kind != "labels":
            return Dispute("Words" if spot.kind == "words" else "Morphemes", subject, sides)
        if len(words[0].morphemes) > 1:
            subject = f"“{words[0].morphemes[spot.morpheme].form}” in {subject}"
        return Dispute(" and ".join(TITLES[tier] for tier in spot.tiers), subject, sides)

    def _side(self, spot: Spot, n: int) -> Side:
        version = self.versions[n]
        if spot.kind in LINES:
            return Side(written(lines(version, spot.kind)) or "none", [spot.kind], {}, [])
        words = _at(version, spot.positions[n])
        if spot.kind == "labels":
            text = " · ".join(
                getattr(words[0].morphemes[spot.morpheme], tier) or "none" for tier in spot.tiers
            )
        else:
            text = " ".join(f"{segmented(pieces(word)) or word.form} ‘{labels(word)}’" for word in words)
            text = unescaped(text)
        marks = _marks(spot, spot.positions[n]), _marks(spot, range(len(words)))
        return Side(text or "none", marks[0], Sentence(words).to_json(compact=True), marks[1])

    def common(self) -> dict[str, Any]:
        first = self.versions[0]
        words, blanks = list(first.words), _empty(first.words, 0)
        for spot in self.spots:
            for at in spot.positions[0] if spot.positions else ():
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
        if spot.kind in LINES:
            source = sentence if version is None else self.versions[version]
            return _draft(
                sentence._replace(**{name: getattr(source, name) for name in LINES[spot.kind]}), blanks
            )
        *stretches, here = _stretches(spot, _grid([*self.versions, sentence]))
        old = _at(sentence, here)
        new = old if version is None else _at(self.versions[version], stretches[version])
        if self._fits(spot, old) and self._fits(spot, new):
            new = (_labelled(old[0], spot, new[0].morphemes[spot.morpheme]),)
            cells: set[Cell] = {(here.start, spot.morpheme, tier) for tier in spot.tiers}
            blanks = (blanks - cells) | (_empty(new, here.start) & cells)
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
        if spot.kind in LINES:
            readings: list[Any] = [written(lines(one, spot.kind)) for one in everyone]
            places = [spot.kind]
        else:
            stretches = _stretches(spot, grid)
            sides = list(map(_at, everyone, stretches))
            if all(self._fits(spot, words) for words in sides):
                readings = [
                    [_label(w[0].morphemes[spot.morpheme], tier) for tier in spot.tiers] for w in sides
                ]
            else:
                readings, spot = list(map(_content, sides)), Spot("words")
            places = _marks(spot, stretches[-1])
        return Standing([n for n, reading in enumerate(readings[:-1]) if reading == readings[-1]], places)

    def _fits(self, spot: Spot, words: Sequence[Word]) -> bool:
        """Whether these words are the one, with its morphemes and undivided gloss, whose labels differ."""
        if spot.kind != "labels" or len(words) != 1:
            return False
        original = self.versions[0].words[spot.positions[0].start]
        return _shape(words[0])[1:3] == _shape(original)[1:3]


def _stretches(spot: Spot, grid: Sequence[tuple[range, ...]]) -> list[range]:
    """The positions of a dispute in each version and, last, in the draft, whose edits may have widened it."""
    hit = [c for c in grid if any(set(a) & set(b) for a, b in zip(c, spot.positions, strict=False))]
    return [range(first.start, last.stop) for first, last in zip(hit[0], hit[-1], strict=True)]


def _marks(spot: Spot, positions: range) -> list[str]:
    if spot.kind == "labels":
        return [f"w{positions.start}.{spot.morpheme}:{tier}" for tier in spot.tiers]
    return [f"w{position}" for position in positions]


def _labelled(word: Word, spot: Spot, source: Morpheme) -> Word:
    morphemes = list(word.morphemes)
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
        cells = (key.split(":") for key in draft.get("blanks", ()))
        return {(int(word), int(morpheme), tier) for word, morpheme, tier in cells}
    except (AttributeError, TypeError, ValueError) as error:
        raise InvalidSentence("The blanks of a draft are a list such as [“0:1:gloss”].") from error


def _draft(sentence: Sentence, blanks: set[Cell]) -> dict[str, Any]:
    return {"sentence": sentence.to_json(), "blanks": [":".join(map(str, cell)) for cell in sorted(blanks)]}

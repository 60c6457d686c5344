"""Changing a morpheme, or a run of morphemes within a word, wherever it stands; and taking that back."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.glosses.editing.rewriting import paired
from treegloss.glosses.notation import MISSING, parse, resegmented, segmented, unescaped, with_labels
from treegloss.glosses.sentence import (
    INFIX,
    LABEL_TIERS,
    InvalidSentence,
    LabelTier,
    Morpheme,
    Sentence,
    Word,
)
from treegloss.glosses.spelling import core, folded, nfc, uncapitalised
from treegloss.search.quoting import quoted

Place = tuple[int, int]
"""The number of a word, and that of a morpheme in it."""

_NAMES = {"gloss": "gloss", "pos": "tag"}
_INSIDE = r"[^.:;,_\\/>()\[\]+]"


class Change(NamedTuple):
    """A change. An empty field matches anything or, if new, keeps what is there. ``***`` is no value.

    Without a form, a gloss or tag is renamed on all morphemes, also where it is one part of a longer one.
    """

    form: str = ""
    gloss: str = ""
    pos: str = ""
    word: str = ""
    entire: str = ""
    """Whether the run must be all of its word: any text for yes."""
    translation: str = ""
    new_form: str = ""
    new_gloss: str = ""
    new_pos: str = ""

    @property
    def has_new(self) -> bool:
        """Whether it says what the morphemes are to become."""
        return bool(self.new_form or self.new_gloss or self.new_pos)

    @property
    def description(self) -> str:
        """
        >>> Change("mik", word="tamik", new_form="mi-k", new_gloss="PST-1PL").description
        'mik → mi-k PST-1PL, in tamik'
        """
        old, new = self[:3], (self.new_form or self.form, self.new_gloss, self.new_pos)
        sides = (" ".join(filter(None, side)) for side in ((old, new) if self.has_new else (old,)))
        conditions = [f"in {self.word}"] * bool(self.word) + ["as a whole word"] * bool(self.entire)
        conditions += [f"with “{self.translation}” in the translation"] * bool(self.translation)
        return unescaped(", ".join([" → ".join(sides), *conditions]))


class _Run(NamedTuple):
    """Morphemes in notation, and the marks before and after them, as in ``=ka``."""

    before: str
    morphemes: tuple[Morpheme, ...]
    after: str

    @classmethod
    def from_notation(cls, text: str) -> "_Run":
        morphemes, before, after = list(parse(text)), "", ""
        if len(morphemes) > 1 and not morphemes[0].form and morphemes[1].boundary != INFIX:
            before = morphemes[1].boundary
            morphemes[:2] = [morphemes[1]._replace(boundary="")]
        if len(morphemes) > 1 and not morphemes[-1].form:
            after = morphemes.pop().boundary
        if not all(m.form for m in morphemes) or len(text.split()) > 1:
            raise UserError(f"“{text}” is no run of morphemes. Write it as in ev-ler, with ∅ for a zero.")
        return cls(before, tuple(morphemes), after)

    def labels(self, text: str, tier: LabelTier) -> list[str] | None:
        if not text or len(self.morphemes) == 1:
            return ["" if text == MISSING else text] if text else None
        word = with_labels(Word("word", self.morphemes), text, tier)
        if getattr(word, tier):
            raise UserError(f"“{text}” needs one {_NAMES[tier]} for each of {len(self.morphemes)} morphemes.")
        return [getattr(m, tier) for m in word.morphemes]


class Reanalysis:
    def __init__(self, change: Change) -> None:
        self.change = change = Change(*(nfc(text.strip()) for text in change))
        self._given = {tier: (getattr(change, tier), getattr(change, f"new_{tier}")) for tier in LABEL_TIERS}
        if not (change.form or change.gloss or change.pos):
            raise UserError("Say what to look for: morphemes, a gloss or a tag.")
        if change.new_form and not change.form:
            raise UserError("Say which morphemes are to be replaced.")
        self._old = _Run.from_notation(change.form or "any")
        self._new = _Run.from_notation(change.new_form) if change.new_form else self._old
        self._wanted = {tier: self._old.labels(old, tier) for tier, (old, _) in self._given.items()}
        self._labels = {tier: self._new.labels(new, tier) for tier, (_, new) in self._given.items()}
        self._parts = {
            tier: re.compile(f"(?<!{_INSIDE}){re.escape(old)}(?!{_INSIDE})")
            for tier, (old, _) in self._given.items()
            if not change.form and old not in ("", MISSING)
        }

    @property
    def pattern(self) -> str:
        """A search pattern that is found wherever a run stands, if any can say so."""
        if self.change.form:
            return f"{{form={quoted(self._old.morphemes[0].form)}}}"
        for tier in self._parts:
            expression = re.escape(self._given[tier][0]).replace("/", r"\/")
            return f"{{{tier}=/{expression}/}}"
        return ""

    def may_match(self, form: str, gloss: str, pos: str) -> bool:
        """A quick test of whether a run can start at a morpheme."""
        if self.change.form:
            return nfc(form) == self._old.morphemes[0].form
        return self._has("gloss", gloss, 0) and self._has("pos", pos, 0)

    def _has(self, tier: LabelTier, value: str, at: int) -> bool:
        if part := self._parts.get(tier):
            return bool(part.search(nfc(value)))
        return (wanted := self._wanted[tier]) is None or wanted[at] == nfc(value)

    def _matches(self, morphemes: Sequence[Morpheme], start: int) -> bool:
        before, pattern, after = self._old
        run, following = morphemes[start : start + len(pattern)], morphemes[start + len(pattern) :]
        return (
            len(run) == len(pattern)
            and not (self.change.entire and len(run) < len(morphemes))
            and before in ("", run[0].boundary)
            and after in ("", following[0].boundary if following else "")
            and all(
                (not self.change.form or nfc(m.form) == wanted.form)
                and (not at or (m.boundary, m.at) == (wanted.boundary, wanted.at))
                and all(self._has(tier, getattr(m, tier), at) for tier in LABEL_TIERS)
                for at, (m, wanted) in enumerate(zip(run, pattern, strict=True))
            )
        )

    def places(self, sentence: Sentence) -> Iterator[Place]:
        """Where the runs start. They do not overlap."""
        if folded(self.change.translation) not in folded(" ".join(text for _, text in sentence.translations)):
            return
        for at, word in enumerate(sentence.words):
            if self.change.word and uncapitalised(core(word.form)) != uncapitalised(core(self.change.word)):
                continue
            start = 0
            while start < len(word.morphemes):
                if is_match := self._matches(word.morphemes, start):
                    yield at, start
                start += len(self._old.morphemes) if is_match else 1

    @property
    def length(self) -> int:
        return len(self._old.morphemes)

    def changed(self, word: Word, start: int) -> Word | None:
        """The word with the run at ``start`` changed; None where an infix would lose its place."""
        end = start + self.length
        old, rest = word.morphemes[start:end], list(word.morphemes[end:])
        run = list(self._reshaped(old) if self.change.new_form else old)
        has_infix = old[0].boundary == INFIX or (rest and rest[0].boundary == INFIX)
        if has_infix and (len(run) != len(old) or self._new.before or self._new.after):
            return None
        for tier in LABEL_TIERS:
            for at, label in enumerate(self._labels[tier] or ()):
                if label and (part := self._parts.get(tier)):
                    label = label.join(part.split(nfc(getattr(run[at], tier))))
                run[at] = run[at].labelled(tier, label)
        if self.change.new_form and len(run) == len(old):
            # With another form and another gloss it is another morpheme, of which the file said nothing.
            run = [
                m._replace(extra=()) if m.form != was.form and m.gloss != was.gloss else m
                for m, was in zip(run, old, strict=True)
            ]
        if self._new.before and start:
            run[0] = run[0]._replace(boundary=self._new.before, gloss_boundary="")
        if self._new.after and rest:
            rest[0] = rest[0]._replace(boundary=self._new.after, gloss_boundary="")
        try:
            return (
                Sentence((word._replace(morphemes=(*word.morphemes[:start], *run, *rest)),)).check().words[0]
            )
        except InvalidSentence:
            return None

    def _reshaped(self, old: Sequence[Morpheme]) -> Iterator[Morpheme]:
        """The new morphemes. If as many as before, all keep their values; else only unchanged ones do."""
        new, kept = self._new.morphemes, old
        if len(new) != len(old):
            kept = resegmented(Word("word", tuple(old)), segmented(new)).morphemes
        for at, (m, shape) in enumerate(zip(kept, new, strict=True)):
            joint = shape if at else old[0]
            yield m._replace(form=shape.form, boundary=joint.boundary, at=joint.at, gloss_boundary="")

    def applied(self, sentence: Sentence, places: Collection[Place]) -> Sentence:
        words = list(sentence.words)
        for at, start in sorted(places, reverse=True):
            words[at] = self.changed(words[at], start) or words[at]
        return sentence._replace(words=tuple(words))


def reverted(before: Sentence, after: Sentence, current: Sentence) -> tuple[Sentence, int]:
    """Take back a change in the words that have not been edited since, and count those that have been."""
    words, edited = list(current.words), 0
    moved = paired(current.forms, after.forms)
    for at, (old, new) in enumerate(zip(before.words, after.words, strict=True)):
        if old != new:
            if at in moved and words[moved[at]] in (old, new):
                words[moved[at]] = old
            else:
                edited += 1
    return current._replace(words=tuple(words)), edited

"""The known words with their lemmas and morphology. These are counts, so forgetting is exact."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Mapping
from operator import itemgetter
from typing import Any, NamedTuple

from treegloss.comparison import shared_start
from treegloss.numerics.tallies import NOTHING, Key, Tally, add, ranked
from treegloss.parser.completion.inflection.edits import Edit, Ending, Joint, edit, lowered

NEIGHBOURS = 5
"""How many of the words with the longest shared ending vote on a new word."""
LETTER_WEIGHT = 2.5
"""How much more a vote counts for each further shared letter."""
OTHER_SHAPE_WEIGHT = 0.05
_ENDING = 8  # the most shared letters that count
_RELATIVES = 2  # on either side


class Entry(NamedTuple):
    lemma: str
    morph: str
    edit: Edit


Analogue = tuple[float, int, Entry]
"""The weight of a vote, the number of shared letters, and the entry."""


class Lexicon:
    def __init__(self, data: Mapping[str, Any] = NOTHING) -> None:
        self.words: dict[str, Tally[str, Entry]] = {}  # by POS and form
        self._forwards: dict[str, list[str]] = {}  # by POS, the forms in order
        self._backwards: dict[str, list[str]] = {}  # and the same, spelled backwards
        # The rest are in lower case, and count entries, however often each occurs.
        self.endings: Tally[tuple[str, str], Ending] = Tally()  # by POS and morphology
        self.joints: Tally[str, Joint] = Tally()  # by POS
        self.stems: Tally[str, str] = Tally()  # by POS, the last stems of lemmas
        self.pieces: dict[str, int] = {}  # forms and stems of any POS
        self.modifiers: dict[str, int] = {}  # what stands before a joint
        self.raised: dict[str, int] = {}  # by POS, the forms without capitals whose lemmas have some
        self.memory: dict[tuple, Any] = {}
        """What has been worked out from the counts since they last changed."""
        endings = [Ending(*row) for row in data.get("endings", ())]
        for pos, columns in data.get("words", {}).items():
            words = self.words[pos] = Tally()
            for form, lemma, morph, count, ending, joint, place, stem in zip(*columns, strict=True):
                how = Edit(endings[ending], joint and Joint(*joint), place, stem)
                words.add(form, entry := Entry(lemma, morph, how), count)
                self._index(pos, form, entry, 1)
            self._forwards[pos] = sorted(words.rows)
            self._backwards[pos] = sorted(form[::-1] for form in words.rows)

    def to_json(self) -> dict[str, Any]:
        """For each POS, the columns of its entries. They have their edits, which are slow to find."""
        endings: dict[Ending, int] = {}
        words = {}
        for pos in sorted(self.words):
            rows = (
                (form, lemma, morph, count, endings.setdefault(how.ending, len(endings)), *how[1:])
                for form, (lemma, morph, how), count in self.words[pos].triples()
            )
            words[pos] = list(zip(*rows, strict=True))
        return {"words": words, "endings": list(endings)}

    def count(self, pos: str, form: str, lemma: str, morph: str, change: int) -> None:
        self.memory.clear()
        if pos not in self.words:
            self.words[pos], self._forwards[pos], self._backwards[pos] = Tally(), [], []
        words, entry = self.words[pos], Entry(lemma, morph, edit(lowered(form), lowered(lemma or form)))
        was_known = form in words.rows
        if change := words.add(form, entry, change):
            self._index(pos, form, entry, change)
        if was_known != (form in words.rows):
            for forms, text in (self._forwards[pos], form), (self._backwards[pos], form[::-1]):
                if was_known:
                    del forms[bisect_left(forms, text)]
                else:
                    insort(forms, text)
        if not words.rows:
            del self.words[pos], self._forwards[pos], self._backwards[pos]

    def _index(self, pos: str, form: str, entry: Entry, change: int) -> None:
        if entry.lemma:
            if form.islower() and not entry.lemma.islower():
                add(self.raised, pos, change)
            form, (ending, joint, place, stem) = lowered(form), entry.edit
            self.endings.add((pos, entry.morph), ending, change)
            self.stems.add(pos, stem, change)
            add(self.pieces, stem, change)
            add(self.pieces, form, change)
            if joint:
                self.joints.add(pos, joint, change)
            if place:
                add(self.modifiers, form[:place], change)

    def relatives(self, form: str, pos: str) -> list[tuple[int, str, Entry]]:
        """Entries of the form's neighbours in the alphabet that may have its stem, by the length of that."""
        forms, found = self._forwards.get(pos, []), []
        place = bisect_left(forms, form)
        start = form[: (least := max(2 + (len(form) > 4), len(form) - 5))]
        for other in forms[max(place - _RELATIVES, 0) : place + _RELATIVES]:
            if other.startswith(start) and (same := shared_start(form, other)) >= max(least, len(other) - 4):
                found += [(same, other, entry) for entry in self.words[pos].rows[other]]
        return sorted(found)

    def entries(self, form: str, pos: str) -> Mapping[Entry, int]:
        """Those of a word or, failing that, of the word with or without a capital."""
        if not (words := self.words.get(pos)):
            return NOTHING
        row = words.rows.get
        return row(form) or row(lowered(form)) or row(form.capitalize(), NOTHING)

    def analogues(self, form: str, pos: str) -> list[Analogue]:
        """The entries of the other words of this POS that share the longest endings with the form."""
        if pos not in self.words:
            return []
        if known := self.memory.get(("analogues", form, pos)):
            return known
        words, others, backwards = self.words[pos].rows, self._backwards[pos], form[::-1]
        start = bisect_left(others, backwards)
        end = start + (form in words)
        found: list[Analogue] = []
        is_capital, is_number = form[0].isupper(), form[0].isdigit()
        ending = backwards[:_ENDING]
        while len(found) < NEIGHBOURS and end - start < len(others):
            before, after = others[start - 1] if start else "", others[end] if end < len(others) else ""
            while not (before.startswith(ending) or after.startswith(ending)):
                ending = ending[:-1]
            shared = len(ending)
            weight = LETTER_WEIGHT**shared
            low = bisect_left(others, ending, 0, start)
            high = bisect_right(others, ending, end, key=itemgetter(slice(shared)))
            # Of very many with the same ending, take a sample that is spread evenly.
            stride = (high - end + start - low) // (2 * NEIGHBOURS - len(found)) + 1
            for other in others[low:start:stride] + others[end:high:stride]:
                entries, first = words[other[::-1]], other[-1]
                is_alike = first.isupper() is is_capital and first.isdigit() is is_number
                vote = weight if is_alike else weight * OTHER_SHAPE_WEIGHT
                for entry in sorted(entries) if len(entries) > 1 else entries:
                    found.append((vote / len(entries), shared, entry))
            start, end = low, high
        self.memory["analogues", form, pos] = found
        return found

    def commonest(self, counts: Mapping[Key, int], limit: int, *name: str) -> list[tuple[Key, float]]:
        """The highest of some counts, with their shares. They are remembered under a name."""
        if name not in self.memory:
            total = sum(counts.values()) + 1
            self.memory[name] = [(key, count / total) for key, count in ranked(counts, limit)]
        return self.memory[name]

"""What the markers of a Toolbox file probably mean: by their names, or by the columns of their lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from treegloss.formats.glosses.interlinear import morphs, roles
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.formats.glosses.toolbox.columns import MEASURES, Field, is_under
from treegloss.formats.glosses.toolbox.markers import ALIGNED, by_name

_LOOKED_AT = 40
_SINGLE = ("morphemes", "gloss", "pos", "id", "note", "speaker", "start", "end", "media")


def _share(flags: Sequence[bool]) -> float:
    return sum(flags) / max(len(flags), 1)


class _Survey:
    """The first fields of a file, and the roles that their markers have so far."""

    def __init__(self, sample: Sequence[Field]) -> None:
        self.sample = sample
        self.counts = Counter(field.marker for field in sample)
        self.markers = list(self.counts)[:100]
        self.roles = {marker: by_name(marker)[0] for marker in self.counts}
        self.filled: dict[str, list[int]] = defaultdict(list)
        for n, field in enumerate(sample):
            if field.text and len(field.text) < 3000 and len(self.filled[field.marker]) < _LOOKED_AT:
                self.filled[field.marker].append(n)

    def having(self, role: str) -> list[str]:
        found = (marker for marker in self.roles if self.roles[marker] == role)
        return sorted(found, key=lambda marker: (not self.filled[marker], roles.rank(marker)))

    def free(self, after: str = "") -> list[str]:
        """Markers that have text, and no role yet."""
        start = self.markers.index(after) + 1 if after in self.markers else 0
        return [marker for marker in self.markers[start:] if not self.roles[marker] and self.filled[marker]]

    def give(self, role: str, candidates: Sequence[str]) -> str:
        """Give a role to the first candidate alone."""
        self.roles.update(dict.fromkeys(self.having(role), "") | dict.fromkeys(candidates[:1], role))
        return candidates[0] if candidates else ""

    def texts(self, marker: str) -> list[str]:
        return [self.sample[n].text for n in self.filled[marker]]

    def length(self, marker: str) -> float:
        return sum(len(text.split()) for text in self.texts(marker)) / max(len(self.filled[marker]), 1)

    def _pairs(self, above: str, below: str) -> list[tuple[Field, Field]]:
        """Fields of the two markers that are close enough to be in one bundle."""
        found = []
        for n in self.filled[below]:
            near = [*reversed(self.sample[max(n - 7, 0) : n]), *self.sample[n + 1 : n + 3]]
            other = next((field for field in near if field.marker == above), None)
            if other and len(other.text) < 3000 and len(other.items) > 1:
                found.append((other, self.sample[n]))
        return found

    def fills(self, above: str, below: str) -> float:
        """How often a line keeps to the columns of another."""
        pairs = [pair for pair in self._pairs(above, below) if len(pair[1].items) > 1]
        return _share([_is_aligned(lower, upper) for upper, lower in pairs])

    def follows(self, above: str, below: str) -> bool:
        """Whether a line matches the words of another, by columns or by count."""
        pairs = self._pairs(above, below)
        groups = (len(morphs.grouped([Cell(item) for item in lower.items])) for _, lower in pairs)
        counted = [len(a.items) in (len(b.items), n) for (a, b), n in zip(pairs, groups, strict=True)]
        return _share(counted) > 0.8 or _share([_is_aligned(*pair) for pair in pairs]) > 0.6

    def text(self) -> str:
        named = self.having("text")
        if lower := next(iter(self.having("morphemes") + self.having("gloss")), ""):
            earlier = self.markers[: self.markers.index(lower)] if lower in self.markers else []
            fitting = [m for m in (*named, *self.free()) if m in earlier and self.follows(m, lower)]
            return self.give("text", fitting + named)
        leading = [a for a, b in pairwise(self.markers) if a in self.free() and self.follows(a, b)]
        return self.give("text", named or leading or sorted(self.free(), key=lambda m: self.length(m) < 2))

    def bundle(self, text: str) -> None:
        """Take unnamed lines under the text for its morphemes, glosses and tags, in that order."""
        is_named = bool(self.having("gloss"))
        lines = [marker for marker in self.free(text) if self.follows(text, marker)]
        cut = [m for m in lines if any(re.search(r"\w *[-=] *\w", own) for own in self.texts(m))]
        if not self.having("morphemes") and (cut if is_named else len(lines) > 1):
            self.give("morphemes", cut or lines)
        parent = next(iter(self.having("morphemes")), text)
        for role in () if is_named else ("gloss", "pos"):
            self.give(role, self.having(role) or [marker for marker in self.free(parent) if marker in lines])
        for marker in self.free():
            if self.fills(text, marker) > 0.7:
                self.roles[marker] = "word-tier"
            elif parent != text and self.fills(parent, marker) > 0.6:
                self.roles[marker] = "morpheme-tier"

    def id(self, text: str) -> None:
        """Find the id's marker. The one that opens a record may open each sentence, or a text of many."""
        ends = [self.counts[marker] for marker in self.having("translation")]
        sentences = max(ends, default=self.counts[text] / 2)
        before = self.markers[: self.markers.index(text)] if text in self.markers else []
        named = self.having("id")
        frequent = [m for m in (*named, *before) if 2 * self.counts[m] >= sentences]
        if named != ["ref"]:
            self.give("id", [m for m in frequent if m in named or (not self.roles[m] and self.counts[m] > 1)])


def _is_aligned(above: Field, below: Field) -> bool:
    is_padded = above.is_padded or below.is_padded
    return is_padded and any(is_under(above, below, measure) for measure in MEASURES)


def guessed(sample: Sequence[Field]) -> dict[str, str]:
    survey = _Survey(sample)
    for role in _SINGLE:
        survey.give(role, survey.having(role))
    if text := survey.text():
        survey.bundle(text)
        if not survey.having("translation") and not by_name(text)[0]:
            last = [marker for marker, role in survey.roles.items() if role in ALIGNED][-1]
            survey.give("translation", [marker for marker in survey.free(last) if survey.length(marker) >= 2])
        survey.id(text)
    return {marker: role or "keep" for marker, role in survey.roles.items()}


def rivals(guesses: dict[str, str], samples: dict[str, list[str]]) -> list[str]:
    """The markers that may have the text, the guessed one first, if no name or line of glosses tells."""
    texts = [marker for marker, role in guesses.items() if role == "text" and samples[marker]]
    if not texts or by_name(texts[0])[0] or not {"morphemes", "gloss"}.isdisjoint(guesses.values()):
        return []
    unnamed = (marker for marker in guesses if marker not in texts and not by_name(marker)[0])
    return texts + [marker for marker in unnamed if len(samples[marker]) > 1 and " " in samples[marker][0]]


def joining(sample: Sequence[Field], chosen: dict[str, str]) -> str:
    """Whether morphemes are ``joined`` or ``apart``. Glosses without morphemes are of whole words."""
    if "morphemes" not in chosen.values():
        return "joined" if "gloss" in chosen.values() else "apart"
    items = [item for field in sample if chosen.get(field.marker) == "morphemes" for item in field.items]
    apart = sum(morphs.edges(item)[1] != item for item in items)
    return "joined" if sum(map(morphs.has_inner_marks, items)) > apart else "apart"

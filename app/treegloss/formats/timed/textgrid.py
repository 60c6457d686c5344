"""A TextGrid as sentences: what each tier holds, whose it is, and which labels each sentence has."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from treegloss.formats.base import Located, Malformed
from treegloss.formats.glosses.interlinear import part_tiers, roles
from treegloss.formats.glosses.interlinear.fields import Slot, slot, stamp, with_fields
from treegloss.formats.glosses.interlinear.lines import ROWS, aligned
from treegloss.formats.io.questions import which_has_text
from treegloss.formats.io.source import Field, Source
from treegloss.formats.timed import praat
from treegloss.formats.timed.praat import Item
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import LABEL_TIERS, Sentence

_ROLES = roles.titles("text", *ROWS, "translation", "note", "id", "speaker") | {"keep": "A further tier"}
_PAUSES = {"0.2": "A pause of 0.2 s", "0.5": "A pause of 0.5 s", "1": "A pause of 1 s", "2": "A pause of 2 s"}
_SILENCE = re.compile(r"<(?:p:?|sil|eps|pause)>|[_#]|")
_SEPARATOR = re.compile(r"@| - |[-_:/. ]")
_FINE = re.compile(r"(?i)phon|syll|seg|tone|tobi|mau|kan|break|misc|event")
_SAMPLE = 300


@dataclass(eq=False)
class Track:
    """A tier, with what it is taken for."""

    name: str
    tier: praat.Tier
    role: str = ""
    language: str = ""
    speaker: str = ""

    @cached_property
    def said(self) -> list[Item]:
        items = [item for item in self.tier.items if not _SILENCE.fullmatch(item.text)]
        # An aligner leaves no interval empty, and has its own names for pauses, which are words elsewhere.
        if len(items) == len(self.tier.items) and not any(" " in item.text for item in items):
            return [item for item in items if item.text not in ("sil", "sp")]
        return items

    @cached_property
    def length(self) -> float:
        """The mean number of words in a label."""
        return sum(item.text.count(" ") + 1 for item in self.said) / max(len(self.said), 1)

    @property
    def slot(self) -> Slot:
        return slot(self.role, self.language if self.role == "translation" else self.name)


@dataclass
class Unit:
    """A sentence, with the labels of each tier in it."""

    track: Track
    start: float
    end: float
    labels: dict[Track, list[Item]] = field(default_factory=dict)

    @property
    def place(self) -> int:
        return self.labels[self.track][0].at

    def having(self, role: str) -> Track | None:
        return next((track for track in self.labels if track.role == role), None)

    @property
    def words(self) -> list[Item]:
        return self.labels[track] if (track := self.having("words")) else []

    def by_words(self, track: Track) -> list[list[Item]] | None:
        """A tier's labels in each word. None if there are no words, or it has a line for all of them."""
        words, items = self.words, self.labels[track]
        if not words or track.role not in (*ROWS, "keep"):
            return None
        if (
            len(items) == 1 < len(words)
            and items[0].start < words[0].middle
            and words[1].middle < items[0].end
        ):
            return None
        groups: list[list[Item]] = [[] for _ in words]
        starts = [word.start for word in words]
        for item in items:
            groups[max(bisect_right(starts, item.middle) - 1, 0)].append(item)
        return groups


def _holder(spans: Sequence[Item | Unit], item: Item) -> int | None:
    """The number of the span in which an item's middle lies."""
    at = bisect_right(spans, item.middle, key=lambda span: span.start) - 1
    return at if at >= 0 and item.middle <= spans[at].end else None


def _inside(track: Track, spans: Sequence[Item | Unit]) -> float:
    sample = track.said[:_SAMPLE]
    return sum(_holder(spans, item) is not None for item in sample) / max(len(sample), 1)


def _named(track: Track) -> None:
    """Take the role from the name, and what is left of that for a speaker: ``ge@A``, ``Ann - words``."""
    name = track.tier.name[:200]
    track.role, track.language = roles.guess(name)
    if (
        re.search(r"(?i)^(?:gloss(?:es)?|translations?)(?:[-_ ][a-z]{2,3}| ?\(.*\))?$", name)
        and name[-1:] != name[-1:].upper()
    ):
        return
    cuts = sorted(_SEPARATOR.finditer(name), key=lambda cut: cut[0] not in ("@", " - "))
    for before, after in ((name[: cut.start()], name[cut.end() :]) for cut in cuts):
        for part, rest in sorted([(before, after), (after, before)], key=lambda pair: len(pair[0]) < 2):
            if (found := roles.guess(part))[0] in _ROLES or _FINE.match(part):
                track.role, track.language, track.speaker = found[0] or "keep", found[1], rest.strip()
                return
    track.role = track.role or "keep" * bool(_FINE.match(name))


def _guess(tracks: Sequence[Track]) -> None:
    """A tier whose name says nothing is a speaker's, unless it has single words or lies inside another."""
    for track in tracks:
        _named(track)
        if track.role not in ("", *_ROLES) or (track.tier.has_points and track.role in ("", "text")):
            track.role = "keep"
        abutting = sum(a.end == b.start for a, b in pairwise(track.said))
        if (
            track.role == "text"
            and track.length == 1
            and len(track.said) > 3
            and 2 * abutting > len(track.said)
        ):
            track.role = "words"
    for track in sorted((track for track in tracks if not track.role), key=lambda track: -track.length):
        speech = [other for other in tracks if other.role in ("text", "words") and other.said]
        is_apart = all(_inside(track, other.said) < 0.6 for other in speech)
        is_speech = bool(track.said) and is_apart and (track.length > 1.2 or not speech)
        track.role, track.speaker = ("text", track.name) if is_speech else ("keep", "")
    for number, track in enumerate(tracks):
        twins = (t for t in tracks[:number] if (t.role, t.speaker) == (track.role, track.speaker) and t.said)
        if track.role in roles.SINGLE and any(_inside(track, twin.said) > 0.6 for twin in twins):
            track.role = "keep"


def _ask(source: Source, tracks: Sequence[Track]) -> None:
    """Of tiers with the same intervals and names that say nothing, any may be the others' translation."""
    unnamed = [track for track in tracks if track.length > 1.2 and not roles.guess(track.name)[0]]
    for text in (track for track in unnamed if track.role == "text" and track.speaker == track.name):
        times = {item[:2] for item in text.said}
        twins = [t for t in unnamed if t.role == "keep" and {item[:2] for item in t.said} == times]
        if twins:
            samples = {track.name: track.said[0].text[:200] for track in (text, *twins)}
            doubt = f"The tiers “{text.name}” and “{twins[0].name}” have the same intervals."
            source.ask(which_has_text(doubt, samples, "text", "keep"))


def _tracks(source: Source, grid: praat.Grid) -> list[Track]:
    tracks: dict[str, Track] = {}
    for number, tier in enumerate(grid.tiers, 1):
        name = " ".join(tier.name.split()) or "tier"
        name += f" {number}" * (name in tracks)
        tracks[name] = Track(name, tier)
    _guess(list(tracks.values()))
    _ask(source, list(tracks.values()))
    chosen = source.map(
        Field(t.name, t.role, _ROLES, tuple(item.text[:200] for item in t.said[:3])) for t in tracks.values()
    )
    for track in tracks.values():
        if chosen[track.name] == "text" != track.role and not track.speaker:
            track.speaker = track.name
        track.role = chosen[track.name]
    speakers = {track.speaker for track in tracks.values() if track.role in ("text", "words")}
    for track in tracks.values():
        if track.speaker not in speakers or (len(speakers) == 1 and not re.search("@| - ", track.name)):
            track.speaker = ""
    return list(tracks.values())


def _by_pauses(source: Source, track: Track) -> Iterator[Unit]:
    pause, words = float(source.option("sentence end", "0.5", _PAUSES)), list[Item]()
    source.warn(-1, "No tier has sentences, so the words were grouped by their pauses.")
    for word, after in zip(track.said, [*track.said[1:], None], strict=True):
        words.append(word)
        if after is None or after.start - word.end >= pause or word.text.endswith((".", "?", "!")):
            yield Unit(track, words[0].start, word.end, {track: words})
            words = []


def units(source: Source, grid: praat.Grid) -> tuple[list[Track], list[Unit]]:
    """The tiers, and the sentences of all speakers in the order of time."""
    tracks = _tracks(source, grid)
    found = {
        t: [Unit(t, i.start, i.end, {t: [i]}) for i in t.said] for t in tracks if t.role == "text" and t.said
    }
    for role in ("words", "morphemes"):
        for track in (track for track in tracks if track.role == role and track.said):
            if not any(not track.speaker or other.speaker in ("", track.speaker) for other in found):
                found[track] = list(_by_pauses(source, track))
    if not found and any(track.said for track in tracks):
        raise Malformed(-1, "No tier holds the text. Give one that role.")
    for track in (track for track in tracks if track not in found):
        owners = [one for one in found if track.speaker in ("", one.speaker)] or list(found)
        owners.sort(key=lambda one: -_inside(track, found[one]))
        for item in track.said:
            holders = (found[one][at] for one in owners if (at := _holder(found[one], item)) is not None)
            if unit := min(
                holders, key=lambda u: abs(u.start - item.start) + abs(u.end - item.end), default=None
            ):
                unit.labels.setdefault(track, []).append(item)
            else:
                source.warn(item.at, "A label that lies in no sentence was left out.")
    return tracks, sorted((unit for own in found.values() for unit in own), key=lambda unit: unit.start)


def empty_at(track: Track, start: float, end: float) -> Item | None:
    """The interval with these bounds, if it is empty."""
    items = track.tier.items
    at = bisect_left(items, start - 0.001, key=lambda item: item.start)
    fits = (i for i in items[at : at + 1] if abs(i.start - start) + abs(i.end - end) < 0.002 and not i.text)
    return next(fits, None)


def _cell(role: str, items: Sequence[Item]) -> str:
    """The labels in one word. Morphemes that have no mark between them get a hyphen."""
    if role in ("keep", "words"):
        return " ".join(item.text for item in items)
    text = ""
    for item in items:
        is_marked = item.text[0] in "-=~"
        text = text.rstrip("-=~") if is_marked else text + "-" * (text[-1:] not in "-=~")
        text += item.text
    return text


def _by_morphemes(morphemes: Sequence[Item], items: Sequence[Item]) -> Sequence[Item]:
    """The labels in one word, with a mark for each morpheme that has none, lest the later ones shift."""
    own = {item[:2]: item for item in items}
    if own and own.keys() < {one[:2] for one in morphemes} and not any("-" in i.text[1:-1] for i in items):
        return [own.get(one[:2]) or one._replace(text=MISSING) for one in morphemes]
    return items


def sentence_of(unit: Unit) -> Sentence:
    rows: dict[str, str | list[str]] = {}
    text, values = "", [(Slot("meta", "speaker"), unit.track.speaker * (not unit.having("speaker")))]
    values += [
        (Slot("meta", name), stamp(max(round(1000 * getattr(unit, name)), 0))) for name in ("start", "end")
    ]
    # Where words were added in an edit, an interval has several.
    sizes = [word.text.count(" ") + 1 for word in unit.words]
    morphemes = unit.by_words(cut) if (cut := unit.having("morphemes")) else None
    for track, items in unit.labels.items():
        line, groups, cells = " ".join(item.text for item in items), unit.by_words(track), []
        for n, (group, size) in enumerate(zip(groups or (), sizes, strict=False)):
            labels = _by_morphemes(morphemes[n], group) if morphemes and track.role in LABEL_TIERS else group
            parts = _cell(track.role, labels).split(" ", size - 1)
            cells += parts + [""] * (size - len(parts))
        if track.role == "text":
            text = line
        elif track.role in ROWS and track.role not in rows:
            rows[track.role] = cells or line
        elif cells:
            values.append(
                (Slot("keep", part_tiers.OF_WORDS + track.name), " ".join(map(part_tiers.item, cells)))
            )
        else:
            values.append((Slot("keep", track.name) if track.role in ROWS else track.slot, line))
    return part_tiers.spread(with_fields(aligned(text, **rows), values, unit.place))


def read(source: Source) -> Located:
    _, found = units(source, praat.parsed(source.text))
    return ((unit.place, sentence_of(unit)) for unit in found)

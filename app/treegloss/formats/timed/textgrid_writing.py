"""Writing a TextGrid. In one that was read, labels change, and tiers are added where they are needed."""

import re
from collections.abc import Collection, Iterator, Sequence

from treegloss.formats.base import GLOSSES, Format, Header, one_line, unspaced
from treegloss.formats.glosses.displayed.example import slots
from treegloss.formats.glosses.interlinear import lines
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.formats.timed import praat, textgrid
from treegloss.formats.timed.praat import Item, Tier
from treegloss.formats.timed.textgrid import Track, Unit
from treegloss.formats.timed.times import timed
from treegloss.formats.verbatim.edition import Edition
from treegloss.formats.verbatim.patching import Patch, applied
from treegloss.formats.verbatim.text import Text
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import Sentence

_Key = tuple[str, str]
"""A role, with the language of a translation or the name of a further tier."""


def _values(sentence: Sentence) -> dict[_Key, list[str]]:
    """What each tier would say: an item a word, or one for the sentence."""
    text, rows = lines.rows(sentence.confirmed())
    found = {("text", ""): [one_line(text)], **{(role, ""): row for role, row in rows.items()}}
    for language, translation in sentence.translations:
        found.setdefault(("translation", language), []).append(one_line(translation))
    found["note", ""] = list(map(one_line, sentence.notes))
    found["id", ""] = [sentence.id]
    return found | {("keep", name): [one_line(line)] for name, line in sentence.tiers}


def _key(track: Track) -> _Key:
    return track.role, {"translation": track.language, "keep": track.name}.get(track.role, "")


def _name(key: _Key, speaker: str) -> str:
    role, detail = key
    return (detail if role == "keep" else "_".join(filter(None, key))) + f"@{speaker}" * bool(speaker)


def _row(sentence: Sentence, track: Track, values: dict[_Key, list[str]]) -> list[str]:
    """A tier's item for each word."""
    if track.role == "keep":
        return [hidden(word.extra, track.name) or "" for word in sentence.words]
    row = list(map(unspaced, sentence.forms)) if track.role == "words" else values[_key(track)]
    return row if len(row) == len(sentence.words) else [""] * len(sentence.words)


def _spread(items: Sequence[Item], text: str, mark: str = " ") -> Iterator[Patch]:
    """A part in each interval if there are as many, and otherwise all in the first."""
    parts = text.split() if mark == " " else re.split(r"(?<=[^\\])(?=[-=~])", text)
    if mark != " " and not any(item.text[0] in "-=~" for item in items[1:] if item.text):
        parts = [parts[0], *(part.removeprefix("-") for part in parts[1:])]
    parts = parts if len(parts) == len(items) > 1 else [text, *[""] * len(items)]
    yield from (
        (i.at, i.until, praat.label(part)) for i, part in zip(items, parts, strict=False) if i.text != part
    )


def _word_patches(unit: Unit, track: Track, was: Sentence, now: Sentence) -> Iterator[Patch]:
    old, new = (_row(one, track, _values(one)) for one in (was, now))
    groups = (track in unit.labels and unit.by_words(track)) or [[] for _ in unit.words]
    places, at = slots(was.forms, now.forms), 0
    for word, items in zip(unit.words, groups, strict=True):
        size = word.text.count(" ") + 1
        before, cells = old[at : at + size], [new[n] for slot in places[at : at + size] for n in slot]
        at += size
        if cells != before and (items := items or list(filter(None, [textgrid.empty_at(track, *word[:2])]))):
            text = " ".join(cell or MISSING for cell in cells) if {*cells} - {"", MISSING} else ""
            yield from _spread(items, text, " " if track.role == "keep" or len(cells) > 1 else "-")


def _patches(
    unit: Unit, tracks: Sequence[Track], was: Sentence, now: Sentence, added: dict[str, list[Item]]
) -> Iterator[Patch]:
    old, new = _values(was), _values(now)
    own = [t for t in tracks if t in unit.labels] + [
        t for t in tracks if t not in unit.labels and t.speaker == unit.track.speaker
    ]
    placed = set()
    for track in own:
        key, items = _key(track), unit.labels.get(track)
        if not items and (key in placed or key[0] == "text"):
            continue
        items = items or list(filter(None, [textgrid.empty_at(track, unit.start, unit.end)]))
        is_by_words = unit.by_words(track) if track in unit.labels else not items and track.role in lines.ROWS
        if (
            is_by_words
            and unit.words
            and sum(word.text.count(" ") + 1 for word in unit.words) == len(was.words)
        ):
            yield from _word_patches(unit, track, was, now)
        elif not items:
            continue
        elif old.get(key) != new.get(key):
            yield from _spread(items, " ".join(new.get(key, ())))
        placed.add(key)
    for key, row in new.items():
        is_implied = key[0] in ("text", "words") and unit.words
        if key not in placed and any(row) and row != old.get(key) and not is_implied:
            added.setdefault(_name(key, unit.track.speaker), []).append(
                Item(unit.start, unit.end, " ".join(row))
            )


def _when(sentence: Sentence) -> object:
    return sentence.times(), dict(sentence.meta).get("speaker")


def revise(edition: Edition) -> bytes | None:
    """None if a sentence has other times or another speaker, since that needs other intervals."""
    source, records = edition.scan.source, edition.scan.records
    grid = praat.parsed(source.text)
    tracks, units = textgrid.units(source, grid)
    left = {unit.place: unit for unit in units}
    taken = {piece.record for piece in edition.pieces}
    free = {_when(record.value): n for n, record in enumerate(records) if n not in taken}
    patches: list[Patch] = []
    added: dict[str, list[Item]] = {}
    for piece in edition.pieces:
        number = free.pop(_when(piece.value), None) if piece.record is None else piece.record
        if number is None or _when(piece.value) != _when(was := records[number].value):
            return None
        unit = left.pop(records[number].place)
        patches += _patches(unit, tracks, was, piece.value, added) if piece.is_edited else ()
    patches += (
        (i.at, i.until, '""') for unit in left.values() for items in unit.labels.values() for i in items
    )
    if added:
        tiers = (Tier(name, sorted(items)) for name, items in added.items())
        numbered = enumerate(tiers, len(grid.tiers) + 1)
        new = (
            line
            for n, tier in numbered
            for line in praat.tier_lines(tier, n, grid.start, grid.end, grid.is_long)
        )
        end = len(source.text)
        patches += [(*grid.size, str(len(grid.tiers) + len(added)))]
        patches += [(end, end, "\n" * (not source.text.endswith("\n")) + "".join(new))]
    text = Text(source)
    return text.encoded(text.mark + applied(text, 0, len(source.text), patches))


def write(sentences: Collection[Sentence], header: Header) -> Iterator[str]:
    """Tiers of sentences for each speaker, whose sentences cannot overlap."""
    tiers: dict[str, list[Item]] = {}
    reached: dict[str, float] = {}
    for start, end, sentence in sorted(timed(sentences), key=lambda one: one[0]):
        speaker = one_line(dict(sentence.meta).get("speaker", ""))
        start = max(start, reached.get(speaker, 0))
        reached[speaker] = end = max(end, round(start + 0.001, 3))
        for key, row in _values(sentence).items():
            if any(row):
                tiers.setdefault(_name(key, speaker), []).append(Item(start, end, " ".join(row)))
    return praat.written([Tier(*pair) for pair in tiers.items()])


FORMAT = Format(
    "textgrid",
    "Praat TextGrid",
    (".textgrid",),
    lambda source: praat.is_textgrid(source.head),
    textgrid.read,
    write,
    GLOSSES,
    revise=revise,
    is_offered=False,
)

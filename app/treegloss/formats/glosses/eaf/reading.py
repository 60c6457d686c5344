"""Which annotations of an ELAN file are sentences, in what order, and what is left over."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from treegloss.formats.base import Header, Located, Malformed, note_language
from treegloss.formats.glosses.eaf import guessing, questions
from treegloss.formats.glosses.eaf.document import Annotation, Tier, attach, matched, parsed
from treegloss.formats.glosses.eaf.layout import (
    FILE,
    NAME,
    ORDER,
    PROPERTY,
    UNTIMED,
    UNUSED,
    Layout,
    Remembered,
    memo,
)
from treegloss.formats.glosses.eaf.units import Unit
from treegloss.formats.glosses.interlinear.fields import Slot, stamp, with_fields
from treegloss.formats.glosses.interlinear.part_tiers import spread
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.formats.io.source import Field, Source
from treegloss.glosses.notation import MISSING
from treegloss.glosses.sentence import LABEL_TIERS, Attributes, Sentence
from treegloss.wording import counted

_SPOKEN = ("text", "words", "morphemes")


def _roles(source: Source, root: Element, tiers: Sequence[Tier]) -> None:
    guessing.guessed(tiers)
    for element in root.findall(f"HEADER/PROPERTY[@NAME='{PROPERTY}']"):
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            given = json.loads(element.text)
            for tier in (tier for tier in tiers if tier.name in given):
                role, key = given[tier.name]
                if role in (*guessing.ROLES, "meta", ORDER.role, UNTIMED.role):
                    tier.slot = Slot(role, markup.clean(key))
        element.getparent().remove(element)
    shown = [tier for tier in tiers if tier.slot.role in guessing.ROLES]
    samples = {t: tuple(a.value[:200] for a in t.annotations[:50] if a.value.strip())[:3] for t in shown}
    chosen = source.map(Field(tier.name, tier.slot.role, guessing.ROLES, samples[tier]) for tier in shown)
    for tier in (tier for tier in shown if chosen[tier.name] != tier.slot.role):
        tier.slot = Slot(chosen[tier.name], tier.stem.lstrip("_") * (chosen[tier.name] == "keep"))


def _anchor(top: Tier) -> Tier | None:
    """The root, or a tier below it that divides that into sentences."""
    tree = list(top.tree())
    units = [tier.above for tier in tree if guessing.is_unit(tier) and tier.above]
    texts = [tier for tier in tree if tier.slot.role == "text" and not guessing.level(tier)]
    lines = [tier for tier in tree[1:] if tier.slot.role in _SPOKEN]
    lowest = next(iter(units or texts or lines), None)
    if not lowest or (top.slot.role in ("words", "morphemes") and not texts):
        return None
    return next((tier for tier in reversed(lowest.path()) if guessing.is_divided(tier)), top)


def _layouts(tiers: Sequence[Tier]) -> tuple[list[Layout], dict[int, int]]:
    """The layouts and, for each independent tier that belongs to another, the numbers of both."""
    found = {top: _anchor(top) for top in tiers if not top.above}
    anchors, hosts = [anchor for anchor in found.values() if anchor], {}
    for role in ("words", "morphemes", "gloss", "pos", "id", "translation", "note"):
        for top in (top for top, anchor in found.items() if not anchor and top.slot.role == role):
            units = [t for a in anchors for t in a.tree() if guessing.is_unit(t) and t.is_timed][::-1]
            host = guessing.host(top, units) if role in ("morphemes", "gloss", "pos") else None
            host = host or guessing.host(top, anchors)
            if host and not (role in _SPOKEN and any(t.slot.role == role for t in host.path()[0].tree())):
                attach(list(matched(top, host)))
                top.hang(host)
                hosts[top.number] = host.number
    return list(map(Layout, sorted(anchors, key=lambda anchor: anchor.number))), hosts


class MediaFile(NamedTuple):
    url: str
    is_sound: bool
    offset: int
    """The milliseconds into this file at which the annotations' time begins."""


def media_files(root: Element) -> list[MediaFile]:
    """The media that a document links, the sound files first."""
    found = []
    for file in root.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        if url := file.get("MEDIA_URL") or file.get("RELATIVE_MEDIA_URL"):
            origin = file.get("TIME_ORIGIN", "")
            offset = int(origin) if origin.isdecimal() and len(origin) < 12 else 0
            found.append(MediaFile(url, "audio" in file.get("MIME_TYPE", ""), offset))
    return sorted(found, key=lambda file: not file.is_sound)


def linked_media(header: Header) -> list[MediaFile]:
    """The media of the file that a header came from. A sentence's metadata name only the first."""
    with suppress(LookupError, TypeError, Malformed):
        return media_files(markup.parse(header[NAME]["skeleton"]))
    return []


def recording(root: Element) -> Attributes:
    """The sound file, or else the first of any kind."""
    if not (files := media_files(root)):
        return ()
    url, _, offset = files[0]
    return (("media", url), *[("media_offset", stamp(offset))] * bool(offset))


def _loose(tiers: Sequence[Tier], anchors: set[Annotation]) -> Iterator[list[Any]]:
    """The annotations that lie in no sentence."""
    for tier in (tier for top in tiers if not top.above for tier in top.tree()):
        for a in (a for a in tier.annotations if anchors.isdisjoint(a.ancestors())):
            times = [[time.id, time.value] for time in a.times or ()]
            yield [tier.number, a.id, a.value, times, *a.links, a.attributes or {}]


def _unshown(layout: Layout) -> Iterator[Tier]:
    """The further tiers that have values under a word whose morphemes have no forms."""
    if not (layout.words and layout.morphemes):
        return
    formed = {a.parent for a in layout.morphemes.annotations if a.value.strip() not in ("", MISSING)}
    if len(formed) < len(layout.words.annotations):
        for tier in (tier for tier in layout.members[layout.morphemes] if tier.slot.role == "keep"):
            filled = (a for a in tier.annotations if a.value.strip() not in ("", MISSING))
            if any(formed.isdisjoint(a.ancestors()) for a in filled):
                yield tier


def _has_content(annotation: Annotation) -> bool:
    is_content = annotation.tier.slot.role in (*_SPOKEN, *LABEL_TIERS, "translation", "note", "keep")
    return bool(is_content and annotation.value.strip()) or any(map(_has_content, annotation.children))


def _ordered(layouts: Sequence[Layout]) -> list[tuple[Annotation, Layout]]:
    """The sentences' annotations by time, but for those that say where they belong."""
    timed, placed = [], []
    for layout in layouts:
        for a in filter(_has_content, layout.anchor.annotations):
            start = next((other.times[0].estimate for other in a.ancestors() if other.times), 0)
            place = next((child.value for child in a.children if child.tier.slot == ORDER), "")
            if place.isdecimal() and len(place) < 10:
                placed.append((int(place), a, layout))
            else:
                timed.append((start, a, layout))
    rest = iter(sorted(timed, key=lambda entry: entry[0]))
    found: list[tuple[Annotation, Layout]] = []
    for number, a, layout in sorted(placed, key=lambda entry: entry[0]):
        while len(found) + 1 < number and (entry := next(rest, None)):
            found.append(entry[1:])
        found.append((a, layout))
    return found + [entry[1:] for entry in rest]


def _highest(prefix: str, ids: Iterator[str]) -> int:
    return max((int(id[len(prefix) :]) for id in ids if re.fullmatch(prefix + r"[0-9]{1,15}", id)), default=0)


def read(source: Source) -> Located:
    root, tiers = parsed(source)
    tells_roles = root.find(f"HEADER/PROPERTY[@NAME='{PROPERTY}']") is not None
    _roles(source, root, tiers)
    layouts, hosts = _layouts(tiers)
    for question in () if tells_roles else questions.about([layout.anchor for layout in layouts]):
        source.ask(question)
    if not layouts and any(tier.annotations for tier in tiers):
        raise Malformed(-1, "No tier holds the text. Give one the role “text”.")
    sentences = _ordered(layouts)
    everything = [annotation for tier in tiers for annotation in tier.annotations]
    places = [(a.id, a.times and a.times[0].value) for a, _ in sentences]
    fingerprint = f"{zlib.crc32(repr(([tier.name for tier in tiers], places)).encode()):08x}"
    loose = list(_loose(tiers, {annotation for annotation, _ in sentences}))
    source.header[NAME] = {
        "file": fingerprint,
        "skeleton": markup.serialised(root),
        "slots": [list(tier.slot) for tier in tiers],
        "anchors": [layout.anchor.number for layout in layouts],
        "hosts": list(map(list, hosts.items())),
        "loose": loose,
        "last": _highest("a", (annotation.id for annotation in everything)),
        "last_time": _highest("ts", (time.id for a in everything for time in a.times or ())),
    }
    for layout in layouts:
        for tier, above in layout.units.items():
            if tier.slot.role in ("keep", "meta"):
                note_language(source.header, layout.holder(above), tier.slot.key, guessing.language(tier))
    if apart := dict.fromkeys(tiers[row[0]].name for row in loose if row[2].strip()):
        names = ", ".join(apart)[:300]
        source.warn(-1, f"Annotations that lie in no sentence are not shown, but kept for ELAN: {names}.")
    empty = sum(len(layout.anchor.annotations) for layout in layouts) - len(sentences)
    if empty and sentences:
        source.warn(
            -1, f"The file has {counted(empty, 'empty segment')} besides its sentences, kept for ELAN."
        )
    if names := ", ".join(dict.fromkeys(tier.name for one in layouts for tier in _unshown(one)))[:300]:
        source.warn(-1, f"Annotations of morphemes without a form are not shown, but kept for ELAN: {names}.")
    media = recording(root)
    if segments := list(_segments(layouts, media, fingerprint)):
        source.header[NAME]["segments"] = segments
    for annotation, layout in sentences:
        yield annotation.line, _sentence(annotation, layout, media, fingerprint)


def _sentence(
    annotation: Annotation, layout: Layout, media: Attributes, fingerprint: str, is_empty: bool = False
) -> Sentence:
    unit = Unit(annotation, layout)
    times = [time.value for time in next((a.times for a in annotation.ancestors() if a.times), ())]
    known = [("speaker", layout.anchor.speaker)]
    if unit(UNTIMED.role) != "-".join(map(str, times)):
        known += [
            (name, stamp(time))
            for name, time in zip(("start", "end"), times, strict=False)
            if time is not None
        ]
    given = {where.key for where, value in unit.values if where.role == "meta" and value}
    known += () if "media" in given else media
    meta = [(Slot("meta", name), value) for name, value in known if name not in given]
    sentence = spread(with_fields(unit.sentence(), [*meta, *unit.values], annotation.line))
    entries, spoken = unit.entries(), layout.find(layout.anchor, "text")
    if is_empty and spoken and spoken.number not in dict(entries):
        entries.append((spoken.number, Remembered(UNUSED)))
    return sentence._replace(meta=(*sentence.meta, (FILE, fingerprint), *memo(entries)))


def _segments(layouts: Sequence[Layout], media: Attributes, fingerprint: str) -> Iterator[list[Any]]:
    """The empty annotations that could be sentences, on tiers that depend on no other."""
    empty = [
        (a.times[0].value, a, layout)
        for layout in layouts
        for a in layout.anchor.annotations
        if not layout.anchor.above and a.times and not _has_content(a)
        if a.times[0].value is not None and (a.times[1].value or 0) > a.times[0].value
    ]
    for _, annotation, layout in sorted(empty, key=lambda entry: entry[0]):
        sentence, family = _sentence(annotation, layout, media, fingerprint, is_empty=True), [annotation]
        for one in family:
            family.extend(one.children)
        yield [[one.id for one in family], sentence.id, [list(pair) for pair in sentence.meta]]

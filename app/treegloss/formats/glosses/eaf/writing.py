"""From sentences to an ELAN file: onto the tiers that they came from, and new ones where those do not do."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence

from treegloss.formats.base import MAIN_LANGUAGES, Header, language_of
from treegloss.formats.glosses.eaf.building import Builder, Node, Time
from treegloss.formats.glosses.eaf.document import ASSOCIATION, SUBDIVISION, Tier
from treegloss.formats.glosses.eaf.layout import (
    FILE,
    NAME,
    ORDER,
    STYLE,
    UNTIMED,
    UNUSED,
    Layout,
    Memory,
    Remembered,
    is_frozen,
    joined,
    recalled,
)
from treegloss.formats.glosses.eaf.pieces import pieces
from treegloss.formats.glosses.eaf.reading import recording
from treegloss.formats.glosses.eaf.segments import without_transcribed
from treegloss.formats.glosses.eaf.units import frozen_label, is_divided
from treegloss.formats.glosses.interlinear import marking, morphs, part_tiers
from treegloss.formats.glosses.interlinear.fields import Slot, Value, fields, hidden, kept, shown
from treegloss.formats.glosses.interlinear.lines import ROWS, needs_morphemes, rows, with_line
from treegloss.formats.glosses.interlinear.morphs import Cell
from treegloss.glosses.notation import MISSING, labels, with_labels
from treegloss.glosses.sentence import LABEL_TIERS, Attributes, Morpheme, Sentence, Word, seconds
from treegloss.tiers.naming import translation_name

MAX_LANES = 20
"""The most sets of tiers that a speaker gets, since annotations on one tier cannot overlap."""
_PLACEHOLDER = 2000
"""The length of a sentence that has no times, in milliseconds."""
_NAMES = {"id": "ref", "text": "tx", "words": "wd", "morphemes": "mb", "gloss": "ge", "pos": "ps"}
_NAMES |= {"translation": "ft", "note": "nt", "untimed": "placeholder times"}
_NEW, _UNUSED = Remembered(""), Remembered(UNUSED)


def _milliseconds(text: str | None) -> int | None:
    time = seconds(text or "")
    return round(1000 * time) if time is not None and time < 2**21 else None


class _Unit:
    """The annotations of a sentence, a word or a morpheme."""

    def __init__(self, writer: "_Writer", unit: Tier, values: Iterable[Value], memory: Memory) -> None:
        self.builder, self.layout, self.unit, self.memory = writer.builder, writer.layout, unit, memory
        self.nodes: dict[Tier, list[Node]] = {}
        self.values: dict[Tier, str] = {}
        for where, value in values:
            if value:
                free = [t for t in self.layout.members[unit] if _holds(t, where) and t not in self.values]
                used = [tier for tier in free if tier.number in memory] if len(free) > 1 else free
                self.values[(used or free or [writer.tier(unit, where)])[0]] = value

    def first(self) -> tuple[str, Remembered]:
        return self.values.get(self.unit, ""), self.memory.get(self.unit.number, [_NEW])[0]

    def inherit(self, frozen: Memory, number: int) -> None:
        """Take the annotations of one of the formless morphemes of its word, with their further values."""
        ids = {entry.id for entry in frozen[self.unit.number][number : number + 1]}
        for tier in self.layout.members[self.unit] if ids else ():
            # An annotation names its parent only where there are several.
            is_only = not number and tier is not self.unit
            own = frozen.get(tier.number, [])
            if own := [e for e in own if e.id in ids or e.parent in ids or (is_only and not e.parent)]:
                ids.update(entry.id for entry in own)
                self.memory[tier.number] = own
                if tier.slot.role == "keep":
                    self.values.setdefault(tier, joined(tier, [e.value or "" for e in own], self.layout))

    def write(self, node: Node, frozen: Sequence[Tier] = ()) -> None:
        """Write its annotations. ``frozen`` tiers get back what they had."""
        self.nodes[self.unit] = [node]
        for tier in frozen:
            if tier not in self.values:
                own = self.memory.get(tier.number, ())
                self.values[tier] = joined(tier, [entry.value or "" for entry in own], self.layout)
        for tier in (*self.layout.members[self.unit], *frozen):
            if self.values.get(tier) or self.memory.get(tier.number, [_UNUSED])[0].id != UNUSED:
                self.on(tier)

    def on(self, tier: Tier) -> list[Node]:
        if tier not in self.nodes:
            assert tier.above
            parents = self.on(tier.above)
            value, entries = self.values.get(tier, ""), self.memory.get(tier.number, [_NEW])
            ids = {parent.id: parent for parent in parents}
            groups: dict[Node, list[tuple[str, Remembered]]] = {}
            for text, entry in pieces(tier, value, entries, self.layout):
                groups.setdefault(ids.get(entry.parent, parents[0]), []).append((text, entry))
            for group in (group for group in groups.values() if len(group) > 1 and not tier.divides):
                group[:] = [(joined(tier, [text for text, _ in group], self.layout), group[0][1])]
            self.nodes[tier] = [node for pair in groups.items() for node in self.builder.add(tier, *pair)]
        return self.nodes[tier]

    def divide(self, tier: Tier, parts: Sequence["_Unit"]) -> list[Node]:
        assert tier.above
        return self.builder.add(tier, self.on(tier.above)[0], [part.first() for part in parts])


def _holds(tier: Tier, where: Slot) -> bool:
    return tier.slot == where or tier.slot.role == where.role == "morphemes"


class _Writer:
    def __init__(self, builder: Builder, own: Header, header: Header) -> None:
        self.header = header
        self.builder, self.file = builder, own.get("file")
        self.layouts = {number: Layout(builder.tiers[number]) for number in own.get("anchors", ())}
        self.given = len(builder.tiers)
        """How many of the tiers the file came with."""
        self.media = recording(builder.root)
        self.lanes: dict[str, list[tuple[Layout, list[tuple[int, int]]]]] = {}
        self.latest, self.end = (-1, -1), 0
        self.layout: Layout
        self.is_own = False

    def recalled(self, attributes: Attributes) -> Memory:
        return recalled(attributes) if self.is_own else {}

    def tier(self, unit: Tier, where: Slot, constraint: str = ASSOCIATION) -> Tier:
        layout, (role, key) = self.layout, where
        name = key if role in ("keep", "meta") and key else _NAMES.get(role, role) + f"-{key}" * bool(key)
        if role in LABEL_TIERS and unit is not layout.morphemes and (layout.morphemes or not self.is_own):
            name += " of words" if unit is layout.words else " line"
        above = layout.find(unit, "text") if role == "words" else None
        tier = self.builder.tier(name, where, above or unit, constraint, layout.anchor.speaker)
        if role in ("keep", "meta", "translation"):
            named = translation_name(key) if role == "translation" else key
            self.builder.set_language(tier, language_of(self.header, layout.holder(unit), named))
        elif language := self.header.get(MAIN_LANGUAGES, {}).get(role):
            self.builder.set_language(tier, language)
        layout.add(tier)
        return tier

    def _lane(self, speaker: str, start: int, end: int) -> Layout | None:
        """A set of new tiers on which the time is free."""
        lanes = self.lanes.setdefault(speaker, [])
        for layout, spans in lanes:
            at = bisect_left(spans, (start, end))
            if (not at or spans[at - 1][1] <= start) and (at == len(spans) or end <= spans[at][0]):
                spans.insert(at, (start, end))
                return layout
        if len(lanes) >= MAX_LANES:
            return None
        self.layout = Layout(anchor := self.builder.tier("ref", Slot("id"), None, "", speaker))
        self.tier(anchor, Slot("text"))
        self.tier(self.tier(anchor, Slot("words"), SUBDIVISION), Slot("morphemes"), SUBDIVISION)
        for unit, role in ((self.layout.morphemes or anchor, "gloss"), (anchor, "translation")):
            self.tier(unit, Slot(role))
        lanes.append((self.layout, [(start, end)]))
        return self.layout

    def cells(self, parent: _Unit, cells: Sequence[Cell]) -> None:
        layout = self.layout
        unit = layout.morphemes or self.tier(parent.unit, Slot("morphemes"), SUBDIVISION)
        parts = []
        for cell in cells:
            is_mark = cell.source is None and cell.form in morphs.MARKS  # It needs no tier of its own.
            tiers = [t for t in LABEL_TIERS if not is_divided(layout, t)]
            tiers = [t for t in tiers if not is_mark or layout.find(unit, t)]
            values = [(Slot("morphemes"), cell.form), *kept(shown(cell.extra))]
            values[1:1] = [(Slot(t), getattr(cell, t)) for t in tiers]
            parts.append(_Unit(self, unit, values, self.recalled(cell.extra)))
        # A word that had no morphemes hands on what stood under it.
        if parent.unit is layout.words and unit.number in parent.memory:
            for n, part in enumerate(part for part in parts if not part.memory):
                part.inherit(parent.memory, n)
        for part, node in zip(parts, parent.divide(unit, parts), strict=True):
            part.write(node)

    def words(self, parent: _Unit, words: Sequence[Word]) -> None:
        layout = self.layout
        unit = layout.words or self.tier(layout.anchor, Slot("words"), SUBDIVISION)
        if not _is_joined(layout) and not layout.morphemes and any(word.morphemes for word in words):
            self.tier(unit, Slot("morphemes"), SUBDIVISION)
        parts = []
        for word in words:
            memory, cell = self.recalled(word.extra), Cell("", morphs.whole_gloss(word), word.pos)
            extra = morphs.further(word)
            if not layout.morphemes and not word.punctuation:
                cell, is_implied = morphs.joined_cell(word)
                cell = cell._replace(form="") if is_implied and not layout.find(unit, "morphemes") else cell
                extra = shown(word.extra)
            for tier in (tier for tier in LABEL_TIERS if layout.morphemes and is_divided(layout, tier)):
                is_labelled = any(getattr(m, tier) for m in word.morphemes)
                cell = cell._replace(**{tier: labels(word, tier)}) if is_labelled else cell  # type: ignore[arg-type]
            if layout.morphemes and not word.morphemes and layout.morphemes.number in memory:
                cell = _beside_frozen(cell, memory, layout)
            values = zip(map(Slot, ROWS), (word.form, *cell[:3]), strict=True)
            parts.append(_Unit(self, unit, (*values, *kept(extra)), memory))
        for word, part, node in zip(words, parts, parent.divide(unit, parts), strict=True):
            under = () if word.morphemes else (tier for tier in unit.tree() if tier.number in part.memory)
            part.write(node, [tier for tier in under if is_frozen(tier, layout, word.punctuation)])
            if word.morphemes and layout.morphemes:
                self.cells(part, marking.cells(word, STYLE))

    def _times(
        self, sentence: Sentence, memory: Memory, meta: list[tuple[str, str]]
    ) -> tuple[Time, Time] | None:
        """Choose the tiers and the times, and take out of ``meta`` what they say."""
        given = dict(reversed(meta))
        start, end = (_milliseconds(given.get(name)) for name in ("start", "end"))
        entry = next(iter(memory.values()))[0] if memory else _NEW
        times = None
        if self.is_own:
            self.layout = self.layouts[next(iter(memory))]
            near = start if start is not None else max(self.latest[0], 0)
            if entry.slots and self.layout.anchor.is_timed:
                times = [
                    self.builder.time(*pair, near) for pair in zip(entry.times, entry.slots, strict=True)
                ]
            elif self.layout.anchor.is_timed and start is not None and end is not None:
                times = [self.builder.time(start), self.builder.time(end)]
        elif start is not None and end is not None and start < end:
            layout = self._lane(given.get("speaker", "").strip(), start, end)
            if layout:
                self.layout, times = layout, [self.builder.time(start), self.builder.time(end)]
        said = [("speaker", given.get("speaker", ""))]
        if times or (self.is_own and not self.layout.anchor.is_timed):
            said += [(name, given.get(name, "")) for name in ("start", "end")]
        else:
            start, end = self.end, self.end + _PLACEHOLDER
            if not self.is_own:
                self.layout = self._lane(given.get("speaker", "").strip(), start, end) or self.layout
            times = [self.builder.time(start), self.builder.time(end)]
            meta.append(("", f"{start}-{end}"))
        if said[0][1].strip() != self.layout.anchor.speaker:
            del said[0]
        if not self.media and (url := given.get("media")) and not self.file:
            self.builder.link(url, _milliseconds(given.get("media_offset")) or 0)
            self.media = recording(self.builder.root)
        if self.media and self.media[0] in meta:
            said += self.media
        names = [name for name, _ in meta]
        for pair in [pair for pair in said if pair in meta and names.count(pair[0]) == 1]:
            meta.remove(pair)
        self.end = max(self.end, end or 0)
        return (times[0], times[1]) if times else None

    def _has_line(self, sentence: Sentence, memory: Memory, role: str) -> bool:
        """Whether a sentence's glosses or tags belong on a tier of the sentence, beside its words."""
        layout = self.layout
        if not (line := layout.find(layout.anchor, role)) or line.number >= self.given:
            return False
        found = (layout.find(unit, role) for unit in (layout.words, layout.morphemes))
        finer = {tier.number for tier in found if tier and tier.number < self.given}
        parts: tuple[Word | Morpheme, ...] = (*sentence.words, *sentence.morphemes())
        return not finer or (
            line.number in memory and all(finer.isdisjoint(recalled(p.extra)) for p in parts)
        )

    def _on_lines(self, sentence: Sentence, memory: Memory) -> Sentence:
        """The sentence with its labels as whole lines, where the file has them so and none is lost."""
        for tier in (tier for tier in LABEL_TIERS if self._has_line(sentence, memory, tier)):
            bare = sentence._replace(words=tuple(with_labels(word, MISSING, tier) for word in sentence.words))
            line = " ".join(rows(sentence)[1][tier])
            back = with_line(bare, tier, line).accepted()
            if line and tier not in dict(sentence.unaligned) and back == sentence.accepted():
                sentence = bare._replace(unaligned=(*bare.unaligned, (tier, line)))
        return sentence

    def sentence(self, sentence: Sentence, number: int) -> None:
        memory = recalled(sentence.meta) if hidden(sentence.meta, FILE) == self.file else {}
        anchor, (entry, *_) = next(iter(memory.items()), (-1, [_NEW]))
        self.is_own = anchor in self.layouts and entry.id not in self.builder.ids
        self.is_own = self.is_own and (
            not self.layouts[anchor].anchor.above or entry.parent in self.builder.nodes
        )
        memory, meta = memory if self.is_own else {}, [pair for pair in shown(sentence.meta) if pair[0]]
        times = self._times(sentence, memory, meta)
        layout, parent = self.layout, self.builder.nodes.get(entry.parent) if self.is_own else None
        values = [(UNTIMED, meta.pop()[1])] if meta and not meta[-1][0] else []
        place = times[0].near if times else max(self.latest[0], 0), layout.anchor.number
        values += [(ORDER, str(number))] * (place < self.latest)
        self.latest = max(self.latest, place)
        has_ids = layout.find(layout.anchor, "id")
        values.append((Slot("id"), sentence.id if has_ids or sentence.id != str(number) else ""))

        further = list(fields(sentence._replace(meta=tuple(meta))))
        is_lines = not (layout.words or layout.morphemes) and any(layout.find(layout.anchor, r) for r in ROWS)
        if is_lines:
            text, lines = rows(sentence)
            if not layout.find(layout.anchor, "morphemes") and not needs_morphemes(text, lines):
                lines["morphemes"] = []
            values += [
                (Slot("text"), text),
                *((Slot(role), " ".join(items)) for role, items in lines.items()),
            ]
        else:
            sentence, spoken = self._on_lines(sentence, memory), layout.find(layout.anchor, "text")
            has_text = spoken and (not self.is_own or spoken.number in memory)
            values.append((Slot("text"), sentence.line if has_text else sentence.text))
            values += [(Slot(tier), line) for tier, line in sentence.unaligned]
        values += part_tiers.lines(sentence) if is_lines else _without_units(layout, sentence)
        unit = _Unit(self, layout.anchor, (*values, *further), memory)
        unit.write(self.builder.add(layout.anchor, parent, [unit.first()], times)[0])
        is_plain = self.is_own and sentence.words == tuple(map(Word.plain, sentence.line.split()))
        if is_lines or not sentence.words or (is_plain and any(t.slot.role == "text" for t in unit.values)):
            return
        if layout.morphemes and not layout.words:
            self.cells(unit, [cell for word in sentence.words for cell in _undivided(word)])
        else:
            self.words(unit, sentence.words)


def _beside_frozen(cell: Cell, memory: Memory, layout: Layout) -> Cell:
    """The cell of a word with formless morphemes, without the labels that those give back.

    One that has changed replaces theirs in ``memory``.
    """
    for role in LABEL_TIERS:
        tier, label = layout.find(layout.morphemes, role), getattr(cell, role)
        own = layout.find(layout.words, role)
        if tier and (old := frozen_label(memory, layout, role)) and not (own and own.number in memory):
            if label != old:
                first, *rest = memory[tier.number]
                memory[tier.number] = [first._replace(value=label), *(e._replace(value="") for e in rest)]
            cell = cell._replace(**{role: ""})  # type: ignore[arg-type]
    return cell


def _is_joined(layout: Layout) -> bool:
    """Whether one annotation holds all the morphemes of a word."""
    return not layout.morphemes and any(layout.find(layout.words, role) for role in ("morphemes", "gloss"))


def _without_units(layout: Layout, sentence: Sentence) -> list[Value]:
    """The tiers of words or of morphemes as lines of the sentence, where those have no annotations."""
    if _is_joined(layout):
        words = (word._replace(extra=()) for word in sentence.words)
    elif layout.morphemes and not layout.words:
        words = (Word(word.form, extra=word.extra * bool(word.morphemes)) for word in sentence.words)
    else:
        return []
    return part_tiers.lines(Sentence(tuple(words)))


def _undivided(word: Word) -> list[Cell]:
    """A word's cells, for a layout with no tier of words."""
    if word.punctuation:
        cell = morphs.punctuation_cell(word)
        return [Cell(word.form, cell.gloss, word.pos or cell.pos, word.extra)]
    return marking.cells(word, STYLE, unmarked=False) or [
        Cell(MISSING + word.form, word.gloss, word.pos, word.extra)
    ]


def write(sentences: Collection[Sentence], header: Header) -> Iterator[str]:
    own = without_transcribed(header.get(NAME, {}), sentences)
    with Builder(own) as builder:
        writer = _Writer(builder, own, header)
        for number, sentence in enumerate(sentences, 1):
            writer.sentence(sentence, number)
        yield from builder.chunks()

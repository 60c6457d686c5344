"""An ELAN file in the making. It lists annotations tier by tier, so each tier's wait in a file of its own."""

import json
import mimetypes
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from treegloss.formats.base import Header
from treegloss.formats.glosses.eaf.document import ASSOCIATION, SUBDIVISION, TIME_SUBDIVISION, Tier, tiers_of
from treegloss.formats.glosses.eaf.layout import ID, PROPERTY, Remembered
from treegloss.formats.glosses.interlinear.fields import Slot
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element, escaped, tag
from treegloss.formats.io.packs import CHUNK

_EMPTY = (
    '<ANNOTATION_DOCUMENT AUTHOR="" FORMAT="3.0" VERSION="3.0"'
    ' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
    ' xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">'
    '<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"/><TIME_ORDER/></ANNOTATION_DOCUMENT>'
)
ORDER_OF_PARTS = [
    "LICENSE",
    "HEADER",
    "TIME_ORDER",
    "TIER",
    "LINGUISTIC_TYPE",
    "LOCALE",
    "LANGUAGE",
    "CONSTRAINT",
]
_TYPES = {"": "sentence", ASSOCIATION: "association", SUBDIVISION: "subdivision"}
_MEDIA = {"wav": "audio/x-wav", "mp4": "video/mp4", "mpg": "video/mpeg", "mov": "video/quicktime"}
_MEDIA |= dict.fromkeys(("mp3", "m4a", "ogg", "opus", "flac"), "audio/*")
"""The types by which ELAN knows media. It draws a waveform only for this name of WAV."""


class Time(NamedTuple):
    id: str
    value: int | None
    near: int
    """The value, or the last one before it."""


class Node(NamedTuple):
    """An annotation that is written."""

    id: str
    times: tuple[Time, Time] | None = None


class Builder(ExitStack):
    def __init__(self, own: Header) -> None:
        super().__init__()
        self.root = markup.parse(own.get("skeleton", _EMPTY))
        self.root.set("DATE", self.root.get("DATE") or datetime.now(UTC).isoformat(timespec="seconds"))
        self.tiers = tiers_of(self.root)
        for tier, (role, key) in zip(self.tiers, own.get("slots", ()), strict=True):
            tier.slot = Slot(role, key)
        for number, host in own.get("hosts", ()):
            self.tiers[number].hang(self.tiers[host])
        self.nodes: dict[str, Node] = {}
        """The annotations that lie in no sentence."""
        self.ids: set[str] = set()
        self._names = {tier.name for tier in self.tiers}
        self._last, self._last_time = int(own.get("last", 0)), int(own.get("last_time", 0))
        self._first = self._last
        self._times: dict[str, Time] = {}
        self._files: dict[Tier, IO[str]] = {}
        for row in own.get("loose", ()):
            self._restore(*row)

    def _restore(
        self, number: int, id: str, value: str, times: Any, parent: str, previous: str, rest: Any
    ) -> None:
        slots = [self.time(time, name) for name, time in times]
        self.nodes[id] = node = Node(id, (slots[0], slots[1]) if slots else None)
        self.ids.add(id)
        self._write(
            self.tiers[number], node, value, parent, previous if previous in self.nodes else "", rest.items()
        )

    def tier(self, name: str, where: Slot, above: Tier | None, constraint: str, speaker: str) -> Tier:
        stem, name, count = markup.clean(name), "", 0
        while not name or name in self._names:
            count += 1
            name = stem + f" {count}" * (count > 1) + f"@{markup.clean(speaker)}" * bool(speaker)
        self._names.add(name)
        attributes = {"TIER_ID": name, "LINGUISTIC_TYPE_REF": f"treegloss-{_TYPES[constraint]}"}
        attributes |= ({"PARENT_REF": above.name} if above else {}) | (
            {"PARTICIPANT": speaker} if speaker else {}
        )
        self.tiers.append(tier := Tier(len(self.tiers), attributes, constraint, slot=where))
        if above:
            tier.hang(above)
        return tier

    def set_language(self, tier: Tier, language: str) -> None:
        """Name a new tier's language, if the file's version has a place for that."""
        if ID.fullmatch(language) and self.root.get("VERSION", "") >= "2.8":
            tier.attributes["LANG_REF"] = language
            if language not in {known.get("LANG_ID") for known in self.root.iter("LANGUAGE")}:
                self._child(self.root, "LANGUAGE", LANG_ID=language)

    def time(self, value: int | None, id: str = "", near: int = 0) -> Time:
        if not id:
            self._last_time += 1
            id = f"ts{self._last_time}"
        return self._times.setdefault(id, Time(id, value, near if value is None else value))

    def _spans(
        self, tier: Tier, entries: Sequence[Remembered], within: tuple[Time, Time]
    ) -> Iterator[tuple[Time, Time]]:
        """Times for annotations. Remembered ones hold as far as they are in order, and new ones fill in."""
        if tier.constraint == TIME_SUBDIVISION:
            start = within[0]
            for entry in entries[1:]:
                value = entry.times[0]
                fits = value is not None and start.near <= value <= (
                    value if within[1].value is None else within[1].value
                )
                yield start, (start := self.time(value if fits else None, near=start.near))
            yield start, within[1]
            return
        spans = [
            (start, end) for start, end in (e.times for e in entries) if start is not None and end is not None
        ]
        points = [point for span in spans for point in span]
        first, last = within[0].near, within[1].near
        is_astray = first < last and not all(2 * first <= sum(span) <= 2 * last for span in spans)
        if is_astray or len(spans) < len(entries) or points != sorted(points):
            step = (last - first) / len(entries)
            even = [(first + int(n * step), first + int((n + 1) * step)) for n in range(len(entries))]
            spans = even if is_astray else _filled([tuple(e.times) for e in entries], first, last) or even
        yield from ((self.time(start), self.time(end)) for start, end in spans)

    def add(
        self,
        tier: Tier,
        parent: Node | None,
        values: Sequence[tuple[str, Remembered]],
        times: tuple[Time, Time] | None = None,
    ) -> list[Node]:
        """The annotations that a tier has under one of the tier above."""
        spans: Sequence[tuple[Time, Time] | None] = [times] * len(values)
        if not times and tier.is_timed and parent and parent.times and values:
            spans = list(self._spans(tier, [entry for _, entry in values], parent.times))
        nodes: list[Node] = []
        for (value, entry), span in zip(values, spans, strict=True):
            id = entry.id
            if (
                not id
                or id in self.ids
                or (id[1:].isdecimal() and len(id) < 17 and id[0] == "a" and int(id[1:]) > self._first)
            ):
                self._last += 1
                id = f"a{self._last}"
            else:
                self.ids.add(id)
            previous = nodes[-1].id if nodes else ""
            nodes.append(Node(id, span))
            self._write(tier, nodes[-1], value, parent.id if parent else "", previous, entry.attributes)
        return nodes

    def _write(self, tier: Tier, node: Node, value: str, parent: str, previous: str, rest: Any) -> None:
        if node.times:
            kind = "ALIGNABLE"
            links = [("TIME_SLOT_REF1", node.times[0].id), ("TIME_SLOT_REF2", node.times[1].id)]
        else:
            kind = "REF"
            links = [("ANNOTATION_REF", parent), *[("PREVIOUS_ANNOTATION", previous)] * bool(previous)]
        start = tag(
            f"{kind}_ANNOTATION",
            [("ANNOTATION_ID", node.id), *links, *(p for p in rest if ID.fullmatch(p[0]))],
            ">",
        )
        if tier not in self._files:
            self._files[tier] = self.enter_context(SpooledTemporaryFile(CHUNK, "w+", encoding="utf-8"))  # noqa: SIM115
        content = f"<ANNOTATION_VALUE>{escaped(value)}</ANNOTATION_VALUE>"
        self._files[tier].write(f"    <ANNOTATION>{start}{content}</{kind}_ANNOTATION></ANNOTATION>\n")

    def _child(self, parent: Element, name: str, **attributes: str) -> Element:
        parent.append(child := parent.makeelement(name, attributes))
        return child

    def link(self, url: str, origin: int) -> None:
        suffix = url.rpartition(".")[2][-8:].lower()
        kind = _MEDIA.get(suffix) or mimetypes.guess_type(f"file.{suffix}")[0] or "unknown"
        rest = {"TIME_ORIGIN": str(origin)} if origin else {}
        header = self.root.find("HEADER")
        header.insert(
            0, self._child(header, "MEDIA_DESCRIPTOR", MEDIA_URL=markup.clean(url), MIME_TYPE=kind, **rest)
        )

    def _complete(self) -> None:
        """Give the skeleton what the new tiers need, and drop its links to annotations that are gone."""
        root = self.root
        header, order = (
            self._child(root, name) if (found := root.find(name)) is None else found
            for name in ORDER_OF_PARTS[1:3]
        )
        types = {element.get("LINGUISTIC_TYPE_ID") for element in root.iter("LINGUISTIC_TYPE")}
        constraints = {element.get("STEREOTYPE") for element in root.iter("CONSTRAINT")} | {""}
        for kind, constraint in {
            t.attributes.get("LINGUISTIC_TYPE_REF", ""): t.constraint for t in self.tiers
        }.items():
            if kind not in types:
                rest = {"CONSTRAINTS": constraint} if constraint else {}
                timed = "false" if constraint else "true"
                self._child(
                    root,
                    "LINGUISTIC_TYPE",
                    LINGUISTIC_TYPE_ID=kind,
                    TIME_ALIGNABLE=timed,
                    GRAPHIC_REFERENCES="false",
                    **rest,
                )
                if constraint not in constraints:
                    self._child(
                        root, "CONSTRAINT", STEREOTYPE=constraint, DESCRIPTION=constraint.replace("_", " ")
                    )
        for last in (
            header.iterfind("PROPERTY[@NAME='lastUsedAnnotationId']") if self._last > self._first else ()
        ):
            last.text = str(self._last)
        slots = {tier.name: list(tier.slot) for tier in self.tiers}
        self._child(header, "PROPERTY", NAME=PROPERTY).text = markup.clean(
            json.dumps(slots, ensure_ascii=False)
        )
        links = list(root.iterfind("REF_LINK_SET/*"))
        ids = self.ids | {link.get("REF_LINK_ID") for link in links} if links else set()
        for link in links:
            if not ids.issuperset(" ".join(link.get(name, "") for name in ("REF1", "REF2", "REFS")).split()):
                link.getparent().remove(link)
        rest_of = [child for child in root if child.tag != "TIER"]
        root[:] = sorted(rest_of, key=lambda child: (*ORDER_OF_PARTS, child.tag).index(child.tag))
        order.clear()
        for element in (root, header):
            element.text = "\n"
            for child in element:
                child.tail = "\n"

    def chunks(self) -> Iterator[str]:
        self._complete()
        before, _, after = markup.serialised(self.root).partition("<TIME_ORDER/>")
        yield f"{markup.DECLARATION}{before}<TIME_ORDER>\n"
        for time in sorted(self._times.values(), key=lambda time: (time.near, time.value is None)):
            value = [("TIME_VALUE", str(time.value))] * (time.value is not None)
            yield f"    {tag('TIME_SLOT', [('TIME_SLOT_ID', time.id), *value])}\n"
        yield "</TIME_ORDER>"
        for tier in self.tiers:
            yield "\n" + tag(
                "TIER", [pair for pair in tier.attributes.items() if ID.fullmatch(pair[0])], ">\n"
            )
            if file := self._files.get(tier):
                file.seek(0)
                yield from iter(partial(file.read, CHUNK), "")
            yield "</TIER>"
        yield after + "\n"


def _filled(spans: list[tuple[int | None, ...]], first: int, last: int) -> list[tuple[int, int]]:
    """Times for all, if annotations that have none can share the time between their neighbours."""
    found: list[tuple[int, int]] = []
    waiting = 0
    for start, end in (*spans, (last, last)):
        if start is None or end is None:
            waiting += 1
            continue
        at = found[-1][1] if found else first
        if waiting and start - at < waiting and found:
            at, waiting = found.pop()[0], waiting + 1
        if start - at < waiting or end < start:
            return []
        found += [
            (at + (start - at) * n // waiting, at + (start - at) * (n + 1) // waiting) for n in range(waiting)
        ]
        found.append((start, end))
        waiting = 0
    return found[:-1]

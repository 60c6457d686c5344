"""The tiers and annotations of an ELAN file, as trees, whatever they mean."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from treegloss.formats.base import Line, Malformed, excerpt
from treegloss.formats.glosses.interlinear.fields import Slot
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element
from treegloss.formats.io.source import Source

MAX_TIERS = 2_000
MAX_DEPTH = 50
ASSOCIATION = "Symbolic_Association"
SUBDIVISION = "Symbolic_Subdivision"
TIME_SUBDIVISION = "Time_Subdivision"
_LINKS = ("ANNOTATION_ID", "ANNOTATION_REF", "PREVIOUS_ANNOTATION", "TIME_SLOT_REF1", "TIME_SLOT_REF2")


@dataclass(slots=True, eq=False)
class Time:
    id: str
    value: int | None
    estimate: float
    """The value or, for a slot that is not aligned, a number that puts it in order."""


@dataclass(slots=True, eq=False)
class Annotation:
    id: str
    tier: "Tier"
    value: str
    line: Line
    attributes: dict[str, str] | None
    times: tuple[Time, Time] | None = None
    links: tuple[str, str] = ("", "")
    """The ids of its parent and of the annotation before it."""
    parent: "Annotation | None" = None
    children: list["Annotation"] = field(default_factory=list)

    def ancestors(self) -> Iterator["Annotation"]:
        """Itself, and the annotations above it."""
        annotation: Annotation | None = self
        while annotation:
            yield annotation
            annotation = annotation.parent


@dataclass(slots=True, eq=False)
class Tier:
    number: int
    attributes: dict[str, str]
    constraint: str
    has_vocabulary: bool = False
    above: "Tier | None" = None
    """Its parent or, for an independent tier that belongs to another by its times, that one."""
    below: list["Tier"] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    slot: Slot = Slot("keep")  # noqa: RUF009

    @property
    def name(self) -> str:
        return self.attributes["TIER_ID"]

    @property
    def stem(self) -> str:
        """Its name without the speaker's."""
        return self.name.partition("@")[0] or self.name

    @property
    def speaker(self) -> str:
        return self.attributes.get("PARTICIPANT", "").strip() or self.name.partition("@")[2].strip()

    @property
    def is_timed(self) -> bool:
        return self.constraint not in (ASSOCIATION, SUBDIVISION)

    @property
    def divides(self) -> bool:
        return self.constraint != ASSOCIATION

    def hang(self, above: "Tier") -> None:
        self.above = above
        above.below.append(self)

    def tree(self) -> Iterator["Tier"]:
        """Itself and all below it, parents first."""
        yield self
        for tier in self.below:
            yield from tier.tree()

    def path(self) -> list["Tier"]:
        """The tiers from its root down to itself."""
        return [*self.above.path(), self] if self.above else [self]


def tiers_of(root: Element) -> list[Tier]:
    types = {kind.get("LINGUISTIC_TYPE_ID"): kind for kind in root.iter("LINGUISTIC_TYPE")}
    tiers: dict[str, Tier] = {}
    elements = list(root.iterchildren("TIER"))
    if len(elements) > MAX_TIERS:
        raise Malformed(markup.line(root), f"The file has over {MAX_TIERS:,} tiers.")
    for number, element in enumerate(elements):
        name = element.get("TIER_ID")
        if name is None or name in tiers:
            raise Malformed(markup.line(element), "Each tier needs a TIER_ID of its own.")
        kind = types.get(element.get("LINGUISTIC_TYPE_REF"), {})
        has_vocabulary = bool(kind.get("CONTROLLED_VOCABULARY_REF"))
        tiers[name] = Tier(number, dict(element.attrib), kind.get("CONSTRAINTS", ""), has_vocabulary)
    for element, tier in zip(elements, tiers.values(), strict=True):
        if name := element.get("PARENT_REF"):
            if name not in tiers:
                raise Malformed(
                    markup.line(element), f"The tier's parent {excerpt(name)} is not in the file."
                )
            tier.hang(tiers[name])
    for element, tier in zip(elements, tiers.values(), strict=True):
        above: Tier | None = tier
        for _ in range(MAX_DEPTH):
            above = above and above.above
        if above:
            raise Malformed(markup.line(element), f"The tier lies under itself, or over {MAX_DEPTH} others.")
    return list(tiers.values())


def _times(slots: Iterable[Element], times: dict[str, Time]) -> None:
    estimate = 0.0
    for slot in slots:
        id, text = slot.get("TIME_SLOT_ID", ""), slot.get("TIME_VALUE", "").strip()
        if text and not (text.isdecimal() and len(text) < 12):
            raise Malformed(
                markup.line(slot), f"The time {excerpt(text)} is not a whole number of milliseconds."
            )
        estimate = int(text) if text else estimate + 1e-4
        times[id] = Time(id, int(text) if text else None, estimate)


def _annotation(element: Element, tier: Tier, times: dict[str, Time]) -> Annotation:
    attributes, line = dict(element.attrib), markup.line(element)
    id, parent, previous, *slots = (attributes.pop(name, "") for name in _LINKS)
    value = (element[0].text or "") if len(element) else ""
    annotation = Annotation(id, tier, value, line, attributes or None, links=(parent, previous))
    if element.tag == "ALIGNABLE_ANNOTATION":
        if missing := [slot for slot in slots if slot not in times]:
            raise Malformed(line, f"The annotation's time slot {excerpt(missing[0])} is not in the file.")
        annotation.times = times[slots[0]], times[slots[1]]
    return annotation


def _chained(tier: Tier) -> list[Annotation]:
    """A tier's annotations in the order of the file, unless PREVIOUS_ANNOTATION says otherwise."""
    ids = {annotation.id for annotation in tier.annotations}
    following = {a.links[1]: a for a in reversed(tier.annotations) if a.links[1] in ids}
    found: dict[Annotation, None] = {}
    for first in (a for a in tier.annotations if a.links[1] not in ids):
        annotation: Annotation | None = first
        while annotation and annotation not in found:
            found[annotation] = None
            annotation = following.get(annotation.id)
    return list(found | dict.fromkeys(tier.annotations))


def matched(tier: Tier, above: Tier) -> Iterator[tuple[Annotation, Annotation]]:
    """Timed annotations, each with the one of another tier within which it lies."""
    parents = sorted(
        ((a.times[0].estimate, a.times[1].estimate, a.line, a) for a in above.annotations if a.times),
        key=lambda p: p[:3],
    )
    starts = [parent[0] for parent in parents]
    for annotation in tier.annotations:
        if annotation.times:
            start, end = (time.estimate for time in annotation.times)
            middle = start if tier.constraint == TIME_SUBDIVISION else (start + end) / 2
            if (at := bisect_right(starts, middle)) and middle <= parents[at - 1][1]:
                yield annotation, parents[at - 1][3]


def attach(pairs: Iterable[tuple[Annotation, Annotation]]) -> None:
    for annotation, parent in pairs:
        annotation.parent = parent
        parent.children.append(annotation)


def _link(tier: Tier, by_id: dict[str, Annotation], known: set[Time]) -> None:
    timed = [annotation for annotation in tier.annotations if annotation.times]
    step = 4e-4 / 200 ** (len(tier.path()) - 2)
    for start, end in (annotation.times for annotation in timed if annotation.times):
        if end.value is None and end not in known and tier.above:
            end.estimate = start.estimate + step
        known.update((start, end))
    if len(timed) == len(tier.annotations):
        tier.annotations.sort(key=lambda annotation: annotation.times[0].estimate if annotation.times else 0)
    else:
        tier.annotations = _chained(tier)
    if tier.above:
        attach(matched(tier, tier.above) if timed else ())
    for annotation in (a for a in tier.annotations if not a.times):
        parent = by_id.get(annotation.links[0])
        if not parent or parent.tier is not tier.above:
            cause = (
                f"The annotation refers to {excerpt(annotation.links[0])}, which is not on its parent tier."
            )
            raise Malformed(annotation.line, cause)
        attach([(annotation, parent)])


def parsed(source: Source) -> tuple[Element, list[Tier]]:
    """The tiers with their annotations, and the document without those."""
    root = markup.parse(source.text)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise Malformed(markup.line(root), "This is not an ELAN file: its root is not <ANNOTATION_DOCUMENT>.")
    header = root.find("HEADER")
    if header is not None and header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise Malformed(markup.line(header), "The times are not in milliseconds. Save the file in ELAN.")
    tiers = tiers_of(root)
    times: dict[str, Time] = {}
    by_id: dict[str, Annotation] = {}
    for order in root.iterchildren("TIME_ORDER"):
        _times(order, times)
        order.clear()
    for element, tier in zip(root.iterchildren("TIER"), tiers, strict=True):
        for inner in element.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            annotation = _annotation(inner, tier, times)
            if by_id.setdefault(annotation.id, annotation) is not annotation:
                raise Malformed(annotation.line, f"Two annotations have the id {excerpt(annotation.id)}.")
            tier.annotations.append(annotation)
        inner = None
        del element[:]
    known: set[Time] = set()
    for tier in (tier for top in tiers if not top.above for tier in top.tree()):
        _link(tier, by_id, known)
    for element in root.iter():
        element.text, element.tail = element.text if (element.text or "").strip() else None, None
    return root, tiers

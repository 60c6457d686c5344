"""The tiers that make up one speaker's sentences, and what a sentence remembers of its annotations."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from treegloss.formats.glosses.eaf.document import Tier
from treegloss.formats.glosses.eaf.guessing import is_unit
from treegloss.formats.glosses.interlinear.fields import Slot, hidden
from treegloss.formats.glosses.interlinear.morphs import MARKS, Style
from treegloss.glosses.sentence import Attributes
from treegloss.tiers.declaration import Holder

NAME = "eaf"
STYLE = Style(NAME)
PROPERTY = "treegloss-roles"
"""The property under which Treegloss writes the roles of a file's tiers, so that none is guessed."""
KEY, DETAILS, FILE = "_eaf", "_eaf_details", "_eaf_file"
ORDER, UNTIMED = Slot("order"), Slot("untimed")
"""Tiers for a sentence that is out of the order of time, and for one whose times are placeholders."""
OF_SENTENCES = ("id", "text", "translation", "note", "guesses", "meta", "order", "untimed")
LABELS = ("morphemes", "gloss", "pos")

ID = re.compile(r"[^\W\d][\w.-]*")
_ENTRY = re.compile(rf"([0-9]{{1,4}}):({ID.pattern})")
UNUSED = "a" + "9" * 15
"""An id above all that a file has, in place of which the writer gives a new one."""
_ATTRIBUTES = ("EXT_REF", "LANG_REF", "CVE_REF", "SVG_REF")


class Layout:
    """One speaker's tiers. ``anchor`` has one annotation a sentence; it and its parts' are *units*."""

    def __init__(self, anchor: Tier) -> None:
        self.anchor = anchor
        self.words: Tier | None = None
        self.morphemes: Tier | None = None
        self.members: dict[Tier, list[Tier]] = {anchor: []}
        """For each unit, the tiers that speak of it, parents first."""
        self.units: dict[Tier, Tier] = {}
        for tier in anchor.tree():
            self.add(tier)

    def add(self, tier: Tier) -> None:
        unit = self.units[tier.above] if tier is not self.anchor and tier.above else self.anchor
        role = tier.slot.role
        is_new = is_unit(tier) and tier is not self.anchor and not self.morphemes
        if is_new and role == "words" and not self.words:
            self.words = unit = tier
        elif is_new and role == "morphemes" and unit is (self.words or self.anchor):
            self.morphemes = unit = tier
        elif (role in OF_SENTENCES and unit is not self.anchor) or (
            role in ("words", "morphemes")
            and (self.morphemes or (self.words and (role, unit) != ("morphemes", self.words)))
        ):
            tier.slot = Slot("keep", tier.stem.lstrip("_"))
        self.units[tier] = unit
        self.members.setdefault(unit, []).append(tier)

    def holder(self, unit: Tier) -> Holder:
        return "word" if unit is self.words else "morpheme" if unit is self.morphemes else "sentence"

    def find(self, unit: Tier | None, role: str) -> Tier | None:
        members = self.members.get(unit, ()) if unit else ()
        return next((tier for tier in members if tier.slot.role == role), None)


def is_frozen(tier: Tier, layout: Layout, is_mark: bool) -> bool:
    """Whether a word without morphemes only remembers what it has on a tier."""
    return layout.units[tier] is not layout.words or (is_mark and tier.slot.role in ("morphemes", "gloss"))


def joint_of(tier: Tier, layout: Layout) -> str:
    """What stands between the annotations that a tier has for one sentence, word or morpheme."""
    if tier.slot.role not in LABELS or layout.units[tier] is layout.anchor:
        return " "
    return "." if layout.units[tier] is layout.morphemes else "-"


def joined(tier: Tier, values: Iterable[str], layout: Layout) -> str:
    """The annotations that a tier has for one sentence, word or morpheme, as one value."""
    found, joint = "", joint_of(tier, layout)
    for value in filter(None, map(str.strip, values)):
        is_marked = joint == "-" and (value[0] in MARKS or found[-1:] in MARKS)
        found += joint * (bool(found) and not is_marked) + value
    return found


class Remembered(NamedTuple):
    """What is remembered of an annotation."""

    id: str
    value: str | None = None
    """Its value, only where the sentence does not hold it."""
    times: Sequence[int | None] = (None, None)
    parent: str = ""
    slots: Sequence[str] = ()
    attributes: Sequence[Sequence[str]] = ()


Memory = dict[int, list[Remembered]]
"""What is remembered of a unit's annotations, by the number of the tier."""


def memo(entries: Sequence[tuple[int, Remembered]]) -> Attributes:
    blank = Remembered("")[1:]
    details = {entry.id: entry[1:] for _, entry in entries if entry[1:] != blank}
    found = [(KEY, " ".join(f"{number}:{entry.id}" for number, entry in entries))]
    return (
        *found,
        *[(DETAILS, json.dumps(details, ensure_ascii=False, separators=(",", ":")))] * bool(details),
    )


def _entry(id: str, details: Any) -> Remembered:
    """What is remembered, from details that come with a sentence. If they are unsound, only the id."""
    match details:
        case [str() | None, [int() | None, int() | None], str(), [] | [str(), str()], list() as attributes]:
            pairs = [p for p in attributes if isinstance(p, list) and len(p) == 2 and p[0] in _ATTRIBUTES]
            is_sound = all(0 <= (time or 0) < 2**32 for time in details[1]) and all(
                map(ID.fullmatch, details[3])
            )
            kept = [(name, str(value)) for name, value in pairs]
            return Remembered(id, *details[:4])._replace(attributes=kept) if is_sound else Remembered(id)
    return Remembered(id)


def recalled(attributes: Attributes) -> Memory:
    try:
        details = dict(json.loads(text)) if (text := hidden(attributes, DETAILS)) else {}
    except (ValueError, TypeError, RecursionError):
        details = {}
    memory: Memory = {}
    for number, id in _ENTRY.findall(hidden(attributes, KEY) or ""):
        memory.setdefault(int(number), []).append(
            _entry(id, details[id]) if id in details else Remembered(id)
        )
    return memory


def renewed(meta: Attributes) -> Attributes:
    """The memory for a further sentence on this one's tiers, unless those depend on a tier above."""
    memory = recalled(meta)
    if not memory or (first := next(iter(memory.values()))[0]).parent or first.slots:
        return ()
    return memo([(number, Remembered(UNUSED)) for number in memory])

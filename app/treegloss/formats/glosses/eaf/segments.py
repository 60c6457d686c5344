"""Empty segments: stretches of a recording that an ELAN file has marked, and nobody has transcribed.

They are no sentences. The header keeps them, and they are written back until a sentence takes their time.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from treegloss.formats.base import Header
from treegloss.formats.glosses.eaf.layout import FILE, KEY
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.glosses.sentence import Attributes, Sentence, seconds


class Stretch(NamedTuple):
    """The time that a sentence takes on the tier that it came from, in seconds."""

    tier: str
    start: float
    end: float


class Segment(NamedTuple):
    ids: Sequence[str]
    """Its annotation's, and those of the annotations under it."""
    name: str
    meta: Attributes
    """What a sentence needs to take its place."""


def stretch(meta: Attributes) -> Stretch | None:
    start, end = (seconds(hidden(meta, name) or "") for name in ("start", "end"))
    tier = (hidden(meta, KEY) or "").partition(":")[0]
    return Stretch(tier, start, end) if tier and start is not None and end is not None else None


def kept(own: Header) -> list[Segment]:
    """Those of a file, in the order of time."""
    return [Segment(ids, name, tuple((k, v) for k, v in meta)) for ids, name, meta in own.get("segments", ())]


def are_free(wanted: Sequence[Stretch | None], taken: Iterable[Stretch | None]) -> list[bool]:
    """For each stretch, whether none of those that are taken overlaps it.

    >>> are_free([Stretch("0", 1, 2), Stretch("0", 3, 4), Stretch("1", 1, 2)], [Stretch("0", 0, 3)])
    [False, True, True]
    """
    ordered = sorted(filter(None, taken))
    latest = [("", 0.0), *accumulate(((one.tier, one.end) for one in ordered), max)]
    return [bool(one and latest[bisect_left(ordered, (one.tier, one.end))] <= one[:2]) for one in wanted]


def without_transcribed(own: Header, sentences: Iterable[Sentence]) -> Header:
    """A file's header without the annotations of the segments whose time these sentences take."""
    if not (segments := kept(own)):
        return own
    taken = (stretch(one.meta) for one in sentences if hidden(one.meta, FILE) == own.get("file"))
    free = are_free([stretch(one.meta) for one in segments], taken)
    gone = {id for one, is_free in zip(segments, free, strict=True) if not is_free for id in one.ids}
    return own | {"loose": [row for row in own.get("loose", ()) if row[1] not in gone]}

"""How long somebody worked on a sentence, from the times that their browser gave its events.

Only differences within one tab are used, so it does not matter what the browser's clock says, nor when an
event reached the server.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

IDLE_AFTER = 120.0
"""Seconds without an event that count as active. The rest of a longer silence is idle."""

ENDS = frozenset(("accept", "skip", "close"))
AUTOMATIC = frozenset(("repredict", "hide", "pause"))
"""The events that do not show that a sentence is being worked on again."""

ACTIVE, IDLE, PAUSED, HIDDEN, WAITING = STATES = range(5)
"""The states of a moment. Where tabs overlap, it counts once, as the first that applies."""


class Moment(NamedTuple):
    type: str
    time: float
    """The time in seconds, by the browser's clock."""
    tab: str = ""
    id: str = ""
    waited: float = 0.0
    """How long the server took for the prediction that this event brings."""


class Times(NamedTuple):
    active: float = 0.0
    idle: float = 0.0
    paused: float = 0.0
    hidden: float = 0.0
    waiting: float = 0.0

    @property
    def raw(self) -> float:
        return round(sum(self), 3)


class Stretch(NamedTuple):
    """The time that leads up to an event."""

    until: Moment
    start: float
    end: float
    active: float
    """The seconds of it that are active. They are taken to come first."""
    state: int | None
    """That of the rest, one of ``STATES``; None while the sentence was not open."""


def times(moments: Iterable[Moment]) -> Times:
    """The times of one person's events on one sentence, in any order."""
    spans = sorted(
        span
        for one in stretches(moments)
        if one.state is not None
        for span in (
            (one.start, one.start + one.active, ACTIVE),
            (one.start + one.active, one.end, one.state),
        )
    )
    covered = [_length(span[:2] for span in spans if span[2] <= state) for state in STATES]
    return Times(*(round(a - b, 3) for a, b in zip(covered, (0.0, *covered), strict=False)))


def stretches(moments: Iterable[Moment]) -> Iterator[Stretch]:
    """A stretch for each event, tab by tab, and within a tab in the order in which they happened."""
    tabs = defaultdict(list)
    for moment in moments:
        tabs[moment.tab].append(moment)
    for tab, own in tabs.items():
        # The workspace numbers a tab's events, which holds even if its clock is set back meanwhile.
        is_numbered = all(m.id.startswith(f"{tab}-") and m.id[len(tab) + 1 :].isdigit() for m in own)
        own.sort(key=(lambda m: (len(m.id), m.id)) if is_numbered else (lambda m: m.time))
        yield from _of_tab(own)


def _of_tab(moments: list[Moment]) -> Iterator[Stretch]:
    is_open = is_hidden = is_paused = False
    clock = last = moments[0].time
    for moment in moments:
        interval = max(0.0, round(moment.time - last, 3))
        state = PAUSED if is_paused else HIDDEN if is_hidden else IDLE if interval > IDLE_AFTER else WAITING
        active = {IDLE: IDLE_AFTER, WAITING: max(0.0, interval - moment.waited)}.get(state, 0.0)
        yield Stretch(moment, clock, clock + interval, active * is_open, state if is_open else None)
        clock, last, type = clock + interval, moment.time, moment.type
        is_open = type not in ENDS and (is_open or type not in AUTOMATIC)
        is_hidden = type == "hide" or (is_hidden and type not in ("show", "open"))
        is_paused = type == "pause" or (is_paused and type not in ("resume", "open"))


def _length(spans: Iterable[tuple[float, float]]) -> float:
    """The length of the union of spans, which come sorted."""
    total, reached = 0.0, float("-inf")
    for start, end in spans:
        if end > reached:
            total, reached = total + end - max(start, reached), end
    return total

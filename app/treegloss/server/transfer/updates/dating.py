"""Since when a file has gone its own way, which tells whether it knew of the work that was done here.

No file says so itself. It comes from one of the moments at which the project's sentences left, or from the
first files. It is taken for as early as it can be, because a wrong answer then gives conflicts, and
overwrites nothing.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from more_itertools import map_reduce

from treegloss.carrying import Fact
from treegloss.server.transfer.departures import Departure

Label = tuple[str, str]


class Trace(NamedTuple):
    """What a file's sentence shows of the work that led from one analysis to another."""

    is_shown: bool = False
    """Whether it has some of that work, and nothing that the work took away."""
    lost: frozenset[Label] = frozenset()
    """The fields and values that the work brought, and the file lacks."""


class Edit(NamedTuple):
    """Something that was done here to a sentence."""

    time: float
    job: int | None = None
    """The change to many sentences that it was a part of."""
    is_update: bool = False
    traces: Sequence[Trace | None] = (Trace(),)
    """Of the work that led to its analysis from each earlier one, the earliest first."""


def trace(old: set[Fact], new: set[Fact], theirs: set[Fact]) -> Trace | None:
    """None if the two analyses are the same."""
    if old == new:
        return None
    brought, removed = new - old, old - new
    if removed & theirs:
        return Trace()
    # What was taken away may be in the file with another value, or elsewhere if its words have moved.
    places = {fact[:2] for fact in new}
    emptied, further = ({fact[:2] for fact in some} - places for some in (removed, theirs))
    if not brought:
        return Trace({field for field, _ in emptied}.isdisjoint(field for field, _ in further))
    lost = frozenset((fact.field, fact.value) for fact in brought - theirs)
    return Trace(not emptied & further and bool(brought & theirs), lost)


def has_all(old: set[Fact], new: set[Fact], theirs: set[Fact]) -> bool:
    """Whether a file's sentence has all the work that led from an old analysis to a new one."""
    return trace(old, new, theirs) in (None, Trace(True))


class Dating:
    """It is told of all sentences first, and asked afterwards. ``labels`` are those of the file."""

    def __init__(self, departures: Sequence[Departure], labels: Collection[Label]) -> None:
        self._departures, self._labels = departures, labels
        self._histories: list[Sequence[Edit]] = []
        self._since: dict[Label, float] = {}
        """For each label that the file has nowhere, when one of its sentences first had it here."""
        self._before = inf
        self._known_at, self._followed = -inf, set[int | None]()

    def add(self, edits: Sequence[Edit]) -> None:
        """Take note of a sentence's edits, the earliest first."""
        if edits:
            self._histories.append(edits)

    def had(self, facts: Iterable[Fact], time: float) -> None:
        """A sentence had these here from this time on."""
        for field, _, value in facts:
            if (field, value) not in self._labels:
                self._since[field, value] = min(time, self._since.get((field, value), inf))

    def predates(self, time: float) -> None:
        """The file has a sentence as it was before this time, and never since."""
        self._before = min(self._before, time)

    def settle(self) -> None:
        """Weigh the evidence."""
        self._losses = Counter(
            label
            for edits in self._histories
            for label in {label for edit in edits for one in edit.traces if one for label in one.lost}
        )
        updates = (edit for edits in self._histories for edit in edits if edit.is_update)
        for job, edits in map_reduce(updates, lambda edit: edit.job).items():
            if 2 * sum(all(self._shows(one, e.time) for one in e.traces) for e in edits) > len(edits):
                self._followed.add(job)
        moments = [Departure(-inf, False), *(one for one in self._departures if one.time < self._before)]
        self._known_at = moments[-1].time
        # Both sides may have made the same correction, so a tie rules out no download.
        for moment, ayes, noes in self._polls([one.time for one in reversed(moments)]):
            if noes > ayes or (noes and noes == ayes and (moment > -inf or ayes == 1)):
                self._known_at = moment

    def _shows(self, one: Trace | None, moment: float) -> bool:
        """Whether the file shows work that was done after a moment.

        It may lack a label that was replaced throughout: one that several sentences lost, and that the file
        has nowhere. But a file from that moment also lacks any label that came into use only later.
        """
        return (
            one is not None
            and one.is_shown
            and all(self._since.get(label, inf) < moment and self._losses[label] > 1 for label in one.lost)
        )

    def _polls(self, moments: Sequence[float]) -> Iterator[tuple[float, int, int]]:
        """For each moment, the latest first, how many witnesses say that the file is later, and how many not.

        A witness is a sentence, or a change to many sentences, since both sides may have run one rule.
        """
        histories = [edits[: _after(edits, moments[0])] for edits in self._histories]
        turns: list[tuple[float, int]] = []  # The times at which a sentence's vote may turn.
        for number, edits in enumerate(histories):
            lost = {label for edit in edits[-1:] for one in edit.traces if one for label in one.lost}
            times = [*(edit.time for edit in edits), *(self._since.get(label, -inf) for label in lost)]
            turns += [(time, number) for time in times]
        turns.sort()
        votes: dict[int, tuple[Hashable, bool]] = {}
        tallies = defaultdict[Hashable, Counter[bool]](Counter)
        total = Counter[bool | None]()

        def cast(witness: Hashable, says: bool, weight: int) -> None:
            tally = tallies[witness]
            total[_majority(tally)] -= 1
            tally[says] += weight
            total[_majority(tally)] += 1

        for moment in moments:
            due = set(range(len(histories)) if moment == -inf else ())
            while turns and turns[-1][0] >= moment:
                due.add(turns.pop()[1])
            for number in due:
                if number in votes:
                    cast(*votes.pop(number), -1)
                if vote := self._vote(number, histories[number], moment):
                    votes[number] = vote
                    cast(*vote, 1)
            yield moment, total[True], total[False]

    def _vote(self, number: int, edits: Sequence[Edit], moment: float) -> tuple[Hashable, bool] | None:
        """The witness for all that was done to a sentence after a moment, and whether the file shows that."""
        later = edits[_after(edits, moment) :]
        if all(edit.is_update for edit in later):
            return None
        traces = later[-1].traces
        if (one := traces[max(0, len(traces) - len(later))]) is None:
            return None
        # The first files may have had no analyses, and so no label that could have been replaced.
        says = self._shows(one, inf if moment == -inf else moment)
        if says and any(edit.is_update for edit in later):
            return None
        job, *others = {edit.job for edit in later}
        return job if job and not others else -1 - number, says

    def knew(self, edit: Edit) -> bool:
        """Whether the file was made from a sentence that had this edit.

        An earlier update may have come from the same source, which then had its edits before we did.
        """
        return edit.job in self._followed if edit.is_update else edit.time <= self._known_at


def _after(edits: Sequence[Edit], moment: float) -> int:
    return bisect_right(edits, moment, key=lambda edit: edit.time)


def _majority(tally: Counter[bool]) -> bool | None:
    return tally[True] > tally[False] if tally.total() else None

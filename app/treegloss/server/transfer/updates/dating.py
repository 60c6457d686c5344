"""Since when a file has gone its own way, which tells whether it knew of the work that was done here.

No file says so itself. It comes from one of the moments at which the project's sentences left, or from the
first files. It is taken for as early as it can be, because a wrong answer then gives conflicts, and
overwrites nothing.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from math import inf
from typing import NamedTuple

from more_itertools import map_reduce

from treegloss.carrying import Fact
from treegloss.server.transfer.departures import Departure

Label = tuple[str, str]


class Edit(NamedTuple):
    """Something that was done here to a sentence, and how much of it the file has."""

    time: float
    job: int | None
    """The change to many sentences that it was a part of."""
    is_update: bool
    lost: frozenset[Label] | None
    """The fields and values that it brought, and the file lacks. None if the file has what it removed."""


def lost(old: set[Fact], new: set[Fact], theirs: set[Fact]) -> frozenset[Label] | None:
    """What a file's sentence lacks of the edits that lead from an old analysis to a new one."""
    return None if (old - new) & theirs else frozenset((f.field, f.value) for f in new - theirs - old)


class Dating:
    """It is told of all sentences first, and asked afterwards."""

    def __init__(self, departures: Sequence[Departure]) -> None:
        self._departures = departures
        self._histories: list[Sequence[Edit]] = []
        self._before = inf
        self._known_at, self._followed = -inf, set[int | None]()

    def add(self, edits: Sequence[Edit]) -> None:
        """Take note of a sentence's edits, the earliest first."""
        if edits:
            self._histories.append(edits)

    def predates(self, time: float) -> None:
        """The file has a sentence as it was before this time, and never since."""
        self._before = min(self._before, time)

    def settle(self, labels: Collection[Label]) -> None:
        """Weigh the evidence. ``labels`` are the fields and values that occur in the file."""
        times = Counter(one for edits in self._histories for one in {*(edits[-1].lost or ())})

        def is_followed(edit: Edit) -> bool:
            """A label that several sentences had, and that the file has nowhere, was replaced throughout."""
            return edit.lost is not None and all(one not in labels and times[one] > 1 for one in edit.lost)

        updates = (edit for edits in self._histories for edit in edits if edit.is_update)
        for job, followed in map_reduce(updates, lambda edit: edit.job, is_followed).items():
            if 2 * sum(followed) >= len(followed):
                self._followed.add(job)
        moments = [Departure(-inf, False), *(one for one in self._departures if one.time < self._before)]
        latest = self._known_at = moments[-1].time
        # Both sides may have run one rule, so a change to many sentences is one witness.
        witnesses: dict[Hashable, list[Edit]] = {}
        for number, edits in enumerate(self._histories):
            at = bisect_right(edits, latest, key=lambda edit: edit.time)
            if at and not (edit := edits[at - 1]).is_update:
                witnesses.setdefault(edit.job or -1 - number, []).append(edit)
        votes = sorted(
            (some[0].time, 2 * sum(map(is_followed, some)) > len(some)) for some in witnesses.values()
        )
        # The file is later than a moment only if it has half of what was done here after that. It takes more
        # to rule out an archive, whose people have the same model, and often accept the same suggestion.
        lead, is_tested = 0, False
        for moment, is_archive, _ in reversed(moments):
            while votes and votes[-1][0] > moment:
                lead, is_tested = lead + (1 if votes.pop()[1] else -1), True
            if is_tested and lead < int(is_archive):
                self._known_at = moment

    def knew(self, edit: Edit) -> bool:
        """Whether the file was made from a sentence that had this edit.

        An earlier update may have come from the same source, which then had its edits before we did.
        """
        return edit.job in self._followed if edit.is_update else edit.time <= self._known_at

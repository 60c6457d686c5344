"""A change that is a function of each analysis, and the sentences that it has to look at."""

import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from sqlalchemy import ColumnElement, Select
from sqlalchemy.orm import Session

from treegloss.server.changes import subjects
from treegloss.server.changes.interface import Change, Outcome, Step, Subject
from treegloss.server.changes.tables import Preview
from treegloss.server.corpus.search import finding, segments
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Cache, Json
from treegloss.server.projects.tasks import task_named

FIRST_BATCH, BATCH = 25, 400
SEARCH_SECONDS = 60


class Transformation(Change):
    """A selection, and a function from an analysis to an analysis."""

    has_hidden = True
    is_thorough = False
    """Whether it also changes the sentences that were saved after the preview, which nobody has seen."""

    @property
    def patterns(self) -> Sequence[str]:
        """Search patterns, one of which is in each analysis that it changes. Without any, it reads all."""
        return ()

    @abstractmethod
    def outcomes(self, analyses: Sequence[Json]) -> Sequence[Outcome | None]:
        """What it makes of each. None leaves one out of the preview."""

    def analysis(self, analysis: Json) -> Json:
        (outcome,) = self.outcomes([analysis])
        return (outcome and outcome.analysis) or analysis

    def reached(self) -> Select:
        """The items that it looks at."""
        return subjects.reached(self.access)

    def load(self, session: Session, which: ColumnElement[bool]) -> list[Subject]:
        return subjects.load(session, self.reached().where(which))

    def found(self, some: Sequence[Subject]) -> list[tuple[Subject, Outcome]]:
        pairs = zip(some, self.outcomes([subject.analysis or {} for subject in some]), strict=True)
        return [(one, outcome) for one, outcome in pairs if outcome and not self._begins(one, outcome)]

    def _begins(self, subject: Subject, outcome: Outcome) -> bool:
        """Whether an unfinished sentence would get a piece of an analysis in place of a suggestion."""
        if not (subject.is_unfinished and subject.analysis and outcome.analysis):
            return False
        task = task_named(self.access.project.task)
        return task.is_analysed(outcome.analysis) and not task.is_analysed(subject.analysis)

    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        """The cursor is a sentence's id. A sentence and its copies are in one step."""
        with self.access.read() as session:
            query = self.reached().with_only_columns(subjects.ADDRESS, segments.KEY)
            rows = session.connection().execute(query.where(preview.cursor < subjects.ADDRESS))
            addresses, keys = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
            is_due = ~np.isin(keys, self._ruled_out(session, cache))
        order = np.argsort(addresses[is_due], kind="stable")
        addresses, item_ids = addresses[is_due][order], keys[is_due][order] >> 32
        start, size = 0, FIRST_BATCH
        while start < len(addresses):
            last = int(addresses[min(start + size, len(addresses)) - 1])
            end = int(np.searchsorted(addresses, last, "right"))
            with self.access.read() as session:
                some = self.load(session, Item.id.in_(item_ids[start:end].tolist()))
            yield Step(self.found(some), last, end / len(addresses))
            start, size = end, min(2 * size, BATCH)

    def _ruled_out(self, session: Session, cache: Cache) -> np.ndarray:
        """The keys of the analyses in which the search's index finds none of the patterns."""
        wanted = [finding.read_pattern(self.access.project, text) for text in self.patterns]
        deadline, keys = time.monotonic() + SEARCH_SECONDS, [np.zeros(0, np.int64)]
        for index in segments.load(session, self.access, cache).values() if wanted else ():
            has_hit = np.zeros(len(index.keys), bool)
            for pattern in wanted:
                has_hit[index.find(pattern, deadline)[0]] = True
            keys.append(index.keys[~has_hit])
        return np.concatenate(keys)

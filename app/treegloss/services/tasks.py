"""What a kind of annotation must offer. Queues, revisions, events and live models know no more than this."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from treegloss.comparison import Comparison, Measure, Merger
from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.search.values import Searchable, Uncertain
from treegloss.store.tables import Json, Project

if TYPE_CHECKING:
    from treegloss.evaluation.selection.strategies import Assessment
    from treegloss.evaluation.simulation.learners import Learner
    from treegloss.services.permissions import Access


class Example(NamedTuple):
    """An annotation to learn from. Its key is the revision's id, and seeds all randomness."""

    key: int
    item_id: int
    analysis: Json
    encoding: np.ndarray | None = None
    is_brief: bool = False
    """Its counts are wanted at once, and what is slow to learn may wait for the next refit."""


class TaskModel(Protocol):
    """Not thread-safe: ``LiveModels`` guards each with a lock."""

    @property
    def guides(self) -> tuple[str, ...]:
        """The names of the slowly trained parts that it has."""

    @property
    def wants_refit(self) -> bool: ...

    def __contains__(self, key: int) -> bool: ...

    def train_guide(self, progress: Progress, encodings: Mapping[int, np.ndarray] | None = None) -> None:
        """The slow part of training, if there are enough examples for it."""

    def learn(self, example: Example) -> None: ...

    def forget(self, example: Example) -> None: ...

    def doubts(self, examples: Sequence[Example]) -> list[list[Uncertain]]:
        """What it is sure is wrong in each of these known examples, when it leaves their counts out."""

    def counting(self, analyses: Sequence[Json]) -> AbstractContextManager[None]:
        """Meanwhile its counts include these. It is exactly as before afterwards."""

    def learner(self, settings: Json) -> "Learner":
        """To assess sentences with, and to mark on a test set. Only the model itself may be taught."""

    def assess(self, settings: Json, source: Json, encoding: np.ndarray | None) -> "Assessment":
        """Of an item that was imported as ``source``."""

    def arrays(self) -> dict[str, np.ndarray]: ...


class Live(NamedTuple):
    """A model that is up to date and locked, with the sentence's encoding if it has one."""

    model: Any
    encoding: np.ndarray | None
    version: str


class Opened(NamedTuple):
    item_id: int
    words: list[str]
    source: Json
    analysis: Json | None
    draft: Any
    is_partial: bool = False
    """Whether the model is to complete the draft."""


class Imported(NamedTuple):
    name: str
    words: list[str]
    analysis: Json
    caption: str = ""
    is_doubtful: bool = False
    is_analysed: bool = False
    notes: tuple[str, ...] = ()
    """What was left out of it."""


class Choice(NamedTuple):
    title: str
    description: str


FINISHED_PURPOSES = ("seed", "finished")
SHARED_PURPOSES = {
    "finished": Choice(
        "Finished annotation", "Work done elsewhere. It counts as accepted, and can be credited to a member."
    ),
    "reference": Choice(
        "Reference for scoring",
        "Right answers for tests, check items and practice. The model never sees them.",
    ),
}
GUESSED, STATUS = "guessed", "annotation_status"
"""The metadata by which an export tells that the model analysed a sentence, and how far people had come."""


def is_unfinished(meta: Iterable[tuple[str, str]]) -> bool:
    said = dict(meta)
    return said.get(GUESSED) == "yes" or said.get(STATUS) in ("open", "skipped", "blind", "review")


class Setting(NamedTuple):
    """One of a few values, of which the first is the default."""

    title: str
    choices: Mapping[str, Choice]


class Profile(NamedTuple):
    """How pages and commands speak of a task, and what they offer for it."""

    title: str
    description: str
    model: str
    """What its model is called."""
    unit: str
    """What one analysis is called."""
    purposes: Mapping[str, Choice]
    """What a file can be imported as: ``sentences``, ``seed``, the shared ones, and analyses to check."""
    settings: Mapping[str, Setting]
    trained_with: frozenset[str]
    """The settings after whose change the model is trained again."""
    workspace: str
    """The template of the page on which people annotate."""


class Task(Protocol):
    profile: Profile
    searchable: Searchable

    @property
    def measures(self) -> Mapping[str, Measure]:
        """What ``compare`` counts. The first, ``f1``, serves as accuracy."""

    @property
    def tiers(self) -> Mapping[Any, str]:
        """The kinds of label that ``compare`` pairs, with their titles."""

    def defaults(self) -> Json:
        """Every setting that is particular to this task."""

    def warm_up(self) -> None:
        """Do whatever would otherwise delay the first suggestion."""

    def train(
        self, project: Project, examples: Iterable[Example], progress: Progress, prior: Any = None
    ) -> TaskModel:
        """The quick part of training, which gives a usable model even without examples.

        ``prior`` is the project's resource of that name: what it knows besides its annotations.
        """

    def load(self, arrays: Mapping[str, np.ndarray]) -> TaskModel: ...

    def check_settings(self, settings: Json, in_use: Json | None) -> None:
        """Raise ``UserError`` if they are unusable, or do not suit the files imported under ``in_use``."""

    def describe_settings(self, settings: Json) -> dict[str, str]:
        """Titles and values of the settings that are not in the profile."""

    def words(self, analysis: Json) -> list[str]: ...

    def caption(self, analysis: Json) -> str:
        """What lists show below the words, such as a translation."""

    def bare(self, analysis: Json) -> Json:
        """Only what an annotator starts from, as if it had been imported as a sentence."""

    def morphemes(self, analysis: Json) -> int | None:
        """How many it has, if this kind of analysis has any."""

    def shown(self, data: Json) -> Json:
        """The analysis on the screen, guesses included, from ``present``'s view or an ``open`` event."""

    def compare(self, first: Json, second: Json) -> Comparison:
        """Two analyses of one sentence, whose tokens may differ."""

    def merger(self, versions: Sequence[Json]) -> Merger:
        """For adjudicating these analyses of one sentence."""

    def finish(self, access: "Access", item_id: int, source: Json, analysis: Json) -> Json:
        """An accepted analysis as it is to be stored. Raises ``UserError`` to refuse it."""

    def setup(self, access: "Access") -> Json:
        """What the workspace's page needs to know before it opens an item."""

    def present(self, access: "Access", opened: Opened, live: Live) -> Json:
        """What the workspace shows of an item when it opens."""

    def value(self, analysis: Json) -> Any:
        """As ``formats`` reads and writes it. Raises ``UserError`` if it is malformed."""

    def imported(self, project: Project, value: Any, keep: bool) -> Imported:
        """A sentence from a file as it is stored: with its analysis only if that is to be kept."""

    def guessed(self, access: "Access", analysis: Json, is_analysed: bool, live: Live) -> Any:
        """The value of an unfinished sentence, completed by the model and marked as its guess."""


TASKS = {"trees": "treegloss.services.trees.task", "glosses": "treegloss.services.glosses.task"}
"""Modules with a ``TASK``, imported on first use because models are slow to import."""


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise UserError(f"There is no kind of project “{name}”. Choose from {', '.join(TASKS)}.")
    return import_module(TASKS[name]).TASK

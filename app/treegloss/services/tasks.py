"""What a kind of annotation must offer. Queues, revisions, events and live models know no more than this."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from treegloss.store.tables import Json, Project

if TYPE_CHECKING:
    from treegloss.services.permissions import Access

Progress = Callable[[str, float], None]
"""Called with the name of a stage and the fraction of it that is done."""


class Example(NamedTuple):
    """An annotation to learn from. Its key is the revision's id, and seeds all randomness."""

    key: int
    item_id: int
    analysis: Json
    encoding: np.ndarray | None = None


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

    def uncertainty(self, words: Sequence[str], encoding: np.ndarray | None) -> float:
        """Zero or more; higher is less sure."""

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


class Imported(NamedTuple):
    name: str
    words: list[str]
    analysis: Json


class Reading(NamedTuple):
    """A file being read. ``fraction`` tells how far, and ``warnings`` is complete at the end."""

    format: str
    sentences: Iterator[Imported]
    fraction: Callable[[], float]
    warnings: Callable[[], list[str]]


class FileFormat(NamedTuple):
    name: str
    title: str
    extensions: tuple[str, ...]
    options: dict[str, dict[str, str]]
    """The choices that writing it takes, each with its values and their descriptions."""


class Task(Protocol):
    def warm_up(self) -> None:
        """Do whatever would otherwise delay the first suggestion."""

    def train(self, project: Project, examples: Iterable[Example], progress: Progress) -> TaskModel:
        """The quick part of training, which gives a usable model even without examples."""

    def load(self, arrays: Mapping[str, np.ndarray]) -> TaskModel: ...

    def check_settings(self, settings: Json) -> None:
        """Raise ``UserError`` if a setting that is particular to this task is unusable."""

    def words(self, analysis: Json) -> list[str]: ...

    def finish(self, access: "Access", source: Json, analysis: Json) -> Json:
        """An accepted analysis as it is to be stored. Raises ``UserError`` to refuse it."""

    def present(self, access: "Access", opened: Opened, live: Live) -> Json:
        """What the workspace shows of an item when it opens."""

    def read(self, file: IO[bytes], name: str, format: str | None, analysed: bool) -> Reading:
        """A file's analyses or, unless ``analysed``, only its sentences."""

    def formats(self) -> list[FileFormat]: ...

    def write(
        self, sentences: Iterable[tuple[str, Json]], format: str, options: Json
    ) -> tuple[str, list[str]]:
        """A file of named analyses, and what its format could not hold."""


TASKS = {"trees": "treegloss.services.trees.task"}
"""Modules with a ``TASK``, imported on first use because models are slow to import."""


def task_named(name: str) -> Task:
    return import_module(TASKS[name]).TASK

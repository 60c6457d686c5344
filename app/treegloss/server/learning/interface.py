"""What a kind of annotation must offer for a model to learn it and to suggest it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

import numpy as np

from treegloss.progress import Progress
from treegloss.search.values import Uncertain
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Project
from treegloss.server.projects.tasks import Task, task_named
from treegloss.tiers.suggesting import TierMemory

if TYPE_CHECKING:
    from treegloss.evaluation.selection.strategies import Assessment
    from treegloss.evaluation.simulation.learners import Learner


class Example(NamedTuple):
    """An annotation to learn from. Its key is the revision's id, and seeds all randomness."""

    key: int
    item_id: int
    analysis: Json
    encoding: np.ndarray | None = None


class TaskModel(Protocol):
    """A task's model. It is not thread-safe: ``LiveModels`` guards each with a lock."""

    tiers: TierMemory

    @property
    def networks(self) -> tuple[str, ...]:
        """The names of the slowly trained parts that it has."""

    @property
    def wants_refit(self) -> bool: ...

    def __contains__(self, key: int) -> bool: ...

    def train_guide(self, progress: Progress, encodings: Mapping[int, np.ndarray] | None = None) -> None:
        """The slow part of training, if there are enough examples for it."""

    def learn(self, example: Example) -> None: ...

    def forget(self, example: Example) -> None: ...

    def prepare(self) -> None:
        """Do ahead of time what would delay the next ``learn``. It changes no suggestion."""

    def uncertain_labels(self, examples: Sequence[Example]) -> list[list[Uncertain]]:
        """What it is sure is wrong in each of these known examples, when it leaves their counts out."""

    def counting(self, analyses: Sequence[Json]) -> AbstractContextManager[None]:
        """Meanwhile its counts include these. It is exactly as before afterwards."""

    def learner(self, project: Project) -> "Learner":
        """What assesses sentences, and marks a test set. Only the model itself may be taught."""

    def assess(self, project: Project, source: Json, encoding: np.ndarray | None) -> "Assessment":
        """The assessment of an item that was imported as ``source``."""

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


class View(Answer):
    """What an editor shows of an item. Each task has its own kind."""


class Models(Protocol):
    """Where a use case gets a project's model."""

    def use(
        self, project_id: int, words: Sequence[str] = (), is_slow: bool = False
    ) -> AbstractContextManager[Live]:
        """The model, which has learned all that is committed. Never call this inside a write."""


class LearningTask(Task, Protocol):
    """A task with its model. Every task is one, but the features below this know it only as a ``Task``."""

    def warm_up(self) -> None:
        """Do whatever would otherwise delay the first suggestion."""

    def train(
        self, project: Project, examples: Iterable[Example], progress: Progress, prior: Any = None
    ) -> TaskModel:
        """The quick part of training, which gives a usable model even without examples.

        ``prior`` is the project's resource of that name: what it knows besides its annotations.
        """

    def load(self, arrays: Mapping[str, np.ndarray]) -> TaskModel: ...

    def finish(self, access: Access, models: Models, item_id: int, source: Json, analysis: Json) -> Json:
        """An accepted analysis as it is to be stored. Raises ``UserError`` to refuse it.

        ``source`` is what the work began as, and gives the id and the metadata if those were left out.
        """

    def setup(self, access: Access, models: Models) -> Answer | None:
        """What the workspace's page needs to know before it opens an item."""

    def present(self, access: Access, opened: Opened, live: Live) -> Callable[[], View]:
        """What the workspace shows of an item when it opens, as a function that runs the checks.

        Those can be slow, so call it when the model is no longer locked.
        """

    def guessed(self, access: Access, analysis: Json, is_analysed: bool, live: Live) -> Any:
        """The value of an unfinished sentence, completed by the model and marked as its guess."""


def learning_task(name: str) -> LearningTask:
    return cast(LearningTask, task_named(name))

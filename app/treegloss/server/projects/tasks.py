"""What a kind of annotation must offer. The corpus, the queue and the log know no more than this."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from treegloss.carrying import Carrier
from treegloss.comparison import Comparison, Measure, Merger
from treegloss.errors import UserError
from treegloss.formats.base import GUESSED, STATUS
from treegloss.formats.citation import Citation
from treegloss.formats.glosses.examples import Example
from treegloss.search.conditions import HeadRules
from treegloss.search.values import Searchable
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.tiers.cells import Tiered
from treegloss.tiers.declaration import Tier


class Imported(NamedTuple):
    name: str
    words: list[str]
    analysis: Json
    caption: str = ""
    is_flagged: bool = False
    is_analysed: bool = False
    notes: tuple[str, ...] = ()
    """What was left out of it."""
    is_whole: bool = True
    """Whether it says all that it said in its file, apart from guesses."""


class Census(NamedTuple):
    """What an analysis has, for statistics."""

    parts: dict[str, int]
    """How many, by their nouns."""
    labels: list[tuple[str, str]]
    """Each with its key in ``Task.label_tiers``. A part that lacks one may have an empty one."""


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


def is_unfinished(meta: Iterable[tuple[str, str]]) -> bool:
    said = dict(meta)
    return said.get(GUESSED) == "yes" or said.get(STATUS) in ("open", "skipped", "blind", "review")


class Setting(NamedTuple):
    """A setting that takes one of a few values."""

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
    carrier: Carrier
    tiered: Tiered

    @property
    def settings_type(self) -> type[Any]:
        """Its subclass of ``Settings``."""

    @property
    def measures(self) -> Mapping[str, Measure]:
        """What ``compare`` counts. The first, ``f1``, serves as accuracy."""

    @property
    def label_tiers(self) -> Mapping[Any, str]:
        """The kinds of label that ``compare`` pairs, with their titles."""

    @property
    def undrawn(self) -> Collection[str]:
        """The kinds of difference that a drawing does not show, besides those of tiers."""

    def check_settings(self, settings: Any, in_use: Any = None) -> None:
        """Raise ``UserError`` if they are unusable, or do not suit the files imported under ``in_use``."""

    def describe_settings(self, project: Project) -> dict[str, str]:
        """Titles and values of the settings that are not in the profile."""

    def head_rules(self, project: Project) -> HeadRules | None:
        """The rules by which a pattern finds the heads that no function marks."""

    def words(self, analysis: Json) -> list[str]: ...

    def caption(self, analysis: Json) -> str:
        """What lists show below the words, such as a translation."""

    def bare(self, analysis: Json) -> Json:
        """Only what an annotator starts from, as if it had been imported as a sentence."""

    def is_analysed(self, analysis: Json) -> bool:
        """Whether it is more than a sentence that is yet to be annotated."""

    def morphemes(self, analysis: Json) -> int | None:
        """How many it has, if this kind of analysis has any."""

    def canonical(self, analysis: Json) -> Any:
        """A value that equals another's if they say the same, whatever their ids."""

    def census(self, analysis: Json) -> Census: ...

    def shown(self, data: Json) -> Json:
        """The analysis on the screen, guesses included, from ``present``'s view or an ``open`` event."""

    def compare(self, first: Json, second: Json, declared: Sequence[Tier] = ()) -> Comparison:
        """The comparison of two analyses of one sentence, whose tokens may differ.

        The project's ``declared`` tiers give the differences their titles.
        """

    def excerpts(self, first: Json, second: Json, compared: Comparison) -> list[tuple[Json, list[str]]]:
        """Enough of each of two compared analyses to show where they differ, and those places in it."""

    def is_best_shown_as_words(self, first: Json, second: Json) -> bool:
        """Whether two analyses have as many words, and their drawings would say no more than these do."""

    def merger(self, versions: Sequence[Json], declared: Sequence[Tier] = ()) -> Merger:
        """What adjudicates these analyses of one sentence."""

    def value(self, analysis: Json) -> Any:
        """An analysis as ``formats`` reads and writes it. Raises ``UserError`` if it is malformed."""

    def stored(self, value: Any) -> Json:
        """The inverse of ``value``."""

    def redrafted(self, draft: Json, change: Callable[[Any], Any]) -> Json:
        """A draft whose analysis has other values on its tiers. If that changes, its undo history goes."""

    def example(self, project: Project, value: Any, citation: Citation) -> Example:
        """An analysis as an example for a paper."""

    def imported(self, project: Project, value: Any, keep: bool) -> Imported:
        """A sentence from a file as it is stored: with its analysis only if that is to be kept."""


TASKS: dict[str, str] = {}
"""By a task's name, the module with its ``TASK``, which the workspace registers. It is slow to import."""


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise UserError(f"There is no kind of project “{name}”. Choose from {', '.join(TASKS)}.")
    return import_module(TASKS[name]).TASK


def profiles() -> dict[str, Profile]:
    return {task: task_named(task).profile for task in TASKS}

"""What a kind of change gives the engine. A feature adds one with ``feature.add_kind``."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from sqlalchemy import ColumnElement, Select, true
from sqlalchemy.orm import Session

from treegloss.progress import Progress
from treegloss.server.changes.tables import Preview
from treegloss.server.corpus.tables import Item
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Json
from treegloss.server.platform.tables import Job
from treegloss.tiers.declaration import Tier

CHANGED, KEPT = "changed", "kept"

CLASSES: dict[str, str] = {}
"""By the name of a kind of change, which is also that of its jobs and revisions, its ``module:Class``."""
BEGINNINGS: list[tuple[str | None, "Link"]] = []
"""The pages on which a change is begun, each with the task that it is for."""


def change_of(access: Access, kind: str, params: Json) -> "Change":
    change: Change = pkgutil.resolve_name(CLASSES[kind])(access, params)
    return change


class Outcome(NamedTuple):
    """What a change makes of one analysis."""

    analysis: Json | None
    """None if it stays as it is."""
    note: str = ""
    """Why it stays, or what to beware of. The preview counts equal notes."""
    places: Mapping[str, str] = {}
    """If its parts can be ticked one by one, their titles by key. One without a title is only marked."""
    verdict: str = ""
    """By default ``CHANGED`` or, without an analysis, ``KEPT``."""
    is_ticked: bool | None = None
    """By default it is ticked if it has an analysis, and cannot be if it has none."""
    extra: Json = {}
    """What the change wants to find again on the proposal when it is applied."""


class Subject(NamedTuple):
    """A sentence or a copy, as it stood when a change looked at it. A new sentence has only its name."""

    name: str
    item_id: int | None = None
    sentence_id: int | None = None
    base_id: int | None = None
    analysis: Json | None = None
    is_hidden: bool = False
    is_unfinished: bool = False


class Step(NamedTuple):
    """A stretch of a preview."""

    found: Sequence[tuple[Subject, Outcome]]
    cursor: int
    """Where to go on from. It grows with every step."""
    fraction: float


class Applying(NamedTuple):
    """What a change has at hand while its job applies it."""

    job: Job
    preview: Preview
    cache: Cache
    models: Models
    progress: Progress
    undone: Job | None = None
    """The job that this one takes back."""


class Link(NamedTuple):
    title: str
    endpoint: str
    values: Json = {}


class Change(ABC):
    """A change to many sentences, made anew from its parameters wherever it is needed."""

    verdicts: ClassVar[Mapping[str, str]] = {CHANGED: "Changed", KEPT: "Left as they are"}
    """The groups of its preview, with their titles."""
    has_hidden = False
    """Whether it reaches what no preview shows: drafts, blind work and references."""
    brings_tiers: ClassVar[bool] = False
    """Whether its analyses can have values on tiers that the project has yet to declare."""
    marks_stale: ClassVar[bool] = True
    """Whether the values that follow a form or a gloss turn stale where it changes that."""
    sums_notes: ClassVar[bool] = True
    """Whether the head of its preview counts the commonest notes."""

    def __init__(self, access: Access, params: Json) -> None:
        """Keep this quick, and let it refuse nothing that was once stored: lists of changes call it."""
        self.access, self.params = access, params

    @property
    @abstractmethod
    def title(self) -> str:
        """What it does, in a line."""

    @property
    def details(self) -> str:
        """Further lines, such as a rule's text."""
        return ""

    @property
    def cautions(self) -> list[str]:
        """What to know before applying it."""
        return []

    @property
    def reminders(self) -> list[str]:
        """What it leaves for a manager to put right by hand. That is told before and after it is applied."""
        return []

    @property
    def reaches_further(self) -> bool:
        """Whether it changes something besides sentences and drafts."""
        return False

    @property
    def document_id(self) -> int | None:
        """The document that it keeps to, if any."""
        return None

    def covers(self, session: Session, sentence: Item) -> bool:
        """Whether the drafts of a sentence lie in what it keeps to."""
        return self.document_id in (None, sentence.document_id)

    @property
    def original(self) -> "Change":
        """The change whose ``prepare``, ``revisable``, ``start`` and ``finish`` serve its undoing too."""
        return self

    @property
    def form(self) -> Link | None:
        """The page on which it can be altered."""
        return None

    @property
    def logged(self) -> Json:
        """What the event of each revision says of it, besides its kind and its job."""
        return {}

    def check(self) -> None:  # noqa: B027
        """Raise ``UserError`` if it cannot be previewed."""

    @abstractmethod
    def steps(self, cache: Cache, preview: Preview) -> Iterator[Step]:
        """The preview from its cursor on. The first step should be small, because somebody is waiting."""

    def spared(self, item_id: int, places: Collection[str]) -> Collection[str]:
        """Which of a sentence's places start without a tick."""
        return ()

    def sparing(self, analysis: Json, spared: Collection[str]) -> Json:
        """The analysis with all but these places changed."""
        raise NotImplementedError

    def marks(self, places: Collection[str]) -> list[str]:
        """The parts of a drawing at these places."""
        return []

    def left(self, session: Session, preview: Preview) -> set[int | None]:
        """The sentences that it found edited, and left alone, while it computed this preview."""
        return set()

    def declarations(self, cache: Cache) -> Sequence[Tier]:
        """Of the tiers that it brings, those of which it knows more than their values tell."""
        return ()

    def prepare(self, applying: Applying) -> None:  # noqa: B027
        """Do what is slow, unseen, before the transaction. The job may be cut off and run again."""

    def revisable(self, applying: Applying) -> ColumnElement[bool]:
        """The condition on an item that it may still be revised. Any other is left alone, and named."""
        return true()

    def start(self, session: Session, applying: Applying, due: Select) -> set[int | None]:
        """Do what comes first in the transaction, and return the sentences that this had to leave alone.

        ``due`` are the ids of the proposals that are about to become revisions.
        """
        return set()

    def finish(self, session: Session, applying: Applying) -> Json:
        """Do the rest of it or of its undoing, in the transaction that has just made the revisions.

        What it returns joins the job's result. ``more`` there is a sentence for the job's message.
        """
        return {}

    def reverted(self, before: Json, after: Json, current: Json) -> tuple[Json, bool]:
        """Of a sentence that was edited since: what undoing makes of it, and whether that undoes it all."""
        return (before, True) if current in (before, after) else (current, False)

    def reverted_parts(
        self, before: Sequence[Json], after: Sequence[Json], current: Sequence[Json]
    ) -> tuple[list[Json], bool]:
        """As ``reverted``, of neighbouring sentences that have since been split or joined into others."""
        return list(current), False

    def reverted_draft(self, before: Json, after: Json, current: Json) -> Json | None:
        """Of a draft that was edited since: what undoing makes of it. None if it cannot say."""
        return None

    def inverse(self) -> "Change | None":
        """The change that takes this one back in a draft, if there is any."""
        return None

    def analysis(self, analysis: Json) -> Json | None:
        """What it makes of an analysis that was in an editor meanwhile. None if it cannot say."""
        return None

    def draft(self, data: Json) -> Json | None:
        """What it makes of a draft. None if it cannot say, which leaves that draft out of date."""
        return None

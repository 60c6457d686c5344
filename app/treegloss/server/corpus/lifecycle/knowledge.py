"""How the corpus tells a project's model of changes, and asks how far it has followed them."""

from collections.abc import Sequence

from sqlalchemy import Select
from sqlalchemy.orm import Session

from treegloss.server.platform import Access, Policy, Signal

MAX_UPDATES = 30
"""More changes than this at once would keep annotators waiting while every worker replays them."""


Change = tuple[int | None, int | None]
"""The revision to forget and the revision to learn."""


@Signal
def changed(session: Session, access: Access, changes: Sequence[Change], is_bulk: bool = False) -> None:
    """What the model may know has changed. ``is_bulk`` says that these are some of many changes."""


@Signal
def overhauled(session: Session, access: Access, is_outdated: bool = False) -> None:
    """Only a new training will do. The model ``is_outdated`` if it holds annotations that were replaced."""


@Signal
def reworded(session: Session, access: Access) -> None:
    """A sentence has new tokens."""


@Signal
def documents_changed(session: Session, access: Access) -> None:
    """A document has come or gone."""


@Signal
def purging(session: Session, revision_ids: Select) -> None:
    """These revisions are about to be removed for good."""


@Policy
def generation_due(session: Session, project_id: int) -> int:
    """How many times the model has been ``overhauled``."""
    return 0


@Policy
def generation_in_use(session: Session, project_id: int) -> int:
    """How many of those times the model that now serves has followed."""
    return 0

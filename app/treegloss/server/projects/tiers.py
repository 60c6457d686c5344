"""The tiers that a project has declared, or that its files have brought."""

from collections.abc import Callable, Iterable
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.comparison import Comparison
from treegloss.errors import NotFound
from treegloss.search.tiers import with_tiers
from treegloss.search.values import Searchable
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects.tasks import task_named
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import joined


def declared(project: Project) -> list[Tier]:
    """The project's tiers, in the order in which they are shown."""
    return [Tier.from_json(tier) for tier in (project.tiers or {}).get("declared", ())]


def named(tiers: Iterable[Tier], id: str) -> Tier:
    for tier in tiers:
        if tier.id == id:
            return tier
    raise NotFound("This project has no such tier. It may have been removed.")


def store(session: Session, project_id: int, tiers: Iterable[Tier]) -> None:
    """Give a project these tiers, and its hidden parts too."""
    project, data = session.get_one(Project, project_id), {"declared": [tier._asdict() for tier in tiers]}
    for one in (
        project,
        *session.scalars(select(Project).filter_by(parent_id=project_id, task=project.task)),
    ):
        one.tiers = data


def add(session: Session, project_id: int, found: Iterable[Tier]) -> None:
    """Declare those of these tiers that the project lacks."""
    if found := list(found):
        old = declared(session.get_one(Project, project_id))
        if (new := joined(old, found)) != old:
            store(session, project_id, new)


def searchable(project: Project) -> Searchable:
    """What can be searched in a project, with its tiers."""
    return with_tiers(task_named(project.task).searchable, declared(project))


def comparer(project: Project) -> Callable[[Json, Json], Comparison]:
    """What compares two of a project's analyses, and knows its tiers."""
    return partial(task_named(project.task).compare, declared=declared(project))

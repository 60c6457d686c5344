"""Marking the values that an edit of a stored analysis has left stale."""

from collections.abc import Iterable

from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.tiers import staleness


def marked(project: Project, analysis: Json, earlier: Iterable[Json]) -> Json:
    """An analysis that was made of any of the earlier ones, as it is to be stored."""
    if not (watched := staleness.watched(tiers.declared(project), analysis.get("meta", ()))):
        return analysis
    task = task_named(project.task)
    value = task.value(analysis)
    new = staleness.marked(task.tiered, watched, value, [*map(task.value, earlier)])
    return analysis if new is value else task.stored(new)

"""How much a project's model may help its annotators."""

from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.server.platform import Policy
from treegloss.server.platform.tables import Project


class Assistance(NamedTuple):
    suggestions: bool = True
    navigation: bool = True
    """The list of best trees, the questions, required and blocked constituents, and fragments."""
    reprediction: bool = True


class Unavailable(UserError):
    code = "forbidden"


@Policy
def allowed(project: Project, condition: str | None = None) -> Assistance:
    """The assistance that a project gives now, or gave under a condition of its log."""
    return Assistance(suggestions=(condition or project.condition) != "no-suggest")


def require_navigation(project: Project) -> None:
    if not allowed(project).navigation:
        raise Unavailable("The parser's other trees are not available in this batch.")

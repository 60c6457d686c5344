"""The routes and jobs of a project's scheme."""

from sqlalchemy.orm import Session

from treegloss.server.changes import patterns
from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform.features import Page, register
from treegloss.server.platform.tables import Project

register(
    __name__,
    routes=("api", "pages", "rules.api", "rules.pages"),
    menu=[
        Page("Scheme", 1, "Scheme", "scheme.index", task="trees"),
        Page("Scheme", 2, "Rules", "rules.index", ("rules.check",), "glosses"),
    ],
)
add_kind("rename", f"{__package__}.renames:Rename", Link("Rename a label", "scheme.rename"), "trees")


@patterns.asked_for.subscribe
def _checks(session: Session, project_id: int) -> list[patterns.KeptPattern]:
    from treegloss.server.scheme.rules import checks  # It imports the formats, which few commands need.

    return checks.kept_patterns(session.get_one(Project, project_id))

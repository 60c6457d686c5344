"""The workspace's routes, and the tasks that it offers."""

from treegloss.server.platform import Permission
from treegloss.server.platform.features import Page, register
from treegloss.server.projects.tasks import TASKS

register(
    __name__,
    routes=("api", "pages", "trees.api", "glosses.api"),
    menu=[Page("Annotate", 1, "Annotate", "workspace.annotate", needs=Permission.ANNOTATE)],
)
TASKS.update(trees=f"{__package__}.trees.task", glosses=f"{__package__}.glosses.task")

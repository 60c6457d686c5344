"""The routes and jobs of assignment, and how scores follow the model."""

from treegloss.server.assignment import scoring
from treegloss.server.learning import follow_up
from treegloss.server.platform.features import Kind, Page, register

register(
    __name__,
    jobs={"sweep": Kind("scoring:sweep", routine=True, can_wait=True, title="Scoring the queue")},
    menu=[
        Page("Overview", 4, "Practice", "assignment.practice"),
        Page("Manage", 2, "Assignment", "assignment.index"),
    ],
)
follow_up.done.subscribe(scoring.refresh)

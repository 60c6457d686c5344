"""The routes and jobs of adjudication, and how comparisons follow the versions."""

from treegloss.server.adjudication import comparisons
from treegloss.server.corpus.lifecycle import revising, transitions
from treegloss.server.platform.features import Kind, Page, register

register(
    __name__,
    jobs={
        "identical": Kind("review_queue:run", title="Accepting identical versions"),
        "compare": Kind("comparisons:run", "slow", routine=True),
    },
    menu=[
        Page("Review", 1, "Adjudicate", "adjudication.index"),
        Page("Review", 2, "Agreement", "adjudication.agreement_report"),
    ],
)
transitions.versions_changed.subscribe(comparisons.refresh)
revising.many_versions_changed.subscribe(comparisons.request)

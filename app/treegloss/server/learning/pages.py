"""The card of a project's model, and the consistency report."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.corpus import documents, progress
from treegloss.server.learning import consistency, status, updates
from treegloss.server.learning.api import ConsistencyScope
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.web import Pages, forms, go_to

pages = Pages("learning")


@pages.get("/model", Permission.VIEW)
def model_card(access: Access) -> str:
    """The overview's card, which refreshes itself."""
    model = status.of_project(access, progress.totals(progress.documents(access)))
    return render_template("learning/model.html", model=model)


@pages.post("/model", Permission.MANAGE)
def train_again(access: Access) -> ResponseReturnValue:
    updates.train_again(access)
    return go_to("activity.overview")


@pages.get("/consistency", Permission.VIEW)
def consistency_report(access: Access) -> str:
    part, number = "doubts" if request.args.get("part") == "doubts" else "strings", forms.page_number()
    report = consistency.page(access, part, number)
    return render_template(
        "learning/consistency.html",
        report=report,
        part=part,
        **forms.paging(report.total if report else 0, consistency.PAGE),
        job=consistency.pending(access),
        documents=documents.visible(access),
        judged=consistency.JUDGED,
    )


@pages.get("/consistency/state", Permission.VIEW)
def consistency_state(access: Access) -> str:
    return render_template("learning/consistency_state.html", job=consistency.pending(access))


@pages.post("/consistency", Permission.MONITOR)
def check_consistency(access: Access) -> ResponseReturnValue:
    consistency.start(access, forms.filled(ConsistencyScope).document)
    return go_to("learning.consistency_report")

"""What keeps a study's answers and conditions from its participants. It follows the guard on every route.

Only the endpoints listed here answer, so one that is added later is closed until somebody decides otherwise.
"""

from typing import Any

from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.services import aids
from treegloss.services.permissions import Access
from treegloss.services.studies import gate
from treegloss.services.studies.batches import Closed
from treegloss.store.queries import NotFound
from treegloss.web import navigation

WORKSPACE = {
    "workspace": {"page"},
    "annotation": {
        *("next_item", "item", "save_draft", "discard_draft", "accept", "skip", "withdraw"),
        *("item_revisions", "project_progress", "log_events"),
    },
    "discussion": {"threads", "comment", "flag", "people"},
    "guidelines_api": {"current"},
    "glosses": {"setup", "add_abbreviation", "analyse", "complete", "concordance", "write_example"},
    "trees": {"analyse", "nbest", "pick", "fragments", "find_precedents", "parse_text", "latex", "scheme"},
}
"""What answers in an arm's project, by blueprint."""

OPEN = {
    "participant": {"show", "state", "act"},
    "participation": {"mine", "show", "consent", "begin", "withdraw"},
    "guidelines": {"show"},
    "guidelines_api": {"current"},
    "log": {"mine"},
    "records": {"mine"},
}
"""What answers a participant in the study's own project."""


def check() -> ResponseReturnValue | None:
    if "access" not in g:
        return None
    if g.access.project.parent_id:
        return _in_arm(g.access)
    return _in_parent(g.access) if g.access.is_taking_part else None


def context() -> dict[str, Any]:
    """For templates: a participant's menu has only what they can open."""
    if "study_links" not in g:
        return {}
    here = request.script_root + request.path
    here = g.study_links[0][1] if request.blueprint == "participant" else here
    links = [navigation.Link(title, url, url == here) for title, url in g.study_links]
    return {"menu": lambda: {"sections": links, "pages": []}, "study_batch": g.get("study_batch")}


def _is_listed(endpoints: dict[str, set[str]]) -> bool:
    blueprint, _, name = (request.endpoint or "").partition(".")
    return name in endpoints.get(blueprint, ())


def _is_page() -> bool:
    return request.method in ("GET", "HEAD") and not request.path.startswith("/api/")


def _in_parent(access: Access) -> ResponseReturnValue | None:
    pages = {"Study": "projects.overview", "Guidelines": "guidelines.show", "My record": "log.mine"}
    g.study_links = [(title, url_for(page, project_id=access.project.id)) for title, page in pages.items()]
    if request.endpoint == "projects.overview":
        return render_template("studies/closed.html")
    if _is_listed(OPEN):
        return None
    if request.endpoint == "workspace.page":  # The list of projects leads there.
        return redirect(url_for("projects.overview", project_id=access.project.id))
    raise aids.Absent(
        "You are taking part in a study in this project. Until it ends or you leave it, "
        "the rest of the project is closed to you, because it holds the answers."
    )


def _in_arm(access: Access) -> ResponseReturnValue | None:
    try:
        seat = gate.seat(access, (request.view_args or {}).get("item_id"))
    except NotFound:
        del g.access  # The error page would show the project's name and menu.
        raise
    parent = seat.study.project_id
    home = url_for("participant.show", project_id=parent, study_id=seat.study.id)
    g.study_links = [("Progress", home)]
    g.study_batch = {"home": home, "aids": aids.of(access.project)._asdict()}
    # Events may arrive late, and a pause must not cost anybody their draft.
    if request.endpoint == "annotation.log_events" and seat.consents:
        return None
    is_running = seat.study.state == "running" or request.endpoint == "annotation.save_draft"
    if _is_listed(WORKSPACE) and seat.is_open and is_running:
        return None
    if _is_page():
        return redirect(
            url_for("guidelines.show", project_id=parent) if request.blueprint == "guidelines" else home
        )
    if not _is_listed(WORKSPACE):
        raise aids.Absent("This is not available in a study.")
    raise Closed("The study is paused." if seat.study.state == "paused" else "This is not in the open batch.")

"""What keeps a study's answers and conditions from its participants. It follows the guard on every route.

Only the endpoints listed here answer, so one that is added later is closed until somebody decides otherwise.
"""

from typing import Any, NamedTuple

from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from treegloss.errors import NotFound
from treegloss.server.corpus.tables import Item
from treegloss.server.experiments.studies import batches
from treegloss.server.experiments.studies.batches import Closed
from treegloss.server.experiments.tables import Arm, Participant, Study
from treegloss.server.platform import Access
from treegloss.server.platform.permissions import Permission, roles_with
from treegloss.server.platform.tables import Member
from treegloss.server.platform.web import go_to, navigation
from treegloss.server.projects import assistance

WORKSPACE = {
    "workspace": {"annotate"},
    "workspace_api": {
        *("accept", "discard_draft", "item", "item_revisions", "log_events"),
        *("next_item", "project_progress", "save_draft", "skip", "withdraw"),
    },
    "discussion_api": {"comment", "flag", "people", "threads"},
    "projects_api": {"show_guidelines"},
    "glosses_api": {"add_abbreviation", "analyse", "complete", "find_morpheme", "setup", "write_example"},
    "trees_api": {
        *("analyse", "find_empties", "find_precedents", "fragments", "latex"),
        *("nbest", "parse_text", "pick", "scheme"),
    },
}
"""What answers in an arm's project, by blueprint."""

OPEN = {
    "studies": {"act_as_participant", "take_part", "standing"},
    "studies_api": {"answer", "begin", "consent", "my_studies", "show_standing", "leave"},
    "projects": {"show_guidelines"},
    "projects_api": {"show_guidelines"},
    "activity": {"own_record"},
    "activity_api": {"download_own_log"},
}
"""What answers a participant in the study's own project."""


class Seat(NamedTuple):
    """A participant in the project of one of their arms."""

    study: Study
    consents: bool
    is_open: bool
    """Whether it has a batch that is begun and not finished, and the item that is asked for is in that."""


def check() -> ResponseReturnValue | None:
    if "access" not in g:
        return None
    if g.access.project.parent_id:
        return _in_arm(g.access)
    return _in_parent() if g.access.is_closed else None


def context() -> dict[str, Any]:
    """What templates need: a participant's menu has only what they can open."""
    if "study_links" not in g:
        return {}
    here = request.script_root + request.path
    here = g.study_links[0][1] if request.blueprint == "studies" else here
    links = [navigation.Link(title, url, url == here) for title, url in g.study_links]
    return {"menu": lambda: {"sections": links, "pages": []}, "study_batch": g.get("study_batch")}


def _is_listed(endpoints: dict[str, set[str]]) -> bool:
    blueprint, _, name = (request.endpoint or "").partition(".")
    return name in endpoints.get(blueprint, ())


def _is_page() -> bool:
    return request.method in ("GET", "HEAD") and not request.path.startswith("/api/")


def _in_parent() -> ResponseReturnValue | None:
    pages = {
        "Study": "activity.overview",
        "Guidelines": "projects.show_guidelines",
        "My record": "activity.own_record",
    }
    g.study_links = [(title, url_for(page)) for title, page in pages.items()]
    if request.endpoint == "activity.overview":
        return render_template("experiments/studies/closed.html")
    if _is_listed(OPEN):
        return None
    if request.endpoint == "workspace.annotate":  # The list of projects leads there.
        return go_to("activity.overview")
    raise assistance.Unavailable(
        "You are taking part in a study in this project. Until it ends or you leave it, "
        "the rest of the project is closed to you, because it holds the answers."
    )


def _in_arm(access: Access) -> ResponseReturnValue | None:
    try:
        seat = _seat(access, (request.view_args or {}).get("item_id"))
    except NotFound:
        del g.access  # The error page would show the project's name and menu.
        raise
    parent = seat.study.project_id
    home = url_for("studies.take_part", project_id=parent, study_id=seat.study.id)
    g.study_links = [("Progress", home)]
    g.study_batch = {"home": home, "assistance": assistance.allowed(access.project)._asdict()}
    # Events may arrive late, and a pause must not cost anybody their draft.
    if request.endpoint == "workspace_api.log_events" and seat.consents:
        return None
    # A work list would lead from an accept or a skip to sentences outside the open batch.
    body = request.get_json(force=True, silent=True) if _is_listed(WORKSPACE) else None
    if isinstance(body, dict) and isinstance(body.get("next"), dict):
        raise assistance.Unavailable("A work list is not available in a study.")
    is_running = seat.study.state == "running" or request.endpoint == "workspace_api.save_draft"
    if _is_listed(WORKSPACE) and seat.is_open and is_running:
        return None
    if _is_page():
        return redirect(
            url_for("projects.show_guidelines", project_id=parent)
            if request.path.endswith(("/guidelines", "/guidelines/edit"))
            else home
        )
    if not _is_listed(WORKSPACE):
        raise assistance.Unavailable("This is not available in a study.")
    raise Closed("The study is paused." if seat.study.state == "paused" else "This is not in the open batch.")


def _seat(access: Access, item_id: int | None) -> Seat:
    """A participant's seat. To anybody else, administrators too, an arm's project does not exist."""
    theirs = (Participant.study_id == Arm.study_id) & (Participant.number == Arm.participant)
    mine = select(Study, Participant.state).join(Arm, Arm.study_id == Study.id).join(Participant, theirs)
    mine = mine.where(Arm.project_id == access.project.id, Participant.user_id == (access.user_id or 0))
    mine = mine.join(
        Member, (Member.project_id == Study.project_id) & (Member.user_id == Participant.user_id)
    )
    mine = mine.where(Member.role.in_(roles_with(Permission.VIEW)))
    with access.read() as session:
        if (row := session.execute(mine).first()) is None:
            raise NotFound("There is no such project, or you are not a member of it.")
        batch = batches.open_batch(session, access.project.id) if row.state == "consented" else None
        inside = select(Item.document_id).filter_by(id=item_id)
        is_open = batch is not None and (item_id is None or session.scalar(inside) == batch.document_id)
    return Seat(row[0], row.state == "consented", is_open)

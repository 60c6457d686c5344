"""The list of projects and the overview of each, the dashboard, the log, and erasing a person."""

from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.server.activity import dashboard, erasure, holdings, log, log_scope, replay, summaries
from treegloss.server.activity.api import Whose
from treegloss.server.activity.dashboard_plots import PLOTS
from treegloss.server.corpus import documents, progress
from treegloss.server.learning import status
from treegloss.server.platform import Access, Cache, Database, Permission
from treegloss.server.platform.events import BROWSER_EVENTS, SERVER_EVENTS
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import SIGNED_IN, Pages, forms, go_to
from treegloss.server.projects import deletion, members, projects
from treegloss.server.projects.settings import Settings
from treegloss.server.projects.tasks import profiles

pages = Pages("activity")


LISTED_FLAGS = 6


@pages.get("/dashboard", Permission.MONITOR)
def show_dashboard(access: Access) -> str:
    overview = dashboard.overview(access)
    flagged = dashboard.flagged(access, limit=LISTED_FLAGS) if overview.counts.flagged else []
    return render_template(
        "activity/dashboard.html",
        **dict(overview),
        flagged=flagged,
        plots=PLOTS,
        view=forms.asked(dashboard.View),
    )


@pages.get("/log", Permission.EXPORT)
def show_log(access: Access) -> str:
    wanted, page = forms.asked(log_scope.LogFilter), forms.page_number()
    scope = log_scope.of_project(access, wanted)
    rows, has_more = log.latest(scope, page)
    groups = log_scope.groups(access) if access.can(Permission.RESEARCH) else {}
    # A condition that is chosen stays on offer, so that no filter is out of sight.
    offered = groups[wanted.study].conditions if wanted.study else []
    return render_template(
        "activity/log.html",
        rows=rows,
        page=page,
        has_more=has_more,
        **forms.filter_form(wanted),
        people=log.people(log_scope.of_project(access, log_scope.LogFilter())),
        documents=documents.listed(access),
        studies={id: group.name for id, group in groups.items() if group.project_ids},
        conditions={name: name for name in (*offered, wanted.condition) if name},
        types=sorted({*BROWSER_EVENTS, *SERVER_EVENTS}),
        is_complete=summaries.pending(access) is None,
    )


@pages.get("/my-record", Permission.VIEW)
def own_record(access: Access) -> str:
    scope, page = log_scope.own(access), forms.page_number()
    rows, has_more = log.latest(scope, page)
    return render_template(
        "activity/own_record.html",
        rows=rows,
        page=page,
        has_more=has_more,
        totals=log.totals(scope),
        in_study="condition" in scope.withheld,
        withholds=bool(scope.withheld),
    )


@pages.get("/items/<int:item_id>/replay", Permission.VIEW)
def show_replay(access: Access, item_id: int) -> str:
    summary, _ = replay.find(access, item_id, forms.asked(Whose).user)
    others = (
        log.latest(log_scope.of_project(access, log_scope.LogFilter(item=item_id)))[0]
        if access.can(Permission.EXPORT)
        else []
    )
    return render_template("activity/replay.html", summary=summary, others=others)


@pages.form("/accounts/<int:user_id>/erase", Permission.ADMINISTER)
def erase(db: Database, cache: Cache, me: User, user_id: int) -> Any:
    user = erasure.erasable(db, me, user_id)
    if request.method == "POST":
        keep = request.form.get("annotations") == "keep"
        rest = erasure.erase(db, cache, me, user_id, request.form.get("name", ""), keep)
        return go_to("accounts.list_accounts", f"The person has been erased. {rest}")
    annotations, traces = holdings.of_person(db, user.id)
    return render_template("activity/erase.html", account=user, annotations=annotations, traces=traces)


@pages.get("/", SIGNED_IN)
def list_projects(db: Database, me: User) -> str:
    cards = [
        (access, progress.totals(progress.documents(access)) if access.can(Permission.VIEW) else None)
        for access in projects.open_to(db, me, Permission.READ)
    ]
    deleted = deletion.deleted_projects(db, me)
    return render_template("activity/projects.html", cards=cards, profiles=profiles(), deleted=deleted)


@pages.get("", Permission.READ)
def overview(access: Access) -> ResponseReturnValue:
    if not access.can(Permission.VIEW):
        return go_to("readers.index")
    rows = progress.documents(access, references=access.can(Permission.EXPORT))
    counts = progress.totals(rows)
    return render_template(
        "activity/overview.html",
        documents=rows,
        counts=counts,
        model=status.of_project(access, counts),
        annotators=progress.by_annotator(access),
        members=members.listed(access),
        order=STRATEGIES[Settings.from_project(access.project).order],
    )


@pages.template_global
def holdings_of(access: Access, document_id: int | None = None) -> holdings.Counts:
    """What deleting the project, or one of its documents, would take away."""
    return holdings.of_document(access, document_id) if document_id else holdings.of_project(access)

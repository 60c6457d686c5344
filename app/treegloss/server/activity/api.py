"""The log and its replay, the dashboard, and erasing a person."""

from collections.abc import Iterator
from typing import Literal

from flask import Response
from pydantic import Field

from treegloss.formats.io import tabular
from treegloss.server.activity import dashboard, dashboard_plots, erasure, log, log_scope, replay
from treegloss.server.platform import Access, Cache, Database, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import LongText, RowId, ShortText
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import Api, Body, forms
from treegloss.server.platform.web.files import attachment

api = Api("activity")


_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


class LogFile(Body):
    table: Literal["events", "summaries"] = "events"
    format: ShortText = Field(default="jsonl", description=" or ".join(log.FORMATS))


class LogQuery(LogFile, log_scope.LogFilter):
    names: bool = Field(default=False, description="Give people's names besides their pseudonyms")


class Whose(Body):
    user: RowId | None = Field(default=None, description="By default, my own")


class Erasure(Body):
    name: LongText = Field(description="The account's name, as a confirmation")
    keep_annotations: bool = Field(default=False, description="Keep accepted annotations, with no author")


def _file(content: Iterator[str], name: str, query: LogFile) -> Response:
    noun = "log" if query.table == "events" else query.table
    return attachment(content, f"{name} {noun}.{query.format}", _TYPES[query.format])


@api.get("/log", Permission.EXPORT, file=" ".join(_TYPES.values()))
def download_log(access: Access, query: LogQuery) -> Response:
    """Events, or a summary for each person and sentence, of the project and its studies."""
    scope = log_scope.of_project(access, forms.asked(log_scope.LogFilter))
    return _file(log.export(scope, query.format, query.names, query.table), access.project.name, query)


@api.get("/log/mine", Permission.VIEW, file=" ".join(_TYPES.values()))
def download_own_log(access: Access, query: LogFile) -> Response:
    """What is recorded about me."""
    content = log.export(log_scope.own(access), query.format, with_names=True, table=query.table)
    return _file(content, f"{access.project.name} my", query)


@api.get("/items/<int:item_id>/replay", Permission.VIEW)
def replay_steps(access: Access, item_id: int, query: Whose) -> replay.Replay:
    """One person's work on a sentence, step by step. Other people's is for those who may download the log."""
    return replay.steps(access, item_id, query.user)


@api.post("/users/<int:user_id>/erasure", Permission.ADMINISTER)
def erase(db: Database, cache: Cache, user: User, user_id: int, body: Erasure) -> None:
    """Erase an account and all that it did, for good."""
    erasure.erase(db, cache, user, user_id, body.name, body.keep_annotations)


class TableQuery(dashboard.View):
    format: Literal["json", "csv"] = "json"


class DashboardTable(Answer):
    rows: dashboard.Rows


@api.get("/dashboard", Permission.MONITOR)
def dashboard_figures(access: Access) -> dashboard.Dashboard:
    """Progress by document and person, the current pace and accuracy, and the time left."""
    return dashboard.overview(access)


@api.get("/dashboard/data/<name>", Permission.MONITOR, file="text/csv")
def dashboard_table(access: Access, name: str, query: TableQuery) -> DashboardTable | Response:
    """The data behind the dashboard: documents, people, days, sentences or doubts."""
    fields, rows = dashboard.data(access, name, query)
    if query.format == "json":
        return DashboardTable(rows=rows)
    cells = ([tabular.inert(getattr(row, field)) for field in fields] for row in rows)
    return attachment(tabular.csv_stream(fields, [cells]), f"{access.project.name} {name}.csv", "text/csv")


@api.get("/dashboard/plots/<name>", Permission.MONITOR, file="image/svg+xml")
def dashboard_plot(access: Access, name: str, query: dashboard.View) -> Response:
    """A plot as SVG: progress, time, pace, corrections, accuracy or doubts."""
    return Response(dashboard_plots.draw(access, name, query), mimetype="image/svg+xml")

"""The dashboard's figures, tables and plots."""

from typing import Any, Literal

from apiflask import APIBlueprint
from flask import Response

from treegloss.formats.io import tabular
from treegloss.services import dashboard, dashboard_plots
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web.api.files import attachment
from treegloss.web.guard import requires

bp = APIBlueprint("figures", __name__, url_prefix="/api/projects/<int:project_id>/dashboard")

_PLOT: Any = {200: {"description": "A plot", "content": {"image/svg+xml": {}}}}


class TableQuery(dashboard.View):
    format: Literal["json", "csv"] = "json"


@bp.get("")
@requires(Permission.MONITOR)
def overview(access: Access) -> Json:
    """Progress by document and person, the current pace and accuracy, and the time left."""
    return dashboard.overview(access)


@bp.get("/data/<name>")
@requires(Permission.MONITOR)
@bp.input(TableQuery, location="query")
def table(access: Access, name: str, query_data: TableQuery) -> Any:
    """The data behind the dashboard: documents, people, days, sentences or doubts."""
    fields, rows = dashboard.data(access, name, query_data)
    if query_data.format == "json":
        return {"rows": rows}
    cells = ([tabular.inert(row[field]) for field in fields] for row in rows)
    return attachment(tabular.csv_stream(fields, [cells]), f"{access.project.name} {name}.csv", "text/csv")


@bp.get("/plots/<name>")
@requires(Permission.MONITOR)
@bp.input(dashboard.View, location="query")
@bp.doc(responses=_PLOT)
def plot(access: Access, name: str, query_data: dashboard.View) -> Response:
    """A plot as SVG: progress, time, pace, corrections, accuracy or doubts."""
    return Response(dashboard_plots.draw(access, name, query_data), mimetype="image/svg+xml")

"""The page on which people annotate. All that happens on it goes through the API."""

from apiflask import APIBlueprint
from flask import render_template

from treegloss.services.permissions import Access, Permission
from treegloss.services.tasks import task_named
from treegloss.web.guard import requires

bp = APIBlueprint("workspace", __name__, enable_openapi=False)


@bp.get("/projects/<int:project_id>/annotate")
@bp.get("/projects/<int:project_id>/annotate/<int:item_id>")
@requires(Permission.VIEW)
def page(access: Access, item_id: int | None = None) -> str:
    task = task_named(access.project.task)
    return render_template(task.profile.workspace, item_id=item_id, setup=task.setup(access))

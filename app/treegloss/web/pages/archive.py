"""The pages on which a project's archive is written, and on which one is taken in."""

from apiflask import APIBlueprint
from flask import current_app, render_template

from treegloss.services import accounts, outputs
from treegloss.services.archive import packing
from treegloss.services.permissions import Access, Permission
from treegloss.web.guard import requires, site

bp = APIBlueprint("archive", __name__, enable_openapi=False)


@bp.get("/projects/<int:project_id>/archive")
@requires(Permission.MANAGE)
def index(access: Access) -> str:
    own = outputs.recent(access, [packing.KIND], 1)
    return render_template("archive.html", job=own[0] if own else None)


@bp.get("/projects/import")
@requires(Permission.ADMINISTER)
def arrival() -> str:
    limit, users = current_app.config["MAX_UPLOAD_BYTES"], accounts.everyone(site())
    return render_template("archive_import.html", limit=limit, users=users)

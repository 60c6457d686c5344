"""The pages for uploads and downloads. Their forms talk to the API."""

from apiflask import APIBlueprint
from flask import current_app, g, render_template, request

from treegloss import formats
from treegloss.services import exports, imports, jobs, outputs, projects, waiting
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Json
from treegloss.web.guard import requires

bp = APIBlueprint("transfer", __name__, url_prefix="/projects/<int:project_id>", enable_openapi=False)


@bp.app_template_global()
def export_choices() -> Json:
    """For the menus of any page that offers a download."""
    return {
        "formats": formats.writable(g.access.project.task),
        "usual": (exports.own_format(g.access) or exports.usual_format(g.access)).name,
        "crossings": formats.CROSSINGS,
        "documents": exports.documents(g.access),
    }


@bp.get("/upload")
@requires(Permission.MANAGE)
def upload(access: Access) -> str:
    return render_template(
        "upload.html",
        purpose=request.args.get("purpose", ""),
        formats=imports.readable(access),
        members=projects.members(access),
        limit=current_app.config["MAX_UPLOAD_BYTES"],
        jobs=jobs.recent(access, imports.KIND),
    )


@bp.get("/download")
@requires(Permission.EXPORT)
def download(access: Access) -> str:
    return render_template(
        "download.html",
        selections=exports.SELECTIONS,
        people=exports.annotators(access),
        waiting=waiting.count(access),
        chosen=request.args.get("document", type=int),
        jobs=outputs.recent(access, exports.KINDS, 3),
    )

"""The forms by which the list of documents attaches and removes recordings."""

from apiflask import APIBlueprint
from flask import flash, g, redirect, url_for
from flask.typing import ResponseReturnValue

from treegloss.services import sound
from treegloss.services.permissions import Access, Permission
from treegloss.store.tables import Document
from treegloss.store.transfer import Recording
from treegloss.web.guard import accepts_upload, requires
from treegloss.web.transfers import sent_files

bp = APIBlueprint("recordings", __name__, url_prefix="/projects/<int:project_id>", enable_openapi=False)


@bp.app_template_global()
def recordings_of(document: Document) -> list[Recording]:
    if "recordings" not in g:
        g.recordings = {}
        for recording in sound.of_project(g.access):
            g.recordings.setdefault(recording.document_id, []).append(recording)
    return g.recordings.get(document.id, [])


@bp.post("/documents/<int:document_id>/recordings")
@accepts_upload
@requires(Permission.MANAGE)
def attach(access: Access, document_id: int) -> ResponseReturnValue:
    for file, name in sent_files():
        sound.attach(access, document_id, file, name)
        flash(f"{name} is attached. In the editor, Alt+L plays the open sentence.", "ok")
    return redirect(url_for("documents.index", project_id=access.project.id))


@bp.post("/recordings/<int:recording_id>/remove")
@requires(Permission.MANAGE)
def remove(access: Access, recording_id: int) -> ResponseReturnValue:
    flash(f"{sound.remove(access, recording_id).name} is removed.", "ok")
    return redirect(url_for("documents.index", project_id=access.project.id))

"""The list of a project's documents, and the page of each."""

import re

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.services import deletion, documents, holdings, progress
from treegloss.services.permissions import Access, Permission
from treegloss.store.queries import NotFound
from treegloss.store.tables import Json
from treegloss.web.guard import requires
from treegloss.web.pages.forms import page_count, page_number

bp = APIBlueprint(
    "documents", __name__, url_prefix="/projects/<int:project_id>/documents", enable_openapi=False
)

PAGE = 100


def _to_list(access: Access, document_id: int | None = None) -> ResponseReturnValue:
    """To where this document stands in it."""
    ids = list(documents.listed(access))
    if document_id not in ids:
        return redirect(url_for("documents.index", project_id=access.project.id))
    page = ids.index(document_id) // PAGE + 1
    place: Json = {"page": page if page > 1 else None, "_anchor": f"document-{document_id}"}
    return redirect(url_for("documents.index", project_id=access.project.id, **place))


def _to_page(access: Access, document_id: int) -> ResponseReturnValue:
    return redirect(url_for("documents.edit", project_id=access.project.id, document_id=document_id))


def _report(has_followed: bool) -> None:
    if not has_followed:
        flash(
            "Saved the order. The sentences are being moved in the background, and follow in a moment.", "ok"
        )


@bp.get("")
@requires(Permission.MANAGE)
def index(access: Access) -> str:
    rows = progress.documents(access, references=True)
    pages = page_count(len(rows), PAGE)
    page = min(page_number(), pages)
    offset = (page - 1) * PAGE
    listing = {"rows": rows[offset : offset + PAGE], "total": len(rows), "offset": offset}
    bin = {"deleted": deletion.deleted_documents(access), "deadline": deletion.deadline}
    return render_template("documents/index.html", page=page, pages=pages, **listing, **bin)


@bp.post("/order")
@requires(Permission.MANAGE)
def reorder(access: Access) -> ResponseReturnValue:
    moved = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", request.form.get("move", ""))
    if moved:
        _report(documents.move(access, int(moved[1]), int(moved[2])))
    elif "sort" in request.form:
        _report(documents.sort(access))
    return _to_list(access, int(moved[1]) if moved else None)


@bp.route("/<int:document_id>/edit", methods=["GET", "POST"])
@requires(Permission.MANAGE)
def edit(access: Access, document_id: int) -> ResponseReturnValue:
    rows = progress.documents(access, references=True)
    place = next((n for n, row in enumerate(rows, 1) if row["document"].id == document_id), None)
    if place is None:
        raise NotFound("This project has no such document.")
    if request.method == "POST":
        documents.change(access, document_id, request.form.get("name", ""))
        if (wanted := request.form.get("place", place, type=int)) != place:
            _report(documents.move(access, document_id, wanted))
        return _to_list(access, document_id)
    return render_template(
        "documents/edit.html",
        row=rows[place - 1],
        place=place,
        total=len(rows),
        days=deletion.DAYS,
        held=holdings.of_document(access, document_id),
    )


@bp.post("/<int:document_id>/archive")
@requires(Permission.MANAGE)
def archive(access: Access, document_id: int) -> ResponseReturnValue:
    document = documents.change(access, document_id, archived="archive" in request.form)
    gone = "is archived: it is out of the queue, the model and the downloads until you restore it"
    flash(f"{document.name} {'is back' if document.is_visible else gone}.", "ok")
    return _to_list(access)


@bp.post("/<int:document_id>/delete")
@requires(Permission.MANAGE)
def delete(access: Access, document_id: int) -> ResponseReturnValue:
    document = deletion.delete_document(access, document_id, request.form.get("name", ""))
    flash(
        f"Deleted {document.name}. For {deletion.DAYS} days you can undo that, at the foot of this page.",
        "ok",
    )
    return _to_list(access)


@bp.post("/<int:document_id>/undelete")
@requires(Permission.MANAGE)
def undelete(access: Access, document_id: int) -> ResponseReturnValue:
    flash(f"{deletion.undelete_document(access, document_id).name} is back.", "ok")
    return _to_list(access)

"""The lists of a project's documents and sentences, the page of each document, and the search."""

import re
from functools import partial
from operator import attrgetter

from flask import flash, g, render_template, request
from flask.typing import ResponseReturnValue
from more_itertools import map_reduce

from treegloss.errors import NotFound
from treegloss.search import patterns
from treegloss.server.corpus import deletion, documents, progress, sentences, sound
from treegloss.server.corpus.search import finding, tier_values
from treegloss.server.corpus.tables import Document, Recording
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.platform.web.files import multipart, sent_files
from treegloss.server.projects import tiers
from treegloss.server.projects.deletion import DAYS

pages = Pages("corpus")


PAGE = 100


def _to_list(access: Access, document_id: int | None = None) -> ResponseReturnValue:
    """Lead to the list of documents, at the place of this one."""
    ids = list(documents.listed(access))
    if document_id not in ids:
        return go_to("corpus.list_documents")
    page = ids.index(document_id) // PAGE + 1
    place: Json = {"page": page if page > 1 else None, "_anchor": f"document-{document_id}"}
    return go_to("corpus.list_documents", **place)


def _report(has_followed: bool) -> None:
    if not has_followed:
        flash(
            "Saved the order. The sentences are being moved in the background, and follow in a moment.", "ok"
        )


@pages.get("/documents", Permission.MANAGE)
def list_documents(access: Access) -> str:
    rows = progress.documents(access, references=True)
    deleted = deletion.deleted_documents(access)
    return render_template(
        "corpus/documents.html", total=len(rows), deleted=deleted, **forms.one_page(rows, PAGE)
    )


@pages.post("/documents/order", Permission.MANAGE)
def reorder(access: Access) -> ResponseReturnValue:
    moved = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", request.form.get("move", ""))
    if moved:
        _report(documents.move(access, int(moved[1]), int(moved[2])))
    elif "sort" in request.form:
        _report(documents.sort(access))
    return _to_list(access, int(moved[1]) if moved else None)


@pages.form("/documents/<int:document_id>/edit", Permission.MANAGE)
def edit_document(access: Access, document_id: int) -> ResponseReturnValue:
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
        "corpus/document.html", row=rows[place - 1], place=place, total=len(rows), days=DAYS
    )


@pages.post("/documents/<int:document_id>/archive", Permission.MANAGE)
def archive_document(access: Access, document_id: int) -> ResponseReturnValue:
    document = documents.change(access, document_id, archived="archive" in request.form)
    gone = "is archived: it is out of the queue, the model and the downloads until you restore it"
    flash(f"{document.name} {'is back' if document.is_visible else gone}.", "ok")
    return _to_list(access)


@pages.post("/documents/<int:document_id>/delete", Permission.MANAGE)
def delete_document(access: Access, document_id: int) -> ResponseReturnValue:
    document = deletion.delete_document(access, document_id, request.form.get("name", ""))
    flash(f"Deleted {document.name}. For {DAYS} days you can undo that, at the foot of this page.", "ok")
    return _to_list(access)


@pages.post("/documents/<int:document_id>/undelete", Permission.MANAGE)
def undelete_document(access: Access, document_id: int) -> ResponseReturnValue:
    flash(f"{deletion.undelete_document(access, document_id).name} is back.", "ok")
    return _to_list(access)


@pages.get("/sentences", Permission.VIEW)
def list_sentences(access: Access) -> str:
    wanted = forms.asked(sentences.SentenceFilter, leniently=True)
    rows, total = sentences.find(access, wanted, forms.page_number())
    return render_template(
        "corpus/sentences.html",
        rows=rows,
        total=total,
        **forms.paging(total, sentences.PAGE),
        **forms.filter_form(wanted),
        statuses=sentences.STATUS_FILTERS,
        documents=documents.visible(access),
        annotators=progress.annotators(access),
    )


@pages.template_global
def recordings_of(access: Access, document: Document) -> list[Recording]:
    if "recordings" not in g:
        g.recordings = map_reduce(sound.of_project(access), attrgetter("document_id"))
    return g.recordings.get(document.id, [])


@pages.post("/documents/<int:document_id>/recordings", Permission.MANAGE, upload=multipart("file"))
def attach_recording(access: Access, document_id: int) -> ResponseReturnValue:
    for file, name in sent_files():
        sound.attach(access, document_id, file, name)
        flash(f"{name} is attached. In the editor, Alt+L plays the open sentence.", "ok")
    return go_to("corpus.list_documents")


@pages.post("/recordings/<int:recording_id>/remove", Permission.MANAGE)
def remove_recording(access: Access, recording_id: int) -> ResponseReturnValue:
    return go_to("corpus.list_documents", f"{sound.remove(access, recording_id).name} is removed.")


@pages.get("/search", Permission.VIEW)
def search(access: Access, cache: Cache) -> str:
    query, found = finding.Query(), None
    with forms.showing_errors():
        query = forms.filled(finding.Query)
        found = finding.find(access, cache, query) if query.q.strip() else None
    return render_template(
        "corpus/search.html",
        query=query,
        chosen=query.model_dump(exclude_defaults=True, exclude={"page"}),
        found=found,
        tier_values=partial(tier_values.of_hit, access, finding.tiers_asked(access, query) if found else ()),
        pages=forms.page_count(found.analyses if found else 0, finding.PAGE),
        searchable=tiers.searchable(access.project),
        relations=patterns.RELATIONS,
        documents=documents.visible(access),
        annotators=progress.annotators(access),
    )

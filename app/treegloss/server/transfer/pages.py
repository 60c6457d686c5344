"""The pages for uploads, downloads and archives. Their forms talk to the API."""

from flask import current_app, render_template, request

from treegloss import formats
from treegloss.formats.printed import publication
from treegloss.formats.trees import conll_arcs
from treegloss.server.accounts import accounts
from treegloss.server.adjudication import review_queue
from treegloss.server.corpus import documents
from treegloss.server.platform import Access, Database, Json, Permission, jobs
from treegloss.server.platform.web import Pages
from treegloss.server.projects import members, tiers
from treegloss.server.transfer import exports, glossing_projects, imports, outputs
from treegloss.server.transfer.archive import packing
from treegloss.server.transfer.exports import publishing, selections

pages = Pages("transfer")


@pages.template_global
def export_choices(access: Access) -> Json:
    """What the menus of any page that offers a download list."""
    return {
        "formats": exports.offered_formats(access),
        "usual": exports.proposed_format(access).name,
        "crossings": formats.CROSSINGS,
        "arcs": conll_arcs.ARCS,
        "dictionaries": publishing.dictionary_formats(),
        "lexicons": publishing.LEXICON,
        "tiers": [tier for tier in tiers.declared(access.project) if publication.can_be_asked(tier)],
        "documents": documents.visible(access, references=True),
    }


@pages.get("/upload", Permission.MANAGE)
def upload(access: Access) -> str:
    return render_template(
        "transfer/upload.html",
        purpose=request.args.get("purpose", ""),
        formats=imports.readable(access),
        members=members.listed(access),
        glossing_projects=[other.project for other in glossing_projects.offered(access)],
        limit=current_app.config["MAX_UPLOAD_BYTES"],
        jobs=jobs.recent(access, imports.KIND),
    )


@pages.get("/download", Permission.EXPORT)
def download(access: Access) -> str:
    own = exports.own_formats(access)
    used = {format.name: format for format in own.values()}
    proposed = {name: exports.proposed_format(access, format).name for name, format in used.items()}
    return render_template(
        "transfer/download.html",
        own_formats={id: proposed[format.name] for id, format in own.items()},
        selections=selections.SELECTIONS,
        people=exports.annotators(access),
        waiting=review_queue.count(access),
        chosen=request.args.get("document", type=int),
        jobs=outputs.recent(access, exports.KINDS, 3),
    )


@pages.get("/archive", Permission.MANAGE)
def archive(access: Access) -> str:
    own = outputs.recent(access, [packing.KIND], 1)
    return render_template("transfer/archive.html", job=own[0] if own else None)


@pages.get("/projects/import", Permission.ADMINISTER)
def import_archive(db: Database) -> str:
    limit, users = current_app.config["MAX_UPLOAD_BYTES"], accounts.everyone(db)
    return render_template("transfer/archive_import.html", limit=limit, users=users)

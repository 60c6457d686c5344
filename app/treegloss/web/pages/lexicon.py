"""The lexicon: its morphemes, their likely inconsistencies, and the word list."""

from collections.abc import Sequence
from functools import partial

from apiflask import APIBlueprint
from flask import Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.glosses.notation import segmented, unescaped
from treegloss.glosses.scheme.consistency import KINDS
from treegloss.glosses.scheme.labelling import LABELLINGS
from treegloss.glosses.sentence import Entry, Morpheme, Word
from treegloss.glosses.spelling import closed_up
from treegloss.services.glosses import lexicon, texts
from treegloss.services.permissions import Access, Permission
from treegloss.web.api.files import attachment
from treegloss.web.guard import only_for, requires
from treegloss.web.pages.forms import confirm, page_count, page_number
from treegloss.wording import amounts, counted

bp = APIBlueprint("lexicon", __name__, url_prefix="/projects/<int:project_id>/lexicon", enable_openapi=False)
only_for("glosses", bp)

LINES = 25
SEPARATORS = {"csv": ",", "tsv": "\t"}


def _printed(word: Word) -> dict[str, str]:
    lines = {name: unescaped(line) for name, line in texts.written(word).items()}
    return lines | {"form": word.form}


def render(access: Access, template: str, **context: object) -> str:
    labelling = LABELLINGS[access.project.settings["labels"]]
    shared = {"labelling": labelling, "written": _printed, "is_behind": lexicon.is_behind(access)}
    shared |= {
        "blind_work": partial(lexicon.blind_work, access),
        "closed_up": closed_up,
        "unescaped": unescaped,
    }
    return render_template(f"lexicon/{template}.html", **shared, **context)


@bp.get("")
@requires(Permission.VIEW)
def index(access: Access) -> str:
    wanted = lexicon.Search(*(request.args.get(name, "")[:200] for name in lexicon.Search._fields))
    found = lexicon.search(access, wanted, page_number())
    return render(
        access,
        "index",
        found=found,
        wanted=wanted,
        chosen={name: value for name, value in wanted._asdict().items() if value},
        orders=lexicon.ORDERS,
        page=page_number(),
        pages=page_count(found.total, lexicon.PAGE),
    )


@bp.get("/morpheme")
@requires(Permission.VIEW)
def entry(access: Access) -> str:
    chosen = {name: request.args[name] for name in ("gloss", "pos") if name in request.args}
    form, offset = request.args.get("form", ""), (page_number() - 1) * LINES
    found = texts.concordance(access, form, chosen.get("gloss"), chosen.get("pos"), offset, LINES)
    return render(
        access,
        "entry",
        found=found,
        chosen=chosen,
        notation=segmented([Morpheme(found.form)]),
        listed=lexicon.word_list(access, found.form),
        page=page_number(),
        pages=page_count(found.total, LINES),
    )


@bp.get("/inconsistencies")
@requires(Permission.VIEW)
def inconsistencies(access: Access) -> str:
    standing, dismissed = lexicon.suspicions(access)
    groups = {kind: [one for one in standing if one.kind == kind] for kind in KINDS} | {
        "dismissed": dismissed
    }
    kind = request.args.get("kind") or next((kind for kind in KINDS if groups[kind]), "")
    found = groups.get(kind, [])
    pages = page_count(len(found), lexicon.PAGE)
    page = min(page_number(), pages)
    rows = found[(page - 1) * lexicon.PAGE : page * lexicon.PAGE]
    titles = KINDS | {"dismissed": "Right as they are"}
    return render(
        access,
        "inconsistencies",
        groups=groups,
        titles=titles,
        kind=kind,
        rows=rows,
        page=page,
        pages=pages,
    )


@bp.post("/inconsistencies")
@requires(Permission.ANNOTATE)
def dismiss(access: Access) -> ResponseReturnValue:
    form = request.form
    lexicon.dismiss(access, form.getlist("ticked"), "restore" not in form)
    kind, page = form.get("kind"), form.get("page")
    return redirect(url_for("lexicon.inconsistencies", project_id=access.project.id, kind=kind, page=page))


@bp.get("/word-list")
@requires(Permission.VIEW)
def word_list(access: Access) -> str:
    return render(access, "word_list", size=len(lexicon.word_list(access)))


def _confirm_losing(old: Sequence[Entry], new: Sequence[Entry]) -> None:
    notes = {entry[:3]: entry.note for entry in new}
    lost = {
        "entry": sum(entry[:3] not in notes for entry in old),
        "note": sum(entry.note not in ("", notes.get(entry[:3])) for entry in old),
    }
    if any(lost.values()):
        confirm(f"The word list loses {amounts(lost)} for good. No sentence changes. Go on?")


@bp.post("/word-list")
@requires(Permission.MANAGE)
def change_word_list(access: Access) -> ResponseReturnValue:
    if "clear" in request.form:
        _confirm_losing(lexicon.word_list(access), ())
        lexicon.change_word_list(access, (), lambda entry: True)
        flash("Emptied the word list.", "ok")
    elif file := request.files.get("file"):
        entries, warnings = lexicon.read_word_list(file.read(), file.filename or "")
        if is_replacing := "replace" in request.form:
            _confirm_losing(lexicon.word_list(access), entries)
        lexicon.change_word_list(access, entries, lambda entry: is_replacing)
        flash(f"Took {counted(len(entries), 'entry')} from {file.filename}.", "ok")
        for warning in warnings[:5]:
            flash(warning, "warn")
    else:
        raise UserError("Choose a file first.")
    return redirect(url_for("lexicon.word_list", project_id=access.project.id))


@bp.post("/morpheme")
@requires(Permission.MANAGE)
def change_entry(access: Access) -> ResponseReturnValue:
    """Add one entry to the word list, or remove one."""
    form = request.form
    given = Entry(form.get("form", ""), form.get("gloss", ""), form.get("pos", ""), note=form.get("note", ""))
    lexicon.change_word_list(
        access, () if "remove" in form else [given], lambda entry: "remove" in form and entry[:3] == given[:3]
    )
    flash("Removed it from the word list." if "remove" in form else "Saved it in the word list.", "ok")
    return redirect(
        url_for("lexicon.entry", project_id=access.project.id, form=given.form.strip().strip(lexicon.MARKS))
    )


@bp.get("/file")
@requires(Permission.EXPORT)
def download(access: Access) -> Response:
    if (format := request.args.get("format", "csv")) not in SEPARATORS:
        abort(404)
    text = lexicon.export(access, SEPARATORS[format])
    return attachment([text], f"{access.project.name} lexicon.{format}", "application/octet-stream")

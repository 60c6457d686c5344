"""The lexicon's morphemes, inconsistencies, word list and abbreviations, and reanalysing them."""

from collections.abc import Sequence
from functools import partial

from flask import Response, abort, flash, render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.notation import segmented, unescaped
from treegloss.glosses.scheme.consistency import KINDS
from treegloss.glosses.sentence import Entry, Morpheme, Word
from treegloss.glosses.spelling import closed_up, nfc
from treegloss.server.changes import lag, previews
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import abbreviations, concordance, lexicon, reanalyses
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.platform.web.files import attachment
from treegloss.server.projects.settings import GlossSettings
from treegloss.wording import amounts, counted

pages = Pages("lexicon", task="glosses")


LINES = 25
SEPARATORS = {"csv": ",", "tsv": "\t"}


def _printed(word: Word) -> dict[str, str]:
    lines = {name: unescaped(line) for name, line in concordance.written(word)}
    return lines | {"form": word.form}


def render(access: Access, template: str, **context: object) -> str:
    labelling = GlossSettings.from_project(access.project).labelling
    shared = {"labelling": labelling, "written": _printed, "is_behind": lexicon.is_behind(access)}
    shared |= {
        "blind_work": partial(lexicon.blind_work, access),
        "closed_up": closed_up,
        "unescaped": unescaped,
    }
    return render_template(f"lexicon/{template}.html", **shared, **context)


@pages.get("/lexicon", Permission.VIEW)
def index(access: Access, models: Models) -> str:
    if lag.unlearned(access):
        return render(access, "waiting")
    wanted = forms.asked(lexicon.Search, leniently=True)
    found = lexicon.search(access, models, wanted, forms.page_number())
    return render(
        access,
        "index",
        found=found,
        **forms.filter_form(wanted),
        orders=lexicon.ORDERS,
        **forms.paging(found.total, lexicon.PAGE),
    )


@pages.get("/lexicon/morpheme", Permission.VIEW)
def entry(access: Access, models: Models) -> str:
    if lag.unlearned(access):
        return render(access, "waiting")
    chosen = {name: request.args[name] for name in ("gloss", "pos") if name in request.args}
    form, offset = request.args.get("form", ""), (forms.page_number() - 1) * LINES
    found = concordance.find(access, models, form, chosen.get("gloss"), chosen.get("pos"), offset, LINES)
    return render(
        access,
        "entry",
        found=found,
        chosen=chosen,
        notation=segmented([Morpheme(found.form)]),
        listed=lexicon.word_list(access, found.form),
        **forms.paging(found.total, LINES),
    )


@pages.get("/lexicon/inconsistencies", Permission.VIEW)
def inconsistencies(access: Access, models: Models) -> str:
    if lag.unlearned(access):
        return render(access, "waiting")
    standing, dismissed = lexicon.suspicions(access, models)
    groups = {kind: [one for one in standing if one.kind == kind] for kind in KINDS} | {
        "dismissed": dismissed
    }
    kind = request.args.get("kind") or next((kind for kind in KINDS if groups[kind]), "")
    titles = KINDS | {"dismissed": "Right as they are"}
    return render(
        access,
        "inconsistencies",
        groups=groups,
        titles=titles,
        kind=kind,
        **forms.one_page(groups.get(kind, []), lexicon.PAGE),
    )


@pages.post("/lexicon/inconsistencies", Permission.ANNOTATE)
def dismiss(access: Access, models: Models) -> ResponseReturnValue:
    form = request.form
    lexicon.dismiss(access, models, form.getlist("ticked"), "restore" not in form)
    kind, page = form.get("kind"), form.get("page")
    return go_to("lexicon.inconsistencies", kind=kind, page=page)


@pages.get("/lexicon/word-list", Permission.VIEW)
def word_list(access: Access) -> str:
    return render(access, "word_list", size=len(lexicon.word_list(access)))


def _confirm_losing(old: Sequence[Entry], new: Sequence[Entry]) -> None:
    notes = {entry[:3]: entry.note for entry in new}
    lost = {
        "entry": sum(entry[:3] not in notes for entry in old),
        "note": sum(entry.note not in ("", notes.get(entry[:3])) for entry in old),
    }
    if any(lost.values()):
        forms.confirm(f"The word list loses {amounts(lost)} for good. No sentence changes. Go on?")


@pages.post("/lexicon/word-list", Permission.MANAGE)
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
    return go_to("lexicon.word_list")


@pages.post("/lexicon/morpheme", Permission.MANAGE)
def change_entry(access: Access) -> ResponseReturnValue:
    """Add one entry to the word list, or remove one."""
    form = request.form
    given = Entry(form.get("form", ""), form.get("gloss", ""), form.get("pos", ""), note=form.get("note", ""))
    lexicon.change_word_list(
        access, () if "remove" in form else [given], lambda entry: "remove" in form and entry[:3] == given[:3]
    )
    return go_to(
        "lexicon.entry",
        "Removed it from the word list." if "remove" in form else "Saved it in the word list.",
        form=given.form.strip().strip(lexicon.MARKS),
    )


@pages.get("/lexicon/file", Permission.EXPORT)
def download(access: Access) -> Response:
    if (format := request.args.get("format", "csv")) not in SEPARATORS:
        abort(404)
    text = lexicon.export(access, SEPARATORS[format])
    return attachment([text], f"{access.project.name} lexicon.{format}", "application/octet-stream")


MAX_FIELD = 300


@pages.get("/lexicon/reanalyse", Permission.MANAGE)
def reanalyse(access: Access, cache: Cache) -> ResponseReturnValue:
    """Ask for a change or, with ``preview``, lead to its preview."""
    change = Change(*(request.args.get(name, "")[:MAX_FIELD] for name in Change._fields))
    if "preview" in request.args:
        with forms.showing_errors():
            return _to_preview(access, cache, [change])
    return render(access, "reanalyse", change=change, limit=MAX_FIELD)


def _to_preview(access: Access, cache: Cache, changes: Sequence[Change]) -> ResponseReturnValue:
    preview = previews.begin(access, cache, reanalyses.KIND, reanalyses.parameters(changes))
    return go_to("changes.preview", preview_id=preview.id)


@pages.post("/lexicon/inconsistencies/mend", Permission.MANAGE)
def mend(access: Access, models: Models, cache: Cache) -> ResponseReturnValue:
    """Lead to the preview of giving the ticked inconsistencies their usual analysis."""
    ticked = set(request.form.getlist("ticked"))
    chosen = [one.change for one in lexicon.suspicions(access, models)[0] if one.key in ticked][
        : lexicon.PAGE
    ]
    changes = [change for change in chosen if change.has_new]
    if homophones := len(chosen) - len(changes):
        flash(f"Left out {counted(homophones, 'row')} whose words may be homophones.", "warn")
    if homophones and not changes:
        return go_to("lexicon.inconsistencies", kind=request.form.get("kind"))
    return _to_preview(access, cache, changes)


@pages.get("/abbreviations", Permission.VIEW)
def list_abbreviations(access: Access, models: Models) -> str:
    if lag.unlearned(access):
        return render(access, "waiting")
    return render(access, "abbreviations", rows=abbreviations.usage(access, models), limits=abbreviations)


@pages.post("/abbreviations", Permission.MANAGE)
def save_abbreviations(access: Access, models: Models) -> ResponseReturnValue:
    form = request.form
    rows = dict(zip(form.getlist("label"), form.getlist("meaning"), strict=False))
    listed = set(rows) if "all" in form else set(form.getlist("listed"))
    new, meaning = nfc(form.get("new_label", "").strip()), form.get("new_meaning", "").strip()
    if new or meaning:
        known = rows.get(new, abbreviations.listed(access, models).get(new, ""))
        if known and meaning not in ("", known):
            forms.confirm(f"{new} means “{known}” in the list. Replace that with “{meaning}”?")
        rows[new] = meaning or known
        listed.add(new)
    abbreviations.edit(
        access, models, {label: rows[label] for label in listed & set(rows)}, set(rows) - listed
    )
    return go_to("lexicon.list_abbreviations", "Saved the list.")

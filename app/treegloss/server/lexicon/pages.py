"""The lexicon's list of entries, files, inconsistencies and abbreviations, and reanalysing morphemes."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from flask import abort, flash, render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.formats import read_word_list
from treegloss.formats.dictionaries import is_dictionary, read_dictionary, wordlist
from treegloss.formats.table import DICTIONARY_FORMATS
from treegloss.glosses.editing.reanalysis import Change
from treegloss.glosses.lexicon import regrouping
from treegloss.glosses.notation import segmented, unescaped
from treegloss.glosses.scheme.consistency import KINDS
from treegloss.glosses.sentence import Entry, Morpheme, Word
from treegloss.glosses.spelling import closed_up, nfc
from treegloss.server.changes import previews
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import (
    abbreviations,
    browsing,
    concordance,
    dictionaries,
    reanalyses,
    word_list,
)
from treegloss.server.lexicon.inconsistencies import PAGE, mark, suspicions
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.platform.web.files import attachment, sent_files
from treegloss.server.projects.settings import GlossSettings
from treegloss.wording import amounts, counted

pages = Pages("lexicon", task="glosses")


SEPARATORS = {"csv": ",", "tsv": "\t"}


def _printed(word: Word) -> dict[str, str]:
    lines = {name: unescaped(line) for name, line in concordance.written(word) if isinstance(line, str)}
    return lines | {"form": word.form}


def render(access: Access, template: str, **context: object) -> str:
    labelling = GlossSettings.from_project(access.project).labelling
    shared = {"labelling": labelling, "written": _printed}
    shared |= {
        "blind_work": partial(browsing.blind_work, access),
        "closed_up": closed_up,
        "unescaped": unescaped,
        "notation": lambda form: segmented([Morpheme(form)]),
        "entry_name": regrouping.name,
    }
    return render_template(f"lexicon/{template}.html", **shared, **context)


@pages.get("/lexicon", Permission.VIEW)
def index(access: Access) -> str:
    if browsing.is_behind(access):
        return render(access, "updating")
    wanted = forms.asked(browsing.Search, leniently=True)
    found = browsing.search(access, wanted, forms.page_number())
    paging = forms.paging(found.total, browsing.PAGE)
    return render(access, "index", found=found, orders=browsing.ORDERS, **forms.filter_form(wanted), **paging)


@pages.get("/lexicon/morpheme", Permission.VIEW)
def entry(access: Access) -> ResponseReturnValue:
    """Lead to a morpheme's entry or, if several have its form, to a list of them."""
    ids = browsing.with_form(access, form := request.args.get("form", ""), request.args.get("gloss"))
    return go_to("entries.show", entry_id=ids[0]) if len(ids) == 1 else go_to("lexicon.index", text=form)


@pages.get("/lexicon/inconsistencies", Permission.VIEW)
def inconsistencies(access: Access) -> str:
    if browsing.is_behind(access):
        return render(access, "updating")
    standing, dismissed = suspicions(access)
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
        **forms.one_page(groups.get(kind, []), PAGE),
    )


@pages.post("/lexicon/inconsistencies", Permission.ANNOTATE)
def dismiss(access: Access) -> ResponseReturnValue:
    form = request.form
    mark(access, form.getlist("ticked"), "restore" not in form)
    kind, page = form.get("kind"), form.get("page")
    return go_to("lexicon.inconsistencies", kind=kind, page=page)


@pages.get("/lexicon/word-list", Permission.VIEW)
def files(access: Access) -> str:
    return _files(access)


def _files(access: Access, **more: object) -> str:
    offered = {name: one.title for name, one in DICTIONARY_FORMATS.items() if one is not wordlist.FORMAT}
    return render(
        access,
        "files",
        size=word_list.size(access),
        formats=offered,
        imported=word_list.imported_name(access),
        **more,
    )


def _confirm_losing(old: Sequence[Entry], new: Sequence[Entry]) -> None:
    notes = {entry[:3]: entry.note for entry in new}
    lost = {
        "sense": sum(entry[:3] not in notes for entry in old),
        "note": sum(entry.note not in ("", notes.get(entry[:3])) for entry in old),
    }
    if any(lost.values()):
        forms.confirm(
            f"The lexicon loses {amounts(lost)} that were written or imported, with their definitions. "
            "No sentence changes, and what the sentences say stays. Go on?"
        )


@pages.post("/lexicon/word-list", Permission.MANAGE)
def bring(access: Access) -> ResponseReturnValue:
    """Import a dictionary or a word list, or remove all that was written."""
    if "clear" in request.form:
        _confirm_losing(word_list.lines(access), ())
        word_list.change(access, (), lambda line: True)
        return go_to("lexicon.files", "The lexicon now has only what the sentences say.")
    file, name = sent_files()[0]
    data, is_replacing = file.read(), "replace" in request.form
    if is_dictionary(data, name):
        if is_replacing:
            raise UserError("A dictionary adds to the entries and updates them. Untick “Replace”.")
        result = dictionaries.load(access, read_dictionary(data, name, keeps=True), name)
        message, warnings = result["message"], result["warnings"]
    else:
        lines, warnings = read_word_list(data, name)
        if lines and is_replacing:
            _confirm_losing(word_list.lines(access), lines)
        message = word_list.load(access, lines, name, is_replacing, data)
    for warning in warnings[:5]:
        flash(warning, "warn")
    return go_to("lexicon.files", message)


@pages.get("/lexicon/file", Permission.EXPORT)
def download(access: Access) -> ResponseReturnValue:
    """The lexicon as a file. With ``check``, a page comes first if the format loses anything."""
    if (format := request.args.get("format", "csv")) in SEPARATORS:
        content, ending = word_list.table(access, SEPARATORS[format]).encode(), f".{format}"
    elif format in DICTIONARY_FORMATS:
        content, losses = dictionaries.download(access, format, "check" in request.args)
        if losses:
            return _files(access, chosen=format, losses=losses)
        own = word_list.imported_name(access) if format == wordlist.FORMAT.name else ""
        ending = PurePosixPath(own).suffix or DICTIONARY_FORMATS[format].extensions[0]
    else:
        abort(404)
    return attachment([content], f"{access.project.name} lexicon{ending}", "application/octet-stream")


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
def mend(access: Access, cache: Cache) -> ResponseReturnValue:
    """Lead to the preview of giving the ticked inconsistencies their usual analysis."""
    ticked = set(request.form.getlist("ticked"))
    chosen = [one.change for one in suspicions(access)[0] if one.key in ticked][:PAGE]
    changes = [change for change in chosen if change.has_new]
    if homophones := len(chosen) - len(changes):
        flash(f"Left out {counted(homophones, 'row')} whose words may be homophones.", "warn")
    if homophones and not changes:
        return go_to("lexicon.inconsistencies", kind=request.form.get("kind"))
    return _to_preview(access, cache, changes)


@pages.get("/abbreviations", Permission.VIEW)
def list_abbreviations(access: Access) -> str:
    if browsing.is_behind(access):
        return render(access, "updating")
    return render(access, "abbreviations", rows=abbreviations.usage(access), limits=abbreviations)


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

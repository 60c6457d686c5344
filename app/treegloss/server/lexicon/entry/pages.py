"""An entry's page, on which it is edited, and the pages for merging entries and for the alphabet."""

from collections.abc import Sequence

from flask import request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from treegloss.errors import UserError
from treegloss.glosses.dictionary import MARKS, LexicalEntry, Sense
from treegloss.glosses.lexicon.regrouping import name
from treegloss.glosses.sentence import Attributes
from treegloss.server.changes.tables import Preview
from treegloss.server.lexicon import browsing
from treegloss.server.lexicon.entry import editing, regroupings
from treegloss.server.lexicon.entry.editing import EntryFields
from treegloss.server.lexicon.pages import render
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.platform.web.errors import is_sent_form
from treegloss.server.projects.languages import languages_of

pages = Pages("entries", task="glosses")

MORPH_TYPES = ("stem", "root", *MARKS, "circumfix", "clitic", "particle", "phrase")


def _in_each(texts: Attributes, codes: Sequence[str]) -> Json:
    """The texts by language, and an empty one for each of the project's languages that has none."""
    main, *further = codes or [""]
    given = dict(texts) or {main: ""}
    wanted = further if "" in given or not main else codes
    return given | {code: "" for code in wanted if code not in given}


def _editor(access: Access, entry: LexicalEntry) -> Json:
    """What the form of an entry needs."""
    codes = languages_of(access.project).glosses
    return {
        "entry": entry,
        "base": EntryFields.from_value(entry).model_dump_json(),
        "senses": [*entry.senses, Sense()],
        "in_each": lambda texts: _in_each(texts, codes),
        "morph_types": dict.fromkeys(("", *MORPH_TYPES, entry.morph_type)),
    }


def _sent() -> tuple[EntryFields, EntryFields]:
    """The entry as the page showed it, and as its form has it, with names such as ``2:glosses:ru``."""
    form, senses = request.form, dict[str, Json]()
    for key, value in form.items():
        number, _, rest = key.partition(":")
        field, _, code = rest.partition(":")
        if field in ("glosses", "definitions"):
            senses.setdefault(number, {}).setdefault(field, {})[code] = value
        elif field in ("pos", "number"):
            senses.setdefault(number, {})[field] = value
    given: Json = {key: form[key] for key in ("homograph", "morph_type", "note") if form.get(key)}
    given["senses"] = [sense for number, sense in senses.items() if f"{number}:remove" not in form]
    try:
        base = EntryFields.model_validate_json(form.get("base", ""))
        allomorphs = form.get("allomorphs", "")
        # An allomorph can have a comma of its own.
        listed = base.allomorphs if allomorphs == ", ".join(base.allomorphs) else allomorphs.split(",")
        return base, EntryFields(headword=form.get("headword", ""), allomorphs=listed, **given)
    except ValidationError as error:
        fault = error.errors()[0]
        field = next(
            (part for part in fault["loc"][::-1] if part in (*LexicalEntry._fields, *Sense._fields)), "entry"
        )
        raise UserError(f"{str(field).replace('_', ' ').capitalize()}: {fault['msg']}.") from error


def _to_preview(preview: Preview) -> ResponseReturnValue:
    return go_to("changes.preview", preview_id=preview.id)


@pages.get("/lexicon/entries/new", Permission.ANNOTATE)
def new(access: Access) -> str:
    return render(access, "entry", whole=None, **_editor(access, LexicalEntry("", morph_type="stem")))


@pages.post("/lexicon/entries/new", Permission.ANNOTATE)
def add(access: Access) -> ResponseReturnValue:
    fields = _sent()[1]
    if known := editing.homophones(access, fields):
        named = (f"{name(one)} ‘{', '.join(sense.gloss for sense in one.senses[:3])}’" for one in known[:5])
        forms.confirm(
            f"The lexicon has {'; '.join(named).replace(' ‘’', '')} already. Add another word spelled so?"
        )
    return go_to("entries.show", "Added the entry.", entry_id=editing.add(access, fields))


@pages.get("/lexicon/entries/<int:entry_id>", Permission.VIEW)
def show(access: Access, entry_id: int) -> str:
    if browsing.is_behind(access):
        return render(access, "updating")
    whole = browsing.whole(access, entry_id)
    return render(access, "entry", whole=whole, **_editor(access, whole.entry))


@pages.post("/lexicon/entries/<int:entry_id>", Permission.ANNOTATE)
def edit(access: Access, cache: Cache, entry_id: int) -> ResponseReturnValue:
    try:
        saved = editing.edit(access, cache, entry_id, *_sent())
    except editing.Overwriting as conflict:
        if not is_sent_form():
            raise
        forms.confirm(f"{conflict} Save yours over it? The entry's history keeps theirs.")
        saved = editing.edit(access, cache, entry_id, *_sent(), overwrite=True)
    return _to_preview(saved.preview) if saved.preview else go_to("entries.show", "Saved.", entry_id=entry_id)


@pages.get("/lexicon/entries/<int:entry_id>/examples", Permission.VIEW)
def examples(access: Access, entry_id: int) -> str:
    if browsing.is_behind(access):
        return render(access, "updating")
    at = (forms.number_in(request.args, "sense") or 1) - 1
    whole = browsing.whole(access, entry_id, at, forms.page_number())
    return render(
        access, "examples", whole=whole, at=at, **forms.paging(whole.examples[at].total, browsing.LINES)
    )


@pages.post("/lexicon/entries/<int:entry_id>/remove", Permission.MANAGE)
def remove(access: Access, entry_id: int) -> ResponseReturnValue:
    editing.remove(access, entry_id)
    return go_to("lexicon.index", "Removed the entry.")


@pages.post("/lexicon/entries/<int:entry_id>/split", Permission.MANAGE)
def split(access: Access, cache: Cache, entry_id: int) -> ResponseReturnValue:
    senses = request.form.getlist("sense", type=int)
    return _to_preview(regroupings.split(access, cache, entry_id, senses, "by_occurrence" in request.form))


@pages.get("/lexicon/entries/<int:entry_id>/merge", Permission.MANAGE)
def choose(access: Access, entry_id: int) -> str:
    """Find the entry to merge one into. At first, those with its form and its gloss are offered."""
    entry, wanted = browsing.entry(access, entry_id), forms.asked(browsing.Search, leniently=True)
    alike = (
        []
        if wanted.text
        else browsing.search(access, browsing.Search(text=entry.headword[:300]), 1, False).rows
    )
    wanted.text = wanted.text or next((sense.gloss for sense in entry.senses), "") or entry.headword
    found = [one for one in alike if entry.headword in one.entry.forms] + browsing.search(
        access, wanted, 1, False
    ).rows
    others = [*{one.id: one for one in found if one.id != entry_id}.values()]
    return render(access, "merge", entry_id=entry_id, entry=entry, others=others, wanted=wanted)


@pages.post("/lexicon/entries/<int:entry_id>/merge", Permission.MANAGE)
def merge(access: Access, cache: Cache, entry_id: int) -> ResponseReturnValue:
    into, sense = forms.number_in(request.form, "into") or 0, request.form.get("sense", type=int)
    return _to_preview(regroupings.join(access, cache, entry_id, into, sense))


@pages.get("/lexicon/alphabet", Permission.VIEW)
def alphabet(access: Access) -> str:
    return render(access, "alphabet", letters=editing.alphabet(access))


@pages.post("/lexicon/alphabet", Permission.MANAGE)
def set_alphabet(access: Access) -> ResponseReturnValue:
    editing.set_alphabet(access, request.form.get("letters", ""))
    return go_to("lexicon.index", "Saved the alphabet.")

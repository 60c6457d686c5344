"""The list of texts, the reading view, and the forms that write and arrange a text."""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any, TypeVar

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import Unconfirmed
from treegloss.formats.plain import running
from treegloss.server.changes import history
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects import tiers
from treegloss.server.projects.languages import languages_of
from treegloss.server.texts import (
    arranging,
    boundaries,
    metadata,
    reading,
    removing,
    restricting,
    texts,
    transcribing,
    writing,
)
from treegloss.server.texts.api import TextValues
from treegloss.server.texts.kinds import kind_of
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import is_translation
from treegloss.wording import counted

pages = Pages("texts")

PAGE = 100
Sent = TypeVar("Sent", bound=Stamped)


def _view() -> Json:
    """The filter and the lines that the reader has chosen, which every link and form of a text hands on."""
    return {name: request.args.getlist(name) for name in ("only", "show") if name in request.args}


def _act(
    action: Callable[[Access, int, Sent], Any], access: Access, item_id: int, model: type[Sent], **more: Any
) -> Any:
    """Take a form. The same one sent twice counts once, but one that was filled in anew after Back is new."""
    filled = [pair for pair in request.form.items() if pair[0] not in ("csrf_token", "confirmed")]
    sent = forms.filled(
        model, id=hashlib.sha256(repr((request.path, filled)).encode()).hexdigest(), confirmed=False, **more
    )
    try:
        return action(access, item_id, sent)
    except Unconfirmed as question:
        forms.confirm(str(question))
        return action(access, item_id, sent.model_copy(update={"confirmed": True}))


def _to_sentence(item_id: int) -> ResponseReturnValue:
    return go_to("texts.read", item_id=item_id, _anchor=f"s{item_id}", **_view())


@pages.template_global
def text_tiers(access: Access) -> list[Tier]:
    return texts.tiers_of(access)


@pages.template_global
def form_token() -> str:
    return secrets.token_hex(12)


@pages.get("/texts", Permission.VIEW)
def index(access: Access) -> str:
    rows, total = texts.listed(access, forms.page_number(), PAGE)
    return render_template(
        "texts/index.html",
        rows=rows,
        total=total,
        waiting=transcribing.waiting(access),
        removed=removing.listed(access) if access.can(Permission.MANAGE) else [],
        **forms.paging(total, PAGE),
    )


@pages.form("/texts/new", Permission.MANAGE)
def new(access: Access, cache: Cache) -> ResponseReturnValue:
    if request.method == "POST":
        return go_to("texts.read", item_id=writing.create(access, cache, forms.filled(writing.NewText)))
    usual = running.language_for(languages_of(access.project).vernacular)
    return render_template(
        "texts/new.html", layouts=writing.LAYOUTS, languages=running.LANGUAGES, usual=usual
    )


@pages.get("/texts/<int:item_id>", Permission.VIEW)
def read(access: Access, item_id: int) -> str:
    wanted = forms.asked(reading.Wanted, leniently=True)
    found = reading.page(access, item_id, wanted)
    of_words, of_sentences = reading.lines(access, found.sentences)
    usual = [line.id for line in (*of_words, *of_sentences) if line.is_shown]
    return render_template(
        "texts/read.html",
        **dict(found),
        only=wanted.only,
        waiting=transcribing.waiting(access, found.text.document.id),
        view=_view(),
        of_words=of_words,
        of_sentences=of_sentences,
        shown=request.args.getlist("show") or usual,
        unanalysed=kind_of(access.project).unanalysed,
        deleted=arranging.deleted_from(access, item_id) if access.can(Permission.MANAGE) else [],
    )


@pages.form("/texts/<int:item_id>/edit", Permission.MANAGE)
def edit(access: Access, item_id: int) -> ResponseReturnValue:
    if request.method == "POST":
        typed = {name[6:]: one for name, one in request.form.items() if name.startswith("value:")}
        sent = forms.sent_choices(TextValues, "text", values=typed)
        job = metadata.save(access, item_id, sent.text, sent.values)
        return (
            go_to("texts.saving", item_id=item_id, job_id=job.id)
            if job
            else go_to("texts.read", item_id=item_id)
        )
    text, values = metadata.shown(access, item_id)
    return render_template(
        "texts/edit.html",
        text=text,
        values=values,
        tiers=metadata.fields(access),
        has_others=removing.has_others(access, item_id),
    )


@pages.post("/texts/<int:item_id>/restrict", Permission.MANAGE)
def restrict(access: Access, item_id: int) -> ResponseReturnValue:
    restricting.mark(access, item_id, is_restricted := "lift" not in request.form)
    done = "Restricted the text. Files that have been downloaded already still have it."
    return go_to(
        "texts.read", done if is_restricted else "The text is no longer restricted.", item_id=item_id
    )


@pages.post("/texts/<int:item_id>/remove", Permission.MANAGE)
def remove(access: Access, item_id: int) -> ResponseReturnValue:
    _act(removing.remove, access, item_id, removing.Removal)
    return go_to("texts.index", "Removed the text. You can bring it back at the foot of this page.")


@pages.post("/texts/<int:item_id>/bring-back", Permission.MANAGE)
def bring_back(access: Access, item_id: int) -> ResponseReturnValue:
    _act(removing.bring_back, access, item_id, Stamped)
    return go_to("texts.read", item_id=item_id)


@pages.get("/texts/<int:item_id>/saving/<int:job_id>", Permission.MANAGE)
def saving(access: Access, item_id: int, job_id: int) -> ResponseReturnValue:
    state = history.get(access, job_id).state
    if state == "failed":
        return go_to("changes.change", job_id=job_id)
    return go_to("texts.read", item_id=item_id) if state == "done" else render_template("texts/saving.html")


@pages.get("/texts/<int:item_id>/arrange", Permission.ANNOTATE)
def arrange(access: Access, item_id: int) -> str:
    return render_template(
        "texts/arrange.html",
        **reading.surroundings(access, item_id)._asdict(),
        view=_view(),
        layouts=writing.LAYOUTS,
        translations=[
            t for t in tiers.declared(access.project) if t.level == "sentence" and is_translation(t.name)
        ],
    )


@pages.post("/texts/<int:item_id>/add", Permission.MANAGE)
def add(access: Access, item_id: int) -> ResponseReturnValue:
    made = _act(arranging.add, access, item_id, arranging.Adding, speaker=request.form.get("speaker"))
    flash(f"Added {counted(len(made), 'sentence')}.", "ok")
    return _to_sentence(made[0])


@pages.post("/texts/<int:item_id>/move", Permission.MANAGE)
def move(access: Access, item_id: int) -> ResponseReturnValue:
    _act(arranging.move, access, item_id, arranging.Moving)
    return _to_sentence(item_id)


@pages.post("/texts/<int:item_id>/delete", Permission.MANAGE)
def delete(access: Access, item_id: int) -> ResponseReturnValue:
    beside = _act(arranging.delete, access, item_id, arranging.Seen)
    return go_to(
        "texts.read",
        "Deleted the sentence. You can bring it back at the foot of this page.",
        item_id=beside,
        **_view(),
    )


@pages.post("/texts/<int:item_id>/undelete", Permission.MANAGE)
def undelete(access: Access, item_id: int) -> ResponseReturnValue:
    job = _act(arranging.undelete, access, item_id, Stamped)
    return go_to("texts.saving", item_id=item_id, job_id=job.id) if job else _to_sentence(item_id)


@pages.post("/texts/<int:item_id>/split", Permission.ANNOTATE)
def split(access: Access, item_id: int) -> ResponseReturnValue:
    typed = {
        name[12:]: request.form.getlist(name) for name in request.form if name.startswith("translation:")
    }
    return _to_sentence(_act(boundaries.split, access, item_id, boundaries.Splitting, translations=typed)[0])


@pages.post("/texts/<int:item_id>/join", Permission.ANNOTATE)
def join(access: Access, item_id: int) -> ResponseReturnValue:
    return _to_sentence(_act(boundaries.join, access, item_id, boundaries.JoiningNext)[0])


@pages.get("/texts/segments/<int:document_id>", Permission.ANNOTATE)
def transcribe(access: Access, document_id: int) -> str:
    return render_template("texts/transcribe.html", **dict(transcribing.listed(access, document_id)))

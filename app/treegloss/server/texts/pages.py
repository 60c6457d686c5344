"""The list of texts, the reading view, and the forms that write and arrange a text."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.formats.plain import running
from treegloss.server.changes import history
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.texts import metadata, reading, texts, writing
from treegloss.server.texts.api import TextValues
from treegloss.server.texts.kinds import kind_of

pages = Pages("texts")

PAGE = 100


def _view() -> Json:
    """The filter and the lines that the reader has chosen, which every link and form of a text hands on."""
    return {name: request.args.getlist(name) for name in ("only", "show") if name in request.args}


@pages.get("/texts", Permission.VIEW)
def index(access: Access) -> str:
    rows, total = texts.listed(access, forms.page_number(), PAGE)
    return render_template("texts/index.html", rows=rows, total=total, **forms.paging(total, PAGE))


@pages.form("/texts/new", Permission.MANAGE)
def new(access: Access, cache: Cache) -> ResponseReturnValue:
    if request.method == "POST":
        return go_to("texts.read", item_id=writing.create(access, cache, forms.filled(writing.NewText)))
    return render_template("texts/new.html", layouts=writing.LAYOUTS, languages=running.LANGUAGES)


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
        view=_view(),
        of_words=of_words,
        of_sentences=of_sentences,
        shown=request.args.getlist("show") or usual,
        unanalysed=kind_of(access.project).unanalysed,
        tiers=texts.tiers_of(access),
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
    return render_template("texts/edit.html", text=text, values=values, tiers=metadata.fields(access))


@pages.get("/texts/<int:item_id>/saving/<int:job_id>", Permission.MANAGE)
def saving(access: Access, item_id: int, job_id: int) -> ResponseReturnValue:
    state = history.get(access, job_id).state
    if state == "failed":
        return go_to("changes.change", job_id=job_id)
    return go_to("texts.read", item_id=item_id) if state == "done" else render_template("texts/saving.html")

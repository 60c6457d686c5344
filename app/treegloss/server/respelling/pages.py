"""The form of a respelling."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.corpus import documents
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.respelling import changes

pages = Pages("respelling")


@pages.form("/changes/respell", Permission.MANAGE)
def respell(access: Access, cache: Cache) -> ResponseReturnValue:
    if request.method == "POST":
        unused = ("rules",) if request.form.get("by") == "word" else ("word", "new_word")
        asked = forms.filled(
            changes.NewSpelling,
            letters=request.form.get("letters", ""),
            tiers=request.form.getlist("tiers"),
            **dict.fromkeys(unused, ""),
        )
        return go_to("changes.preview", preview_id=changes.preview(access, cache, asked).id)
    given = changes.asked_before(access, request.args.get("like", "")) or forms.filled(
        changes.NewSpelling, tiers=None
    )
    return render_template(
        "respelling/respell.html",
        given=changes.completed(access, given),
        text_title=given.text and changes.text_of(access, given.text)["document_name"],
        tiers=changes.further_tiers(access),
        documents=documents.listed(access),
    )

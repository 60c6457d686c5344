"""The page on which people annotate and adjudicate, through the API, and a sentence's history."""

import secrets

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.learning.interface import Models, learning_task
from treegloss.server.platform import Access, Permission
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects import tiers
from treegloss.server.worklists import batches
from treegloss.server.workspace import history

pages = Pages("workspace")


@pages.get(("/annotate", "/annotate/<int:item_id>"), Permission.VIEW)
def annotate(access: Access, models: Models, item_id: int | None = None) -> ResponseReturnValue:
    if not (item_id or request.args) and (batch_id := batches.current(access)):
        return go_to("workspace.annotate", batch=batch_id)
    return _editor(access, models, item_id=item_id)


def _editor(access: Access, models: Models, **values: object) -> str:
    task, declared = learning_task(access.project.task), [t._asdict() for t in tiers.declared(access.project)]
    return render_template(task.profile.workspace, setup=task.setup(access, models), tiers=declared, **values)


@pages.get("/sentences/<int:item_id>/history", Permission.VIEW)
def item_history(access: Access, item_id: int) -> str:
    page = forms.page_number()
    first, second = forms.number_in(request.args, "first"), forms.number_in(request.args, "second")
    sentence = history.of_item(access, item_id, page)
    return render_template(
        "workspace/history.html",
        sentence=sentence,
        compared=first and second and history.difference(access, item_id, first, second),
        newest=sentence.total - (page - 1) * history.PAGE,
        **forms.paging(sentence.total, history.PAGE),
        stamp=secrets.token_hex(12),
    )


@pages.post("/sentences/<int:item_id>/restore", Permission.ANNOTATE)
def restore(access: Access, models: Models, item_id: int) -> ResponseReturnValue:
    form = request.form
    stamp = Stamp(form.get("id", "")[:64] or secrets.token_hex(12))
    history.restore(
        access, models, item_id, forms.number_in(form, "revision") or 0, stamp, forms.number_in(form, "base")
    )
    return go_to("workspace.item_history", "Restored it, as the newest revision.", item_id=item_id)


@pages.get(("/adjudicate", "/adjudicate/<int:item_id>"), Permission.ADJUDICATE)
def adjudicate(access: Access, models: Models, item_id: int | None = None) -> str:
    return _editor(access, models, item_id=item_id, adjudicating=True)

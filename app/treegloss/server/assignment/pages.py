"""The page on which a manager shares out work, and those of practice and check items."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.assignment import batches, checks
from treegloss.server.corpus import documents
from treegloss.server.corpus.lifecycle import plans, versions
from treegloss.server.platform import Access, Permission, permissions
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects import members

pages = Pages("assignment")


@pages.get("/assignment", Permission.MANAGE)
def index(access: Access) -> str:
    with access.read() as session:
        people = permissions.members_who_can(session, access.project.id, Permission.ANNOTATE)
    return render_template(
        "assignment/index.html",
        plan=plans.current(access.project),
        batches=batches.listed(access),
        stuck=versions.count_stuck(access).total(),
        texts=documents.visible(access),
        references=plans.references(access),
        people=people,
        marks=checks.by_person(access),
    )


@pages.post("/assignment", Permission.MANAGE)
def change(access: Access) -> ResponseReturnValue:
    plans.change(access, forms.filled(plans.Plan))
    return go_to("assignment.index", "Saved. It holds for the sentences that nobody has begun.")


@pages.post("/assignment/batches", Permission.MANAGE)
def create_batch(access: Access) -> ResponseReturnValue:
    order = forms.filled(batches.Order, users=request.form.getlist("users"))
    if warning := batches.warning(access, order):
        forms.confirm(warning)
    batch = batches.create(access, order)
    return go_to("assignment.index", f"The batch “{batch.name}” is in its annotators' queues.")


@pages.post("/assignment/batches/<int:batch_id>", Permission.MANAGE)
def change_batch(access: Access, batch_id: int) -> ResponseReturnValue:
    if "dissolve" in request.form:
        batches.dissolve(access, batch_id)
        return go_to("assignment.index", "The batch is dissolved. What was left of it is in the queue again.")
    batches.reassign(access, batch_id, request.form.getlist("users", type=int))
    return go_to("assignment.index", "The batch is kept for these people.")


@pages.post("/assignment/stop-waiting", Permission.MANAGE)
def stop_waiting(access: Access) -> ResponseReturnValue:
    outcome = versions.outcome(versions.count_stuck(access), is_done=False)
    forms.confirm(f"{outcome} A version that was sent back counts as it was. Drafts are kept.")
    return go_to("assignment.index", versions.outcome(versions.stop_waiting(access), is_done=True))


def _whose(access: Access) -> tuple[int, str]:
    kind = "check" if request.args.get("kind") == "check" else "practice"
    return forms.number_in(request.args, "user") or access.user_id or 0, kind


@pages.get("/practice", Permission.VIEW)
def practice(access: Access) -> str:
    user_id, kind = _whose(access)
    return render_template(
        "assignment/practice.html",
        marks=checks.of_person(access, user_id, kind),
        person=next((m.user for m in members.listed(access) if m.user_id == user_id), None),
        user_id=user_id,
        kind=kind,
        left=checks.practice_left(access),
        is_set_up=plans.current(access.project).practice_document is not None,
    )


@pages.post("/practice", Permission.ANNOTATE)
def start_practice(access: Access) -> ResponseReturnValue:
    item_id = checks.practise(access)
    if item_id is None:
        return go_to("assignment.practice")
    return go_to("workspace.annotate", item_id=item_id)


@pages.get("/practice/<int:item_id>", Permission.VIEW)
def answer(access: Access, item_id: int) -> str:
    user_id, kind = _whose(access)
    found = checks.answer(access, user_id, item_id, kind)
    return render_template("assignment/answer.html", answer=found, left=checks.practice_left(access))

"""Nothing of a first answer reaches a second annotator, by any route."""

import pytest
from sqlalchemy import select
from tests.support import crawling, seed_trees, teams
from tests.support.editor import base, phrase, suggested
from tests.support.glosses import demo_seed, glossed

from treegloss.server.corpus.lifecycle import versions
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR

SECRET = "Zyzzyva"
TEXT = "blim blam"


def answer(kind):
    return phrase(TEXT.split(), SECRET) if kind == "trees" else glossed(TEXT, f"{SECRET} {SECRET}")


def everything(app, site, editor, project, item):
    """The routes that show this person the secret, of all that read and all that ask the model."""
    with site.db.read() as session:
        rows = session.scalars(
            select(Item).where((Item.id == item["id"]) | (Item.original_id == item["id"]))
        ).all()
    query = {"q": SECRET[:4], "text": "blim", "form": "blim", "prefix": "Z", "tier": "gloss", "query": "blim"}
    values = {
        "project_id": [project],
        "item_id": [row.id for row in rows],
        "document_id": {row.document_id for row in rows},
        "revision_id": [row.revision_id or 0 for row in rows],
        "user_id": [teams.user_id(site, "ann")],
    }
    seen = {}
    seen = {path: answer.data for path, answer in crawling.read(app, editor.client, values, query).items()}
    view = editor.open(item)["view"]
    if "draft" in view:
        body = {"draft": view["draft"], "tree": view["draft"]["tree"], "ref": "t0"}
        body |= {"label": "S", "field": "function"}
        for route in ("analyse", "nbest", "fragments", "precedents", "empties", "dash-tags"):
            response = editor.client.post(f"{editor.base}/items/{item['id']}/tree/{route}", json=body)
            assert response.status_code == 200, route
            seen[route] = response.data
    return {route for route, data in seen.items() if SECRET.lower().encode() in data.lower()}


@pytest.mark.parametrize(("kind", "role"), [("trees", "adjudicator"), ("glosses", "annotator")])
def test_by_any_route(app, site, make_project, make_glossing, editor, kind, role):
    make, seed = (make_project, seed_trees(5)) if kind == "trees" else (make_glossing, demo_seed(5))
    project = make(seed, [TEXT, TEXT])
    teams.plan(site, project, share=100)
    teams.give_role(site, project, "bob", role)
    ann, bob = editor("ann", project), editor("bob", project)
    item = ann.next()
    edit = {"id": "edit", "type": "edit", "time": 1, "item": item["id"], "data": {"step": SECRET}}
    ann.draft(item, {"note": SECRET}, events=[edit])
    ann.act("comments", item, text=f"@bob I chose {SECRET}")
    ann.act("flag", item, text=SECRET, flagged=True)
    twin = ann.accept(item, answer(kind), data={"note": SECRET})["item"]
    assert SECRET in str(twin["view"]), "her own counts serve her"
    site.jobs.drain(("quick",))

    assert not everything(app, site, bob, project, item)
    second = bob.next()
    assert SECRET not in str(second)
    assert (second["id"], second["status"], second["flagged"]) == (item["id"], "open", False)
    assert not everything(app, site, bob, project, item)

    bob.accept(second, phrase(TEXT.split(), "B") if kind == "trees" else glossed(TEXT, "b b"), next=False)
    assert len(everything(app, site, bob, project, item)) > 3


def test_a_late_second_annotator_waits_for_a_model_without_the_first_answer(app, site, make_project, editor):
    project = make_project(seed_trees(5), [TEXT])
    ann, bob = editor("ann", project), editor("bob", project)
    item = ann.next()
    ann.act("comments", item, text=SECRET)
    ann.accept(item, answer("trees"))
    assert SECRET in suggested(bob.open(item))

    assert versions.ask_again(permissions.enter(site.db, OPERATOR, project), [item["id"]]) == 1
    assert bob.next() is None
    assert bob.client.get(f"{bob.base}/items/{item['id']}").json["code"] == "locked"
    site.jobs.drain()
    second = bob.next()
    assert second["id"] == item["id"] and base(second) is None
    assert not everything(app, site, bob, project, item)
    own = ann.open(item)
    assert own["status"] == "accepted" and SECRET in suggested(own) and own["comments"]


def test_a_seed_that_is_annotated_again_starts_bare(app, site, make_project, editor):
    project = make_project([answer("trees"), *seed_trees(3)])
    meg, bob = editor("meg", project), editor("bob", project)
    with site.db.read() as session:
        document = session.scalar(select(Item.document_id).filter_by(project_id=project))
    order = {"name": "Again", "users": [teams.user_id(site, "bob")], "size": 1, "again": True}
    meg.call("POST", "/batches", order | {"document": document})
    site.jobs.drain()
    item = bob.next()
    assert item["words"] == TEXT.split() and not everything(app, site, bob, project, item)
    bob.accept(item)
    assert meg.open(item)["status"] == "review"


def test_the_abbreviations_that_served_one_person_are_not_kept_for_others(site, make_glossing, editor):
    project = make_glossing(demo_seed(5), [TEXT, TEXT])
    teams.plan(site, project, share=100)
    ann, bob = editor("ann", project), editor("bob", project)
    item = ann.next()
    ann.accept(item, glossed(TEXT, "ZYZ ZYZ"), next=False)
    with site.models.use(project) as live:
        live.model._changed()  # As after any lesson.
    assert "ZYZ" in str(ann.next()["view"])
    assert "ZYZ" not in str(bob.get("/lexicon/abbreviations"))

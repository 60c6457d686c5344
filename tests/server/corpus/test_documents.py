"""Ordering, archiving and deleting documents, and deleting projects."""

import io
import random
from datetime import timedelta
from urllib.parse import quote

import pytest
from sqlalchemy import func, select, update
from tests.support import teams
from tests.support.editor import phrase, suggested

from treegloss.server.corpus import documents, queries
from treegloss.server.corpus.deletion import purge as purge_documents
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import permissions
from treegloss.server.platform.database import walk
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Project
from treegloss.server.projects import deletion
from treegloss.server.transfer import imports


def add(site, project, name, *sentences):
    file = io.BytesIO("\n".join(sentences).encode())
    imports.load(
        permissions.enter(site.db, OPERATOR, project), site.cache, file, name, "sentences", "sentences"
    )


def ids(manager):
    return {document["name"]: document["id"] for document in manager.get("/documents")["documents"]}


def reading_order(site, project):
    with site.db.read() as session:
        found = select(Item.words).where(queries.in_project(project)).order_by(*queries.READING_ORDER)
        return [" ".join(words) for words in session.scalars(found)]


def let_time_pass(site, table, days):
    with site.db.write() as session:
        past = now() - timedelta(days=days)
        session.execute(update(table).where(table.deleted_at.is_not(None)).values(deleted_at=past))


def rows(site, project):
    with site.db.read() as session:
        counts = {
            table.name: session.scalar(
                select(func.count()).select_from(table).where(walk.rows_of(table, [project]))
            )
            for table in walk.tables()
        }
    return {name: count for name, count in counts.items() if count}


def test_the_queue_follows_the_order_of_documents(site, make_project, editor):
    project = make_project(order="sequential")
    for name in ("text 10", "text 2", "text 1"):
        add(site, project, name, f"{name} begins", f"{name} ends")
    meg, page = editor("meg", project), f"/projects/{project}/documents"
    meg.client.post(f"{page}/order", data={"sort": "name"})
    assert list(ids(meg)) == ["text 1", "text 2", "text 10"]
    meg.client.post(f"{page}/{ids(meg)['text 2']}/edit", data={"name": " <i>first</i> ", "place": "1"})
    assert list(ids(meg)) == ["<i>first</i>", "text 1", "text 10"] and "<i>" not in meg.client.get(page).text
    served, item = [], meg.next()
    while item:
        served.append(item["words"][1:])
        item = meg.accept(item)["item"]
    assert served == [[number, part] for number in ("2", "1", "10") for part in ("begins", "ends")]
    meg.call("PUT", "/documents/order", {"documents": [ids(meg)["text 1"]] * 2}, 422)
    editor("meg", make_project()).call("PUT", "/documents/order", {"documents": [ids(meg)["text 1"]]}, 404)


@pytest.mark.parametrize("batch", [2, 2000], ids=["in the background", "at once"])
def test_any_moves_and_imports_give_the_order_of_a_plain_list(site, make_project, monkeypatch, batch):
    monkeypatch.setattr(documents, "BATCH", batch)
    chance, project, expected = random.Random(1), make_project(), []
    manager = permissions.enter(site.db, OPERATOR, project)
    for step in range(16):
        if step < 3 or step % 5 == 0:
            texts = [f"text {step} sentence {number}" for number in range(chance.randint(1, 7))]
            add(site, project, str(step), *texts)
            expected.append((max(documents.listed(manager)), texts))
        moved, place = expected.pop(chance.randrange(len(expected))), chance.randint(0, len(expected))
        expected.insert(place, moved)
        has_followed = documents.move(manager, moved[0], place + 1)
        assert has_followed or batch == 2
        if step % 3 == 0:
            site.jobs.drain(("quick",))
        if step % 3 == 0 or has_followed:
            assert reading_order(site, project) == [text for _, texts in expected for text in texts]


@pytest.mark.parametrize("people", [1, 2])
def test_the_model_follows_archiving_deletion_and_undoing(site, make_project, editor, people):
    project = make_project(sentences=["blim blam"], order="sequential")
    teams.plan(site, project, share=100 * (people - 1))
    for name in ("ann", "bob")[:people]:
        annotator = editor(name, project)
        item = annotator.next()
        annotator.accept(item, phrase(["blim", "blam"], "XP"))
    add(site, project, "later", "blim blam", "other")
    meg = editor("meg", project)
    later, first = meg.next(), ids(meg)["sentences.txt"]

    def knows():
        at_once = "XP" in suggested(meg.open(later))
        site.jobs.drain(("quick",))
        assert at_once == ("XP" in suggested(meg.open(later)))
        return at_once

    assert knows()
    meg.call("PATCH", f"/documents/{first}", {"archived": True})
    assert not knows()
    meg.call("PATCH", f"/documents/{first}", {"archived": False})
    assert "type its name" in meg.call("DELETE", f"/documents/{first}?name=later", status=422)["message"]
    assert knows()
    meg.call("DELETE", f"/documents/{first}?name=sentences.txt")
    assert not knows() and list(ids(meg)) == ["later"]
    meg.get(f"/items/{item['id']}/history", 404)
    meg.call("POST", f"/deleted-documents/{first}/undo")
    assert knows() and len(meg.get(f"/items/{item['id']}/history")["revisions"]) == people


def test_a_deleted_document_is_purged_when_its_time_is_up(site, make_project, editor):
    project = make_project(sentences=["a b"])
    teams.plan(site, project, share=100)
    ann, meg = editor("ann", project), editor("meg", project)
    item = ann.next()
    ann.act("comments", item, text="@meg look")
    ann.accept(item)
    document = ids(meg)["sentences.txt"]
    meg.client.post(f"/projects/{project}/documents/{document}/delete", data={"name": "sentences.txt"})
    add(site, project, "again", "a b")
    assert "imported again" in meg.call("POST", f"/deleted-documents/{document}/undo", status=422)["message"]

    let_time_pass(site, Document, deletion.DAYS - 1)
    purge_documents(site.db)
    assert (
        rows(site, project)["items"] == 3
        and "Undo deletion" in meg.client.get(f"/projects/{project}/documents").text
    )
    let_time_pass(site, Document, deletion.DAYS)
    meg.call("POST", f"/deleted-documents/{document}/undo", status=404)
    purge_documents(site.db)
    left = rows(site, project)
    assert left["items"] == 1 and not left.keys() & {"revisions", "comments", "notices"}
    assert ann.accept(ann.next())["revision"]


def test_a_deleted_project_returns_whole_or_is_purged(site, client, make_project, editor):
    other, project = (
        make_project(sentences=["c d"]),
        make_project(sentences=["a b", "a b"], name="Fables & co"),
    )
    meg, ann, untouched = editor("meg", project), editor("ann", project), rows(site, other)
    following = ann.accept(ann.next(), phrase(["a", "b"], "XP"))["item"]
    link = meg.call("POST", "/invitations", {"role": "manager"})["link"]
    meg.call("DELETE", "?name=Fables", status=422)
    meg.call("DELETE", f"?name={quote('fables & co')}")
    site.jobs.drain()
    ann.get("", 404)
    assert client("out").get(link).status_code == 404
    assert [one["id"] for one in ann.client.get("/api/projects").json["projects"]] == [other]
    assert ann.client.post(f"/api/deleted-projects/{project}/undo").status_code == 404

    assert client("admin").post("/api/projects", json={"name": "Fables & co"}).status_code == 200
    assert "Undo deletion" in meg.client.get("/").text
    meg.client.post(f"/deleted-projects/{project}/undo")
    assert meg.get("")["name"] == "Fables & co (2)" and "XP" in suggested(ann.open(following))

    meg.client.post(f"/projects/{project}/delete", data={"name": "Fables & co (2)"})
    let_time_pass(site, Project, deletion.DAYS)
    assert meg.client.post(f"/api/deleted-projects/{project}/undo").status_code == 404
    deletion.purge(site.db, site.cache)
    assert rows(site, project) == {"projects": 1} and rows(site, other).keys() == untouched.keys()
    assert meg.client.get("/api/projects").json["deleted"] == []


def test_annotators_are_not_told_of_references(site, make_project, editor):
    project = make_project(sentences=["a b"])
    teams.add_reference(site, project, [phrase(["c"], "XP")])
    meg = editor("meg", project)
    assert (list(ids(editor("ann", project))), len(ids(meg))) == (["sentences.txt"], 2)
    for path in ("", f"/{ids(meg)['answers.jsonl']}/edit"):
        assert "answers.jsonl" in meg.client.get(f"/projects/{project}/documents{path}").text

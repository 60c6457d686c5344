"""The queue under each strategy, and simulations as jobs."""

import io
import time
import uuid
import zipfile

import pytest
from sqlalchemy import select
from tests.support import seed_trees, teams
from tests.support.editor import Editor
from tests.support.glosses import demo_seed, segmented

from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.server.assignment import cost_models, scoring
from treegloss.server.assignment.tables import Mark, StoredCosts
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import jobs, permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Event
from treegloss.server.projects import projects

TEXTS = [" ".join(reversed(tree.words)) for tree in seed_trees(24)]


def served(site):
    with site.db.read() as session:
        return session.scalars(select(Event.data).filter_by(type="serve").order_by(Event.id)).all()


def items(site, status="open"):
    with site.db.read() as session:
        return session.scalars(select(Item).filter_by(status=status).order_by(Item.id)).all()


def test_every_strategy_serves_every_sentence_and_says_why(site, make_glossing, editor):
    sentences = [sentence.unglossed() for sentence in demo_seed()[-4:]]
    for order, strategy in STRATEGIES.items():
        project = make_glossing(seed=demo_seed(10), sentences=sentences, order=order)
        ann, seen = editor("ann", project), set()
        item = ann.next()
        for _ in sentences:
            seen.add(item["id"])
            why = served(site)[-1]
            assert (why["reason"], why["score"] is not None) == (order, strategy.needs_model)
            item = ann.act("skip", item)["item"]
        assert len(seen) == len(sentences)


def test_a_new_project_serves_by_novelty(site):
    assert projects.create(site.db, OPERATOR, "New", task="glosses").project.settings["order"] == "novelty"


def test_until_there_are_scores_the_queue_goes_in_reading_order(site, make_project, editor):
    project = make_project(sentences=TEXTS, order="sequential")
    projects.configure(permissions.enter(site.db, OPERATOR, project), {"order": "cost"})
    assert editor("ann", project).next()["words"] == TEXTS[0].split()
    site.jobs.drain(("quick",))
    editor("bob", project).next()
    assert [why["reason"] for why in served(site)] == ["sequential", "cost"]


def test_novelty_gives_nobody_the_twin_of_what_somebody_has(make_glossing, editor):
    texts = ["qq-zz", "ba-bi bo", "ba-bi bo", "ba-bi bo", "ku-ki", "ku-ki"]
    project = make_glossing(seed=demo_seed(10), sentences=list(map(segmented, texts)), order="novelty")
    assert [editor(name, project).next()["words"] for name in ("ann", "bob")] == [["babi", "bo"], ["kuki"]]


def test_the_front_is_scored_anew_once_the_model_has_learned(site, make_project, editor):
    twin = "Blorp zzyx quuux the of and a fnord grue wug tove ."
    project = make_project(seed=seed_trees(20), sentences=[twin, twin, *TEXTS[:4]], order="uncertainty")
    before, ann = items(site)[1].uncertainty, editor("ann", project)
    ann.accept(ann.open({"id": items(site)[0].id}))
    site.jobs.drain(("quick",))
    assert items(site)[0].uncertainty < before / 2


def test_scoring_goes_on_in_turns_until_all_is_scored(site, make_project, monkeypatch):
    monkeypatch.setattr(scoring, "WORK_SECONDS", 0)
    monkeypatch.setattr(scoring, "SAMPLE", 3)
    project = make_project(sentences=TEXTS[:6], order="novelty")
    assert sum(item.units is not None for item in items(site)) == 3
    with site.db.write() as session:
        jobs.request(session, "sweep", project)
    while waiting := jobs.recent(permissions.enter(site.db, OPERATOR, project), "sweep"):
        site.jobs.run(waiting[0].id)
    assert [item.units for item in items(site)] == [len(text.split()) for text in TEXTS[:6]]


def work(editor, count, seconds):
    """Accepts sentences, in a time that depends on their length."""
    item = editor.next()
    for _ in range(count):
        end = time.time() * 1000
        start = end - 1000 * seconds(len(item["words"]))
        opened = {"id": uuid.uuid4().hex, "type": "open", "item": item["id"], "time": start, "tab": "tab"}
        item = editor.accept(item, events=[opened], time=end)["item"]
    editor.act("skip", item, next=False)


def test_costs_are_personal_and_whoever_falls_behind_gets_easier_sentences(
    site, make_project, editor, access
):
    project = make_project(seed=seed_trees(20), sentences=TEXTS, order="adaptive")
    ann, bob = editor("ann", project), editor("bob", project)
    work(ann, 5, lambda length: length)
    work(bob, 5, lambda length: 5 * length)
    site.jobs.drain(("quick",))
    with site.db.read() as session:
        quick, slow = (cost_models.annotator(session, access(name, project)) for name in ("ann", "bob"))
    assert (quick.lag, slow.lag) == (0, 1)
    assert slow.costs.seconds(10, 5) > 3 * quick.costs.seconds(10, 5)
    scores = sorted(item.uncertainty for item in items(site))
    bob.next(), ann.next()
    easy, hard = served(site)[-2:]
    assert (hard["score"], easy["lag"]) == (scores[-1], 1)
    assert easy["score"] < scores[len(scores) // 3]


def test_poor_answers_to_check_items_are_a_lag(site, make_project):
    project = make_project(seed=seed_trees(6), sentences=TEXTS[:2], order="adaptive")
    users = [teams.user_id(site, name) for name in ("ann", "bob")]
    with site.db.write() as session:
        for item, user, accuracy in zip(items(site, "accepted"), users * 3, [95, 60] * 3, strict=True):
            keys = {"revision_id": item.revision_id, "project_id": project, "item_id": item.id}
            session.add(Mark(**keys, user_id=user, kind="check", accuracy=accuracy, corrections=1))
    cost_models.update(permissions.enter(site.db, OPERATOR, project))
    with site.db.read() as session:
        assert [session.get(StoredCosts, (project, user)).lag for user in users] == [0, 1]


def test_a_simulation_runs_as_a_job_and_has_a_page_and_files(site, make_project, client):
    project, browser = make_project(seed=seed_trees(40)), client("res")
    reference = teams.add_reference(site, project, seed_trees(50)[40:], "<b>.jsonl")
    api, pages = Editor(browser, project), f"/projects/{project}/simulations"
    form = {"strategies": ["random"], "labels": "pos", "runs": "1", "test_document": reference, "until": ""}
    assert browser.post(pages, data=form).status_code == 302
    (job,) = api.get("/simulations")["simulations"]
    assert "Waiting for its turn" in browser.get(pages).text
    assert api.client.get(job["url"]).json == job
    api.get(f"/simulations/{job['id']}/report", 404)
    site.jobs.drain(("long",))
    found = api.get(f"/simulations/{job['id']}/report")
    assert (found["corpus"], found["test"], list(found["oper"])[1]) == (40, 10, "words")
    page = browser.get(f"{pages}/{job['id']}").text
    assert page.count('class="plot"') == 6
    assert "&lt;b&gt;.jsonl" in page
    assert "curves.csv" in zipfile.ZipFile(io.BytesIO(api.get(f"/simulations/{job['id']}/files"))).namelist()
    api.call("DELETE", f"/simulations/{job['id']}", status=204)
    assert api.get("/simulations")["simulations"] == []


@pytest.mark.parametrize(
    ("body", "status"), [({"seed_size": 30}, 422), ({"document": 999}, 404), ({"labels": "gloss"}, 422)]
)
def test_a_simulation_that_cannot_run_is_refused_at_once(make_project, editor, body, status):
    res = editor("res", make_project(seed=seed_trees(30)))
    res.call("POST", "/simulations", body, status)
    assert res.get("/simulations")["simulations"] == []

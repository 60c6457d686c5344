"""Planning a study, going through it, leaving it, and its report."""

import io
import shutil
import zipfile
from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import func, select, update
from tests.support import seed_trees
from tests.support.glossed import demo_sentences, glossed
from tests.support.studies import Participant, Study, plan, table, truth
from tests.support.teams import user_id

from treegloss.evaluation.reports.inference import Estimate
from treegloss.evaluation.reports.report import Table
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.evaluation.simulation.marks import Marks
from treegloss.server.activity import erasure
from treegloss.server.app import create_app
from treegloss.server.experiments.tables import Arm, StudyBatch, StudySentence
from treegloss.server.platform import OPERATOR, jobs
from treegloss.server.platform.database import walk
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.tables import Event, Job, Project
from treegloss.server.projects import tiers
from treegloss.server.site import Site

ONE = {"selections": ["sequential"], "suggestions": [True]}


@pytest.fixture
def project(make_glossing):
    return make_glossing(glosses=demo_sentences()[:50])


@pytest.fixture
def study(site, client, project):
    return partial(Study, site, client, project)


def parts(site, study):
    with site.db.read() as session:
        rows = session.scalars(
            select(StudySentence).filter_by(study_id=study.id).order_by(StudySentence.number)
        )
        found = {"seed": [], "pool": [], "test": []}
        for row in rows:
            found[row.part].append(row.name)
    return found


def scores(site, child):
    """An arm's accuracy after each round, once all jobs are done."""
    site.jobs.drain()
    with site.db.read() as session:
        rows = session.scalars(
            select(StudyBatch.scores).filter_by(project_id=child).order_by(StudyBatch.round)
        )
        return [Marks.from_json(row["marks"]).accuracy() for row in rows]


def test_a_plan_that_cannot_work_is_refused_with_its_cause(site, editor, project, make_glossing):
    researcher = editor("res", project)
    (document,) = plan(site, project)["pool"]
    for fields, cause in (
        ({"rounds": 20}, "40 sentences are needed for each condition, and the pool has 35"),
        ({"participants": ["out"]}, "not a member"),
        ({"participants": ["meg"]}, "can run studies"),
        ({"participants": []}, "at least one participant"),
        ({"selections": ["best"]}, "Choose from sequential"),
        ({"suggestions": []}, "at least one"),
        ({"labels": "trees"}, "no kind of annotation"),
        ({"model": "plain"}, "no model"),
        ({"consent": " "}, "agree to"),
        ({"test": [document]}, "only one of"),
        ({"pool": [document + 1]}, "no document"),
    ):
        assert cause in researcher.call("POST", "/studies", plan(site, project, **fields), 422)["message"]
    bare = make_glossing(sentences=["a b"] * 20)
    assert "no analyses" in editor("res", bare).call("POST", "/studies", plan(site, bare), 422)["message"]
    assert researcher.get("/studies") == {"studies": []}


def test_a_study_that_cannot_start_is_a_draft_again(site, client, make_glossing):
    untagged = make_glossing(glosses=[glossed(f"ev{n}-ler", "house-PL") for n in range(20)])
    study = Study(site, client, untagged, labels="pos")
    assert (study.details()["state"], study.details()["problem"][:21]) == ("draft", "The test set has none")
    study.researcher.call("PUT", study.path, plan(site, untagged, labels="gloss"))
    assert (study.change("start")["state"], study.details()["problem"]) == ("running", None)
    assert (
        "cannot be changed" in study.researcher.call("PUT", study.path, plan(site, untagged), 422)["message"]
    )


def test_seed_pool_and_test_set_divide_the_document(site, study):
    first, same, other = study(preset="paper"), study(), study(random_seed=2)
    design = first.details()["design"]
    assert (design["labels"], design["model"], design["rounds"]) == ("combined", "maxent", 1)
    assert first.details()["sizes"] == {"seed": 5, "pool": 35, "test": 10}
    divided = parts(site, first)
    assert len({name for part in divided.values() for name in part}) == 50
    assert divided == parts(site, same) and divided["seed"] != parts(site, other)["seed"]
    assert divided["test"] == parts(site, other)["test"]


def test_an_arm_has_its_projects_tiers_even_those_declared_later(site, editor, study, project):
    study(**ONE).join("ann")
    with site.db.read() as session:
        arm = select(Project).filter_by(parent_id=project)
        assert [tier.title for tier in tiers.declared(session.scalar(arm))] == ["Translation"]
    editor("meg", project).call("POST", "/tiers", {"level": "word", "title": "Role"})
    with site.db.read() as session:
        assert [tier.title for tier in tiers.declared(session.scalar(arm))] == ["Translation", "Role"]


def test_each_arm_draws_from_the_whole_pool_by_its_own_selection(study):
    study = study(selections=list(STRATEGIES), suggestions=[True], rounds=2, model="maxent")
    ann, bob = study.join("ann").work(14), study.join("bob").work(7)
    drawn = {}
    for condition, places in ann:
        drawn.setdefault(condition, []).extend(places)
    assert len(drawn) == 7 and all(len(set(places)) == 4 for places in drawn.values())
    assert drawn["seq-ds"] == [0, 1, 2, 3] and dict(bob)["seq-ds"] != [0, 1]
    assert dict(bob)["rand-ds"] != drawn["rand-ds"][:2]
    assert [condition for condition, _ in bob] == [condition for condition, _ in ann[7:]]
    rows = study.researcher.get(f"/log?study={study.id}&table=summaries&format=csv").decode()
    assert all(f",{name}," in rows for name in STRATEGIES)


def test_a_participant_is_led_through_consent_breaks_and_a_pause(site, study):
    study = study(**ONE, rounds=2, break_every=1, break_minutes=5, participants=["ann"])
    ann = Participant(study, "ann")
    for page in ("/", f"/projects/{study.project}"):
        assert b"You are invited to the study" in ann.client.get(page).data
    assert "agree to it first" in ann.do("begin", 409)["message"]
    assert ann.do("consent")["state"] == "preparing"
    editor = ann.begin()
    item = editor.next()
    study.change("pause")
    assert ann.standing()["state"] == "paused"
    assert (
        editor.act("accept", item, 409, base=None, analysis=truth(site, item["id"])[2])["code"]
        == "batch_closed"
    )
    editor.draft(item, {"kept": True})
    study.change("resume")
    assert ann.begin().next()["draft"]["data"] == {"kept": True}
    ann.finish(editor)
    assert ann.standing()["state"] == "resting" and 290 < ann.standing()["rest_seconds"] <= 300
    site.jobs.drain()
    assert "not over" in ann.do("begin", 409)["message"]
    with site.db.write() as session:
        ended = update(StudyBatch).where(StudyBatch.finished_at.is_not(None))
        session.execute(ended.values(finished_at=now() - timedelta(minutes=5)))
    ann.work(1)
    assert (ann.standing()["state"], study.details()["state"]) == ("done", "ended")
    ann.parent.get("/progress")


def test_a_study_survives_a_restart_in_the_middle_of_a_job(site, study):
    study = study(**ONE, rounds=2)
    ann = study.join("ann")
    ann.work(1)
    with site.db.write() as session:
        assert session.execute(update(Job).filter_by(kind="round").values(state="running")).rowcount == 1
    again = Site(site.folder)
    again.jobs.resume()
    ann.site, ann.client.application = again, create_app(again)
    assert ann.work(1) == [("seq-ds", [2, 3])]
    assert len(scores(again, ann.child)) == 3
    again.close()


def test_a_start_does_not_wait_for_the_end_of_a_training(site, editor, project):
    researcher = editor("res", project)
    with site.db.write() as session:
        training = jobs.request(session, "train", project)
    path = f"/studies/{researcher.call('POST', '/studies', plan(site, project), 201)['id']}"
    researcher.call("POST", f"{path}/state", {"action": "start"})
    start, states = site.db.scalar(select(Job.id).filter_by(kind="study start")), []

    def meanwhile(*progress):
        site.jobs.run(start, wait=False)
        states.append(researcher.get(path)["state"])

    site.jobs.run(training.id, meanwhile)
    assert states[0] == "running"


def test_late_evaluation_scores_the_model_of_its_own_round(site, study):
    prompt, late = (study(**ONE, rounds=3, batch_size=5, model="maxent") for _ in range(2))
    ann = prompt.join("ann")
    for _ in range(3):
        site.jobs.drain()
        ann.work(1)
    wanted, hurried = scores(site, ann.child), late.join("ann")
    hurried.work(3)
    assert scores(site, hurried.child) == wanted and len(set(wanted)) > 2


def test_the_list_of_projects_tells_a_participant_of_the_study(study, client):
    study(**ONE)
    assert "place in its study" in client("ann").get("/").text
    assert "place in its study" not in client("meg").get("/").text


def test_a_running_study_carries_on_from_a_backup(site, study, tmp_path):
    ann = study(**ONE, rounds=2).join("ann")
    ann.work(1)
    site.jobs.drain()
    site.backups.restore(site.backups.make(), tmp_path)
    shutil.rmtree(site.cache.folder)
    site.jobs.drain()
    with Site(site.folder).models.locked(ann.child) as loaded:
        assert not loaded.is_stand_in and loaded.snapshot.generation == 2
    assert ann.work(1) == [("seq-ds", [2, 3])]


def test_a_study_ends_when_the_account_of_its_last_unfinished_participant_is_erased(site, study):
    study = study(**ONE, rounds=1)
    study.join("ann")
    study.join("bob").work(1)
    assert study.details()["state"] == "running"
    erasure.erase(site.db, site.cache, OPERATOR, user_id(site, "ann"))
    assert study.details()["state"] == "ended"


def test_erasure_leaves_nothing_of_a_participant(site, study):
    study = study(**ONE, rounds=2)
    ann, bob = study.join("ann"), study.join("bob")
    ann.work(1), bob.work(1)
    editor = ann.begin()
    ann.do("withdraw", 204)
    editor.call("POST", "/next", {}, 409)
    assert "cannot join again" in ann.do("consent", 422)["message"]
    assert list(table(study.report(), "annotators")) == ["B"]
    ann.do("withdraw", 204, erase=True)
    assert [(one["name"], one["state"]) for one in study.details()["participants"]] == [
        (None, "erased"),
        ("bob", "consented"),
    ]

    def rows(child):
        with site.db.read() as session:
            tables = (one for one in walk.tables() if one.name != "projects")
            return sum(
                session.scalar(select(func.count()).where(walk.rows_of(t, [child])).select_from(t))
                for t in tables
            )

    assert rows(ann.child) == 0 < rows(bob.child)
    with site.db.read() as session:
        told = session.scalars(select(Event).filter_by(type="study")).all()
    assert [event.data["action"] for event in told] == ["start", "consent"]
    bob.work(1)
    assert study.details()["state"] == "ended"
    study.researcher.call("DELETE", study.path, status=204)
    site.jobs.drain()
    with site.db.read() as session:
        assert not session.scalar(select(StudySentence.number)) and not session.scalar(select(Arm.project_id))
    assert rows(bob.child) == 0


def test_the_report_before_any_work_and_with_one_condition(site, study):
    study = study(**ONE)
    assert "Nobody has agreed" in study.report()["warnings"][0]
    study.join("ann").work(1)
    page = f"/projects/{study.project}{study.path}/report"
    assert b"Bringing the report up to date" in study.researcher.client.get(page).data
    site.jobs.drain(("slow", "quick"))
    assert "3 different costs" in table(study.report(), "fits")["A seq-ds"]["Failure"]
    shown = study.researcher.client.get(page).text
    assert "This needs two annotators" in shown and "Bringing the report" not in shown
    files = zipfile.ZipFile(io.BytesIO(study.researcher.get(f"{study.path}/report.zip")))
    assert {"report.json", "curves.csv", "accuracy.csv", "all-by-seconds.svg"} <= set(files.namelist())


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_a_study_of_tags_asks_for_nothing_else(site, client, make_project, make_glossing, kind):
    tagged = [glossed(f"ev{n}-ler gel", "house-PL come", tags="N-SUF V") for n in range(20)]
    project = make_project(trees=seed_trees(20)) if kind == "trees" else make_glossing(glosses=tagged)
    study = Study(site, client, project, **ONE, labels="pos")
    ann = study.join("ann")
    editor = ann.begin()
    setup = editor.get("/glosses/setup")
    assert ([tier["name"] for tier in setup["tiers"]], setup["segmenting"]) == (["pos"], False)
    words = [word for word in editor.next()["view"]["sentence"]["words"] if not word["punctuation"]]
    assert all(m["pos_guessed"] and not m["gloss"] for (m,) in (word["morphemes"] for word in words))
    first = editor.next()["id"]
    ann.finish(editor)
    assert scores(site, ann.child)[-1] > 40
    accepted = study.researcher.get(f"/items/{first}/replay")["steps"][-1]
    assert kind != "trees" or "POS of “Anna”: NOUN → PROPN" in accepted["changes"]


def test_documents_can_be_seed_and_test_set_and_people_can_join_later(site, client, make_project):
    trees = seed_trees(8)
    project = make_project(seed=trees[:5], sentences=["The dog ran .", "A cat sat ."], trees=trees[5:])
    seed, pool, test = sorted(plan(site, project)["pool"])
    fields = {"seed": [seed], "pool": [pool], "test": [test], "model": "guided", "participants": ["ann"]}
    study = Study(site, client, project, **ONE, **fields)
    assert study.details()["sizes"] == {"seed": 5, "pool": 2, "test": 3}
    study.researcher.call("POST", f"{study.path}/participants", {"participants": ["ann"]}, 422)
    study.researcher.call("POST", f"{study.path}/participants", {"participants": ["bob"]})
    bob = study.join("bob")
    site.jobs.drain(("slow",))
    assert sorted(bob.work(1)[0][1]) == [0, 1] and len(scores(site, bob.child)) == 2
    study.researcher.call("POST", f"{study.path}/participants/0/withdraw", {})
    assert study.details()["state"] == "ended"


def test_the_pages_of_a_new_study_say_what_is_missing(site, study, client, project):
    one, researcher = study(**ONE), client("res")
    page = f"/projects/{project}/studies/{one.id}"
    text = researcher.get(page).text
    assert "has no guidelines" in text
    assert "held out from the pool" in text
    ann = one.join("ann")
    assert ">guidelines</a>" not in ann.client.get(f"/projects/{project}/take-part/{one.id}").text
    one.join("bob")
    one.report()
    text = researcher.get(f"{page}/report").text
    assert "Nothing to report yet" in text
    assert "report-table" not in text
    ann.work(1)
    one.report()
    text = researcher.get(f"{page}/report").text
    assert "Nothing to report yet" not in text
    assert "Anchoring" in text


def test_an_error_reduction_next_to_nothing_has_no_sign(site):
    oper = Table("oper", "OPER", ["Comparison", "By seconds"], [["a/b", Estimate(-0.001, -0.01, 1)]])
    template = create_app(site).jinja_env.get_template("experiments/report.html")
    text = template.render(
        report={"warnings": [], "tables": [oper], "measures": {}, "answers": [], "figures": []}
    )
    assert ">0.00 " in text
    assert ">0.0 to 1.0<" in text

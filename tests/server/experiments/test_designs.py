"""Separate material, groups, practice, online learning and questionnaires, and their report."""

import io
import json
import zipfile

import pytest
from sqlalchemy import select, update
from tests.support.editor import base
from tests.support.glossed import demo_sentences, glossed
from tests.support.studies import Study, plan, table, truth

from treegloss.evaluation.design import Design
from treegloss.evaluation.simulation.marks import Marks
from treegloss.server.activity.tables import Summary
from treegloss.server.corpus.tables import Document
from treegloss.server.experiments import tables
from treegloss.server.experiments.studies.report.effort import Effort
from treegloss.server.experiments.studies.report.record import Record, letter
from treegloss.server.experiments.studies.work import Work
from treegloss.server.experiments.tables import Participant
from treegloss.trees.tree import Node, Token, Tree

QUESTIONS = [
    {"text": "Do you speak it?", "choices": ["yes", "no"], "when": "start"},
    {"text": "How hard?", "choices": ["easy", "hard"], "when": "batch"},
    {"text": "Anything else?"},
]


def answer(participant, text, status=200):
    return participant.do("answers", status, occasion=participant.standing()["occasion"], answers=[text])


@pytest.mark.both_databases
def test_practice_questions_and_separate_material_from_the_plan_to_the_download(site, client, make_glossing):
    project = make_glossing(glosses=demo_sentences()[:50])
    design = {"selections": ["sequential"], "model": "unigram", "material": "", "overlap": 25, "rounds": 2}
    study = Study(site, client, project, **design, practice=1, questions=QUESTIONS)
    for name in ("ann", "bob"):
        person = study.join(name)
        assert "questions first" in person.do("begin", 409)["message"]
        assert b"Do you speak it?" in person.client.get(f"/projects/{project}/take-part/{study.id}").data
        assert "one of" in answer(person, "perhaps", 422)["message"]
        assert answer(person, "yes")["round"] == 0
        places = [place for _, some in person.work(2) for place in some]
        for _ in range(4):
            places += person.work(1)[0][1]
            answer(person, "easy")
        assert (len(places), len(set(places))) == (10, 9)
        assert answer(person, "=No")["state"] == "done"
    study.researcher.call(
        "PUT", f"{study.path}/attributes", {"name": "Expertise", "values": {0: "expert", 1: "new"}}
    )
    with site.db.write() as session:
        session.execute(
            update(Summary).values(active_seconds=10, idle_seconds=2, hidden_seconds=4, waiting_seconds=1)
        )
    report = study.report()
    assert [one["name"] for one in report["answers"]][:3] == [
        "suggestions-time",
        "suggestions-accuracy",
        "attribute-1-time",
    ]
    assert table(report, "participants")["B"] == {"Expertise": "new", "Do you speak it?": "yes"}
    assert report["design"]["seeds"]["A"] != report["design"]["seeds"]["B"] and report["version"]
    for clock, title, seconds in (
        ("active", "Active", 80),
        ("in-view", "In view", 96),
        ("elapsed", "Elapsed", 128),
    ):
        row = table(study.researcher.get(f"{study.path}/report?clock={clock}"), "annotators")["A"]
        assert (row["Sentences"], row[f"{title} seconds"], row["Seconds of waiting"]) == (8, seconds, 8)
    assert (
        "Did suggestions save time?"
        in study.researcher.client.get(f"/projects/{project}{study.path}/report").text
    )
    files = zipfile.ZipFile(io.BytesIO(study.researcher.get(f"{study.path}/report.zip")))
    lines = list(map(json.loads, files.read("annotations.jsonl").splitlines()))
    assert len(lines) == 16 and all(line["analysis"]["words"] for line in lines)
    assert {"annotator-A.svg", "best-by-seconds.svg", "corpus.csv", "errors.csv"} <= set(files.namelist())
    assert "'=No" in files.read("questionnaires.csv").decode()
    log = study.researcher.get(f"/log?study={study.id}&table=summaries&format=jsonl")
    assert {json.loads(line)["round"] for line in log.splitlines()} == {0, 1, 2}
    person.do("withdraw", 204, erase=True)
    assert site.db.rows(select(Participant.answers, Participant.attributes).filter_by(number=1)) == [
        (None, None)
    ]


def test_only_an_online_arm_learns_within_a_batch_and_neither_keeps_its_practice(site, client, make_glossing):
    project = make_glossing(glosses=[glossed(f"ev w{n}", f"house g{n}") for n in range(20)])
    fields = {"selections": ["sequential"], "suggestions": [True], "seed_size": 0, "practice": 1}
    study = Study(site, client, project, **fields, learning=[False, True], between=["learning"])
    found = {}
    for name in ("ann", "bob"):
        person = study.join(name)
        person.work(1)
        editor = person.begin()
        first = editor.next()
        condition, _, analysis = truth(site, first["id"])
        second = editor.act("accept", first, base=base(first), analysis=analysis)["item"]
        found[condition] = ["house" in json.dumps(item["view"]["sentence"]) for item in (first, second)]
    assert found == {"seq-ds": [False, False], "seq-ds-online": [False, True]}


def test_wrong_suggestions_that_are_accepted_count_as_anchoring(site, client, make_glossing):
    seed = [glossed("yüz ev", "face house")] * 3
    project = make_glossing(seed=seed, glosses=[glossed("yüz ev", "hundred house")] * 10)
    first, second = sorted(plan(site, project)["pool"])
    study = Study(
        site, client, project, selections=["random"], suggestions=[True], seed=[first], pool=[second]
    )
    editor = study.join("ann").begin()
    item = editor.next()
    item = editor.act("accept", item, base=None, analysis=seed[0].to_json())["item"]
    editor.act("accept", item, base=None, analysis=truth(site, item["id"])[2])
    report = study.report()
    row = table(report, "anchoring")["A"]
    assert row["Wrong suggestions accepted"] == {"percent": 50, "count": 2}
    assert row["Errors with suggestions"] == {"percent": 25, "count": 4}
    assert table(report, "errors")["hundred"]["Most often given instead"] == "face (1)"


def test_groups_are_compared_at_one_cost_however_many_have_not_begun():
    design = Design(
        labels="gloss", selections=["random", "novelty"], suggestions=[True], between=["selection"]
    )
    work, scores = {}, {}
    for number, (rounds, seconds) in enumerate([(4, 10), (4, 10), (4, 40), (4, 40), *[(0, 0)] * 5]):
        key, after = (letter(number), design.conditions(number)[0]), range(rounds + 1)
        work[key] = [Work(0, n, n, 0, seconds, 1, 1, 1, {}, 0, 0, 0, None) for n in after[1:]]
        known = (n * seconds for n in after)  # The same curve by seconds for all.
        scores[key] = [{"marks": Marks.from_rows([(x, x + 20, 0, 0)]).to_json()} for x in known]
    people = dict.fromkeys(person for person, _ in work)
    effort = Effort(Record(design, people, {}, work, scores, {}, {}, {}, {}), "active")
    heights = [one[0] for one in effort.heights("seconds", is_between=True).values() if one is not None]
    assert heights == pytest.approx([heights[0]] * 4, abs=0.1)


def test_a_draft_of_an_earlier_release_gets_material_and_costs_know_the_overlap(site, client, make_glossing):
    project = make_glossing(glosses=demo_sentences()[:50])
    fields = {"selections": ["cost"], "suggestions": [True], "overlap": 50, "practice": 1, "model": "maxent"}
    study = Study(site, client, project, **fields, learning=[True])
    with site.db.write() as session:
        stored = session.get_one(tables.Study, study.id)
        stored.state, stored.design = "draft", {k: v for k, v in stored.design.items() if k != "material"}
    assert study.change("start")["design"]["material"] == "separate"
    study.join("ann").work(2)
    assert [bits > 0 for bits in site.db.scalars(select(tables.StudyItem.bits))] == [True] * 3


def test_the_form_tells_the_length_and_the_smallest_effect(site, client, make_glossing):
    project = make_glossing(glosses=demo_sentences()[:50])
    form = {"selections": "random", "suggestions": ["true", "false"], "learning": "false", "rounds": 2}
    form |= {f"document-{plan(site, project)['pool'][0]}": "pool", "material": "separate"}

    def outlook(**more):
        return client("res").post(f"/projects/{project}/studies/outlook", data=form | more).text

    assert all(text in outlook() for text in ("minutes", "Too few participants", "this design needs 48"))
    assert "% less time" in outlook(participants=list("abcdef"))
    assert "more conditions than" in outlook(between="suggestions", learning=["true", "false"])


def test_a_study_of_trees_leaves_out_lemmas_and_morphology(site, client, make_project):
    tree = Tree((Token("cats", "N", "hd", 1, lemma="cat", morph="pl"),), (Node(1, "NP"),))
    study = Study(site, client, make_project(trees=[tree] * 12), selections=["random"])
    assert study.details()["state"] == "running"
    with site.db.read() as session:
        copies = session.scalars(select(tables.StudySentence).filter_by(study_id=study.id))
        assert {Tree.from_json(one.analysis).tokens for one in copies} == {(Token("cats", "N", "hd", 1),)}


def test_a_lone_reference_is_the_corpus_that_a_simulation_starts_with(site, client, make_glossing):
    project = make_glossing(seed=demo_sentences()[:5], model="unigram")
    path = f"/projects/{project}/simulations"
    assert "All annotated sentences" in client("res").get(path).text
    with site.db.write() as session:
        session.execute(update(Document).filter_by(project_id=project).values(purpose="reference"))
    page = client("res").get(path).text
    assert "New simulation" in page and "All annotated sentences" not in page


def test_values_of_an_attribute_that_differ_in_case_are_one_group(site, client, make_glossing):
    study = Study(site, client, make_glossing(glosses=demo_sentences()[:20]), selections=["random"])
    for name in ("ann", "bob"):
        study.join(name)
    values = {"name": "Skill", "values": {0: "expert", 1: "Expert"}}
    study.researcher.call("PUT", f"{study.path}/attributes", values)
    assert table(study.report(), "participants") == {"A": {"Skill": "expert"}, "B": {"Skill": "expert"}}

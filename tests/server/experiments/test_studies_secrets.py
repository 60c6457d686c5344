"""What reaches a participant on the wire, by every route that there is."""

import json
import re

import pytest
from tests.support import action, seed_trees
from tests.support.editor import Editor
from tests.support.glossed import glossed
from tests.support.studies import Study, truth

from treegloss.glosses.sentence import Sentence
from treegloss.server.experiments.studies import gate
from treegloss.trees.tree import Tree

CONDITION = re.compile(r"\b(seq|rand|unc)-(ns|ds)|sequential|uncertainty|selected_by")


def corpus():
    """Each sentence has a gloss of its own, which shows wherever the sentence's answer does."""
    return [glossed(f"ev{n}-ler gel", f"secret{n}x-PL come", "houses come") for n in range(30)]


def secrets(text):
    return {int(number) for number in re.findall(r"secret(\d+)x", text)}


def sweep(app, client, project, item, body):
    """Asks every route of a project but those that would end the work. Returns the answers by endpoint."""
    urls, answers = app.url_map.bind("localhost"), {}
    query = {"form": "ler", "prefix": "s", "q": "secret", "format": "jsonl"}
    for rule in app.url_map.iter_rules():
        if "project_id" in rule.arguments and not rule.endpoint.endswith(("withdraw", "accept", "skip")):
            values = dict.fromkeys(rule.arguments, 1) | {"project_id": project, "item_id": item}
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                url = urls.build(rule.endpoint, {name: values[name] for name in rule.arguments}, method)
                response = client.open(url, method=method, json=action(**body), query_string=query)
                assert response.status_code < 500, url
                if response.status_code < 300:
                    answers[rule.endpoint] = answers.get(rule.endpoint, "") + response.text
    return answers


def listed(endpoints):
    return {f"{blueprint}.{name}" for blueprint, names in endpoints.items() for name in names}


def test_the_gate_names_routes_that_exist(app):
    assert listed(gate.WORKSPACE) | listed(gate.OPEN) <= set(app.view_functions)


def test_no_route_gives_away_an_answer_a_guess_or_the_condition(app, site, client, make_glossing):
    project = make_glossing(seed=corpus())
    gold = Editor(client("bob"), project).get("/glosses/concordance?form=ler")["lines"][0]["item"]
    assert secrets("".join(sweep(app, client("bob"), project, gold, {}).values()))
    study = Study(site, client, project, selections=["sequential"], seed_size=3, rounds=2, order="fixed")
    ann = study.join("ann")
    ann.work(2)
    editor = ann.begin()
    item = editor.next()
    condition, _, reference = truth(site, item["id"])
    sentence = item["view"]["sentence"]
    answers = sweep(app, ann.client, ann.child, item["id"], {"sentence": sentence})
    assert condition == "seq-ns" and {"glosses_api.analyse", "glosses_api.find_morpheme"} <= set(answers)
    assert set(answers) <= listed(gate.WORKSPACE)
    known = secrets(json.dumps(editor.get("/glosses/concordance?form=ler")))
    assert len(known) == 3 + 2 and not known & secrets(json.dumps(reference)) and max(known) < 24
    outside = sweep(app, ann.client, project, gold, {"sentence": sentence})
    assert (
        set(outside) <= listed(gate.OPEN) | {"activity.overview"}
        and "activity_api.download_own_log" in outside
    )
    everything = "".join([*answers.values(), *outside.values(), ann.client.get("/").text])
    assert secrets(everything) <= known and not CONDITION.search(everything)
    assert not re.search(r'"(gloss|pos)_guessed":true|"(p|entropy)":[\d.]', everything)
    assert [[m["form"] for m in word["morphemes"]][1:] for word in sentence["words"]] == [["ler"], []]
    assert item["view"]["words"][0]["gloss"][1]["options"] == [{"label": "PL", "p": None, "count": 5}]
    for name in ("bob", "res", "admin"):
        assert not sweep(app, client(name), ann.child, item["id"], {"sentence": sentence})


def test_a_model_learns_its_own_arms_work_and_only_after_the_round(site, client, make_glossing):
    study = Study(site, client, make_glossing(glosses=corpus()), selections=["sequential"], rounds=2)
    ann, bob = study.join("ann"), study.join("bob")

    def labels(editor):
        return {one["gloss"] for one in editor.get("/glosses/concordance?form=ler")["analyses"]}

    def relabelled(analysis):
        return json.loads(json.dumps(analysis).replace('"PL"', '"OWN"'))

    first = ann.begin()
    done, arm = first.next(), ann.child
    following = first.act("accept", done, base=None, analysis=relabelled(truth(site, done["id"])[2]))["item"]
    site.jobs.drain()
    assert labels(first) == {"PL"} and first.next()["model"] == done["model"]
    reworded = Sentence.plain(["other", "words"]).to_json()
    assert "not available" in first.act("skip", following, 403, next={"q": "*"})["message"]
    assert "must stay" in first.act("accept", following, 422, base=None, analysis=reworded)["message"]
    ann.finish(first, relabelled)
    second = ann.begin()
    assert labels(second) == labels(bob.begin()) == {"PL"}
    own = dict.fromkeys(("id", "view", "model", "document", "context", "place", "words", "text", "caption"))
    assert second.next() | own == done | own
    first.get(f"/items/{done['id']}", 409)
    while ann.child != arm:
        ann.finish(ann.begin())
        ann.begin()
    assert labels(first) == {"PL", "OWN"} and first.next()["model"] != done["model"]
    first.get(f"/items/{done['id']}", 409)


@pytest.mark.parametrize("suggests, navigates, repredicts", [(0, 0, 0), (1, 0, 1), (1, 1, 0)])
def test_the_parser_gives_only_the_help_of_the_condition(
    app, site, client, make_project, suggests, navigates, repredicts
):
    levels = {"suggestions": [suggests], "navigation": [navigates], "reprediction": [repredicts]}
    project = make_project(trees=seed_trees(25))
    ann = Study(site, client, project, selections=["random"], seed_size=10, **levels).join("ann")
    editor = ann.begin()
    item = editor.next()
    flat = json.loads(json.dumps(Tree.flat(item["words"]).to_json()))
    assert (item["view"]["draft"]["tree"] != flat) == bool(item["view"]["ratings"]) == suggests
    draft = {"tree": flat, "required": [{"tokens": [0, 1], "label": "NEW", "kind": "node"}]}
    body = {"draft": draft, "tree": flat, "text": item["view"]["text"], "ref": "t0"}
    answers = sweep(app, ann.client, ann.child, item["id"], body)
    assert {
        "trees_api.analyse",
        "trees_api.parse_text",
        "trees_api.find_precedents",
        "trees_api.scheme",
    } <= set(answers)
    aids = {"trees_api.nbest", "trees_api.pick", "trees_api.fragments"}
    assert aids & set(answers) == (aids if navigates else set())
    analysed = json.loads(answers["trees_api.analyse"])["draft"]
    assert (bool(analysed["tree"]["nodes"]), bool(analysed["required"])) == (repredicts, navigates)
    everything = "".join(answers.values())
    assert bool(re.search(r'"(p|probability)":|"entropy":(?!0\.0\b)', everything)) == suggests
    assert not CONDITION.search(everything)


def test_a_check_that_asks_for_what_a_study_takes_away_stops_nobody(site, client, make_glossing):
    project = make_glossing(seed=corpus())
    check = {"pattern": "ROOT{meta!=/speaker/}", "message": "Name the speaker.", "severity": "error"}
    Editor(client("meg"), project).call("PUT", "/checks", {"checks": [check]})
    study = Study(site, client, project, selections=["sequential"], seed_size=3, rounds=2, order="fixed")
    (_, accepted), *_ = study.join("ann").work(1)
    assert len(accepted) == 2

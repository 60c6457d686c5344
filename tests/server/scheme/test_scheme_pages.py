import io
import json
import re
from pathlib import Path

import pytest
from tests.support import action
from tests.support.changes import Changer
from tests.support.drafts import built
from tests.support.workspace import SEED, SENTENCES, Workspace, clause

from treegloss.server.corpus.lifecycle import knowledge
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.scheme import RULE_KINDS, Scheme

DOCS = Path(__file__).parents[3] / "docs" / "scheme.md"


class Manager(Workspace):
    def page(self, path="", **query):
        return self.client.get(f"/projects/{self.project}/scheme{path}", query_string=query)

    def send(self, path, **form):
        return self.client.post(f"/projects/{self.project}/scheme{path}", data=form, follow_redirects=True)

    def labels(self, part):
        return {row["label"]: row["description"] for row in self.client.get(f"{self.url}/scheme").json[part]}


@pytest.fixture
def meg(client, make_project):
    return Manager(client("meg"), make_project(seed=SEED, sentences=SENTENCES))


def test_a_list_follows_the_trees_until_it_is_saved(meg):
    assert list(meg.labels("categories")) == ["NP", "S", "VP"]
    words = " ".join(meg.next().tree.words)
    meg.accept(built(words, ("<b>", [0, 1])))
    assert "<b>" in meg.labels("categories")
    assert "&lt;b&gt;" in meg.page().text and "<b>" not in meg.page().text

    form = {"label": ["NP", "S", "<b>"], "description": ["Noun phrase ", "", ""], "listed": ["NP", "S"]}
    page = meg.send("/labels", part="categories", new_label="PP", new_description="Prepositional", **form)
    assert meg.labels("categories") == {"NP": "Noun phrase", "S": "", "PP": "Prepositional"}
    assert page.text.count("not listed") == 2
    meg.send("/reset", part="categories")
    assert set(meg.labels("categories")) == {"NP", "S", "VP", "<b>"}


def test_annotators_read_the_scheme_without_its_controls(meg, client):
    ann = Manager(client("ann"), meg.project)
    for part in "functions", "rules":
        assert "Add a" in meg.page(part=part).text
        assert "Add a" not in ann.page(part=part).text
    assert ">obj<" in ann.page(part="functions").text


def test_an_error_stops_an_accept_until_its_rule_is_removed(meg):
    assert meg.page("/rule", kind="exactly_one").status_code == 200
    assert "at least one label" in meg.send("/rule", kind="exactly_one", severity="error").text
    meg.send("/rule", kind="exactly_one", labels=["hd"], parents=["NP"], severity="error")
    headless = built(" ".join(meg.next().tree.words), ("NP", [0, 1]))
    error = {"ref": "n1", "severity": "error", "message": "NP has no child with the function hd."}
    assert meg.ask("analyse", Draft(headless), repredict=False)["violations"][0] == error
    assert meg.accept(headless, 422)["detail"] == {"violations": [error]}

    fingerprint = re.search(r'name="fingerprint" value="(\w+)"', meg.page("/rule", number=1).text)[1]
    removal = {"kind": "exactly_one", "remove": "yes", "fingerprint": fingerprint}
    assert "have changed" in meg.send("/rule?number=0", **removal).text
    meg.send("/rule?number=1", **removal)
    meg.accept(headless)


def test_the_documented_file_uploads_and_comes_back(meg):
    example = re.search(r"```json(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[1]
    meg.send("/file", file=(io.BytesIO(example.encode("utf-16")), "scheme.json"))
    scheme, expected = Scheme.from_json(meg.page("/file").json), Scheme.from_json(json.loads(example))
    assert (scheme.categories, scheme.rules) == (expected.categories, expected.rules)
    assert list(scheme.tags) == ["N", "D", "V"]
    assert "bad.json, line 2" in meg.send("/file", file=(io.BytesIO(b"{\nx"), "bad.json")).text
    assert Scheme.from_json(meg.page("/file").json) == scheme


def test_every_kind_of_rule_is_documented():
    assert set(re.findall(r"^\| `(\w+)` \|", DOCS.read_text(encoding="utf-8"), re.MULTILINE)) > set(
        RULE_KINDS
    )


@pytest.mark.parametrize("copies", [0, knowledge.MAX_UPDATES], ids=["by updates", "by training again"])
def test_renaming_reaches_trees_drafts_scheme_and_model(site, client, make_project, copies):
    seed = SEED + [clause("man", "bit", "cat", f"copy{n}") for n in range(copies)]
    project = make_project(seed=seed, sentences=SENTENCES, trees=[clause("cow", "saw", "man", "to-correct")])
    meg, ann = Manager(client("meg"), project), Workspace(client("ann"), project)
    meg.send("/labels", part="categories", label=["NP"], description=["Noun phrase"], listed=["NP"])
    ann.accept(ann.next().tree)
    accepted = ann.item["id"]
    ann.store(ann.open(accepted))

    changer = Changer(site, meg.client, project)
    counted = changer.get("/scheme/renamings/preview?kind=categories&old=NP&new=DP")
    assert (counted["old"]["uses"], counted["drafts"], counted["to_correct"]) == (9 + 2 * copies, 1, 1)
    assert "Present name" in meg.page("/rename").text
    assert "would change" in changer.page(changer.rename("XP", "DP"))
    page = f"{changer.url}/changes/previews/{changer.rename('NP', 'DP')['id']}"
    outdated = meg.client.post(page, data={"ticked": 1, "hidden": "on"}, headers={"X-Requested-With": "form"})
    assert "another tab" in outdated.json["message"]
    job = meg.client.post(page, data={"ticked": 6 + copies, "hidden": "on"}).location
    assert "<progress" in meg.client.get(job).text
    site.jobs.drain(("quick",))
    assert f"Changed {6 + copies} sentences and 1 draft." in meg.client.get(job).text

    assert meg.labels("categories") == {"DP": "Noun phrase"}
    revisions = ann.client.get(f"{ann.url}/items/{accepted}/revisions").json["revisions"]
    assert [(revision["kind"], revision["user"]) for revision in revisions] == [
        ("rename", "ann"),
        ("accept", "ann"),
    ]
    seen = {}
    for _ in range(4):
        draft = ann.next() if seen else ann.open(accepted)
        assert not (ann.item["draft"] or {}).get("stale")
        seen[ann.item["name"]] = {node.category for node in draft.tree.nodes}
        ann.client.post(f"{ann.url}/items/{ann.item['id']}/skip", json=action(next=False))
    assert "to-correct" in seen and all("DP" in found and "NP" not in found for found in seen.values())

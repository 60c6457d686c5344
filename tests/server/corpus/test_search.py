"""Searching a project as it changes, and the consistency report."""

import json
import re
import shutil
from urllib.parse import urlencode

import numpy as np
import pytest
from sqlalchemy import select, update
from tests.support import seed_trees, teams
from tests.support.editor import phrase
from tests.support.glosses import demo_seed, glossed

from treegloss.formats import Reading
from treegloss.server.corpus.search import finding, segments
from treegloss.server.corpus.tables import Segment
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Chunk
from treegloss.server.projects import projects


def search(editor, q, field="words", status=200, **filters):
    return editor.get(f"/search?{urlencode({'q': q, 'field': field, **filters})}", status)


def marked(found):
    return [(hit["name"], hit["refs"]) for hit in found["page"]]


@pytest.mark.both_databases
def test_hits_follow_every_change_and_never_show_blind_work(site, make_project, editor):
    project = make_project(sentences=["The old man sleeps", "the Old dog", "an older man"])
    ann, bob, meg = (editor(name, project) for name in ("ann", "bob", "meg"))
    assert marked(search(ann, "the old")) == [("1", ["t0", "t1"]), ("2", ["t0", "t1"])]
    assert marked(search(ann, "old* man", match_case="true")) == [("1", ["t1", "t2"]), ("3", ["t1", "t2"])]
    assert search(ann, "Old", match_case="true")["items"] == [2]
    item = ann.next()
    ann.accept(item, phrase(item["words"], "A"), next=False)
    assert marked(search(bob, "a", "categories")) == [("1", ["n1"])]
    ann.accept(ann.open(item), phrase(item["words"], "B"), next=False)
    assert (search(bob, "A", "pattern")["hits"], search(bob, "B < X", "pattern")["hits"]) == (0, 1)
    assert search(bob, "man", annotator=teams.user_id(site, "ann"))["items"] == [1]

    teams.plan(site, project, share=100)
    item = ann.next()
    ann.accept(item, phrase(item["words"], "Blind"), next=False)
    assert search(bob, "Blind", "pattern")["hits"] == 0 and search(bob, "dog")["items"] == [2]
    bob.accept(bob.next(), phrase(item["words"], "Blind"), next=False)
    found = search(meg, "Blind", "pattern")
    assert found["items"] == [2] and [hit["author"] for hit in found["page"]] == ["ann", "bob"]
    meg.accept(meg.open(item), phrase(item["words"], "Settled"), next=False)
    assert search(meg, "Blind", "pattern")["hits"] == 0

    teams.add_reference(site, project, [phrase(["hidden"], "Answer")])
    assert search(meg, "hidden")["hits"] == 0
    assert search(ann, "NP <", "pattern", 422)["detail"] == {"offset": 4}
    assert "was expected" in ann.client.get(f"/projects/{project}/search?field=pattern&q=NP+<").text


def test_the_index_gives_the_same_hits_while_it_is_made_worn_and_broken(
    site, make_project, editor, monkeypatch
):
    for name, value in (("SIZE", 8), ("SMALL", 4), ("LOOSE", 1)):
        monkeypatch.setattr(segments, name, value)
    trees = seed_trees(21)
    ann = editor("ann", make_project(seed=trees))

    def stored():
        site.jobs.drain(("quick",))
        with site.db.read() as session:
            return session.scalars(select(Segment.blob_id)).all()

    def check():
        found = search(ann, "NP", "categories")
        assert found["hits"] == sum(node.category == "NP" for tree in trees for node in tree.nodes)
        assert found["items"] == sorted(found["items"]) and not found["unindexed"]

    assert len(stored()) == 3
    for number in range(6):
        trees[number] = phrase(trees[number].words, "NP")
        ann.accept(ann.open({"id": number + 1}), trees[number], next=False)
        check()
        assert len(stored()) <= 4

    with site.db.write() as session:
        session.execute(update(Chunk).where(Chunk.blob_id.in_(select(Segment.blob_id))).values(data=b"junk"))
    shutil.rmtree(site.cache.folder / "search-1")
    segments._loaded.cache_clear()
    monkeypatch.setattr(finding, "AT_ONCE", 5)
    assert search(ann, "NP", "categories")["unindexed"] == 16
    stored()
    check()


def test_hits_are_counted_by_a_named_node_and_narrowed_to_one_value(site, make_project, editor):
    text = """( (IP (NP-SBJ (D-N the-the) (N-N dogs-dog)) (VBD saw-see) (NP-OB1 (N-A cats-cat))) (ID a))
              ( (IP (NP-SBJ (N-N dog-dog)) (VBD slept-sleep)) (ID b))"""
    project = make_project(seed=list(Reading(text, "a.psd")))
    ann, access = editor("ann", project), permissions.enter(site.db, OPERATOR, project)

    def counted(q, field="pattern", **how):
        found = finding.count(access, site.cache, finding.Query(q=q, field=field, **how))
        return found.hits, [tuple(row) for row in found.rows]

    assert counted("NP") == (3, [("NP-SBJ", 2, 2), ("NP-OB1", 1, 1)])
    assert counted("NP-SBJ", by="word") == (2, [("dog", 1, 1), ("the dogs", 1, 1)])
    assert counted("IP << N=n", node="n", by="lemma") == (2, [("dog", 2, 2), ("cat", 1, 1)])
    assert counted("IP << N=n", node="n", by="pos") == (2, [("N", 2, 2)])
    assert counted("IP ?< NP-OB1=o", node="o", by="word") == (2, [("(none)", 1, 1), ("cats", 1, 1)])
    assert counted("dog* *", "words", by="lemma") == (2, [("dog see", 1, 1), ("dog sleep", 1, 1)])
    assert counted("N < dog*=w", node="w", by="lemma") == (2, [("dog", 2, 2)])
    assert marked(search(ann, "N=n", "pattern", node="n", by="lemma", value="cat")) == [("a", ["t3"])]
    assert search(ann, "IP ?< NP-OB1=o", "pattern", node="o", value="(none)")["items"] == [2]
    assert "names no node “m”" in search(ann, "N=n", "pattern", 422, node="m")["message"]

    assert (search(ann, "np-sbj", "categories")["hits"], search(ann, "N-A", "pos")["hits"]) == (2, 1)
    assert search(ann, "N-A", "categories")["hits"] == 0
    assert "needs heads" in search(ann, "NP <# N", "pattern", 422)["message"]
    rules = projects.text_setting("heads", b"NP right N")
    projects.configure(access, {"head_rules": rules})
    assert search(ann, "NP <# N", "pattern")["hits"] == 3


def test_a_segment_of_an_earlier_layout_is_made_anew(site, make_project, editor, monkeypatch):
    monkeypatch.setattr(segments, "LOOSE", 1)
    with monkeypatch.context() as earlier:
        earlier.setattr(
            segments, "build", lambda _: {"keys": np.array([1 << 32 | 1]), "starts": np.array([0, 9])}
        )
        ann = editor("ann", make_project(seed=[phrase(["a", "b"], "NP")] * 3))
        site.jobs.drain(("quick",))
    with site.db.read() as session:
        old = session.scalars(select(Segment.blob_id)).one()
    assert search(ann, "NP", "pattern")["hits"] == 3
    site.jobs.drain(("quick",))
    with site.db.read() as session:
        assert session.scalars(select(Segment.blob_id)).one() != old
    assert search(ann, "NP", "pattern")["hits"] == 3


def test_glosses_translations_and_patterns(make_glossing, editor):
    seed = [
        glossed("ev-ler-de", "house-PL-LOC", translation="In the houses"),
        glossed("gel-di-ler", "come-PST-3.PL"),
    ]
    ann = editor("ann", make_glossing(seed))
    assert marked(search(ann, "pl", "glosses")) == [("seed-1", ["w0.1"]), ("seed-2", ["w0.2"])]
    assert marked(search(ann, "ler de", "morphemes")) == [("seed-1", ["w0.1", "w0.2"])]
    assert marked(search(ann, "the hou", "translations")) == [("seed-1", ["translation"])]
    assert marked(search(ann, "WORD <- 3.PL", "pattern")) == [("seed-2", ["w0"])]


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_the_report_finds_a_slip_and_drops_it_once_corrected(site, make_project, make_glossing, editor, kind):
    if kind == "trees":
        right, wrong = (phrase(["zib", "zab"], label) for label in ("NP", "PP"))
        project = make_project(seed=[wrong, *[right] * 30, *seed_trees(10)])
    else:
        right, wrong = (glossed("zib-ler", f"cat-{label}") for label in ("PL", "LOC"))
        project = make_glossing([wrong, *[right] * 30, *demo_seed()])
    meg = editor("meg", project)
    meg.call("POST", "/consistency", {}, 202)
    site.jobs.drain(("long",))
    first = meg.get("/consistency")["strings"][0]
    assert [(one["times"], one["examples"][0]["item"]) for one in first["analyses"]] == [(30, 2), (1, 1)]
    (doubt,) = [one for one in meg.get("/consistency?part=doubts")["doubts"] if one["item"] <= 31]
    assert doubt["item"] == 1 and doubt["description"].endswith(("expects NP", "expects PL"))
    for part in ("strings", "doubts"):
        assert "zib" in meg.client.get(f"/projects/{project}/consistency?part={part}").text

    page = meg.client.get(f"/projects/{project}/consistency").text
    usual, rare = map(json.loads, re.findall("data-marks='(.*?)'", page)[:2])
    assert usual == rare == {"differs": ["n1" if kind == "trees" else "w0.1"]}

    meg.accept(meg.open({"id": 1}), right, next=False)
    assert "leaves out 1 sentence changed since" in meg.client.get(f"/projects/{project}/consistency").text
    assert first["words"] not in [one["words"] for one in meg.get("/consistency")["strings"]]
    assert 1 not in [one["item"] for one in meg.get("/consistency?part=doubts")["doubts"]]


def test_morphemes_and_glosses_are_found_as_a_word_has_them(make_glossing, editor):
    seed = [glossed("ev-ler", "house-PL"), glossed("ev ler-di", "house PL-PST"), glossed(r"a\-b", r"in\-law")]
    ann = editor("ann", make_glossing(seed=seed))
    wanted = {"ler": [1, 2], "-ler": [1], "ler-": [2], "ev-ler": [1], "ev ler-di": [2], "a-b": [3], "-": []}
    assert {q: search(ann, q, "morphemes")["items"] for q in wanted} == wanted
    assert marked(search(ann, "house-PL", "glosses"))[0][1] == ["w0.0", "w0.1"]
    assert [search(ann, q, "glosses")["items"] for q in ("-PL", "in-law")] == [[1], [3]]

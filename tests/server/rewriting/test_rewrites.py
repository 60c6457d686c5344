"""Rewrite rules on a project: from the page and from a correction, saved, and stopped."""

import html
import io
import re

import pytest
from tests.support import downloads, teams
from tests.support.changes import Changer
from tests.support.editor import base, phrase
from tests.support.reviews import add_versions
from tests.support.workspace import SEED

from treegloss.formats.trees.brackets import textview
from treegloss.server.corpus.search import finding, segments
from treegloss.server.projects import projects
from treegloss.server.rewriting.pages import EXAMPLES
from treegloss.server.transfer import imports
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.rewriting.running import rewrite
from treegloss.trees.rewriting.syntax import read_rules
from treegloss.trees.tree import Tree

GROUP = "NP < N=n\n\ncreateSubtree Nom n\n"


@pytest.fixture
def meg(site, client, make_project):
    meg = Changer(site, client("meg"), project := make_project(seed=SEED))
    meg.project_id = project
    return meg


def send(meg, **form):
    return meg.client.post(f"{meg.url}/changes/rewrite", data=form)


def test_a_rule_is_previewed_applied_to_trees_and_drafts_and_undone(site, meg, access):
    def download():
        return downloads.render(site, access("meg", meg.project_id), "jsonl")

    before, item = download(), meg.get("/sentences?status=seed")["sentences"][0]["item"]
    path = f"/items/{item['id']}"
    draft = Draft(SEED[0], required=(Mark(frozenset([0, 1])),)).locked()
    meg.call("PUT", f"{path}/draft", {"base": base(meg.get(path)), "serial": 0, "data": draft.to_json()})
    preview = meg.led_to(send(meg, rules=GROUP.replace("\n", "\r\n")))
    assert preview["title"] == "Rewrite: NP < N=n → createSubtree Nom n" and len(preview["proposals"]) == 4
    edit = re.search(r'href="([^"]+)">Edit or save', meg.page(preview))[1]
    assert GROUP in html.unescape(meg.client.get(edit).text)

    change = meg.apply(preview)
    assert change["message"] == "Changed 4 sentences and 1 draft."
    (expected,), opened = rewrite(read_rules(GROUP), SEED[:1]), meg.get(path)
    assert Tree.from_json(opened["analysis"]) == expected and not opened["draft"]["stale"]
    assert Draft.from_json(opened["draft"]["data"]) == Draft(expected).locked()
    assert download() != before
    meg.undo(change)
    assert download() == before


def test_a_rule_about_heads_is_refused_where_nothing_tells_them(site, client, make_project):
    meg = Changer(site, client("meg"), make_project(seed=[textview.from_text("(ROOT (NP (D a) (N fox)))")]))
    refusal = meg.call("POST", "/rewriting/previews", {"rules": "NP=n !<# N\n\nrelabel n X"}, 422)
    assert "needs heads" in refusal["message"]


def test_a_preview_tells_when_an_empty_element_loses_its_antecedent(site, client, make_project):
    seed = [textview.from_text("(ROOT (S (NP-1 (N foxes)) (VP (V seen) (NP (-NONE- *T*-1)))))")]
    meg = Changer(site, client("meg"), make_project(seed=seed))
    for rules, notes in (
        ("S < NP=n\n\nexcise n n", {"An empty element loses its index.": 1}),
        ("VP < NP=n\n\ndelete n", {}),
        ("VP=v\n\nexcise v v", {}),
    ):
        preview = meg.led_to(send(meg, rules=rules))
        assert (len(preview["proposals"]), preview["notes"]) == (1, notes)


def test_a_rule_that_is_stopped_names_the_sentence_but_never_a_hidden_one(site, meg):
    def refusal(rules):
        return meg.call("POST", "/rewriting/previews", {"rules": rules}, 422)

    assert refusal("N=n < house\n\nadjoinF (X @) n")["message"].startswith("Sentence d (“the dog house”)")
    assert refusal("N=n < man\n\ndelete n")["code"] == "drops_words"
    assert refusal("N=n\n\n\nerase n")["detail"] == {"line": 4}
    preview = meg.led_to(send(meg, rules="N=n < man\n\ndelete n", drop_words="true"))
    assert preview["notes"] == {"Its words change.": 1}
    meg.apply(preview)
    assert "the saw the dog" in [
        " ".join(row["item"]["words"]) for row in meg.get("/sentences?status=seed")["sentences"]
    ]

    teams.add_reference(site, meg.project_id, [phrase(["known"], "SECRET")])
    hidden = meg.led_to(send(meg, rules="SECRET=s\n\nrelabel s SECRET"))
    assert (hidden["problem"], hidden["proposals"], hidden["notes"]) == (None, [], {})


def test_the_index_rules_out_no_sentence_in_which_head_rules_find_a_hit(
    site, client, make_project, access, monkeypatch
):
    monkeypatch.setattr(segments, "LOOSE", 0)
    project = make_project(seed=[phrase(["a", "b"], "NP")])
    projects.configure(access("meg", project), {"head_rules": projects.text_setting("heads", b"NP right X")})
    finding.prepare(access("meg", project))
    site.jobs.drain(("quick",), ("index",))
    meg = Changer(site, client("meg"), project)
    assert len(meg.led_to(send(meg, rules="X=x ># NP\n\nrelabel x N"))["proposals"]) == 1


def test_a_derived_rule_is_saved_and_run_again(meg):
    tokens = (*SEED[0].tokens[:2], SEED[0].tokens[2]._replace(pos="VBD"), *SEED[0].tokens[3:])
    correction = {"before": SEED[0].to_json(), "after": SEED[0]._replace(tokens=tokens).to_json()}
    rules = meg.call("POST", "/rewriting/derivations", correction)["rules"]
    assert rules == "V=v < saw\n\nrelabel v VBD\n"
    saved = meg.call("POST", "/rewriting/rules", {"name": "Past", "rules": GROUP})
    meg.call("POST", "/rewriting/rules", {"name": "past", "rules": rules}, 422)
    meg.call("PUT", f"/rewriting/rules/{saved['id']}", {"name": "Past", "rules": "V=v"}, 422)
    assert send(meg, name="Past", rules=rules, save="yes").status_code == 302
    assert meg.get("/rewriting/rules")["saved"] == [saved | {"rules": rules}]
    preview = meg.led_to(meg.client.post(f"{meg.url}/changes/rewrite/{saved['id']}"))
    assert (preview["title"], [one["name"] for one in preview["proposals"]]) == ("Rewrite: Past", ["a", "c"])
    meg.client.post(f"{meg.url}/changes/rewrite/{saved['id']}/remove")
    assert meg.get("/rewriting/rules")["saved"] == []


@pytest.mark.parametrize("title", EXAMPLES)
def test_each_example_of_the_page_changes_a_tree_and_ends(title):
    tree = textview.from_text(
        "(ROOT (S (VP (VERB saw) (NP (DET a) (ADJ better) (NOUN one)) (PP (ADP like) (NP (PRON it))))))"
    )
    assert rewrite(read_rules(EXAMPLES[title]), [tree]) != [tree]


def test_a_sentence_that_is_out_for_blind_work_gets_no_piece_of_a_tree(site, client, make_project):
    meg = Changer(site, client("meg"), project := make_project(seed=SEED, sentences=["a zebra"]))
    add_versions(site, project, ann=[phrase(["a", "zebra"], "NP")], bob=[phrase(["a", "zebra"], "DP")])
    preview = meg.rewrite("__=n < zebra > ROOT\n\ncreateSubtree Nom n")
    refusal = meg.call("POST", f"/changes/previews/{preview['id']}/apply", status=422)
    assert refusal["message"] == "This would change nothing."


def test_changes_reach_given_tags_and_the_parser_still_suggests(site, meg, access):
    rows = (f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 for n, word, tag in ((1, "the", "DET"), (2, "dog", "NOUN")))
    file = io.BytesIO("\n".join(rows).encode())
    imports.load(access("meg", meg.project_id), site.cache, file, "a.conllu", "sentences")
    assert meg.rewrite("NOUN=n > ROOT\n\ncreateSubtree Nom n")["proposals"] == []
    assert meg.apply(meg.rename("DET", "D", "tags"))["message"] == "Changed 1 sentence."
    change = meg.apply(meg.rewrite("NOUN=n\n\nrelabel n N"))
    item = meg.next()
    tree = Tree.from_json(item["view"]["draft"]["tree"])
    assert [token.pos for token in tree.tokens] == ["D", "N"] and tree.nodes and item["analysis"] is None
    meg.undo(change)
    assert meg.get(f"/items/{item['id']}")["view"]["draft"]["tree"]["tokens"][1]["pos"] == "NOUN"

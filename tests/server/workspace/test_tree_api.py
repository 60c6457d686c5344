"""The tree workspace's calls, on a project whose model is real."""

import json
from pathlib import Path

import pytest
from tests.support import action
from tests.support.drafts import built
from tests.support.workspace import SEED, SENTENCES, Workspace

from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.tree import Tree


@pytest.fixture
def ann(client, make_project):
    return Workspace(client("ann"), make_project(seed=SEED, sentences=SENTENCES))


def shape(tree):
    spans = tree.spans()
    return {(node.function, node.category, tuple(sorted(spans[node.id]))) for node in tree.nodes}


def test_a_sentence_opens_with_a_rated_suggestion_and_reopens_locked(ann):
    draft = ann.next()
    view = ann.item["view"]
    assert shape(draft.tree) == shape(SEED[0]) and not draft.locks
    assert len(view["ratings"]) == 9 and view["ratings"]["t2"]["labels"][0][0] == "V"
    assert "(NP-su (D-det the) (N-hd dog))" in view["text"] and view["violations"] == []
    ann.accept(draft.tree)
    reopened = ann.open(ann.item["id"])
    assert reopened == Draft(draft.tree).locked()
    assert Draft.from_json(ann.ask("analyse", reopened)["draft"]) == reopened


def test_a_locked_label_holds_is_marked_and_keeps_its_rivals(ann):
    tree = ann.next().tree
    tree = tree._replace(tokens=(tree.tokens[0]._replace(pos="NEW"), *tree.tokens[1:]))
    view = ann.ask("analyse", Draft(tree, {"t0": frozenset({"pos"})}))
    assert view["draft"]["tree"]["tokens"][0]["pos"] == "NEW"
    assert view["ratings"]["t0"]["labels"][0][0] == "D"
    assert {"ref": "t0", "severity": "warning", "message": "The POS tag NEW is not in the scheme."} in view[
        "violations"
    ]


def test_a_function_on_the_screen_stays_unless_it_was_edited_or_released(client, make_project):
    ann = Workspace(client("ann"), make_project(seed=SEED, sentences=["the cat saw"]))
    tree = ann.next().tree
    unlikely = Draft(tree._replace(tokens=(*tree.tokens[:2], tree.tokens[2]._replace(function="obj"))))

    def predicted(**edit):
        view = ann.ask("analyse", unlikely, **edit)
        return view["draft"]["tree"]["tokens"][2]["function"], view["ratings"]["t2"]["p"]

    kept, edited, released = predicted(edited=[]), predicted(edited=[2]), predicted(released=True)
    assert (kept[0], edited[0], released[0]) == ("obj", "hd", "hd") and kept[1] == edited[1]


def test_without_reprediction_the_draft_comes_back_as_sent(ann):
    ann.next()
    draft = Draft(built("the dog bit the man", ("X", [1, 3])))
    view = ann.ask("analyse", draft, repredict=False)
    assert Draft.from_json(view["draft"]) == draft and view["changed"] == []
    assert view["ratings"]["n1"]["labels"]


def test_required_spans_hold_and_crossing_ones_are_named(ann):
    tree = ann.next().tree
    marks = Mark(frozenset({1, 2}), "XP"), Mark(frozenset({2, 3}))
    held = Tree.from_json(ann.ask("analyse", Draft(tree, required=marks[:1]))["draft"]["tree"])
    assert ("XP", (1, 2)) in {node[1:] for node in shape(held)}
    refusal = ann.ask("analyse", Draft(tree, required=marks), 422)
    assert "“dog bit”" in refusal["message"] and refusal["detail"] == {"spans": [[1, 2], [2, 3]]}


def test_the_decision_tree_leads_to_each_candidate_and_a_pick_is_locked(ann):
    draft = Draft(ann.next().tree, blocked=(Mark(frozenset({2, 3, 4}), "VP"),))
    answer = ann.ask("nbest", draft, limit=10)
    trees = [Tree.from_json(candidate["tree"]) for candidate in answer["candidates"]]
    assert 1 < len(trees) <= 10 and sum(c["probability"] for c in answer["candidates"]) == pytest.approx(1)
    for number, tree in enumerate(trees):
        has = {("node", *node[1:]) for node in shape(tree)}
        has |= {("pos", token.pos, (position,)) for position, token in enumerate(tree.tokens)}
        assert ("node", "VP", (2, 3, 4)) not in has
        step = answer["decisions"]
        while question := step["question"]:
            step = step[
                "yes" if (question["kind"], question["label"], tuple(question["tokens"])) in has else "no"
            ]
        assert number in step["candidates"]
    chosen = Draft.from_json(ann.ask("pick", draft, tree=trees[1].to_json())["draft"])
    assert shape(chosen.tree) == shape(trees[1]) and chosen == chosen.locked()
    assert ann.ask("nbest", chosen)["released"]
    ann.ask("nbest", draft, 422, limit=201)


def test_the_fragments_cover_the_tree(ann):
    draft = ann.next()
    fragments = ann.ask("fragments", draft)["fragments"]
    assert {ref for fragment in fragments for ref in fragment["refs"]} >= {
        f"n{n.id}" for n in draft.tree.nodes
    }


def test_precedents_count_link_and_follow_each_accept(ann):
    draft = ann.next()

    def analyses(section, **selection):
        found = ann.ask("precedents", draft, **selection)[section]["analyses"]
        return {(a["label"], a["function"], a["current"]): a["count"] for a in found}

    subject = f"n{draft.tree.tokens[0].parent}"
    assert analyses("words", ref=subject) == {
        ("NP", "su", True): 1,
        ("NP", "obj", False): 2,
        (None, "", False): 1,
    }
    assert analyses("construction", ref=subject) == {("NP", "", True): 6}
    assert analyses("role", ref=subject) == {("NP", "su", True): 3}
    assert analyses("words", ref="t1") == {("N", "hd", True): 3, ("N", "mod", False): 1}
    assert analyses("words", tokens=[2, 3]) == {(None, "", True): 1}
    (example,) = ann.ask("precedents", draft, tokens=[2, 3])["words"]["analyses"][0]["examples"]
    assert (example["name"], example["tokens"]) == ("b", [2, 3])
    assert example["url"] == f"/projects/{ann.project}/annotate/{example['item']}"

    ann.accept(draft.tree)
    assert analyses("words", ref=subject)["NP", "su", True] == 2
    ann.open(ann.item["id"])
    ann.accept(Tree.flat(draft.tree.words))
    assert analyses("words", ref=subject)["NP", "su", True] == 1


def test_an_error_in_the_text_is_placed_as_a_browser_counts(ann):
    refusal = ann.ask("parse-text", ann.next(), 422, text="(S (N 😀)) )")
    assert refusal["detail"] == {"offset": 11}


def test_changed_tokens_show_in_the_draft_the_context_and_the_precedents(ann):
    draft = ann.next()
    id, text = ann.item["id"], ann.item["view"]["text"].replace("(N-hd dog)", "(N-mod hot) (N-hd dog)")
    edited = Draft.from_json(ann.ask("parse-text", draft, text=text)["draft"])
    ann.store(edited)
    assert ann.open(id) == edited
    ann.accept(edited.tree)
    ann.next()
    assert ann.item["context"]["before"][-1]["words"][:3] == ["the", "hot", "dog"]
    assert ann.ask("precedents", edited, ref="t1")["words"]["total"] == 1


def test_a_broken_stored_draft_does_not_keep_the_sentence_shut(ann):
    draft = ann.next()
    ann.client.put(f"{ann.url}/items/{ann.item['id']}/draft", json={"base": None, "data": [1]})
    assert ann.open(ann.item["id"]) == draft


def test_splitting_an_accepted_sentence_reopens_both_halves_with_their_trees(ann, client):
    tree = ann.next().tree
    ann.accept(tree)
    draft, request = ann.open(ann.item["id"]), action(base=ann.base, position=2)
    assert "(by ann) is accepted" in ann.ask("split", draft, status=409, **request)["message"]
    request["confirmed"] = True
    halves = ann.ask("split", draft, **request)["items"]
    assert ann.ask("split", draft, **request)["items"] == halves
    ann.ask("split", draft, 409, **action(base=ann.base, position=3))
    assert ann.ask("precedents", draft, ref="t2")["words"]["total"] == 1

    bob = Workspace(client("bob"), ann.project)
    assert ("obj", "NP", (1, 2)) in shape(bob.open(halves[1]).tree)
    for id, words in zip(halves, ["the dog", "bit the man"], strict=True):
        half = ann.next()
        assert (ann.item["id"], ann.item["words"]) == (id, words.split())
        ann.accept(half.tree)
    assert ann.ask("precedents", draft, ref="t2")["words"]["total"] == 2


@pytest.mark.parametrize("words", ["a hound bit the man", "the big dog bit the man", "the dogbit the man"])
def test_a_split_takes_a_colleagues_draft_along_or_says_that_it_cannot(ann, client, words):
    bob = Workspace(client("bob"), ann.project)
    bob.next()
    bob.store(Draft(built(words, ("BOB", [0, 1]))))
    bob.client.post(f"{bob.url}/items/{bob.item['id']}/skip", json=action(next=False))
    draft, request = ann.open(bob.item["id"]), action(base=None, position=2)
    if "dogbit" in words:
        assert "bob has a draft" in ann.ask("split", draft, status=409, **request)["message"]
        assert ann.ask("split", draft, confirmed=True, **request)["items"]
    else:
        halves = ann.ask("split", draft, **request)["items"]
        assert " ".join(bob.open(halves[0]).tree.words) == words.removesuffix(" bit the man")


def test_joining_asks_before_it_leaves_an_outdated_draft_behind(ann, client):
    first, bob = ann.next(), Workspace(client("bob"), ann.project)
    id, theirs = ann.item["id"], bob.next()
    second = bob.item["id"]
    ann.open(second)
    ann.store(Draft(built("the cat saw", ("ANN", [1, 2]))))
    bob.accept(theirs.tree)
    ann.open(id)
    assert "ann has a draft" in ann.ask("join", first, 409, **action(base=None))["message"]
    ann.ask("join", first, confirmed=True, **action(base=None))
    ann.open(second)
    assert "ANN" in str(ann.item["draft"]["data"])


def test_joining_keeps_the_work_on_both_sentences_and_the_drafts_of_others(ann, client):
    first, bob = ann.next(), Workspace(client("bob"), ann.project)
    id = ann.item["id"]
    bob.next()
    assert "bob is working" in ann.ask("join", first, 422, **action(base=None))["message"]
    bob.store(Draft(built("the cat saw", ("BOB", [0, 1]))))
    bob.client.post(f"{bob.url}/items/{bob.item['id']}/skip", json=action(next=False))
    ann.open(bob.item["id"])
    ann.store(Draft(built("the cat saw", ("ANN", [1, 2]))))

    ann.open(id)
    (joined,) = ann.ask("join", first, **action(base=None))["items"]
    assert shape(ann.open(joined).tree) == shape(first.tree) | {("", "ANN", (6, 7))}
    assert ("", "BOB", (5, 6)) in shape(bob.open(joined).tree)
    (following,) = ann.item["context"]["after"]
    last = ann.open(following["id"])
    assert "last sentence" in ann.ask("join", last, 422, **action(base=None))["message"]


def test_the_documented_draft_is_one(ann):
    page = (Path(__file__).parents[3] / "docs" / "tree-api.md").read_text(encoding="utf-8")
    draft = Draft.from_json(json.loads(page.split("```json")[1].split("```")[0]))
    ann.next()
    tree = Tree.from_json(ann.ask("analyse", draft)["draft"]["tree"])
    assert {("NP", (0,)), ("VP", (1,))} <= {node[1:] for node in shape(tree)}

"""What a file or a person gave in a treebank project outlasts every guess, and no edit adds a flaw."""

import io
from dataclasses import replace

import pytest
from tests.support import action, downloads
from tests.support.workspace import SEED, Workspace

from treegloss.formats import Reading, render
from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.server.learning.interface import Live
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.server.workspace.trees.prediction import repredicted
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.tree import Node, SecondaryEdge, Token, Tree

TAGGED = Tree(
    (
        Token("the", "DET", lemma="the", morph="Definite=Def"),
        Token("dog", "NOUN", lemma="hound"),
        Token("saw", "SCONJ"),
    )
)
INFLECTED = [
    tree._replace(tokens=tuple(t._replace(lemma=t.form, morph=f"Of={t.pos}") for t in tree.tokens))
    for tree in SEED
]
PSD = """( (IP-MAT (CODE VS:1) (NP-SBJ (PRO-N hann)) (VBDI gaf) (NP-OB2 (PRO-D mér)) (CP-REL (WNP-1 0) (C sem)
  (IP-SUB (NP-SBJ *T*-1) (VBDI var)))) (ID t,1))
"""


def values(tree):
    return [(token.form, token.pos, token.lemma, token.morph) for token in tree.tokens]


@pytest.fixture
def opened(client, access, make_project, site):
    """Imports a text, and opens its first sentence."""

    def load(text, purpose, name="file.txt", **arguments):
        project = make_project(**arguments)
        answer = imports.load(access("meg", project), site.cache, io.BytesIO(text.encode()), name, purpose)
        ann = Workspace(client("ann"), project)
        ann.warnings, ann.access = answer["warnings"], access("meg", project)
        return ann, ann.next()

    return load


@pytest.mark.parametrize(
    ("format", "purpose"),
    [("conllu", "sentences"), ("export", "sentences"), ("tiger", "sentences"), ("jsonl", "trees")],
)
def test_given_values_of_another_tag_set_are_kept_in_suggestions_and_downloads(site, opened, format, purpose):
    ann, draft = opened(render([TAGGED], format).text, purpose, seed=INFLECTED)
    assert draft.tree.nodes and values(draft.tree) == values(TAGGED)
    assert values(Draft.from_json(ann.ask("analyse", draft)["draft"]).tree) == values(TAGGED)
    (guessed,) = Reading(downloads.render(site, ann.access, "jsonl", "open", guess=True)[0], "out.jsonl")
    assert guessed.nodes and values(guessed) == values(TAGGED) and ("guessed", "yes") in guessed.meta
    halves = ann.ask("split", draft, **action(base=None, position=1))["items"]
    source = Reading(downloads.render(site, ann.access, "jsonl", "open")[0], "out.jsonl")
    assert len(halves) == 2 and [value for half in source for value in values(half)] == values(TAGGED)


def test_given_tags_outlast_the_first_tree_of_an_empty_project(site, opened):
    first = Tree(
        (Token("dogs", "NOUN", lemma="dog", morph="Number=Plur"), Token("cats", "NOUN", lemma="cat"))
    )
    ann, draft = opened(render([first, TAGGED], "conllu").text, "sentences")
    tokens = tuple(token._replace(parent=1) for token in draft.tree.tokens)
    ann.accept(draft.tree._replace(tokens=tokens, nodes=(Node(1, "NP"),)))
    ann.accept(ann.next().tree)
    written = Reading(downloads.render(site, ann.access, "conllu")[0], "out.conllu")
    assert list(map(values, written)) == [values(first), values(TAGGED)]


def test_a_join_does_not_store_the_parsers_guess_as_given(site, opened):
    ann, draft = opened(render([SEED[3], Tree.flat(SEED[0].words, "e")], "jsonl").text, "trees", seed=SEED)
    (joined,) = ann.ask("join", draft, **action(base=None))["items"]
    assert len(ann.open(joined).tree.nodes) == 5
    (source,) = Reading(downloads.render(site, ann.access, "jsonl", "open")[0], "out.jsonl")
    assert len(source.nodes) == 1 and not any(token.pos for token in source.tokens[3:])


def test_tags_alone_leave_the_rest_to_the_parser_and_given_gaps_stay(opened):
    _, draft = opened("id,sentence\n1,the/D dog/N.x saw/V _./GAP.x\n", "sentences", "a.csv", seed=INFLECTED)
    assert [token.morph for token in draft.tree.tokens] == ["Of=D", "Of=N", "Of=V"]
    assert [(gap.position, gap.coindex) for gap in draft.tree.gaps] == [(3, "x")]
    assert draft.tree.tokens[1].coindex == "x"


def test_a_morphology_goes_with_its_tag_unless_the_new_tag_has_it_too(opened):
    ann, draft = opened(render(INFLECTED[:1], "jsonl").text, "trees", seed=INFLECTED)
    text = ann.item["view"]["text"].replace("(V-hd saw)", "(N-hd saw)")
    typed = Draft.from_json(ann.ask("parse-text", draft, text=text)["draft"])
    assert (values(typed.tree)[2], typed.has("t2", "morph")) == (("saw", "N", "saw", ""), False)
    locks = {**draft.locks, "t2": draft.locks["t2"] - {"pos"}}
    required = replace(draft, locks=locks, required=(Mark(frozenset({2}), "N", "pos"),))
    assert values(Draft.from_json(ann.ask("analyse", required)["draft"]).tree)[2] == (
        "saw",
        "N",
        "saw",
        "Of=N",
    )
    tokens = (*draft.tree.tokens[:2], draft.tree.tokens[2]._replace(pos="N"), *draft.tree.tokens[3:])
    picked = ann.ask("pick", draft, tree=draft.tree._replace(tokens=tokens).to_json())
    assert values(Draft.from_json(picked["draft"]).tree)[2] == ("saw", "N", "saw", "Of=N")

    ann, draft = opened(PSD.replace("(C sem)", "(ADJ-D sem)"), "trees", "a.psd")
    text = ann.item["view"]["text"].replace("(PRO-D mér)", "(ADJ-D mér)")
    assert ann.ask("parse-text", draft, text=text)["draft"]["tree"]["tokens"][2]["morph"] == "D"


def test_the_notation_of_the_penn_corpora_can_be_pasted(site, opened):
    ann, draft = opened(PSD, "trees", "a.psd")
    assert [gap["form"] for gap in ann.item["view"]["conventions"]["gaps"]] == ["0", "*T*"]
    text = ann.item["view"]["text"].replace("(PRO-D mér)", "(PRO-A mér)")
    text = text.replace("(VBDI var)", "(VBDI var) (NP-OB2 *T*-7) (C 0)")
    refusal = ann.ask("parse-text", draft, 422, text=text)
    assert "index 7" in refusal["message"] and text[refusal["detail"]["offset"] :].startswith("-7")
    text = text.replace("(NP-SBJ (PRO", "(NP-SBJ-7 (PRO")
    ann.accept(Draft.from_json(ann.ask("parse-text", draft, text=text)["draft"]).tree)
    written = " ".join(downloads.render(site, ann.access, "psd")[0].split())
    assert "(NP-SBJ-7 (PRO-N hann))" in written and "(PRO-A mér)" in written
    assert "(VBDI var) (NP-OB2 *T*-7) (C 0)" in written


def test_words_and_labels_that_look_like_penn_notation_stay_in_the_text():
    tree = from_text(r"(ROOT (NP=\2 (N-\1 \*T*-1) (NUM \0) (-NONE- \x)))")
    assert (tree.words, tree.nodes[0].category, tree.tokens[0].function) == (("*T*-1", "0", "x"), "NP=2", "1")
    assert from_text(to_text(tree)) == tree


def test_deleting_a_trace_in_the_text_takes_its_index_along_and_a_category_cannot_go(opened):
    ann, draft = opened(PSD, "trees", "a.psd")
    text = " ".join(ann.item["view"]["text"].split())
    view = ann.ask("parse-text", draft, text=text.replace("(NP-SBJ (-NONE-@1 [*T*]))", ""))
    assert "@" in text and "@" not in view["text"] and view["violations"] == []
    assert "no category" in ann.ask("parse-text", draft, 422, text=text.replace("(CP-REL", "(--"))["message"]


def test_imported_flaws_are_marked_and_can_be_accepted_but_new_ones_cannot(opened):
    tree = from_text("(ROOT (S@=2 (-- (N a)) (VP (V b))))")
    tree = tree._replace(secondary=(SecondaryEdge("t1", f"n{tree.tokens[1].parent}", "hd"),))
    ann, draft = opened(render([tree], "jsonl").text, "trees")
    assert len(ann.warnings) == 3 and all("line 1" in warning for warning in ann.warnings)
    marked = ann.item["view"]["violations"]
    assert [(one["ref"], one["severity"]) for one in marked] == [
        (ref, "warning") for ref in ("n3", "n2", "t1")
    ]
    top, blank, phrase = draft.tree.nodes
    for change, message in [
        ({"nodes": (top, blank, phrase._replace(coindex="5"))}, "index 5"),
        ({"nodes": (top, blank, phrase._replace(category=""))}, "no category"),
        ({"secondary": (*tree.secondary, SecondaryEdge("t0", f"n{blank.id}"))}, "own parent"),
    ]:
        flawed = draft.tree._replace(**change)
        assert message in ann.accept(flawed, 422)["message"]
        assert ann.ask("analyse", Draft(flawed), repredict=False)["violations"][0]["severity"] == "error"
    ann.accept(draft.tree)


def test_arcs_give_the_first_suggestion_and_then_lead_to_the_projects_own_labels(site, opened):
    def conllu(*words):
        columns = ("DET", 2, "det"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root"), ("ADJ", 2, "acl")
        rows = enumerate(zip(words, columns, strict=True), 1)
        return "".join(f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, (t, h, r)) in rows) + "\n"

    def phrases(tree):
        return {(node.category, node.function, *sorted(tree.spans()[node.id])) for node in tree.nodes}

    text = conllu("a", "man", "came", "wet") + conllu("the", "dog", "left", "hungry")
    ann, draft = opened(text, "sentences")
    assert phrases(draft.tree) == {("S", "", 0, 1, 2, 3), ("NP", "nsubj", 0, 1, 3)}
    assert phrases(Draft.from_json(ann.ask("analyse", draft)["draft"]).tree) == phrases(draft.tree)
    last = draft.tree.tokens[3]._replace(extra=(("head", "3"), ("deprel", "xcomp")))
    edited = replace(draft, tree=draft.tree._replace(tokens=(*draft.tree.tokens[:3], last)))
    tree = Draft.from_json(ann.ask("analyse", edited)["draft"]).tree
    assert ("NP", "nsubj", 0, 1) in phrases(tree) and tree.tokens[3].function == "xcomp"
    others = [Tree.from_json(one["tree"]) for one in ann.ask("nbest", draft, node=0)["candidates"]]
    picked = Draft.from_json(ann.ask("pick", draft, tree=others[1].to_json(), node=0)["draft"]).tree
    assert phrases(others[0]) == phrases(draft.tree) != phrases(picked) == phrases(others[1])
    own = (
        node._replace(category=node.category.lower(), function=node.function and "su")
        for node in draft.tree.nodes
    )
    ann.accept(draft.tree._replace(nodes=tuple(own)))
    second, learned = ann.next(), {("s", "", 0, 1, 2, 3), ("np", "su", 0, 1, 3)}
    assert phrases(second.tree) == learned
    site.jobs.drain()
    with Site(site.folder).models.locked(ann.project) as restarted:
        assert restarted.snapshot.version == restarted.version == 1, "the refit left nothing to replay"
        again = repredicted(Live(restarted.model, None, ""), Draft.given(second.sentence()))
    assert phrases(again.draft.tree) == learned

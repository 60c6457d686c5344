"""Every kind of edit, by keyboard and by mouse."""

from tests.support import seed_trees
from tests.workspace.annotator import tree

MAP = (
    "(S (NP-subj (PROPN-head Anna)) (VP-head (VERB-head found) (NP-obj (DET-det a) (NOUN-head map))"
    " (PP-mod (ADP-head in) (NP-obj (NOUN-head town)))))"
)
PP = "(PP-mod (ADP-head in) (NP-obj (NOUN-head town)))"


def test_the_keyboard_reaches_every_label_and_shape(project):
    ann = project(seed=seed_trees(30), trees=[tree(MAP)]).annotator()
    assert ann.brackets() == MAP
    assert len(ann.marked("locked")) == 12, "an imported tree starts fully locked"

    ann.keys("5 ↑ m").choose(("NP", "a map"))
    moved = MAP.replace(f"map)) {PP}", f"map) {PP})")
    assert ann.brackets() == moved
    ann.keys("f 'comp ⏎ 1 c 'nou ⏎")
    relabelled = moved.replace("PP-mod", "PP-comp").replace("PROPN", "NOUN")
    assert ann.brackets() == relabelled

    ann.keys("4 . 6 g 'Nom ⏎ 2 , 6 g 'X ⏎")
    assert {("Nom", "map in"), ("X", "found town")} <= set(ann.nodes())
    ann.keys("x")
    assert "found town" not in {words for _, words in ann.nodes()}
    assert ann.keys("z z z").brackets() == relabelled, "a group and its category are one step"
    assert ann.keys("z z z").brackets() == MAP
    assert ann.keys("y").brackets() == moved


def test_the_mouse_does_the_same_and_refusals_show_in_place(project):
    ann = project(seed=seed_trees(30), trees=[tree(MAP)]).annotator()
    ann.drag(ann.label(("VP", "found a map in town")), ann.label(("PP", "in town")))
    ann.expect("#toast").to_contain_text("VP “found a map in town” cannot be attached inside itself")
    assert (ann.marked("refused"), ann.brackets()) == (["PP"], MAP)

    ann.drag(ann.label("t5"), ann.label(("PP", "in town")))
    assert "(PP-mod (ADP-head in) (NOUN-head town))" in ann.brackets(), "the emptied parent goes"
    ann.page.click("[data-ref=t5] .function")
    ann.page.locator(".picker .value").get_by_text("obj", exact=True).click()
    ann.drag(ann.word(4), ann.word(6))
    ann.click("Group").page.locator(".picker .value").get_by_text("NP", exact=True).click()
    assert ("NP", "map in town") in ann.idle().nodes()
    assert "(NOUN-obj town)" in ann.brackets()


def test_the_bracket_text_stays_in_step_and_marks_errors(project):
    ann = project(seed=seed_trees(30), trees=[tree(MAP)]).annotator()
    ann.keys("1 c 'NOUN ⏎ Shift+T")
    before, area = ann.brackets(), ann.page.get_by_label("Bracket text")
    text = area.input_value()
    assert "(NOUN-head Anna)" in text

    area.fill(text.replace("(DET-det a)", "(DET-det a"))
    ann.expect(".sheets mark").to_be_visible()
    ann.keys("Escape Shift+Enter").expect("#toast").to_contain_text("The bracket text has an error")
    assert ann.brackets() == before

    for label in ("PP-c", "PP-comp"):
        area.fill(text.replace("PP-mod", label))
        ann.expect("#canvas").to_contain_text(f"{label[3:]}PP")
    ann.expect(".sheets mark").to_have_count(0)
    assert ann.keys("Escape z").brackets() == before, "one spell of typing is one step"


def test_tokens_gaps_and_links_survive_a_restart(project, server):
    work = project(seed=seed_trees(30), trees=[tree(MAP), tree("(S (X again))")])
    ann = work.annotator()
    item = ann.accept()
    ann.keys("Shift+H 4 / Control+A 'road~map ⏎")
    assert ("NP", "a road map") in ann.nodes()
    ann.keys("c 'NOUN ⏎ f 'mod ⏎ 5 c 'NOUN ⏎ f 'head ⏎ l 'chart ⏎ Shift+M 'sg ⏎")
    ann.keys("7 w 'spite ⏎ 6 & '~ ⏎ 2 Shift+G 'iobj ⏎ w '* ⏎ c 'GAP ⏎ i").choose(("NP", "Anna"))
    ann.keys("1 ↑ e").choose(("PP", "in spite")).keys("'subj ⏎ 3 ↑ c 'ROOT ⏎")
    edited = (
        "(S (NP-subj@1 (PROPN-head Anna)) (VP-head (VERB-head found) (GAP-iobj@1 *)"
        " (ROOT-obj (DET-det a) (NOUN-mod road) (NOUN-head map)) (PP-mod (ADP-head in spite))))"
    )
    assert ann.brackets() == edited
    ann.accept()
    server.restart()

    bob = work.annotator("bob", item)
    assert bob.brackets() == edited
    bob.expect(".secondary").to_have_text("subj")
    bob.expect("#sentence").to_have_text("Anna found a road map in spite")
    assert work.stored(item).tokens[4][4:6] == ("chart", "sg")
    bob.keys("t").expect(".candidates li >> nth=0").to_be_visible()
    bob.keys("Escape Shift+D").expect(".fragments").to_contain_text("road")
    assert "road" in bob.keys("Shift+T").page.get_by_label("Bracket text").input_value()
    bob.keys("Escape ]").expect("#before").to_have_text("Anna found a road map in spite")
    ann.keys("h").expect(".earlier").to_contain_text("Anna found a road map in spite")


def test_sentences_split_and_join_with_their_trees(project):
    both = "(S (S (N Anna) (V left)) (S (N Tom) (V stayed)))"
    ann = project(trees=[tree(both)]).annotator()
    ann.keys("3 Shift+S").click("Split here")
    ann.expect("#after").to_have_text("Tom stayed")
    assert "(S (N Anna) (V left))" in ann.brackets()
    ann.keys("Shift+J").click("Join them")
    ann.expect("#sentence").to_have_text("Anna left Tom stayed")
    assert {("S", "Anna left"), ("S", "Tom stayed")} <= set(ann.nodes())


def test_any_token_and_label_stays_text(project):
    words = ["(", "walk(ed)", ":)", "-LRB-", "%%", "#501", "and/or", "1/2", "<b>", "“", "🙂", "in", "spite"]
    work = project(seed=seed_trees(30), sentences=[" ".join(words)])
    ann = work.annotator().keys("1 2 & '~ ⏎ 2 . 3 g 'Clause_rel ⏎ f 'Det-Head ⏎")
    ann.keys("Shift+I '2 ⏎").choose("t9")
    ann.keys("1 c '$( ⏎ 4 c '-NONE- ⏎ 9 c '<i> ⏎ 7 . 8 g 'NP=2 ⏎ 5 . 6 g 'NP-SBJ-1 ⏎")
    drawn = ann.brackets()
    item = ann.accept()

    stored = work.stored(item)
    assert list(stored.words) == [*words[:-2], "in spite"]
    assert [stored.tokens[n].pos for n in (0, 3, 8)] == ["$(", "-NONE-", "<i>"]
    assert ("Clause_rel", "Det-Head", "2") in {(n.category, n.function, n.coindex) for n in stored.nodes}
    assert {"NP=2", "NP-SBJ-1"} <= {node.category for node in stored.nodes}
    assert ann.visit(item).brackets() == drawn
    area = ann.keys("Shift+T").page.get_by_label("Bracket text")
    area.fill(area.input_value().replace("Clause_rel", "Clause"))
    ann.expect("#canvas").not_to_contain_text("Clause_rel")
    assert ann.brackets() == drawn.replace("Clause_rel", "Clause")


def test_long_unknown_and_tiny_sentences_can_be_edited(project):
    long = " ".join(["the baker opened the shop and"] * 25)
    work = project(seed=seed_trees(30), sentences=[long, "zix quorp flam", "."])
    ann = work.annotator().keys("Alt+o 1 4 8 . 1 4 9 g 'X ⏎")
    assert ("X", "the shop") in ann.nodes()
    ann.expect("[data-ref=t148] .word").to_be_in_viewport()
    ann.expect("[data-ref=t0] .word").not_to_be_in_viewport()
    ann.keys("=").expect("[data-ref=t0] .word").to_be_in_viewport()
    for _ in range(3):
        item = ann.keys("Home c 'Y ⏎").accept()
        assert work.stored(item).tokens[0].pos == "Y"
    ann.expect(".finished").to_be_visible()

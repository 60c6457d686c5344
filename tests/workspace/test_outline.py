"""Long sentences: the outline, the minimap, and what is in view."""

from tests.workspace.annotator import tree

CLAUSE = "(CL (NP-subj (D the) (N baker{0})) (VP (V said) (C that) {1}))"


def nested(depth):
    return "(N so)" if depth == 0 else CLAUSE.format(depth, nested(depth - 1))


def test_a_long_sentence_is_edited_as_an_outline_and_the_choice_of_view_is_kept(project):
    work = project(trees=[tree(nested(14)), tree("(S (N we) (V slept))")])
    ann = work.annotator()
    outline, minimap = ann.expect("#canvas .outline"), ann.page.locator("#minimap")
    outline.to_have_count(1)
    ann.expect("#sentence span >> nth=-1").to_be_in_viewport(ratio=1)
    assert not ann.violations()

    top = ann.parts()["t0"]["parent"]
    top = ann.parts()[top]["parent"]
    ann.keys("End").expect(f".part[data-ref={top}] .label").not_to_be_in_viewport()
    ann.drag(ann.label("t56"), ann.page.locator(f"#path [data-ref={top}]"))
    assert ann.parts()["t56"]["parent"] == top, "a node that has scrolled away takes a drop"
    ann.keys("z 5 3")
    place = ann.word(53).bounding_box()
    ann.keys("c 'X ⏎")
    assert ann.word(53).bounding_box()["y"] == place["y"]
    ann.drag(ann.word(54), ann.word(56))
    assert ann.marked("selected") == ["baker1", "said", "that"]
    assert ann.keys("Escape 5 3 Alt+ArrowDown").marked("cursor") == ["VP"]
    ann.page.click(".cursor .handle")
    assert ann.marked("folded") == ["said that so"]
    minimap.click(position={"x": 20, "y": 6})
    ann.expect(".root .label").to_be_in_viewport()

    ann.keys("Alt+o").reload()
    outline.to_have_count(0)
    ann.expect(".root .label").to_be_in_viewport(ratio=1)
    ann.expect("#words text >> nth=0").to_be_in_viewport()
    minimap.click(position={"x": 232, "y": 58})
    ann.expect("[data-ref=t56] .word").to_be_in_viewport()

    ann.keys("Alt+o ]")
    outline.to_have_count(0)
    ann.expect("#minimap").to_be_hidden()
    ann.keys("Alt+o").reload()
    outline.to_have_count(1)

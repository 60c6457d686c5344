"""Secondary edges that the parser has guessed, in the browser."""

from pathlib import Path

from tests.support.linked import linked_trees
from tests.workspace.annotator import tree


def test_a_guessed_edge_is_kept_or_removed_for_good(project):
    ann = project(seed=linked_trees(), sentences=["Ann tries to sing"]).annotator()
    ann.expect(".secondary.guessed").to_have_text("subj")
    ann.keys("1").click("Keep").expect(".secondary:not(.guessed)").to_have_count(1)
    ann.keys("z").expect(".secondary.guessed").to_have_count(1)

    ann.keys("1").page.get_by_label("Delete the secondary edge").click()
    ann.keys("4 l 'song ⏎").expect(".secondary").to_have_count(0)
    ann.saved()
    ann.reload()
    ann.keys("4 l 'sung ⏎").expect(".secondary").to_have_count(0)
    ann.keys("z z z").expect(".secondary.guessed").to_have_count(1)

    with ann.page.expect_download() as download:
        ann.keys("Shift+E 'SVG ⏎")
    assert "Guessed by the model" in Path(download.value.path()).read_text()
    ann.keys("1 ↑ v").expect(".secondary:not(.guessed)").to_have_count(1)


def test_a_corrected_antecedent_takes_the_index_from_the_guessed_one(project):
    """The seed leaves the antecedent's category in doubt, and whether it has a gap."""
    gapped = "(S ({}-Pre@x (W {})) (N-Subj we) (V-Head saw) (GAP-Obj@x []))"
    seed = [tree(gapped.format(category, word)) for category in ("NP", "AP") for word in ("who", "which")]
    seed += [tree(gapped.format("NP", "whom")), tree("(S (NP-Pre (W that)) (N-Subj we) (V-Head saw))")]
    ann = project(seed=seed, sentences=["what we saw"]).annotator()

    def indices():
        return {one["function"]: one["index"] for one in ann.parts().values() if one["index"]}

    def change():
        ann.page.locator(".part.gap .label").click()
        ann.expect(".notice.warn").to_contain_text("“what” its antecedent?")
        ann.page.get_by_role("button", name="Change antecedent").click()

    assert indices() == {"Pre": "x", "Obj": "x"}
    change()
    ann.choose("t1")
    assert indices() == {"Subj": "x", "Obj": "x"}
    ann.keys("z 1")
    assert indices() == {"Pre": "x", "Obj": "x"}
    change()
    ann.keys("Escape").expect(".part.gap").to_have_count(1)
    assert not indices()

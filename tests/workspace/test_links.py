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
    clauses = ["(W-Pre@x {}) (N-Subj we) (V-Head saw) (GAP-Obj@x [])"] * 2 + [
        "(W-Pre {}) (N-Subj we) (V-Head saw) (GAP-Obj [])",
        "(W-Pre {}) (N-Subj we) (V-Head saw)",
    ]
    seed = [tree(f"(S {clause.format(word)})") for clause in clauses for word in ("who", "whom", "which")]
    ann = project(seed=seed, sentences=["what we saw"]).annotator()

    def indices():
        return {
            ref[0] if ref[0] == "g" else ref: one["index"] for ref, one in ann.parts().items() if one["index"]
        }

    def change():
        ann.page.locator(".part.gap .label").click()
        ann.expect(".notice.warn").to_contain_text("“what” its antecedent?")
        ann.page.get_by_role("button", name="Change antecedent").click()

    assert indices() == {"t0": "x", "g": "x"}
    change()
    ann.choose("t1")
    assert indices() == {"t1": "x", "g": "x"}
    ann.keys("z 1")
    assert indices() == {"t0": "x", "g": "x"}
    change()
    ann.keys("Escape").expect(".part.gap").to_have_count(1)
    assert not indices()

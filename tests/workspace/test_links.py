"""Secondary edges that the parser has guessed, in the browser."""

from pathlib import Path

from tests.support.linked import linked_trees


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

"""An edit keeps what does not depend on it, and leaves no flaw."""

from tests.support import seed_trees
from tests.support.glosses import glossed
from tests.workspace.annotator import tree

from treegloss.formats import Reading, render

(PSD,) = Reading(
    """( (IP-MAT (CODE VS:1) (NP-SBJ (PRO-N hann)) (VBDI gaf) (NP-OB2 (PRO-D mér)) (NP-OB1 (N-A bók)
    (CP-REL (WNP-1 0) (C sem) (IP-SUB (NP-SBJ *T*-1) (VBDI var) (ADJ-D góð))))) (ID t,1))""",
    "a.psd",
)
GAPPED = "(S (NP@1 (N who)) (VP (V saw) (GAP@1 e)) (ADV there))"


def test_tags_and_gaps_are_those_of_the_corpus(project):
    work = project(trees=[PSD])
    ann = work.annotator().keys("7 c 'PRO ⏎ 3 c 'PRO-A")
    ann.expect(".picker .description").to_have_text(["PRO, morphology A"])
    ann.keys("⏎ 4 c 'VBDI ⏎")
    ann.expect("#toast").to_have_text("The morphology A went with the old tag.")
    ann.keys("1 _ 'D").expect(".picker .description").to_have_text(["set → PRO-D"])
    ann.keys("⏎ 6 Shift+G").expect(".picker .value").to_have_text(["WNP 0", "NP-SBJ *T*", "0", "*T*"])
    ann.page.keyboard.type("*T*-1\nNP-OB1\n")
    ann.idle()
    written = " ".join(render([work.stored(ann.accept())], "psd").text.split())
    assert "(NP-SBJ (PRO-D hann))" in written and "(NP-OB2 (PRO-A mér)) (NP-OB1 (VBDI bók)" in written
    assert "(VBDI var) (NP-OB1 *T*-1) (PRO-D góð)" in written


def test_a_trace_takes_three_keys_a_dash_tag_toggles_and_both_stand_out(project):
    (bare,) = Reading(
        """( (IP-MAT-SPE (NP-SBJ (N-N maður) (CP-REL (WNP 0) (C sem) (IP-SUB (VBDI kom)))) (VBDI fór))
        (ID t,2))""",
        "a.psd",
    )
    work = project(trees=[bare, PSD])
    ann = work.annotator()
    before = ann.brackets()
    assert ann.marked("kept") == ann.marked("locked") and not ann.marked("edited")
    ann.keys("4 ↑ _ 'OB").expect(".picker .value").to_contain_text(["OB2"])  # Only the other tree has it.
    ann.keys("Escape 1 _").expect(".picker .value").to_have_text(["A", "D", "N"])
    ann.keys("Escape 3 *").expect(".picker .value >> nth=0").to_have_text("NP-SBJ *T*")
    ann.page.keyboard.press("Enter")
    ann.expect("#question").to_contain_text("Enter takes empty WNP")
    ann.page.keyboard.press("Shift+Enter")
    ann.expect("#toast").to_contain_text("Finish your choice")
    traced = ann.keys("⏎").brackets()
    assert ann.keys("z").brackets() == before and ann.keys("y").brackets() == traced
    ann.keys("3 ↑ Space ↑ Space _ 'spe ⏎ 4 ↑ _ '-SPE ⏎ 1 ↑ _ 'RSP ⏎ _ 'LFD ⏎ _ 'RSP ⏎").saved().reload()
    assert ann.marked("edited") == ["*T*", "NP", "WNP"]
    assert ann.marked("function-kept") == ["0", "WNP", "fór", "kom", "maður", "sem"]
    assert " ".join(render([work.stored(ann.accept())], "psd").text.split()).startswith(
        "( (IP-MAT (NP-SBJ-LFD (N-N maður) (CP-REL-SPE (WNP-1 0) (C sem)"
        " (IP-SUB-SPE (NP-SBJ *T*-1) (VBDI kom)))) (VBDI fór))"
    )


def test_no_command_leaves_a_flaw(project):
    ann = project(trees=[tree(GAPPED.replace(" e)", " [e])"))]).annotator().keys("Shift+R")
    for keys in "1 ↑ x", "2 → x", "1 ↑ Shift+I Backspace ⏎":
        assert "@" not in ann.keys(keys).brackets()
        assert ann.keys("z").brackets() == GAPPED
    assert ann.keys("1 ↑ Shift+I 'x ⏎").brackets() == GAPPED.replace("@1", "@x")
    assert ann.keys("z 3 Shift+I '7 ⏎ Escape 2 . 3 g Escape").brackets() == GAPPED
    ann.expect("#toast").to_contain_text("Nothing was grouped")
    ann.keys("Escape 3 e").choose(("VP", "saw")).keys("'mod ⏎").expect(".secondary").to_have_count(1)
    ann.keys("3 m").choose(("VP", "saw")).expect(".secondary").to_have_count(0)
    ann.keys("2 Shift+S").expect("dialog[open]").to_contain_text("index that links the two is removed")
    ann.click("Split here").expect("#after").to_have_text("saw there")
    assert "@" not in ann.brackets()


def test_a_kept_answer_overrides_the_locks_of_a_reopened_tree(project):
    seed = seed_trees(60)
    work = project(
        seed=seed, trees=[tree("(S (X (DET The)) (Y (NOUN teacher) (VERB bought) (DET a)) (NOUN map))")]
    )
    ann = work.annotator().keys("d")
    crossing = {"The teacher", "a map", "bought a map"}
    while True:
        words, label = (ann.page.locator(f".question {part}").text_content() for part in (".words", "b"))
        if words in crossing:
            break
        ann.keys("y")
    ann.keys("y e")
    assert (label, words) in ann.nodes()


def test_a_respelling_keeps_the_glosses_and_the_cells_that_were_emptied(glossing):
    work = glossing(seed=[glossed("ń-lọ sí", "PROG-go to")], glosses=[glossed("ń-lọ sí", "IPFV-leave to")])
    ann = work.annotator()
    ann.keys("→ → Backspace ← ← ↑ ↑ End").page.keyboard.insert_text("\u0301")
    ann.keys("⏎")
    stored = work.stored(ann.accept())
    assert stored.forms == ("ńlọ\u0301", "sí")
    assert [m.gloss for m in stored.morphemes()] == ["IPFV", "leave", ""]

"""Tiers in the tree editor."""

from xml.etree import ElementTree

from tests.support.glosses import declare, glossed
from tests.workspace.annotator import tree

from treegloss.combining.leaves import leaves
from treegloss.formats import Reading
from treegloss.tiers.cells import values_in
from treegloss.tiers.declaration import Tier

CGEL = """# sent_id = s{n}
# translation = {translation}
(Clause
  :Subj (NP :Head (N_pro :t "{subject}" :correct "we"))
  :Head (VP :Head (V_aux :t "don't"{subtokens}) :Comp (V :t "{verb}")))
"""
CONLLU = """1\tSie\tsie\tPRON\t_\tCase=Nom|Number=Sing\t2\tnsubj\t_\t_
2\tsah\tsehen\tVERB\t_\t_\t0\troot\t_\t_
3\tihn\ter\tPRON\t_\tCase=Acc\t2\tiobj\t_\t_
"""


def export(ann, format):
    with ann.page.expect_download() as download:
        ann.keys(f"Shift+E '{format} ⏎")
    return download.value.path().read_text()


def test_tiers_are_shown_edited_suggested_and_exported(project):
    first = {"n": 1, "translation": "Wir gehen nicht.", "subject": "wee", "verb": "go"}
    second = {"n": 2, "translation": "Wir ruhen nicht.", "subject": "wie", "verb": "rest"}
    text = CGEL.format(**first, subtokens=' :subt "do" :subt "nt"') + CGEL.format(**second, subtokens="")
    team = project(trees=list(Reading(text, "a.cgel")))
    ann = team.annotator()
    subtokens = "[data-ref=t1] [data-tier=subt]"

    ann.page.click(subtokens)
    ann.keys("'do|n't ⏎").expect(subtokens).to_have_text("do | n't")
    ann.keys("↑ Shift+L '<odd> ⏎").expect(".node .suffix").to_have_text("<odd>")
    ann.page.click("#sentence-tiers .translation")
    ann.keys("'~&~bleiben")
    ann.word(1).click()  # What was typed is kept.
    ann.idle().keys("z").expect("#sentence-tiers").to_have_text("‘Wir gehen nicht.’")
    ann.keys("y w 'whee ⏎").expect(".value.stale text").to_have_text("we")
    ann.page.click(".value.stale")
    ann.keys("Tab Escape").expect(".value.stale").to_have_count(1)
    assert ann.keys("End n").marked("cursor") == ["whee"]
    ann.keys("a").expect(".value.stale").to_have_count(0)
    ann.keys("↑ ↑ ↑ ↑ u").saved().reload()

    texts = set(ElementTree.fromstring(export(ann, "svg")).itertext())
    assert {"we", "do | n't", " <odd>", "‘Wir gehen nicht. & bleiben’"} <= texts
    assert r"nicht. \& bleiben’" in export(ann, "latex")
    stored = team.stored(ann.accept())
    assert [token.extra for token in stored.tokens] == [
        (("correct", "we"),),
        (("subt", "do"), ("subt", "n't")),
        (),
    ]
    assert [node.extra for node in stored.nodes if node.extra] == [(("note", "<odd>"),)]
    assert values_in(stored.meta, "translation") == ("Wir gehen nicht. & bleiben",)

    ann.expect(f"{subtokens}.suggested text").to_have_text("do | n't")
    assert "do | n't" not in export(ann, "svg")
    assert values_in(team.stored(ann.accept()).tokens[1].extra, "subt") == ("do", "n't")


def test_arcs_and_cases_are_drawn_and_follow_edits(project):
    ann = project(trees=list(Reading(CONLLU, "a.conllu"))).annotator()
    ann.expect(".suffix").to_have_text([".Nom", ".Acc"])
    ann.page.click(".arc[data-word=t2] .ground")
    ann.keys("'obj ⏎").expect(".arc[data-word=t2]").to_have_text("obj")
    ann.keys("2 Shift+L 'head ⏎ 'ihn ⏎").expect("#toast").to_contain_text("“ihn” depends on “sah”")
    assert not ann.violations()
    ann.keys("Alt+Shift+T")
    for title in ("Dependency arcs", "Morphology, with the tag", "Lemma"):
        ann.page.get_by_label(title, exact=True).click()
    ann.keys("Escape").expect(".arc").to_have_count(0)
    ann.expect("[data-ref=t0] .suffix").to_have_text(".Nom.Sing")
    ann.expect("[data-ref=t2] [data-tier=_lemma]").to_have_text("er")


def test_a_translation_that_is_being_typed_outlives_the_page(project):
    ann = project(trees=[tree("(S (N we))")._replace(meta=(("translation", "Wir\nalle"),))] * 2).annotator()
    translation = ann.page.locator("#sentence-tiers .translation")
    translation.click()
    assert ann.keys("'~hier").reload() and translation.text_content() == "‘Wir alle hier’"
    first, second = ann.item, ann.keys("]").item
    translation.click()
    ann.keys("'~dort").page.go_back()
    ann.expect("#workspace").to_have_attribute("data-open", str(first))
    assert ann.idle().visit(second) and translation.text_content() == "‘Wir alle dort’"


def test_a_glossed_sentence_without_a_model_is_drawn_plainly_and_split_with_a_stale_translation(project):
    sentence = leaves(glossed("ev-ler yan-dı ben git-ti", "house-PL burn-PST 1SG go-PST"))
    team = project(trees=[sentence._replace(meta=(("translation", "Houses burned, I left"),))])
    ann = team.annotator()
    ann.expect(".token .name").to_have_text([""] * 4)
    assert "?" not in "".join(ElementTree.fromstring(export(ann, "svg")).itertext())
    ann.keys("1").expect(".chips").to_have_text(["none", "none"])
    ann.keys("Alt+o")
    root, word = (ann.page.locator(f"[data-ref={ref}] .pill").bounding_box() for ref in ("n0", "t0"))
    assert word["y"] > root["y"] + root["height"]

    ann.keys("3 Shift+S").click("Split here").expect("#sentence-tiers .stale").to_have_count(1)
    ann.keys("Shift+W 'transl ⏎ '! Shift+Enter").expect("#saving").to_be_hidden()
    refusal, field = (ann.page.locator(name).bounding_box() for name in (".toast", ".picker"))
    assert refusal["y"] > field["y"] + field["height"]
    ann.keys("⏎").expect("#sentence-tiers .stale").to_have_count(0)
    assert team.stored(ann.accept()).meta == (("translation", "Houses burned, I left!"),)
    ann.expect("#sentence-tiers .stale").to_have_count(1)
    ann.keys("a").expect("#sentence-tiers .stale").to_have_count(0)

    asked = []
    ann.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    assert ann.keys("1 l 'half").reload() and asked == ["beforeunload"]


def test_a_value_goes_to_the_sentence_on_the_screen_and_a_title_to_all(project):
    team = project(trees=[tree("(S (N we))")._replace(meta=(("title", "Old"), ("translation", "Wir")))] * 2)
    declare(team.server.site, team.id, Tier("text", "title", "Title", is_shown=True, is_metadata=True))
    meg = team.annotator("meg")
    first = meg.item
    meg.write_during_accept(meg.page.locator("#sentence-tiers .translation"), " alle\n")
    meg.page.click("[data-tier=title]")
    meg.keys("'er ⏎").expect("[data-tier=title] bdi").to_have_text("Older")
    assert meg.accept() == first
    assert [dict(team.stored(item).meta) for item in (first, meg.accept())] == [
        {"title": "Older", "translation": translation} for translation in ("Wir alle", "Wir")
    ]

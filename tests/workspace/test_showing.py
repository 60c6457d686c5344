"""What the page looks like, to every kind of reader."""

from xml.etree import ElementTree

import pytest
from tests.support import seed_trees
from tests.workspace.annotator import Annotator, tree


def test_hebrew_runs_right_to_left(project):
    ann = project(trees=[tree("(S (V קניתי) (NP (NUM 3) (N ספרים)) (PP (P של) (N IKEA)))")]).annotator()
    drawn = [ann.word(number).bounding_box()["x"] for number in range(1, 6)]
    line = [word.bounding_box()["x"] for word in ann.page.locator("#sentence span").all()]
    assert drawn == sorted(drawn, reverse=True) and line == sorted(line, reverse=True)
    assert ann.label(("NP", "3 ספרים")).bounding_box()["x"] > ann.label(("PP", "של IKEA")).bounding_box()["x"]
    assert ann.keys("1 ←").marked("cursor") == ["3"]

    ann.page.dispatch_event("#canvas", "keydown", {"key": "כ", "code": "KeyF"})
    ann.expect(".picker").to_contain_text("Function of “3”")


def test_folding_and_export(project):
    ann = project(trees=[tree("(S (NP-su (N <b>)) (VP (V saw) (NP (D the) (N cat))))")]).annotator()
    assert ann.keys("2 ↑ o").marked("cursor") == ["saw the cat"]
    assert len(ann.parts()) == 5
    assert len(ann.keys("4").parts()) == 9, "going to a word unfolds it"

    def export(format):
        with ann.page.expect_download() as download:
            ann.keys(f"Shift+E '{format} ⏎")
        return download.value.path().read_bytes()

    texts = set(ElementTree.fromstring(export("svg")).itertext())
    (source,) = (text for text in texts if text.startswith("("))
    assert texts == {"ROOT", "S", "NP", "su", "N", "<b>", "VP", "V", "saw", "D", "the", "cat", source}
    assert rb"\begin{forest}" in export("latex") and source.endswith("1)")
    ann.page.route("**/tree/forest", lambda route: route.abort())
    assert export("png").startswith(b"\x89PNG")


def test_a_violation_shows_at_its_node(project):
    ann = project(seed=seed_trees(), sentences=["The baker opened the shop ."]).annotator()
    ann.expect(".violation").to_have_count(0)
    ann.keys("v 2 f 'det ⏎")
    noun_phrase = ann.nodes()["NP", "The baker"]
    ann.expect(f"[data-ref={noun_phrase}] .violation").to_contain_text("head")
    assert ann.keys("Escape n").marked("cursor") == ["NP"]
    ann.expect("#panel .notice >> nth=0").to_contain_text("NP")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(project, open_page, theme):
    work = project(seed=seed_trees(40), sentences=["Maria picked the zix up at the market ."])
    ann = Annotator(open_page("ann", f"/projects/{work.id}/annotate", color_scheme=theme))

    def check(keys, shown):
        ann.keys(keys).expect(f"{shown} >> nth=0").to_be_visible()
        assert not ann.violations(), keys

    check("", ".tour")
    for name in ("Next", "Next", "Next", "Start annotating"):
        ann.click(name)
    check("3 ↑ q 1 f 'x ⏎ 3", ".precedents:not([aria-busy]) summary")
    check("f", ".picker")
    check("Escape t ↓ ↓", "#preview button")
    check("Escape d n", ".constraints")
    check("Escape ?", ".help")
    if theme == "light":
        check("Escape Shift+D", ".fragments code")
        check("Shift+T '(", ".sheets mark")
        check("Escape k", ".comments")
    ann.reload().expect(".tour").to_have_count(0)


def test_a_doubtful_lemma_is_drawn_and_visited_until_it_is_settled(project):
    def clause(verb, lemma):
        bare = tree(f"(S (N we) (V {verb}))")
        we, last = bare.tokens
        return bare._replace(tokens=(we._replace(lemma="we"), last._replace(lemma=lemma)))

    stems = "walk", "talk", "jump", "look", "ask", "lick", "pick", "lock", "pack", "work"
    seed = [clause(f"{stem}ed", stem) for stem in stems]
    seed.append(clause("thought", "think"))
    team = project(seed=seed, sentences=["we bought", "we fought", "we kicked"])
    ann = team.annotator()
    ann.expect(".lemma:visible").to_have_text(["bink"])
    assert ann.keys("n").marked("cursor") == ["bought"]
    ann.keys("l 'buy ⏎").expect(".lemma:visible").to_have_count(0)
    assert team.stored(ann.accept()).tokens[1].lemma == "buy"

    ann.expect(".lemma:visible").to_have_count(1)
    ann.keys("n a").expect(".lemma:visible").to_have_count(0)
    ann.accept()
    ann.expect(".inflection").to_contain_text("kickedkick")
    ann.expect(".lemma:visible").to_have_count(0)

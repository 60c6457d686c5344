"""A change to many sentences reaches an editor that is open."""

from tests.support import wait_for
from tests.support.editor import Editor
from tests.support.workspace import SEED, clause


def test_an_open_editor_keeps_its_edits_and_takes_the_new_name(server, project):
    made = project(seed=SEED, trees=[clause("cow", "saw", "man")])
    ann, meg = made.annotator(), Editor(server.client("meg"), made.id)
    ann.keys("1 f 'MINE ⏎").saved()
    job = meg.call("POST", "/scheme/renamings", {"kind": "categories", "old": "NP", "new": "DP"})
    wait_for(lambda: meg.get(f"/changes/{job['id']}")["state"] == "done")
    ann.keys("2 f 'LATER ⏎")
    ann.expect("#notice").to_contain_text("NP to DP")
    ann.keys("Shift+Enter").click("Show it as it is now")
    ann.expect("#notice").not_to_contain_text("NP to DP")
    item = ann.idle().item
    ann.accept()
    tree = meg.open({"id": item})["analysis"]
    assert [token["function"] for token in tree["tokens"][:2]] == ["MINE", "LATER"]
    assert {node["category"] for node in tree["nodes"]} & {"NP", "DP"} == {"DP"}

"""A project's checks in the editors, and the counts of the Rules page."""

import io
import re
from contextlib import contextmanager
from html import unescape

from sqlalchemy import func, select
from tests.support import manual
from tests.support.drafts import built
from tests.support.glossed import glossed
from tests.support.workspace import SEED, SENTENCES

from treegloss.search import checks
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.search import segments
from treegloss.server.corpus.tables import Item, Segment
from treegloss.server.learning.live import LiveModels
from treegloss.server.scheme.rules import pages

BARE = {"pattern": "NP !< D", "message": "An NP needs a <determiner>.", "severity": "error"}


def page(editor, path, **form):
    url = editor.base.removeprefix("/api") + path if not path.startswith("/projects") else path
    return editor.client.open(url, method="POST" if form else "GET", data=form, follow_redirects=True).text


def counts(editor):
    return {rule["message"]: rule["violations"]["hits"] for rule in editor.get("/rules")["rules"]}


def test_a_check_marks_and_stops_a_tree_and_leaves_the_other_rules_following(make_project, editor):
    project = make_project(seed=SEED, sentences=SENTENCES)
    meg, ann = editor("meg", project), editor("ann", project)
    assert "cannot be read" in page(meg, "/scheme/check", **BARE | {"pattern": "NP <"})
    assert "An NP needs a &lt;determiner&gt;." in page(meg, "/scheme/check", **BARE)
    assert "rules" not in meg.get("/scheme/parts")["edited"]
    assert "names NP, and does not change" in page(
        meg, "/scheme/rename", part="categories", old="NP", new="DP"
    )

    item = ann.next()
    tree = built("the/N dog/N bit/V the/D man/N", ("NP", [0, 1]), ("NP", [3, 4]))
    error = {"ref": "n1", "severity": "error", "message": BARE["message"]}
    view = ann.call(
        "POST", f"/items/{item['id']}/tree/analyse", {"draft": {"tree": tree.to_json()}, "repredict": False}
    )
    assert view["violations"] == [error] == ann.accept(item, tree, 422)["detail"]["violations"]

    address = unescape(re.search(r'href="([^"]*key=\w+)"', page(meg, "/rules"))[1])
    page(meg, address, **BARE | {"severity": "warning"})
    assert "has been changed or removed" in page(meg, address, remove="yes")
    ann.accept(item, tree)
    assert meg.get("/scheme")["checks"] == [BARE | {"severity": "warning"}]


def test_violations_are_counted_as_the_database_has_them_and_lead_to_a_search(
    make_project, editor, monkeypatch
):
    dangling = built("a/D b/N", ("XP", [0, 1]))
    dangling = dangling._replace(nodes=(dangling.nodes[0]._replace(coindex="1"),))
    meg = editor("meg", make_project(seed=[*SEED, dangling], sentences=SENTENCES))
    listed = [{"label": label} for label in ("S", "NP", "VP")]
    meg.call(
        "PATCH",
        "/scheme/parts",
        {"scheme": {"categories": listed, "checks": [BARE | {"severity": "warning"}]}},
    )
    before = counts(meg)
    assert (before[BARE["message"]], before["Every index has a partner"]) == (0, 1)
    assert before["Every label is in the scheme"] == 1

    # The model has not heard of YP.
    monkeypatch.setattr("treegloss.trees.scheme.usage.Usage.learn", lambda *_: None)
    meg.accept(
        meg.next(), built("the/N dog/N bit/V the/N man/N", ("YP", range(5)), ("NP", [0, 1]), ("NP", [3, 4]))
    )
    assert counts(meg) == before | {BARE["message"]: 2, "Every label is in the scheme": 2}
    link = re.search(r'href="([^"]*)"[^>]*>2 in 1 sentence<', page(meg, "/rules"))[1]
    assert "2 hits in 1 sentence" in page(meg, unescape(link))

    monkeypatch.setattr(pages, "SECONDS", 0)
    later = re.search(r'data-count="([^"]*)"', page(meg, "/rules"))[1]
    assert "2 in 1 sentence" in page(meg, unescape(later))


def test_a_glossing_project_has_checks_beside_its_abbreviations(make_glossing, editor):
    seed = [glossed("ev-de-ler", "house-LOC-PL", "In houses."), glossed("ev-ler", "house-PL")]
    meg = editor("meg", make_glossing(seed, ["evdeler"]))
    scheme = manual.blocks("docs/checks.md", "json")[2]
    assert "Unicode text" in page(meg, "/scheme/checks", text=scheme.replace("one case", r"\ud800"))
    assert "Added 3 checks." in page(meg, "/scheme/checks", text=scheme)
    assert "Added 0 checks." in page(meg, "/scheme/checks", file=(io.BytesIO(scheme.encode()), "a.json"))
    assert "PL" in meg.get("/glosses/setup")["abbreviations"]
    meg.call("POST", "/glosses/abbreviations", {"label": "XYZ"})
    assert list(counts(meg).values()) == [0, 1, 1]

    item = meg.next()
    assert [
        (one["kind"], one["word"], one["morpheme"], one["message"]) for one in item["view"]["problems"]
    ] == [
        ("warning", None, None, "The sentence needs a translation."),
        ("warning", 0, 2, "“evdeler”: The plural comes before the case."),
    ]
    meg.call(
        "PUT", "/checks", {"checks": [one | {"severity": "error"} for one in meg.get("/checks")["checks"]]}
    )
    assert "XYZ" in meg.get("/glosses/setup")["abbreviations"]
    assert meg.accept(item, seed[0], 422)["message"].endswith("The plural comes before the case.")
    meg.accept(item, glossed("ev-de-ler", "house-PL-LOC", "In houses."))


def test_checks_run_while_the_model_is_free(site, make_project, make_glossing, editor, monkeypatch):
    projects = (
        make_project(seed=SEED, sentences=SENTENCES),
        make_glossing([glossed("ev", "house")], ["ev"]),
    )
    for project in projects:
        editor("meg", project).call("PUT", "/checks", {"checks": [BARE]})
    trees, glosses = (editor("ann", project) for project in projects)
    use, violations, held, seen = LiveModels.use, checks.violations, [], []

    @contextmanager
    def using(*arguments):
        with use(*arguments) as live:
            held.append(live)
            yield live
            held.pop()

    monkeypatch.setattr(LiveModels, "use", using)
    monkeypatch.setattr(checks, "violations", lambda *given: seen.append(len(held)) or violations(*given))
    item = trees.next()
    trees.call("POST", f"/items/{item['id']}/tree/analyse", {"draft": item["view"]["draft"]})
    item = glosses.next()
    glosses.call("POST", f"/items/{item['id']}/glosses/analyse", {"sentence": item["view"]["sentence"]})
    assert seen == [0] * 4


def test_the_rules_name_no_label_of_a_hidden_answer(site, make_project, editor, monkeypatch):
    monkeypatch.setattr(segments, "LOOSE", 0)
    project = make_project(seed=[*SEED, built("a/D b/N", ("ZP", [0, 1]))])
    meg, ann = editor("meg", project), editor("ann", project)
    listed = [{"label": label} for label in ("S", "NP", "VP")]
    meg.call("PATCH", "/scheme/parts", {"scheme": {"categories": listed}})
    assert "category=ZP" in str(ann.get("/rules"))
    site.jobs.drain(("quick", "slow"), (segments.KIND,))
    assert site.db.scalars(select(Segment.blob_id))
    hidden = select(Item.id).where(Item.id == select(func.max(Item.id)).correlate(None).scalar_subquery())
    monkeypatch.setattr(blind, "answers_hidden", lambda *_: hidden.correlate(None))
    assert "category=ZP" not in str(ann.get("/rules"))


def test_the_search_for_a_check_has_its_message_and_does_not_offer_it_again(editor, make_project):
    meg = editor("meg", project := make_project())
    meg.call("PUT", "/checks", {"checks": [{"pattern": "NP !< N", "message": "An NP needs <a> noun."}]})
    same, other = (
        meg.client.get(f"/projects/{project}/search", query_string={"field": "pattern", "q": q}).text
        for q in ("NP  !< N", "NP < N")
    )
    assert "An NP needs &lt;a&gt; noun." in same and "Make it a check" not in same
    assert "An NP needs" not in other and "Make it a check" in other
    assert "NP !&lt; N" in meg.client.get(re.search(r'href="([^"]+)">Edit the check', same)[1]).text

"""A researcher sets up a study, and two annotators go through it in browsers whose clocks the test moves.

The report must recover their times and errors, and the downloaded log must give the same pace.
"""

from datetime import datetime, timedelta

import pandas
import pytest
from playwright.sync_api import expect
from tests.support import wait_for
from tests.support.editor import Editor
from tests.support.studies import begin, consent, table, truth
from tests.workspace.glossist import Glossist

from treegloss.glosses.sentence import Sentence

SECONDS = {("ann", "seq-ns"): 12, ("ann", "seq-ds"): 6, ("bob", "seq-ns"): 20, ("bob", "seq-ds"): 16}
"""For a sentence, which has two morphemes."""
ROUNDS = 2


def corpus():
    """The test set is the last four, and each round teaches the stem of one of them."""
    stems = ["ev", "kuş", "ev", "kuş", "göz", "el"]
    lines = (f"\\t {stem}ler\n\\m {stem}-ler\n\\g stem{stems.index(stem)}-PL\n" for stem in stems)
    return {"name": "corpus.txt", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}


def set_up(page):
    """Keeps two of the paper's six conditions, and returns the study's id."""
    page.get_by_role("link", name="Upload a reference").click()
    page.set_input_files("#file", corpus())
    expect(page.locator("#counts")).to_contain_text("6 sentences")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="To the overview").click()
    page.get_by_role("link", name="Set up a study").click()
    expect(page.locator(".steps .done")).to_have_count(2)
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Name").fill("Known times")
    page.get_by_role("button", name="Use the paper's design").click()
    expect(page.locator("[data-count=batches]")).to_have_text("336")
    for selection in ("random", "uncertainty"):
        page.uncheck(f"[name=selections][value={selection}]")
    page.check("[name=material][value=shared]")
    page.check("[name=model-glosses][value=unigram]")
    for name, value in {"rounds": ROUNDS, "batch_size": 1, "seed_size": 0, "test_share": 67}.items():
        page.fill(f"#{name}", str(value))
    page.get_by_role("button", name="Create the study").click()
    page.get_by_role("button", name="Start and invite").click()
    return page.url.rpartition("/")[2]


def take_part(server, page, name, study):
    """The first batch is interrupted for ten minutes, which must not count."""
    expect(page.get_by_text("Give each morpheme a gloss.")).to_be_visible()
    time = datetime(2030, 1, 1)
    for batch in range(2 * ROUNDS):
        page.clock.set_fixed_time(time := time + timedelta(minutes=1))
        begin(page, study)
        glossist = Glossist(page)
        condition, place, reference = truth(server.site, glossist.item)
        assert "?" not in glossist.line() or condition == "seq-ds"
        stem, suffix = (m.gloss for m in Sentence.from_json(reference).morphemes())
        is_wrong = (name, condition, place) == ("bob", "seq-ns", 1)
        glossist.type(f"{stem}-{'SG' if is_wrong else suffix}").keys("⏎")
        if not batch:
            glossist.keys("Alt+p")
            page.clock.set_fixed_time(time := time + timedelta(minutes=10))
            page.get_by_role("button", name="Go on").click()
            expect(page.locator("dialog")).to_have_count(0)
        page.clock.set_fixed_time(time := time + timedelta(seconds=SECONDS[name, condition]))
        page.keyboard.press("Shift+Enter")
        page.wait_for_selector("#next")
    expect(page.get_by_role("heading", name="You have finished")).to_be_visible()
    page.close()


def test_a_study_from_the_upload_to_the_log(server, open_page):
    project = server.make_glossing(labels="gloss")
    page = open_page("meg", f"/projects/{project}/studies")
    researcher, id = Editor(server.client("res"), project), set_up(page)
    wait_for(lambda: researcher.get(f"/studies/{id}")["state"] == "running")
    for name in ("ann", "bob"):
        own = consent(open_page, name, project)
        take_part(server, own, name, f"/api/projects/{project}/participation/{id}")

    wait_for(lambda: not researcher.get(f"/studies/{id}")["is_busy"])
    page.get_by_role("link", name="Report").click()
    expect(page.locator("#table-annotators tbody td:nth-last-child(2)")).to_have_text(
        ["4.50", "9.00"], timeout=60_000
    )
    report = researcher.get(f"/studies/{id}/report")
    assert table(report, "pace") == {"A": {"seq-ns": 6, "seq-ds": 3}, "B": {"seq-ns": 10, "seq-ds": 8}}
    assert [row[-1] for row in report["tables"][-1]["rows"] if row[1:3] == ["all", "seconds"]] == [
        12,
        12,
        32,
        32,
    ]

    def shares(name):
        rows = table(report, name).items()
        return {row: [c["percent"] for c in cells.values() if isinstance(c, dict)] for row, cells in rows}

    assert shares("accuracy") == {"A": [100, 100, 100], "B": [75, 100, 87.5]}
    assert (shares("consistency")["A, all"], shares("consistency")["B, all"]) == ([100], [75])
    assert shares("agreement")["A seq-ns"] == shares("agreement")["A seq-ds"] == [75, 100, 87.5]
    curve = [row for row in report["curves"]["rows"] if row[0] == "A seq-ns"]
    assert [(row[2], row[-2]) for row in curve] == [(0, 0), (12, 62.5), (24, 75)]
    oper = table(report, "oper-by-seconds")["A seq-ns"]
    assert oper["seq-ds"]["value"] > 0 and oper["seq-ds"]["low"] is None
    expect(page.locator("#answer-suggestions-time")).to_contain_text("no clear difference")

    page.get_by_role("main").get_by_role("link", name="Log", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    log = pandas.read_csv(download.value.path())
    assert log.groupby(["round", "pool_sentence"]).size().to_dict() == {
        (1, 1): 2,
        (1, 2): 2,
        (2, 1): 2,
        (2, 2): 2,
    }
    sums = log[log.outcome == "accepted"].groupby("user")[["active_seconds", "morphemes"]].sum()
    reported = {row["In the log"]: row["Seconds a morpheme"] for row in table(report, "annotators").values()}
    assert (sums.active_seconds / sums.morphemes).to_dict() == pytest.approx(reported)

    page.select_option("[name=condition]", "seq-ns")
    expect(page.locator(".work tbody tr")).to_have_count(4)
    page.get_by_role("row", name="kuşler bob").get_by_role("link", name="Replay").click()
    page.locator("#steps button", has_text="SG").click()
    expect(page.locator("#picture")).to_contain_text("SG", ignore_case=True)

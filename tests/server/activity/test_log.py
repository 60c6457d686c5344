"""Summaries, the log's downloads, one's own record and replay."""

import csv
import io
import json

import pandas
import pytest
from click.testing import CliRunner
from sqlalchemy import delete, insert
from tests.support import manual, teams
from tests.support.editor import base, phrase
from tests.support.timed import Tab, rows

from treegloss.cli import main
from treegloss.server.activity import log
from treegloss.server.activity.tables import Summary
from treegloss.server.experiments.tables import Arm, Participant, Study
from treegloss.server.platform import jobs
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.events import BROWSER_EVENTS, SERVER_EVENTS
from treegloss.server.platform.tables import Project
from treegloss.server.projects import projects

SENTENCES = ["one red fox", "two red foxes", "three old dogs", "four old cats"]


@pytest.fixture
def project(make_project):
    return make_project(
        seed=[phrase(["one", "old", "fox"], "NP")], sentences=SENTENCES, name="Log", order="sequential"
    )


@pytest.fixture
def ann(editor, project):
    return editor("ann", project)


@pytest.fixture
def res(editor, project):
    return editor("res", project)


def summarised(editor, **query):
    return rows(editor, table="summaries", **query)


def work(ann):
    """A sentence corrected in two sittings, one accepted as suggested, and one skipped."""
    first = Tab(ann).open().log("edit", 12, step={}).log("hide", 18).log("show", 600).log("close", 20).flush()
    second = Tab(ann, first.clock + 2).open(ann.open(first.item)).log("undo", 4)
    second.accept(phrase(first.item["words"], "XP"), after=6)
    second.open().log("pause", 1).log("resume", 50).log("select", 500).accept(after=2)
    ann.act("skip", second.open().flush().item, **second.stamp(3), next=False, reason="Ask Bob")


def test_a_summary_tells_time_effort_and_how_good_the_suggestion_was(ann, res):
    work(ann)
    corrected, taken, skipped = summarised(res)
    names = (
        "outcome",
        "active_seconds",
        "raw_seconds",
        "visits",
        "actions",
        "undos",
        "corrections",
        "accuracy",
    )
    assert [corrected[name] for name in names] == ["accepted", 60, 660, 2, 2, 1, 1, 0]
    assert [taken[name] for name in names] == ["accepted", 123, 553, 1, 0, 0, 0, 1]
    assert [skipped[name] for name in names] == ["skipped", 3, 3, 1, 0, 0, None, None]
    assert (taken["paused_seconds"], taken["idle_seconds"], taken["tokens"]) == (50, 380, 3)
    shown = next(event for event in rows(res) if event["id"] == taken["suggestion"])
    assert (shown["type"], shown["model"], taken["reason"]) == ("open", taken["model"], "sequential")
    assert taken["model"] != corrected["model"]


def test_events_that_come_after_the_accept_mend_the_summary(ann, res):
    tab = Tab(ann, clock=5).open().log("edit", 7, step={}).accept(after=3, offline=True)
    assert [(row["active_seconds"], row["accuracy"]) for row in summarised(res)] == [(0, None)]
    tab.waiting.reverse()
    tab.flush()
    assert [(row["active_seconds"], row["accuracy"]) for row in summarised(res)] == [(10, 1)]


def test_a_later_correction_counts_against_the_first_suggestion(ann, editor, project, res):
    item = Tab(ann).open().accept(after=5).item
    Tab(ann, clock=0).open(ann.open(item)).accept(phrase(item["words"], "XP"), after=4)
    assert [(r["active_seconds"], r["corrections"], r["accuracy"]) for r in summarised(res)] == [(9, 1, 0)]
    meg = editor("meg", project)
    Tab(meg).open(meg.open(item)).accept(phrase(item["words"], "YP"))
    by_meg = summarised(res, names=True)[1]
    assert (by_meg["user_name"], by_meg["corrections"], by_meg["accuracy"]) == ("meg", 1, None)
    ann.act("withdraw", item, base=base(ann.open(item)))
    assert [row["outcome"] for row in summarised(res)] == ["withdrawn", "withdrawn"]


def test_the_server_logs_its_suggestion_for_a_client_that_does_not(ann, res):
    item = ann.next()
    ann.accept(item, phrase(item["words"], "XP"), next=False)
    assert [(row["corrections"], row["accuracy"], row["model"]) for row in summarised(res)] == [
        (1, 0, item["model"])
    ]


@pytest.mark.parametrize("draft", [None, {"tree": {"tokens": [{"form": 1, "parent": 9}]}}])
def test_nonsense_in_an_event_costs_no_save_and_no_replay(ann, res, draft):
    tab = (
        Tab(ann)
        .open()
        .log("open", 1, draft=draft)
        .log("edit", 1, step={}, patch=[{"path": []}, 7])
        .accept(after=1)
    )
    assert [(row["outcome"], row["corrections"]) for row in summarised(res)] == [("accepted", None)]
    assert ann.get(f"/items/{tab.item['id']}/replay")["steps"][-1]["type"] == "accept"


def test_a_database_without_summaries_gets_the_same_ones(site, ann, res):
    work(ann)
    kept = summarised(res)
    with site.db.write() as session:
        session.execute(delete(Summary))
        jobs.request(session, "summarise", 1)
    assert "still being made" in res.get("/log?table=summaries", 422)["message"]
    site.jobs.drain(("quick",))
    assert summarised(res) == kept


def test_the_manuals_pandas_code_gives_the_summaries_seconds(ann, res, tmp_path, monkeypatch):
    work(ann)
    for name, query in (("log.jsonl", ""), ("summaries.csv", "format=csv&table=summaries")):
        (tmp_path / name).write_bytes(res.get(f"/log?{query}"))
    monkeypatch.chdir(tmp_path)
    names = manual.run_python("docs/log.md")
    assert list(names["active"]) == list(names["summaries"].active_seconds) == [60, 123, 3]
    assert list(manual.run_python("docs/studies.md")["sums"].active_seconds) == [183]


def test_both_formats_hold_the_same(site, access, make_project, editor):
    project = make_project(trees=[phrase(["a"], "X")._replace(id="=1+1")])
    projects.configure(access("meg", project), {}, name='Trees "å/ß"')
    meg = editor("meg", project)
    meg.act("comments", meg.next(), text='Two\nlines, "quoted"', tab="@tab")
    response = meg.client.get(f"{meg.base}/log?format=csv&names=true")
    assert "filename*=UTF-8''Trees%20%22%C3%A5-%C3%9F%22%20log.csv" in response.headers["Content-Disposition"]
    table, lines = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"), newline=""))), rows(meg)
    assert [json.loads(row["data"]) for row in table] == [line["data"] for line in lines]
    assert (table[-1]["sentence"], table[-1]["tab"], lines[-1]["sentence"]) == ("'=1+1", "'@tab", "=1+1")
    assert (table[-1]["user_name"], lines[-1]["user_name"]) == ("meg", None)
    frame = pandas.read_csv(io.BytesIO(response.data), parse_dates=["server_time"])
    assert (tuple(frame), tuple(lines[0])) == (
        tuple(log.columns_of("events")),
        tuple(log.columns_of("events")),
    )
    assert abs(now() - frame.server_time.iloc[-1]).total_seconds() < 600


def test_names_are_replaced_wherever_they_stand(site, ann, res, make_project, editor):
    item = ann.next()
    ann.act("comments", item, text="@Bob and ann_2, not annals")
    ann.act("skip", item, reason="ask BOB")
    events = rows(res)
    called = {event["user_name"]: event["user"] for event in rows(res, names=True)}
    bob = next(
        event["data"]["user"]
        for event in events
        if event["type"] == "member" and event["data"]["user"] != called["ann"]
    )
    said = [
        event["data"].get("text") or event["data"]["reason"]
        for event in events
        if event["type"] in ("comment", "skip")
    ]
    assert said == [f"@{bob} and {called['ann']}_2, not annals", f"ask {bob}"]
    assert "@Bob" in res.get("/log?names=true").decode()
    elsewhere = rows(editor("res", make_project()), type="member")
    assert not {event["data"]["user"] for event in elsewhere} & {bob, called["ann"]}


def test_filters(site, ann, editor, project, res, monkeypatch):
    work(ann)
    item = Tab(editor("bob", project)).open().accept().item
    everything, today = rows(res, names=True), now().date()
    monkeypatch.setattr(log, "BATCH", 2)
    monkeypatch.setattr(log, "IDS_AT_ONCE", 3)
    for query, keep in (
        ({"since": today, "until": today}, lambda event: True),
        ({"since": "2999-01-01"}, lambda event: False),
        ({"user": teams.user_id(site, "bob")}, lambda event: event["user_name"] == "bob"),
        ({"type": ["skip", "accept"]}, lambda event: event["type"] in ("skip", "accept")),
        ({"item": item["id"]}, lambda event: event["item"] == item["id"]),
        ({"document": item["document"]["id"]}, lambda event: event["item"]),
    ):
        assert rows(res, names=True, **query) == list(filter(keep, everything)), query
    assert [
        len(summarised(res, **query)) for query in ({}, {"item": item["id"]}, {"until": "2001-01-01"})
    ] == [4, 1, 0]
    assert "no type of event “acept”" in res.get("/log?type=acept", 422)["message"]
    page = res.client.get(f"/projects/{project}/log?user={teams.user_id(site, 'bob')}&since=").text
    assert "four old cats" in page and "one red fox" not in page


def test_the_command(site, ann, res, tmp_path):
    work(ann)
    command = ["log", "Log", "--data", str(site.folder), "--user", "ANN", "--document", "sentences.txt"]
    result = CliRunner().invoke(main, [*command, "--summaries", "-o", str(tmp_path / "s.csv")])
    assert result.exit_code == 0, result.output
    assert (tmp_path / "s.csv").read_bytes() == res.get("/log?format=csv&table=summaries")
    lines = CliRunner().invoke(main, [*command, "--type", "accept"]).stdout.splitlines()
    assert [json.loads(line) for line in lines] == rows(res, type="accept")
    assert "sentences.txt" in CliRunner().invoke(main, [*command, "--document", "other"]).output


def test_blind_work_is_in_no_log_of_somebody_who_could_yet_annotate_it(site, ann, editor, project, res):
    teams.plan(site, project, share=100)
    item = Tab(ann).open().accept(phrase(SENTENCES[0].split(), "SECRET"), after=5).item
    meg, replay = editor("meg", project), f"/items/{item['id']}/replay?user={teams.user_id(site, 'ann')}"
    assert (
        not rows(meg, item=item["id"])
        and not summarised(meg)
        and not meg.get("/dashboard/data/sentences")["rows"]
    )
    meg.get(replay, 404)
    editor("bob", project).get(replay, 403)
    assert "SECRET" in str(res.get(replay)) and summarised(res)[0]["kind"] == "blind"
    Tab(meg).open(meg.open(item)).accept()
    assert "SECRET" in str(meg.get(replay)) and len(summarised(meg)) == 2


def test_ones_own_record_does_not_tell_check_items(site, ann, editor, project, res):
    answers = [phrase(["known", word], "ANSWER") for word in "abc"]
    teams.plan(site, project, check_document=teams.add_reference(site, project, answers), check_share=50)
    Tab(editor("bob", project)).open().accept()
    items = [ann.next()]
    for _ in range(3):
        tab = Tab(ann).open(items[-1]).flush()
        items.append(ann.accept(tab.item, **tab.stamp(4))["item"])
    Tab(ann).open(items[-1]).accept(after=4)
    assert {"check", "ordinary"} <= {row["kind"] for row in summarised(res)}
    own = rows(ann, "/log/mine", table="summaries")
    assert [(row["user_name"], row["active_seconds"], row["accuracy"]) for row in own] == [("ann", 4, 1)] * 4
    replays = [ann.get(f"/items/{item['id']}/replay") for item in items]
    seen = json.dumps([own, rows(ann, "/log/mine"), replays])
    assert not [
        word for word in ("check", "sequential", "ordinary", '"serve"', "ANSWER", "bob") if word in seen
    ]
    page = ann.client.get(f"/projects/{project}/my-record").text
    assert page.count(">Replay</a>") == 4 and ">Check<" not in page


def test_a_studys_log_goes_with_its_projects(site, ann, editor, make_project, project, res):
    child = make_project(sentences=["in a study"])
    Tab(editor("ann", child)).open().accept(after=8)
    work(ann)
    with site.db.write() as session:
        session.get_one(Project, child).parent_id = project
        session.execute(
            insert(Study).values(id=1, project_id=project, name="S", design={}, consent="", state="running")
        )
        session.add(Participant(study_id=1, number=0, user_id=teams.user_id(site, "ann")))
        session.add(Arm(project_id=child, study_id=1, participant=0, condition="unc-ds"))
    assert [row["project"] for row in summarised(res)] == [project] * 3 + [child]
    assert len({row["user"] for row in summarised(res)}) == 1
    assert [row["active_seconds"] for row in summarised(res, study=1)] == [8]
    teams.give_role(site, project, "bob", "adjudicator")
    assert len(summarised(editor("bob", project))) == 3
    own = rows(ann, "/log/mine", table="summaries") + rows(ann, "/log/mine")
    assert {(row["project"], row["model"], row.get("reason")) for row in own} == {(None, None, None)}
    assert not any(row.get("data") for row in own)
    assert 8 in [row.get("active_seconds") for row in own]


def test_the_manual_describes_every_event_and_field():
    sections = manual.text("docs/log.md").split("\n## ")
    described = {
        section.split("\n")[0]: {
            name
            for row in section.splitlines()
            if row.startswith("| `")
            for name in row.split("|")[1].split("`")[1::2]
        }
        for section in sections
    }
    assert described["Fields of an event"] == set(log.columns_of("events"))
    assert described["Fields of a summary"] == set(log.columns_of("summaries"))
    assert described["Events from the server"] == set(SERVER_EVENTS)
    assert described["Events from the browser"] == set(BROWSER_EVENTS)

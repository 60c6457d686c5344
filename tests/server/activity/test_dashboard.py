"""The dashboard's figures, from work whose times are known."""

from datetime import timedelta

import pytest
from sqlalchemy import update
from tests.support import teams
from tests.support.editor import phrase
from tests.support.timed import Tab

from treegloss.server.activity.dashboard import DATA
from treegloss.server.activity.dashboard_plots import PLOTS
from treegloss.server.activity.tables import Summary
from treegloss.server.platform.database.columns import now


@pytest.fixture
def project(make_project):
    sentences = ["a b", "c d", "e f", "g h i j", "k l m n"]
    return make_project(seed=[phrase(["a", "b"], "NP")], sentences=sentences, order="sequential")


def test_figures_and_forecast(site, editor, project):
    ann, bob, res = (editor(name, project) for name in ("ann", "bob", "res"))
    first = Tab(ann).open().accept(after=60).item
    Tab(ann).open().accept(phrase(["c", "d"], "XP"), after=100)
    bob.act("flag", Tab(bob).open().accept(phrase(["e", "f"], "YP"), after=20).item, flagged=True, text="Hm")
    with site.db.write() as session:
        session.execute(update(Summary).filter_by(item_id=first["id"]).values(day=Summary.day - 2))
    found = res.get("/dashboard")
    assert found["current"] == {
        "sentences": 3,
        "seconds_per_sentence": 60,
        "seconds_per_token": 30,
        "corrections": 2 / 3,
        "accuracy": 100 / 3,
    }
    # Eight words are left at 30 s each, and the team has worked 60 s a day.
    done_on = str(now().date() + timedelta(4))
    assert found["forecast"] == {"annotations": 2, "hours": round(240 / 3600, 4), "done_on": done_on}
    assert [(p["name"], p["accepted"], p["seconds_per_token"]) for p in found["people"]] == [
        ("ann", 2, 40),
        ("bob", 1, 10),
    ]
    assert [(d["total"], d["accepted"], d["flagged"]) for d in found["documents"]] == [(5, 3, 1)]
    assert [(d["accepted"], d["accuracy"]) for d in res.get("/dashboard/data/days")["rows"]] == [
        (1, 100),
        (2, 0),
    ]
    anns = res.get(f"/dashboard/data/sentences?user={teams.user_id(site, 'ann')}")["rows"]
    assert [(row["active_seconds"], row["accuracy"]) for row in anns] == [(60, 100), (100, 0)]
    assert [row["text"] for row in res.get("/dashboard/data/doubts")["rows"]] == ["e f"]
    for name, (_, fields) in DATA.items():
        header, *lines = res.get(f"/dashboard/data/{name}?format=csv").decode("utf-8-sig").splitlines()
        rows = res.get(f"/dashboard/data/{name}")["rows"]
        assert (tuple(header.split(",")), set(rows[0]), len(lines)) == (fields, set(fields), len(rows))
    assert res.client.get(f"/projects/{project}/dashboard").text.count('alt="Plot: ') == len(PLOTS)
    assert b"At the recent rate" in res.get("/dashboard/plots/progress")
    assert b"Seconds a word" in res.get("/dashboard/plots/pace?by=day")
    teams.plan(site, project, share=100, people=3)
    assert res.get("/dashboard")["forecast"]["annotations"] == 6
    Tab(ann).open().accept()
    assert res.get("/dashboard")["forecast"]["annotations"] == 5


def test_a_project_without_work(editor, project):
    res = editor("res", project)
    assert res.get("/dashboard")["forecast"] == {"annotations": 5, "hours": None, "done_on": None}
    assert "No work to plot yet" in res.client.get(f"/projects/{project}/dashboard").text
    assert all(res.get(f"/dashboard/plots/{name}").startswith(b"<svg") for name in PLOTS)

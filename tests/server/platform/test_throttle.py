"""No account can have the server to itself."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.support import wait_for

from treegloss.server.platform import jobs
from treegloss.server.platform.web import guard, throttle


@pytest.fixture
def three_a_minute(site):
    site.settings = site.settings.model_copy(update={"requests_a_minute": 3})


def test_the_rate_is_counted_for_each_account(three_a_minute, client):
    ann, visitor = client("ann"), client()
    assert [ann.get("/api/me").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert visitor.get("/api/session").json["code"] == "rate_limited"
    assert visitor.get("/healthz").status_code == 200


def test_slow_requests_take_turns_and_hold_up_nobody_else(app, client):
    inside, release = [], threading.Event()

    @app.get("/api/slow")
    def slow():
        inside.append(release.is_set())
        return {"released": release.wait(30)}

    slow.needs = guard.SIGNED_IN
    ann, bob, most = client("ann"), client("bob"), throttle.AT_ONCE + throttle.WAITING
    with ThreadPoolExecutor(most + 1) as pool:
        sent = [pool.submit(ann.get, "/api/slow") for _ in range(most + 1)]
        wait_for(lambda: any(one.done() for one in sent) and len(inside) >= throttle.AT_ONCE)
        assert bob.get("/api/me").status_code == 200
        release.set()
    assert sorted(one.result().status_code for one in sent) == [200] * most + [429]
    assert inside.count(False) == throttle.AT_ONCE


def test_a_download_counts_until_it_ends(client, make_project):
    meg, path = client("meg"), f"/api/projects/{make_project()}/log"
    begun = [meg.get(path) for _ in range(throttle.AT_ONCE + throttle.WAITING)]
    assert {one.status_code for one in begun} == {200} and meg.get(path).status_code == 429
    begun[0].close()
    assert [meg.head(path, buffered=True).status_code for _ in range(3)] == [200] * 3


def test_one_person_cannot_fill_the_queue_of_jobs(editor, make_project):
    project = make_project()
    meg = editor("meg", project)
    for _ in range(jobs.MAX_WAITING):
        meg.call("POST", "/exports", {"format": "jsonl"})
    assert "are waiting" in meg.call("POST", "/exports", {"format": "jsonl"}, 422)["message"]
    editor("res", project).call("POST", "/exports", {"format": "jsonl"})

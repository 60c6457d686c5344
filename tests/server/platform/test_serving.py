"""A real server: gunicorn with two workers, and the job workers."""

import io
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from tests.support import seed_trees, wait_for
from tests.support.editor import Editor, phrase, suggested

from treegloss.formats import render
from treegloss.server.corpus import progress
from treegloss.server.corpus.documents import change
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Job
from treegloss.server.transfer import imports
from treegloss.trees.tree import Node, Token, Tree


def descendants(pid):
    """Process ids, each with its niceness."""
    table = subprocess.check_output(["ps", "-Ao", "pid=,ppid=,nice=,stat="], text=True).splitlines()
    rows = [row for row in map(str.split, table) if not row[3].startswith("Z")]
    found, parents = {}, [str(pid)]
    for parent in parents:
        for child, _, nice, _ in (row for row in rows if row[1] == parent):
            parents.append(child)
            found[int(child)] = int(nice)
    return found


def are_gone(pids):
    states = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, text=True
    )
    return all(state.startswith("Z") for state in states.stdout.split())


def finished(client, job):
    return wait_for(lambda: (now := client.get(job["url"])[1])["state"] in ("done", "failed") and now)


def test_every_worker_has_learned_from_the_last_accept(server):
    project = server.make_project(seed=seed_trees(40), sentences=["zib zab"] * 6)
    ann = Editor(server.client("ann"), project)
    item = ann.next()
    with ThreadPoolExecutor(4) as pool:
        for label in "ABCDE":
            item = ann.accept(item, phrase(item["words"], label))["item"]
            assert all(suggested(seen) == {label} for seen in pool.map(ann.open, [item] * 8))


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux, 2 cores"
)
def test_web_workers_share_out_the_cores_and_a_new_one_takes_those_of_the_one_that_died(server):
    cores = sorted(os.sched_getaffinity(0))

    def workers():
        pids = [pid for pid in descendants(server.process.pid) if psutil.pid_exists(pid)]
        found = {pid: sorted(os.sched_getaffinity(pid)) for pid in pids}
        found = {pid: own for pid, own in found.items() if own != cores}
        return sorted(found.values()) == [cores[::2], cores[1::2]] and found

    victim = min(wait_for(workers))
    psutil.Process(victim).kill()
    wait_for(lambda: are_gone([victim]))
    assert victim not in wait_for(workers)


def test_a_web_worker_serves_on_while_it_waits_for_clients_to_hang_up(server):
    def waited_for():
        with ExitStack() as stack:
            for _ in range(5):
                client = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                client.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
                assert b'"ok"' in stack.enter_context(client.makefile("rb")).read()
            processes = map(psutil.Process, descendants(server.process.pid))
            sockets = (one for process in processes for one in process.net_connections())
            return {one.raddr for one in sockets if "FIN" in one.status}

    wait_for(lambda: len(waited_for()) > 2, 20)  # More than one for each worker.


def test_people_asking_at_once_get_different_sentences(server):
    project = server.make_project(sentences=[f"word{n}" for n in range(40)])

    def work(name):
        editor, done = Editor(server.client(name), project), []
        item = editor.next()
        while item:
            done.append(item["id"])
            item = editor.accept(item)["item"]
        return done

    with ThreadPoolExecutor(4) as pool:
        done = [item for items in pool.map(work, ["ann", "bob", "meg", "admin"]) for item in items]
    assert len(done) == len(set(done)) == 40


def test_people_save_while_a_treebank_is_imported_and_trained(server):
    project = server.make_project(sentences=[f"word{n}" for n in range(8)])
    meg, saves = server.client("meg"), {}
    trees = [tree._replace(id="") for tree in seed_trees(100)] * 8
    content = render(trees, "jsonl").text.encode()

    def save(name):
        editor = Editor(server.client(name), project)
        item = editor.next()
        while "stop" not in saves:
            editor.draft(item, {"at": saves.get(name, 0)})
            editor.accept(item, next=False)
            item = editor.open(item)
            saves[name] = saves.get(name, 0) + 1
            time.sleep(0.1)
        return len(editor.get(f"/items/{item['id']}/revisions")["revisions"])

    names = ["ann", "bob", "meg", "admin"]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(save, names)
        try:
            job = meg.upload(f"/api/projects/{project}/imports", "big.jsonl", content, purpose="seed")[1]
            assert finished(meg, job)["state"] == "done"
            wait_for(lambda: learned(server, project) > len(trees))
        finally:
            saves["stop"] = True
        assert list(results) == [saves[name] for name in names]
    # Calls off the long training of its guide.
    documents = progress.documents(access := permissions.enter(server.site.db, OPERATOR, project))
    change(access, documents[-1]["document"].id, archived=True)
    server.site.jobs.drain()
    assert "locked" not in server.log.read_text()


def learned(server, project):
    with server.site.models.use(project) as live:
        return len(live.model.parser)


def test_after_sigkill_nothing_is_left_running_and_nothing_is_lost(server):
    project = server.make_project(seed=seed_trees(40), sentences=["zib zab zob"] * 3)
    ann = Editor(server.client("ann"), project)
    tokens = Token("zib", "X", parent=2), Token("zab", "X", parent=2), Token("zob", "X", parent=1)
    second = ann.accept(ann.next(), Tree(tokens, (Node(1, "S"), Node(2, "ROOT", parent=1))))["item"]
    ann.draft(second, {"history": ["a step"]})
    family = descendants(server.process.pid)
    assert len(family) >= 4, "gunicorn, its two workers, and the dispatcher"

    server.stop(kill=True)
    wait_for(lambda: are_gone(family), 10)
    job_id = imports.submit(
        permissions.enter(server.site.db, OPERATOR, project), io.BytesIO(b"a b"), "s.txt", "sentences"
    ).id
    with server.site.db.write() as session:
        session.get(Job, job_id).state = "running"
    server.start()

    assert ann.next()["draft"]["data"] == {"history": ["a step"]}
    assert suggested(Editor(server.client("bob"), project).next()) == {"S", "ROOT"}
    assert ann.accept(second)["revision"]
    wait_for(lambda: ann.counts() == (2, 0, 2))


def test_a_second_server_is_told_why_it_cannot_start(server, tmp_path):
    for folder, cause in ((server.folder, "Another server is using"), (tmp_path, "Address already in use")):
        command = [sys.executable, "-m", "treegloss", "serve", "--data", folder, "--port", str(server.port)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr

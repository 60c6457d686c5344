"""People who go on working whatever happens to the server, and the check that nothing of theirs is lost."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException

from sqlalchemy import func, select
from tests.support import action, seed_trees, teams, wait_for
from tests.support.editor import Editor, base, phrase

from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Document, Draft, Item, Revision
from treegloss.server.platform.tables import Event, Job

SEED = 10


class Team:
    """As in the workspace, a request that gets no answer is sent again with the same id."""

    def __init__(self, server, sentences=600):
        self.server, self._stop = server, threading.Event()
        texts = [f"word{n} and more" for n in range(sentences)]
        self.project = server.make_project(seed=seed_trees(SEED), sentences=texts, order="sequential")
        teams.plan(server.site, self.project, share=20)
        self.events, self.revisions, self.drafts, self.imports = [], {}, {}, []
        self.refusals, self.rounds = Counter(), Counter()

    @contextmanager
    def working(self):
        people = {name: Editor(self.server.client(name), self.project) for name in ("ann", "bob", "meg")}
        with ThreadPoolExecutor(3) as pool:
            busy = [pool.submit(self._annotate, name, people[name]) for name in ("ann", "bob")]
            self._busy = [*busy, pool.submit(self._upload, people["meg"])]
            try:
                self.wait_for_progress()
                yield
                self.wait_for_progress()
            finally:
                self._stop.set()
        for one in self._busy:
            one.result()

    def wait_for_progress(self):
        before = self.rounds.copy()
        wait_for(
            lambda: len(self.rounds - before) == 3 or any(one.done() and one.result() for one in self._busy)
        )

    def _insist(self, send):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            try:
                status, answer = send()
            except (OSError, HTTPException):
                status, answer = 503, {"message": "no answer"}
            if status != 503 and "jobs are waiting" not in str(answer):
                assert status == 200, answer
                return answer
            if status == 503:
                self.refusals[answer["message"]] += 1
            time.sleep(0.2)
        raise AssertionError("The server did not come back")

    def _annotate(self, name, editor):
        def call(method, path, body):
            return self._insist(lambda: editor.client.send(method, editor.base + path, body))

        item = call("POST", "/next", {})["item"]
        while True:
            sent = [action(type="select", item=item["id"]) for _ in range(3)]
            draft = {"base": base(item), "tab": name, "data": {"round": self.rounds[name]}, "events": sent}
            call("PUT", f"/items/{item['id']}/draft", draft)
            self.events += [event["id"] for event in sent]
            self.drafts[name] = draft["data"]
            if self._stop.wait(0.3):
                return
            accept = action(
                base=base(item), analysis=phrase(item["words"], f"S{len(self.revisions) % 5}").to_json()
            )
            answer = call("POST", f"/items/{item['id']}/accept", accept)
            self.events.append(accept["id"])
            self.revisions[answer["revision"]] = accept["analysis"]["nodes"][0]["category"]
            item = answer["item"]
            self.rounds[name] += 1

    def _upload(self, editor):
        while not self._stop.is_set():
            name = f"part{len(self.imports)}.txt"
            text = "\n".join(f"{name} line{n}" for n in range(100)).encode()
            path = f"{editor.base}/imports"
            self._insist(lambda: editor.client.upload(path, name, text, purpose="sentences"))  # noqa: B023
            self.imports.append(name)
            self.rounds["meg"] += 1
            self._stop.wait(1.5)

    def check(self):
        db = self.server.site.db

        def all(query):
            with db.read() as session:
                return session.execute(query).all()

        jobs = select(Job.kind, Job.state, Job.message).filter_by(project_id=self.project)
        wait_for(lambda: not all(jobs.where(Job.state.in_(("queued", "running")), Job.kind != "refit")), 120)
        assert all(jobs.where(Job.state == "failed", ~Job.message.contains("already"))) == []

        logged = select(Event.client_id).filter_by(project_id=self.project).where(Event.client_id != "")
        assert sorted(id for (id,) in all(logged)) == sorted(self.events)
        stored = select(Revision.id, Revision.analysis).join(Item, Item.id == Revision.item_id)
        stored = all(stored.where(Item.project_id == self.project, Revision.kind == "accept"))
        assert {id: tree["nodes"][0]["category"] for id, tree in stored} == self.revisions
        drafts = all(select(Draft.tab, Draft.data).join(Item).where(Item.project_id == self.project))
        assert dict(drafts) == self.drafts
        sizes = select(Document.name, func.count()).join(Item).group_by(Document.id)
        sizes = all(sizes.where(Document.project_id == self.project, Document.name.startswith("part")))
        assert sorted(sizes) == sorted((name, 100) for name in self.imports)

        with self.server.site.models.use(self.project) as live:
            assert set(live.model.parser.archive) == {row[1] for row in all(queries.accepted(self.project))}
        with db.lock(f"quick-{self.project}") as is_held:
            assert is_held
        print(
            f"{len(self.revisions)} accepts, {len(self.events)} events, {len(self.imports)} imports",
            self.refusals,
        )

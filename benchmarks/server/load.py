"""Many annotators at once, over HTTP on loopback: python -m benchmarks.server.load ../shared [--postgresql]

Each sends what the tree workspace sends. The method and the figures are in docs/benchmarks.md.
"""

import argparse
import json
import random
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from benchmarks.server.serving import report
from sqlalchemy import select
from tests.support import action, programs, sites
from tests.support.server import Client, Server

from treegloss.formats import read_file
from treegloss.server.accounts import accounts
from treegloss.server.learning import updates
from treegloss.server.platform import jobs, permissions
from treegloss.server.platform.database import copying
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Job
from treegloss.server.projects import members
from treegloss.server.site import Site
from treegloss.trees.tree import Tree

PAUSE_SECONDS, TRAINING_POLL_SECONDS = 3, 30
PROJECT = 1
Times = dict[str, list[tuple[float, float]]]
"""Of each kind of request: when each began, and how long it took."""


def prepare(shared: Path, backup: Path, gold: list[Tree]) -> None:
    """A backup of a site with a guided parser of 5,000 trees, and each unseen sentence many times over."""
    with tempfile.TemporaryDirectory() as folder, closing(Site.open(Path(folder))) as site:
        sites.add_users(site)
        seed = list(read_file(shared / "data/treebanks/alpino-train.export"))
        texts = [" ".join([*tree.words, "."][: len(tree.words) + n % 2]) for n in range(8) for tree in gold]
        sites.make_project(site, seed, texts, guide=True, order="sequential")
        copying.save(site.db, backup, whole=True)


class Annotator(threading.Thread):
    def __init__(self, server: Server, number: int, gold: dict[tuple[str, ...], Tree]) -> None:
        super().__init__(daemon=True)
        user = accounts.create(server.site.db, OPERATOR, f"annotator-{number}", None)
        members.set_role(permissions.enter(server.site.db, OPERATOR, PROJECT), user.id, "annotator")
        client = Client(server.url)
        client.get(f"/enter/{accounts.make_link(server.site.db, OPERATOR, user.id)}")
        self.headers = {
            "X-CSRFToken": client.get("/api/session")[1]["csrf"],
            "Content-Type": "application/json",
        }
        self.headers["Cookie"] = "; ".join(f"{cookie.name}={cookie.value}" for cookie in client.cookies)
        self.connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        self.random, self.gold, self.times, self.errors = random.Random(number), gold, Times(), list[str]()
        self.stop = threading.Event()
        self.base: int | None = None

    def call(self, name: str, method: str, path: str, body: Any = None) -> Any:
        content, start = None if body is None else json.dumps(body), time.perf_counter()
        self.connection.request(method, f"/api/projects/{PROJECT}{path}", content, self.headers)
        response = self.connection.getresponse()
        answer = response.read()
        self.times.setdefault(name, []).append((start, time.perf_counter() - start))
        if response.status != 200:
            raise HTTPException(f"{name}: {response.status} {answer[:200]!r}")
        return json.loads(answer)

    def run(self) -> None:
        due = time.monotonic() + self.random.uniform(0, PAUSE_SECONDS)
        time.sleep(due - time.monotonic())
        self.take(self.call("Open a sentence", "POST", "/next", {})["item"])
        self.poll()
        # The pace does not ease when the server is slow.
        while not self.stop.wait(
            (due := due + self.random.expovariate(1 / PAUSE_SECONDS)) - time.monotonic()
        ):
            try:
                if time.monotonic() - self.polled > TRAINING_POLL_SECONDS:
                    self.poll()
                self.random.choices((self.edit, self.navigate, self.accept), (6, 3, 1))[0]()
            except (HTTPException, OSError) as error:
                self.errors.append(str(error))
                self.connection.close()

    def take(self, item: dict[str, Any]) -> None:
        self.item, self.draft = item, item["view"]["draft"]

    def events(self, *types: str) -> list[dict[str, Any]]:
        return [action(type=type, item=self.item["id"], data={"step": "relabel"}) for type in types]

    def edit(self) -> None:
        """Change a label, which locks it, have the rest predicted again, and store the draft."""
        tree, path = self.draft["tree"], f"/items/{self.item['id']}"
        if tree["nodes"]:
            node = self.random.choice(tree["nodes"])
            node["category"] = self.random.choice(tree["nodes"])["category"]
            self.draft["locks"] = {f"n{node['id']}": ["span", "category"]}
        self.draft = self.call("Re-predict", "POST", f"{path}/tree/analyse", {"draft": self.draft})["draft"]
        events = self.events("select", "picker", "edit", "repredict")
        body = {"base": self.base, "tab": "tab", "data": self.draft, "events": events}
        self.call("Save a draft and its events", "PUT", f"{path}/draft", body)

    def navigate(self) -> None:
        """Look at a sentence nearby, which the parser may have to parse."""
        self.call("Open a sentence", "GET", f"/items/{self.item['id'] + self.random.randint(1, 200)}")
        self.call("Save events", "POST", "/events", {"events": self.events("close", "open")})

    def accept(self) -> None:
        gold = self.gold.get(tuple(self.item["words"]))
        body = action(base=None, analysis=gold.to_json() if gold else self.draft["tree"], logs_open=True)
        self.take(
            self.call("Accept, learn, suggest the next", "POST", f"/items/{self.item['id']}/accept", body)[
                "item"
            ]
        )
        self.poll()

    def poll(self) -> None:
        self.polled = time.monotonic()
        self.call("Progress", "GET", "/progress")


class Reviser(Annotator):
    """Accepts one sentence again and again, so that the treebank keeps its size."""

    def accept(self) -> None:
        body = action(base=self.base, analysis=self.draft["tree"], next=False)
        self.base = self.call("Accept and learn", "POST", f"/items/{self.item['id']}/accept", body)[
            "revision"
        ]
        self.poll()


def family(pids: Iterable[int]) -> list[psutil.Process]:
    return [
        one for pid in pids for one in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True))
    ]


def megabytes(pids: Iterable[int]) -> int:
    """Proportional set size, in which a page that processes share counts once."""
    total = 0
    for process in family(pids):
        try:
            total += process.memory_full_info().pss
        except psutil.NoSuchProcess:
            continue
    return total >> 20


def keep_refitting(site: Site) -> bool:
    """Whether a refit had to be started."""
    with site.db.write() as session:
        if session.scalar(updates.trainings(PROJECT)):
            return False
        jobs.request(session, "refit", PROJECT)
    return True


def measure(server: Server, crowd: list[Annotator], seconds: float, pids: list[int]) -> None:
    site, memory, refits = Site(server.folder), [], 0
    for annotator in crowd:
        annotator.times, annotator.errors = {}, []
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        refits += keep_refitting(site)
        memory.append(megabytes(pids))
        time.sleep(10)
    times: Times = defaultdict(list)
    for annotator in crowd:
        for name, some in list(annotator.times.items()):
            times[name] += some
    errors = [error for annotator in crowd for error in annotator.errors]
    print(f"\n{len(crowd)} annotators, {seconds:.0f} s, {sum(map(len, times.values())):,} requests")
    for name in sorted(times):
        report(name, [seconds for _, seconds in times[name]])
    tenths = np.array_split(np.array(sorted(times["Re-predict"]))[:, 1], 10)
    print("Re-predict, p95 by tenths:", [round(1000 * np.percentile(part, 95)) for part in tenths])
    tenth = max(1, len(memory) // 10)
    peaks = [max(memory[start : start + tenth]) for start in range(0, len(memory), tenth)]
    with site.db.read() as session:
        errors += session.scalars(select(Job.message).filter_by(state="failed"))
    print(f"MB, by tenths: {peaks}\nRefits begun: {refits}. Errors: {len(errors)} {errors[:3]}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--annotators", type=int, nargs="+", default=[100], help="one stage for each number")
    options.add_argument("--seconds", type=float, default=600, help="of each stage")
    options.add_argument("--postgresql", action="store_true", help="with PostgreSQL and Redis")
    options.add_argument("--revising", action="store_true", help="accepts replace trees, and add none")
    options.add_argument("--keep", type=Path, help="a file that keeps the trained site for the next run")
    chosen = options.parse_args()
    unseen = [
        tree
        for name in ("dev", "novel")
        for tree in read_file(chosen.shared / f"data/treebanks/alpino-{name}.export")
    ]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        backup, settings, pids = chosen.keep or folder / "backup", {}, []
        if not backup.exists():
            prepare(chosen.shared, backup, unseen)
        if chosen.postgresql:
            cluster = stack.enter_context(programs.PostgreSQL(durable=True))
            pids.append(int((cluster.folder / "data/postmaster.pid").read_text().split()[0]))
            redis = stack.enter_context(programs.redis(folder))
            settings = {"database_url": cluster.create(), "redis_url": redis, "secret": "s" * 32}
        server = Server(folder, **settings)
        Site(server.folder).backups.restore(backup, server.folder)
        stack.callback(shutil.copy, server.log, Path(tempfile.gettempdir(), "treegloss-load.log"))
        stack.callback(server.start().stop)
        gold, crowd = {tuple(tree.words): tree for tree in unseen}, list[Annotator]()
        stack.callback(lambda: [annotator.stop.set() for annotator in crowd])
        for size in chosen.annotators:
            kind = Reviser if chosen.revising else Annotator
            new = [kind(server, number, gold) for number in range(len(crowd), size)]
            crowd += new
            for annotator in new:
                annotator.start()
            time.sleep(PAUSE_SECONDS + 2)
            measure(server, crowd, chosen.seconds, [server.process.pid, *pids])


if __name__ == "__main__":
    main()

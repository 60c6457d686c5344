"""Search and change IcePaHC on a real server: python -m benchmarks.server.changes ../shared [--keep FILE]

The method and the figures are in docs/benchmarks.md.
"""

import argparse
import hashlib
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from benchmarks.server.searching import PATTERNS
from benchmarks.server.serving import HOUR, finish, report, stopwatch, timed
from sqlalchemy import delete, func, select
from tests.support import sites, wait_for
from tests.support.editor import Editor
from tests.support.server import Server

from treegloss.server.corpus.search import finding
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.platform.database import copying
from treegloss.server.platform.tables import Job
from treegloss.server.site import Site
from treegloss.server.transfer import imports

PROJECT = 1
RULE = "IP-INF=clause\n\nrelabel clause IP-INFINITIVE"


def prepare(shared: Path, backup: Path) -> None:
    """A backup of a site with IcePaHC and its search index. No parser is trained."""
    with tempfile.TemporaryDirectory() as folder, closing(Site.open(Path(folder))) as site:
        sites.add_users(site)
        access = permissions.enter(site.db, OPERATOR, sites.make_project(site))
        with (shared / "data/treebanks/icepahc.tar.xz").open("rb") as file:
            imports.load(access, site.cache, file, "icepahc.tar.xz", "finished")
        finding.prepare(access)
        site.jobs.drain(("quick",), ("index",))
        with site.db.write() as session:
            session.execute(delete(Job))
        copying.save(site.db, backup, whole=True)


@contextmanager
def others_saving(server: Server, what: str) -> Iterator[None]:
    """Two people each store a draft ten times a second, on sentences too short for the change."""
    first = select(Item.id, Item.revision_id).where(func.json_array_length(Item.words) < 3).limit(2)
    times, stop = list[float](), threading.Event()

    def save(name: str, item_id: int, base: int) -> None:
        editor = Editor(server.client(name), PROJECT)
        item = {"id": item_id, "revision": {"id": base}}
        while not stop.wait(0.1):
            timed(times, editor.draft, item, {"saved": time.time()})

    rows = zip(("ann", "bob"), server.site.db.rows(first), strict=True)
    threads = [threading.Thread(target=save, args=(name, *row)) for name, row in rows]
    for thread in threads:
        thread.start()
    wait_for(lambda: len(times) > 10)
    times.clear()
    with stopwatch(what):
        yield
    stop.set()
    for thread in threads:
        thread.join()
    report("  Others' saves meanwhile", times)


def polled(meg: Editor, path: str, is_over: Any) -> dict[str, Any]:
    while not is_over(answer := meg.get(path)):
        time.sleep(0.1)
    return answer


def ended(meg: Editor, change: dict[str, Any]) -> dict[str, Any]:
    change = polled(meg, f"/changes/{change['id']}", lambda one: one["state"] in ("done", "failed"))
    assert change["state"] == "done", change["message"]
    return change


def exported(meg: Editor) -> str:
    finish(meg, job := meg.call("POST", "/exports", {"format": "psd", "selection": "all"}))
    return hashlib.sha256(meg.client.get(meg.client.get(job["url"])[1]["download"])[1]).hexdigest()


def made(server: Server, change: dict[str, Any]) -> int:
    """How many sentences have a change's revision as their newest."""
    newest = select(func.count()).select_from(Item).join(Revision, Revision.id == Item.revision_id)
    return server.site.db.scalar(newest.where(Revision.job_id == change["id"])) or 0


def change(server: Server, meg: Editor, kills: int) -> None:
    before = exported(meg)
    with stopwatch("A rule's preview, complete"):
        with stopwatch("A rule's preview, until its first page"):
            preview = meg.call("POST", "/rewriting/previews", {"rules": RULE})
            path = f"/changes/previews/{preview['id']}"
            polled(meg, path, lambda one: one["complete"] or len(one["proposals"]) == 20)
            assert meg.client.get(meg.base.removeprefix("/api") + path)[0] == 200
        polled(meg, path, lambda one: one["complete"])
    with others_saving(server, "Applying it"):
        done = ended(meg, meg.call("POST", f"{path}/apply"))
    print(f"  {done['message']}")
    size = made(server, done)
    with others_saving(server, "Undoing it"):
        done = ended(meg, meg.call("POST", f"/changes/{done['id']}/undo"))
    print("The export is the same as before:", exported(meg) == before, flush=True)
    found, chance = [], random.Random(0)
    for _ in range(kills):
        done = meg.call("POST", f"/changes/{done['id']}/undo")
        polled(meg, f"/changes/{done['id']}", lambda one: one["stage"].startswith("Chang") or one["message"])
        time.sleep(chance.uniform(0, 0.8))
        server.stop(kill=True)
        found.append(made(server, done))
        server.start()
        assert found[-1] in (0, size) and made(server, ended(meg, done)) == size
    print(f"Sentences changed at each SIGKILL: {found}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--keep", type=Path, help="a file that keeps the imported site for the next run")
    options.add_argument("--kills", type=int, default=6, help="how often the server is killed as it applies")
    chosen = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        backup = chosen.keep or Path(folder, "backup")
        if not backup.exists():
            prepare(chosen.shared, backup)
        server = Server(Path(folder))
        Site(server.folder).backups.restore(backup, server.folder)
        server.start()
        try:
            meg = Editor(server.client("meg"), PROJECT)
            wait_for(lambda: not meg.get("/search?q=og")["unindexed"], HOUR)
            for pattern in PATTERNS:
                path, times = f"/search?{urlencode({'q': pattern, 'field': 'pattern'})}", list[float]()
                hits = [timed(times, meg.get, path)["hits"] for _ in range(3)]
                report(f"Search with {hits[0]:,} hits", times)
            change(server, meg, chosen.kills)
        finally:
            server.stop()


if __name__ == "__main__":
    main()

"""Time IcePaHC into and out of a real server: python -m benchmarks.server.transfer ../shared [--only import]

The scenarios are described in docs/transfer.md, with their figures. Memory is read from Linux's /proc.
"""

import argparse
import re
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from benchmarks.server.serving import finish, lines, report, stopwatch, timed
from tests.support import action, sites
from tests.support.editor import Editor
from tests.support.server import Server
from tests.support.teams import give_role

from treegloss.formats import read_file
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import projects

EVENTS = 200_000


@contextmanager
def measured(server: Server, name: str) -> Iterator[None]:
    """Prints the time, and how far the memory of any one of the server's processes rose meanwhile."""

    def megabytes(process: Path, field: str) -> int:
        return int(re.findall(rf"{field}:\s+(\d+)", (process / "status").read_text())[0]) // 1024

    children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
    before = {(process := Path("/proc", pid)): megabytes(process, "VmRSS") for pid in children}
    for process in before:
        (process / "clear_refs").write_text("5")  # Forget the peak so far.
    with stopwatch(name):
        yield
    print(f"    memory rose by {max(megabytes(one, 'VmHWM') - old for one, old in before.items())} MB")


def import_corpus(meg: Editor, treebanks: Path, purpose: str) -> None:
    corpus = treebanks / "icepahc.tar.xz"
    sent = meg.client.upload(f"{meg.base}/uploads", corpus.name, corpus.read_bytes())[1]
    with stopwatch("    the preview"):
        assert meg.call("POST", "/uploads/preview", sent)["problem"] is None
    job = meg.call("POST", "/uploads/import", sent | {"purpose": purpose})
    finish(meg, job)
    print("   ", meg.client.get(job["url"])[1]["message"])


def import_while_five_annotate(server: Server, treebanks: Path) -> None:
    seed = list(read_file(treebanks / "alpino-train500.export"))
    sentences = lines(list(islice(read_file(treebanks / "alpino-dev.export"), 500))).splitlines()
    project = server.make_project(seed=seed, sentences=sentences)
    stop, saves = threading.Event(), list[float]()

    def work(name: str) -> None:
        editor = Editor(server.client(name), project)
        item = editor.next()
        while not stop.wait(2):
            timed(saves, editor.draft, item, item["view"]["draft"])
            item = timed(saves, editor.accept, item)["item"]

    give_role(server.site, project, "res", "annotator")
    with ThreadPoolExecutor(5) as pool:
        people = pool.map(work, ["ann", "bob", "meg", "res", "admin"])
        try:
            with measured(server, "Upload, preview and import as finished annotation"):
                import_corpus(Editor(server.client("meg"), project), treebanks, "finished")
        finally:
            stop.set()
        list(people)
    report("Saves by five people meanwhile, each every 2 s", saves)


def out_again(server: Server, treebanks: Path) -> None:
    """As trees to correct, so that no training runs meanwhile."""
    meg = Editor(server.client("admin"), server.make_project())
    with measured(server, "Upload, preview and import as trees to correct"):
        import_corpus(meg, treebanks, "trees")
    for format in ("psd", "jsonl"):
        with measured(server, f"Export as {format}"):
            finish(meg, meg.call("POST", "/exports", {"format": format, "selection": "everything"}))
    for path in (
        f"{meg.base}/exports/counts",
        *(f"{meg.base[4:]}/{page}" for page in ("upload", "download")),
    ):
        times: list[float] = []
        assert {timed(times, meg.client.get, path)[0] for _ in range(10)} == {200}
        report(f"GET {path}", times)
    for item in range(1, 1 + EVENTS // 500):
        meg.call("POST", "/events", {"events": [action(type="select", item=item) for _ in range(500)]})
    with measured(server, f"Archive, with {EVENTS:,} events"):
        finish(meg, job := meg.call("POST", "/archives"))
    archive = meg.get(f"/archives/{job['id']}/file")
    projects.configure(projects.open_to(server.site.db, OPERATOR)[0], {}, name="The original")
    with measured(server, f"Import of that archive ({len(archive) / 2**20:.0f} MB)"):
        finish(meg, meg.client.upload("/api/archives", "archive.zip", archive)[1])


SCENARIOS = {"import": import_while_five_annotate, "export": out_again}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that has data/treebanks")
    parser.add_argument("--only", choices=SCENARIOS)
    options = parser.parse_args()
    for name in [options.only] if options.only else SCENARIOS:
        with tempfile.TemporaryDirectory() as folder:
            server = Server(Path(folder))
            sites.add_users(server.site)
            server.start()
            try:
                SCENARIOS[name](server, options.shared / "data/treebanks")
            finally:
                server.stop()


if __name__ == "__main__":
    main()

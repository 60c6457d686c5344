"""Time a real server over HTTP: python -m benchmarks.server.serving ../shared [--seed alpino-train.export]

The scenarios are described in docs/benchmarks.md, with their figures.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from tests.support import action, sites, wait_for
from tests.support.editor import Editor
from tests.support.server import Server

from treegloss.formats import read_file, render
from treegloss.trees.tree import Tree

HOUR = 3600


def timed(times: list[float], function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    start = time.perf_counter()
    result = function(*arguments, **options)
    times.append(time.perf_counter() - start)
    return result


def report(name: str, times: Sequence[float]) -> None:
    median, high, most = 1000 * np.percentile(times, [50, 95, 100])
    print(f"{name:56} p50 {median:6.0f}  p95 {high:6.0f}  max {most:6.0f} ms  (n={len(times)})", flush=True)


@contextmanager
def stopwatch(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name:56} {time.perf_counter() - start:10.1f} s", flush=True)


def finish(manager: Editor, job: dict[str, Any]) -> None:
    def ended() -> Any:
        time.sleep(0.2)
        state = manager.client.get(job["url"])[1]
        return state["state"] in ("done", "failed") and state

    state = wait_for(ended, HOUR)
    assert state["state"] == "done", state["message"]


def upload(manager: Editor, text: str, purpose: str) -> None:
    finish(
        manager, manager.client.upload(f"{manager.base}/imports", "file", text.encode(), purpose=purpose)[1]
    )


def wait_for_model(manager: Editor, condition: Callable[[dict[str, Any]], Any]) -> None:
    while not condition(manager.get("/progress")["model"]):
        time.sleep(0.25)


def lines(trees: Sequence[Tree]) -> str:
    return "\n".join(" ".join(tree.words) for tree in trees)


def annotate(server: Server, seed: Path, gold: list[Tree]) -> None:
    project = server.make_project()
    meg, ann = (Editor(server.client(name), project) for name in ("meg", "ann"))
    with stopwatch("Upload of the seed, until the guide serves"):
        with stopwatch("Upload of the seed, until a parser serves"):
            upload(meg, seed.read_text(encoding="utf-8"), "seed")
            wait_for_model(meg, lambda model: model["trained_at"])
        wait_for_model(meg, lambda model: not model["training"])
    long = Tree.flat([word for tree in gold for word in tree.words][:150])
    upload(meg, lines([*gold[:80], long]), "sentences")
    time.sleep(3)

    accepts: list[float] = []
    drafts: list[float] = []
    item = first = ann.next()
    for tree in gold[:80]:
        events = [action(type="select", item=item["id"]) for _ in range(10)]
        timed(drafts, ann.draft, item, item["view"]["draft"], events=events)
        item = timed(accepts, ann.accept, item, tree)["item"]
        time.sleep(0.3)
    report("Store a draft and 10 events", drafts)
    report("Accept, learn, and get the next suggestion", accepts[:-1])

    slow: list[float] = []
    others: list[float] = []
    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(lambda: [(timed(slow, ann.open, item), time.sleep(0.2)) for _ in range(15)])
        while not busy.done():
            timed(others, meg.open, first)
            time.sleep(0.03)
    report("Open a sentence of 150 tokens", slow)
    report("Open another sentence meanwhile", others)


def import_under_load(server: Server, seed: Path, gold: list[Tree]) -> None:
    project = server.make_project(seed=list(islice(read_file(seed), 500)), sentences=lines(gold).splitlines())
    meg, stop = Editor(server.client("meg"), project), threading.Event()
    trees = [tree._replace(id="") for tree in read_file(seed)]
    times = 1 + 30 * 2**20 // len(render(trees, "export").text.encode())
    text = render(trees * times, "export").text
    saves: list[float] = []

    def work(number: int) -> None:
        editor = Editor(server.client(["ann", "bob", "meg", "admin", "ann"][number]), project)
        item = editor.open({"id": editor.next()["id"] + 10 * number})
        while not stop.wait(0.5):
            timed(saves, editor.draft, item, item["view"]["draft"])
            item["revision"] = {"id": timed(saves, editor.accept, item, next=False)["revision"]}

    with ThreadPoolExecutor(5) as pool:
        workers = pool.map(work, range(5))
        try:
            with stopwatch(f"Import of {len(text) / 2**20:.0f} MB ({len(trees) * times:,} trees)"):
                upload(meg, text, "seed")
            time.sleep(30)
        finally:
            stop.set()
        list(workers)
    report("Saves by five people during it and 30 s of training", saves)


def large_project(server: Server, seed: Path, gold: list[Tree]) -> None:
    project = server.make_project(order="random")
    meg = Editor(server.client("meg"), project)
    with stopwatch("Import of 100,000 sentences"):
        upload(meg, lines(list(islice(cycle(gold), 100_000))), "sentences")
    pages = ["", "/sentences", "/sentences?page=2000", "/sentences?text=de+man", "/sentences?status=flagged"]
    for path in ["/", *(f"/projects/{project}{page}" for page in pages), f"{meg.base}/progress"]:
        times: list[float] = []
        assert {timed(times, meg.client.get, path)[0] for _ in range(10)} == {200}
        report(f"GET {path}", times)
    item, times = meg.next(), []
    for _ in range(30):
        item = timed(times, meg.act, "skip", item)["item"]
    report("Skip, and get the next sentence", times)
    for _ in range(200):
        meg.call("POST", "/events", {"events": [action(type="select", item=item["id"]) for _ in range(500)]})
    for format in ("csv", "jsonl"):
        with stopwatch(f"Download of 100,000 events as {format}"):
            meg.get(f"/log?format={format}")


SCENARIOS = {"annotate": annotate, "import": import_under_load, "large": large_project}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that has data/treebanks")
    parser.add_argument("--seed", default="alpino-train500.export")
    parser.add_argument("--only", choices=SCENARIOS)
    options = parser.parse_args()
    treebanks = options.shared / "data/treebanks"
    gold = list(read_file(treebanks / "alpino-dev.export"))
    for name in [options.only] if options.only else SCENARIOS:
        with tempfile.TemporaryDirectory() as folder:
            server = Server(Path(folder))
            sites.add_users(server.site)
            server.start()
            try:
                SCENARIOS[name](server, treebanks / options.seed, gold)
            finally:
                server.stop()
                print(*server.log.read_text().splitlines()[1:], sep="\n")


if __name__ == "__main__":
    main()

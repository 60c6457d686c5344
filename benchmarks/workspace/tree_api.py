"""Time the tree workspace's calls on the server, from the request's bytes to the answer's.

    python benchmarks/workspace/tree_api.py SEED GOLD [--guide] [--index-size 100000]

Each sentence of GOLD is sent as its gold tree with a random fifth of its parts locked. Times are the CPU
time of the serving thread, in milliseconds. The precedent index is also timed alone, on repeats of SEED.
"""

import argparse
import gc
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from treegloss.formats import read_file
from treegloss.parser import warm_up
from treegloss.server.accounts import accounts
from treegloss.server.app import create_app
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.parts import parts
from treegloss.trees.scheme import precedents
from treegloss.trees.scheme.usage import Usage
from treegloss.trees.tree import Tree

TIMES: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.thread_time()
    yield
    TIMES[name].append(1000 * (time.thread_time() - start))


def time_calls(site: Site, seed: Path, gold: list[Tree], guide: bool) -> None:
    credentials = {"name": "timer", "password": "for timing only"}
    accounts.create(site.db, OPERATOR, credentials["name"], credentials["password"], admin=True)
    access = projects.create(site.db, OPERATOR, "Timing", settings={"encoder": ""})
    with seed.open("rb") as file:
        imports.load(access, site.cache, file, seed.name, "seed")
    site.jobs.drain(("quick", "slow") if guide else ("quick",))
    client = create_app(site).test_client()

    def post(url: str, body: Any) -> Any:
        answer = client.post(url, json=body, headers={"X-CSRFToken": token})
        assert answer.status_code == 200, answer.text
        return answer

    token = client.get("/api/session").get_json()["csrf"]
    token = post("/api/session", credentials).json["csrf"]
    rng = random.Random(1)
    for number, tree in enumerate([gold[0], *gold]):
        refs = list(parts(tree))
        draft = Draft(tree).locked(rng.sample(refs, len(refs) // 5)).to_json()
        calls = {
            "analyse, re-predicting": ("analyse", {"draft": draft}),
            "analyse, fully locked": (
                "analyse",
                {"draft": Draft(tree).locked().to_json(), "repredict": False},
            ),
            "nbest, 50 trees": ("nbest", {"draft": draft}),
            "pick": ("pick", {"draft": draft, "tree": tree.to_json()}),
            "fragments": ("fragments", {"draft": draft}),
            "precedents": ("precedents", {"draft": draft, "ref": rng.choice(refs)}),
            "forest": ("forest", {"draft": draft}),
        }
        for name, (call, body) in calls.items():
            with timed(name):
                post(f"/api/projects/{access.project.id}/items/1/tree/{call}", body)
        if number == 0:  # This round loaded the model.
            TIMES.clear()


def time_index(seed: list[Tree], gold: list[Tree], size: int) -> None:
    with timed(f"index of {size:,} trees: build"):
        usage = Usage.from_trees(dict(zip(range(size), cycle(seed))))
    for key, tree in enumerate(gold, size):
        for seen in precedents.observations(tree):
            row = precedents.Wording(tree).row(seen.tokens) if seen.subject.kind == "phrase" else []
            with timed(f"index of {size:,} trees: look up"):
                usage.precedents.find(seen.subject, 3, row)
        with timed(f"index of {size:,} trees: add a tree"):
            usage.learn(key, tree)
            usage.precedents.prepare()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("seed", type=Path)
    options.add_argument("gold", type=Path)
    options.add_argument("--sentences", type=int, default=100)
    options.add_argument("--guide", action="store_true", help="train the built-in guide first")
    options.add_argument("--index-size", type=int, default=0)
    chosen = options.parse_args()
    gold = list(read_file(chosen.gold))[: chosen.sentences]
    warm_up()
    # As in a web worker.
    threadpool_limits(1)
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        time_calls(Site.open(Path(folder)), chosen.seed, gold, chosen.guide)
    if chosen.index_size:
        time_index(list(read_file(chosen.seed)), gold, chosen.index_size)
    print("| call | p50 | p95 | max |\n|---|---|---|---|")
    for name, times in TIMES.items():
        print(f"| {name} |", " | ".join(f"{ms:.1f}" for ms in np.percentile(times, [50, 95, 100])), "|")


if __name__ == "__main__":
    main()

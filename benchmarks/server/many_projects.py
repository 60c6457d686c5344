"""Memory and jobs with many projects: python -m benchmarks.server.many_projects ../shared

The method and the figures are in docs/benchmarks.md. It fails if a target is missed.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.server.load import megabytes
from benchmarks.server.serving import finish, report, timed
from sqlalchemy import select
from tests.support import sites, wait_for
from tests.support.editor import Editor
from tests.support.server import Server

from treegloss.formats import read_file
from treegloss.server.learning import snapshots, updates
from treegloss.server.learning.tables import Snapshot, model_of
from treegloss.server.platform import OPERATOR, now, permissions
from treegloss.server.platform.tables import Job
from treegloss.server.site import Site

MOST_MB, MOST_SECONDS = 1500, 5


def share_model(site: Site, source: int, project_id: int) -> None:
    """Give a project its own copy of a trained model, since a hundred trainings would take an hour."""
    with site.db.read() as session:
        row = model_of(session, project_id)
    snapshot = Snapshot(model_id=row.id, version=row.version, generation=row.generation, encoder="")
    snapshot.trained_at = now()
    with site.models.use(source) as live:
        snapshots.save(site.db, site.cache, live.model, snapshot, lambda row, old: True)


def use_in_turn(server: Server, projects: list[int], rounds: int) -> int:
    """Open and accept a sentence in each, and return the peak of memory."""
    client, peak, times = server.client("ann"), 0, list[float]()
    for _ in range(rounds):
        for project in projects:
            editor = Editor(client, project)
            editor.accept(timed(times, editor.next))
            peak = max(peak, megabytes([server.process.pid]))
        print(f"{len(projects)} projects: {megabytes([server.process.pid]):,} MB, peak {peak:,}", flush=True)
    report("Open a sentence, loading the model", times)
    return peak


def start_beside_others(server: Server, busy: list[int], project: int) -> float:
    """The longest that a small export takes from being asked for to its end, while others are trained."""
    site, meg, times = Site(server.folder), Editor(server.client("meg"), project), list[float]()
    for other in busy:
        updates.train_again(permissions.enter(site.db, OPERATOR, other))
    training = select(Job.id).filter_by(state="running").where(Job.project_id.in_(busy))
    wait_for(lambda: site.db.scalar(training))
    while site.db.scalar(training) and len(times) < 10:
        Editor(meg.client, busy[0]).call("POST", "/archives")
        timed(times, lambda: finish(meg, meg.call("POST", "/exports", {"format": "jsonl"})))
        time.sleep(1)
    report("A small export, while other projects train and export", times)
    return max(times)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("shared", type=Path)
    options.add_argument("--projects", type=int, default=100)
    options.add_argument("--rounds", type=int, default=2)
    chosen = options.parse_args()
    trees = list(read_file(chosen.shared / "data/treebanks/alpino-train.export"))
    seed, texts = trees[:500], [" ".join(tree.words) for tree in trees[500:510]]
    with ExitStack() as stack:
        server = Server(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        sites.add_users(server.site)
        projects = [server.make_project(seed=seed, sentences=texts, guide=True)]
        for _ in range(chosen.projects - 1):
            projects.append(server.make_project(seed=seed, sentences=texts))
            share_model(server.site, projects[0], projects[-1])
        stack.callback(server.start().stop)
        peak = use_in_turn(server, projects, chosen.rounds)
        seconds = start_beside_others(server, projects[:3], projects[-1])
    if peak > MOST_MB or seconds > MOST_SECONDS:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()

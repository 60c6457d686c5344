"""The time to hand out the next sentence from a large pool, under each strategy.

    python benchmarks/server/selection.py [--size 100000] [--scored 3000]

A glosser scores the first SCORED sentences in the random order, and the picks are timed. Those scores are
then copied to all the others, and the picks are timed again.
"""

import argparse
import gc
import io
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from sqlalchemy import bindparam, delete, func, insert, select, update

from treegloss import demo
from treegloss.evaluation.measures.figures import times
from treegloss.evaluation.selection.costs import CostModel
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.formats import GLOSSES, read_file
from treegloss.server.accounts import accounts
from treegloss.server.assignment import queue, scoring
from treegloss.server.assignment.tables import Pieces, StoredCosts
from treegloss.server.corpus.tables import Item, Lease
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR, Access
from treegloss.server.platform.tables import Job
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports

PICKS = 40
SCORES = ("units", "bits", "uncertainty", "novelty", "payoff")


def fill(site: Site, size: int, scored: int) -> Access:
    user = accounts.create(site.db, OPERATOR, "annotator-1", None, admin=True)
    access = projects.create(site.db, user, "Benchmark", settings={"order": "sequential"}, task="glosses")
    random, words = Random(0), [word for s in read_file(demo.GLOSSED, kind=GLOSSES) for word in s.forms]
    text = "\n".join(" ".join(random.choices(words, k=random.randint(3, 20))) for _ in range(size))
    imports.load(access, site.cache, io.BytesIO(demo.GLOSSED.read_bytes()), "seed.txt", "seed")
    imports.load(access, site.cache, io.BytesIO(text.encode()), "pool.txt", "sentences")
    site.jobs.drain()
    access = ordered(access, "novelty")
    while True:
        scoring.refresh(access, site.models)
        with site.db.write() as session:
            session.execute(delete(Job).filter_by(state="queued"))
            if session.scalar(select(func.count(Item.units))) >= min(scored, size):
                return access


def copy_scores(site: Site) -> None:
    with site.db.write() as session:
        columns = (getattr(Item, name) for name in SCORES)
        scored = session.execute(select(Pieces.data, *columns).join(Item, Item.id == Pieces.item_id)).all()
        ids = session.scalars(select(Item.id).where(Item.status == "open", Item.units.is_(None))).all()
        if rows := list(zip(ids, Random(0).choices(scored, k=len(ids)), strict=True)):
            scores = [dict(zip(("item", *SCORES), (id, *row[1:]), strict=True)) for id, row in rows]
            session.connection().execute(update(Item).where(Item.id == bindparam("item")), scores)
            session.execute(insert(Pieces), [{"item_id": id, "data": row.data} for id, row in rows])


def ordered(access: Access, order: str) -> Access:
    projects.configure(access, {"order": order})
    return permissions.enter(access.db, access.actor, access.project.id)


def picks(access: Access) -> dict[str, dict[str, float]]:
    """Choosing, leasing, logging and committing, for somebody who has fallen behind."""
    wall, cpu = [], []
    for _ in range(PICKS):
        with access.db.write() as session:
            session.execute(delete(Lease))
            session.merge(
                StoredCosts(project_id=access.project.id, user_id=access.user_id, costs=CostModel(), lag=0.5)
            )
        start = perf_counter(), process_time()
        with access.db.write() as session:
            item = queue.hand_out(session, access)
        wall.append(1000 * (perf_counter() - start[0]))
        cpu.append(1000 * (process_time() - start[1]))
        with access.db.write() as session:
            session.get_one(Item, item.id).status = "skipped"
    return {"ms": times(wall), "cpu_ms": times(cpu)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--scored", type=int, default=3000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        access = fill(site := Site.open(Path(folder)), options.size, options.scored)
        gc.freeze()  # as the server does
        for scored in ("partly", "all"):
            for order in STRATEGIES:
                print(
                    json.dumps({"scored": scored, "order": order} | picks(ordered(access, order))), flush=True
                )
            copy_scores(site)
        start = process_time()
        scoring.refresh(ordered(access, "novelty"), site.models)
        print(json.dumps({"scoring_turn_cpu_s": round(process_time() - start, 2)}))


if __name__ == "__main__":
    main()

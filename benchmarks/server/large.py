"""Time every page, and the log's download, on a large site:

python -m benchmarks.server.large ../shared FOLDER

The site is built in FOLDER unless it exists: 100,000 sentences, 50 accounts and 5 million events, on SQLite.
Requests go through Flask's test client, so that no background job competes with them.
"""

import argparse
import gc
import resource
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.server import large_site
from benchmarks.server.serving import report, stopwatch, timed
from flask import Flask, url_for
from flask.testing import FlaskClient
from sqlalchemy import func, select
from tests.support import PASSWORD

from treegloss.formats import read_file
from treegloss.server.activity import dashboard, dashboard_plots, summaries
from treegloss.server.activity.tables import Summary
from treegloss.server.app import create_app
from treegloss.server.corpus.search import finding
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Event, User
from treegloss.server.site import Site

SEARCH_SECONDS = 1
PAGE_SECONDS, EXPORT_SECONDS, EXPORT_EVENTS, EXPORT_MB = 0.3, 20, 1_000_000, 200
PROJECT = 1
PATTERNS = (
    "__",
    "np{discontinuous}",
    "smain < (np:su $.. (pp << {lemma=/^[a-m]/}))",
    "np << (rel << (pp .. (inf !<< np))) >> (conj < (cp < ssub))",
)
DOWNLOADS = ("activity_api.download_log", "activity_api.download_own_log", "static", "openapi.spec")


def signed_in(app: Flask, name: str) -> FlaskClient:
    client = app.test_client()
    token = {"X-CSRFToken": client.get("/api/session").get_json()["csrf"]}
    assert (
        client.post("/api/session", json={"name": name, "password": PASSWORD}, headers=token).status_code
        == 200
    )
    return client


def addresses(app: Flask, site: Site) -> tuple[list[str], list[str]]:
    """Every GET route, some also with filters, and the routes that need something that the site lacks."""
    with site.db.read() as session:
        user = session.scalars(select(User.id).filter_by(name="annotator-1")).one()
        own = select(Item).join(Summary, Summary.item_id == Item.id).where(Summary.user_id == user)
        item = session.scalars(own.where(Item.status == "review").limit(1)).one()
    known = {"project_id": PROJECT, "item_id": item.id, "document_id": item.document_id, "user_id": user}
    whose: list[dict[str, Any]] = [{}, {"user": user}]
    variants: dict[str, list[dict[str, Any]]] = {
        "activity_api.dashboard_table": [{"name": name} for name in dashboard.DATA],
        "activity_api.dashboard_plot": [{"name": name} for name in dashboard_plots.PLOTS]
        + [{"name": "pace", "by": "day"}],
        "activity.show_dashboard": whose,
        "corpus.search": [
            *({}, {"q": "de man"}, {"q": "*heid"}, {"q": "zijn", "field": "lemmas", "annotator": user}),
            *({"q": pattern, "field": "pattern"} for pattern in PATTERNS),
        ],
        "activity.show_log": [
            *whose,
            {"document": item.document_id},
            {"until": "2001-01-01"},
            {"page": 1000},
        ],
        "corpus.list_sentences": [
            *({}, {"page": 1000}, {"text": "de man"}, {"annotator": user}),
            *({"status": status} for status in ("flagged", "review", "accepted")),
        ],
    }
    found, lacking = [], []
    with app.test_request_context():
        for rule in app.url_map.iter_rules():
            if "GET" in (rule.methods or ()) and rule.endpoint not in DOWNLOADS:
                for more in variants.get(rule.endpoint, [{}]):
                    if rule.arguments <= {*known, *more}:
                        given = {name: known[name] for name in rule.arguments & known.keys()}
                        found.append(url_for(rule.endpoint, **given, **more))
                    else:
                        lacking.append(rule.rule)
    return found, lacking


def pages(app: Flask, site: Site, pattern: str) -> bool:
    paths, lacking = addresses(app, site)
    slow = []
    for name in ("manager", "annotator-1"):
        client = signed_in(app, name)
        for path in (path for path in paths if pattern in path):
            # The first request may import a library or load the model.
            if (status := client.get(path, buffered=True).status_code) == 200:
                times: list[float] = []
                while len(times) < 20 and sum(times) < 10:
                    timed(times, client.get, path, buffered=True)
                report(f"{name} {path}", times)
                slow += [f"{name} {path}"] * bool(
                    np.percentile(times, 95) > (SEARCH_SECONDS if "q=" in path else PAGE_SECONDS)
                )
            elif status >= 500:
                slow.append(f"{name} {path} ({status})")
    print("Not timed, for want of a job, study or token:", *lacking, sep="\n  ")
    print(f"Over {1000 * PAGE_SECONDS:.0f} ms, or failing: {len(slow)}", *slow, sep="\n  ")
    return not slow


def downloads(app: Flask, site: Site) -> bool:
    with site.db.read() as session:
        times = select(Event.server_time).order_by(Event.id.desc())
        since = (
            session.scalar(times.offset(EXPORT_EVENTS).limit(1))
            or session.scalars(select(func.min(Event.server_time))).one()
        ) - timedelta(1)
    client, is_met = signed_in(app, "researcher"), True
    for query in (
        f"format=csv&since={since.date()}",
        f"format=jsonl&since={since.date()}",
        "format=csv&table=summaries",
    ):
        peak, seconds = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, list[float]()
        parts = client.get(f"/api/projects/{PROJECT}/log?{query}").iter_encoded()
        rows = timed(seconds, sum, (part.count(b"\n") for part in parts))
        grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak) / 1024
        print(f"{query:40} {rows:10,} rows {seconds[0]:6.1f} s, peak memory +{grown:.0f} MB", flush=True)
        is_met &= seconds[0] <= EXPORT_SECONDS and grown < EXPORT_MB
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, default=100_000)
    parser.add_argument("--only", choices=("build", "pages", "downloads", "summaries"))
    parser.add_argument("--pages", default="", help="time only the addresses that contain this")
    options = parser.parse_args()
    built = options.folder / "built"
    if options.folder.exists() and not built.exists():
        sys.exit(
            f"{options.folder} is not a finished site of this benchmark. Remove it, or name another folder."
        )
    site = Site.open(options.folder)
    if not built.exists():
        with stopwatch("Building the site"):
            trees = read_file(options.shared / "data/treebanks/alpino-train.export")
            large_site.build(site, list(trees), options.sentences)
        built.touch()
    with stopwatch("Bringing the search index up to date"):
        finding.prepare(permissions.enter(site.db, OPERATOR, PROJECT))
        site.jobs.drain(("quick",))
    with site.db.read() as session:
        print(
            ", ".join(
                f"{session.scalar(select(func.count()).select_from(table)):,} {table.__tablename__}"
                for table in (Item, User, Event)
            )
        )
    app, is_met = create_app(site), True
    gc.freeze()
    if options.only in (None, "downloads"):
        is_met &= downloads(app, site)
    if options.only in (None, "pages"):
        is_met &= pages(app, site, options.pages)
    if options.only == "summaries":
        with stopwatch("Making all summaries anew"):
            summaries.rebuild(permissions.enter(site.db, OPERATOR, PROJECT))
    sys.exit(not is_met)


if __name__ == "__main__":
    main()

"""Time a manager's work on a large project: python -m benchmarks.server.managing

100,000 sentences in 1,000 documents, an inbox of 5,000 entries, and guidelines of 200,000 characters. The
requests go through Flask's test client, and the jobs run in this process.
"""

import io
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.server.large import signed_in
from sqlalchemy import select, update
from tests.support import sites

from treegloss.server.accounts import accounts
from treegloss.server.app import create_app
from treegloss.server.corpus import documents
from treegloss.server.corpus.tables import Item
from treegloss.server.discussion import comments
from treegloss.server.platform import permissions
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Project
from treegloss.server.projects import deletion, guidelines
from treegloss.server.site import Site
from treegloss.server.transfer import imports

DOCUMENTS, SENTENCES, NOTICES, SECTIONS = 1000, 100, 5000, 1000
SECTION = (
    "## Rule {}\n\nA *determiner* is a sister of its `noun`, and [this](#rule-1) says why. " + "More. " * 20
)


def measure(title: str, action: Callable[[], object], repeats: int = 1) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    for _ in range(repeats):
        action()
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(
        f"{title:56} {1000 * wall / repeats:8,.0f} ms, processor {1000 * processor / repeats:8,.0f} ms",
        flush=True,
    )


def build(site: Site) -> int:
    sites.add_users(site)
    project = sites.make_project(site, name="Large", order="sequential")
    operator = permissions.enter(site.db, OPERATOR, project)
    for document in range(DOCUMENTS):
        text = "\n".join(f"Sentence {n} of text {document} has ten words in all" for n in range(SENTENCES))
        imports.load(
            operator, site.cache, io.BytesIO(text.encode()), f"text {document}", "sentences", "sentences"
        )
    ann = permissions.enter(site.db, accounts.named(site.db, "ann"), project)
    with site.db.write() as session:
        for item in session.scalars(select(Item).limit(NOTICES)).all():
            comments.post(session, ann, item, "doubt", "Is this right?")
    return project


def main() -> None:
    with TemporaryDirectory() as folder:
        site = Site.open(Path(folder))
        project = build(site)
        client, manager = signed_in(create_app(site), "meg"), permissions.enter(site.db, OPERATOR, project)

        def get(path: str) -> None:
            assert client.get(path).status_code == 200, path

        def move(which: int, place: int) -> None:
            documents.move(manager, list(documents.listed(manager))[which], place)
            site.jobs.drain(("quick",))

        site.jobs.drain(("quick",))
        text = "\n\n".join(SECTION.format(number) for number in range(SECTIONS))
        measure(f"Save guidelines of {len(text):,} characters", lambda: guidelines.save(manager, 0, text))
        pages = ("", "/documents", "/documents/500/edit", "/members", "/guidelines", "/sentences/1/history")
        for path in ("/", "/inbox", "/api/inbox/unread", *(f"/projects/{project}{page}" for page in pages)):
            get(path)
            measure(f"GET {path}", lambda path=path: get(path), 10)
        measure("Move the last document to the front", lambda: move(-1, 1))
        measure("Move the first document to the end: all others move", lambda: move(0, DOCUMENTS))
        measure("Delete the project", lambda: deletion.delete_project(manager, "Large"))
        with site.db.write() as session:
            session.execute(update(Project).values(deleted_at=now() - timedelta(days=deletion.DAYS)))
        measure("Purge it", lambda: deletion.purge(site.db, site.cache))
        site.close()


if __name__ == "__main__":
    main()

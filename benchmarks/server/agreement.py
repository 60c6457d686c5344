"""Agreement and adjudication:

python -m benchmarks.server.agreement ../shared [--only adjudicate|trees|glosses]

docs/agreement.md describes each part, with its figures.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.server.serving import report, stopwatch, timed
from sqlalchemy import select
from tests.support import action, sites, wait_for
from tests.support.editor import Editor
from tests.support.reviews import add_versions
from tests.support.server import Server
from tests.support.variants import varied_tree

from treegloss.formats import read_file
from treegloss.glosses.sentence import Sentence
from treegloss.server.accounts import accounts
from treegloss.server.adjudication import comparisons
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.site import Site
from treegloss.trees.comparison import differences
from treegloss.trees.comparison.merging import TreeMerger
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.tree import Tree

FILES = ("annotator-1", "annotator-2", "adjudicated")


@contextmanager
def serving() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        sites.add_users(server.site)
        yield server.start()
        server.stop()


def adjudicate(shared: Path) -> None:
    """Take the side that the published result has or, where it has neither, the first."""
    first, second, results = (list(read_file(shared / f"data/agreement/{name}.cgel")) for name in FILES)
    times: dict[str, list[float]] = {
        "Take a side, and complete": [],
        "Compare": [],
        "Accept, and open the next": [],
    }
    counts: Counter[str] = Counter()
    with serving() as server:
        seed = list(read_file(shared / "data/treebanks/cgel-train.cgel"))
        project = server.make_project(seed=seed, trees=[Tree.flat(tree.words) for tree in first])
        ids = add_versions(server.site, project, ann=first, bob=second)
        server.site.jobs.drain(("quick",))
        editor = Editor(server.client("meg"), project)
        counts["identical"] = editor.call("POST", "/review/identical", {})["accepted"]
        item = editor.call("POST", "/review/next", {})["item"]
        while item:
            n, path, draft = ids.index(item["id"]), f"/items/{item['id']}/versions", item["view"]["draft"]
            wanted = TreeMerger([first[n], second[n]]).standings(Draft(results[n]).to_json())
            for number, (follows, _) in enumerate(wanted):
                body = {"draft": draft, "disputes": [number], "version": min(follows, default=0)}
                draft = timed(times["Take a side, and complete"], editor.call, "POST", f"{path}/take", body)[
                    "view"
                ]["draft"]
                timed(times["Compare"], editor.call, "POST", f"{path}/compare", {"draft": draft})
                counts.update({"disputes": 1, "settled as in one version": bool(follows)})
            reached = differences.compare(Tree.from_json(draft["tree"]), results[n]).counts["identical.hit"]
            counts.update({"sentences": 1, "equal to the published result": reached})
            body = action(base=None, analysis=draft["tree"], next="review")
            item = timed(
                times["Accept, and open the next"], editor.call, "POST", f"/items/{item['id']}/accept", body
            )["item"]
    print(dict(counts))
    for name, values in times.items():
        report(name, values)


def _misglossed(rng: random.Random, sentence: Sentence, glosses: Sequence[str]) -> Sentence:
    def gloss(given: str) -> str:
        return rng.choice(glosses) if rng.random() < 0.05 else given

    return sentence._replace(
        words=tuple(
            word._replace(morphemes=tuple(m._replace(gloss=gloss(m.gloss)) for m in word.morphemes))
            for word in sentence.words
        )
    )


def _finish_twice(site: Site, project: int, pairs: Sequence[tuple[Any, Any]], people: Sequence[int]) -> None:
    """Write the rows that blind work leaves, in bulk, and compare the versions as an accept does."""
    rng, shared_columns = (
        random.Random(0),
        ("position", "name", "words", "digest", "caption", "search_text", "shuffle"),
    )
    with site.db.write() as session:
        ids = session.scalars(select(Item.id).filter_by(project_id=project).order_by(Item.id)).all()
        session.add(shelf := Document(project_id=project, name="", purpose=copies.SHELF, checksum=""))
    for start in range(0, len(ids), 500):
        with site.db.write() as session:
            sentences = session.scalars(
                select(Item).where(Item.id.in_(ids[start : start + 500])).order_by(Item.id)
            ).all()
            made = []
            for sentence, pair in zip(sentences, pairs[start : start + 500], strict=True):
                sentence.status, sentence.wanted = "review", 2
                for owner, version in zip(rng.sample(people, 2), pair, strict=True):
                    copy = Item(
                        project_id=project, document_id=shelf.id, original_id=sentence.id, owner_id=owner
                    )
                    copy.kind, copy.status, copy.source, copy.is_analysed = "blind", "accepted", {}, False
                    for column in shared_columns:
                        setattr(copy, column, getattr(sentence, column))
                    made.append((copy, Revision(user_id=owner, kind="accept", analysis=version.to_json())))
            session.add_all(copy for copy, _ in made)
            session.flush()
            for copy, revision in made:
                revision.item_id = copy.id
                session.add(revision)
            session.flush()
            for copy, revision in made:
                copy.revision_id = revision.id
            for sentence in sentences:
                comparisons.refresh(session, sentence)


def large(shared: Path, kind: str, count: int, people: int) -> None:
    """Two of the people annotate each sentence: one as it is given, and one with random changes."""
    rng, file = (
        random.Random(0),
        {"trees": "treebanks/alpino-train.export", "glosses": "glosses/usp-train.txt"}[kind],
    )
    given = list(islice(cycle(list(read_file(shared / "data" / file, None, kind))), count))
    with serving() as server:
        users = [
            accounts.create(server.site.db, OPERATOR, f"annotator-{n + 1}", None).id for n in range(people)
        ]
        if kind == "trees":
            project = server.make_project(sentences=[" ".join(tree.words) for tree in given])
            pairs = [(tree, varied_tree(rng, tree, rng.randint(0, 4), rich=False)) for tree in given]
        else:
            project = server.make_glossing(sentences=[sentence.unglossed() for sentence in given])
            glosses = [morpheme.gloss for sentence in given for morpheme in sentence.morphemes()]
            pairs = [(sentence, _misglossed(rng, sentence, glosses)) for sentence in given]
        with stopwatch(f"{kind}: store and compare {count:,} pairs of versions"):
            _finish_twice(server.site, project, pairs, users)
        tier = "category" if kind == "trees" else "gloss"
        _time_pages(Editor(server.client("meg"), project), f"/projects/{project}", kind, tier)


def _time_pages(manager: Editor, root: str, kind: str, tier: str) -> None:
    confusion = next(row for row in manager.get("/agreement")["confusions"] if row["tier"] == tier)
    for path in (
        "agreement",
        f"agreement/sentences?tier={tier}&label={confusion['first']}",
        "review",
        "review?show=differing",
    ):
        times: list[float] = []
        for _ in range(20):
            assert timed(times, manager.client.get, f"{root}/{path}")[0] == 200
        report(f"{kind}: {path.split('&')[0]}", times)

    def ended(job: int) -> Any:
        time.sleep(0.2)
        return (state := manager.get(f"/review/identical/{job}"))["state"] in ("done", "failed") and state

    with stopwatch(f"{kind}: accept the identical ones"):
        job = manager.call("POST", "/review/identical", {})["id"]
        print(wait_for(lambda: ended(job), 3600)["message"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", choices=("adjudicate", "trees", "glosses"))
    parser.add_argument("--sentences", type=int, default=20_000)
    parser.add_argument("--people", type=int, default=50)
    arguments = parser.parse_args()
    if arguments.only in (None, "adjudicate"):
        adjudicate(arguments.shared)
    for kind in ("trees", "glosses"):
        if arguments.only in (None, kind):
            large(arguments.shared, kind, arguments.sentences, arguments.people)


if __name__ == "__main__":
    main()

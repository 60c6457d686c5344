"""Times a study of the paper's design, in one process, with annotators who send the references.

python -m benchmarks.server.study CORPUS [--trees] [--rounds N] [--test-share PERCENT] [--report FILE.zip]

Their times are drawn at random, and suggestions save them a fifth.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import select

from treegloss.evaluation.reports import corpora
from treegloss.server.accounts import accounts
from treegloss.server.corpus.tables import Document
from treegloss.server.experiments.studies import management, overview, participation
from treegloss.server.experiments.studies.plans import StudyPlan
from treegloss.server.experiments.studies.report import reporting
from treegloss.server.experiments.tables import StudyItem, StudySentence
from treegloss.server.learning.interface import learning_task
from treegloss.server.platform import permissions
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.permissions import OPERATOR, Access
from treegloss.server.projects import assistance, members, projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.server.workspace import annotation

PEOPLE = {"annotator-1": 3, "annotator-2": 8}
"""Their seconds a morpheme or token."""
chance = Random(0)
seconds: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds[name].append(time.process_time() - start)


def annotate_batch(site: Site, access: Access, study_id: int) -> None:
    arm = permissions.enter(site.db, access.actor, participation.begin(access, study_id))
    item_id = annotation.lease_next(arm)
    while item_id:
        with site.db.read() as session:
            number = session.get_one(StudyItem, item_id).sentence
            reference = session.get_one(StudySentence, (study_id, "pool", number)).analysis
        with timed("Open and accept a sentence"):
            annotation.open_item(arm, site.models, item_id)
            opened = {"id": f"open-{item_id}", "type": "open", "time": 1000, "item": item_id}
            pace = PEOPLE[access.actor.name] * (0.8 if assistance.allowed(arm.project).suggestions else 1)
            size = corpora.size(learning_task(arm.project.task).value(reference))
            stamp = Stamp(
                f"accept-{item_id}", 1000 + round(1000 * pace * size * chance.lognormvariate(0, 0.5))
            )
            _, item_id = annotation.accept(
                arm,
                site.models,
                item_id,
                annotation.Accept(**stamp._asdict(), base=None, analysis=reference, events=[opened]),
            )
    with timed(f"Retrain and choose: {arm.project.settings['selected_by']}"):
        site.jobs.drain(("quick",))
    with timed("Evaluate"):
        site.jobs.drain(("slow",))


def run(site: Site, corpus: Path, task: str, rounds: int, test_share: float) -> bytes:
    learning_task(task).warm_up()
    access = projects.create(
        site.db, OPERATOR, "Study", task=task, settings={"encoder": ""} if task == "trees" else {}
    )
    users = [accounts.create(site.db, OPERATOR, name, "a password") for name in PEOPLE]
    for user in users:
        members.set_role(access, user.id, "annotator")
    with corpus.open("rb") as file:
        imports.load(access, site.cache, file, corpus.name, "reference")
    with site.db.read() as session:
        pool = list(session.scalars(select(Document.id)))
    plan = StudyPlan.model_validate(
        {"name": "Study", "consent": "Timed.", "participants": list(PEOPLE), "pool": pool, "preset": "paper"}
        | {"rounds": rounds, "test_share": test_share}
    )
    with timed("Start"):
        study_id = management.save(access, plan)
        management.change(access, study_id, "start")
        site.jobs.drain()
    for user in users:
        own = permissions.enter(site.db, user, access.project.id)
        participation.consent(own, study_id)
        site.jobs.drain()
        for _ in range(plan.batches):
            annotate_batch(site, own, study_id)
    with timed("The study's page"):
        print(overview.details(access, study_id).sizes)
    for name in ("Build the report", "Read the kept report"):
        with timed(name):
            reporting.bring_up_to_date(access, study_id)
    return reporting.zipped(access, study_id, "active")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--trees", action="store_true")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--test-share", type=float, default=20)
    parser.add_argument("--report", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        task = "trees" if given.trees else "glosses"
        report = run(Site.open(Path(folder)), given.corpus, task, given.rounds, given.test_share)
    if given.report:
        given.report.write_bytes(report)
    print(f"{'CPU seconds':36} median    most")
    for name, times in seconds.items():
        print(f"{name:36} {median(times):6.2f}  {max(times):6.2f}")


if __name__ == "__main__":
    main()

"""Comparisons that an earlier release has stored are counted again."""

import io
from contextlib import closing

import pytest
from sqlalchemy import select
from tests.server.platform.test_database import DATABASE_FILE, RELEASES, unpacked
from tests.server.transfer.test_archive import packed
from tests.support.editor import phrase
from tests.support.reviews import add_versions

from treegloss.server.adjudication import agreement
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.platform.tables import Job
from treegloss.server.projects import projects
from treegloss.server.site import Site
from treegloss.server.transfer.archive import unpacking
from treegloss.trees.comparison import differences

pytestmark = pytest.mark.both_databases


def test_functions_are_counted_again_in_an_imported_archive(site, access, make_project, monkeypatch):
    def with_function(name):
        tree = phrase(["a", "b", "c"], "S")
        return [tree._replace(nodes=(tree.nodes[0]._replace(function=name),))]

    def functions(access):
        return agreement.report(access, agreement.PairFilter())["overall"]["functions"]

    project, tally = make_project(sentences=["a b c"]), differences.tally_labels
    with monkeypatch.context() as patch:  # As release 0.2 counted.
        patch.setattr(differences, "tally_labels", lambda *given: any(given[2:]) and tally(*given))
        add_versions(site, project, ann=with_function("X"), bob=with_function("Y"))
    old = access("meg", project)
    unpacking.load(
        site.db, site.cache, io.BytesIO(packed(old).getvalue()), "old.zip", unpacking.Choices(name="Copy")
    )
    site.jobs.drain(("slow",))
    assert (functions(old), functions(projects.named(site.db, "Copy"))) == (0, 75)


def test_an_upgrade_asks_for_the_same(tmp_path):
    (release,) = (path for path in RELEASES if path.name.startswith("0002"))
    with closing(Site.open(unpacked(release, tmp_path / "old" / DATABASE_FILE).parent)) as site:
        with site.db.read() as session:
            job, _ = session.scalars(select(Job).filter_by(kind="compare").order_by(Job.project_id))
        access = permissions.enter(site.db, OPERATOR, job.project_id)
        before = agreement.report(access, agreement.PairFilter())["overall"]
        site.jobs.run(job.id)
        after = agreement.report(access, agreement.PairFilter())["overall"]
        with site.db.read() as session:
            assert session.get(Job, job.id) is None
    assert (after["sentences"], after["f1"]) == (before["sentences"], before["f1"])

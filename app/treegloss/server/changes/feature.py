"""The routes, jobs and chores of changes, and how they reach the editors that are open."""

from treegloss.server.activity import erasure, mentions
from treegloss.server.changes import carrying, previews
from treegloss.server.changes.interface import BEGINNINGS, CLASSES, Link
from treegloss.server.changes.tables import FormerDraft
from treegloss.server.corpus import drafts
from treegloss.server.learning import consistency, follow_up
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access
from treegloss.server.platform.features import KINDS, Kind, Page, register
from treegloss.server.platform.tables import Job

register(
    __name__,
    jobs={previews.KIND: Kind("previews:run", routine=True, turn="preview")},
    chores=["previews:remove_old"],
    menu=[Page("Sentences", 2, "Changes", "changes.index")],
)
drafts.latest_change.override(carrying.latest)
drafts.carried.override(carrying.carry)
drafts.altered.subscribe(carrying.remember)
mentions.ANALYSES += [FormerDraft.before, FormerDraft.after]
erasure.ending.subscribe(previews.remove_all)


@follow_up.done.subscribe
def _renew_report(access: Access, models: Models) -> None:
    """The consistency report leaves out what has changed, which after a change to many may be all."""
    with access.read() as session:
        latest = session.get(Job, carrying.latest(session, access.project.id))
    if latest:
        consistency.renew(access, latest.updated_at)


def add_kind(name: str, location: str, beginning: Link | None = None, task: str | None = None) -> None:
    """Add a kind of change, whose ``module:Class`` is imported when it is needed."""
    CLASSES[name] = location
    if beginning:
        BEGINNINGS.append((task, beginning))
    KINDS[name] = Kind(f"{__package__}.applying:run")

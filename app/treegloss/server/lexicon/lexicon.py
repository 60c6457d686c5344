"""The inconsistencies that the live model finds among the morphemes, and what it has yet to be told."""

from collections.abc import Collection

from sqlalchemy import func

from treegloss.errors import UserError
from treegloss.glosses.scheme.consistency import Suspicion
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import CONFIDENTIAL, Item
from treegloss.server.learning import updates
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Permission, events, resources

PAGE = 50
DISMISSED = "dismissed"


def is_behind(access: Access) -> bool:
    """Whether the model has yet to take in a large change."""
    with access.read() as session:
        project_id = access.project.id
        return updates.generation_due(session, project_id) > updates.generation_in_use(session, project_id)


def blind_work(access: Access) -> int:
    """How many sentences somebody has finished that others are still to annotate blind."""
    query = queries.annotated(access.project.id).where(queries.copies_of(access.project.id, *CONFIDENTIAL))
    counting = query.with_only_columns(func.count(Item.original_id.distinct())).order_by(None)
    return access.db.scalar(counting) or 0


def suspicions(access: Access, models: Models) -> tuple[list[Suspicion], list[Suspicion]]:
    """The inconsistencies that stand, and those that somebody has found to be right as they are."""
    with models.use(access.project.id) as live:
        found = live.model.suspicions
    with access.read() as session:
        dismissed = set(resources.get(session, access.project.id, DISMISSED) or ())
    return [one for one in found if one.key not in dismissed], [one for one in found if one.key in dismissed]


def dismiss(access: Access, models: Models, chosen: Collection[str], is_right: bool) -> None:
    access.require(Permission.ANNOTATE)
    chosen = {one.key for some in suspicions(access, models) for one in some}.intersection(chosen)
    if not chosen:
        raise UserError("Tick at least one row.")
    with access.write() as session:
        keys = set(resources.get(session, access.project.id, DISMISSED) or ())
        resources.put(
            session, access.project.id, DISMISSED, sorted(keys | chosen if is_right else keys - chosen)
        )
        events.record(
            session,
            access,
            "lexicon",
            data={"action": "dismiss" if is_right else "restore", "keys": sorted(chosen)},
        )

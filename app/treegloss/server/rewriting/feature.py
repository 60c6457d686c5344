"""The routes of rewrite rules, and their kind of change."""

from sqlalchemy.orm import Session

from treegloss.server.activity import erasure
from treegloss.server.changes import patterns
from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.platform import Cache, Database
from treegloss.server.platform.features import register
from treegloss.server.platform.tables import User

register(__name__)
add_kind("rewrite", f"{__package__}.rewrites:Rewrite", Link("Rewrite by a rule", "rewriting.index"), "trees")


@patterns.asked_for.subscribe
def _kept_patterns(session: Session, project_id: int) -> list[patterns.KeptPattern]:
    from treegloss.server.rewriting import saved

    return saved.kept_patterns(session, project_id)


@erasure.starting.subscribe
def _remove_name(db: Database, cache: Cache, user: User) -> None:
    from treegloss.server.rewriting import saved

    saved.remove_name(db, user)

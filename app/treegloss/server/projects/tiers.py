"""The tiers that a project has declared, or that its files have brought."""

from collections.abc import Iterable

from sqlalchemy.orm import Session

from treegloss.server.platform.tables import Project
from treegloss.tiers.declaration import Tier


def declared(project: Project) -> list[Tier]:
    """The project's tiers, in the order in which they are shown."""
    return [Tier.from_json(tier) for tier in (project.tiers or {}).get("declared", ())]


def store(session: Session, project_id: int, tiers: Iterable[Tier]) -> None:
    session.get_one(Project, project_id).tiers = {"declared": [tier._asdict() for tier in tiers]}


def add(session: Session, project_id: int, found: Iterable[Tier]) -> None:
    """Declare those of these tiers that the project lacks."""
    old = declared(session.get_one(Project, project_id))
    tiers = {tier.key: tier for tier in old}
    for tier in found:
        known = tiers.setdefault(tier.key, tier)
        tiers[tier.key] = known._replace(is_repeated=known.is_repeated or tier.is_repeated)
    if list(tiers.values()) != old:
        store(session, project_id, tiers.values())

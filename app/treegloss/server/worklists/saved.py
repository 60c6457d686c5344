"""Saved searches, which all members of a project share."""

from datetime import datetime

from pydantic import Field
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Json, Permission, names
from treegloss.server.platform.answers import Named
from treegloss.server.platform.tables import User
from treegloss.server.worklists.stored import SEARCHES, StoredSearch, parameters


class SavedSearch(Named):
    query: Json = Field(description="The parameters for /search")
    user: str | None = Field(description="Who saved it")
    created_at: datetime
    removable: bool = Field(description="Whether I may remove it")


def save(access: Access, name: str, query: finding.Query) -> SavedSearch:
    """Keep a search under a name, unless it cannot be run."""
    access.require(Permission.ANNOTATE)
    finding.check(access, query)
    with access.write() as session:
        entry = StoredSearch(name=name, query=parameters(query), user=access.user_id)
        return _described(session, access, SEARCHES.add(session, access.project.id, entry))


def listed(access: Access) -> list[SavedSearch]:
    """The project's saved searches, by name."""
    with access.read(Permission.VIEW) as session:
        found = [_described(session, access, entry) for entry in SEARCHES.all(session, access.project.id)]
    return sorted(found, key=lambda search: names.key(search.name))


def name_of(access: Access, query: finding.Query) -> str | None:
    """The name under which this very search is saved."""
    with access.read(Permission.VIEW) as session:
        entries = SEARCHES.all(session, access.project.id)
    return next((entry.name for entry in entries if entry.query == parameters(query)), None)


def remove(access: Access, search_id: int) -> SavedSearch:
    with access.write(Permission.ANNOTATE) as session:
        search = _described(session, access, SEARCHES.get(session, access.project.id, search_id))
        if not search.removable:
            raise UserError("Only a manager, or whoever saved a search, can remove it.")
        SEARCHES.remove(session, access.project.id, search_id)
    return search


def _described(session: Session, access: Access, entry: StoredSearch) -> SavedSearch:
    author = session.get(User, entry.user) if entry.user else None
    return SavedSearch(
        **entry.model_dump(exclude={"user"}),
        user=author.name if author else None,
        removable=access.can(Permission.ANNOTATE if entry.user == access.user_id else Permission.MANAGE),
    )

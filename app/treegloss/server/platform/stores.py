"""Named entries that a project keeps among its resources, such as saved searches."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.platform import names, resources
from treegloss.server.platform.database import Database
from treegloss.server.platform.tables import Json, Resource

MAX_ENTRIES = 500


class Stored(BaseModel):
    id: int = 0
    name: str


Entry = TypeVar("Entry", bound=Stored)


class Store(Generic[Entry]):
    """The entries of one kind, which are one resource of each project. No id is given twice."""

    def __init__(self, resource: str, kind: type[Entry], noun: str) -> None:
        self.resource, self._kind, self._noun = resource, kind, noun

    def all(self, session: Session, project_id: int) -> list[Entry]:
        return [self._kind.model_validate(entry) for entry in self._data(session, project_id)["entries"]]

    def get(self, session: Session, project_id: int, entry_id: int) -> Entry:
        for entry in self.all(session, project_id):
            if entry.id == entry_id:
                return entry
        raise NotFound(f"This project has no such {self._noun}. It may have been removed.")

    def add(self, session: Session, project_id: int, entry: Entry) -> Entry:
        """Store an entry under the next id, unless it has one."""
        others, entry.name = self.all(session, project_id), names.checked(entry.name)
        if any(names.key(other.name) == names.key(entry.name) for other in others):
            raise UserError(f"There is already a {self._noun} named “{entry.name}”.")
        if len(others) >= MAX_ENTRIES:
            raise UserError(f"A project can keep {MAX_ENTRIES} of these. Remove a {self._noun} first.")
        entry.id = entry.id or self._data(session, project_id)["last"] + 1
        self.put(session, project_id, [*others, entry])
        return entry

    def put(self, session: Session, project_id: int, entries: Sequence[Entry]) -> None:
        """Keep these in place of all."""
        old = self._data(session, project_id)
        last = max([old["last"], *(entry.id for entry in entries)])
        new = {"last": last, "entries": [entry.model_dump(mode="json") for entry in entries]}
        if new != old:
            resources.put(session, project_id, self.resource, new)

    def projects(self, db: Database) -> list[int]:
        """The ids of the projects that have any."""
        return db.scalars(select(Resource.project_id).filter_by(name=self.resource))

    def remove(self, session: Session, project_id: int, entry_id: int) -> None:
        self.put(session, project_id, [one for one in self.all(session, project_id) if one.id != entry_id])

    def _data(self, session: Session, project_id: int) -> Json:
        return resources.get(session, project_id, self.resource) or {"last": 0, "entries": []}

"""The named searches that a project keeps among its resources: those that are saved, and batches of hits."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Json, names, now, resources

MAX_ENTRIES = 500


class StoredSearch(BaseModel):
    """A search under a name. An id in it is None if an archive did not have the row."""

    id: int = 0
    name: str
    query: Json
    user: int | None
    """Who saved it, or whose batch it is."""
    created_at: datetime = Field(default_factory=now)


class StoredBatch(StoredSearch):
    items: list[int | None]
    documents: list[int | None]
    """Those of the sentences. SQLite gives a deleted sentence's id to a new one, but never a document's."""


Entry = TypeVar("Entry", bound=StoredSearch)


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
        """Store an entry under the next id."""
        others, entry.name = self.all(session, project_id), names.checked(entry.name)
        if any(names.key(other.name) == names.key(entry.name) for other in others):
            raise UserError(f"There is already a {self._noun} named “{entry.name}”.")
        if len(others) >= MAX_ENTRIES:
            raise UserError(f"A project can keep {MAX_ENTRIES} of these. Remove a {self._noun} first.")
        entry.id = self._data(session, project_id)["last"] + 1
        self.put(session, project_id, [*others, entry])
        return entry

    def put(self, session: Session, project_id: int, entries: Sequence[Entry]) -> None:
        """Keep these in place of all."""
        old = self._data(session, project_id)
        last = max([old["last"], *(entry.id for entry in entries)])
        new = {"last": last, "entries": [entry.model_dump(mode="json") for entry in entries]}
        if new != old:
            resources.put(session, project_id, self.resource, new)

    def remove(self, session: Session, project_id: int, entry_id: int) -> None:
        self.put(session, project_id, [one for one in self.all(session, project_id) if one.id != entry_id])

    def _data(self, session: Session, project_id: int) -> Json:
        return resources.get(session, project_id, self.resource) or {"last": 0, "entries": []}


SEARCHES = Store("saved searches", StoredSearch, "saved search")
BATCHES = Store("batches of hits", StoredBatch, "batch of hits")


def parameters(query: finding.Query) -> Json:
    """What tells a search from others, as it stands in the search page's address."""
    fields = finding.Query.model_fields.keys() - {"page"}
    return query.model_dump(mode="json", include=fields, exclude_defaults=True)

"""The named searches that a project keeps among its resources: those that are saved, and batches of hits."""

from datetime import datetime

from pydantic import Field, field_validator
from sqlalchemy.orm import Session

from treegloss.server.changes.patterns import KeptPattern
from treegloss.server.corpus.search import finding
from treegloss.server.platform import Json, now
from treegloss.server.platform.stores import Store, Stored

NO_ROW = 2**31 - 1


class StoredSearch(Stored):
    """A search under a name. An id in it is None if an archive did not have the row."""

    query: Json
    user: int | None
    """Who saved it, or whose batch it is."""
    created_at: datetime = Field(default_factory=now)

    @field_validator("query")
    @classmethod
    def _keep_filters(cls, query: Json) -> Json:
        """A filter for a row that is gone goes on finding nothing. Without an id it would find all."""
        return {name: NO_ROW if value is None else value for name, value in query.items()}


class StoredBatch(StoredSearch):
    items: list[int | None]
    documents: list[int | None]
    """Those of the sentences. SQLite gives a deleted sentence's id to a new one, but never a document's."""


SEARCHES = Store("saved searches", StoredSearch, "saved search")
BATCHES = Store("batches of hits", StoredBatch, "batch of hits")


def kept_patterns(session: Session, project_id: int) -> list[KeptPattern]:
    """The searches that may name a label: those that look elsewhere than in the words."""
    return [
        KeptPattern(
            noun,
            one.name,
            f"{one.query.get('q', '')} {one.query.get('value', '')}",
            (one.query.get("field", ""), one.query.get("by", "")),
        )
        for noun, entries in (
            ("saved search", SEARCHES.all(session, project_id)),
            ("batch of hits", BATCHES.all(session, project_id)),
        )
        for one in entries
        if one.query.keys() & {"field", "value"}
    ]


def parameters(query: finding.Query) -> Json:
    """What tells a search from others, as it stands in the search page's address."""
    fields = finding.Query.model_fields.keys() - {"page"}
    return query.model_dump(mode="json", include=fields, exclude_defaults=True)

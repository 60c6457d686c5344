"""The ids that stand inside JSON, where no column tells of them."""

from collections.abc import Callable, Mapping
from typing import Any

from treegloss.server.platform import Json
from treegloss.server.platform.events import SERVER_EVENTS

Renumber = Callable[[str, int], int | None]
"""Is given a table's name and one of its ids."""
Keys = Mapping[str, "str | Keys"]
"""The table whose ids stand under a key or, for an object there, its own keys."""

USUAL: dict[str, str] = {
    "batch": "batches",
    "comment": "comments",
    "document": "documents",
    "documents": "documents",
    "item": "items",
    "items": "items",
    "job": "jobs",
    "release": "releases",
    "revision": "revisions",
    "spared": "items",
    "undoes": "jobs",
    "user": "users",
    "users": "users",
}
_PLAN: Keys = {"check_document": "documents", "practice_document": "documents"}
_EVENTS: dict[str, Keys] = {
    "document": {"order": "documents"},
    "replace": {"old": "items", "new": "items"},
    "settings": {"changed": {"assignment": _PLAN}},
}
JOBS: dict[str, Keys] = {
    "reanalysis": {"newest": "revisions", "only": "items", "but": "items"},
    "entries": {"entry_ids": "entries"},
    "homophones": {"entry_ids": "entries"},
    "tier": {"between": "items"},
    "import": {"annotator": "users", "uploads": "uploads"},
    "update": {"annotator": "users", "uploads": "uploads", "moves": {"items": "items"}},
}
RESOURCES: dict[str, Keys] = {
    "before import": {"entry_ids": "entries", "unwritten": "entries"},
    "restricted": {"document": "documents", "items": "items", "newest": "items"},
}
"""By their names up to any colon, the resources that hold ids."""


def _of_event(row: Json) -> Keys:
    """The keys of an event's data that hold ids. Browsers speak only of the sentence at hand."""
    return {**USUAL, **_EVENTS.get(row["type"], {})} if row["type"] in SERVER_EVENTS else {}


def _of_job(row: Json) -> Keys:
    return {**USUAL, **JOBS.get(row["kind"], {})}


COLUMNS: dict[str, dict[str, Callable[[Json], Keys]]] = {
    "events": {"data": _of_event},
    "jobs": {"params": _of_job, "result": _of_job},
    "projects": {"plan": lambda row: _PLAN},
    "resources": {"data": lambda row: RESOURCES.get(row["name"].partition(":")[0], {})},
}
"""By table and column, the keys that hold ids in a given row."""

WITHOUT_IDS = {
    "comments.anchor",
    "drafts.data",
    "entries.imported",
    "entries.value",
    "entries.written",
    "entry_edits.after",
    "entry_edits.before",
    "items.source",
    "items.words",
    "originals.files",
    "origins.header",
    "origins.media",
    "projects.scheme",
    "projects.settings",
    "projects.tiers",
    "release_analyses.analysis",
    "release_documents.counts",
    "release_documents.header",
    "release_documents.paragraphs",
    "release_originals.files",
    "releases.counts",
    "releases.differences",
    "releases.labels",
    "releases.omissions",
    "releases.writing_systems",
    "revisions.analysis",
}
"""All other JSON columns. A test holds the two lists to the tables."""


def renumbered(value: Any, keys: str | Keys, renumber: Renumber) -> Any:
    """The JSON with new ids under these keys. A text such as ``12.0.3`` names a place in row 12."""
    if isinstance(value, list):
        return [renumbered(one, keys, renumber) for one in value]
    if not isinstance(keys, str):
        if not isinstance(value, dict) or keys.keys().isdisjoint(value):
            return value
        return {
            key: renumbered(one, keys[key], renumber) if key in keys else one for key, one in value.items()
        }
    if type(value) is int:
        return renumber(keys, value)
    if keys == "items" and isinstance(value, str) and (parts := value.partition("."))[0].isdecimal():
        return f"{renumber(keys, int(parts[0]))}.{parts[2]}" if parts[1] else value
    return value

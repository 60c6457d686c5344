"""The routes of work lists, and how what they store follows the members and goes into archives."""

from treegloss.server.activity import erasure
from treegloss.server.changes import patterns
from treegloss.server.platform.features import Page, register
from treegloss.server.projects import members
from treegloss.server.transfer.archive import references
from treegloss.server.worklists import batches, erasing, stored

register(__name__, menu=[Page("Search", 2, "Work lists", "worklists.index")])
members.role_changed.subscribe(batches.after_role_change)
members.stakes.subscribe(batches.stakes)
erasure.starting.subscribe(erasing.forget)
patterns.asked_for.subscribe(stored.kept_patterns)
for _store in (stored.SEARCHES, stored.BATCHES):
    references.RESOURCES[_store.resource] = {
        "entries": {**references.USUAL, "query": {"document": "documents", "annotator": "users"}}
    }

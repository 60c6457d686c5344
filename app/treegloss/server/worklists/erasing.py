"""Taking an erased person out of the saved searches and the batches of hits."""

from typing import Any

from treegloss.server.activity import fields, mentions, pseudonyms
from treegloss.server.platform import Cache, Database
from treegloss.server.platform.tables import User
from treegloss.server.worklists.stored import BATCHES, SEARCHES, Store


def forget(db: Database, cache: Cache, user: User) -> None:
    """Remove their batches and the searches for their work. What they saved stays, without its author."""
    unname = pseudonyms.replacer({user.name: mentions.ERASED})
    stores: list[Store[Any]] = [SEARCHES, BATCHES]
    for store in stores:
        for project_id in store.projects(db):
            with db.write(project_id) as session:
                kept = []
                for entry in store.all(session, project_id):
                    is_theirs = entry.user == user.id
                    if entry.query.get("annotator") != user.id and not (is_theirs and store is BATCHES):
                        entry.name, entry.user = unname(entry.name), None if is_theirs else entry.user
                        entry.query = fields.in_query(entry.query, unname)
                        kept.append(entry)
                store.put(session, project_id, kept)

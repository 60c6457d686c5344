"""Who somebody is in a downloaded log. A pseudonym holds for one project and its hidden parts."""

import hmac
import re
import secrets
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.glosses.spelling import nfc
from treegloss.server.activity import fields
from treegloss.server.platform import Database, resources
from treegloss.server.platform.events import SERVER_EVENTS
from treegloss.server.platform.tables import Project, User

KEY = "pseudonym key"
NOBODY = "p-erased"
NAMING = frozenset(SERVER_EVENTS) - {"serve", "suggest", "accept"}
"""The events whose data can name people."""
_IDS = ("user", "users")
_PROSE = ("text", "reason", "name", "batch", "description", "note", "message")
_PATTERNS = {"pattern": fields.in_pattern, "rules": fields.in_rules}


class Pseudonyms:
    def __init__(self, db: Database, project: Project) -> None:
        with db.read() as session:
            users = session.execute(select(User.id, User.name, User.key)).all()
            key = resources.get(session, project.parent_id or project.id, KEY).encode()

        self.names = {user.id: user.name for user in users}
        # By name, which unlike the number stays the same when a project moves to another server.
        self._pseudonyms = {
            user.id: "p-" + hmac.digest(key, user.key.encode(), "sha256").hex()[:8] for user in users
        }
        self.unname = replacer({name: self._pseudonyms[id] for id, name in self.names.items()})

    def pseudonym(self, user_id: int) -> str:
        return self._pseudonyms.get(user_id, NOBODY)


def make_key(session: Session, project: Project) -> None:
    """Give a project the key of its pseudonyms, unless its archive has brought one."""
    if not resources.get(session, project.id, KEY):
        resources.put(session, project.id, KEY, secrets.token_hex(16))


def replacer(substitutes: Mapping[str, str]) -> Callable[[str], str]:
    """A function that replaces names where they stand as words, in any case."""
    names = sorted(substitutes, key=len, reverse=True)
    choice = "|".join(f"({re.escape(nfc(name))})" for name in names) or "(?!)"
    pattern = re.compile(rf"(?<![^\W_])(?:{choice})(?![^\W_])", re.IGNORECASE)

    def replaced(text: str) -> str:
        new, count = pattern.subn(lambda found: substitutes[names[(found.lastindex or 1) - 1]], nfc(text))
        return new if count else text

    return replaced


def rewritten(data: Any, person: Callable[[int], Any], prose: Callable[[str], str], key: str = "") -> Any:
    """An event's data, with these two applied to people's numbers and to what people have written."""
    if fields.is_tier(data):
        return fields.in_tier(data, prose)
    if isinstance(data, dict):
        return {name: rewritten(value, person, prose, name) for name, value in data.items()}
    if isinstance(data, list):
        return [rewritten(value, person, prose, key) for value in data]
    if isinstance(data, int) and key in _IDS:
        return person(data)
    if isinstance(data, str) and key in _PATTERNS:
        return _PATTERNS[key](data, prose)
    return prose(data) if isinstance(data, str) and key in _PROSE else data

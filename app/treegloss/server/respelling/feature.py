"""The routes of respelling, and its kind of change, and how that reaches later blind work."""

from typing import Any

from sqlalchemy.orm import Session

from treegloss.server.changes.feature import add_kind
from treegloss.server.changes.interface import Link
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access
from treegloss.server.platform.features import register

register(__name__)
add_kind("respelling", f"{__package__}.changes:Respell", Link("Respell", "respelling.respell"))


@copies.respelled.override
def _respelled(session: Session, access: Access, sentence: Item, since: int, value: Any) -> Any:
    from treegloss.server.respelling import changes

    return changes.caught_up(session, access, sentence, since, value)

"""Comments and doubts about an item."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.services import events
from treegloss.services.events import Stamp
from treegloss.services.permissions import Access, Permission
from treegloss.store import queries
from treegloss.store.tables import Comment, Item, Json


def add(
    access: Access, item_id: int, stamp: Stamp, text: str, anchor: Any = None, flagged: bool | None = None
) -> Json:
    """Comment and, with ``flagged``, raise or resolve a doubt. Returns the item's thread."""
    access.require(Permission.ANNOTATE)
    text = text.strip()
    if flagged is None and not text:
        raise UserError("The comment is empty.")
    type, kind = ("comment", "comment") if flagged is None else ("flag", "doubt" if flagged else "resolved")
    with access.site.db.write() as session:
        item = queries.item(session, access.project.id, item_id)
        if not events.find(session, access, stamp, type):
            data: Json = {"text": text, "anchor": anchor}
            if flagged is not None:
                item.is_flagged = data["flagged"] = flagged
            session.add(Comment(item_id=item.id, user_id=access.user_id, kind=kind, text=text, anchor=anchor))
            events.record(session, access, type, item.id, data, stamp)
        return thread(session, item)


def thread(session: Session, item: Item) -> Json:
    comments = [
        {
            "id": c.id,
            "user": c.user.name,
            "time": c.created_at,
            "kind": c.kind,
            "text": c.text,
            "anchor": c.anchor,
        }
        for c in session.scalars(select(Comment).filter_by(item_id=item.id).order_by(Comment.id))
    ]
    return {"comments": comments, "flagged": item.is_flagged}


def settle(session: Session, item: Item) -> None:
    """A flag that an import raised only asks that somebody look at the sentence. A person's doubt stays."""
    if item.is_flagged and not session.scalar(select(Comment.id).filter_by(item_id=item.id, kind="doubt")):
        item.is_flagged = False

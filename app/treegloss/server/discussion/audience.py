"""Who may read what has been said about a sentence. Threads and inboxes follow the same rule."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, or_
from sqlalchemy.orm import aliased

from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import Item
from treegloss.server.discussion.tables import Comment
from treegloss.server.platform import Access, Permission

Row, Sentence = aliased(Item, name="row_item"), aliased(Item, name="sentence")
"""The sentence or copy on which something was written, and the sentence that it stands for."""


def joined(query: Select, item_id: Any) -> Select:
    """The query with the ``Row`` of this id and its ``Sentence``, where there is one."""
    return query.outerjoin(Row, Row.id == item_id).outerjoin(
        Sentence, Sentence.id == func.coalesce(Row.original_id, Row.id)
    )


def readable(user_id: int | None, accesses: Sequence[Access]) -> ColumnElement[bool]:
    """A condition on a ``joined`` query with ``Comment``, for a person with these accesses.

    Of a sentence that is withheld from them, they read their own threads and what is said on their copy.
    """
    alike: dict[tuple[bool, bool], list[Access]] = defaultdict(list)
    for access in accesses:
        alike[access.can(Permission.MONITOR), access.can(Permission.ANNOTATE)].append(access)
    in_sight = (
        Sentence.project_id.in_([access.project.id for access in some]) & ~blind.withholds(some[0], Sentence)
        for some in alike.values()
    )
    first, me = aliased(Comment), user_id or 0
    has_asked = exists().where(first.id == Comment.parent_id, first.user_id == me, Row.original_id.is_(None))
    return or_(Row.owner_id == me, Comment.user_id == me, has_asked, *in_sight)

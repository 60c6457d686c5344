"""The model as it serves one person: with the counts of their own blind work, which nobody else may see."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import bindparam, select
from sqlalchemy.orm import aliased

from treegloss.server.corpus.tables import CONFIDENTIAL, Document, Item, Revision, Status
from treegloss.server.learning.interface import Live, Models
from treegloss.server.platform import Access, Json

COUNTED = 30
"""Counts are added and taken back for every request, so only the most alike of the latest sentences serve."""
LATEST = 1000

_turns: dict[int | None, threading.Lock] = {}
"""One request a person stands in line for a model, so that others wait for one at most."""
_sentence = aliased(Item)
_PENDING = (
    select(Item.revision_id, Item.words)
    .join(_sentence, _sentence.id == Item.original_id)
    .join(Document, Document.id == _sentence.document_id)
    .where(
        _sentence.project_id == bindparam("project"), _sentence.status.in_(CONFIDENTIAL), Document.is_visible
    )
    .where(Item.owner_id == bindparam("user"), Item.status == Status.ACCEPTED)
    .order_by(Item.revision_id.desc())
    .limit(LATEST)
)


@contextmanager
def model(access: Access, models: Models, words: Sequence[str] = (), is_slow: bool = False) -> Iterator[Live]:
    own = _pending(access, words)
    turn = _turns.setdefault(access.user_id, threading.Lock())
    with turn, models.use(access.project.id, words, is_slow) as live:
        if own:
            with live.model.counting(own):
                yield live._replace(version=f"{live.version}+{len(own)}")
        else:
            yield live


def _pending(access: Access, words: Sequence[str]) -> list[Json]:
    with access.read() as session:
        rows = session.execute(_PENDING, {"project": access.project.id, "user": access.user_id or 0}).all()
        if not rows:
            return []
        asked = {word.casefold() for word in words}
        shared = {key: asked.intersection(map(str.casefold, theirs)) for key, theirs in rows}
        uses = Counter(word for found in shared.values() for word in found)
        keys = sorted(shared, key=lambda key: -sum(1 / uses[word] for word in shared[key]))[:COUNTED]
        return list(
            session.scalars(select(Revision.analysis).where(Revision.id.in_(keys)).order_by(Revision.id))
        )

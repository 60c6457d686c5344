"""Changing many accepted analyses at once."""

from collections.abc import Sequence

from sqlalchemy import select

from treegloss.server.corpus.lifecycle import copies, knowledge, transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged, Stored
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning import updates
from treegloss.server.learning.tables import model_of
from treegloss.server.platform import Access, Json, Permission

BATCH = 100


def revise_many(
    access: Access,
    changes: Sequence[tuple[int, int, Json]],
    kind: str,
    data: Json | None = None,
    job_id: int | None = None,
) -> int:
    """Change accepted annotations, which keep their authors, and return how many were changed.

    A change is an item id, its base revision and the new analysis. One whose base is stale is passed over.
    """
    access.require(Permission.MANAGE)
    is_bulk, count = len(changes) > knowledge.MAX_UPDATES, 0
    for start in range(0, len(changes), BATCH):
        with access.write_batch() as session:
            taught: list[knowledge.Change] = []
            for item_id, base, analysis in changes[start : start + BATCH]:
                item = session.get_one(Item, item_id)
                sentence = copies.original(session, item)
                if sentence.is_standing and sentence.revision_id == item.revision_id:
                    item = sentence  # A version that is the accepted analysis itself follows that.
                if item.is_accepted and item.revision_id == base:
                    author = session.scalar(select(Revision.user_id).filter_by(id=base))
                    stored = Stored(analysis, author, kind, job_id)
                    logged = Logged({**(data or {}), "kind": kind})
                    transitions.move(session, access, item, Action.REVISE, stored, logged, taught)
                    count += 1
            if not is_bulk:
                updates.append(session, access, taught)
            elif start + BATCH >= len(changes):
                updates.retrain(session, access, is_outdated=True)
            else:  # Should the rest never come, the follow-up sees that the model is behind.
                model_of(session, access.project.id).generation += 1
    return count

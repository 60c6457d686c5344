"""An item's annotations. They are only ever added to, and each names the one that it was based on."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus import items
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.tiers.stored import tiers_in

BY_PEOPLE = ("import", "accept", "restore", "withdraw", "adjudicate")
"""The kinds of revision that are somebody's work on one sentence. The others come from changes to many."""


class RevisionOut(Answer):
    id: int
    user: str | None
    time: datetime
    kind: str


class Stale(UserError):
    code = "stale"

    def __init__(self, newest: Revision | None) -> None:
        author = newest.user if newest and newest.kind in ("accept", "adjudicate") else None
        who = f" by {author.name}" if author else ""
        super().__init__(
            f"This sentence has been changed{who} since you opened it. Your version was not accepted."
        )
        self.detail = {"revision": newest and describe(newest)}


def describe(revision: Revision) -> RevisionOut:
    user = revision.user.name if revision.user else None
    return RevisionOut(id=revision.id, user=user, time=revision.created_at, kind=revision.kind)


def newest(session: Session, item: Item) -> Revision | None:
    return session.get(Revision, item.revision_id) if item.revision_id else None


def analysis(session: Session, item: Item) -> Json:
    """An item's newest analysis, which is its source until it has a revision."""
    return revision.analysis if (revision := newest(session, item)) else item.source


def chain(session: Session, item: Item) -> Iterator[Revision]:
    """The newest revision, its base, and so on."""
    revision = newest(session, item)
    while revision:
        yield revision
        revision = session.get(Revision, revision.base_id) if revision.base_id else None


def conflict(session: Session, item: Item, base: int | None) -> UserError | None:
    """Why work that started from this revision cannot be saved."""
    if item.status == Status.REPLACED:
        return items.Replaced(item)
    return None if base == item.revision_id else Stale(newest(session, item))


def append(
    session: Session,
    access: Access,
    item: Item,
    analysis: Json,
    kind: str,
    user_id: int | None,
) -> Revision:
    """Store a revision. Only a transition of the lifecycle does that."""
    revision = Revision(
        item_id=item.id,
        base_id=item.revision_id,
        user_id=user_id,
        kind=kind,
        analysis=analysis,
    )
    session.add(revision)
    session.flush()
    item.revision_id = revision.id
    copy_words(session, access, item, analysis)
    tiers.add(session, item.project_id, tiers_in([analysis]))
    return revision


def copy_words(session: Session, access: Access, item: Item, analysis: Json) -> None:
    """Give an item the words and the caption of an analysis."""
    task = task_named(access.project.task)
    words, caption = task.words(analysis), task.caption(analysis)
    if (words, caption) != (item.words, item.caption):
        for column, value in items.text_columns(item.name, words, caption).items():
            setattr(item, column, value)
        knowledge.reworded(session, access)


def is_bare(access: Access, item: Item, revision: Revision) -> bool:
    """Whether a change has left an unfinished sentence without an analysis, so that the model suggests."""
    is_analysed = task_named(access.project.task).is_analysed(revision.analysis)
    return bool(revision.job_id) and not item.is_accepted and not is_analysed

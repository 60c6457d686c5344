"""The sentences that are new, changed or removed since the previous release."""

from collections.abc import Iterator

from pydantic import Field
from sqlalchemy import Select, select

from treegloss import comparison
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.corpus.tables import Item
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer, Keyed
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.releases import contents, releases
from treegloss.server.releases.tables import Difference, ReleaseAnalysis, ReleaseDifference, Split
from treegloss.server.transfer.exports.sources import BATCH

PAGE = 20
KINDS: tuple[Difference, ...] = ("changed", "new", "removed")


class DifferingSentence(Answer):
    kind: Difference
    document: str
    name: str
    old_name: str | None
    split: Split
    old_split: Split | None
    item: int | None = Field(description="The sentence in the corpus, unless its document has left it")
    before: Json | None = Field(description="None if it is new, or its earlier releases have been deleted")
    after: Json | None
    is_hidden: bool = Field(description="Whether I annotate it anew, and so am shown neither analysis")
    differences: list[Keyed[comparison.Difference]]


class DifferingSentences(Answer):
    total: int
    sentences: list[DifferingSentence]


def listed(access: Access, release_id: int, kind: Difference | None, page: int) -> DifferingSentences:
    """One page of them, in reading order. Those that are removed come last."""
    compare, found = tiers.comparer(access.project), []
    with access.read() as session:
        counts = releases.get(session, access, release_id).differences
        rows = session.scalars(_rows(release_id, kind).offset((page - 1) * PAGE).limit(PAGE)).all()
        ids = {id for row in rows for id in (row.before_id, row.after_id) if id}
        stored = {
            a.id: a for a in session.scalars(select(ReleaseAnalysis).where(ReleaseAnalysis.id.in_(ids)))
        }
        items = [one.sentence_id for one in stored.values() if one.sentence_id]
        reachable = select(Item.id).where(Item.id.in_(items), queries.in_project(access.project.id))
        present = set(session.scalars(reachable))
        hidden = set(session.scalars(blind.answers_hidden(access, items)))
    for row in rows:
        sides = stored.get(row.before_id or 0), stored.get(row.after_id or 0)
        items = [side.sentence_id for side in sides if side and side.sentence_id]
        is_hidden = not hidden.isdisjoint(items)
        before, after = (side.analysis if side and not is_hidden else None for side in sides)
        columns = ("kind", "document", "name", "old_name", "split", "old_split")
        found.append(
            DifferingSentence(
                **{name: getattr(row, name) for name in columns},
                item=next((id for id in reversed(items) if id in present), None),
                before=before,
                after=after,
                is_hidden=is_hidden,
                differences=compare(before, after).differences if before and after else [],
            )
        )
    return DifferingSentences(total=counts.get(kind, 0) if kind else sum(counts.values()), sentences=found)


def with_words(access: Access, release_id: int, kind: Difference) -> Iterator[tuple[ReleaseDifference, str]]:
    """All of a kind, each with its words. No transaction stays open meanwhile."""
    task, last = task_named(access.project.task), 0
    while True:
        with access.read() as session:
            following = _rows(release_id, kind).where(ReleaseDifference.id > last)
            if not (rows := session.scalars(following.limit(BATCH)).all()):
                return
            stored = contents.analyses(session, (row.after_id or row.before_id for row in rows))
        for row in rows:
            analysis = stored.get(row.after_id or row.before_id or 0)
            yield row, " ".join(task.words(analysis)) if analysis else ""
        last = rows[-1].id


def _rows(release_id: int, kind: Difference | None) -> Select[ReleaseDifference]:
    rows = select(ReleaseDifference).filter_by(release_id=release_id).order_by(ReleaseDifference.id)
    return rows.filter_by(kind=kind) if kind else rows

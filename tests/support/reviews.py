"""Projects whose sentences several people have finished."""

from sqlalchemy import select

from treegloss.services import accounts, lessons, lifecycle, permissions, versions
from treegloss.store import queries
from treegloss.store.tables import Item


def add_versions(site, project_id, **analyses):
    """By name, each person's version of each sentence, or None. Returns the sentences' ids."""
    access = permissions.enter(site, None, project_id)
    users = {name: accounts.named(site, name).id for name in analyses}
    unfinished = select(Item).where(queries.in_project(project_id), Item.status != "accepted")
    with site.db.write() as session:
        sentences, changes = session.scalars(unfinished.order_by(*queries.READING_ORDER)).all(), []
        for sentence in sentences[: max(map(len, analyses.values()))]:
            sentence.wanted = 2
            lifecycle.move(session, access, sentence, lifecycle.Action.SHARE)
        for name, values in analyses.items():
            for sentence, value in zip(sentences, values, strict=False):
                if value is not None:
                    versions.add(session, access, sentence, users[name], value.to_json(), changes)
        lessons.teach_many(session, access, changes)
    return [sentence.id for sentence in sentences]

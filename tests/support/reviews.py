"""Projects whose sentences several people have finished."""

from sqlalchemy import select

from treegloss.server.accounts import accounts
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import transitions, versions
from treegloss.server.corpus.tables import Item
from treegloss.server.learning import updates
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR


def add_versions(site, project_id, **analyses):
    """By name, each person's version of each sentence, or None. Returns the sentences' ids."""
    access = permissions.enter(site.db, OPERATOR, project_id)
    users = {name: accounts.named(site.db, name).id for name in analyses}
    unfinished = select(Item).where(queries.in_project(project_id), Item.status != "accepted")
    with site.db.write() as session:
        sentences, changes = session.scalars(unfinished.order_by(*queries.READING_ORDER)).all(), []
        for sentence in sentences[: max(map(len, analyses.values()))]:
            sentence.wanted = 2
            transitions.move(session, access, sentence, transitions.Action.SHARE)
        for name, values in analyses.items():
            for sentence, value in zip(sentences, values, strict=False):
                if value is not None:
                    versions.add(session, access, sentence, users[name], value.to_json(), changes)
        updates.record(session, access, changes)
    return [sentence.id for sentence in sentences]

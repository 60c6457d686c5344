"""Making releases, reading them, and changing the corpus under them."""

from sqlalchemy import select
from tests.support import action
from tests.support.editor import phrase

from treegloss.formats import Reading
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Status
from treegloss.server.releases import downloads, freezing
from treegloss.server.workspace import annotation, replacing


def tree(text, label="S"):
    return phrase(text.split(), label)


def release(site, access, name, **plan):
    """Its id."""
    return freezing.make(access, site.cache, freezing.NewRelease(name=name, **plan))["release"]


def written(site, access, release_id, format="jsonl", **fields):
    """The file and its losses."""
    request = downloads.ReleaseRequest(format=format, **fields)
    with downloads.prepared(access, site.models, release_id, request) as export:
        return b"".join(export.chunks()), export.warnings


def read(site, access, release_id, **fields):
    return list(Reading(written(site, access, release_id, **fields)[0], "file.jsonl"))


def item(access, text):
    """The first sentence of the corpus with these words."""
    present = select(Item).where(queries.in_project(access.project.id), Item.status != Status.REPLACED)
    return next(one for one in access.db.scalars(present.order_by(Item.id)) if one.words == text.split())


def accept(site, access, text, analysis):
    found = item(access, text)
    body = action(base=found.revision_id, analysis=analysis.to_json(), next=False)
    annotation.accept(access, site.models, found.id, annotation.Accept(**body))


def replace(site, access, old, new):
    """Split or join the sentences with these texts, and accept what comes of them."""
    ids = [item(access, text).id for text in old]
    parts = [replacing.Part(tree(text).to_json(), {}) for text in new]
    with access.write() as session:
        replacing.replace(session, access, [session.get_one(Item, id) for id in ids], parts, None, True)
    for text in new:
        accept(site, access, text, tree(text))

"""Saved searches, batches of hits and tables of counts. The workspace's routes go through a list."""

from flask import Response

from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Api, Body, Name
from treegloss.server.platform.web.files import attachment
from treegloss.server.worklists import batches, counts, saved

api = Api("worklists")

MEDIA_TYPES = {"xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "csv": "text/csv"}


class NewSearch(Body):
    name: Name
    query: finding.Query


@api.get("/search/counts", Permission.VIEW)
def count_hits(access: Access, cache: Cache, query: finding.Query) -> counts.CountTable:
    """Count the hits by an attribute of a node. With a row's `value` too, /search gives that row's hits."""
    return counts.table(access, cache, query)


@api.get("/search/counts/file", Permission.EXPORT, file=" ".join(MEDIA_TYPES.values()))
def download_counts(access: Access, cache: Cache, query: counts.CountFile) -> Response:
    """The same table as a spreadsheet."""
    name = f"{access.project.name} counts.{query.format}"
    return attachment(counts.spreadsheet(access, cache, query), name, MEDIA_TYPES[query.format])


@api.get("/searches", Permission.VIEW, key="searches")
def list_searches(access: Access) -> list[saved.SavedSearch]:
    """The project's saved searches."""
    return saved.listed(access)


@api.post("/searches", Permission.ANNOTATE)
def save_search(access: Access, body: NewSearch) -> saved.SavedSearch:
    """Save a search for all members."""
    return saved.save(access, body.name, body.query)


@api.delete("/searches/<int:search_id>", Permission.ANNOTATE)
def remove_search(access: Access, search_id: int) -> None:
    """Remove a search that I saved. A manager can remove any."""
    saved.remove(access, search_id)


@api.get("/hit-batches", Permission.VIEW, key="batches")
def list_batches(access: Access) -> list[batches.HitBatch]:
    """The batches of hits with their progress. Annotators see their own."""
    return batches.listed(access)


@api.post("/hit-batches", Permission.MANAGE)
def create_batch(access: Access, cache: Cache, body: batches.HitOrder) -> batches.HitBatch:
    """Give somebody a search's sentences to go through. They stay in the corpus as they are."""
    return batches.create(access, cache, body)


@api.delete("/hit-batches/<int:hit_batch_id>", Permission.MANAGE)
def dissolve_batch(access: Access, hit_batch_id: int) -> None:
    """Dissolve a batch of hits. What has been done in it stays."""
    batches.dissolve(access, hit_batch_id)

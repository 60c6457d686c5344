"""The pages of counts and of work lists, and what the search page offers to do with its hits."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.corpus.search import finding
from treegloss.server.platform import Access, Cache, Json, Permission, permissions
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects import tiers
from treegloss.server.worklists import batches, counts, saved
from treegloss.server.worklists.stored import parameters
from treegloss.wording import counted

pages = Pages("worklists")

ROWS = 100


@pages.get("/search/counts", Permission.VIEW)
def count_hits(access: Access, cache: Cache) -> str:
    query = forms.filled(finding.Query)
    table = counts.table(access, cache, query)
    return render_template(
        "worklists/counts.html",
        query=query,
        search={
            name: value for name, value in parameters(query).items() if name not in ("node", "by", "value")
        },
        table=table,
        countable=tiers.searchable(access.project).countable,
        **forms.one_page(table.rows, ROWS),
    )


@pages.get("/search/lists", Permission.VIEW)
def index(access: Access) -> str:
    return render_template("worklists/index.html", searches=saved.listed(access))


@pages.post("/search/saved", Permission.ANNOTATE)
def save_search(access: Access) -> ResponseReturnValue:
    query = forms.filled(finding.Query)
    search = saved.save(access, request.form.get("name", ""), query)
    return go_to("corpus.search", f"Saved “{search.name}”. It is under Work lists.", **parameters(query))


@pages.post("/search/saved/<int:search_id>/remove", Permission.ANNOTATE)
def remove_search(access: Access, search_id: int) -> ResponseReturnValue:
    return go_to("worklists.index", f"Removed the search “{saved.remove(access, search_id).name}”.")


@pages.post("/search/batches", Permission.MANAGE)
def create_batch(access: Access, cache: Cache) -> ResponseReturnValue:
    batch = batches.create(access, cache, forms.filled(batches.HitOrder, query=forms.filled(finding.Query)))
    return go_to(
        "worklists.index", f"{batch.user.name} has {counted(batch.total, 'sentence')} to go through."
    )


@pages.post("/search/batches/<int:hit_batch_id>/dissolve", Permission.MANAGE)
def dissolve_batch(access: Access, hit_batch_id: int) -> ResponseReturnValue:
    batches.dissolve(access, hit_batch_id)
    return go_to("worklists.index", "The batch is dissolved. What has been done in it stays.")


@pages.template_global
def hit_batches(access: Access) -> list[batches.HitBatch]:
    return batches.listed(access)


@pages.template_global
def hit_offers(access: Access, query: finding.Query) -> Json:
    """What the search page needs to save its search, and to give out its hits."""
    with access.read() as session:
        people = permissions.members_who_can(session, access.project.id, Permission.ANNOTATE)
    return {"saved_as": saved.name_of(access, query), "people": people, "most": batches.MAX_SIZE}

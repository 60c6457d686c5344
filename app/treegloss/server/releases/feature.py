"""The routes, jobs and chore of releases, and their part in erasing a person."""

from sqlalchemy import Select

from treegloss.server.activity import holdings, mentions
from treegloss.server.corpus import deletion, originals
from treegloss.server.platform import Access, Database
from treegloss.server.platform.features import Kind, Page, register
from treegloss.server.releases import keeping, releases, restricted

register(
    __name__,
    jobs={releases.KIND: Kind("freezing:run"), releases.EXPORT_KIND: Kind("downloads:run")},
    chores=["deletion:purge"],
    menu=[Page("Data", 4, "Releases", "releases.index")],
)
deletion.purging.subscribe(restricted.remember)
mentions.removed.subscribe(keeping.remove_name)


@originals.leaving.subscribe
def _trim_originals(db: Database, document_id: int) -> None:
    from treegloss.server.releases.originals import trim

    trim(db, document_id)


@holdings.in_project.subscribe
def _count_releases(access: Access) -> dict[str, Select]:
    return {"release": releases.available(access.project.id)}

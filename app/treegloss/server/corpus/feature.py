"""The corpus's routes, jobs and chores, and how its work follows the members."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.server.corpus.lifecycle import departures
from treegloss.server.corpus.tables import Document
from treegloss.server.platform import Access, Json
from treegloss.server.platform.features import Kind, Page, register
from treegloss.server.projects import members, projects
from treegloss.server.projects.tasks import task_named

register(
    __name__,
    jobs={"reorder": Kind("documents:run"), "index": Kind("search.segments:run", routine=True, turn="index")},
    chores=["deletion:purge"],
    menu=[
        Page("Sentences", 1, "Sentences", "corpus.list_sentences"),
        Page("Search", 1, "Search", "corpus.search"),
        Page("Data", 1, "Documents", "corpus.list_documents"),
    ],
)
members.role_changed.subscribe(departures.after_role_change)
members.stakes.subscribe(departures.stakes)


@projects.configuring.subscribe
def _check_settings(session: Session, access: Access, changed: Json) -> None:
    """Refuse settings that do not suit the files which were imported under the old ones."""
    if session.scalar(select(Document.id).filter_by(project_id=access.project.id).limit(1)):
        task, stored = task_named(access.project.task), access.project.settings
        task.check_settings(*map(task.settings_type.model_validate, (stored | changed, stored)))

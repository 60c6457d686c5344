"""Learning's jobs and routes, and how a model follows its project and its corpus."""

from sqlalchemy import Select, delete, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.corpus.lifecycle import knowledge
from treegloss.server.learning import encodings, snapshots, status, updates
from treegloss.server.learning.tables import Model, ModelUpdate, model_of
from treegloss.server.platform import Access, Json, Permission, backups
from treegloss.server.platform import status as server_status
from treegloss.server.platform.features import Kind, Page, register
from treegloss.server.platform.tables import Job, Project
from treegloss.server.projects import deletion, projects
from treegloss.server.projects.tasks import task_named

register(
    __name__,
    jobs={
        "train": Kind("training:train", routine=True, turn="training", title="Quick training"),
        "refit": Kind("training:refit", "slow", routine=True, turn="training", title="Full training"),
        "encode": Kind("encodings:run", "slow", routine=True, turn="training"),
        updates.DOWNLOAD: Kind("encodings:download", "long", routine=True, turn="download"),
        "upkeep": Kind("follow_up:run", routine=True, title="Following the latest work"),
        "consistency": Kind("consistency:run", "long", routine=True),
    },
    menu=[Page("Search", 3, "Consistency", "learning.consistency_report")],
)
server_status.models.override(status.of_server)
backups.restored.subscribe(updates.replace_left_out)
deletion.purging.subscribe(snapshots.uncache_project)
knowledge.changed.subscribe(updates.record)
knowledge.overhauled.subscribe(updates.retrain)
knowledge.reworded.subscribe(encodings.request)
knowledge.generation_due.override(updates.generation_due)
knowledge.generation_in_use.override(updates.generation_in_use)


@projects.created.subscribe
def _add_model(session: Session, project: Project) -> None:
    session.add(Model(project_id=project.id))
    updates.request_download(session, project.id, project.settings)


@projects.configuring.subscribe
def _follow_settings(session: Session, access: Access, changed: Json) -> None:
    if not (access.can(Permission.ADMINISTER) or encodings.is_approved(session, changed.get("encoder", ""))):
        raise UserError("Only an administrator can name an encoder that is new to this server.")
    updates.request_download(session, access.project.id, changed)
    if changed.keys() & task_named(access.project.task).profile.trained_with:
        model_of(session, access.project.id).problem = None
        updates.retrain(session, access)
    if "order" in changed:
        updates.request_follow_up(session, access.project.id)


@knowledge.documents_changed.subscribe
def _follow_documents(session: Session, access: Access) -> None:
    encodings.request(session, access)
    updates.request_follow_up(session, access.project.id)


@deletion.undeleted.subscribe
def _resume(session: Session, access: Access) -> None:
    """Forget the trainings that were refused. The follow-up asks again for one that is still due."""
    session.execute(delete(Job).where(Job.id.in_(updates.trainings(access.project.id, ("failed",)))))
    updates.request_download(session, access.project.id, access.project.settings)
    updates.request_follow_up(session, access.project.id)
    encodings.request(session, access)


@knowledge.purging.subscribe
def _drop_updates(session: Session, revision_ids: Select) -> None:
    for column in (ModelUpdate.learn_id, ModelUpdate.forget_id):
        emptied = update(ModelUpdate).where(column.in_(revision_ids)).values({column: None})
        session.connection().execute(emptied)

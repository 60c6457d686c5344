"""Making a project from an archive, all or nothing.

Its rows gather under a project that is its own parent, and so stands in no list, until a last transaction
gives that its name, its members and its model.
"""

import secrets
from datetime import datetime
from typing import IO

from pydantic import BaseModel, Field
from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.progress import Progress, quietly
from treegloss.server.activity import pseudonyms
from treegloss.server.learning import encodings, updates
from treegloss.server.learning.tables import Model
from treegloss.server.platform import (
    Access,
    Actor,
    Cache,
    Database,
    Json,
    Signal,
    jobs,
    names,
    permissions,
    resources,
)
from treegloss.server.platform.database import blobs, migration, walk
from treegloss.server.platform.database.backends import SERVER
from treegloss.server.platform.tables import Job, Project, Resource, User, referrers
from treegloss.server.projects import projects, tiers
from treegloss.server.projects.settings import TreeSettings
from treegloss.server.transfer.archive import layout, people, references
from treegloss.server.transfer.archive.contents import Contents
from treegloss.server.transfer.archive.loading import PARKED, Loader
from treegloss.server.transfer.archive.people import Person
from treegloss.server.transfer.tables import Upload
from treegloss.wording import counted

KIND = "unarchive"
_MADE = "accounts made"
"""The resource that notes them until the project is whole, so that they can go again after a crash."""


class Choices(BaseModel):
    name: str = Field(default="", description="The new project's. By default, the name that it had")
    people: dict[str, str] = Field(
        default={}, description="For people in the archive, the names of the accounts that they become"
    )
    match_names: bool = Field(default=False, description="Let the others become their namesakes, if any")


class Preview(BaseModel):
    name: str = Field(description="The project's")
    is_name_taken: bool
    release: str = Field(description="Of the server that wrote the archive")
    created_at: datetime
    people: list[Person]


@Signal
def arrived(session: Session, project: Project) -> None:
    """A project, or a hidden part of one, has come whole out of an archive."""


def preview(db: Database, actor: Actor, file: IO[bytes], file_name: str, name: str = "") -> Preview:
    """Who is in an archive. It changes nothing."""
    permissions.require_administrator(actor)
    contents = Contents(file, file_name)
    name = names.checked(name or contents.manifest.name)
    with db.read() as session:
        return Preview(
            name=name,
            is_name_taken=_is_taken(session, name),
            release=contents.manifest.release,
            created_at=contents.manifest.created_at,
            people=list(people.listed(session, contents, name).values()),
        )


def keep(db: Database, actor: Actor, file: IO[bytes], file_name: str) -> Upload:
    """Let an archive wait, as any upload does, while the administrator maps its people."""
    permissions.require_administrator(actor)
    file.seek(0)
    blob_id = blobs.put(db, file)
    with db.write() as session:
        upload = Upload(project_id=_reserve(session), name=file_name, blob_id=blob_id)
        session.add(upload)
    return upload


def submit(db: Database, actor: Actor, file: IO[bytes], file_name: str, choices: Choices) -> Job:
    """Keep an archive, and return the job that will make it a project."""
    permissions.require_administrator(actor)
    params = _checked(db, Contents(file, file_name), choices)
    return _add_job(db, actor, keep(db, actor, file, file_name).id, params)


def submit_upload(db: Database, actor: Actor, upload_id: int, choices: Choices) -> Job:
    """Ask for the job for an archive that has been kept. After a refusal it stays, for another try."""
    permissions.require_administrator(actor)
    with db.read() as session:
        upload = _upload(session, upload_id)
    contents = Contents(blobs.opened(db, upload.blob_id), upload.name)
    return _add_job(db, actor, upload_id, _checked(db, contents, choices))


def _upload(session: Session, upload_id: int) -> Upload:
    reserved = select(Upload).join(Project).where(Upload.id == upload_id, Project.parent_id == Project.id)
    if upload := session.scalar(reserved):
        return upload
    raise NotFound("This archive is no longer here. Upload it again.")


def _checked(db: Database, contents: Contents, choices: Choices) -> Json:
    """The parameters of an import: the project's name, and pairs of a person's old id and their account's."""
    with db.read() as session:
        name = _check_name(session, choices.name.strip() or contents.manifest.name)
        listed = people.listed(session, contents, name)
        chosen = people.mapping(session, listed, choices.people, choices.match_names)
    return {"name": name, "accounts": list(chosen.items())}


def _add_job(db: Database, actor: Actor, upload_id: int, params: Json) -> Job:
    with db.write() as session:
        upload = _upload(session, upload_id)
        session.delete(upload)
        params = params | {"file_name": upload.name}
        return jobs.request(session, KIND, upload.project_id, actor.id, params, upload.blob_id)


def job(db: Database, actor: Actor, job_id: int) -> Job:
    permissions.require_administrator(actor)
    found = db.scalar(select(Job).filter_by(id=job_id, kind=KIND))
    if found is None:
        raise NotFound("There is no such import of an archive.")
    return found


def run(access: Access, cache: Cache, job: Job, progress: Progress) -> Json:
    """The job that imports an archive. It is safe to run again after it has been cut off."""
    db, project_id = access.db, access.project.id
    if access.project.parent_id is None:
        return {"message": f"Imported the project {access.project.name}."}
    _undo(db, project_id, job.id)
    contents = Contents(blobs.opened(db, job.input_id or ""), job.params["file_name"])
    return _fill(db, cache, project_id, contents, job.params, progress, job.id)


def load(
    db: Database,
    cache: Cache,
    file: IO[bytes],
    file_name: str,
    choices: Choices | None = None,
    progress: Progress = quietly,
) -> Json:
    """Import it now, as the operator. The result has a ``message``, ``warnings`` and the ``project``."""
    contents = Contents(file, file_name)
    params = _checked(db, contents, choices or Choices())
    with db.write() as session:
        project_id = _reserve(session)
    return _fill(db, cache, project_id, contents, params, progress)


def _is_taken(session: Session, name: str) -> bool:
    return session.scalar(select(Project.id).filter_by(key=names.key(name))) is not None


def _check_name(session: Session, name: str) -> str:
    name = names.checked(name)
    if _is_taken(session, name):
        raise UserError(f"There is already a project named “{name}”. Give this one another name.")
    return name


def _reserve(session: Session) -> int:
    key = secrets.token_hex(16)
    project = Project(name="An archive", key=key, task="glosses", settings=projects.defaults("glosses"))
    session.add(project)
    session.flush()
    project.parent_id = project.id
    return project.id


def _fill(
    db: Database,
    cache: Cache,
    project_id: int,
    contents: Contents,
    params: Json,
    progress: Progress,
    job_id: int | None = None,
) -> Json:
    loader, name = None, params["name"]
    try:
        with db.write(SERVER, project_id) as session:
            seated = people.seat(session, contents, name, dict(params.get("accounts", ())))
            resources.put(session, project_id, _MADE, list(seated.made))
        loader = Loader(db, contents, project_id, seated.ids)
        with cache.file() as spool:
            loader.load(spool, progress)
        with db.write(SERVER, project_id) as session:
            encoders = _drop_new_encoders(session, project_id, loader)
            _publish(session, project_id, loader, name)
            tiers.add(session, project_id, contents.tiers)
    except BaseException:
        _undo(db, project_id, job_id)
        for blob_id in loader.blobs.values() if loader else ():
            blobs.release(db, blob_id)
        if job_id is None:
            with db.write(project_id) as session:
                session.execute(delete(Project).filter_by(id=project_id))
        raise
    notes = {
        "Accounts of this server that have got roles and work": seated.mapped,
        "New accounts, closed until an administrator makes a password link for them": seated.made.values(),
        "No project here uses the encoder, so it is off until it is chosen again in the settings": encoders,
    }
    events = contents.manifest.rows.get("events", 0)
    return {
        "message": f"Imported the project {name}, with {counted(events, 'event')}.",
        "warnings": [f"{text}: {', '.join(named)}." for text, named in notes.items() if named],
        "project": project_id,
    }


def _drop_new_encoders(session: Session, project_id: int, loader: Loader) -> list[str]:
    """Switch off unknown encoders: whoever wrote the archive must not choose what this server downloads."""
    for child in session.scalars(select(Project).filter_by(parent_id=project_id)):
        if TreeSettings.from_project(child).encoder:
            child.settings = child.settings | {"encoder": ""}
    settings = loader.root["settings"]
    if not (name := TreeSettings(**settings).encoder) or encodings.is_in_use(session, name):
        return []
    settings["encoder"] = ""
    return [name]


def _publish(session: Session, project_id: int, loader: Loader, name: str) -> None:
    project = session.get_one(Project, project_id)
    project.name = _check_name(session, name)
    project.key, project.parent_id = names.key(name), None
    set_here = {"id", "name", "key", "parent_id", "deleted_at", *references.COLUMNS["projects"]}
    for column in loader.root.keys() - set_here:
        setattr(project, column, loader.root[column])
    session.execute(delete(Resource).filter_by(project_id=project_id, name=_MADE))
    for table, rows in loader.last.items():
        loader.insert(session.connection(), table, rows)
    for one in (project, *session.scalars(select(Project).filter_by(parent_id=project_id))):
        if one is not project and one.deleted_at:  # An erased participant's.
            continue
        migration.convert(session.connection(), layout.TABLES[loader.version], one.id)
        model = session.scalar(select(Model).filter_by(project_id=one.id))
        model = model or Model(project_id=one.id, generation=0)
        model.version, model.generation, model.problem = 0, model.generation + 1, None
        session.add(model)
        session.execute(update(Job).filter_by(project_id=one.id, state=PARKED).values(state="queued"))
        for kind in (*["train"] * updates.is_continuous(one), *layout.REBUILDING):
            jobs.request(session, kind, one.id)
        arrived(session, one)
    pseudonyms.make_key(session, project)


def _undo(db: Database, project_id: int, job_id: int | None) -> None:
    """Leave only the reserved row, and the job that tells what happened."""
    with db.read() as session:
        if session.get_one(Project, project_id).parent_id is None:
            return
        made = resources.get(session, project_id, _MADE) or []
    walk.purge_project(db, project_id, but=("jobs", "resources"))
    with db.write(SERVER, project_id) as session:
        session.execute(delete(Job).where(Job.project_id == project_id, Job.id != (job_id or 0)))
        session.execute(delete(Resource).filter_by(project_id=project_id))
        unused = [~exists().where(column == User.id) for column in referrers("users") if column.foreign_keys]
        session.execute(delete(User).where(User.id.in_(made), User.password_hash.is_(None), *unused))

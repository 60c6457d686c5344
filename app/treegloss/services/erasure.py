"""Erasing a person at their request. It goes in short transactions, and can be repeated if it is cut off."""

import shutil
from collections.abc import Collection, Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.services import (
    accounts,
    deletion,
    departures,
    lessons,
    lifecycle,
    mentions,
    names,
    revisions,
    uploads,
    versions,
)
from treegloss.services.lifecycle import Action
from treegloss.services.permissions import Access, require_administrator
from treegloss.services.search import consistency, segments
from treegloss.services.site import Site
from treegloss.services.tasks import FINISHED_PURPOSES, task_named
from treegloss.store import blobs, queries, schema, walk
from treegloss.store.columns import now
from treegloss.store.search import Segment
from treegloss.store.status import Status
from treegloss.store.studies import Arm, Participant, StudyReport
from treegloss.store.tables import (
    Item,
    Job,
    Project,
    Resource,
    Revision,
    SignInAttempt,
    User,
)

BATCH = 100
PATIENCE_SECONDS = 10
"""For readers of the database, which keep its old pages from being overwritten."""
OUTPUTS = ("export", "analysis", "archive")
"""The jobs whose files hold people's work."""

_THEIRS = ("events", "items", "notices", "sign_in_links")
"""Rows of these go even where the person is optional. In other tables such a row only loses its author."""


def account(site: Site, actor: User | None, user_id: int) -> User:
    """The account, if the actor may erase it."""
    require_administrator(actor)
    user = accounts.get(site, user_id)
    if actor and actor.id == user_id:
        raise UserError("You cannot erase your own account. Ask another administrator.")
    return user


def from_projects(site: Site, user_id: int | None, child_ids: Collection[int]) -> None:
    """Remove the projects that studies have made for this person, and what was derived from them."""
    with site.db.write() as session:
        children = session.scalars(
            select(Project).where(Project.id.in_(child_ids), Project.parent_id > 0)
        ).all()
        for child in children:
            child.deleted_at = child.deleted_at or now()
        studies = select(Arm.study_id).where(Arm.project_id.in_(child_ids))
        session.execute(delete(StudyReport).where(StudyReport.study_id.in_(studies)))
    for child in children:
        deletion.purge_project(site, child.id)
    _remove_outputs(site, {child.parent_id for child in children})
    site.db.backend.forget_deleted(PATIENCE_SECONDS)


def from_server(
    site: Site, actor: User | None, user_id: int, name: str | None = None, keep_annotations: bool = False
) -> str:
    """Remove an account with all that it did, and say what is still to come.

    ``name``, if given, must be the account's.
    """
    user = account(site, actor, user_id)
    if name is not None and names.key(name) != user.key:
        raise UserError(f"Nobody was erased. To erase this person, type their name: {user.name}")
    accounts.change(site, actor, user_id, active=False)
    departures.leave_all(site, user)
    _leave_studies(site, user)
    if keep_annotations:
        with site.db.write() as session:
            session.execute(
                update(Item)
                .filter_by(owner_id=user.id, kind="blind", status=Status.ACCEPTED)
                .values(owner_id=None)
            )
    _remove_annotations(site, user, only_copies=keep_annotations)
    uploads.remove_waiting(site)
    for project_id in mentions.remove(site, user):
        _remove_search_data(site, project_id)
    for column in schema.referrers("users"):
        if column.table.name in _THEIRS or not column.nullable:
            walk.remove(site.db, column.table, column == user.id)
        else:
            with site.db.write_batch() as session:
                session.execute(update(column.table).where(column == user.id).values({column: None}))
    # Any project's archive can hold the name, if only as that of a former member.
    _remove_outputs(site)
    with site.db.write() as session:
        session.execute(delete(SignInAttempt).filter_by(user_key=user.key))
        session.execute(delete(User).filter_by(id=user.id))
    if site.db.backend.forget_deleted(PATIENCE_SECONDS):
        return "Any model that knew their work is trained again."
    return (
        "Any model that knew their work is trained again. A backup or another program is still reading the "
        "database as it was, so the server will overwrite the erased bytes as soon as that has ended."
    )


def _leave_studies(site: Site, user: User) -> None:
    own = (Participant.study_id == Arm.study_id) & (Participant.number == Arm.participant)
    with site.db.write() as session:
        session.execute(
            update(Participant).filter_by(user_id=user.id).values(state="erased", consented_at=None)
        )
        child_ids = session.scalars(
            select(Arm.project_id).join(Participant, own).filter_by(user_id=user.id)
        ).all()
    from_projects(site, user.id, child_ids)


def _remove_annotations(site: Site, user: User, only_copies: bool) -> None:
    """Each sentence goes back to what others have made of it, and the models are trained again."""
    annotated = select(Item.id).join(Revision, Revision.item_id == Item.id).where(Revision.user_id == user.id)
    annotated = annotated.where(Item.owner_id == user.id) if only_copies else annotated
    with site.db.read() as session:
        project_ids = session.scalars(annotated.with_only_columns(Item.project_id).distinct()).all()
    for project_id in project_ids:
        with site.db.read() as session:
            access = Access(site, None, session.get_one(Project, project_id), None)
            item_ids = session.scalars(annotated.where(Item.project_id == project_id).distinct()).all()
        for start in range(0, len(item_ids), BATCH):
            with site.db.write_batch() as session:
                _take_back(session, access, user, item_ids[start : start + BATCH])
                if start + BATCH < len(item_ids):  # Should the rest never come, upkeep sees this.
                    queries.model(session, access.project.id).generation += 1
                else:
                    lessons.retrain(session, access, is_outdated=True)
        _remove_search_data(site, project_id)


def _remove_search_data(site: Site, project_id: int) -> None:
    """The index and the consistency report hold annotations as they once were."""
    with site.db.write() as session:
        session.execute(delete(Resource).filter_by(project_id=project_id, name=consistency.KIND))
        blob_ids = session.scalars(
            delete(Segment).filter_by(project_id=project_id).returning(Segment.blob_id)
        ).all()
        if blob_ids:
            site.jobs.add(session, segments.KIND, project_id)
    for blob_id in blob_ids:
        blobs.release(site.db, blob_id)
    shutil.rmtree(site.cache / f"search-{project_id}", ignore_errors=True)


def _take_back(session: Session, access: Access, user: User, item_ids: Sequence[int]) -> None:
    # A withdrawal repeats the annotation that it withdraws, so it goes with that, whoever made it.
    base = aliased(Revision)
    own = (
        select(Revision.id).outerjoin(base, base.id == Revision.base_id).where(Revision.item_id.in_(item_ids))
    )
    is_withdrawal = Revision.kind == "withdraw"
    own = own.where(
        (is_withdrawal & (base.user_id == user.id)) | (~is_withdrawal & (Revision.user_id == user.id))
    )
    gone = session.scalars(own).all()
    uploaded = select(Item).join(Revision, Revision.item_id == Item.id).where(Revision.id.in_(gone))
    for item in session.scalars(uploaded.where(Revision.kind == "import", Revision.base_id.is_(None))).all():
        if item.document.purpose in FINISHED_PURPOSES:  # The file itself was their work.
            item.source, item.is_analysed = task_named(access.project.task).bare(item.source), False
    for column in schema.referrers("revisions"):
        table = column.table
        if table.name == "events":  # Only the sentence's id has an index there.
            addresses = [session.get_one(Item, id).address for id in item_ids]
            session.execute(
                update(table).where(table.c.item_id.in_(addresses), column.in_(gone)).values({column: None})
            )
        elif table.name != "items":
            change = update(table).values({column: None}) if column.nullable else delete(table)
            session.execute(change.where(column.in_(gone)))
    session.execute(delete(Revision).where(Revision.id.in_(gone)))
    family = select(Item).where(
        Item.id.in_(item_ids) | Item.original_id.in_(item_ids), Item.revision_id.in_(gone)
    )
    newest = select(Revision).order_by(Revision.id.desc()).limit(1)
    left = {item: session.scalar(newest.filter_by(item_id=item.id)) for item in session.scalars(family).all()}
    for item, revision in left.items():
        item.revision_id = revision.id if revision else None
    for item in sorted(left, key=lambda item: item.original_id is None):
        _fall_back(session, access, item, left[item])


def _fall_back(session: Session, access: Access, item: Item, left: Revision | None) -> None:
    """To the latest revision by somebody else. The caller has the model trained again."""
    revisions.follow(session, access, item, left.analysis if left else item.source)
    last = next((one for one in revisions.chain(session, item) if one.kind in revisions.BY_PEOPLE), None)
    if last is None or last.kind == "withdraw":
        action = Action.RETRACT if item.wanted else Action.ERASE
    elif item.wanted:
        action = (
            Action.DISPUTE if item.status == Status.ACCEPTED and last.kind != "adjudicate" else Action.REVISE
        )
    else:
        action = Action.REVISE if item.is_accepted else Action.IMPORT
    if item.status != Status.REPLACED:
        lifecycle.move(session, access, item, action, taught=[])
    if item.is_standing and last and last.kind != "adjudicate":
        versions.make_first(session, access, item, [])


def _remove_outputs(site: Site, project_ids: Collection[int | None] | None = None) -> None:
    written = select(Job).where(Job.kind.in_(OUTPUTS), Job.output_id.is_not(None))
    with site.db.write() as session:
        jobs = session.scalars(
            written if project_ids is None else written.where(Job.project_id.in_(project_ids))
        ).all()
        for job in jobs:
            session.delete(job)
    for job in jobs:
        blobs.release(site.db, job.output_id or "")

"""Erasing a person at their request. It goes in short transactions, and can be repeated if it is cut off."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.server.accounts import accounts
from treegloss.server.accounts.tables import SignInAttempt
from treegloss.server.activity import mentions
from treegloss.server.corpus import originals, revisions
from treegloss.server.corpus.lifecycle import departures, transitions, versions
from treegloss.server.corpus.lifecycle.transitions import Action
from treegloss.server.corpus.search import segments
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.learning import consistency, updates
from treegloss.server.learning.tables import model_of
from treegloss.server.platform import OPERATOR, Access, Actor, Cache, Database, Signal, names
from treegloss.server.platform.database import walk
from treegloss.server.platform.database.backends import EVERY_PROJECT, SERVER
from treegloss.server.platform.permissions import require_administrator
from treegloss.server.platform.tables import Project, Resource, User, referrers
from treegloss.server.projects.tasks import FINISHED_PURPOSES, task_named

BATCH = 100
PATIENCE_SECONDS = 10
"""For readers of the database, which keep its old pages from being overwritten."""

_THEIRS = ("events", "items", "notices", "sign_in_links")
"""Rows of these go even where the person is optional. In other tables such a row only loses its author."""


@Signal
def starting(db: Database, cache: Cache, user: User) -> None:
    """A person is about to be erased. Their account is closed, and all their rows are still there."""


@Signal
def ending(db: Database) -> None:
    """Nothing is left of a person but their account, and any files that were written of the projects."""


def erasable(db: Database, actor: Actor, user_id: int) -> User:
    """The account, if the actor may erase it."""
    require_administrator(actor)
    user = accounts.get(db, user_id)
    if actor.id == user_id:
        raise UserError("You cannot erase your own account. Ask another administrator.")
    return user


def erase(
    db: Database,
    cache: Cache,
    actor: Actor,
    user_id: int,
    name: str | None = None,
    keep_annotations: bool = False,
) -> str:
    """Remove an account with all that it did, and say what is still to come.

    ``name``, if given, must be the account's.
    """
    user = erasable(db, actor, user_id)
    if name is not None and names.key(name) != user.key:
        raise UserError(f"Nobody was erased. To erase this person, type their name: {user.name}")
    accounts.change(db, actor, user_id, active=False)
    departures.leave_all(db, user)
    starting(db, cache, user)
    if keep_annotations:
        with db.write(EVERY_PROJECT) as session:
            session.execute(
                update(Item)
                .filter_by(owner_id=user.id, kind="blind", status=Status.ACCEPTED)
                .values(owner_id=None)
            )
    _remove_annotations(db, cache, user, only_copies=keep_annotations)
    for project_id in mentions.remove(db, user):
        _remove_search_data(db, cache, project_id)
    for column in referrers("users"):
        if column.table.name in _THEIRS or not column.nullable:
            walk.remove(db, EVERY_PROJECT, column.table, column == user.id)
        else:
            with db.write_batch(EVERY_PROJECT) as session:
                session.execute(update(column.table).where(column == user.id).values({column: None}))
    ending(db)
    with db.write(SERVER, EVERY_PROJECT) as session:
        session.execute(delete(SignInAttempt).filter_by(user_key=user.key))
        session.execute(delete(User).filter_by(id=user.id))
    if db.backend.forget_deleted(PATIENCE_SECONDS):
        return "Any model that knew their work is trained again."
    return (
        "Any model that knew their work is trained again. A backup or another program is still reading the "
        "database as it was, so the server will overwrite the erased bytes as soon as that has ended."
    )


def _remove_annotations(db: Database, cache: Cache, user: User, only_copies: bool) -> None:
    """Take each sentence back to what others have made of it, and have the models trained again."""
    annotated = select(Item.id).join(Revision, Revision.item_id == Item.id).where(Revision.user_id == user.id)
    annotated = annotated.where(Item.owner_id == user.id) if only_copies else annotated
    for project_id in db.scalars(annotated.with_only_columns(Item.project_id).distinct()):
        with db.read() as session:
            access = Access(db, OPERATOR, session.get_one(Project, project_id))
            item_ids = session.scalars(annotated.where(Item.project_id == project_id).distinct()).all()
        uploaded = annotated.where(Item.project_id == project_id, Revision.kind == "import")
        for document_id in db.scalars(uploaded.with_only_columns(Item.document_id).distinct()):
            originals.remove(db, project_id, document_id)  # The file itself was their work.
        for start in range(0, len(item_ids), BATCH):
            with access.write_batch() as session:
                _take_back(session, access, user, item_ids[start : start + BATCH])
                if start + BATCH < len(item_ids):  # Should the rest never come, the follow-up sees this.
                    model_of(session, access.project.id).generation += 1
                else:
                    updates.retrain(session, access, is_outdated=True)
        _remove_search_data(db, cache, project_id)


def _remove_search_data(db: Database, cache: Cache, project_id: int) -> None:
    """Remove the consistency report and the index, which hold annotations as they once were."""
    with db.write(project_id) as session:
        session.execute(delete(Resource).filter_by(project_id=project_id, name=consistency.KIND))
    segments.discard(db, cache, project_id)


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
    for column in referrers("revisions"):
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
    """Take a row back to the latest revision by somebody else. The caller has the model trained again."""
    revisions.copy_words(session, access, item, left.analysis if left else item.source)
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
        transitions.move(session, access, item, action, taught=[])
    if item.is_standing and last and last.kind != "adjudicate":
        versions.make_first(session, access, item, [])

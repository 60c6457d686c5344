"""What releases keep when a document is deleted or a person erased, and how a person's name leaves them."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import Select, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from treegloss.server.activity.mentions import Rewrite
from treegloss.server.platform import Access, Database, Permission, now
from treegloss.server.platform.database.backends import EVERY_PROJECT
from treegloss.server.platform.tables import Project
from treegloss.server.releases import releases
from treegloss.server.releases.tables import (
    Release,
    ReleaseAnalysis,
    ReleaseDifference,
    ReleaseDocument,
    ReleaseOriginal,
    ReleaseSentence,
)
from treegloss.wording import counted, enumerated


def of_document(access: Access, document_id: int) -> str:
    """What to say to somebody who is about to delete a document; nothing if no release has it."""
    access.require(Permission.MANAGE)
    holding = select(ReleaseDocument.release_id).filter_by(source_id=document_id)
    found = access.db.scalars(releases.available(access.project.id).where(Release.id.in_(holding)))
    return _warning([release.name for release in reversed(found)], "its accepted sentences")


def of_person(db: Database, user_id: int) -> str:
    """What to say to somebody who is about to erase a person; nothing if no release has their work."""
    holding = releases.sentences(ReleaseDocument.release_id).where(ReleaseAnalysis.user_id == user_id)
    named = select(Release.name, Project.name).join(Project).where(releases.is_available())
    found = db.rows(named.where(Release.id.in_(holding)).order_by(Project.key, Release.id))
    return _warning(
        [f"{name} of {project}" for name, project in found], "their annotations, without their name"
    )


def _warning(names: Sequence[str], what: str) -> str:
    if len(names) < 2:
        return "".join(
            f"Release {one} keeps {what}. If they must go too, delete the release." for one in names
        )
    listed = enumerated(names if len(names) < 10 else [*names[:8], counted(len(names) - 8, "other")])
    return f"Releases {listed} keep {what}. If they must go too, delete those releases."


def remove_name(db: Database, rewrite: Rewrite) -> None:
    """Take an erased person's name out of all releases, each of which tells from then on that it happened."""
    analysed = select(ReleaseDocument.release_id).join(ReleaseSentence)
    places: list[tuple] = [
        (Release.name, "text", select(Release.id), Release.id),
        (Release.notes, "text", select(Release.id), Release.id),
        (ReleaseDocument.name, "text", select(ReleaseDocument.release_id), ReleaseDocument.id),
        (ReleaseDocument.header, "header", select(ReleaseDocument.release_id), ReleaseDocument.id),
        (
            ReleaseOriginal.blob_id,
            "files",
            select(ReleaseDocument.release_id).join(ReleaseOriginal),
            ReleaseOriginal.id,
        ),
        (ReleaseDifference.document, "text", select(ReleaseDifference.release_id), ReleaseDifference.id),
        (ReleaseAnalysis.analysis, "analysis", analysed, ReleaseSentence.analysis_id),
    ]
    # One that is being made may have read the name in the corpus or, until the end, in the previous release.
    _stop_unfinished(db)
    for column, content, holders, key in places:
        rewrite(column, content, partial(_mark_amended, holders, key))
    _stop_unfinished(db)


def _mark_amended(holders: Select, key: InstrumentedAttribute, session: Session, ids: list[int]) -> None:
    amended = session.scalars(holders.where(key.in_(ids)).distinct()).all()
    session.execute(update(Release).where(Release.id.in_(amended)).values(amended_at=now()))


def _stop_unfinished(db: Database) -> None:
    with db.write(EVERY_PROJECT) as session:
        session.execute(update(Release).filter_by(state="making").values(state="stopped"))

"""Renaming a label throughout a project: in its trees, as revisions, and in its drafts and its scheme."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from treegloss import errors
from treegloss.errors import UserError
from treegloss.progress import Progress, in_batches
from treegloss.server.changes import revising
from treegloss.server.corpus import queries, revisions
from treegloss.server.corpus.drafts import readable
from treegloss.server.corpus.lifecycle import transitions
from treegloss.server.corpus.lifecycle.transitions import Action, Logged, Stored
from treegloss.server.corpus.tables import SHARED, UNFINISHED, Draft, Item, Revision, Status
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.tables import Job
from treegloss.server.scheme import schemes
from treegloss.trees.editing.drafts import Draft as TreeDraft
from treegloss.trees.scheme import LABEL_KINDS
from treegloss.trees.scheme.renaming import Renaming
from treegloss.trees.tree import Tree
from treegloss.wording import counted

BATCH = 1000
PASSES = 3
"""A tree that is accepted during one pass is caught by the next."""


class RenamingPreview(BaseModel):
    old: schemes.LabelUse
    merges_with: schemes.LabelUse | None = Field(description="The label that already has the new name")
    drafts: int
    to_correct: int


def preview(access: Access, models: Models, renaming: Renaming) -> RenamingPreview:
    access.require(Permission.MANAGE)
    entries = {entry.label: entry for entry in schemes.overview(access, models).entries[renaming.kind]}
    if renaming.old not in entries:
        raise errors.NotFound(f"This project has no {LABEL_KINDS[renaming.kind]} {renaming.old}.")
    schemes.check_label(renaming.new)
    if renaming.new == renaming.old:
        raise UserError("The new name is the same as the old one.")
    with access.read() as session:
        drafts = sum(_renamed_draft(draft.data, renaming) is not None for draft in _drafts(session, access))
        to_correct = session.scalar(select(func.count()).where(_to_correct(access))) or 0
    old, other = entries[renaming.old], entries.get(renaming.new)
    return RenamingPreview(old=old, merges_with=other, drafts=drafts, to_correct=to_correct)


def start(access: Access, models: Models, renaming: Renaming) -> Job:
    """Ask for the job."""
    preview(access, models, renaming)
    return jobs.submit(access, "rename", renaming._asdict())


def run(access: Access, models: Models, job: Job, progress: Progress) -> Json:
    """The job of a renaming. It is safe to run again after it has been cut off."""
    renaming = Renaming(**job.params)
    trees, seen = 0, 0
    for _ in range(PASSES):
        with access.read() as session:
            due = (
                query.with_only_columns(Item.id, Revision.id).where(Revision.id > seen)
                for query in (queries.annotated(access.project.id), queries.versions(access.project.id))
            )
            keys = {item_id: key for query in due for item_id, key in session.execute(query)}
        seen = max(keys.values(), default=seen)
        for batch in in_batches(
            list(keys), BATCH, "Checking the result" if trees else "Renaming in trees", progress
        ):
            trees += _rename_accepted(access, renaming, batch)
    with access.read() as session:
        ids = session.scalars(select(Item.id).where(_to_correct(access))).all()
    for batch in in_batches(ids, revising.BATCH, "Renaming in trees that wait to be corrected", progress):
        trees += _rename_open(access, renaming, batch)
    trees += _rename_references(access, renaming, progress)
    drafts = _rename_drafts(access, renaming)
    schemes.change_edited(access.renewed(), models, renaming.scheme)
    counts = f"{counted(trees, 'tree')} and {counted(drafts, 'draft')}"
    return {
        "message": f"Renamed {renaming.old} to {renaming.new} in {counts}.",
        "trees": trees,
        "drafts": drafts,
    }


def _rename_accepted(access: Access, renaming: Renaming, ids: Sequence[int]) -> int:
    query = select(Item.id, Revision.id, Revision.analysis).join(Revision, Revision.id == Item.revision_id)
    query = query.where(Item.id.in_(ids))
    with access.read() as session:
        rows = session.execute(query).all()
    changes = [(item, key, new) for item, key, old in rows if (new := _renamed(old, renaming))]
    return revising.revise_many(access, changes, "rename", _logged(renaming))


def _to_correct(access: Access) -> ColumnElement[bool]:
    """Items that are not accepted, but start from a tree: an imported or a withdrawn one."""
    has_tree = Item.is_analysed | Item.revision_id.is_not(None)
    return _ours(access) & Item.status.in_(UNFINISHED) & ~Item.is_accepted & has_tree


def _ours(access: Access) -> ColumnElement[bool]:
    return queries.in_project(access.project.id) | queries.copies_of(access.project.id, *SHARED)


def _rename_references(access: Access, renaming: Renaming, progress: Progress) -> int:
    """Rename in references too, or annotators would be marked wrong for using the new name."""
    known = select(Item).where(Item.document_id.in_(queries.reference_documents(access.project.id)))
    with access.read() as session:
        ids = session.scalars(known.with_only_columns(Item.id)).all()
    count = 0
    for batch in in_batches(ids, revising.BATCH, "Renaming in references", progress):
        with access.write_batch() as session:
            for item in session.scalars(known.where(Item.id.in_(batch))).all():
                if new := _renamed(item.source, renaming):
                    item.source, count = new, count + 1
    return count


def _rename_open(access: Access, renaming: Renaming, ids: Sequence[int]) -> int:
    count = 0
    with access.write_batch() as session:
        for item in session.scalars(select(Item).where(Item.id.in_(ids), _to_correct(access))).all():
            old = revisions.newest(session, item)
            if new := _renamed(old.analysis if old else item.source, renaming):
                stored, data = (
                    Stored(new, old.user_id if old else None, "rename"),
                    _logged(renaming) | {"kind": "rename"},
                )
                transitions.move(session, access, item, Action.REVISE, stored, Logged(data))
                count += 1
    return count


def _rename_drafts(access: Access, renaming: Renaming) -> int:
    """A draft that was up to date stays so: it moves on to the revision that the renaming made."""
    count = 0
    with access.write() as session:
        for draft in _drafts(session, access):
            if new := _renamed_draft(draft.data, renaming):
                draft.data = new
                count += 1
            newest = revisions.newest(session, session.get_one(Item, draft.item_id))
            if newest and newest.kind == "rename" and newest.base_id == draft.base_id:
                draft.base_id = newest.id
    return count


def _drafts(session: Session, access: Access) -> Sequence[Draft]:
    ours = select(Draft).join(Item).where(_ours(access), Item.status != Status.REPLACED)
    return session.scalars(ours).all()


def _renamed(analysis: Json, renaming: Renaming) -> Json | None:
    tree = Tree.from_json(analysis)
    return renaming.tree(tree).to_json() if renaming.uses(tree) else None


def _renamed_draft(data: Json, renaming: Renaming) -> Json | None:
    """A renamed draft without its undo history, which would bring the old name back."""
    draft = readable(TreeDraft.from_json, data)
    return new.to_json() if draft and (new := renaming.draft(draft)) != draft else None


def _logged(renaming: Renaming) -> Json:
    return {"labels": renaming.kind, "old": renaming.old, "new": renaming.new}

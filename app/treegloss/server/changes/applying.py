"""Applying a change. One transaction makes all its revisions, so it happens whole or not at all."""

from more_itertools import sliced
from sqlalchemy import ColumnElement, Select, delete, func, select, update
from sqlalchemy.orm import Session, aliased

from treegloss.errors import UserError
from treegloss.progress import Progress
from treegloss.server.changes import carrying, previews, proposals, subjects
from treegloss.server.changes.interface import Applying, Change, change_of
from treegloss.server.changes.tables import Preview, Proposal
from treegloss.server.changes.transformation import Transformation
from treegloss.server.corpus.lifecycle import revising
from treegloss.server.corpus.search import segments
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning import updates
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Json, Permission, jobs, now, unindexed
from treegloss.server.platform.tables import Job
from treegloss.server.projects import tiers
from treegloss.tiers.declaration import Tier
from treegloss.tiers.stored import tiers_in
from treegloss.wording import amounts, counted

GONE = "Its preview is no longer kept. Preview the change again."
MAX_NAMED = 500
"""Of the sentences that a change had to leave alone, so many are named."""


def start(access: Access, preview_id: int, seen: tuple[int, bool] | None = None) -> Job:
    """Ask for the job that applies what is ticked. Asking again gives the same job, unless that failed.

    ``seen`` is how many ticked sentences a page showed, and whether it had the box for what is hidden ticked.
    """
    with access.write() as session:
        preview = previews.find(session, access, preview_id)
        if job := previews.job_of(session, preview):
            return job
        if not preview.is_complete:
            raise UserError(preview.problem or "Wait until the preview is complete.")
        whole = proposals.summary(session, access, preview)
        ticked = sum(group.ticked for group in whole.groups)
        if seen not in (None, (ticked, bool(whole.hidden))):
            raise UserError(
                "Nothing was changed, because the ticks were altered in another tab. Reload this page."
            )
        if not whole.can_apply:
            advice = " Tick at least one sentence." * bool(whole.groups)
            raise UserError(f"This would change nothing.{advice}")
        params = preview.params | {"preview": preview.id}
        job = jobs.request(session, preview.kind, access.project.id, access.user_id, params)
        preview.job_id = job.id
        return job


def submit(access: Access, kind: str, params: Json) -> Job:
    """Ask for a job that applies a change unseen. Unless ``blind`` is false, that reaches what is hidden."""
    access.require(Permission.MANAGE)
    change_of(access, kind, params).check()
    return jobs.submit(access, kind, params)


def run(access: Access, cache: Cache, models: Models, job: Job, progress: Progress) -> Json:
    """The job of a change, or of its undoing. Until it has ended, nothing has changed."""
    access.require(Permission.MANAGE)
    undone = jobs.get(access, job.kind, job.params["undoes"]) if "undoes" in job.params else None
    change = carrying.change_of_job(access, job)
    preview = _preview(access, job)
    previews.compute(access, cache, change, preview, progress)
    applying = Applying(job, preview, cache, models, progress, undone)
    change.original.prepare(applying)
    progress("Changing the sentences", 0.0)
    brought = _tiers_brought(access, cache, change, preview) if change.original.brings_tiers else []
    with access.write_batch() as session:  # This leaves little for the transaction that others wait for.
        _catch_up(session, access, change, preview.id)
    with access.write() as session:
        access.db.backend.begin_large_write(session)
        preview = _catch_up(session, access, change, preview.id)
        result = _apply(session, access, change, applying._replace(preview=preview))
        tiers.add(session, access.project.id, brought)
        # The job ends with its work, so that no kill can make it look undone, or do it twice.
        ended = {"state": "done", "message": result.pop("message"), "result": result, "updated_at": now()}
        session.execute(update(Job).filter_by(id=job.id).values(ended))
    return result | {"message": ended["message"]}


def _tiers_brought(access: Access, cache: Cache, change: Change, preview: Preview) -> list[Tier]:
    new = select(Proposal.analysis).where(proposals.is_wanted(preview), Proposal.analysis.is_not(None))
    with access.read() as session:
        found = tiers_in(
            filter(None, session.scalars(new.order_by(Proposal.id).execution_options(yield_per=500)))
        )
    lacking = {tier.key for tier in found} - {tier.key for tier in tiers.declared(access.project)}
    return [tier for tier in change.declarations(cache) if tier.key in lacking] + found if lacking else found


def _preview(access: Access, job: Job) -> Preview:
    with access.write() as session:
        preview = session.scalar(select(Preview).filter_by(project_id=access.project.id, job_id=job.id))
        if preview is None and "preview" in job.params:
            raise UserError(GONE)
        if preview is None:
            session.add(preview := previews.blank(session, access, job.kind, job.params))
            # Nobody is to look at it: that of an undoing hides nothing.
            preview.job_id, preview.expires_at = job.id, now()
            preview.with_hidden = job.params.get("blind", True)
        return preview


def _catch_up(session: Session, access: Access, change: Change, preview_id: int) -> Preview:
    """Propose a thorough change for what has been saved since. What is not ticked stays so."""
    preview = session.get(Preview, preview_id)
    if preview is None or not preview.is_complete:
        raise UserError(GONE)
    if not (isinstance(change, Transformation) and change.is_thorough):
        return preview
    imported = select(subjects.ADDRESS).where(
        Item.project_id == access.project.id, Item.id > preview.last_item
    )
    for later in sliced(session.scalars(_saved_since(preview).union(imported)).all(), 500):
        ours = (Proposal.preview_id == preview.id) & Proposal.sentence_id.in_(later)
        due = list(set(later) - set(session.scalars(_spared(preview).where(ours))))
        session.execute(delete(Proposal).where(ours, Proposal.sentence_id.in_(due) | Proposal.is_ticked))
        found = change.found(change.load(session, Item.id.in_(due) | Item.original_id.in_(due)))
        previews.store(session, [previews.proposal(access, change, preview, *pair) for pair in found])
    fresh = previews.blank(session, access, preview.kind, preview.params)
    preview.newest, preview.last_item = fresh.newest, fresh.last_item
    return preview


def _saved_since(preview: Preview) -> Select:
    """The sentences that have a newer revision than the preview, or one of whose copies has."""
    item, revision = aliased(Item), aliased(Revision)
    saved = select(func.coalesce(item.original_id, item.id)).join(revision, revision.item_id == item.id)
    return saved.where(revision.id > preview.newest, unindexed(item.project_id) == preview.project_id)


def _apply(session: Session, access: Access, change: Change, applying: Applying) -> Json:
    job, preview = applying.job, applying.preview
    generation = updates.generation_due(session, access.project.id)
    wanted = select(Proposal.id).where(proposals.is_wanted(preview), Proposal.analysis.is_not(None))
    is_current: ColumnElement[bool] = (
        subjects.revisable(access)
        .where(Item.id == Proposal.item_id, Proposal.sentence_id == subjects.ADDRESS)
        .where(Item.revision_id.is_not_distinct_from(Proposal.base_id), change.original.revisable(applying))
        .exists()
    )
    # A sentence's versions change together or not at all, so that no change makes them disagree.
    is_current &= Proposal.sentence_id.not_in(_saved_since(preview))
    edited = wanted.where(Proposal.item_id.is_not(None), ~is_current).with_only_columns(Proposal.sentence_id)
    left = set(session.scalars(edited)) | change.left(session, preview)
    left |= change.original.start(session, applying, wanted.where(is_current))
    is_partial = Proposal.sentence_id.in_(_spared(preview).correlate(None)).label("is_partial")
    columns = Proposal.id, Proposal.item_id, Proposal.analysis, Proposal.text, is_partial
    kind, data = "undo" if applying.undone else job.kind, {"kind": job.kind, "job": job.id, **change.logged}
    revising.revise_all(
        session, access, wanted.where(is_current).with_only_columns(*columns), kind, job.id, data
    )
    revised = select(func.count(subjects.ADDRESS.distinct())).join(Revision, Revision.item_id == Item.id)
    earlier = (applying.undone and applying.undone.result) or {}
    result: Json = {
        "sentences": session.scalar(revised.select_from(Item).where(Revision.job_id == job.id)) or 0,
        "edited": len(left),
        "items": sorted(id for id in left if id)[:MAX_NAMED],
        "blind": preview.with_hidden,
        "spared": sorted({*session.scalars(_spared(preview)), *earlier.get("spared", ())}),
    }
    result["drafts"] = carrying.carry_drafts(
        session, access, carrying.Applied(job.id, change, result), applying.undone
    )
    result |= change.original.finish(session, applying)
    result["generation"] = updates.generation_due(session, access.project.id)
    result["retrains"] = result["generation"] > generation
    jobs.request(session, segments.KIND, access.project.id)
    return result | {"message": _message(result)}


def _spared(preview: Preview) -> Select:
    """The sentences of which somebody has taken a tick away."""
    is_spared = ~Proposal.is_ticked | (func.json_array_length(Proposal.spared) > 0)
    found = select(Proposal.sentence_id).where(proposals.shown(preview), Proposal.can_tick, is_spared)
    return found.where(Proposal.sentence_id.is_not(None))


def _message(result: Json) -> str:
    changed = amounts({"sentence": result["sentences"], "draft": result["drafts"]})
    said = [f"Changed {changed}." if changed else "", result.get("more", "")]
    said = said if any(said) else ["Changed no sentence."]
    if result["edited"]:
        said.append(
            f"What has been edited since was left as it is, in {counted(result['edited'], 'sentence')}."
        )
    return " ".join(filter(None, said))

"""Reanalysing accepted sentences: a preview, the job that makes the revisions, and its undoing."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from more_itertools import sliced
from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from treegloss.errors import UserError
from treegloss.glosses.editing.reanalysis import Change, Place, Reanalysis, reverted
from treegloss.glosses.sentence import Sentence, Word
from treegloss.progress import Progress
from treegloss.server.changes import revising
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision, Status
from treegloss.server.learning.interface import Models
from treegloss.server.lexicon import concordance, lexicon
from treegloss.server.lexicon.concordance import Line
from treegloss.server.platform import Access, Json, Permission, jobs
from treegloss.server.platform.tables import Job, User
from treegloss.server.projects.settings import GlossSettings
from treegloss.wording import counted

KIND = "reanalysis"
PAGE, HISTORY, BATCH = 100, 200, 5000

_Changes = list[tuple[int, int, Json]]
_SENTENCE = func.coalesce(Item.original_id, Item.id)
"""All versions of a sentence count as one."""


class Occurrence(NamedTuple):
    key: str
    line: Line
    old: Word
    new: Word | None
    """None where the change cannot be made."""


class Preview(NamedTuple):
    occurrences: list[Occurrence]
    """One page of them."""
    total: int
    sentences: int
    changing: int
    """How many of the occurrences would be different afterwards."""
    unglossed: int
    """How many would lose a gloss, or gain a morpheme without one."""
    newest: int
    """The newest revision seen. Later ones were not previewed, and so are left alone."""


class Done(NamedTuple):
    job: Job
    user: str | None
    is_undone: bool


def _key(item_id: int, place: Place) -> str:
    return f"{item_id}.{place[0]}.{place[1]}"


def _matching(
    access: Access, models: Models, reanalyses: Sequence[Reanalysis], blind: bool = False
) -> Iterator[tuple[int, int, Sentence]]:
    """The model's index says where to look, unless it lags behind an earlier change.

    ``blind`` looks in blind work instead, which can be changed with the rest but is never shown.
    """

    @cache
    def may_match(form: str, gloss: str, pos: str) -> bool:
        return any(reanalysis.may_match(form, gloss, pos) for reanalysis in reanalyses)

    accepted = queries.accepted(access.project.id)
    if blind:
        batches = [queries.unlearned(access.project.id)]
    elif lexicon.is_behind(access):
        batches = [accepted]
    else:
        with models.use(access.project.id) as live:
            ids = sorted(live.model.matching(may_match))
        batches = [accepted.where(Item.id.in_(some)) for some in sliced(ids, BATCH)]
    with access.read() as session:
        for query in batches:
            for item_id, revision_id, analysis in session.execute(query.execution_options(yield_per=500)):
                morphemes = (m for word in analysis["words"] for m in word.get("morphemes", ()))
                if any(may_match(m["form"], m.get("gloss", ""), m.get("pos", "")) for m in morphemes):
                    yield item_id, revision_id, Sentence.from_json(analysis)


def newest_revision(access: Access) -> int:
    return access.db.scalar(select(func.max(Revision.id))) or 0


def _unglossed(word: Word) -> int:
    return sum(not m.gloss for m in word.morphemes)


def preview(access: Access, models: Models, changes: Sequence[Change], page: int) -> Preview:
    """A page of what would change. Each change finds what those before it leave, as in the job."""
    reanalyses, newest = [_checked(access, change) for change in changes], newest_revision(access)
    changed, found = cache(Reanalysis.changed), []
    for item_id, _, sentence in _matching(access, models, reanalyses):
        for reanalysis in reanalyses:
            places = list(reanalysis.places(sentence))
            for at, start in places:
                old, hits = sentence.words[at], [(at, start + n) for n in range(reanalysis.length)]
                found.append((item_id, sentence, hits, old, changed(reanalysis, old, start)))
            if places and reanalysis is not reanalyses[-1]:
                sentence = reanalysis.applied(sentence, places)
    shown = found[(page - 1) * PAGE : page * PAGE]
    with access.read() as session:
        lines = concordance.lines(session, {row[0] for row in shown})
        sentences = {
            sentence_id
            for some in sliced(list({row[0] for row in found}), BATCH)
            for sentence_id in session.scalars(select(_SENTENCE).where(Item.id.in_(some)))
        }
    occurrences = []
    for item_id, sentence, hits, old, new in shown:
        line = lines[item_id]._replace(sentence=sentence, hits=hits)
        occurrences.append(Occurrence(_key(item_id, hits[0]), line, old, new))
    pairs = [(old, new) for *_, old, new in found if new and new != old]
    unglossed = sum(_unglossed(new) > _unglossed(old) for old, new in pairs)
    return Preview(occurrences, len(found), len(sentences), len(pairs), unglossed, newest)


def _checked(access: Access, change: Change) -> Reanalysis:
    access.require(Permission.MANAGE)
    reanalysis = Reanalysis(change)
    if reanalysis.change.new_form and not GlossSettings.from_project(access.project).labelling.segmenting:
        raise UserError("In this project a word is one morpheme.")
    return reanalysis


def start(
    access: Access,
    changes: Sequence[Change],
    newest: int,
    only: Collection[str] | None = None,
    but: Collection[str] = (),
    blind: bool | None = None,
) -> Job:
    """Ask for the job. Occurrences are named by their keys in the preview.

    ``blind`` says whether all occurrences in blind work change too: by default, unless there is ``only``.
    """
    changes = [_checked(access, change).change for change in changes]
    if not all(change.has_new for change in changes):
        raise UserError("Say what they are to become.")
    if not changes or (only is not None and not only and not blind):
        raise UserError("Tick at least one row.")
    chosen: Json = {"only": None if only is None else sorted(only), "but": sorted(but)}
    chosen["blind"] = only is None if blind is None else blind
    return jobs.submit(
        access, KIND, {"changes": [change._asdict() for change in changes], "newest": newest, **chosen}
    )


def undo(access: Access, job_id: int) -> Job:
    """Ask for the job that takes back another."""
    access.require(Permission.MANAGE)
    job = jobs.get(access, KIND, job_id)
    if job.state in jobs.UNFINISHED:
        raise UserError("This reanalysis is still under way.")
    return jobs.submit(
        access, KIND, {"changes": job.params["changes"], "undoes": job.id, "back": not job.params.get("back")}
    )


def history(access: Access) -> list[Done]:
    query = select(Job, User.name).outerjoin(User, User.id == Job.user_id)
    query = query.where(Job.project_id == access.project.id, Job.kind == KIND).order_by(Job.id.desc())
    rows = access.db.rows(query.limit(HISTORY))
    undone = {job.params.get("undoes") for job, _ in rows if job.state != "failed"}
    return [Done(job, user, job.id in undone) for job, user in rows]


def run(access: Access, models: Models, job: Job, progress: Progress) -> Json:
    """The job that makes or undoes a reanalysis. It is safe to run again after it has been cut off."""
    progress("Finding the occurrences", 0.0)
    changes, edited = (
        _undoing(access, job.params["undoes"]) if "undoes" in job.params else _doing(access, models, job)
    )
    progress("Revising the sentences", 0.0)
    edited += len(changes) - revising.revise_many(access, changes, KIND, {"job": job.id}, job.id)
    revised = select(func.count(_SENTENCE.distinct())).join_from(Revision, Item, Revision.item_id == Item.id)
    count = access.db.scalar(revised.where(Revision.job_id == job.id))
    message = f"Changed {counted(count or 0, 'sentence')}."
    if edited:
        message += f" What has been edited since was left as it is, in {edited:,}."
    return {"message": message, "sentences": count}


def _doing(access: Access, models: Models, job: Job) -> tuple[_Changes, int]:
    reanalyses = [Reanalysis(Change(**change)) for change in job.params["changes"]]
    only, but = job.params["only"], set(job.params["but"])
    parts = [(_matching(access, models, reanalyses), None if only is None else set(only))]
    with_blind = job.params.get("blind", only is None)
    parts.append((_matching(access, models, reanalyses, blind=True), None))
    found = ((*row, chosen) for rows, chosen in parts for row in rows)
    with access.read() as session:
        own = set(session.scalars(select(Revision.id).filter_by(job_id=job.id)))
        unlearned = queries.unlearned(access.project.id).with_only_columns(Item.id, Item.original_id)
        sentence_of = dict(session.execute(unlearned).all())
        disclosed = set(
            session.scalars(select(Item.id).filter_by(project_id=access.project.id, status=Status.REVIEW))
        )
    changes, edited, changed = [], 0, set()
    for item_id, revision_id, sentence, chosen in found:
        # The versions of an accepted sentence follow it, or an adjudication would undo the change.
        above = sentence_of.get(item_id)
        if item_id in sentence_of and not (above in changed if above in disclosed else with_blind):
            continue
        new = sentence
        for reanalysis in reanalyses:
            keys = {_key(item_id, place): place for place in reanalysis.places(new)}
            new = reanalysis.applied(
                new, [keys[key] for key in (keys.keys() if chosen is None else keys.keys() & chosen) - but]
            )
        if new != sentence and revision_id <= job.params["newest"]:
            changes.append((item_id, revision_id, new.to_json(compact=True)))
            changed.add(item_id)
        elif new != sentence and revision_id not in own:
            edited += 1
    return changes, edited


def _undoing(access: Access, job_id: int) -> tuple[_Changes, int]:
    made, base = aliased(Revision), aliased(Revision)
    query = queries.annotated(access.project.id).add_columns(base.analysis, made.analysis)
    query = query.join(made, (made.item_id == Item.id) & (made.job_id == job_id)).join(
        base, base.id == made.base_id
    )
    changes, edited = [], 0
    for item_id, revision_id, *analyses in access.db.rows(query):
        current, before, after = map(Sentence.from_json, analyses)
        restored, words = reverted(before, after, current)
        edited += bool(words)
        if restored != current:
            changes.append((item_id, revision_id, restored.to_json(compact=True)))
    return changes, edited

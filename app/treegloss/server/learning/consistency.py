"""The consistency report: equal strings that are analysed differently, and labels that are likely slips."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from hashlib import blake2b
from math import ceil, prod
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field
from sqlalchemy import select

from treegloss.evaluation import slips
from treegloss.progress import Progress
from treegloss.search.values import Occurrence, Uncertain
from treegloss.server.corpus import queries
from treegloss.server.corpus.search import finding, segments
from treegloss.server.corpus.search.finding import Hit
from treegloss.server.corpus.tables import Item
from treegloss.server.learning import updates
from treegloss.server.learning.live import LiveModels, example
from treegloss.server.platform import Access, Cache, Json, Permission, jobs, now, resources
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Job
from treegloss.server.projects.tasks import Task, task_named

KIND = "consistency"
KEPT, EXAMPLES, ANALYSES = 300, 5, 6
JUDGED = 2000
"""The model judges the sentences that were accepted last."""
COUNTED = 5000
"""The labels of so many sentences, with those, tell what is usual in which surroundings."""
LEFT_OUT = 0.02
"""The share of all sentences that it judges at a time. Leaving out one takes the parser nearly as long."""
PAGE = 10


class Variant(NamedTuple):
    analysis: str
    times: int
    examples: list[Hit]
    excerpt: Json
    marks: list[str]
    """Where the excerpt differs from that of the commonest analysis."""


class ReportFacts(Answer):
    time: str
    sentences: int
    judged: int
    strings: int
    doubts: int
    changed: int = Field(description="Sentences that the report named, and that have changed since")


class Page(NamedTuple):
    about: ReportFacts
    total: int
    strings: list[tuple[str, list[Variant]]]
    uncertain: list[tuple[float, str, Hit]]


def start(access: Access, document: int | None = None) -> Job:
    access.require(Permission.MONITOR)
    return jobs.submit(access, KIND, {"document": document})


def pending(access: Access) -> Job | None:
    """The job that is making the report, or has failed to."""
    return next(iter(jobs.recent(access, KIND, 1)), None)


def renew(access: Access, changed_at: datetime) -> None:
    """Make a report anew that is older than a change to many sentences, once the model has learned that."""
    project_id = access.project.id
    with access.read() as session:
        report = resources.get(session, project_id, KIND)
        is_behind = updates.generation_in_use(session, project_id) < updates.generation_due(
            session, project_id
        )
    is_older = report and datetime.fromisoformat(report["about"]["time"]) < changed_at
    if is_older and not is_behind and not pending(access):
        start(access, report.get("document"))


def run(access: Access, cache: Cache, job: Job, progress: Progress) -> None:
    document, began = job.params["document"], now()
    with access.read() as session:
        keys = segments.keys(session, access.project.id, Item.is_learned.expression).tolist()
        latest = select(segments.KEY).where(queries.in_project(access.project.id), Item.is_learned)
        latest = latest.where(Item.document_id == document) if document else latest
        judged = list(session.scalars(latest.order_by(Item.revision_id.desc()).limit(JUDGED)))
    strings = _strings(access, keys, progress)
    doubts = _least_likely(
        _uncertain(access, cache, judged, len(keys), progress), _unsuited(access, judged, keys, progress)
    )
    report = {"strings": strings, "doubts": doubts, "document": document}
    about = {"time": began, "sentences": len(keys), "judged": len(judged)}
    with access.write() as session:
        resources.put(session, access.project.id, KIND, report | {"about": about})


def page(access: Access, part: str, number: int) -> Page | None:
    """A page of the report, without what has been changed since it was made."""
    with access.read() as session:
        if (report := resources.get(session, access.project.id, KIND)) is None:
            return None
        named = [key for _, variants in report["strings"] for *_, places in variants for key, _ in places]
        named += [key for key, *_ in report["doubts"]]
        still = select(segments.KEY).where(Item.id.in_({key >> 32 for key in named}), Item.is_learned)
        current = set(session.scalars(still.where(queries.in_project(access.project.id))))
        strings = [
            (words, left)
            for words, variants in report["strings"]
            if len(left := _left(variants, current)) > 1
        ]
        uncertain = [label for label in report["doubts"] if label[0] in current]
        changed = len(set(named) - current)
        about = ReportFacts(**report["about"], strings=len(strings), doubts=len(uncertain), changed=changed)
        chosen = slice((number - 1) * PAGE, number * PAGE)

        def hit(key: int, refs: list[str]) -> Hit:
            return finding.shown(session, access, dict(segments.stored(session, [key]))[key], refs)

        if part == "doubts":
            return Page(
                about,
                len(uncertain),
                [],
                [(p, text, hit(key, [ref])) for key, p, ref, text in uncertain[chosen]],
            )
        shown = [
            (
                words,
                [(text, times, [hit(*place) for place in places[:3]]) for text, times, places in variants],
            )
            for words, variants in strings[chosen]
        ]
    task = task_named(access.project.task)
    return Page(about, len(strings), [(words, _drawn(task, variants)) for words, variants in shown], [])


def _drawn(task: Task, variants: list[tuple[str, int, list[Hit]]]) -> list[Variant]:
    """The variants with their excerpts. The first is marked where the second differs from it."""
    firsts = (examples[0] for *_, examples in variants)
    excerpts = [task.searchable.excerpt(task.value(hit.analysis), hit.refs[0]).to_json() for hit in firsts]
    comparisons = [task.compare(excerpts[0], excerpt).keeping() for excerpt in excerpts[1:]]
    marks = [comparisons[0].marks(0), *(comparison.marks(1) for comparison in comparisons)]
    return [Variant(*variant, excerpts[n], marks[n]) for n, variant in enumerate(variants)]


def _left(variants: list, current: set[int]) -> list:
    kept = (
        (text, times, places, [one for one in places if one[0] in current])
        for text, times, places in variants
    )
    return [(text, times - len(places) + len(left), left) for text, times, places, left in kept if left]


def _analyses(
    access: Access, keys: list[int], stage: str, progress: Progress
) -> Iterator[tuple[int, segments.Stored]]:
    for start in range(0, len(keys), segments.BATCH):
        with access.read() as session:
            some = list(segments.stored(session, keys[start : start + segments.BATCH]))
        for done, one in enumerate(some, start):
            progress(stage, done / len(keys))
            yield one


def _strings(access: Access, keys: list[int], progress: Progress) -> list:
    """A first pass keeps only hashes. A rare analysis of a string with a usual one comes first."""
    task = task_named(access.project.task)

    def occurrences(some: list[int], stage: str) -> Iterator[tuple[int, Occurrence]]:
        for key, stored in _analyses(access, some, stage, progress):
            yield from ((key, one) for one in task.searchable.occurrences(task.value(stored.analysis)))

    seen = (
        (_hash(one.words), _hash(one.analysis), key) for key, one in occurrences(keys, "Comparing strings")
    )
    table = np.fromiter(seen, np.dtype((np.int64, 3)))
    pairs, counts = np.unique(table[:, :2], axis=0, return_counts=True)
    strings, starts, kinds = np.unique(pairs[:, 0], return_index=True, return_counts=True)
    if not (kinds > 1).any():
        return []
    most, least = np.maximum.reduceat(counts, starts), np.minimum.reduceat(counts, starts)
    rivals = np.add.reduceat(counts, starts) - most
    oddness = np.where(kinds > 1, most / np.maximum(least + rivals, 1), 0)
    ranks = {int(strings[at]): rank for rank, at in enumerate(np.argsort(-oddness)[:KEPT]) if kinds[at] > 1}
    holding = np.unique(table[np.isin(table[:, 0], list(ranks)), 2]).tolist()
    times: dict[str, Counter[str]] = defaultdict(Counter)
    places: dict[tuple[str, str], list] = defaultdict(list)
    for key, one in occurrences(holding, "Collecting examples"):
        if _hash(one.words) in ranks:
            times[one.words][one.analysis] += 1
            if len(places[one[:2]]) < EXAMPLES:
                places[one[:2]].append((key, one.refs))
    return [
        (words, [(text, count, places[words, text]) for text, count in times[words].most_common(ANALYSES)])
        for words in sorted(times, key=lambda words: ranks[_hash(words)])
    ]


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _least_likely(*judgements: dict[int, list[Uncertain]]) -> list:
    """The least likely label of each sentence. A part that several judges doubt is the less likely for it."""
    found = []
    for key in sorted(set[int]().union(*judgements)):
        # The gravest doubt about a part comes last, and so stays.
        doubts = [{one.ref: one for one in sorted(some.get(key, ()), reverse=True)} for some in judgements]
        joint = [
            one._replace(probability=prod(other[ref].probability for other in doubts if ref in other))
            for ref, one in ChainMap(*doubts).items()
        ]
        found += [(key, *label) for label in sorted(joint)[:1]]
    return sorted(found, key=lambda label: label[1])[:KEPT]


def _unsuited(
    access: Access, judged: list[int], keys: list[int], progress: Progress
) -> dict[int, list[Uncertain]]:
    """The labels that do not suit their surroundings. A large corpus is counted in an even sample."""
    task, others = task_named(access.project.task), sorted(set(keys) - set(judged))
    others = others[:: ceil(len(others) / (COUNTED - len(judged))) or 1]

    def values(some: list[int]) -> Iterator[tuple[int, Any]]:
        return (
            (key, task.value(one.analysis))
            for key, one in _analyses(access, some, "Counting labels", progress)
        )

    return slips.unsuited(values(judged), (value for _, value in values(others)))


def _uncertain(
    access: Access, cache: Cache, keys: list[int], known: int, progress: Progress
) -> dict[int, list[Uncertain]]:
    """The unlikely labels, by a model of this job's own, which goes when the job ends."""
    models, found = LiveModels(access.db, cache), dict[int, list[Uncertain]]()
    rounds = ceil(len(keys) / ceil(max(known, 1) * LEFT_OUT))
    for turn in range(rounds):
        progress("Asking the model", turn / rounds)
        with models.locked(access.project.id) as loaded:
            with access.read() as session:
                revisions = {
                    key: one.item.revision_id for key, one in segments.stored(session, keys[turn::rounds])
                }
                examples = {
                    key: example(session, loaded, id)
                    for key, id in revisions.items()
                    if id and id in loaded.model
                }
            found.update(zip(examples, loaded.model.uncertain_labels([*examples.values()]), strict=True))
    return found

"""Writing a release, or one of its splits, to a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Literal

from pydantic import Field
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.progress import Progress, quietly
from treegloss.server.corpus.lifecycle import blind
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access, Cache, Json, jobs
from treegloss.server.platform.tables import Job
from treegloss.server.releases import releases, report
from treegloss.server.releases.contents import Contents
from treegloss.server.releases.splits import TITLES
from treegloss.server.releases.tables import Release, ReleaseAnalysis, ReleaseDocument, ReleaseSentence, Split
from treegloss.server.transfer import departures, exports
from treegloss.server.transfer.exports.collecting import Collector
from treegloss.server.transfer.exports.publishing import WithTexts

Part = Literal["whole", "each", Split]


class ReleaseRequest(exports.FileOptions):
    lexicon: WithTexts = Field(default="used", description="Which of today's entries go with the texts")
    split: Part = Field(default="whole", description="“each” is a zip with a file for each, and the report")


def _checked(session: Session, access: Access, release_id: int, part: Part) -> Release:
    """A release is whole or refused, so nothing is left out for somebody who annotates a sentence anew."""
    release = releases.get(session, access, release_id)
    hidden = releases.sentences(ReleaseSentence.id).where(
        ReleaseDocument.release_id == release.id,
        ReleaseAnalysis.sentence_id.in_(blind.answers_hidden(access)),
    )
    if part in TITLES:
        if part not in release.counts:
            raise UserError(f"Release {release.name} has no sentence in “{part}”.")
        hidden = hidden.where(ReleaseSentence.split == part)
    if session.scalar(hidden.limit(1)):
        raise blind.Locked(
            "You take part in blind work on sentences of this release, and it would show you their answers. "
            "Ask somebody who does not, or wait until that work is done."
        )
    return release


@contextmanager
def prepared(
    access: Access, models: Models, release_id: int, request: ReleaseRequest, progress: Progress = quietly
) -> Iterator[exports.Export]:
    format, part = exports.format_named(access, request.format), request.split
    with access.read() as session:
        release = _checked(session, access, release_id, part)
        source = Contents(session, release)
    files = []
    for one in release.counts if part == "each" else [part]:
        rows = [sentence.as_row() for sentence in source.sentences if one in ("whole", sentence.split)]
        if request.separate:
            folder = f"{one}/" if part == "each" else ""
            files += [(folder + name, some) for name, some in exports.by_document(source, rows)]
        else:
            files.append((one, rows))
    entries = [row for _, rows in files for row in rows]
    collector = Collector(access, models, source, entries, format.name, progress)
    stem = f"{access.project.name} {release.name}" + f" {part}" * (part in TITLES)
    is_zip = request.separate or part == "each"
    title = request.title or f"{access.project.name} {release.name}"
    request = request.model_copy(update={"title": title})
    with exports.assembled(collector, format, request, stem, files, is_zip) as export:
        if part == "each" and not format.for_print:  # The report names restricted sentences too.
            earlier = export.enclosures.get(report.NAME, ())  # FLEx's download has steps under that name.
            export.enclosures[report.NAME] = chain(earlier, report.written(access, release_id))
        departures.record(access, release.created_at)
        yield export


def submit(access: Access, release_id: int, request: ReleaseRequest) -> Job:
    """Ask for the job that writes the file."""
    with access.read() as session:
        _checked(session, access, release_id, request.split)
    request.format = exports.format_named(access, request.format).name
    return jobs.submit(access, releases.EXPORT_KIND, request.model_dump() | {"release": release_id})


def run(access: Access, cache: Cache, models: Models, job: Job, progress: Progress) -> Json:
    with prepared(access, models, job.params["release"], ReleaseRequest(**job.params), progress) as export:
        return exports.keep(access, cache, job, export, progress)

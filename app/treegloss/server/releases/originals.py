"""A release portions the files of its documents. When those go, it keeps only its own sentences of them."""

from contextlib import suppress

from sqlalchemy import delete, select, update

from treegloss.errors import UserError
from treegloss.formats.table import named
from treegloss.formats.verbatim.output import allotted
from treegloss.formats.verbatim.revising import revised
from treegloss.formats.writing import Writer
from treegloss.server.corpus import originals
from treegloss.server.corpus.originals import Kept
from treegloss.server.platform import Database
from treegloss.server.platform.database import blobs
from treegloss.server.platform.tables import Project
from treegloss.server.projects.tasks import task_named
from treegloss.server.releases.tables import (
    Release,
    ReleaseAnalysis,
    ReleaseDocument,
    ReleaseOriginal,
    ReleaseSentence,
)
from treegloss.server.transfer.exports.verbatim import as_stored


def _trimmed(db: Database, kept: Kept, document_id: int, task: str) -> Kept | None:
    own = select(ReleaseSentence.name, ReleaseAnalysis.analysis).join(ReleaseAnalysis)
    rows = db.rows(own.where(ReleaseSentence.document_id == document_id).order_by(ReleaseSentence.id))
    values = [task_named(task).value(analysis) for _, analysis in rows]
    values = [value._replace(id=value.id and row.name) for value, row in zip(values, rows, strict=True)]
    files = []
    with suppress(UserError):
        whole = list(kept.opened(db))
        writer = Writer(named(whole[0].format, task))
        for portion in allotted(whole, values, [row.name for row in rows], writer):
            assert portion.original
            if not (
                made := revised(portion.original, portion.values, writer, as_stored(task), portion.names)
            ):
                return None
            files.append((portion.original._replace(data=made.data), made.count))
        return kept if [one for one, _ in files] == whole else originals.put(db, files)
    return None


def trim(db: Database, document_id: int) -> None:
    """Take the sentences that were not released out of the files that releases have of a document."""
    columns = (getattr(ReleaseOriginal, name) for name in ("id", "document_id", *Kept._fields))
    found = select(Project.id, Project.task, *columns).select_from(ReleaseOriginal).join(ReleaseDocument)
    found = found.join(Release).join(Project).where(ReleaseDocument.source_id == document_id)
    for project_id, task, id, own_id, *fields in db.rows(found):
        if (new := _trimmed(db, old := Kept(*fields), own_id, task)) != old:
            change = update(ReleaseOriginal).values(new._asdict()) if new else delete(ReleaseOriginal)
            with db.write(project_id) as session:
                session.execute(change.filter_by(id=id))
            blobs.release(db, old.blob_id)

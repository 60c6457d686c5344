"""Updating a project's sentences from a file, which is a kind of change."""

import io
from collections.abc import Sequence

from pydantic import Field

from treegloss.server.changes import previews
from treegloss.server.changes.tables import Preview
from treegloss.server.platform import Access, Cache
from treegloss.server.platform.events import ShortText
from treegloss.server.transfer import imports, uploads
from treegloss.server.transfer.imports import intake

KIND = intake.UPDATE
AT_ONCE = 100_000
"""Files of so many bytes are compared while somebody waits."""


class Choices(intake.Choices):
    purpose: ShortText = Field(default=KIND, description="It is ignored")
    finished: bool = Field(
        default=False, description="Accept the analyses that wait to be corrected here, as the file has them"
    )


def begin(
    access: Access, cache: Cache, upload_ids: Sequence[int], choices: Choices, waits: bool = True
) -> Preview:
    """Begin the preview of an update from these uploads."""
    files = uploads.opened(access, upload_ids)
    imports.check_annotator(access, choices.annotator)
    params = choices.model_dump(include={"format", "mapping", "annotator", "merge", "finished"})
    params |= {"name": uploads.title(files), "uploads": list(upload_ids)}
    size = sum(file.content.seek(0, io.SEEK_END) for file in files if isinstance(file.content, io.IOBase))
    return previews.begin(
        access, cache, KIND, params, previews.WAIT_SECONDS if waits and size < AT_ONCE else 0
    )

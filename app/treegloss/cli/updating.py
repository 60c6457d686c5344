"""treegloss import --as update."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from treegloss.cli.files import warn
from treegloss.cli.progress import progress_bar
from treegloss.errors import UserError
from treegloss.server.changes import applying, history, previews, proposals
from treegloss.server.changes.interface import KEPT
from treegloss.server.changes.proposals import PreviewPage
from treegloss.server.platform import Access, jobs
from treegloss.server.site import Site
from treegloss.server.transfer import updates, uploads
from treegloss.server.transfer.updates import judging
from treegloss.server.transfer.updates.change import Update
from treegloss.wording import counted

POLL_SECONDS = 0.2


def update(
    site: Site,
    access: Access,
    files: Sequence[Path],
    choices: updates.Choices,
    is_preview: bool,
    taken: Sequence[int],
) -> None:
    """Tell what the files would change and, unless that is all, apply what a preview has ticked at first.

    ``taken`` are uploads that are there already.
    """
    upload_ids = [*taken, *(_upload(access, path) for path in files)]
    preview = updates.begin(access, site.cache, upload_ids, choices, waits=False)
    try:
        change = Update(access, preview.params)
        with progress_bar() as progress:
            # A running server may take the preview over.
            while not (preview := previews.get(access, preview.id)).is_complete:
                previews.compute(access, site.cache, change, preview, progress)
        warn(change.warnings)
        whole = proposals.page(access, preview.id)
        _show(access, whole)
        if is_preview or not any(group.ticked for group in whole.groups):
            click.echo("Nothing was changed.")
        else:
            _apply(site, access, preview.id)
        if waiting := sum(group.sentences for group in whole.groups if group.verdict == judging.CONFLICT):
            click.echo(f"To settle {counted(waiting, 'conflict')}, choose the file under Data → Upload.")
    finally:
        uploads.remove(access, upload_ids)
        if not previews.get(access, preview.id).job_id:
            previews.discard(access, preview.id)


def _upload(access: Access, path: Path) -> int:
    with TemporaryDirectory() as folder:
        packed = Path(shutil.make_archive(f"{folder}/files", "tar", path)) if path.is_dir() else path
        with packed.open("rb") as file:
            return uploads.add(access, file, path.resolve().name).id


def _show(access: Access, whole: PreviewPage) -> None:
    for group in whole.groups:
        first = proposals.page(access, whole.id, verdict=group.verdict).proposals
        names = ", ".join(one.name for one in first) + ", …" * (group.sentences > len(first))
        click.echo(
            f"{group.title}: {group.sentences:,}" + f" ({names})" * (group.verdict != judging.UNCHANGED)
        )
        for note in dict.fromkeys(one.note for one in first if one.note) if group.verdict == KEPT else ():
            click.echo(f"  {note}")


def _apply(site: Site, access: Access, preview_id: int) -> None:
    job = applying.start(access, preview_id)
    with progress_bar() as progress:
        site.jobs.run(job.id, progress)
    while (change := history.get(access, job.id)).state in jobs.UNFINISHED:
        time.sleep(POLL_SECONDS)
        site.jobs.run(job.id)
    if change.state != "done":
        raise UserError(change.message)
    click.echo(change.message)

"""``treegloss convert``."""

from pathlib import Path

import click

from treegloss.cli import files
from treegloss.cli.progress import spinner
from treegloss.formats import GLOSSES, TREES, FormatError, format_for, read_file


def _fits(output: Path, target: str | None, kind: str) -> bool:
    try:
        return bool(format_for(str(output), target, kind))
    except FormatError:
        return False


@click.command("convert")
@click.argument("source", metavar="INPUT", type=files.INPUT)
@files.from_option
@files.map_option
@files.output_options
@files.crossings_option
@click.option("--dry-run", is_flag=True, help="Only tell what would be lost.")
def command(
    source: Path,
    source_format: str | None,
    mapping: dict[str, str],
    output: Path,
    target_format: str | None,
    crossings: str,
    dry_run: bool,
) -> None:
    """Write INPUT in another format, and tell what that format cannot hold.

    INPUT is a file, a folder or an archive. A format of several files is written as a zip, or into a new
    folder if the output has no extension.
    """
    # Sentences that are yet to be annotated can become either kind, so there the output decides.
    for_glosses = _fits(output, target_format, GLOSSES) and not _fits(output, target_format, TREES)
    reading = read_file(source, source_format, GLOSSES if for_glosses else None, mapping)
    format = files.output_format(output, target_format, [source], reading.format.kind, reading.format)
    with spinner("Converting", output):
        files.write(files.told(reading), output, format, crossings, reading.header, dry_run)

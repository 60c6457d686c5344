"""``treegloss convert``."""

from pathlib import Path

import click

from treegloss.cli import files
from treegloss.formats import GLOSS_FORMATS, GLOSSES


@click.command("convert")
@click.argument("source", metavar="INPUT", type=files.FILE)
@files.from_option
@files.output_options
@files.crossings_option
def command(
    source: Path, source_format: str | None, output: Path, target_format: str | None, crossings: str
) -> None:
    """Write INPUT in another format, and tell what that format cannot hold."""
    # A list of bare sentences can become either kind, so there the output decides.
    for_glosses = target_format in GLOSS_FORMATS or (not target_format and output.suffix.lower() == ".tsv")
    values, found = files.read(source, source_format, GLOSSES if for_glosses else None)
    files.write(values, output, files.output_format(output, target_format, [source], found.kind), crossings)

"""``treegloss convert``."""

from pathlib import Path

import click

from treegloss.cli import files


@click.command("convert")
@click.argument("source", metavar="INPUT", type=files.FILE)
@files.from_option
@files.output_options
def command(
    source: Path, source_format: str | None, output: Path, target_format: str | None, crossings: str
) -> None:
    """Write INPUT in another format, and tell what that format cannot hold."""
    format = files.output_format(output, target_format, [source])
    files.write(files.read(source, source_format)[0], output, format, crossings)

"""``treegloss inspect``."""

import json
from pathlib import Path

import click

from treegloss.cli import files
from treegloss.formats import read_file


@click.command("inspect")
@click.argument("source", metavar="FILE", type=files.FILE)
@files.from_option
@files.json_option
def command(source: Path, source_format: str | None, as_json: bool) -> None:
    """Check FILE, and tell its format and its numbers of sentences, overt tokens, phrases and gaps."""
    reading = read_file(source, source_format)
    counts = dict.fromkeys(("sentences", "tokens", "nodes", "gaps"), 0)
    for tree in reading:
        for name, count in zip(counts, (1, len(tree.tokens), len(tree.nodes), len(tree.gaps)), strict=True):
            counts[name] += count
    if as_json:
        click.echo(json.dumps({"format": reading.format.name, **counts, "warnings": reading.warnings}))
        return
    click.echo(f"{'format':<11}{reading.format.title}")
    for name, count in counts.items():
        click.echo(f"{name:<11}{count:,}")
    for warning in reading.warnings:
        click.echo(f"{'warning':<11}{warning}")

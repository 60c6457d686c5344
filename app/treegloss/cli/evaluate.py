"""``treegloss evaluate``."""

import json
from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.progress import progress_bar
from treegloss.cli.training import read_treebank, train, training_options
from treegloss.formats import FormatError


@click.command("evaluate")
@click.argument("source", metavar="GOLD", type=files.FILE)
@files.from_option
@training_options
@click.option("--online", is_flag=True, help="Learn each gold tree after being scored on it.")
@click.option("--interactive", is_flag=True, help="Count the edits of an annotator who knows the gold tree.")
@files.json_option
def command(
    source: Path, source_format: str | None, online: bool, interactive: bool, as_json: bool, **training: Any
) -> None:
    """Parse the words of the treebank GOLD, and score the suggestions against its trees."""
    gold = read_treebank(source, source_format)
    if not gold:
        raise FormatError("The file has no trees to score against.", str(source))
    with progress_bar() as progress:
        system = train(progress, **training)
        from treegloss.studies.evaluation import evaluate

        report = evaluate(system, gold, online, interactive)
    if as_json:
        click.echo(json.dumps(report))
        return
    for name, value in report.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {figure}" for key, figure in value.items())
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        if value is not None:
            click.echo(f"{name:<15}{value}")

"""``treegloss gloss``."""

from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.progress import progress_bar
from treegloss.cli.training import glosser_options, seed_options, train_glosser
from treegloss.formats import GLOSSES


@click.command("gloss")
@click.argument("source", metavar="INPUT", type=files.FILE)
@files.from_option
@files.output_options
@seed_options
@glosser_options
def command(
    source: Path, source_format: str | None, output: Path, target_format: str | None, **training: Any
) -> None:
    """Fill the empty glosses of INPUT, and the segmentation where it has none, marked as guesses."""
    inputs = [source, training["seed"], training["word_list"] or source]
    format = files.output_format(output, target_format, inputs, GLOSSES)
    sentences, _ = files.read(source, source_format, GLOSSES)
    with progress_bar() as progress:
        glossed = list(train_glosser(progress, **training).gloss_all(sentences))
    files.write(glossed, output, format)

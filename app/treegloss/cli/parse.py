"""``treegloss parse``."""

from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.progress import progress_bar
from treegloss.cli.training import parser_options, seed_options, train


@click.command("parse")
@click.argument("source", metavar="INPUT", type=files.FILE)
@files.from_option
@files.output_options
@files.crossings_option
@seed_options
@parser_options
def command(
    source: Path,
    source_format: str | None,
    output: Path,
    target_format: str | None,
    crossings: str,
    **training: Any,
) -> None:
    """Write the best tree for each sentence of INPUT.

    Of a treebank, only the words, ids and given tiers (dependency arcs with their tags, and glosses) are
    used. Sentences without trees keep their tags, lemmas and morphology.
    """
    format = files.output_format(output, target_format, [source, training["seed"]])
    sentences, _ = files.read(source, source_format)
    with progress_bar() as progress:
        trees = list(train(progress, **training).parse_all(sentences))
    files.write(trees, output, format, crossings)

"""The options that say how to train a parser, shared by ``parse`` and ``evaluate``."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from treegloss.cli import files
from treegloss.formats import FormatError, read_head_rules
from treegloss.formats.source import load
from treegloss.trees.tree import Tree

if TYPE_CHECKING:
    from treegloss.studies.evaluation import System

training_options = files.options(
    click.option(
        "--train", "seed", required=True, type=files.FILE, help="The seed treebank. It may be empty."
    ),
    click.option(
        "--train-from", "seed_format", type=files.FORMAT, help="The seed's format, if not recognised."
    ),
    click.option("--plain", is_flag=True, help="Use Double-DOP alone, with no guide."),
    click.option("--encoder", metavar="NAME", help="Guide with a pretrained model: a hub name or a folder."),
    click.option("--head-rules", type=files.FILE, help="Head rules, in disco-dop's format."),
)


def read_treebank(path: Path, format: str | None) -> list[Tree]:
    trees, found = files.read(path, format)
    if trees and not found.analysed:
        raise FormatError("This is a list of sentences, but a treebank is needed here.", str(path))
    return trees


def train(
    progress: Callable[[str, float], None],
    seed: Path,
    seed_format: str | None,
    plain: bool,
    encoder: str | None,
    head_rules: Path | None,
) -> "System":
    if plain and encoder:
        raise click.UsageError("--plain has no guide, so it cannot go with --encoder.")
    rules = read_head_rules(load(head_rules), str(head_rules)) if head_rules else None
    trees = read_treebank(seed, seed_format)
    # The parser takes a second to import, which a faulty file or option need not wait for.
    from treegloss.studies.evaluation import System

    return System(trees, plain, encoder, rules, progress)

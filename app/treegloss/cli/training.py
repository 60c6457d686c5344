"""The options that say how to train a model, shared by ``parse``, ``gloss`` and ``evaluate``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from treegloss.cli import files
from treegloss.formats import GLOSSES, TREES, read_head_rules
from treegloss.formats.dictionaries import read_dictionary
from treegloss.formats.io.source import load
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.progress import Progress

if TYPE_CHECKING:
    from treegloss.evaluation.measures import glossing
    from treegloss.evaluation.measures.parsing import System

seed_options = files.options(
    click.option(
        "--train", "seed", required=True, type=files.FILE, help="The data to learn from. It may be empty."
    ),
    click.option(
        "--train-from", "seed_format", type=files.FORMAT, help="The seed's format, if not recognised."
    ),
)
parser_options = files.options(
    click.option("--plain", is_flag=True, help="Use Double-DOP alone, with no network."),
    click.option("--encoder", metavar="NAME", help="Add a pretrained model: a hub name or a folder."),
    click.option("--head-rules", type=files.FILE, help="Head rules, in disco-dop's format."),
)
glosser_options = files.options(
    click.option(
        "--model",
        type=click.Choice(["ranker", "maxent", "unigram"], case_sensitive=False),
        help="The glossing model.  [default: ranker]",
    ),
    click.option("--word-list", type=files.INPUT, help="A dictionary, or a table of morphemes and glosses."),
)


def train(
    progress: Progress,
    seed: Path,
    seed_format: str | None,
    plain: bool,
    encoder: str | None,
    head_rules: Path | None,
) -> "System":
    if plain and encoder:
        raise click.UsageError("--plain has no network, so it cannot go with --encoder.")
    rules = read_head_rules(load(head_rules), str(head_rules)) if head_rules else None
    trees, _ = files.read_finished(seed, seed_format, TREES)
    # The parser takes a second to import, which a faulty file or option need not wait for.
    from treegloss.evaluation.measures.parsing import System

    return System(trees, plain, encoder, rules, progress)


def train_glosser(
    progress: Progress,
    seed: Path,
    seed_format: str | None,
    model: str | None,
    word_list: Path | None,
) -> "glossing.System":
    entries: list[LexicalEntry] = []
    if word_list:
        entries, _, warnings, _ = read_dictionary(word_list, str(word_list))
        files.warn(warnings)
    sentences, _ = files.read_finished(seed, seed_format, GLOSSES)
    from treegloss.evaluation.measures import glossing

    return glossing.System(sentences, model or "ranker", entries, progress)

"""``treegloss evaluate``."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.progress import progress_bar
from treegloss.cli.training import glosser_options, parser_options, seed_options, train, train_glosser
from treegloss.formats import GLOSSES, TREES, FormatError
from treegloss.glosses.comparison.scoring import is_scorable

_ONLY_FOR = {TREES: ("plain", "encoder", "head_rules"), GLOSSES: ("model", "word_list", "unsegmented")}


def _own_options(kind: str, options: dict[str, Any]) -> dict[str, Any]:
    """Refuses the options of the other kind, and returns the rest."""
    other = GLOSSES if kind == TREES else TREES
    for name in _ONLY_FOR[other]:
        if options.pop(name):
            raise click.UsageError(f"--{name.replace('_', '-')} is for {other}, but GOLD has {kind}.")
    return options


@click.command("evaluate")
@click.argument("source", metavar="GOLD", type=files.FILE)
@files.from_option
@seed_options
@parser_options
@glosser_options
@click.option("--unsegmented", is_flag=True, help="Hide the segmentation of glossed text too.")
@click.option("--online", is_flag=True, help="Learn each gold sentence after being scored on it.")
@click.option("--interactive", is_flag=True, help="Count the edits of an annotator who knows the answer.")
@click.option(
    "--gains",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Score each sentence without and with --online, test the gain, and draw it in this SVG file.",
)
@files.json_option
def command(
    source: Path,
    source_format: str | None,
    online: bool,
    interactive: bool,
    gains: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Parse or gloss the sentences of GOLD, and score the suggestions against its analyses."""
    gold, format = files.read_finished(source, source_format, None)
    if format.kind == GLOSSES:
        gold = [sentence for sentence in (sentence.confirmed() for sentence in gold) if is_scorable(sentence)]
    if not gold:
        raise FormatError(f"The file has no {format.kind} to score against.", str(source))
    if gains and not gains.parent.is_dir():
        raise click.UsageError(f"--gains: there is no folder {gains.parent}.")
    training = _own_options(format.kind, options)
    with progress_bar() as progress:
        if format.kind == GLOSSES:
            unsegmented = training.pop("unsegmented")
            glosser = train_glosser(progress, **training)
            from treegloss.evaluation.measures import glossing

            measure: Any = partial(
                glossing.evaluate, glosser, gold, unsegmented=unsegmented, read_ahead=not gains
            )
        else:
            parser = train(progress, **training)
            from treegloss.evaluation.measures import parsing

            measure = partial(parsing.evaluate, parser, gold)
        frozen, learning = list[float](), list[float]()
        if gains:
            measure(scores=frozen)
        report = measure(online or bool(gains), interactive, scores=learning)
    if gains:
        from treegloss.evaluation.reports import online as comparing

        report["gains"], answer = comparing.gains(frozen, learning)
        gains.write_text(answer.svg, "utf-8")
    if as_json:
        click.echo(json.dumps(report))
        return
    for name, value in report.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {figure}" for key, figure in value.items() if figure is not None)
        elif isinstance(value, list):
            value = ", ".join(value) or "none"
        if value is not None:
            click.echo(f"{name:<15}{value}")

"""``treegloss simulate``."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from pydantic import ValidationError

from treegloss.cli import files
from treegloss.cli.progress import progress_bar
from treegloss.evaluation.selection.strategies import STRATEGIES
from treegloss.evaluation.simulation.protocol import LABELS, PARSERS, TAGGERS, Protocol
from treegloss.formats import FormatError

if TYPE_CHECKING:
    from treegloss.evaluation.simulation.experiment import Outcome


def _option(name: str, type: Any) -> Callable:
    field = Protocol.model_fields[name]
    flag = f"--{name.replace('_', '-')}"
    return click.option(flag, type=type, default=field.default, show_default=True, help=field.description)


def _analysed(path: Path, format: str | None, kind: str | None) -> tuple[list[Any], str]:
    values, found = files.read_finished(path, format, kind)
    if not values:
        raise FormatError("The file has no sentences.", str(path))
    return values, found.kind


@click.command("simulate")
@click.argument("source", metavar="CORPUS", type=files.FILE)
@files.from_option
@click.option("--test", type=files.FILE, help="The test set.  [default: the last quarter of CORPUS]")
@click.option("--test-from", type=files.FORMAT, help="The test set's format, if not recognised.")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="The folder for curves, tables and plots.",
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(list(STRATEGIES), case_sensitive=False),
    default=Protocol().strategies,
    show_default=True,
    help="Give it once for each.",
)
@_option("labels", click.Choice(list(LABELS), case_sensitive=False))
@_option("model", click.Choice([*PARSERS, *TAGGERS], case_sensitive=False))
@click.option("--encoder", metavar="NAME", help="Use the parser with this encoder: a hub name or a folder.")
@_option("seed_size", int)
@_option("batch", int)
@_option("doubling", int)
@_option("pool", int)
@_option("runs", int)
@_option("share", float)
@_option("until", float)
@click.option("--online", is_flag=True, help=Protocol.model_fields["online"].description)
@_option("random_seed", int)
@click.option("--cores", type=click.IntRange(1), help="How many to use.  [default: all]")
@files.json_option
def command(
    source: Path,
    source_format: str | None,
    test: Path | None,
    test_from: str | None,
    output: Path,
    encoder: str | None,
    cores: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare ways of choosing sentences, with the analyses of CORPUS in the annotator's place."""
    if encoder:
        if options["model"] not in (None, "encoder"):
            raise click.UsageError(f"--model {options['model']} cannot go with --encoder.")
        options["model"] = "encoder"
    try:
        protocol = Protocol(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        raise click.UsageError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}.") from error
    corpus, kind = _analysed(source, source_format, None)
    held_out = _analysed(test, test_from, kind)[0] if test else None
    # The models take a second to import, which a faulty file or option need not wait for.
    from treegloss.evaluation.simulation.experiment import Simulation
    from treegloss.parser.encoder import DEFAULT_ENCODER

    simulation = Simulation.prepare(corpus, held_out, protocol)
    output.mkdir(parents=True, exist_ok=True)
    with progress_bar(also_in_logs=True) as progress:
        outcome = simulation.run(progress, cores, encoder or DEFAULT_ENCODER)
    for name, content in outcome.files().items():
        (output / name).write_bytes(content)
    files.warn(outcome.report.warnings)
    click.echo(outcome.summary() if as_json else _described(outcome, output))


def _described(outcome: "Outcome", output: Path) -> str:
    def cell(cost: str, pair: str) -> str:
        value, ends = outcome.oper[cost][pair], outcome.intervals[cost][pair]
        return (
            "–" if value is None else f"{value:6.2f}" + (" ({:.2f} to {:.2f})".format(*ends) if ends else "")
        )

    rows = [["OPER (95% interval)", *(f"by {cost}" for cost in outcome.oper)]]
    rows += [[pair, *(cell(cost, pair) for cost in outcome.oper)] for pair in outcome.oper["sentences"]]
    widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
    lines = ["".join(map(str.ljust, row, widths)).rstrip() for row in rows if len(rows) > 1]
    answers = [f"{answer.question} {answer.sentence}" for answer in outcome.report.answers]
    return "\n".join([*answers, *lines, f"Curves, tables and plots are in {output}."])

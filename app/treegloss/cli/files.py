"""The options and the reading and writing that the commands on files share."""

import gc
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from treegloss.formats import (
    CROSSINGS,
    FORMATS,
    GLOSS_FORMATS,
    TREES,
    Format,
    FormatError,
    format_for,
    read_file,
    render,
)
from treegloss.formats.losses import CROSSING

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FORMAT = click.Choice([*FORMATS, *GLOSS_FORMATS], case_sensitive=False)
STANDARD_OUTPUT = Path("-")

from_option = click.option(
    "--from", "source_format", type=FORMAT, help="The input's format, if not recognised."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def options(*decorators: Callable) -> Callable:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


output_options = options(
    click.option(
        "-o",
        "--output",
        required=True,
        type=click.Path(dir_okay=False, writable=True, allow_dash=True, path_type=Path),
        help="The file to write, or - for standard output.",
    ),
    click.option("--to", "target_format", type=FORMAT, help="The output's format, if not its extension's."),
)
crossings_option = click.option(
    "--crossings",
    type=click.Choice(list(CROSSINGS)),
    default="raise",
    show_default=True,
    help="How to resolve crossing branches for a format that cannot hold them.",
)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


def read(path: Path, format: str | None, kind: str | None = TREES) -> tuple[list[Any], Format]:
    """All the trees or glossed sentences of a file. Warnings go to standard error."""
    reading = read_file(path, format, kind)
    # Sentences hold no cycles, and the collector would spend a third of the time looking for them.
    gc.disable()
    try:
        values = list(reading)
    finally:
        gc.enable()
    warn(reading.warnings)
    return values, reading.format


def output_format(output: Path, override: str | None, inputs: Iterable[Path], kind: str = TREES) -> Format:
    """Refuses, before any work is done, an output that cannot or should not be written."""
    if not output.parent.is_dir():
        raise FormatError("Its folder does not exist.", str(output))
    if output.is_file() and any(output.samefile(path) for path in inputs):
        raise FormatError("This is also an input. Choose another name for the output.", str(output))
    return format_for(str(output), override, kind)


def write(values: Iterable[Any], output: Path, format: Format, crossings: str = "raise") -> None:
    text, losses = render(values, format, crossings)
    warn(f"{format.title}: {loss}" for loss in losses)
    if any(loss.what == CROSSING for loss in losses):
        click.echo(f"Crossings were resolved by “{crossings}”; --crossings offers other ways.", err=True)
    with click.open_file(output, "wb") as file:
        file.write(text.encode())

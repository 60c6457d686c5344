"""The options and the reading and writing that the commands on files share."""

import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import click

from treegloss.cli.loading import collector_paused
from treegloss.formats import (
    CROSSINGS,
    DICTIONARY_FORMATS,
    FORMATS,
    GLOSS_FORMATS,
    PRINTED,
    TREES,
    Format,
    FormatError,
    Output,
    Reading,
    format_for,
    read_file,
)
from treegloss.formats.base import Header, IsDictionary
from treegloss.formats.printed.publication import About
from treegloss.formats.trees import conll_arcs
from treegloss.formats.trees.losses import CROSSING
from treegloss.formats.writing import Ready

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
INPUT = click.Path(exists=True, path_type=Path)
"""A file, an archive or a folder."""
FORMAT = click.Choice([*FORMATS, *GLOSS_FORMATS, *DICTIONARY_FORMATS], case_sensitive=False)
TARGET = click.Choice([*FORMAT.choices, *dict.fromkeys(one.name for one in PRINTED)], case_sensitive=False)
STANDARD_OUTPUT = Path("-")

from_option = click.option(
    "--from", "source_format", type=FORMAT, help="The input's format, if not recognised."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def _mapping(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if faulty := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"Write NAME=ROLE, not “{faulty[0]}”. treegloss inspect lists both.")
    return {name: role for name, _, role in (pair.rpartition("=") for pair in pairs)}


map_option = click.option(
    "--map",
    "mapping",
    metavar="NAME=ROLE",
    multiple=True,
    callback=_mapping,
    help="Give a tier, marker, column or option another role than the guessed one. May be repeated.",
)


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
        type=click.Path(writable=True, allow_dash=True, path_type=Path),
        help="The file to write, or - for standard output.",
    ),
    click.option("--to", "target_format", type=TARGET, help="The output's format, if not its extension's."),
)
crossings_option = click.option(
    "--crossings",
    type=click.Choice(list(CROSSINGS)),
    default="raise",
    show_default=True,
    help="How to resolve crossing branches for a format that cannot hold them.",
)
afresh_option = click.option(
    "--afresh", is_flag=True, help="Write in Treegloss's layout, even if the format stays the same."
)
arcs_option = click.option(
    "--arcs",
    type=click.Choice(list(conll_arcs.ARCS)),
    default=conll_arcs.GIVEN,
    show_default=True,
    help="For CoNLL-U: keep the arcs that words have, or derive all from the phrases.",
)


def _tell(text: str) -> None:
    """Click's own standard error would write past a progress bar, and into its line."""
    click.echo(text, file=sys.stderr)


def warn(remarks: Iterable[str], kind: str = "Warning") -> None:
    for remark in remarks:
        _tell(f"{kind}: {remark}")


def told(reading: Reading) -> Iterator[Any]:
    """The sentences, and then the warnings on standard error."""
    yield from reading
    warn(reading.warnings)


def told_for(reading: Reading, format: Format) -> Iterator[Any]:
    """As ``told``, but sentences that may have come twice go into no other format until the user chooses."""
    yield from reading
    for message, question in reading.questions.items():
        if question.doubles and format.name != reading.format.name:
            raise FormatError(message)
    warn(reading.warnings)


def read(path: Path, format: str | None, kind: str | None = TREES) -> tuple[list[Any], Format]:
    """All the trees or glossed sentences of a file. Warnings go to standard error."""
    reading = read_file(path, format, kind)
    # Sentences hold no cycles, and the collector would spend a third of the time looking for them.
    with collector_paused():
        return list(told(reading)), reading.format


def read_finished(path: Path, format: str | None, kind: str | None) -> tuple[list[Any], Format]:
    """Analyses to learn from or to score against. Those that a download marks as unfinished are none."""
    from treegloss.server.projects.tasks import is_unfinished

    values, found = read(path, format, kind)
    if values and not found.analysed:
        needed = {TREES: "a treebank is needed here", None: "a treebank is needed here, or glossed text"}
        cause = f"This is a list of sentences, but {needed.get(kind, 'glossed text is needed here')}."
        raise FormatError(cause, str(path))
    finished = [value for value in values if not is_unfinished(value.meta)]
    if left := len(values) - len(finished):
        warn([f"{path}: {left:,} are marked as guessed or unfinished, and were left out."])
    return finished, found


def reader(path: Path, format: str | None, kind: str | None, mapping: dict[str, str]) -> Reading | None:
    """A reader of sentences, or None if the file is a dictionary."""
    try:
        return None if format in DICTIONARY_FORMATS else read_file(path, format, kind, mapping)
    except IsDictionary:
        if format:
            raise
        return None


def _is_folder(output: Path, format: Format) -> bool:
    return "".join(format.extensions[:1]).endswith(".zip") and not output.suffix and output != STANDARD_OUTPUT


def output_format(
    output: Path,
    override: str | None,
    inputs: Iterable[Path],
    kind: str = TREES,
    origin: Format | None = None,
) -> Format:
    format = format_for(str(output), override, kind, origin)
    check_output(output, format, inputs)
    return format


def check_output(output: Path, format: Format, inputs: Iterable[Path]) -> None:
    """Refuses, before any work is done, an output that cannot or should not be written."""
    if not output.parent.is_dir():
        raise FormatError("Its folder does not exist.", str(output))
    if output.is_file() and any(output.samefile(path) for path in inputs):
        raise FormatError("This is also an input. Choose another name for the output.", str(output))
    if _is_folder(output, format) and output.exists() and (output.is_file() or any(output.iterdir())):
        raise FormatError("This exists already. Name a new or empty folder.", str(output))
    if output.is_dir() and not _is_folder(output, format):
        raise FormatError("This is a folder. Name a file in it.", str(output))


def tell_losses(ready: Ready, crossings: str) -> None:
    warn(f"{ready.format.title}: {loss}" for loss in ready.losses)
    if any(loss.what == CROSSING for loss in ready.losses):
        _tell(f"Crossings were resolved by “{crossings}”; --crossings offers other ways.")


def write(
    values: Iterable[Any],
    output: Path,
    format: Format,
    crossings: str = "raise",
    header: Header | None = None,
    dry_run: bool = False,
    about: About | None = None,
) -> None:
    """The output is touched only once all of it is ready."""
    with Output(values, format, crossings, header, about=about) as ready, TemporaryFile() as file:
        tell_losses(ready, crossings)
        if dry_run:
            return
        ready.write(file)
        file.seek(0)
        save(file, output, format)


def save(file: IO[bytes], output: Path, format: Format) -> None:
    try:
        if _is_folder(output, format):
            zipfile.ZipFile(file).extractall(output)
        else:
            with click.open_file(output, "wb") as target:
                shutil.copyfileobj(file, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FormatError(f"This cannot be written: {error.strerror}.", str(output)) from error

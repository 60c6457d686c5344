"""Writing a file's sentences back to its own format, for ``convert`` and ``rewrite``."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import Any

from more_itertools import consume

from treegloss.cli import files
from treegloss.cli.loading import collector_paused
from treegloss.formats import Format, FormatError, Reading, format_for
from treegloss.formats.io.packs import zipped
from treegloss.formats.verbatim.output import RELAID, Portion, Verbatim, from_originals, is_own
from treegloss.formats.writing import Spool, Writer


def _is_set(reading: Reading, output: Path) -> bool:
    """Whether several files are to stay several."""
    is_packed = output.suffix.lower() in ("", ".zip") and output != files.STANDARD_OUTPUT
    return reading.is_set and is_packed and not reading.format.owns_folder


def is_named_alike(reading: Reading, source: Path, output: Path) -> bool:
    """Whether the output has the extension of the input, or is a folder like it."""
    is_packed = output.suffix.lower() in ("", ".zip")
    if output == files.STANDARD_OUTPUT or ((reading.is_set or reading.format.owns_folder) and not is_packed):
        return False
    return output.suffix.lower() == ("" if source.is_dir() else source.suffix.lower())


def output_format(reading: Reading, output: Path, target: str | None, inputs: list[Path]) -> Format:
    """As ``files.output_format``, but an output that is named like its input has that one's format."""
    own = reading.format
    if own.kind != reading.kind or not (
        target == own.name if target else is_named_alike(reading, inputs[0], output)
    ):
        return files.output_format(output, target, inputs, reading.kind, own)
    usual = None
    with suppress(FormatError):
        usual = format_for(str(output), target, reading.kind, own)
    if usual and not _is_set(reading, output) and is_own(usual, own.name, reading.files[0], {}):
        own = usual
    elif usual and not target:
        files.warn(
            [f"The output is {own.title}, like the input. For {usual.title}, add --to {usual.name}."], "Note"
        )
    files.check_output(output, _packed(own) if _is_set(reading, output) else own, inputs)
    return own


def _packed(format: Format) -> Format:
    return format._replace(extensions=(".zip",))


def _is_own(reading: Reading, format: Format, keeps_apart: bool) -> bool:
    """Whether the files that have been read are in this format, and are not meant to be split otherwise."""
    if any(field.name in ("tokens", "language") and field.role != field.guess for field in reading.mapping):
        return False
    return all(
        is_own(own if keeps_apart else format, own.name, file, roles)
        for file, (own, roles) in reading.finished.items()
    )


def _members(reading: Reading, made: dict[str, Verbatim]) -> Iterator[tuple[str, Iterable[bytes]]]:
    """All the files of a set, under their paths in it."""
    for name, load in reading.members():
        parts = PurePosixPath(name.removeprefix(reading.name)).parts
        path = "/".join(part for part in parts if part not in ("/", ".."))
        yield path, made[name].chunks() if name in made else [load()]


def write(
    reading: Reading,
    edited: Iterable[Any] | None,
    output: Path,
    format: Format,
    crossings: str,
    dry_run: bool = False,
) -> None:
    """Write what is read, or else the ``edited`` sentences, one for each that is read."""
    keeps_apart = _is_set(reading, output) and format.name.removesuffix("-files") == reading.format.name
    may_join = len(reading.files) == 1 or format.join
    if not (keeps_apart or (may_join and is_own(format, reading.format.name, reading.files[0], {}))):
        values = files.told_for(reading, format) if edited is None else edited
        files.write(values, output, format, crossings, reading.header, dry_run)
        return
    with ExitStack() as stack:
        spool = stack.enter_context(Spool(edited or ()))
        if edited is None:
            with collector_paused():
                consume(files.told(reading))
        values, made = iter(spool), dict[str, Any]()

        def portion(file: str) -> Portion:
            count = reading.counts[file]
            return Portion(reading.original(file), islice(values, count), count * (edited is None))

        if reading.counts and _is_own(reading, format, keeps_apart):
            for name in reading.counts if keeps_apart else [""]:
                writer = Writer(reading.finished[name][0] if name else format, crossings)
                ready = from_originals(map(portion, [name] if name else reading.counts), writer)
                made[name] = ready and stack.enter_context(ready)
        if not made or None in made.values():
            files.warn([f"{format.title}: {RELAID}"] * bool(made))
            if keeps_apart and ".zip" not in format.extensions:
                raise FormatError("These files cannot be kept apart. Name one file for all.", str(output))
            files.write(
                reading if edited is None else spool, output, format, crossings, reading.header, dry_run
            )
            return
        for one in made.values():
            files.tell_losses(one, crossings)
        if not dry_run:
            file = stack.enter_context(TemporaryFile())
            file.writelines(zipped(_members(reading, made)) if keeps_apart else made[""].chunks())
            file.seek(0)
            files.save(file, output, _packed(format) if keeps_apart else format)

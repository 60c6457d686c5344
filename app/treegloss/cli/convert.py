"""``treegloss convert``."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from treegloss.cli import copying, files, publishing
from treegloss.cli.loading import collector_paused
from treegloss.cli.progress import spinner
from treegloss.combining.leaves import LEAVES, WORDS
from treegloss.combining.lending import Lender
from treegloss.formats import GLOSSES, TREES, FormatError, Loss, format_for, read_head_rules
from treegloss.formats.base import ABOUT, DICTIONARIES
from treegloss.formats.dictionaries import dictionary_losses, read_dictionary, wordlist, write_dictionary
from treegloss.formats.dictionaries.originals import ORIGINAL
from treegloss.formats.over_glosses import GlossedLeaves
from treegloss.formats.printed.publication import About
from treegloss.formats.trees import conll, conll_arcs
from treegloss.wording import counted


def _fits(output: Path, target: str | None, kind: str) -> bool:
    try:
        return bool(format_for(str(output), target, kind))
    except FormatError:
        return False


def _with_tiers(values: Iterable[Any], other: Path, leaves: str) -> list[Any]:
    lender = Lender(files.read(other, None, None)[0], leaves)
    found = lender.lend(list(values))
    if found and len(lender.missed) == len(found):
        raise FormatError("This file has none of the input's sentences, by their ids or words.", str(other))
    doubts = {
        f"{other} has no such sentence, so no tiers are added": lender.missed,
        f"{other} has slightly other words, so check the tiers that are added": lender.inexact,
    }
    files.warn(str(Loss(what, (), tuple(names))) for what, names in doubts.items() if names)
    files.warn(
        f"{other} has another “{name}” in {counted(count, 'place')}. The input's own is kept."
        for name, count in lender.differing.items()
    )
    return found


def _convert_dictionary(
    source: Path,
    origin: str | None,
    mapping: dict[str, str],
    output: Path,
    target: str | None,
    dry_run: bool,
    about: About,
) -> None:
    format = files.output_format(output, target, [source], DICTIONARIES)
    # A word list may be a workbook or have tabs, which a file with another extension should not.
    keeps = format is not wordlist.FORMAT or source.suffix.lower() == output.suffix.lower()
    with spinner("Converting", output), collector_paused():
        entries, header, warnings, _ = read_dictionary(source, source.as_posix(), origin, mapping, keeps)
        if format.for_print:
            header |= {ABOUT: about}
        written = write_dictionary(entries, format.name, header)
        is_copy = header.get(ORIGINAL, {}).get("format") == format.name
        omissions = list(format.omissions(entries, header))
        losses = (
            omissions if format.for_print or is_copy else dictionary_losses(entries, written, format.name)
        )
    files.warn([*warnings, *(f"{format.title}: {loss}" for loss in losses)])
    if not dry_run:
        files.save(io.BytesIO(written), output, format)


@click.command("convert")
@click.argument("source", metavar="INPUT", type=files.INPUT)
@files.from_option
@files.map_option
@files.output_options
@files.crossings_option
@click.option("--tiers-from", type=files.INPUT, help="A file with the same sentences, whose tiers are added.")
@click.option(
    "--leaves",
    type=click.Choice(list(LEAVES)),
    help="Write glossed text as sentences for a treebank, with these leaves.",
)
@click.option(
    "--head-rules", type=files.FILE, help="For CoNLL-U: rules for the heads that no function marks."
)
@files.arcs_option
@files.afresh_option
@publishing.options
@click.option("--dry-run", is_flag=True, help="Only tell what would be lost.")
def command(
    source: Path,
    source_format: str | None,
    mapping: dict[str, str],
    output: Path,
    target_format: str | None,
    crossings: str,
    tiers_from: Path | None,
    leaves: str | None,
    head_rules: Path | None,
    arcs: str,
    afresh: bool,
    title: str,
    asked: tuple[str, ...],
    dictionary: Path | None,
    sound: bool,
    dry_run: bool,
) -> None:
    """Write INPUT in another format, and tell what that format cannot hold.

    INPUT is a file, a folder or an archive. A format of several files is written as a zip, or into a new
    folder if the output has no extension.
    """
    rules = read_head_rules(head_rules.read_bytes(), str(head_rules)) if head_rules else None
    if title or asked or dictionary:
        publishing.require_print(output, target_format)
    about = publishing.about(source, title, asked, dictionary, sound)
    fits = {kind: _fits(output, target_format, kind) for kind in (TREES, GLOSSES)}
    # Sentences that are yet to be annotated can become either kind, so there the output decides.
    kind = GLOSSES if fits[GLOSSES] > fits[TREES] else None
    # A word list, and a dataset that has examples too, are dictionaries where only one fits the output.
    is_wanted = not any(fits.values()) and _fits(output, target_format, DICTIONARIES)
    if is_wanted or not (reading := files.reader(source, source_format, kind, mapping)):
        if tiers_from or leaves or head_rules:
            raise click.UsageError("--tiers-from, --leaves and --head-rules are not for dictionaries.")
        _convert_dictionary(source, source_format, mapping, output, target_format, dry_run, about)
        return
    is_alike = not (target_format or afresh) and copying.is_named_alike(reading, source, output)
    if reading.kind == GLOSSES and (leaves or (fits[TREES] > fits[GLOSSES] and not is_alike)):
        reading = GlossedLeaves(source, source.as_posix(), source_format, mapping, leaves or WORDS)
    inputs = [source, *filter(None, [tiers_from, head_rules, dictionary])]
    afresh = afresh or arcs != conll_arcs.GIVEN or isinstance(reading, GlossedLeaves)
    if afresh:
        format = files.output_format(output, target_format, inputs, reading.kind, reading.format)
    else:
        format = copying.output_format(reading, output, target_format, inputs)
    format = conll.with_options(format, rules, arcs)
    with spinner("Converting", output):
        values: Iterable[Any] = files.told_for(reading, format)
        if format.for_print:
            values = publishing.in_texts(values, reading)
        if tiers_from:
            values = _with_tiers(values, tiers_from, leaves or WORDS)
        if afresh or format.for_print:
            files.write(values, output, format, crossings, reading.header, dry_run, about)
        else:
            copying.write(reading, values if tiers_from else None, output, format, crossings, dry_run)

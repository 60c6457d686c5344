"""``treegloss inspect``."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.loading import collector_paused
from treegloss.cli.progress import spinner
from treegloss.formats import DICTIONARY_FORMATS, GLOSSES, TREES, Field, Format
from treegloss.formats.base import one_line
from treegloss.formats.dictionaries import read_dictionary

_MEASURES: dict[str, dict[str, Callable[[Any], int]]] = {
    TREES: {
        "tokens": lambda tree: len(tree.tokens),
        "nodes": lambda tree: len(tree.nodes),
        "gaps": lambda tree: len(tree.gaps),
    },
    GLOSSES: {
        "tokens": lambda sentence: sum(not word.punctuation for word in sentence.words),
        "marks": lambda sentence: sum(word.punctuation for word in sentence.words),
        "morphemes": lambda sentence: sum(len(word.morphemes) for word in sentence.words),
        "glossed": lambda sentence: sum(bool(m.known("gloss")) for m in sentence.morphemes()),
        "guessed": lambda sentence: sum(m.gloss_guessed for m in sentence.morphemes()),
    },
}


def _describe(field: Field) -> str:
    others = ", ".join(role for role in field.roles if role != field.role)
    samples = " · ".join(filter(None, field.samples))
    detail = f"or {others}" if field.is_option else samples if len(samples) < 60 else f"{samples[:59]}…"
    return f"{field.name}={field.role}" + (f"  ({one_line(detail)})" if detail else "")


def _tell(
    format: Format, counts: dict[str, int], warnings: list[str], fields: list[Field], as_json: bool
) -> None:
    if as_json:
        result = {"format": format.name, **counts, "warnings": warnings}
        click.echo(
            json.dumps(result | ({"mapping": [field._asdict() for field in fields]} if fields else {}))
        )
        return
    roles = dict.fromkeys(role for field in fields if not field.is_option for role in field.roles)
    rows = [("format", format.title), *((name, f"{count:,}") for name, count in counts.items())]
    rows += [("option" if field.is_option else "field", _describe(field)) for field in fields]
    rows += [("roles", ", ".join(roles))] if roles else []
    for name, text in [*rows, *(("warning", warning) for warning in warnings)]:
        click.echo(f"{name:<11}{text}")


def _inspect_dictionary(source: Path, format: str | None, mapping: dict[str, str], as_json: bool) -> None:
    with spinner("Reading"), collector_paused():
        dictionary = read_dictionary(source, source.as_posix(), format, mapping)
    senses = [sense for entry in dictionary.entries for sense in entry.senses]
    counts = {
        "entries": len(dictionary.entries),
        "senses": len(senses),
        "glossed": sum(bool(sense.glosses) for sense in senses),
        "allomorphs": sum(len(entry.allomorphs) for entry in dictionary.entries),
    }
    _tell(DICTIONARY_FORMATS[dictionary.format], counts, dictionary.warnings, [], as_json)


@click.command("inspect")
@click.argument("source", metavar="FILE", type=files.INPUT)
@files.from_option
@files.map_option
@files.json_option
def command(source: Path, source_format: str | None, mapping: dict[str, str], as_json: bool) -> None:
    """Check FILE, and tell its format, its numbers of sentences and their parts, and how it is mapped.

    FILE may be a folder or an archive. Of a dictionary it counts the entries and senses.
    """
    if not (reading := files.reader(source, source_format, None, mapping)):
        _inspect_dictionary(source, source_format, mapping, as_json)
        return
    measures = _MEASURES[reading.format.kind]
    if reading.format.family in ("table", "cldf"):
        # These formats call every item of the analysed column a word.
        measures = measures | {"tokens": lambda sentence: len(sentence.words)}
    counts = dict.fromkeys(("sentences", *measures), 0)
    names = set()
    with spinner("Reading"):
        for value in reading:
            counts["sentences"] += 1
            names.add(reading.file)
            for name, measure in measures.items():
                counts[name] += measure(value)
    if len(names) > 1:
        counts["files"] = len(names)
    _tell(reading.format, counts, reading.warnings, reading.mapping, as_json)

"""``treegloss inspect``."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.cli.progress import spinner
from treegloss.formats import GLOSSES, TREES, Field, read_file
from treegloss.formats.base import one_line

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


@click.command("inspect")
@click.argument("source", metavar="FILE", type=files.INPUT)
@files.from_option
@files.map_option
@files.json_option
def command(source: Path, source_format: str | None, mapping: dict[str, str], as_json: bool) -> None:
    """Check FILE, and tell its format, its numbers of sentences and their parts, and how it is mapped.

    FILE may be a folder or an archive.
    """
    reading = read_file(source, source_format, None, mapping)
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
    if as_json:
        fields = [field._asdict() for field in reading.mapping]
        result = {"format": reading.format.name, **counts, "warnings": reading.warnings}
        click.echo(json.dumps(result | ({"mapping": fields} if fields else {})))
        return
    roles = dict.fromkeys(role for field in reading.mapping if not field.is_option for role in field.roles)
    rows = [("format", reading.format.title), *((name, f"{count:,}") for name, count in counts.items())]
    rows += [("option" if field.is_option else "field", _describe(field)) for field in reading.mapping]
    rows += [("roles", ", ".join(roles))] if roles else []
    for name, text in [*rows, *(("warning", warning) for warning in reading.warnings)]:
        click.echo(f"{name:<11}{text}")

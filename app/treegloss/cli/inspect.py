"""``treegloss inspect``."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from treegloss.cli import files
from treegloss.formats import GLOSSES, TREES, read_file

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


@click.command("inspect")
@click.argument("source", metavar="FILE", type=files.FILE)
@files.from_option
@files.json_option
def command(source: Path, source_format: str | None, as_json: bool) -> None:
    """Check FILE, and tell its format and its numbers of sentences, tokens and other parts."""
    reading = read_file(source, source_format, None)
    measures = _MEASURES[reading.format.kind]
    counts = dict.fromkeys(("sentences", *measures), 0)
    for value in reading:
        counts["sentences"] += 1
        for name, measure in measures.items():
            counts[name] += measure(value)
    if as_json:
        click.echo(json.dumps({"format": reading.format.name, **counts, "warnings": reading.warnings}))
        return
    click.echo(f"{'format':<11}{reading.format.title}")
    for name, count in counts.items():
        click.echo(f"{name:<11}{count:,}")
    for warning in reading.warnings:
        click.echo(f"{'warning':<11}{warning}")

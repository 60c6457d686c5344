"""What ``treegloss convert`` adds to sentences that are written for people to read."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import click

from treegloss.cli import files
from treegloss.formats import Reading
from treegloss.formats.dictionaries import read_dictionary
from treegloss.formats.printed.publication import About, placed

options = files.options(
    click.option("--title", default="", help="For print and web sites: the title, if not the input's name."),
    click.option(
        "--tier",
        "asked",
        metavar="NAME",
        multiple=True,
        help="For print and web sites: publish this tier or field too. May be repeated.",
    ),
    click.option("--dictionary", type=files.INPUT, help="For print and web sites: the texts' dictionary."),
)


def about(source: Path, title: str, asked: tuple[str, ...], dictionary: Path | None) -> About:
    entries = read_dictionary(dictionary, dictionary.as_posix()).entries if dictionary else []
    return About(title or source.resolve().stem, entries=entries, asked=asked)


def in_texts(sentences: Iterable[Any], reading: Reading) -> Iterator[Any]:
    """The sentences as they are read, with each file as a text."""
    for sentence in sentences:
        yield placed(sentence, reading.file, PurePosixPath(reading.file).stem)

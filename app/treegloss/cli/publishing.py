"""What ``treegloss convert`` adds to sentences that are written for people to read."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

import click
from more_itertools import spy

from treegloss.cli import files
from treegloss.formats import TREES, FormatError, Reading, format_for
from treegloss.formats.dictionaries import read_dictionary
from treegloss.formats.printed.publication import About, Clip, Recording, placed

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
    click.option("--sound/--no-sound", default=True, help="For web sites: use recordings beside the input."),
)
_SOUND = (".wav", ".flac", ".aif", ".aiff", ".ogg", ".opus", ".mp3", ".m4a", ".mp4", ".webm")
"""The extensions of recordings, the best first."""


def require_print(output: Path, target: str | None) -> None:
    """Refuse an output on which the options for print would have no effect."""
    with suppress(FormatError):
        if format_for(str(output), target).for_print:
            return
    raise click.UsageError(
        "--title, --tier and --dictionary are for html, docx and latex. Choose one with --to."
    )


def about(source: Path, title: str, asked: tuple[str, ...], dictionary: Path | None, sound: bool) -> About:
    entries = read_dictionary(dictionary, dictionary.as_posix()).entries if dictionary else []
    found = About(title or source.resolve().stem, entries=entries, asked=asked)
    return found._replace(sound=_sound_finder()) if sound else found


def _sound_finder() -> Callable[[str, Any], Clip | None]:
    """Only a file's own folder is searched, whatever path the file names."""

    @cache
    def recordings(folder: Path) -> list[Path]:
        paths = (path for path in folder.iterdir() if path.suffix.lower() in _SOUND and path.is_file())
        return sorted(paths, key=lambda path: _SOUND.index(path.suffix.lower()))

    @cache
    def beside(file: Path, named: str) -> Recording | None:
        from treegloss.server.corpus.sound import stem

        found = [path for path in recordings(file.parent) if stem(path.name) == stem(named or file.name)]
        return Recording(str(found[0]), lambda: found[0].open("rb")) if found else None

    @cache
    def has_sound(file: str) -> bool:
        return Path(file).is_file() and bool(recordings(Path(file).parent))

    def find(text: str, sentence: Any) -> Clip | None:
        if not has_sound(file := text.partition("\n")[0]):
            return None
        from treegloss.server.corpus.sound import media_name, times

        analysis = sentence.to_json()
        recording = beside(Path(file), media_name(analysis))
        return Clip(recording, *times(analysis) or ()) if recording else None

    return find


def in_texts(sentences: Iterable[Any], reading: Reading) -> Iterator[Any]:
    """The sentences as they are read. Each file is a text, unless it marks its own documents.

    Where files have a sentence each, as Alpino's do, their folder is the text.
    """
    for file, some in groupby(sentences, lambda _: reading.file):
        first, whole = spy(some, 2)
        path = PurePosixPath(file)
        is_gathered = len(first) == 1 and reading.kind == TREES and len(reading.files) > 1
        key, title = (str(path.parent), path.parent.name) if is_gathered else (file, path.stem)
        for sentence in whole:
            if document := dict(sentence.meta).get("newdoc id"):
                key, title = f"{file}\n{document}", document
            yield placed(sentence, key, title)

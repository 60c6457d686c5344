"""From the bytes of a file to checked trees."""

from collections.abc import Iterator
from pathlib import Path

from treegloss.formats.base import MAX_SENTENCE_PARTS, MAX_SENTENCE_TOKENS, MAX_TOKEN_LENGTH, Malformed
from treegloss.formats.source import Source, load
from treegloss.formats.table import named, recognise
from treegloss.trees.tree import InvalidTree, Tree


class Reading:
    """Yields a file's trees one by one, and raises ``FormatError`` at the first fault.

    ``progress`` runs from 0 to 1 meanwhile, and ``warnings`` are complete at the end.
    """

    def __init__(self, data: bytes | str, name: str, format: str | None = None) -> None:
        self._source = Source(data, name)
        self.format = named(format) if format else recognise(self._source.text, name)
        self.progress = 0.0

    @property
    def warnings(self) -> list[str]:
        return self._source.warnings

    def __iter__(self) -> Iterator[Tree]:
        source = self._source
        ids: set[str] = set()
        offset = 0
        try:
            for offset, tree in self.format.read(source.text, source.warn):
                self.progress = offset / len(source.text)
                if not tree.tokens:
                    source.warn(offset, "An entry with no words was left out.")
                    continue
                if len(tree.tokens) > MAX_SENTENCE_TOKENS:
                    raise Malformed(
                        offset,
                        f"The sentence is over the limit of {MAX_SENTENCE_TOKENS:,} tokens. Split it up.",
                    )
                if max(map(len, tree.words)) > MAX_TOKEN_LENGTH:
                    raise Malformed(offset, f"A token has over {MAX_TOKEN_LENGTH:,} characters. Split it up.")
                if len(tree.nodes) + len(tree.gaps) + len(tree.secondary) > MAX_SENTENCE_PARTS:
                    raise Malformed(offset, f"The tree has over {MAX_SENTENCE_PARTS:,} parts. Split it up.")
                if tree.id and tree.id in ids:
                    source.warn(offset, "A sentence has the same id as an earlier one.")
                ids.add(tree.id)
                yield tree.check()
        except Malformed as error:
            raise source.error(error.offset, str(error)) from None
        except InvalidTree as error:
            raise source.error(offset, str(error)) from None
        if not ids:
            source.warn(-1, "The file has no sentences.")
        self.progress = 1.0


def read_file(path: Path | str, format: str | None = None) -> Reading:
    return Reading(load(path), str(path), format)

"""From the bytes of a file to checked trees or glossed sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from treegloss.formats.base import (
    MAX_SENTENCE_PARTS,
    MAX_SENTENCE_TOKENS,
    MAX_TOKEN_LENGTH,
    TREES,
    Malformed,
    Warn,
)
from treegloss.formats.source import Source, load
from treegloss.formats.table import named, recognise
from treegloss.glosses.leipzig import KINDS, problems
from treegloss.glosses.sentence import InvalidSentence, Sentence
from treegloss.trees.tree import InvalidTree, Tree


def _check_size(tokens: Sequence[str], offset: int) -> None:
    if len(tokens) > MAX_SENTENCE_TOKENS:
        raise Malformed(
            offset, f"The sentence is over the limit of {MAX_SENTENCE_TOKENS:,} tokens. Split it up."
        )
    if max(map(len, tokens), default=0) > MAX_TOKEN_LENGTH:
        raise Malformed(offset, f"A token has over {MAX_TOKEN_LENGTH:,} characters. Split it up.")


def _admit_tree(tree: Tree, offset: int, warn: Warn) -> bool:
    _check_size(tree.words, offset)
    if len(tree.nodes) + len(tree.gaps) + len(tree.secondary) > MAX_SENTENCE_PARTS:
        raise Malformed(offset, f"The tree has over {MAX_SENTENCE_PARTS:,} parts. Split it up.")
    return bool(tree.tokens)


def _admit_glossed(sentence: Sentence, offset: int, warn: Warn) -> bool:
    """A sentence that breaks the Leipzig rules is kept as it is, with a warning."""
    _check_size(sentence.forms, offset)
    if sum(len(word.morphemes) for word in sentence.words) > MAX_SENTENCE_PARTS:
        raise Malformed(offset, f"The sentence has over {MAX_SENTENCE_PARTS:,} morphemes. Split it up.")
    if sentence.empty:
        return False
    for kind in dict.fromkeys(problem.kind for problem in problems(sentence)):
        warn(offset, KINDS[kind])
    return True


class Reading:
    """Yields a file's sentences one by one, and raises ``FormatError`` at the first fault.

    ``progress`` runs from 0 to 1 meanwhile, and ``warnings`` are complete at the end. A file of another
    ``kind`` is refused; with None, any will do.
    """

    def __init__(
        self, data: bytes | str, name: str, format: str | None = None, kind: str | None = TREES
    ) -> None:
        self._source = Source(data, name)
        self.format = named(format, kind) if format else recognise(self._source.text, name, kind)
        self.progress = 0.0

    @property
    def warnings(self) -> list[str]:
        return self._source.warnings

    def __iter__(self) -> Iterator[Any]:
        source = self._source
        admit: Any = _admit_tree if self.format.kind == TREES else _admit_glossed
        ids: set[str] = set()
        offset = 0
        try:
            for offset, value in self.format.read(source.text, source.warn):
                self.progress = offset / len(source.text)
                if not admit(value, offset, source.warn):
                    source.warn(offset, "An entry with no words was left out.")
                    continue
                if value.id and value.id in ids:
                    source.warn(offset, "A sentence has the same id as an earlier one.")
                ids.add(value.id)
                yield value.check()
        except Malformed as error:
            raise source.error(error.offset, str(error)) from None
        except (InvalidTree, InvalidSentence) as error:
            raise source.error(offset, str(error)) from None
        if not ids:
            source.warn(-1, "The file has no sentences.")
        self.progress = 1.0


def read_file(path: Path | str, format: str | None = None, kind: str | None = TREES) -> Reading:
    return Reading(load(path), str(path), format, kind)

"""Downloads in the format from which the sentences came. What nobody has edited is as it was in the file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import Any

from pydantic import ValidationError

from treegloss.errors import UserError
from treegloss.formats import GLOSSES, Format, Loss
from treegloss.formats.glosses import flextext
from treegloss.formats.verbatim.edition import Original
from treegloss.formats.verbatim.output import RELAID, Share, Verbatim, allotted, from_originals, is_own
from treegloss.formats.writing import Writer
from treegloss.server.corpus.originals import Kept
from treegloss.server.transfer.exports import flex
from treegloss.server.transfer.exports.collecting import Collector
from treegloss.server.transfer.exports.selections import ExportRow

OPTION, AFRESH = "layout", "afresh"
"""The option of a download that asks for Treegloss's own layout."""


def as_stored(kind: str) -> Callable[[Any], Any] | None:
    """An import leaves a file's guesses out, which is no edit."""
    return (lambda sentence: sentence.confirmed()) if kind == GLOSSES else None


def _is_in(kept: Kept | None, format: Format) -> bool:
    with suppress(ValidationError, UserError, TypeError):  # It may have come in an archive.
        return bool(kept and all(is_own(format, one.format, one.name, one.roles) for one in kept.entries))
    return False


class Returner:
    """Writes one file of a download from the files that its documents came from."""

    def __init__(self, collector: Collector, writer: Writer, entries: Sequence[ExportRow]) -> None:
        self._collector, self._writer = collector, writer
        self._runs = [list(some) for _, some in groupby(entries, lambda entry: entry.document_id)]
        with collector.access.read() as session:
            ids = {entry.document_id for entry in entries}
            kept = {id: collector.source.original(session, id) for id in ids}
        self._kept = {id: one for id, one in kept.items() if one and _is_in(one, writer.format)}
        self._is_possible = self._kept.keys() == ids and len(ids) == len(self._runs)
        self.losses: list[Loss] = []

    @property
    def extension(self) -> str:
        """That of the first file, such as ``.txt`` for Toolbox."""
        first = self._kept[self._runs[0][0].document_id].entries[0]
        suffix = PurePosixPath(first.name).suffix
        return suffix if suffix[1:].isalnum() and not self._writer.format.binary else ""

    def output(self) -> Verbatim | None:
        """None if the file has to be written anew. Where that could be expected otherwise, ``losses`` tell."""
        output = None
        with suppress(UserError):
            if self._is_possible:
                shares = chain.from_iterable(map(self._shares, self._runs))
                output = from_originals(shares, self._writer, as_stored(self._writer.format.kind))
        self.losses = self.losses if output else [RELAID] * bool(self._kept)
        return output

    def _shares(self, entries: list[ExportRow]) -> Iterator[Share]:
        collector, kept = self._collector, self._kept[entries[0].document_id]
        originals = cache(lambda: list(kept.opened(collector.access.db)))

        def original(number: int) -> Original:
            return originals()[number]

        if kept.fingerprint and collector.are_as_stored(entries, kept.fingerprint):
            for number, one in enumerate(kept.entries):
                yield Share(partial(original, number), tuple, one.sentences)
        else:
            yield from allotted(originals(), self._values(entries), [e.name for e in entries], self._writer)

    def _values(self, entries: list[ExportRow]) -> Iterable[Any]:
        collector = self._collector
        values = collector.values(entries, names_all=False)
        if self._writer.format.name != flextext.NAME:
            return values
        if flex.unsafe_texts(collector.access, collector.source, entries):
            raise UserError("FLEx must get these texts as new ones, with none of the file's guids.")
        return flex.as_texts(collector.access, collector.source, entries, values, self.losses)

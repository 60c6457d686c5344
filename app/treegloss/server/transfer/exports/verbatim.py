"""Downloads in the format from which the sentences came. What nobody has edited is as it was in the file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from pydantic import ValidationError
from sqlalchemy import select

from treegloss.errors import UserError
from treegloss.formats import GLOSSES, Format, Loss
from treegloss.formats.base import STYLE
from treegloss.formats.glosses import flextext
from treegloss.formats.trees import conll_arcs
from treegloss.formats.verbatim.output import RELAID, Portion, Verbatim, allotted, from_originals, is_own
from treegloss.formats.writing import Writer
from treegloss.server.corpus import queries
from treegloss.server.corpus.originals import Kept
from treegloss.server.corpus.tables import Document, Item, KeptOriginal, Revision
from treegloss.server.platform import Access
from treegloss.server.transfer.exports import flex
from treegloss.server.transfer.exports.collecting import Collector
from treegloss.server.transfer.exports.selections import ExportRow

APART = Loss("The documents are written anew, in one layout. A file for each keeps them as they came", (), ())


def as_stored(kind: str) -> Callable[[Any], Any] | None:
    """An import leaves a file's guesses out, which is no edit."""
    return (lambda sentence: sentence.confirmed()) if kind == GLOSSES else None


def _is_in(kept: Kept | None, format: Format) -> bool:
    with suppress(ValidationError, UserError, TypeError):  # It may have come in an archive.
        return bool(kept and all(is_own(format, one.format, one.name, one.roles) for one in kept.entries))
    return False


def is_wanted(options: dict[str, str]) -> bool:
    """Whether a download's options leave the sentences as they are."""
    return options.get("layout") != "afresh" and options.get("arcs", conll_arcs.GIVEN) == conll_arcs.GIVEN


def came_as(access: Access, format: Format, extension: str) -> bool:
    """Whether a file in this format is kept that had this extension."""
    alike = queries.present_documents(access.project.id).filter_by(format=format.name)
    names = access.db.scalars(alike.join(KeptOriginal).with_only_columns(Document.name))
    return bool(extension) and any(name.lower().endswith(extension.lower()) for name in names)


def is_untouched(access: Access, format: Format) -> bool:
    """Whether all documents have their files in this format, and nobody has annotated any sentence."""
    ours = queries.present_documents(access.project.id)
    others = ours.where(
        (Document.format != format.name) | Document.id.not_in(select(KeptOriginal.document_id))
    )
    work = select(Revision.id).join(Item, Item.revision_id == Revision.id)
    work = work.where(Item.project_id == access.project.id, Revision.kind != "import")
    return not access.db.scalar(select(others.exists() | work.exists()))


class Returned(NamedTuple):
    output: Verbatim | None = None
    """None if the file has to be written anew. ``losses`` then say so, if it had originals."""
    extension: str = ""
    """That of the first original, such as ``.txt`` for Toolbox."""
    losses: Sequence[Loss] = ()


def returned(collector: Collector, writer: Writer, entries: Sequence[ExportRow]) -> Returned:
    """One file of a download, made of the files that its documents came from."""
    runs = [list(some) for _, some in groupby(entries, lambda entry: entry.document_id)]
    format, ids = writer.format, {entry.document_id for entry in entries}
    with collector.access.read() as session:
        kept = {
            id: one for id in ids if (one := collector.source.original(session, id)) and _is_in(one, format)
        }
        others = (collector.source.header(session, id) or {} for id in ids - kept.keys())
        has_headers = bool(kept) and any(header.keys() - {STYLE} for header in others)
    # Sentences from elsewhere can follow where files have no headers. Guesses are too slow to make twice.
    may_mix = not (has_headers or format.family or format.binary or collector.guesses)
    is_joinable = len(runs) == 1 or (format.join and len(ids) == len(runs))
    if not kept:
        return Returned()
    if format.name == flextext.NAME and runs[1:]:
        is_joinable = is_joinable and not flex.unsafe_texts(collector.access, collector.source, entries)
    if is_joinable and (may_mix or kept.keys() == ids):
        losses: list[Loss] = []
        portions = (_portions(collector, writer, run, kept.get(run[0].document_id), losses) for run in runs)
        with suppress(UserError):
            if output := from_originals(chain.from_iterable(portions), writer, as_stored(format.kind)):
                suffix = PurePosixPath(kept[min(kept)].entries[0].name).suffix
                return Returned(output, suffix if suffix[1:].isalnum() and not format.binary else "", losses)
    return Returned(losses=[RELAID if len(runs) == 1 else APART])


def _portions(
    collector: Collector, writer: Writer, entries: list[ExportRow], kept: Kept | None, losses: list[Loss]
) -> Iterator[Portion]:
    """Those of one document."""
    access, source = collector.access, collector.source
    if kept is None:
        yield Portion(None, collector.values(entries))
        return
    originals = list(kept.opened(access.db))
    if kept.fingerprint and collector.are_as_stored(entries, kept.fingerprint):
        for original, one in zip(originals, kept.entries, strict=True):
            yield Portion(original, (), one.sentences)
        return
    values = collector.values(entries, in_original=True)
    if writer.format.name == flextext.NAME:
        if flex.unsafe_texts(access, source, entries):
            raise UserError("FLEx must get these texts as new ones, with none of the file's guids.")
        values = flex.as_texts(access, source, entries, values, losses)
    yield from allotted(originals, values, [entry.name for entry in entries], writer)

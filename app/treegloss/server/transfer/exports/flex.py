"""Each document as a text of the FLEx project that the others came from."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from more_itertools import sliced

from treegloss.formats import Loss
from treegloss.formats.glosses import gloss_sentences
from treegloss.formats.glosses.flextext import merging
from treegloss.formats.glosses.flextext.fitting import punctuation_apart, titled
from treegloss.formats.glosses.flextext.merging import Paragraph
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.glosses.sentence import Sentence
from treegloss.server.platform import Access
from treegloss.server.transfer.exports.selections import ExportRow
from treegloss.server.transfer.exports.sources import BATCH, Source, paragraph
from treegloss.wording import counted, enumerated


def as_texts(
    access: Access,
    source: Source,
    entries: Sequence[ExportRow],
    sentences: Iterable[Sentence],
    losses: list[Loss],
) -> Iterator[Sentence]:
    """The sentences in texts. One that FLEx cannot merge without deletions is new, as ``losses`` tell."""
    unsafe, renewed = _unsafe_texts(access, source, entries), {}
    with access.read() as session:
        systems = source.writing_systems(session)
    for entry, sentence in zip(entries, sentences, strict=True):
        document = source.documents[entry.document_id]
        is_list = document.format == gloss_sentences.FORMAT.name
        title = PurePosixPath(document.name).stem.strip()
        if (own := merging.paragraph_of(sentence.meta)) and own.text in unsafe:
            renewed[own.text] = f"“{hidden(sentence.meta, 'title') or title}”"
            sentence = merging.as_new_text(sentence)
        yield titled(punctuation_apart(sentence) if is_list else sentence, title, systems)
    if renewed:
        names = [*renewed.values()]
        which = enumerated(names if len(names) < 5 else [*names[:3], counted(len(names) - 3, "other text")])
        advice = "To merge, download “Every sentence” of the document that came from FLEx"
        cause = "A merge replaces whole paragraphs, and the file does not have each of them whole and once"
        losses.append(Loss(f"FLEx will import {which} as new, and offer no merge. {cause}. {advice}", (), ()))


def _unsafe_texts(access: Access, source: Source, entries: Sequence[ExportRow]) -> set[str]:
    written: list[tuple[Paragraph | None, int]] = []
    for batch in sliced(entries, BATCH):
        with access.read() as session:
            found = source.analyses(session, batch)
        written += [(paragraph(found[e.item_id][0]), e.sentence_id) for e in batch if e.item_id in found]
    documents = {entry.document_id for entry, (own, _) in zip(entries, written, strict=False) if own}
    with access.read() as session:
        left_out = source.paragraphs(session, documents, {entry.sentence_id for entry in entries})
    return merging.unsafe_texts(written, left_out)

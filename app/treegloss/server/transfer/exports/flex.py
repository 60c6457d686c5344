"""Each document as a text of the FLEx project that the others came from."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from more_itertools import chunked, sliced
from sqlalchemy import select

from treegloss.formats import Loss
from treegloss.formats.glosses import flextext, gloss_sentences
from treegloss.formats.glosses.flextext import merging
from treegloss.formats.glosses.flextext.fitting import punctuation_apart, titled
from treegloss.formats.glosses.flextext.merging import Paragraph
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.glosses.sentence import Sentence
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import Access, Json
from treegloss.server.transfer.exports import collecting
from treegloss.server.transfer.exports.selections import ExportRow
from treegloss.wording import counted, enumerated


def as_texts(
    access: Access, entries: Sequence[ExportRow], sentences: Iterable[Sentence], losses: list[Loss]
) -> Iterator[Sentence]:
    """The sentences in texts. One that FLEx cannot merge without deletions is new, as ``losses`` tell."""
    unsafe, renewed = _unsafe_texts(access, entries), {}
    with access.read() as session:
        ours = select(Document).filter_by(project_id=access.project.id).order_by(Document.id)
        documents = {document.id: document for document in session.scalars(ours)}
        own = (id for id, one in documents.items() if one.format == flextext.NAME and one.is_visible)
        source = session.scalar(select(Item.source).filter_by(document_id=next(own, 0)).limit(1))
    like = Sentence.from_json(source) if source else None
    for entry, sentence in zip(entries, sentences, strict=True):
        document = documents[entry.document_id]
        is_list = document.format == gloss_sentences.FORMAT.name
        title = PurePosixPath(document.name).stem.strip()
        if (paragraph := merging.paragraph_of(sentence.meta)) and paragraph.text in unsafe:
            renewed[paragraph.text] = f"“{hidden(sentence.meta, 'title') or title}”"
            sentence = merging.as_new_text(sentence)
        yield titled(punctuation_apart(sentence) if is_list else sentence, title, like)
    if renewed:
        names = [*renewed.values()]
        which = enumerated(names if len(names) < 5 else [*names[:3], counted(len(names) - 3, "other text")])
        advice = "To merge, download “Every sentence” of the document that came from FLEx"
        cause = "A merge replaces whole paragraphs, and the file does not have each of them whole and once"
        losses.append(Loss(f"FLEx will import {which} as new, and offer no merge. {cause}. {advice}", (), ()))


def _unsafe_texts(access: Access, entries: Sequence[ExportRow]) -> set[str]:
    written: list[tuple[Paragraph | None, int]] = []
    for batch in sliced(entries, collecting.BATCH):
        with access.read() as session:
            found = collecting.analyses(session, batch)
        written += [(_paragraph(found[e.item_id][0]), e.sentence_id) for e in batch if e.item_id in found]
    documents = {
        entry.document_id for entry, (paragraph, _) in zip(entries, written, strict=False) if paragraph
    }
    with access.read() as session:
        ids = set(session.scalars(select(Item.id).where(Item.document_id.in_(documents))))
        others = chunked(ids - {entry.sentence_id for entry in entries}, collecting.BATCH)
        sources = (
            one for some in others for one in session.scalars(select(Item.source).where(Item.id.in_(some)))
        )
        return merging.unsafe_texts(written, set(filter(None, map(_paragraph, sources))))


def _paragraph(analysis: Json) -> Paragraph | None:
    return merging.paragraph_of(tuple(map(tuple, analysis.get("meta", ()))))

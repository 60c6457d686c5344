"""A project's documents as texts for FLEx: alone, or with a lexicon in which it finds their glosses."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from more_itertools import sliced
from sqlalchemy import select

from treegloss.formats import Loss
from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.lift.reading import RECORD
from treegloss.formats.glosses import flextext, gloss_sentences
from treegloss.formats.glosses.flextext import items, merging
from treegloss.formats.glosses.flextext.fitting import punctuation_apart, titled
from treegloss.formats.glosses.flextext.merging import Paragraph
from treegloss.formats.glosses.flextext.package import STEPS, Package
from treegloss.formats.glosses.interlinear.fields import hidden
from treegloss.glosses.sentence import Sentence
from treegloss.server.corpus import queries, stories
from treegloss.server.corpus.tables import Document, Item, Status
from treegloss.server.lexicon import dictionaries
from treegloss.server.lexicon import entries as lexicon
from treegloss.server.platform import Access
from treegloss.server.transfer.exports.selections import ExportRow
from treegloss.server.transfer.exports.sources import BATCH, Corpus, Source, paragraph
from treegloss.tiers.cells import has_notes
from treegloss.wording import counted, enumerated

_PARTIAL = (
    "A merge replaces whole paragraphs, and the file does not have each of them whole and once. "
    "To merge, download “Every sentence” of the document that came from FLEx"
)
_REARRANGED = (
    "Sentences were split, joined, deleted or moved to another paragraph here. "
    "Compare the new text with the old one in FLEx before you delete either"
)


def as_texts(
    access: Access,
    source: Source,
    entries: Sequence[ExportRow],
    sentences: Iterable[Sentence],
    losses: list[Loss],
    package: Package | None = None,
) -> Iterator[Sentence]:
    """The sentences in texts. One that FLEx cannot merge without deletions is new, as ``losses`` tell."""
    unsafe, renewed, unfit = unsafe_texts(access, source, entries), {}, []
    with access.read() as session:
        systems = source.writing_systems(session)
    numbers = _numbers(access, entries) if package and isinstance(source, Corpus) else {}
    for entry, sentence in zip(entries, sentences, strict=True):
        document = source.documents[entry.document_id]
        is_list = document.format == gloss_sentences.FORMAT.name
        has_stops = not hidden(sentence.meta, items.TEXT_KEY) if package else is_list
        title = PurePosixPath(document.name).stem.strip()
        if (own := merging.paragraph_of(sentence.meta)) and own.text in unsafe:
            renewed[own.text] = f"“{hidden(sentence.meta, 'title') or title}”"
            sentence = merging.as_new_text(sentence)
        sentence = titled(sentence, title, systems)._replace(id=numbers.get(entry.sentence_id, sentence.id))
        if not package and _is_glossed_here(sentence):
            unfit.append(entry.name)
        sentence = punctuation_apart(sentence) if has_stops else sentence
        yield package.fitted(sentence, entry.name) if package else sentence
    if unfit:
        what = f"For FLEx, choose “{flextext.PACKAGE.title}”. From this file it would drop the new glosses"
        losses.append(Loss(what, (), tuple(unfit)))
    rearranged = _rearranged(access, {entry.document_id for entry in entries}) if renewed else set()
    for cause, guids in ((_PARTIAL, renewed.keys() - rearranged), (_REARRANGED, rearranged)):
        if names := [name for guid, name in renewed.items() if guid in guids]:
            named = names if len(names) < 5 else [*names[:3], counted(len(names) - 3, "other text")]
            said = f"FLEx will import {enumerated(named)} as new, and offer no merge. {cause}"
            losses.append(Loss(said, (), ()))


def _numbers(access: Access, entries: Sequence[ExportRow]) -> dict[int, str]:
    """The number of each sentence in its text. FLEx shows a segment number, and has no use for an id."""
    with access.read() as session:
        documents = [session.get_one(Document, id) for id in {entry.document_id for entry in entries}]
        texts = [text for one in documents for text in stories.in_document(session, access, one)]
    return {id: str(number) for text in texts for number, id in enumerate(text, 1)}


def _rearranged(access: Access, documents: Collection[int]) -> set[str]:
    """The guids of the texts that FLEx could not merge even from a download of every sentence."""
    own = select(Item.id, Item.status, Item.source).where(Item.document_id.in_(documents))
    with access.read() as session:
        rows = session.execute(own.order_by(*queries.READING_ORDER).execution_options(yield_per=BATCH))
        found = [(paragraph(source), id, status == Status.REPLACED) for id, status, source in rows]
    present = [(one, id) for one, id, is_gone in found if not is_gone]
    return merging.unsafe_texts(present, {one for one, _, is_gone in found if one and is_gone})


def _is_glossed_here(sentence: Sentence) -> bool:
    return any(
        m.gloss and (has_notes(m.extra) or not hidden(m.extra, items.KEY)) for m in sentence.morphemes()
    )


def complete(access: Access, package: Package, stem: str, losses: list[Loss]) -> dict[str, list[str | bytes]]:
    """The files that go with the texts, by their names. Their lexicon is the project's as it is now."""
    with access.read() as session:
        entries = lexicon.by_precedence(session, access.project.id).values()
        header = dictionaries.header(session, access.project, "lift")
        documents = queries.present_documents(access.project.id).filter_by(format=flextext.NAME)
        ours = select(Item.id).where(Item.document_id.in_(documents.with_only_columns(Document.id)))
        originals = list(session.scalars(ours.order_by(Item.id)))
    losses += package.complete(entries, _as_imported(access, originals))
    if originals and not any(fields.kept(entry.extra, RECORD) for entry in entries):
        advice = "To avoid that, first import FLEx's own lexicon here, as LIFT"
        losses.append(
            Loss(f"In the FLEx project that texts came from, entries will be doubled. {advice}", (), ())
        )
    if not package.names_languages:
        used = f"the texts go to FLEx as {package.vernacular}, and the glosses as {package.language}"
        losses.append(Loss(f"The project's settings lack a language, so {used}", (), ()))
    return {"README.txt": [STEPS], f"{stem}.lift": [package.lift(header)]}


def _as_imported(access: Access, ids: Sequence[int]) -> Iterator[Sentence]:
    for batch in sliced(ids, BATCH):
        with access.read() as session:
            sources = session.scalars(select(Item.source).where(Item.id.in_(batch)).order_by(Item.id)).all()
        yield from map(Sentence.from_json, sources)


def unsafe_texts(access: Access, source: Source, entries: Sequence[ExportRow]) -> set[str]:
    written: list[tuple[Paragraph | None, int]] = []
    for batch in sliced(entries, BATCH):
        with access.read() as session:
            found = source.analyses(session, batch)
        written += [(paragraph(found[e.item_id][0]), e.sentence_id) for e in batch if e.item_id in found]
    documents = {entry.document_id for entry, (own, _) in zip(entries, written, strict=False) if own}
    with access.read() as session:
        left_out = source.paragraphs(session, documents, {entry.sentence_id for entry in entries})
    return merging.unsafe_texts(written, left_out)

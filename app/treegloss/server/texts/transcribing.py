"""Transcribing the empty segments of an ELAN file. Each becomes a sentence, on its tier and at its time."""

from typing import NamedTuple

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.formats import TREES
from treegloss.formats.glosses import eaf
from treegloss.formats.glosses.eaf import segments
from treegloss.formats.glosses.eaf.segments import Segment
from treegloss.formats.glosses.interlinear.fields import shown
from treegloss.server.corpus import positions, queries, revisions, sound
from treegloss.server.corpus.browser_events import Stamped
from treegloss.server.corpus.sound import Sound
from treegloss.server.corpus.tables import Document, Item, Origin
from treegloss.server.platform import Access, Permission, events, jobs
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.events import LongText, ShortText
from treegloss.server.texts import arranging, inheriting, texts, writing
from treegloss.server.texts.kinds import kind_of
from treegloss.server.texts.texts import Member
from treegloss.server.transfer.imports.intake import MAX_SENTENCES

PAGE = 500


class Transcription(Stamped):
    segment: ShortText
    text: LongText


class SegmentOut(Answer):
    id: str = Field(description="That of its annotation in the file")
    speaker: str
    start: float
    end: float
    sound: Sound | None


class Segments(Answer):
    document: Named
    total: int
    segments: list[SegmentOut]
    text: int | None = Field(description="The document's first text, if it has a sentence")


class Waiting(NamedTuple):
    document: Document
    segments: int


def waiting(access: Access, document_id: int | None = None) -> list[Waiting]:
    """The documents that have segments to transcribe, or this one if it has."""
    ours = queries.visible_documents(access.project.id).with_only_columns(Document)
    ours = ours.where(Document.format == eaf.NAME).order_by(*queries.DOCUMENT_ORDER)
    with access.read() as session:
        documents = session.scalars(ours.where(Document.id == document_id) if document_id else ours).all()
        return [Waiting(one, count) for one in documents if (count := len(_empty(session, access, one)))]


def listed(access: Access, document_id: int) -> Segments:
    """The first of a document's empty segments."""
    with access.read() as session:
        document = _document(session, access, document_id)
        empty, found = _empty(session, access, document), []
        for one in empty[:PAGE]:
            _, start, end = segments.stretch(one.meta) or ("", 0, 0)
            heard = sound.of_analysis(session, document, {"meta": one.meta})
            speaker = dict(one.meta).get("speaker", "")
            found.append(SegmentOut(id=one.ids[0], speaker=speaker, start=start, end=end, sound=heard))
        first = next((one.id for one in _sentences(session, access, document)), None)
        return Segments(document=Named.model_validate(document), total=len(empty), segments=found, text=first)


def transcribe(access: Access, document_id: int, sent: Transcription) -> int:
    """Make a sentence of a segment, after the last one that begins before it, and return its id."""
    access.require(Permission.ANNOTATE)
    (typed,) = writing.sentences(access, writing.TypedText(text=" ".join(sent.text.split()), layout="lines"))
    with access.write() as session:
        if earlier := events.find(session, access, sent.stamp, "add"):
            return earlier.data["items"][0]
        document = _document(session, access, document_id)
        segment = next((one for one in _empty(session, access, document) if one.ids[0] == sent.segment), None)
        if not segment or not (own := kind_of(access.project).stretch(segment.meta)):
            raise UserError(
                "This segment has been transcribed meanwhile. Compare what you typed with the text."
            )
        others, meta = _sentences(session, access, document), segment.meta
        if access.project.task == TREES:  # A tree never goes back to ELAN.
            meta = shown(meta)
        earlier_ones = [one for one in others if one.facts.stretch and one.facts.stretch.start <= own.start]
        if others:
            near = session.get_one(Item, (earlier_ones or others[:1])[-1].id)
            names = {tier.name for tier in texts.tiers_of(access)} - dict(meta).keys()
            theirs = tuple(map(tuple, revisions.analysis(session, near).get("meta", ())))
            meta += inheriting.of_text(theirs, names)
            places = positions.beside(session, near, 1, bool(earlier_ones))
        else:
            last = session.scalar(select(func.max(Item.position)).filter_by(project_id=document.project_id))
            places = [max(document.id, int(last or 0) // MAX_SENTENCES + 1) * MAX_SENTENCES]
            jobs.request(session, "reorder", access.project.id)
        made = arranging.insert(
            session, access, document, [typed._replace(id=segment.name, meta=(*typed.meta, *meta))], places
        )
        events.record(session, access, "add", made[0], {"items": made}, sent.stamp)
        return made[0]


def _document(session: Session, access: Access, document_id: int) -> Document:
    ours = queries.visible_documents(access.project.id).with_only_columns(Document)
    if not (found := session.scalar(ours.where(Document.id == document_id))):
        raise NotFound("This project has no such document.")
    return found


def _sentences(session: Session, access: Access, document: Document) -> list[Member]:
    return [one for text in texts.of_document(session, access, document) for one in text.sentences]


def _empty(session: Session, access: Access, document: Document) -> list[Segment]:
    header = session.scalar(select(Origin.header).filter_by(document_id=document.id)) or {}
    if not (kept := segments.kept(header.get(eaf.NAME, {}))):
        return []
    wanted = [kind_of(access.project).stretch(one.meta) for one in kept]
    taken = [one.facts.stretch for one in _sentences(session, access, document) if one.facts.stretch]
    if access.project.task == TREES:  # A sentence whose speaker has been renamed is known by its times.
        owners = {one[1:]: one.tier for one in filter(None, wanted)}
        speakers = {one.tier for one in filter(None, wanted)}
        taken = [one if one.tier in speakers else one._replace(tier=owners.get(one[1:], "")) for one in taken]
    return [one for one, is_free in zip(kept, segments.are_free(wanted, taken), strict=True) if is_free]

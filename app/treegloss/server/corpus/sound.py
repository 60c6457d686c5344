"""Recordings of documents, and the stretch of one that a sentence takes up."""

import mimetypes
import os
import re
from pathlib import PureWindowsPath
from typing import IO
from urllib.parse import unquote

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.formats.glosses import eaf
from treegloss.formats.glosses.eaf.reading import MediaFile, linked_media
from treegloss.glosses.sentence import Sentence
from treegloss.server.corpus import queries, revisions
from treegloss.server.corpus.tables import Document, Item, Origin, Recording
from treegloss.server.platform import Access, Json, Permission, events, names
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.database import blobs

SIGNATURES = {
    "audio/wav": rb"RIFF....WAVE",
    "audio/mpeg": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "audio/aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "audio/ogg": rb"OggS",
    "audio/flac": rb"fLaC",
    "audio/mp4": rb"....ftyp(?!hei|mif|avif)",
    "audio/webm": rb"\x1a\x45\xdf\xa3",
}
"""What browsers play. Of a video they play the sound."""

_ANY = select(Recording.id).filter_by(document_id=bindparam("document")).limit(1)


def media_type(file: IO[bytes]) -> str | None:
    head = file.read(12)
    file.seek(0)
    return next((name for name, start in SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def stem(name: str) -> str:
    """What stays of a path or URL when a recording is moved, or converted to another format."""
    return names.fold(PureWindowsPath(unquote(name)).stem)


def media_name(analysis: Json) -> str:
    meta = dict(analysis.get("meta", ()))
    return meta.get("media") or meta.get("sound_url", "")


def times(analysis: Json) -> tuple[float, float] | None:
    """A sentence's start and end in seconds: from its metadata or, as in spoken treebanks, its tokens."""
    if found := Sentence(meta=analysis.get("meta", ())).times():
        return found
    parts = analysis.get("tokens") or analysis.get("words", ())
    extras = (pair for part in parts for pair in part.get("extra", ()))
    aligned = " ".join(f"{name}={value}" for name, value in extras)
    marks = [float(ms) / 1000 for ms in re.findall(r"\bAlign(?:Begin|End)=(\d{1,9}(?:\.\d+)?)", aligned)]
    return (min(marks), max(marks)) if len(marks) > 1 else None


def attach(access: Access, document_id: int, file: IO[bytes], name: str) -> Recording:
    """Store a recording in place of the document's or, where its sentences name several, of one."""
    with access.read(Permission.MANAGE) as session:
        _document(session, access, document_id)
        origin = session.get(Origin, document_id)
    named = origin.media if origin and len(origin.media) > 1 else []
    if named and stem(name) not in map(stem, named):
        examples = ", ".join(PureWindowsPath(one).name for one in named[:3])
        raise UserError(f"This document has several recordings, such as {examples}. None is called {name}.")
    recording = store(access, file, name)
    recording.document_id, recording.key = document_id, stem(name) if named else ""
    with access.write() as session:
        old = session.scalar(select(Recording).filter_by(document_id=document_id, key=recording.key))
        if old:
            session.delete(old)
            session.flush()
        session.add(recording)
        events.record(session, access, "recording", data={"document": document_id, "name": name})
    if old:
        blobs.release(access.db, old.blob_id)
    return recording


def store(access: Access, file: IO[bytes], name: str) -> Recording:
    """A recording whose sound is in the store, and which belongs to no document yet."""
    kind = media_type(file)
    if kind is None:
        raise UserError(f"{name} is not a recording that browsers can play. Use WAV, MP3, Ogg, FLAC or MP4.")
    blob_id = blobs.put(access.db, file)
    return Recording(name=name, media_type=kind, size=file.seek(0, os.SEEK_END), blob_id=blob_id)


def remove(access: Access, recording_id: int) -> Recording:
    access.require(Permission.MANAGE)
    recording = get(access, recording_id)
    with access.write() as session:
        session.query(Recording).filter_by(id=recording_id).delete()
        events.record(session, access, "recording", data={"document": recording.document_id, "name": None})
    blobs.release(access.db, recording.blob_id)
    return recording


def get(access: Access, recording_id: int) -> Recording:
    with access.read() as session:
        recording = session.get(Recording, recording_id)
        if recording is None or recording.media_type not in SIGNATURES:
            raise NotFound("This project has no such document or recording.")
        _document(session, access, recording.document_id)
    return recording


def of_project(access: Access) -> list[Recording]:
    access.require(Permission.MANAGE)
    found = select(Recording).join(Document).filter_by(project_id=access.project.id, deleted_at=None)
    return access.db.scalars(found.order_by(Recording.name))


class Sound(Answer):
    """A sentence's recording, and the seconds at which the sentence starts and ends if those are known."""

    recording: int
    start: float | None = None
    end: float | None = None


def of_sentence(session: Session, sentence: Item) -> Sound | None:
    has_any = session.scalar(_ANY, {"document": sentence.document_id})
    return of_analysis(session, sentence.document, revisions.analysis(session, sentence)) if has_any else None


def of_analysis(session: Session, document: Document, analysis: Json) -> Sound | None:
    here = select(Recording).filter_by(document_id=document.id)
    named = media_name(analysis)
    recording = session.scalar(here.where(Recording.key.in_(("", stem(named)))))
    if recording is None:
        return None
    if not (stretch := times(analysis)):
        return Sound(recording=recording.id)
    shift = _shift(session, document, named, recording)
    return Sound(recording=recording.id, start=round(stretch[0] + shift, 3), end=round(stretch[1] + shift, 3))


def _shift(session: Session, document: Document, named: str, recording: Recording) -> float:
    """By how many seconds a sentence comes later in this recording than in the one that it names.

    An ELAN file gives each of its media files an offset. The recording is the one with its name or, if it
    has been converted or renamed, the likeliest.
    """
    name = names.fold(recording.name)
    if not named or document.format != eaf.NAME or _file_name(named) == name:
        return 0
    header = session.scalar(select(Origin.header).filter_by(document_id=document.id))
    files = {file.url: file for file in linked_media(header or {})}
    if named not in files:
        return 0
    is_sound = not (mimetypes.guess_type(name)[0] or "").startswith("video/")

    def likeness(file: MediaFile) -> tuple[bool, ...]:
        return _file_name(file.url) == name, stem(file.url) == stem(name), file.is_sound == is_sound

    return (max(files.values(), key=likeness).offset - files[named].offset) / 1000


def _file_name(url: str) -> str:
    return names.fold(PureWindowsPath(unquote(url)).name)


def _document(session: Session, access: Access, document_id: int) -> None:
    if not session.scalar(queries.present_documents(access.project.id).filter_by(id=document_id)):
        raise NotFound("This project has no such document or recording.")

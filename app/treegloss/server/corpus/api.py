"""A project's documents, sentences and recordings, and searching them. An import adds documents."""

from datetime import datetime
from typing import Annotated

from flask import Response, request, url_for
from pydantic import BaseModel, BeforeValidator, Field
from werkzeug.datastructures import ContentRange

from treegloss.server.corpus import deletion, documents, progress, sentences, sound
from treegloss.server.corpus.search import finding
from treegloss.server.corpus.tables import Recording, Status
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.database import blobs
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body, Name, Paged, Row
from treegloss.server.platform.web.files import multipart, sent_files
from treegloss.server.platform.web.schemas import Confirmation
from treegloss.server.projects.api import Deleted, as_deleted

api = Api("corpus")


class DocumentChange(Body):
    name: Name | None = None
    archived: bool | None = Field(default=None, description="Out of the queue, the model and the downloads")


class DocumentOrder(Body):
    documents: list[RowId] = Field(
        max_length=100_000, description="Those that are left out keep their places"
    )


class DocumentOut(Row):
    id: int
    name: str
    purpose: str
    format: str
    created_at: datetime
    archived_at: datetime | None


class CountedDocument(DocumentOut):
    sentences: dict[str, int] = Field(description="By status, and the total")


class Documents(Row):
    documents: list[CountedDocument]
    deleted: list[Deleted] = Field(description="Those that I can bring back")


class Reordered(Row):
    done: bool = Field(description="False while many sentences are moved in the background")


@api.get("/documents", Permission.VIEW, Documents)
def list_documents(access: Access) -> Json:
    """The documents in their order. Annotators are not told of references."""
    rows = progress.documents(access, references=access.can(Permission.EXPORT))
    deleted = deletion.deleted_documents(access) if access.can(Permission.MANAGE) else []
    return {
        "documents": [
            DocumentOut.model_validate(row.pop("document")).model_dump() | {"sentences": row} for row in rows
        ],
        "deleted": [as_deleted(document) for document in deleted],
    }


@api.patch("/documents/<int:document_id>", Permission.MANAGE, DocumentOut)
def change_document(access: Access, document_id: int, body: DocumentChange) -> object:
    """Rename a document, archive it or restore it."""
    return documents.change(access, document_id, body.name, body.archived)


@api.put("/documents/order", Permission.MANAGE, Reordered)
def reorder(access: Access, body: DocumentOrder) -> Json:
    """Put documents in an order, which reading order, the queue and downloads follow."""
    return {"done": documents.reorder(access, body.documents)}


@api.delete("/documents/<int:document_id>", Permission.MANAGE)
def delete_document(access: Access, document_id: int, query: Confirmation) -> Deleted:
    """Delete a document with its annotations. That can be undone until the time in the answer."""
    return as_deleted(deletion.delete_document(access, document_id, query.name))


@api.post("/deleted-documents/<int:document_id>/undo", Permission.MANAGE, DocumentOut)
def undelete_document(access: Access, document_id: int) -> object:
    """Bring back a deleted document."""
    return deletion.undelete_document(access, document_id)


class SentenceQuery(sentences.SentenceFilter, Paged):
    pass


class Sentence(Row):
    id: int
    name: str
    document_id: int
    words: list[str]
    caption: str
    status: Annotated[str, BeforeValidator(lambda status: Status(status).listed)]
    is_standing: bool | None = Field(description="Whether it is accepted, though more versions are wanted")
    is_flagged: bool


class ListedSentence(Row):
    item: Sentence
    annotator: str | None
    time: datetime | None = Field(description="When it was accepted")
    holder: str | None = Field(description="Who is working on it")
    has_draft: bool


class SentenceList(Row):
    sentences: list[ListedSentence]
    total: int


@api.get("/sentences", Permission.VIEW, SentenceList)
def list_sentences(access: Access, query: SentenceQuery) -> Json:
    """Sentences in reading order, fifty a page."""
    rows, total = sentences.find(access, query, query.page)
    return {"sentences": rows, "total": total}


OPEN_RANGE_BYTES = 4 * 2**20
"""Players ask for all the rest of a file and then stop reading, which would hold a thread of the server."""


class RecordingOut(BaseModel):
    id: int
    document: int
    name: str
    media_type: str
    size: int = Field(description="In bytes")
    url: str


class Recordings(BaseModel):
    recordings: list[RecordingOut]


def _describe(recording: Recording) -> Json:
    url = url_for("corpus_api.play", recording_id=recording.id)
    facts = {name: getattr(recording, name) for name in ("id", "name", "media_type", "size")}
    return facts | {"document": recording.document_id, "url": url}


@api.get("/recordings", Permission.MANAGE, Recordings)
def list_recordings(access: Access) -> Json:
    """The recordings of all documents."""
    return {"recordings": [_describe(one) for one in sound.of_project(access)]}


@api.post(
    "/documents/<int:document_id>/recordings", Permission.MANAGE, RecordingOut, upload=multipart("file")
)
def attach_recording(access: Access, document_id: int) -> Json:
    """Attach a recording to a document, in place of the one that it has."""
    return _describe(sound.attach(access, document_id, *sent_files()[0]))


@api.delete("/recordings/<int:recording_id>", Permission.MANAGE, RecordingOut)
def remove_recording(access: Access, recording_id: int) -> Json:
    """Remove a recording."""
    return _describe(sound.remove(access, recording_id))


@api.get(
    "/recordings/<int:recording_id>",
    Permission.VIEW,
    file="audio/*",
    others={206: "The range that was asked for", 416: "The range lies outside the file"},
)
def play(access: Access, recording_id: int) -> Response:
    """The sound, or the part of it that a Range header asks for."""
    recording, wanted = sound.get(access, recording_id), request.range
    start, stop, size = 0, recording.size, recording.size
    response = Response(mimetype=recording.media_type, headers={"Accept-Ranges": "bytes"})
    if wanted and wanted.units == "bytes" and len(wanted.ranges) == 1:
        first, last = wanted.ranges[0]
        if first >= size:
            return Response(status=416, headers={"Content-Range": f"bytes */{size}"})
        start = first if first >= 0 else max(0, size + first)
        stop = size if first < 0 else min(size, last or start + OPEN_RANGE_BYTES)
        response.status_code, response.content_range = 206, ContentRange("bytes", start, stop, size)
    content = blobs.stretch(access.db, recording.blob_id, start, stop)
    response.response, response.content_length = content, stop - start
    return response


def describe_hit(hit: finding.Hit) -> Json:
    sentence = hit.sentence
    about = {"item": sentence.id, "name": sentence.name, "document": sentence.document.name}
    return about | {"author": hit.author, "analysis": hit.analysis, "refs": hit.refs}


@api.get("/search", Permission.VIEW)
def find_sentences(access: Access, cache: Cache, query: finding.Query) -> Json:
    """Count the hits, and give a page of them. The ids in "items" can be sent to /exports."""
    found = finding.find(access, cache, query)
    counts = {"hits": found.hits, "searched": found.searched, "unindexed": found.unindexed}
    return counts | {"items": found.item_ids, "page": list(map(describe_hit, found.page))}

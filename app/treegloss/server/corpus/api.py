"""A project's documents, sentences and recordings, and searching them. An import adds documents."""

from datetime import datetime
from typing import Annotated, Any, Self

from flask import Response, request, url_for
from pydantic import BeforeValidator, Field
from werkzeug.datastructures import ContentRange

from treegloss.server.corpus import deletion, documents, progress, sentences, sound
from treegloss.server.corpus.items import ItemName
from treegloss.server.corpus.search import examples, finding
from treegloss.server.corpus.tables import Recording, Status
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.platform.database import blobs
from treegloss.server.platform.events import RowId
from treegloss.server.platform.web import Api, Body, Name, Paged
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


class DocumentOut(Named):
    purpose: str
    format: str
    created_at: datetime
    archived_at: datetime | None


class CountedDocument(DocumentOut):
    sentences: progress.SentenceCounts


class Documents(Answer):
    documents: list[CountedDocument]
    deleted: list[Deleted] = Field(description="Those that I can bring back")


class Reordered(Answer):
    done: bool = Field(description="False while many sentences are moved in the background")


@api.get("/documents", Permission.VIEW)
def list_documents(access: Access) -> Documents:
    """The documents in their order. Annotators are not told of references."""
    rows = progress.documents(access, references=access.can(Permission.EXPORT))
    deleted = deletion.deleted_documents(access) if access.can(Permission.MANAGE) else []
    counted = [
        CountedDocument(
            **dict(DocumentOut.model_validate(row["document"])), sentences=progress.SentenceCounts(**row)
        )
        for row in rows
    ]
    return Documents(documents=counted, deleted=[as_deleted(document) for document in deleted])


@api.patch("/documents/<int:document_id>", Permission.MANAGE)
def change_document(access: Access, document_id: int, body: DocumentChange) -> DocumentOut:
    """Rename a document, archive it or restore it."""
    return DocumentOut.model_validate(documents.change(access, document_id, body.name, body.archived))


@api.put("/documents/order", Permission.MANAGE)
def reorder(access: Access, body: DocumentOrder) -> Reordered:
    """Put documents in an order, which reading order, the queue and downloads follow."""
    return Reordered(done=documents.reorder(access, body.documents))


@api.delete("/documents/<int:document_id>", Permission.MANAGE)
def delete_document(access: Access, document_id: int, query: Confirmation) -> Deleted:
    """Delete a document with its annotations. That can be undone until the time in the answer."""
    return as_deleted(deletion.delete_document(access, document_id, query.name))


@api.post("/deleted-documents/<int:document_id>/undo", Permission.MANAGE)
def undelete_document(access: Access, document_id: int) -> DocumentOut:
    """Bring back a deleted document."""
    return DocumentOut.model_validate(deletion.undelete_document(access, document_id))


class SentenceQuery(sentences.SentenceFilter, Paged):
    pass


class SentenceOut(ItemName):
    document_id: int
    caption: str
    status: Annotated[str, BeforeValidator(lambda status: Status(status).listed)]
    is_standing: bool | None = Field(description="Whether it is accepted, though more versions are wanted")
    is_flagged: bool


class ListedSentence(Answer):
    item: SentenceOut
    annotator: str | None
    time: datetime | None = Field(description="When it was accepted")
    holder: str | None = Field(description="Who is working on it")
    has_draft: bool


class SentenceList(Answer):
    sentences: list[ListedSentence]
    total: int


@api.get("/sentences", Permission.VIEW)
def list_sentences(access: Access, query: SentenceQuery) -> SentenceList:
    """Sentences in reading order, fifty a page."""
    rows, total = sentences.find(access, query, query.page)
    return SentenceList(sentences=[ListedSentence(**row) for row in rows], total=total)


OPEN_RANGE_BYTES = 4 * 2**20
"""Players ask for all the rest of a file and then stop reading, which would hold a thread of the server."""


class RecordingOut(Named):
    document: int
    media_type: str
    size: int = Field(description="In bytes")
    url: str


def _describe(recording: Recording) -> RecordingOut:
    url = url_for("corpus_api.play", recording_id=recording.id)
    facts = {name: getattr(recording, name) for name in ("id", "name", "media_type", "size")}
    return RecordingOut(**facts, document=recording.document_id, url=url)


@api.get("/recordings", Permission.MANAGE, key="recordings")
def list_recordings(access: Access) -> list[RecordingOut]:
    """The recordings of all documents."""
    return [_describe(one) for one in sound.of_project(access)]


@api.post("/documents/<int:document_id>/recordings", Permission.MANAGE, upload=multipart("file"))
def attach_recording(access: Access, document_id: int) -> RecordingOut:
    """Attach a recording to a document, in place of the one that it has."""
    return _describe(sound.attach(access, document_id, *sent_files()[0]))


@api.delete("/recordings/<int:recording_id>", Permission.MANAGE)
def remove_recording(access: Access, recording_id: int) -> RecordingOut:
    """Remove a recording."""
    return _describe(sound.remove(access, recording_id))


RANGES = {
    206: {"description": "The range that was asked for"},
    416: {"description": "The range lies outside the file"},
}


@api.get("/recordings/<int:recording_id>", Permission.VIEW, file="audio/*", others=RANGES)
def play(access: Access, recording_id: int) -> Response:
    """The sound, or the part of it that a Range header asks for."""
    return played(access, sound.get(access, recording_id))


def played(access: Access, recording: Recording) -> Response:
    start, stop, size, wanted = 0, recording.size, recording.size, request.range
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


class SearchHit(Answer):
    item: int
    name: str
    document: str
    author: str | None
    analysis: Json
    refs: list[str]

    @classmethod
    def from_hit(cls, hit: finding.Hit, **more: Any) -> Self:
        found = hit.sentence
        return cls(item=found.id, name=found.name, document=found.document.name, **hit._asdict(), **more)


class SearchResult(Answer):
    hits: int
    searched: int
    unindexed: int
    items: list[int]
    page: list[SearchHit]


@api.get("/search", Permission.VIEW)
def find_sentences(access: Access, cache: Cache, query: finding.Query) -> SearchResult:
    """Count the hits, and give a page of them. The ids in "items" can be sent to /exports."""
    found = finding.find(access, cache, query)
    page = [SearchHit.from_hit(hit) for hit in found.page]
    return SearchResult.model_validate(found._asdict() | {"page": page, "items": found.item_ids})


@api.get("/examples", Permission.VIEW)
def copy_examples(access: Access, query: examples.Copied) -> examples.WrittenExample:
    """Sentences that a search shows me, with their sources, for gb4e, expex or a word processor."""
    return examples.copied(access, query.ids)

"""Accepted work outside restricted texts: all that a reader may ask for."""

from flask import Response
from pydantic import BaseModel, Field

from treegloss.server.corpus.api import RANGES, played
from treegloss.server.corpus.search.examples import Copied, WrittenExample
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Api, Paged
from treegloss.server.readers import browsing, entries

api = Api("readers")


class PageOfText(BaseModel):
    page: int | None = Field(default=None, ge=1, le=10**6, description="By default, that of the sentence")


@api.get("/read/texts", Permission.READ)
def list_texts(access: Access, query: Paged) -> browsing.OpenTexts:
    """The texts that have accepted sentences, sixty a page."""
    return browsing.listed(access, query.page)


@api.get("/read/texts/<int:item_id>", Permission.READ)
def read(access: Access, item_id: int, query: PageOfText) -> browsing.OpenPage:
    """A page of the accepted sentences of the text that has this one."""
    return browsing.read(access, item_id, query.page)


@api.get("/read/recordings/<int:recording_id>", Permission.READ, file="audio/*", others=RANGES)
def play(access: Access, recording_id: int) -> Response:
    """A recording, if all sentences that are said in it are accepted and none is restricted."""
    return played(access, browsing.recording(access, recording_id))


@api.get("/read/sound/<int:item_id>", Permission.READ, file="audio/mpeg")
def play_sentence(access: Access, item_id: int) -> Response:
    """The sound of one sentence, cut out of its recording."""
    return Response(browsing.excerpt(access, item_id), mimetype="audio/mpeg")


@api.get("/read/search", Permission.READ)
def search(access: Access, cache: Cache, query: browsing.OpenQuery) -> browsing.OpenHits:
    """Count the hits in the accepted sentences, and give a page of them."""
    return browsing.search(access, cache, query)


@api.get("/read/examples", Permission.READ)
def copy_examples(access: Access, query: Copied) -> WrittenExample:
    """Accepted sentences with their sources, for gb4e, expex or a word processor."""
    return browsing.copied(access, query.ids)


@api.get("/read/lexicon", Permission.READ)
def list_entries(access: Access, query: entries.EntryQuery) -> entries.OpenEntries:
    """A page of the lexicon's entries."""
    return entries.search(access, query)


@api.get("/read/lexicon/<int:entry_id>", Permission.READ)
def show_entry(access: Access, entry_id: int, query: Paged) -> entries.EntryWithExamples:
    """An entry, with a page of the sentences that have it."""
    return entries.show(access, entry_id, query.page)

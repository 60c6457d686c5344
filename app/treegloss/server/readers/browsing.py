"""Reading texts, hearing them, and searching them."""

from pydantic import BaseModel, Field

from treegloss.errors import NotFound, UserError
from treegloss.search.conditions import TIER
from treegloss.search.tiers import attribute, with_tiers
from treegloss.search.values import Searchable
from treegloss.server.corpus.search import examples, finding
from treegloss.server.corpus.sound import SIGNATURES
from treegloss.server.corpus.tables import Recording
from treegloss.server.platform import Access, Cache
from treegloss.server.platform.answers import Answer
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.readers.shelf import OpenSentence, OpenText, Shelf, open_tiers
from treegloss.server.texts import texts

TEXTS, SENTENCES = 60, 50
"""So many are on a page."""
METADATA = "meta"
"""The attribute that has all of a sentence's tiers in one."""


class OpenTexts(Answer):
    texts: list[OpenText]
    total: int


class OpenPage(Answer):
    text: OpenText
    sentences: list[OpenSentence]
    page: int
    pages: int


class OpenQuery(BaseModel):
    q: str = Field(default="", max_length=2000, description="What to look for")
    field: finding.Key = Field(default="words", description="Such as words, translations, or pattern")
    page: int = Field(default=1, ge=1, lt=2**31)


class OpenHits(Answer):
    hits: int
    total: int = Field(description="How many sentences have any")
    unindexed: int = Field(description="How many could not be searched yet")
    sentences: list[OpenSentence]


def listed(access: Access, page: int) -> OpenTexts:
    with access.read() as session:
        shelf = Shelf(session, access)
        found = [text for text in texts.of_project(session, access) if shelf.own(text)]
        return OpenTexts(texts=[*map(shelf.describe, found[(page - 1) * TEXTS :][:TEXTS])], total=len(found))


def read(access: Access, item_id: int, page: int | None) -> OpenPage:
    """A page of the text that has this sentence: by default, the page that has it."""
    with access.read() as session:
        if item_id not in (shelf := Shelf(session, access)).ids:
            raise NotFound("This project has no such text to read.")
        own = shelf.own(text := shelf.text_of(item_id))
        pages = -(-len(own) // SENTENCES)
        page = min(page or own.index(item_id) // SENTENCES + 1, pages)
        sentences = shelf.sentences(own[(page - 1) * SENTENCES :][:SENTENCES])
        return OpenPage(text=shelf.describe(text), sentences=sentences, page=page, pages=pages)


def copied(access: Access, item_ids: list[int]) -> examples.WrittenExample:
    with access.read() as session:
        if not (shelf := Shelf(session, access)).ids.issuperset(item_ids):
            raise NotFound(examples.GONE)
        found = shelf.examples(item_ids)
    return examples.written(access, found)


def recording(access: Access, recording_id: int) -> Recording:
    """A whole recording, if a reader may see every sentence that is said in it."""
    with access.read() as session:
        found = session.get(Recording, recording_id)
        clips = Shelf(session, access).clips
        if found and found.media_type in SIGNATURES and clips.recording(session, found.id).is_public:
            return found
    raise NotFound("This project has no such recording to hear.")


def excerpt(access: Access, item_id: int) -> bytes:
    """The sound of one sentence, as MP3."""
    from treegloss.formats.printed.site.sound import Cutter

    with access.read() as session:
        clip = Shelf(session, access).excerpt(item_id)
    with Cutter() as cutter:
        if clip and (found := cutter.cut(clip)):
            return found
    raise NotFound("This sentence has no sound of its own.")


def searchable(access: Access) -> Searchable:
    """What a reader can search: no more than they can see."""
    own = task_named(access.project.task).searchable
    own = own._replace(
        fields={name: field for name, field in own.fields.items() if field.attribute != METADATA},
        attributes={name: meaning for name, meaning in own.attributes.items() if name != METADATA},
    )
    return with_tiers(own, open_tiers(access))


def search(access: Access, cache: Cache, query: OpenQuery) -> OpenHits:
    _check(access, query)
    with access.read() as session:
        among = Shelf(session, access).ids
    found = finding.find(access, cache, finding.Query(**dict(query)), among)
    hits = {hit.sentence.id: hit for hit in found.page}
    with access.read() as session:
        sentences = Shelf(session, access).sentences(list(hits))
    for one in sentences:
        words = (ref[1:].partition(".")[0] for ref in hits[one.id].covered if ref[:1] in ("t", "w"))
        one.refs, one.hits = hits[one.id].refs, sorted({int(at) for at in words if at.isdecimal()})
    return OpenHits(
        hits=found.hits, total=len(found.item_ids), unindexed=found.unindexed, sentences=sentences
    )


def _check(access: Access, query: OpenQuery) -> None:
    """Refuse a search whose hits would tell of a tier that readers do not see."""
    allowed = searchable(access)
    if query.field == finding.PATTERN and query.q.strip():
        asked = finding.read_pattern(access.project, query.q).attributes
        closed = {tier.name for tier in tiers.declared(access.project) if tier not in allowed.tiers}
        known = {attribute(tier) for tier in allowed.tiers}
        known |= {TIER + tier.name for tier in allowed.tiers if tier.name not in closed}
        if any(name == METADATA or name.startswith(TIER) for name in asked - known):
            raise UserError("A pattern here can ask only for the lines that the texts show.")
    elif query.field not in (known := {*allowed.fields, finding.PATTERN}):
        raise UserError(f"There is no field “{query.field}”. Choose from {', '.join(sorted(known))}.")

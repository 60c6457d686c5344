"""Which sentences make a text.

Each sentence holds the values of its text, so texts are found by reading analyses. A process remembers the
few facts that it needs of each revision, and reads only what has changed since.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from more_itertools import sliced
from pydantic import Field
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound
from treegloss.formats.glosses.eaf import segments
from treegloss.formats.glosses.flextext import items as flex
from treegloss.glosses.sentence import Sentence
from treegloss.server.corpus import items, queries, restrictions
from treegloss.server.corpus.lifecycle import blind, copies, deleted
from treegloss.server.corpus.progress import SentenceCounts
from treegloss.server.corpus.tables import TO_DO, Document, Item, Revision, Status
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer, Named
from treegloss.server.projects import tiers
from treegloss.server.texts.inheriting import NEW_DOCUMENT
from treegloss.server.texts.kinds import kind_of
from treegloss.tiers import stored
from treegloss.tiers.cells import SEPARATOR
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import is_translation

BATCH = 500
MAX_SPEAKERS = 5
"""So many are named."""

_ITEMS: Any = bindparam("items", expanding=True)
_SENTENCES = select(Item.id, Item.revision_id).where(Item.status != Status.REPLACED)
_WHOLE = _SENTENCES.where(Item.document_id == bindparam("document")).order_by(*queries.READING_ORDER)
_STRETCH = _SENTENCES.where(Item.id.in_(_ITEMS)).order_by(*queries.READING_ORDER)
_WITH_STATES = _WHOLE.add_columns(Item.status, Item.is_standing)
_NEWEST = (
    select(Item.id, func.coalesce(Revision.analysis, Item.source))
    .outerjoin(Revision, Revision.id == Item.revision_id)
    .where(Item.id.in_(_ITEMS))
)


class Removed(NotFound):
    """The text of a sentence has been removed whole."""


class Facts(NamedTuple):
    """What is remembered of an analysis. Values are hashed, so that no name outlives its erasure here."""

    text: int
    speaker: int
    """0 if it has none."""
    story: int
    """0 unless one begins here."""
    is_unanalysed: bool
    is_translated: bool
    times: tuple[float, float] | None
    stretch: segments.Stretch | None


class Member(NamedTuple):
    """A sentence of a text."""

    id: int
    status: Status
    is_accepted: bool
    facts: Facts


@dataclass
class Text:
    document: Document
    sentences: list[Member] = field(default_factory=list)

    @property
    def ids(self) -> list[int]:
        return [one.id for one in self.sentences]


class TextSummary(Answer):
    id: int = Field(description="That of its first sentence. The id of any other finds it too")
    title: str = Field(description="Without one, the name of its document")
    speakers: list[str]
    values: dict[str, str] = Field(description="On the tiers of the text, by their names")
    document: Named
    is_seed: bool
    is_restricted: bool = Field(description="Kept from readers, and from the outputs for people to read")
    counts: SentenceCounts
    first_open: int | None


def tiers_of(access: Access) -> list[Tier]:
    return [tier for tier in tiers.declared(access.project) if tier.level == "text"]


def of_project(session: Session, access: Access) -> list[Text]:
    """All texts that take part, in reading order."""
    visible = queries.visible_documents(access.project.id).with_only_columns(Document)
    documents = session.scalars(visible.order_by(*queries.DOCUMENT_ORDER)).all()
    return [text for document in documents for text in of_document(session, access, document)]


def of_document(session: Session, access: Access, document: Document) -> list[Text]:
    rows = session.connection().execute(_WITH_STATES, {"document": document.id}).all()
    facts = _facts(session, access, document, {id: revision_id for id, revision_id, _, _ in rows})
    members = {
        id: Member(id, status, status == Status.ACCEPTED or bool(is_standing), facts[id])
        for id, _, status, is_standing in rows
    }
    return [Text(document, [members[id] for id in ids]) for ids in _by_text(facts)]


def ids_in(
    session: Session, access: Access, document: Document, among: Collection[int] | None = None
) -> list[list[int]]:
    """The ids in each of a document's texts, or in as much of them as a stretch of its sentences has."""
    query = (_WHOLE, {"document": document.id}) if among is None else (_STRETCH, {"items": list(among)})
    rows = session.connection().execute(*query).all()
    return _by_text(_facts(session, access, document, dict(rows)))


def ids_with_former(session: Session, access: Access, document: Document) -> list[list[int]]:
    """The ids in each of a document's texts, also those of replaced sentences."""
    own = select(Item.id, Item.revision_id).filter_by(document_id=document.id)
    rows = session.connection().execute(own.order_by(*queries.READING_ORDER)).all()
    return _by_text(_facts(session, access, document, dict(rows)))


def _by_text(facts: Mapping[int, Facts]) -> list[list[int]]:
    found, story = defaultdict(list), 0
    for id, one in facts.items():
        story = one.story or story
        found[story, one.text].append(id)
    return list(found.values())


def sentence(session: Session, access: Access, item_id: int) -> Item:
    """A sentence of the corpus, and never a copy or a reference."""
    found = copies.original(session, blind.item(session, access, item_id))
    if found.document.purpose == "reference":
        raise NotFound("This project has no such sentence.")
    return found


def current(session: Session, access: Access, item_id: int) -> Item:
    """A sentence that is to be changed, which it cannot be once it has left its text."""
    if (found := sentence(session, access, item_id)).status == Status.REPLACED:
        raise items.Replaced(found)
    return found


def present(session: Session, item: Item) -> Item:
    """A sentence itself, or else what stands in its place now."""
    while item.status == Status.REPLACED:
        deletion = None if item.replaced_by else deleted.among(session, Item.id == item.id).get(item.id)
        if deletion and deletion.is_whole:
            raise Removed("This text has been removed. A manager can bring it back under Texts.")
        if heir := item.replaced_by or (deletion and deletion.beside):
            item = session.get_one(Item, heir)
        elif near := [one for side in queries.neighbours(session, item, 1) for one in side]:
            item = near[0]
        else:
            raise NotFound("This text has no sentences left.")
    return item


def having(session: Session, access: Access, item: Item) -> Text:
    """The text of a sentence that has not been replaced."""
    return next(text for text in of_document(session, access, item.document) if item.id in text.ids)


def describe(session: Session, access: Access, some: Sequence[Text]) -> list[TextSummary]:
    speaking = [first_turns(text) for text in some]
    wanted = {id for text, ids in zip(some, speaking, strict=True) for id in (text.sentences[0].id, *ids)}
    values = {id: sentence_values(analysis) for id, analysis in analyses(session, wanted)}
    names, found = [tier.name for tier in tiers_of(access)], []
    documents = {text.document for text in some}
    restricted = {id for one in documents for id in restrictions.in_document(session, access, one)}
    for text, ids in zip(some, speaking, strict=True):
        first = text.sentences[0].id
        own = values[first]
        found.append(
            TextSummary(
                id=first,
                title=title_in(own) or text.document.name,
                speakers=[values[id].get("speaker", "") for id in ids],
                values={name: own.get(name, "") for name in names},
                document=Named.model_validate(text.document),
                is_seed=text.document.purpose == "seed",
                is_restricted=first in restricted,
                counts=_counts(text.sentences),
                first_open=next((one.id for one in text.sentences if one.status in TO_DO), None),
            )
        )
    return found


def listed(access: Access, page: int = 1, size: int | None = None) -> tuple[list[TextSummary], int]:
    """The project's texts or a page of them, and how many there are."""
    with access.read() as session:
        found = of_project(session, access)
        return describe(session, access, found[(page - 1) * size : page * size] if size else found), len(
            found
        )


def analyses(session: Session, item_ids: Collection[int]) -> Iterator[tuple[int, Json]]:
    """The newest analyses of sentences, whoever may see them."""
    for some in sliced(sorted(item_ids), BATCH):
        yield from session.connection().execute(_NEWEST, {"items": some})


def sentence_values(analysis: Json) -> dict[str, str]:
    """What an analysis has on the tiers of the sentence and of the text, by their names."""
    found: dict[str, str] = {}
    for cell in stored.sentence_cells(analysis):
        if cell.value:
            found[cell.name] = found[cell.name] + SEPARATOR + cell.value if cell.name in found else cell.value
    return found


def title_in(values: dict[str, str]) -> str:
    """FLEx has a title in each language, and may have only a short one."""
    names = ("title", *(name for name in values if name.startswith("title-")), NEW_DOCUMENT)
    return next(filter(None, map(values.get, names)), "")


def first_turns(text: Text) -> list[int]:
    """The id of each speaker's first sentence."""
    firsts: dict[int, int] = {}
    for one in text.sentences:
        if one.facts.speaker and len(firsts) < MAX_SPEAKERS:
            firsts.setdefault(one.facts.speaker, one.id)
    return list(firsts.values())


def _counts(sentences: Sequence[Member]) -> SentenceCounts:
    """Each sentence counts once. One that is accepted and wanted again counts as accepted."""
    states = Counter(Status.ACCEPTED if one.is_accepted else one.status for one in sentences)
    counts = Counter[str]()
    for status, count in states.items():
        counts[status.listed.value] += count
    return SentenceCounts(total=len(sentences), **counts)


@lru_cache(maxsize=2000)
def _remembered(document_id: int, made: datetime, *settings: object) -> dict[int, tuple[int | None, Facts]]:
    """By sentence, a revision and its facts. The time tells a document from one of another database."""
    return {}


def _facts(
    session: Session, access: Access, document: Document, revisions: Mapping[int, int | None]
) -> dict[int, Facts]:
    """The facts of sentences in the order given, each at the revision given."""
    names, kind = tuple(tier.name for tier in tiers_of(access)), kind_of(access.project)
    remembered = _remembered(document.id, document.created_at, names, kind)
    # A copy, since another thread may be reading the database at another moment.
    known = dict(zip(revisions, map(remembered.get, revisions), strict=True))
    missing = [id for id, one in known.items() if not one or one[0] != revisions[id]]
    for id, analysis in analyses(session, missing):
        values = sentence_values(analysis)
        of_flex = next(iter(flex.recalled(analysis.get("meta") or (), flex.TEXT_KEY)), {})
        remembered[id] = known[id] = (
            revisions[id],
            Facts(
                hash((of_flex.get("guid") or of_flex.get("#"), *map(values.get, names))),
                hash(values.get("speaker", "")),
                hash(values.get(NEW_DOCUMENT, "")),
                kind.is_unanalysed(analysis),
                any(map(is_translation, values)),
                Sentence(meta=analysis.get("meta", ())).times(),
                kind.stretch(analysis.get("meta") or ()),
            ),
        )
    return {id: one[1] for id, one in known.items() if one}

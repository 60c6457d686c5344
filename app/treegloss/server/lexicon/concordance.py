"""The glossed sentences that have a morpheme."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.glosses.lexicon.usage import prefixes
from treegloss.glosses.notation import MISSING, labels, segmented
from treegloss.glosses.sentence import LABEL_TIERS, Entry, Sentence, Word
from treegloss.glosses.spelling import nfc
from treegloss.server.corpus import queries
from treegloss.server.corpus.lifecycle import copies
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.learning.interface import Models
from treegloss.server.platform import Access
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import User


class WrittenWord(Answer):
    """A word's lines in notation, each empty where it has nothing to say."""

    form: str
    morphemes: str
    gloss: str
    pos: str
    prefixes: list[bool]


class LineOut(Answer):
    item: int
    name: str
    document: str
    status: str
    flagged: bool
    translation: str
    words: list[WrittenWord]
    hits: Sequence[tuple[int, int]]
    owner: str


class Line(NamedTuple):
    """An item with its newest analysis, and the word and morpheme numbers of what was looked for."""

    item: Item
    sentence: Sentence
    hits: Sequence[tuple[int, int]] = ()
    owner: str = ""
    """Whose version it is, where several have annotated the sentence."""

    def describe(self) -> LineOut:
        item = self.item
        return LineOut(
            item=item.id,
            name=item.name,
            document=item.document.name,
            status=item.status.listed,
            flagged=item.is_flagged,
            translation=item.caption,
            words=[written(word) for word in self.sentence.words],
            hits=self.hits,
            owner=self.owner,
        )


class Concordance(NamedTuple):
    form: str
    total: int
    analyses: list[Entry]
    lines: list[Line]


def written(word: Word) -> WrittenWord:
    lines = {
        tier: "" if (text := labels(word, tier)) == MISSING or word.punctuation else text
        for tier in LABEL_TIERS
    }
    notation = segmented(word.morphemes)
    return WrittenWord(form=word.form, morphemes=notation, prefixes=prefixes(word.morphemes), **lines)


def lines(session: Session, item_ids: Iterable[int]) -> dict[int, Line]:
    """The lines of these items by id, in reading order. That of somebody's version has its sentence."""
    query = select(Item, func.coalesce(Revision.analysis, Item.source), User.name)
    query = query.outerjoin(User, User.id == Item.owner_id)
    query = query.outerjoin(Revision, Revision.id == Item.revision_id).where(Item.id.in_(item_ids))
    rows = session.execute(query.order_by(*queries.READING_ORDER))
    return {
        item.id: Line(copies.original(session, item), Sentence.from_json(given), owner=owner or "")
        for item, given, owner in rows
    }


def marked(line: Line, form: str, gloss: str | None = None, pos: str | None = None) -> Line:
    hits = [
        (at, position)
        for at, word in enumerate(line.sentence.words)
        for position, m in enumerate(word.morphemes)
        if nfc(m.form) == form and gloss in (None, nfc(m.gloss)) and pos in (None, nfc(m.pos))
    ]
    return line._replace(hits=hits)


def find(
    access: Access, models: Models, form: str, gloss: str | None, pos: str | None, offset: int, limit: int
) -> Concordance:
    """A page of the lines with a morpheme. Items are numbered as imported, so ids give reading order."""
    gloss, pos = gloss and nfc(gloss), pos and nfc(pos)
    with models.use(access.project.id) as live:
        form = live.model.glosser.lexicon.spelled(form)
        analyses, ids = live.model.glosser.lexicon.analyses(form), live.model.having(form, gloss, pos)
    with access.read() as session:
        found = lines(session, sorted(ids)[offset : offset + limit]).values()
    # While the model catches up with a bulk change, it may name sentences that no longer have the morpheme.
    current = (marked(line, form, gloss, pos) for line in found if line.item.document.is_visible)
    return Concordance(form, len(ids), analyses, [line for line in current if line.hits])

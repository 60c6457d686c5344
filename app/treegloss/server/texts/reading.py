"""A page of a text, as one person may read it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from treegloss.formats.glosses.flextext import merging
from treegloss.server.corpus import sound
from treegloss.server.corpus.lifecycle import blind, copies, plans
from treegloss.server.corpus.sound import Sound
from treegloss.server.corpus.tables import SHARED, Item
from treegloss.server.platform import Access, Json
from treegloss.server.platform.answers import Answer
from treegloss.server.projects import tiers
from treegloss.server.texts import texts
from treegloss.server.texts.kinds import Line, kind_of
from treegloss.server.texts.texts import Member, TextSummary

PAGE = 100
Filter = Literal["", "unanalysed", "unaccepted", "untranslated"]


class Wanted(BaseModel):
    only: Filter = ""
    page: int | None = Field(default=None, ge=1, le=10**6, description="By default, that of the sentence")


class SentenceLines(Answer):
    id: int
    number: int = Field(description="Its place in the text, from 1")
    line: str = Field(description="Its words, spaced as they were written")
    words: list[dict[str, str]] = Field(description="Each has a form, and values by their lines and tiers")
    values: dict[str, str] = Field(description="On the tiers of the sentence, by their names")
    sound: Sound | None

    def filled(self) -> set[str]:
        """The ids of the lines on which any of its words has a value."""
        return {name for word in self.words for name, value in word.items() if value}


class ReadSentence(SentenceLines):
    name: str
    status: str
    is_accepted: bool = Field(description="Whether what is shown is the accepted analysis")
    is_flagged: bool
    is_unanalysed: bool


class TextPage(Answer):
    text: TextSummary
    sentences: list[ReadSentence]
    found: dict[str, int] = Field(description="How many sentences each filter finds")
    page: int
    pages: int


class Surroundings(NamedTuple):
    """What somebody sees who is about to change a sentence's place or its boundaries."""

    text: TextSummary
    sentence: ReadSentence
    following: ReadSentence | None
    base: int | None
    is_from_flex: bool


def page(access: Access, item_id: int, wanted: Wanted) -> TextPage:
    """Of the text that has this sentence, or what has replaced it."""
    with access.read() as session:
        item = texts.present(session, texts.sentence(session, access, item_id))
        text, hidden = texts.having(session, access, item), set(session.scalars(blind.answers_hidden(access)))
        found = {
            name: [
                (n, one) for n, one in enumerate(text.sentences, 1) if _passes(one, name, one.id in hidden)
            ]
            for name in ("", "unanalysed", "unaccepted", "untranslated")
        }
        chosen, place = found[wanted.only], text.ids.index(item.id) + 1
        pages = max(1, -(-len(chosen) // PAGE))
        number = min(wanted.page or sum(n < place for n, _ in chosen) // PAGE + 1, pages)
        return TextPage(
            text=texts.describe(session, access, [text])[0],
            sentences=_read(session, access, chosen[(number - 1) * PAGE : number * PAGE], hidden),
            found={name: len(some) for name, some in found.items()},
            page=number,
            pages=pages,
        )


def surroundings(access: Access, item_id: int) -> Surroundings:
    with access.read() as session:
        item = texts.present(session, texts.sentence(session, access, item_id))
        text, hidden = texts.having(session, access, item), set(session.scalars(blind.answers_hidden(access)))
        place = text.ids.index(item.id)
        own, *following = _read(session, access, [*enumerate(text.sentences, 1)][place : place + 2], hidden)
        (described,) = texts.describe(session, access, [text])
        is_from_flex = bool(merging.paragraph_of(item.source.get("meta", ())))
        return Surroundings(described, own, next(iter(following), None), item.revision_id, is_from_flex)


def lines(access: Access, sentences: Sequence[SentenceLines]) -> tuple[list[Line], list[Line]]:
    """The lines of words and those of sentences on which any of these has a value."""
    used = {name for one in sentences for name in one.filled()}
    used |= {f"sentence:{name}" for one in sentences for name in one.values}
    declared = [tier for tier in tiers.declared(access.project) if tier.id in used and tier.level != "text"]
    own = [line for line in kind_of(access.project).lines if line.id in used]
    of_words, of_sentences = (
        [
            Line(tier.id, tier.title, tier.is_shown)
            for tier in declared
            if (tier.level == "sentence") == is_whole
        ]
        for is_whole in (False, True)
    )
    return own + of_words, of_sentences


def _passes(one: Member, name: str, is_hidden: bool) -> bool:
    if name == "unanalysed":
        return one.facts.is_unanalysed or is_hidden or (one.status in SHARED and not one.is_accepted)
    if name == "unaccepted":
        return not one.is_accepted or is_hidden
    return not name or not one.facts.is_translated


def _read(
    session: Session, access: Access, chosen: Sequence[tuple[int, Member]], hidden: set[int]
) -> list[ReadSentence]:
    ids, kind, found = [one.id for _, one in chosen], kind_of(access.project), []
    rows = {
        row.id: row for row in session.scalars(select(Item).where(Item.id.in_(ids)).options(undefer("*")))
    }
    newest = dict(texts.analyses(session, ids))
    for number, member in chosen:
        item = rows[member.id]
        is_accepted = member.is_accepted and item.id not in hidden
        analysis = newest[item.id] if is_accepted else _unfinished(session, access, item, newest[item.id])
        words, values = kind.columns(analysis), texts.sentence_values(analysis)
        found.append(
            ReadSentence(
                id=item.id,
                name=item.name,
                number=number,
                status=item.status.listed,
                is_accepted=is_accepted,
                is_flagged=item.is_flagged,
                is_unanalysed=kind.is_unanalysed(analysis),
                line=spaced(words, analysis.get("text") or values.get("text", "")),
                words=words,
                values=values,
                sound=sound.of_sentence(session, item),
            )
        )
    return found


def spaced(words: Sequence[dict[str, str]], written: str) -> str:
    """The written line, unless the words have been changed since."""
    line = " ".join(word["form"] for word in words)
    return written if "".join(written.split()) == "".join(line.split()) else line


def _unfinished(session: Session, access: Access, item: Item, newest: Json) -> Json:
    """Of a sentence that several annotate, or will, only what they all start from is shown."""
    if item.status in SHARED or plans.people_for(session, access.project, item) > 1:
        source, _, revision = copies.start(session, access, item)
        return revision.analysis if revision else source
    return newest

"""The sentences that a reader may see, and how much of each. Every answer to a reader is made here."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from treegloss.formats import TREES
from treegloss.formats.citation import Citation, cited
from treegloss.formats.printed.publication import Clip, is_usual
from treegloss.glosses.spelling import closed_up
from treegloss.server.corpus import queries, restrictions, revisions, stories
from treegloss.server.corpus.clips import Clips
from treegloss.server.corpus.sound import Sound
from treegloss.server.corpus.tables import Document, Item, Recording
from treegloss.server.platform import Access, Json, Permission
from treegloss.server.platform.answers import Answer
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.texts import reading, texts
from treegloss.server.texts.kinds import kind_of
from treegloss.server.texts.texts import Text
from treegloss.tiers.declaration import Tier
from treegloss.trees.tree import Tree

CUT = ("audio/wav", "audio/mpeg", "audio/ogg", "audio/flac")
MAX_SECONDS = 300
"""A sentence is cut out of such a recording, if it is no longer than this."""


class OpenText(Answer):
    id: int = Field(description="That of its first accepted sentence. The id of any other finds it too")
    title: str
    speakers: list[str]
    fields: dict[str, str] = Field(description="By the titles of their tiers")
    sentences: int = Field(description="How many are accepted")
    opening: str = Field(description="The first of them")


class OpenSentence(reading.SentenceLines):
    title: str = Field(description="That of its text")
    is_cut: bool = Field(description="Whether its sound can be had by itself, without the recording")
    tree: Json | None
    hits: list[int] = Field(default=[], description="The places of the words that were looked for, from 0")
    refs: list[str] = Field(default=[], description="The parts that were looked for")


def open_tiers(access: Access) -> list[Tier]:
    """Those that a web site has too. The others may hold the team's notes and names."""
    return [tier for tier in tiers.declared(access.project) if is_usual(tier)]


class Shelf:
    """A project as readers find it at one moment."""

    def __init__(self, session: Session, access: Access) -> None:
        access.require(Permission.READ)
        self.session, self.access, self._kind = session, access, kind_of(access.project)
        self._restricted = restrictions.by_document(session, access)
        self.restricted = set[int]().union(*self._restricted.values())
        self._tiers = open_tiers(access)
        self._lines = {"form", *(line.id for line in self._kind.lines), *(tier.id for tier in self._tiers)}
        self._texts: dict[int, list[Text]] = {}

    @cached_property
    def ids(self) -> set[int]:
        """Those of all its sentences."""
        finished = select(Item.id).where(queries.in_project(self.access.project.id), queries.IS_FINISHED)
        return set(self.session.connection().scalars(finished)) - self.restricted

    def own(self, text: Text) -> list[int]:
        """The ids of as much of a text as is here."""
        return [id for id in text.ids if id in self.ids]

    def text_of(self, item_id: int) -> Text:
        document = self.session.get_one(Item, item_id).document
        if document.id not in self._texts:
            self._texts[document.id] = texts.of_document(self.session, self.access, document)
        return next(text for text in self._texts[document.id] if item_id in text.ids)

    def describe(self, text: Text) -> OpenText:
        own = [one for one in text.sentences if one.id in self.ids]
        speaking = texts.first_turns(Text(text.document, own))
        analyses = dict(texts.analyses(self.session, {own[0].id, *speaking}))
        values = texts.sentence_values(first := analyses[own[0].id])
        of_text = (tier for tier in self._tiers if tier.level == "text" and tier.name != "speaker")
        title = self._title(text)
        return OpenText(
            id=own[0].id,
            title=title,
            speakers=[texts.sentence_values(analyses[id]).get("speaker", "") for id in speaking],
            fields={t.title: values[t.name] for t in of_text if values.get(t.name, title) != title},
            sentences=len(own),
            opening=closed_up(self._line(first)),
        )

    def sentences(self, item_ids: Sequence[int]) -> list[OpenSentence]:
        """Those of these that are here, in the order given."""
        wanted = [id for id in item_ids if id in self.ids]
        analyses = dict(texts.analyses(self.session, wanted))
        found: dict[int, OpenSentence] = {}
        while missing := [id for id in wanted if id not in found]:
            text = self.text_of(missing[0])
            title = self._title(text)
            for number, id in enumerate(text.ids, 1):
                if id in analyses:
                    found[id] = self._sentence(id, number, title, text.document, analyses[id])
        return [found[id] for id in wanted]

    def examples(self, item_ids: Sequence[int]) -> list[tuple[Any, Citation]]:
        """Analyses to be copied, each with as much of its source as a reader's page tells."""
        task, found = task_named(self.access.project.task), []
        analyses = dict(texts.analyses(self.session, self.ids.intersection(item_ids)))
        for one in self.sentences(item_ids):
            value = task.value(analyses[one.id])
            if isinstance(value, Tree):
                tokens = (
                    token._replace(extra=tuple(p for p in token.extra if f"word:{p[0]}" in self._lines))
                    for token in value.tokens
                )
                value = value._replace(tokens=tuple(tokens))
            told = [("speaker", one.values.get("speaker", ""))]
            if one.sound and one.sound.end is not None:
                told += [("start", f"{one.sound.start or 0:f}"), ("end", f"{one.sound.end:f}")]
            found.append((value, cited(tuple(told), str(one.number), one.title)))
        return found

    @cached_property
    def clips(self) -> Clips:
        return Clips(self.access.db, self.ids, self._restricted)

    def excerpt(self, item_id: int) -> Clip | None:
        """A sentence's stretch of its recording, if the sentence is here and that can be cut out."""
        if item_id not in self.ids:
            return None
        item = self.session.get_one(Item, item_id)
        clip = self.clips.of_analysis(self.session, item.document, revisions.analysis(self.session, item))
        return clip if clip and self._can_be_cut(clip) else None

    def _can_be_cut(self, clip: Clip) -> bool:
        is_short = clip.start is not None and clip.end is not None and clip.end - clip.start <= MAX_SECONDS
        return is_short and self.session.get_one(Recording, int(clip.recording.key)).media_type in CUT

    def _title(self, text: Text) -> str:
        return stories.heading(self.session, text.sentences[0].id)

    def _line(self, analysis: Json) -> str:
        written = analysis.get("text") or texts.sentence_values(analysis).get("text", "")
        return reading.spaced(self._kind.columns(analysis), written)

    def _sentence(self, id: int, number: int, title: str, document: Document, analysis: Json) -> OpenSentence:
        values, clip = (
            texts.sentence_values(analysis),
            self.clips.of_analysis(self.session, document, analysis),
        )
        is_cut = clip is not None and self._can_be_cut(clip)
        return OpenSentence(
            id=id,
            number=number,
            title=title,
            line=self._line(analysis),
            words=[_only(word, self._lines) for word in self._kind.columns(analysis)],
            values={name: value for name, value in values.items() if f"sentence:{name}" in self._lines},
            sound=self._sound(clip, is_cut),
            is_cut=is_cut,
            tree=_bare_tree(analysis) if self.access.project.task == TREES else None,
        )

    def _sound(self, clip: Clip | None, is_cut: bool) -> Sound | None:
        if clip and (is_cut or clip.recording.is_public):
            return Sound(recording=int(clip.recording.key), start=clip.start, end=clip.end)
        return None


def _only(values: dict[str, str], names: Collection[str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if name in names}


def _bare_tree(analysis: Json) -> Json:
    """A tree without its id and its tiers."""
    return {
        parts: [
            {name: value for name, value in one.items() if name != "extra"} for one in analysis.get(parts, ())
        ]
        for parts in ("tokens", "nodes", "gaps", "secondary")
    }

"""Reanalysing morphemes throughout a project: a change to its glossed sentences and drafts."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

from sqlalchemy import func, select

from treegloss.errors import UserError
from treegloss.glosses.editing.reanalysis import Change, Reanalysis
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.changes import applying, previews, proposals
from treegloss.server.changes.interface import Link, Outcome, Subject
from treegloss.server.changes.tables import Proposal
from treegloss.server.corpus.tables import Revision
from treegloss.server.lexicon.morpheme_change import MorphemeChange, tick_title
from treegloss.server.platform import Access, Cache, Json
from treegloss.server.platform.tables import Job
from treegloss.server.projects.settings import GlossSettings
from treegloss.wording import counted

KIND = "reanalysis"
PAGE = 100
INFIX_IN_THE_WAY = "An infix is in the way, so a word has to be edited in the sentence itself."
UNGLOSSED = "A morpheme would be left without a gloss."


class Occurrence(NamedTuple):
    place: str
    """The number of its word and that of its first morpheme, as ``3.1``."""
    old: Word
    new: Word | None
    """None where the change cannot be made."""

    @property
    def title(self) -> str:
        """What its tick is called. It has none unless it changes."""
        number = int(self.place.partition(".")[0])
        return "" if self.new in (None, self.old) else tick_title(self.old, number)


def parameters(changes: Sequence[Change]) -> Json:
    return {"changes": [Reanalysis(change).change._asdict() for change in changes]}


class Reanalyse(MorphemeChange):
    """Its parameters can name occurrences that are to change ``only``, or all ``but`` these, and the
    ``newest`` revision that whoever chose them has seen."""

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.changes = [Change(**change) for change in params["changes"]]
        self.has_hidden = any(change.has_new for change in self.changes)
        self._changed = cache(Reanalysis.changed)

    @cached_property
    def _reanalyses(self) -> list[Reanalysis]:
        return [*map(Reanalysis, self.changes)]

    @property
    def title(self) -> str:
        if len(self.changes) > 1:
            return f"Mend {counted(len(self.changes), 'inconsistency')}"
        return f"{'Reanalyse' if self.changes[0].has_new else 'Find'} {self.changes[0].description}"

    @property
    def details(self) -> str:
        return "\n".join(change.description for change in self.changes) if len(self.changes) > 1 else ""

    @property
    def form(self) -> Link:
        if len(self.changes) > 1:
            return Link("Back to the inconsistencies", "lexicon.inconsistencies")
        given = {name: value for name, value in self.changes[0]._asdict().items() if value}
        return Link(
            "Edit the change" if self.changes[0].has_new else "Change them", "lexicon.reanalyse", given
        )

    def check(self) -> None:
        is_segmenting = GlossSettings.from_project(self.access.project).labelling.segmenting
        if not self._reanalyses:
            raise UserError("Tick at least one row.")
        if not is_segmenting and any(change.new_form for change in self.changes):
            raise UserError("In this project a word is one morpheme.")

    @property
    def patterns(self) -> list[str]:
        found = [reanalysis.pattern for reanalysis in self._reanalyses]
        return found if all(found) else []

    def occurrences(
        self, sentence: Sentence, spared: Collection[str] = ()
    ) -> tuple[list[Occurrence], Sentence]:
        """What is found, and the changed sentence. Each change finds what those before it leave."""
        found = []
        for reanalysis in self._reanalyses:
            places = {f"{at}.{start}": (at, start) for at, start in reanalysis.places(sentence)}
            for key, (at, start) in places.items():
                word = sentence.words[at]
                found.append(Occurrence(key, word, self._changed(reanalysis, word, start)))
            sentence = reanalysis.applied(sentence, [at for key, at in places.items() if key not in spared])
        return found, sentence

    def outcomes(self, analyses: Sequence[Json]) -> list[Outcome | None]:
        return [self._outcome(analysis) for analysis in analyses]

    def _outcome(self, analysis: Json) -> Outcome | None:
        morphemes = (m for word in analysis["words"] for m in word.get("morphemes", ()))
        values = ((m["form"], m.get("gloss", ""), m.get("pos", "")) for m in morphemes)
        if not any(reanalysis.may_match(*one) for one in values for reanalysis in self._reanalyses):
            return None
        found, new = self.occurrences(old := Sentence.from_json(analysis))
        if not found:
            return None
        loses = any(one.new and _unglossed(one.new) > _unglossed(one.old) for one in found)
        note = UNGLOSSED if loses else INFIX_IN_THE_WAY if any(one.new is None for one in found) else ""
        places = {one.place: one.title for one in found}
        return Outcome(new.to_json(compact=True) if new != old else None, note, places)

    def found(self, some: Sequence[Subject]) -> list[tuple[Subject, Outcome]]:
        """A sentence that was saved after ``newest`` counts as edited since: no revision has the id 0."""
        newest = self.params.get("newest", inf)
        return [
            (subject._replace(base_id=0) if (subject.base_id or 0) > newest else subject, outcome)
            for subject, outcome in super().found(some)
        ]

    @cached_property
    def _chosen(self) -> tuple[set[str] | None, set[str]]:
        only = self.params.get("only")
        return None if only is None else set(only), set(self.params.get("but", ()))

    def spared(self, item_id: int, places: Collection[str]) -> list[str]:
        only, but = self._chosen
        keys = {place: f"{item_id}.{place}" for place in places}
        return [place for place, key in keys.items() if key in but or not (only is None or key in only)]

    def sparing(self, analysis: Json, spared: Collection[str]) -> Json:
        return self.occurrences(Sentence.from_json(analysis), spared)[1].to_json(compact=True)

    def draft(self, data: Json) -> Json:
        """A draft that changes loses its undo history, and forgets which cells were emptied."""
        new = self.occurrences(old := Sentence.from_json(data.get("sentence", {})))[1]
        return {"sentence": new.to_json(), "blanks": []} if new != old else data


def _unglossed(word: Word) -> int:
    return sum(not m.gloss for m in word.morphemes)


def newest_revision(access: Access) -> int:
    return access.db.scalar(select(func.max(Revision.id))) or 0


class Listed(NamedTuple):
    occurrences: list[tuple[Proposal, Occurrence]]
    """One page of them."""
    total: int
    changing: int
    newest: int
    preview: int


def listed(access: Access, cache: Cache, change: Change, page: int) -> Listed:
    """A preview, occurrence by occurrence."""
    preview = previews.begin(access, cache, KIND, parameters([change]), inf)
    reanalyse, start = Reanalyse(access, preview.params), (page - 1) * PAGE
    with access.read() as session:
        counted = select(Proposal.id, Proposal.places).where(proposals.shown(preview)).order_by(Proposal.id)
        places = [(id, key, title) for id, own in session.execute(counted) for key, title in own.items()]
        wanted = {(id, key) for id, key, _ in places[start : start + PAGE]}
        query = proposals.with_before(select(Proposal, proposals.BEFORE)).order_by(Proposal.id)
        rows = session.execute(query.where(Proposal.id.in_({id for id, _ in wanted}))).all()
    found = ((row, one) for row, old in rows for one in reanalyse.occurrences(Sentence.from_json(old))[0])
    shown = [(row, one) for row, one in found if (row.id, one.place) in wanted]
    return Listed(shown, len(places), sum(bool(title) for *_, title in places), preview.newest, preview.id)


def start(
    access: Access,
    changes: Sequence[Change],
    newest: int,
    only: Collection[str] | None = None,
    but: Collection[str] = (),
    blind: bool | None = None,
) -> Job:
    """Ask for the job, with occurrences named by their keys.

    ``blind`` says whether all occurrences in blind work change too: by default, unless there is ``only``.
    """
    params = parameters(changes)
    if not all(Change(**change).has_new for change in params["changes"]):
        raise UserError("Say what they are to become.")
    if only is not None and not only and not blind:
        raise UserError("Tick at least one row.")
    params |= {"newest": newest, "only": None if only is None else sorted(only), "but": sorted(but)}
    return applying.submit(access, KIND, params | {"blind": only is None if blind is None else blind})

"""What an update proposes for each sentence of a file, and for each that the file lacks."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import IO, Any, NamedTuple
from unicodedata import normalize

from more_itertools import chunked
from pydantic_core import from_json, to_json
from sqlalchemy import select

from treegloss.carrying import Fact, recomposed
from treegloss.errors import UserError
from treegloss.formats.base import GUESSED, STATUS
from treegloss.server.changes.interface import CHANGED, KEPT, Outcome, Subject
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import CONFIDENTIAL, SHARED, TO_DO, Revision, Status
from treegloss.server.platform import Json, names
from treegloss.server.projects import members
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer import departures
from treegloss.server.transfer.exports.sources import Corpus
from treegloss.server.transfer.imports.intake import BATCH, Intake, Part, Row, squeezed
from treegloss.server.transfer.imports.matching import alike
from treegloss.server.transfer.updates import dating, histories, pairing, views
from treegloss.server.transfer.updates.dating import Edit, Trace
from treegloss.server.transfer.updates.histories import Sentence, State
from treegloss.server.transfer.updates.newcomers import Newcomers

FINISHED, NEW, CONFLICT, MISSING = "finished", "new", "conflict", "missing"
REMOVED, NEWER, UNCHANGED = "removed", "newer", "unchanged"
BOTH = "It has changed here too, and the file may not know that."
TAKES = "A tick takes the file's."
UNMARKED = "It may be a guess, from a download that could not mark it. A tick accepts the file's."
DRAFT = "Somebody has a draft of it. A tick takes the file's, and puts the draft out of date."
REOPENED = "It has been reopened here. A tick accepts the file's."
UNFINISHED = "It is accepted here, and unfinished in the file. A tick takes the file's."
OTHER = "The file has other words, and may mean another sentence. A tick takes the file's."
LOSSY = "The file's branches do not go with those that its format cannot hold. A tick gives those up."
STAYS_OPEN = "It stays to do, because the file does not say that it is finished."
OLDER = "The file has it as it was earlier."
GUESS = "The file has a guess."
NO_ANALYSIS = "It differs in the file, which has no analysis of it."
BLIND = "Several people are annotating it, or it waits for an adjudicator."
REPLACED = "It has been split or joined here."
AGAIN = "The file has this sentence more than once. Only the first counts."
PART = "The file has split or joined a sentence. Tick this together with the one that is missing."
OVERLAPS = "It comes of a sentence that was split, joined or removed here. A tick may add its words twice."
TAKES_OUT = "A tick removes it from the project."
LATER = "It was accepted or added here, perhaps after the file was made. A tick removes it."
BRINGS_BACK = "A tick brings it back as it was here."

Found = tuple[Subject, Outcome]


class Theirs(NamedTuple):
    """A sentence of the file."""

    row: Row
    analysis: Json
    is_guess: bool
    is_marked: bool
    """Whether the file says that it is accepted."""
    value: Any = None
    """Without the notes of a download. It is made only for a sentence that differs."""


class Seen(NamedTuple):
    """A state of a sentence, as it was written to the file's format and as that is read."""

    state: State
    value: Any
    view: Any
    facts: set[Fact]


class Judging:
    """The comparison of a file that has been read with a project. ``spool`` holds what has to wait."""

    def __init__(self, intake: Intake, is_finished: bool, spool: IO[bytes]) -> None:
        self._intake, self._access, self._spool = intake, intake.access, spool
        self._task, project_id = task_named(intake.access.project.task), intake.access.project.id
        self._carrier, self._is_finished = self._task.carrier, is_finished or bool(intake.choices.annotator)
        self._members = {member.user.key: member.user_id for member in members.listed(self._access)}
        self._given: list[pairing.Given] = []
        self._labels: set[dating.Label] = set()
        for number, part in enumerate(intake.parts):
            for theirs in self._read(part):
                self._given.append(
                    pairing.Given(number, theirs.row.name, squeezed(theirs.row.words), len(theirs.row.words))
                )
                value = self._value(theirs.analysis)
                self._labels.update((fact.field, fact.value) for fact in self._carrier.facts(value))
        self._labels |= {
            (normalize(form, field), normalize(form, value))
            for field, value in self._labels
            for form in ("NFC", "NFD")
        }
        self._held = self._carrier.basic | {field for field, _ in self._labels}
        with self._access.read() as session:
            self._updates = histories.Updates(session, project_id)
            moments = departures.listed(session, project_id)
            self._systems = Corpus(session, project_id).writing_systems(session)
            self._documents = {one.id: one for one in session.scalars(queries.present_documents(project_id))}
        self._dating = dating.Dating(moments, self._labels)
        self._may_hide_guesses = any(one.hides_guesses for one in moments) and not self._is_finished
        self._has_unfinished, self._waiting = False, 0
        self._is_beginning = not intake.parts[-1].is_whole

    def _pair(self) -> None:
        with self._access.read() as session:
            self._sentences, known = histories.sentences(session, self._access, self._updates)
        texts = {one.text for one in self._given}
        if not texts <= {one.texts[0] for one in known}:
            known = histories.with_earlier_texts(self._access, self._sentences, known, texts)
        self._pairs = {n: self._sentences[place] for n, place in pairing.paired(known, self._given).items()}
        self._texts = {one.id: same.texts[0] for one, same in zip(self._sentences, known, strict=True)}
        if not self._pairs:
            raise UserError(
                f"This project has no sentence of {self._intake.name}. Import it as a new document."
            )

    def _read(self, part: Part) -> Iterator[Theirs]:
        for row in (row for batch in self._intake.batches(part) for row in batch):
            analysis = from_json(zlib.decompress(row.source))
            said = dict(analysis.get("meta", ()))
            is_guess, is_marked = said.get(GUESSED) == "yes", said.get(STATUS) == "accepted"
            # One word with its tag needs no phrase.
            is_tagged = len(row.words) == 1 and any(
                fact.field == "pos" for fact in self._carrier.facts(self._value(analysis))
            )
            row = row._replace(is_analysed=row.is_analysed or is_marked or is_tagged)
            yield Theirs(row, analysis, is_guess, is_marked)

    def _value(self, analysis: Json) -> Any:
        """A sentence of the file."""
        return views.as_evidence(self._task.value(analysis), analysis)

    def beginning(self) -> list[Found]:
        """Of files that have been read in part, the first proposals, where the rest cannot alter them."""
        part = self._intake.parts[0]
        if not views.is_independent(part):
            return []
        first = list(islice(self._read(part), BATCH))
        given = self._given[: len(first)]
        with self._access.read() as session:
            ours, known = histories.sentences(session, self._access, self._updates, [g.name for g in given])
        pairs = pairing.certain(known, given)
        return list(self._matched(part, [(ours[place], first[number]) for number, place in pairs.items()]))

    def stretches(self) -> Iterator[tuple[list[Found], float]]:
        """The proposals a few at a time, each time with how much is done. Disputed ones come last."""
        self._pair()
        ours, numbers, done = {sentence.id for sentence in self._pairs.values()}, count(), 0
        documents = {sentence.document_id for sentence in self._pairs.values()}
        lacking = [one for one in self._sentences if one.document_id in documents and one.id not in ours]
        newcomers = Newcomers(self._given, self._pairs, self._sentences, lacking, self._texts)
        for part in self._intake.parts:
            for batch in chunked(zip(self._read(part), numbers, strict=False), BATCH):
                matched = [(self._pairs[number], theirs) for theirs, number in batch if number in self._pairs]
                found = list(self._matched(part, matched))
                found += [self._new(part, *pair, newcomers) for pair in batch if pair[1] not in self._pairs]
                done += len(batch)
                yield found, 0.9 * done / len(self._given)
        work = self._work(lacking)
        for edit in work.values():
            self._dating.add([edit])
        self._dating.settle()
        for some in chunked(lacking, BATCH):
            yield list(self._missing(some, work)), 0.9
        self._spool.seek(0)
        for left in chunked(range(self._waiting), BATCH):
            yield (
                [self._settled(*pickle.load(self._spool)) for _ in left],
                0.9 + left[-1] / self._waiting / 10,
            )

    def _analysis(self, value: Any) -> Json:
        return from_json(to_json(self._task.imported(self._access.project, value, True).analysis))

    def _facts(self, value: Any) -> set[Fact]:
        return {fact for fact in self._carrier.facts(value) if fact.field in self._held}

    def _views(self, part: Part, values: Sequence[Any]) -> list[list[tuple[Any, Any]]]:
        return views.views(self._access.project.task, part, values, self._systems)

    def _author(self, theirs: Theirs) -> int | None:
        return self._intake.choices.annotator or self._members.get(names.key(theirs.row.annotator))

    def _matched(self, part: Part, matched: Sequence[tuple[Sentence, Theirs]]) -> Iterator[Found]:
        with self._access.read() as session:
            stored = histories.states(session, [sentence for sentence, _ in matched])
        pending = []
        for sentence, theirs in (pair for pair in matched if pair[0].id in stored):
            states = histories.standing(sentence.id, stored[sentence.id], self._updates)
            distinct = [new for old, new in zip([None, *states], states, strict=False) if _differs(old, new)]
            # Most sentences are untouched on both sides, and need not go through the format.
            values = []
            if len(distinct) > 1 or views.essence(distinct[0].analysis) != views.essence(theirs.analysis):
                values = [views.without_notes(self._task.value(state.analysis)) for state in distinct]
                theirs = theirs._replace(value=self._value(theirs.analysis))
            pending.append((sentence, theirs, states, distinct, values))
        ways = iter(self._views(part, [value for one in pending for value in one[-1]]))
        for sentence, theirs, states, distinct, values in pending:
            own = [next(ways) for _ in values]
            theirs = theirs._replace(value=recomposed(theirs.value, [way[1] for some in own for way in some]))
            facts = self._facts(theirs.value) if values else set()
            seen = [self._closest(state, some, facts) for state, some in zip(distinct, own, strict=False)]
            if self._is_beginning and any(
                fact.field not in self._held for one in seen for fact in self._carrier.facts(one.view)
            ):
                continue  # Only the whole file tells whether it lacks that field, or has taken a value away.
            subject = Subject(
                sentence.name, sentence.id, sentence.id, sentence.revision_id, states[-1].analysis
            )
            outcome, edits = self._judged(part, sentence, theirs, facts, states, seen)
            if edits:
                pickle.dump((subject, outcome, edits), self._spool)
                self._waiting += 1
            else:
                yield subject, outcome

    def _closest(self, state: State, ways: Sequence[tuple[Any, Any]], facts: set[Fact]) -> Seen:
        found = (Seen(state, value, view, self._facts(view)) for value, view in ways)
        return min(found, key=lambda seen: len(seen.facts ^ facts))

    def _is_same(self, seen: Seen, theirs: Theirs, facts: set[Fact]) -> bool:
        """Further fields may differ in ways that are no edit, as by a title that a download made up."""
        fields = {fact.field for fact in seen.facts ^ facts}
        if not fields or fields & self._carrier.basic:
            return not fields
        return self._carried(seen, seen.value, theirs) == seen.value

    def _carried(self, seen: Seen, ours: Any, theirs: Theirs) -> Any:
        view = views.as_evidence(seen.view, theirs.analysis)
        return self._carrier.carried(ours, view, theirs.value, self._held)

    def _judged(
        self,
        part: Part,
        sentence: Sentence,
        theirs: Theirs,
        facts: set[Fact],
        states: list[State],
        seen: list[Seen],
    ) -> tuple[Outcome, list[Edit]]:
        """The outcome, and any edits made here of which the file must have known one for it to stand."""
        self._has_unfinished |= theirs.row.is_unfinished or not theirs.row.is_analysed
        if sentence.status in CONFIDENTIAL:  # Not even whether it differs is told.
            return Outcome(None, BLIND, verdict=KEPT), []
        if sentence.status == Status.REPLACED and not sentence.replaced_by:
            return Outcome(None, BRINGS_BACK, verdict=REMOVED, is_ticked=False), []
        if theirs.is_guess:
            return Outcome(None, GUESS, verdict=UNCHANGED), []
        # A state that the format shows as it shows the one before is no step for the file.
        steps = [
            new for old, new in zip([None, *seen], seen, strict=False) if not old or old.facts != new.facts
        ]
        same = [n for n, step in enumerate(steps) if self._is_same(step, theirs, facts)] if seen else [0]
        edits = []
        for n, (state, *_, had) in enumerate(steps):
            self._dating.had(had, state.time)
            if traces := [dating.trace(old.facts, had, facts) for old in steps[:n]]:
                edits.append(Edit(state.time, state.job, state.job in self._updates.jobs, traces))
        arrival = self._updates.added.get(sentence.id)
        self._dating.add([Edit(0, arrival, True, [Trace(0 in same)])] * bool(arrival) + edits)
        if same and same[-1] < len(edits):
            self._dating.predates(edits[same[-1]].time)
            return Outcome(None, OLDER, verdict=NEWER), []
        # To accept an analysis as it stands is work too, although no file shows it.
        confirmed = histories.confirmation(states)
        confirmed *= sentence.status == Status.ACCEPTED and confirmed > (edits[-1].time if edits else 0)
        if same:
            if confirmed and theirs.row.is_unfinished:
                self._dating.predates(confirmed)
            return self._unchanged(sentence, theirs, states), []
        if sentence.status in (*SHARED, Status.REPLACED):
            return Outcome(None, BLIND if sentence.status in SHARED else REPLACED, verdict=KEPT), []
        was_analysed = self._task.is_analysed(states[-1].analysis)
        outcome = self._changed(part, sentence, theirs, facts, states, seen[-1], was_analysed)
        if was_analysed and not self._task.is_analysed(outcome.analysis or {}):
            return Outcome(None, NO_ANALYSIS), []
        if confirmed:
            return outcome, [Edit(confirmed)]
        # Whichever state the file began from, it overwrites nothing if it has all that was done since.
        last = steps[-1].facts
        due = [n for n, step in enumerate(steps[:-1]) if not dating.has_all(step.facts, last, facts)]
        return outcome, edits[due[-1] :] if due else []

    def _unchanged(self, sentence: Sentence, theirs: Theirs, states: list[State]) -> Outcome:
        """An analysis that waits to be corrected here may have been found right there."""
        source = dict(self._task.value(states[0].analysis).meta) if theirs.is_marked else {}
        is_said = self._is_finished or (theirs.is_marked and source.get(STATUS) != "accepted")
        is_waiting = sentence.status in TO_DO and not any(state.kind == "withdraw" for state in states)
        if is_said and is_waiting and theirs.row.is_analysed and not theirs.row.is_unfinished:
            extra = {"finishes": True, "author": self._author(theirs)}
            if sentence.has_draft:
                return Outcome(states[-1].analysis, DRAFT, verdict=CONFLICT, is_ticked=False, extra=extra)
            return Outcome(states[-1].analysis, verdict=FINISHED, extra=extra)
        self._has_unfinished |= sentence.status in TO_DO
        return Outcome(None, verdict=UNCHANGED)

    def _changed(
        self,
        part: Part,
        sentence: Sentence,
        theirs: Theirs,
        facts: set[Fact],
        states: list[State],
        seen: Seen,
        was_analysed: bool,
    ) -> Outcome:
        ours = seen.value._replace(meta=tuple(map(tuple, states[-1].analysis.get("meta", ()))))
        value, is_lossy = self._carried(seen, ours, theirs), False
        is_held = seen.view._replace(id=ours.id, meta=ours.meta) == ours  # The format loses nothing of it.
        forced = None if is_held else self._carrier.forced(ours, seen.view, theirs.value, self._held)
        if forced is not None:
            (ways,) = self._views(part, [views.without_notes(value)])
            if is_lossy := not self._is_same(self._closest(seen.state, ways, facts), theirs, facts):
                value = forced
        is_open, row = sentence.status in TO_DO, theirs.row
        is_said = self._is_finished or theirs.is_marked or not was_analysed
        finishes = is_open and row.is_analysed and not row.is_unfinished and is_said
        texts = squeezed(self._task.words(states[-1].analysis)), squeezed(row.words)
        doubts = {
            DRAFT: sentence.has_draft,
            REOPENED: finishes and any(state.kind == "withdraw" for state in states),
            UNFINISHED: not is_open and row.is_unfinished,
            OTHER: not alike(*texts) or (texts[0] != texts[1] and sentence.id in self._updates.added),
            LOSSY: is_lossy,
            UNMARKED: finishes and self._may_hide_guesses and not theirs.is_marked,
        }
        # A correction keeps the author, as in any change. Work whose author nobody names is nobody's.
        author = self._author(theirs) if finishes or not is_open else None
        extra = {"finishes": finishes, "author": author} if finishes or author else {}
        if doubt := next(filter(doubts.get, doubts), None):
            return Outcome(self._analysis(value), doubt, verdict=CONFLICT, is_ticked=False, extra=extra)
        note = STAYS_OPEN * (is_open and row.is_analysed and not finishes)
        return Outcome(self._analysis(value), note, verdict=FINISHED if finishes else CHANGED, extra=extra)

    def _settled(self, subject: Subject, outcome: Outcome, edits: list[Edit]) -> Found:
        if any(map(self._dating.knew, edits)):
            return subject, outcome
        extra = {"author": None, **outcome.extra}  # It owes nothing to the author of what it replaces.
        note = f"{BOTH} {outcome.note if outcome.verdict == CONFLICT else TAKES}"
        return subject, outcome._replace(note=note, verdict=CONFLICT, is_ticked=False, extra=extra)

    def _new(self, part: Part, theirs: Theirs, number: int, newcomers: Newcomers) -> Found:
        row, analysis = theirs.row, self._analysis(self._value(theirs.analysis))
        if first := newcomers.repeated(number):
            return Subject(first.name, first.id, first.id, first.revision_id), Outcome(None, AGAIN)
        if theirs.is_guess:
            analysis = self._task.bare(analysis) | {"meta": analysis.get("meta", [])}
        anchor, is_after = newcomers.place(number)
        name = newcomers.name(number)
        # Among analyses that wait to be corrected, a new one does too, unless it is said to be finished.
        is_rough = anchor and self._documents[anchor.document_id].purpose == self._access.project.task
        is_said = self._is_finished or theirs.is_marked or not is_rough
        is_finished = row.is_analysed and not row.is_unfinished and is_said
        extra: Json = {
            "number": number,
            "anchor": anchor and anchor.id,
            "is_after": is_after,
            "document": [self._given[number].part, part.name, part.format],
            "finishes": is_finished,
            "author": self._author(theirs) if is_finished else None,
            "is_flagged": row.is_flagged,
        }
        if not anchor and newcomers.is_first(number):
            extra["header"] = part.header
        document = self._documents[anchor.document_id].name if anchor else f"a new document, {part.name}"
        where = f"It goes into {document}{'' if is_finished else ', and is still to do'}."
        doubt = PART if newcomers.is_part(number) else OVERLAPS if newcomers.overlaps(number) else ""
        return Subject(name), Outcome(analysis, doubt or where, {}, NEW, not doubt, extra)

    def _work(self, lacking: Sequence[Sentence]) -> dict[int, Edit]:
        """By sentence, its acceptance here. A download from after that would have it."""
        found: dict[int, Edit] = {}
        accepts = (
            select(Revision.item_id, Revision.created_at)
            .filter_by(kind="accept")
            .order_by(Revision.id.desc())
        )
        for ids in chunked((one.id for one in lacking if one.status == Status.ACCEPTED), BATCH):
            with self._access.read() as session:
                rows = session.execute(accepts.where(Revision.item_id.in_(ids)))
                found |= {id: Edit(time.timestamp()) for id, time in rows}
        return found

    def _missing(self, some: Sequence[Sentence], work: dict[int, Edit]) -> Iterator[Found]:
        """A file of finished sentences does not lack those that are unfinished here."""
        for one in some:
            if one.status == Status.ACCEPTED or (one.status in TO_DO and self._has_unfinished):
                subject = Subject(one.name, one.id, one.id, one.revision_id)
                is_later = one.id in work and not self._dating.knew(work[one.id])
                note = LATER if is_later or one.id in self._updates.added else TAKES_OUT
                yield subject, Outcome(None, note, verdict=MISSING, is_ticked=False)


def _differs(old: State | None, new: State) -> bool:
    return old is None or old.analysis != new.analysis

"""Splitting, joining or editing entries with their morphemes: a change to the lexicon and the corpus."""

from collections.abc import Collection, Sequence
from functools import cached_property

from sqlalchemy import Select
from sqlalchemy.orm import Session

from treegloss.errors import NotFound, UserError
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking, merging, regrouping
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.regrouping import NEW, Regrouping, Relinking, name
from treegloss.glosses.lexicon.usage import HEADWORD, form_key, typed_form
from treegloss.glosses.sentence import Sentence, Word
from treegloss.server.changes import previews
from treegloss.server.changes.interface import Applying, Link, Outcome, Subject
from treegloss.server.changes.tables import Preview
from treegloss.server.lexicon import entries, index, rows
from treegloss.server.lexicon.morpheme_change import MorphemeChange, tick_title
from treegloss.server.lexicon.tables import entry_from
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.projects import tiers
from treegloss.tiers import staleness

KIND, PARTING = "entries", "homophones"
OUTDATED = "Nothing was changed, because an entry has changed since the preview. Begin again."


def around(
    session: Session, project_id: int, ids: Collection[int], more: Collection[str] = ()
) -> Linker[int]:
    """These entries, and all that share a form with them or have one of some ``more`` forms."""
    found = rows.load(session, project_id, ids)
    if len(found) < len(set(ids)):
        raise NotFound(entries.GONE)
    return entries.look_up(
        session, project_id, [*more, *(f for one in found.values() for f in one.value.forms)]
    )


def relinking(session: Session, project_id: int, known: Linker[int], plan: Regrouping) -> Relinking:
    stored = rows.load(session, project_id, known.entries)
    stored |= {id: rows.Stored(entry, entry) for id, entry in plan.entries.items() if entry}
    is_left = [id for id in stored if plan.entries.get(id, True)]
    order = sorted(is_left, key=lambda id: (not stored[id].written, id == NEW, id))
    return Relinking(known, Linker({id: stored[id].value for id in order}), plan.moves)


def parameters(title: str, plan: Regrouping, links: Relinking) -> Json:
    """Its entries are numbered among themselves, so that only ``entry_ids`` has ids of the database."""
    ids = [NEW, *links.before.entries]

    def listed(linker: Linker[int]) -> list[list]:
        return [[ids.index(id), entry.to_json()] for id, entry in linker.entries.items()]

    return {
        "title": title,
        "entry_ids": ids[1:],
        "changed": [ids.index(id) for id in plan.entries],
        "before": listed(links.before),
        "after": listed(links.after),
        "moves": [[ids.index(id), at, ids.index(to), goal] for (id, at), (to, goal) in plan.moves.items()],
    }


def split(
    access: Access, cache: Cache, entry_id: int, senses: Collection[int], by_occurrence: bool = False
) -> Preview:
    """Begin the preview of making a homophone of some senses, or of their ticked occurrences."""
    with access.read(Permission.MANAGE) as session:
        known = around(session, access.project.id, [entry_id])
        used = [one.usage for one in rows.usages_of(session, [entry_id])[entry_id]]
        if by_occurrence:
            plan, kind, some = regrouping.doubled(known, entry_id, senses), PARTING, "some uses of "
        else:
            plan, kind, some = regrouping.split(known, entry_id, senses, used), KIND, ""
        links, entry = relinking(session, access.project.id, known, plan), known.entries[entry_id]
    glosses = ", ".join(f"‘{one.gloss or one.pos}’" for at, one in enumerate(entry.senses) if at in senses)
    title = f"Split {some}{glosses} from {name(entry)}"
    return previews.begin(access, cache, kind, parameters(title, plan, links))


def join(access: Access, cache: Cache, entry_id: int, into: int, sense: int | None = None) -> Preview:
    """Begin the preview of merging an entry into another or, with a ``sense``, of making it an allomorph."""
    with access.read(Permission.MANAGE) as session:
        known = around(session, access.project.id, [entry_id, into])
        plan = regrouping.joined(known, entry_id, into, sense)
        links = relinking(session, access.project.id, known, plan)
    wording = "Merge {} into {}" if sense is None else "Make {} an allomorph of {}"
    title = wording.format(name(known.entries[entry_id]), name(known.entries[into]))
    return previews.begin(access, cache, KIND, parameters(title, plan, links))


class Regroup(MorphemeChange):
    brings_tiers = True

    @cached_property
    def _links(self) -> Relinking:
        before, after = (
            Linker({number: entry_from(entry) for number, entry in self.params[state]})
            for state in ("before", "after")
        )
        return Relinking(before, after, {(id, at): (to, goal) for id, at, to, goal in self.params["moves"]})

    @cached_property
    def _keys(self) -> set[str]:
        return {
            key for number, _ in self._links.moves for key in linking.keys(self._links.before.entries[number])
        }

    @cached_property
    def _following(self) -> list[str]:
        declared = staleness.following(tiers.declared(self.access.project))
        return [tier.name for tier in declared if tier.holder == "morpheme" and tier.follows == "gloss"]

    def _steps(self) -> list[tuple[int, LexicalEntry | None, LexicalEntry | None]]:
        before, after = self._links.before.entries, self._links.after.entries
        return [(number, before.get(number), after.get(number)) for number in self.params["changed"]]

    @property
    def title(self) -> str:
        return self.params["title"]

    @property
    def details(self) -> str:
        lines = []
        for _, old, new in self._steps():
            if old and new:
                lines += [f"{name(old)}: {one.proposed}" for one in merging.differences(old, new)]
            elif entry := old or new:
                glosses = ", ".join(f"“{sense.gloss or sense.pos}”" for sense in entry.senses)
                lines.append(f"{name(entry)}: {'Add' if new else 'Remove'} the entry {glosses}".rstrip())
        return "\n".join(lines)

    @property
    def reaches_further(self) -> bool:
        return True

    @property
    def form(self) -> Link:
        headword = next(old.headword for _, old, _ in self._steps() if old)
        return Link("Back to the lexicon", "lexicon.index", {"text": headword})

    def _is_about(self, morpheme: Json) -> bool:
        named = next((value for tier, value in morpheme.get("extra", ()) if tier == HEADWORD), "")
        return not self._keys.isdisjoint(map(form_key, (typed_form(named.strip())[0], morpheme["form"])))

    def outcomes(self, analyses: Sequence[Json]) -> list[Outcome | None]:
        return [self._outcome(analysis) for analysis in analyses]

    def _outcome(self, analysis: Json) -> Outcome | None:
        if not any(self._is_about(m) for word in analysis["words"] for m in word.get("morphemes", ())):
            return None
        new = self._links.sentence(old := Sentence.from_json(analysis), self._following)
        places = {
            f"{number}.{at}": self._title(words[0], number, at)
            for number, words in enumerate(zip(old.words, new.words, strict=True))
            for at, (was, now) in enumerate(zip(*(word.morphemes for word in words), strict=True))
            if was != now
        }
        return Outcome(new.to_json(compact=True), places=places) if places else None

    def _title(self, word: Word, number: int, at: int) -> str:
        """That of a place's tick, if it has one of its own."""
        return ""

    def draft(self, data: Json) -> Json | None:
        """A draft that changes loses its undo history."""
        new = self._links.sentence(old := Sentence.from_json(data.get("sentence", {})), self._following)
        return {"sentence": new.to_json(), "blanks": data.get("blanks", [])} if new != old else data

    def start(self, session: Session, applying: Applying, due: Select) -> set[int | None]:
        """The entries change first, so that the changed morphemes find them."""
        ids, steps = [NEW, *self.params["entry_ids"]], self._steps()
        current = rows.load(session, self.access.project.id, [*filter(None, ids)])
        self._unwritten = [n for n, _, _ in steps if ids[n] in current and not current[ids[n]].written]
        if applying.undone:
            self._restored = entries.undo(session, self.access, applying.undone.id, applying.job.id)
            return set()
        changed = {ids[n]: self._rebased(old, new, current.get(ids[n])) for n, old, new in steps if old}
        if self._is_rivalled(session, [ids[n] for n, _, _ in steps]):
            raise UserError(OUTDATED)
        added = [new for _, old, new in steps if new and not old]
        entries.replace(session, self.access, changed, added, applying.job.id)
        self._restored = len(steps), 0
        return set()

    def _rebased(
        self, old: LexicalEntry, new: LexicalEntry | None, current: rows.Stored | None
    ) -> LexicalEntry | None:
        """What an entry becomes, with any note or definition that was written after the preview."""
        if current and current.value == old:
            return new
        if not (current and new and (new := merging.rebased(old, new, current.value))):
            raise UserError(OUTDATED)
        return new

    def _is_rivalled(self, session: Session, own: Collection[int]) -> bool:
        """Whether somebody has meanwhile written another entry with a name that it gives."""
        given = [new for _, old, new in self._steps() if new and not (old and name(old) == name(new))]
        found = rows.having(session, self.access.project.id, {form_key(new.headword) for new in given})
        others = rows.load(session, self.access.project.id, found - {*own}).values()
        taken = {(linking.homographs(one.value), one.value.homograph or 1) for one in others if one.written}
        return any((linking.homographs(new), new.homograph or 1) in taken for new in given)

    def _release(self, session: Session, numbers: Collection[int]) -> None:
        """Entries that only the sentences had stay written until those are back, lest they fall apart."""
        project_id, before = self.access.project.id, self._links.before.entries
        wanted = {self.params["entry_ids"][number - 1]: before[number] for number in numbers}
        current = rows.load(session, project_id, [*filter(None, wanted)])
        ids = [id for id, one in current.items() if one.written == wanted[id]]
        entries.release(session, ids)
        if not index.is_behind(session, project_id):
            rows.settle(session, project_id, (), ids)

    def finish(self, session: Session, applying: Applying) -> Json:
        if applying.undone:
            self._release(session, (applying.undone.result or {}).get("unwritten", ()))
        return {"more": entries.told(*self._restored), "unwritten": self._unwritten}


class Part(Regroup):
    """Of homophones with one gloss, the occurrences that somebody ticks go to the new entry."""

    has_hidden = False
    sums_notes = False

    @cached_property
    def _links(self) -> Relinking:
        return super()._links._replace(names_all=True)

    @property
    def cautions(self) -> list[str]:
        return ["Tick the occurrences that are the other word. All others stay with their entry."]

    def found(self, some: Sequence[Subject]) -> list[tuple[Subject, Outcome]]:
        return super().found([subject for subject in some if not subject.is_hidden])

    def _title(self, word: Word, number: int, at: int) -> str:
        return f"{word.morphemes[at].form} in {tick_title(word, number)}"

    def _outcome(self, analysis: Json) -> Outcome | None:
        """Its note is the translation, by which a person tells the two words apart."""
        if not (outcome := super()._outcome(analysis)):
            return None
        translations = Sentence.from_json(analysis).translations
        return outcome._replace(note=f"‘{translations[0][1]}’" if translations else "")

    def spared(self, item_id: int, places: Collection[str]) -> Collection[str]:
        return places

    def sparing(self, analysis: Json, spared: Collection[str]) -> Json:
        new = self._links.sentence(old := Sentence.from_json(analysis), self._following)
        words = list(new.words)
        for number, at in (map(int, place.split(".")) for place in spared):
            morphemes = list(words[number].morphemes)
            morphemes[at] = old.words[number].morphemes[at]
            words[number] = words[number]._replace(morphemes=tuple(morphemes))
        return new._replace(words=tuple(words)).to_json(compact=True)

    def analysis(self, analysis: Json) -> Json:
        return analysis

    def draft(self, data: Json) -> Json | None:
        """Nobody has chosen among a draft's occurrences."""
        return None

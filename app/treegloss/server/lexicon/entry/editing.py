"""Writing one entry by hand. Two people can do so at once, as an edit changes only its own fields."""

from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import bindparam, update
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon import linking, merging, regrouping
from treegloss.glosses.lexicon.alphabet import Alphabet
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.regrouping import name
from treegloss.glosses.lexicon.usage import typed_form
from treegloss.glosses.spelling import nfc
from treegloss.server.changes import previews
from treegloss.server.changes.tables import Preview
from treegloss.server.lexicon import entries, rows
from treegloss.server.lexicon.entry import regroupings
from treegloss.server.lexicon.tables import EntryRow
from treegloss.server.platform import Access, Cache, Permission, events, resources

MAX_LABEL, MAX_TEXT, MAX_SENSES = 1000, 100_000, 1000
_HEAD = ("headword", "homograph", "morph_type")

Label = Annotated[str, Field(max_length=MAX_LABEL), AfterValidator(lambda text: nfc(" ".join(text.split())))]
Text = Annotated[
    str, Field(max_length=MAX_TEXT), AfterValidator(lambda text: nfc(text.replace("\r", "").strip()))
]
Code = Annotated[str, Field(max_length=100)]


class SenseFields(BaseModel):
    number: int | None = Field(
        default=None, description="Its place in the stored entry, from 0, unless it is new"
    )
    glosses: dict[Code, Label] = Field(
        default={}, max_length=50, description="By language, the main one first"
    )
    pos: Label = ""
    definitions: dict[Code, Text] = Field(default={}, max_length=50)

    def value(self) -> Sense:
        glosses, definitions = (
            (p for p in texts.items() if p[1]) for texts in (self.glosses, self.definitions)
        )
        return Sense(tuple(glosses), self.pos, tuple(definitions))


class EntryFields(BaseModel):
    """What can be edited of an entry. An imported dictionary's other fields are kept."""

    headword: Label = Field(description="Without affix marks, or else they decide the morph type")
    homograph: int = Field(default=0, ge=0, lt=100_000)
    morph_type: Label = ""
    allomorphs: list[Label] = Field(default=[], max_length=1000)
    note: Text = ""
    senses: list[SenseFields] = Field(default=[], max_length=MAX_SENSES)

    @classmethod
    def from_value(cls, entry: LexicalEntry) -> "EntryFields":
        """Unchecked, because an imported entry may be longer than one that is sent."""
        senses = [
            SenseFields.model_construct(
                number=at, glosses=dict(one.glosses), pos=one.pos, definitions=dict(one.definitions)
            )
            for at, one in enumerate(entry.senses)
        ]
        own = {field: getattr(entry, field) for field in ("headword", "homograph", "morph_type", "note")}
        return cls.model_construct(**own, allomorphs=list(entry.allomorphs), senses=senses)

    def given(self) -> list[SenseFields]:
        """Its senses, without the new ones that are empty."""
        return [one for one in self.senses if one.number is not None or any(one.value())]

    def value(self) -> LexicalEntry:
        senses = tuple(one.value() for one in self.given())
        allomorphs = tuple(dict.fromkeys(filter(None, self.allomorphs)))
        return LexicalEntry(self.headword, self.homograph, self.morph_type, allomorphs, senses, self.note)


class Overwriting(UserError):
    """An edit would replace what somebody else has written meanwhile."""

    code = "stale"


class Saved(NamedTuple):
    entry_id: int
    preview: Preview | None = None
    """If sentences have to change with the entry, nothing is saved until this is applied."""


def _placed(known: Linker[int], entry: LexicalEntry, old: LexicalEntry, id: int | None) -> LexicalEntry:
    """The entry with its new forms' marks read, and with a homograph number that no other has."""
    if entry.headword != old.headword:
        headword, morph_type = typed_form(entry.headword)
        entry = entry._replace(headword=headword, morph_type=morph_type or entry.morph_type)
    if not entry.headword:
        raise UserError("An entry needs a headword.")
    allomorphs = (one if one in old.allomorphs else typed_form(one)[0] for one in entry.allomorphs)
    entry = entry._replace(allomorphs=tuple(allomorphs))
    if (linking.homographs(entry), entry.homograph) == (linking.homographs(old), old.homograph):
        return entry
    rivals = (one for other, one in known.entries.items() if other != id)
    taken = {one.homograph or 1 for one in rivals if linking.homographs(one) == linking.homographs(entry)}
    if (entry.homograph or 1) not in taken:
        return entry
    if entry.homograph not in (0, old.homograph):
        raise UserError(f"There is an entry {name(entry)} already. Choose another number, or merge the two.")
    return entry._replace(homograph=known.free_number(entry, id))


def _new(
    session: Session, access: Access, fields: EntryFields
) -> tuple[LexicalEntry, dict[int, LexicalEntry]]:
    """The entry that would be added, and by id those that have its headword."""
    known = entries.look_up(session, access.project.id, [typed_form(fields.headword)[0]])
    entry = _placed(known, fields.value(), LexicalEntry(""), None)
    spelling = linking.homographs(entry)
    return entry, {id: one for id, one in known.entries.items() if linking.homographs(one) == spelling}


def homophones(access: Access, fields: EntryFields) -> list[LexicalEntry]:
    """The entries that have the headword of a new one."""
    with access.read() as session:
        return [*_new(session, access, fields)[1].values()]


def add(access: Access, fields: EntryFields) -> int:
    """If it is the second with its headword, the first gets the number 1."""
    with access.write(Permission.ANNOTATE) as session:
        entry, others = _new(session, access, fields)
        stored = rows.load(session, access.project.id, others)
        first = {
            id: own._replace(homograph=1) for id, (_, own) in stored.items() if own and not own.homograph
        }
        (entry_id,) = entries.replace(session, access, first if len(others) == 1 else {}, [entry])
        events.record(session, access, "lexicon", data={"action": "add", "entries": 1})
        return entry_id


def edit(
    access: Access,
    cache: Cache,
    entry_id: int,
    base: EntryFields,
    fields: EntryFields,
    overwrite: bool = False,
) -> Saved:
    """Make the edit that leads from ``base``, which is the entry as its editor saw it, to ``fields``."""
    project_id = access.project.id
    kept = {one.number: at for at, one in enumerate(fields.given()) if one.number is not None}
    if not kept.keys() <= {*range(len(base.given()))}:
        raise UserError("A sense has a number that the entry as you saw it did not have.")
    with access.write(Permission.ANNOTATE) as session:
        forms = [typed_form(form)[0] for form in (fields.headword, *fields.allomorphs)]
        known = regroupings.around(session, project_id, [entry_id], forms)
        old = known.entries[entry_id]
        new, moves, conflicts = merging.merged(base.value(), fields.value(), old, kept)
        if conflicts and not overwrite:
            raise Overwriting(
                f"Meanwhile somebody else has edited the same: {'; '.join(map(str, conflicts))}."
            )
        if (new := _placed(known, new, old, entry_id)) == old:
            return Saved(entry_id)
        plan, used = (
            regrouping.edited(entry_id, old, new, moves),
            rows.usages_of(session, [entry_id])[entry_id],
        )
        for at, uses in rows.by_sense(old, used).items():
            if at is not None and (
                at not in moves or (old.senses[at].gloss and not new.senses[moves[at]].gloss)
            ):
                raise UserError(
                    f"The sense “{old.senses[at].gloss or old.senses[at].pos}” is in use ({uses:,}), and so "
                    "must stay with a gloss. To make it one with another sense, give it that one's gloss."
                )
        links = regroupings.relinking(session, project_id, known, plan)
        if all(links.usage(one.usage) == one.usage for one in used):
            entries.replace(session, access, plan.entries)
            events.record(session, access, "lexicon", data={"action": "edit", "entries": 1})
            return Saved(entry_id)
    if not access.can(Permission.MANAGE):
        raise UserError(
            "That would change sentences too, which only a manager can do. You can add to an entry, "
            "and change what no sentence shows, such as its definitions and its note."
        )
    params = regroupings.parameters(f"Edit the entry {name(old)}", plan, links)
    return Saved(entry_id, previews.begin(access, cache, regroupings.KIND, params))


def remove(access: Access, entry_id: int) -> None:
    with access.write(Permission.MANAGE) as session:
        regroupings.around(session, access.project.id, [entry_id])
        if rows.usages_of(session, [entry_id]):
            raise UserError(
                "Sentences have this entry, so it stays. Merge it into another, or reanalyse them."
            )
        entries.replace(session, access, {entry_id: None})
        events.record(session, access, "lexicon", data={"action": "remove", "entries": 1})


def alphabet(access: Access) -> str:
    with access.read() as session:
        return resources.get(session, access.project.id, rows.ALPHABET) or ""


def set_alphabet(access: Access, letters: str) -> None:
    """Say how the language orders its letters, and sort the entries by that."""
    order = Alphabet(letters := nfc(" ".join(letters.split())))
    with access.write(Permission.MANAGE) as session:
        resources.put(session, access.project.id, rows.ALPHABET, letters)
        stored = session.execute(
            rows.present(access.project.id).with_only_columns(EntryRow.id, EntryRow.value)
        )
        heads = ((id, {field: value[field] for field in _HEAD if field in value}) for id, value in stored)
        if keys := [
            {"entry": id, "sort_key": rows.sort_key(LexicalEntry(**head), order)} for id, head in heads
        ]:
            session.connection().execute(update(EntryRow).where(EntryRow.id == bindparam("entry")), keys)
        events.record(session, access, "lexicon", data={"action": "alphabet"})

"""What a respelling does to the lexicon. Entries that only the sentences have follow by themselves."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.formats.dictionaries import respelling as further_fields
from treegloss.glosses.dictionary import LexicalEntry, Sense
from treegloss.glosses.lexicon.linking import Linker
from treegloss.glosses.lexicon.usage import HEADWORD, form_key
from treegloss.glosses.sentence import Morpheme, Word
from treegloss.respelling import lexicon
from treegloss.respelling.analyses import Respelling
from treegloss.respelling.speller import Speller
from treegloss.server.corpus import queries
from treegloss.server.lexicon import entries, rows
from treegloss.server.platform import Access, Json
from treegloss.wording import counted

MAX_NAMED = 12
"""So many of the new homographs are named in a preview."""


def outlook(access: Access, speller: Speller) -> Json:
    """For a change's parameters: how many entries are ``respelled``, and the ``homographs``."""
    with access.read() as session:
        listed = entries.listed(session, access.project.id)
    lexicon.check_marks(speller, listed.values())
    changing = sum(lexicon.respelled(speller, entry) != entry for entry in listed.values())
    return {"respelled": changing, "homographs": _homographs(listed, lexicon.numbers(speller, listed))}


def _homographs(listed: dict[int, LexicalEntry], numbers: dict[int, int]) -> list[Json]:
    """Enough of the entries that get a ``number``, and of those like them, to link a morpheme to one."""
    keys = {form_key(listed[id].headword) for id in numbers}
    return [
        {
            "entry": LexicalEntry(
                *entry[:3], senses=tuple(Sense(*one[:2]) for one in entry.senses)
            ).to_json(),
            "number": numbers.get(id, 0),
        }
        for id, entry in listed.items()
        if form_key(entry.headword) in keys
    ]


def homographs(stored: list[Json]) -> list[tuple[LexicalEntry, int]]:
    return [(LexicalEntry.from_json(one["entry"]), one["number"]) for one in stored]


def described(speller: Speller, stored: Json) -> list[str]:
    """What a preview tells of it."""
    if not stored["respelled"]:
        return []
    said = [f"In the lexicon: the forms of {counted(stored['respelled'], 'entry')}."]
    if numbered := [one for one in stored["homographs"] if one["number"]]:
        named = [
            f"{entry.marked}{entry.homograph or ''} → {lexicon.respelled(speller, entry).marked}{number}"
            for entry, number in homographs(numbered[:MAX_NAMED])
        ]
        rest = f", and {len(numbered) - len(named):,} more" * (len(numbered) > len(named))
        said.append(f"These come to share a headword, and get homograph numbers: {', '.join(named)}{rest}.")
    return said


class Plan(NamedTuple):
    """What is to be written, worked out before the transaction."""

    allomorphs: dict[int, list[str]]
    numbers: dict[int, int]
    with_examples: dict[LexicalEntry, LexicalEntry]
    """The written entries, each with its examples and the like respelled."""


def plan(access: Access, respelling: Respelling, stored: Json) -> Plan:
    def numbering(found: list[Json]) -> set[tuple[object, ...]]:
        return {(*entry[:3], number) for entry, number in homographs(found) if number}

    with access.read() as session:
        listed, written = (read(session, access.project.id) for read in (entries.listed, entries.written))
        lexicon.check_marks(respelling.speller, listed.values())
        numbers = lexicon.numbers(respelling.speller, listed)
        if numbering(_homographs(listed, numbers)) != numbering(stored["homographs"]):
            raise UserError(
                "Nothing was changed, because the lexicon now has other homographs than the preview told. "
                "Preview the respelling again."
            )
        new = {id: lexicon.respelled(respelling.speller, listed[id]) for id in {*written, *numbers}}
        words = ((word, respelling.word(word, set())) for word in (_words(session, access) if new else ()))
        allomorphs = lexicon.new_allomorphs(
            Linker(entries.by_precedence(session, access.project.id)), new, words
        )
    return Plan(allomorphs, numbers, further_fields.respelled(written.values(), respelling.speller.marked))


def _words(session: Session, access: Access) -> Iterator[Word]:
    """Each analysis of a word in the accepted sentences, once, with no more than links it to the lexicon."""

    def bare(stored: Json) -> Morpheme:
        extra = tuple((name, value) for name, value in stored.get("extra", ()) if name == HEADWORD)
        return Morpheme(**stored)._replace(extra=extra)

    found = session.execute(queries.accepted(access.project.id).execution_options(yield_per=500))
    stored = (word for *_, analysis in found for word in analysis["words"] if word.get("morphemes"))
    return iter(dict.fromkeys(Word(one["form"], tuple(map(bare, one["morphemes"]))) for one in stored))


def write(session: Session, access: Access, speller: Speller, planned: Plan, job_id: int) -> int:
    """Return how many entries are written. One that gets a number is, lest it merge with its homograph."""

    def new(id: int, entry: LexicalEntry) -> LexicalEntry:
        entry = lexicon.respelled(speller, planned.with_examples.get(entry, entry))
        allomorphs = (*entry.allomorphs, *planned.allomorphs.get(id, ()))
        return entry._replace(allomorphs=allomorphs, homograph=planned.numbers.get(id, entry.homograph))

    written = entries.written(session, access.project.id)
    unwritten = rows.load(session, access.project.id, planned.numbers.keys() - written.keys())
    entries.replace(session, access, {id: new(id, one.value) for id, one in unwritten.items()}, job_id=job_id)
    by_value = {entry: new(id, entry) for id, entry in written.items()}
    return len(unwritten) + entries.rewrite(session, access, lambda one: by_value.get(one, one), job_id)

"""A dictionary's entries as they are printed, with the fields that are meant for readers."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from treegloss.formats.base import one_line
from treegloss.formats.dictionaries import fields
from treegloss.glosses.dictionary import LexicalEntry, Sense, marked
from treegloss.glosses.lexicon.alphabet import Alphabet
from treegloss.tiers.cells import Attributes

_USUAL = re.compile(
    r"(?i)citation form|pronunciation|other spelling|further gloss|literal meaning|scientific name|usage"
    r"|example( translation| source)?|etymology( gloss| source)?|borrowed from|semantic domain|morphology"
    r"|paradigm( label| form| gloss)?|plural|cross-reference( gloss)?|main entry|subentry of|underlying form"
    r"|synonyms?|antonyms?|lexical function( form| gloss)?|(encyclopedic|restrictions) note"
    r"|\\(gv|[dxu][vnr]|xg)"
)
_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SEQUELS = re.compile(r"(example|etymology|cross-reference|paradigm|lexical function) (\w+)")
_TITLES = {r"\gv": "also written", r"\dv": "definition", r"\xv": "example", r"\uv": "usage"}
_TITLES |= dict.fromkeys((r"\xn", r"\xr", r"\xg"), fields.TRANSLATION)
_TITLES |= {r"\dn": "definition", r"\dr": "definition", r"\un": "usage", r"\ur": "usage"}


class Meaning(NamedTuple):
    pos: str
    glosses: Attributes
    definitions: Attributes
    """Pairs of a language and a text. None only repeats a gloss."""
    fields: Attributes


class Article(NamedTuple):
    headword: str
    """With its affix marks."""
    homograph: int
    letter: str
    """The letter under which it stands."""
    pronunciation: str
    allomorphs: list[str]
    meanings: list[Meaning]
    fields: Attributes
    """Titles and texts."""


def _parts(entry: LexicalEntry) -> list[LexicalEntry | Sense]:
    return [entry, *entry.senses]


def field_names(entries: Sequence[LexicalEntry]) -> list[str]:
    names = [name for entry in entries for part in _parts(entry) for name, _ in fields.further(part.extra)]
    return list(dict.fromkeys([fields.NOTE] * any(entry.note for entry in entries) + names))


def is_usual_field(name: str) -> bool:
    """Whether a field is published unasked. Notes, dates, statuses and unknown fields are not."""
    return bool(_USUAL.fullmatch(name))


def articles(
    entries: Sequence[LexicalEntry], alphabet: Alphabet, is_asked: Callable[[str], bool]
) -> Iterator[Article]:
    headwords = {part.id[-36:]: entry.marked for entry in entries for part in _parts(entry)}

    def published(extra: Attributes) -> list[tuple[str, str]]:
        """A reference by id is given as a headword."""
        found = (
            (_TITLES.get(name, name), headwords.get(text, "") if _GUID.fullmatch(text) else one_line(text))
            for name, text in fields.further(extra)
            if is_usual_field(name) or is_asked(name)
        )
        return [pair for pair in found if pair[1]]

    def meaning(sense: Sense) -> Meaning:
        glosses = tuple(pair for pair in sense.glosses if pair[1])
        said = {text for _, text in glosses}
        definitions = tuple(pair for pair in sense.definitions if pair[1] and pair[1] not in said)
        shown = glosses or (() if definitions else sense.reversals)
        return Meaning(sense.pos, shown, definitions, _joined(published(sense.extra)))

    for entry in entries:
        own = published((*entry.extra, (fields.NOTE, entry.note)))
        yield Article(
            entry.marked,
            entry.homograph,
            alphabet.initial(alphabet.key(entry.headword)),
            ", ".join(text for name, text in own if name == fields.PRONUNCIATION),
            [marked(form, entry.morph_type) for form in entry.forms[1:]],
            list(map(meaning, entry.senses)),
            _joined([pair for pair in own if pair[0] != fields.PRONUNCIATION]),
        )


def _joined(pairs: Sequence[tuple[str, str]]) -> Attributes:
    """Fields that continue one another, as one.

    >>> _joined([("etymology", "gōla"), ("etymology gloss", "ball"), ("usage", "a"), ("usage", "b")])
    (('Etymology', 'gōla ‘ball’'), ('Usage', 'a; b'))
    """

    def piece(name: str, text: str) -> tuple[str, str]:
        head, part = match.groups() if (match := _SEQUELS.fullmatch(name)) else (name, "")
        shapes = {"gloss": " ‘{}’", "translation": " ‘{}’", "source": " ({})", "form": " {}"}
        return head, shapes.get(part, "; {}").format(text)

    runs = groupby((piece(*pair) for pair in pairs), lambda pair: pair[0])
    return tuple(
        (name[:1].upper() + name[1:], "".join(text for _, text in run).removeprefix(";").strip())
        for name, run in runs
    )

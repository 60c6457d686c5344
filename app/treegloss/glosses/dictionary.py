"""The immutable entries of a dictionary.

Texts in several languages are pairs of a language code and a text, the main language first. The code is
empty where it is not known. In ``extra``, a name that starts with ``_`` is a file format's own bookkeeping.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from treegloss.errors import UserError
from treegloss.glosses.sentence import Attributes, Entry, record_from_json, record_to_json

MARKS = {
    "prefix": ("", "-"),
    "suffix": ("-", ""),
    "infix": ("-", "-"),
    "proclitic": ("", "="),
    "enclitic": ("=", ""),
    "simulfix": ("=", "="),
    "suprafix": ("~", "~"),
    "bound root": ("*", ""),
    "bound stem": ("*", ""),
    "prefixing interfix": ("", "-"),
    "suffixing interfix": ("-", ""),
    "infixing interfix": ("-", "-"),
}
"""What stands before and after the forms of each morph type that has marks, as in FLEx."""
_TYPES = {marks: morph_type for morph_type, marks in reversed(MARKS.items())}


def marked(form: str, morph_type: str) -> str:
    """A form as a dictionary prints it.

    >>> marked("ler", "suffix"), marked("ev", "stem")
    ('-ler', 'ev')
    """
    before, after = MARKS.get(morph_type, ("", ""))
    return before + form + after


def unmarked(text: str, morph_type: str = "") -> tuple[str, str]:
    """A printed form without its marks, and its morph type: the given one, or else what the marks tell.

    >>> unmarked("-ler"), unmarked("*ev", "bound root"), unmarked("ev"), unmarked("-")
    (('ler', 'suffix'), ('ev', 'bound root'), ('ev', ''), ('-', ''))
    """
    marks = "-=" + "".join(MARKS.get(morph_type, ()))
    before = text[0] if len(text) > 1 and text[0] in marks else ""
    after = text[-1] if len(text) > 1 + len(before) and text[-1] in marks else ""
    if before and after and before != after:
        after = ""
    return text[len(before) : len(text) - len(after)], morph_type or _TYPES.get((before, after), "")


class Sense(NamedTuple):
    """One meaning of an entry."""

    glosses: Attributes = ()
    pos: str = ""
    definitions: Attributes = ()
    reversals: Attributes = ()
    """The words under which a reader of another language would look it up. A language may have several."""
    id: str = ""
    extra: Attributes = ()

    @property
    def gloss(self) -> str:
        """The gloss in the main language."""
        return self.glosses[0][1] if self.glosses else ""


class LexicalEntry(NamedTuple):
    """A morpheme or a word of the language. Its headword and allomorphs have no affix marks."""

    headword: str
    homograph: int = 0
    """Tells entries with one headword apart, from 1. It is 0 where that is not needed."""
    morph_type: str = ""
    """As FLEx calls it, such as ``stem``, ``prefix`` or ``enclitic``."""
    allomorphs: tuple[str, ...] = ()
    """The forms that it has in texts, besides the headword."""
    senses: tuple[Sense, ...] = ()
    note: str = ""
    id: str = ""
    extra: Attributes = ()

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.headword, *self.allomorphs)))

    @property
    def marked(self) -> str:
        """The headword with its affix marks, as in FLEx's ``cf`` item."""
        return marked(self.headword, self.morph_type)

    def to_json(self) -> dict[str, Any]:
        """Plain lists and dicts, with the fields that say something."""
        return {"headword": self.headword} | record_to_json(self, True)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "LexicalEntry":
        """The inverse of ``to_json``. Fields that have defaults may be left out."""
        try:
            return record_from_json(cls, data, "the entries")
        except TypeError as error:
            raise UserError(f"Not a dictionary's entry: {error}.") from error

    @classmethod
    def from_row(cls, row: Entry) -> "LexicalEntry":
        """A line of a word list as an entry with one sense."""
        headword, morph_type = unmarked(row.form)
        sense = Sense((("", row.gloss),) if row.gloss else (), row.pos)
        return cls(headword, morph_type=morph_type, senses=(sense,), note=row.note)

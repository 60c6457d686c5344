"""The immutable entries of a dictionary.

Texts in several languages are pairs of a language code and a text, the main language first. The code is
empty where it is not known. In ``extra``, a name that starts with ``_`` is a file format's own bookkeeping.
"""

from typing import NamedTuple

from treegloss.glosses.sentence import Attributes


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

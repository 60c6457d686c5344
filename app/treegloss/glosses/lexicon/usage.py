"""What a glossed morpheme says of its entry, and on which side of the stem it stands."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from treegloss.glosses.dictionary import unmarked
from treegloss.glosses.scheme import leipzig
from treegloss.glosses.sentence import CLITIC, INFIX, Attributes, Morpheme, Sentence
from treegloss.glosses.spelling import is_grammatical, nfc, straightened, uncapitalised
from treegloss.tiers.cells import GIVEN_FOR

HEADWORD, HOMOGRAPH, GLOSS_IN = "cf", "hn", "gls-"
"""The tiers by which a morpheme names its entry, and how those of further gloss languages begin."""
STEM = "stem"
MAX_KEY = 200
SHORTEST_STEM = 3
"""Beside a longer stem, a shorter morpheme is taken for an affix even if its gloss is a word."""

_SIDES = {
    **dict.fromkeys(("prefix", "proclitic", "prefixing interfix"), "before"),
    **dict.fromkeys(("suffix", "enclitic", "suffixing interfix"), "after"),
    **dict.fromkeys(("infix", "infixing interfix"), "inside"),
    **dict.fromkeys(("", "circumfix", "clitic", "simulfix", "suprafix", "discontiguous phrase"), ""),
}


class Usage(NamedTuple):
    """All of a morpheme that bears on the lexicon, in NFC."""

    form: str
    morph_type: str = STEM
    gloss: str = ""
    pos: str = ""
    headword: str = ""
    """That of the entry which it names, if it names one."""
    homograph: int = 0
    glosses: Attributes = ()
    """Those in further languages."""
    is_sure: bool = True
    """Whether its word shows which morpheme is the stem."""

    @property
    def key(self) -> str:
        """The ``form_key`` under which its entry is found."""
        return form_key(self.headword or self.form)


@lru_cache(maxsize=2**16)
def form_key(form: str) -> str:
    """A form without what only its place in a sentence or the keyboard has given it."""
    return uncapitalised(straightened(nfc(form)))[:MAX_KEY]


def side(morph_type: str) -> str:
    """``before``, ``after``, ``inside`` or ``stem``. It is empty for a type that can stand anywhere."""
    return _SIDES.get(morph_type, STEM)


def typed_form(text: str) -> tuple[str, str]:
    """A form as people or FLEx write it, without its marks, and the morph type that they show, if any.

    >>> typed_form("-ler"), typed_form("<um>"), typed_form("t-...-se"), typed_form("*ev")
    (('ler', 'suffix'), ('um', 'infix'), ('t-...-se', 'circumfix'), ('ev', ''))
    """
    if re.search(r"-\s*(\.\.\.|…)\s*-", text):
        return text, "circumfix"
    return unmarked(re.sub(r"^[<~]|[>~]$", "-", text.removeprefix("*")) if len(text) > 1 else text)


def _is_word(gloss: str) -> bool:
    """Whether a gloss is a word, and no abbreviation in capitals or in small letters."""
    return (
        bool(gloss)
        and not is_grammatical(gloss)
        and not set(gloss.upper().split(".")) <= leipzig.STANDARD.keys()
    )


def morph_types(morphemes: Sequence[Morpheme]) -> list[tuple[str, bool]]:
    """Each morpheme's type by its side of the stem, and whether that is sure.

    The stem is the longest morpheme whose gloss is a word, or else the longest. A headword's marks decide.
    """
    named = [typed_form(dict(m.extra).get(HEADWORD, "").strip()) for m in morphemes]
    free = [at for at, m in enumerate(morphemes) if m.boundary != INFIX and not named[at][1]]
    lexical = [at for at in free if named[at][0] or _is_word(morphemes[at].gloss)]
    unglossed = [at for at in free if not morphemes[at].gloss]
    stem = max(lexical or unglossed or free, key=lambda at: len(morphemes[at].form), default=0)
    types = []
    for at, morpheme in enumerate(morphemes):
        is_clitic = (morphemes[at + 1] if at < stem else morpheme).boundary == CLITIC
        kinds = ("proclitic", "prefix") if at < stem else ("enclitic", "suffix")
        if named[at][0]:
            types.append((named[at][1] or STEM, True))
        elif morpheme.boundary == INFIX:
            types.append(("infix", True))
        elif at == stem:
            types.append((STEM, len(lexical or free) == 1))
        elif at in lexical and not is_clitic and len(morpheme.form) >= SHORTEST_STEM:
            types.append((STEM, False))
        else:
            types.append((kinds[not is_clitic], bool(lexical) and at not in lexical))
    return types


def prefixes(morphemes: Sequence[Morpheme]) -> list[bool]:
    """Whether each morpheme stands before its stem, as far as the word itself shows."""
    sides = [side(morph_type) for morph_type, _ in morph_types(morphemes)]
    return [own == "before" or (not own and STEM in sides[at:]) for at, own in enumerate(sides)]


def usages(morphemes: Sequence[Morpheme]) -> list[Usage]:
    """That of each morpheme of a word. Guesses, and further glosses that are stale, are left out."""
    found = []
    for morpheme, (morph_type, is_sure) in zip(morphemes, morph_types(morphemes), strict=True):
        extra = {name: nfc(value.strip()) for name, value in morpheme.extra if name[:1] != "_"}
        headword, number = typed_form(extra.get(HEADWORD, ""))[0], extra.get(HOMOGRAPH, "")
        others = tuple(
            (name.removeprefix(GLOSS_IN), value)
            for name, value in extra.items()
            if name.startswith(GLOSS_IN) and value and not name.endswith("-guess")
            if GIVEN_FOR + name not in dict(morpheme.extra)
        )
        homograph = int(number) if headword and number.isdecimal() and len(number) < 6 else 0
        gloss, pos = nfc(morpheme.known("gloss")), nfc(morpheme.known("pos"))
        found.append(Usage(nfc(morpheme.form), morph_type, gloss, pos, headword, homograph, others, is_sure))
    return found


def is_labelled(usage: Usage) -> bool:
    """Whether it says enough to have an entry."""
    return bool(usage.headword or (usage.form and (usage.gloss or usage.pos)))


def usages_in(sentence: Sentence) -> Iterator[tuple[int, int, Usage]]:
    """Those that have an entry, each with the numbers of its word and of its morpheme."""
    for number, word in enumerate(sentence.words):
        for at, usage in enumerate(usages(word.morphemes)):
            if is_labelled(usage):
                yield number, at, usage

"""What a glossed morpheme says of its entry, and on which side of the stem it stands."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from treegloss.glosses.dictionary import unmarked
from treegloss.glosses.scheme import leipzig
from treegloss.glosses.sentence import CLITIC, INFIX, Attributes, Morpheme, Sentence
from treegloss.glosses.spelling import nfc, straightened, uncapitalised
from treegloss.tiers.cells import GIVEN_FOR, Basis
from treegloss.tiers.staleness import basis_text, suits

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


@lru_cache(maxsize=2**14)
def typed_form(text: str) -> tuple[str, str]:
    """A form as people or FLEx write it, without its marks, and the morph type that they show, if any.

    >>> typed_form("-ler"), typed_form("<um>"), typed_form("t-...-se"), typed_form("*ev")
    (('ler', 'suffix'), ('um', 'infix'), ('t-...-se', 'circumfix'), ('ev', ''))
    """
    if re.search(r"-\s*(\.\.\.|…)\s*-", text):
        return text, "circumfix"
    return unmarked(re.sub(r"^[<~]|[>~]$", "-", text.removeprefix("*")) if len(text) > 1 else text)


def basis(morpheme: Morpheme) -> str:
    """What the values of its tiers are given for."""
    return basis_text(Basis("", (), morpheme.form, morpheme.gloss), "gloss")


def _tiers(morpheme: Morpheme) -> dict[str, str]:
    """Its values by tier, without those that were given for another form or gloss."""
    if not (held := dict(morpheme.extra)):
        return held
    return {
        name: nfc(value.strip())
        for name, value in held.items()
        if name[:1] != "_"
        if (noted := held.get(GIVEN_FOR + name)) is None or suits(noted, basis(morpheme))
    }


def morph_types(morphemes: Sequence[Morpheme]) -> list[tuple[str, bool]]:
    """Each morpheme's type by its side of the stem, and whether that is sure.

    A headword's marks decide. The stem is a morpheme with a headword that has none, or else ``leipzig.stem``.
    """
    named = [typed_form(_tiers(m).get(HEADWORD, "")) for m in morphemes]
    free = [at for at, m in enumerate(morphemes) if m.boundary != INFIX and not named[at][1]]
    lexical = [at for at in free if named[at][0] or leipzig.is_word(morphemes[at].gloss)]
    rivals = [at for at in free if named[at][0]] or free
    stem = rivals[leipzig.stem([morphemes[at] for at in rivals])] if rivals else 0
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
    """That of each morpheme of a word. Guesses, and values that are stale, are left out."""
    return list(_usages(tuple(morphemes)))


@lru_cache(maxsize=2**14)
def _usages(morphemes: tuple[Morpheme, ...]) -> list[Usage]:
    found = []
    for morpheme, (morph_type, is_sure) in zip(morphemes, morph_types(morphemes), strict=True):
        extra = _tiers(morpheme)
        headword, number = typed_form(extra.get(HEADWORD, ""))[0], extra.get(HOMOGRAPH, "")
        others = tuple(
            (name.removeprefix(GLOSS_IN), value)
            for name, value in extra.items()
            if name.startswith(GLOSS_IN) and value and not name.endswith("-guess")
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

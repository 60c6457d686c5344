"""Respelling a lexicon's entries, so that each morpheme keeps its own."""

from collections.abc import Iterable, Mapping
from itertools import count

from more_itertools import map_reduce

from treegloss.errors import UserError
from treegloss.glosses.dictionary import MARKS, LexicalEntry
from treegloss.glosses.lexicon.linking import Linker, homographs, keys
from treegloss.glosses.lexicon.usage import form_key, typed_form, usages
from treegloss.glosses.sentence import Word
from treegloss.glosses.spelling import nfc
from treegloss.respelling.speller import Speller


def respelled(speller: Speller, entry: LexicalEntry) -> LexicalEntry:
    """The entry with its headword and allomorphs in the new spelling, as a morpheme's headword gets it."""
    before, after = MARKS.get(entry.morph_type, ("", ""))

    def form(text: str) -> str:
        return speller.marked(before + text + after).removeprefix(before).removesuffix(after)

    headword, *allomorphs = forms = [*map(form, (entry.headword, *entry.allomorphs))]
    if forms == [entry.headword, *entry.allomorphs]:
        return entry
    distinct = {nfc(one): one for one in allomorphs if nfc(one) != nfc(headword)}
    return entry._replace(headword=headword, allomorphs=tuple(distinct.values()))


def check_marks(speller: Speller, entries: Iterable[LexicalEntry]) -> None:
    """Refuse to give a headword an affix mark: a morpheme that named it would name another entry."""
    for entry in entries:
        new = respelled(speller, entry).headword
        if typed_form(new)[0] != new and typed_form(entry.headword)[0] == entry.headword:
            raise UserError(
                f"The headword “{entry.headword}” would become “{new}”, which a lexicon reads as "
                f"“{typed_form(new)[0]}” with an affix mark. Write a letter that looks alike, such as "
                "˗ (U+02D7) or ꞊ (U+A78A). To cut morphemes anew, reanalyse them."
            )


def numbers(speller: Speller, entries: Mapping[int, LexicalEntry]) -> dict[int, int]:
    """The homograph numbers of the entries that come to share a headword. One that had it keeps its own.

    >>> from treegloss.respelling.rules import Rule
    >>> numbers(Speller([Rule("x", "s")]), dict(enumerate(map(LexicalEntry, ["xa", "sa", "xi"]))))
    {1: 1, 0: 2}
    """
    found: dict[int, int] = {}
    for key, ids in map_reduce(entries, lambda id: homographs(respelled(speller, entries[id]))).items():
        former = map_reduce(ids, lambda id: homographs(entries[id]))
        if len(former) > 1:
            own = {id: entries[id].homograph or 1 for id in former.get(key) or next(iter(former.values()))}
            free = (number for number in count(1) if number not in own.values())
            found |= own | dict(zip([id for id in ids if id not in own], free, strict=False))
    return found


def new_allomorphs(
    old: Linker[int], new: Mapping[int, LexicalEntry], words: Iterable[tuple[Word, Word]]
) -> dict[int, list[str]]:
    """The forms that words, before and after, give to their morphemes, and that these ``new`` entries lack.

    A rule for the end of a word, say, changes a stem only where it has no suffix.
    """
    found: dict[int, dict[str, str]] = {}
    for before, after in words:
        for usage, morpheme in zip(usages(before.morphemes), after.morphemes, strict=True):
            link, key = None if usage.headword else old.link(usage), form_key(morpheme.form)
            if link and link[0] in new and key not in keys(new[link[0]]):
                found.setdefault(link[0], {}).setdefault(key, morpheme.form)
    return {id: list(forms.values()) for id, forms in found.items()}

"""How a field that a file brings is declared: under a readable title, and shown if people read it."""

import re
from collections.abc import Iterable

from treegloss.tiers.cells import Cell
from treegloss.tiers.declaration import Holder, Tier

TRANSLATION, WORD_GLOSS = "translation", "word gloss"

_KNOWN = [
    Tier("text", "title", "Title", is_metadata=True),
    Tier("sentence", TRANSLATION, "Translation", is_shown=True),
    Tier("sentence", "note", "Note", is_shown=True, is_repeated=True),
    Tier("sentence", "text", "Original text", is_metadata=True),
    Tier("sentence", "sent_num", "Sentence number", is_metadata=True),
    Tier("sentence", "media", "Recording", is_metadata=True),
    Tier("sentence", "media_offset", "Offset of the recording", is_metadata=True),
    Tier("word", "morphemes", "Morphemes", is_shown=True, follows="form"),
    Tier("word", "gloss", "Gloss", is_shown=True, follows="form"),
    Tier("word", WORD_GLOSS, "Word gloss", is_shown=True, follows="gloss"),
    Tier("word", "subt", "Subtokens", is_shown=True, is_repeated=True, follows="form"),
    Tier("word", "subp", "Punctuation inside", is_repeated=True, follows="form"),
    Tier("word", "correct", "Corrected form", is_shown=True, follows="form"),
    Tier("word", "note", "Note", is_shown=True),
    Tier("word", "xpos", "Language-specific tag"),
    Tier("word", "head", "Dependency head"),
    Tier("word", "deprel", "Dependency relation"),
    Tier("word", "deps", "Enhanced dependencies"),
    Tier("word", "misc", "Miscellaneous"),
    Tier("morpheme", "cf", "Headword", follows="gloss"),
    Tier("morpheme", "hn", "Homograph number", follows="gloss"),
    Tier("morpheme", "variantTypes", "Variant type"),
    Tier("node", "note", "Note", is_shown=True),
]
KNOWN = {tier.key: tier for tier in _KNOWN}

_LANGUAGE = r"([a-z]{2,3}(?:-\w+)*)"
_IN_A_LANGUAGE = {
    TRANSLATION: re.compile(rf"{TRANSLATION}-(.+)|text_{_LANGUAGE}"),
    "title": re.compile(rf"title-{_LANGUAGE}"),
}


def translation_name(language: str) -> str:
    return f"{TRANSLATION}-{language}" if language else TRANSLATION


def declared(holder: Holder, name: str, is_metadata: bool = False) -> Tier:
    """The first declaration of a field, which a manager can alter.

    >>> [declared(*key).title for key in [("word", "subt"), ("sentence", "text_en"), ("node", "mwu_root")]]
    ['Subtokens', 'Translation (en)', 'Mwu root']
    """
    if known := KNOWN.get((holder, name)):
        return known._replace(is_metadata=is_metadata)
    for plain, pattern in _IN_A_LANGUAGE.items():
        if holder == "sentence" and (match := pattern.fullmatch(name)):
            known, language = KNOWN[holder, plain], match[match.lastindex or 0]
            title = f"{known.title} ({language})"
            return known._replace(name=name, title=title, language=language, is_metadata=is_metadata)
    words = re.sub(r"_+", " ", name).strip()
    return Tier(holder, name, words[:1].upper() + words[1:], is_metadata=is_metadata)


def found_in(cells: Iterable[Cell]) -> list[Tier]:
    """The first declarations of the tiers that one analysis has."""
    found: dict[tuple[Holder, str], Tier] = {}
    seen = set()
    for cell in cells:
        key = cell.holder, cell.name
        found[key] = found.get(key) or declared(*key, cell.is_metadata)
        if (key, cell.ref) in seen:
            found[key] = found[key]._replace(is_repeated=True)
        seen.add((key, cell.ref))
    return list(found.values())

"""How a field that a file brings is declared: under a readable title, and shown if people read it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from treegloss.tiers.cells import Cell
from treegloss.tiers.declaration import LANGUAGE, MAX_NAME, MAX_TIERS, MAX_TITLE, Holder, Tier

TRANSLATION, LITERAL, WORD_GLOSS = "translation", "lit", "word gloss"

_KNOWN = [
    Tier("text", "title", "Title", is_metadata=True),
    Tier("text", "title-abbreviation", "Short title", is_metadata=True),
    Tier("sentence", TRANSLATION, "Translation", is_shown=True),
    Tier("sentence", "note", "Note", is_shown=True, is_repeated=True),
    Tier("sentence", LITERAL, "Literal translation", is_shown=True),
    Tier("sentence", "text", "Original text", is_metadata=True),
    Tier("sentence", "sent_num", "Sentence number", is_metadata=True),
    Tier("sentence", "media", "Recording", is_metadata=True),
    Tier("sentence", "media_offset", "Offset of the recording", is_metadata=True),
    Tier("sentence", "start", "Start time", is_metadata=True),
    Tier("sentence", "end", "End time", is_metadata=True),
    Tier("sentence", "tree_by", "Tree by", is_metadata=True),
    Tier("sentence", "newdoc id", "Document that begins here", is_metadata=True),
    Tier("sentence", "newpar id", "Paragraph that begins here", is_metadata=True),
    Tier("sentence", "lines above", "Lines above it in the file", is_metadata=True),
    Tier("word", "morphemes", "Morphemes", is_shown=True, follows="form"),
    Tier("word", "gloss", "Gloss", is_shown=True, follows="form"),
    Tier("word", WORD_GLOSS, "Word gloss", is_shown=True, follows="gloss"),
    Tier("word", "word", "Whole word"),
    Tier("word", "subt", "Subtokens", is_shown=True, is_repeated=True, follows="form"),
    Tier("word", "subp", "Punctuation inside", is_repeated=True, follows="form"),
    Tier("word", "correct", "Corrected form", is_shown=True, follows="form"),
    Tier("word", "note", "Note", is_shown=True),
    Tier("word", "upos", "Universal tag"),
    Tier("word", "feats", "Features"),
    Tier("word", "xpos", "Language-specific tag"),
    Tier("word", "head", "Dependency head"),
    Tier("word", "deprel", "Dependency relation"),
    Tier("word", "deps", "Enhanced dependencies"),
    Tier("word", "misc", "Miscellaneous"),
    Tier("word", "before", "Lines before it in the file"),
    Tier("morpheme", "cf", "Headword", follows="gloss"),
    Tier("morpheme", "hn", "Homograph number", follows="gloss"),
    Tier("morpheme", "variantTypes", "Variant type"),
    Tier("node", "note", "Note", is_shown=True),
]
KNOWN = {tier.key: tier for tier in _KNOWN}
METADATA = frozenset(("speaker", *(tier.name for tier in _KNOWN if tier.is_metadata)))
"""The names that the formats of glossed text look for among a sentence's metadata."""

_WITH_LANGUAGE = {
    tier.key: tier
    for tier in (
        *_KNOWN,
        Tier("sentence", "source", "Source"),
        Tier("sentence", "comment", "Comment"),
        Tier("sentence", "txt", "Transcription"),
        Tier("word", "txt", "Form", follows="form"),
        Tier("word", "gls", "Word gloss", is_shown=True, follows="gloss"),
        Tier("word", "pos", "Part of speech", follows="gloss"),
        Tier("morpheme", "txt", "Form", follows="form"),
        Tier("morpheme", "gls", "Gloss", is_shown=True, follows="gloss"),
        Tier("morpheme", "msa", "Grammatical information", follows="gloss"),
    )
}
"""Those whose name can have a language after a hyphen, as in FLEx's ``gls-ru``."""
_CODE = r"[a-z]{2,3}(?:-[A-Za-z0-9]{1,8}){0,6}"
_NAME_AND_CODE = re.compile(rf"(.+?)-({_CODE})")
_INITIALS = re.compile(r"\b(?:id|url|uri|ipa|pos|graid|odin)\b")
_TRANSLATION = re.compile(rf"{TRANSLATION}-(.+)|text_({_CODE})")


def translation_name(language: str) -> str:
    return f"{TRANSLATION}-{language}" if language else TRANSLATION


def gloss_name(language: str) -> str:
    """The name of the tier of glosses in a further language."""
    return f"gls-{language}"


def is_translation(name: str) -> bool:
    return name == TRANSLATION or bool(_TRANSLATION.fullmatch(name))


@lru_cache(maxsize=4 * MAX_TIERS)
def declared(holder: Holder, name: str, is_metadata: bool = False) -> Tier:
    """The first declaration of a field, which a manager can alter.

    >>> [declared(*key).title for key in [("word", "subt"), ("sentence", "text_en"), ("node", "mwu_root")]]
    ['Subtokens', 'Translation (en)', 'Mwu root']
    >>> declared("morpheme", "gls-ru")[2:4]
    ('Gloss (ru)', 'ru')
    """
    return (KNOWN.get((holder, name)) or _in_a_language(holder, name) or _plain(holder, name))._replace(
        is_metadata=is_metadata
    )


def _in_a_language(holder: Holder, name: str) -> Tier | None:
    if holder == "sentence" and (match := _TRANSLATION.fullmatch(name)):
        known, ending = KNOWN[holder, TRANSLATION], match[1] or match[2]
    elif (match := _NAME_AND_CODE.fullmatch(name)) and (holder, match[1]) in _WITH_LANGUAGE:
        known, ending = _WITH_LANGUAGE[holder, match[1]], match[2]
    else:
        return None
    title = _fitted(f"{known.title} ({ending.replace('_', ' ')})")
    return known._replace(name=name, title=title, language=ending if LANGUAGE.fullmatch(ending) else "")


def _plain(holder: Holder, name: str) -> Tier:
    """A title made of the name.

    >>> [_plain("word", name).title for name in ("meta::sourceURL", "uttid:int", "doc-id", "vwtype")]
    ['Source URL', 'Uttid', 'Doc ID', 'Vwtype']
    """
    words = re.sub(r"^meta::|:(int|float|date|bool)$", "", name[:MAX_TITLE])
    words = _fitted(re.sub(r"[-_]|(?<=[a-z])(?=[A-Z])", " ", words))
    words = _INITIALS.sub(lambda found: found[0].upper(), words)
    return Tier(holder, name, _fitted(words[:1].upper() + words[1:]) or "Untitled")


def _fitted(title: str) -> str:
    r"""A title that ``Tier.checked`` takes, as it must when a project's archive is opened.

    >>> [declared("sentence", name).checked().title[:18] for name in ("translation-a\x01b", "ß" * 90)]
    ['Translation (a b)', 'SSßßßßßßßßßßßßßßßß']
    """
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", title).split())[:MAX_TITLE].rstrip()


def name_for(holder: Holder, title: str, language: str = "") -> str:
    """The name of a tier that a person declares. Where files have a name for such a tier, it is that.

    >>> name_for("word", "Subtokens"), name_for("morpheme", "Gloss", "ru"), name_for("node", "Semantic role")
    ('subt', 'gls-ru', 'semantic_role')
    """
    plain = title.removesuffix(f"({language})").strip().casefold()
    usual = [*(_WITH_LANGUAGE if language else KNOWN).values()]
    names = [tier.name for tier in usual if (tier.holder, tier.title.casefold()) == (holder, plain)]
    name = names[-1] if names else "_".join(re.findall(r"[^\W_]+", plain))[:40]
    name = name if name[:1].isalpha() else f"tier_{name}".rstrip("_")
    return f"{name}-{language}" if language else name


def is_usable(name: str) -> bool:
    """Whether formats know this name, or can write it as it is."""
    return bool(re.fullmatch(r"[^\W\d_][\w-]{0,59}", name)) or any(name == t.name for t in _KNOWN)


def found_in(cells: Iterable[Cell]) -> list[Tier]:
    """The first declarations of the tiers on which one analysis has a value.

    The words' morphemes come first, and so above their glosses, wherever the file has them.

    >>> cells = [Cell("word", name, "t0", "a-b", False) for name in ("gloss", "morphemes")]
    >>> [tier.title for tier in found_in(cells)]
    ['Morphemes', 'Gloss']
    """
    found: dict[tuple[Holder, str], Tier] = {}
    seen = set()
    for holder, name, ref, value, is_metadata in cells:
        is_number = name == "id" and ref[:1] == "t" and value == str(int(ref[1:]) + 1)  # As in CoNLL-U.
        if value and 0 < len(name) <= MAX_NAME and not is_number:
            key = holder, name
            if key not in found:
                found[key] = declared(holder, name, is_metadata)
            elif (key, ref) in seen:
                found[key] = found[key]._replace(is_repeated=True)
            seen.add((key, ref))
    return sorted(found.values(), key=lambda tier: tier.key != ("word", "morphemes"))


def joined(tiers: Iterable[Tier], found: Iterable[Tier]) -> list[Tier]:
    """The tiers, and after them as many of the new ones as there is room for, each with a title of its own.

    >>> [tier.title for tier in joined((), [declared("sentence", n) for n in ("translation-en", "text_en")])]
    ['Translation (en)', 'Translation (en), text_en']
    """
    by_key = {tier.key: tier for tier in tiers}
    for tier in found:
        if known := by_key.get(tier.key):
            by_key[tier.key] = known._replace(is_repeated=known.is_repeated or tier.is_repeated)
        elif len(by_key) < MAX_TIERS:
            taken = (one.title.casefold() for one in by_key.values() if one.holder == tier.holder)
            if tier.title.casefold() in taken:
                tier = tier._replace(title=_fitted(f"{tier.title[: MAX_TITLE // 2]}, {tier.name}"))
            by_key[tier.key] = tier
    return list(by_key.values())

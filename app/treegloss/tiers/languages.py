"""Languages as people name them, and the codes by which files name them."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from treegloss.errors import UserError
from treegloss.tiers.declaration import LANGUAGE, has_controls

MAX_LANGUAGES, MAX_NAME = 6, 40
_SEPARATOR = re.compile("[,;]")
_NAME_AND_CODE = re.compile(rf"(?:(.*?) ?\()?({LANGUAGE.pattern})(?(1)\))")


class Languages(NamedTuple):
    """The codes of a project's languages, as far as they are known."""

    vernacular: str = ""
    """The language of the texts."""
    glosses: tuple[str, ...] = ()
    """The first is that of the Gloss line. The others have tiers, such as ``gls-ru``."""
    translations: tuple[str, ...] = ()
    """The first is that of a translation which names no language."""

    @property
    def gloss(self) -> str:
        return next(iter(self.glosses), "")

    @property
    def translation(self) -> str:
        return next(iter(self.translations), "")

    def suits_gloss_line(self, code: str) -> bool:
        """Whether glosses in this language belong there. They do unless both are known, and differ.

        >>> [Languages(glosses=("pt", "pt-AO")).suits_gloss_line(c) for c in ("pt-BR", "und", "pt-AO", "en")]
        [True, True, False, False]
        """
        if not (is_named(code) and is_named(self.gloss)):
            return True
        theirs, ours = (one.partition("-")[0].lower() for one in (code, self.gloss))
        return theirs == ours and code not in self.glosses[1:]


def is_named(code: str) -> bool:
    """Whether a file's code tells a language. Programs write ``und`` and ``qaa`` where they know none."""
    return bool(LANGUAGE.fullmatch(code)) and code not in ("und", "qaa")


def codes(text: str) -> tuple[str, ...]:
    """The codes in a list that ``tidied`` has written.

    >>> codes("English (en), qaa-x-abc")
    ('en', 'qaa-x-abc')
    """
    found = (_NAME_AND_CODE.fullmatch(part.strip()) for part in _SEPARATOR.split(text))
    return tuple(match[2] for match in found if match)


def listed(codes: Iterable[str]) -> str:
    """These languages with their names, where the registry of language codes has them.

    >>> listed(["sw", "pt-BR", "qaa"])
    'Swahili (sw), Portuguese (pt-BR), qaa'
    """
    return ", ".join(_entry("", code) for code in codes)


def tidied(text: str) -> str:
    """A list of languages that a person has typed, each with its code. Raises ``UserError`` if one has none.

    >>> tidied("english; ru, Ewe, Palula (phl), en")
    'English (en), Russian (ru), Ewe (ee), Palula (phl)'
    """
    found: dict[str, str] = {}
    for part in filter(None, (" ".join(part.split()) for part in _SEPARATOR.split(text))):
        name, code = _identified(part)
        found.setdefault(code.casefold(), _entry(name, code))
    if len(found) > MAX_LANGUAGES:
        raise UserError(f"Name at most {MAX_LANGUAGES} languages in one field.")
    return ", ".join(found.values())


def _identified(typed: str) -> tuple[str, str]:
    """The name that was typed with a code, if any, and the code."""
    match = _NAME_AND_CODE.fullmatch(typed)
    if match and (match[1] is not None or typed.partition("-")[0].islower()):
        if len(match[1] or "") > MAX_NAME or has_controls(typed):
            raise UserError(f"A language's name can have up to {MAX_NAME} printable characters.")
        return match[1] or "", match[2]
    named = [code for code, names in _registry().items() if typed.casefold() in map(str.casefold, names)]
    if short := [code for code in named if len(code) == 2]:
        named = short
    if len(named) == 1:
        return typed[0].upper() + typed[1:], named[0]
    if not named and typed.lower() in _registry() and typed.isupper():
        return "", typed.lower()
    name = typed[:MAX_NAME]
    if named:
        raise UserError(
            f"Several languages are called “{name}”. Write {' or '.join(listed([c]) for c in named)}."
        )
    raise UserError(
        f"No code is known for “{name}”. Add its ISO 639-3 code in brackets, "
        f"or write “{name} (qaa)” if it has none. Put commas between several languages."
    )


def _entry(name: str, code: str) -> str:
    name = name or next(iter(_registry().get(code.partition("-")[0].lower(), ())), "")
    return f"{name} ({code})" if name and len(name) <= MAX_NAME and not _SEPARATOR.search(name) else code


@cache
def _registry() -> dict[str, list[str]]:
    """The names of each language in IANA's registry, without their remarks in brackets."""
    from language_tags import data

    return {
        record["Subtag"]: [name.partition(" (")[0] for name in record["Description"]]
        for record in data.get("registry")
        if record["Type"] == "language" and "Deprecated" not in record
    }

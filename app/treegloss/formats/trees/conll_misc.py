"""The tiers of a word in the column MISC of CoNLL-U.

Morphemes and glosses go under UD's own keys, ``MSeg``, ``MGloss`` and ``Gloss``, and any other tier under
``Tier[NAME]``. The rest of the column is the tier ``misc``.
"""

import re
from collections.abc import Callable

from treegloss.formats.base import unspaced
from treegloss.tiers.cells import Attributes, values_in, with_values
from treegloss.tiers.naming import WORD_GLOSS

_ESCAPES = {"|": r"\p", " ": r"\s", "\\": "\\\\"}
"""The escapes that UD gives for values in MISC. A backslash is doubled only where it could be misread."""
_TIER = re.compile(r"Tier\[([^_].*)\]")


def unescaped(value: str) -> str:
    return re.sub(r"\\[ps\\]", lambda match: {r"\p": "|", r"\s": " "}.get(match[0], "\\"), value)


def escaped(value: str) -> str:
    return unspaced(re.sub(r"[| ]|\\(?=[ps\\| ])", lambda match: _ESCAPES[match[0]], value))


def _keys(is_segmented: bool) -> dict[str, str]:
    return (
        {"morphemes": "MSeg", "gloss": "MGloss", WORD_GLOSS: "Gloss"} if is_segmented else {"gloss": "Gloss"}
    )


def column(pairs: Attributes, has_column: Callable[[str], object]) -> str:
    """A word's MISC. A tier stands where the column has its bare key, or else in alphabetical order.

    >>> column((("misc", "SpaceAfter=No"), ("gloss", "to go"), ("es", "ir")), lambda name: name == "misc")
    'Gloss=to\\\\sgo|SpaceAfter=No|Tier[es]=ir'
    """
    items = [item for text in values_in(pairs, "misc") for item in text.split("|") if item]
    keys = _keys(any(values_in(pairs, "morphemes")))
    for name in dict.fromkeys(name for name, value in pairs if value and name[:1] != "_"):
        if not has_column(name):
            key = keys.get(name) or f"Tier[{escaped(name).replace('=', '_')}]"
            old = [at for at, item in enumerate(items) if item.partition("=")[0] == key]
            later = (at for at, item in enumerate(items) if item.partition("=")[0].lower() > key.lower())
            at = old[0] if old else next(later, len(items))
            items[at : at + bool(old)] = (
                f"{key}={escaped(value)}" for value in values_in(pairs, name) if value
            )
    return "|".join(item for item in items if item not in _keys(True).values() and not _TIER.fullmatch(item))


def spread(pairs: Attributes, has_column: Callable[[str], object], glosses: bool = True) -> Attributes:
    """A word's pairs with the tiers taken out of ``misc``, if ``column`` puts them back as they were."""
    misc = "|".join(values_in(pairs, "misc"))
    if not re.search(r"Tier\[|Gloss=|MSeg=", misc):
        return pairs
    items = [item.partition("=") for item in misc.split("|")]
    names = {key: name for name, key in _keys(any(key == "MSeg" for key, _, _ in items)).items() if glosses}
    names |= {key: unescaped(match[1]) for key, _, _ in items if (match := _TIER.fullmatch(key))}
    tiers = tuple((names[key], unescaped(value)) for key, _, value in items if key in names)
    rest = ["".join(item) for item in items if item[0] not in names]
    placed = [item[0] if item[0] in names else "".join(item) for item in items]
    options = (with_values(pairs, "misc", ["|".join(kept)] * bool(kept)) + tiers for kept in (rest, placed))
    return next((option for option in options if column(option, has_column) == misc), pairs)

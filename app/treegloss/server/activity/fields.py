"""The fields in which people are named, and the patterns and rewrite rules that ask for them."""

import re
from collections.abc import Callable
from typing import Any

MAKER = (
    r"annotat[oe][rd]|adjudicat[oe]r|author|editor|creator|contributor|transcriber|translator|glosser|coder"
    r"|reviewer|checker|researcher|user_?name|(?<![^\W_])(?:by|user)(?![^\W_])"
)
NAMING = re.compile(rf"{MAKER}|discussion|comment|lines above", re.IGNORECASE)
"""The names of the fields that say who made a file or an analysis, or hold what its makers said."""
_VALUE = re.compile(r"""["“”](?:[^"“”\\]|\\.)*["“”]|/(?:[^/\\]|\\.)*/(?:[^\s/{}|]*/|i)?|[^\s(){}\[\]|"“”]+""")
_ATTRIBUTE = re.compile(
    rf"""(\bmeta|\btier\.(?:["“”][^"“”]*["“”]|[^\s{{}}!=]+))(\s*!?=\s*)((?:(?:{_VALUE.pattern})\|?)+)"""
)
_COMMENT = re.compile(r"(?<!\S)%(?!\{).*")


def in_pattern(text: str, unname: Callable[[str], str]) -> str:
    """A pattern without the names that it looks for in such fields. It can still be read."""

    def value(found: re.Match[str]) -> str:
        old = found[0]
        if old[0] == "/":  # A name may follow an escape such as \b, and its substitute must be literal.
            pieces = re.split(r"(\\[A-Za-z])", old)
            return "".join(one if (new := unname(one)) == one else _literal(one, new) for one in pieces)
        return new if (new := unname(old)) == old or old[0] in '"“”' else f'"{new}"'

    def attribute(found: re.Match[str]) -> str:
        name, sign, values = found.groups()
        return name + sign + (_VALUE.sub(value, values) if name == "meta" or NAMING.search(name) else values)

    return _ATTRIBUTE.sub(attribute, text)


def in_rules(text: str, unname: Callable[[str], str]) -> str:
    """Rewrite rules without the names in such fields and in their comments."""
    return _COMMENT.sub(lambda comment: unname(comment[0]), in_pattern(text, unname))


def in_query(query: dict[str, Any], unname: Callable[[str], str]) -> dict[str, Any]:
    """A search without the names that it looks for in such fields, or that it counts by."""
    field, new = query.get("field", ""), dict(query)
    if field == "pattern":
        new["q"] = in_pattern(query["q"], unname)
    elif field == "metadata" or NAMING.search(field):
        new["q"] = unname(query["q"])
    if query.get("value") and NAMING.search(query.get("by", "")):
        new["value"] = unname(query["value"])
    return new


def is_tier(data: Any) -> bool:
    """Whether this is the declaration of a tier."""
    return isinstance(data, dict) and data.keys() >= {"level", "name", "values"}


def in_tier(tier: dict[str, Any], unname: Callable[[str], str]) -> dict[str, Any]:
    """A tier's declaration without the names in its list of values, if it is such a field."""
    if not NAMING.search(tier["name"]):
        return tier
    return tier | {"values": list(dict.fromkeys(map(unname, tier["values"])))}


def _literal(old: str, new: str) -> str:
    """An expression in which the square brackets that are new stand for themselves."""
    return re.sub(r"\[(\w+)\]", lambda found: found[0] if found[0] in old else rf"\[{found[1]}\]", new)

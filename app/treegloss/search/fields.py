"""Searching in one field, such as the words or the glosses, without writing a pattern."""

import re

from treegloss.search.conditions import ANYTHING, Each, Either, Is, Named, Pattern, Related, Test
from treegloss.search.errors import BadPattern
from treegloss.search.expressions import EMPTY_ELEMENT, MAX_NODES, SLASHED, checked, compiled, wild
from treegloss.search.values import INDEXED, LABEL, NAME, Field

_IN_A_LINE = r"[-=~<>.:;\\ ]"
"""What parts the pieces of a line of morphemes or glosses."""


def parse(text: str, field: Field, match_case: bool = False) -> tuple[Pattern, int]:
    """The pattern for what was typed, and how many leaves in a row a hit has. Several are named.

    ``*`` stands for any letters, and an expression may stand between slashes.
    """
    text = checked(text).strip()
    values = text.split() if field.kind == "row" else [text]
    test, width = _in_a_row([[value] for value in values], field, match_case)
    words = [
        re.split(f"[{re.escape(field.marks)}]", word) if field.marks and "/" not in word else [word]
        for word in text.split()
    ]
    if field.finds_empty and len(words) == 1 and EMPTY_ELEMENT.match(text):
        test = Either((Is(NAME, text), Is(INDEXED, text)))
    elif any(len(word) > 1 for word in words) and all(map(any, words)):
        divided, width = _in_a_row(words, field, match_case)
        test = Either((test, divided))
    names = tuple(map(_name, range(width))) if width > 1 else ()
    return Pattern(test, names, attributes=frozenset({field.attribute, NAME, LABEL, INDEXED})), width


def _name(place: int) -> str:
    return f"word{place + 1}"


def _in_a_row(words: list[list[str]], field: Field, match_case: bool) -> tuple[Test, int]:
    """The test for values in a row, each with a sister on any side on which its word goes on."""
    values = [
        (value, ["$-"] * (n > 0) + ["$+"] * (n < len(word) - 1))
        for word in words
        for n, value in enumerate(word)
        if value
    ]
    if len(values) > MAX_NODES:
        raise BadPattern(f"A search can have at most {MAX_NODES} words.")
    test: Test | None = None
    for place, (value, sides) in reversed(list(enumerate(values))):
        more = [Related(side, ANYTHING) for side in sides] + ([Related(".", test)] if test else [])
        test = Each((_having(value, field, not match_case), Named(_name(place)), *more))
    return test or ANYTHING, len(values)


def _having(value: str, field: Field, ignore_case: bool) -> Test:
    if slashed := SLASHED.fullmatch(value):
        source = slashed[1]
    elif field.kind == "line":
        before, after = (not re.match(_IN_A_LINE, edge) for edge in (value[:1], value[-1:]))
        source = f"(?:^|{_IN_A_LINE})" * before + wild(value) + f"(?:$|{_IN_A_LINE})" * after
    else:
        around = {"text": "{}", "pieces": r"(?:^|[.:;>\\]){}(?:$|[.:;>\\])"}.get(field.kind, r"\A{}\Z")
        source = around.format(wild(value))
    is_plain = field.kind in ("whole", "row") and not slashed and "*" not in value
    test = Is(field.attribute, value if is_plain else compiled(source, ignore_case), ignore_case)
    if not (field.is_label and re.search("[-=]", re.sub(r"\[.*?\]", "", value))):
        return test
    written = Either((test._replace(attribute=LABEL), test._replace(attribute=INDEXED)))
    return Either((test, Each((written, Is(field.attribute, compiled(""))))))

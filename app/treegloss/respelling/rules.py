r"""Replacement rules as people write them, one a line: ``ng > ŋ``.

``#`` is the edge of a word, and ``\#`` that sign itself. An accent by itself may stand on a dotted circle.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

from treegloss.errors import UserError
from treegloss.tiers.declaration import has_controls

MAX_RULES, MAX_LENGTH = 500, 100
NOTHING, CARRIER = "∅", "◌"

_SIDE = r"(#?)((?:\\[#>→\\]|[^\s#>→])*+)(#?)"
_RULE = re.compile(rf"{_SIDE}(?:\s+[-=]>|\s*[>→])\s*{_SIDE}")


class Rule(NamedTuple):
    old: str
    new: str
    at_start: bool = False
    at_end: bool = False

    @property
    def is_of_word(self) -> bool:
        return self.at_start and self.at_end

    def __str__(self) -> str:
        old, new = (re.sub(r"[#>→\\]", r"\\\g<0>", side) for side in (self.old, self.new))
        return f"{'#' * self.at_start}{old}{'#' * self.at_end} → {new or NOTHING}"


def parse(text: str) -> list[Rule]:
    """
    >>> [*map(str, parse("ng > ŋ\\n\\nh# >"))]
    ['ng → ŋ', 'h# → ∅']
    """
    rules = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line:
            continue
        if not (match := _RULE.fullmatch(line)):
            raise UserError(
                f"Line {number}, “{line[:40]}”, is no rule. Write the old letters, > and the new ones, as in "
                "ng > ŋ. For a context, write it on both sides, as in np > mp."
            )
        old, new = (re.sub(r"\\([#>→\\])", r"\1", side).replace(CARRIER, "") for side in match.group(2, 5))
        if not old:
            raise UserError(f"Line {number}, “{line[:40]}”, does not say which letters are to be replaced.")
        rules.append(Rule(old, new * (new != NOTHING), bool(match[1]), bool(match[3])))
    return rules


def checked(rules: Iterable[Rule]) -> list[Rule]:
    """The rules, each once. Raises ``UserError`` if they contradict each other or would change nothing."""
    found: dict[Rule, Rule] = {}
    for rule in rules:
        if max(len(rule.old), len(rule.new)) > MAX_LENGTH:
            raise UserError(f"Each side of a rule can have at most {MAX_LENGTH} characters.")
        if any(map(str.isspace, rule.old + rule.new)) or has_controls(rule.old + rule.new):
            raise UserError(
                "A spelling cannot contain spaces or control characters. "
                "To split or join words, edit the sentence."
            )
        first = found.setdefault(rule._replace(old=normalize("NFC", rule.old), new=""), rule)
        if normalize("NFC", first.new) != normalize("NFC", rule.new):
            raise UserError(f"The rules “{first}” and “{rule}” contradict each other. Remove one.")
    if len(found) > MAX_RULES:
        raise UserError(f"A respelling can have at most {MAX_RULES} rules.")
    if all(key.old == normalize("NFC", rule.new) for key, rule in found.items()):
        raise UserError("Give an old spelling, and a new one that differs from it.")
    return list(found.values())

"""disco-dop's head-rule files: lines of ``PARENT direction CHILD…``, and comments after ``%``."""

import re

from treegloss.formats.base import excerpt
from treegloss.formats.io.source import Source
from treegloss.trees.heads import HeadRule, HeadRules

_BY_PRIORITY = ("LEFT", "RIGHT", "LEFT-TO-RIGHT", "RIGHT-TO-LEFT")
_BY_POSITION = ("LEFTDIS", "RIGHTDIS")


def read_head_rules(data: bytes | str, name: str) -> HeadRules:
    """The rules. As in disco-dop, if no label matches, the first child in the last direction is the head."""
    source = Source(data, name)
    rules: HeadRules = {}
    from_right: dict[str, bool] = {}
    for match in re.finditer(r"^[^\S\n]*+([^%\s].*)", source.text, re.MULTILINE):
        offset, line = match.start(), match[1]
        words: list[str] = line.upper().split()
        parent, direction, *labels = words if len(words) > 1 else [*words, ""]
        own = rules.setdefault(parent, [])
        if direction == "LIKE":
            if len(labels) != 1 or labels[0] not in from_right:
                raise source.error(offset, "After “like”, name one category that has rules further up.")
            own += rules[labels[0]]
            from_right[parent] = from_right[labels[0]]
        elif direction in _BY_PRIORITY + _BY_POSITION:
            from_right[parent] = direction.startswith("RIGHT")
            groups = [labels] if direction in _BY_POSITION else [[label] for label in labels]
            own += (HeadRule(frozenset(group), from_right[parent]) for group in groups if group)
        else:
            directions = ", ".join(_BY_PRIORITY + _BY_POSITION).lower()
            cause = f"{excerpt(line)} is not a head rule. Write a category, a direction and child labels."
            raise source.error(offset, f"{cause} The directions are {directions} and like.")
    if not rules:
        raise source.error(-1, "The file has no head rules.")
    return {parent: [*own, HeadRule(frozenset(), from_right[parent])] for parent, own in rules.items()}

"""What a pattern asks of single parts, which tells what a new label does to its other matches."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from treegloss.search import conditions as c
from treegloss.search.values import INDEXED, LABEL
from treegloss.trees import searching
from treegloss.trees.parts import Part
from treegloss.trees.rewriting.labelling import EXPRESSION_SECONDS
from treegloss.trees.tree import ROOT, Node, Token, Tree

Values = Mapping[str, str]
Effect = Literal["none", "ends", "unknown"]


def _passes(test: c.Test, values: Values) -> bool:
    """Whether a part may pass a test. What concerns other parts counts as passed."""
    if isinstance(test, c.Is):
        value = unicodedata.normalize("NFC", values.get(test.attribute, ""))
        if isinstance(test.value, str):
            return value == test.value
        return bool(value and test.value.search(value, timeout=EXPRESSION_SECONDS))
    if isinstance(test, c.Not):
        return not _passes(test.test, values)
    if isinstance(test, c.Either | c.Captured):
        return any(
            _passes(one, values) for one in (test.tests if isinstance(test, c.Either) else test.options)
        )
    return not isinstance(test, c.Each) or all(_passes(one, values) for one in test.tests)


def _placeless(part: Part) -> Part:
    if isinstance(part, Token):
        return part._replace(parent=ROOT)
    return (
        part._replace(id=1, parent=ROOT)
        if isinstance(part, Node)
        else part._replace(id=1, parent=ROOT, position=0)
    )


def _values(part: Part) -> list[Values]:
    """The attributes that the search sees in a placeless part, and then in its word if it has one."""
    if isinstance(part, Node):
        found = searching.parts(Tree((Token("x", parent=part.id),), (part,)))[1:2]
    else:
        found = searching.parts(
            Tree((part,)) if isinstance(part, Token) else Tree((Token("x"),), (), (part,))
        )[1:3]
    return [{**one.values, **{c.TIER + name: text for name, text in one.tiers}} for one in found]


class Descriptions:
    """The tests of a pattern, sorted into those of each named node and all the others."""

    def __init__(self, pattern: c.Pattern) -> None:
        self._own: dict[str, list[c.Test]] = {name: [] for name in pattern.names}
        self._others: list[c.Test] = []
        self._is_local = not (
            pattern.variables or pattern.needs_heads or c.DISCONTINUOUS in pattern.attributes
        )
        """Whether a part's label matters to the pattern only through the tests of that part."""
        self._is_needed: set[str] = set()
        self._sort(pattern.test, True)
        self._depth, self._effect = lru_cache(None)(self._find_depth), lru_cache(None)(self._find_effect)

    def _sort(self, test: c.Test, is_needed: bool) -> None:
        if isinstance(test, c.Each) and len(test.tests) == 2 and isinstance(named := test.tests[1], c.Named):
            self._own[named.name].append(test.tests[0])
            if is_needed and len(self._own[named.name]) == 1:
                self._is_needed.add(named.name)
                mark = len(self._others)
                self._sort(test.tests[0], False)
                del self._others[mark:]
                return
        if isinstance(test, c.Each | c.Either):
            for one in test.tests:
                self._sort(one, is_needed and isinstance(test, c.Each))
        elif isinstance(test, c.Not | c.Maybe):
            self._sort(test.test, False)
        elif isinstance(test, c.Related):
            self._is_local &= test.relation != "^"
            self._sort(test.other, is_needed)
            self._sort(test.through or c.ANYTHING, False)
        elif isinstance(test, c.Is):
            self._others.append(test)
        else:
            self._is_local &= isinstance(test, c.Named | c.Reference)

    def depth(self, name: str, part: Part, is_word: bool) -> int:
        """How many pieces of a label such as ``NP-SBJ-1`` the pattern needed to find a part."""
        return self._depth(name, _placeless(part), is_word)

    def _find_depth(self, name: str, part: Part, is_word: bool) -> int:
        values = _values(part)[is_word]
        shorter = [{**values, INDEXED: "", LABEL: ""}, {**values, INDEXED: ""}, values]
        found = (n for n, some in enumerate(shorter, 1) if any(_passes(one, some) for one in self._own[name]))
        return next(found, 1)

    def effect(self, name: str, old: Part, new: Part, is_word: bool) -> Effect:
        """What relabelling a named part does to the matches. It ``ends`` those that have it so named."""
        return self._effect(name, _placeless(old), _placeless(new), is_word) if self._is_local else "unknown"

    def _find_effect(self, name: str, old: Part, new: Part, is_word: bool) -> Effect:
        if len(dict(old.extra)) < len(old.extra):
            return "unknown"
        effect: Effect = "none"
        tests = [
            *((one, self._own[one][0]) for one in self._is_needed),
            *(("", test) for test in self._others),
        ]
        for level, (before, after) in enumerate(zip(_values(old), _values(new), strict=True)):
            for owner, test in tests:
                if _passes(test, before) != _passes(test, after):
                    if (owner, level) != (name, is_word):
                        return "unknown"
                    effect = "ends"
        return effect

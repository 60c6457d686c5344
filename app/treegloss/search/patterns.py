"""Reading a pattern. docs/search.md has the syntax."""

import re
import unicodedata
from collections.abc import Callable, Collection
from typing import NamedTuple, Union

import regex

from treegloss.errors import UserError
from treegloss.search.values import NAME, Field

MAX_LENGTH, MAX_NODES, MAX_DEPTH = 1000, 30, 30
MAX_REPEATS = 1000
DISCONTINUOUS = "discontinuous"

RELATIONS = {
    "<": "is the parent of",
    ">": "is a child of",
    "<<": "dominates",
    ">>": "is dominated by",
    "<,": "has as its first child",
    "<-": "has as its last child",
    "<:": "has as its only child",
    ">,": "is the first child of",
    ">-": "is the last child of",
    ">:": "is the only child of",
    ".": "comes just before",
    ",": "comes just after",
    "..": "comes before",
    ",,": "comes after",
    "$": "is a sister of",
    "$.": "has as its next sister",
    "$,": "has as its previous sister",
    "$..": "has as a later sister",
    "$,,": "has as an earlier sister",
}


class BadPattern(UserError):
    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.detail = {"offset": offset}


class Is(NamedTuple):
    """An attribute has this value, or one in which this expression is found."""

    attribute: str
    value: Union[str, "regex.Pattern[str]"]
    ignore_case: bool = False


class Not(NamedTuple):
    test: "Test"


class Each(NamedTuple):
    tests: tuple["Test", ...]


class Either(NamedTuple):
    tests: tuple["Test", ...]


class Related(NamedTuple):
    relation: str
    other: "Test"


Test = Is | Not | Each | Either | Related
ANYTHING = Each(())

_RELATION = re.compile("|".join(map(re.escape, sorted(RELATIONS, key=len, reverse=True))))
_BARE = re.compile(r"""[^\s()\[\]{}<>|&!$.,:="“”/][^\s()\[\]{}<>|&!$,:="“”]*""")
_QUOTED = re.compile(r'["“”]((?:[^"“”\\]|\\.)*)["“”]')
_SLASHED = re.compile(r"/((?:[^/\\]|\\.)*)/(i?)")
_OR_RELATION = re.compile(r"\|\s*!?\s*[<>$.,\[]")
_SPACE = re.compile(r"\s*")


def parse(text: str, attributes: Collection[str]) -> Test:
    """A pattern's test. Relations that follow each other are all about the first node, as in TGrep."""
    reader = _Reader(_checked(text), attributes)
    test = reader.pattern()
    if reader.rest():
        raise reader.fault("A relation such as < or $ was expected")
    return test


def simple(text: str, field: Field, match_case: bool = False) -> tuple[Test, int]:
    """The test for what is typed without a pattern, and how many leaves in a row a hit has.

    ``*`` stands for any letters, and an expression may stand between slashes.
    """
    text = _checked(text).strip()
    values = text.split() if field.kind == "row" else [text]
    literal = _in_a_row([[value] for value in values], field, match_case)
    words = [
        re.split(f"[{re.escape(field.marks)}]", word) if field.marks and "/" not in word else [word]
        for word in text.split()
    ]
    if all(len(word) == 1 for word in words) or not all(map(any, words)):
        return literal
    divided, width = _in_a_row(words, field, match_case)
    return Either((literal[0], divided)), width


def _in_a_row(words: list[list[str]], field: Field, match_case: bool) -> tuple[Test, int]:
    """The test for values in a row, each with a sister on any side on which its word goes on."""
    values = [
        (value, ["$,"] * (n > 0) + ["$."] * (n < len(word) - 1))
        for word in words
        for n, value in enumerate(word)
        if value
    ]
    if len(values) > MAX_NODES:
        raise BadPattern(f"A search can have at most {MAX_NODES} words.")
    test: Test | None = None
    for value, sides in reversed(values):
        if slashed := _SLASHED.fullmatch(value):
            source = slashed[1]
        else:
            around = {"text": "{}", "pieces": r"(?:^|[.:;>\\]){}(?:$|[.:;>\\])"}.get(field.kind, r"\A{}\Z")
            source = around.format(_wild(value))
        is_plain = field.kind in ("whole", "row") and not slashed and "*" not in value
        here = Is(field.attribute, value if is_plain else _compiled(source, not match_case), not match_case)
        more = [Related(side, ANYTHING) for side in sides] + ([Related(".", test)] if test else [])
        test = Each((here, *more)) if more else here
    return test or ANYTHING, len(values)


def _checked(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise BadPattern(f"A search can have at most {MAX_LENGTH:,} characters.")
    return unicodedata.normalize("NFC", text)


def _wild(text: str) -> str:
    return ".*".join(map(regex.escape, re.split(r"\*+", text)))


def _compiled(source: str, ignore_case: bool, offset: int = 0) -> "regex.Pattern[str]":
    repeats = 1
    for counts in re.findall(r"\{[^}]*", source):  # Compiling writes each repeat out, and has no time limit.
        repeats *= max(map(int, re.findall(r"\d+", re.sub(r"\s", "", counts)) or "1")) or 1
    if repeats > MAX_REPEATS:
        raise BadPattern(f"An expression can repeat something at most {MAX_REPEATS:,} times.", offset)
    try:
        re.compile(re.sub(r"\\[pP]\{\w+\}", "x", source))  # What it admits cannot recurse or match fuzzily.
        return regex.compile(source, regex.IGNORECASE * ignore_case, cache_pattern=False)
    except (re.error, regex.error, RecursionError, OverflowError) as error:
        raise BadPattern(f"/{source}/ is no regular expression: {error}.", offset) from error


class _Reader:
    def __init__(self, text: str, attributes: Collection[str]) -> None:
        self.text, self.attributes, self.at, self.nodes, self.depth = text, attributes, 0, 0, 0

    def rest(self) -> str:
        self.match(_SPACE)
        return self.text[self.at :]

    def match(self, expression: re.Pattern[str]) -> re.Match[str] | None:
        if found := expression.match(self.text, self.at):
            self.at = found.end()
        return found

    def take(self, mark: str) -> bool:
        is_there = self.rest().startswith(mark)
        self.at += is_there * len(mark)
        return is_there

    def close(self, mark: str) -> None:
        if not self.take(mark):
            raise self.fault(f"“{mark}” was expected")

    def inside(self, read: Callable[[], Test], mark: str) -> Test:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise BadPattern(f"A pattern can be at most {MAX_DEPTH} brackets deep.", self.at)
        test = read()
        self.close(mark)
        self.depth -= 1
        return test

    def fault(self, what: str) -> BadPattern:
        rest = self.rest()
        return BadPattern(f"{what} {f'before “{rest[:20]}”' if rest else 'at the end'}.", self.at)

    def pattern(self) -> Test:
        return _each([self.node(), *([self.alternatives()] if self.has_relation() else [])])

    def has_relation(self) -> bool:
        return self.rest()[:1] in tuple("<>$.,[!&")

    def alternatives(self) -> Test:
        options = [self.relations()]
        while self.take("|"):
            options.append(self.relations())
        return options[0] if len(options) == 1 else Either(tuple(options))

    def relations(self) -> Test:
        tests = [self.relation()]
        while self.has_relation():
            self.take("&")
            tests.append(self.relation())
        return _each(tests)

    def relation(self) -> Test:
        is_negated = self.take("!")
        if self.take("["):
            test = self.inside(self.alternatives, "]")
        elif self.rest() and (relation := self.match(_RELATION)):
            if unknown := re.match(r"[0-9<>,:'`-]+", self.text[self.at :]):
                known = " ".join(RELATIONS)
                raise BadPattern(
                    f"There is no relation {relation[0]}{unknown[0]}. Choose from {known}", self.at
                )
            test = Related(relation[0], self.node())
        else:
            raise self.fault("A relation such as < or $ was expected")
        return Not(test) if is_negated else test

    def node(self) -> Test:
        if self.take("("):
            return self.inside(self.pattern, ")")
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise BadPattern(f"A pattern can have at most {MAX_NODES} nodes.", self.at)
        is_negated = self.take("!")
        tests = [] if self.rest()[:1] in (":", "{") else [self.values(NAME)]
        if self.take(":"):
            tests.append(self.condition("function"))
        if self.take("{"):
            while not tests or not self.take("}"):
                tests.append(self.attribute())
                self.take(",")
        return Not(_each(tests)) if is_negated else _each(tests)

    def attribute(self) -> Test:
        is_negated = self.take("!")
        if not (self.rest() and (name := self.match(_BARE))):
            raise self.fault("An attribute or “}” was expected")
        if name[0] == DISCONTINUOUS:
            test: Test = Is(DISCONTINUOUS, "")
        else:
            is_negated ^= self.take("!")
            self.close("=")
            test = self.condition(name[0])
        return Not(test) if is_negated else test

    def condition(self, attribute: str) -> Test:
        if attribute not in self.attributes:
            known = ", ".join([*self.attributes, DISCONTINUOUS])
            raise BadPattern(f"There is no attribute “{attribute}”. Choose from {known}.", self.at)
        return self.values(attribute)

    def values(self, attribute: str) -> Test:
        options = [self.value(attribute)]
        while self.rest()[:1] == "|" and not _OR_RELATION.match(self.text, self.at) and self.take("|"):
            options.append(self.value(attribute))
        return options[0] if len(options) == 1 else Either(tuple(options))

    def value(self, attribute: str) -> Test:
        self.rest()
        if quoted := self.match(_QUOTED):
            return Is(attribute, re.sub(r"\\(.)", r"\1", quoted[1]))
        if slashed := self.match(_SLASHED):
            return Is(attribute, _compiled(slashed[1], bool(slashed[2]), slashed.start()))
        if not (bare := self.match(_BARE)):
            raise self.fault('A label, a word, "text in quotes" or __ was expected')
        if bare[0] == "__":
            return ANYTHING
        return Is(attribute, _compiled(rf"\A{_wild(bare[0])}\Z", False) if "*" in bare[0] else bare[0])


def _each(tests: list[Test]) -> Test:
    return tests[0] if len(tests) == 1 else Each(tuple(tests))

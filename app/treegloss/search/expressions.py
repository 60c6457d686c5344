"""Wildcards and regular expressions: reading them safely, and trying them on many values."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import regex
from more_itertools import sliced

from treegloss.search.errors import BadPattern, TooCostly, time_left

MAX_LENGTH, MAX_NODES, MAX_REPEATS = 1000, 30, 1000

SLASHED = re.compile(r"/((?:[^/\\]|\\.)*)/(i?)")
EMPTY_ELEMENT = re.compile(
    r"\*(?:T|U|ICH|EXP|RNR|PPA|NOT|PRO|OP|CL|\?|pro|con|exp|arb)\*(?=$|[-=])|\*(?:[^\W\d]+\*)?(?=-\d+$)"
)
"""How the empty elements of the Penn treebanks start. These stars are no wildcards."""
_START = re.compile(r"(?:\^|\\A)((?:[\w-]|\\[^\w\s])+)(?![*?{]|\(\?#)")
"""Letters with which every match of an expression starts, if that has no alternatives."""


def checked(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise BadPattern(f"A search can have at most {MAX_LENGTH:,} characters.")
    return unicodedata.normalize("NFC", text)


def wild(text: str) -> str:
    """The expression for a text in which ``*`` stands for any letters."""
    return ".*".join(map(regex.escape, re.split(r"\*+", text)))


def compiled(source: str, ignore_case: bool = False, offset: int = 0) -> "regex.Pattern[str]":
    repeats = 1
    for counts in re.findall(r"\{[^}]*", source):  # Compiling writes each repeat out, and has no time limit.
        repeats *= max(map(int, re.findall(r"\d+", re.sub(r"\s", "", counts)) or "1")) or 1
    if repeats > MAX_REPEATS:
        raise BadPattern(f"An expression can repeat something at most {MAX_REPEATS:,} times.", offset)
    plain = re.sub(r"\\[pP]\{\w+\}|(?<=.)\[:\w+:\]", "x", source)
    if re.search(r"\[[^\]]*&&", re.sub(r"\\.", "x", plain)):
        raise BadPattern(f"/{source}/ has Java's && in a set. Write (?!N)[A-Z] for [A-Z&&[^N]].", offset)
    try:
        re.compile(plain)  # What it admits cannot recurse or match fuzzily.
        return regex.compile(source, regex.IGNORECASE * ignore_case, cache_pattern=False)
    except (re.error, regex.error, RecursionError, OverflowError) as error:
        raise BadPattern(f"/{source}/ is no regular expression: {error}.", offset) from error


def found_in(
    expression: "regex.Pattern[str]", values: Sequence[str], deadline: float
) -> Iterator[tuple[int, "regex.Match[str]"]]:
    """The values in which an expression is found, each as its place and the match."""
    source = expression.pattern
    literal = None if "|" in source or expression.flags & regex.IGNORECASE else _START.match(source)
    start = re.sub(r"\\(.)", r"\1", literal[1]) if literal else ""
    places = [place for place, value in enumerate(values) if value.startswith(start)]
    # Timing a search costs twice as much as the search, and one that can hardly backtrack needs none.
    is_simple = len(re.findall("[*+{]", source)) <= 1 and len(re.findall("[?|]", source)) <= 6
    short = 60 if is_simple and not re.search(r"\)[\s*+{]", source) else -1
    try:
        for some in sliced(places, 200):
            time_left(deadline)
            for place in some:
                timeout = None if len(values[place]) <= short else min(time_left(deadline), 3600)
                if match := expression.search(values[place], timeout=timeout):
                    yield place, match
    except TimeoutError as error:
        raise TooCostly from error

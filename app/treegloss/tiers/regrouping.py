"""What becomes of the words' values when words are joined, split, added, moved or removed.

The browser does the same in ``core/state/regrouping.js``. Both pass ``tests/cases/regrouping.json``.
The last functions, which only the server needs, do the like for the values of a sentence.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from treegloss.tiers.cells import GIVEN_FOR, Attributes, values_in, with_values

_ARC = ("head", "deprel", "deps")
_NUMBER = ("id", "_id")
_LINES = ("before", "after", "_before", "_after")
"""CoNLL-U's whole lines of multiword tokens and empty nodes."""
_SEVERAL = ("subt", "subp", *_LINES)
_DEPS = 8


def regrouped(old: Sequence[Attributes], sources: Sequence[Sequence[int]]) -> list[Attributes]:
    """The pairs of each new word, given the places of the old words whose values it takes.

    Dependency heads go on naming the same words. One whose word is gone is left empty.
    """
    if not any(old):
        return [() for _ in sources]
    numbers = _numbers(old)
    new = dict.fromkeys(numbers, "")
    new |= {numbers[at]: str(place) for place, group in enumerate(sources, 1) for at in group if numbers[at]}
    number_name = _number_name(old)
    found = []
    for place, group in enumerate(sources, 1):
        inside = {numbers[at] for at in group}
        top = min(group, key=lambda at: not inside.isdisjoint(values_in(old[at], "head")), default=None)
        pairs = _joined([tuple(p for p in old[at] if p[0] not in _ARC or at == top) for at in group])
        pairs = _renumbered(pairs, new)
        found.append(with_values(pairs, number_name, [str(place)]) if number_name else pairs)
    return found


def in_a_row(first: Sequence[Attributes], second: Sequence[Attributes]) -> list[Attributes]:
    """The pairs of the words of two sentences that become one."""
    start, name = len(first), _number_name(first) or _number_name(second)
    own = regrouped(first, [[at] for at in range(start)])
    later = regrouped(second, [*[[]] * start, *([at] for at in range(len(second)))])[start:]
    numbered = enumerate((*own, *later), 1)
    return [with_values(pairs, name, [str(place)]) if name else pairs for place, pairs in numbered]


def _number_name(words: Sequence[Attributes]) -> str:
    """The name under which the words have their numbers in a CoNLL-U file, if they have."""
    for name in _NUMBER:
        ids = [id for pairs in words for id in values_in(pairs, name)]
        is_numbered = ids[:1] == ["1"] and all(id.isascii() and id.isdecimal() and len(id) < 7 for id in ids)
        if is_numbered and ids == sorted(set(ids), key=int):
            return name
    return ""


def _numbers(words: Sequence[Attributes]) -> list[str]:
    name = _number_name(words)
    return ["".join(values_in(pairs, name)) if name else str(place) for place, pairs in enumerate(words, 1)]


def _joined(words: Sequence[Attributes]) -> Attributes:
    """All the values of some words. Of bookkeeping, that of the first word to have any stays."""
    if len(words) == 1:
        return words[0]
    found: list[tuple[str, str]] = []
    for name in dict.fromkeys(name for pairs in words for name, _ in pairs):
        own = [some for pairs in words if (some := values_in(pairs, name))]
        values = [value for some in own for value in some]
        if name not in _SEVERAL and (name[:1] == "_" or name in _NUMBER):
            values = list(own[0])
        elif name not in _SEVERAL and len(values) == len(own):
            values = [("|" if name == "misc" else " ").join(dict.fromkeys(filter(None, values)))]
        found += [(name, value) for value in values]
    return tuple(found)


def _renumbered(pairs: Attributes, new: Mapping[str, str]) -> Attributes:
    def number(text: str) -> str:
        """That of a word, of an empty node after one (3.1), or of a range (3-4)."""
        word, mark, rest = text.partition("-" if "-" in text else ".")
        if not word or word not in new or (mark == "-" and rest not in new):
            return text
        if mark == "-":
            return f"{new[word]}-{new[rest]}" * (0 < int(new[word] or 0) < int(new[rest] or 0))
        return new[word] and new[word] + mark + rest

    def deps(text: str) -> str:
        arcs = (arc.partition(":") for arc in text.split("|"))
        return "|".join(number(head) + colon + relation for head, colon, relation in arcs if number(head))

    def line(text: str) -> str:
        cells = text.split("\t")
        if len(cells) <= _DEPS:
            return text
        cells[0], cells[_DEPS] = number(cells[0]), deps(cells[_DEPS]) or "_"
        return "\t".join(cells) * bool(cells[0])

    def changed(name: str, value: str) -> str:
        if name == "head":
            return number(value)
        return deps(value) if name == "deps" else line(value) if name in _LINES else value

    return tuple((name, text) for name, value in pairs if (text := changed(name, value)) or not value)


def cut_value(name: str, value: str, words: Sequence[str], position: int) -> tuple[str, str] | None:
    """A sentence's value before and from a word, if it spells out the sentence.

    >>> cut_value("text", "Yes, “go”", ["yes", ",", "go"], 2), cut_value("genre", "tale", ["yes", "go"], 1)
    (('Yes,', '“go”'), None)
    """
    ends = [0]
    for word in words:
        if name[:1] == "_" or not (
            found := re.compile(re.escape(word), re.IGNORECASE).search(value, ends[-1])
        ):
            return None
        ends.append(found.end())
    between = value[ends[position] : ends[position + 1] - len(words[position])]
    place = ends[position] + len(between.partition(" ")[0])
    return value[:place].rstrip(), value[place:].lstrip()


def joined_values(first: Attributes, second: Attributes, repeats: bool = False) -> Attributes:
    """The values of two sentences that become one. Two of one name, such as the two texts, become one.

    That begins when the first does, and ends with the second. Unless it ``repeats``, equal values count once.

    >>> joined_values((("text", "a"), ("end", "2")), (("text", "b"), ("end", "4")))
    (('text', 'a b'), ('end', '4'))
    """
    names, joined = Counter(name for name, _ in first), list(first)
    for name, value in second:
        is_the_firsts = name == "start" or (name[:1] == "_" and not name.startswith(GIVEN_FOR))
        if ((name, value) in first and not repeats) or (is_the_firsts and names[name]):
            continue
        if names[name] == 1:
            place = [key for key, _ in joined].index(name)
            joined[place] = name, value if name == "end" else f"{joined[place][1]} {value}"
        else:
            joined.append((name, value))
    return tuple(joined)


def joined_id(first: str, second: str) -> str:
    """The two halves of a sentence get its id back.

    >>> joined_id("7.1", "7.2"), joined_id("7", "8")
    ('7', '7+8')
    """
    stem = first.removesuffix(".1")
    return stem if second == f"{stem}.2" else "+".join(filter(None, [first, second]))

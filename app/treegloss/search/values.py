"""What a kind of analysis tells the search of itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from treegloss.tiers import arcs
from treegloss.tiers.declaration import Tier

NAME = "name"
"""The attribute that a bare word in a pattern is compared with: a category, tag, word or gloss."""
LABEL, INDEXED = "label", "indexed"
"""The name as brackets write it, where that says more: ``NP-SBJ``, and ``NP-SBJ-1`` with the index."""
GAP, EMPTY_TAG = "gap", "-NONE-"
"""The attribute that only empty elements have, and their usual tag."""


class Part(NamedTuple):
    """A node of an analysis seen as a tree. Parts come parents first, and sisters from left to right."""

    ref: str
    parent: int
    """Its place among the parts; -1 for the root."""
    first: int
    last: int
    """The positions of its first and last leaf; both -1 if it has none."""
    values: Mapping[str, str]
    is_discontinuous: bool = False
    is_head: bool = False
    """Whether its function says so."""
    tiers: tuple[tuple[str, str], ...] = ()
    """Names and values. A name may occur several times."""
    indices: tuple[str, ...] = ()
    secondary: tuple[tuple[int, str], ...] = ()
    """Its further parents, each as its place among the parts and the edge's function."""
    arc: tuple[int, str] | None = None
    """Of a word, the place among the parts of the word that it depends on, and the relation."""


class Field(NamedTuple):
    """Something to look in without writing a pattern."""

    title: str
    attribute: str
    kind: Literal["whole", "row", "pieces", "line", "text"] = "whole"
    """How it matches: ``row`` values in a row, ``pieces`` also a part between dots, ``line`` also one between
    the marks of morphemes, ``text`` any part."""
    marks: str = ""
    """What people write between sisters, as in ``ev-ler``, and on the side where there is one: ``-ler``."""
    is_label: bool = False
    """Whether a value may also be written as in brackets, such as ``NP-SBJ`` or ``N-D``."""
    finds_empty: bool = False
    """Whether ``*T*`` and its like are empty elements here, and no wildcards."""


class Occurrence(NamedTuple):
    """A string of words, and how it is analysed in one place."""

    words: str
    analysis: str
    refs: tuple[str, ...]


class Uncertain(NamedTuple):
    probability: float
    """The most that a model which has not counted the sentence gives to what was accepted."""
    ref: str
    description: str


class Searchable(NamedTuple):
    parts: Callable[[Any], list[Part]]
    occurrences: Callable[[Any], Iterable[Occurrence]]
    excerpt: Callable[[Any, str], Any]
    """An analysis of just the occurrence at a ref."""
    attributes: Mapping[str, str]
    """The attributes that a pattern can name, with their descriptions."""
    fields: Mapping[str, Field]
    examples: Mapping[str, str]
    """Patterns with what they find. They use the labels of the demo."""
    countable: Mapping[str, str]
    """The attributes by which hits can be counted, with their titles."""
    tiers: tuple[Tier, ...] = ()
    """Those that a project has declared."""

    def is_of_words(self, attribute: str) -> bool:
        """Whether words or morphemes have this attribute, so that a phrase has several of it in a row."""
        return any(
            one.attribute == attribute and one.kind in ("row", "pieces") for one in self.fields.values()
        )


def shown(pairs: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    """The tiers among names and values. Names that start with ``_`` are a file format's bookkeeping."""
    return pairs and tuple(pair for pair in pairs if pair[0][:1] != "_")


def with_arcs(parts: list[Part], words: Sequence[int]) -> list[Part]:
    """The parts with the arcs that their tiers give. ``words`` are the places of the words, in order."""
    for place, head in zip(words, arcs.heads(parts[place].tiers for place in words), strict=True):
        if head is not None and head != arcs.TOP:
            relation = dict(parts[place].tiers).get(arcs.RELATION, "")
            parts[place] = parts[place]._replace(arc=(words[head], relation))
    return parts


def described(id: str, meta: tuple[tuple[str, str], ...]) -> str:
    """A sentence's metadata as lines."""
    return "\n".join([f"id={id}"] * bool(id) + [f"{name}={value}" for name, value in shown(meta)])


def uncertain(ref: str, what: str, label: str, ranking: Sequence[tuple[str, float]]) -> list[Uncertain]:
    """The label as uncertain, if the model finds another likelier than not, and fifty times as likely."""
    if not ranking or ranking[0][1] < max(0.5, 50 * dict(ranking).get(label, 0)):
        return []
    rival, share = ranking[0]
    text = f"{what}: {label or 'none'}, where the model expects {rival or 'none'}"
    return [Uncertain(1 - share, ref, text)]

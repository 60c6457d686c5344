"""What the classifier of secondary edges knows of a child and a further parent, as hashed features."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from treegloss.numerics.kernels import Array
from treegloss.parser.completion.empty_parts import Part
from treegloss.trees.tree import SecondaryEdge

BITS = 16
SLOTS = 4
"""An attribute that is a list, marked ``*``, gives one feature for each of this many members."""

_OF_CHILD = "role label word sisters above"
_OF_WAY = "up down way top side has"
_OF_PARENT = "category function children head ending beginning tag governor ruling direct labels opening"
_LISTS = "child* ruled*"
_OF_EDGES = "acting rest gained elsewhere"
_FEATURES = """
role, role up down, role up way, role category, role category function, role category children
role up down category children, role up down above sisters, role label category children
role word, role word category, role word children, role word head, role head, role tag children
role label up down side, role up down side has, role up down top, up way side has, up down above has side
role gained category, role elsewhere, role elsewhere up down, role category child*, role elsewhere child*
category children, category children gained, governor category children, head children
acting rest, acting rest category children, acting rest governor, acting rest governor category
acting rest ruled*, acting category governor child*, acting category child*, acting rest governor ruling
acting category head, acting governor head, acting governor ending, acting governor beginning
acting category ending, acting rest gained
acting category direct, acting rest direct, acting direct child*, acting direct category children
acting rest labels, role up opening side, acting category opening, role up down opening has
"""
"""Each feature joins some attributes.

``above`` is the category of the child's parent, and ``sisters`` the roles there. ``up``, ``down`` and ``way``
describe the steps to the further parent, which turn at ``top``. ``children`` are the roles in that parent.
``labels`` are their labels, and ``opening`` is the first. ``direct`` is the head above it, ``governor`` the
same but past a marker, and ``ruling`` the roles there. ``acting`` is the child's function in the last node on
the way to which it already has an edge, or else its own, and ``rest`` the steps from there. ``gained`` are
the functions of the parent's other edges, and ``elsewhere`` those of the child's.
"""


def _factors() -> Array:
    """A feature's hash is the sum of its attributes' hashes, each times its factor. Slots share theirs."""
    names = [(name, 0) for name in f"{_OF_CHILD} {_OF_WAY} {_OF_PARENT}".split()]
    names += [(name, slot) for name in _LISTS.split() for slot in range(SLOTS)]
    names += [(name, 0) for name in _OF_EDGES.split()]
    columns = [
        [
            (crc32(f"{name}{feature}".encode()) * 0x9E3779B97F4A7C15 % 2**64 | 1)
            * (name in feature.split() and (name[-1] != "*" or own == slot))
            for name, own in names
        ]
        for feature in _FEATURES.strip().replace("\n", ", ").split(", ")
        for slot in range(SLOTS if "*" in feature else 1)
    ]
    return np.array(columns, np.uint64).T.copy()


_FIXED, _LINKED = np.vsplit(_factors(), [-len(_OF_EDGES.split())])


class Pair(NamedTuple):
    child: Part
    parent: Part
    up: int
    down: tuple[Part, ...]


@lru_cache(maxsize=8192)
def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "replace")) + 1


_BOTH = {(a, b): _hash(f"{a}{b}") for a in (False, True) for b in (False, True)}
_EMPTY_SLOTS = [""] * SLOTS


def _slots(members: Iterable[str], but: str) -> list[str]:
    return [*[member for member in members if member != but], *_EMPTY_SLOTS][:SLOTS]


def hashes(pairs: list[Pair], heads: Mapping[Part, Part]) -> Array:
    """The features of each pair, as far as they do not depend on other edges."""
    rows: list[int] = []
    of_parent: dict[Part, list[int]] = {}
    of_child: dict[Part, list[int]] = {}
    of_way: dict[tuple[Part, ...], list[int]] = {}
    for child, parent, up, down in pairs:
        above, turn = child.parent or child, (down[0].parent if down else parent) or parent
        if child not in of_child:
            own = child.role, child.category, heads.get(child, child).word, above.signature, above.category
            of_child[child] = [*map(_hash, own)]
        if down not in of_way:
            of_way[down] = [
                _hash(" ".join([node.role for node in down])),
                _hash(" ".join([node.label for node in down])),
            ]
        if parent not in of_parent:
            of_parent[parent] = _of_parent(parent, heads)
        rows += (
            *of_child[child], _hash(above.role * up), *of_way[down], _hash(turn.label),
            _BOTH[child.first < parent.first, child.first < heads[above].first],
            _BOTH[child.role in parent.roles, parent.category == above.category],
            *of_parent[parent],
        )  # fmt: skip
    return np.array(rows, np.uint64).reshape(len(pairs), len(_FIXED)) @ _FIXED


def _of_parent(parent: Part, heads: Mapping[Part, Part]) -> list[int]:
    head, governor = heads[parent], parent.parent or parent
    if len(governor.overt) < 3 and heads[governor].first + 1 == head.first and governor.parent:
        governor = governor.parent  # Look past a marker, such as that of an infinitive.
    return [*map(_hash, (
        parent.category, parent.function, parent.signature, head.word, head.word[-5:], head.word[:3],
        head.category, heads[governor].word, governor.signature, heads[parent.parent or parent].word,
        " ".join(sorted({part.label for part in parent.overt})), parent.children[0].label,
        *_slots(parent.roles, head.role), *_slots(governor.roles, heads[governor].role),
    ))]  # fmt: skip


def features(pairs: list[Pair], fixed: Array, edges: Iterable[SecondaryEdge]) -> tuple[Array, list[str]]:
    """For each pair, given these edges, its rows of weights and the function in which its child acts."""
    outgoing: dict[str, dict[str, str]] = {}
    incoming: dict[str, int] = {}
    for source, target, function in edges:
        outgoing.setdefault(source, {})[target] = function
        incoming[target] = incoming.get(target, 0) + _hash(function)
    rows: list[int] = []
    functions = []
    for child, parent, up, down in pairs:
        acting, elsewhere = child.function, 0
        if own := outgoing.get(child.name):
            elsewhere = sum(map(_hash, set(own.values())))
            if passed := [n for n, node in enumerate(down) if node.name in own]:
                acting, up, down, elsewhere = (
                    own[down[passed[-1]].name],
                    0,
                    down[passed[-1] + 1 :],
                    elsewhere + 1,
                )
        rest = _hash(" ".join([node.role for node in down])) + up
        rows += _hash(acting), rest, incoming.get(parent.name, 0), elsewhere
        functions.append(acting)
    summed = fixed + np.array(rows, np.uint64).reshape(len(pairs), len(_LINKED)) @ _LINKED
    return (summed >> np.uint64(64 - BITS)).astype(np.intp), functions

"""The immutable tree value.

A tree is a flat table: every token, gap and node names its parent, so a node can have any set of
children and branches may cross. The root is implicit, has the id ``ROOT`` and is never in ``nodes``.
A missing value is the empty string; placeholders such as ``--`` belong to file formats.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from treegloss.errors import UserError

ROOT = 0
MAX_DEPTH = 200

Span = frozenset[int]
"""Positions of overt tokens, counted from 0."""

Attributes = tuple[tuple[str, str], ...]
"""Ordered names and values that Treegloss keeps but does not interpret."""


class InvalidTree(UserError):
    """The parts given do not make a tree."""


class Token(NamedTuple):
    form: str
    pos: str = ""
    function: str = ""
    parent: int = ROOT
    lemma: str = ""
    morph: str = ""
    coindex: str = ""
    extra: Attributes = ()


class Node(NamedTuple):
    id: int
    category: str
    function: str = ""
    parent: int = ROOT
    coindex: str = ""
    extra: Attributes = ()


class Gap(NamedTuple):
    """An empty element. It stands before token ``position``; its id is unique among nodes and gaps."""

    id: int
    position: int
    form: str = ""
    pos: str = ""
    function: str = ""
    parent: int = ROOT
    coindex: str = ""
    extra: Attributes = ()


class SecondaryEdge(NamedTuple):
    """A further parent. Both ends are references: ``t3`` is token 3, ``n5`` node 5 and ``g7`` gap 7."""

    child: str
    parent: str
    function: str = ""

    def renumbered(self, ids: Mapping[int, int]) -> "SecondaryEdge":
        return self._replace(child=renumbered_ref(self.child, ids), parent=renumbered_ref(self.parent, ids))


def renumbered_ref(ref: str, ids: Mapping[int, int]) -> str:
    """A reference with its node's or gap's new id. Tokens go by position, and keep theirs."""
    return ref if ref[0] == "t" else f"{ref[0]}{ids[int(ref[1:])]}"


class Tree(NamedTuple):
    """A sentence with its analysis. Gaps are in surface order; the order of nodes means nothing."""

    tokens: tuple[Token, ...]
    nodes: tuple[Node, ...] = ()
    gaps: tuple[Gap, ...] = ()
    secondary: tuple[SecondaryEdge, ...] = ()
    id: str = ""
    meta: Attributes = ()

    @classmethod
    def flat(cls, words: Iterable[str], id: str = "") -> "Tree":
        """A sentence with no analysis yet."""
        return cls(tuple(Token(word) for word in words), id=id)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(token.form for token in self.tokens)

    def top_down(self) -> list[Node]:
        """The nodes that the root dominates, every parent before its children."""
        below: dict[int, list[Node]] = {}
        for node in self.nodes:
            below.setdefault(node.parent, []).append(node)
        order = below.pop(ROOT, [])
        for node in order:
            order.extend(below.pop(node.id, ()))
        return order

    def spans(self) -> dict[int, Span]:
        """The tokens under each node id and under ``ROOT``; none for a node over gaps alone."""
        covered: dict[int, list[int]] = {ROOT: []} | {node.id: [] for node in self.nodes}
        for position, token in enumerate(self.tokens):
            covered[token.parent].append(position)
        for node in reversed(self.top_down()):
            covered[node.parent].extend(covered[node.id])
        return {id: frozenset(positions) for id, positions in covered.items()}

    def canonical(self) -> "Tree":
        """The same tree with ids that follow from its shape, so that ``==`` compares analyses."""
        first: dict[int, tuple[int, int]] = {}
        leaves = [((gap.position, n - len(self.gaps)), gap.parent) for n, gap in enumerate(self.gaps)]
        leaves += [((position, 0), token.parent) for position, token in enumerate(self.tokens)]
        parents = {node.id: node.parent for node in self.nodes}
        for place, id in sorted(leaves):
            while id != ROOT and id not in first:
                first[id] = place
                id = parents[id]
        nodes = sorted(self.top_down(), key=lambda node: first[node.id])
        ids = [node.id for node in nodes] + [gap.id for gap in self.gaps]
        tree = self._replace(nodes=tuple(nodes)).renumbered({id: number for number, id in enumerate(ids, 1)})
        return tree._replace(secondary=tuple(sorted(tree.secondary)))

    def renumbered(self, ids: Mapping[int, int]) -> "Tree":
        """The tree with another id for each node and gap."""
        new = {**ids, ROOT: ROOT}
        return self._replace(
            tokens=tuple(token._replace(parent=new[token.parent]) for token in self.tokens),
            nodes=tuple(node._replace(id=new[node.id], parent=new[node.parent]) for node in self.nodes),
            gaps=tuple(gap._replace(id=new[gap.id], parent=new[gap.parent]) for gap in self.gaps),
            secondary=tuple(edge.renumbered(new) for edge in self.secondary),
        )

    def check(self) -> "Tree":
        """Return the tree if it is well formed, and raise ``InvalidTree`` otherwise."""
        if not self.tokens:
            raise InvalidTree("The sentence has no tokens.")
        if not all(token.form for token in self.tokens):
            raise InvalidTree(f"Token {self.words.index('') + 1} is empty.")
        ids = [node.id for node in self.nodes] + [gap.id for gap in self.gaps]
        if len(set(ids)) < len(ids) or min(ids, default=1) < 1:
            raise InvalidTree("Nodes and gaps need different ids above 0.")
        parts: tuple[Token | Node | Gap, ...] = (*self.tokens, *self.nodes, *self.gaps)
        parents = {part.parent for part in parts}
        if missing := parents - {node.id for node in self.nodes} - {ROOT}:
            raise InvalidTree(f"Node {min(missing)} is named as a parent, but does not exist.")
        depth = {ROOT: 0}
        for node in self.top_down():
            depth[node.id] = depth[node.parent] + 1
        for node in self.nodes:
            if node.id not in depth:
                raise InvalidTree(f"Node {node.id} ({node.category}) hangs from a cycle, not from the root.")
            if node.id not in parents:
                raise InvalidTree(f"Node {node.id} ({node.category}) has no children.")
        if max(depth.values()) > MAX_DEPTH:
            raise InvalidTree(f"The tree is more than {MAX_DEPTH} levels deep.")
        places = [0, *(gap.position for gap in self.gaps), len(self.tokens)]
        if places != sorted(places):
            raise InvalidTree("Gaps must stand in order, within the sentence.")
        if self.secondary:
            refs = {f"t{position}" for position in range(len(self.tokens))} | {f"n{id}" for id in depth}
            refs |= {f"g{gap.id}" for gap in self.gaps}
            if unknown := {ref for edge in self.secondary for ref in edge[:2]} - refs:
                raise InvalidTree(f"A secondary edge ends at {min(unknown)}, which does not exist.")
        return self

    def to_json(self) -> dict[str, Any]:
        """Plain lists and dicts, with every field present."""
        data: dict[str, Any] = {name: [part._asdict() for part in getattr(self, name)] for name in _PARTS}
        return data | {"id": self.id, "meta": self.meta}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Tree":
        """The inverse of ``to_json``, checked. Fields that have defaults may be left out."""
        try:
            parts = {name: tuple(_record(_PARTS[name], row) for row in data.get(name, ())) for name in _PARTS}
            tree = _record(cls, {**data, **dict.fromkeys(_PARTS, ())})._replace(**parts)
        except (TypeError, AttributeError, ValueError) as error:
            raise InvalidTree(f"Not a tree: {error}.") from error
        return tree.check()


_PARTS: dict[str, type] = {"tokens": Token, "nodes": Node, "gaps": Gap, "secondary": SecondaryEdge}


def _record(kind: type, row: Mapping[str, Any]) -> Any:
    values = dict(row)
    for name, value in row.items():
        expected = kind.__annotations__.get(name)
        if expected is str or expected is int:
            if type(value) is not expected:
                raise TypeError(f"{name} must be {'text' if expected is str else 'a whole number'}")
        elif expected is None:
            raise TypeError(f"a {kind.__name__.lower()} has no field “{name[:40]}”")
        elif value and expected == Attributes:
            values[name] = tuple((key, text) for key, text in value)
            if not all(type(text) is str for pair in values[name] for text in pair):
                raise TypeError(f"{name} must hold pairs of texts")
        else:
            values[name] = ()
    try:
        return kind(**values)
    except TypeError:
        missing = next(name for name in kind.__annotations__ if name not in values)
        raise TypeError(f"a {kind.__name__.lower()} lacks the field “{missing}”") from None


def runs(span: Span) -> list[tuple[int, int]]:
    """The continuous stretches of a span as (start, end), end exclusive.

    >>> runs(frozenset({0, 1, 4}))
    [(0, 2), (4, 5)]
    """
    starts = sorted(position for position in span if position - 1 not in span)
    ends = sorted(position + 1 for position in span if position + 1 not in span)
    return list(zip(starts, ends, strict=True))

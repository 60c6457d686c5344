"""A tree as linked parts, in which each largest subtree without tokens is one part: an *empty*."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count

from treegloss.trees.parts import all_ids
from treegloss.trees.shape import COMMENT, PUNCTUATION
from treegloss.trees.tree import ROOT, Gap, Node, Tree

Template = str
"""An empty as JSON: ``[category, function, children]`` for a node, ``[pos, function, form]`` for a leaf."""


@lru_cache(maxsize=4096)
def decoded(template: Template) -> list:
    return json.loads(template)


def role_of(template: Template) -> str:
    category, function, _ = decoded(template)
    return function or category


class Part:
    """A node, token or empty, whose ``ref`` is a node's id, the complement of a token's position, or 0.

    Its ``role`` is what a node seldom has two of: its function or, if it has none, its category.
    """

    __slots__ = (
        "anchor",
        "category",
        "children",
        "first",
        "function",
        "gaps",
        "index",
        "label",
        "left",
        "link",
        "name",
        "overt",
        "parent",
        "ref",
        "right",
        "role",
        "roles",
        "signature",
        "template",
        "word",
    )  # fmt: skip

    def __init__(self, category: str, function: str, ref: int, first: int, index: str = "") -> None:
        self.category, self.function, self.ref, self.first, self.index = category, function, ref, first, index
        self.label = f"{category} {function}"
        self.role = function or category
        self.name = f"t{~ref}" if ref < 0 else f"n{ref}"
        self.parent: Part | None = None
        self.left: Part | None = None
        self.right: Part | None = None
        """The nearest overt sisters."""
        self.children: list[Part] = []
        self.overt: Sequence[Part] = ()
        """The children that are neither empties nor punctuation."""
        self.roles: Sequence[str] = ()
        self.signature = ""
        """The roles of the overt children, as a list and as a text."""
        self.word = ""
        """The first word or its lemma, in lower case."""
        self.anchor: Part | None = None
        """The last token among the overt children, which mostly is the head."""
        self.template: Template = ""
        self.link = ""
        """For an empty, the co-index of its trace. ``index`` is its own."""
        self.gaps: Sequence[Gap] = ()
        """Of an empty that the tree came with."""

    @classmethod
    def empty(cls, template: Template, parent: "Part") -> "Part":
        category, function, _ = decoded(template)
        part = cls(category, function, 0, 0)
        part.template, part.parent = template, parent
        return part

    def insert(self, at: int, empty: "Part") -> None:
        empty.left = next((part for part in self.children[:at][::-1] if part in self.overt), None)
        empty.right = next((part for part in self.children[at:] if part in self.overt), None)
        self.children.insert(at, empty)

    def position(self) -> int:
        """Of an empty: that after its left sister's last token."""
        sisters = self.parent.children if self.parent else []
        left = next((part for part in sisters[: sisters.index(self)][::-1] if part.ref), None)
        if not left:
            return self.parent.first if self.parent else 0
        while left.ref > 0:
            left = next(part for part in reversed(left.children) if part.ref)
        return left.first + 1

    def ancestors(self) -> Iterator["Part"]:
        part = self.parent
        while part:
            yield part
            part = part.parent


def link_up(tree: Tree) -> list[Part]:
    """The root and the nodes over tokens. Remarks, and words that an editor supplied, are left out."""
    nodes = {node.id: node for node in tree.nodes}
    hosts = {ROOT: Part("", "", ROOT, 0)}
    for position, token in enumerate(tree.tokens):
        part = Part(token.pos, token.function, ~position, position, token.coindex)
        part.word = word = (token.lemma or token.form).lower()
        parent = token.parent
        while parent not in hosts:
            node = nodes[parent]
            host = hosts[parent] = Part(node.category, node.function, parent, position, node.coindex)
            host.children.append(part)
            host.word, part.parent = word, host
            part, parent = host, node.parent
        part.parent = hosts[parent]
        part.parent.children.append(part)
    for host in hosts.values():
        overt, roles, left = [], set(), None
        for part in host.children:
            if part.category not in PUNCTUATION:
                overt.append(part)
                roles.add(part.role)
                if left:
                    left.right, part.left = part, left
                left = part
                if part.ref < 0:
                    host.anchor = part
        host.overt, host.roles = overt, sorted(roles)
        host.signature = " ".join(host.roles)

    shapes: dict[int, list] = {}
    empties: dict[int, tuple[Part, list]] = {}
    for gap in tree.gaps:
        if gap.pos == COMMENT or "correct" in dict(gap.extra):
            continue
        shape: list = [gap.pos, gap.function, gap.form]
        id, parent, index = gap.id, gap.parent, ""
        while parent not in hosts and parent not in shapes:
            node = nodes[parent]
            shape = shapes[parent] = [node.category, node.function, [shape]]
            id, parent, index = parent, node.parent, node.coindex
        if parent in shapes:
            shapes[parent][2].append(shape)
            while parent not in empties:
                parent = nodes[parent].parent
            part = empties[parent][0]
        else:
            part = Part(shape[0], shape[1], 0, gap.position, index)
            part.parent, empties[id] = hosts[parent], (part, shape)
            sisters = part.parent.children
            part.parent.insert(sum(not s.ref or s.first < gap.position for s in sisters), part)
        part.link, part.gaps = part.link or gap.coindex, (*part.gaps, gap)
    for part, shape in empties.values():
        part.template = json.dumps(shape, ensure_ascii=False, separators=(",", ":"))
    return list(hosts.values())


def with_empties(tree: Tree, hosts: list[Part]) -> Tree:
    """The tree with the empties and co-indices that have been given to its parts."""
    ids = count(max(all_ids(tree), default=0) + 1)
    tokens, nodes = list(tree.tokens), {node.id: node for node in tree.nodes}
    gaps: list[Gap] = []

    def build(shape: list, parent: int, position: int, index: str) -> None:
        label, function, content = shape
        id = next(ids)
        if isinstance(content, str):
            gaps.append(Gap(id, position, content, label, function, parent, index))
        else:
            nodes[id] = Node(id, label, function, parent, index)
            for child in content:
                build(child, id, position, "")

    def visit(host: Part) -> None:
        for part in host.children:
            if part.gaps:
                gaps.extend(part.gaps)
            elif part.template:
                build(decoded(part.template), host.ref, part.position(), part.index)
                if part.link:
                    gaps[-1] = gaps[-1]._replace(coindex=part.link)
            elif part.ref < 0:
                if part.index:
                    tokens[part.first] = tokens[part.first]._replace(coindex=part.index)
            else:
                visit(part)
                if part.index:
                    nodes[part.ref] = nodes[part.ref]._replace(coindex=part.index)

    visit(hosts[0])
    gaps = sorted([*(gap for gap in tree.gaps if gap not in gaps), *gaps], key=lambda gap: gap.position)
    return tree._replace(tokens=tuple(tokens), nodes=tuple(nodes.values()), gaps=tuple(gaps))

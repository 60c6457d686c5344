"""What a draft's locks hold in place, and the parser constraints that follow."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from treegloss.trees.constraints import Attached, Blocked, Conflict, Constraints, Required, TokenLock
from treegloss.trees.editing.drafts import Draft, Mark
from treegloss.trees.links import Edge, End, Links
from treegloss.trees.parts import children, descendants, index_names, parts, sharing, span_of
from treegloss.trees.tree import ROOT, Node, Span

Stacked = Callable[[str, str], int]
"""How often one category has been seen above another over the same tokens."""


class LockClosure:
    """The parts of a draft that must survive re-prediction: the locked ones, and those that they rest on.

    ``nodes`` are the ids of the nodes whose tokens are fixed. ``empty`` are the gaps, and the nodes over
    gaps alone, that are kept whole. ``indexed`` are the parts whose co-index, or lack of one, is fixed.
    ``edges`` are the secondary edges that are given.
    """

    def __init__(self, draft: Draft) -> None:
        tree = draft.tree
        self.draft = draft
        self.parts = parts(tree)
        self.spans = tree.spans()
        self.below = children(tree)
        self.nodes: set[int] = set()
        self.empty: set[str] = set()
        self.indexed = {ref for ref in draft.locks if draft.has(ref, "coindex")}
        self.edges = draft.given_edges()
        self._sharing = sharing(self.parts)

        waiting = list(draft.locks)
        waiting += [f"n{self.parts[ref].parent}" for ref in draft.locks if draft.has(ref, "parent")]
        waiting += [ref for edge in self.edges for ref in edge[:2]]
        # A part that could rise to its second parent would lose its edge.
        above = (e for e in self.edges if self.span(e.child) <= self.span(e.parent))
        waiting += [f"n{self.parts[edge.child].parent}" for edge in above if edge.child in self.parts]
        waiting += [f"n{node.id}" for node in tree.nodes if node.extra]
        waiting += [f"g{gap.id}" for gap in tree.gaps if gap.extra]
        while waiting:
            waiting += self._include(waiting.pop())

    def _include(self, ref: str) -> list[str]:
        """Include one part, and return the others that this involves."""
        if ref == f"n{ROOT}":
            return []
        part, involved = self.parts[ref], []
        if self.is_empty(ref) and ref not in self.empty:
            self.empty.add(ref)
            self.indexed.add(ref)
            involved += [f"n{part.parent}", *descendants(self.below, [ref])]
        elif isinstance(part, Node) and self.spans[part.id]:
            self.nodes.add(part.id)
        for name in index_names(part.coindex) if ref in self.indexed else ():
            fellows = self._sharing.pop(name, [])
            self.indexed.update(fellows)
            involved += fellows
        return involved

    def is_empty(self, ref: str) -> bool:
        return ref[0] == "g" or (ref[0] == "n" and not self.spans[int(ref[1:])])

    def is_closed(self, id: int) -> bool:
        """Whether a node is confirmed together with its children, so that no gap may join them."""
        draft = self.draft
        confirmed = id == ROOT or all(draft.has(f"n{id}", on) for on in ("category", "function", "parent"))
        return confirmed and all(ref in self.empty or draft.has(ref, "parent") for ref in self.below[id])

    def span(self, ref: str) -> Span:
        return span_of(ref, self.spans)

    def value(self, ref: str, name: str) -> str | None:
        """The value of a field if it is locked."""
        return getattr(self.parts[ref], name) if self.draft.has(ref, name) else None

    def category(self, node: Node) -> str | None:
        """The category to require. In a unary chain, only that tells which node a locked function is on."""
        ref, span = f"n{node.id}", self.spans[node.id]
        if (
            self.draft.has(ref, "function")
            and node.category
            and Mark(span, node.category) not in self.draft.blocked
        ):
            neighbours = [node.parent, *(int(child[1:]) for child in self.below[node.id] if child[0] == "n")]
            if any(id != ROOT and self.spans[id] == span for id in neighbours):
                return node.category
        return self.value(ref, "category")

    def constraints(self, stacked: Stacked = lambda upper, lower: 0) -> Constraints:
        """The parser's constraints. Raises ``Conflict`` if no tree can meet them."""
        draft = self.draft
        constraints = Constraints(
            required=tuple(self._required(stacked)),
            blocked=tuple(Blocked(mark.tokens, mark.label) for mark in draft.blocked if mark.kind == "node"),
            attached=tuple(dict.fromkeys(self._attached())),
            tokens=tuple(self._token_locks()),
            links=self.links(),
        )
        constraints.check(draft.tree.words)
        return constraints

    def links(self) -> Links:
        blocked = self.draft.blocked
        return replace(
            Links.giving(self.draft.tree, self.indexed, self.edges),
            vacant=frozenset(position for mark in blocked if mark.kind == "gap" for position in mark.tokens),
            removed=tuple(Edge(End(m.tokens), End(m.parent)) for m in blocked if m.kind == "edge"),
        )

    def _attached(self) -> Iterator[Attached]:
        """The locked links. One in a unary chain would close the whole chain, so it waits for all of them."""
        draft = self.draft
        loose = {self.spans[node.id] for node in draft.tree.nodes if not draft.has(f"n{node.id}", "parent")}
        for ref, part in self.parts.items():
            if draft.has(ref, "parent") and not self.is_empty(ref):
                link = Attached(self.span(ref), None if part.parent == ROOT else self.spans[part.parent])
                if link.child != link.parent or link.child not in loose:
                    yield link

    def _required(self, stacked: Stacked) -> Iterator[Required]:
        marks = [mark[:2] for mark in self.draft.required if mark.kind == "node"]
        chains: dict[Span, list[Required]] = defaultdict(list)
        for node in self.draft.tree.top_down():
            ref, span = f"n{node.id}", self.spans[node.id]
            if (span, node.category) in marks:
                chains[span].append(Required(span, node.category, self.value(ref, "function")))
            elif node.id in self.nodes:
                chains[span].append(Required(span, self.category(node), self.value(ref, "function")))
        for span, category in marks:
            chain = chains[span]
            if not chain or (len(chain) == 1 and chain[0].category is None):
                chain[:] = [Required(span, category, chain[0].function if chain else None)]
            elif category is not None and all(node.category != category for node in chain):
                chain.insert(_usual_place(category, chain, stacked), Required(span, category))
        return (node for chain in chains.values() for node in chain)

    def _token_locks(self) -> Iterator[TokenLock]:
        draft = self.draft
        for position, token in enumerate(draft.tree.tokens):
            ref, span = f"t{position}", frozenset([position])
            required, blocked = (
                {m.label for m in marks if m.kind == "pos" and m.tokens == span and m.label is not None}
                for marks in (draft.required, draft.blocked)
            )
            if draft.has(ref, "pos"):
                required.add(token.pos)
            if len(required) > 1:
                raise Conflict(f"“{token.form}” cannot be both {' and '.join(sorted(required))}.", span)
            function, lemma, morph = (self.value(ref, name) for name in ("function", "lemma", "morph"))
            lock = TokenLock(
                position, min(required, default=None), function, lemma, morph, frozenset(blocked)
            )
            if lock != TokenLock(position):
                yield lock


def _usual_place(category: str, chain: list[Required], stacked: Stacked) -> int:
    """Where in a unary chain a category most often stands."""

    def evidence(place: int) -> int:
        above = sum(stacked(node.category or "", category) for node in chain[:place])
        return above + sum(stacked(category, node.category or "") for node in chain[place:])

    return max(range(len(chain) + 1), key=evidence)

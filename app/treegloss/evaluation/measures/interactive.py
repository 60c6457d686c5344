"""A simulated annotator who knows the right tree, to count the work that a parser leaves.

The annotator makes the topmost, leftmost wrong thing right, the parser predicts the rest again, and so on
until the trees are equal. Adding a node, deleting one, and changing one category, tag or function each count
as one action, and only what an action touches is locked. Punctuation is ignored. What a right structure
still lacks is counted apart, by ``completing``.

A step *unsettles* if a node or token that was right, with its label and its function, is no longer so.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from time import perf_counter
from typing import NamedTuple

from treegloss.evaluation.measures.completing import complete
from treegloss.evaluation.measures.figures import Correction
from treegloss.numerics.kernels import Array
from treegloss.parser import Parser, Screen, given_tiers
from treegloss.trees.comparison.scoring import scored_positions
from treegloss.trees.constraints import Blocked, Constraints, Required, TokenLock
from treegloss.trees.tree import ROOT, Node, Span, Tree

_ADD, _DELETE, _CATEGORY, _FUNCTION = range(4)  # the order of actions at one place

Fault = tuple[tuple[int, int, int], Callable[[], None]]
"""Depth, first token and kind of action; and the action."""


class _View(NamedTuple):
    chains: dict[Span, list[Node]]  # by scored tokens, from the top down
    depths: dict[int, int]


def _view(tree: Tree, scored: Span) -> _View:
    view, spans = _View({}, {ROOT: 0}), tree.spans()
    for node in tree.top_down():
        view.depths[node.id] = view.depths[node.parent] + 1
        if span := spans[node.id] & scored:
            view.chains.setdefault(span, []).append(node)
    return view


def _labelled(tree: Tree, scored: Span) -> Counter[tuple[Span | int, str, str]]:
    chains = _view(tree, scored).chains
    nodes = [(span, node.category, node.function) for span in chains for node in chains[span]]
    return Counter([*nodes, *((at, tree.tokens[at].pos, tree.tokens[at].function) for at in scored)])


@dataclass
class Annotator:
    gold: Tree
    nodes: dict[int, Required] = field(default_factory=dict)  # by the id of the gold node
    blocked: list[Blocked] = field(default_factory=list)
    tokens: dict[int, TokenLock] = field(default_factory=dict)
    edited: Span = frozenset()  # the tokens of the last action

    def __post_init__(self) -> None:
        self.scored = frozenset(scored_positions(self.gold))
        self.wanted = _view(self.gold, self.scored)

    def constraints(self) -> Constraints:
        required = tuple(self.nodes[node.id] for node in self.gold.top_down() if node.id in self.nodes)
        return Constraints(required, tuple(dict.fromkeys(self.blocked)), tokens=tuple(self.tokens.values()))

    def right_parts(self, tree: Tree) -> Counter[tuple[Span | int, str, str]]:
        """The nodes and tokens of a tree that need no action."""
        return _labelled(tree, self.scored) & _labelled(self.gold, self.scored)

    def faults(self, tree: Tree) -> Iterator[Fault]:
        found, spans = _view(tree, self.scored), tree.spans()
        for span in self.wanted.chains.keys() | found.chains.keys():
            wanted, first = self.wanted.chains.get(span, []), min(span)
            pairs = _align(wanted, found.chains.get(span, []))
            present = [right for right, node in pairs if right and node and right.category == node.category]
            for right, node in pairs:
                if right is None:
                    assert node is not None
                    yield (
                        (found.depths[node.id], first, _DELETE),
                        partial(self._delete, span, spans[node.id], node),
                    )
                    continue
                depth, lock = self.wanted.depths[right.id], partial(self._lock, span, right, present)
                if node is None or node.category != right.category:
                    yield (depth, first, _CATEGORY if node else _ADD), partial(lock, category=right.category)
                elif node.function != right.function:
                    yield (depth, first, _FUNCTION), partial(lock, function=right.function)
        for position in self.scored:
            token, right_token = tree.tokens[position], self.gold.tokens[position]
            depth, mend = self.wanted.depths[right_token.parent] + 1, partial(self._lock_token, position)
            if token.pos != right_token.pos:
                yield (depth, position, _CATEGORY), partial(mend, pos=right_token.pos)
            elif token.function != right_token.function:
                yield (depth, position, _FUNCTION), partial(mend, function=right_token.function)

    def check(self, tree: Tree, ref: str) -> None:
        """Agree with one part, or set its labels. A wrong node gives way to a like one, or goes."""
        if ref[0] == "t":
            token = self.gold.tokens[int(ref[1:])]
            self._lock_token(int(ref[1:]), pos=token.pos, function=token.function)
            return
        found, tokens = _view(tree, self.scored).chains, tree.spans()[int(ref[1:])]
        span = tokens & self.scored
        pairs = _align(self.wanted.chains.get(span, []), found[span])
        right, node = next((right, node) for right, node in pairs if node and f"n{node.id}" == ref)
        likeness = {one: len(one & span) / len(one | span) for one in self.wanted.chains if one not in found}
        like = max(likeness, key=likeness.__getitem__, default=None)
        if right:
            present = [one for one, other in pairs if one and other and one.category == other.category]
            self._lock(span, right, present, category=right.category, function=right.function)
        elif like and likeness[like] >= 1 / 2:
            self._lock(like, self.wanted.chains[like][0], [], category=self.wanted.chains[like][0].category)
        else:
            self._delete(span, tokens, node)

    def locks(self, tree: Tree) -> dict[str, set[str]]:
        """The labels that have been settled, by part."""
        settled, spans = {(lock.tokens, lock.category): lock for lock in self.nodes.values()}, tree.spans()
        locks: dict[str, Required | TokenLock] = {f"t{at}": lock for at, lock in self.tokens.items()}
        for node in tree.nodes:
            if lock := settled.get((spans[node.id] & self.scored, node.category)):
                locks[f"n{node.id}"] = lock
        names = ("category", "pos", "function")
        return {ref: {on for on in names if getattr(one, on, None) is not None} for ref, one in locks.items()}

    def _lock(self, span: Span, right: Node, present: list[Node], **labels: str) -> None:
        lock = self.nodes.get(right.id, Required(span))._replace(**labels)  # type: ignore[arg-type]
        self.nodes[right.id], self.edited = lock, span
        # In a unary chain, a node is told by its category and, if that repeats, by the nodes around it.
        categories = [node.category for node in self.wanted.chains[span]]
        if len(categories) > 1:
            for node in [right, *(present if categories.count(right.category) > 1 else ())]:
                self.nodes[node.id] = self.nodes.get(node.id, Required(span))._replace(category=node.category)

    def _lock_token(self, position: int, **labels: str) -> None:
        lock, self.edited = self.tokens.get(position, TokenLock(position)), frozenset([position])
        self.tokens[position] = lock._replace(**labels)  # type: ignore[arg-type]

    def _delete(self, span: Span, tokens: Span, node: Node) -> None:
        """Delete a node: the only one over some tokens rules them out, and one of a chain its category."""
        wanted, self.edited = self.wanted.chains.get(span, []), span
        if wanted and all(right.category != node.category for right in wanted):
            self.blocked.append(Blocked(tokens, node.category))
            return
        for right in wanted:
            self.nodes.setdefault(right.id, Required(span))
        self.blocked.append(Blocked(tokens))


def _align(wanted: list[Node], found: list[Node]) -> list[tuple[Node | None, Node | None]]:
    """Pair the nodes of two chains: equal categories in order, and what lies between them from the top."""
    for i, right in enumerate(wanted):
        for j, node in enumerate(found):
            if node.category == right.category:
                return [
                    *zip_longest(wanted[:i], found[:j]),
                    (right, node),
                    *_align(wanted[i + 1 :], found[j + 1 :]),
                ]
    return list(zip_longest(wanted, found))


def correct(parser: Parser, gold: Tree, encoding: Array | None = None) -> Correction:
    annotator, times, given = Annotator(gold), list[float](), given_tiers(gold)
    tree = parser.parse(gold.words, encoding=encoding, given=given).tree
    constraints, unsettling = Constraints(), 0

    def predict(constraints: Constraints, edited: Span = frozenset()) -> Tree:
        return parser.parse(gold.words, constraints, encoding, given=given).steady(Screen(tree, edited))

    while faults := list(annotator.faults(tree)):
        min(faults, key=lambda fault: fault[0])[1]()
        before, constraints = constraints, annotator.constraints()
        if constraints == before or len(times) > 10 * (len(gold.tokens) + len(gold.nodes)):
            constraints = before
            break
        right, start = annotator.right_parts(tree), perf_counter()
        tree = predict(constraints, annotator.edited)
        times.append(1000 * (perf_counter() - start))
        unsettling += bool(right - annotator.right_parts(tree))
    further = complete(gold, tree, constraints, predict)
    return Correction(len(times) + len(faults), not faults, times, further, unsettling)

"""A tree that can be changed in place, and the few cuts from which every operation is made."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from treegloss.errors import UserError
from treegloss.tiers.regrouping import regrouped
from treegloss.trees import shape
from treegloss.trees.parts import Part, all_ids, label, ref_of
from treegloss.trees.tree import ROOT, Gap, Node, SecondaryEdge, Token, Tree


class Impossible(UserError):
    """An operation cannot be done. The message continues the words “The rule”."""


class Branch:
    """A token, gap or node. Its ``parent`` here counts, not that of its part."""

    __slots__ = ("children", "parent", "part")

    def __init__(self, part: Part) -> None:
        self.part = part
        self.parent: Branch | None = None
        self.children: Sequence[Branch] = ()

    def upwards(self) -> Iterator["Branch"]:
        """Itself and its ancestors."""
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.parent

    def downwards(self) -> list["Branch"]:
        """Itself and all under it, parents first."""
        found = [self]
        for branch in found:
            found += branch.children
        return found

    def __str__(self) -> str:
        return label(self.part) or "a part without a label"


def _with_heads_kept(old: list[Branch], new: list[Branch], tokens: list[Token]) -> list[Token]:
    """The tokens, whose dependency heads name the same words although some have come, gone or moved."""
    places = {branch: at for at, branch in enumerate(old)}
    taken = [[places[branch]] if branch in places else [] for branch in new]
    pairs = regrouped([branch.part.extra for branch in old], taken)
    kept = zip(tokens, pairs, taken, strict=True)
    return [token._replace(extra=own) if is_old else token for token, own, is_old in kept]


class Surgery:
    """A tree under operation. The root is a node, whose attributes are the sentence's metadata.

    ``leaves`` is the surface order, from which the order of sisters follows. Between two operations a node
    may have no children, and then keeps its place by standing among the leaves.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree, self._ids = tree, count(max(all_ids(tree), default=ROOT) + 1)
        self.root = Branch(Node(ROOT, "ROOT", extra=tree.meta))
        self._nodes = [Branch(node) for node in tree.nodes]
        self.by_ref = {f"n{node.id}": branch for node, branch in zip(tree.nodes, self._nodes, strict=True)}
        self.by_ref |= {f"n{ROOT}": self.root}
        self.leaves: list[Branch] = []
        for leaf in shape.leaves(tree):
            self.leaves.append(self.by_ref.setdefault(ref_of(leaf), Branch(shape.part(tree, leaf))))
        for branch in (*self._nodes, *self.leaves):
            branch.parent = self.by_ref[f"n{branch.part.parent}"]
        self.edges = [
            (self.by_ref[child], self.by_ref[parent], name) for child, parent, name in tree.secondary
        ]
        self.words = _tokens(self.leaves)
        """The tokens that the tree came with."""
        self.cuts = 0
        """How often its shape has been changed."""
        self._arrange()

    def tree(self) -> Tree:
        """The tree as it is now, to which ``by_ref`` refers from then on."""
        if not _tokens(self.leaves):
            raise Impossible("would leave the sentence with no words")
        tokens: list[Token] = []
        gaps: list[Gap] = []
        nodes: list[Node] = []
        refs = {self.root: f"n{ROOT}"}
        for branch in (*self.leaves, *filter(self._attached.__contains__, self._nodes)):
            above = branch.parent and branch.parent.part
            assert isinstance(above, Node)
            part = branch.part if branch.part.parent == above.id else branch.part._replace(parent=above.id)
            if isinstance(part, Token):
                refs[branch] = f"t{len(tokens)}"
                tokens.append(part)
            elif isinstance(part, Gap):
                refs[branch] = f"g{part.id}"
                gaps.append(part._replace(position=len(tokens)))
            elif branch.children:
                refs[branch] = f"n{part.id}"
                nodes.append(part)
            else:
                raise Impossible(
                    f"would leave {branch} without children. prune and moveprune take such a node away"
                )
        if (words := _tokens(self.leaves)) != self.words:
            tokens = _with_heads_kept(self.words, words, tokens)
        self.by_ref = {ref: branch for branch, ref in refs.items()}
        edges = [
            SecondaryEdge(refs[a], refs[b], name) for a, b, name in self.edges if a in refs and b in refs
        ]
        return Tree(
            tuple(tokens), tuple(nodes), tuple(gaps), tuple(edges), self._tree.id, self.root.part.extra
        )

    def has(self, branch: Branch) -> bool:
        return self.root in branch.upwards()

    def new(self, part: Part, parent: Branch | None = None) -> Branch:
        """A branch with an id of its own. It is in the tree once it, or a leaf under it, has been grafted."""
        branch = Branch(part if isinstance(part, Token) else part._replace(id=next(self._ids)))
        branch.parent = parent
        if isinstance(part, Node):
            self._nodes.append(branch)
        return branch

    def copy(self, branch: Branch, parent: Branch) -> list[Branch]:
        """The leaves of a copy, which hangs from ``parent`` and has the same secondary parents."""
        below = branch.downwards()
        copies = {one: self.new(one.part) for one in below}
        copies[branch].parent = parent
        for one in below:
            for child in one.children:
                copies[child].parent = copies[one]
        self.edges += [(copies[a], copies.get(b, b), name) for a, b, name in self.edges if a in copies]
        leaves = self.leaves_of([branch]) if self.has(branch) else _fringe(branch)
        return [copies[leaf] for leaf in leaves]

    def leaves_of(self, branches: Iterable[Branch]) -> list[Branch]:
        below = {one for branch in branches for one in branch.downwards()}
        return [leaf for leaf in self.leaves if leaf in below]

    def place(self, parent: Branch, index: int, leans_right: bool) -> int:
        """Where among the leaves a new child belongs that is to have ``index`` sisters before it.

        That is just after the sister before it or, if it leans right, just before the one after it.
        """
        sisters = parent.children
        if not sisters:
            return self.leaves.index(parent)
        end = self.leaves.index(self.leaves_of([sisters[index]])[0]) if index < len(sisters) else None
        if end is not None and (leans_right or not index):
            return end
        before = set(self.leaves_of(sisters if end is None and not leans_right else [sisters[index - 1]]))
        return max(n for n, leaf in enumerate(self.leaves[:end], 1) if leaf in before)

    def graft(self, at: int, new: Sequence[Branch]) -> None:
        """Put leaves in a row from ``at``. One that is there already stays, and the row goes on after it."""
        known = set(self.leaves)
        for leaf in new:
            if leaf in known:
                at = self.leaves.index(leaf) + 1
            else:
                self.leaves.insert(at, leaf)
                at += 1
        self._arrange()

    def cut(self, branch: Branch) -> None:
        """Take a branch out, with all that still hangs from it."""
        parent, leaves = branch.parent, self.leaves_of([branch])
        assert parent
        if len(parent.children) == 1:
            self.leaves.insert(self.leaves.index(leaves[0]), parent)
            parent.children = ()
        gone = set(leaves)
        self.leaves = [leaf for leaf in self.leaves if leaf not in gone]
        branch.parent = None
        self._arrange()

    def supplant(self, branch: Branch, new: Sequence[Branch]) -> None:
        """Graft leaves where a branch is, some of which may have been its own, and cut what is left of it."""
        old = self.leaves_of([branch])
        self.graft(self.leaves.index(old[0]), new)
        if not any(branch in leaf.upwards() for leaf in old):
            branch.parent = None
        elif not any(branch in leaf.upwards() for leaf in new):
            self.cut(branch)

    def rehang(self, branch: Branch, parent: Branch, order: list[Branch], at: int) -> None:
        """Put back a branch that was cut from the leaves in ``order``: at ``at``, if it passes no word."""
        branch.parent = parent
        below, known = set(branch.downwards()), set(order)
        moved = [leaf for leaf in order if leaf in below]
        leaves = self.leaves[:at] + moved + self.leaves[at:]
        if _tokens(leaves) != _tokens(order):
            first = order.index(moved[0])
            leaves = order[:first] + [leaf for leaf in self.leaves if leaf not in known] + order[first:]
        self.leaves = leaves
        self._arrange()

    def _arrange(self) -> None:
        """Work out each node's children from the leaves."""
        self.cuts += 1
        if any(isinstance(leaf.part, Node) for leaf in self.leaves):
            filled = {above for leaf in self.leaves if leaf.parent for above in leaf.parent.upwards()}
            self.leaves = [leaf for leaf in self.leaves if leaf not in filled]
        below: dict[Branch, list[Branch]] = {}
        for branch in self.leaves:
            while (parent := branch.parent) and parent not in below:
                below[parent], branch = [branch], parent
            if parent:
                below[parent].append(branch)
        for parent, children in below.items():
            parent.children = children
        self._attached = below.keys()


def _tokens(leaves: Iterable[Branch]) -> list[Branch]:
    return [leaf for leaf in leaves if isinstance(leaf.part, Token)]


def _fringe(branch: Branch) -> list[Branch]:
    return [leaf for child in branch.children for leaf in _fringe(child)] or [branch]

"""Doing a rule's operations at one match."""

from collections.abc import Iterable, Mapping, Sequence
from typing import assert_never

from treegloss.trees.labels import EMPTY_ELEMENT, is_empty_element
from treegloss.trees.parts import label, reindexed, unused_index
from treegloss.trees.rewriting import operations as ops
from treegloss.trees.rewriting.labelling import Labeller, Named
from treegloss.trees.rewriting.operations import Bracket, Label, Operation, Position
from treegloss.trees.rewriting.surgery import Branch, Impossible, Surgery
from treegloss.trees.shape import COMMENT
from treegloss.trees.tree import Gap, Node, Token

GAP = "GAP"
GAP_TAGS = (EMPTY_ELEMENT, COMMENT, GAP)
"""The tags that make an empty element of whatever stands under them."""


class Application(Labeller):
    """One match of a rule in a tree. A name on a word stands for its tag too, except in ``relabel``."""

    def __init__(
        self, surgery: Surgery, names: dict[str, Named], variables: Mapping[str, str], suffix: str
    ) -> None:
        super().__init__(names, variables, suffix)
        self.surgery = surgery
        self.is_linking = False
        """Whether it has set an index or a secondary edge, which concerns other parts too."""

    def run(self, operations: Iterable[Operation]) -> None:
        for operation in operations:
            self._do(operation)

    def _do(self, operation: Operation) -> None:
        match operation:
            case ops.Relabel(name, new):
                self.relabel(self.named(name), new)
            case ops.Delete(names, prunes):
                for name in names:
                    if self.surgery.has(self.named(name).branch):
                        self._delete(self._inner(name), prunes)
            case ops.Excise(top, bottom):
                self._excise(self._inner(top), self._branch(bottom))
            case ops.Insert(what, position):
                parent, at = self._place(position)
                self.surgery.graft(at, self._made(what, parent, []))
            case ops.Move(name, position, prunes):
                self._move(self._inner(name), position, prunes)
            case ops.Replace(name, others):
                self._replace(self._inner(name), others)
            case ops.CreateSubtree(tree, first, last):
                self._wrap(tree, self._sisters(self._inner(first), self._inner(last)))
            case ops.Adjoin():
                self._adjoin(operation)
            case ops.Coindex(names):
                self._coindex([self._inner(name) for name in names])
            case ops.Link(child, parent, function):
                self._link(self._inner(child), self._branch(parent), self.text(function, of="function"))
            case ops.Unlink(child, parent):
                ends = (self._branch(child), *([self._branch(parent)] if parent else []))
                self.surgery.edges = [edge for edge in self.surgery.edges if edge[: len(ends)] != ends]
                self.sets_details = self.is_linking = True
            case ops.IfExists(name, exists, operations):
                self.run(operations if (name in self.names) == exists else ())
            case _:
                assert_never(operation)

    def _branch(self, name: str) -> Branch:
        branch = self.named(name).branch
        if not self.surgery.has(branch):
            raise Impossible(f"needs “{name}” after it has taken that out of the tree")
        return branch

    def _inner(self, name: str) -> Branch:
        if (branch := self._branch(name)) is self.surgery.root:
            raise Impossible(f"cannot do this to “{name}”, which is ROOT")
        return branch

    def _place(self, position: Position) -> tuple[Branch, int]:
        """The parent, and the place among the leaves."""
        relation, name, number = position
        if relation != ">":
            sister = self._inner(name)
            parent = _above(sister)
            index = parent.children.index(sister) + (relation == "$-")
            return parent, self.surgery.place(parent, index, relation == "$+")
        parent = self._branch(name)
        if not isinstance(parent.part, Node):
            raise Impossible(f"would put something under the tag {parent}, where only its word can be")
        index = number - 1 if number > 0 else len(parent.children) + 1 + number
        if not 0 <= index <= len(parent.children):
            raise Impossible(f"asks for position {number} in {parent}, which has too few children")
        return parent, self.surgery.place(parent, index, False)

    def _delete(self, branch: Branch, prunes: bool) -> None:
        parent = _above(branch)
        self.surgery.cut(branch)
        if prunes:
            self._prune(parent)

    def _prune(self, node: Branch) -> None:
        if node.parent and not node.children:
            self._delete(node, True)

    def _excise(self, top: Branch, bottom: Branch) -> None:
        if top not in bottom.upwards():
            raise Impossible(f"would excise from {top} down to {bottom}, which is not under it")
        if not isinstance(bottom.part, Node):
            raise Impossible(f"would excise the tag {bottom}, and leave its word without one")
        for child in bottom.children:
            child.parent = top.parent
        self.surgery.supplant(top, self.surgery.leaves_of(bottom.children))

    def _move(self, branch: Branch, position: Position, prunes: bool) -> None:
        if branch in self._branch(position.name).upwards():
            raise Impossible(f"would move {branch} into itself")
        left, order = _above(branch), list(self.surgery.leaves)
        self.surgery.cut(branch)
        parent, at = self._place(position)
        self.surgery.rehang(branch, parent, order, at)
        if prunes:
            self._prune(left)

    def _replace(self, old: Branch, others: Sequence[str | Bracket]) -> None:
        """What the old part has and the new ones have too is kept, with all its attributes."""
        parent, surgery = _above(old), self.surgery
        kept: dict[int, Branch] = {}
        for n, other in enumerate(others):
            if isinstance(other, str) and old in (branch := self.named(other).branch).upwards():
                is_taken = any(one in branch.upwards() or branch in one.upwards() for one in kept.values())
                kept |= {} if is_taken else {n: branch}
        taken = surgery.leaves_of(kept.values())
        spare = [leaf for leaf in surgery.leaves_of([old]) if leaf not in taken]
        leaves: list[Branch] = []
        for n, other in enumerate(others):
            leaves += surgery.leaves_of([kept[n]]) if n in kept else self._made(other, parent, spare)
        for branch in kept.values():
            branch.parent = parent
        surgery.supplant(old, leaves)

    def _sisters(self, first: Branch, last: Branch) -> Sequence[Branch]:
        sisters = _above(first).children
        if last not in sisters or sisters.index(last) < sisters.index(first):
            raise Impossible(f"would make a subtree from {first} to {last}, which is not a later sister")
        return sisters[sisters.index(first) : sisters.index(last) + 1]

    def _wrap(self, tree: Bracket, members: Sequence[Branch]) -> None:
        """Put a tree where the members are, with them at its foot."""
        self._graft([tree], _above(members[0]), members)

    def _graft(self, trees: Sequence[Bracket], parent: Branch, members: Sequence[Branch]) -> None:
        at = self.surgery.leaves.index(self.surgery.leaves_of(members)[0])
        self.surgery.graft(at, [leaf for tree in trees for leaf in self._built(tree, parent, [], members)])

    def _adjoin(self, operation: ops.Adjoin) -> None:
        tree, name, keeps = operation
        named = self.named(name)._replace(branch=self._branch(name), is_word=False)
        target = named.branch
        foot = tree
        while not foot.is_foot:
            foot = next(child for child in foot.children if _has_foot(child))
        if keeps == "F" or not isinstance(target.part, Node):
            if keeps == "H":
                tree = tree._replace(label=_quoted(label(target.part)))
            if not tree.is_foot:
                self._wrap(_with_foot(tree, Label()), [self._inner(name)])
            if keeps != "F":
                self.relabel(named, foot.label)
            self._name(foot, target)
            return
        if not target.children:
            raise Impossible(f"would adjoin to {target}, which has no children")
        if not tree.is_foot:
            below = foot.label if foot.label.text else foot.label._replace(text=_quoted(str(target)).text)
            self._graft(_with_foot(tree, below).children, target, target.children)
        if not keeps:
            self.relabel(named, tree.label)
        self._name(tree, target)

    def _made(self, what: str | Bracket, parent: Branch, spare: list[Branch]) -> list[Branch]:
        if isinstance(what, Bracket):
            return self._built(what, parent, spare, ())
        if (branch := self.named(what).branch) is self.surgery.root:
            raise Impossible(f"cannot copy “{what}”, which is ROOT")
        return self.surgery.copy(branch, parent)

    def _built(
        self, bracket: Bracket, parent: Branch, spare: list[Branch], members: Sequence[Branch]
    ) -> list[Branch]:
        """The leaves of a written tree, which hangs from ``parent``. Its words may be ``spare`` ones."""
        if bracket.is_foot:
            foot = self._new(bracket, Node(0, ""), parent) if any(bracket.label) else parent
            for member in members:
                member.parent = foot
            return self.surgery.leaves_of(members)
        tag = self.text(bracket.label.text) if bracket.label.text else ""
        is_gap = "gap" in dict(bracket.label.attributes) or (
            tag.partition("-")[0] == GAP or tag in GAP_TAGS if not bracket.children else False
        )
        if bracket.children or not (bracket.word or is_gap):
            node = self._new(bracket, Node(0, ""), parent)
            leaves = [leaf for child in bracket.children for leaf in self._built(child, node, spare, members)]
            return leaves or [node]
        word = bracket.word and bracket.word.label.text
        form = self.text(word) if word else ""
        if is_gap:
            leaf = self._new(bracket, Gap(0, 0), parent)
        elif word and not word.is_quoted and form and is_empty_element(form):
            leaf = self.surgery.new(Gap(0, 0, pos=EMPTY_ELEMENT), self._new(bracket, Node(0, ""), parent))
        elif same := [old for old in spare if isinstance(old.part, Token) and old.part.form == form]:
            leaf = same[0]
            del spare[: spare.index(leaf) + 1]
            leaf.parent = parent
            self.relabel(Named(leaf), bracket.label)
            self._name(bracket, leaf)
        else:
            leaf = self._new(bracket, Token(form), parent)
        if bracket.word:
            self.relabel(Named(leaf, True), bracket.word.label)
            self._name(bracket.word, leaf, True)
        return [leaf]

    def _new(self, bracket: Bracket, part: Token | Node | Gap, parent: Branch) -> Branch:
        branch = self.surgery.new(part, parent)
        self.relabel(Named(branch), bracket.label)
        self._name(bracket, branch)
        return branch

    def _name(self, bracket: Bracket, branch: Branch, is_word: bool = False) -> None:
        if bracket.name:
            self.names[bracket.name] = Named(branch, is_word)

    def _coindex(self, members: Sequence[Branch]) -> None:
        """A part has one index. So if any of them has one, all join it, and their partners with them."""
        every = self.surgery.root.downwards()
        own = [index for member in members if (index := member.part.coindex.partition("=")[0])]
        used = [branch.part.coindex for branch in every if branch.part.coindex]
        has_letters = any(map(str.isalpha, used)) or any(label(member.part) == GAP for member in members)
        index = own[0] if own else unused_index("x" if has_letters else "1", used)
        for branch in every:
            old = branch.part.coindex
            new = index + old if branch in members and old[:1] in ("", "=") else old
            branch.part = branch.part._replace(coindex=reindexed(new, dict.fromkeys(own, index)))
        self.sets_details = self.is_linking = True

    def _link(self, child: Branch, parent: Branch, function: str) -> None:
        """A second edge between the same two parts gives the first its function."""
        if parent is child or parent is child.parent:
            raise Impossible(f"would link {child} to itself or to the parent that it has")
        edges = self.surgery.edges
        at = next((n for n, edge in enumerate(edges) if edge[:2] == (child, parent)), len(edges))
        edges[at : at + 1] = [(child, parent, function)]
        self.sets_details = self.is_linking = True


def _above(branch: Branch) -> Branch:
    assert branch.parent
    return branch.parent


def _quoted(text: str) -> Label:
    return Label(ops.Value((text,), is_quoted=True))


def _has_foot(tree: Bracket) -> bool:
    return tree.is_foot or any(map(_has_foot, tree.children))


def _with_foot(tree: Bracket, new: Label) -> Bracket:
    if tree.is_foot:
        return tree._replace(label=new)
    return tree._replace(children=tuple(_with_foot(child, new) for child in tree.children))

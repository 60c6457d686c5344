"""The pattern of a derived rule: the parts that it works on, and enough of what is around them."""

from collections import defaultdict

from treegloss.trees.parts import Part, children, label
from treegloss.trees.rewriting.labelling import attribute
from treegloss.trees.rewriting.scripts import TOP, Script, differing, keyed, quoted
from treegloss.trees.shape import PUNCTUATION
from treegloss.trees.tree import Gap, Node, Token

WIDTHS = LEAST, SISTERS, PARENTS, WORDS = range(4)
"""How much context there is. Each has all of the one before."""
LONGEST_ROW = 3
"""Of a phrase with more children than this, only the first and the last are written."""


def _test(name: str, value: str) -> str:
    return f"{keyed(name)}={quoted(value)}" if value else f"{keyed(name)}!=*"


def _described(part: Part, attributes: list[str], more: list[str]) -> str:
    """A part's label and these of its attributes, as a pattern asks for them."""
    wanted = {name: attribute(part, name) for name in attributes}
    if isinstance(part, Gap):
        wanted["gap"] = part.form or "gap"
    if not label(part):
        wanted |= {"category": ""} if isinstance(part, Node) else {"pos": ""}
        wanted |= {"word": part.form} if isinstance(part, Token) else {}
    text = quoted(label(part)) if label(part) else ""
    text += f":{quoted(wanted.pop('function'))}" if wanted.get("function") else ""
    tests = [*(_test(name, value) for name, value in wanted.items()), *more]
    return text + (f"{{{' '.join(tests)}}}" if tests else "")


class Context:
    """A choice of the parts of the tree before the correction, and what is asked of each."""

    def __init__(self, script: Script, width: int) -> None:
        self.script, self.old = script, script.old
        self.below = {f"n{id}": refs for id, refs in children(script.before).items()}
        self.attributes: dict[str, list[str]] = defaultdict(list)
        self.tests: dict[str, list[str]] = defaultdict(list)
        self.relations: dict[str, list[str]] = defaultdict(list)
        self.shown = {ref for ref in script.names if ref in self.old or ref == TOP}
        self.worded: set[str] = set()
        """The tokens whose words count."""
        self.closed: set[str] = set()
        """The nodes whose first and last children are shown as such."""
        named = sorted(self.shown - {TOP})
        for ref in named:
            self._explain(ref)
        for new, relation, ref in script.added:
            self._guard(new, relation, ref)
        for ref in named if width >= SISTERS else ():
            self._with_sisters(ref)
            self._with_children(ref)
        self.top = self._connect()
        if width >= PARENTS:
            self._with_sisters(self.top)
            self.top = self._connect()
            for ref in self.shown - {TOP}:
                self.attributes[ref].append("function")
        if width >= WORDS:
            for ref in named:
                while ref in self.below:
                    self.shown.add(ref := self.below[ref][0])
            self.worded |= {ref for ref in self.shown if ref[0] == "t"}

    def _parent(self, ref: str) -> str:
        return f"n{self.old[ref].parent}"

    def _explain(self, ref: str) -> None:
        """Add what a linguist would give as the reason for the change to this part."""
        old, new = self.old[ref], self.script.new.get(ref)
        changes = differing(old, new) if new else ["function"] * bool(old.function)
        is_relabelled = new is not None and label(new) != label(old)
        self.attributes[ref] += [name for name in changes if name not in ("word", "gap")]
        if isinstance(old, Token) and (is_relabelled or set(changes) - {"function"}):
            self.worded.add(ref)
        elif new is None or is_relabelled or set(changes) - {"function"}:
            self._with_children(ref)
        if new is None or (isinstance(old, Gap) and is_relabelled):
            self.shown.add(self._parent(ref))
        elif "function" in changes and new.parent == old.parent and not is_relabelled:
            self._with_neighbour(ref)
        if new is not None and bool(old.coindex) != bool(new.coindex):
            self.tests[ref].append("index=*" if old.coindex else "index!=*")

    def _guard(self, new: str, relation: str, ref: str) -> None:
        """Keep the rule from adding a part where there is one."""
        part = self.script.new[new]
        added = _described(part, ["function"] * bool(part.function), [])
        if ref not in self.old and ref != TOP:
            return
        parent = ref if relation[0] == ">" else self._parent(ref)
        self.shown.add(parent)
        if relation == "over":
            if label(part) == label(self.old[ref]) and len(self.script.below[new]) == 1:
                self.relations[ref].append(f"!<: {quoted(label(part))}")
            if parent != TOP and label(part) == label(self.old[parent]):
                self._with_sisters(ref, *(one for one in self.script.below[new] if one in self.old))
            return
        if relation[0] == ">":
            self.shown.add(self.below[ref][0 if relation == ">1" else -1])
        like = (label(part), part.function)
        sisters = [self.old[one] for one in self.below[parent]]
        if all((label(one), part.function and one.function) != like for one in sisters):
            self.relations[parent].append(f"!< {added}")
        else:
            self.relations[ref].append(f"!{ {'>1': '<,', '>-1': '<-', '$-': '$.'}[relation] } {added}")

    def _with_neighbour(self, ref: str) -> None:
        """The parent, and the next sister or else the one before. Punctuation says little."""
        parent = self._parent(ref)
        sisters = [one for one in self.below[parent] if one == ref or label(self.old[one]) not in PUNCTUATION]
        at = sisters.index(ref)
        self.shown |= {parent, *(sisters[at + 1 : at + 2] or sisters[max(at - 1, 0) : at])}

    def _with_sisters(self, *refs: str) -> None:
        for ref in set(refs) - {TOP}:
            sisters = self.below[parent := self._parent(ref)]
            at = sisters.index(ref)
            self.shown |= {parent, *sisters[max(at - 1, 0) : at + 2]}
            self.closed.add(parent)

    def _with_children(self, ref: str) -> None:
        if below := self.below.get(ref):
            self.shown |= set(below if len(below) <= LONGEST_ROW else (below[0], below[-1]))
            self.closed.add(ref)

    def _connect(self) -> str:
        """Add the nodes that join all the parts, and return the highest."""
        paths = [[ref] for ref in self.shown]
        for path in paths:
            while path[-1] != TOP:
                path.append(self._parent(path[-1]))
        top = next(ref for ref in paths[0] if all(ref in path for path in paths))
        self.shown = {ref for path in paths for ref in path[: path.index(top) + 1]}
        return top

    def pattern(self) -> str:
        return " ".join(self._node(self.top))

    def _node(self, ref: str) -> list[str]:
        """A part's description, and its relations to what is under it."""
        text = "ROOT" if ref == TOP else _described(self.old[ref], self.attributes[ref], self.tests[ref])
        found = [text + (f"={self.script.names[ref]}" if ref in self.script.names else "")]
        if ref in self.worded and label(self.old[ref]):
            found.append(f"< {quoted(attribute(self.old[ref], 'word'))}")
        below = self.below.get(ref, [])
        places = [n for n, child in enumerate(below) if child in self.shown]
        is_closed, row = ref in self.closed, ""
        for at, following in zip(reversed(places), [None, *reversed(places)], strict=False):
            child = self._node(below[at])
            if following is not None:
                child.append(f"{'$.' if following == at + 1 else '$..'} {row}")
            elif is_closed and 0 < at == len(below) - 1:
                child.append("!$. __")
            row = f"({' '.join(child)})" if child[1:] else child[0]
        if row:
            is_first = is_closed and places[0] == 0
            found.append(f"{'<:' if is_first and len(below) == 1 else '<,' if is_first else '<'} {row}")
        return [*found, *dict.fromkeys(self.relations[ref])]
